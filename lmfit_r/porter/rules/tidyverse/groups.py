"""Expressions that dplyr works out within each group, such as `x - mean(x)`."""

from typing import Any

from lmfit_r.language.deparse import deparse
from lmfit_r.language.tree import Node, bracketed, precedence
from lmfit_r.porter import r_values
from lmfit_r.porter.code import CannotPort, Code, literal
from lmfit_r.porter.registry import arguments_of
from lmfit_r.porter.rules.tidyverse.pipeline import Pipeline, rewritten
from lmfit_r.porter.survey import is_operation, name_node, r_call, r_operation, split_last

# R's summaries that pandas has under a name. pandas' own always pass over missing values.
_PANDAS_SUMMARIES = {
    "mean": "mean",
    "median": "median",
    "sd": "std",
    "var": "var",
    "sum": "sum",
    "min": "min",
    "max": "max",
}
# Functions whose value for a row depends on that row alone, so that groups make no difference.
_BY_ROW = frozenset({
    "abs", "sqrt", "exp", "log", "log2", "log10", "log1p", "sin", "cos", "round", "signif", "floor",
    "ceiling", "pmin", "pmax", "ifelse", "if_else", "case_when", "between", "coalesce", "is.na",
    "is.finite", "as.numeric", "as.integer", "as.character", "paste", "paste0", "toupper",
    "tolower", "plogis", "qlogis", "pnorm", "qnorm", "dnorm", "pt", "qt", "desc",
    "na_if", "recode", "str_detect", "str_replace", "str_replace_all", "str_remove",
})  # fmt: skip

# Functions of a whole group that give a value for each of its rows, in the rows' order. pandas puts
# results back by their labels, which would undo any other function's reordering.
_WINDOWS = frozenset({"cumsum", "cumprod", "cummax", "cummin", "lag", "lead", "rank", "row_number"})


def verbatim(python: str) -> Node:
    """Python that stands within R's syntax."""
    return Node("verbatim", python)


def is_count(node: Node) -> bool:
    """Whether an expression is `n()`, the number of rows in the group."""
    return node.function == "n" and not node.args


def columns_used(pipeline: Pipeline, node: Node) -> list[str]:
    """The columns that an expression reads."""
    found = []

    def note(part: Node) -> None:
        if part.kind == "name" and part.value in pipeline.columns:
            found.append(part.value)

    rewritten(node, note)
    return list(dict.fromkeys(found))


def _pandas_summary(pipeline: Pipeline, node: Node, column: str) -> str | None:
    """pandas' name for a plain summary of a column, if that gives R's answer for these values."""
    if node.function not in _PANDAS_SUMMARIES or pipeline.r.has_variable(node.function):
        return None
    (_, first), *options = arguments_of(node)
    drops_gaps = [(name, value.value) for name, value in options] in (
        [("na.rm", "TRUE")],
        [("na.rm", "T")],
    )
    if first != name_node(column) or (options and not drops_gaps):
        return None
    values = Code(f"{pipeline.text}[{literal(column)}]").value
    kinds = ["integer", "double"]
    if node.function in ("sum", "mean"):
        kinds.append("logical")
    if r_values.mode(values) not in kinds:
        return None
    # With nothing left of a group, R's extremes are infinite and pandas' are missing.
    if r_values.has_gaps(values) and (not drops_gaps or node.function in ("min", "max")):
        return None
    return _PANDAS_SUMMARIES[node.function]


def with_counts(node: Node, rows: Node) -> Node:
    """An expression with `n()` and `row_number()` in base R, given the number of `rows`."""

    def change(part: Node) -> Node | None:
        if is_count(part):
            return rows
        return r_call("seq_len", rows) if part.function == "row_number" and not part.args else None

    return rewritten(node, change)


def function_of_column(pipeline: Pipeline, node: Node, column: str) -> str:
    """An expression of one column as what pandas' `agg` and `transform` take for each group."""
    name = _pandas_summary(pipeline, node, column)
    if name is not None:
        return literal(name)
    parameter = column if "x" in node.names() else "x"
    body = rewritten(node, lambda part: name_node(parameter) if part == name_node(column) else None)
    body = with_counts(body, r_call("length", name_node(parameter)))
    return pipeline.r.function_of([parameter], body).text


def value_on_whole_table(pipeline: Pipeline, node: Node) -> Any:
    """What an expression gives if all the rows are one group, which shows its kind."""
    values = []

    def note(code: Code) -> Code:
        values.append(code.value)
        return code

    pipeline.translate(with_counts(node, verbatim(f"len({pipeline.table})")), note)
    return values[0]


def _is_by_row(call: Node) -> bool:
    return call.function in _BY_ROW and "collapse" not in call.tags


def _takes_first_of_group(pipeline: Pipeline, ifelse: Node) -> bool:
    """Whether `ifelse` has one condition for a whole group, and a choice with many values."""
    test, *choices = (r_values.is_single(value_on_whole_table(pipeline, x)) for x in ifelse.args)
    return test and not all(choices)


def _keeps_rows_in_place(pipeline: Pipeline, node: Node) -> bool:
    """Whether an expression gives one value for a group, or one for each row in its place."""
    if node.kind not in ("call", "index") or _is_by_row(node) or node.function in _WINDOWS:
        return all(_keeps_rows_in_place(pipeline, part) for part in node.args)
    return r_values.is_single(value_on_whole_table(pipeline, node))


def _for_each_row(pipeline: Pipeline, node: Node) -> Node | None:
    """The Python for a part of an expression that depends on the groups; None for other parts."""
    if node.function == "ifelse" and _takes_first_of_group(pipeline, node):
        raise CannotPort("`ifelse` with one condition for a group gives only its first value")
    if is_operation(node, "%in%"):
        values, _, choices = split_last(node)
        return r_operation(bracketed(by_row(pipeline, values), precedence("%in%")), "%in%", choices)
    if node.kind not in ("call", "index") or _is_by_row(node):
        return None
    groups = pipeline.grouped(pipeline.table)
    if node.function == "row_number" and not node.args:
        return verbatim(f"{groups}.cumcount() + 1")
    if is_count(node):
        return verbatim(f'{groups}[{literal(pipeline.groups[0])}].transform("size")')
    columns = columns_used(pipeline, node)
    if not columns and node.function == "c":
        if len(node.args) > 1:
            raise CannotPort("R would recycle these values within each group")
        return node
    if len(columns) != 1:
        raise CannotPort("within groups, a function is ported only if it reads just one column")
    if not _keeps_rows_in_place(pipeline, node):
        raise CannotPort(f"within groups, `{deparse(node)}` can't be ported")
    function = function_of_column(pipeline, node, columns[0])
    return verbatim(f"{groups}[{literal(columns[0])}].transform({function})")


def by_row(pipeline: Pipeline, node: Node) -> Node:
    """An expression of `mutate` or `filter`, rewritten to be worked out on the whole table."""
    if not pipeline.groups:
        return with_counts(node, verbatim(f"len({pipeline.table})"))
    for part in node.walk():
        if part.kind == "chain" and {":", "%in%"} & set(part.tags):
            if columns_used(pipeline, part.args[-1]):
                raise CannotPort(f"`{part.tags[0]}` with a column can't be ported within groups")
    return rewritten(node, lambda part: _for_each_row(pipeline, part))
