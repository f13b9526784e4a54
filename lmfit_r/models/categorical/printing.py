"""How fits from `polr` and `multinom`, and their summaries, print."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from lmfit_r.base.arrays import Array
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import format_number, format_numbers, rounded
from lmfit_r.core.headings import call_lines, deleted_rows
from lmfit_r.listings.layout import Grid, Listing, Section
from lmfit_r.listings.vectors import Style, matrix_listing
from lmfit_r.models.categorical.base import CategoricalModel
from lmfit_r.models.categorical.nominal_model import NominalModel
from lmfit_r.models.categorical.ordinal_model import OrdinalModel
from lmfit_r.models.summary import Summary
from lmfit_r.results.pandas_types import Table, Vector
from lmfit_r.results.table_lists import TableList


def _titled_section(title: str, listing: Listing) -> Section:
    return replace(listing[0], head=["", f"{title}:"], caption=title)


def _with_two_decimals(value: float, style: Style) -> str:
    """A number in the usual digits, but with no fewer than two decimals."""
    text = format_number(value, style.digits)
    _, _, decimals = text.partition(".")
    return text if "e" in text or len(decimals) >= 2 else f"{value:.2f}"


def _whole_listing(fit: CategoricalModel, parts: Listing, style: Style) -> Listing:
    """Some tables, between the call and the measures of fit."""
    deviance, criterion = fit.deviance, fit.information_criterion(2)
    if isinstance(fit, OrdinalModel):
        shown = [_with_two_decimals(value, style) for value in (deviance, criterion)]
        deleted = deleted_rows(fit.frame.rows, "({})")
    else:
        shown = [format_number(value, style.digits) for value in (deviance, criterion)]
        deleted = []
    foot = ["", f"Residual Deviance: {shown[0]} ", f"AIC: {shown[1]} ", *deleted]
    sections = list(parts)
    sections[0] = replace(parts[0], head=["Call:", *call_lines(fit.request), *parts[0].head])
    sections[-1] = replace(sections[-1], foot=[*parts[-1].foot, *foot, *fit.trouble_lines()])
    return sections


def _correlation_listing(names: list[str], values: Array | None, digits: int) -> Listing:
    """The lower triangle of the correlations, if they were asked for."""
    if values is None or len(names) < 2:
        return []
    below = np.tri(len(names), k=-1, dtype=bool)
    cells = np.full(values.shape, "", dtype=object)
    cells[below] = format_numbers(rounded(values[below].tolist(), digits), 7)
    grid = Grid(names[1:], names[:-1], cells[1:, :-1].T.tolist(), left=True)
    return [Section(["", "Correlation of Coefficients:"], grid)]


def polr_listing(fit: OrdinalModel, style: Style) -> Listing:
    """The slopes and the cut points."""
    slopes = Section(["", "No coefficients"])
    if fit.slope_count:
        slopes = _titled_section("Coefficients", fit.coefficients._listing(style))
    return _whole_listing(
        fit, [slopes, _titled_section("Intercepts", fit.zeta._listing(style))], style
    )


def multinom_listing(fit: NominalModel, style: Style) -> Listing:
    """The coefficients of each category."""
    return _whole_listing(
        fit, [_titled_section("Coefficients", fit.coefficients._listing(style))], style
    )


class CategoricalSummary(Summary):
    """What the two summaries share."""

    _fit: CategoricalModel

    @property
    def deviance(self) -> float:
        """The residual deviance."""
        return self._fit.deviance

    def tidy(
        self, conf_int: bool = False, conf_level: float = 0.95, exponentiate: bool = False
    ) -> pd.DataFrame:
        """A row for each estimate, as for the fit."""
        return self._fit.tidy(conf_int, conf_level, exponentiate)


class PolrSummary(CategoricalSummary):
    """The summary of a fit from `polr`. As in R, it has no p-values."""

    _fit: OrdinalModel
    _fields = ("coefficients", "correlation", "zeta", "deviance")

    def __init__(self, fit: OrdinalModel, correlation: bool, digits: int | None) -> None:
        super().__init__(fit, correlation)
        self._digits = digits
        numbers = self._table.values[:, :3]
        self._table = Labelled(self._table.rows, ["Value", "Std. Error", "t value"], numbers)

    @property
    def zeta(self) -> Vector:
        """The cut points."""
        return self._fit.zeta

    def _listing(self, style: Style) -> Listing:
        fit, source = self._fit, self._table
        digits = style.given_digits or self._digits or style.fewer(3)
        count, names = fit.slope_count, list(source.rows)
        slopes = Section(["", "No coefficients"])
        if count:
            in_digits = replace(style, given_digits=digits)
            matrix = matrix_listing(names[:count], source.columns, source.values[:count], in_digits)
            slopes = _titled_section("Coefficients", matrix)
        # MASS rounds the whole table to a number of decimals, and shows the cut points from that.
        cells = format_numbers(rounded(source.values.ravel().tolist(), digits), style.digits)
        columns = np.reshape(cells, source.values.shape)[count:].T.tolist()
        grid = Grid(names[count:], source.columns, columns, left=True)
        cuts = _titled_section("Intercepts", [Section((), grid)])
        return [
            *_whole_listing(fit, [slopes, cuts], style),
            *_correlation_listing(names, self._correlation, digits),
        ]


class MultinomSummary(CategoricalSummary):
    """The summary of a fit from `multinom`. As in R, it has no p-values."""

    _fit: NominalModel
    _fields = ("coefficients", "standard_errors", "Wald_ratios", "correlation", "deviance", "AIC")

    def __init__(
        self, fit: NominalModel, correlation: bool, digits: int | None, wald_ratios: bool
    ) -> None:
        super().__init__(fit, correlation)
        self._digits = digits
        self._shows_ratios = wald_ratios

    @property
    def coefficients(self) -> Table | Vector:  # type: ignore[override]
        """The coefficients, with a row for each category but the baseline."""
        return self._fit.coefficients

    @property
    def standard_errors(self) -> Table | Vector:
        """Their standard errors."""
        return self._fit.by_category(self._table.values[:, 1])

    @property
    def Wald_ratios(self) -> Table | Vector:
        """The coefficients over their standard errors."""
        return self._fit.by_category(self._table.values[:, 2])

    @property
    def AIC(self) -> float:
        """Akaike's criterion."""
        return self._fit.information_criterion(2)

    def _tables(self, style: Style) -> Listing:
        fit, count = self._fit, 3 if self._shows_ratios else 2
        numbers = self._table.values[:, :count]
        if fit.is_binomial:
            headers = ["Values", "Std. Err.", "Value/SE"][:count]
            matrix = matrix_listing(fit.design.names, headers, fit.estimates.padded(numbers), style)
            return [_titled_section("Coefficients", matrix)]
        titles = ("Coefficients", "Std. Errors", "Value/SE (Wald statistics)")
        return [
            _titled_section(title, fit.by_category(column)._listing(style))
            for title, column in zip(titles, numbers.T)
        ]

    def _listing(self, style: Style) -> Listing:
        style = replace(style, given_digits=style.given_digits or self._digits)
        return [
            *_whole_listing(self._fit, self._tables(style), style),
            *_correlation_listing(list(self._table.rows), self._correlation, style.fewer(0)),
        ]


class CategoryTables(TableList):
    """R's three-way array of limits: a table for each category, picked by its name."""

    def __init__(self, tables: Mapping[str, Table]) -> None:
        super().__init__(list(tables), list(tables.values()).__getitem__)

    def __reduce__(self) -> tuple[object, ...]:
        return CategoryTables, (dict(self),)

    def __array__(self, dtype: object = None, copy: bool | None = None) -> Array:
        return np.stack([part.to_numpy() for part in self.values()], axis=-1)

    def __array_ufunc__(
        self, function: np.ufunc, method: str, *inputs: object, **options: object
    ) -> "CategoryTables":
        """So that `np.exp` of the limits gives those of the odds ratios."""
        if method != "__call__" or len(inputs) != 1 or options:
            return NotImplemented
        return CategoryTables({name: function(part) for name, part in self.items()})

    def _listing(self, style: Style) -> Listing:
        # A column has the same digits in every table, as in R.
        numbers = np.asarray(self)
        first = next(iter(self.values()))
        columns = [
            np.reshape(format_numbers(column.ravel().tolist(), style.fewer(0)), column.shape)
            for column in numbers.transpose(1, 2, 0)
        ]
        sections = []
        for place, name in enumerate(self):
            cells = [column[place].tolist() for column in columns]
            grid = Grid(list(first.index), list(first.columns), cells)
            sections.append(Section([f", , {name}", ""], grid, [""], caption=name))
        return sections
