"""The noncentral t, chi-squared, F and beta distributions, as Poisson mixtures of central ones.

scipy's have no logarithms or upper tails, and in 1.11 are off in R's seventh digit.
"""

from collections.abc import Callable
from dataclasses import replace
from math import copysign, inf, nan, sqrt

import numpy as np
from scipy import special

from lmfit_r.base import limits
from lmfit_r.base.arrays import Array
from lmfit_r.probability.distributions import BETA, CHI_SQUARED, FISHER, STUDENT, each
from lmfit_r.probability.incomplete import log_poisson
from lmfit_r.probability.law import Law

_NEGLIGIBLE = 40  # In logarithms, beside the largest term.


def noncentral_t_tail(t: float, df: float, shift: float, lower: bool = False) -> float:
    """P(T > t), or P(T <= t), by Guenther's series."""
    z = (shift - t * (1 - 1 / (4 * df))) / np.hypot(1, t / sqrt(2 * df))
    # R turns to the normal approximation in the first two cases; in the third the answer is 1.
    if df > 4e5 or abs(shift) > 37.62 or (df > 100 and z > 9 and not lower):
        return float(special.ndtr(-z if lower else z))
    if t < 0:
        return noncentral_t_tail(-t, df, -shift, not lower)
    if shift != shift:
        return nan
    halves, rate = np.arange(shift * shift + 20 * abs(shift) + 40) / 2, shift * shift / 2
    weights = np.exp(special.xlogy(halves, rate) - rate - special.gammaln(halves + 1))
    weights[1::2] *= copysign(1, shift)
    if lower and t < 1e100:
        areas = special.betainc(halves + 0.5, df / 2, t * t / (t * t + df))
        return min(max(float(special.ndtr(-shift) + weights @ areas / 2), 0.0), 1.0)
    tail = float(weights @ special.betainc(df / 2, halves + 0.5, df / (t * t + df))) / 2
    return 1.0 if lower else min(max(tail, 0.0), 1.0)


def _log_t_density(x: float, df: float, shift: float) -> float:
    """From the difference of two tails, taken on the side where they are small."""
    if df > 1e8:
        return float(-((x - shift) ** 2 + np.log(2 * np.pi)) / 2)
    if abs(x) < 1e-8 * sqrt(df):
        return float(STUDENT.log_density(0.0, df) - shift * shift / 2)
    lower = x < shift
    wider = noncentral_t_tail(x * sqrt(1 + 2 / df), df + 2, shift, lower)
    return float(np.log(abs(df / x * (wider - noncentral_t_tail(x, df, shift, lower)))))


NONCENTRAL_T = Law(
    lambda df, ncp: df > 0,
    lambda df, ncp: (-inf, inf),
    each(_log_t_density),
    each(lambda x, lower, df, ncp: noncentral_t_tail(x, df, ncp, lower)),
)


def _log_mixture(log_term: Callable[[Array], Array], ncp: float) -> float:
    """The log of the terms' mean under Poisson weights, from a window that widens as needed."""
    centre, reach = ncp // 2, 7 * sqrt(ncp) // 1 + 30
    while True:
        limits.check(2 * reach, limits.NONCENTRAL_TERMS, "`ncp` needs too many terms of its series")
        j = np.arange(max(0, centre - reach), centre + reach if ncp else 1)
        terms = log_poisson(j, ncp / 2) + log_term(j)
        floor = terms.max() - _NEGLIGIBLE
        if not ncp or not (terms[-1] > floor or (j[0] and terms[0] > floor)):
            return float(np.logaddexp.reduce(terms))
        centre, reach = j[terms.argmax()], 2 * reach


def _mixture(central: Law, shifted: Callable[..., tuple], high: float) -> Law:
    """A noncentral law. `shifted(j, *parameters)` gives term j's scale and central parameters."""

    def log_density(x: float, *parameters: float) -> float:
        def term(j: Array) -> Array:
            scale, *own = shifted(j, *np.array(parameters[:-1])[:, None])
            return np.asarray(central.density(x / scale, *own, log=True) - np.log(scale))

        return _log_mixture(term, parameters[-1])

    def log_tail(x: float, lower: bool, *parameters: float) -> float:
        def term(j: Array) -> Array:
            scale, *own = shifted(j, *np.array(parameters[:-1])[:, None])
            return central.probability(x / scale, *own, lower=lower, log=True)

        return min(_log_mixture(term, parameters[-1]), 0.0)

    return Law(
        lambda *own: central.valid(*own[:-1]) & (own[-1] >= 0) & (own[-1] < inf),
        lambda *own: (0.0, high),
        each(log_density),
        lambda *own: np.exp(each(log_tail)(*own)),
        each(log_tail),
    )


NONCENTRAL_CHI_SQUARED = replace(
    _mixture(CHI_SQUARED, lambda j, df: (np.ones_like(j), df + 2 * j), inf),
    # With no degrees of freedom, the mixture's first term is a point at 0.
    mass_at_zero=lambda df, ncp: np.where(df == 0, np.exp(-ncp / 2), 0.0),
)
NONCENTRAL_F = _mixture(FISHER, lambda j, df1, df2: (1 + 2 * j / df1, df1 + 2 * j, df2), inf)
NONCENTRAL_BETA = _mixture(BETA, lambda j, a, b: (np.ones_like(j), a + j, b), 1.0)
