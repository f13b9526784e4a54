"""The binomial, Poisson and hypergeometric distributions."""

from numpy.typing import ArrayLike

from lmfit_r.describe.distributions.calling import Numbers, call_distribution


def dbinom(x: ArrayLike, size: ArrayLike, prob: ArrayLike, log: bool = False) -> Numbers:
    """The probability of each count in the binomial distribution.

    Args:
        x: The counts.
        size: The number of trials.
        prob: The chance of success in each trial.
        log: Whether to give the logarithm.

    Returns:
        A float for single numbers, a Series with its labels for a Series, or else an array.

    Example:
        >>> round(dbinom(7, size=20, prob=0.5), 4)
        0.0739
    """
    return call_distribution("dbinom", locals())


def pbinom(
    q: ArrayLike, size: ArrayLike, prob: ArrayLike, lower_tail: bool = True, log_p: bool = False
) -> Numbers:
    """The cumulative probability of the binomial distribution.

    Args:
        q: The counts.
        size: The number of trials.
        prob: The chance of success in each trial.
        lower_tail: Whether to give P(X <= q) rather than P(X > q).
        log_p: Whether to give the logarithm.

    Returns:
        A float for single numbers, a Series with its labels for a Series, or else an array.

    Example:
        >>> round(pbinom(7, size=20, prob=0.5), 4)
        0.1316
    """
    return call_distribution("pbinom", locals())


def qbinom(
    p: ArrayLike, size: ArrayLike, prob: ArrayLike, lower_tail: bool = True, log_p: bool = False
) -> Numbers:
    """The quantiles of the binomial distribution.

    Args:
        p: The probabilities.
        size: The number of trials.
        prob: The chance of success in each trial.
        lower_tail: Whether `p` is P(X <= x) rather than P(X > x).
        log_p: Whether `p` is given as its logarithm.

    Returns:
        A float for single numbers, a Series with its labels for a Series, or else an array.

    Example:
        >>> round(qbinom(0.95, size=20, prob=0.5), 4)
        14.0
    """
    return call_distribution("qbinom", locals())


def dpois(x: ArrayLike, lambda_: ArrayLike, log: bool = False) -> Numbers:
    """The probability of each count in the Poisson distribution.

    Args:
        x: The counts.
        lambda_: The mean.
        log: Whether to give the logarithm.

    Returns:
        A float for single numbers, a Series with its labels for a Series, or else an array.

    Example:
        >>> round(dpois(2, 3), 4)
        0.224
    """
    return call_distribution("dpois", locals())


def ppois(
    q: ArrayLike, lambda_: ArrayLike, lower_tail: bool = True, log_p: bool = False
) -> Numbers:
    """The cumulative probability of the Poisson distribution.

    Args:
        q: The counts.
        lambda_: The mean.
        lower_tail: Whether to give P(X <= q) rather than P(X > q).
        log_p: Whether to give the logarithm.

    Returns:
        A float for single numbers, a Series with its labels for a Series, or else an array.

    Example:
        >>> round(ppois(2, 3), 4)
        0.4232
    """
    return call_distribution("ppois", locals())


def qpois(
    p: ArrayLike, lambda_: ArrayLike, lower_tail: bool = True, log_p: bool = False
) -> Numbers:
    """The quantiles of the Poisson distribution.

    Args:
        p: The probabilities.
        lambda_: The mean.
        lower_tail: Whether `p` is P(X <= x) rather than P(X > x).
        log_p: Whether `p` is given as its logarithm.

    Returns:
        A float for single numbers, a Series with its labels for a Series, or else an array.

    Example:
        >>> round(qpois(0.95, 3), 4)
        6.0
    """
    return call_distribution("qpois", locals())


def dhyper(x: ArrayLike, m: ArrayLike, n: ArrayLike, k: ArrayLike, log: bool = False) -> Numbers:
    """The probability of each count in the hypergeometric distribution.

    Args:
        x: The counts.
        m: The number of white balls in the urn.
        n: The number of black balls.
        k: The number of balls drawn.
        log: Whether to give the logarithm.

    Returns:
        A float for single numbers, a Series with its labels for a Series, or else an array.

    Example:
        >>> round(dhyper(4, 10, 7, 8), 4)
        0.3023
    """
    return call_distribution("dhyper", locals())


def phyper(
    q: ArrayLike,
    m: ArrayLike,
    n: ArrayLike,
    k: ArrayLike,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Numbers:
    """The cumulative probability of the hypergeometric distribution.

    Args:
        q: The counts.
        m: The number of white balls in the urn.
        n: The number of black balls.
        k: The number of balls drawn.
        lower_tail: Whether to give P(X <= q) rather than P(X > q).
        log_p: Whether to give the logarithm.

    Returns:
        A float for single numbers, a Series with its labels for a Series, or else an array.

    Example:
        >>> round(phyper(4, 10, 7, 8), 4)
        0.4194
    """
    return call_distribution("phyper", locals())


def qhyper(
    p: ArrayLike,
    m: ArrayLike,
    n: ArrayLike,
    k: ArrayLike,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Numbers:
    """The quantiles of the hypergeometric distribution.

    Args:
        p: The probabilities.
        m: The number of white balls in the urn.
        n: The number of black balls.
        k: The number of balls drawn.
        lower_tail: Whether `p` is P(X <= x) rather than P(X > x).
        log_p: Whether `p` is given as its logarithm.

    Returns:
        A float for single numbers, a Series with its labels for a Series, or else an array.

    Example:
        >>> round(qhyper(0.95, 10, 7, 8), 4)
        6.0
    """
    return call_distribution("qhyper", locals())
