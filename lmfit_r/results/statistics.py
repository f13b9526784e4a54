"""Small results: a log-likelihood, a test, the history of a search."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import pandas as pd

from lmfit_r.base.numbers import format_number, format_numbers
from lmfit_r.inference.table import Labelled
from lmfit_r.render.coefficients import htest_listing
from lmfit_r.render.layout import Grid, Listing, Section
from lmfit_r.render.values import Style, row_names
from lmfit_r.results.printed import Fields, Printed, Table


class LogLik(Printed, float):
    """A log-likelihood: a float, with the number of parameters `df` and of rows `nobs`."""

    df: int
    nobs: int

    def __new__(cls, value: float, df: int = 0, nobs: int = 0) -> "LogLik":
        number = super().__new__(cls, value)
        number.df, number.nobs = df, nobs
        return number

    def _listing(self, style: Style) -> Listing:
        return [Section([f"'log Lik.' {format_number(self, style.fewer(0))} (df={self.df})"])]


@dataclass(frozen=True, repr=False)
class HTest(Printed, Fields):
    """A test with one statistic, as R's `htest`."""

    method: str
    data_name: str
    statistic_name: str
    statistic: float
    p_value: float
    parameter: int | None = None
    alternative: str | None = None

    _fields: ClassVar[Sequence[str]] = (
        "method",
        "statistic",
        "p_value",
        "parameter",
        "alternative",
    )

    def _listing(self, style: Style) -> Listing:
        numbers = self.statistic_name, self.statistic, self.parameter, self.p_value
        return htest_listing(self.method, self.data_name, *numbers, self.alternative, style)


class _Steps(Table):
    """A table whose first column is text."""

    def _is_numeric(self) -> bool:
        return all(dtype.kind == "f" for dtype in self.dtypes.iloc[1:])

    def _listing(self, style: Style) -> Listing:
        steps, *others = (self[column].tolist() for column in self.columns)
        cells = [list(map(str, steps)), *(format_numbers(own, style.fewer(0)) for own in others)]
        return [Section((), Grid(row_names(self.index), row_names(self.columns), cells))]


def step_history(history: Labelled) -> Table:
    """The `anova` field of what `step` returns."""
    columns = {"Step": list(history.rows), **dict(zip(history.columns, history.values.T))}
    return _Steps(columns, index=pd.RangeIndex(1, len(history.rows) + 1))
