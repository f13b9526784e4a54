"""`x[i]`, `x[[i]]`, `m[i, j]` and `x$name`. Each means one thing or another, by what `x` is."""

import inspect
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from lmfit_r.core.headings import Expression
from lmfit_r.language.tree import Node
from lmfit_r.porter.code import CannotPort, Code, is_identifier, literal
from lmfit_r.porter.r_values import (
    QUANTITIES,
    are_names,
    has_names,
    is_factor,
    is_frame,
    is_list,
    is_matrix,
    is_series,
    is_single,
    is_tibble,
    is_vector,
    mode,
)
from lmfit_r.porter.registry import arguments_of, operator_rule, syntax_rule
from lmfit_r.porter.rules.constants import flag
from lmfit_r.porter.rules.conversions import (
    as_array,
    as_single,
    check_no_missing_string,
    in_full,
    refuse,
    without_labels,
)
from lmfit_r.porter.rules.many_ways import slice_of_ways
from lmfit_r.porter.rules.selectors import Dimension, Selector, along_columns, along_rows, select
from lmfit_r.porter.survey import name_node, split_last, unbracketed
from lmfit_r.porter.translator import Translator
from lmfit_r.results.anova_table import AnovaTable
from lmfit_r.solver.exponential_families import Family
from lmfit_r.verbs.criteria import LogLik

_MACHINE = {
    "double.eps": "sys.float_info.epsilon",
    "double.xmin": "sys.float_info.min",
    "double.xmax": "sys.float_info.max",
    "integer.max": "2**31 - 1",
}


def _whole_name(name: str, known: list[str]) -> str | None:
    """The name that R's `$` finds, which may be abbreviated."""
    if name in known:
        return name
    longer = [each for each in known if each.startswith(name)]
    return longer[0] if len(longer) == 1 else None


def field(owner: Code, name: str) -> Code:
    """`owner$name`."""
    value = owner.value
    if isinstance(value, dict) or (isinstance(value, pd.DataFrame) and not is_matrix(value)):
        found = _whole_name(name, [str(key) for key in value])
        if found is None:
            raise CannotPort(
                f"there is no `{name}` in {'the list' if is_list(value) else 'the table'}"
            )
        if list(value).count(found) > 1:
            raise CannotPort(f"the table has several columns named `{found}`")
        return Code(f"{owner.atom}[{literal(found)}]", named=False if is_frame(value) else None)
    if isinstance(value, Mapping) and _whole_name(name, list(value)):
        return Code(f"{owner.atom}[{literal(_whole_name(name, list(value)))}]")
    if isinstance(value, Family) and name in ("family", "link", "linkfun", "linkinv"):
        return Code(f"{owner.atom}.{name}")
    attribute = name.replace(".", "_")
    fields = list(getattr(value, "_fields", ()))
    if attribute not in fields and f"{attribute}_" in fields:
        attribute += "_"
    found = _whole_name(attribute, fields)
    if found is None and not attribute.startswith("_") and hasattr(type(value), "_listing"):
        is_pandas = hasattr(pd.DataFrame, attribute) and isinstance(value, pd.DataFrame | pd.Series)
        found = attribute if hasattr(value, attribute) and not is_pandas else None
    if found is None or not is_identifier(found) or inspect.isroutine(getattr(value, found)):
        raise refuse(f"`${name}`", owner)
    if found == "terms":
        raise CannotPort("a fit's `terms` are only their labels here; use `formula`")
    code = Code(f"{owner.atom}.{found}")
    if found == "is_inf":
        return Code(f"Table({code})")  # In R it is a matrix.
    if isinstance(code.value, list | tuple) and code.value and all(map(is_single, code.value)):
        return Code(f"np.array({code})", as_list=code.text)
    return code


@operator_rule("$")
def dollar(r: Translator, node: Node) -> Code:
    owner, _, name = split_last(node)
    if name.kind not in ("name", "string"):
        raise CannotPort("`$` is not followed by a name")
    if owner == name_node(".Machine") and name.value in _MACHINE:
        return Code(_MACHINE[name.value])
    if owner.function in ("influence", "lm.influence") and name.value == "hat":
        return r.translate(Node("call", "hatvalues", owner.args, owner.tags))
    return field(r.translate(owner), name.value)


def _with_gaps(vector: Code, selector: Selector) -> Code:
    """`x[condition]`, which in R has an NA for each NA in the condition."""
    assert selector.gaps is not None
    if has_names(vector.value) or mode(vector.value) not in QUANTITIES:
        raise CannotPort("a logical subscript has missing values")
    unknown = f"pd.isna({selector.gaps})"
    return Code(f"np.where({unknown}, np.nan, {vector})[{Code(selector.text).atom} | {unknown}]")


def _of_vector(r: Translator, vector: Code, index: Node) -> Code:
    if (
        r.general
        and not vector.text.startswith("np.ravel(")
        and not is_factor(vector.value)
        and mode(r.translate(unbracketed(index)).value) != "character"
    ):
        vector = Code(f"np.ravel({vector})", node=vector.node)
    along = along_rows(vector)
    selector = select(r, index, along)
    if selector.by_label and not has_names(vector.value):
        raise CannotPort("it picks by name where there are no names")
    if selector.gaps is not None:
        return _with_gaps(vector, selector)
    if is_factor(vector.value):
        selector = selector.kept()  # One element of a factor is still a factor.
    named = has_names(vector.value)
    if selector.kind == "all":
        return vector

    def pick(selector: Selector) -> str:
        if not is_series(vector.value):
            if selector.kind == "dropped" and isinstance(vector.value, np.ndarray) and not named:
                return f"np.delete({vector}, {selector.text})"
            return f"{vector.atom}[{selector.positions(along)}]"
        if selector.kind == "mask" or (selector.by_label and vector.value.index.dtype.kind != "i"):
            return f"{vector.atom}[{selector.text}]"
        if selector.by_label:
            return f"{vector.atom}.loc[{selector.text}]"
        if selector.kind == "dropped" and vector.value.index.is_unique:
            if vector.text.isidentifier():
                return f"{vector}.drop({vector}.index[{selector.text}])"
            if not named:
                return f"np.delete({as_array(vector)}, {selector.text})"
            if not Code(selector.text).has_effect and "values" not in selector.text:
                dropping = f"lambda values: values.drop(values.index[{selector.text}])"
                return f"{vector.atom}.pipe({dropping})"
        return f"{vector.atom}.iloc[{selector.positions(along)}]"

    code = Code(pick(selector), named=named)
    if selector.is_one and mode(vector.value) == "character" and code.value is None:
        check_no_missing_string(vector)
    if selector.is_one and named:
        code.with_name = Code(pick(selector.kept()), named=True)
    return code


def _of_list(r: Translator, items: Code, index: Node) -> Code:
    """`x[i]`, which is a shorter list."""
    if isinstance(items.value, list):
        selector = select(r, index, along_rows(items)).kept()
        if selector.kind in ("slice", "all"):
            return Code(f"{items.atom}[{selector.text}]")
        places = f"np.arange(len({items}))[{selector.positions(along_rows(items))}]"
        return Code(f"[{items.atom}[place] for place in {places}]")
    along = Dimension(
        len(items.value), f"len({items})", pd.Index(items.value), f"np.array(list({items}))"
    )
    selector = select(r, index, along).kept()
    names = (
        selector.text if selector.by_label else f"{along.labels_text}[{selector.positions(along)}]"
    )
    if selector.may_repeat and len(set(Code(names).value)) < selector.count:
        raise CannotPort("it picks one element of a list twice, and a dict's names can't repeat")
    return Code(f"{{name: {items.atom}[name] for name in {names}}}")


def is_summary_of_aov(value: object) -> bool:
    """Whether this is a table that R has as the one element of a list."""
    return isinstance(value, AnovaTable) and "_terms" in vars(value)


def _element(r: Translator, owner: Code, index: Node) -> Code:
    """`x[[i]]`."""
    value = owner.value
    key = r.translate(index)
    if mode(key.value) in ("factor", "logical"):
        raise refuse("`[[`", key)
    key = as_single(key)
    if is_vector(value) or is_matrix(value) or is_single(value):
        picked = _of_vector(
            r, owner if is_vector(value) else as_array(owner), Node("verbatim", key.text)
        )
        return replace(picked, with_name=None)
    if isinstance(value, Mapping) and not isinstance(value, dict):  # One of our lists of results.
        if isinstance(key.value, str):
            return Code(f"{owner.atom}[{key}]")
        owner = Code(f"dict({owner})")
        value = owner.value
    if isinstance(key.value, str):
        if is_frame(value) or isinstance(value, dict):
            return Code(f"{owner.atom}[{key}]", named=False if is_frame(value) else None)
        if index.kind == "string":
            return field(owner, index.value)
        raise refuse("`[[`", owner)
    if is_summary_of_aov(value) and not r.machine.survey.is_made_by(owner.node, "[["):
        if key.text != "1":
            raise refuse("`[[`", owner)
        return Code(owner.text)
    if not is_frame(value) and not is_list(value):
        raise refuse("`[[` with a number", owner)
    along = along_columns(owner) if is_frame(value) else along_rows(owner)
    selector = select(r, Node("verbatim", key.text), along)
    if selector.kind != "position":
        raise refuse("`[[`", key)
    if is_frame(value):
        return Code(f"{owner.atom}.iloc[:, {selector.text}]", named=False)
    items = owner.atom if isinstance(value, list) else f"list({owner.atom}.values())"
    return Code(f"{items}[{selector.text}]")


def _of_array(matrix: Code, rows: Selector, columns: Selector) -> str:
    """A part of a numpy matrix. Two lists of positions would pick single cells there."""
    if rows.kind == "dropped" and columns.kind == "all":
        return f"np.delete({matrix}, {rows.text}, axis=0)"
    if columns.kind == "dropped" and rows.kind == "all":
        return f"np.delete({matrix}, {columns.text}, axis=1)"
    down, across = rows.positions(along_rows(matrix)), columns.positions(along_columns(matrix))
    if columns.kind == "all":
        return f"{matrix.atom}[{down}, :]"
    if rows.is_listed and columns.is_listed:
        return f"{matrix.atom}[np.ix_({down}, {across})]"
    return f"{matrix.atom}[{down}, {across}]"


def _rows_of_table(table: Code, rows: Selector) -> str:
    if rows.kind == "all":
        return table.atom
    if rows.kind == "mask":
        return f"{table.atom}[{rows.text}]"
    if rows.by_label:
        return f"{table.atom}.loc[{rows.text}]"
    if rows.kind == "dropped" and table.value.index.is_unique:
        return f"{table.atom}.drop({table.atom}.index[{rows.text}])"
    return f"{table.atom}.iloc[{rows.positions(along_rows(table))}]"


def _of_table(table: Code, rows: Selector, columns: Selector) -> str:
    """A part of a DataFrame, whether it is a data frame or a matrix with names."""
    if columns.kind == "all":
        return _rows_of_table(table, rows)
    if rows.kind == "all" and columns.by_label:
        return f"{table.atom}[{columns.text}]"
    if rows.kind == "all" and columns.kind == "dropped" and table.value.columns.is_unique:
        return f"{table.atom}.drop(columns={table.atom}.columns[{columns.text}])"
    if all(x.by_label or x.kind in ("mask", "all") for x in (rows, columns)):
        return f"{table.atom}.loc[{rows.text}, {columns.text}]"
    down, across = rows.positions(along_rows(table)), columns.positions(along_columns(table))
    if columns.by_label:
        return f"{table.atom}[{columns.text}].iloc[{down}]"
    if columns.kind == "mask":
        across = f"np.asarray({across})"
    if rows.by_label or rows.kind == "mask":
        chosen = _rows_of_table(table, rows)
        return f"{chosen}.iloc[{across}]" if rows.is_one else f"{chosen}.iloc[:, {across}]"
    return f"{table.atom}.iloc[{down}, {across}]"


def _dropped_to_one(selector: Selector, along: Dimension) -> Selector:
    """R drops a dimension of which one is picked, however it is picked."""
    if selector.is_one or selector.count != 1:
        return selector
    if selector.kind == "all":
        return Selector("position", "0", 1)
    if selector.by_label:
        return Selector("label", f"{Code(selector.text).atom}[0]", 1)
    return Selector("position", f"np.arange({along.size_text})[{selector.positions(along)}][0]", 1)


def with_r_row_numbers(frame: Code) -> Code:
    """A data frame whose rows count from 1, so that a choice of them has R's row names."""
    index = frame.value.index
    if isinstance(index, pd.RangeIndex) and index.start == 0 and len(index):
        return Code(f"{frame.atom}.rename(index=lambda row: row + 1)", node=frame.node)
    return frame


def _with_rows_of_na(r: Translator, frame: Code, condition: Code) -> tuple[Code, Selector]:
    """A data frame and its subscript, for a condition with gaps. R gives a row of NA for each."""
    is_aligned = is_series(condition.value) and condition.value.index.equals(frame.value.index)
    if not is_aligned or any(mode(column) == "logical" for _, column in frame.value.items()):
        raise CannotPort("a logical subscript has missing values, for which R makes rows of NA")
    r.machine.doubts["rows of NA"] = "R names the rows that it makes for NA in a subscript"
    blanked = Code(f"{frame.atom}.where({condition.atom}.notna(), axis=0)")
    return blanked, Selector("mask", f"{condition.atom}.fillna(True)", 2)


def _of_rows_and_columns(r: Translator, table: Code, indices: list[Node], drop: bool) -> Code:
    value = table.value
    # An array that has column names, as from `scale`, would keep the old numbers of its rows.
    is_by_name = any(x.kind == "string" for x in indices)
    takes_rows = indices[0].kind not in ("empty", "number")
    has_headings = are_names(getattr(value, "columns", None))
    if not isinstance(value, pd.DataFrame) and (is_by_name or (takes_rows and has_headings)):
        table = Code(f"as_matrix({table})")
    rows = select(r, indices[0], along_rows(table))
    columns = select(r, indices[1], along_columns(table))
    if rows.gaps is not None and is_frame(value) and columns.gaps is None:
        table, rows = _with_rows_of_na(r, table, rows.gaps)
    elif rows.gaps is not None or columns.gaps is not None:
        raise CannotPort("a logical subscript has missing values, for which R makes rows of NA")
    columns = _dropped_to_one(columns, along_columns(table)) if drop else columns.kept()
    if is_frame(value):
        if Code(rows.text).has_effect and Code(columns.text).has_effect:
            raise CannotPort("R would draw the columns before the rows; assign them first")
        if rows.may_repeat:
            r.machine.doubts["repeats"] = "R gives a repeated row a new name, such as `3.1`"
        if columns.is_one:
            if rows.is_one and is_factor(
                Code(_of_table(table, Selector("all", ":", 0), columns)).value
            ):
                rows = rows.kept()
            return Code(_of_table(table, rows, columns), named=False)
        if rows.kind != "all" and not rows.by_label and rows.kind != "mask":
            table = with_r_row_numbers(table)
        return Code(_of_table(table, rows.kept(), columns))
    rows = _dropped_to_one(rows, along_rows(table)) if drop else rows.kept()
    if not isinstance(table.value, pd.DataFrame):
        return Code(_of_array(table, rows, columns))
    remaining = table.value.columns if rows.is_one else table.value.index
    code = Code(_of_table(table, rows, columns), named=are_names(remaining))
    if rows.is_one != columns.is_one and type(code.value).__name__ != "Vector" and code.named:
        return Code(f"Vector({code})", named=True)  # One row of a table of counts is no table.
    return code


def _of_matrix_as_vector(r: Translator, matrix: Code, index: Node) -> Code:
    condition = r.translate(index) if index.kind not in ("unary", "empty") else None
    if condition is not None and np.ndim(in_full(condition).value) == 2:
        if np.ndim(condition.value) == 2 and mode(condition.value) == "logical":
            return Code(f"{without_labels(matrix).atom}.T[{without_labels(condition).atom}.T]")
        if in_full(condition).value.shape[1] == 2:  # Each of its rows is the place of one cell.
            raise CannotPort("a matrix of subscripts can't be ported")
    return _of_vector(
        r, as_array(matrix), index if condition is None else Node("verbatim", condition.text)
    )


def _columns_of_frame(r: Translator, frame: Code, index: Node) -> Code:
    """`d[j]`. If the subscript is a matrix, R picks cells instead."""
    if index.kind != "empty":
        chosen = r.translate(index)
        if np.ndim(chosen.value) == 2:
            raise CannotPort("a matrix of subscripts can't be ported")
        if chosen.has_effect:
            index = Node("verbatim", chosen.text)
    return _of_rows_and_columns(r, frame, [Node("empty"), index], drop=False)


@syntax_rule("index")
def subscript(r: Translator, node: Node) -> Code:
    owner = r.translate(node.args[0])
    arguments = arguments_of(node)
    indices = [argument.node for argument in arguments if argument.name != "drop"]
    dropping = [r.translate(argument.node) for argument in arguments if argument.name == "drop"]
    if len(indices) == 2:
        owner = in_full(owner)
        if not is_frame(owner.value) and not is_matrix(owner.value):
            raise refuse("`[i, j]`", owner)
        drops_by_default = node.value == "[[" or not is_tibble(owner.value)
        drop = flag(next(iter(dropping), None), drops_by_default)
        return _of_rows_and_columns(r, owner, indices, drop)
    if len(indices) > 2 and not dropping:
        return slice_of_ways(r, owner, indices)
    if len(indices) != 1:
        raise CannotPort("arrays of more than two dimensions can't be ported")
    if isinstance(owner.value, Expression):
        raise CannotPort("a formula or a call is a string here, and has no parts")
    owner = owner.with_name or owner
    if node.value == "[[":
        return _element(r, owner, indices[0])
    value = owner.value
    if dropping and is_factor(value):
        raise CannotPort("`drop` in a factor's subscript can't be ported")
    if is_single(value):
        if indices[0] == Node("number", 1.0) and not r.general:
            return Code(f"float({owner})") if isinstance(value, LogLik) else owner
        owner = Code(f"np.ravel({owner})") if r.general else as_array(owner)
    if is_vector(owner.value):
        return _of_vector(r, owner, indices[0])
    if is_list(value):
        return _of_list(r, owner, indices[0])
    if is_matrix(value):
        return _of_matrix_as_vector(r, owner, indices[0])
    if is_frame(value):
        return _columns_of_frame(r, owner, indices[0])
    raise refuse("`[`", owner)
