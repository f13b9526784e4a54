"""Whole numbers that R spells by their type: the double 100000 is `1e+05`, and the integer is not.

The porter holds both as Python's integers, so that they can count. Only the script shows which
one R has.
"""

import numpy as np

from lmfit_r.language.tree import Node
from lmfit_r.porter.code import Code
from lmfit_r.porter.r_values import has_gaps, is_atomic, is_single, mode
from lmfit_r.porter.rules.conversions import like
from lmfit_r.porter.survey import Survey, is_operation, unbracketed
from lmfit_r.porter.translator import Translator

_ROUND = 100_000  # With fewer zeros than this has, a number is shorter when it is written out.
_ARITHMETIC = ("+", "-", "*", "/", "^", "%%", "%/%")
# These give a double if their first argument is one.
_KEEPING_TYPE = ("c", "sum", "max", "min", "abs", "cumsum", "rep", "rev", "sort", "round")


def _is_double(node: Node, survey: Survey, followed: frozenset[str] = frozenset()) -> bool:
    """Whether an expression surely gives R's doubles, if it gives numbers."""
    node = unbracketed(node)
    if node.kind == "number":
        return node.origin is not None and not node.origin[0].endswith("L", 0, node.origin[2])
    if node.kind == "name":
        if node.value in followed:  # As in `total <- total + 1`, the other assignments decide.
            return True
        sources = survey.sources.get(node.value, [])
        if not sources or node.value in sources[0].names():  # It may be one of R's data sets.
            return False
        return all(_is_double(x, survey, followed | {node.value}) for x in sources)
    if is_operation(node, "/", "^"):
        return True
    if is_operation(node, *_ARITHMETIC):
        return any(_is_double(operand, survey, followed) for operand in node.args)
    if node.kind in ("unary", "index") or (node.function in _KEEPING_TYPE and node.args):
        return _is_double(node.args[0], survey, followed)
    return False


def as_r_spells(r: Translator, code: Code) -> Code:
    """Numbers that are about to become text, as floats if R would give one an exponent."""
    if code.node is None or any(r.column(name) for name in code.node.names()):
        return code
    if not _is_double(code.node, r.machine.survey):
        return code
    value = code.value
    if not is_atomic(value) or mode(value) != "integer" or has_gaps(value):
        return code
    numbers = np.asarray(value)
    if not np.any((numbers != 0) & (numbers % _ROUND == 0)):
        return code
    return like(code, f"float({code})" if is_single(value) else f"{code.atom}.astype(float)")
