"""The reference grid of a fit in partitions, which learns its levels and means in a pass."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base import limits
from lmfit_r.base.arrays import Array
from lmfit_r.core.abilities import HasDesign
from lmfit_r.core.partitioned import InPartitions
from lmfit_r.core.reference_grid import ReferenceGrid
from lmfit_r.design.frame import OFFSET, Frame
from lmfit_r.values.dask_rows import needs_rows
from lmfit_r.values.long_integers import exact_of
from lmfit_r.values.vectors import (
    Factor,
    Value,
    array_of,
    check_levels,
    codes_in_levels,
    drop_unused,
    with_array,
)

_FEW = 100  # The first pass keeps at least this many distinct values of each input.


@dataclass(frozen=True, eq=False)
class _InputSummary:
    """What a grid needs to know of one input, on the rows used."""

    distinct: Array  # Labels or numbers: all of them, or else more than were asked for.
    total: float
    count: int
    low: float
    high: float


def _input(frame: Frame, name: str) -> Value:
    """An input, or the offset argument, on a partition's rows in use."""
    return frame.values[name] if name == OFFSET else frame.rows.of(frame.memory.inputs[name])


def _summarise_inputs(names: Sequence[str], most: int, frame: Frame) -> list[_InputSummary]:
    found = []
    for name in names:
        value = _input(frame, name)
        if isinstance(value, Factor):
            found.append(_InputSummary(np.array(drop_unused(value).levels, object), 0, 0, 0, 0))
            continue
        x = np.asarray(array_of(value))
        distinct = pd.unique(x[: 10 * most])  # The first rows usually show that there are many.
        if len(distinct) <= most:
            distinct = pd.unique(x)
        distinct = distinct[: most + 1]
        ends = np.fmin.reduce(x), np.fmax.reduce(x)
        found.append(_InputSummary(distinct, np.nansum(x), int(np.sum(~np.isnan(x))), *ends))
    return found


def _merge_summaries(most: int, parts: list[list[_InputSummary]]) -> list[_InputSummary]:
    merged = []
    for same in zip(*parts):
        distinct, totals, counts, lows, highs = zip(*(vars(one).values() for one in same))
        pooled = pd.unique(np.concatenate(distinct))
        if pooled.dtype != object:  # Every label is kept, but only so many numbers.
            pooled = pooled[: most + 1]
        ends = np.fmin.reduce(lows), np.fmax.reduce(highs)
        merged.append(_InputSummary(pooled, sum(totals), sum(counts), *ends))
    return merged


def _cells(groups: dict[str, tuple[Factor, Value]], fit: HasDesign) -> pd.Series:
    """The weight in each combination of places among the levels."""
    keys = [np.zeros(fit.frame.count, np.int8)]
    for name, (coded, levels) in groups.items():
        value = _input(fit.frame, name)
        if isinstance(value, Factor):
            keys.append(codes_in_levels(value, value.levels, coded.levels))
        else:
            places = np.searchsorted(array_of(levels), array_of(value), side="left")
            keys.append(np.where(np.isnan(array_of(value)), -1, places))
    weights = np.ones(len(keys[0])) if fit.case_weights is None else fit.case_weights
    return pd.Series(weights).groupby(keys).sum()


def _merge_cells(parts: list[pd.Series]) -> pd.Series:
    return pd.concat(parts).groupby(level=list(range(parts[0].index.nlevels))).sum()


class PartitionedGrid(ReferenceGrid):
    """Its `values` hold each input's distinct values, or for a continuous one only some."""

    model: InPartitions
    reads_partitions = True

    def __init__(self, model: InPartitions) -> None:
        super().__init__(model)
        self._most = max(_FEW, *map(len, model.design.levels.values()), 0)
        self._summaries: dict[str, _InputSummary] = {}
        names = list(self.values)
        if OFFSET in model.frame.schema.values:
            names.append(OFFSET)
        self._learn(names, self._most)

    def _learn(self, names: list[str], most: int) -> None:
        """Summarise some inputs in one pass, and put their distinct values in `values`."""
        task, merge = partial(_summarise_inputs, names, most), partial(_merge_summaries, most)
        self._summaries |= zip(
            names, self.model.frame.partitions.map_reduce(task, merge, "Reading")
        )
        for name in self.values.keys() & names:
            value, distinct = self.values[name], self._summaries[name].distinct
            if not isinstance(value, Factor):
                if exact_of(value) is not None:
                    needs_rows(f"a grid of `{name}`, whose integers are so long,")
                self.values[name] = with_array(value, distinct)
            else:
                levels = distinct.tolist() if value.text else value.levels
                self.values[name] = replace(
                    value, codes=pd.Index(levels).get_indexer(pd.Index(distinct)), levels=levels
                )

    def groups(self, name: str) -> tuple[Factor, Value]:
        many = self._summaries[name].count and len(self._summaries[name].distinct) > self._most
        if many and name not in self._groups:
            self._learn([name], limits.LEVELS)
            check_levels(len(self._summaries[name].distinct))
        return super().groups(name)

    def mean(self, name: str) -> Value:
        summary = self._summaries[name]
        return with_array(self.values[name], np.array([summary.total / summary.count]))

    def reduced(self, name: str, function: Callable[[Any], object]) -> object:
        needs_rows("a function of each covariate")

    def span(self, name: str) -> tuple[float, float]:
        return float(self._summaries[name].low), float(self._summaries[name].high)

    def mean_offset(self) -> float:
        summary = self._summaries.get(OFFSET)
        return 0.0 if summary is None else float(summary.total / summary.count)

    def cells(self, names: Sequence[str]) -> tuple[Array, Array]:
        task = partial(_cells, {name: self.groups(name) for name in names})
        totals = self.model.reduced(task, _merge_cells, "Counting")
        return totals.index.to_frame().to_numpy(np.intp).T[1:], totals.to_numpy()


def grid_of(model: HasDesign) -> ReferenceGrid:
    """The reference grid of a fit, wherever its rows are."""
    return PartitionedGrid(model) if isinstance(model, InPartitions) else ReferenceGrid(model)
