"""R's random numbers: the same values after the same seed, in any order of calls."""

from functools import cache, lru_cache
from inspect import signature
from numbers import Real
from types import NoneType
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError
from lmfit_r.language.functions.draws import PLANNERS, TABLE, optional_parameters
from lmfit_r.probability.current_stream import seed_current_stream
from lmfit_r.probability.draws import Plan
from lmfit_r.results.drawn_numbers import as_draws
from lmfit_r.results.printed_arrays import RowArray
from lmfit_r.values.given_values import given_values

# An array, or a number if one was asked for. A checker can't know which, so it must allow both.
Draws: TypeAlias = RowArray | Any

_NUMBER = (int, float)
_SINGLE_VALUE = (int, float, NoneType, np.integer)


def call_sampler(name: str, *arguments: Any) -> Array:
    """The draws of the function that formulas have under the same name, with the same arguments."""
    for value in arguments:
        if not isinstance(value, _SINGLE_VALUE):
            return _plan(name, *arguments)()
    return _remembered_plan(name, *arguments)()


@cache
def _parameter_names(name: str) -> tuple[str, ...]:
    return tuple(signature(PLANNERS[name]).parameters)


def _plan(name: str, *arguments: Any) -> Plan:
    """The plan for a call. All its arguments but plain numbers are first made R's values."""
    named = dict(zip(_parameter_names(name), arguments))
    others = {key: value for key, value in named.items() if not isinstance(value, _NUMBER)}
    if others:
        named |= given_values(others, optional_parameters(name))
    return PLANNERS[name](**named)


# A simulation makes the same call every time round.
_remembered_plan = lru_cache(maxsize=256, typed=True)(_plan)


def set_seed(seed: float | None) -> None:
    """R's `set.seed`, for R's default generators. numpy's own stream is not touched.

    A seed that is set in a worker thread is for that thread alone.

    Args:
        seed: A whole number, or None to start at a random place.

    Returns:
        None.

    Example:
        >>> set_seed(1)
        >>> runif(3)
        [1] 0.2655087 0.3721239 0.5728534
    """
    if seed is not None and not (isinstance(seed, Real) and abs(seed) < 2**31):
        raise DataError(f"`seed` must be a whole number within 2,147,483,647 of 0, not {seed!r}")
    seed_current_stream(None if seed is None else int(seed))


def runif(n: ArrayLike, min: ArrayLike = 0, max: ArrayLike = 1) -> Draws:
    """Random uniform numbers, the same as R's. Vector parameters recycle.

    Args:
        n: How many to draw, or a vector that is as long.
        min: The lower limit.
        max: The upper limit.

    Returns:
        An array without row labels, or a float if `n` is 1.

    Example:
        >>> set_seed(1)
        >>> runif(3)
        [1] 0.2655087 0.3721239 0.5728534
    """
    return as_draws(call_sampler("runif", n, min, max))


def rnorm(n: ArrayLike, mean: ArrayLike = 0, sd: ArrayLike = 1) -> Draws:
    """Random normal numbers, the same as R's. Vector parameters recycle.

    Args:
        n: How many to draw, or a vector that is as long.
        mean: The mean.
        sd: The standard deviation.

    Returns:
        An array without row labels, or a float if `n` is 1.

    Example:
        >>> set_seed(1)
        >>> rnorm(3, mean=100, sd=15)
        [1]  90.60319 102.75465  87.46557
    """
    return as_draws(call_sampler("rnorm", n, mean, sd))


def rlnorm(n: ArrayLike, meanlog: ArrayLike = 0, sdlog: ArrayLike = 1) -> Draws:
    """Random log-normal numbers, the same as R's. Vector parameters recycle.

    Args:
        n: How many to draw, or a vector that is as long.
        meanlog: The mean of the logarithm.
        sdlog: The standard deviation of the logarithm.

    Returns:
        An array without row labels, or a float if `n` is 1.

    Example:
        >>> set_seed(1)
        >>> rlnorm(3)
        [1] 0.5344838 1.2015872 0.4336018
    """
    return as_draws(call_sampler("rlnorm", n, meanlog, sdlog))


def rlogis(n: ArrayLike, location: ArrayLike = 0, scale: ArrayLike = 1) -> Draws:
    """Random logistic numbers, the same as R's. Vector parameters recycle.

    Args:
        n: How many to draw, or a vector that is as long.
        location: The centre.
        scale: The scale.

    Returns:
        An array without row labels, or a float if `n` is 1.

    Example:
        >>> set_seed(1)
        >>> rlogis(3)
        [1] -1.0175307 -0.5231160  0.2935024
    """
    return as_draws(call_sampler("rlogis", n, location, scale))


def rexp(n: ArrayLike, rate: ArrayLike = 1) -> Draws:
    """Random exponential numbers, the same as R's. Vector parameters recycle.

    Args:
        n: How many to draw, or a vector that is as long.
        rate: The rate, which is one over the mean.

    Returns:
        An array without row labels, or a float if `n` is 1.

    Example:
        >>> set_seed(1)
        >>> rexp(3, rate=2)
        [1] 0.37759092 0.59082139 0.07285336
    """
    return as_draws(call_sampler("rexp", n, rate))


def rgamma(
    n: ArrayLike, shape: ArrayLike, rate: ArrayLike | None = None, scale: ArrayLike | None = None
) -> Draws:
    """Random gamma numbers, the same as R's. Vector parameters recycle.

    Args:
        n: How many to draw, or a vector that is as long.
        shape: The shape.
        rate: The rate; 1 unless it or `scale` is given.
        scale: One over the rate.

    Returns:
        An array without row labels, or a float if `n` is 1.

    Example:
        >>> set_seed(1)
        >>> rgamma(3, shape=2, rate=4)
        [1] 0.2077163 0.8926891 0.8657926
    """
    return as_draws(call_sampler("rgamma", n, shape, rate, scale))


def rchisq(n: ArrayLike, df: ArrayLike, ncp: ArrayLike | None = None) -> Draws:
    """Random chi-squared numbers, the same as R's. Vector parameters recycle.

    Args:
        n: How many to draw, or a vector that is as long.
        df: The degrees of freedom.
        ncp: The noncentrality parameter, if there is one.

    Returns:
        An array without row labels, or a float if `n` is 1.

    Example:
        >>> set_seed(1)
        >>> rchisq(3, df=5)
        [1] 2.424343 8.645423 8.408512
    """
    return as_draws(call_sampler("rchisq", n, df, ncp))


def rt(n: ArrayLike, df: ArrayLike, ncp: ArrayLike | None = None) -> Draws:
    """Random t numbers, the same as R's. Vector parameters recycle.

    Args:
        n: How many to draw, or a vector that is as long.
        df: The degrees of freedom.
        ncp: The noncentrality parameter, if there is one.

    Returns:
        An array without row labels, or a float if `n` is 1.

    Example:
        >>> set_seed(1)
        >>> rt(3, df=5)
        [1] -0.6576941 -0.5973472  0.5189325
    """
    return as_draws(call_sampler("rt", n, df, ncp))


def rf(n: ArrayLike, df1: ArrayLike, df2: ArrayLike, ncp: ArrayLike | None = None) -> Draws:
    """Random F numbers, the same as R's. Vector parameters recycle.

    Args:
        n: How many to draw, or a vector that is as long.
        df1: The numerator's degrees of freedom.
        df2: The denominator's degrees of freedom.
        ncp: The noncentrality parameter, if there is one.

    Returns:
        An array without row labels, or a float if `n` is 1.

    Example:
        >>> set_seed(1)
        >>> rf(3, 2, 10)
        [1] 0.0999233 1.6638907 0.9855243
    """
    return as_draws(call_sampler("rf", n, df1, df2, ncp))


def rcauchy(n: ArrayLike, location: ArrayLike = 0, scale: ArrayLike = 1) -> Draws:
    """Random Cauchy numbers, the same as R's. Vector parameters recycle.

    Args:
        n: How many to draw, or a vector that is as long.
        location: The centre.
        scale: The scale.

    Returns:
        An array without row labels, or a float if `n` is 1.

    Example:
        >>> set_seed(1)
        >>> rcauchy(3, scale=2)
        [1]  2.205040  4.707661 -8.585252
    """
    return as_draws(call_sampler("rcauchy", n, location, scale))


def rweibull(n: ArrayLike, shape: ArrayLike, scale: ArrayLike = 1) -> Draws:
    """Random Weibull numbers, the same as R's. Vector parameters recycle.

    Args:
        n: How many to draw, or a vector that is as long.
        shape: The shape.
        scale: The scale.

    Returns:
        An array without row labels, or a float if `n` is 1.

    Example:
        >>> set_seed(1)
        >>> rweibull(3, shape=2, scale=3)
        [1] 3.454703 2.982743 2.239225
    """
    return as_draws(call_sampler("rweibull", n, shape, scale))


def rbeta(
    n: ArrayLike, shape1: ArrayLike, shape2: ArrayLike, ncp: ArrayLike | None = None
) -> Draws:
    """Random beta numbers, the same as R's. Vector parameters recycle.

    Args:
        n: How many to draw, or a vector that is as long.
        shape1: The first shape.
        shape2: The second shape.
        ncp: The noncentrality parameter, if there is one.

    Returns:
        An array without row labels, or a float if `n` is 1.

    Example:
        >>> set_seed(1)
        >>> rbeta(3, 2, 5)
        [1] 0.1754713 0.3242588 0.1456002
    """
    return as_draws(call_sampler("rbeta", n, shape1, shape2, ncp))


def jitter(x: ArrayLike, factor: float = 1, amount: float | None = None) -> Any:
    """Numbers with a little uniform noise, the same as R's, to part ties in a plot.

    Args:
        x: The numbers.
        factor: A multiple of the usual reach, which is a fifth of the least gap between values.
        amount: The reach itself; 0 means `factor` fiftieths of the range.

    Returns:
        A Series with the labels of `x`, or an array.

    Example:
        >>> set_seed(1)
        >>> jitter([1, 1, 2])
        [1] 0.9062035 0.9488496 2.0291413
    """
    given = given_values({"x": x, "factor": factor, "amount": amount}, ("amount",))
    values = np.asarray(TABLE["jitter"](**given))
    return pd.Series(values, x.index, name=x.name) if isinstance(x, pd.Series) else as_draws(values)
