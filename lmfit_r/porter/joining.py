"""Joining the Python of statements into a script's paragraphs, or into a notebook's cell."""

import ast
import re
from itertools import pairwise

from lmfit_r.porter.edits import Edit, end_of, with_edits
from lmfit_r.porter.statement import Statement

# Calls of these return None, so a notebook shows nothing for them.
_GIVE_NOTHING = ("set_seed", "options", "par", "show", "print", "cat", "save", "to_csv")
_STARTS_FUNCTION = re.compile(r"(#.*\n)*def ")
_ENDS_FUNCTION = re.compile(r"(?m)^def .*(\n([ )].*)?)*\Z")


def join_statements(statements: list[Statement]) -> str:
    """The Python of some statements, with two blank lines round each function."""
    parts = []
    follows_function = False
    for python in filter(None, (statement.python for statement in statements)):
        is_function = bool(re.search(r"(?m)^def ", python))
        if is_function or follows_function:
            python = "\n\n" + python.lstrip("\n")
        parts.append(python)
        follows_function = is_function and python.rpartition("\n")[2].startswith(" ")
    return "\n".join(parts).strip("\n")


def join_parts(parts: list[str]) -> str:
    """Some paragraphs of Python, a blank line apart, or two where a function starts or ends."""
    parts = [part.strip("\n") for part in parts if part.strip()]
    spaced = parts[:1]
    for before, part in pairwise(parts):
        is_by_function = _ENDS_FUNCTION.search(before) or _STARTS_FUNCTION.match(part)
        spaced.append(f"\n{part}" if is_by_function else part)
    return "\n\n".join(spaced)


def _may_show_value(line: ast.stmt) -> bool:
    """Whether a line is a call whose result a notebook might show."""
    if not isinstance(line, ast.Expr) or not isinstance(line.value, ast.Call):
        return False
    return not ast.unparse(line.value.func).endswith(_GIVE_NOTHING)


def as_cell(statements: list[Statement]) -> str:
    """Some statements as a notebook's cell, which shows no value that R would not print.

    A notebook shows the value of a cell's last line, such as a plot's Axes, unless it ends in `;`.
    """
    python = join_statements(statements)
    body = ast.parse(python).body
    ported = [statement for statement in statements if statement.source and not statement.reason]
    if not body or ported[-1].output or not _may_show_value(body[-1]):
        return python
    end = end_of(body[-1])
    return with_edits(python, [Edit(end, end, ";")])
