"""Thin subclasses of pandas' own types that print as R does."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, ClassVar, TypeVar, cast, overload

import numpy as np
import pandas as pd

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError
from lmfit_r.base.labelled import Labelled, Labels
from lmfit_r.base.numbers import rounded_array
from lmfit_r.listings.cells import array_listing, column_listing, frame_listing
from lmfit_r.listings.layout import Listing, Section, of_p_values
from lmfit_r.listings.vectors import Style, matrix_listing, vector_listing
from lmfit_r.results.alignment import SafelyAligned
from lmfit_r.results.bare_numbers import NoPositions, search_method
from lmfit_r.results.drawn_numbers import FoundRows, RowNumbers
from lmfit_r.results.printable import Printed
from lmfit_r.results.printed_arrays import RowArray, SampledRows
from lmfit_r.results.scalars import Float, PythonScalars
from lmfit_r.results.unlabelled import ByPosition
from lmfit_r.values.frames import index_of_names
from lmfit_r.values.matching import is_unlabelled
from lmfit_r.values.pandas_shortcuts import copy_of_index, new_frame, new_series, stored_column

# pandas' operations whose results R has no format for, or that may hold the user's own data.
_PLAIN = frozenset({"concat", "merge", "describe", "value_counts", "melt", "groupby"})
_NUMBERED = re.compile(r" *\[(?=,\d+\]|\d+,\]),?(\d+),?\]")
P_VALUES = "p_values"  # The key in `attrs` of a result that holds nothing else.


def _check_direction(matrix: pd.DataFrame, vector: object) -> None:
    """Refuse a vector that fits both the rows and the columns of a square table."""
    if matrix.shape[0] != matrix.shape[1] or len(matrix) < 2:
        return
    if isinstance(vector, pd.Series):
        fits_both = vector.index.equals(matrix.index) and set(vector.index) <= set(matrix.columns)
    else:
        fits_both = isinstance(vector, RowArray) and vector.shape == (len(matrix),)
    if fits_both:
        raise DataError(
            "the vector fits both the rows, which R would use, and the columns, which pandas "
            "would. Write `t.div(v, axis=0)` for rows or `axis=1` for columns (likewise `add`, "
            "`sub`, `mul`, `lt` and the rest), or for shares use `prop_table`"
        )


def _comparison(name: str) -> Any:
    """The method for `<` or its kin.

    Python asks a subclass first, so `column > result` comes here too, and must stay plain.
    """

    def compare(self: Any, other: Any) -> Any:
        if self.ndim == 2:
            _check_direction(self, other)
        result = getattr(self._plain, name)(self, other)
        is_users = type(other) is self._plain and result is not NotImplemented
        return self._plain(result) if is_users else result

    return compare


def _arithmetic(name: str) -> Any:
    """The method for a table's `+` or its kin, given the name of pandas' method: "add"."""

    def operate(self: Any, other: Any) -> Any:
        _check_direction(self, other)
        if isinstance(other, pd.Series) and other.index.equals(self.index):
            return getattr(self, name)(other, axis=0)
        return getattr(self._plain, f"__{name}__")(self, other)

    return operate


class DownTheRows:
    """Arithmetic with a value for each row, as in R's `t / rowSums(t)`. pandas would give NaN."""

    __add__, __sub__, __mul__, __truediv__ = map(_arithmetic, ("add", "sub", "mul", "truediv"))
    __radd__, __rsub__, __rmul__ = map(_arithmetic, ("radd", "rsub", "rmul"))
    __rtruediv__ = _arithmetic("rtruediv")


class _PrintedPandas(Printed, PythonScalars):
    """R's text for as long as the object holds numbers; pandas' own after other edits."""

    _plain: ClassVar[Any]

    __lt__, __le__, __gt__, __ge__, __eq__, __ne__ = (
        _comparison(f"__{name}__") for name in ("lt", "le", "gt", "ge", "eq", "ne")
    )

    def __finalize__(self: Any, other: Any, method: str | None = None, **kwargs: Any) -> Any:
        self._plain.__finalize__(self, other, method, **kwargs)
        return self._plain(self) if method in _PLAIN else self

    def round(self: Any, decimals: Any = 0, *args: Any, **kwargs: Any) -> Any:
        """As in pandas, but by R's rule."""
        result = self._plain.round(self, decimals, *args, **kwargs)
        if self.ndim == 1:
            if self.dtype == float:
                result.iloc[:] = rounded_array(self.to_numpy(), decimals)
            return result
        for position, (name, column) in enumerate(self.items()):
            places = decimals.get(name) if isinstance(decimals, dict | pd.Series) else decimals
            if column.dtype == float and places is not None:
                result.isetitem(position, rounded_array(column.to_numpy(), places))
        return result

    def sort_values(self: Any, *args: Any, **kwargs: Any) -> Any:
        """As in pandas, but ties keep their order, as in R."""
        return self._plain.sort_values(self, *args, **{"kind": "stable", **kwargs})

    def _is_numeric(self: Any) -> bool:
        return self.to_numpy().dtype.kind in "fiub"

    def _text(self, style: Style) -> str:
        return super()._text(style) if self._is_numeric() else repr(self._plain(self))

    def _for_export(self: Any, style: Style) -> Listing:
        if self._is_numeric():
            listing = self._listing(style)
            return of_p_values(listing) if self.attrs.get(P_VALUES) else listing
        if self._plain is pd.Series:
            return column_listing(pd.Series(self), list(self.index), style)
        numbered = self.index.equals(pd.RangeIndex(len(self)))
        rows = [""] * len(self) if numbered else list(self.index)
        return frame_listing(pd.DataFrame(self), rows, style)

    def _repr_html_(self) -> str | None:
        is_data = self._plain is pd.DataFrame and not self._is_numeric()
        return super()._repr_html_() or (self._plain(self)._repr_html_() if is_data else None)

    def _export(self, method: str, args: tuple, kwargs: dict) -> str:
        if args or kwargs.keys() - {"caption", "label", "digits"}:
            raise TypeError(
                f"a result's `{method}` takes only `caption=`, `label=` and `digits=`; "
                f"for pandas' own, write `pd.{self._plain.__name__}(result).{method}(...)`"
            )
        return getattr(Printed, method)(self, **kwargs)

    def to_markdown(self, *args: Any, **kwargs: Any) -> Any:
        """Markdown, with `caption=`, `label=` and `digits=`. It is not pandas' method."""
        return self._export("to_markdown", args, kwargs)

    def to_html(self, *args: Any, **kwargs: Any) -> Any:
        """HTML, with `caption=`, `label=` and `digits=`. It is not pandas' method."""
        return self._export("to_html", args, kwargs)

    def to_latex(self, *args: Any, **kwargs: Any) -> Any:
        """LaTeX, with `caption=`, `label=` and `digits=`. It is not pandas' method."""
        return self._export("to_latex", args, kwargs)


class Vector(NoPositions, _PrintedPandas, SafelyAligned):
    """A Series of unrounded numbers that prints as R prints a vector."""

    _plain = pd.Series
    _metadata: ClassVar[list[str]] = ["_name", "_named", "_from_zero"]
    _named = True

    idxmax, idxmin, argmax, argmin = map(search_method, ("idxmax", "idxmin", "argmax", "argmin"))

    @property
    def _constructor(self) -> type[pd.Series]:
        return Vector

    def _listing(self, style: Style) -> Listing:
        if self.dtype.kind != "f" or not len(self):
            return column_listing(pd.Series(self), list(self.index) if self._named else None, style)
        return vector_listing(self.index, self.to_numpy(), style, self._named)

    def _for_export(self, style: Style) -> Listing:
        """A column of a table keeps its heading, by which p-values are known."""
        first, *rest = super()._for_export(style)
        if first.grid is not None and isinstance(self.name, str):
            first = replace(first, grid=replace(first.grid, headers=[self.name]))
        return [first, *rest]


Printer = Callable[[Labelled, Style], Listing]


def as_matrix(table: Labelled, style: Style, after: Sequence[str] = ()) -> Listing:
    """The printer of a plain numeric matrix."""
    return [*matrix_listing(table.rows, table.columns, table.values, style), Section(after)]


def renumber_labels(labels: pd.Index, down: bool) -> Labels:
    """Labels such as `[1,]` or `[,1]` in the form for rows if `down`, and otherwise for columns.

    A matrix may have been transposed or cut since it got them. Other labels stay as they are.
    """
    numbers = []
    for label in labels:
        found = _NUMBERED.fullmatch(label) if isinstance(label, str) else None
        if found is None:
            return labels
        numbers.append(f"[{found[1]},]" if down else f"[,{found[1]}]")
    width = max(map(len, numbers), default=0) if down else 0
    return [number.rjust(width) for number in numbers]


class Table(DownTheRows, _PrintedPandas, pd.DataFrame):
    """A DataFrame of unrounded numbers that prints as R prints that kind of table."""

    _plain = pd.DataFrame
    _metadata: ClassVar[list[str]] = ["_printer"]
    _printer: Printer = staticmethod(as_matrix)

    @property
    def _constructor(self) -> type[pd.DataFrame]:
        return Table

    _constructor_sliced = Vector

    def __finalize__(self, other: Any, method: str | None = None, **kwargs: Any) -> Any:
        """pandas calls this on a table that it derived from `other`, whose format it may keep."""
        result = super().__finalize__(other, method, **kwargs)
        vars(result).pop("_printer", None)
        if result is self and isinstance(other, Table) and other._keeps_format(self, method):
            object.__setattr__(self, "__class__", type(other))
            for name in vars(other).keys() & other._metadata:
                vars(self)[name] = vars(other)[name]
        return result

    def _get_value(self, index: Any, col: Any, takeable: bool = False) -> Any:
        """One cell, for `loc` and `at`. pandas would first make a Series of its whole column."""
        if type(index) is str and type(col) is str and not takeable:
            column = stored_column(self, self.columns.get_loc(col))
            row = self.index.get_loc(index)
            if isinstance(row, int) and isinstance(column, np.ndarray) and column.dtype == float:
                return Float(column[row])
        return super()._get_value(index, col, takeable)

    def _keeps_format(self, derived: pd.DataFrame, method: str | None) -> bool:
        """Whether a derived table is still this kind of table, rather than a plain matrix."""
        return method in ("copy", "round", "__round__") and derived.shape == self.shape

    def _listing(self, style: Style) -> Listing:
        rows = renumber_labels(self.index, down=True)
        headers = [str(column) for column in renumber_labels(self.columns, down=False)]
        if self.to_numpy().dtype.kind == "b":
            return array_listing(self.to_numpy(), list(rows), headers, style)
        return self._printer(Labelled(rows, headers, self.to_numpy(dtype=float)), style)

    def _includes(self, derived: pd.DataFrame) -> bool:
        """Whether a derived table is a choice of these rows and columns, with the same values."""
        if derived.empty or not (self.index.is_unique and self.columns.is_unique):
            return False
        if derived.index.nlevels > 1 or derived.columns.nlevels > 1:
            return False
        chosen = pd.DataFrame(self).reindex(index=derived.index, columns=derived.columns)
        return chosen.equals(pd.DataFrame(derived))

    def tidy(
        self, conf_int: bool = False, conf_level: float = 0.95, exponentiate: bool = False
    ) -> pd.DataFrame:
        """A plain frame, with the row labels as its column `term`."""
        return pd.DataFrame(self).rename_axis("term").reset_index()


def _choice_of_positions(name: str) -> Any:
    """pandas' method of this name, which picks or reorders values, so that they stay positions."""

    def choose(self: Any, *args: Any, **kwargs: Any) -> Any:
        chosen = getattr(Vector, name)(self, *args, **kwargs)
        return CountedVector(chosen) if isinstance(chosen, Vector) else chosen

    return choose


class CountedVector(SampledRows, Vector):
    """Named positions from `which`. They count from 1, so they may name rows in a string.

    So may parts and copies of them. Arithmetic, such as `rows - 1`, gives an ordinary vector.
    """

    copy, head, tail, take, sort_values, sort_index = map(  # type: ignore[misc]
        _choice_of_positions, ("copy", "head", "tail", "take", "sort_values", "sort_index")
    )
    __getitem__ = _choice_of_positions("__getitem__")
    _slice = _choice_of_positions("_slice")  # This is how `.iloc` takes a slice.
    __iadd__, __isub__ = Vector.__add__, Vector.__sub__

    def __iter__(self) -> Iterator[Any]:
        return iter(self.to_numpy().view(FoundRows))

    def __call__(self, table: object) -> pd.Series:
        """pandas calls a subscript that can be called, so these are checked as unnamed ones are."""
        return self.to_numpy().view(RowNumbers)(table)


class UnlabelledVector(Vector, ByPosition):  # type: ignore[misc]
    """A column of an `UnlabelledTable`."""

    @property
    def _constructor(self) -> type[pd.Series]:
        return UnlabelledVector


class UnlabelledTable(Table):
    """A matrix whose rows print as `[1,]`, and whose columns meet labelled rows by position."""

    @property
    def _constructor(self) -> type[pd.DataFrame]:
        return UnlabelledTable

    _constructor_sliced = UnlabelledVector


def _copy_of_index(labels: Labels) -> pd.Index:
    """An index of the result's own, so that renaming it changes nothing else."""
    if isinstance(labels, range):
        return pd.RangeIndex.from_range(labels)
    if not isinstance(labels, pd.Index):
        return index_of_names(labels)
    if labels.dtype == np.int32 and not np.asarray(labels.values).flags.writeable:
        return labels.view()  # Our own row numbers can't be written to.
    return copy_of_index(labels)


def vector(values: Array, labels: Labels, named: bool = True) -> Vector:
    """A vector that holds its own copy of `values`; a `RowArray` if the rows have no labels."""
    if is_unlabelled(labels):
        return cast(Vector, RowArray.of(np.array(values, dtype=float), labels if named else None))
    result = new_series(Vector, np.array(values, dtype=float), _copy_of_index(labels))
    if not named:
        result._named = False
        result._from_zero = isinstance(labels, range) and labels.start == 0
    return result


Kind = TypeVar("Kind", bound=Table)


@overload
def table(source: Labelled, printer: Printer | None = None) -> Table: ...
@overload
def table(source: Labelled, printer: Printer | None, kind: type[Kind]) -> Kind: ...
def table(source: Labelled, printer: Printer | None = None, kind: type[Table] = Table) -> Table:
    """A table that holds its own copy of the values; a `RowArray` if the rows have no labels."""
    values = np.array(source.values, dtype=float)
    if kind is Table and is_unlabelled(source.rows):
        array = RowArray.of(values, source.rows, source.columns)
        array._printer = printer
        return cast(Table, array)
    rows, columns = _copy_of_index(source.rows), _copy_of_index(source.columns)
    result = new_frame(kind, values, rows, columns)
    if printer is not None:
        object.__setattr__(result, "_printer", printer)
    return result


def square(names: Sequence[str], values: Array) -> Table:
    """A matrix with the same names on its rows and columns."""
    return table(Labelled(names, names, values))
