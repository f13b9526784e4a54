"""Formulas, and other R that our functions evaluate themselves, as strings."""

import numpy as np

from lmfit_r.design.frame import Frame
from lmfit_r.language.deparse import deparse
from lmfit_r.language.tree import Node
from lmfit_r.porter.code import CannotPort, Code, literal
from lmfit_r.porter.identifiers import usual_spelling
from lmfit_r.porter.r_values import (
    QUANTITIES,
    counts_from_one,
    is_frame,
    is_series,
    is_single,
    mode,
)
from lmfit_r.porter.registry import syntax_rule
from lmfit_r.porter.rules.conversions import without_labels
from lmfit_r.porter.rules.variables import script_function
from lmfit_r.porter.survey import is_operation
from lmfit_r.porter.translator import Translator
from lmfit_r.values.matching import labels_agree

# Packages give these names to functions that our formulas know by R's own.
_LOGISTIC_FUNCTIONS = {"logit": "qlogis", "ilogit": "plogis", "inv.logit": "plogis"}


def has_plain_logit(r: Translator) -> bool:
    """Whether `logit` is just the log odds. The one in car rescales values outside (0, 1)."""
    return bool({"faraway", "boot"} & set(r.packages)) and not {"car", "AER"} & set(r.packages)


@syntax_rule("formula")
def formula(r: Translator, node: Node) -> Code:
    if any(part.kind == "verbatim" for part in node.walk()):
        raise CannotPort("a formula holds a value that was piped into it")
    r.formulas.append(node)
    text = deparse(node)
    if "'" not in text and "\\" not in text:
        text = text.replace('"', "'")  # So that Python's string needs no backslashes.
    return Code(literal(text))


def names_looked_up(node: Node) -> list[str]:
    """The names that an expression looks up, which those after `$` are not."""
    if node.kind == "name":
        return [node.value]
    parts = node.args[:1] if is_operation(node, "$") else node.args
    return [name for part in parts for name in names_looked_up(part)]


def _tables_within(node: Node) -> set[str]:
    """The names that a formula takes a part of, as in `cars$dist`."""
    taken_apart = (x for x in node.walk() if is_operation(x, "$") or x.kind == "index")
    return {x.args[0].value for x in taken_apart if x.args[0].kind == "name"}


def _has_returned(r: Translator, name: str) -> bool:
    """Whether a variable is of a function that has returned. Python keeps it only if it is used."""
    owner = r.environment.owner(name)
    return (
        owner is not None
        and owner.parent is not None
        and not any(owner is x for x in (r.environment, *r.machine.stack))
    )


def out_of_reach(r: Translator, node: Node, columns: frozenset[str]) -> dict[str, str]:
    """Check the variables that a formula reads, and give the Python for those it wouldn't find.

    These are the columns of a `with`, variables that had to be renamed, and the script's functions.
    """
    passed = {}
    tables = _tables_within(node)
    for name in dict.fromkeys(names_looked_up(node)):
        if name in columns or name == ".":
            continue
        column = r.column(name)
        may_be_data_set = name in tables or (not columns and "." in name)
        if column is not None:
            passed[name] = column.text
        elif r.has_variable(name) or may_be_data_set:
            variable = r.variable(name)
            is_renamed = variable is not None and variable.text != name.replace(".", "_")
            if variable is not None and (is_renamed or _has_returned(r, variable.text)):
                passed[name] = variable.text
        if "." in name and name not in passed and not r.has_variable(name):
            if r.environment.owner(usual_spelling(name)):
                raise CannotPort(f"`{name}` is not known")  # The formula would find its namesake.
    for part in node.walk():
        if part.kind == "call" and ":" not in part.value:
            function = script_function(r, part.value)
            if function is not None:
                passed[part.value] = function.text
            elif part.value in _LOGISTIC_FUNCTIONS and has_plain_logit(r):
                passed[part.value] = _LOGISTIC_FUNCTIONS[part.value]
    return passed


def renumbered_tables(r: Translator, node: Node) -> dict[str, str]:
    """The tables of a model such as `d$y ~ d$x`, without row labels that its results would get."""
    tables = {name: r.variable(name) for name in sorted(_tables_within(node))}
    return {
        name: f"renumber_rows({table})"
        for name, table in tables.items()
        if table is not None and is_frame(table.value) and not counts_from_one(table.value.index)
    }


def vectors_with_other_labels(r: Translator, node: Node, data: Code) -> dict[str, str]:
    """A formula's variables whose labels aren't the data's, without them. R pairs by position."""
    if not is_frame(data.value):
        return {}
    passed = {}
    for name in set(names_looked_up(node)) - set(data.value.columns) - _tables_within(node):
        variable = r.variable(name) if r.has_variable(name) and not r.column(name) else None
        if variable is None or not is_series(variable.value):
            continue
        labels, rows = variable.value.index, data.value.index
        if len(labels) == len(rows) and not labels_agree(labels, rows):
            passed[name] = without_labels(variable).text
    return dict(sorted(passed.items()))


def check_constants(r: Translator, fit: object) -> None:
    """For new data, R reads the `k` of `I(x^k)` again. Our fits keep the value that it had."""
    frame = getattr(fit, "frame", None)
    if not isinstance(frame, Frame):
        return
    for name, kept in frame.memory.inputs.items():
        if not isinstance(kept, np.ndarray) or kept.size != 1:
            continue
        # R reads a function's parameter in the call that made the fit, where it hasn't changed.
        is_global = name not in frame.memory.from_data and not r.machine.survey.is_parameter(name)
        present = r.variable(name) if is_global and r.has_variable(name) else None
        if present is not None and not np.array_equal(np.ravel(present.value), np.ravel(kept)):
            raise CannotPort(f"R would use the present `{name}`, and not that of the fit")


def _names_that_pick(subscript: Node) -> list[str]:
    """The variables whose numbers a subscript picks by. The end of `1:k` is only a count."""
    if subscript.kind == "name":
        return [subscript.value]
    if is_operation(subscript, ":"):
        return _names_that_pick(subscript.args[0])
    if (
        subscript.kind in ("unary", "paren")
        or is_operation(subscript, "+", "-")
        or subscript.function == "c"
    ):
        return [name for part in subscript.args for name in _names_that_pick(part)]
    return []


def counters_from_one(r: Translator, node: Node, columns: frozenset[str]) -> dict[str, str]:
    """The `j` of `y ~ X[, j]`, as one of R's numbers. A formula refuses to pick by Python's."""
    subscripts = [x for part in node.walk() if part.kind == "index" for x in part.args[1:]]
    passed = {}
    for name in [name for subscript in subscripts for name in _names_that_pick(subscript)]:
        if name in columns or r.column(name) or not r.has_variable(name):
            continue
        counter = r.translate(Node("name", name))
        if is_single(counter.value) and mode(counter.value) in QUANTITIES:
            passed[name] = f"seq({counter}, {counter})"
    return passed
