"""What R's d, p and q functions share: the edges of the support, logarithms, and inversion."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy import inf

from lmfit_r.base.arrays import Array
from lmfit_r.probability.elementwise import all_true, any_true, is_count, replace_where, where

_UNDERFLOW = 1e-280
_FUZZ = 64 * 2.0**-52  # So that the quantile of a count's own probability is that count.


@dataclass(frozen=True, kw_only=True)
class Distribution:
    """A family of distributions, from which R's d, p and q functions are made.

    Each field is a function whose last arguments are the family's parameters. It is only given
    valid parameters, and points within the support. `lower` says which tail is meant.

    Attributes:
        valid: Whether the parameters define a distribution.
        support: The least and the greatest possible values.
        log_density: The log of the density at `x`.
        tail: The probability beyond `x`, given `x` and `lower`.
        far_log_tail: The log of that probability, for where it is too small for a double.
        inverse: The quantile, given `p` and `lower`. It is checked, and is mended if wrong.
        exact_inverse: A quantile that needs no check, given `p`, `lower` and `log`.
        extreme_quantiles: R's quantiles of 0 and 1, where they can lie outside the support.
        mass_at_zero: R's P(X <= 0), for a continuous family that can have mass there.
        discrete: Whether its values are counts.

    The methods take a vector, and parameters that have one value or as many as the vector. Any
    single value may be a numpy float, which is far quicker than an array of one.
    """

    valid: Callable[..., Any]
    support: Callable[..., tuple[Any, Any]]
    log_density: Callable[..., Array]
    tail: Callable[..., Array]
    far_log_tail: Callable[..., Array] | None = None
    inverse: Callable[..., Array] | None = None
    exact_inverse: Callable[..., Array] | None = None
    extreme_quantiles: Callable[..., tuple[Any, Any]] | None = None
    mass_at_zero: Callable[..., Any] | None = None
    discrete: bool = False

    def density(self, x: Array, *parameters: Array, log: bool) -> Array:
        """R's d function."""
        low, high = self.support(*parameters)
        if self.discrete:
            x = where(is_count(x), np.rint(x), -1)
        inside = (abs(x) < inf) & (low <= x) & (x <= high)
        if all_true(inside) and all_true(low < high):
            logs = self.log_density(x, *parameters)
        else:
            # Where the support is a single point, that has a mass of 1, or an infinite density.
            logs = where(inside, 0.0 if self.discrete else inf, -inf)
            logs = replace_where(logs, inside & (low < high), self.log_density, x, *parameters)
        return logs if log else np.exp(logs)

    def probability(self, x: Array, *parameters: Array, lower: bool, log: bool) -> Array:
        """R's p function."""
        low, high = self.support(*parameters)
        if self.discrete:
            x = np.floor(x + 1e-7)
            inside = (low <= x) & (x < high)
        else:
            inside = (low < x) & (x < high)
        tail = self._log_tail if log else self.tail
        if all_true(inside):
            return tail(x, lower, *parameters)
        below = where(x >= high, 1.0, 0.0)
        if self.mass_at_zero is not None:
            below = where(x == 0, self.mass_at_zero(*parameters), below)
        outside = below if lower else 1 - below
        if log:
            outside = np.log(outside)
        return replace_where(outside, inside, _on_side(tail, lower), x, *parameters)

    def _log_tail(self, x: Array, lower: bool, *parameters: Array) -> Array:
        """The log of a tail, with all its digits even when the tail is near 0 or 1."""

        def from_other_tail(x: Array, *parameters: Array) -> Array:
            return np.log1p(-self.tail(x, not lower, *parameters))

        tail = self.tail(x, lower, *parameters)
        logs = np.log(tail)
        if self.far_log_tail is not None:
            far_log_tail = _on_side(self.far_log_tail, lower)
            logs = replace_where(logs, tail < _UNDERFLOW, far_log_tail, x, *parameters)
        return replace_where(logs, tail > 0.9, from_other_tail, x, *parameters)

    def quantile(self, p: Array, *parameters: Array, lower: bool, log: bool) -> Array:
        """R's q function."""
        low, high = self.support(*parameters)
        impossible, certain = (-inf, 0) if log else (0, 1)
        inside = (impossible < p) & (p < certain)
        invert = self._discrete_quantile if self.discrete else self._continuous_quantile
        if all_true(inside) and all_true(low < high):
            return invert(p, lower, log, *parameters)
        least, greatest = low, high
        if self.extreme_quantiles is not None:
            least, greatest = self.extreme_quantiles(*parameters)
        # A support of one point has that point as every quantile between the extremes.
        result = where((p < impossible) | (p > certain), np.nan, low)
        result = where(p == impossible, least if lower else greatest, result)
        result = where(p == certain, greatest if lower else least, result)

        def inside_quantile(p: Array, *parameters: Array) -> Array:
            return invert(p, lower, log, *parameters)

        return replace_where(result, inside & (low < high), inside_quantile, p, *parameters)

    def _discrete_quantile(self, p: Array, lower: bool, log: bool, *parameters: Array) -> Array:
        """The least count whose lower tail reaches `p`, by doubling and then halving."""
        slack = _FUZZ * abs(p)

        def reaches_p(x: Array) -> Array:
            tail = self.probability(x, *parameters, lower=lower, log=log)
            return tail >= p - slack if lower else tail <= p + slack

        low, high = self.support(*parameters)
        zeros = np.zeros_like(p)[()]
        below = zeros + low - 1
        # Any positive start would do for the doubling, but this one is near a Poisson's mean.
        above = zeros + where(high == inf, parameters[0] // 1 + 16, high)
        while any_true(too_small := np.logical_not(reaches_p(above)) & (above < high)):
            above = where(too_small, 2 * above, above)
        while True:
            middle = np.floor((below + above) / 2)
            if not any_true((below < middle) & (middle < above)):
                return above
            enough = reaches_p(middle) & (middle > below)
            below = where(enough, below, middle)
            above = where(enough, middle, above)

    def _continuous_quantile(self, p: Array, lower: bool, log: bool, *parameters: Array) -> Array:
        """The quantile, found from whichever tail is the smaller, since that has more digits."""
        if self.exact_inverse is not None:
            return self.exact_inverse(p, lower, log, *parameters)
        if log:
            given_tail, log_given, other_tail = np.exp(p), p, -np.expm1(p)
        else:
            given_tail, log_given, other_tail = p, np.log(p), 1 - p
        from_given = partial(self._checked_inverse, lower)
        from_other = partial(self._checked_inverse, not lower)
        result = p * np.nan
        result = replace_where(
            result, given_tail <= 0.5, from_given, given_tail, log_given, *parameters
        )
        return replace_where(
            result, given_tail > 0.5, from_other, other_tail, np.log(other_tail), *parameters
        )

    def _checked_inverse(self, lower: bool, p: Array, log_p: Array, *parameters: Array) -> Array:
        """scipy's inverse where it is right, which in the far tails it often isn't."""
        if self.inverse is None:
            return self._bisect(lower, log_p, *parameters)
        x = self.inverse(p, lower, *parameters)
        relative_error = abs(self.probability(x, *parameters, lower=lower, log=True) / log_p - 1)
        is_wrong = np.logical_not(relative_error < 1e-12)  # NaN is wrong too.
        return replace_where(x, is_wrong, partial(self._bisect, lower), log_p, *parameters)

    def _reaches(self, x: Array, lower: bool, log_p: Array, *parameters: Array) -> Array:
        """Whether each `x` is at or beyond its quantile."""
        log_tail = self.probability(x, *parameters, lower=lower, log=True)
        return log_tail >= log_p if lower else log_tail <= log_p

    def _upper_bound(self, high: Array, lower: bool, log_p: Array, *parameters: Array) -> Array:
        """A point not far beyond each quantile, since a series is long far beyond the bulk."""
        bound = np.minimum(high, 1.0)
        while True:
            log_tail = self.probability(bound, *parameters, lower=lower, log=True)
            too_small = (log_tail < log_p if lower else log_tail > log_p) & (bound < high)
            if not too_small.any():
                return bound
            bound[too_small] *= 4

    def _bisect(self, lower: bool, log_p: Array, *parameters: Array) -> Array:
        """The quantile by halving the run of doubles, which takes 64 steps whatever the scale."""
        log_p, *arrays = np.atleast_1d(log_p, *parameters)
        parameters = tuple(arrays)
        low, high = (np.full(len(log_p), end, float) for end in self.support(*parameters))
        if self.inverse is None:
            high = self._upper_bound(high, lower, log_p, *parameters)
        below, above = _ranks_of_doubles(low), _ranks_of_doubles(high)
        for _ in range(64):
            middle = (below >> 1) + (above >> 1) + (below & above & 1)  # It can't overflow.
            enough = self._reaches(_doubles_of_ranks(middle), lower, log_p, *parameters)
            below = where(enough, below, middle)
            above = where(enough, middle, above)
        left, right = _doubles_of_ranks(below), _doubles_of_ranks(above)
        return where(left == low, left, right)


def _on_side(tail: Callable[..., Array], lower: bool) -> Callable[..., Array]:
    """One of the two tails, as a function of the point and the parameters."""
    return lambda x, *parameters: tail(x, lower, *parameters)


def _mirror_negatives(integers: Array) -> Array:
    """The bits of negative doubles run backwards as integers; this turns them round, and back."""
    return where(integers < 0, np.iinfo(np.int64).min - integers, integers)


def _ranks_of_doubles(x: Array) -> Array:
    """Integers in the order of the doubles, so that neighbouring doubles differ by 1."""
    return _mirror_negatives(x.view(np.int64))


def _doubles_of_ranks(ranks: Array) -> Array:
    """The inverse of `_ranks_of_doubles`."""
    return _mirror_negatives(ranks).view(float)
