"""The first pass of a fit, which counts the rows, finds the levels in use and does a first job."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.errors import DataError, LmfitError, held_warnings, warn
from lmfit_r.design.columns import ContrastChoices, Design, build_design
from lmfit_r.design.frame import Extras, Frame, as_predictor, check_text
from lmfit_r.design.partitions.checksums import check_unchanged
from lmfit_r.design.partitions.learning import analysis_of, learn_recipe
from lmfit_r.design.partitions.passes import DaskFrame, map_reduce, select_columns, stack_tables
from lmfit_r.design.partitions.recipe import FrameMaker
from lmfit_r.design.partitions.tally import Tally, merge_tallies, tally_of
from lmfit_r.design.subset_argument import SUBSET
from lmfit_r.language.scope import Scope
from lmfit_r.language.terms import Terms
from lmfit_r.values.vectors import Factor, drop_unused, length

# A wider model waits until its levels are settled, rather than risk doing its work twice.
_MOST_COLUMNS_TRIED_EARLY = 300


@dataclass(frozen=True, eq=False)
class Job:
    """Work on each partition that can share the pass in which the rows are counted."""

    contrasts: ContrastChoices
    task: Callable[[Frame, Design], Any]
    merge: Callable[[list[Any]], Any]


@dataclass(frozen=True, eq=False)
class FirstPass:
    """What the first pass finds. There is a design and a result only if there was a job."""

    tally: Tally
    frame_maker: FrameMaker
    examples: Frame
    design: Design | None
    job_result: Any


@dataclass(frozen=True, eq=False)
class _PassResult:
    """What one pass gives for some partitions."""

    tally: Tally
    job_results: list[Any]  # There is at most one, and none if no rows are in use.
    job_postponed: bool
    warnings: list[str]


def _try_job(job: Job, terms: Terms, frame: Frame, levels_settled: bool) -> list[Any] | None:
    """The job's result for one partition, in a list, or None if it must wait for the levels."""
    try:
        with held_warnings():
            design = build_design(terms, frame.values, job.contrasts)
        is_costly = len(design.names) > _MOST_COLUMNS_TRIED_EARLY and design.levels
        if is_costly and not levels_settled:
            return None
        return [job.task(frame, design)]
    except LmfitError:
        if levels_settled:
            raise
        return None  # Levels that no row uses may be to blame, or numbers that were read as text.


def _survey_partition(
    maker: FrameMaker, job: Job | None, levels_settled: bool, partitions: int, table: pd.DataFrame
) -> _PassResult | None:
    if len(table) == 0:
        return None
    results: list[Any] | None = []
    with held_warnings() as warnings:
        raw = maker.raw_frame(table)
        frame = maker.settle_levels(raw)
        if job is not None and frame.count > 0:
            results = _try_job(job, maker.terms, frame, levels_settled)
    tally = tally_of(maker, table, raw, partitions)
    return _PassResult(tally, results or [], results is None, warnings)


def _merge_results(job: Job | None, parts: list[_PassResult]) -> _PassResult:
    postponed = any(part.job_postponed for part in parts)
    results = [] if postponed else [result for part in parts for result in part.job_results]
    if job is not None and results:
        results = [job.merge(results)]
    warnings = list(dict.fromkeys(message for part in parts for message in part.warnings))
    return _PassResult(merge_tallies([part.tally for part in parts]), results, postponed, warnings)


def _run_pass(
    source: DaskFrame, maker: FrameMaker, job: Job | None, levels_settled: bool
) -> _PassResult:
    """Count the rows and try the job. Refuse data that leave nothing to fit."""
    columns = select_columns(source, maker.recipe.column_names())
    task = partial(_survey_partition, maker, job, levels_settled, columns.optimize().npartitions)
    result = map_reduce(columns, task, partial(_merge_results, job), "Fitting")
    if result is None:
        raise DataError("the data have no rows")
    if result.tally.selected == 0:
        raise DataError("`subset` leaves no rows")
    if result.tally.count == 0:
        raise DataError("no rows are complete")
    if result.tally.weighted == 0:
        raise DataError("every weight is zero, so there is nothing to fit")
    return result


def _example_rows(maker: FrameMaker, tally: Tally) -> pd.DataFrame:
    """Rows with every level in use; more than any constant has, lest it pass for a column."""
    rows = stack_tables([tally.sample[:2], *(table for _, table in tally.examples.values())])
    longest = max(map(length, maker.recipe.constants.values()), default=1)
    return rows.take(np.arange(max(len(rows), longest + 1)) % len(rows))


def _used_levels(maker: FrameMaker, tally: Tally, examples: Frame) -> dict[str, Sequence[str]]:
    """The levels of each factor that loses some, after the checks of an in-memory frame."""
    levels = {}
    for label, counts in tally.level_counts.items():
        value = examples.values[label]
        assert isinstance(value, Factor)
        check_text(label, value, examples.rows, counts)
        factor = replace(value, text=False)
        if label == maker.terms.response:
            used = drop_unused(factor)
        else:
            used = as_predictor(label, factor, examples.rows)
        if len(used.levels) < len(value.levels):
            levels[label] = used.levels
    return levels


def survey(
    source: DaskFrame, terms: Terms, extras: Extras, scope: Scope, job: Job | None
) -> FirstPass:
    """Learn a model's variables from all the rows, count those in use, and do the job.

    The job is first tried on all the levels that there are, and again only if some go unused.
    """
    nodes = extras.beside(terms)
    if extras.subset:
        nodes = nodes | {SUBSET: extras.subset}
    recipe = learn_recipe(source, nodes, (terms.response, *terms.predictors), scope)  # type: ignore[arg-type]
    maker = FrameMaker(terms, extras, recipe)
    result = _run_pass(source, maker, job, levels_settled=False)
    tally = result.tally

    with held_warnings(), np.errstate(all="ignore"):
        raw_examples = maker.raw_frame(_example_rows(maker, tally))
        # Only now is it known how many values a summary of a column, such as `range(x)`, has.
        for node in nodes.values():
            learnt_scope = Scope(None, {}, memory=raw_examples.memory.copy())
            analysis_of(source, scope).check_recycling(node, learnt_scope)
    raw_examples.memory.from_env = set(scope.memory.from_env)
    levels = _used_levels(maker, tally, raw_examples)
    maker = maker.with_levels(levels)
    examples = maker.settle_levels(raw_examples)

    design = None
    if job is not None:
        design = build_design(terms, examples.values, job.contrasts)
        if levels or result.job_postponed:
            result = _run_pass(source, maker, job, levels_settled=True)
            check_unchanged(tally.checksums, result.tally.checksums)
    for message in result.warnings:
        warn(message)
    job_result = result.job_results[0] if result.job_results else None
    return FirstPass(tally, maker, examples, design, job_result)
