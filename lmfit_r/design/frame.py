"""The model frame: every variable evaluated, subset, and rid of incomplete rows."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from math import isfinite
from unicodedata import normalize

import numpy as np
import pandas as pd

from lmfit_r.base import limits
from lmfit_r.base.arrays import Array, any_in_row, sum_of_squares
from lmfit_r.base.errors import DataError, LmfitError, listed, warn
from lmfit_r.base.numbers import NA
from lmfit_r.design.columns import Design
from lmfit_r.design.subset_argument import SUBSET
from lmfit_r.language.evaluate import evaluate
from lmfit_r.language.functions.draws import draws_random_numbers
from lmfit_r.language.scope import Memory, Scope
from lmfit_r.language.subscripts import check_subscript
from lmfit_r.language.terms import Terms
from lmfit_r.language.tree import Node
from lmfit_r.probability.current_stream import current_stream
from lmfit_r.solver.matrix import ModelMatrix
from lmfit_r.values.matching import labels_of_part
from lmfit_r.values.operators import named_positions, positions
from lmfit_r.values.text_checks import (
    describe_problem,
    find_text_problem,
    may_have_problem,
    used_counts,
)
from lmfit_r.values.times import may_be_days
from lmfit_r.values.vectors import (
    Factor,
    Matrix,
    Times,
    Value,
    array_of,
    as_factor,
    drop_unused,
    length,
    missing,
    number_cells,
    restore_numbers,
    take,
    type_name,
)

WEIGHTS, OFFSET = "(weights)", "(offset)"
NA_ACTIONS = ("na.omit", "na.exclude", "na.fail")


@dataclass(frozen=True)
class Extras:
    """What shapes a frame besides the formula."""

    subset: Node | None = None
    weights: Node | None = None
    offset: Node | None = None
    na_action: str = "na.omit"
    # Further variables by label, such as a group or a time. The subset and any gaps apply to them.
    row_variables: Mapping[str, Node] = field(default_factory=dict)

    def beside(self, terms: Terms) -> dict[str, Node]:
        """A formula's variables by label, then any weights, offset and further variables."""
        variables = terms.variables.copy()
        if self.weights:
            variables[WEIGHTS] = self.weights
        if self.offset:
            variables[OFFSET] = self.offset
        variables.update(self.row_variables)
        return variables


@dataclass(eq=False)
class Rows:
    """Which of the data's rows a frame holds."""

    source: pd.Index
    selected: Array | None = None  # The subset's positions; -1 where its condition was NA.
    complete: Array | None = None  # Positions among those of the rows with nothing missing.
    padded: bool = False  # Whether results have an NA for each incomplete row.

    @property
    def chosen(self) -> Array:
        """The positions that the subset picks, or every position if there is no subset."""
        return np.arange(len(self.source)) if self.selected is None else self.selected

    @cached_property
    def positions(self) -> Array | None:
        """The rows' positions in the data, or None if they are all there."""
        if self.selected is None:
            return self.complete
        if self.complete is None:
            return self.selected
        return self.selected[self.complete]

    @cached_property
    def labels(self) -> pd.Index:
        """The rows' labels."""
        if self.positions is None:
            return self.source
        return labels_of_part(self.source, self.positions)

    @property
    def omitted(self) -> int:
        """How many rows were dropped as incomplete."""
        before = self.source if self.selected is None else self.selected
        return 0 if self.complete is None else len(before) - len(self.complete)

    def of(self, value: Value) -> Value:
        """These rows of a value that has all the data's."""
        return value if self.positions is None else take(value, self.positions)

    def pad(
        self, values: Array, fill: float = NA, held: Array | None = None
    ) -> tuple[Array, pd.Index]:
        """Per-row results and their labels, with `fill` for incomplete rows under na.exclude.

        If `values` has only some of the frame's rows, `held` is a mask of those.
        """
        if not self.padded or self.complete is None:
            return values, self.labels if held is None else self.labels[held]
        positions = self.chosen
        padded = np.full((len(positions), *values.shape[1:]), fill)
        shown = positions >= 0
        if held is None:
            padded[self.complete] = values
        else:
            padded[self.complete[held]] = values
            shown[self.complete[~held]] = False
        return padded[shown], labels_of_part(self.source, positions[shown])

    def name(self, mask: Array) -> str:
        """The rows of a mask by their labels, for a message: `rows 3, 7`."""
        found = np.flatnonzero(mask)
        noun = "rows" if len(found) > 1 else "row"
        return f"{noun} {listed(self.labels[found[:5]], len(found))}"


@dataclass(eq=False)
class Frame:
    """The variables of a model by label, with the weights and the offset argument."""

    values: dict[str, Value]
    rows: Rows
    count: int
    memory: Memory

    @property
    def weights(self) -> Array | None:
        """The prior weights, if any."""
        return array_of(self.values[WEIGHTS]) if WEIGHTS in self.values else None

    @property
    def schema(self) -> "Frame":
        """A frame to read types, levels and what was learnt from. It may lack most of the rows."""
        return self

    def matrix(self, design: Design) -> ModelMatrix:
        """The model matrix of a design in these variables."""
        return design.matrix(self.values, self.count)


def total_offset(values: dict[str, Value], terms: Terms) -> Array | None:
    """The sum of the formula's offsets and the offset argument."""
    parts = [array_of(values[label]) for label in (*terms.offsets, OFFSET) if label in values]
    return reduce(np.add, parts) if parts else None


def _all_finite(value: Value) -> bool:
    """Whether nothing is missing or infinite. It is quick, but may say no for huge numbers."""
    if isinstance(value, Factor):
        return value.codes.min(initial=0) >= 0
    return isfinite(sum_of_squares(array_of(value)))


def _row_count(values: dict[str, Value], scope: Scope) -> int:
    if not values:
        return 0 if scope.data is None else len(scope.data)
    first = next(iter(values))
    count = length(values[first])
    for label, value in values.items():
        if length(value) != count:
            name = label.strip("()") if label in (WEIGHTS, OFFSET) else label
            raise DataError(
                f"variable lengths differ: `{first}` has {count:,} rows, "
                f"but `{name}` has {length(value):,}"
            )
    return count


def _evaluate_all(nodes: Mapping[str, Node], scope: Scope) -> dict[str, Value]:
    """The values of some expressions by label, with all their timestamps in one unit."""
    values: dict[str, Value] = {}
    counted: dict[str, list[Times]] = {}
    is_random = any(map(draws_random_numbers, nodes.values()))
    before = None
    if is_random or scope.env or scope.memory.functions:  # The user's functions may draw too.
        with current_stream() as stream:
            before = stream.save()
    for label, node in nodes.items():
        scope.counted = counted[label] = []
        values[label] = evaluate(node, scope)
    # Only now is it known which timestamps there are, and so which unit they share.
    if scope.memory.settle_times():
        # A formula that draws random numbers must draw them once. Any other leaves the stream
        # alone, since another thread may have drawn from it meanwhile.
        if before is not None and (is_random or scope.memory.functions):
            with stream:
                stream.restore(before)
        return _evaluate_all(nodes, scope)
    for label, dates in counted.items():
        if dates:
            check_one_unit(label, dates)
    return values


def check_one_unit(label: str, dates: list[Times]) -> None:
    """Refuse numbers of days beside numbers of seconds, where either unit was only our guess."""
    if len({value.unit for value in dates}) > 1 and any(map(may_be_days, dates)):
        raise DataError(
            f"`{label}` mixes numbers of days with numbers of seconds, since timestamps that are "
            "all at midnight may count in either. For seconds write `as.numeric(as.POSIXct(t))`, "
            'and for days `as.numeric(as.Date(t, tz = ""))`, for each time `t` in it'
        )


def selection(wanted: Value, labels: pd.Index) -> Array:
    """The positions of the rows that a subset's value picks."""
    if isinstance(wanted, Factor):
        return named_positions(wanted, [str(label) for label in labels])
    return positions(wanted, len(labels))


def _complete_rows(
    doubtful: dict[str, Value], rows: Rows, na_action: str, whole: bool
) -> Array | None:
    """The positions of the rows in which none of these is missing, or None if that is all rows."""
    masks = {label: missing(value) for label, value in doubtful.items()}
    absent = {label: mask for label, mask in masks.items() if mask.any()}
    if not absent:
        return None
    if na_action == "na.fail":
        label, mask = next(iter(absent.items()))
        raise DataError(f"`{label}` is missing in {rows.name(mask)}, and `na_action` is na.fail")
    complete = np.flatnonzero(~reduce(np.logical_or, absent.values()))
    if whole and not len(complete):
        worst_first = sorted(absent.items(), key=lambda item: -item[1].sum())
        counts = [
            f"`{label}` is missing in {mask.sum():,} of {len(mask):,}"
            for label, mask in worst_first
        ]
        raise DataError(f"no rows are complete: {listed(counts)}")
    return complete


def _check_finite(label: str, value: Value, rows: Rows) -> None:
    infinite = any_in_row(np.isinf(array_of(value)))
    if infinite.any():
        raise DataError(
            f"`{label}` is infinite in {rows.name(infinite)}; "
            "correct those values, or leave the rows out with `subset=`"
        )


def _warn_of_near_twins(label: str, factor: Factor) -> None:
    alike = defaultdict(list)
    for level in factor.levels:
        alike["".join(normalize("NFKC", level).split()).casefold()].append(level)
    twins = [" and ".join(map(repr, levels)) for levels in alike.values() if len(levels) > 1]
    if twins:
        warn(f"`{label}` has levels that differ only by case, spaces or encoding: {listed(twins)}")


def check_text(label: str, value: Factor, rows: Rows, counts: Array | None = None) -> None:
    """Refuse text that was plainly not meant as categories, judging by the rows in use.

    With `counts` of each level, those rows need only have an example of each.
    """
    if not value.text or value.formatted or not may_have_problem(value.levels):
        return
    if counts is None:
        used = used_counts(value.codes, value.levels)
    else:
        used = {level: count for level, count in zip(value.levels, counts.tolist()) if count}
    problem = find_text_problem(used)
    if problem:
        found = describe_problem(problem, value.codes, value.levels, rows.labels)
        raise DataError(f"`{label}` {found}. {problem.remedy(label)}")


def as_predictor(label: str, value: Factor, rows: Rows) -> Factor:
    """A factor or text as the model will code it: checked, and with only the levels in use."""
    check_text(label, value, rows)
    used = drop_unused(value)
    what = f"`{label}` has {len(used.levels):,} levels, each a column of the model"
    limits.check(len(used.levels), limits.COLUMNS, what, "Is it an ID column?")
    if value.contrasts is not None and used is not value:
        warn(f"contrasts dropped from factor {label} due to missing levels")
        used = replace(used, contrasts=None)
    if not used.of_numbers:
        _warn_of_near_twins(label, used)
    return as_factor(used)


def _check_weights_and_offset(values: dict[str, Value], rows: Rows, whole: bool) -> None:
    """Refuse unusable weights and offsets. A matrix of one column becomes a vector."""
    for label in (WEIGHTS, OFFSET):
        value = values.get(label)
        if isinstance(value, Matrix) and value.values.shape[1] == 1:
            value = values[label] = value.values[:, 0]
        if value is not None and (isinstance(value, Factor) or array_of(value).ndim > 1):
            raise DataError(f"`{label[1:-1]}` must be numbers, not {type_name(value)}")
    if WEIGHTS in values:
        weights = array_of(values[WEIGHTS])
        if weights.min(initial=0) < 0:
            raise DataError(f"weights can't be negative, as they are in {rows.name(weights < 0)}")
        if whole and not weights.any():
            raise DataError("every weight is zero, so there is nothing to fit")


def _unmix_inputs(nodes: Mapping[str, Node], wanted: Value, scope: Scope) -> bool:
    """Read as numbers the mixed columns whose words `subset` leaves out, if there are any."""
    changed = {}
    for name in (name for node in nodes.values() for name in node.names()):
        value = scope.variable(name) if name in scope.columns() else scope.memory.inputs.get(name)
        if isinstance(value, Factor) and value.cells:
            used = take(value, selection(wanted, scope.rows(length(value))), gaps=True)
            if not isinstance(restore_numbers(used), Factor):
                changed[name] = number_cells(value)
    scope.memory.inputs.update(changed)
    return bool(changed)


def with_subset(nodes: Mapping[str, Node], subset: Node | None, scope: Scope) -> dict[str, Value]:
    """The values of some variables on all rows, and under `SUBSET` that of the subset."""
    if subset is None:
        return _evaluate_all(nodes, scope)
    try:
        values = _evaluate_all({**nodes, SUBSET: subset}, scope)
    except LmfitError:
        # Arithmetic on a column with a word in it fails, but the subset may leave that row out.
        wanted = evaluate(subset, scope)
        if not _unmix_inputs(nodes, wanted, scope):
            raise
        values = {**_evaluate_all(nodes, scope), SUBSET: wanted}
    check_subscript(subset, values[SUBSET], scope)
    return values


@np.errstate(all="ignore")
def build_frame(terms: Terms, extras: Extras, scope: Scope) -> Frame:
    """Evaluate on all rows, then subset, then drop incomplete rows, then unused levels."""
    values = with_subset(extras.beside(terms), extras.subset, scope)
    return frame_of_values(terms, extras, values, scope)


def _take_rows(values: dict[str, Value], rows: Array, gaps: bool = False) -> dict[str, Value]:
    return {label: take(value, rows, gaps) for label, value in values.items()}


def _labels_in_use(terms: Terms, extras: Extras) -> tuple[str | None, ...]:
    """The variables whose values enter the fit. One that a formula removes only drops rows."""
    in_formula = (terms.response, *terms.coded_variables, *terms.offsets)
    return (*in_formula, WEIGHTS, OFFSET, *extras.row_variables)


def frame_of_values(
    terms: Terms, extras: Extras, values: dict[str, Value], scope: Scope, whole: bool = True
) -> Frame:
    """The frame of evaluated variables.

    Unless they are the `whole` data they are one partition, which may be empty and keeps every
    level.
    """
    subset = values.pop(SUBSET, None)
    count = _row_count(values, scope)
    rows = Rows(scope.rows(count))
    if subset is not None and count:
        selected = selection(subset, rows.source)
        values = _take_rows(values, selected, gaps=True)
        rows = Rows(rows.source, selected)
        count = len(selected)
    if whole and not count:
        reason = "the data have no rows" if rows.selected is None else "`subset` leaves no rows"
        raise DataError(reason)

    # Only these can have missing or infinite values, so the rest need no second look.
    doubtful = {label: value for label, value in values.items() if not _all_finite(value)}
    complete = _complete_rows(doubtful, rows, extras.na_action, whole) if doubtful else None
    if complete is not None:
        values = _take_rows(values, complete)
        rows = Rows(rows.source, rows.selected, complete, padded=extras.na_action == "na.exclude")
        count = len(complete)

    for label, value in values.items():
        if isinstance(value, Factor) and value.cells:
            values[label] = doubtful[label] = restore_numbers(value)
    if doubtful:
        for used in _labels_in_use(terms, extras):
            if used in doubtful and not _all_finite(values[used]):
                _check_finite(used, values[used], rows)
    if whole:
        for label in terms.coded_variables:
            value = values[label]
            if isinstance(value, Factor):
                values[label] = as_predictor(label, value, rows)
    if WEIGHTS in values or OFFSET in values:
        _check_weights_and_offset(values, rows, whole)
    return Frame(values, rows, count, scope.memory)
