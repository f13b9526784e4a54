"""Curves whose true least-squares parameters are known, and the ways in which a fit can fail."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

from lmfit_r import (
    DataError,
    FormulaError,
    LmfitError,
    LmfitWarning,
    ModelError,
    augment,
    coef,
    confint,
    data,
    fitted,
    lm,
    nls,
    plot,
    plot_fit,
    predict,
    update,
)

MICHAELIS_MENTEN = "rate ~ Vm * conc/(K + conc)"
START = {"Vm": 200, "K": 0.05}

# The formula, the same curve in Python, its inputs, its true parameters, and a poor start.
HARD = {
    "a huge exponent": (
        "a * exp(b/(x + k))",
        lambda x, a, b, k: a * np.exp(b / (x + k)),
        np.linspace(50, 125, 16),
        (0.0056, 6181, 345),
        (0.02, 4000, 250),
    ),
    "three decays": (
        "a * exp(-b * x) + k * exp(-m * x) + p * exp(-q * x)",
        lambda x, a, b, k, m, p, q: a * np.exp(-b * x) + k * np.exp(-m * x) + p * np.exp(-q * x),
        np.linspace(0, 1.15, 24),
        (0.1, 1, 0.86, 3, 1.56, 5),
        (1.2, 0.3, 5.6, 5.5, 6.5, 7.6),
    ),
    "a start on the plateau": (
        "a * (1 - exp(-b * x))",
        lambda x, a, b: a * (1 - np.exp(-b * x)),
        np.array([1.0, 2, 3, 5, 7, 10]),
        (214, 0.55),
        (1, 1),
    ),
    "a ratio of quadratics": (
        "a * (x^2 + b * x)/(x^2 + k * x + m)",
        lambda x, a, b, k, m: a * (x**2 + b * x) / (x**2 + k * x + m),
        np.geomspace(0.06, 4, 11),
        (0.19, 0.19, 0.12, 0.14),
        (25, 39, 41.5, 39),
    ),
    "a nearly flat power": (
        "a * (b + x)^(-1/k)",
        lambda x, a, b, k: a * (b + x) ** (-1 / k),
        np.linspace(7, 12, 150),
        (-2500, 46, 0.93),
        (-2000, 50, 0.8),
    ),
    "a narrow peak far from zero": (
        "a/b * exp(-0.5 * ((x - k)/b)^2)",
        lambda x, a, b, k: a / b * np.exp(-0.5 * ((x - k) / b) ** 2),
        np.linspace(400, 500, 60),
        (1.55, 4.09, 451.5),
        (1, 10, 480),
    ),
    "parameters of very different sizes": (
        "a * x/(b + x)",
        lambda x, a, b: a * x / (b + x),
        np.geomspace(1e-10, 1e-7, 20),
        (3e9, 4e-9),
        (1e9, 1e-8),
    ),
}


def with_known_minimum(curve, x, truth, noise):
    """Data whose residuals at `truth` are at right angles to every derivative."""
    steps = 1e-20j * np.diag(truth)
    gradient = np.column_stack([curve(x, *(np.array(truth) + step)).imag for step in steps])
    basis = np.linalg.qr(gradient)[0]
    y = curve(x, *truth)
    residuals = np.random.default_rng(1).normal(size=len(x)) * noise * np.abs(y).mean()
    return {"x": x, "y": y + residuals - basis @ (basis.T @ residuals)}


@pytest.mark.parametrize("noise", [0, 1e-6])
@pytest.mark.parametrize("name", HARD)
def test_six_digits_on_hard_problems(name, noise):
    formula, curve, x, truth, start = HARD[name]
    rows = with_known_minimum(curve, x, truth, noise)
    fit = nls(f"y ~ {formula}", rows, dict(zip("abkmpq", start)))
    found = np.array(coef(fit))
    if name == "three decays":  # The three may come in any order.
        found = found.reshape(3, 2)[found[1::2].argsort()].ravel()
    assert found == pytest.approx(truth, rel=1e-6)


def test_a_straight_line_is_lm_s():
    cars = data("cars")
    curve = nls("dist ~ a + b * speed", cars, {"a": 0, "b": 1}, weights="speed")
    line = lm("dist ~ speed", cars, weights="speed")
    assert np.allclose(confint(curve), confint(line))
    for interval in ("confidence", "prediction"):
        assert np.allclose(predict(curve, interval=interval), predict(line, interval=interval))


def test_a_profile_limit_has_the_critical_statistic():
    rows = data("Puromycin")
    fit = nls(MICHAELIS_MENTEN, rows, START)
    critical = stats.t(21).ppf(0.975)

    def excess(k):  # With K held, the model is linear.
        rss = lm("rate ~ 0 + I(conc/(k + conc))", rows).deviance
        return (rss - fit.deviance) / (fit.deviance / 21) - critical**2

    limits = [optimize.brentq(excess, *ends) for ends in ((0.01, 0.06), (0.06, 0.2))]
    assert list(confint(fit, "K")) == pytest.approx(limits, rel=1e-6)


def test_a_limit_beyond_a_bound_is_missing():
    fit = nls(MICHAELIS_MENTEN, data("Puromycin"), START, algorithm="port", lower={"K": 0.05})
    assert np.isnan(confint(fit, "K")).tolist() == [True, False]


def test_a_dose_of_zero_in_a_power():
    x = np.array([0, 0, 0.5, 1, 2, 4, 8, 16])
    rows = {"x": x, "y": 10 * x**0.7 / (3**0.7 + x**0.7)}
    fit = nls("y ~ top/(1 + (x/half)^-hill)", rows, {"top": 8, "half": 2, "hill": 1})
    assert list(coef(fit)) == pytest.approx([10, 3, 0.7])


@pytest.mark.parametrize("groups", ["state", "text", "factor(code)"])
def test_new_rows_of_one_group_get_that_group_s_parameter(groups):
    rows = data("Puromycin").iloc[::-1]
    rows = rows.assign(text=rows.state.astype(str), code=rows.state.cat.codes * 5)
    fit = nls(f"rate ~ Vm[{groups}] * conc/(K + conc)", rows, {"Vm": [200, 160], "K": 0.05})
    assert coef(fit)["Vm1"] > coef(fit)["Vm2"]
    untreated = rows[rows.state == "untreated"]
    assert np.allclose(predict(fit, untreated), fitted(fit)[untreated.index])


def test_a_variable_with_a_parameter_s_name_is_not_read():
    K = np.arange(23.0)
    fit = nls(MICHAELIS_MENTEN, data("Puromycin"), START)
    assert coef(fit)["K"] == pytest.approx(0.060389, rel=1e-4) and len(K) == 23


def test_constants_and_functions_are_remembered():
    power, rows = 1.0, data("Puromycin")
    formula = "rate ~ Vm * share(conc^power, K)"
    fit = nls(formula, rows, START, env={"share": lambda x, k: x / (k + x)})
    power = 2.0
    assert np.allclose(coef(fit), coef(nls(MICHAELIS_MENTEN, rows, START)), rtol=1e-7)
    assert np.allclose(predict(fit, rows), fitted(fit)) and power == 2


def test_an_earlier_fit_gives_the_start_and_a_pickle_the_same_limits():
    rows = data("Puromycin")
    fit = nls("rate ~ SSmicmen(conc, Vm, K)", rows)
    wider = update(fit, ". ~ . + base", start={**coef(fit), "base": 0})
    assert list(coef(wider).index) == ["Vm", "K", "base"] and wider.deviance < fit.deviance
    assert np.allclose(coef(nls(MICHAELIS_MENTEN, rows, coef(fit))), coef(fit))
    assert confint(pickle.loads(pickle.dumps(fit))).equals(confint(fit))


def test_without_a_start_parameters_begin_at_one():
    with pytest.warns(LmfitWarning, match="a, b will start at 1"):
        fit = nls("dist ~ a * speed^b", data("cars"))
    assert coef(fit)["b"] == pytest.approx(1.5493, abs=1e-4)


LINE = pd.DataFrame({"x": np.arange(1.0, 11), "y": np.arange(1.0, 11) ** 1.1})


@pytest.mark.parametrize(
    ("formula", "start", "error", "words"),
    [
        ("y ~ a * b * x", {"a": 1, "b": 2}, ModelError, "`a`, `b` change the curve in the same"),
        ("y ~ a * exp(b * x)", {"a": 0, "b": 1}, ModelError, "doesn't change with `b`"),
        ("y ~ a * log(x - b)", {"a": 1, "b": 3}, ModelError, "undefined in rows 0, 1, 2"),
        ("y ~ a * x/(b + x)", {"a": 10, "b": 5}, ModelError, "`a`, `b` grew without limit"),
        ("y ~ a * x^b", {"a": 1}, FormulaError, "needs a value in `start`"),
        ("y ~ a * x", {"a": 1, "b": 1}, FormulaError, "`b`, which is not in the formula"),
        ("y ~ a[x] * x", {"a": [1, 2]}, DataError, "indexed beyond the 2 values"),
        ("y ~ a * x", [1], LmfitError, "a value for each parameter"),
        ("y ~ a * __import__(x)", {"a": 1}, FormulaError, "_"),
    ],
)
def test_a_failure_names_its_cause(formula, start, error, words):
    with pytest.raises(error, match=words):
        nls(formula, LINE, start)


def test_an_unconverged_fit_is_returned_only_on_request_and_says_so():
    with pytest.warns(LmfitWarning, match="didn't converge"):
        fit = nls("y ~ a * x/(b + x)", LINE, {"a": 10, "b": 5}, {"warnOnly": True})
    assert not fit.converged and "Reason stopped" in str(fit)


def test_bounds_that_r_would_ignore_are_refused():
    with pytest.raises(LmfitError, match='algorithm="port"'):
        nls(MICHAELIS_MENTEN, data("Puromycin"), START, lower=0)


def test_plots_and_augment_show_the_curve():
    rows = data("Puromycin")
    fit = nls("rate ~ Vm[state] * conc/(K + conc)", rows, {"Vm": [200, 160], "K": 0.05})
    x, y = plot_fit(fit).lines[1].get_data()
    assert np.allclose(y, coef(fit)["Vm2"] * x / (coef(fit)["K"] + x))
    assert plot(fit).get_ylabel() == "Standardized residuals"
    assert np.allclose(augment(fit)[".resid"], rows.rate - fitted(fit))


@pytest.mark.parametrize("curve", ["a[g] * exp(-b * x)", "a[g] * pmax(exp(-b * x), 0)"])
def test_many_rows_give_the_true_parameters(curve):
    x, g = np.linspace(0, 5, 20_001), np.arange(20_001) % 2
    rows = {"x": x, "g": pd.Categorical(g), "y": (3 + g) * np.exp(-0.7 * x)}
    fit = nls(f"y ~ {curve}", rows, {"a": [2, 2], "b": 1}, weights="1 + x")
    assert list(coef(fit)) == pytest.approx([3, 4, 0.7], rel=1e-9)


BY_STATE = "rate ~ Vm[state] * conc/(K + conc)"


@pytest.mark.parametrize("container", [dict, pd.Series])
def test_starts_and_bounds_that_are_labelled_by_level_go_to_those_levels(container):
    start = {"Vm": container({"untreated": 140, "treated": 200}), "K": 0.05}
    upper = {"Vm": container({"untreated": 150, "treated": 300})}
    fit = nls(BY_STATE, data("Puromycin"), start, algorithm="port", upper=upper)
    assert coef(fit)["Vm2"] == pytest.approx(150)
    assert 190 < coef(fit)["Vm1"] < 300


def test_the_coefficients_of_an_indexed_parameter_are_a_start():
    fit = nls(BY_STATE, data("Puromycin"), {"Vm": [200, 160], "K": 0.05})
    again = nls(BY_STATE, data("Puromycin"), coef(fit))
    assert list(coef(again).index) == ["Vm1", "Vm2", "K"]
    np.testing.assert_allclose(coef(again), coef(fit))


@pytest.mark.parametrize("lower", [[195, None], {"Vm": 195, "K": None}])
def test_none_is_no_bound(lower):
    fit = nls(MICHAELIS_MENTEN, data("Puromycin"), START, algorithm="port", lower=lower)
    assert coef(fit)["Vm"] == pytest.approx(195)


def test_an_unused_level_of_an_index_is_named():
    enzyme = data("Puromycin")
    enzyme["state"] = enzyme["state"].cat.set_categories(["treated", "spoilt", "untreated"])
    with pytest.raises(DataError, match="`state` has no rows in 'spoilt'"):
        nls(BY_STATE, enzyme, {"Vm": [200, 160], "K": 0.05})


def test_an_unknown_self_starting_curve_is_refused_with_those_that_there_are():
    with pytest.raises(FormulaError, match="start by themselves are SSmicmen"):
        nls("rate ~ SSfol(1, conc, a, b, c)", data("Puromycin"))


def test_the_response_is_transformed_within_the_subset():
    fit = nls(
        "rate / max(rate) ~ Vm * conc / (K + conc)",
        data("Puromycin"),
        {"Vm": 1, "K": 0.1},
        subset="state == 'untreated'",
    )
    assert list(coef(fit)) == pytest.approx([1.00174987, 0.04770808], rel=1e-4)


def test_r_s_tolerance_stops_the_search_where_r_does():
    treated = data("Puromycin").query("state == 'treated'")
    fit = nls("rate ~ Vm * conc / (K + conc)", treated, {"Vm": 200, "K": 0.05}, {"tol": 1e-5})
    assert "212.68358" in str(fit)
    assert "Number of iterations to convergence: 5" in str(fit)
