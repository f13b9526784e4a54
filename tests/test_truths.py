"""What is true of any model, tried on an example of every kind.

A verb may refuse a model, but it may not give it a wrong answer. test_contract.py checks that the
refusals are the right ones.
"""

import pickle
import re

import numpy as np
import pytest
from scipy import stats
from tools.example_fits import EXAMPLES, STUDY, example

import lmfit_r as r
from lmfit_r.core.abilities import (
    HasCall,
    HasDesign,
    HasEstimates,
    HasFamily,
    HasIndependentRows,
    HasLikelihood,
    HasResiduals,
    HasSubmodels,
)
from lmfit_r.core.least_squares_fit import LeastSquares

pytestmark = pytest.mark.filterwarnings("ignore::lmfit_r.LmfitWarning")


def examples_with(*abilities, slope=False):
    """Run a test on each example that has these abilities; with `slope`, also a coefficient `x`."""

    def suits(fit):
        has_all = all(isinstance(fit, ability) for ability in abilities)
        return has_all and (not slope or "x" in fit.estimates.names)

    names = [name for name in EXAMPLES if suits(example(name))]
    return pytest.mark.parametrize("fit", [example(name) for name in names], ids=names)


def answer(verb, *arguments, **keywords):
    """What a verb gives. If it says that the model lacks something, the test is skipped."""
    try:
        return verb(*arguments, **keywords)
    except r.ModelError as error:
        if "is not available for this" not in str(error):
            raise
        pytest.skip(str(error))


def chi_squared_p(table, row):
    """A row's p-value, if the table's test is by chi-squared."""
    columns = [name for name in table.columns if re.match(r"Pr\(>?Chi", name)]
    if not columns:
        pytest.skip("the test is not by chi-squared")
    return table[columns[0]].loc[row]


def likelihood_ratio_p(smaller, larger):
    before, after = r.logLik(smaller), r.logLik(larger)
    return stats.chi2.sf(2 * (after - before), after.df - before.df)


def estimates_its_dispersion(fit):
    """Whether R scales this glm's tests by a moment estimate, so that they are not ratios."""
    return isinstance(fit, HasFamily) and not fit.family.fixed_dispersion


def slope_of(fit):
    estimates = fit.estimates
    return estimates.values[estimates.kept_names.index("x")]


def numbers_in(text):
    return [
        float(number) for number in re.findall(r"-?\d+\.\d+", text.replace("\N{MINUS SIGN}", "-"))
    ]


def numbers_of(fit):
    """All that a fit estimates, however it is arranged."""
    if isinstance(fit, HasEstimates):
        return np.r_[fit.estimates.values, fit.estimates.covariance.diagonal()]
    if isinstance(fit, r.Loess):
        return r.fitted(fit).sort_index().to_numpy()
    return r.tidy(fit).select_dtypes("number").to_numpy()


@examples_with(HasSubmodels)
@pytest.mark.parametrize("term", ["x", "g"])
def test_drop1_tests_twice_the_change_in_log_likelihood(fit, term):
    found = chi_squared_p(answer(r.drop1, fit, test="Chisq"), term)
    if isinstance(fit, r.GlmNb):  # MASS holds theta fixed.
        fit = r.glm(r.formula(fit), r.negative_binomial(fit.theta), STUDY)
    elif estimates_its_dispersion(fit):
        pytest.skip("the deviance is scaled")
    expected = likelihood_ratio_p(r.update(fit, f"~ . - {term}"), fit)
    assert found == pytest.approx(expected, rel=1e-3, abs=0)


@examples_with(HasSubmodels)
def test_drop1_add1_and_the_anovas_agree(fit):
    expected = pytest.approx(chi_squared_p(answer(r.drop1, fit, test="Chisq"), "g"), rel=1e-3)
    if isinstance(fit, LeastSquares | r.GlmNb) or estimates_its_dispersion(fit):
        pytest.skip("each table has its own estimate of the variance")
    assert chi_squared_p(r.add1(r.update(fit, "~ . - g"), "~ . + g", test="Chisq"), "g") == expected
    if "LR" in fit.term_tests:
        assert chi_squared_p(r.Anova(fit, test="LR"), "g") == expected
    if type(fit).anova is r.Fit.anova:
        assert chi_squared_p(r.anova(fit), "g") == expected


@examples_with(HasLikelihood, HasCall, HasDesign, slope=True)
def test_anova_of_two_fits_tests_twice_the_change_in_log_likelihood(fit):
    smaller = r.update(fit, "~ . - x")
    try:
        table = r.anova(smaller, fit)
    except r.ModelError as error:
        assert "REML" in str(error)
        return
    if getattr(fit, "REML", False):  # lme4 refits by maximum likelihood.
        smaller, fit = r.update(smaller, REML=False), r.update(fit, REML=False)
    expected = likelihood_ratio_p(smaller, fit)
    assert chi_squared_p(table, table.index[-1]) == pytest.approx(expected, rel=1e-3, abs=1e-15)


@examples_with(HasLikelihood, HasCall, HasDesign)
def test_fits_to_different_rows_are_not_compared(fit):
    halves = [r.update(fit, subset=rows) for rows in ("order < 48", "order >= 48")]
    for verb in (r.anova, r.AIC):
        with pytest.raises(r.ModelError, match="different rows"):
            verb(*halves)


@examples_with(HasSubmodels)
@pytest.mark.parametrize("k", [2, 30])
def test_step_never_raises_its_criterion(fit, k):
    start = r.update(fit, "~ . + noise")
    chosen = answer(r.step, start, "~ . + z", k=k, trace=0)
    criteria = chosen.anova["AIC"].to_numpy()
    assert (np.diff(criteria) < 0).all()
    assert criteria[0] == pytest.approx(r.extractAIC(start, k=k).iloc[1])
    assert criteria[-1] == pytest.approx(r.extractAIC(r.update(chosen), k=k).iloc[1])
    assert k == 2 or "noise" not in chosen.terms


@examples_with(HasIndependentRows)
def test_leverages_sum_to_the_rank(fit):
    assert answer(r.hatvalues, fit).sum() == pytest.approx(fit.rank)


@examples_with(HasEstimates, slope=True)
def test_tables_agree_with_coef_by_name(fit):
    slope = pytest.approx(slope_of(fit))
    assert r.coeftest(fit).loc["x", "Estimate"] == slope
    assert r.linearHypothesis(fit, "x = 0").tidy()["estimate"].item() == slope
    assert r.coefci(fit).loc["x"].mean() == slope
    assert np.sqrt(r.vcov(fit).loc["x", "x"]) == pytest.approx(r.coeftest(fit).loc["x"].iloc[1])
    rows = r.tidy(fit).set_index("term")
    if "estimate" in rows:  # The rows of an `aov` are its terms.
        assert rows.loc["x", "estimate"] == slope


@examples_with(HasEstimates, slope=True)
@pytest.mark.parametrize("verb", [r.modelsummary, r.tbl_regression])
def test_report_tables_agree_with_coef_by_name(fit, verb):
    (line,) = re.findall(r"(?m)^ *x .*", str(answer(verb, fit)))
    assert numbers_in(line)[0] == pytest.approx(slope_of(fit), abs=0.051)


@examples_with(HasDesign, slope=True)
def test_sentences_and_equations_agree_with_coef(fit):
    slope = slope_of(fit)
    (sentence,) = (line for line in answer(r.explain, fit).splitlines() if "unit of x" in line)
    told = np.exp(slope) if fit.link.name in ("log", "logit") else slope
    assert numbers_in(sentence)[0] == pytest.approx(told, rel=1e-3)
    written = re.search(r"([\d.]+) \* x", str(r.equation(fit)))[1]
    assert float(written) == pytest.approx(abs(slope), rel=1e-3)


@examples_with(HasDesign, slope=True)
def test_marginal_means_and_wald_tests_agree_with_coef(fit):
    trend = answer(r.emtrends, fit, "~ 1", "x").tidy()["x.trend"].item()
    assert trend == pytest.approx(slope_of(fit))
    difference = r.pairs(r.emmeans(fit, "g")).tidy()["estimate"].iloc[0]
    tests = r.coeftest(fit)
    assert difference == pytest.approx(-tests.loc["gb", "Estimate"])
    wald = r.Anova(fit, vcov=r.vcov(fit)).tidy().set_index("term")
    assert wald.loc["x", "statistic"] == pytest.approx(tests.loc["x"].iloc[2] ** 2)


@examples_with(HasResiduals)
def test_predict_on_the_fitted_rows_is_fitted(fit):
    scale = {"type": "response"} if isinstance(fit, HasFamily) else {}
    np.testing.assert_allclose(r.predict(fit, STUDY, **scale), r.fitted(fit))
    np.testing.assert_allclose(r.fitted(fit) + r.resid(fit, "response"), fit.response, atol=1e-9)


@examples_with(HasCall)
def test_update_with_no_change_gives_the_same_fit(fit):
    np.testing.assert_allclose(numbers_of(r.update(fit)), numbers_of(fit), rtol=1e-4)


@examples_with()
def test_a_pickle_gives_the_same_fit(fit):
    again = pickle.loads(pickle.dumps(fit))
    np.testing.assert_array_equal(numbers_of(again), numbers_of(fit))
    assert str(again) == str(fit)


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_order_of_the_rows_does_not_matter(name):
    shuffled = EXAMPLES[name](STUDY.sample(frac=1, random_state=1))
    np.testing.assert_allclose(numbers_of(shuffled), numbers_of(example(name)), rtol=1e-4)


@pytest.mark.parametrize("verb", [r.Boot, r.vcovCL, r.vcovHC, r.hatvalues, r.simulate])
def test_what_assumes_independent_rows_refuses_correlated_errors(verb):
    with pytest.raises(r.ModelError, match="independent rows"):
        verb(example("correlated errors"))


def test_a_column_with_no_estimate_of_its_name_is_refused():
    with pytest.raises(r.ModelError, match=r"none for \(Intercept\)"):
        r.predict(example("bare cut points"), STUDY)
