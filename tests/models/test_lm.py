import numpy as np
import pytest

from lmfit_r import LmfitWarning, anova, coeftest, data_frame, lm, sumary, summary


def test_an_essentially_perfect_fit_warns():
    fit = lm("y ~ x", data_frame(x=range(10), y=0.1 + 0.3 * np.arange(10)))
    for verb in (summary, anova):
        with pytest.warns(LmfitWarning, match="essentially perfect fit"):
            verb(fit)


def test_one_sided_tests(mtcars):
    fit = lm("mpg ~ qsec + drat + wt", mtcars)
    both = coeftest(fit)
    greater = np.where(both["t value"] > 0, both["Pr(>|t|)"] / 2, 1 - both["Pr(>|t|)"] / 2)
    np.testing.assert_allclose(coeftest(fit, alternative="greater")["Pr(>t)"], greater)
    np.testing.assert_allclose(coeftest(fit, alternative="l")["Pr(<t)"], 1 - greater, atol=1e-15)


def test_sumary_drops_the_trailing_zeros_of_r_squared():
    rows = {"x": [1, 2, 3, 4, 5], "y": [1.01, 1.99, 3.02, 3.98, 5.0]}
    assert str(sumary(lm("y ~ x", rows))).rstrip().endswith("R-Squared = 1")
