"""What one pass finds out about the rows that a model uses."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError
from lmfit_r.design.frame import Frame
from lmfit_r.design.partitions.checksums import Checksums, checksums_of, merged_checksums
from lmfit_r.design.partitions.passes import rows_of, stacked
from lmfit_r.design.partitions.recipe import Framer
from lmfit_r.values.vectors import Factor, array_of, one_of_each, type_name

# The sample is for plots, and to tell where the residuals' quartiles lie.
SAMPLE = 100_000
_SAMPLED_CELLS = 2_000_000
_LEAST_SAMPLED = 2_000
_EARLY = 10_000  # Most factors show every level in so many rows.
_ADDED = ("rows", "selected", "count", "weighted", "log_weights", "digest")


@dataclass(frozen=True, eq=False)
class Tally:
    """Counts of some partitions' rows."""

    rows: int
    selected: int  # By the subset.
    count: int  # Of those, the complete ones: the rows used.
    weighted: int  # Of those, the ones with some weight.
    log_weights: float
    weight_range: tuple[float, float]
    places: int  # The sum of the used rows' positions, to tell whether two fits have the same.
    digest: int  # The same for the response, in any order.
    checksums: Checksums
    kinds: dict[str, Any]  # Each variable's type and levels, on which all partitions must agree.
    counts: dict[str, Array]  # Of each level of each factor.
    examples: dict[str, tuple[Array, pd.DataFrame]]  # Those levels that occur, and a row of each.
    keys: Array  # The rows with the least random keys are a simple random sample.
    sample: pd.DataFrame
    reach: float  # Every row with a key up to this is in the sample.


def _sample_size(columns: int, partitions: int = 1) -> int:
    """A partition gives up to twice its share, since some have more rows than others."""
    whole = min(SAMPLE, max(_SAMPLED_CELLS // columns, _LEAST_SAMPLED))
    return min(whole, max(2 * whole // partitions, _LEAST_SAMPLED))


def _sampled(count: int, most: int, seed: list[int]) -> tuple[Array, Array]:
    """The least of `count` uniform keys, and their rows, without drawing the others."""
    random, size = np.random.default_rng(seed), min(count, most)
    steps = random.exponential(size=size).cumsum()
    keys = steps / (steps[-1:] + random.gamma(count + 1 - size))
    return random.permutation(keys), np.sort(random.choice(count, size, replace=False))


def kinds_of(framer: Framer, frame: Frame) -> dict[str, Any]:
    """Each variable's type and levels. Without rows there are none: gaps alone have no type."""
    values = {label: frame.values[label] for label in framer.coded if frame.count}
    return {x: (type_name(own), list(getattr(own, "levels", ()))) for x, own in values.items()}


def tally_of(framer: Framer, table: pd.DataFrame, frame: Frame, partitions: int) -> Tally:
    """The tally of one of so many partitions, given its frame."""
    names, used, count = framer.recipe.names(), frame.rows.positions, frame.count

    def rows(places: Array) -> pd.DataFrame:
        return rows_of(table, names, places if used is None else used[places])

    weights = np.ones(min(count, 1)) if frame.weights is None else frame.weights
    response = array_of(frame.values[framer.coded[0]]) + 0.0
    digest = int(np.ascontiguousarray(response).view(np.uint64).sum())
    kinds, counts, examples = kinds_of(framer, frame), {}, {}
    for label in kinds:
        value = frame.values[label]
        if isinstance(value, Factor):
            counts[label] = np.bincount(value.codes, minlength=len(value.levels))
            early = one_of_each(value.codes[:_EARLY], len(value.levels))
            enough = len(early) == np.count_nonzero(counts[label])
            places = early if enough else one_of_each(value.codes, len(value.levels))
            examples[label] = value.codes[places], rows(places)
    keys, places = _sampled(count, _sample_size(len(names), partitions), [count, digest])
    return Tally(
        len(table),
        count + frame.rows.omitted,
        count,
        count if frame.weights is None else int(np.count_nonzero(weights)),
        float(np.log(weights[weights > 0]).sum()),
        (weights.min(initial=np.inf), weights.max(initial=0.0)),
        count * (count - 1) // 2 if used is None else int(used.sum()),
        digest,
        checksums_of(framer, frame),
        kinds,
        counts,
        examples,
        keys,
        rows(places),
        1.0 if len(keys) == count else float(keys.max()),
    )


def _check_alike(first: Tally, other: Tally) -> None:
    for label, (kind, levels) in first.kinds.items():
        own, own_levels = other.kinds[label]
        if kind != own or levels != own_levels:
            fault = f"is {kind} in one and {own} in another" if kind != own else "has other levels"
            raise DataError(
                f"the partitions disagree: `{label}` {fault}. Give the Dask DataFrame its true "
                "dtypes, with `.astype()` or `meta=`"
            )


def merged_tallies(parts: list[Tally]) -> Tally:
    """The tally of several partitions, in their order."""
    first, *others = used = [part for part in parts if part.count] or parts
    for part in others:
        _check_alike(first, part)
    starts = np.cumsum([0, *(part.rows for part in parts)]).tolist()
    examples = {}
    for label in first.examples:
        codes, tables = zip(*(part.examples[label] for part in used))
        found, places = np.unique(np.concatenate(codes), return_index=True)
        examples[label] = found, stacked(tables).take(places)
    keys = np.concatenate([part.keys for part in parts])
    reach, most = min(part.reach for part in parts), _sample_size(parts[0].sample.shape[1])
    if len(keys) > most:
        reach = min(reach, np.partition(keys, most - 1)[most - 1])
    chosen = np.flatnonzero(keys <= reach)
    lows, highs = zip(*(part.weight_range for part in parts))
    added: dict[str, Any] = {x: sum(getattr(part, x) for part in parts) for x in _ADDED}
    return replace(
        first,
        **added,
        weight_range=(min(lows), max(highs)),
        places=sum(part.places + start * part.count for part, start in zip(parts, starts)),
        checksums=merged_checksums([part.checksums for part in parts]),
        counts={x: np.sum([part.counts[x] for part in used], axis=0) for x in first.counts},
        examples=examples,
        keys=keys[chosen],
        reach=reach,
        sample=stacked([part.sample for part in used]).take(chosen),
    )
