"""The lines about a fit that several listings share."""

from lmfit_r.design.frame import Rows
from lmfit_r.design.request import Request
from lmfit_r.language.deparse import deparse, deparse_lines
from lmfit_r.language.terms import Terms
from lmfit_r.language.tree import Node


class Expression(str):
    """A formula or a call. It is a string on one line, and prints broken as R breaks it."""

    _lines: list[str]

    @classmethod
    def of(cls, node: Node) -> "Expression":
        """The text of a tree."""
        text = cls(deparse(node))
        text._lines = deparse_lines(node)
        return text

    def __str__(self) -> str:
        return "\n".join(self._lines)

    __repr__ = __str__


def call_lines(request: Request, before: str = "") -> list[str]:
    """The call, broken into lines as R breaks it."""
    first, *rest = deparse_lines(request.call)
    return [before + first, *rest]


def deleted_rows(rows: Rows, form: str = "  ({})") -> list[str]:
    """R's line about incomplete rows, if there were any."""
    count = rows.omitted
    if count == 0:
        return []
    noun = "observation" if count == 1 else "observations"
    return [form.format(f"{count} {noun} deleted due to missingness")]


def formula_line(terms: Terms) -> str:
    """The formula on one line."""
    return deparse(terms.formula)


def formula_lines(terms: Terms, before: str = "") -> list[str]:
    """The formula, broken into lines as R breaks it."""
    first, *rest = deparse_lines(terms.formula)
    return [before + first, *rest]


def response_lines(terms: Terms) -> list[str]:
    """The response. R repeats the word on every line of a long one."""
    node = terms.variables[terms.response or ""]
    lines = [node.value] if node.kind == "name" else deparse_lines(node)
    return [f"Response: {line}" for line in lines]
