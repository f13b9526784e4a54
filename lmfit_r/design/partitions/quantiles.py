"""Exact quantiles of values in partitions, in bounded memory.

A pass counts the values on either side of a bracket, and gathers those inside. If they are too
many it gathers every so many of them, which gives a much narrower bracket for the next pass.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from math import ceil, sqrt
from typing import Any, TypeAlias

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError

MOST_GATHERED = 2_000_000
_MARGIN = 4.0  # Standard errors on either side of a sample's quantile.
_MOST_PASSES = 64  # Each pass at least halves a bracket.

# Runs a task on the values of each partition, and merges the results.
Pass: TypeAlias = Callable[[Callable[[Array], Any], Callable[[list[Any]], Any]], Any]


@dataclass(frozen=True)
class _Bracket:
    """An interval that is thought to hold a wanted value."""

    low: float
    high: float
    inside: int  # About how many values lie strictly between them.

    @property
    def stride(self) -> int:
        """A pass gathers one of every so many values inside."""
        return max(ceil(self.inside / MOST_GATHERED), 1)


@dataclass(frozen=True, eq=False)
class _BracketCounts:
    """What some partitions hold in and around a bracket."""

    counts: Array  # Under the low end, up to it, under the high end, and up to it.
    gathered: list[Array]  # From each partition.
    least: float
    greatest: float


def _count_around(brackets: list[_Bracket], values: Array) -> list[_BracketCounts] | None:
    """What one partition's values give for each bracket."""
    if len(values) == 0:
        return None
    least, greatest = values.min(), values.max()
    results = []
    for bracket in brackets:
        low, high, stride = bracket.low, bracket.high, bracket.stride
        is_under = values < low
        within = values[np.flatnonzero(~is_under & (values <= high))]
        counts = np.array([0, np.sum(within == low), np.sum(within < high), len(within)])
        counts += np.count_nonzero(is_under)
        gathered = within[(within > low) & (within < high)]
        if stride > 1:
            gathered = np.sort(gathered)[stride - 1 :: stride].copy()
        results.append(_BracketCounts(counts, [gathered], least, greatest))
    return results


def _merge_counts(partitions: list[list[_BracketCounts]]) -> list[_BracketCounts]:
    return [
        _BracketCounts(
            counts=np.sum([part.counts for part in parts], axis=0),
            gathered=[values for part in parts for values in part.gathered],
            least=min(part.least for part in parts),
            greatest=max(part.greatest for part in parts),
        )
        for parts in zip(*partitions)
    ]


def _narrow(rank: int, count: int, bracket: _Bracket, found: _BracketCounts) -> float | _Bracket:
    """The value that has `rank` values before it, or else a narrower bracket for it."""
    under_low, up_to_low, under_high, up_to_high = found.counts.tolist()
    if rank == 0:
        return found.least
    if rank == count - 1:
        return found.greatest
    if rank < under_low:
        return _Bracket(found.least, bracket.low, under_low)
    if rank >= up_to_high:
        return _Bracket(bracket.high, found.greatest, count - up_to_high)
    if rank < up_to_low:
        return bracket.low
    if rank >= under_high:
        return bracket.high
    rank_inside = rank - up_to_low
    gathered = np.concatenate(found.gathered)
    if bracket.stride == 1:
        return float(np.partition(gathered, rank_inside)[rank_inside])
    # A gathered value stands for `stride` values, and each partition hides fewer than that.
    gathered.sort()
    partitions = len(found.gathered)
    last = rank_inside // bracket.stride
    first = last - partitions - 1
    low = gathered[first] if first >= 0 else bracket.low
    high = gathered[last] if last < len(gathered) else bracket.high
    inside = min((2 * partitions + 2) * bracket.stride, bracket.inside // 2)
    return _Bracket(float(low), float(high), inside)


def _guess_bracket(probability: float, count: int, sample: Array) -> _Bracket:
    """A bracket that very likely holds a quantile, from a sorted random sample."""
    if len(sample) == 0:
        return _Bracket(-np.inf, np.inf, count)
    margin = _MARGIN * sqrt(len(sample) * probability * (1 - probability)) + 1
    middle = probability * (len(sample) - 1)
    first = max(int(middle - margin), 0)
    last = min(ceil(middle + margin), len(sample) - 1)
    return _Bracket(sample[first], sample[last], count * (last - first) // len(sample))


def _order_statistics(run: Pass, count: int, brackets: dict[int, _Bracket]) -> dict[int, float]:
    """The value at each rank, given a first bracket for each."""
    values: dict[int, float] = {}
    for _ in range(_MOST_PASSES):
        if not brackets:
            return values
        distinct = list(set(brackets.values()))
        found = dict(zip(distinct, run(partial(_count_around, distinct), _merge_counts)))
        narrower = {}
        for rank, bracket in brackets.items():
            result = _narrow(rank, count, bracket, found[bracket])
            if isinstance(result, _Bracket):
                narrower[rank] = result
            else:
                values[rank] = result
        brackets = narrower
    raise DataError("the data change from one reading to the next")


def exact_quantiles(
    run: Pass, count: int, probabilities: Sequence[float] | Array, sample: Array | None = None
) -> Array:
    """R's type 7 quantiles of `count` values. A random `sample` of them spares a pass."""
    ordered = np.empty(0) if sample is None else np.sort(sample)
    places = [(count - 1) * probability for probability in probabilities]
    brackets = {}
    extreme_ranks = set()
    for probability, place in zip(probabilities, places):
        for rank in (int(place), ceil(place)):
            if 0 < rank < count - 1:
                brackets[rank] = _guess_bracket(probability, count, ordered)
            else:
                extreme_ranks.add(rank)
    # The least and the greatest come with any bracket, even an empty one.
    any_bracket = next(iter(brackets.values()), _Bracket(np.inf, np.inf, 0))
    values = _order_statistics(run, count, brackets | dict.fromkeys(extreme_ranks, any_bracket))
    quantiles = []
    for place in places:
        low, high, share = values[int(place)], values[ceil(place)], place % 1
        quantiles.append(low if low == high else (1 - share) * low + share * high)
    return np.array(quantiles)
