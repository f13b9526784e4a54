"""The model frame and the model matrix of a Dask DataFrame. Neither holds the rows."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, LmfitError, held_warnings, warn
from lmfit_r.base.numbers import NA
from lmfit_r.base.options import using_settings
from lmfit_r.design.columns import ContrastChoices, Design, build_design
from lmfit_r.design.frame import WEIGHTS, Extras, Frame, Rows, as_predictor, check_text
from lmfit_r.design.partitions.checksums import (
    Checksums,
    changed,
    check_unchanged,
    checksums_of,
    merged_checksums,
)
from lmfit_r.design.partitions.learning import analysis_of, learnt
from lmfit_r.design.partitions.passes import lazily, projected, reduced, stacked
from lmfit_r.design.partitions.recipe import Framer
from lmfit_r.design.partitions.tally import Tally, kinds_of, merged_tallies, tally_of
from lmfit_r.design.subsets import SUBSET
from lmfit_r.language.scope import Memory, Scope
from lmfit_r.language.terms import Terms
from lmfit_r.solve.matrix import ModelMatrix, ones
from lmfit_r.values.partitioned import UNREAD, Unread
from lmfit_r.values.vectors import Factor, drop_unused, length

T = TypeVar("T")

# A wider model waits until its levels are settled, rather than risk doing its work twice.
_MOST_HOPEFUL_COLUMNS = 300


class Columns(Unread):
    """Columns of some designs (None is an intercept), which make a matrix in each partition."""

    def __init__(self, parts: list[tuple[Design | None, Array]]) -> None:
        self.parts, self.width = parts, sum(len(columns) for _, columns in parts)

    @classmethod
    def of(cls, design: Design | None) -> Any:
        """All the columns of a design."""
        return cls([(design, np.arange(1 if design is None else len(design.names)))])

    def select(self, columns: Array) -> "Columns":
        """Some of the columns, in their present order."""
        ends = np.cumsum([len(own) for _, own in self.parts])
        masks = np.split(np.isin(np.arange(self.width), columns), ends[:-1])
        return Columns([(design, own[mask]) for (design, own), mask in zip(self.parts, masks)])

    def beside(self, other: "Columns") -> "Columns":
        """These columns, and then those."""
        return Columns([*self.parts, *other.parts])

    def on(self, frame: Frame) -> ModelMatrix:
        """The matrix of one partition."""
        matrices = []
        for design, columns in self.parts:
            whole = ones(frame.count) if design is None else frame.matrix(design)
            matrices.append(whole if len(columns) == whole.width else whole.select(columns))
        return reduce(ModelMatrix.beside, matrices)


class _Rows(Unread):
    def __init__(self, omitted: int, subset: bool) -> None:
        self.omitted, self.selected = omitted, UNREAD if subset else None


@dataclass(frozen=True, eq=False)
class Partitions:
    """The columns that a model reads, and how each partition of them becomes a frame."""

    source: Any
    framer: Framer
    sample: pd.DataFrame
    tally: Tally

    def reduced(self, task: Callable[[Frame], T], merge: Callable[[list[T]], T], title: str) -> T:
        """One pass, over the partitions that have some rows in use."""
        return self.reduced_beside([], lambda frame, _: task(frame), merge, title)

    def reduced_beside(
        self,
        names: Sequence[str],
        task: Callable[[Frame, pd.DataFrame], T],
        merge: Callable[[list[T]], T],
        title: str,
    ) -> T:
        """The same, for a task that is also given the partition, with these further columns."""
        framer, kinds = self.framer, self.tally.kinds

        def on_table(table: pd.DataFrame) -> tuple[T, Checksums] | None:
            if not len(table) or not (uncoded := framer.uncoded(table)).count:
                return None
            if kinds_of(framer, uncoded) != kinds:
                raise changed()
            return task(framer.finished(uncoded), table), checksums_of(framer, uncoded)

        def merged(parts: list[tuple[T, Checksums]]) -> tuple[T, Checksums]:
            results, checksums = map(list, zip(*parts))
            return merge(results), merged_checksums(checksums)

        columns = projected(self.source, [*framer.recipe.names(), *names])
        with using_settings(framer.recipe.options):
            found = reduced(columns, on_table, merged, title)
        if found is None:
            raise changed()
        check_unchanged(self.tally.checksums, found[1])
        return found[0]

    def has_rows_of(self, other: "Partitions") -> bool:
        """Whether another model of the same data uses each of these rows. It takes a pass."""
        framer = other.framer

        def same(frame: Frame, table: pd.DataFrame) -> bool:
            mine, theirs = frame.rows.positions, framer.uncoded(table).rows.positions
            every = np.arange(len(table))
            mine, theirs = (every if places is None else places for places in (mine, theirs))
            return np.array_equal(mine, theirs)

        return self.reduced_beside(framer.recipe.names(), same, all, "Comparing")

    def lazily(self, task: Callable[[Frame], Any], like: pd.Series | pd.DataFrame) -> Any:
        """A Dask collection with a result for every row of the data, or NA if the fit has none.

        Dask can match a shorter one only by label, and labels repeat from file to file.
        """
        framer = self.framer

        def on_frame(table: pd.DataFrame) -> Any:
            if not len(table):
                return like.set_axis(table.index)
            with held_warnings(), np.errstate(all="ignore"):
                frame = framer(table)
                unpadded = replace(frame, rows=replace(frame.rows, padded=False))
                return _with_every_row(task(unpadded), frame.rows)

        with using_settings(framer.recipe.options):
            return lazily(self.columns, on_frame, like)

    @property
    def columns(self) -> Any:
        """The Dask DataFrame of the columns used."""
        return projected(self.source, self.framer.recipe.names())

    def sampled(self) -> Frame:
        """The frame of a random sample of the rows used, or of all if they are few."""
        with held_warnings(), using_settings(self.framer.recipe.options):
            return self.framer(self.sample)


def _with_every_row(result: pd.Series | pd.DataFrame, rows: Rows) -> pd.Series | pd.DataFrame:
    """A partition's results for the rows in use, with NA for the rows between them."""
    if rows.positions is None:
        return result
    every_position = pd.RangeIndex(len(rows.source))
    padded = result.set_axis(rows.positions).reindex(every_position, fill_value=NA)
    return padded.set_axis(rows.source)


@dataclass(frozen=True, eq=False)
class PartitionedFrame(Frame):
    """A frame whose `values`, `memory` and `rows` refuse to be read, but for `rows.omitted`."""

    tally: Tally
    examples: Frame
    origin: str  # Dask's name for the data.
    live: Partitions | None

    @property
    def schema(self) -> Frame:
        return self.examples

    @property
    def weights(self) -> Array | None:
        return UNREAD if WEIGHTS in self.examples.values else None

    @property
    def partitions(self) -> Partitions:
        """The way to the rows."""
        if self.live is None:
            raise DataError(
                "a fit on a Dask DataFrame leaves its rows behind when it is pickled; "
                "refit, with `update(fit, data=...)`"
            )
        return self.live

    def matrix(self, design: Design) -> ModelMatrix:
        return Columns.of(design)

    def with_variables(self, terms: Terms, extras: Extras, outside: Mapping[str, Any]) -> Frame:
        """The frame of more variables of the same data."""
        wider = surveyed(self.partitions.source, terms, extras, self.scope(outside))[0]
        if wider.tally.selected != self.tally.selected:
            raise changed()
        if wider.count == self.count:  # Otherwise the new variables have gaps.
            check_unchanged(self.tally.checksums, wider.tally.checksums)
        return wider

    def in_unit(self, unit: int) -> "PartitionedFrame":
        """The same variables, learnt again with their midnights in this unit."""
        framer, scope = self.partitions.framer, self.scope({})
        if unit == framer.recipe.time_unit:
            return self
        scope.memory.time_unit, scope.memory.states = unit, {}
        return surveyed(self.partitions.source, framer.terms, framer.extras, scope)[0]

    def scope(self, outside: Mapping[str, Any]) -> Scope:
        """A scope with the fit's own constants, functions, unit and sums, for more variables."""
        recipe = self.partitions.framer.recipe
        memory = Memory(dict(recipe.constants), functions=dict(recipe.functions))
        memory.time_unit, memory.states = recipe.time_unit, dict(recipe.states)
        return Scope(self.partitions.source._meta, outside, memory=memory)

    def has_rows_of(self, other: "PartitionedFrame") -> bool:
        """Whether two frames hold the same rows."""
        mine, theirs = self.tally, other.tally
        if (mine.count, mine.weighted) != (theirs.count, theirs.weighted):
            return False
        if self.origin != other.origin:
            return self.has_response_of(other)
        # A shuffle puts the rows in other places at each reading, so they must be read together.
        return mine.places == theirs.places or self.partitions.has_rows_of(other.partitions)

    def has_response_of(self, other: "PartitionedFrame") -> bool:
        """Whether two frames have the same response, in any order."""
        return (self.tally.digest - other.tally.digest) % 2**64 == 0

    def __deepcopy__(self, memo: dict[int, object]) -> "PartitionedFrame":
        return self

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "live": None}  # Dask's graph may hold the whole table.


@dataclass(frozen=True, eq=False)
class Job:
    """Work on each partition that can share the pass in which the rows are counted."""

    contrasts: ContrastChoices
    task: Callable[[Frame, Design], Any]
    merge: Callable[[list[Any]], Any]


@dataclass(frozen=True, eq=False)
class _Survey:
    tally: Tally
    results: list[Any] | None  # The job's, merged; None if any partition put it off.
    warnings: list[str]


def _survey(
    framer: Framer, job: Job | None, settled: bool, partitions: int, table: pd.DataFrame
) -> _Survey | None:
    if not len(table):
        return None
    results: list[Any] | None = []
    with held_warnings() as warnings:
        uncoded = framer.uncoded(table)
        frame = framer.finished(uncoded)
        try:
            if job and frame.count:
                with held_warnings():
                    design = build_design(framer.terms, frame.values, job.contrasts)
                wide = len(design.names) > _MOST_HOPEFUL_COLUMNS and design.levels
                results = None if wide and not settled else [job.task(frame, design)]
        except LmfitError:
            if settled:
                raise
            results = None  # Levels that no row uses may be to blame, or text that is spoilt.
    return _Survey(tally_of(framer, table, uncoded, partitions), results, warnings)


def _merged(job: Job | None, parts: list[_Survey]) -> _Survey:
    results = None
    if all(part.results is not None for part in parts):
        results = [result for part in parts for result in part.results or ()]
        results = [job.merge(results)] if job and results else []
    warnings = list(dict.fromkeys(message for part in parts for message in part.warnings))
    return _Survey(merged_tallies([part.tally for part in parts]), results, warnings)


def _check_some_rows(survey: _Survey | None) -> _Survey:
    if survey is None:
        raise DataError("the data have no rows")
    if not survey.tally.count:
        raise DataError(
            "no rows are complete" if survey.tally.selected else "`subset` leaves no rows"
        )
    if not survey.tally.weighted:
        raise DataError("every weight is zero, so there is nothing to fit")
    return survey


def _examples(framer: Framer, tally: Tally) -> pd.DataFrame:
    """Rows with every level in use; more than any constant has, lest it pass for a column."""
    rows = stacked([tally.sample[:2], *(table for _, table in tally.examples.values())])
    longest = max(map(length, framer.recipe.constants.values()), default=1)
    return rows.take(np.arange(max(len(rows), longest + 1)) % len(rows))


def _used_levels(framer: Framer, tally: Tally, examples: Frame) -> dict[str, Any]:
    """The levels of each factor that loses some, after the checks of an in-memory frame."""
    levels = {}
    for label, counts in tally.counts.items():
        value = examples.values[label]
        assert isinstance(value, Factor)
        check_text(label, value, examples.rows, counts)
        plain = replace(value, text=False)
        predictor = label != framer.terms.response
        used = as_predictor(label, plain, examples.rows) if predictor else drop_unused(plain)
        if len(used.levels) < len(value.levels):
            levels[label] = used.levels
    return levels


def surveyed(
    source: Any, terms: Terms, extras: Extras, scope: Scope, job: Job | None = None
) -> tuple[PartitionedFrame, Design | None, Any]:
    """The frame of a Dask DataFrame; and the design and the result of a job, if there is one.

    The job is first tried on all the levels that there are, and again only if some go unused.
    """
    source = source.copy()  # The caller may yet assign to its columns.
    nodes = extras.beside(terms) | ({SUBSET: extras.subset} if extras.subset else {})
    coded = (terms.response, *terms.predictors)
    framer = Framer(terms, extras, learnt(source, nodes, coded, scope))  # type: ignore[arg-type]
    columns = projected(source, framer.recipe.names())

    def run(settled: bool) -> _Survey:
        task = partial(_survey, framer, job, settled, columns.optimize().npartitions)
        return _check_some_rows(reduced(columns, task, partial(_merged, job), "Fitting"))

    survey = run(settled=False)
    tally = survey.tally
    with held_warnings(), np.errstate(all="ignore"):
        uncoded = framer.uncoded(_examples(framer, tally))
        for node in nodes.values():
            learnt_scope = Scope(None, {}, memory=uncoded.memory.copy())
            analysis_of(source, scope).check_recycling(node, learnt_scope)
    uncoded.memory.from_env = set(scope.memory.from_env)
    levels = _used_levels(framer, tally, uncoded)
    framer = framer.using(levels)
    examples = framer.finished(uncoded)
    design = build_design(terms, examples.values, job.contrasts) if job else None
    if job and (levels or survey.results is None):
        survey = run(settled=True)
        check_unchanged(tally.checksums, survey.tally.checksums)
    for message in survey.warnings:
        warn(message)
    counts = replace(tally, examples={}, keys=UNREAD, sample=UNREAD)
    frame = PartitionedFrame(
        UNREAD,
        _Rows(tally.selected - tally.count, SUBSET in nodes),  # type: ignore[arg-type]
        tally.count,
        UNREAD,
        counts,
        examples,
        source._name,
        Partitions(source, framer, tally.sample, counts),
    )
    return frame, design, survey.results[0] if survey.results else None
