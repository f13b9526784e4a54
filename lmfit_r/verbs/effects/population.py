"""The rows that are averaged over, and what a model predicts for them when an input is changed."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.arguments import choose
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, ModelError, listed
from lmfit_r.core.abilities import HasDesign
from lmfit_r.core.categories import HasCategories
from lmfit_r.core.model_inputs import ModelInputs
from lmfit_r.core.reference_grid import ReferenceGrid
from lmfit_r.design.extra_variables import row_values
from lmfit_r.design.frame import Frame, Rows, total_offset
from lmfit_r.design.replay import (
    needed_variables,
    new_table,
    read_inputs,
    variables_from_inputs,
)
from lmfit_r.language.scope import Scope
from lmfit_r.solver.exponential_families import Link
from lmfit_r.solver.matrix import ModelMatrix
from lmfit_r.values.convert import column_names, to_python
from lmfit_r.values.frames import as_frame
from lmfit_r.values.vectors import Value, array_of, length, missing, take, with_array
from lmfit_r.verbs.effects.predictions import CategoryPredictions, RowPredictions


class Population:
    """The model's own rows or new ones, with the raw inputs of each.

    Rows are never copied for each change. Only the variables made of a changed input are evaluated
    again, so the memory needed is that of a few columns.
    """

    def __init__(
        self, model: HasDesign, newdata: object, link: Link, with_random_effects: bool
    ) -> None:
        self.model = model
        self.link = link
        self.grid = ReferenceGrid(model)
        self._nodes = needed_variables(model.design, model.request.extras.offset)
        self._new_scope: Scope | None = None
        self._check_terms_are_by_row()

        self.is_fitted_rows = newdata is None
        if newdata is None:
            self.inputs = self.grid.values
            self.rows = model.frame.rows
            self.count = model.frame.count
            self._variables = model.frame.values
        else:
            self._read_new_rows(newdata)

        self._mixed_rows: pd.DataFrame | None = None
        if with_random_effects and model.request.terms.random_terms:
            self._mixed_rows = self._rows_with_groups(newdata)

    def _rows_with_groups(self, newdata: object) -> pd.DataFrame:
        """The rows as a table, with the columns that a mixed model's random terms need too."""
        if isinstance(newdata, str):
            raise ModelError('a typical row is in no group, so it needs `re_form="~0"`')
        if newdata is not None:
            table = as_frame(new_table(newdata))
            return table if self.rows.positions is None else table.iloc[self.rows.positions]
        terms = self.model.request.terms
        variables = {
            label: node for label, node in terms.variables.items() if label != terms.response
        }
        inputs = ModelInputs(self.model.frame, variables).values | self.inputs
        return pd.DataFrame({name: to_python(value) for name, value in inputs.items()})

    def _read_new_rows(self, newdata: object) -> None:
        """Take the inputs from a table, or make the one typical row that a word asks for."""
        if isinstance(newdata, str):
            centre = choose("newdata", newdata, ("mean", "median"))
            self.inputs = {name: self._typical(name, centre) for name in self.grid.values}
            self.rows = Rows(pd.RangeIndex(1))
        else:
            table = new_table(newdata)
            self._new_scope = Scope(table, {})
            inputs = read_inputs(self.model.frame, self._nodes, self._new_scope)
            # As in R, the rows that have no prediction are left out of the average.
            incomplete = np.zeros(len(table.index), bool)
            for value in inputs.values():
                incomplete |= missing(value)
            complete = np.flatnonzero(~incomplete) if incomplete.any() else None
            self.rows = Rows(table.index, complete=complete)
            self.inputs = {name: self.rows.of(value) for name, value in inputs.items()}
        self.count = len(self.rows.labels)
        if not self.count:
            raise DataError("`newdata` has no row in which every predictor is known")
        self._variables = self._evaluate(list(self._nodes), self.inputs, self.count)

    def _typical(self, name: str, centre: str) -> Value:
        """The commonest level of a factor or a 0/1 variable, or the centre of a number."""
        value = self.grid.values[name]
        if self.grid.is_categorical(name) or is_zero_one(value):
            factor, levels = self.grid.groups(name)
            counts = np.bincount(factor.codes)
            # Of equally common levels, R takes the one that comes first in the data.
            first_row = np.argmax(counts[factor.codes] == counts.max())
            return take(levels, factor.codes[[first_row]])
        numbers = array_of(value)
        middle = np.mean(numbers) if centre == "mean" else np.median(numbers)
        if (numbers == numbers.round()).all():
            middle = middle.round()  # As in R, a count stays a whole number.
        return with_array(value, np.array([middle]))

    def _check_terms_are_by_row(self) -> None:
        """Refuse a term such as `rank(x)`, which would not move with a change in every `x`.

        Such a term gives itself away when it is evaluated on the row of its largest value alone.
        """
        for label, node in self._nodes.items():
            if node.kind == "name" or not self.grid.users[label]:
                continue
            fitted = array_of(self.model.frame.values[label])
            first_column = fitted if fitted.ndim == 1 else fitted[:, 0]
            row = np.array([first_column.argmax()])
            inputs = {name: take(self.grid.values[name], row) for name in self.grid.users[label]}
            alone = array_of(self._evaluate([label], inputs, 1)[label])
            if not np.allclose(alone, fitted[row], rtol=1e-6):
                raise ModelError(
                    f"`{label}` depends on the other rows, so it can't be found for a changed "
                    "row; store it as a column and fit again"
                )

    def _evaluate(
        self, labels: list[str], inputs: Mapping[str, Value], count: int
    ) -> dict[str, Value]:
        """Some of the formula's variables at these inputs, where all must have a value."""
        nodes = {label: self._nodes[label] for label in labels}
        variables, rows = variables_from_inputs(
            self.model.frame, nodes, dict(inputs), pd.RangeIndex(count)
        )
        are_finite = all(np.isfinite(array_of(value)).all() for value in variables.values())
        if rows.omitted or not are_finite:
            raise DataError(
                f"{listed(f'`{label}`' for label in labels)} can't be found for every row at the "
                "values asked for, as a logarithm can't below zero; choose others in `variables`"
            )
        return variables

    def has_column(self, name: str) -> bool:
        """Whether the rows have an input, or their table a column, of this name."""
        if self._new_scope is not None:
            return name in self._new_scope.columns()
        data = self.model.request.data
        return name in self.inputs or (data is not None and name in column_names(data))

    def column(self, given: object, argument: str, caller: Mapping[str, object]) -> Value:
        """A value for each row: an input, another column of the data by name, or a vector."""
        if isinstance(given, str) and given in self.inputs:
            return self.inputs[given]
        frame = self.model.frame
        if not self.is_fitted_rows:
            if isinstance(given, str):
                value = self._new_scope.variable(given) if self._new_scope else None
                if value is None or missing(self.rows.of(value)).any():
                    raise DataError(f"`newdata` needs a column `{given}`, with no value missing")
                return self.rows.of(value)
            frame = Frame({}, self.rows, self.count, frame.memory)
        if isinstance(given, str):
            given = f"`{given}`"
        return row_values(self.model.request, frame, given, argument, caller)[0]

    def predict(self, changes: Mapping[str, Value]) -> RowPredictions | CategoryPredictions:
        """The predictions when some inputs are changed. A single value goes to every row."""
        if isinstance(self.model, HasCategories):
            return CategoryPredictions.of(self.model, *self._matrix_and_offset(changes))
        return self.predict_means(changes)

    @np.errstate(all="ignore")
    def predict_means(self, changes: Mapping[str, Value]) -> RowPredictions:
        """The predictions when some inputs are changed, for a model with one mean for each row."""
        matrix, offset = self._matrix_and_offset(changes)
        predictor = self.model.design_estimates.times(matrix, offset)
        if self._mixed_rows is not None:
            predictor = predictor + self._random_part(self._mixed_rows, changes)
        means = self.link.mean(predictor)
        return RowPredictions(matrix, means, self.link.slope(predictor, means))

    @np.errstate(all="ignore")
    def _matrix_and_offset(self, changes: Mapping[str, Value]) -> tuple[ModelMatrix, Array | None]:
        variables = self._variables
        if changes:
            variables = variables | self._changed_variables(changes)
        design = self.model.design
        return design.matrix(variables, self.count), total_offset(variables, design.terms)

    def _changed_variables(self, changes: Mapping[str, Value]) -> dict[str, Value]:
        """The new values of the formula's variables that are made of the changed inputs."""
        users = self.grid.users
        labels = [label for label in self._nodes if changes.keys() & users[label]]
        needed = {name for label in labels for name in users[label]}
        inputs = {name: changes.get(name, self.inputs[name]) for name in needed}
        first_row = np.zeros(self.count, np.intp)
        if all(length(value) == 1 for value in inputs.values()):
            # Every row is alike, so one is evaluated and then repeated.
            variables = self._evaluate(labels, inputs, 1)
            return {label: take(value, first_row) for label, value in variables.items()}
        for name, value in inputs.items():
            if length(value) == 1:
                inputs[name] = take(value, first_row)
        return self._evaluate(labels, inputs, self.count)

    def _random_part(self, rows: pd.DataFrame, changes: Mapping[str, Value]) -> Array:
        """What each row's random effects add. As in R, they are taken to be known exactly."""
        rows = rows.copy(deep=False)
        for name, value in changes.items():
            recycled = take(value, np.arange(self.count) % length(value))
            rows[name] = to_python(recycled)
        mixed_model: Any = self.model
        return np.asarray(mixed_model.predict(rows, random_only=True))


def is_zero_one(value: Value) -> bool:
    """Whether an input is a number that takes the values 0 and 1, and no other."""
    if not isinstance(value, np.ndarray):
        return False
    ones = np.count_nonzero(value == 1)
    return bool(0 < ones < len(value) and ones == np.count_nonzero(value))
