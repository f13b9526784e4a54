"""Small fits whose exact answers are known by construction, and whose rounding would show."""

from math import comb

import numpy as np
import pytest

from lmfit_r import coef, lm


def test_collinear_columns_with_large_residuals_keep_their_digits():
    x = np.arange(21.0)
    # The twentieth differences of a polynomial of low degree are zero, so this is all residual.
    residuals = 100.0 * np.array([(-1) ** k * comb(20, k) for k in range(21)])
    y = 1 + x + x**2 + x**3 + x**4 + x**5 + residuals
    fit = lm("y ~ poly(x, 5, raw = TRUE)", {"x": x, "y": y})
    assert coef(fit).tolist() == pytest.approx([1] * 6, rel=1e-10)


@pytest.mark.parametrize("noise", [2.0**-20, 2.0**-3, 4.0])
def test_a_close_fit_keeps_the_digits_of_its_intercept(noise):
    x = np.arange(1.0, 41.0)
    y = 0.25 + 3 * x + noise * np.tile([1, -1, -1, 1], 10)
    assert coef(lm("y ~ x", {"x": x, "y": y})).tolist() == pytest.approx([0.25, 3], rel=1e-12)
