"""R's random counts: the same values after the same seed, in any order of calls."""

import numpy as np
from numpy.typing import ArrayLike

from lmfit_r.base.arrays import Array, sum_of_squares
from lmfit_r.describe.random_numbers import Draws, call_sampler
from lmfit_r.results.drawn_numbers import as_draws


def _counts(values: Array) -> Array:
    """Integers, unless some are NA or too large."""
    # The first test is much the quicker, and nearly always settles it.
    if sum_of_squares(values) < 2.0**100 or np.all(values < 2**53):
        return values.astype(np.int64)
    return values


def rbinom(n: ArrayLike, size: ArrayLike, prob: ArrayLike) -> Draws:
    """Random binomial counts, the same as R's. Vector parameters recycle.

    Args:
        n: How many to draw, or a vector that is as long.
        size: The number of trials.
        prob: The chance of success in each trial.

    Returns:
        An array of integers without row labels, or an int if `n` is 1.

    Example:
        >>> set_seed(1)
        >>> rbinom(8, size=10, prob=0.3)
        [1] 2 2 3 5 2 5 5 4
    """
    return as_draws(_counts(call_sampler("rbinom", n, size, prob)))


def rpois(n: ArrayLike, lambda_: ArrayLike) -> Draws:
    """Random Poisson counts, the same as R's. Vector parameters recycle.

    Args:
        n: How many to draw, or a vector that is as long.
        lambda_: The mean.

    Returns:
        An array of integers without row labels, or an int if `n` is 1.

    Example:
        >>> set_seed(1)
        >>> rpois(8, 3)
        [1] 2 2 3 5 2 5 6 4
    """
    return as_draws(_counts(call_sampler("rpois", n, lambda_)))


def rgeom(n: ArrayLike, prob: ArrayLike) -> Draws:
    """Random geometric counts, the same as R's. Vector parameters recycle.

    Args:
        n: How many to draw, or a vector that is as long.
        prob: The chance of success. A count is of the failures before the first success.

    Returns:
        An array of integers without row labels, or an int if `n` is 1.

    Example:
        >>> set_seed(1)
        >>> rgeom(8, prob=0.2)
        [1]  2  2 12  0  5  1  2  6
    """
    return as_draws(_counts(call_sampler("rgeom", n, prob)))


def rnbinom(
    n: ArrayLike, size: ArrayLike, prob: ArrayLike | None = None, mu: ArrayLike | None = None
) -> Draws:
    """Random negative binomial counts, the same as R's. Vector parameters recycle.

    Args:
        n: How many to draw, or a vector that is as long.
        size: The number of successes awaited, or a regression's theta. A count is of failures.
        prob: The chance of success in each trial.
        mu: The mean, which may be given in place of `prob`.

    Returns:
        An array of integers without row labels, or an int if `n` is 1.

    Example:
        >>> set_seed(1)
        >>> rnbinom(8, size=2, mu=4)
        [1] 3 2 2 2 2 3 3 4
    """
    return as_draws(_counts(call_sampler("rnbinom", n, size, prob, mu)))


def rhyper(nn: ArrayLike, m: ArrayLike, n: ArrayLike, k: ArrayLike) -> Draws:
    """Random hypergeometric counts, the same as R's. Vector parameters recycle.

    Args:
        nn: How many to draw, or a vector that is as long.
        m: The number of white balls in the urn.
        n: The number of black balls.
        k: The number drawn. A count is of the white ones among them.

    Returns:
        An array of integers without row labels, or an int if `nn` is 1.

    Example:
        >>> set_seed(1)
        >>> rhyper(8, m=10, n=7, k=8)
        [1] 5 5 5 3 6 3 3 4
    """
    return as_draws(_counts(call_sampler("rhyper", nn, m, n, k)))
