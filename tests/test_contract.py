"""Every verb on every kind of fit: it answers, or says what the fit lacks.

Verbs are found by the annotation of their first parameter. tools/example_fits.py has the fits, and
test_truths.py checks the numbers.
"""

import inspect
import pickle
import re
import subprocess
import sys
import typing

import numpy as np
import pandas as pd
import pytest
from builder.docstrings import public_names
from scipy import stats
from tools.example_fits import EXAMPLES, STUDY, example

import lmfit_r
from lmfit_r import Fit, LmfitError, ModelError, Table, Vector
from lmfit_r.core.abilities import Model

FORMULA = "I(events + 1) ~ x + g"
# For the fits on partitions, which must also cope with gaps.
WITH_GAPS = STUDY.assign(x=STUDY["x"].mask(STUDY["order"] % 11 == 3))


def public(test):
    return {name: member for name in public_names() if test(member := getattr(lmfit_r, name))}


def abilities_of(function):
    """The abilities or kinds of fit, of which the first parameter must have one."""
    found = []
    for variant in typing.get_overloads(inspect.unwrap(function)) or [function]:
        first = next(iter(inspect.signature(variant).parameters.values()), None)
        hint = first and getattr(first.annotation, "__bound__", first.annotation)
        found += [kind for kind in typing.get_args(hint) or [hint] if inspect.isclass(kind)]
    return tuple(kind for kind in found if issubclass(kind, Model))


VERBS = public(lambda member: inspect.isfunction(member) and abilities_of(member))
# What the verbs that need more than a fit are given.
ARGUMENTS = {
    "Boot": (None, None, 20),  # Few resamples, since some kinds refit each in full.
    "add1": ("~ . + I(x^2)",),
    "deltaMethod": ("exp(x)",),
    "emmeans": ("pairwise ~ g",),
    "emmip": ("~ g",),
    "emtrends": ("~ g", "x"),
    "linearHypothesis": ("x = 0",),
}
# These have all that their abilities promise. Another kind may refuse a verb that it lacks.
COMPLETE = ("lm", "aov", "logistic glm", "Poisson glm", "glm with a known theta", "glm_nb")
FOR_SOME_FAMILIES = ("dispersiontest", "stepAIC")


def test_every_kind_of_fit_has_an_example():
    exported = [x for x in vars(lmfit_r).values() if inspect.isclass(x) and issubclass(x, Fit)]
    found = {type(example(name)) for name in EXAMPLES}
    lacking = [kind.__name__ for kind in exported if kind not in {*found, Fit}]
    assert not lacking, "add a line to EXAMPLES, in tests/tools/example_fits.py"


def test_the_verbs_are_found():
    assert {"summary", "predict", "TukeyHSD", "vcovHC", "step", "coefplot"} <= set(VERBS)


def has_its_own_method(fit, verb):
    """Whether a kind of fit answers a generic in its own way, whatever its abilities."""
    name = {"residuals": "resid", "fitted_values": "fitted", "coefficients": "coef"}.get(verb, verb)
    methods = [x for x in (name, f"get_{name}") if inspect.isfunction(getattr(type(fit), x, None))]
    return any(getattr(type(fit), x) is not getattr(Fit, x, None) for x in methods)


@pytest.mark.filterwarnings("ignore::lmfit_r.LmfitWarning")
@pytest.mark.parametrize("name", VERBS)
@pytest.mark.parametrize("kind", EXAMPLES)
def test_verb(kind, name):
    fit, verb, arguments = example(kind), VERBS[name], ARGUMENTS.get(name, ())
    if kind == "multinom" and name in ("deltaMethod", "linearHypothesis"):
        arguments = (arguments[0].replace("(x)", "(`high:x`)").replace("x =", "high:x ="),)
    if name == "emtrends" and kind == "aov with strata":
        pytest.skip("it has no slope")
    if not isinstance(fit, abilities_of(verb)) and not has_its_own_method(fit, name):
        with pytest.raises(ModelError, match=f"is not available for this {re.escape(fit.kind)}"):
            verb(fit, *arguments)
        return
    try:
        result = verb(fit, *arguments)
    except ModelError as error:
        assert kind not in COMPLETE or name in FOR_SOME_FAMILIES
        assert "is not available for this" in str(error)
        return
    again = verb(pickle.loads(pickle.dumps(fit)), *arguments)
    assert type(again) is type(result)
    if isinstance(result, Vector | Table) and not isinstance(result, lmfit_r.MeansTable):
        pd.testing.assert_frame_equal(pd.DataFrame(result), pd.DataFrame(again), check_exact=True)
        numbers = pd.DataFrame(result).select_dtypes("number").to_numpy()
        assert not numbers.size or np.isfinite(numbers).any()
    if hasattr(result, "_listing"):
        assert str(result).strip()
        assert result.to_markdown() and result.to_html() and result.to_latex()
    with pytest.raises(TypeError):
        verb(fit, *arguments, no_such_argument=1)


@pytest.mark.parametrize("name", VERBS)
def test_a_verb_refuses_what_is_no_fit(name):
    with pytest.raises(LmfitError):
        VERBS[name](object(), *ARGUMENTS.get(name, ()))


@pytest.mark.parametrize(("kind", "law"), [("ridge", stats.t(7)), ("published", stats.norm)])
def test_a_new_kind_of_model_is_tested_by_its_own_distribution(kind, law):
    fit = example(kind)
    values, errors = fit.estimates.values, np.sqrt(fit.estimates.covariance.diagonal())
    for table in (lmfit_r.coeftest(fit), lmfit_r.coef(lmfit_r.summary(fit))):
        assert table.columns[2] == ("z value" if law is stats.norm else "t value")
        assert np.allclose(table.iloc[:, 3], 2 * law.sf(np.abs(values / errors)))
    assert np.allclose(lmfit_r.tidy(fit)["p.value"], 2 * law.sf(np.abs(values / errors)))
    for limits in (lmfit_r.confint(fit), lmfit_r.coefci(fit)):
        assert np.allclose(limits["97.5 %"], values + law.ppf(0.975) * errors)


def test_a_new_kind_of_model_predicts_from_its_own_covariance():
    fit = example("ridge")
    row = np.array([1, 10, 0, 1])
    result = lmfit_r.predict(fit, {"x": [10], "g": ["c"]}, se_fit=True)
    assert np.allclose(result.fit, row @ fit.estimates.values)
    assert np.allclose(result.se_fit, np.sqrt(row @ fit.estimates.covariance @ row))


@pytest.mark.parametrize("kind", ["lm", "aov", "Poisson glm"])
def test_only_step_prints(kind, capsys):
    fit = example(kind)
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
    for rows in (WITH_GAPS, dd.from_pandas(WITH_GAPS, npartitions=2)):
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
        np.testing.assert_allclose(found.compute().dropna(), expected)
    elif isinstance(expected, float):
        assert found == pytest.approx(expected)
    elif hasattr(expected, "_listing") or isinstance(expected, pd.DataFrame):
        assert str(found) == str(expected)
    else:
        assert type(found) is type(expected)
