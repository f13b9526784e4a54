"""A fit traced along one predictor, for each group of another, with the rest held still."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import ModelError, listed, suggestion
from lmfit_r.design.frame import OFFSET
from lmfit_r.design.replay import like_fitted, needed_variables, per_row_inputs, replay_inputs
from lmfit_r.inference import prediction
from lmfit_r.inference.coefficients import wald_intervals
from lmfit_r.inference.generalized import GeneralizedModel
from lmfit_r.inference.model import Model
from lmfit_r.values.vectors import (
    Factor,
    Logical,
    Value,
    array_of,
    as_factor,
    drop_unused,
    length,
    take,
    with_array,
)

_POINTS_ON_A_CURVE = 200
_MOST_GROUPS = 12


@dataclass(frozen=True, eq=False)
class Curve:
    """One group's data, and its fitted means with their confidence limits."""

    name: str | None
    data: tuple[Array, Array]
    x: Array
    mean: Array
    limits: Array


@dataclass(frozen=True, eq=False)
class Tracing:
    """Curves along `x`. Where `x` is a factor, its `levels` stand at 0, 1, 2..."""

    x: str
    y: str
    by: str | None
    along: Value
    levels: list[str] | None
    curves: list[Curve]
    held: dict[str, Value]


class Predictors:
    """A model's raw inputs (`age`, not `poly(age, 2)`) on its rows."""

    def __init__(self, model: Model) -> None:
        self.model, frame = model, model.frame
        nodes = needed_variables(model.design, model.request.extras.offset)
        self.users = {label: per_row_inputs(frame, [node]) for label, node in nodes.items()}
        self.values: dict[str, Value] = {}
        for name in dict.fromkeys(name for names in self.users.values() for name in names):
            value, rows = frame.memory.inputs[name], frame.rows
            if length(value) != len(rows.source) or array_of(value).ndim > 1:
                raise ModelError(f"`{name}` is not a plain column of the model's rows")
            self.values[name] = value if rows.positions is None else take(value, rows.positions)
        offsets = (*model.design.terms.offsets, OFFSET)
        in_terms = {x for label, names in self.users.items() if label not in offsets for x in names}
        self.free = [name for name in self.values if name in in_terms]

    def named(self, name: str) -> str:
        """An input, given by its own name or by that of a variable made of it alone."""
        if name in self.values:
            return name
        if len(self.users.get(name, ())) == 1:
            return self.users[name][0]
        nearest = suggestion(name, self.values) or f"; it has {listed(self.values)}"
        raise ModelError(f"the model has no predictor `{name}`{nearest}")

    def distinct(self, name: str) -> int:
        """How many values an input takes."""
        return len(pd.unique(array_of(self.values[name])))

    def is_categorical(self, name: str) -> bool:
        """Whether an input is a factor, or stands for one as `smoke` does in `factor(smoke)`."""
        if isinstance(self.values[name], Factor | Logical):
            return True
        levels = self.model.design.levels
        counts = [
            len(levels[x]) for x, names in self.users.items() if name in names and x in levels
        ]
        return bool(counts) and self.distinct(name) <= max(counts)

    def groups(self, name: str) -> tuple[Factor, Value]:
        """An input as a factor, and the input's own value for each level."""
        value = self.values[name]
        coded = drop_unused(as_factor(value))
        examples = np.zeros(len(coded.levels) + 1, np.intp)
        examples[coded.codes] = np.arange(len(coded.codes))
        return coded, take(value, examples[:-1])

    def typical(self, name: str) -> Value:
        """The mean of a number; the first level of a factor."""
        value = self.values[name]
        if self.is_categorical(name):
            return take(self.groups(name)[1], np.zeros(1, np.intp))
        return with_array(value, np.array([np.nanmean(array_of(value))]))

    def roles(
        self, x: str | None, by: str | None, held: Mapping[str, Value]
    ) -> tuple[str, str | None]:
        """What goes along the axis (a number, if there is one), and what makes the groups."""
        x, by = x and self.named(x), by and self.named(by)
        spare = [name for name in self.free if name not in (x, by) and name not in held]
        if x is None:
            if not spare:
                raise ModelError("the model has no predictor left to plot against")
            x = min(spare, key=lambda name: self.is_categorical(name) or self.distinct(name) <= 2)
        grouping = (
            n for n in spare if n != x and (self.is_categorical(n) or self.distinct(n) == 2)
        )
        by = by or next((name for name in grouping if self.distinct(name) <= _MOST_GROUPS), None)
        if by and (by == x or self.distinct(by) > _MOST_GROUPS):
            raise ModelError(f"`by` must be another predictor with at most {_MOST_GROUPS} values")
        return x, by


@np.errstate(all="ignore")
def _predicted(
    model: Model, x: str, along: Value, fixed: dict[str, Value], level: float
) -> tuple[Array, Array]:
    count = length(along)
    inputs = {name: take(value, np.zeros(count, np.intp)) for name, value in fixed.items()}
    offset = model.request.extras.offset
    new = replay_inputs(
        model.design, model.frame, offset, inputs | {x: along}, pd.RangeIndex(count)
    )
    eta = prediction.linear_predictor(model, new)
    eta[prediction.not_estimable(model, new.matrix)] = np.nan
    errors = np.sqrt(prediction.unscaled_variances(model, new.matrix) * model.dispersion)
    values = np.column_stack([eta, wald_intervals(eta, errors, model.test_df, level)])
    if isinstance(model, GeneralizedModel):
        if model.family.link in ("inverse", "1/mu^2", "sqrt"):  # These turn round at zero.
            values[values * eta[:, None] <= 0] = np.nan
        values = model.family.functions.mean(values)
    values = new.rows.pad(values)[0]
    return values[:, 0], values[:, 1:]


def trace(
    model: Model, x: str | None, by: str | None, at: Mapping[str, Value], level: float
) -> Tracing:
    """The curves of `plot_fit`."""
    inputs = Predictors(model)
    given = {inputs.named(name): value for name, value in at.items()}
    x, by = inputs.roles(x, by, given)
    held = {
        name: like_fitted(name, given[name], value) if name in given else inputs.typical(name)
        for name, value in inputs.values.items()
        if name not in (x, by)
    }
    coded, along = inputs.groups(x) if inputs.is_categorical(x) else (None, inputs.values[x])
    places = array_of(coded or along)
    groups: list[tuple[str | None, Array | slice, dict[str, Value]]] = [(None, slice(None), held)]
    if by:
        grouping, values = inputs.groups(by)
        groups = [
            (name, grouping.codes == code, held | {by: take(values, np.array([code]))})
            for code, name in enumerate(grouping.levels)
        ]
    curves = []
    for name, rows, fixed in groups:
        own = places[rows]
        if coded:
            grid = np.arange(len(coded.levels), dtype=float)
        else:
            grid = np.linspace(np.nanmin(own), np.nanmax(own), _POINTS_ON_A_CURVE)
        means = _predicted(model, x, along if coded else with_array(along, grid), fixed, level)
        curves.append(Curve(name, (own, model.y[rows]), grid, *means))
    return Tracing(
        x, model.response_label, by, along, list(coded.levels) if coded else None, curves, held
    )
