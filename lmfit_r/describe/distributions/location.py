"""The normal, log-normal, logistic, Cauchy and uniform distributions."""

from numpy.typing import ArrayLike

from lmfit_r.describe.distributions.calling import Numbers, call_distribution


def dnorm(x: ArrayLike, mean: ArrayLike = 0, sd: ArrayLike = 1, log: bool = False) -> Numbers:
    """The density of the normal distribution.

    Args:
        x: The values.
        mean: The mean.
        sd: The standard deviation.
        log: Whether to give the logarithm.

    Returns:
        A float for single numbers, a Series with its labels for a Series, or else an array.

    Example:
        >>> round(dnorm(1.96), 4)
        0.0584
    """
    return call_distribution("dnorm", locals())


def pnorm(
    q: ArrayLike,
    mean: ArrayLike = 0,
    sd: ArrayLike = 1,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Numbers:
    """The cumulative probability of the normal distribution.

    Args:
        q: The values.
        mean: The mean.
        sd: The standard deviation.
        lower_tail: Whether to give P(X <= q) rather than P(X > q).
        log_p: Whether to give the logarithm.

    Returns:
        A float for single numbers, a Series with its labels for a Series, or else an array.

    Example:
        >>> round(pnorm(1.96), 4)
        0.975
    """
    return call_distribution("pnorm", locals())


def qnorm(
    p: ArrayLike,
    mean: ArrayLike = 0,
    sd: ArrayLike = 1,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Numbers:
    """The quantiles of the normal distribution.

    Args:
        p: The probabilities.
        mean: The mean.
        sd: The standard deviation.
        lower_tail: Whether `p` is P(X <= x) rather than P(X > x).
        log_p: Whether `p` is given as its logarithm.

    Returns:
        A float for single numbers, a Series with its labels for a Series, or else an array.

    Example:
        >>> round(qnorm(0.95), 4)
        1.6449
    """
    return call_distribution("qnorm", locals())


def dlnorm(
    x: ArrayLike, meanlog: ArrayLike = 0, sdlog: ArrayLike = 1, log: bool = False
) -> Numbers:
    """The density of the log-normal distribution.

    Args:
        x: The values.
        meanlog: The mean of the logarithm.
        sdlog: The standard deviation of the logarithm.
        log: Whether to give the logarithm.

    Returns:
        A float for single numbers, a Series with its labels for a Series, or else an array.

    Example:
        >>> round(dlnorm(2), 4)
        0.1569
    """
    return call_distribution("dlnorm", locals())


def plnorm(
    q: ArrayLike,
    meanlog: ArrayLike = 0,
    sdlog: ArrayLike = 1,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Numbers:
    """The cumulative probability of the log-normal distribution.

    Args:
        q: The values.
        meanlog: The mean of the logarithm.
        sdlog: The standard deviation of the logarithm.
        lower_tail: Whether to give P(X <= q) rather than P(X > q).
        log_p: Whether to give the logarithm.

    Returns:
        A float for single numbers, a Series with its labels for a Series, or else an array.

    Example:
        >>> round(plnorm(2), 4)
        0.7559
    """
    return call_distribution("plnorm", locals())


def qlnorm(
    p: ArrayLike,
    meanlog: ArrayLike = 0,
    sdlog: ArrayLike = 1,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Numbers:
    """The quantiles of the log-normal distribution.

    Args:
        p: The probabilities.
        meanlog: The mean of the logarithm.
        sdlog: The standard deviation of the logarithm.
        lower_tail: Whether `p` is P(X <= x) rather than P(X > x).
        log_p: Whether `p` is given as its logarithm.

    Returns:
        A float for single numbers, a Series with its labels for a Series, or else an array.

    Example:
        >>> round(qlnorm(0.95), 4)
        5.1803
    """
    return call_distribution("qlnorm", locals())


def dlogis(
    x: ArrayLike, location: ArrayLike = 0, scale: ArrayLike = 1, log: bool = False
) -> Numbers:
    """The density of the logistic distribution.

    Args:
        x: The values.
        location: The centre.
        scale: The scale.
        log: Whether to give the logarithm.

    Returns:
        A float for single numbers, a Series with its labels for a Series, or else an array.

    Example:
        >>> round(dlogis(0.7), 4)
        0.2217
    """
    return call_distribution("dlogis", locals())


def plogis(
    q: ArrayLike,
    location: ArrayLike = 0,
    scale: ArrayLike = 1,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Numbers:
    """The cumulative probability of the logistic distribution.

    Args:
        q: The values.
        location: The centre.
        scale: The scale.
        lower_tail: Whether to give P(X <= q) rather than P(X > q).
        log_p: Whether to give the logarithm.

    Returns:
        A float for single numbers, a Series with its labels for a Series, or else an array.

    Example:
        >>> round(plogis(0.7), 4)
        0.6682
    """
    return call_distribution("plogis", locals())


def qlogis(
    p: ArrayLike,
    location: ArrayLike = 0,
    scale: ArrayLike = 1,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Numbers:
    """The quantiles of the logistic distribution.

    Args:
        p: The probabilities.
        location: The centre.
        scale: The scale.
        lower_tail: Whether `p` is P(X <= x) rather than P(X > x).
        log_p: Whether `p` is given as its logarithm.

    Returns:
        A float for single numbers, a Series with its labels for a Series, or else an array.

    Example:
        >>> round(qlogis(0.95), 4)
        2.9444
    """
    return call_distribution("qlogis", locals())


def dunif(x: ArrayLike, min: ArrayLike = 0, max: ArrayLike = 1, log: bool = False) -> Numbers:
    """The density of the uniform distribution.

    Args:
        x: The values.
        min: The lower limit.
        max: The upper limit.
        log: Whether to give the logarithm.

    Returns:
        A float for single numbers, a Series with its labels for a Series, or else an array.

    Example:
        >>> round(dunif(2, 0, 8), 4)
        0.125
    """
    return call_distribution("dunif", locals())


def punif(
    q: ArrayLike,
    min: ArrayLike = 0,
    max: ArrayLike = 1,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Numbers:
    """The cumulative probability of the uniform distribution.

    Args:
        q: The values.
        min: The lower limit.
        max: The upper limit.
        lower_tail: Whether to give P(X <= q) rather than P(X > q).
        log_p: Whether to give the logarithm.

    Returns:
        A float for single numbers, a Series with its labels for a Series, or else an array.

    Example:
        >>> round(punif(2, 0, 8), 4)
        0.25
    """
    return call_distribution("punif", locals())


def qunif(
    p: ArrayLike,
    min: ArrayLike = 0,
    max: ArrayLike = 1,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Numbers:
    """The quantiles of the uniform distribution.

    Args:
        p: The probabilities.
        min: The lower limit.
        max: The upper limit.
        lower_tail: Whether `p` is P(X <= x) rather than P(X > x).
        log_p: Whether `p` is given as its logarithm.

    Returns:
        A float for single numbers, a Series with its labels for a Series, or else an array.

    Example:
        >>> round(qunif(0.95, 0, 8), 4)
        7.6
    """
    return call_distribution("qunif", locals())


def dcauchy(
    x: ArrayLike, location: ArrayLike = 0, scale: ArrayLike = 1, log: bool = False
) -> Numbers:
    """The density of the Cauchy distribution.

    Args:
        x: The values.
        location: The centre.
        scale: The scale.
        log: Whether to give the logarithm.

    Returns:
        A float for single numbers, a Series with its labels for a Series, or else an array.

    Example:
        >>> round(dcauchy(2, scale=2), 4)
        0.0796
    """
    return call_distribution("dcauchy", locals())


def pcauchy(
    q: ArrayLike,
    location: ArrayLike = 0,
    scale: ArrayLike = 1,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Numbers:
    """The cumulative probability of the Cauchy distribution.

    Args:
        q: The values.
        location: The centre.
        scale: The scale.
        lower_tail: Whether to give P(X <= q) rather than P(X > q).
        log_p: Whether to give the logarithm.

    Returns:
        A float for single numbers, a Series with its labels for a Series, or else an array.

    Example:
        >>> round(pcauchy(2, scale=2), 4)
        0.75
    """
    return call_distribution("pcauchy", locals())


def qcauchy(
    p: ArrayLike,
    location: ArrayLike = 0,
    scale: ArrayLike = 1,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Numbers:
    """The quantiles of the Cauchy distribution.

    Args:
        p: The probabilities.
        location: The centre.
        scale: The scale.
        lower_tail: Whether `p` is P(X <= x) rather than P(X > x).
        log_p: Whether `p` is given as its logarithm.

    Returns:
        A float for single numbers, a Series with its labels for a Series, or else an array.

    Example:
        >>> round(qcauchy(0.9, scale=2), 4)
        6.1554
    """
    return call_distribution("qcauchy", locals())
