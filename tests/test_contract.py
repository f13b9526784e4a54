"""Every verb on every kind of fit: it answers, or says what the fit lacks.

Verbs are found by the annotation of their first parameter, and kinds of fit by their class.
"""

import contextlib
import inspect
import pickle
import subprocess
import sys
import typing
import warnings
from functools import cached_property

import numpy as np
import pandas as pd
import pytest
from builder.docstrings import public_names
from scipy import stats

import lmfit_r
from lmfit_r import Fit, LmfitError, ModelError, Table, Vector, data
from lmfit_r.core.abilities import HasDesign, HasEstimates, HasLikelihood, Model
from lmfit_r.core.call import new_request
from lmfit_r.core.caller import Caller
from lmfit_r.core.estimates import Estimates
from lmfit_r.design.request import prepare
from lmfit_r.design.response import numeric_response, response_of

AIR = data("airquality")
FORMULA = "Ozone ~ Wind + factor(Month)"


class Ridge(Fit, HasDesign):
    """A third kind of model: it has a design, but no likelihood, residuals or submodels."""

    kind = "ridge"

    @cached_property
    def estimates(self):
        x, y = self.matrix.dense(), numeric_response(*response_of(self.request, self.frame))
        smoother = np.linalg.solve(x.T @ x + np.eye(x.shape[1]), x.T)
        variance = np.var(y - x @ smoother @ y)
        return Estimates.of(self.design.names, smoother @ y, variance * smoother @ smoother.T, 7)


def ridge(formula, data):
    request, scope = new_request("ridge", formula, data, {}, Caller(ridge))
    return Ridge(request, *prepare(request, scope))


class Published(Fit, HasEstimates, HasLikelihood):
    """A fourth: numbers copied from a paper, with z tests and no formula."""

    kind = "published model"
    estimates = Estimates.of(["Wind", "Temp"], np.array([1.0, 4]), np.diag([0.25, 4]), np.inf)
    log_likelihood, n = (-10.0, 2), 30


def public(test):
    return {name: own for name in public_names() if test(own := getattr(lmfit_r, name))}


def abilities_of(function):
    """The abilities or kinds of fit, of which the first parameter must have one."""
    found = []
    for variant in typing.get_overloads(inspect.unwrap(function)) or [function]:
        first = next(iter(inspect.signature(variant).parameters.values()), None)
        hint = first and getattr(first.annotation, "__bound__", first.annotation)
        found += [own for own in typing.get_args(hint) or [hint] if inspect.isclass(own)]
    return tuple(own for own in found if issubclass(own, Model))


def some_fits():
    """A fit of each kind that any fitting function makes of a few formulas."""
    formulas = [
        FORMULA,
        "cbind(Ozone, Temp) ~ Wind + factor(Month)",
        "Temp ~ I(Month > 6) + Error(factor(Month))",
        "Ozone ~ Wind | Month",
    ]
    fits = {Ridge: ridge(FORMULA, AIR), Published: Published()}
    for fitter in public(inspect.isfunction).values():
        if list(inspect.signature(fitter).parameters)[:1] == ["formula"]:
            family = {"family": "poisson"} if fitter is lmfit_r.glm else {}
            for formula in formulas:
                with contextlib.suppress(LmfitError, TypeError), warnings.catch_warnings():
                    warnings.simplefilter("ignore")
                    fit = fitter(formula, data=AIR, **family)
                    fits.setdefault(type(fit), fit)
    return {kind.__name__: fit for kind, fit in fits.items() if isinstance(fit, Fit)}


FITS = some_fits()
VERBS = public(lambda own: inspect.isfunction(own) and abilities_of(own))
# What the verbs that need more than a fit are given.
ARGUMENTS = {
    "add1": ("~ . + Day",),
    "emmeans": ("pairwise ~ Month",),
    "emtrends": ("~ Month", "Wind"),
    "linearHypothesis": ("Wind = 0",),
}


def test_every_kind_of_fit_and_verb_is_found():
    kinds = public(lambda own: inspect.isclass(own) and issubclass(own, Fit) and own is not Fit)
    assert set(kinds) <= set(FITS)
    assert {"summary", "predict", "TukeyHSD", "vcovHC", "step", "coefplot"} <= set(VERBS)


@pytest.mark.filterwarnings("ignore::lmfit_r.LmfitWarning")
@pytest.mark.parametrize("name", VERBS)
@pytest.mark.parametrize("kind", FITS)
def test_verb(kind, name):
    fit, verb, arguments = FITS[kind], VERBS[name], ARGUMENTS.get(name, ())
    if not isinstance(fit, abilities_of(verb)):
        with pytest.raises(ModelError, match=f"is not available for this {fit.kind}: it needs"):
            verb(fit, *arguments)
        return
    if kind == "AovList" and name in ("emmeans", "emtrends", "joint_tests"):
        with pytest.raises(ModelError, match="needs balanced strata"):  # Months differ in length.
            verb(fit, *arguments)
        return
    result, again = verb(fit, *arguments), verb(pickle.loads(pickle.dumps(fit)), *arguments)
    assert type(again) is type(result)
    if isinstance(result, Vector | Table) and not isinstance(result, lmfit_r.MeansTable):
        np.testing.assert_array_equal(result, again)
        assert np.isfinite(pd.DataFrame(result).select_dtypes("number").to_numpy()).any()
    if hasattr(result, "_listing"):
        assert str(result).strip()
        assert result.to_markdown() and result.to_html() and result.to_latex()
    with pytest.raises(TypeError):
        verb(fit, *arguments, no_such_argument=1)


@pytest.mark.parametrize("name", VERBS)
def test_a_verb_refuses_what_is_no_fit(name):
    with pytest.raises(LmfitError):
        VERBS[name](object(), *ARGUMENTS.get(name, ()))


@pytest.mark.parametrize(("kind", "law"), [("Ridge", stats.t(7)), ("Published", stats.norm)])
def test_a_new_kind_of_model_is_tested_by_its_own_distribution(kind, law):
    fit = FITS[kind]
    values, errors = fit.estimates.values, np.sqrt(fit.estimates.covariance.diagonal())
    for table in (lmfit_r.coeftest(fit), lmfit_r.coef(lmfit_r.summary(fit))):
        assert table.columns[2] == ("z value" if law is stats.norm else "t value")
        assert np.allclose(table.iloc[:, 3], 2 * law.sf(np.abs(values / errors)))
    assert np.allclose(lmfit_r.tidy(fit)["p.value"], 2 * law.sf(np.abs(values / errors)))
    for limits in (lmfit_r.confint(fit), lmfit_r.coefci(fit)):
        assert np.allclose(limits["97.5 %"], values + law.ppf(0.975) * errors)


def test_a_new_kind_of_model_predicts_from_its_own_covariance():
    fit = FITS["Ridge"]
    row = np.array([1, 10, 0, 1, 0, 0])
    result = lmfit_r.predict(fit, {"Wind": [10], "Month": [7]}, se_fit=True)
    assert np.allclose(result.fit, row @ fit.estimates.values)
    assert np.allclose(result.se_fit, np.sqrt(row @ fit.estimates.covariance @ row))


@pytest.mark.parametrize("kind", ["Lm", "Aov", "Glm"])
def test_only_step_prints(kind, capsys):
    fit = FITS[kind]
    fit.summary(), fit.anova(), fit.confint(), fit.drop1(), fit.step(trace=0)
    assert capsys.readouterr().out == ""


def test_update_keeps_the_fit_s_own_variables_out_of_its_function():
    def make():
        x, y = [1, 2, 3, 5], [2, 3, 7, 8]  # noqa: F841
        return lmfit_r.lm("y ~ x")

    y = [0, 0, 0, 1]  # noqa: F841
    assert lmfit_r.resid(lmfit_r.update(make(), "~ 1")).tolist() == [-3, -2, 2, 3]


def test_the_star_import_shadows_no_builtin_but_print():
    import builtins

    assert set(lmfit_r.__all__) & {*vars(builtins), "df", "dt"} == {"print"}


def test_the_star_import_brings_no_result_class():
    brought = [getattr(lmfit_r, name) for name in lmfit_r.__all__]
    classes = [
        thing for thing in brought if inspect.isclass(thing) and thing is not lmfit_r.options
    ]
    assert all(issubclass(kind, Exception) for kind in classes)
    assert {"Table", "Record", "Lm"} <= set(public_names())


def test_every_public_function_comes_with_the_star_import():
    functions = public(inspect.isfunction)
    assert set(functions) - set(lmfit_r.__all__) == {"df", "dt"}


def test_importing_and_fitting_load_nothing_heavy():
    script = (
        "import sys; from lmfit_r import *; str(summary(lm('mpg ~ wt', data('mtcars'))));"
        "heavy = {'scipy.stats', 'scipy.optimize', 'matplotlib', 'dask', 'docx'};"
        "sys.exit(bool(heavy & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


@pytest.mark.filterwarnings("ignore::lmfit_r.LmfitWarning")
@pytest.mark.parametrize("name", VERBS)
@pytest.mark.parametrize("kind", ["aov", "glm"])
def test_verb_on_partitions(kind, name):
    """It prints what it prints for pandas, or else says that it needs the rows."""
    dd = pytest.importorskip("dask.dataframe")
    results = []
    for rows in (AIR, dd.from_pandas(AIR, npartitions=2)):
        if kind == "glm":
            fit = lmfit_r.glm(FORMULA, "poisson", rows, epsilon=1e-4)
        else:
            fit = lmfit_r.aov(FORMULA, rows)
        if not isinstance(fit, abilities_of(VERBS[name])):
            return
        try:
            lmfit_r.set_seed(1)
            results.append(VERBS[name](fit, *ARGUMENTS.get(name, ())))
        except LmfitError as error:
            assert results and "needs the rows in memory" in str(error)
            return
    expected, found = results
    if isinstance(found, dd.Series):
        np.testing.assert_allclose(found.compute(), expected)
    elif isinstance(expected, float):
        assert found == pytest.approx(expected)
    elif hasattr(expected, "_listing") or isinstance(expected, pd.DataFrame):
        assert str(found) == str(expected)
    else:
        assert type(found) is type(expected)
