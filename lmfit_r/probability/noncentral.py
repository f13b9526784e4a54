"""The noncentral t, chi-squared, F and beta distributions, as Poisson mixtures of central ones.

scipy's have no logarithms or upper tails, and in 1.11 are off in R's seventh digit.
"""

from collections.abc import Callable
from dataclasses import replace
from math import copysign, inf, isnan, nan, sqrt

import numpy as np
from scipy import special

from lmfit_r.base import limits
from lmfit_r.base.arrays import Array
from lmfit_r.probability.continuous import BETA, CHI_SQUARED, FISHER, STUDENT
from lmfit_r.probability.distribution import Distribution
from lmfit_r.probability.elementwise import vectorise, where
from lmfit_r.probability.incomplete import log_poisson

_NEGLIGIBLE = 40  # In logarithms, beside the largest term.


def noncentral_t_tail(t: float, df: float, ncp: float, lower: bool = False) -> float:
    """P(T > t), or P(T <= t), by Guenther's series."""
    z = (ncp - t * (1 - 1 / (4 * df))) / np.hypot(1, t / sqrt(2 * df))
    # R turns to the normal approximation in the first two cases; in the third the answer is 1.
    if df > 4e5 or abs(ncp) > 37.62 or (df > 100 and z > 9 and not lower):
        return float(special.ndtr(-z if lower else z))
    if t < 0:
        return noncentral_t_tail(-t, df, -ncp, not lower)
    if isnan(ncp):
        return nan
    # The series has a Poisson weight at each of 0, 1/2, 1, 3/2 and so on.
    halves = np.arange(ncp * ncp + 20 * abs(ncp) + 40) / 2
    rate = ncp * ncp / 2
    weights = np.exp(special.xlogy(halves, rate) - rate - special.gammaln(halves + 1))
    weights[1::2] *= copysign(1, ncp)
    if not lower:
        tail = weights @ special.betainc(df / 2, halves + 0.5, df / (t * t + df)) / 2
    elif t < 1e100:
        areas = special.betainc(halves + 0.5, df / 2, t * t / (t * t + df))
        tail = special.ndtr(-ncp) + weights @ areas / 2
    else:
        tail = 1.0
    return min(max(float(tail), 0.0), 1.0)


def _t_log_density(x: float, df: float, ncp: float) -> float:
    """From the difference of two tails, taken on the side where they are small."""
    if df > 1e8:
        return float(-((x - ncp) ** 2 + np.log(2 * np.pi)) / 2)
    if abs(x) < 1e-8 * sqrt(df):
        return float(STUDENT.log_density(0.0, df) - ncp * ncp / 2)
    lower = x < ncp
    with_more_df = noncentral_t_tail(x * sqrt(1 + 2 / df), df + 2, ncp, lower)
    difference = with_more_df - noncentral_t_tail(x, df, ncp, lower)
    return float(np.log(abs(df / x * difference)))


NONCENTRAL_T = Distribution(
    valid=lambda df, ncp: df > 0,
    support=lambda df, ncp: (-inf, inf),
    log_density=vectorise(_t_log_density),
    tail=vectorise(lambda x, lower, df, ncp: noncentral_t_tail(x, df, ncp, lower)),
)


def _log_poisson_mean(log_term: Callable[[Array], Array], ncp: float) -> float:
    """The log of the terms' mean under Poisson weights of mean `ncp / 2`.

    The terms are summed over a window, which widens until those at its ends are negligible.
    """
    if ncp == 0:
        return float(log_term(np.zeros(1))[0])
    centre = ncp // 2
    half_width = 7 * sqrt(ncp) // 1 + 30
    while True:
        what = "`ncp` needs too many terms of its series"
        limits.check(2 * half_width, limits.NONCENTRAL_TERMS, what)
        j = np.arange(max(0, centre - half_width), centre + half_width)
        terms = log_poisson(j, ncp / 2) + log_term(j)
        negligible = terms.max() - _NEGLIGIBLE
        is_cut_short = terms[-1] > negligible or (j[0] > 0 and terms[0] > negligible)
        if not is_cut_short:
            return float(np.logaddexp.reduce(terms))
        centre = j[terms.argmax()]
        half_width *= 2


def _poisson_mixture(
    central: Distribution, component: Callable[..., tuple[Array, ...]], greatest: float
) -> Distribution:
    """A noncentral family, whose last parameter is `ncp`.

    `component(j, *other_parameters)` gives the scale of term j, and then its central parameters.
    """

    def components(j: Array, parameters: tuple[float, ...]) -> tuple[Array, ...]:
        return component(j, *(np.array([value]) for value in parameters[:-1]))

    def valid(*parameters: Array) -> Array:
        *central_parameters, ncp = parameters
        return central.valid(*central_parameters) & (ncp >= 0) & (ncp < inf)

    @vectorise
    def log_density(x: float, *parameters: float) -> float:
        def log_term(j: Array) -> Array:
            scale, *central_parameters = components(j, parameters)
            return central.density(x / scale, *central_parameters, log=True) - np.log(scale)

        return _log_poisson_mean(log_term, ncp=parameters[-1])

    @vectorise
    def log_tail(x: float, lower: bool, *parameters: float) -> float:
        def log_term(j: Array) -> Array:
            scale, *central_parameters = components(j, parameters)
            return central.probability(x / scale, *central_parameters, lower=lower, log=True)

        return min(_log_poisson_mean(log_term, ncp=parameters[-1]), 0.0)

    return Distribution(
        valid=valid,
        support=lambda *parameters: (0.0, greatest),
        log_density=log_density,
        tail=lambda x, lower, *parameters: np.exp(log_tail(x, lower, *parameters)),
        far_log_tail=log_tail,
    )


NONCENTRAL_CHI_SQUARED = replace(
    _poisson_mixture(CHI_SQUARED, lambda j, df: (np.ones_like(j), df + 2 * j), inf),
    # With no degrees of freedom, the mixture's first term is a point at 0.
    mass_at_zero=lambda df, ncp: where(df == 0, np.exp(-ncp / 2), 0.0),
)
NONCENTRAL_F = _poisson_mixture(
    FISHER, lambda j, df1, df2: (1 + 2 * j / df1, df1 + 2 * j, df2), inf
)
NONCENTRAL_BETA = _poisson_mixture(BETA, lambda j, a, b: (np.ones_like(j), a + j, b), 1.0)
