"""The measurements behind principal components: the columns of a table, or of a formula."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lmfit_r.base.arrays import Array, any_in_row
from lmfit_r.base.errors import DataError, FormulaError, LmfitError, listed, suggestion
from lmfit_r.core.inputs import numbers_of
from lmfit_r.describe.covariance import columns_of
from lmfit_r.design.columns import Design
from lmfit_r.design.frame import Frame, Rows
from lmfit_r.design.replay import new_table, replay
from lmfit_r.design.request import Request, prepare
from lmfit_r.language.scope import Scope
from lmfit_r.listings.vectors import (
    column_numbers,
    row_numbers,
)
from lmfit_r.values.by_name import in_order
from lmfit_r.values.dask_rows import check_in_memory
from lmfit_r.values.frames import as_frame
from lmfit_r.values.matching import labels_of, unlabelled_rows


@dataclass(frozen=True, eq=False)
class Measurements:
    """The numbers to analyse, and what is needed to read the same variables from new data."""

    values: Array
    names: list[str] | None  # None for a matrix without column names.
    rows: Rows
    formula: tuple[Design, Frame] | None = None

    @classmethod
    def of_table(cls, x: Any, argument: str) -> "Measurements":
        """The columns of a table or a matrix."""
        check_in_memory(x, argument)
        values, names = columns_of(x, argument)
        labels = labels_of(x)
        rows = Rows(unlabelled_rows(len(values)) if labels is None else labels)
        return cls(values, None if names == column_numbers(values.shape[1]) else names, rows)

    @classmethod
    def of_formula(cls, request: Request, scope: Scope) -> "Measurements":
        """The columns of a one-sided formula, on the complete rows."""
        check_in_memory(request.data, "data")
        if request.terms.response is not None:
            raise FormulaError("components have no response; write the formula as `~ a + b + c`")
        request = replace(request, terms=replace(request.terms, intercept=False))
        frame, design = prepare(request, scope)
        if design.levels:
            raise DataError(
                f"components are of numbers, but {listed(design.levels)} is categorical"
            )
        return cls(frame.matrix(design).dense(), list(design.names), frame.rows, (design, frame))

    def in_new_data(self, newdata: Any) -> "Measurements":
        """The same variables in other rows: by name if they have names, and else by position."""
        if self.formula is not None:
            new = replay(*self.formula, None, newdata)
            return Measurements(new.matrix.dense(), self.names, new.rows)
        if self.names is not None:
            frame = as_frame(new_table(newdata)).rename(columns=str)
            for name in self.names:
                if name not in frame.columns:
                    nearest = suggestion(name, frame.columns)
                    raise DataError(f"the new data have no column `{name}`{nearest}")
            newdata = frame[self.names]
        new_variables = Measurements.of_table(newdata, "newdata")
        if new_variables.values.shape[1] != self.values.shape[1]:
            raise DataError(
                f"the new data must have {self.values.shape[1]} columns, as the old had"
            )
        return new_variables

    def labels(self) -> list[str]:
        """The variables' names, or else R's `[1,]`, `[2,]`..."""
        return self.names or row_numbers(self.values.shape[1])


def check_complete(variables: Measurements) -> None:
    """Refuse gaps. As in R, only a formula drops the incomplete rows."""
    if not variables.values.size:
        raise DataError("there are no numbers to analyse")
    if np.isfinite(variables.values.sum()):
        return
    unusable = any_in_row(~np.isfinite(variables.values))
    if unusable.any():
        raise DataError(
            f"there are missing or infinite values in {variables.rows.name(unusable)}. Leave "
            'those rows out with `.dropna()`, or give a formula, such as `prcomp("~ .", d)`'
        )


def number_for_each(given: Any, argument: str, variables: Measurements) -> Array:
    """An argument that has a number for each variable, in order or by name."""
    numbers = numbers_of(in_order(given, variables.names or (), argument), argument)
    if len(numbers) != variables.values.shape[1] or not np.isfinite(numbers).all():
        raise LmfitError(f"`{argument}` must be True, False, or a number for each column")
    return np.array(numbers)
