"""What one pass finds out about the rows that a model uses."""

from dataclasses import dataclass
from itertools import accumulate
from typing import TypeAlias

import numpy as np
import pandas as pd

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError
from lmfit_r.design.frame import Frame
from lmfit_r.design.partitions.checksums import Checksums, checksums_of, merge_checksums
from lmfit_r.design.partitions.passes import rows_of, stack_tables
from lmfit_r.design.partitions.recipe import FrameMaker
from lmfit_r.values.vectors import Factor, array_of, example_rows, type_name

# The sample is for plots, and to tell where the residuals' quartiles lie.
SAMPLE = 100_000
_SAMPLED_CELLS = 2_000_000
_LEAST_SAMPLED = 2_000
_FIRST_ROWS = 10_000  # Most factors show every level in so many rows.

# For each variable, R's name for its type, and its levels.
TypesAndLevels: TypeAlias = dict[str, tuple[str, list[str]]]


@dataclass(frozen=True, eq=False)
class Tally:
    """Counts of some partitions' rows, and a random sample of those in use."""

    rows: int
    selected: int  # By the subset.
    count: int  # Of those, the complete ones: the rows used.
    weighted: int  # Of those, the ones with some weight.
    log_weights: float
    weight_range: tuple[float, float]
    # These tell whether two fits use the same rows, and whether they have the same response.
    position_sum: int
    response_hash: int
    checksums: Checksums
    types_and_levels: TypesAndLevels  # All partitions must agree on these.
    level_counts: dict[str, Array]
    # For each factor, the codes of the levels that occur, and a row of each.
    examples: dict[str, tuple[Array, pd.DataFrame]]
    # Each row gets a random key. The sample is every row whose key is at most the threshold.
    sample: pd.DataFrame
    sample_keys: Array
    key_threshold: float


def _sample_size(columns: int, partitions: int = 1) -> int:
    """A partition gives up to twice its share, since some have more rows than others."""
    whole = min(SAMPLE, max(_SAMPLED_CELLS // columns, _LEAST_SAMPLED))
    return min(whole, max(2 * whole // partitions, _LEAST_SAMPLED))


def _least_keys(count: int, most: int, seed: list[int]) -> tuple[Array, Array]:
    """The least of `count` uniform keys, and their rows, without drawing the others."""
    random = np.random.default_rng(seed)
    size = min(count, most)
    # Uniform order statistics are the partial sums of exponentials, over the sum of them all.
    partial_sums = random.exponential(size=size).cumsum()
    keys = partial_sums / (partial_sums[-1:] + random.gamma(count + 1 - size))
    return random.permutation(keys), np.sort(random.choice(count, size, replace=False))


def types_and_levels(maker: FrameMaker, frame: Frame) -> TypesAndLevels:
    """Each variable's type and levels. Without rows there are none: gaps alone have no type."""
    if frame.count == 0:
        return {}
    values = {label: frame.values[label] for label in maker.model_variables}
    return {
        label: (type_name(value), list(value.levels) if isinstance(value, Factor) else [])
        for label, value in values.items()
    }


def _row_of_each_level(factor: Factor, counts: Array) -> Array:
    rows = example_rows(factor.codes[:_FIRST_ROWS], len(factor.levels))
    if len(rows) == np.count_nonzero(counts):
        return rows
    return example_rows(factor.codes, len(factor.levels))


def _hash_in_any_order(values: Array) -> int:
    """The sum of the numbers' bits, to which rounding makes no difference."""
    without_minus_zero = np.ascontiguousarray(values + 0.0)
    return int(without_minus_zero.view(np.uint64).sum())


def tally_of(maker: FrameMaker, table: pd.DataFrame, frame: Frame, partitions: int) -> Tally:
    """The tally of one of so many partitions, given its raw frame."""
    names = maker.recipe.column_names()
    used, count = frame.rows.positions, frame.count

    def table_rows(frame_rows: Array) -> pd.DataFrame:
        return rows_of(table, names, frame_rows if used is None else used[frame_rows])

    types = types_and_levels(maker, frame)
    level_counts, examples = {}, {}
    for label in types:
        value = frame.values[label]
        if isinstance(value, Factor):
            level_counts[label] = np.bincount(value.codes, minlength=len(value.levels))
            rows = _row_of_each_level(value, level_counts[label])
            examples[label] = value.codes[rows], table_rows(rows)
    # Without weights, a single 1 gives the same sums and range as one for each row.
    weights = np.ones(min(count, 1)) if frame.weights is None else frame.weights
    response_hash = _hash_in_any_order(array_of(frame.values[maker.model_variables[0]]))
    keys, sampled = _least_keys(count, _sample_size(len(names), partitions), [count, response_hash])
    return Tally(
        rows=len(table),
        selected=count + frame.rows.omitted,
        count=count,
        weighted=count if frame.weights is None else int(np.count_nonzero(weights)),
        log_weights=float(np.log(weights[weights > 0]).sum()),
        weight_range=(weights.min(initial=np.inf), weights.max(initial=0.0)),
        position_sum=count * (count - 1) // 2 if used is None else int(used.sum()),
        response_hash=response_hash,
        checksums=checksums_of(maker, frame),
        types_and_levels=types,
        level_counts=level_counts,
        examples=examples,
        sample=table_rows(sampled),
        sample_keys=keys,
        key_threshold=1.0 if len(keys) == count else float(keys.max()),
    )


def _check_agreement(first: TypesAndLevels, other: TypesAndLevels) -> None:
    for label, (kind, levels) in first.items():
        other_kind, other_levels = other[label]
        if kind != other_kind:
            fault = f"is {kind} in one and {other_kind} in another"
        elif levels != other_levels:
            fault = "has other levels"
        else:
            continue
        raise DataError(
            f"the partitions disagree: `{label}` {fault}. Give the Dask DataFrame its true "
            "dtypes, with `.astype()` or `meta=`"
        )


def _merge_examples(parts: list[Tally], label: str) -> tuple[Array, pd.DataFrame]:
    codes, tables = zip(*(part.examples[label] for part in parts))
    distinct, rows = np.unique(np.concatenate(codes), return_index=True)
    return distinct, stack_tables(tables).take(rows)


def _merge_samples(parts: list[Tally]) -> tuple[pd.DataFrame, Array, float]:
    """One sample of the rows of them all, with its keys and its threshold."""
    keys = np.concatenate([part.sample_keys for part in parts])
    threshold = min(part.key_threshold for part in parts)
    most = _sample_size(parts[0].sample.shape[1])
    if len(keys) > most:
        threshold = min(threshold, np.partition(keys, most - 1)[most - 1])
    kept = np.flatnonzero(keys <= threshold)
    return stack_tables([part.sample for part in parts]).take(kept), keys[kept], threshold


def merge_tallies(parts: list[Tally]) -> Tally:
    """The tally of several partitions, in their order."""
    in_use = [part for part in parts if part.count > 0] or parts
    first = in_use[0]
    for part in in_use[1:]:
        _check_agreement(first.types_and_levels, part.types_and_levels)
    starts = accumulate((part.rows for part in parts), initial=0)
    lightest, heaviest = zip(*(part.weight_range for part in parts))
    sample, keys, threshold = _merge_samples(in_use)
    return Tally(
        rows=sum(part.rows for part in parts),
        selected=sum(part.selected for part in parts),
        count=sum(part.count for part in parts),
        weighted=sum(part.weighted for part in parts),
        log_weights=sum(part.log_weights for part in parts),
        weight_range=(min(lightest), max(heaviest)),
        position_sum=sum(
            part.position_sum + start * part.count for part, start in zip(parts, starts)
        ),
        response_hash=sum(part.response_hash for part in parts),
        checksums=merge_checksums([part.checksums for part in parts]),
        types_and_levels=first.types_and_levels,
        level_counts={
            label: np.sum([part.level_counts[label] for part in in_use], axis=0)
            for label in first.level_counts
        },
        examples={label: _merge_examples(in_use, label) for label in first.examples},
        sample=sample,
        sample_keys=keys,
        key_threshold=threshold,
    )
