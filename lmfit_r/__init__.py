"""R's linear modelling for Python, on pandas: R's numbers and R's printed text.

To port R code, quote the formula, write `_` for `.`, and write `.` for `$`.
"""

import typing as _typing

from lmfit_r.base import absent_functions as _absent_functions
from lmfit_r.base import checked_calls as _checked_calls
from lmfit_r.base import old_pickles as _old_pickles
from lmfit_r.base.errors import (
    ArgumentError,
    DataError,
    FormulaError,
    LimitError,
    LmfitError,
    LmfitWarning,
    ModelError,
)
from lmfit_r.base.options import options
from lmfit_r.base.version import VERSION
from lmfit_r.classical.adjustment import p_adjust
from lmfit_r.classical.baseline.table import SummaryTable as SummaryTable
from lmfit_r.classical.baseline.tbl_summary import tbl_summary
from lmfit_r.classical.chi_squared import chisq_test, mcnemar_test
from lmfit_r.classical.correlation import cor_test
from lmfit_r.classical.effect_size import cohens_d
from lmfit_r.classical.fisher import fisher_test
from lmfit_r.classical.kolmogorov import ks_test
from lmfit_r.classical.mantel_haenszel import mantelhaen_test
from lmfit_r.classical.mean_tests import oneway_test, t_test
from lmfit_r.classical.normality import shapiro_test
from lmfit_r.classical.pairwise import PairwiseTests as PairwiseTests
from lmfit_r.classical.pairwise import (
    pairwise_t_test,
    pairwise_wilcox_test,
)
from lmfit_r.classical.power import PowerCalculation as PowerCalculation
from lmfit_r.classical.power import (
    power_anova_test,
    power_prop_test,
    power_t_test,
)
from lmfit_r.classical.proportions import binom_test, prop_test, prop_trend_test
from lmfit_r.classical.rank_sums import friedman_test, kruskal_test
from lmfit_r.classical.variance_tests import bartlett_test, fligner_test, leveneTest, var_test
from lmfit_r.classical.wilcoxon import wilcox_test
from lmfit_r.core.families import (
    Gamma,
    binomial,
    gaussian,
    inverse_gaussian,
    negative_binomial,
    poisson,
    quasi,
    quasibinomial,
    quasipoisson,
)
from lmfit_r.describe.abbreviating import abbreviate
from lmfit_r.describe.aggregating import aggregate, ave, tapply
from lmfit_r.describe.basis_matrices import bs, ns, poly
from lmfit_r.describe.by_groups import by
from lmfit_r.describe.centre_and_spread import (
    IQR,
    fivenum,
    mad,
    mean,
    median,
    quantile,
    sd,
    weighted_mean,
)
from lmfit_r.describe.classes import class_
from lmfit_r.describe.column_arithmetic import colMeans, colSums, rowMeans, rowSums, scale
from lmfit_r.describe.contingency_tables import (
    addmargins,
    margin_table,
    prop_table,
    proportions,
    table,
    xtabs,
)
from lmfit_r.describe.contrast_matrices import (
    contr_helmert,
    contr_poly,
    contr_SAS,
    contr_sdif,
    contr_sum,
    contr_treatment,
    contrasts,
)
from lmfit_r.describe.covariance import cor, cov, cov2cor, var
from lmfit_r.describe.data_frames import data_frame
from lmfit_r.describe.datasets import data
from lmfit_r.describe.distributions.counts import (
    dbinom,
    dhyper,
    dpois,
    pbinom,
    phyper,
    ppois,
    qbinom,
    qhyper,
    qpois,
)
from lmfit_r.describe.distributions.location import (
    dcauchy,
    dlnorm,
    dlogis,
    dnorm,
    dunif,
    pcauchy,
    plnorm,
    plogis,
    pnorm,
    punif,
    qcauchy,
    qlnorm,
    qlogis,
    qnorm,
    qunif,
)
from lmfit_r.describe.distributions.positive import (
    dbeta,
    dexp,
    dgamma,
    dweibull,
    pbeta,
    pexp,
    pgamma,
    pweibull,
    qbeta,
    qexp,
    qgamma,
    qweibull,
)
from lmfit_r.describe.distributions.statistics import (
    dchisq,
    pchisq,
    pf,
    pt,
    ptukey,
    qchisq,
    qf,
    qt,
    qtukey,
)
from lmfit_r.describe.distributions.statistics import df as df
from lmfit_r.describe.distributions.statistics import dt as dt
from lmfit_r.describe.distributions.waiting import dgeom, dnbinom, pgeom, pnbinom, qgeom, qnbinom
from lmfit_r.describe.ends import head, tail
from lmfit_r.describe.equality import all_equal
from lmfit_r.describe.factors import (
    cut,
    droplevels,
    factor,
    interaction,
    levels,
    nlevels,
    relevel,
    reorder,
)
from lmfit_r.describe.flat_tables import FlatTable as FlatTable
from lmfit_r.describe.flat_tables import ftable
from lmfit_r.describe.formatting_p_values import format_pval
from lmfit_r.describe.inline import inline_text
from lmfit_r.describe.kable import Kable as Kable
from lmfit_r.describe.kable import kable
from lmfit_r.describe.linear_algebra import as_matrix, as_table, crossprod, matrix, solve
from lmfit_r.describe.matrices import cbind, diag, rbind
from lmfit_r.describe.merging import merge
from lmfit_r.describe.multivariate_draws import dmultinom, mvrnorm, rmultinom
from lmfit_r.describe.package_data import load, readRDS
from lmfit_r.describe.printing_coefficients import printCoefmat
from lmfit_r.describe.r_print import print
from lmfit_r.describe.random_counts import rbinom, rgeom, rhyper, rnbinom, rpois
from lmfit_r.describe.random_numbers import (
    jitter,
    rbeta,
    rcauchy,
    rchisq,
    rexp,
    rf,
    rgamma,
    rlnorm,
    rlogis,
    rnorm,
    rt,
    runif,
    rweibull,
    set_seed,
)
from lmfit_r.describe.random_samples import replicate, sample
from lmfit_r.describe.selecting import (
    ifelse,
    order,
    rank,
    sort,
    unique,
    which,
    which_max,
    which_min,
)
from lmfit_r.describe.sequences import expand_grid, gl, rep, seq
from lmfit_r.describe.showing import show
from lmfit_r.describe.significant_digits import round_, signif
from lmfit_r.describe.strings import cat, format_, paste, paste0, sprintf
from lmfit_r.describe.structure import str_
from lmfit_r.describe.subsetting import subset, transform
from lmfit_r.describe.summaries import FrameSummary as FrameSummary
from lmfit_r.describe.summaries import TableSummary as TableSummary
from lmfit_r.describe.summaries import VectorSummary as VectorSummary
from lmfit_r.describe.tidyverse import as_tibble, glimpse, ntile, renumber_rows
from lmfit_r.design.partitions.allowed import elementwise
from lmfit_r.generics import (
    anova,
    coef,
    coefficients,
    confint,
    df_residual,
    fitted,
    fitted_values,
    glance,
    nobs,
    pairs,
    plot,
    predict,
    resid,
    residuals,
    summary,
    tidy,
    vcov,
)
from lmfit_r.graphics.abline import abline
from lmfit_r.graphics.additions import arrows, lines, points, polygon, rect, rug, segments
from lmfit_r.graphics.barplot import barplot
from lmfit_r.graphics.boxplot import boxplot
from lmfit_r.graphics.curve import curve
from lmfit_r.graphics.density import Density as Density
from lmfit_r.graphics.density import density
from lmfit_r.graphics.ecdf import Ecdf as Ecdf
from lmfit_r.graphics.ecdf import ecdf
from lmfit_r.graphics.histogram import Histogram as Histogram
from lmfit_r.graphics.histogram import hist
from lmfit_r.graphics.interaction import interaction_plot
from lmfit_r.graphics.legend import legend
from lmfit_r.graphics.lowess import lowess
from lmfit_r.graphics.margins import axis, box, grid, mtext
from lmfit_r.graphics.matplot import matlines, matplot
from lmfit_r.graphics.named_values import dotchart, pie
from lmfit_r.graphics.pages import par
from lmfit_r.graphics.palettes import adjustcolor, gray, gray_colors, grey, rainbow, rgb
from lmfit_r.graphics.pretty import pretty
from lmfit_r.graphics.qq import halfnorm, ppoints, qqline, qqnorm, qqplot
from lmfit_r.graphics.records import PlotNumbers as PlotNumbers
from lmfit_r.graphics.stripchart import stripchart
from lmfit_r.graphics.surfaces import contour, image, persp
from lmfit_r.graphics.titles import text, title
from lmfit_r.models.aov import Aov as Aov
from lmfit_r.models.aov import aov, summary_aov
from lmfit_r.models.by_group import LmList as LmList
from lmfit_r.models.by_group import LmListSummary as LmListSummary
from lmfit_r.models.by_group import lmList
from lmfit_r.models.categorical.multinom import Multinom as Multinom
from lmfit_r.models.categorical.multinom import multinom
from lmfit_r.models.categorical.polr import Polr as Polr
from lmfit_r.models.categorical.polr import polr
from lmfit_r.models.categorical.printing import CategoryTables as CategoryTables
from lmfit_r.models.categorical.printing import MultinomSummary as MultinomSummary
from lmfit_r.models.categorical.printing import PolrSummary as PolrSummary
from lmfit_r.models.components.analysis import ComponentsSummary as ComponentsSummary
from lmfit_r.models.components.analysis import PrincipalComponents as PrincipalComponents
from lmfit_r.models.components.analysis import biplot, prcomp, screeplot
from lmfit_r.models.correlated.fit import Gls as Gls
from lmfit_r.models.correlated.fit import gls
from lmfit_r.models.correlated.parameter_intervals import GlsIntervals as GlsIntervals
from lmfit_r.models.correlated.parameter_intervals import intervals
from lmfit_r.models.correlated.printing import GlsSummary as GlsSummary
from lmfit_r.models.correlated.structures import corAR1, corCompSymm, varFixed, varIdent, varPower
from lmfit_r.models.fit import Fit as Fit
from lmfit_r.models.generalized.fit import Glm as Glm
from lmfit_r.models.generalized.fit import glm, glm_control
from lmfit_r.models.generalized.negative_binomial import GlmNb as GlmNb
from lmfit_r.models.generalized.negative_binomial import glm_nb
from lmfit_r.models.generalized.summary import GlmSummary as GlmSummary
from lmfit_r.models.instrumental.fit import Ivreg as Ivreg
from lmfit_r.models.instrumental.fit import ivreg
from lmfit_r.models.instrumental.summary import IvregSummary as IvregSummary
from lmfit_r.models.lm import Lm as Lm
from lmfit_r.models.lm import LmSummary as LmSummary
from lmfit_r.models.lm import lm, summary_lm
from lmfit_r.models.local.fit import Loess as Loess
from lmfit_r.models.local.fit import loess
from lmfit_r.models.local.printing import LoessSummary as LoessSummary
from lmfit_r.models.manova import Manova as Manova
from lmfit_r.models.manova import ManovaTable as ManovaTable
from lmfit_r.models.manova import manova
from lmfit_r.models.mixed.comparison import ranova
from lmfit_r.models.mixed.control import glmerControl, lmerControl
from lmfit_r.models.mixed.effects import GroupTables as GroupTables
from lmfit_r.models.mixed.effects import RandomEffects as RandomEffects
from lmfit_r.models.mixed.effects import fixef, ranef
from lmfit_r.models.mixed.glmer import Glmer as Glmer
from lmfit_r.models.mixed.glmer import glmer
from lmfit_r.models.mixed.lmer import Lmer as Lmer
from lmfit_r.models.mixed.lmer import lmer
from lmfit_r.models.mixed.summary import MixedSummary as MixedSummary
from lmfit_r.models.mixed.variances import VarCorr, isSingular
from lmfit_r.models.mixed.variances import VarianceTable as VarianceTable
from lmfit_r.models.multivariate import Maov as Maov
from lmfit_r.models.multivariate import Mlm as Mlm
from lmfit_r.models.nonlinear.fit import Nls as Nls
from lmfit_r.models.nonlinear.fit import nls, nls_control
from lmfit_r.models.nonlinear.printing import NlsSummary as NlsSummary
from lmfit_r.models.resistant.fit import Rlm as Rlm
from lmfit_r.models.resistant.fit import rlm
from lmfit_r.models.resistant.printing import RlmSummary as RlmSummary
from lmfit_r.models.resistant.psi import psi_bisquare, psi_hampel, psi_huber
from lmfit_r.models.ridge import PenaltyChoices as PenaltyChoices
from lmfit_r.models.ridge import RidgeFit as RidgeFit
from lmfit_r.models.ridge import lm_ridge, select
from lmfit_r.models.strata import AovList as AovList
from lmfit_r.models.sumary import ShortSummary as ShortSummary
from lmfit_r.models.sumary import sumary
from lmfit_r.models.summary import Summary as Summary
from lmfit_r.porter import load_ipython_extension as load_ipython_extension
from lmfit_r.porter import port
from lmfit_r.results import printable as _printable
from lmfit_r.results.anova_table import AnovaTable as AnovaTable
from lmfit_r.results.cross_tables import Counts as Counts
from lmfit_r.results.cross_tables import CrossTable as CrossTable
from lmfit_r.results.htest import HTest as HTest
from lmfit_r.results.named_results import NamedResults as NamedResults
from lmfit_r.results.pandas_types import Table as Table
from lmfit_r.results.pandas_types import Vector as Vector
from lmfit_r.results.printable import Record as Record
from lmfit_r.results.printed_arrays import RowArray as RowArray
from lmfit_r.results.table_lists import TableList as TableList
from lmfit_r.solver.exponential_families import Family as Family
from lmfit_r.verbs.anova_types import Anova
from lmfit_r.verbs.augment import augment
from lmfit_r.verbs.coeftest import CoefTest as CoefTest
from lmfit_r.verbs.coeftest import coefci, coeftest
from lmfit_r.verbs.criteria import AIC, BIC, extractAIC, logLik
from lmfit_r.verbs.criteria import LogLik as LogLik
from lmfit_r.verbs.delta_method import deltaMethod, dose_p
from lmfit_r.verbs.diagnostics.alias import Aliases as Aliases
from lmfit_r.verbs.diagnostics.alias import alias
from lmfit_r.verbs.diagnostics.basic_influence import influence, lm_influence
from lmfit_r.verbs.diagnostics.boxcox import BoxCox as BoxCox
from lmfit_r.verbs.diagnostics.boxcox import boxcox
from lmfit_r.verbs.diagnostics.breusch_godfrey import bgtest
from lmfit_r.verbs.diagnostics.breusch_pagan import bptest
from lmfit_r.verbs.diagnostics.durbin_watson import dwtest
from lmfit_r.verbs.diagnostics.goldfeld_quandt import gqtest
from lmfit_r.verbs.diagnostics.influence import (
    cooks_distance,
    covratio,
    dfbeta,
    dfbetas,
    dffits,
    hatvalues,
    rstandard,
    rstudent,
)
from lmfit_r.verbs.diagnostics.influence_measures import InfluenceMeasures as InfluenceMeasures
from lmfit_r.verbs.diagnostics.influence_measures import influence_measures
from lmfit_r.verbs.diagnostics.ncv_test import ChisqTest as ChisqTest
from lmfit_r.verbs.diagnostics.ncv_test import ncvTest
from lmfit_r.verbs.diagnostics.outlier_test import OutlierTest as OutlierTest
from lmfit_r.verbs.diagnostics.outlier_test import outlierTest
from lmfit_r.verbs.diagnostics.overdispersion import dispersiontest
from lmfit_r.verbs.diagnostics.power_transform import powerTransform
from lmfit_r.verbs.diagnostics.reset import resettest
from lmfit_r.verbs.diagnostics.residual_autocorrelation import durbinWatsonTest
from lmfit_r.verbs.diagnostics.vif import vif
from lmfit_r.verbs.effects.functions import avg_comparisons, avg_predictions, avg_slopes
from lmfit_r.verbs.effects.results import AverageEffects as AverageEffects
from lmfit_r.verbs.equations.equation import Equation as Equation
from lmfit_r.verbs.equations.equation import equation
from lmfit_r.verbs.eta_squared import eta_squared
from lmfit_r.verbs.explanations.sentences import Explanation as Explanation
from lmfit_r.verbs.explanations.sentences import explain
from lmfit_r.verbs.extractors import all_vars, deviance, formula, sigma, weighted_residuals, weights
from lmfit_r.verbs.intervals import confint_default
from lmfit_r.verbs.linear_hypothesis import HypothesisTest as HypothesisTest
from lmfit_r.verbs.linear_hypothesis import linearHypothesis
from lmfit_r.verbs.marginal.grid import RefGrid as RefGrid
from lmfit_r.verbs.marginal.grid import ref_grid
from lmfit_r.verbs.marginal.hypotheses import mcp
from lmfit_r.verbs.marginal.interaction_plot import emmip
from lmfit_r.verbs.marginal.joint_tests import joint_tests
from lmfit_r.verbs.marginal.letters import LetterTable as LetterTable
from lmfit_r.verbs.marginal.letters import cld
from lmfit_r.verbs.marginal.means import contrast, emmeans, emtrends, regrid, test
from lmfit_r.verbs.marginal.results import Means as Means
from lmfit_r.verbs.marginal.results import MeansList as MeansList
from lmfit_r.verbs.marginal.simultaneous import Glht as Glht
from lmfit_r.verbs.marginal.simultaneous import GlhtIntervals as GlhtIntervals
from lmfit_r.verbs.marginal.simultaneous import GlhtSummary as GlhtSummary
from lmfit_r.verbs.marginal.simultaneous import (
    adjusted,
    glht,
    univariate,
)
from lmfit_r.verbs.marginal.tables import MeansTable as MeansTable
from lmfit_r.verbs.model_matrix import model_frame, model_matrix
from lmfit_r.verbs.model_tables import ModelTables as ModelTables
from lmfit_r.verbs.model_tables import model_tables
from lmfit_r.verbs.multivariate.anova_summary import MultivariateSummary as MultivariateSummary
from lmfit_r.verbs.multivariate.repeated_measures import RepeatedMeasures as RepeatedMeasures
from lmfit_r.verbs.multivariate.sphericity import mauchly_test
from lmfit_r.verbs.multivariate.term_tests import MultivariateTests as MultivariateTests
from lmfit_r.verbs.nested_tests import lrtest, waldtest
from lmfit_r.verbs.plots.coefplot import coefplot
from lmfit_r.verbs.plots.partial_plots import avPlots, crPlots, termplot
from lmfit_r.verbs.plots.plot_fit import plot_fit
from lmfit_r.verbs.plots.residual_plots import residualPlots
from lmfit_r.verbs.plots.unusual_rows import influencePlot, qqPlot
from lmfit_r.verbs.prediction import Prediction as Prediction
from lmfit_r.verbs.reports.datasummary_df import FrameTable as FrameTable
from lmfit_r.verbs.reports.datasummary_df import datasummary_df
from lmfit_r.verbs.reports.merging import MergedTable as MergedTable
from lmfit_r.verbs.reports.merging import StackedTable as StackedTable
from lmfit_r.verbs.reports.merging import tbl_merge, tbl_stack
from lmfit_r.verbs.reports.model_columns import ModelSummary as ModelSummary
from lmfit_r.verbs.reports.modelsummary import modelsummary
from lmfit_r.verbs.reports.regression_table import RegressionTable as RegressionTable
from lmfit_r.verbs.reports.tbl_regression import tbl_regression
from lmfit_r.verbs.reports.tbl_uvregression import tbl_uvregression
from lmfit_r.verbs.resampling.boot_ci import BootIntervals as BootIntervals
from lmfit_r.verbs.resampling.boot_ci import boot_ci
from lmfit_r.verbs.resampling.bootstrap import boot
from lmfit_r.verbs.resampling.cross_validation import CrossValidation as CrossValidation
from lmfit_r.verbs.resampling.cross_validation import cv_glm
from lmfit_r.verbs.resampling.model_bootstrap import Boot
from lmfit_r.verbs.resampling.model_bootstrap import ModelBootstrap as ModelBootstrap
from lmfit_r.verbs.resampling.results import Bootstrap as Bootstrap
from lmfit_r.verbs.resampling.simulation import simulate
from lmfit_r.verbs.robust.autocorrelated import NeweyWest
from lmfit_r.verbs.robust.clustered import vcovCL
from lmfit_r.verbs.robust.heteroskedastic import hccm, vcovHC
from lmfit_r.verbs.selection.best_subsets import regsubsets
from lmfit_r.verbs.selection.single_terms import add1, drop1
from lmfit_r.verbs.selection.step import StepHistory as StepHistory
from lmfit_r.verbs.selection.step import step, stepAIC
from lmfit_r.verbs.selection.subset_results import Subsets as Subsets
from lmfit_r.verbs.selection.subset_results import SubsetsSummary as SubsetsSummary
from lmfit_r.verbs.tukey import Comparisons as Comparisons
from lmfit_r.verbs.tukey import TukeyHSD
from lmfit_r.verbs.update import update

__version__ = VERSION

# `import *` brings the functions and the errors. It leaves out the classes of results, whose names
# (`Table`, `Summary`) other libraries use too, and the densities `df` and `dt`. Those are imported
# above as `X as X`, which tells a type checker that they are public all the same.
__all__ = [
    "AIC",
    "BIC",
    "IQR",
    "Anova",
    "ArgumentError",
    "Boot",
    "DataError",
    "FormulaError",
    "Gamma",
    "LimitError",
    "LmfitError",
    "LmfitWarning",
    "ModelError",
    "NeweyWest",
    "TukeyHSD",
    "VarCorr",
    "abbreviate",
    "abline",
    "add1",
    "addmargins",
    "adjustcolor",
    "adjusted",
    "aggregate",
    "alias",
    "all_equal",
    "all_vars",
    "anova",
    "aov",
    "arrows",
    "as_matrix",
    "as_table",
    "as_tibble",
    "augment",
    "avPlots",
    "ave",
    "avg_comparisons",
    "avg_predictions",
    "avg_slopes",
    "axis",
    "barplot",
    "bartlett_test",
    "bgtest",
    "binom_test",
    "binomial",
    "biplot",
    "boot",
    "boot_ci",
    "box",
    "boxcox",
    "boxplot",
    "bptest",
    "bs",
    "by",
    "cat",
    "cbind",
    "chisq_test",
    "class_",
    "cld",
    "coef",
    "coefci",
    "coefficients",
    "coefplot",
    "coeftest",
    "cohens_d",
    "colMeans",
    "colSums",
    "confint",
    "confint_default",
    "contour",
    "contr_SAS",
    "contr_helmert",
    "contr_poly",
    "contr_sdif",
    "contr_sum",
    "contr_treatment",
    "contrast",
    "contrasts",
    "cooks_distance",
    "cor",
    "corAR1",
    "corCompSymm",
    "cor_test",
    "cov",
    "cov2cor",
    "covratio",
    "crPlots",
    "crossprod",
    "curve",
    "cut",
    "cv_glm",
    "data",
    "data_frame",
    "datasummary_df",
    "dbeta",
    "dbinom",
    "dcauchy",
    "dchisq",
    "deltaMethod",
    "density",
    "deviance",
    "dexp",
    "df_residual",
    "dfbeta",
    "dfbetas",
    "dffits",
    "dgamma",
    "dgeom",
    "dhyper",
    "diag",
    "dispersiontest",
    "dlnorm",
    "dlogis",
    "dmultinom",
    "dnbinom",
    "dnorm",
    "dose_p",
    "dotchart",
    "dpois",
    "drop1",
    "droplevels",
    "dunif",
    "durbinWatsonTest",
    "dweibull",
    "dwtest",
    "ecdf",
    "elementwise",
    "emmeans",
    "emmip",
    "emtrends",
    "equation",
    "eta_squared",
    "expand_grid",
    "explain",
    "extractAIC",
    "factor",
    "fisher_test",
    "fitted",
    "fitted_values",
    "fivenum",
    "fixef",
    "fligner_test",
    "format_",
    "format_pval",
    "formula",
    "friedman_test",
    "ftable",
    "gaussian",
    "gl",
    "glance",
    "glht",
    "glimpse",
    "glm",
    "glm_control",
    "glm_nb",
    "glmer",
    "glmerControl",
    "gls",
    "gqtest",
    "gray",
    "gray_colors",
    "grey",
    "grid",
    "halfnorm",
    "hatvalues",
    "hccm",
    "head",
    "hist",
    "ifelse",
    "image",
    "influence",
    "influencePlot",
    "influence_measures",
    "inline_text",
    "interaction",
    "interaction_plot",
    "intervals",
    "inverse_gaussian",
    "isSingular",
    "ivreg",
    "jitter",
    "joint_tests",
    "kable",
    "kruskal_test",
    "ks_test",
    "legend",
    "levels",
    "leveneTest",
    "linearHypothesis",
    "lines",
    "lm",
    "lmList",
    "lm_influence",
    "lm_ridge",
    "lmer",
    "lmerControl",
    "load",
    "loess",
    "logLik",
    "lowess",
    "lrtest",
    "mad",
    "manova",
    "mantelhaen_test",
    "margin_table",
    "matlines",
    "matplot",
    "matrix",
    "mauchly_test",
    "mcnemar_test",
    "mcp",
    "mean",
    "median",
    "merge",
    "model_frame",
    "model_matrix",
    "model_tables",
    "modelsummary",
    "mtext",
    "multinom",
    "mvrnorm",
    "ncvTest",
    "negative_binomial",
    "nlevels",
    "nls",
    "nls_control",
    "nobs",
    "ns",
    "ntile",
    "oneway_test",
    "options",
    "order",
    "outlierTest",
    "p_adjust",
    "pairs",
    "pairwise_t_test",
    "pairwise_wilcox_test",
    "par",
    "paste",
    "paste0",
    "pbeta",
    "pbinom",
    "pcauchy",
    "pchisq",
    "persp",
    "pexp",
    "pf",
    "pgamma",
    "pgeom",
    "phyper",
    "pie",
    "plnorm",
    "plogis",
    "plot",
    "plot_fit",
    "pnbinom",
    "pnorm",
    "points",
    "poisson",
    "polr",
    "poly",
    "polygon",
    "port",
    "powerTransform",
    "power_anova_test",
    "power_prop_test",
    "power_t_test",
    "ppoints",
    "ppois",
    "prcomp",
    "predict",
    "pretty",
    "print",
    "printCoefmat",
    "prop_table",
    "prop_test",
    "prop_trend_test",
    "proportions",
    "psi_bisquare",
    "psi_hampel",
    "psi_huber",
    "pt",
    "ptukey",
    "punif",
    "pweibull",
    "qbeta",
    "qbinom",
    "qcauchy",
    "qchisq",
    "qexp",
    "qf",
    "qgamma",
    "qgeom",
    "qhyper",
    "qlnorm",
    "qlogis",
    "qnbinom",
    "qnorm",
    "qpois",
    "qqPlot",
    "qqline",
    "qqnorm",
    "qqplot",
    "qt",
    "qtukey",
    "quantile",
    "quasi",
    "quasibinomial",
    "quasipoisson",
    "qunif",
    "qweibull",
    "rainbow",
    "ranef",
    "rank",
    "ranova",
    "rbeta",
    "rbind",
    "rbinom",
    "rcauchy",
    "rchisq",
    "readRDS",
    "rect",
    "ref_grid",
    "regrid",
    "regsubsets",
    "relevel",
    "renumber_rows",
    "reorder",
    "rep",
    "replicate",
    "resettest",
    "resid",
    "residualPlots",
    "residuals",
    "rexp",
    "rf",
    "rgamma",
    "rgb",
    "rgeom",
    "rhyper",
    "rlm",
    "rlnorm",
    "rlogis",
    "rmultinom",
    "rnbinom",
    "rnorm",
    "round_",
    "rowMeans",
    "rowSums",
    "rpois",
    "rstandard",
    "rstudent",
    "rt",
    "rug",
    "runif",
    "rweibull",
    "sample",
    "scale",
    "screeplot",
    "sd",
    "segments",
    "select",
    "seq",
    "set_seed",
    "shapiro_test",
    "show",
    "sigma",
    "signif",
    "simulate",
    "solve",
    "sort",
    "sprintf",
    "step",
    "stepAIC",
    "str_",
    "stripchart",
    "subset",
    "sumary",
    "summary",
    "summary_aov",
    "summary_lm",
    "t_test",
    "table",
    "tail",
    "tapply",
    "tbl_merge",
    "tbl_regression",
    "tbl_stack",
    "tbl_summary",
    "tbl_uvregression",
    "termplot",
    "test",
    "text",
    "tidy",
    "title",
    "transform",
    "unique",
    "univariate",
    "update",
    "var",
    "varFixed",
    "varIdent",
    "varPower",
    "var_test",
    "vcov",
    "vcovCL",
    "vcovHC",
    "vif",
    "waldtest",
    "weighted_mean",
    "weighted_residuals",
    "weights",
    "which",
    "which_max",
    "which_min",
    "wilcox_test",
    "xtabs",
]

# Every public function, and every method that stands for one, has its arguments checked.
_checked_calls.check_public_functions(globals())
_checked_calls.check_public_methods(_printable.Printed, __all__)

_old_pickles.refuse_former_names()

if not _typing.TYPE_CHECKING:  # So that a checker still catches a misspelt name.

    def __getattr__(name: str) -> _typing.NoReturn:
        raise _absent_functions.missing_attribute(name)
