"""The t, chi-squared, F and studentised range distributions."""

from numpy.typing import ArrayLike

from lmfit_r.describe.distributions.calling import Numbers, call_distribution


def dt(x: ArrayLike, df: ArrayLike, ncp: ArrayLike | None = None, log: bool = False) -> Numbers:
    """The density of the t distribution.

    Args:
        x: The values.
        df: The degrees of freedom.
        ncp: The noncentrality parameter, if there is one.
        log: Whether to give the logarithm.

    Returns:
        A float for single numbers, a Series with its labels for a Series, or else an array.

    Example:
        >>> from lmfit_r import dt
        >>> round(dt(2.1, df=23), 4)
        0.0481
    """
    return call_distribution("dt", locals())


def pt(
    q: ArrayLike,
    df: ArrayLike,
    ncp: ArrayLike | None = None,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Numbers:
    """The cumulative probability of the t distribution.

    Args:
        q: The values.
        df: The degrees of freedom.
        ncp: The noncentrality parameter, if there is one.
        lower_tail: Whether to give P(X <= q) rather than P(X > q).
        log_p: Whether to give the logarithm.

    Returns:
        A float for single numbers, a Series with its labels for a Series, or else an array.

    Example:
        >>> round(pt(2.1, df=23), 4)
        0.9766
    """
    return call_distribution("pt", locals())


def qt(
    p: ArrayLike,
    df: ArrayLike,
    ncp: ArrayLike | None = None,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Numbers:
    """The quantiles of the t distribution.

    Args:
        p: The probabilities.
        df: The degrees of freedom.
        ncp: The noncentrality parameter, if there is one.
        lower_tail: Whether `p` is P(X <= x) rather than P(X > x).
        log_p: Whether `p` is given as its logarithm.

    Returns:
        A float for single numbers, a Series with its labels for a Series, or else an array.

    Example:
        >>> round(qt(0.95, df=23), 4)
        1.7139
    """
    return call_distribution("qt", locals())


def dchisq(x: ArrayLike, df: ArrayLike, ncp: ArrayLike | None = None, log: bool = False) -> Numbers:
    """The density of the chi-squared distribution.

    Args:
        x: The values.
        df: The degrees of freedom.
        ncp: The noncentrality parameter, if there is one.
        log: Whether to give the logarithm.

    Returns:
        A float for single numbers, a Series with its labels for a Series, or else an array.

    Example:
        >>> round(dchisq(3.84, df=1), 4)
        0.0298
    """
    return call_distribution("dchisq", locals())


def pchisq(
    q: ArrayLike,
    df: ArrayLike,
    ncp: ArrayLike | None = None,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Numbers:
    """The cumulative probability of the chi-squared distribution.

    Args:
        q: The values.
        df: The degrees of freedom.
        ncp: The noncentrality parameter, if there is one.
        lower_tail: Whether to give P(X <= q) rather than P(X > q).
        log_p: Whether to give the logarithm.

    Returns:
        A float for single numbers, a Series with its labels for a Series, or else an array.

    Example:
        >>> round(pchisq(3.84, df=1), 4)
        0.95
    """
    return call_distribution("pchisq", locals())


def qchisq(
    p: ArrayLike,
    df: ArrayLike,
    ncp: ArrayLike | None = None,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Numbers:
    """The quantiles of the chi-squared distribution.

    Args:
        p: The probabilities.
        df: The degrees of freedom.
        ncp: The noncentrality parameter, if there is one.
        lower_tail: Whether `p` is P(X <= x) rather than P(X > x).
        log_p: Whether `p` is given as its logarithm.

    Returns:
        A float for single numbers, a Series with its labels for a Series, or else an array.

    Example:
        >>> round(qchisq(0.95, df=1), 4)
        3.8415
    """
    return call_distribution("qchisq", locals())


def df(
    x: ArrayLike, df1: ArrayLike, df2: ArrayLike, ncp: ArrayLike | None = None, log: bool = False
) -> Numbers:
    """The density of the F distribution.

    Args:
        x: The values.
        df1: The numerator's degrees of freedom.
        df2: The denominator's degrees of freedom.
        ncp: The noncentrality parameter, if there is one.
        log: Whether to give the logarithm.

    Returns:
        A float for single numbers, a Series with its labels for a Series, or else an array.

    Example:
        >>> from lmfit_r import df
        >>> round(df(3.2, 3, 16), 4)
        0.0446
    """
    return call_distribution("df", locals())


def pf(
    q: ArrayLike,
    df1: ArrayLike,
    df2: ArrayLike,
    ncp: ArrayLike | None = None,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Numbers:
    """The cumulative probability of the F distribution.

    Args:
        q: The values.
        df1: The numerator's degrees of freedom.
        df2: The denominator's degrees of freedom.
        ncp: The noncentrality parameter, if there is one.
        lower_tail: Whether to give P(X <= q) rather than P(X > q).
        log_p: Whether to give the logarithm.

    Returns:
        A float for single numbers, a Series with its labels for a Series, or else an array.

    Example:
        >>> round(pf(3.2, 3, 16), 4)
        0.9483
    """
    return call_distribution("pf", locals())


def qf(
    p: ArrayLike,
    df1: ArrayLike,
    df2: ArrayLike,
    ncp: ArrayLike | None = None,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Numbers:
    """The quantiles of the F distribution.

    Args:
        p: The probabilities.
        df1: The numerator's degrees of freedom.
        df2: The denominator's degrees of freedom.
        ncp: The noncentrality parameter, if there is one.
        lower_tail: Whether `p` is P(X <= x) rather than P(X > x).
        log_p: Whether `p` is given as its logarithm.

    Returns:
        A float for single numbers, a Series with its labels for a Series, or else an array.

    Example:
        >>> round(qf(0.95, 3, 16), 4)
        3.2389
    """
    return call_distribution("qf", locals())


def ptukey(
    q: ArrayLike,
    nmeans: ArrayLike,
    df: ArrayLike,
    nranges: ArrayLike = 1,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Numbers:
    """The cumulative probability of the studentised range distribution.

    Args:
        q: The values.
        nmeans: The number of means.
        df: The degrees of freedom.
        nranges: The number of ranges of which the largest is taken.
        lower_tail: Whether to give P(X <= q) rather than P(X > q).
        log_p: Whether to give the logarithm.

    Returns:
        A float for single numbers, a Series with its labels for a Series, or else an array.

    Example:
        >>> round(ptukey(3.5, 3, 27), 4)
        0.9495
    """
    return call_distribution("ptukey", locals())


def qtukey(
    p: ArrayLike,
    nmeans: ArrayLike,
    df: ArrayLike,
    nranges: ArrayLike = 1,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Numbers:
    """The quantiles of the studentised range distribution.

    Args:
        p: The probabilities.
        nmeans: The number of means.
        df: The degrees of freedom.
        nranges: The number of ranges of which the largest is taken.
        lower_tail: Whether `p` is P(X <= x) rather than P(X > x).
        log_p: Whether `p` is given as its logarithm.

    Returns:
        A float for single numbers, a Series with its labels for a Series, or else an array.

    Example:
        >>> round(qtukey(0.95, 3, 27), 4)
        3.5064
    """
    return call_distribution("qtukey", locals())
