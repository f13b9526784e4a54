"""`gls`. R's own numbers are in conformance/gls.cases."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from tools.example_fits import STUDY

import lmfit_r as r
from lmfit_r import corAR1, corCompSymm, gls, varIdent, varPower

# Uneven gaps, groups of several sizes, and rows in no order.
RAGGED = STUDY.sample(frac=0.7, random_state=2)


def errors_covariance(fit, correlations):
    """The whole covariance matrix, written out from the fit's parameters."""
    limits = r.intervals(fit)
    std_devs = fit.sigma * RAGGED["dose"].to_numpy() ** limits.varStruct.loc["power", "est."]
    subjects = RAGGED["subject"].cat.codes.to_numpy()
    lags = np.abs(np.subtract.outer(*[RAGGED["time"].to_numpy()] * 2))
    within = correlations(limits.corStruct["est."].item(), lags)
    return within * np.equal.outer(subjects, subjects) * np.outer(std_devs, std_devs)


@pytest.mark.parametrize(
    ("structure", "correlations"),
    [
        (corAR1(form="~ time | subject"), lambda phi, lags: phi**lags),
        (corCompSymm(form="~ 1 | subject"), lambda rho, lags: np.where(lags, rho, 1)),
    ],
)
def test_the_likelihood_is_that_of_the_whole_covariance_matrix(structure, correlations):
    fit = gls("y ~ x + g", RAGGED, structure, varPower(form="~ dose"), method="ML")
    covariance = errors_covariance(fit, correlations)
    law = stats.multivariate_normal(r.fitted(fit).to_numpy(), covariance)
    assert float(r.logLik(fit)) == pytest.approx(law.logpdf(RAGGED["y"].to_numpy()), rel=1e-10)
    assert (r.resid(fit, "normalized") ** 2).sum() == pytest.approx(len(RAGGED))


def test_times_in_even_steps_give_the_fit_of_steps_of_one():
    ones, twos = (gls("y ~ x", STUDY, corAR1(form=f"~ I({k} * time) | subject")) for k in (1, 2))
    assert float(r.logLik(twos)) == pytest.approx(float(r.logLik(ones)))
    phi = [r.intervals(fit).corStruct["est."].item() for fit in (ones, twos)]
    assert phi[1] ** 2 == pytest.approx(phi[0])


def test_dates_count_in_days():
    dated = STUDY.assign(day=pd.Timestamp("2024-02-27") + pd.to_timedelta(STUDY["time"], unit="D"))
    fits = [gls("y ~ x", dated, corAR1(form=f"~ {name} | subject")) for name in ("day", "time")]
    np.testing.assert_allclose(*map(r.coef, fits))


def test_a_missing_group_drops_its_row():
    gappy = STUDY.assign(subject=STUDY["subject"].mask(STUDY["order"] == 5))
    structure = corCompSymm(form="~ 1 | subject")
    fit = gls("y ~ x", gappy, structure, na_action="na.exclude")
    np.testing.assert_allclose(r.coef(fit), r.coef(gls("y ~ x", STUDY.drop(5), structure)))
    assert np.isnan(r.resid(fit, "normalized").loc[5])


def test_dropped_rows_in_a_series_without_times_are_pointed_out():
    with pytest.warns(r.LmfitWarning, match="neighbours in time"):
        gls("y ~ x", STUDY.assign(x=STUDY["x"].mask(STUDY["order"] == 5)), corAR1())


@pytest.mark.parametrize("structure", [corAR1(), corCompSymm(form="~ 1 | half")])
def test_memory_grows_with_the_rows(structure):
    rng = np.random.default_rng(1)
    rows = pd.DataFrame({"y": rng.normal(size=50_000), "half": np.arange(50_000) % 2})
    rows["y"] += rows["half"]
    tracemalloc.start()
    gls("y ~ 1", rows, structure)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 500 * len(rows)


def test_a_structure_that_the_data_do_not_determine_is_pointed_out():
    with pytest.warns(r.LmfitWarning, match="don't determine"):
        fit = gls("y ~ x", STUDY, corCompSymm())
    with pytest.raises(r.ModelError, match="don't determine"):
        r.intervals(fit)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"correlation": corAR1(form="~ time")}, "`time` repeats in rows"),
        ({"correlation": corAR1(form="~ dose | subject")}, "whole steps"),
        ({"correlation": corAR1(form="~ g | subject")}, "must be numbers"),
        ({"correlation": corCompSymm(form="~ 1 | order")}, "has one row"),
        ({"correlation": corCompSymm(-0.5, "~ 1 | subject")}, "must be above -0.3333"),
        ({"correlation": varPower()}, "must be `corAR1"),
        ({"weights": varPower(form="~ time")}, "`time` is zero in rows"),
        ({"weights": varIdent(form="~ 1 | g", fixed={"d": 2})}, "no stratum d"),
        ({"weights": "dose"}, r"I\(1/w\)"),
        ({"weights": STUDY["dose"]}, r"I\(1/w\)"),
        ({"model": "y ~ x + offset(z)"}, "no offset"),
        ({"model": "y ~ x + I(2 * x)"}, "aliased"),
        ({"model": "I(2 * x) ~ x"}, "exactly"),
    ],
)
def test_refusals_name_their_cause(arguments, message):
    with pytest.raises(r.LmfitError, match=message):
        gls(**{"model": "y ~ x", "data": STUDY, **arguments})


def test_restricted_likelihoods_of_other_terms_are_not_compared():
    fit = gls("y ~ x + g", STUDY)
    for other in (r.update(fit, "~ . - g"), r.update(fit, method="ML")):
        with pytest.raises(r.ModelError, match='method="ML"'):
            r.anova(other, fit)
    with pytest.raises(r.ModelError, match='method="ML"'):
        r.drop1(fit)


def test_lm_does_not_ignore_a_variance_function():
    with pytest.raises(r.LmfitError, match="varPower"):
        r.lm("y ~ x", STUDY, weights=varPower())


def test_the_porter_keeps_a_variance_function_as_an_object():
    ported = str(r.port("coef(gls(dist ~ speed, cars, weights = varPower(form = ~speed)))"))
    assert 'weights=varPower(form="~speed")' in ported
    assert "NOT PORTED" not in ported


def test_transforms_learn_from_the_complete_rows():
    air = r.data("airquality")
    fit = gls("Ozone ~ ns(Wind, 2) + scale(Temp)", air, na_action="na.omit")
    assert list(r.coef(fit)) == pytest.approx([95.7882249, -119.4324386, -14.2145782, 15.430032])
    assert list(r.predict(fit, air.head(2))) == pytest.approx([31.4845939, 35.3780388])


def test_transforms_learn_from_the_subset(mtcars):
    fit = gls("mpg ~ cut(wt, 2)", mtcars, subset="cyl < 8")
    assert r.coef(fit)["cut(wt, 2)(2.49,3.46]"] == pytest.approx(-7.4075)


def test_a_row_that_a_transform_leaves_out_still_sets_its_breaks():
    assert r.nobs(gls("y ~ cut(x, quantile(x))", STUDY)) == len(STUDY) - 1
