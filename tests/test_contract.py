"""Every verb on every kind of fit: it answers, or says why it makes no sense."""

import inspect
import pickle
import subprocess
import sys

import numpy as np
import pytest

import lmfit_r
from lmfit_r import LmfitError, ModelError, Table, Vector, aov, data, glm, lm, resid, update

AIR = data("airquality")
OF_A_FIT = [
    "AIC",
    "Anova",
    "BIC",
    "TukeyHSD",
    "anova",
    "augment",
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
    "fitted",
    "fitted_values",
    "formula",
    "glance",
    "hatvalues",
    "influence_measures",
    "logLik",
    "model_frame",
    "model_matrix",
    "model_tables",
    "modelsummary",
    "nobs",
    "plot",
    "plot_fit",
    "predict",
    "resid",
    "residuals",
    "rstandard",
    "rstudent",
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
ARGUMENTS = dict.fromkeys(OF_A_FIT, ()) | {
    "add1": ("~ . + Day",),
    "linearHypothesis": ("Wind = 0",),
}
LEAST_SQUARES_ONLY = {"TukeyHSD", "boxcox", "bptest", "dwtest", "model_tables", "summary_lm"}


@pytest.fixture(scope="module", params=["lm", "aov", "glm"])
def fit(request):
    fitter, family = {"lm": (lm, {}), "aov": (aov, {}), "glm": (glm, {"family": "poisson"})}[
        request.param
    ]
    return fitter("Ozone ~ Wind + factor(Month)", data=AIR, **family)


@pytest.mark.filterwarnings("ignore:non-factors ignored")
@pytest.mark.parametrize("name", ARGUMENTS)
def test_verb(name, fit):
    verb, arguments = getattr(lmfit_r, name), ARGUMENTS[name]
    with pytest.raises(LmfitError, match=r"takes a fit|a formula is a string"):
        verb(None, *arguments)
    if isinstance(fit, lmfit_r.Glm) and name in LEAST_SQUARES_ONLY:
        with pytest.raises(ModelError, match="makes no sense for a glm"):
            verb(fit, *arguments)
        return
    result, again = verb(fit, *arguments), verb(pickle.loads(pickle.dumps(fit)), *arguments)
    assert type(again) is type(result)
    if isinstance(result, Vector | Table):
        np.testing.assert_array_equal(result, again)
        assert np.isfinite(np.asarray(result)).any()
    if hasattr(result, "_listing"):
        assert (
            str(result).strip() and result.to_markdown() and result.to_html() and result.to_latex()
        )
    with pytest.raises(TypeError):
        verb(fit, *arguments, no_such_argument=1)


def test_only_step_prints(fit, capsys):
    fit.summary(), fit.anova(), fit.confint(), fit.drop1(), fit.step(trace=0)
    assert capsys.readouterr().out == ""


def test_update_keeps_the_fit_s_own_variables_out_of_its_function():
    def make():
        x, y = [1, 2, 3, 5], [2, 3, 7, 8]  # noqa: F841
        return lm("y ~ x")

    y = [0, 0, 0, 1]  # noqa: F841
    assert resid(update(make(), "~ 1")).tolist() == [-3, -2, 2, 3]


def test_everything_public_is_typed_and_documented():
    for name in lmfit_r.__all__:
        thing = getattr(lmfit_r, name)
        assert thing.__doc__, name
        assert not inspect.isfunction(thing) or "return" in thing.__annotations__


def test_importing_and_fitting_load_nothing_heavy():
    script = (
        "import sys; from lmfit_r import *; str(summary(lm('mpg ~ wt', data('mtcars'))));"
        "sys.exit(bool({'scipy.stats', 'matplotlib'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
