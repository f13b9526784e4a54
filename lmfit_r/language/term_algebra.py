"""R's algebra of terms: what `+`, `-`, `*`, `/`, `:`, `^` and `%in%` do in a formula.

A term is a bit mask with one bit for each of its variables, so the product of two terms is their
union. A list of terms is a dict without values, which keeps their order and drops repeats.
"""

from collections.abc import Iterable
from functools import reduce
from operator import or_
from typing import TypeAlias

from lmfit_r.base import limits
from lmfit_r.language.deparse import deparse, quoted_string
from lmfit_r.language.parse import error_at, sides
from lmfit_r.language.tree import Node

TermMasks: TypeAlias = dict[int, None]

_TERM_OPERATORS = frozenset({"+", "-", "*", "/", ":", "^", "%in%"})


def is_bar(node: Node) -> bool:
    """Whether a node is `a | b` or `a || b`."""
    return node.kind == "chain" and node.tags[0] in ("|", "||")


def combines_terms(node: Node) -> bool:
    """Whether a node combines terms, rather than being one variable."""
    if node.kind == "chain":
        return all(tag in _TERM_OPERATORS for tag in node.tags)
    return node.kind == "paren" or (node.kind == "unary" and node.value in "+-")


def _check_count(terms: TermMasks) -> None:
    limits.check(len(terms), limits.TERMS, "the formula expands to too many terms")


def _all_variables(terms: TermMasks) -> int:
    """The one term that holds every variable of these."""
    return reduce(or_, terms, 0)


def _refuse_unsupported(node: Node, formula: Node) -> None:
    """Refuse what only other models take, and name those."""
    if node.kind == "call" and node.value == "Error":
        message = '`Error()` strata are added to the formula of `aov`: aov("y ~ a + Error(block)")'
        raise error_at(node, message)
    if not is_bar(node):
        return
    if node is sides(formula)[1]:
        message = (
            "this model has no part after a bar. To absorb fixed effects, use the pyfixest "
            "package, or make them a term, as in `y ~ x + factor(id)`. For instruments use "
            "`ivreg`, for random effects `lmer` with `y ~ x + (1 | id)`, and for `or` `I(a | b)`"
        )
    else:
        message = (
            f"random effects need a mixed model: write lmer({quoted_string(deparse(formula))}, "
            "data), or `glmer` for a binomial or Poisson response. For `or`, write `I(a | b)`"
        )
    raise error_at(node, message)


class TermAlgebra:
    """The expansion of one formula. It collects the variables, and notes the intercept."""

    def __init__(self, formula: Node, allows_bars: bool) -> None:
        self.formula = formula
        self.allows_bars = allows_bars
        self.variables: dict[str, Node] = {}
        self.bits: dict[str, int] = {}
        self.intercept = True
        self._products = 0

    def add_variable(self, node: Node) -> int:
        """The bit of a variable, which is given one when it is first met."""
        label = deparse(node)
        if label not in self.bits:
            limits.check(len(self.bits), limits.TERMS, "the formula has too many variables")
            self.bits[label] = 1 << len(self.bits)
            self.variables[label] = node
        return self.bits[label]

    def labels_in(self, terms: Iterable[int]) -> list[tuple[str, ...]]:
        """Each term as the labels of its variables."""
        labels = list(self.variables)
        found = []
        for remaining in terms:
            members = []
            while remaining:
                lowest_bit = remaining & -remaining
                members.append(labels[lowest_bit.bit_length() - 1])
                remaining ^= lowest_bit
            found.append(tuple(members))
        return found

    def expand(self, node: Node, adding: bool = True) -> TermMasks:
        """The terms of a part of the formula. After a minus it is not `adding`, so 1 means 0."""
        if node.kind in ("number", "string", "constant"):
            self._set_intercept(node, adding)
            return {}
        if not combines_terms(node):
            if not (self.allows_bars and is_bar(node)):
                _refuse_unsupported(node, self.formula)
            return {self.add_variable(node): None}
        if node.value == "-":  # A leading minus has no terms to remove, but may drop the intercept.
            self.expand(node.args[0], not adding)
            return {}
        terms = self.expand(node.args[0], adding)
        for symbol, operand in zip(node.tags, node.args[1:]):
            terms = self._apply(terms, symbol, operand, adding)
            _check_count(terms)
        return terms

    def _apply(self, left: TermMasks, symbol: str, operand: Node, adding: bool) -> TermMasks:
        """The result of one operator. A sum or a difference changes `left` in place."""
        if symbol == "^":
            return self._power(left, operand)
        right = self.expand(operand, not adding if symbol == "-" else adding)
        if symbol == "+":
            left.update(right)
            return left
        if symbol == "-":
            for term in right:
                left.pop(term, None)
            return left
        if symbol == ":":
            return self._cross(left, right)
        if symbol == "%in%":
            return self._cross(left, {_all_variables(right): None})
        if not left:  # In R, `1 * a` and `1 / a` have no terms.
            return left
        if symbol == "*":
            return left | right | self._cross(left, right)
        return left | self._cross([_all_variables(left)], right)

    def _cross(self, left: Iterable[int], right: TermMasks) -> TermMasks:
        """Every product of a term on the left and a term on the right."""
        terms: TermMasks = {}
        for term in left:
            self._products += len(right)
            limits.check(self._products, limits.TERM_PRODUCTS, "the formula crosses too many terms")
            terms.update(dict.fromkeys([term | other for other in right]))
            _check_count(terms)
        return terms

    def _power(self, base: TermMasks, exponent: Node) -> TermMasks:
        if exponent.kind != "number" or not 2 <= exponent.value < 2**31:
            advice = "`^` crosses terms, and takes a number from 2 up; for a power write `I(x^2)`"
            raise error_at(exponent, advice)
        terms = base
        # Once every term has been crossed in, a higher power adds nothing.
        for _ in range(min(int(exponent.value) - 1, len(base))):
            terms = self._cross(base, terms)
        return terms

    def _set_intercept(self, node: Node, adding: bool) -> None:
        if node.kind == "string":
            raise error_at(node, "a string can't be a term; put a column's name in backticks")
        if node.value in (1, "TRUE"):
            self.intercept = adding
        elif node.value in (0, "FALSE"):
            self.intercept = not adding
        elif node.value != "NULL":
            advice = "only 0 and 1 can stand as terms; put arithmetic in `I()`, as in `I(2 * x)`"
            raise error_at(node, advice)
