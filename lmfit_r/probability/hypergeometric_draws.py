"""Hypergeometric variates by Kachitvichyanukul and Schmeiser's (1985) algorithms HIN and H2PE.

Both take an urn that has no more white balls than black, from which at most half are drawn.
"""

from functools import lru_cache
from math import exp, lgamma, log, sqrt

from lmfit_r.probability.runs import Method, Variate
from lmfit_r.probability.stream import NextUniform

_LARGE_MODE = 10  # From here up, R leaves inversion for rejection.


def _log_factorials(*counts: float) -> float:
    """The sum of the log factorials of some numbers, each rounded down."""
    return sum(lgamma(int(count) + 1) for count in counts)


def _by_inversion(white: int, black: int, drawn: int) -> Variate:
    """Algorithm HIN."""
    total = white + black
    log_mass = _log_factorials(black, total - drawn) - _log_factorials(black - drawn, total)

    def variate(next_uniform: NextUniform) -> float:
        while True:  # It starts again if rounding lets a uniform outlast all the masses.
            u = next_uniform()
            mass = exp(log_mass)
            x = 0
            while u > mass > 0:
                u -= mass
                mass *= (white - x) * (drawn - x) / ((x + 1) * (black - drawn + x + 1))
                x += 1
            if mass > 0:
                return x

    return variate


def _by_rejection(white: int, black: int, drawn: int, mode: int) -> Variate:
    """Algorithm H2PE: rejection from a rectangle and two exponential tails."""

    def log_weight(x: float) -> float:
        return -_log_factorials(x, white - x, drawn - x, black - drawn + x)

    total = white + black
    sd = sqrt((total - drawn) * drawn * white * black / (total - 1) / total / total)
    half_width = int(1.5 * sd) + 0.5
    left, right = mode + 0.5 - half_width, mode + 0.5 + half_width
    left_rate = log((white - left + 1) * (drawn - left + 1) / (left * (black - drawn + left)))
    right_rate = log(right * (black - drawn + right) / ((white - right + 1) * (drawn - right + 1)))
    at_mode = log_weight(mode)
    # These areas are cumulative.
    rectangle = 2 * half_width
    with_left_tail = rectangle + exp(log_weight(left) - at_mode) / left_rate
    whole = with_left_tail + exp(log_weight(right - 1) - at_mode) / right_rate

    def variate(next_uniform: NextUniform) -> float:
        while True:
            u = next_uniform() * whole
            v = next_uniform()
            if u < rectangle:
                x = int(left + u)
            elif u <= with_left_tail:
                x = int(left + log(v) / left_rate)
                v *= (u - rectangle) * left_rate
            else:
                x = int(right - log(v) / right_rate)
                v *= (u - with_left_tail) * right_rate
            if 0 <= x <= min(white, drawn) and v <= exp(log_weight(x) - at_mode):
                return x

    return variate


@lru_cache(maxsize=256)
def hypergeometric(m: float, n: float, k: float) -> Method:
    """The method for the number of white balls among `k` drawn from `m` white and `n` black."""
    white, black, drawn = round(m), round(n), round(k)
    total = white + black
    # The algorithms count the rarer colour, among the balls drawn or the balls left.
    counts_black = white > black
    counts_left = 2 * drawn >= total
    rarer, commoner = sorted((white, black))
    fewer = total - drawn if counts_left else drawn
    mode = (fewer + 1) * (rarer + 1) // (total + 2)
    if mode < _LARGE_MODE:
        draw_count = _by_inversion(rarer, commoner, fewer)
    else:
        draw_count = _by_rejection(rarer, commoner, fewer, mode)

    def variate(next_uniform: NextUniform) -> float:
        count = draw_count(next_uniform) if rarer and fewer else 0
        if counts_left:
            count = rarer - count
        return drawn - count if counts_black else count

    return Method(variate)
