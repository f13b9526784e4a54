"""R's linear modelling for Python, on pandas: R's numbers and R's printed text.

To port R code, quote the formula, write `_` for `.`, and write `.` for `$`.
"""

from lmfit_r.api.assumptions import boxcox, bptest, dwtest, vif
from lmfit_r.api.experiments import Anova, TukeyHSD, model_tables
from lmfit_r.api.extractors import (
    AIC,
    BIC,
    coef,
    coefficients,
    deviance,
    df_residual,
    extractAIC,
    fitted,
    fitted_values,
    formula,
    logLik,
    model_frame,
    model_matrix,
    nobs,
    resid,
    residuals,
    sigma,
    vcov,
    weights,
)
from lmfit_r.api.fitting import Aov, Glm, Lm, aov, glm, lm
from lmfit_r.api.hypotheses import coefci, coeftest, linearHypothesis, vcovCL, vcovHC
from lmfit_r.api.influence import (
    cooks_distance,
    covratio,
    dfbeta,
    dfbetas,
    dffits,
    hatvalues,
    influence_measures,
    rstandard,
    rstudent,
)
from lmfit_r.api.plots import coefplot, plot, plot_fit
from lmfit_r.api.prediction import predict
from lmfit_r.api.reports import equation, explain, modelsummary
from lmfit_r.api.selection import add1, drop1, step, update
from lmfit_r.api.tables import anova, confint, confint_default, summary, summary_lm
from lmfit_r.api.tidy import augment, glance, tidy
from lmfit_r.base.errors import (
    DataError,
    FormulaError,
    LimitError,
    LmfitError,
    LmfitWarning,
    ModelError,
)
from lmfit_r.base.options import options
from lmfit_r.classical.normality import shapiro_test
from lmfit_r.core.families import (
    Gamma,
    binomial,
    gaussian,
    inverse_gaussian,
    poisson,
    quasibinomial,
    quasipoisson,
)
from lmfit_r.describe.datasets import data
from lmfit_r.describe.factors import cut, factor, relevel
from lmfit_r.describe.frames import data_frame
from lmfit_r.describe.printing import print
from lmfit_r.graphics.abline import abline
from lmfit_r.graphics.qq import qqline, qqnorm
from lmfit_r.results.pandas_types import Table, Vector

__version__ = "0.1.0"

__all__ = [
    "AIC",
    "BIC",
    "Anova",
    "Aov",
    "DataError",
    "FormulaError",
    "Gamma",
    "Glm",
    "LimitError",
    "Lm",
    "LmfitError",
    "LmfitWarning",
    "ModelError",
    "Table",
    "TukeyHSD",
    "Vector",
    "abline",
    "add1",
    "anova",
    "aov",
    "augment",
    "binomial",
    "boxcox",
    "bptest",
    "coef",
    "coefci",
    "coefficients",
    "coefplot",
    "coeftest",
    "confint",
    "confint_default",
    "cooks_distance",
    "covratio",
    "cut",
    "data",
    "data_frame",
    "deviance",
    "df_residual",
    "dfbeta",
    "dfbetas",
    "dffits",
    "drop1",
    "dwtest",
    "equation",
    "explain",
    "extractAIC",
    "factor",
    "fitted",
    "fitted_values",
    "formula",
    "gaussian",
    "glance",
    "glm",
    "hatvalues",
    "influence_measures",
    "inverse_gaussian",
    "linearHypothesis",
    "lm",
    "logLik",
    "model_frame",
    "model_matrix",
    "model_tables",
    "modelsummary",
    "nobs",
    "options",
    "plot",
    "plot_fit",
    "poisson",
    "predict",
    "print",
    "qqline",
    "qqnorm",
    "quasibinomial",
    "quasipoisson",
    "relevel",
    "resid",
    "residuals",
    "rstandard",
    "rstudent",
    "shapiro_test",
    "sigma",
    "step",
    "summary",
    "summary_lm",
    "tidy",
    "update",
    "vcov",
    "vcovCL",
    "vcovHC",
    "vif",
    "weights",
]
