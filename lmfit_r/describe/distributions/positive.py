"""The exponential, Weibull, gamma and beta distributions."""

from numpy.typing import ArrayLike

from lmfit_r.describe.distributions.calling import Numbers, call_distribution


def dexp(x: ArrayLike, rate: ArrayLike = 1, log: bool = False) -> Numbers:
    """The density of the exponential distribution.

    Args:
        x: The values.
        rate: The rate, which is one over the mean.
        log: Whether to give the logarithm.

    Returns:
        A float for single numbers, a Series with its labels for a Series, or else an array.

    Example:
        >>> round(dexp(2, rate=3), 4)
        0.0074
    """
    return call_distribution("dexp", locals())


def pexp(
    q: ArrayLike, rate: ArrayLike = 1, lower_tail: bool = True, log_p: bool = False
) -> Numbers:
    """The cumulative probability of the exponential distribution.

    Args:
        q: The values.
        rate: The rate, which is one over the mean.
        lower_tail: Whether to give P(X <= q) rather than P(X > q).
        log_p: Whether to give the logarithm.

    Returns:
        A float for single numbers, a Series with its labels for a Series, or else an array.

    Example:
        >>> round(pexp(2, rate=3), 4)
        0.9975
    """
    return call_distribution("pexp", locals())


def qexp(
    p: ArrayLike, rate: ArrayLike = 1, lower_tail: bool = True, log_p: bool = False
) -> Numbers:
    """The quantiles of the exponential distribution.

    Args:
        p: The probabilities.
        rate: The rate, which is one over the mean.
        lower_tail: Whether `p` is P(X <= x) rather than P(X > x).
        log_p: Whether `p` is given as its logarithm.

    Returns:
        A float for single numbers, a Series with its labels for a Series, or else an array.

    Example:
        >>> round(qexp(0.95, rate=3), 4)
        0.9986
    """
    return call_distribution("qexp", locals())


def dgamma(
    x: ArrayLike,
    shape: ArrayLike,
    rate: ArrayLike | None = None,
    scale: ArrayLike | None = None,
    log: bool = False,
) -> Numbers:
    """The density of the gamma distribution.

    Args:
        x: The values.
        shape: The shape.
        rate: The rate; 1 unless it or `scale` is given.
        scale: One over the rate.
        log: Whether to give the logarithm.

    Returns:
        A float for single numbers, a Series with its labels for a Series, or else an array.

    Example:
        >>> round(dgamma(1, shape=2, rate=4), 4)
        0.2931
    """
    return call_distribution("dgamma", locals())


def pgamma(
    q: ArrayLike,
    shape: ArrayLike,
    rate: ArrayLike | None = None,
    scale: ArrayLike | None = None,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Numbers:
    """The cumulative probability of the gamma distribution.

    Args:
        q: The values.
        shape: The shape.
        rate: The rate; 1 unless it or `scale` is given.
        scale: One over the rate.
        lower_tail: Whether to give P(X <= q) rather than P(X > q).
        log_p: Whether to give the logarithm.

    Returns:
        A float for single numbers, a Series with its labels for a Series, or else an array.

    Example:
        >>> round(pgamma(1, shape=2, rate=4), 4)
        0.9084
    """
    return call_distribution("pgamma", locals())


def qgamma(
    p: ArrayLike,
    shape: ArrayLike,
    rate: ArrayLike | None = None,
    scale: ArrayLike | None = None,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Numbers:
    """The quantiles of the gamma distribution.

    Args:
        p: The probabilities.
        shape: The shape.
        rate: The rate; 1 unless it or `scale` is given.
        scale: One over the rate.
        lower_tail: Whether `p` is P(X <= x) rather than P(X > x).
        log_p: Whether `p` is given as its logarithm.

    Returns:
        A float for single numbers, a Series with its labels for a Series, or else an array.

    Example:
        >>> round(qgamma(0.95, shape=2, rate=4), 4)
        1.186
    """
    return call_distribution("qgamma", locals())


def dbeta(
    x: ArrayLike,
    shape1: ArrayLike,
    shape2: ArrayLike,
    ncp: ArrayLike | None = None,
    log: bool = False,
) -> Numbers:
    """The density of the beta distribution.

    Args:
        x: The values.
        shape1: The first shape.
        shape2: The second shape.
        ncp: The noncentrality parameter, if there is one.
        log: Whether to give the logarithm.

    Returns:
        A float for single numbers, a Series with its labels for a Series, or else an array.

    Example:
        >>> round(dbeta(0.2, 2, 5), 4)
        2.4576
    """
    return call_distribution("dbeta", locals())


def pbeta(
    q: ArrayLike,
    shape1: ArrayLike,
    shape2: ArrayLike,
    ncp: ArrayLike | None = None,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Numbers:
    """The cumulative probability of the beta distribution.

    Args:
        q: The values.
        shape1: The first shape.
        shape2: The second shape.
        ncp: The noncentrality parameter, if there is one.
        lower_tail: Whether to give P(X <= q) rather than P(X > q).
        log_p: Whether to give the logarithm.

    Returns:
        A float for single numbers, a Series with its labels for a Series, or else an array.

    Example:
        >>> round(pbeta(0.2, 2, 5), 4)
        0.3446
    """
    return call_distribution("pbeta", locals())


def qbeta(
    p: ArrayLike,
    shape1: ArrayLike,
    shape2: ArrayLike,
    ncp: ArrayLike | None = None,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Numbers:
    """The quantiles of the beta distribution.

    Args:
        p: The probabilities.
        shape1: The first shape.
        shape2: The second shape.
        ncp: The noncentrality parameter, if there is one.
        lower_tail: Whether `p` is P(X <= x) rather than P(X > x).
        log_p: Whether `p` is given as its logarithm.

    Returns:
        A float for single numbers, a Series with its labels for a Series, or else an array.

    Example:
        >>> round(qbeta(0.95, 2, 5), 4)
        0.5818
    """
    return call_distribution("qbeta", locals())


def dweibull(x: ArrayLike, shape: ArrayLike, scale: ArrayLike = 1, log: bool = False) -> Numbers:
    """The density of the Weibull distribution.

    Args:
        x: The values.
        shape: The shape.
        scale: The scale.
        log: Whether to give the logarithm.

    Returns:
        A float for single numbers, a Series with its labels for a Series, or else an array.

    Example:
        >>> round(dweibull(2, shape=2, scale=3), 4)
        0.285
    """
    return call_distribution("dweibull", locals())


def pweibull(
    q: ArrayLike,
    shape: ArrayLike,
    scale: ArrayLike = 1,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Numbers:
    """The cumulative probability of the Weibull distribution.

    Args:
        q: The values.
        shape: The shape.
        scale: The scale.
        lower_tail: Whether to give P(X <= q) rather than P(X > q).
        log_p: Whether to give the logarithm.

    Returns:
        A float for single numbers, a Series with its labels for a Series, or else an array.

    Example:
        >>> round(pweibull(2, shape=2, scale=3), 4)
        0.3588
    """
    return call_distribution("pweibull", locals())


def qweibull(
    p: ArrayLike,
    shape: ArrayLike,
    scale: ArrayLike = 1,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Numbers:
    """The quantiles of the Weibull distribution.

    Args:
        p: The probabilities.
        shape: The shape.
        scale: The scale.
        lower_tail: Whether `p` is P(X <= x) rather than P(X > x).
        log_p: Whether `p` is given as its logarithm.

    Returns:
        A float for single numbers, a Series with its labels for a Series, or else an array.

    Example:
        >>> round(qweibull(0.9, shape=2, scale=3), 4)
        4.5523
    """
    return call_distribution("qweibull", locals())
