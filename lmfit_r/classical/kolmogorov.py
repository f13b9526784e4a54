"""The Kolmogorov-Smirnov tests, of one sample against a distribution and of two samples."""

from collections.abc import Callable
from math import comb, exp, lgamma, log, pi, sqrt
from typing import Any

import numpy as np
from scipy import special

from lmfit_r.base import limits
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, LmfitError, warn
from lmfit_r.classical.inputs import formula_of, samples_of, side_of
from lmfit_r.core.caller import Caller
from lmfit_r.results.htest import HTest

_STATISTICS = {"two.sided": "D", "greater": "D^+", "less": "D^-"}
_CURE = "Use `exact=False`."

# The distribution functions that `y` may name, with R's parameters.
_LAWS: dict[str, Callable[..., Array]] = {
    "pnorm": lambda q, mean=0, sd=1: special.ndtr((q - mean) / sd),
    "plnorm": lambda q, meanlog=0, sdlog=1: special.ndtr((np.log(q.clip(0)) - meanlog) / sdlog),
    "punif": lambda q, min=0, max=1: ((q - min) / (max - min)).clip(0, 1),
    "pexp": lambda q, rate=1: -np.expm1(-rate * q.clip(0)),
    "pgamma": lambda q, shape, rate=1, scale=1: special.gammainc(shape, q.clip(0) * rate / scale),
    "pweibull": lambda q, shape, scale=1: -np.expm1(-((q.clip(0) / scale) ** shape)),
    "pbeta": lambda q, shape1, shape2: special.betainc(shape1, shape2, q.clip(0, 1)),
    "plogis": lambda q, location=0, scale=1: special.expit((q - location) / scale),
    "pcauchy": lambda q, location=0, scale=1: np.arctan2(scale, location - q) / pi,
    "pt": lambda q, df: special.stdtr(df, q),
    "pchisq": lambda q, df: special.chdtr(df, q.clip(0)),
    "pf": lambda q, df1, df2: special.fdtr(df1, df2, q.clip(0)),
}


def _asymptotic(distance: float, size: float, side: str) -> float:
    z = sqrt(size) * distance
    if side != "two.sided":
        return exp(-2 * z * z)
    if 0.1 < z < 1:  # R keeps one term of this series, which shows in the fourth digit.
        return 1 - sqrt(2 * pi) / z * exp(-pi * pi / (8 * z * z))
    return float(special.kolmogorov(z))


def _durbin(distance: float, n: int) -> float:
    """P(D >= distance), by Durbin's matrix as Marsaglia, Tsang and Wang (2003) give it."""
    if n * distance**2 > 7 or distance >= 0.5:  # Both sides are then hardly ever crossed.
        return min(2 * float(special.smirnov(n, distance)), 1.0)
    k = int(n * distance) + 1
    size, gap = 2 * k - 1, k - n * distance
    steps = np.subtract.outer(np.arange(1, size + 1), np.arange(size))
    matrix, powers = np.ones((size, size)), gap ** np.arange(1, size + 1)
    matrix[:, 0] -= powers
    matrix[-1] -= powers[::-1]
    matrix[-1, 0] += max(2 * gap - 1, 0) ** size
    # Over e, the entries are Poisson probabilities, whose products can't overflow.
    matrix *= special.rgamma(np.arange(-size + 1.0, size + 2)).take(steps + size) / np.e
    inside = np.linalg.matrix_power(matrix, n)[k - 1, k - 1]
    return min(max(1 - inside * exp(lgamma(n + 1) + n - n * log(n)), 0.0), 1.0)


def _largest(above: float, below: float, side: str) -> float:
    return above if side == "greater" else below if side == "less" else max(above, below)


def _one_sample(
    x: Array, cdf: Callable[[Array], Any], side: str, exact: bool | None
) -> tuple[float, float, bool]:
    x, n = np.sort(x), len(x)
    ties = bool((x[1:] == x[:-1]).any())
    if ties:
        warn("ties should not be present for the one-sample Kolmogorov-Smirnov test")
    with np.errstate(all="ignore"):
        chances = np.asarray(cdf(x), dtype=float)
    if (
        chances.shape != x.shape
        or not 0 <= chances.min() <= chances.max() <= 1
        or (chances[1:] < chances[:-1] - 1e-9).any()
    ):
        raise DataError("`y` must be a distribution function, such as pnorm, with valid parameters")
    gaps = chances - np.arange(n) / n
    distance = _largest(1 / n - float(gaps.min()), float(gaps.max()), side)
    if not (n < 100 and not ties if exact is None else exact):
        return distance, _asymptotic(distance, n, side), False
    limits.check(n, limits.EXACT_KOLMOGOROV, f"an exact test of {n:,} values", _CURE)
    p_value = _durbin(distance, n) if side == "two.sided" else special.smirnov(n, distance)
    return distance, p_value, True


def _smirnov(m: int, n: int, steps: Array, lowest: int, highest: int) -> float:
    """The share of the orderings of two samples in which `i n - j m` reaches either bound.

    As in Schröer and Trenkler (1995), it is looked at only on `steps`, where no tie is split.
    The counts of orderings for each `i` lie side by side in one integer: exact, and quick.
    """
    if m > n:
        return _smirnov(n, m, steps, -highest, -lowest)
    total = comb(m + n, m)
    width, ways, start = total.bit_length(), 1, 0
    along = np.arange(1, m + n + 1) * m
    firsts = (((lowest + along) // (m + n) + 1) * steps).tolist()
    ends = np.where(steps, np.minimum((highest + along - 1) // (m + n), m), m) + 1
    for first, end in zip(firsts, ends.tolist()):
        ways += ways << width
        if first > start:
            ways, start = ways >> width * (first - start), first
        if end <= start:
            return 1.0
        ways &= (1 << width * (end - start)) - 1
    return (total - (ways >> width * (m - start))) / total


def _two_samples(x: Array, y: Array, side: str, exact: bool | None) -> tuple[float, float, bool]:
    m, n = len(x), len(y)
    both = np.concatenate([np.sort(x), np.sort(y)])
    order = both.argsort(kind="stable")  # One merge of two runs.
    both = both.take(order)
    steps = np.append(both[1:] != both[:-1], True)
    gaps = np.where(order < m, n, -m).cumsum()[steps]
    gap = int(_largest(gaps.max(), -gaps.min(), side))
    distance = gap / (m * n)
    if not (m * n < 10_000 if exact is None else exact):
        if not steps.all():
            warn("p-value will be approximate in the presence of ties")
        return distance, _asymptotic(distance, m * n / (m + n), side), False
    what = f"an exact test of {m:,} by {n:,} values has {m * n:,} pairs"
    limits.check(m * n, limits.EXACT_SMIRNOV_PAIRS, what, _CURE)
    never = m * n + 1
    bounds = -never if side == "greater" else -gap, never if side == "less" else gap
    return distance, _smirnov(m, n, steps, *bounds), True


def _distribution(y: Any) -> Callable[..., Any]:
    if callable(y):
        return y
    if y not in _LAWS:
        raise LmfitError(
            f"`y` must be a second sample, a distribution function, or one of {', '.join(_LAWS)}"
        )
    return _LAWS[y]


def ks_test(
    x: Any,
    y: Any = None,
    *parameters: Any,
    alternative: str = "two.sided",
    exact: bool | None = None,
    simulate_p_value: bool = False,
    data: Any = None,
    subset: Any = None,
    na_action: str | None = None,
    **named: Any,
) -> HTest:
    """The Kolmogorov-Smirnov test of a sample against a distribution, or against another sample.

    Args:
        x: Numbers, or a formula "y ~ group".
        y: A second sample, or a continuous distribution function or its name, such as "pnorm".
        parameters: The distribution's parameters, which must not be estimated from `x`.
        alternative: "two.sided", "less" or "greater": how the distribution function of `x` lies.
        exact: The exact p-value. The default is under 100 untied values, or under 10,000 pairs.
        simulate_p_value: R's Monte Carlo p-value for two large samples, which is refused.
        data: The table that holds the formula's variables.
        subset: The rows to use: an R condition in a string, or a mask.
        na_action: "na.fail" refuses missing values, which are otherwise left out.
        named: The distribution's parameters by name, such as `mean=` and `sd=`.

    Returns:
        An `HTest`.

    Example:
        >>> print(ks_test([0.8, 1.9, 1.0, 1.4], [1.1, 0.9, 0.7]).statistic)
          D
        0.5
    """
    caller, side = Caller(ks_test), side_of(alternative)
    law = y if isinstance(y, str) or (callable(y) and not hasattr(y, "__len__")) else None
    other = y if law is None else None
    given = samples_of(
        caller, x, other, formula_of(caller, x, other, None, data, subset, na_action)
    )
    if not len(given.x) or (given.y is not None and not len(given.y)):
        raise DataError("not enough observations: a sample has none that are not missing")
    first, second = given.levels or "xy"
    if given.y is None:
        cdf = _distribution(law)
        if any(map(np.ndim, parameters)):
            raise LmfitError('give the parameters one by one, as in `ks_test(x, "pnorm", 0, 1)`')
        found = _one_sample(given.x, lambda q: cdf(q, *parameters, **named), side, exact)
        kind, rival = "one", "the null hypothesis"
    elif parameters or named or law is not None:
        extra = f"`{next(iter(named))}`" if named else "a distribution or its parameters"
        raise LmfitError(f"the test of two samples doesn't take {extra}")
    else:
        found, kind, rival = _two_samples(given.x, given.y, side, exact), "two", f"that of {second}"
        if simulate_p_value and not found[2]:
            raise LmfitError("`simulate_p_value` is not supported here; use `exact=True`")
    distance, p_value, exact = found
    claim = f"the CDF of {first} lies {'above' if side == 'greater' else 'below'} {rival}"
    return HTest(
        f"{'Exact' if exact else 'Asymptotic'} {kind}-sample Kolmogorov-Smirnov test",
        given.name,
        {_STATISTICS[side]: distance},
        p_value,
        alternative="two-sided" if side == "two.sided" else claim,
        extras={"exact": lambda: exact},
    )
