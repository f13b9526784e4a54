"""The Shapiro-Wilk test of normality."""

from functools import lru_cache
from typing import Any

import numpy as np
from scipy import special

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError
from lmfit_r.core.caller import Caller
from lmfit_r.core.inputs import argument_text, without_missing
from lmfit_r.results.htest import HTest
from lmfit_r.values.convert import to_value
from lmfit_r.values.operators import flat_numbers

# Royston's (1992) polynomials, highest power first: for the two outermost weights of
# Shapiro and Wilk's W, and for the mean and log spread of its normalising transformation.
_OUTER_WEIGHTS = (
    (-2.706056, 4.434685, -2.071190, -0.147981, 0.221157, 0.0),
    (-3.582633, 5.682633, -1.752461, -0.293762, 0.042981, 0.0),
)
_SMALL_SAMPLE_MEAN = (-0.0006714, 0.025054, -0.39978, 0.5440)
_SMALL_SAMPLE_LOG_SD = (-0.0020322, 0.062767, -0.77857, 1.3822)
_LARGE_SAMPLE_MEAN = (0.0038915, -0.083751, -0.31082, -1.5861)
_LARGE_SAMPLE_LOG_SD = (0.0030302, -0.082676, -0.4803)


def _polynomial(coefficients: tuple[float, ...], x: float) -> float:
    return sum(coefficient * x**power for power, coefficient in enumerate(coefficients[::-1]))


@lru_cache(maxsize=8)
def _shapiro_weights(count: int) -> Array:
    """The weights of W for the upper half of an ordered sample, the largest value first.

    They are normal scores, rescaled, except that Royston corrects the outermost one or two.
    """
    if count == 3:
        return np.array([0.5**0.5])
    upper_ranks = np.arange(count, (count + 1) // 2, -1)
    scores = special.ndtri((upper_ranks - 0.375) / (count + 0.25))
    sum_of_squares = 2 * scores @ scores
    corrections = _OUTER_WEIGHTS if count > 5 else _OUTER_WEIGHTS[:1]
    outer = [
        float(score) / sum_of_squares**0.5 + _polynomial(coefficients, count**-0.5)
        for score, coefficients in zip(scores, corrections)
    ]
    inner = scores[len(outer) :]
    share_left = 1 - 2 * sum(weight**2 for weight in outer)  # The squares must add up to 1.
    return np.concatenate([outer, inner * np.sqrt(share_left / (2 * inner @ inner))])


def _w_statistic(ordered: Array) -> float:
    """Shapiro and Wilk's W. It is kept under 1, since the p-value needs the log of 1 - W."""
    x = (ordered - ordered.sum() / len(ordered)) / (ordered[-1] - ordered[0])
    weights = _shapiro_weights(len(x))
    ranges = (x[::-1] - x)[: len(weights)]  # The largest less the smallest, and so on inwards.
    return min(float(weights @ ranges) ** 2 / float(x @ x), 1 - 1e-16)


def _w_p_value(w: float, count: int) -> float:
    """The p-value of W: exact for three values, and otherwise by Royston's transformation."""
    if count == 3:
        return max(0.0, float(6 / np.pi * (np.arcsin(w**0.5) - np.pi / 3)))
    transformed = float(np.log1p(-w))
    if count < 12:
        transformed = -np.log(0.459 * count - 2.273 - transformed)
        mean = _polynomial(_SMALL_SAMPLE_MEAN, count)
        log_sd = _polynomial(_SMALL_SAMPLE_LOG_SD, count)
    else:
        mean = _polynomial(_LARGE_SAMPLE_MEAN, np.log(count))
        log_sd = _polynomial(_LARGE_SAMPLE_LOG_SD, np.log(count))
    return float(special.ndtr((mean - transformed) / np.exp(log_sd)))


def shapiro_wilk(sample: Array) -> tuple[float, float]:
    """W and its p-value, for the values that are not missing."""
    ordered = np.sort(without_missing(sample))
    count = len(ordered)
    if not 3 <= count <= 5000:
        raise DataError(f"the Shapiro-Wilk test takes 3 to 5,000 values, not {count:,}")
    if not 0 < ordered[-1] - ordered[0] < np.inf:
        raise DataError("the Shapiro-Wilk test needs finite values that are not all the same")
    w = _w_statistic(ordered)
    return w, _w_p_value(w, count)


def shapiro_test(x: Any) -> HTest:
    """The Shapiro-Wilk test. A small p-value says that the numbers are not normal.

    It takes from 3 to 5,000 numbers, and leaves out missing values.

    Args:
        x: The numbers, such as a fit's residuals.

    Returns:
        An `HTest`, which prints as in R. Its fields include `statistic` and `p_value`.

    Example:
        >>> round(shapiro_test(data("mtcars")["mpg"]).p_value, 4)
        0.1229
    """
    value = to_value(x, "x")
    if value is None:
        raise DataError("`shapiro_test` takes numbers, such as `resid(fit)`")
    name = argument_text(Caller(shapiro_test), "x", x)
    statistic, p_value = shapiro_wilk(flat_numbers(value))
    return HTest("Shapiro-Wilk normality test", name, {"W": statistic}, p_value)
