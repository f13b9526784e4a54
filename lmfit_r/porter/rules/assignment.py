"""Assignment: to a variable, to a part of one, and through `names<-` and its kin.

R copies whenever a shared value is changed. Here a value is copied as it is assigned, but only if
the script ever changes one of the two in place.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.language.tree import Node
from lmfit_r.porter.code import CannotPort, Code, literal
from lmfit_r.porter.r_values import (
    NUMBERS,
    counts_from_one,
    has_gaps,
    has_names,
    is_atomic,
    is_factor,
    is_frame,
    is_list,
    is_matrix,
    is_mutable,
    is_nullable,
    is_series,
    is_single,
    is_vector,
    length,
    mode,
)
from lmfit_r.porter.registry import REPLACEMENT_RULES, arguments_of
from lmfit_r.porter.rules.conversions import (
    as_array,
    as_single,
    in_full,
    keeps_name,
    offset,
    refuse,
    without_labels,
)
from lmfit_r.porter.rules.selectors import Selector, along_columns, along_rows, select
from lmfit_r.porter.survey import assigned_name, is_operation, split_last, unbracketed
from lmfit_r.porter.translator import Translator

# These always make a new value, which nothing else shares.
_FRESH = frozenset(
    """
    c rep seq numeric integer logical character vector data.frame matrix cbind rbind read.csv
    read.table factor sample rnorm runif ifelse paste paste0 seq_len seq_along merge
    """.split()
)
# These may give their argument back, or a view of it.
_SHARING = frozenset(
    "t rev head tail unname as.numeric as.double as.integer as.vector as.matrix as.data.frame "
    "as.factor as.character as.list I identity invisible drop with na.omit unlist setNames split "
    "lapply sapply get diag subset".split()
)


def _may_be_shared(r: Translator, node: Node) -> bool:
    """Whether a value may share its memory with a variable that the script changes in place."""
    node = unbracketed(node)
    if node.kind == "name":
        return r.machine.may_change(node.value) or r.column(node.value) is not None
    if node.kind == "index" or is_operation(node, "$") or node.function in _SHARING:
        return any(_may_be_shared(r, arg) for arg in node.args[: 2 if node.kind == "call" else 1])
    if node.kind == "call" and r.environment.owner(r.machine.spell(node.function)):
        return any(map(r.machine.may_change, node.names())) or bool(r.machine.survey.outer)
    return node.kind in ("if", "apply")


def _is_new(node: Node) -> bool:
    """Whether an expression surely makes a value of which no part is shared."""
    node = unbracketed(node)
    if node.kind in ("number", "string", "constant", "function", "unary"):
        return True
    if node.kind == "chain":
        return not is_operation(node, "$")
    if node.function == "list":
        return all(map(_is_new, node.args))
    return node.function in _FRESH


def owned(r: Translator, value: Code, will_change: bool = False) -> Code:
    """A value that can be kept, or changed in place, without touching any other variable."""
    if value.node is None or not (will_change or _may_be_shared(r, value.node)):
        return value
    joins_lists = value.node.function == "c" and is_list(value.value)
    if _is_new(value.node) and not joins_lists:
        return value
    if not is_mutable(value.value):
        return value
    if is_list(value.value):
        return Code(f"deepcopy({value})")
    named = has_names(value.value) if is_series(value.value) else None
    return Code(f"{value.atom}.copy()", named=named, shape=value.shape)


def store(r: Translator, target: Node, value: Code) -> list[str]:
    """The lines that put a value in a variable, or in an element or a column of one."""
    if target.kind not in ("name", "string"):
        return _assign_part(r, target, value)
    name = r.machine.spell(target.value)
    r.translation.assigned[name] = value.shape
    r.note_names(value)
    if value.as_lines:
        return [name + x[2:] if x.startswith("{}") else x for x in value.as_lines]
    return [f"{name} = {value}"]


def _assign_variable(r: Translator, target: Node, value: Code) -> list[str]:
    survey = r.machine.survey
    if value.is_statement and value.text.startswith(("print(", "show(", "cat(")):
        raise CannotPort("it assigns the value of `print` or `cat`")
    if value.as_lines:
        return store(r, target, value)
    if value.text == "[]" and target.value in survey.keyed:
        value = Code("{}")
    if target.value in survey.printed and r.environment.parent is None and keeps_name(value):
        assert value.with_name is not None
        return store(r, target, Code(value.with_name.text, named=True, shape="named"))
    node = value.node
    if value.named is False and is_series(value.value) and not counts_from_one(value.value.index):
        # R's vector has no names, and these labels would become those of a fit's residuals.
        value = without_labels(value)
        value.node = node
    source = unbracketed(node) if node else target
    is_own_part = source.kind == "index" or source.function in ("subset", "na.omit")
    if is_own_part and source.args[0] == target and not is_list(value.value):
        return store(r, target, value)  # What it shares is the value that it replaces.
    return store(r, target, owned(r, value, r.machine.may_change(target.value)))


def assign(r: Translator, node: Node) -> list[str]:
    """The lines of an assignment."""
    target, source = node.args
    if node.tags[0] == "<<-" and r.environment.parent is not None:
        r.translation.outer = r.machine.spell(assigned_name(target))
    value = r.translate(source)
    if not target.args:
        if target.kind not in ("name", "string"):
            raise CannotPort("what is assigned to is not a name")
        return _assign_variable(r, target, value)
    root = r.translate(Node("name", assigned_name(target)))
    r.translation.assigned[r.machine.spell(assigned_name(target))] = root.shape
    return _assign_part(r, target, value)


def _assign_part(r: Translator, target: Node, value: Code) -> list[str]:
    target = unbracketed(target)
    if target.kind == "call":
        if target.function not in REPLACEMENT_RULES or len(target.args) != 1:
            raise CannotPort(f"`{target.function}<-` can't be ported")
        r.function = target.function
        return REPLACEMENT_RULES[target.function](r, target.args[0], value)
    if is_operation(target, "$"):
        owner, _, name = split_last(target)
        return _assign_member(r, owner, Code(literal(name.value)), value)
    if target.kind != "index":
        raise CannotPort("what is assigned to can't be ported")
    owner = target.args[0]
    indices = [argument.node for argument in arguments_of(target)]
    if owner.kind == "call":
        return _rename_one(r, owner, indices[0], value)
    frame, column = _column_of_frame(r, owner)
    if frame is not None and len(indices) == 1:
        return _assign_cells(r, frame, [indices[0], column], value)
    container = _place(r, owner)
    if len(indices) == 2:
        return _assign_cells(r, owner, indices, value)
    if len(indices) != 1:
        raise CannotPort("arrays of more than two dimensions can't be ported")
    if is_frame(container.value) and target.value == "[":
        return _assign_cells(r, owner, [Node("empty"), indices[0]], value)
    is_member = is_frame(container.value) or is_list(container.value)
    if is_member or (container.value is None and target.value == "[["):
        if target.value == "[" and (not is_atomic(value.value) or length(value.value) != 1):
            raise CannotPort("assignment to several elements of a list can't be ported")
        return _assign_member(r, owner, as_single(r.translate(indices[0])), value)
    return _assign_elements(r, owner, indices[0], value)


def _place(r: Translator, node: Node) -> Code:
    """A variable, or an element of a list, which Python can change where it is."""
    inner = node
    while inner.kind != "name":
        is_member = is_operation(inner, "$") or (inner.kind == "index" and inner.value == "[[")
        if not is_member:
            raise CannotPort("assignment to a part of a part can't be ported")
        inner = split_last(inner)[0] if inner.kind == "chain" else inner.args[0]
        if not is_list(r.translate(inner).value):
            raise refuse("assignment within a part", r.translate(inner))
    code = r.translate(node)
    return code.with_name or code


def _column_of_frame(r: Translator, node: Node) -> tuple[Node | None, Node]:
    """The data frame and the column, if a node is `d$x`, `d[["x"]]` or `d[, "x"]`."""
    if is_operation(node, "$"):
        frame, _, name = split_last(node)
        column = Node("string", name.value)
    elif node.kind == "index" and (node.value == "[[" or node.args[1].kind == "empty"):
        frame, column = node.args[0], node.args[-1]
    else:
        return None, node
    return (frame if is_frame(r.translate(frame).value) else None), column


def _converted(r: Translator, target: Node, convert: Callable[[Code], str]) -> list[str]:
    """Convert a variable where it was made, if we can, or else give a line that converts it."""
    if target.kind == "name" and r.convert_variable(target.value, convert):
        return []
    place = _place(r, target)
    if place.value is None:
        return [f"{place} = {convert(Code('None'))} if {place} is None else {place}"]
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
    return (
        as_single(value)
        if len(value.value) == 1
        else Code(f"np.resize({value.listed}, len({frame}))")
    )


def _assign_member(r: Translator, owner: Node, key: Code, value: Code) -> list[str]:
    """`x$name <- value` or `x[[key]] <- value`, for a data frame or a list."""
    container = _place(r, owner)
    held = container.value
    by_name = isinstance(key.value, str)
    if is_frame(held):
        if not by_name:
            position = select(r, Node("verbatim", key.text), along_columns(container))
            key = Code(f"{container.atom}.columns[{position.text}]")
        if value.value is None:
            return [f"del {container}[{key}]"]
        if not len(held.columns):
            raise CannotPort("it adds a column to a data frame that has none")
        return [f"{container}[{key}] = {as_column(container, value)}"]
    lines = []
    if held is None or (is_list(held) and not held and by_name != isinstance(held, dict)):
        lines = _converted(r, owner, lambda empty: "{}" if by_name else "[]")
        if lines and held is not None:
            lines = [f"{container} = {'dict' if by_name else 'list'}({container})"]
        held = {} if by_name else []
    if not is_list(held):
        raise refuse("assignment to an element", container)
    if by_name != isinstance(held, dict) and by_name:
        raise CannotPort("it gives a name to one element of a list that has none")
    kept = (
        None
        if value.value is None
        else in_full(
            owned(r, value, will_change=value.node is not None and value.node.kind != "call")
        )
    )
    if by_name:
        return [*lines, f"{container}[{key}] = {kept}" if kept else f"{container}.pop({key}, None)"]
    if key.value == len(held) + 1 and isinstance(held, list) and kept:
        return [*lines, f"{container}.append({kept})"]
    position = select(r, Node("verbatim", key.text), along_rows(container))
    where = position.text if isinstance(held, list) else f"list({container})[{position.text}]"
    return [f"{container}[{where}] = {kept}" if kept else f"del {container}[{where}]"]


def widening(held: Any, value: Code) -> Callable[[Code], str] | None:
    """The conversion that a vector needs before it can hold a value. R makes it unasked."""
    old, new = mode(held), mode(value.value)
    is_missing = is_single(value.value) and has_gaps(value.value)
    is_blank = old == "double" and bool(np.size(held)) and bool(np.isnan(np.asarray(held)).all())
    if old == "factor":
        return None
    if new in ("factor", "other") or old == "other":
        raise refuse("assignment to elements", value)
    if old == "character":
        if new != "character" and not is_missing:
            raise CannotPort("it puts numbers among text")
        is_fixed_width = getattr(held, "dtype", np.dtype(object)).kind == "U"
        return (lambda x: f"{x.atom}.astype(object)") if is_fixed_width else None
    if new == "character":
        if is_blank:
            return lambda x: f"{x.atom}.astype(object)"
        if has_gaps(held) or not is_vector(held) or has_names(held):
            raise CannotPort("it puts text among numbers")
        return lambda x: f"paste({x})"
    if (old == "logical" and (is_missing or is_nullable(value.value))) or (
        is_blank and new == "logical"
    ):
        if is_nullable(held):
            return None
        if not is_vector(held):
            raise CannotPort("a matrix of logical values with NA can't be ported")
        return (
            (lambda x: f'{x.atom}.astype("boolean")')
            if is_series(held)
            else lambda x: f'pd.array({x}, dtype="boolean")'
        )
    if NUMBERS.index(new) > NUMBERS.index(old) or (is_nullable(value.value) and old != "double"):
        kind = "int" if new == "integer" and not is_nullable(held) else "float"
        return lambda x: f"{x.atom}.astype({kind})"
    return None


def _fitted(value: Code, count: int, held: Any) -> Code:
    """Values that fill so many places by position."""
    if not is_atomic(value.value) or not length(value.value):
        raise refuse("assignment to elements", value)
    if is_factor(held) and mode(value.value) in NUMBERS and not has_gaps(value.value):
        if mode(held.dtype.categories) == "character":
            value = Code(f"paste({value.listed})")
    if (
        mode(value.value) == "logical"
        and mode(held) != "logical"
        and isinstance(held, pd.Series | pd.DataFrame)
    ):
        value = Code(f"{value.atom} * 1")
    if length(value.value) == 1:
        return as_single(value)
    values = value if value.as_list else as_array(value)
    if length(value.value) != count:
        raise CannotPort("it assigns more or fewer values than there are places")
    return Code(values.listed)


def empty_vector(value: Code) -> str:
    """An empty vector to stand for NULL, to which such values are about to be added."""
    kind = {"logical": ", dtype=bool", "integer": ", dtype=int", "character": ", dtype=object"}
    return f"np.array([]{kind.get(mode(value.value), '')})"


def _assign_elements(r: Translator, owner: Node, index: Node, value: Code) -> list[str]:
    """`x[i] <- value`, for a vector, or for a matrix taken as one."""
    place = _place(r, owner)
    if place.value is None or (is_vector(place.value) and not len(place.value)):
        by_name = mode(r.translate(index).value) == "character"
        empty = "Vector(dtype=float)" if by_name else empty_vector(value)
        if place.value is None or (by_name and not is_series(place.value)):
            if _converted(r, owner, lambda nothing: empty):
                raise CannotPort("it fills a variable that was NULL, and has been used as such")
    elif is_single(place.value) and _converted(r, owner, lambda x: f"np.array([{x}])"):
        raise CannotPort("it assigns to an element of a single value")
    if np.ndim(place.value) == 2:
        return _assign_in_matrix(r, owner, index, value)
    if not is_vector(place.value):
        raise refuse("assignment to elements", place)
    along = along_rows(place)
    selector = select(r, index, along, may_extend=True)
    if selector.by_label and not has_names(place.value) and len(place.value):
        raise CannotPort("it assigns by name where there are no names")
    if selector.gaps is not None and length(value.value) != 1:
        raise CannotPort("a logical subscript has missing values")
    if selector.kind == "position" and Code(selector.text).value >= along.size:
        is_plain = isinstance(place.value, np.ndarray) and not has_names(place.value)
        is_same_kind = (mode(place.value) in NUMBERS) == (mode(value.value) in NUMBERS)
        if (
            Code(selector.text).value > along.size
            or not is_plain
            or not (is_same_kind or not along.size)
        ):
            raise CannotPort("it assigns beyond the end of a vector")
        return [f"{place} = np.append({place}, {as_single(value)})"]
    convert = widening(place.value, value)
    fitted = _fitted(value, selector.count, place.value)
    is_text_now = convert is not None and convert(place).startswith("paste(")
    lines = _converted(r, owner, convert) if convert else []
    if not is_series(place.value) or selector.kind == "mask" or is_text_now:
        return [*lines, f"{place}[{selector.positions(along)}] = {fitted}"]
    if selector.by_label:
        return [*lines, f"{place}.loc[{selector.text}] = {fitted}"]
    return [*lines, f"{place}.iloc[{selector.positions(along)}] = {fitted}"]


def _assign_in_matrix(r: Translator, owner: Node, index: Node, value: Code) -> list[str]:
    """`m[condition] <- value`."""
    place = _place(r, owner)
    mask = r.translate(index)
    is_mask = mode(mask.value) == "logical" and np.shape(mask.value) == place.value.shape
    if not is_mask or length(value.value) != 1:
        raise CannotPort("assignment to a matrix by one subscript needs a condition and one value")
    convert = widening(place.value, value) if is_matrix(place.value) else None
    lines = _converted(r, owner, convert) if convert else []
    if isinstance(place.value, pd.DataFrame) and isinstance(mask.value, pd.DataFrame):
        if mask.value.index.equals(place.value.index) and mask.value.columns.equals(
            place.value.columns
        ):
            return [*lines, f"{place}[{mask}] = {as_single(value)}"]
    return [*lines, f"{place}[{without_labels(mask)}] = {as_single(value)}"]


def _assign_cells(r: Translator, owner: Node, indices: list[Node], value: Code) -> list[str]:
    """`m[i, j] <- value`, for a matrix or a data frame."""
    table = _place(r, owner)
    if not is_frame(table.value) and not is_matrix(table.value):
        raise refuse("assignment to `[i, j]`", table)
    if is_frame(table.value) and indices[0].kind == "empty" and indices[1].kind != "unary":
        if np.ndim(r.translate(indices[1]).value) == 2:
            return _assign_in_matrix(r, owner, indices[1], value)
    rows = select(r, indices[0], along_rows(table), may_extend=is_frame(table.value))
    columns = select(r, indices[1], along_columns(table), may_extend=is_frame(table.value))
    if is_frame(table.value):
        return _assign_in_frame(table, rows, columns, value)
    convert = widening(table.value, value)
    if rows.is_one or columns.is_one or length(value.value) == 1:
        fitted = _fitted(value, rows.count * columns.count, table.value)
    elif np.shape(value.value) == (rows.count, columns.count):
        fitted = without_labels(value)
    elif length(value.value) == rows.count * columns.count and value.as_list:
        fitted = Code(f'np.reshape({value.listed}, ({rows.count}, {columns.count}), order="F")')
    else:
        raise CannotPort("it recycles values over a part of a matrix")
    lines = _converted(r, owner, convert) if convert else []
    if rows.by_label and columns.by_label:
        return [*lines, f"{table}.loc[{rows.text}, {columns.text}] = {fitted}"]
    down, across = rows.positions(along_rows(table)), columns.positions(along_columns(table))
    if isinstance(table.value, pd.DataFrame):
        down = f"np.asarray({down})" if rows.kind == "mask" else down
        return [*lines, f"{table}.iloc[{down}, {across}] = {fitted}"]
    if all(x.kind in ("positions", "mask", "dropped") for x in (rows, columns)):
        return [*lines, f"{table}[np.ix_({down}, {across})] = {fitted}"]
    return [*lines, f"{table}[{down}, {across}] = {fitted}"]


def _assign_in_frame(frame: Code, rows: Selector, columns: Selector, value: Code) -> list[str]:
    if rows.gaps is not None and length(value.value) != 1:
        raise CannotPort("a logical subscript has missing values")
    if not frame.value.index.is_unique and rows.kind not in ("mask", "all"):
        raise CannotPort("it assigns to rows whose labels repeat")
    names = columns.labels(along_columns(frame))
    if not columns.is_one:
        return _assign_several_columns(frame, rows, columns, value)
    if rows.kind == "all":
        return [
            f"del {frame}[{names}]"
            if value.value is None
            else f"{frame}[{names}] = {as_column(frame, value)}"
        ]
    lines = []
    held = None
    if Code(names).value in frame.value.columns:
        column = Code(f"{frame}[{names}]")
        held = column.value
        convert = widening(held, value)
        lines = [f"{column} = {convert(column)}"] if convert else []
    elif mode(value.value) not in ("integer", "double", "character"):
        raise refuse("a new column that is filled in part", value)
    where = rows.labels(along_rows(frame))
    return [*lines, f"{frame}.loc[{where}, {names}] = {_fitted(value, rows.count, held)}"]


def _assign_several_columns(
    frame: Code, rows: Selector, columns: Selector, value: Code
) -> list[str]:
    names = columns.labels(along_columns(frame))
    if rows.kind == "all" and np.shape(value.value) == (len(frame.value), columns.count):
        is_aligned = is_frame(value.value) and value.value.index.equals(frame.value.index)
        chosen = f"{frame}.columns" if columns.kind == "all" else names
        return [f"{frame}[{chosen}] = {value if is_aligned else without_labels(value)}"]
    if rows.kind == "all" and isinstance(value.value, dict) and len(value.value) == columns.count:
        chosen = f"{frame}.columns" if columns.kind == "all" else names
        return [f"{frame}[{chosen}] = pd.DataFrame({value}).set_axis({frame}.index)"]
    part = Code(f"{frame}.loc[:, {names}]")
    is_numeric = all(mode(part.value[name]) in NUMBERS[1:] for name in part.value)
    is_row = rows.is_one and length(value.value) == columns.count and is_vector(value.value)
    if (
        not is_numeric
        or mode(value.value) not in NUMBERS[1:]
        or not (is_row or is_single(value.value))
    ):
        raise CannotPort("assignment to several columns at once can't be ported for these values")
    lines = []
    if mode(value.value) == "double" and any(
        mode(part.value[name]) == "integer" for name in part.value
    ):
        lines = [
            f"{frame} = {frame}.astype(float)"
            if columns.kind == "all"
            else f"{frame}[{names}] = {frame}[{names}].astype(float)"
        ]
    where = rows.labels(along_rows(frame))
    if rows.kind == "position" and counts_from_one(frame.value.index):
        if Code(rows.text).value > len(frame.value):
            raise CannotPort("it assigns beyond the last row")
        where = offset(Code(rows.text), 1)  # This label may be that of a new last row.
    return [*lines, f"{frame}.loc[{where}, {names}] = {_fitted(value, columns.count, None)}"]


def _rename_one(r: Translator, getter: Node, index: Node, value: Code) -> list[str]:
    """`names(x)[2] <- "b"`."""
    owner = r.translate(getter.args[0])
    if not isinstance(owner.value, pd.DataFrame | pd.Series) or not (
        np.ndim(owner.value) == 2 or has_names(owner.value)
    ):
        raise refuse("`names<-`", owner)
    axis = "columns" if np.ndim(owner.value) == 2 else "index"
    along = along_columns(owner) if axis == "columns" else along_rows(owner)
    if not getattr(owner.value, axis).is_unique:
        raise CannotPort("it renames one of several elements that have the same name")
    old = select(r, index, along).labels(along)
    return store(r, getter.args[0], Code(f"{owner.atom}.rename({axis}={{{old}: {value}}})"))
