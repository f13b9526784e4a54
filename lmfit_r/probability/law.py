"""What R's d, p and q functions share: the edges of the support, logarithms, and inversion."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy import inf

from lmfit_r.base.arrays import Array

_UNDERFLOW = 1e-280
_FUZZ = 64 * 2.0**-52  # So that the quantile of a count's own probability is that count.


def patched(result: Array, where: Array, function: Callable[..., Any], *arrays: Array) -> Array:
    """`result`, with `function(*arrays)` in the places `where`, and computed only for those."""
    count = np.count_nonzero(where)
    if count and count == where.size:
        result[:] = function(*arrays)
    elif count:
        where = np.broadcast_to(where, result.shape)
        result[where] = function(*(one if len(one) == 1 else one[where] for one in arrays))
    return result


def is_count(x: Array) -> Array:
    """Whether each is a count, but for rounding."""
    return np.asarray((x >= 0) & (np.abs(x - np.rint(x)) <= 1e-9 * np.maximum(1, x)))


def log_complement(log_p: Array) -> Array:
    """log(1 - p)."""
    return np.where(log_p > -0.7, np.log(-np.expm1(log_p)), np.log1p(-np.exp(log_p)))


def _ranked(bits: Array) -> Array:
    """Turns the bits of floats into integers in the same order, and back."""
    return np.where(bits < 0, np.iinfo(np.int64).min - bits, bits)


@dataclass(frozen=True)
class Law:
    """A distribution. Its functions see only valid parameters, and points within its support.

    The methods take a vector, and parameters that have one value or as many as it has.
    """

    valid: Callable[..., Any]
    support: Callable[..., tuple[Any, Any]]
    log_density: Callable[..., Array]  # (x, *parameters)
    tail: Callable[..., Array]  # (x, lower, *parameters)
    far_tail: Callable[..., Array] | None = None  # The log of a tail that underflows.
    inverse: Callable[..., Array] | None = None  # (p, lower, *parameters); checked before use.
    exact_inverse: Callable[..., Array] | None = None  # (p, lower, log, *parameters)
    discrete: bool = False
    ends: Callable[..., tuple[Any, Any]] | None = None  # R's quantiles of 0 and 1, if wider.
    mass_at_zero: Callable[..., Any] | None = None  # R's P(X <= 0), for a law of positive numbers.

    def density(self, x: Array, *parameters: Array, log: bool) -> Array:
        """R's d function."""
        low, high = self.support(*parameters)
        if self.discrete:
            x = np.where(is_count(x), np.rint(x), -1)
        inside = np.isfinite(x) & (low <= x) & (x <= high)
        logs = np.where(inside, 0.0 if self.discrete else inf, -inf)
        patched(logs, inside & (low < high), self.log_density, x, *parameters)
        return logs if log else np.exp(logs)

    def probability(self, x: Array, *parameters: Array, lower: bool, log: bool) -> Array:
        """R's p function."""
        low, high = self.support(*parameters)
        x = np.floor(x + 1e-7) if self.discrete else x
        inside = ((low <= x) if self.discrete else (low < x)) & (x < high)
        edges = ((x >= high) == lower).astype(float)
        tail = self._log_tail if log else self.tail
        if self.mass_at_zero is not None:
            mass = self.mass_at_zero(*parameters)
            edges = np.where(x == 0, mass if lower else 1 - mass, edges)
        result = np.log(edges) if log else edges
        return patched(result, inside, lambda x, *own: tail(x, lower, *own), x, *parameters)

    def _log_tail(self, x: Array, lower: bool, *parameters: Array) -> Array:
        tail = self.tail(x, lower, *parameters)
        logs, far = np.log(tail), self.far_tail

        def near_one(x: Array, *own: Array) -> Array:
            return np.log1p(-self.tail(x, not lower, *own))

        if far is not None:
            patched(logs, tail < _UNDERFLOW, lambda x, *own: far(x, lower, *own), x, *parameters)
        return patched(logs, tail > 0.9, near_one, x, *parameters)

    def quantile(self, p: Array, *parameters: Array, lower: bool, log: bool) -> Array:
        """R's q function."""
        low, high = self.support(*parameters)
        never, always = (-inf, 0) if log else (0, 1)
        ends = (low, high) if self.ends is None else self.ends(*parameters)
        result = np.where((p == always) == lower, ends[1], ends[0])
        result = np.where((p == never) | (p == always), result, low).astype(float)
        result[(p < never) | (p > always)] = np.nan
        solve = self._count if self.discrete else self._point
        inside = (never < p) & (p < always) & (low < high)
        return patched(result, inside, lambda p, *own: solve(p, lower, log, *own), p, *parameters)

    def _count(self, p: Array, lower: bool, log: bool, *parameters: Array) -> Array:
        """The least count whose lower tail reaches `p`, by doubling and then halving."""
        slack = _FUZZ * np.abs(p)

        def reached(x: Array) -> Array:
            tail = self.probability(x, *parameters, lower=lower, log=log)
            return np.asarray(tail >= p - slack if lower else tail <= p + slack)

        low, high = self.support(*parameters)
        below = np.full(len(p), low - 1.0)
        above = np.full(len(p), np.where(np.isinf(high), parameters[0] // 1 + 16, high))
        while (short := ~reached(above) & (above < high)).any():
            above[short] *= 2
        while ((below < (middle := np.floor((below + above) / 2))) & (middle < above)).any():
            enough = reached(middle) & (middle > below)
            below, above = np.where(enough, below, middle), np.where(enough, middle, above)
        return above

    def _point(self, p: Array, lower: bool, log: bool, *parameters: Array) -> Array:
        """A continuous law's quantile, found from whichever tail is the smaller."""
        if self.exact_inverse is not None:
            return self.exact_inverse(p, lower, log, *parameters)
        chance, other = (np.exp(p), -np.expm1(p)) if log else (p, 1 - p)
        own, result = chance <= 0.5, np.empty(len(p))
        for side, where, small, logs in (
            (lower, own, chance, p if log else np.log(p)),
            (not lower, ~own, other, np.log(other)),
        ):
            solve = lambda *arrays, side=side: self._from_tail(side, *arrays)  # noqa: E731
            patched(result, where, solve, small, logs, *parameters)
        return result

    def _from_tail(self, lower: bool, p: Array, log_p: Array, *parameters: Array) -> Array:
        """scipy's inverse where it is right, which in the far tails it often isn't."""
        x = np.full(len(p), np.nan if self.inverse is None else self.inverse(p, lower, *parameters))
        miss = np.abs(self.probability(x, *parameters, lower=lower, log=True) / log_p - 1)
        search = lambda *arrays: self._bisected(lower, *arrays)  # noqa: E731
        return patched(x, ~(miss < 1e-12), search, log_p, *parameters)

    def _bracket(
        self, lower: bool, log_p: Array, ends: list[Array], parameters: tuple[Array, ...]
    ) -> list[Array]:
        """The ends, with the upper one brought in, since a series is long far beyond the bulk."""
        top = np.minimum(ends[1], 1.0)
        while True:
            tail = self.probability(top, *parameters, lower=lower, log=True)
            short = (tail < log_p if lower else tail > log_p) & (top < ends[1])
            if not short.any():
                return [ends[0], top]
            top[short] *= 4

    def _bisected(self, lower: bool, log_p: Array, *parameters: Array) -> Array:
        """Halving the run of floats between the ends takes 64 steps, whatever the scale."""
        ends = [np.full(len(log_p), end, float) for end in self.support(*parameters)]
        near = ends if self.inverse else self._bracket(lower, log_p, ends, parameters)
        below, above = (_ranked(end.view(np.int64)) for end in near)
        for _ in range(64):
            middle = (below >> 1) + (above >> 1) + (below & above & 1)
            tail = self.probability(_ranked(middle).view(float), *parameters, lower=lower, log=True)
            enough = tail >= log_p if lower else tail <= log_p
            below, above = np.where(enough, below, middle), np.where(enough, middle, above)
        left, right = _ranked(below).view(float), _ranked(above).view(float)
        return np.where(left == ends[0], left, right)
