"""The numbers behind `plot_fit`: a fit traced along one predictor, for each group of another."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, ModelError
from lmfit_r.core.abilities import Regression
from lmfit_r.core.curves import HasCurve
from lmfit_r.core.estimates import Pointwise
from lmfit_r.core.model_inputs import ModelInputs, repeat_single_values
from lmfit_r.core.partitioned_grid import grid_of
from lmfit_r.design.replay import like_fitted, variables_from_inputs
from lmfit_r.language.deparse import deparse_without_backticks
from lmfit_r.values.convert import to_value
from lmfit_r.values.vectors import Value, array_of, length, strings, take, with_array
from lmfit_r.verbs.derived_columns import find_derived_columns, with_derived_columns
from lmfit_r.verbs.naming import exposure, success, zero_if_negligible
from lmfit_r.verbs.plots.averaged_means import ROWS_AT_ONCE, FactorAverage

POINTS_ON_A_CURVE = 200
_FEWEST_POINTS = 20
_MOST_GROUPS = 12


@dataclass(frozen=True, eq=False)
class Curve:
    """One group's data, and its fitted means with their limits."""

    name: str | None
    data: tuple[Array, Array]  # The x and y of its rows.
    x: Array
    mean: Array
    limits: Array


@dataclass(frozen=True, eq=False)
class Tracing:
    """Curves along `x`. Where `x` is a factor, its `levels` stand at 0, 1, 2..."""

    x: str
    y: str
    by: str | None
    x_values: Value  # They carry the type of the axis, such as dates.
    levels: list[str] | None
    curves: list[Curve]
    held: dict[str, Value]  # The one value of each predictor that is held fixed.
    quantity: str  # What the curves are: "means", "rates" or "probabilities".
    averaged: Sequence[str] = ()  # The factors that the curves are averaged over.
    selecting: Sequence[str] = ()  # The held factors whose levels chose the rows to draw.


def single_value(name: str, given: object) -> Value:
    """The one value that `at` gives for a predictor."""
    value = to_value(given, name)
    if value is None or length(value) != 1:
        raise DataError(f"`at` needs one value for `{name}`")
    return value


def typical_value(inputs: ModelInputs, name: str) -> Value:
    """The first level of a factor or of a number with two values; otherwise the mean."""
    if inputs.has_levels(name):
        return take(inputs.levels(name), np.zeros(1, np.intp))
    mean = inputs.mean(name)
    if isinstance(mean, np.ndarray):
        spread = float(np.nanstd(array_of(inputs.values[name])))
        return np.array([zero_if_negligible(mean[0], spread)])
    return mean


def choose_roles(
    inputs: ModelInputs, x: str | None, by: str | None, held: Collection[str]
) -> tuple[str, str | None]:
    """What goes along the axis (a number, if there is one), and what makes the groups."""
    if x is not None:
        x = inputs.named(x)
    if by is not None:
        by = inputs.named(by)
    spare = [name for name in inputs.free if name not in (x, by) and name not in held]
    if x is None:
        if not spare:
            raise ModelError("the model has no predictor left to plot against")
        x = next((name for name in spare if not inputs.has_levels(name)), spare[0])
    if by is None:
        factors = (name for name in spare if name != x and inputs.has_levels(name))
        by = next((name for name in factors if inputs.distinct(name) <= _MOST_GROUPS), None)
    if by and (by == x or inputs.distinct(by) > _MOST_GROUPS):
        raise ModelError(f"`by` must be another predictor with at most {_MOST_GROUPS} values")
    return x, by


def _vertical_axis(model: Regression | HasCurve) -> tuple[str, str, Array]:
    """The label of the y axis, what the curves are, and the height of each row."""
    name = deparse_without_backticks(model.request.terms.variables[model.response_label])
    if isinstance(model, HasCurve):
        return name, "means", model.response
    if model.outcome == "binary":
        return f"Probability of {success(model)}", "probabilities", model.response
    if per := exposure(model):
        rates = model.response / np.exp(np.asarray(model.total_offset))
        return f"{name} per unit of {per}", "rates", rates
    return name, "means", model.response


def _for_new_rows(means: Pointwise, variance: float | Array) -> Pointwise:
    """The means with the errors of a new response, whose variance about its mean is given."""
    return replace(means, std_errors=np.sqrt(means.std_errors**2 + variance))


class _Bands:
    """A model's inputs, and its means with their limits at other values of those."""

    def __init__(self, model: Regression | HasCurve, level: float, interval: str) -> None:
        self.model = model
        self.level = level
        self.interval = interval
        self.inputs: ModelInputs
        if isinstance(model, HasCurve):
            self.inputs = ModelInputs(model.frame, model.predictors)
        else:
            self.inputs = self._grid = grid_of(model)
        self.derived = find_derived_columns(self.inputs)
        self._average: FactorAverage | None = None

    def average_over_factors(self, excluded: Collection[str | None]) -> list[str]:
        """Average the means over every factor but those `excluded`, and return their names.

        A curve has no columns from which to find an average's errors, so it averages over none.
        """
        if isinstance(self.model, HasCurve):
            return []
        inputs = self.inputs
        names = [name for name in inputs.free if name not in excluded and inputs.has_levels(name)]
        if names:
            self._average = FactorAverage(self.model, self._grid, names, self.derived)
        return names

    @property
    def points_on_a_curve(self) -> int:
        """There are fewer points where each is an average of thousands of predictions."""
        if self._average is None:
            return POINTS_ON_A_CURVE
        affordable = ROWS_AT_ONCE // len(self._average.shares)
        return min(POINTS_ON_A_CURVE, max(_FEWEST_POINTS, affordable))

    def at(self, points: Mapping[str, Value]) -> tuple[Array, Array]:
        """The mean at each point, and a row of its limits."""
        if isinstance(self.model, HasCurve):
            means, limits = self._of_curve(self.model, with_derived_columns(points, self.derived))
        elif self._average is None:
            points = with_derived_columns(points, self.derived)
            means, limits = self._of_regression(self.model, points)
        else:
            eta, variances = self._average.at(points)
            means, limits = self._back_transform(self.model, eta, variances)
        if self.interval == "none":
            limits = np.full_like(limits, np.nan)
        return means, limits

    def _of_regression(self, model: Regression, points: Mapping[str, Value]) -> tuple[Array, Array]:
        new = self._grid.rows(points)
        offset = None if exposure(model) else new.offset  # A rate leaves out its exposure.
        means, limits = self._back_transform(model, model.design_estimates.at(new.matrix, offset))
        return new.rows.pad(means)[0], new.rows.pad(limits)[0]

    def _back_transform(
        self, model: Regression, eta: Pointwise, among_cells: float | Array = 0.0
    ) -> tuple[Array, Array]:
        """Means and limits from the link's scale. A new row also varies `among_cells`."""
        if self.interval == "prediction":
            eta = _for_new_rows(eta, model.estimates.scale + among_cells)
        means = eta.back_transformed(model.link).values
        return means, eta.back_transformed_limits(model.link, self.level)

    def _of_curve(self, model: HasCurve, points: Mapping[str, Value]) -> tuple[Array, Array]:
        values, rows = variables_from_inputs(
            model.frame, model.predictors, *repeat_single_values(points)
        )
        means = model.pointwise_at(values, len(rows.labels))
        if self.interval == "prediction":
            means = _for_new_rows(means, model.dispersion)
        return rows.pad(means.values)[0], rows.pad(means.limits(self.level))[0]


@dataclass(frozen=True, eq=False)
class _Group:
    """The rows of one curve, and the value of `by` that they share."""

    name: str | None
    rows: Array
    setting: dict[str, Value]


def _split_into_groups(inputs: ModelInputs, by: str | None, row_count: int) -> list[_Group]:
    if by is None:
        return [_Group(None, np.ones(row_count, bool), {})]
    factor, values = inputs.groups(by)
    return [
        _Group(name, factor.codes == code, {by: take(values, np.array([code]))})
        for code, name in enumerate(factor.levels)
    ]


def held_values(
    inputs: ModelInputs, given: Mapping[str, Value], varying: list[str | None]
) -> dict[str, Value]:
    """The value of each input that is not `varying`: the one given, or else its typical one."""
    held = {}
    for name, values in inputs.values.items():
        if name in varying:
            continue
        if name in given:
            held[name] = like_fitted(name, given[name], values)
        else:
            held[name] = typical_value(inputs, name)
    return held


def _rows_at_held_levels(
    inputs: ModelInputs, held: Mapping[str, Value], row_count: int
) -> tuple[list[str], Array]:
    """The factors that are held at a level, and the rows that have those levels.

    Other rows would lie off the curves. But if no row has the levels, all are drawn.
    """
    names = [name for name in held if name in inputs.free and inputs.has_levels(name)]
    rows = np.ones(row_count, bool)
    for name in names:
        factor = inputs.groups(name)[0]
        is_held_level = np.array(strings(inputs.levels(name))) == strings(held[name])[0]
        rows &= is_held_level[factor.codes]
    return (names, rows) if rows.any() else ([], np.ones(row_count, bool))


def trace(
    model: Regression | HasCurve,
    x: str | None,
    by: str | None,
    at: Mapping[str, Value],
    level: float,
    interval: str,
) -> Tracing:
    """The curves of `plot_fit`."""
    bands = _Bands(model, level, interval)
    inputs = bands.inputs
    given = {inputs.named(name): value for name, value in at.items()}
    # A stored square follows its source, unless the user gives it a part of its own.
    named = {*given, *(inputs.named(name) for name in (x, by) if name is not None)}
    bands.derived = [column for column in bands.derived if column.name not in named]
    derived = [column.name for column in bands.derived]
    x, by = choose_roles(inputs, x, by, [*given, *derived])
    averaged = bands.average_over_factors([x, by, *given, *derived])
    held = held_values(inputs, given, [x, by, *averaged, *derived])
    y_label, quantity, heights = _vertical_axis(model)
    selecting, is_drawn = _rows_at_held_levels(inputs, held, len(heights))

    levels = None
    if inputs.has_levels(x):
        factor, x_values = inputs.groups(x)
        levels = list(factor.levels)
        positions = factor.codes
    else:
        x_values = inputs.values[x]
        positions = array_of(x_values)

    curves = []
    for group in _split_into_groups(inputs, by, len(heights)):
        if levels:
            along = np.arange(len(levels), dtype=float)
            points = {x: x_values}
        else:
            observed = positions[group.rows]
            along = np.linspace(np.nanmin(observed), np.nanmax(observed), bands.points_on_a_curve)
            points = {x: with_array(x_values, along)}
        means, limits = bands.at(held | group.setting | points)
        drawn = group.rows & is_drawn
        data = positions[drawn], heights[drawn]
        curves.append(Curve(group.name, data, along, means, limits))
    if all(np.isnan(curve.mean).all() for curve in curves):
        raise ModelError(
            f"the fit has no estimate along `{x}` with the other predictors held still: a "
            "predictor is aliased with another, or a term has no value there. "
            "Drop the aliased term, or choose other values with `at=`"
        )
    if quantity == "rates":  # A rate is the same at any exposure.
        held = {name: value for name, value in held.items() if name in inputs.free}
    return Tracing(x, y_label, by, x_values, levels, curves, held, quantity, averaged, selecting)
