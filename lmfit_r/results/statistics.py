"""Small results: a log-likelihood, a test, the history of a search."""

import pandas as pd

from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import format_number, format_numbers
from lmfit_r.listings.layout import Grid, Listing, Section
from lmfit_r.listings.vectors import Style, row_names
from lmfit_r.results.pandas_types import Table
from lmfit_r.results.printable import Printed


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
