"""Assignment: to a variable, to a member of a list or a table, and by `names<-` and its kin."""

from dataclasses import replace

import pandas as pd

from lmfit_r.language.tree import Node
from lmfit_r.porter.code import CannotPort, Code, literal
from lmfit_r.porter.r_values import (
    counts_from_one,
    has_names,
    is_atomic,
    is_frame,
    is_list,
    is_series,
    length,
)
from lmfit_r.porter.registry import REPLACEMENT_RULES, arguments_of
from lmfit_r.porter.rules.conversions import as_single, in_full, keeps_name, refuse, without_labels
from lmfit_r.porter.rules.copying import owned
from lmfit_r.porter.rules.elements import (
    as_column,
    assign_cells,
    assign_elements,
    convert_first,
    place_of,
)
from lmfit_r.porter.rules.selectors import Dimension, along_columns, along_rows, select
from lmfit_r.porter.survey import assigned_name, is_operation, name_node, split_last, unbracketed
from lmfit_r.porter.translator import Translator


def assign(r: Translator, node: Node) -> list[str]:
    """The lines of an assignment."""
    target, source = node.args
    name = assigned_name(target)
    if node.tags[0] == "<<-" and r.environment.parent is not None:
        r.translation.outer = r.machine.spell(name)
    value = r.translate(source)
    if target.kind in ("name", "string"):
        return _assign_variable(r, target, value)
    if not target.args:
        raise CannotPort("what is assigned to is not a name")
    r.translation.assigned[r.machine.spell(name)] = r.translate(name_node(name)).shape
    return _assign_part(r, target, value)


def store(r: Translator, target: Node, value: Code) -> list[str]:
    """The lines that put a value in a variable, or in an element or a column of one."""
    if target.kind not in ("name", "string"):
        return _assign_part(r, target, value)
    name = r.machine.spell(target.value)
    r.translation.assigned[name] = value.shape
    r.note_names(value)
    if value.as_lines:
        return [name + line[2:] if line.startswith("{}") else line for line in value.as_lines]
    return [f"{name} = {value}"]


def _is_own_part(target: Node, value: Code) -> bool:
    """Whether a variable is given a part of itself, and so shares only with its old value."""
    source = unbracketed(value.node or target)
    picks = source.kind == "index" or source.function in ("subset", "na.omit")
    return picks and source.args[0] == target and not is_list(value.value)


def _assign_variable(r: Translator, target: Node, value: Code) -> list[str]:
    survey = r.machine.survey
    if value.is_statement and value.text.startswith(("print(", "show(", "cat(")):
        raise CannotPort("it assigns the value of `print` or `cat`")
    if value.as_lines:
        return store(r, target, value)
    if value.text == "[]" and target.value in survey.keyed:
        return store(r, target, Code("{}"))
    is_printed = target.value in survey.printed and r.environment.parent is None
    if is_printed and keeps_name(value):
        return store(r, target, Code(str(value.with_name), named=True, shape="named"))
    if value.named is False and is_series(value.value) and not counts_from_one(value.value.index):
        # R's vector has no names, and these labels would become those of a fit's residuals.
        value = replace(without_labels(value), node=value.node)
    if _is_own_part(target, value):
        return store(r, target, value)
    return store(r, target, owned(r, value, r.machine.may_change(target.value)))


def _assign_part(r: Translator, target: Node, value: Code) -> list[str]:
    target = unbracketed(target)
    if target.kind == "index":
        return _assign_by_subscript(r, target, value)
    if is_operation(target, "$"):
        owner, _, name = split_last(target)
        return _assign_member(r, owner, Code(literal(name.value)), value)
    if target.function not in REPLACEMENT_RULES or len(target.args) != 1:
        raise CannotPort(f"`{target.function or target.tags[-1]}<-` can't be ported")
    r.function = target.function
    return REPLACEMENT_RULES[target.function](r, target.args[0], value)


def _assign_by_subscript(r: Translator, target: Node, value: Code) -> list[str]:
    owner = target.args[0]
    indices = [argument.node for argument in arguments_of(target)]
    if len(indices) == 2:
        return assign_cells(r, owner, indices, value)
    if len(indices) != 1:
        raise CannotPort("arrays of more than two dimensions can't be ported")
    if owner.kind == "call":
        return _rename_one(r, owner, indices[0], value)
    frame, column = _column_of_frame(r, owner)
    if frame is not None:
        if indices[0].kind == "empty":
            raise CannotPort("`[]` keeps the type of the column; assign the column itself")
        return assign_cells(r, frame, [indices[0], column], value, through_column=True)
    held = place_of(r, owner).value
    if is_frame(held) and target.value == "[":
        return assign_cells(r, owner, [Node("empty"), indices[0]], value)
    if not (is_frame(held) or is_list(held) or (held is None and target.value == "[[")):
        return assign_elements(r, owner, indices[0], value)
    if target.value == "[" and (not is_atomic(value.value) or length(value.value) != 1):
        raise CannotPort("assignment to several elements of a list can't be ported")
    return _assign_member(r, owner, as_single(r.translate(indices[0])), value)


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


def _position(r: Translator, key: Code, along: Dimension) -> str:
    """Where the one element is that a number picks. A negative one would pick all the others."""
    selector = select(r, Node("verbatim", key.text), along)
    if selector.kind != "position":
        raise CannotPort("assignment to several elements of a list can't be ported")
    return selector.text


def _assign_member(r: Translator, owner: Node, key: Code, value: Code) -> list[str]:
    """`x$name <- value` or `x[[key]] <- value`, for a data frame or a list."""
    container = place_of(r, owner)
    if is_frame(container.value):
        return [_assign_column(r, container, key, value)]
    by_name = isinstance(key.value, str)
    held, lines = container.value, []
    if held is None or (is_list(held) and not held and by_name != isinstance(held, dict)):
        # Only its first element shows whether an empty list is to have names.
        lines = convert_first(r, owner, lambda empty: "{}" if by_name else "[]")
        held = {} if by_name else []
    if not is_list(held):
        raise refuse("assignment to an element", container)
    if by_name and isinstance(held, list):
        raise CannotPort("it gives a name to one element of a list that has none")
    if by_name and value.value is None:
        return [*lines, f"{container}.pop({key}, None)"]
    is_borrowed = value.node is not None and value.node.kind != "call"
    kept = in_full(owned(r, value, will_change=is_borrowed))
    r.note_names(kept)
    if by_name:
        return [*lines, f"{container}[{key}] = {kept}"]
    if isinstance(held, list) and key.value == len(held) + 1 and value.value is not None:
        return [*lines, f"{container}.append({kept})"]
    where = _position(r, key, along_rows(container))
    if isinstance(held, dict):
        where = f"list({container})[{where}]"
    if value.value is None:
        return [f"del {container}[{where}]"]
    return [f"{container}[{where}] = {kept}"]


def _assign_column(r: Translator, frame: Code, key: Code, value: Code) -> str:
    if not isinstance(key.value, str):
        key = Code(f"{frame.atom}.columns[{_position(r, key, along_columns(frame))}]")
    if value.value is None:
        return f"del {frame}[{key}]"
    if not len(frame.value.columns):
        raise CannotPort("it adds a column to a data frame that has none")
    return f"{frame}[{key}] = {as_column(frame, value)}"


def _rename_one(r: Translator, getter: Node, index: Node, value: Code) -> list[str]:
    """`names(x)[2] <- "b"`."""
    owner = r.translate(getter.args[0])
    if isinstance(owner.value, pd.DataFrame):
        axis, along = "columns", along_columns(owner)
    elif is_series(owner.value) and has_names(owner.value):
        axis, along = "index", along_rows(owner)
    else:
        raise refuse("`names<-`", owner)
    if not getattr(owner.value, axis).is_unique:
        raise CannotPort("it renames one of several elements that have the same name")
    old = select(r, index, along).labels(along)
    renamed = Code(f"{owner.atom}.rename({axis}={{{old}: {value}}})", named=True)
    return store(r, getter.args[0], renamed)
