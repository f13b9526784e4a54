"""Thin subclasses of pandas' own types that print as R does."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, ClassVar, TypeVar, cast, overload

import numpy as np
import pandas as pd

from lmfit_r.base.arrays import Array
from lmfit_r.base.labelled import Labelled
from lmfit_r.listings.layout import Listing, Section
from lmfit_r.listings.vectors import Style, matrix_listing, vector_listing
from lmfit_r.results.arrays import RowArray
from lmfit_r.results.printable import Printed
from lmfit_r.values.matching import is_unlabelled


class _PrintedPandas(Printed):
    """R's text for as long as the object holds numbers; pandas' own after other edits."""

    _plain: ClassVar[Any]

    def _is_numeric(self) -> bool:
        return np.asarray(self).dtype.kind in "fiu"

    def _text(self, style: Style) -> str:
        return super()._text(style) if self._is_numeric() else repr(self._plain(self))

    def _repr_html_(self) -> None:
        """No HTML, so that a notebook shows R's text."""

    def _export(self, method: str, args: tuple, kwargs: dict) -> Any:
        if args or kwargs or not self._is_numeric():
            return getattr(self._plain(self), method)(*args, **kwargs)
        return getattr(Printed, method)(self)

    def to_markdown(self, *args: Any, **kwargs: Any) -> Any:
        """Markdown with the digits of R's text. Given any argument, it is pandas' own method."""
        return self._export("to_markdown", args, kwargs)

    def to_html(self, *args: Any, **kwargs: Any) -> Any:
        """HTML with the digits of R's text. Given any argument, it is pandas' own method."""
        return self._export("to_html", args, kwargs)

    def to_latex(self, *args: Any, **kwargs: Any) -> Any:
        """LaTeX with the digits of R's text. Given any argument, it is pandas' own method."""
        return self._export("to_latex", args, kwargs)


class Vector(_PrintedPandas, pd.Series):
    """A Series of unrounded numbers that prints as R prints a vector."""

    _plain = pd.Series
    _metadata: ClassVar[list[str]] = ["_name", "_named"]
    _named = True

    @property
    def _constructor(self) -> type[pd.Series]:
        return pd.Series

    def _listing(self, style: Style) -> Listing:
        return vector_listing(self.index, np.asarray(self), style, self._named)


Printer = Callable[[Labelled, Style], Listing]


def as_matrix(table: Labelled, style: Style, after: Sequence[str] = ()) -> Listing:
    """The printer of a plain numeric matrix."""
    return [*matrix_listing(table.rows, table.columns, table.values, style), Section(after)]


class Table(_PrintedPandas, pd.DataFrame):
    """A DataFrame of unrounded numbers that prints as R prints that kind of table."""

    _plain = pd.DataFrame
    _metadata: ClassVar[list[str]] = ["_printer"]
    _printer: Printer = staticmethod(as_matrix)

    @property
    def _constructor(self) -> type[pd.DataFrame]:
        return pd.DataFrame

    def _listing(self, style: Style) -> Listing:
        headers = [str(column) for column in self.columns]
        return self._printer(Labelled(self.index, headers, self.to_numpy(dtype=float)), style)

    def tidy(
        self, conf_int: bool = False, conf_level: float = 0.95, exponentiate: bool = False
    ) -> pd.DataFrame:
        """A plain frame, with the row labels as its column `term`."""
        return pd.DataFrame(self).rename_axis("term").reset_index()


@lru_cache(maxsize=256)
def _name_index(names: tuple) -> pd.Index:
    return pd.Index(names, dtype=None if names else object)


def _index(labels: Sequence[Any]) -> pd.Index:
    """An index of the result's own, so that renaming it changes nothing else."""
    if isinstance(labels, range):
        return pd.RangeIndex.from_range(labels)
    # Building an index of text takes longer than a small fit.
    return (labels if isinstance(labels, pd.Index) else _name_index(tuple(labels))).view()


def vector(values: Array, labels: Sequence[Any], named: bool = True) -> Vector:
    """A vector that holds its own copy of `values`; a `RowArray` if the rows have no labels."""
    if is_unlabelled(labels):
        return cast(Vector, RowArray.of(np.array(values, dtype=float), labels if named else None))
    result = Vector(np.array(values, dtype=float), index=_index(labels), copy=False)
    if not named:
        result._named = False
    return result


AnyTable = TypeVar("AnyTable", bound=Table)


@overload
def table(source: Labelled, printer: Printer | None = None) -> Table: ...
@overload
def table(source: Labelled, printer: Printer | None, kind: type[AnyTable]) -> AnyTable: ...
def table(source: Labelled, printer: Printer | None = None, kind: type[Table] = Table) -> Table:
    """A table that holds its own copy of the values; a `RowArray` if the rows have no labels."""
    values = np.array(source.values, dtype=float)
    if kind is Table and is_unlabelled(source.rows):
        array = RowArray.of(values, source.rows, source.columns)
        array._printer = printer
        return cast(Table, array)
    result = kind(values, index=_index(source.rows), columns=_index(source.columns), copy=False)
    if printer is not None:
        object.__setattr__(result, "_printer", printer)
    return result


def square(names: Sequence[str], values: Array) -> Table:
    """A matrix with the same names on its rows and columns."""
    return table(Labelled(names, names, values))
