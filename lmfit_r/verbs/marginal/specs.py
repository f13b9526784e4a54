"""Reading the `specs` of `emmeans`: which means are wanted, and in which groups."""

from dataclasses import dataclass

from lmfit_r.base.arguments import several
from lmfit_r.base.errors import ArgumentError
from lmfit_r.language.deparse import deparse, deparse_without_backticks
from lmfit_r.language.parse import error_at, parse_formula, sides
from lmfit_r.language.tree import Node


@dataclass(frozen=True)
class Specs:
    """The parts of `method ~ names | by`."""

    names: list[str]
    by: list[str]
    method: str | None = None


def _predictors_in(node: Node) -> list[str]:
    if node.kind == "paren" or (node.kind == "chain" and set(node.tags) <= {"+", "*", ":"}):
        return [name for part in node.args for name in _predictors_in(part)]
    if node.kind == "number" and node.value == 1:
        return []
    if node.kind not in ("name", "call"):
        raise error_at(node, "write the predictors as in `~ a`, `~ a * b` or `pairwise ~ a | b`")
    return [deparse_without_backticks(node)]


def read_specs(specs: object) -> Specs:
    """The parts of a formula, a name, or a list of names. The name "1" means the overall mean."""
    if not (isinstance(specs, str) and "~" in specs):
        return Specs([name for name in several(specs) if name != "1"], [])
    left, right = sides(parse_formula(specs))
    method = deparse(left) if left else None
    if right.kind == "chain" and right.tags == ("|",):
        return Specs(_predictors_in(right.args[0]), _predictors_in(right.args[1]), method)
    return Specs(_predictors_in(right), [], method)


def read_plot_specs(formula: object) -> list[list[str]]:
    """The three lists of predictors in `traces ~ x | by`."""
    specs = read_specs(formula) if isinstance(formula, str) and "~" in formula else None
    if specs is None or not specs.names:
        raise ArgumentError('`formula` is such as "trace ~ x", "~ x" or "trace ~ x | group"')
    left, _ = sides(parse_formula(str(formula)))
    return [_predictors_in(left) if left else [], specs.names, specs.by]
