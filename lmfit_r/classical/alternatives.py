"""The alternative hypothesis of a test, and the p-value and confidence limits that follow from it.

A `side` is R's name for the alternative: "two.sided", "less" or "greater".
"""

from math import inf

import numpy as np
from scipy import special

from lmfit_r.base.arguments import choose
from lmfit_r.base.errors import LmfitError


def side_of(alternative: str) -> str:
    """R's name for an alternative hypothesis. `two_sided` and scipy's `two-sided` are taken too."""
    if not isinstance(alternative, str) and np.ndim(alternative):
        raise LmfitError("`alternative` was given values: this test takes at most two samples")
    if alternative in ("two.sided", "two_sided", "two-sided"):
        return "two.sided"
    return choose("alternative", alternative, ("two.sided", "less", "greater"))


def p_value_from_tails(side: str, lower: float, upper: float) -> float:
    """The p-value for an alternative, given the areas of the statistic's two tails."""
    if side == "less":
        return float(lower)
    if side == "greater":
        return float(upper)
    return float(min(2 * min(lower, upper), 1.0))


def normal_p_value(z: float, side: str) -> float:
    """The p-value of a standard normal statistic."""
    return p_value_from_tails(side, special.ndtr(z), special.ndtr(-z))


def t_p_value(t: float, df: float, side: str) -> float:
    """The p-value of a t statistic."""
    if side == "two.sided":
        return 2 * float(special.stdtr(df, -abs(t)))
    return float(special.stdtr(df, t if side == "less" else -t))


def tail_area(level: float, side: str) -> float:
    """The probability that a confidence interval leaves beyond each of its limits."""
    if side == "two.sided":
        return (1 - level) / 2
    return 1 - level


def sided_limits(
    side: str, lower: float, upper: float, least: float = -inf, most: float = inf
) -> tuple[float, float]:
    """Confidence limits within the parameter's range, which is from `least` to `most`.

    A one-sided interval runs to the end of that range on the side of the alternative.
    """
    lower = least if side == "less" else max(lower, least)
    upper = most if side == "greater" else min(upper, most)
    return lower, upper
