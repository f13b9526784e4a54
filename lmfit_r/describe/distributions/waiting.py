"""The geometric and negative binomial distributions, of failures before a success."""

from numpy.typing import ArrayLike

from lmfit_r.describe.distributions.calling import Numbers, call_distribution


def dgeom(x: ArrayLike, prob: ArrayLike, log: bool = False) -> Numbers:
    """The probability of each count in the geometric distribution.

    Args:
        x: The counts.
        prob: The chance of success. A count is of the failures before the first success.
        log: Whether to give the logarithm.

    Returns:
        A float for single numbers, a Series with its labels for a Series, or else an array.

    Example:
        >>> round(dgeom(2, prob=0.2), 4)
        0.128
    """
    return call_distribution("dgeom", locals())


def pgeom(q: ArrayLike, prob: ArrayLike, lower_tail: bool = True, log_p: bool = False) -> Numbers:
    """The cumulative probability of the geometric distribution.

    Args:
        q: The counts.
        prob: The chance of success. A count is of the failures before the first success.
        lower_tail: Whether to give P(X <= q) rather than P(X > q).
        log_p: Whether to give the logarithm.

    Returns:
        A float for single numbers, a Series with its labels for a Series, or else an array.

    Example:
        >>> round(pgeom(2, prob=0.2), 4)
        0.488
    """
    return call_distribution("pgeom", locals())


def qgeom(p: ArrayLike, prob: ArrayLike, lower_tail: bool = True, log_p: bool = False) -> Numbers:
    """The quantiles of the geometric distribution.

    Args:
        p: The probabilities.
        prob: The chance of success. A count is of the failures before the first success.
        lower_tail: Whether `p` is P(X <= x) rather than P(X > x).
        log_p: Whether `p` is given as its logarithm.

    Returns:
        A float for single numbers, a Series with its labels for a Series, or else an array.

    Example:
        >>> round(qgeom(0.9, prob=0.2), 4)
        10.0
    """
    return call_distribution("qgeom", locals())


def dnbinom(
    x: ArrayLike,
    size: ArrayLike,
    prob: ArrayLike | None = None,
    mu: ArrayLike | None = None,
    log: bool = False,
) -> Numbers:
    """The probability of each count in the negative binomial distribution.

    Args:
        x: The counts.
        size: The number of successes awaited, or a regression's theta. A count is of failures.
        prob: The chance of success in each trial.
        mu: The mean, which may be given in place of `prob`.
        log: Whether to give the logarithm.

    Returns:
        A float for single numbers, a Series with its labels for a Series, or else an array.

    Example:
        >>> round(dnbinom(2, size=2, mu=4), 4)
        0.1481
    """
    return call_distribution("dnbinom", locals())


def pnbinom(
    q: ArrayLike,
    size: ArrayLike,
    prob: ArrayLike | None = None,
    mu: ArrayLike | None = None,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Numbers:
    """The cumulative probability of the negative binomial distribution.

    Args:
        q: The counts.
        size: The number of successes awaited, or a regression's theta. A count is of failures.
        prob: The chance of success in each trial.
        mu: The mean, which may be given in place of `prob`.
        lower_tail: Whether to give P(X <= q) rather than P(X > q).
        log_p: Whether to give the logarithm.

    Returns:
        A float for single numbers, a Series with its labels for a Series, or else an array.

    Example:
        >>> round(pnbinom(2, size=2, mu=4), 4)
        0.4074
    """
    return call_distribution("pnbinom", locals())


def qnbinom(
    p: ArrayLike,
    size: ArrayLike,
    prob: ArrayLike | None = None,
    mu: ArrayLike | None = None,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Numbers:
    """The quantiles of the negative binomial distribution.

    Args:
        p: The probabilities.
        size: The number of successes awaited, or a regression's theta. A count is of failures.
        prob: The chance of success in each trial.
        mu: The mean, which may be given in place of `prob`.
        lower_tail: Whether `p` is P(X <= x) rather than P(X > x).
        log_p: Whether `p` is given as its logarithm.

    Returns:
        A float for single numbers, a Series with its labels for a Series, or else an array.

    Example:
        >>> round(qnbinom(0.9, size=2, mu=4), 4)
        9.0
    """
    return call_distribution("qnbinom", locals())
