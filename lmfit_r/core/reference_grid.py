"""The reference grid: where a model is asked for its means."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np

from lmfit_r.base import limits
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, listed
from lmfit_r.core.abilities import HasDesign
from lmfit_r.core.model_inputs import ModelInputs, repeat_single_values
from lmfit_r.core.partitioned import InPartitions
from lmfit_r.design.frame import OFFSET
from lmfit_r.design.replay import NewRows, like_fitted, needed_variables, replay_inputs
from lmfit_r.language.tree import Node
from lmfit_r.values.convert import to_python, to_value
from lmfit_r.values.crossing import occurring_cells
from lmfit_r.values.dask_rows import needs_rows
from lmfit_r.values.vectors import (
    Factor,
    Logical,
    Value,
    array_of,
    example_rows,
    length,
    missing,
    strings,
    take,
    with_array,
)

WEIGHTINGS = ("equal", "proportional", "outer", "cells", "flat")

_MOST_POINTS_AT_ONCE = 2_000  # Up to this many points, one grid is quicker than one for each term.


@dataclass(frozen=True, eq=False)
class Averaged:
    """Averaged rows of the model matrix, with their offsets and the total weight behind each."""

    rows: Array
    offset: Array
    weights: Array


def check_size(points: int) -> None:
    """Refuse a grid that is too large to build."""
    cure = "Ask for fewer factors at once, or for fewer levels with `at=`."
    limits.check(points, limits.GRID_POINTS, f"the reference grid has {points:,} points", cure)


def crossing(sizes: Sequence[int]) -> Array:
    """Every combination of positions, a row for each size. The first varies fastest."""
    check_size(prod(sizes))
    strides = np.cumprod([1, *sizes])[:-1, None]
    return np.arange(prod(sizes)) // strides % np.array(sizes, np.intp)[:, None]


def all_combinations(values: Mapping[str, Value]) -> dict[str, Value]:
    """Every combination of some inputs' values. The first varies fastest."""
    places = crossing([length(value) for value in values.values()])
    return {name: take(value, at) for (name, value), at in zip(values.items(), places)}


def _flat(places: Array, sizes: Sequence[int]) -> Array:
    """The position in a `crossing` of each column of `places`."""
    return np.cumprod([1, *sizes])[:-1] @ places


@dataclass(frozen=True, eq=False)
class _Weighting:
    """How the means of a grid weigh the values of the inputs that they average over."""

    kind: str  # One of `WEIGHTINGS`, or "given".
    sizes: dict[str, int]  # The number of values of each input that is averaged over.
    # For each cell of the data: its place along each of those inputs, its mean, and its weight.
    places: Array
    means: Array
    weights: Array
    mean_totals: Array  # The data's weight behind each mean.

    @np.errstate(all="ignore")
    def shares(self, names: Sequence[str]) -> Array:
        """For each mean, the share of each point in the crossing of some of the inputs."""
        count = len(self.mean_totals)
        sizes = [self.sizes[name] for name in names]
        points = prod(sizes)
        places = self.places[[list(self.sizes).index(name) for name in names]]
        if self.kind == "equal" or not self.sizes:
            table: Array = np.ones(points)
        elif self.kind == "outer":
            table = np.ones(1)
            for codes, size in zip(places, sizes):
                table = np.kron(np.bincount(codes, self.weights, size), table)
        elif self.kind in ("cells", "flat"):
            cells = self.means * points + _flat(places, sizes)
            table = np.bincount(cells, self.weights, count * points)
        else:
            table = np.bincount(_flat(places, sizes), self.weights, points)
        table = table.reshape(-1, points)
        return np.broadcast_to(table / table.sum(axis=1, keepdims=True), (count, points))


class ReferenceGrid(ModelInputs):
    """A model's raw inputs (`age`, not `poly(age, 2)`) on its rows, and its columns at others.

    Only `distinct`, `groups`, `mean`, `reduced`, `span`, `cells` and `mean_offset` read the rows.
    `grid_of` gives the grid of any fit, whether its rows are in memory or in partitions.
    """

    reads_partitions = False

    def __init__(self, model: HasDesign) -> None:
        if isinstance(model, InPartitions) and not self.reads_partitions:
            needs_rows()  # `grid_of` would have chosen the grid that can read them.
        self.model = model
        variables = needed_variables(model.design, model.request.extras.offset)
        super().__init__(model.frame, variables, (*model.design.terms.offsets, OFFSET))

    def is_categorical(self, name: str) -> bool:
        """Whether an input is a factor, or stands for one as `smoke` does in `factor(smoke)`."""
        if super().is_categorical(name):
            return True
        levels = self.model.design.levels
        counts = [
            len(levels[x]) for x, names in self.users.items() if name in names and x in levels
        ]
        return bool(counts) and self.distinct(name) <= max(counts)

    def is_discrete(self, name: str, most_values: int = 2) -> bool:
        """Whether the emmeans package keeps every value of an input, and doesn't take its mean.

        It does so for a factor, for what a factor is made of, and for a number with no more than
        `most_values` distinct values.
        """
        made = (
            self.model.frame.schema.values[x] for x, names in self.users.items() if name in names
        )
        return (
            isinstance(self.values[name], Factor | Logical)
            or any(isinstance(value, Factor) for value in made)
            or self.distinct(name, enough=most_values + 1) <= most_values
        )

    def reduced(self, name: str, function: Callable[[Any], object]) -> object:
        """What a user's function, such as `np.median`, makes of an input."""
        return function(to_python(self.values[name]))

    def span(self, name: str) -> tuple[float, float]:
        """The least and the greatest value of a number."""
        values = array_of(self.values[name])
        return float(np.nanmin(values)), float(np.nanmax(values))

    def mean_offset(self) -> float:
        """The mean of the fit's `offset=` argument, which no input is taken to move."""
        values = self.model.frame.values
        return float(array_of(values[OFFSET]).mean()) if OFFSET in values else 0.0

    def cells(self, names: Sequence[str]) -> tuple[Array, Array]:
        """The combinations of `levels` that occur, a row for each name, and the weight in each."""
        factors = [self.groups(name)[0] for name in names]
        codes = [factor.codes for factor in factors]
        cell = occurring_cells(codes) if codes else np.zeros(self.model.frame.count, np.intp)
        examples = example_rows(cell, cell.max() + 1)
        places = np.array([factor.codes[examples] for factor in factors], np.intp)
        totals = np.bincount(cell, self.model.case_weights).astype(float)
        return places.reshape(len(names), len(examples)), totals

    def typical(self, name: str) -> Value:
        """The mean of a number; the first level of a factor."""
        if self.is_categorical(name):
            return take(self.levels(name), np.zeros(1, np.intp))
        return self.mean(name)

    def reference(self, name: str) -> Value:
        """The mean of a number; every level of a factor."""
        return self.levels(name) if self.is_categorical(name) else self.mean(name)

    def checked_values(self, name: str, given: object, argument: str) -> Value:
        """The distinct values that a user's `argument` gives for an input, in the input's type."""
        value = to_value(given, name)
        if value is None or array_of(value).ndim > 1 or not length(value) or missing(value).any():
            raise DataError(
                f"`{argument}` needs one or more values for `{name}`, with none missing"
            )
        first_places = np.unique(array_of(value), return_index=True)[1]
        value = take(value, np.sort(first_places))
        if not self.is_categorical(name):
            return like_fitted(name, value, self.mean(name))
        levels = self.levels(name)
        known = strings(levels)
        if unseen := [label for label in strings(value) if label not in known]:
            raise DataError(
                f"`{name}` has no level {listed(map(repr, unseen))}; "
                f"the model knows {listed(map(repr, known), most=10)}"
            )
        return take(levels, np.array([known.index(label) for label in strings(value)]))

    def rows(self, inputs: Mapping[str, Value]) -> NewRows:
        """The model's columns at these values of its inputs. A single value is repeated."""
        return self._coded(inputs, self.model.request.extras.offset)

    def _coded(self, inputs: Mapping[str, Value], offset: Node | None) -> NewRows:
        model = self.model
        return replay_inputs(model.design, model.frame, offset, *repeat_single_values(inputs))

    @property
    def predictors(self) -> list[str]:
        """The inputs of the formula's terms and offsets."""
        used = {x for label, names in self.users.items() if label != OFFSET for x in names}
        return [name for name in self.values if name in used]

    def averaged(
        self,
        chosen: Mapping[str, Value],
        over: Mapping[str, Value] | None = None,
        weights: str | Array = "equal",
        shift: Mapping[str, float] | None = None,
    ) -> Averaged:
        """A row for each combination of the `chosen` values, with the first input varying fastest.

        Every other input is averaged over its values in `over`, or else over its `reference`.
        `weights` is one of `WEIGHTINGS`, or a number for each combination of those values.
        `shift` moves some numbers from those values, without changing the weights.
        Each term is averaged over its own inputs alone, so the whole grid is never built.
        """
        rest = {
            name: over[name] if over and name in over else self.reference(name)
            for name in self.predictors
            if name not in chosen
        }
        sizes = {name: length(value) for name, value in rest.items() if length(value) > 1}
        design = self.model.design
        count = prod(map(length, chosen.values()))
        check_size(count)
        size = count * len(design.names)
        limits.check(size, limits.GENERATED_VALUES, f"the means need {size:,} numbers")
        weighting = self._weighting(chosen, {name: rest[name] for name in sizes}, weights)

        held = {name: take(value, np.zeros(1, np.intp)) for name, value in rest.items()}
        rows = np.ones((count, len(design.names)))
        offset = np.full(count, self.mean_offset())
        for names, (columns, has_offset) in self._grids_by_term(sizes, count).items():
            points = held | all_combinations({**chosen, **{x: rest[x] for x in names}})
            for name, step in (shift or {}).items():
                points[name] = with_array(points[name], array_of(points[name]) + step)
            new = self._coded(points, None)
            if new.rows.omitted:
                raise DataError("the model's terms have no value at some points of the grid")
            share = weighting.shares(names).ravel(order="F")
            groups = np.arange(new.matrix.rows) % count
            rows[:, columns] = new.matrix.group_sums(groups, count, share)[:, columns]
            if has_offset and new.offset is not None:
                offset += np.bincount(groups, share * new.offset, count)
        return Averaged(rows, offset, weighting.mean_totals)

    def shares(
        self, chosen: Mapping[str, Value], rest: Mapping[str, Value], weights: str | Array
    ) -> Array:
        """For each combination of the `chosen` values, the share of each one of the `rest`."""
        return self._weighting(chosen, rest, weights).shares(list(rest))

    def _grids_by_term(
        self, sizes: Mapping[str, int], count: int
    ) -> dict[tuple[str, ...], tuple[list[int], bool]]:
        """The small grids that stand in for the whole one.

        Each is a set of inputs to cross. With it go the columns that depend on just those inputs,
        and whether the offset does.
        """
        design = self.model.design
        if count * prod(sizes.values()) <= _MOST_POINTS_AT_ONCE:
            return {tuple(sizes): (list(range(len(design.names))), True)}

        def inputs(labels: Sequence[str]) -> tuple[str, ...]:
            return tuple(x for x in sizes if any(x in self.users[label] for label in labels))

        parts: dict[tuple[str, ...], tuple[list[int], bool]] = {
            inputs(design.terms.offsets): ([], True)
        }
        for term in design.coded:
            if term.columns:
                parts.setdefault(inputs(term.variables), ([], False))[0].extend(term.columns)
        return parts

    def _cells_among(self, values: Mapping[str, Value]) -> tuple[Array, Array]:
        """The combinations of some `values` that the data have, and the weight in each.

        It is like `cells`, but the places are among `values`. No row has a value that isn't one of
        an input's levels, such as a mean, so every row counts towards it.
        """
        counted = [
            name
            for name, value in values.items()
            if self.is_discrete(name) and set(strings(value)) <= set(strings(self.levels(name)))
        ]
        found, totals = self.cells(counted)
        places = np.zeros((len(values), len(totals)), np.intp)
        for name, codes in zip(counted, found):
            wanted = {label: place for place, label in enumerate(strings(values[name]))}
            table = [wanted.get(label, -1) for label in strings(self.levels(name))]
            places[list(values).index(name)] = np.array([*table, -1])[codes]
        inside = (places >= 0).all(axis=0) & (totals > 0)
        places, totals = places[:, inside], totals[inside]
        for row, (name, value) in enumerate(values.items()):
            if name not in counted and length(value) > 1:
                check_size(len(totals) * length(value))
                places, totals = np.tile(places, length(value)), np.tile(totals, length(value))
                places[row] = np.arange(len(totals)) * length(value) // max(len(totals), 1)
        return places, totals

    def _weighting(
        self, chosen: Mapping[str, Value], rest: Mapping[str, Value], weights: str | Array
    ) -> _Weighting:
        """How the mean at each combination of the `chosen` values weighs those of the `rest`."""
        sizes = {name: length(value) for name, value in rest.items()}
        shape = [length(value) for value in chosen.values()]
        places, totals = self._cells_among({**chosen, **rest})
        means = _flat(places[: len(shape)], shape)
        mean_totals = np.bincount(means, totals, prod(shape))
        if isinstance(weights, str):
            if weights == "flat":
                totals = np.ones(len(totals))
            return _Weighting(weights, sizes, places[len(shape) :], means, totals, mean_totals)
        if len(weights) != prod(sizes.values()):
            raise DataError(
                f"`weights` has {len(weights):,} numbers, but the means are averaged over "
                f"{prod(sizes.values()):,} combinations of {listed(sizes) or 'nothing'}"
            )
        every_cell = crossing(list(sizes.values()))
        return _Weighting("given", sizes, every_cell, means, weights, mean_totals)
