"""The Kolmogorov-Smirnov tests, of one sample against a distribution and of two samples."""

from collections.abc import Callable
from math import comb, exp, lgamma, log, pi, sqrt
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from lmfit_r.base import limits
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, LmfitError, warn
from lmfit_r.classical.alternatives import side_of
from lmfit_r.classical.samples import Samples, read_formula, read_samples
from lmfit_r.core.caller import Caller
from lmfit_r.results.htest import HTest

_STATISTICS = {"two.sided": "D", "greater": "D^+", "less": "D^-"}
_USE_APPROXIMATION = "Use `exact=False`."

# The distribution functions that `y` may name, with R's parameters.
_DISTRIBUTIONS: dict[str, Callable[..., Array]] = {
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


class _Distance(NamedTuple):
    """The largest distance between two distribution functions, with its p-value."""

    value: float
    p_value: float
    exact: bool


def _asymptotic_p_value(distance: float, size: float, side: str) -> float:
    z = sqrt(size) * distance
    if side != "two.sided":
        return exp(-2 * z * z)
    if 0.1 < z < 1:  # R keeps one term of this series, which shows in the fourth digit.
        return 1 - sqrt(2 * pi) / z * exp(-pi * pi / (8 * z * z))
    return float(special.kolmogorov(z))


def _exact_two_sided_p_value(distance: float, n: int) -> float:
    """P(D >= distance), by Durbin's matrix as Marsaglia, Tsang and Wang (2003) give it."""
    if n * distance**2 > 7 or distance >= 0.5:  # Both sides are then hardly ever crossed.
        return min(2 * float(special.smirnov(n, distance)), 1.0)
    # In the paper's letters, the distance is (k - h) / n, with h between 0 and 1.
    k = int(n * distance) + 1
    h = k - n * distance
    size = 2 * k - 1
    powers = h ** np.arange(1, size + 1)
    matrix = np.ones((size, size))
    matrix[:, 0] -= powers
    matrix[-1] -= powers[::-1]
    matrix[-1, 0] += max(2 * h - 1, 0) ** size
    # Entry (i, j) is divided by (i - j + 1)!, and is zero where that number is negative.
    # Divided by e too, the entries are Poisson probabilities, whose products can't overflow.
    steps = np.subtract.outer(np.arange(1, size + 1), np.arange(size))
    matrix *= special.rgamma(np.arange(-size + 1.0, size + 2)).take(steps + size) / np.e
    inside = np.linalg.matrix_power(matrix, n)[k - 1, k - 1]
    return min(max(1 - inside * exp(lgamma(n + 1) + n - n * log(n)), 0.0), 1.0)


def _distance_on_side(above: float, below: float, side: str) -> float:
    """The statistic, given how far one function gets above the other and how far below."""
    if side == "greater":
        return above
    if side == "less":
        return below
    return max(above, below)


def _cdf_at(ordered: Array, cdf: Callable[[Array], Any]) -> Array:
    """A distribution function at sorted values, after checking that it behaves like one."""
    with np.errstate(all="ignore"):
        probabilities = np.asarray(cdf(ordered), dtype=float)
    if (
        probabilities.shape != ordered.shape
        or not 0 <= probabilities.min() <= probabilities.max() <= 1
        or (probabilities[1:] < probabilities[:-1] - 1e-9).any()
    ):
        raise DataError("`y` must be a distribution function, such as pnorm, with valid parameters")
    return probabilities


def _one_sample(x: Array, cdf: Callable[[Array], Any], side: str, exact: bool | None) -> _Distance:
    ordered = np.sort(x)
    n = len(x)
    has_ties = bool((ordered[1:] == ordered[:-1]).any())
    if has_ties:
        warn("ties should not be present for the one-sample Kolmogorov-Smirnov test")
    # How far the empirical function lies below `cdf`, just before each of its steps of 1 / n.
    shortfalls = _cdf_at(ordered, cdf) - np.arange(n) / n
    distance = _distance_on_side(1 / n - float(shortfalls.min()), float(shortfalls.max()), side)
    if exact is None:
        exact = n < 100 and not has_ties
    if not exact:
        return _Distance(distance, _asymptotic_p_value(distance, n, side), exact=False)
    limits.check(n, limits.EXACT_KOLMOGOROV, f"an exact test of {n:,} values", _USE_APPROXIMATION)
    if side == "two.sided":
        return _Distance(distance, _exact_two_sided_p_value(distance, n), exact=True)
    return _Distance(distance, special.smirnov(n, distance), exact=True)


def _exact_two_sample_p_value(m: int, n: int, ends_tie: Array, lowest: int, highest: int) -> float:
    """The share of the orderings of two samples in which `i n - j m` reaches either bound.

    Here `i` and `j` are the numbers of values so far from each sample. As in Schröer and Trenkler
    (1995), the bounds apply only where `ends_tie` is true, so that no run of ties is split.
    """
    if m > n:
        return _exact_two_sample_p_value(n, m, ends_tie, -highest, -lowest)
    total = comb(m + n, m)
    # After each value, the `i` that keep within the bounds are from a `first` up to an `end`.
    shifts = np.arange(1, m + n + 1) * m
    firsts = np.where(ends_tie, (lowest + shifts) // (m + n) + 1, 0)
    ends = np.where(ends_tie, np.minimum((highest + shifts - 1) // (m + n), m), m) + 1
    # The counts of orderings for each `i` from `start` up lie side by side in the one long integer
    # `ways`, with `width` bits to each. That is exact, and one addition updates them all.
    width = total.bit_length()
    ways = 1
    start = 0
    for first, end in zip(firsts.tolist(), ends.tolist()):
        ways += ways << width  # The next value leaves `i` as it is, or adds one to it.
        if first > start:
            ways >>= width * (first - start)
            start = first
        if end <= start:
            return 1.0
        ways &= (1 << width * (end - start)) - 1
    within_bounds = ways >> width * (m - start)
    return (total - within_bounds) / total


def _two_samples(x: Array, y: Array, side: str, exact: bool | None) -> _Distance:
    m, n = len(x), len(y)
    pooled = np.concatenate([np.sort(x), np.sort(y)])
    order = pooled.argsort(kind="stable")  # This is one merge of two sorted runs.
    pooled = pooled.take(order)
    ends_tie = np.append(pooled[1:] != pooled[:-1], True)
    # The differences of the two empirical functions, times m n so as to be whole numbers.
    differences = np.where(order < m, n, -m).cumsum()[ends_tie]
    largest = int(_distance_on_side(differences.max(), -differences.min(), side))
    distance = largest / (m * n)
    if exact is None:
        exact = m * n < 10_000
    if not exact:
        if not ends_tie.all():
            warn("p-value will be approximate in the presence of ties")
        return _Distance(distance, _asymptotic_p_value(distance, m * n / (m + n), side), False)
    what = f"an exact test of {m:,} by {n:,} values has {m * n:,} pairs"
    limits.check(m * n, limits.EXACT_SMIRNOV_PAIRS, what, _USE_APPROXIMATION)
    out_of_reach = m * n + 1
    lowest = -out_of_reach if side == "greater" else -largest
    highest = out_of_reach if side == "less" else largest
    return _Distance(distance, _exact_two_sample_p_value(m, n, ends_tie, lowest, highest), True)


def _is_distribution(y: object) -> bool:
    """Whether `y` is a distribution function or its name. Some of our samples are callable too."""
    return isinstance(y, str) or (callable(y) and not hasattr(y, "__len__"))


def _distribution_function(
    y: Any, parameters: tuple[Any, ...], named: dict[str, Any]
) -> Callable[[Array], Any]:
    """The function that `y` is or names, with its parameters filled in."""
    function = y if callable(y) else _DISTRIBUTIONS.get(y)
    if function is None:
        raise LmfitError(
            "`y` must be a second sample, a distribution function, or one of "
            + ", ".join(_DISTRIBUTIONS)
        )
    if any(map(np.ndim, parameters)):
        raise LmfitError('give the parameters one by one, as in `ks_test(x, "pnorm", 0, 1)`')
    return lambda values: function(values, *parameters, **named)


def _describe_alternative(given: Samples, side: str) -> str:
    """The alternative hypothesis in R's words."""
    if side == "two.sided":
        return "two-sided"
    first, second = given.levels or ["x", "y"]
    direction = "above" if side == "greater" else "below"
    reference = "the null hypothesis" if given.y is None else f"that of {second}"
    return f"the CDF of {first} lies {direction} {reference}"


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
        An `HTest`, which prints as in R. Its fields include `statistic` and `p_value`.

    Example:
        >>> print(ks_test([0.8, 1.9, 1.0, 1.4], [1.1, 0.9, 0.7]).statistic)
          D
        0.5
    """
    caller = Caller(ks_test)
    side = side_of(alternative)
    distribution = None
    if _is_distribution(y):
        distribution, y = y, None
    given = read_samples(caller, x, y, read_formula(caller, x, y, None, data, subset, na_action))
    if any(len(values) == 0 for values in given.arrays):
        raise DataError("not enough observations: a sample has none that are not missing")
    if given.y is None:
        cdf = _distribution_function(distribution, parameters, named)
        distance = _one_sample(given.x, cdf, side, exact)
    else:
        if parameters or named or distribution is not None:
            extra = f"`{next(iter(named))}`" if named else "a distribution or its parameters"
            raise LmfitError(f"the test of two samples doesn't take {extra}")
        distance = _two_samples(given.x, given.y, side, exact)
        if simulate_p_value and not distance.exact:
            raise LmfitError("`simulate_p_value` is not supported here; use `exact=True`")
    how = "Exact" if distance.exact else "Asymptotic"
    samples = "one-sample" if given.y is None else "two-sample"
    return HTest(
        f"{how} {samples} Kolmogorov-Smirnov test",
        given.name,
        {_STATISTICS[side]: distance.value},
        distance.p_value,
        alternative=_describe_alternative(given, side),
        extras={"exact": lambda: distance.exact},
    )
