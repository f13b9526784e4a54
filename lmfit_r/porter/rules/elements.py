"""Assignment to elements of a vector, and to cells of a matrix or a data frame.

R widens a vector's type to hold whatever it is given. numpy would cut the value down instead, so
the vector is converted first: where it was made, if nothing has read it since.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.language.tree import Node
from lmfit_r.porter.code import CannotPort, Code
from lmfit_r.porter.r_values import (
    NUMBERS,
    QUANTITIES,
    counts_from_one,
    has_gaps,
    has_names,
    is_atomic,
    is_blank,
    is_factor,
    is_frame,
    is_list,
    is_matrix,
    is_nullable,
    is_series,
    is_single,
    is_vector,
    length,
    mode,
)
from lmfit_r.porter.rules.conversions import as_array, as_single, offset, refuse, without_labels
from lmfit_r.porter.rules.copying import check_unshared
from lmfit_r.porter.rules.selectors import Selector, along_columns, along_rows, select
from lmfit_r.porter.survey import is_operation, split_last
from lmfit_r.porter.translator import Translator

Conversion = Callable[[Code], str]


def place_of(r: Translator, node: Node) -> Code:
    """A variable, or an element of a list, which Python can change where it is."""
    inner = node
    while inner.kind != "name":
        if is_operation(inner, "$"):
            inner = split_last(inner)[0]
        elif inner.kind == "index" and inner.value == "[[":
            inner = inner.args[0]
        else:
            raise CannotPort("assignment to a part of a part can't be ported")
        if not is_list(r.translate(inner).value):
            raise refuse("assignment within a part", r.translate(inner))
    code = r.translate(node)
    place = code.with_name or code
    check_unshared(r, place)
    return place


def convert_first(r: Translator, target: Node, convert: Conversion | None) -> list[str]:
    """Convert a variable where it was made, if we can, or else give a line that converts it."""
    if convert is None or (target.kind == "name" and r.convert_variable(target.value, convert)):
        return []
    place = place_of(r, target)
    if place.value is None:
        return [f"{place} = {convert(Code('None'))} if {place} is None else {place}"]
    if is_list(place.value):
        return [f"{place} = {place} or {convert(place)}"]
    return [f"{place} = {convert(place)}"]


def as_column(frame: Code, value: Code) -> Code:
    """Values that pandas puts down a frame's rows by position, repeating them as R does."""
    if is_single(value.value):
        return value
    if is_matrix(value.value) and value.value.shape[1] == 1:
        value = as_array(value)
    if not is_vector(value.value):
        raise refuse("a column", value)
    if len(value.value) == len(frame.value):
        if is_series(value.value) and not value.value.index.equals(frame.value.index):
            return without_labels(value)
        return Code(value.listed)
    if is_factor(value.value) or not len(value.value):
        raise refuse("recycling", value)
    if len(value.value) == 1:
        return as_single(value)
    return Code(f"np.resize({value.listed}, len({frame}))")


def _as_type(kind: str) -> Conversion:
    return lambda vector: f"{vector.atom}.astype({kind})"


def _widening_for_text(held: Any, value: Code) -> Conversion | None:
    if mode(held) == "character":
        is_missing = is_single(value.value) and has_gaps(value.value)
        if mode(value.value) != "character" and not is_missing:
            raise CannotPort("it puts numbers among text")
        is_of_fixed_width = getattr(held, "dtype", np.dtype(object)).kind == "U"
        return _as_type("object") if is_of_fixed_width else None
    if is_blank(held):
        return _as_type("object")
    if has_gaps(held) or not is_vector(held) or has_names(held):
        raise CannotPort("it puts text among numbers")
    if is_series(held):
        return lambda vector: f"pd.Series(paste({vector}), {vector.atom}.index, dtype=object)"
    return lambda vector: f"paste({vector})"


def _widening_for_logical_na(held: Any) -> Conversion | None:
    if is_nullable(held):
        return None
    if not is_vector(held):
        raise CannotPort("a matrix of logical values with NA can't be ported")
    if is_series(held):
        return _as_type('"boolean"')
    return lambda vector: f'pd.array({vector}, dtype="boolean")'


def _widening(held: Any, value: Code) -> Conversion | None:
    """The conversion that a vector needs, if any, before it can hold a value."""
    old, new = mode(held), mode(value.value)
    if old == "factor":
        return None
    if new in ("factor", "other") or old == "other":
        raise refuse("assignment to elements", value)
    if "character" in (old, new):
        return _widening_for_text(held, value)
    may_be_missing = is_nullable(value.value) or (is_single(value.value) and has_gaps(value.value))
    if (old == "logical" and may_be_missing) or (new == "logical" and is_blank(held)):
        return _widening_for_logical_na(held)
    if NUMBERS.index(new) > NUMBERS.index(old) or (may_be_missing and old != "double"):
        return _as_type("int" if new == "integer" and not is_nullable(held) else "float")
    return None


def _filling(value: Code, count: int, held: Any) -> Code:
    """Values that fill so many places, by position."""
    if not is_atomic(value.value) or not length(value.value):
        raise refuse("assignment to elements", value)
    if is_factor(held) and mode(value.value) in NUMBERS and not has_gaps(value.value):
        if mode(held.dtype.categories) == "character":
            value = Code(f"paste({value.listed})")
    is_strict = isinstance(held, pd.Series | pd.DataFrame) and not is_blank(held)
    if is_strict and mode(value.value) == "logical" and mode(held) != "logical":
        value = Code(f"{value.atom} * 1")  # pandas puts no booleans among numbers.
    if length(value.value) == 1:
        return as_single(value)
    if length(value.value) != count:
        raise CannotPort("it assigns more or fewer values than there are places")
    return Code(value.as_list or as_array(value).text)


def empty_vector(value: Code) -> str:
    """An empty vector to stand for NULL, to which such values are about to be added."""
    kind = {"logical": ", dtype=bool", "integer": ", dtype=int", "character": ", dtype=object"}
    return f"np.array([]{kind.get(mode(value.value), '')})"


def _make_container(r: Translator, owner: Node, index: Node, value: Code) -> None:
    """Have NULL, or a single value, made as the vector that this assignment takes it for."""
    held = place_of(r, owner).value
    is_empty = held is None or (isinstance(held, np.ndarray) and not held.size)
    if is_empty and mode(r.translate(index).value) == "character":
        lines = convert_first(r, owner, lambda nothing: "Vector(dtype=float)")
    elif held is None:
        lines = convert_first(r, owner, lambda nothing: empty_vector(value))
    elif is_single(held):
        lines = convert_first(r, owner, lambda single: f"np.array([{single}])")
    else:
        return
    if lines:
        raise CannotPort("it assigns to an element of what has been used as NULL or as one value")


def _append(vector: Code, position: Code, value: Code) -> str:
    """`x[n + 1] <- value`, which lengthens a vector."""
    held = vector.value
    is_plain = isinstance(held, np.ndarray) and not has_names(held)
    if is_factor(value.value):
        raise CannotPort("R would store the factor's code, and not its level")
    if mode(held) == "logical" and has_gaps(value.value):
        raise CannotPort("it adds NA to logical values; make the whole vector first")
    takes_any_type = not len(held) and mode(held) != "character"
    is_same_kind = takes_any_type or (mode(held) in NUMBERS) == (mode(value.value) in NUMBERS)
    if position.value > len(held) or not is_plain or not is_same_kind or is_nullable(value.value):
        raise CannotPort("it assigns beyond the end of a vector")
    return f"{vector} = np.append({vector}, {as_single(value)})"


def assign_elements(r: Translator, owner: Node, index: Node, value: Code) -> list[str]:
    """`x[i] <- value`, for a vector, or for a matrix taken as one."""
    _make_container(r, owner, index, value)
    vector = place_of(r, owner)
    if np.ndim(vector.value) == 2:
        return _assign_where(r, owner, index, value)
    if not is_vector(vector.value):
        raise refuse("assignment to elements", vector)
    along = along_rows(vector)
    selector = select(r, index, along, may_extend=True)
    if selector.by_label and along.size and not has_names(vector.value):
        raise CannotPort("it assigns by name where there are no names")
    if selector.gaps is not None and length(value.value) != 1:
        raise CannotPort("a logical subscript has missing values")
    if selector.kind == "position" and Code(selector.text).value >= along.size:
        return [_append(vector, Code(selector.text), value)]
    if not is_series(vector.value) or selector.kind == "mask":
        elements = f"{vector}[{selector.positions(along)}]"
    elif selector.by_label:
        elements = f"{vector}.loc[{selector.text}]"
    else:
        elements = f"{vector}.iloc[{selector.positions(along)}]"
    filling = _filling(value, selector.count, vector.value)
    return [*convert_first(r, owner, _widening(vector.value, value)), f"{elements} = {filling}"]


def _assign_where(r: Translator, owner: Node, index: Node, value: Code) -> list[str]:
    """`m[condition] <- value`."""
    table, mask = place_of(r, owner), r.translate(index)
    is_mask = mode(mask.value) == "logical" and np.shape(mask.value) == table.value.shape
    if not is_mask or length(value.value) != 1:
        raise CannotPort("assignment to a matrix by one subscript needs a condition and one value")
    are_labelled = all(isinstance(x.value, pd.DataFrame) for x in (table, mask))
    if not are_labelled or not all(map(pd.Index.equals, table.value.axes, mask.value.axes)):
        mask = without_labels(mask)
    widening = _widening(table.value, value) if is_matrix(table.value) else None
    return [*convert_first(r, owner, widening), f"{table}[{mask}] = {as_single(value)}"]


def _note_new_column(r: Translator, frame: Code, rows: Selector, column: Selector) -> None:
    """`d$new[i] <- value` makes a vector that ends at `i`, which R recycles down the rows."""
    name = Code(column.text).value if column.kind == "label" else None
    if name is None or name in frame.value.columns:
        return
    if any(str(other).startswith(name) for other in frame.value.columns):
        raise CannotPort(f"R would start `{name}` from a column whose name it abbreviates")
    if rows.kind == "mask":
        return
    last = Code(f"np.max(np.arange(len({frame}))[{rows.positions(along_rows(frame))}])")
    if last.value == len(frame.value) - 1:
        return
    if not frame.text.isidentifier():
        raise CannotPort(f"R would recycle the values down `{name}`; set it to NA first")
    r.translation.starts_column = frame.text, name


def assign_cells(
    r: Translator, owner: Node, indices: list[Node], value: Code, through_column: bool = False
) -> list[str]:
    """`m[i, j] <- value`, for a matrix or a data frame; or, `through_column`, `d$x[i] <- value`."""
    table = place_of(r, owner)
    in_frame = is_frame(table.value)
    if not in_frame and not is_matrix(table.value):
        raise refuse("assignment to `[i, j]`", table)
    if in_frame and indices[0].kind == "empty" and indices[1].kind not in ("unary", "empty"):
        if np.ndim(r.translate(indices[1]).value) == 2:
            return _assign_where(r, owner, indices[1], value)
    rows = select(r, indices[0], along_rows(table), may_extend=in_frame)
    columns = select(r, indices[1], along_columns(table), may_extend=in_frame)
    if (rows.gaps or columns.gaps) and length(value.value) != 1:
        raise CannotPort("a logical subscript has missing values")
    if in_frame:
        if not table.value.index.is_unique and rows.kind not in ("mask", "all"):
            raise CannotPort("it assigns to rows whose labels repeat")
        if through_column:
            _note_new_column(r, table, rows, columns)
        assign = _assign_in_column if columns.is_one else _assign_in_columns
        return assign(table, rows, columns, value)
    if rows.is_one or columns.is_one or length(value.value) == 1:
        filling = _filling(value, rows.count * columns.count, table.value)
    elif np.shape(value.value) == (rows.count, columns.count):
        filling = without_labels(value)
    else:
        raise CannotPort("it recycles values over a part of a matrix")
    line = f"{_cells_of_matrix(table, rows, columns)} = {filling}"
    return [*convert_first(r, owner, _widening(table.value, value)), line]


def _cells_of_matrix(matrix: Code, rows: Selector, columns: Selector) -> str:
    if rows.by_label and columns.by_label:
        return f"{matrix}.loc[{rows.text}, {columns.text}]"
    down, across = rows.positions(along_rows(matrix)), columns.positions(along_columns(matrix))
    if isinstance(matrix.value, pd.DataFrame):
        down = f"np.asarray({down})" if rows.kind == "mask" else down
        return f"{matrix}.iloc[{down}, {across}]"
    if rows.is_listed and columns.is_listed:
        return f"{matrix}[np.ix_({down}, {across})]"
    return f"{matrix}[{down}, {across}]"


def _row_labels(frame: Code, rows: Selector) -> str:
    """The rows of a data frame for `.loc`, among which may be a new last one."""
    if rows.kind == "position" and Code(rows.text).value >= len(frame.value):
        is_next = Code(rows.text).value == len(frame.value)
        if not is_next or (len(frame.value) and not counts_from_one(frame.value.index)):
            raise CannotPort("it assigns beyond the last row")
        return offset(Code(rows.text), 1)
    return rows.labels(along_rows(frame))


def _assign_in_column(frame: Code, rows: Selector, columns: Selector, value: Code) -> list[str]:
    name = columns.labels(along_columns(frame))
    column = Code(f"{frame}[{name}]")
    if rows.kind == "all" and value.value is None:
        return [f"del {column}"]
    if rows.kind == "all":
        if is_frame(value.value) and value.value.shape[1] == 1:
            value = Code(f"{value.atom}.iloc[:, 0]")
        return [f"{column} = {as_column(frame, value)}"]
    lines, held = [], None
    if Code(name).value in frame.value.columns:
        held = column.value
        widening = _widening(held, value)
        lines = [f"{column} = {widening(column)}"] if widening else []
    elif mode(value.value) not in (*QUANTITIES, "character"):
        raise refuse("a new column that is filled in part", value)
    cells = f"{frame}.loc[{_row_labels(frame, rows)}, {name}]"
    return [*lines, f"{cells} = {_filling(value, rows.count, held)}"]


def _replace_columns(frame: Code, names: str, count: int, value: Code) -> list[str] | None:
    """`d[, j] <- value`, if the value is a table or a list with one column for each."""
    if np.shape(value.value) == (len(frame.value), count):
        is_aligned = is_frame(value.value) and value.value.index.equals(frame.value.index)
        return [f"{frame}[{names}] = {value if is_aligned else without_labels(value)}"]
    if isinstance(value.value, dict) and len(value.value) == count:
        return [f"{frame}[{names}] = pd.DataFrame({value}).set_axis({frame}.index)"]
    return None


def _assign_in_columns(frame: Code, rows: Selector, columns: Selector, value: Code) -> list[str]:
    names = columns.labels(along_columns(frame))
    if columns.kind in ("all", "mask"):
        names = f"{frame}.columns" + ("" if columns.kind == "all" else f"[{columns.text}]")
    whole = _replace_columns(frame, names, columns.count, value) if rows.kind == "all" else None
    if whole is not None:
        return whole
    part = Code(f"{frame}[{names}]")
    modes = {mode(column) for _, column in part.value.items()}
    is_row = rows.is_one and is_vector(value.value) and len(value.value) == columns.count
    are_numbers = modes | {mode(value.value)} <= set(QUANTITIES)
    if not are_numbers or not (is_row or is_single(value.value)):
        raise CannotPort("assignment to several columns at once can't be ported for these values")
    lines = []
    if "integer" in modes and mode(value.value) == "double":
        lines.append(f"{part} = {part}.astype(float)")
    cells = f"{frame}.loc[{_row_labels(frame, rows)}, {':' if columns.kind == 'all' else names}]"
    return [*lines, f"{cells} = {_filling(value, columns.count, None)}"]
