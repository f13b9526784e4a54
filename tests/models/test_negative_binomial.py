"""`glm_nb` and `negative_binomial`. Their text is in conformance/negative_binomial.cases."""

import numpy as np
import pytest
from scipy import optimize, stats

from lmfit_r import (
    Boot,
    LmfitError,
    LmfitWarning,
    ModelError,
    anova,
    coef,
    data,
    glm,
    glm_nb,
    logLik,
    negative_binomial,
    poisson,
    set_seed,
    summary,
)

QUINE = data("quine")


# On the last two, MASS runs off to a huge theta.
@pytest.mark.parametrize(
    "counts", [QUINE["Days"].to_numpy(), np.array([0] * 30 + [500]), np.array([0] * 30 + [9000])]
)
def test_theta_maximises_the_likelihood(counts):
    fit = glm_nb("y ~ 1", {"y": counts})

    def misfit(theta):
        return -stats.nbinom.logpmf(counts, theta, theta / (theta + counts.mean())).sum()

    best = optimize.minimize_scalar(misfit, bounds=(1e-4, 10), options={"xatol": 1e-11})
    assert fit.theta == pytest.approx(best.x, rel=1e-5)
    assert logLik(fit) == pytest.approx(-best.fun)


@pytest.mark.parametrize("family", ["negative.binomial", "negative_binomial", negative_binomial])
def test_the_family_without_a_theta_points_to_glm_nb(family):
    with pytest.raises(LmfitError, match=r"negative_binomial\(2\).*glm_nb"):
        glm("Days ~ Eth", family, QUINE)


def test_the_family_as_r_text():
    family = glm("Days ~ Eth", "negative.binomial(theta = 2, link = sqrt)", QUINE).family
    assert (family.family, family.link) == ("Negative Binomial(2)", "sqrt")


@pytest.mark.parametrize("theta", [0, -1, np.inf, np.nan, "2"])
def test_theta_must_be_a_positive_number(theta):
    with pytest.raises(LmfitError, match="theta"):
        negative_binomial(theta)


def test_counts_that_are_not_overdispersed_warn_and_give_the_poisson_fit():
    rows = {"x": np.arange(12.0), "y": [3, 4, 3, 4, 5, 4, 5, 6, 5, 6, 7, 6]}
    with pytest.warns(LmfitWarning, match="not overdispersed"):
        fit = glm_nb("y ~ x", rows)
    assert "Warning while fitting theta: iteration limit reached" in str(summary(fit))
    np.testing.assert_allclose(coef(fit), coef(glm("y ~ x", poisson, rows)), rtol=1e-4)


def test_counts_that_are_all_zero_are_refused():
    with pytest.raises(LmfitError, match="0 in every row"):
        glm_nb("y ~ 1", {"y": [0, 0, 0, 0]})


def test_it_is_not_tested_against_a_poisson_fit():
    with pytest.raises(ModelError, match="different kinds or families"):
        anova(glm_nb("Days ~ Eth", QUINE), glm("Days ~ Eth", poisson, QUINE))


def test_each_resample_has_a_theta_of_its_own():
    set_seed(1)
    resampled = Boot(glm_nb("Days ~ Eth", QUINE), f=lambda fit: fit.theta, R=5)
    assert len(np.unique(resampled.t)) == 5
