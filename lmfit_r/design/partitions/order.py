"""Exact quantiles of values in partitions, in bounded memory.

A pass counts the values on either side of a bracket, and gathers those inside. If they are too
many it gathers every so many of them, which gives a much narrower bracket for the next pass.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import ceil, sqrt
from typing import Any

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError

MOST_GATHERED = 2_000_000
_MARGIN = 4.0  # Standard errors on either side of a sample's quantile.

# Runs a task on the values of each partition, and merges the results.
Pass = Callable[[Callable[[Array], Any], Callable[[list[Any]], Any]], Any]


@dataclass(frozen=True)
class _Bracket:
    low: float
    high: float
    inside: int  # About how many values lie strictly between them.

    @property
    def stride(self) -> int:
        return max(ceil(self.inside / MOST_GATHERED), 1)


@dataclass(frozen=True, eq=False)
class _Found:
    counts: Array  # Under the low end, up to it, under the high end, and up to it.
    gathered: list[Array]
    least: float
    greatest: float


def _search(values: Array, brackets: list[_Bracket]) -> list[_Found] | None:
    if not len(values):
        return None
    found, ends = [], (values.min(), values.max())
    for bracket in brackets:
        low, high, stride = bracket.low, bracket.high, bracket.stride
        under = values < low
        held = values[np.flatnonzero(~under & (values <= high))]
        inside = held[(held > low) & (held < high)]
        counts = np.array([0, np.sum(held == low), np.sum(held < high), len(held)])
        thinned = inside if stride == 1 else np.sort(inside)[stride - 1 :: stride].copy()
        found.append(_Found(counts + np.count_nonzero(under), [thinned], *ends))
    return found


def _merged(parts: list[list[_Found]]) -> list[_Found]:
    return [
        _Found(
            np.sum([one.counts for one in same], axis=0),
            [array for one in same for array in one.gathered],
            min(one.least for one in same),
            max(one.greatest for one in same),
        )
        for same in zip(*parts)
    ]


def _narrowed(rank: int, count: int, bracket: _Bracket, found: _Found) -> float | _Bracket:
    """The value that has `rank` values before it, or a narrower bracket for it."""
    under, up_to_low, under_high, up_to_high = found.counts.tolist()
    if rank in (0, count - 1):
        return found.greatest if rank else found.least
    if rank < under:
        return _Bracket(found.least, bracket.low, under)
    if rank >= up_to_high:
        return _Bracket(bracket.high, found.greatest, count - up_to_high)
    if not up_to_low <= rank < under_high:
        return bracket.low if rank < up_to_low else bracket.high
    place, stride, gathered = rank - up_to_low, bracket.stride, np.concatenate(found.gathered)
    if stride == 1:
        return float(np.partition(gathered, place)[place])
    # A gathered value stands for `stride` values, and each partition hides fewer than that.
    gathered.sort()
    first, last = place // stride - len(found.gathered) - 1, place // stride
    low = gathered[first] if first >= 0 else bracket.low
    high = gathered[last] if last < len(gathered) else bracket.high
    inside = min((2 * len(found.gathered) + 2) * stride, bracket.inside // 2)
    return _Bracket(float(low), float(high), inside)


def _guessed(probability: float, count: int, sample: Array) -> _Bracket:
    if not len(sample):
        return _Bracket(-np.inf, np.inf, count)
    reach = _MARGIN * sqrt(len(sample) * probability * (1 - probability)) + 1
    middle = probability * (len(sample) - 1)
    first, last = max(int(middle - reach), 0), min(ceil(middle + reach), len(sample) - 1)
    return _Bracket(sample[first], sample[last], count * (last - first) // len(sample))


def exact_quantiles(
    run: Pass, count: int, probabilities: Sequence[float] | Array, sample: Array | None = None
) -> Array:
    """R's type 7 quantiles of `count` values. A random `sample` of them spares a pass."""
    ordered = np.empty(0) if sample is None else np.sort(sample)
    places = [divmod((count - 1) * probability, 1) for probability in probabilities]
    known: dict[int, Any] = {}
    # The least and the greatest come with any bracket, so theirs can be an empty one.
    for probability, (below, share) in zip(probabilities, places):
        for rank in {int(below), int(below) + (share > 0)}:
            inner = 0 < rank < count - 1
            known[rank] = _guessed(probability, count, ordered) if inner else None
    spare = next(filter(None, known.values()), _Bracket(np.inf, np.inf, 0))
    known = {rank: bracket or spare for rank, bracket in known.items()}
    for _ in range(64):  # Each pass at least halves a bracket.
        brackets = list({own for own in known.values() if isinstance(own, _Bracket)})
        if not brackets:
            break
        found = dict(zip(brackets, run(lambda x, own=brackets: _search(x, own), _merged)))  # type: ignore[misc]
        for rank, own in known.items():
            if isinstance(own, _Bracket):
                known[rank] = _narrowed(rank, count, own, found[own])
    else:
        raise DataError("the data change from one reading to the next")
    pairs = [(known[int(x)], known[int(x) + (share > 0)], share) for x, share in places]
    return np.array([a if a == b else (1 - share) * a + share * b for a, b, share in pairs])
