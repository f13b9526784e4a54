"""Data frames: making them, and `with`, `subset`, `transform` and the like."""

from dataclasses import replace

import numpy as np
import pandas as pd

from lmfit_r.describe.data_frames import syntactic
from lmfit_r.language.deparse import deparse
from lmfit_r.language.tree import Node
from lmfit_r.porter.code import (
    CannotPort,
    Code,
    keyword_arguments,
    literal,
    named_in_order,
    python_call,
)
from lmfit_r.porter.r_values import (
    QUANTITIES,
    are_names,
    counts_from_one,
    has_gaps,
    has_names,
    is_atomic,
    is_frame,
    is_matrix,
    is_series,
    is_tibble,
    is_vector,
    mode,
)
from lmfit_r.porter.registry import Argument, rule
from lmfit_r.porter.rules.conversions import as_in_r, in_full, refuse, without_labels
from lmfit_r.porter.rules.elements import as_column
from lmfit_r.porter.rules.operators import where_true
from lmfit_r.porter.rules.subscripts import with_r_row_numbers
from lmfit_r.porter.rules.vectors import verbatim
from lmfit_r.porter.survey import is_assignment, is_formula, is_operation, r_operation
from lmfit_r.porter.translator import Translator
from lmfit_r.results.anova_table import AnovaTable
from lmfit_r.results.cross_tables import Counts, CrossTable
from lmfit_r.results.pandas_types import Table, Vector
from lmfit_r.results.printable import Printed
from lmfit_r.results.printed_arrays import RowArray
from lmfit_r.values.matching import TEXT_ROW_NAMES
from lmfit_r.verbs.prediction import Prediction

_WITH_OTHER_STRUCTURE = ("lm.influence", "influence", "model.frame")
_FRAME_OPTIONS = ("row.names", "check.names", "stringsAsFactors")


def row_source(columns: list[Code]) -> Code | None:
    """The first argument that has names for its rows, which R gives to the data frame."""
    for column in columns:
        value = column.value
        if is_series(value) and has_names(value) and value.index.is_unique:
            return column
        has_row_names = is_frame(value) or are_names(
            getattr(value, "index", None) if is_matrix(value) else None
        )
        if has_row_names and not counts_from_one(value.index):
            return column
    return None


def _row_as_matrix(column: Code) -> Code:
    """A transposed vector, which gives a data frame one row."""
    if column.shape != "row":
        return column
    return replace(in_full(column), node=column.node, tag=column.tag)


def _column_for_frame(column: Code, rows: Code | None) -> Code:
    """A column without any labels but those of the data frame that it is going into."""
    value = column.value
    if not isinstance(value, pd.Series | pd.DataFrame):
        return column
    is_right = value.index.equals(rows.value.index) if rows else counts_from_one(value.index)
    if is_right and (rows is None or len(value) == len(rows.value)):
        return column
    if is_series(value):
        return without_labels(column)
    return (
        Code(f"{column.atom}.set_axis({rows.atom}.index)")
        if rows and rows is not column
        else column
    )


def _column_name(column: Code) -> str:
    """What R calls a column: its tag, or else its words. A table's columns have their own names."""
    value = column.value
    if column.tag or isinstance(value, dict | Counts) or np.ndim(value) == 2:
        return column.tag
    assert column.node is not None
    return syntactic(deparse(column.node))


def prediction_as_frame(x: Code) -> Code:
    """The list that `predict` gives with `se.fit`, as the columns that it adds to a data frame."""
    if not isinstance(x.value, Prediction):
        return x
    if not is_series(x.value.se_fit) or x.tag:
        raise refuse("a data frame", x)
    return Code(f"{x.atom}.to_frame()", node=x.node)


@rule("data.frame")
def data_frame(r: Translator, *dots: Argument) -> Code:
    options = {}
    columns = []
    for name, node in dots:
        if name in _FRAME_OPTIONS:
            options[name.replace(".", "_")] = r.argument(node)
            continue
        column = prediction_as_frame(replace(r.translate(node), tag=name))
        if not (
            is_atomic(column.value)
            or is_frame(column.value)
            or isinstance(column.value, dict | Counts)
        ):
            raise refuse("`data.frame`", column)
        if isinstance(column.value, dict) and any(x != syntactic(x) for x in column.value):
            raise CannotPort("R would change the names of the list's elements")
        if name and isinstance(column.value, Counts):
            raise CannotPort("R would make two columns of a table, both named after its argument")
        columns.append(_row_as_matrix(column))
    if options.get("stringsAsFactors") == "False":
        del options["stringsAsFactors"]
    rows = row_source(columns)
    if rows is None and any(isinstance(column.value, Table) for column in columns):
        options.setdefault("row_names", "None")  # Or else `[1,]` would be a row's name.
    arguments = [(_column_name(x), _column_for_frame(x, rows).listed) for x in columns]
    return Code(f"data_frame({', '.join(named_in_order([*arguments, *options.items()]))})")


@rule("as.data.frame")
def as_data_frame(r: Translator, x: Code) -> Code:
    value = x.value
    if type(value) is pd.DataFrame and value.attrs.keys() <= {TEXT_ROW_NAMES}:
        return x
    if is_matrix(value) and not isinstance(value, CrossTable):
        if not isinstance(value, pd.DataFrame) or not are_names(value.columns):
            renaming = 'rename(columns=lambda name: name.replace("X", "V"))'
            if value.shape[1] == 1:  # `data_frame` would name it by its code.
                renaming = 'set_axis(["V1"], axis=1)'
            return Code(f"data_frame({without_labels(x)}).{renaming}")
        rows = None if are_names(value.index) else "None"
        return Code(python_call("data_frame", x, check_names=False, row_names=rows))
    if isinstance(value, AnovaTable):
        return Code(f"pd.DataFrame({x})")
    if isinstance(value, Prediction):
        return prediction_as_frame(x)
    if isinstance(value, Printed) and not is_series(value) and hasattr(value, "to_frame"):
        return Code(f"renumber_rows({x.atom}.to_frame())")
    if isinstance(value, list) or (is_vector(value) and not isinstance(value, Counts)):
        raise refuse("`as.data.frame`", x)
    return Code(f"data_frame({x})")


def _table_of_columns(r: Translator, data: Code) -> Code:
    if not is_frame(data.value) and not isinstance(data.value, dict):
        raise refuse(f"`{r.function}`", data)
    return data


def _with_fields(r: Translator, node: Node, result: Code) -> Node:
    """An expression within `with(fit, ...)`, with `fit$name` for each name of a part."""
    if node.kind == "function" or is_formula(node) or is_assignment(node):
        raise refuse("this `with`", result)
    if is_operation(node, "$"):
        return replace(node, args=(_with_fields(r, node.args[0], result), *node.args[1:]))
    if node.kind == "name" and node.value.replace(".", "_") in result.value._fields:
        return r_operation(Node("verbatim", result.text), "$", node)
    if node.kind == "name" and node.value not in ("T", "F", "pi"):
        # R's result may have a part of this name that ours lacks.
        raise CannotPort(f"within `with`, `{node.value}` is not a part that the result has here")
    return node.mapped(lambda part: _with_fields(r, part, result))


@rule("with")
def with_columns(r: Translator, data: Code, expr: Node) -> Code:
    if hasattr(data.value, "_fields") and data.node is not None and not data.has_effect:
        return r.translate(_with_fields(r, expr, data))
    with r.columns_of(_table_of_columns(r, data)):
        return in_own_scope(r, expr) if any(map(is_assignment, expr.walk())) else r.translate(expr)


@rule("local")
def in_own_scope(r: Translator, expr: Node) -> Code:
    """Statements whose variables only they can see, as a function that is called at once."""
    if any(part.function == "return" for part in expr.walk()):
        raise CannotPort("`return` stands within `with` or `local`")
    code = r.effect(Code(f"{r.function_of([], expr, 'compute')}()"))
    r.calls_of_script.add(code.text)
    return code


def _tried(code: Code) -> Code | None:
    """The code, if it works. A string of R may use a function that only the porter knows."""
    try:
        code.value  # noqa: B018
    except ValueError:
        return None
    return code


def _selection(r: Translator, frame: Code, select: Node) -> str:
    """The `select` of `subset`, which may use the names of columns as their numbers."""
    if set(select.names()) & set(map(str, frame.value.columns)):
        is_list = select.function == "c" and all(arg.kind == "name" for arg in select.args)
        if is_list or select.kind == "name":
            return literal(select.names())
        return literal(deparse(select))
    code = r.translate(select)
    if mode(code.value) != "character":
        return literal(deparse(select))
    return code.listed if is_vector(code.value) else f"[{code}]"


@rule("subset")
def subset(r: Translator, x: Code, subset: Node | None = None, select: Node | None = None) -> Code:
    if not is_frame(x.value):
        if not is_vector(x.value) or subset is None or select is not None:
            raise refuse("`subset`", x)
        mask = where_true(r.translate(subset))
        return Code(f"{x.atom}[{without_labels(mask)}]", named=has_names(x.value))
    chosen = [] if select is None else [f"select={_selection(r, x, select)}"]
    if subset is None:
        return Code(f"subset({', '.join([x.text, *chosen])})")
    columns = set(map(str, x.value.columns))
    is_all_columns = all(name in columns for name in subset.names())
    if is_all_columns and not any(
        r.environment.owner(r.machine.spell(part.function))
        for part in subset.walk()
        if part.function
    ):
        code = _tried(Code(f"subset({', '.join([x.text, r.formula(subset).text, *chosen])})"))
        if code is not None:
            return code
    with r.columns_of(x):
        mask = where_true(r.translate(subset))
        if is_series(mask.value) and not mask.value.index.equals(x.value.index):
            mask = without_labels(mask)
    if not is_vector(mask.value) or len(mask.value) != len(x.value):
        raise CannotPort("the condition of `subset` is not of the right length")
    rows = f"{x.atom}[{mask}]"
    return Code(f"subset({rows}, {chosen[0]})" if chosen else rows)


@rule("transform")
def transform(r: Translator, data: Code, *dots: Argument) -> Code:
    if not is_frame(data.value) or not all(name for name, _ in dots):
        raise refuse("`transform`", data)
    if is_tibble(data.value):  # R gives a plain data frame, without any groups.
        data = as_data_frame(r, data)
    with r.columns_of(data):
        columns = [(name, as_column(data, r.translate(node))) for name, node in dots]
    return Code(f"{data.atom}.assign({', '.join(keyword_arguments(columns))})")


@rule("within")
def within(r: Translator, data: Code, expr: Node) -> Code:
    statements = expr.args if expr.kind == "block" else (expr,)
    if not is_frame(data.value) or not all(
        is_operation(x, "<-") and x.args[0].kind == "name" for x in statements
    ):
        raise CannotPort("`within` can be ported only if it just assigns columns")
    result = data
    for statement in statements:
        with r.columns_of(result, spelt="d"):
            column = as_column(Code("d"), r.translate(statement.args[1]))
        step = keyword_arguments([(statement.args[0].value, f"lambda d: {column}")])[0]
        result = Code(f"{result.atom}.assign({step})")
    added = [name for name in result.value.columns if name not in data.value.columns]
    if len(added) > 1:  # R adds the new columns in the opposite order.
        return Code(f"{result}[[*{data.atom}.columns, {literal(added[::-1])[1:]}]")
    return result


@rule("na.omit", "na.exclude")
def without_gaps(r: Translator, object: Code) -> Code:
    if not is_frame(object.value):
        if is_series(object.value):
            return Code(f"{object.atom}.dropna()", named=has_names(object.value))
        if not is_vector(object.value):
            raise refuse("`na.omit`", object)
        return Code(f"{object.atom}[~pd.isna({object})]")
    return Code(f"{with_r_row_numbers(object).atom}.dropna()")


@rule("complete.cases")
def complete_cases(r: Translator, x: Code) -> Code:
    if isinstance(x.value, pd.DataFrame):
        return Code(f"{x.atom}.notna().all(axis=1)", named=False)
    if not is_vector(x.value):
        raise refuse("`complete.cases`", x)
    return Code(f"pd.notna({x})", named=False)


@rule("split")
def split(r: Translator, x: Code, f: Code) -> Code:
    if (
        not is_vector(f.value)
        or not (is_frame(x.value) or is_vector(x.value))
        or len(f.value) != len(x.value)
    ):
        raise refuse("`split`", x)
    groups = without_labels(f) if is_series(f.value) else f
    if mode(f.value) != "factor":
        groups = Code(f"factor({groups.listed})")
    values, part = x.atom, "part"
    if has_names(x.value):
        values = as_in_r(x).atom
    elif not is_frame(x.value):
        values = x.atom if is_series(x.value) else f"pd.Series({x.listed})"
        part = "part.array" if mode(x.value) == "factor" else "part.to_numpy()"
    grouped = f"{values}.groupby({groups}, observed=False)"
    return Code(f"{{paste(level): {part} for level, part in {grouped}}}")


@rule("merge")
def merge(r: Translator, x: Code, y: Code, *dots: Argument) -> Code:
    code = r.public_call("merge", [verbatim(x), verbatim(y), *dots])
    keys = code.value.iloc[:, 0]
    if not keys.is_unique and max(len(x.value), len(y.value)) > 8:
        raise CannotPort("R's order for rows with equal keys in `merge` can't be had")
    return code


@rule("View")
def view(r: Translator, x: Code) -> Code:
    """A frame alone on a line does nothing in a script, and shows as a table in a notebook."""
    return Code(x.text if x.text.isidentifier() else "None", visible=False)


@rule("table")
def table(r: Translator, *dots: Argument) -> Code:
    """R heads a table with the names of its variables, even where they are columns in `with`."""
    arguments = list(dots)
    if not any(name == "dnn" for name, _ in dots):
        is_column = [x.node.kind == "name" and r.column(x.node.value) is not None for x in dots]
        if all(is_column[place] or x.name for place, x in enumerate(dots)):
            arguments = [Argument(name or node.value, node) for name, node in dots]
    if arguments and all(name in ("useNA", "exclude", "dnn") for name, _ in arguments[1:]):
        arguments[0] = _as_one_variable(r, arguments[0])
    return r.public_call("table", arguments)


def _as_one_variable(r: Translator, argument: Argument) -> Argument:
    """R counts all the cells of a matrix together. Ours would cross the columns of a table."""
    name, node = argument
    values = r.translate(node)
    # In R a comparison of a data frame is a matrix too.
    is_compared = node.kind in ("chain", "unary") and mode(values.value) == "logical"
    if is_matrix(values.value) or (is_frame(values.value) and is_compared):
        heading = name or (node.value if node.kind == "name" else "")
        return verbatim(f'np.ravel({values}, order="F")', heading)
    return verbatim(values, name) if values.has_effect else argument


@rule("str")
def structure(r: Translator, object: Code) -> Code:
    if isinstance(object.value, list):  # Ours would take it for a vector.
        raise refuse("`str`", object)
    if any(r.machine.survey.is_made_by(object.node, name) for name in _WITH_OTHER_STRUCTURE):
        raise CannotPort("R holds this result with other parts and attributes than ours")
    if (
        not is_frame(object.value)
        and type(object.value).__module__.startswith("lmfit_r.")
        and not isinstance(object.value, RowArray | Vector)
    ):
        raise refuse("`str`", object)
    return r.public_call("str", [verbatim(as_in_r(object).text)])


@rule("ftable")
def flat_table(r: Translator, *dots: Argument) -> Code:
    """In a formula, the left side names the variables across the top."""
    if not dots or not is_formula(dots[0].node):
        return r.public_call("ftable", dots)
    formula = dots[0].node
    if len(dots) != 2 or len(formula.args) != 2:
        raise CannotPort("this form of `ftable` can't be ported")
    across, down = (side.names() for side in formula.args)
    counts = r.translate(dots[1].node)
    if is_frame(counts.value):
        counts = Code(f"xtabs({literal('~ ' + ' + '.join([*down, *across]))}, {counts})")
    row_vars, col_vars = (None if names == ["."] else literal(names) for names in (down, across))
    return Code(python_call("ftable", counts, row_vars=row_vars, col_vars=col_vars))


@rule("stack")
def stack(r: Translator, x: Code) -> Code:
    """All the columns of a frame, or the vectors of a list, in one, beside their names."""
    is_table = is_frame(x.value) or isinstance(x.value, dict)
    parts = [part for _, part in x.value.items()] if is_table else []
    if not parts or not all(is_vector(part) and mode(part) in QUANTITIES for part in parts):
        raise refuse("`stack`", x)
    if (any(map(has_names, parts)) and not is_frame(x.value)) or not x.text.isidentifier():
        raise CannotPort("`stack` can be ported only for a variable whose vectors have no names")
    names = f"np.repeat(list({x}), [len({x}[name]) for name in {x}])"
    values = f"np.concatenate([{x}[name] for name in {x}])"
    return Code(f"data_frame(values={values}, ind=factor({names}, list({x})))")


@rule("rowsum")
def sums_by_group(r: Translator, x: Code, group: Code) -> Code:
    if not is_vector(x.value) or mode(x.value) not in QUANTITIES or has_gaps(group.value):
        raise refuse("`rowsum`", x)
    groups = f"factor({without_labels(group).listed})"
    return Code(f"as_matrix(tapply({without_labels(x).listed}, {groups}, np.sum))")
