"""R's integers, which become NA beyond 32 bits. Its doubles, and Python's integers, go on growing.

The porter holds whole numbers of both types alike. Only the script shows which one R has.
"""

import numpy as np

from lmfit_r.language.tree import Node
from lmfit_r.porter.code import CannotPort, Code
from lmfit_r.porter.survey import Survey, is_operation, unbracketed
from lmfit_r.porter.translator import Translator

INTEGER_BITS = 31
_GIVING_INTEGERS = (
    "as.integer", "length", "nrow", "ncol", "NROW", "NCOL", "nobs", "seq_along", "seq_len",
    "table", "which", "sample.int", "rbinom", "rpois",
)  # fmt: skip
# These give integers if all of their arguments are integers.
_KEEPING_TYPE = ("c", "max", "min", "abs", "cumsum", "rep", "rev", "sort", "sample")


def _is_integer(node: Node, survey: Survey, followed: frozenset[str] = frozenset()) -> bool:
    """Whether an expression surely gives R's integers."""
    node = unbracketed(node)
    if node.kind == "number":
        return node.origin is not None and node.origin[0].endswith("L", 0, node.origin[2])
    if node.kind == "name":
        if node.value in followed:  # As in `total <- total * i`, the other assignments decide.
            return True
        sources = survey.sources.get(node.value, [])
        if not sources or node.value in survey.changed:
            return False
        return all(_is_integer(x, survey, followed | {node.value}) for x in sources)
    if is_operation(node, ":") or node.function in _GIVING_INTEGERS:
        return True
    if node.kind == "index":
        return _is_integer(node.args[0], survey, followed)
    is_arithmetic = node.kind == "chain" and set(node.tags) <= {"+", "-", "*", "%%", "%/%"}
    if is_arithmetic or node.kind == "unary" or node.function in _KEEPING_TYPE:
        return all(_is_integer(operand, survey, followed) for operand in node.args)
    return False


def check_no_overflow(r: Translator, result: Code, *operands: Code) -> None:
    """Refuse a result that is too large for R, if it is computed from R's integers alone."""
    for operand in operands:
        if operand.node is None or any(r.column(name) for name in operand.node.names()):
            return
        if not _is_integer(operand.node, r.machine.survey):
            return
    if np.any(np.abs(np.asarray(result.value, dtype=float)) >= 2.0**INTEGER_BITS):
        raise CannotPort("R's integers overflow here, and give NA; use `as.numeric` on one of them")
