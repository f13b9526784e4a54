"""Random draws, in R's terms. Formulas and the public functions of the same names share these."""

from collections.abc import Callable
from functools import wraps
from math import isfinite
from typing import Any, TypeAlias

import numpy as np

from lmfit_r.base import limits
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError
from lmfit_r.base.numbers import nearest
from lmfit_r.language.tree import Node
from lmfit_r.probability import sampling
from lmfit_r.probability.current_stream import current_stream
from lmfit_r.probability.draws import Plan, check_count, draw, plan_draws
from lmfit_r.probability.elementwise import recycled_to
from lmfit_r.values.operators import as_vector, flat_numbers
from lmfit_r.values.vectors import Value, flag, length, scalar, take

# The public functions pass plain numbers as they are, since simulations call them in loops.
Argument: TypeAlias = Value | float

_NUMBER = (int, float)
_UNIT_SCALE = np.float64(1)
_POISSON_SIZE = 1e30  # A negative binomial of this size is a Poisson, to double precision.


def optional_parameters(name: str) -> tuple[str, ...]:
    """The parameters that one of R's r, d, p or q functions can do without, having no default."""
    if name.endswith("gamma"):
        return "rate", "scale"
    return ("prob", "mu") if name.endswith("nbinom") else ("ncp",)


def _numbers(argument: Argument) -> Any:
    return argument if isinstance(argument, _NUMBER) else np.asarray(flat_numbers(argument))


def _planned(name: str, n: Argument, *parameters: Argument) -> Plan:
    """The plan for R's function `name`. As in R, a vector as `n` stands for its length."""
    if not isinstance(n, _NUMBER):
        n = as_vector(n)
        n = scalar(n, "n") if length(n) == 1 else length(n)
    numbers = tuple(map(_numbers, parameters))
    return plan_draws(name, check_count(n), numbers)  # type: ignore[arg-type]


def gamma_scale(rate: Argument | None, scale: Argument | None) -> Any:
    """The scale of a gamma distribution, which R takes in either of two ways."""
    if rate is None:
        return _UNIT_SCALE if scale is None else _numbers(scale)
    if scale is not None:
        raise DataError("give `rate` or `scale`, but not both")
    if isinstance(rate, _NUMBER) and rate != 0:
        return np.float64(1 / float(rate))
    with np.errstate(all="ignore"):
        return np.float64(1) / _numbers(rate)


def _rgamma(
    n: Argument, shape: Argument, rate: Argument | None = None, scale: Argument | None = None
) -> Plan:
    return _planned("rgamma", n, shape, gamma_scale(rate, scale))


def _rchisq(n: Argument, df: Argument, ncp: Argument | None = None) -> Plan:
    if ncp is None:
        return _planned("rchisq", n, df)
    return _planned("noncentral rchisq", n, df, ncp)


@np.errstate(all="ignore")
def _ratio(numerator: Array, denominator: Array) -> Array:
    """A quotient with R's recycling."""
    if len(numerator) == 0:
        return numerator
    n = max(len(numerator), len(denominator))
    return recycled_to(numerator, n) / recycled_to(denominator, n)


def _mean_squares(n: Argument, df: Argument, ncp: Argument | None = None) -> Plan:
    chi_squareds = _rchisq(n, df, ncp)
    return lambda: _ratio(chi_squareds(), np.atleast_1d(_numbers(df)))


def _rt(n: Argument, df: Argument, ncp: Argument | None = None) -> Plan:
    """With `ncp`, even 0, R draws all the numerators first. So does `_rf`."""
    if ncp is None:
        return _planned("rt", n, df)
    normals, mean_squares = _planned("rnorm", n, ncp, 1), _mean_squares(n, df)
    return lambda: _ratio(normals(), np.sqrt(mean_squares()))


def _rf(n: Argument, df1: Argument, df2: Argument, ncp: Argument | None = None) -> Plan:
    if ncp is None:
        return _planned("rf", n, df1, df2)
    numerators, denominators = _mean_squares(n, df1, ncp), _mean_squares(n, df2)
    return lambda: _ratio(numerators(), denominators())


def _rbeta(n: Argument, shape1: Argument, shape2: Argument, ncp: Argument | None = None) -> Plan:
    if ncp is None:
        return _planned("rbeta", n, shape1, shape2)
    noncentral, central = _rchisq(n, 2 * _numbers(shape1), ncp), _rchisq(n, 2 * _numbers(shape2))

    def betas() -> Array:
        first = noncentral()
        return _ratio(first, first + central())

    return betas


@np.errstate(all="ignore")
def negative_binomial_chances(
    size: Argument, prob: Argument | None, mu: Argument | None
) -> list[Array]:
    """The size, and the chances of success and of failure, which R takes in either of two ways."""
    sizes = _numbers(size)
    if prob is not None and mu is None:
        chances = _numbers(prob)
        return [sizes, chances, 1 - chances]
    if mu is None or prob is not None:
        raise DataError("give either `prob` or `mu`, but not both")
    sizes = np.minimum(sizes, _POISSON_SIZE)
    means = _numbers(mu)
    if np.ndim(sizes) and np.ndim(means):
        n = max(len(sizes), len(means))
        sizes, means = recycled_to(sizes, n), recycled_to(means, n)
    total = sizes + means
    is_zero = (sizes == 0) & (means >= 0)  # All the mass is then at 0, whatever the mean.
    success = np.where(is_zero, 1.0, sizes / total)[()]
    return [sizes, success, np.where(is_zero, 0.0, means / total)[()]]


def _rnbinom(
    n: Argument, size: Argument, prob: Argument | None = None, mu: Argument | None = None
) -> Plan:
    sizes, success, failure = negative_binomial_chances(size, prob, mu)
    with np.errstate(all="ignore"):
        scale = np.divide(failure, success)
    finite_sizes = np.minimum(sizes, np.finfo(float).max / 2)  # This is what R makes of Inf.
    return _planned("rnbinom", n, finite_sizes, scale)


def sampling_weights(prob: Value, n: int, needed: int) -> Array:
    weights = flat_numbers(prob)
    if len(weights) != n:
        raise DataError(f"`prob` has {len(weights):,} weights for {n:,} things to draw from")
    if np.count_nonzero(weights >= 0) < n or not isfinite(np.add.reduce(weights)):
        raise DataError("the weights in `prob` must be finite, not negative and not missing")
    if (positive := np.count_nonzero(weights)) < needed:
        raise DataError(f"`prob` has {positive:,} positive weights, but {needed:,} are needed")
    return weights


def sampled_positions(
    n: float, size: Argument | None, replace: Value | bool, prob: Value | None
) -> Array:
    """The positions, from 0, of R's sample from `n` things."""
    limits.check(n, limits.POPULATION, "there are too many things to draw from")
    if n % 1:
        raise DataError(f"one number as `x` means 1 to `x`, so it must be whole, not {n:g}")
    if size is None:
        size = n
    count = check_count(size if isinstance(size, _NUMBER) else scalar(size, "size"), "size")
    n, replace = int(n), flag(replace, "replace")
    if count and not n:
        raise DataError("there is nothing to draw from")
    if count > n and not replace:
        raise DataError(f"a sample of {count:,} from {n:,} things needs `replace` to be true")
    weights = None if prob is None else sampling_weights(prob, n, 1 if replace else max(count, 1))
    with current_stream() as stream:
        return sampling.positions(stream, n, count, replace, weights)


def counts_up(x: Value) -> bool:
    """Whether `sample` reads `x` as the numbers from 1 to `x`."""
    return isinstance(x, np.ndarray) and x.shape == (1,) and 1 <= x[0] < np.inf


def _sample(
    x: Value, size: Value | None = None, replace: Value | bool = False, prob: Value | None = None
) -> Value:
    if counts_up(x):
        return sampled_positions(scalar(x, "x"), size, replace, prob) + 1.0
    x = as_vector(x)
    return take(x, sampled_positions(length(x), size, replace, prob))


def _jitter(x: Value, factor: Value | None = None, amount: Value | None = None) -> Array:
    multiple = 1.0 if factor is None else scalar(factor, "factor")
    values = flat_numbers(x)
    finite = values[np.isfinite(values)]
    if not len(finite):
        return values.copy()
    span = np.ptp(finite) or abs(finite[0]) or 1.0
    if amount is None:
        # Values that differ only past the fourth digit of the range count as one.
        distinct = np.unique(nearest(finite, 3 - int(np.floor(np.log10(span)))))
        gap = np.diff(distinct).min() if len(distinct) > 1 else (abs(distinct[0]) or span) / 10
        reach = multiple * gap / 5
    else:
        reach = scalar(amount, "amount") or multiple * span / 50
    return values + draw("runif", len(values), (-reach, reach))


def _drawn_at_once(planner: Callable[..., Plan]) -> Callable[..., Array]:
    """A function with a planner's arguments, which makes the draws."""
    return wraps(planner)(lambda **arguments: planner(**arguments)())


# For each of R's functions, one with the same arguments that plans its draws.
PLANNERS: dict[str, Callable[..., Plan]] = {
    "runif": lambda n, min=0, max=1: _planned("runif", n, min, max),
    "rnorm": lambda n, mean=0, sd=1: _planned("rnorm", n, mean, sd),
    "rlnorm": lambda n, meanlog=0, sdlog=1: _planned("rlnorm", n, meanlog, sdlog),
    "rlogis": lambda n, location=0, scale=1: _planned("rlogis", n, location, scale),
    "rcauchy": lambda n, location=0, scale=1: _planned("rcauchy", n, location, scale),
    "rweibull": lambda n, shape, scale=1: _planned("rweibull", n, shape, scale),
    "rbeta": _rbeta,
    "rexp": lambda n, rate=1: _planned("rexp", n, rate),
    "rgamma": _rgamma,
    "rchisq": _rchisq,
    "rt": _rt,
    "rf": _rf,
    "rbinom": lambda n, size, prob: _planned("rbinom", n, size, prob),
    "rpois": lambda n, lambda_: _planned("rpois", n, lambda_),
    "rgeom": lambda n, prob: _planned("rgeom", n, prob),
    "rnbinom": _rnbinom,
    "rhyper": lambda nn, m, n, k: _planned("rhyper", nn, m, n, k),
}
TABLE: dict[str, Callable[..., Value]] = {
    "sample": _sample,
    "jitter": _jitter,
    **{name: _drawn_at_once(planner) for name, planner in PLANNERS.items()},
}


def draws_random_numbers(expression: Node) -> bool:
    """Whether an expression calls one of R's random functions."""
    if expression.kind == "name":
        return False
    return expression.function in TABLE or any(map(draws_random_numbers, expression.args))
