"""The model frame of a Dask DataFrame. It holds no rows, but knows how to make a pass over them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, held_warnings
from lmfit_r.base.numbers import NA
from lmfit_r.base.options import using_settings
from lmfit_r.design.columns import Design
from lmfit_r.design.frame import WEIGHTS, Extras, Frame, Rows
from lmfit_r.design.partitions.checksums import (
    Checksums,
    changed_data_error,
    check_unchanged,
    checksums_of,
    merge_checksums,
)
from lmfit_r.design.partitions.deferred_matrix import DeferredMatrix
from lmfit_r.design.partitions.first_pass import Job, survey
from lmfit_r.design.partitions.passes import DaskFrame, map_lazily, map_reduce, select_columns
from lmfit_r.design.partitions.recipe import FrameMaker
from lmfit_r.design.partitions.tally import Tally, types_and_levels
from lmfit_r.language.scope import Memory, Scope
from lmfit_r.language.terms import Terms
from lmfit_r.solver.matrix import ModelMatrix
from lmfit_r.values.dask_rows import UNREAD, Unread

T = TypeVar("T")


class _UnreadRows(Unread):
    """Stands in for a frame's `Rows`: it knows how many were omitted, but not which."""

    def __init__(self, omitted: int, has_subset: bool) -> None:
        self.omitted = omitted
        self.selected = UNREAD if has_subset else None


@dataclass(frozen=True, eq=False)
class Partitions:
    """The data that a model reads, and how each partition of them becomes a frame."""

    source: DaskFrame
    frame_maker: FrameMaker
    sample: pd.DataFrame
    tally: Tally

    def map_reduce(
        self, task: Callable[[Frame], T], merge: Callable[[list[T]], T], title: str
    ) -> T:
        """One pass, in which `task` gets the frame of each partition that has rows in use."""
        return self.map_reduce_with([], lambda frame, _: task(frame), merge, title)

    def map_reduce_with(
        self,
        more_columns: Sequence[str],
        task: Callable[[Frame, pd.DataFrame], T],
        merge: Callable[[list[T]], T],
        title: str,
    ) -> T:
        """The same, for a task that is also given the partition, with these further columns."""
        # The task is sent to the workers, so it must not refer to `self`, which holds the data.
        maker, fitted_types = self.frame_maker, self.tally.types_and_levels

        def checked_task(table: pd.DataFrame) -> tuple[T, Checksums] | None:
            if len(table) == 0:
                return None
            raw = maker.raw_frame(table)
            if raw.count == 0:
                return None
            if types_and_levels(maker, raw) != fitted_types:
                raise changed_data_error()
            return task(maker.settle_levels(raw), table), checksums_of(maker, raw)

        def checked_merge(parts: list[tuple[T, Checksums]]) -> tuple[T, Checksums]:
            results, checksums = zip(*parts)
            return merge(list(results)), merge_checksums(checksums)

        columns = select_columns(self.source, [*maker.recipe.column_names(), *more_columns])
        with using_settings(maker.recipe.options):
            merged = map_reduce(columns, checked_task, checked_merge, title)
        if merged is None:
            raise changed_data_error()
        result, checksums = merged
        check_unchanged(self.tally.checksums, checksums)
        return result

    def has_rows_of(self, other: "Partitions") -> bool:
        """Whether another model of the same data uses each of these rows. It takes a pass."""
        other_maker = other.frame_maker

        def same_rows(frame: Frame, table: pd.DataFrame) -> bool:
            other_rows = other_maker.raw_frame(table).rows
            return np.array_equal(_positions_used(frame.rows), _positions_used(other_rows))

        return self.map_reduce_with(other_maker.recipe.column_names(), same_rows, all, "Comparing")

    def map_lazily(self, task: Callable[[Frame], Any], like: pd.Series | pd.DataFrame) -> Any:
        """A Dask collection with a result for every row of the data, or NA if the fit has none.

        Dask can match a shorter one only by label, and labels repeat from file to file.
        """
        maker = self.frame_maker
        columns = select_columns(self.source, maker.recipe.column_names())
        with using_settings(maker.recipe.options):
            return map_lazily(columns, partial(_results_for_every_row, maker, task, like), like)

    def sample_frame(self) -> Frame:
        """The frame of a random sample of the rows used, or of all if they are few."""
        with held_warnings(), using_settings(self.frame_maker.recipe.options):
            return self.frame_maker.frame(self.sample)


def _positions_used(rows: Rows) -> Array:
    return np.arange(len(rows.source)) if rows.positions is None else rows.positions


def _results_for_every_row(
    maker: FrameMaker,
    task: Callable[[Frame], pd.Series | pd.DataFrame],
    like: pd.Series | pd.DataFrame,
    table: pd.DataFrame,
) -> pd.Series | pd.DataFrame:
    """A task's results for the rows of a partition that are in use, with NA for the others."""
    if len(table) == 0:
        return like.set_axis(table.index)
    with held_warnings(), np.errstate(all="ignore"):
        frame = maker.frame(table)
        results = task(replace(frame, rows=replace(frame.rows, padded=False)))
    if frame.rows.positions is None:
        return results
    by_position = results.set_axis(frame.rows.positions)
    return by_position.reindex(pd.RangeIndex(len(table)), fill_value=NA).set_axis(table.index)


@dataclass(eq=False)
class PartitionedFrame(Frame):
    """A frame whose `values`, `memory` and `rows` refuse to be read, but for `rows.omitted`."""

    tally: Tally
    examples: Frame  # A few rows that have every level in use.
    dask_name: str  # Two Dask DataFrames of the same name are the same data.
    attached_partitions: Partitions | None

    @property
    def schema(self) -> Frame:
        return self.examples

    @property
    def weights(self) -> Array | None:
        return UNREAD if WEIGHTS in self.examples.values else None

    @property
    def partitions(self) -> Partitions:
        """The way to the rows."""
        if self.attached_partitions is None:
            raise DataError(
                "a fit on a Dask DataFrame leaves its rows behind when it is pickled; "
                "refit, with `update(fit, data=...)`"
            )
        return self.attached_partitions

    def matrix(self, design: Design) -> ModelMatrix:
        return DeferredMatrix.of(design)

    def with_variables(self, terms: Terms, extras: Extras, outside: Mapping[str, Any]) -> Frame:
        """The frame of more variables of the same data."""
        wider, _, _ = partitioned_frame(self.partitions.source, terms, extras, self.scope(outside))
        if wider.tally.selected != self.tally.selected:
            raise changed_data_error()
        if wider.count == self.count:  # Otherwise the new variables have gaps.
            check_unchanged(self.tally.checksums, wider.tally.checksums)
        return wider

    def in_unit(self, unit: int) -> "PartitionedFrame":
        """The same variables, learnt again with their timestamps counted in this unit."""
        maker = self.partitions.frame_maker
        if unit == maker.recipe.time_unit:
            return self
        scope = self.scope({})
        scope.memory.time_unit = unit
        scope.memory.states = {}
        frame, _, _ = partitioned_frame(self.partitions.source, maker.terms, maker.extras, scope)
        return frame

    def scope(self, outside: Mapping[str, Any]) -> Scope:
        """A scope with the fit's own constants, functions, unit and sums, for more variables."""
        recipe = self.partitions.frame_maker.recipe
        memory = Memory(dict(recipe.constants), functions=dict(recipe.functions))
        memory.time_unit = recipe.time_unit
        memory.states = dict(recipe.states)
        return Scope(self.partitions.source._meta, outside, memory=memory)

    def has_rows_of(self, other: "PartitionedFrame") -> bool:
        """Whether two frames hold the same rows."""
        if self.tally.count != other.tally.count or self.tally.weighted != other.tally.weighted:
            return False
        if self.dask_name != other.dask_name:
            return self.has_response_of(other)
        if self.tally.position_sum == other.tally.position_sum:
            return True
        # A shuffle puts the rows in other places at each reading, so they must be read together.
        return self.partitions.has_rows_of(other.partitions)

    def has_response_of(self, other: "PartitionedFrame") -> bool:
        """Whether two frames have the same response, in any order."""
        return (self.tally.response_hash - other.tally.response_hash) % 2**64 == 0

    def __deepcopy__(self, memo: dict[int, object]) -> "PartitionedFrame":
        return self

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "attached_partitions": None}  # Dask's graph may hold the whole table.


def partitioned_frame(
    source: DaskFrame, terms: Terms, extras: Extras, scope: Scope, job: Job | None = None
) -> tuple[PartitionedFrame, Design | None, Any]:
    """The frame of a Dask DataFrame; and the design and the result of a job, if there is one."""
    source = source.copy()  # The caller may yet assign to its columns.
    found = survey(source, terms, extras, scope, job)
    # A frame may be pickled, so its tally leaves out the rows.
    tally = replace(found.tally, examples={}, sample_keys=UNREAD, sample=UNREAD)
    frame = PartitionedFrame(
        UNREAD,
        _UnreadRows(tally.selected - tally.count, has_subset=bool(extras.subset)),  # type: ignore[arg-type]
        tally.count,
        UNREAD,
        tally=tally,
        examples=found.examples,
        dask_name=source._name,
        attached_partitions=Partitions(source, found.frame_maker, found.tally.sample, tally),
    )
    return frame, found.design, found.job_result
