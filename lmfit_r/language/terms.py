"""A formula's right side to R's ordered list of terms."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, reduce
from operator import or_

from lmfit_r.base import limits
from lmfit_r.base.errors import DataError, listed
from lmfit_r.language.deparse import deparse
from lmfit_r.language.parse import error_at, joined, parse_formula, sides
from lmfit_r.language.tree import DOT, PRECEDENCE, Node, binding, bracketed, chain

# A term is the labels of its variables, in the order in which the formula first names them.
Term = tuple[str, ...]

_TERM_OPERATORS = frozenset({"+", "-", "*", "/", ":", "^", "%in%"})


@dataclass(frozen=True)
class Terms:
    """What a formula asks for."""

    formula: Node  # With `.` written out.
    variables: dict[str, Node]  # All that it mentions, by label: the response first.
    response: str | None
    terms: tuple[Term, ...]
    offsets: tuple[str, ...]
    intercept: bool

    @cached_property
    def labels(self) -> list[str]:
        """R's term labels."""
        return [":".join(term) for term in self.terms]

    @cached_property
    def predictors(self) -> list[str]:
        """The variables that some term holds."""
        used = {label for term in self.terms for label in term}
        return [label for label in self.variables if label in used]

    def term_node(self, term: Term) -> Node:
        """A term as it must be written to be read back as the same term."""
        nodes = [self.variables[label] for label in term]
        return chain(":", [bracketed(node, PRECEDENCE["^"]) for node in nodes])

    def simplified(self) -> Node:
        """The formula as a plain sum of its terms, as R's `update` leaves it."""
        parts = [self.term_node(term) for term in self.terms]
        parts += [self.variables[label] for label in self.offsets]
        # R brackets any term with a `|` in it, even deep inside a call.
        parts = [Node("paren", None, (p,)) if _has_bar(p) else p for p in parts]
        parts = parts or [Node("number", 1.0)]
        tags = ("+",) * (len(parts) - 1)
        if not self.intercept:
            parts, tags = [*parts, Node("number", 1.0)], (*tags, "-")
        right = Node("chain", None, tuple(parts), tags) if tags else parts[0]
        return joined(sides(self.formula)[0], right)


def _has_bar(node: Node) -> bool:
    return any(part.kind == "chain" and part.tags[0] in ("|", "||") for part in node.walk())


def _is_algebra(node: Node) -> bool:
    """Whether a node combines terms, rather than being one variable."""
    if node.kind == "chain":
        return all(tag in _TERM_OPERATORS for tag in node.tags)
    return node.kind == "paren" or (node.kind == "unary" and node.value in "+-")


def substitute_dot(node: Node, meaning: Node, inside_calls: bool) -> Node:
    """`node` with each `.` replaced, in parentheses where the operator beside it needs them."""
    if node == DOT:
        return meaning
    if not node.args or not (inside_calls or _is_algebra(node)):
        return node
    if node.kind not in ("chain", "unary"):
        return node.mapped(lambda arg: substitute_dot(arg, meaning, inside_calls))
    args = []
    for position, arg in enumerate(node.args):
        added = position == 0 and node.tags[:1] == ("+",) and binding(meaning) >= PRECEDENCE["+"]
        inner = meaning if added or arg != DOT else bracketed(meaning, binding(node) + 1)
        args.append(substitute_dot(arg, inner, inside_calls))
    return replace(node, args=tuple(args))


class _Expansion:
    """The algebra of terms. A term is a bit mask over the variables, so products are unions."""

    def __init__(self) -> None:
        self.variables: dict[str, Node] = {}
        self.bits: dict[str, int] = {}
        self.intercept = True
        self.products = 0

    def variable(self, node: Node) -> int:
        label = deparse(node)
        if label not in self.bits:
            limits.check(len(self.bits), limits.TERMS, "the formula has too many variables")
            self.bits[label], self.variables[label] = 1 << len(self.bits), node
        return self.bits[label]

    def cross(self, left: Iterable[int], right: dict[int, None]) -> dict[int, None]:
        terms: dict[int, None] = {}
        for term in left:
            self.products += len(right)
            limits.check(self.products, limits.TERM_PRODUCTS, "the formula crosses too many terms")
            terms.update(dict.fromkeys([term | other for other in right]))
            _check_count(terms)
        return terms

    def power(self, base: dict[int, None], exponent: Node) -> dict[int, None]:
        if exponent.kind != "number" or not 2 <= exponent.value < 2**31:
            advice = "`^` crosses terms, and takes a number from 2 up; for a power write `I(x^2)`"
            raise error_at(exponent, advice)
        terms = base
        for _ in range(min(int(exponent.value) - 1, len(base))):
            terms = self.cross(base, terms)
        return terms

    def combine(
        self, left: dict[int, None], symbol: str, operand: Node, adding: bool
    ) -> dict[int, None]:
        if symbol == "^":
            return self.power(left, operand)
        right = self.expand(operand, adding != (symbol == "-"))
        if symbol == "+":
            left.update(right)
        elif symbol == "-":
            for term in right:
                left.pop(term, None)
        elif symbol == ":":
            left = self.cross(left, right)
        elif symbol == "%in%":
            left = self.cross(left, {reduce(or_, right, 0): None})
        elif left and symbol == "*":
            left = left | right | self.cross(left, right)
        elif left:
            left = left | self.cross([reduce(or_, left)], right)
        _check_count(left)
        return left

    def expand(self, node: Node, adding: bool = True) -> dict[int, None]:
        if node.kind in ("number", "string", "constant"):
            self.set_intercept(node, adding)
            return {}
        if not _is_algebra(node):
            _refuse_unsupported(node)
            return {self.variable(node): None}
        if node.value == "-":
            self.expand(node.args[0], not adding)
            return {}
        terms = self.expand(node.args[0], adding)
        for symbol, operand in zip(node.tags, node.args[1:]):
            terms = self.combine(terms, symbol, operand, adding)
        return terms

    def set_intercept(self, node: Node, adding: bool) -> None:
        if node.kind == "string":
            raise error_at(node, "a string can't be a term; put a column's name in backticks")
        if node.value not in (0, 1, "TRUE", "FALSE", "NULL"):
            advice = "only 0 and 1 can stand as terms; put arithmetic in `I()`, as in `I(2 * x)`"
            raise error_at(node, advice)
        if node.value != "NULL":
            self.intercept = adding == (node.value in (1, "TRUE"))


def _check_count(terms: dict[int, None]) -> None:
    limits.check(len(terms), limits.TERMS, "the formula expands to too many terms")


def _refuse_unsupported(node: Node) -> None:
    if node.kind == "call" and node.value == "Error":
        message = '`Error()` strata are added to the formula of `aov`: aov("y ~ a + Error(block)")'
        raise error_at(node, message)
    if node.kind == "chain" and node.tags[0] in ("|", "||"):
        message = (
            "random effects such as `(1 | g)` are not supported. For blocks or repeated measures "
            'use aov("y ~ a + Error(g)"), and for a mixed model statsmodels\' `mixedlm`; '
            "for `or`, write `I(a | b)`"
        )
        raise error_at(node, message)


def _members(mask: int, labels: list[str]) -> Term:
    members = []
    while mask:
        lowest = mask & -mask
        members.append(labels[lowest.bit_length() - 1])
        mask ^= lowest
    return tuple(members)


def expand(formula: Node) -> Terms:
    """The terms of a formula that has no `.` left."""
    response, right = sides(formula)
    expansion = _Expansion()
    if response is not None:
        expansion.variable(response)
    masks = expansion.expand(right)
    variables = expansion.variables
    labels = list(variables)
    offsets = [
        label
        for label in labels[response is not None :]
        if variables[label].kind == "call" and variables[label].value == "offset"
    ]
    excluded = sum(expansion.bits[label] for label in offsets)
    ordered = sorted((mask for mask in masks if not mask & excluded), key=int.bit_count)
    return Terms(
        formula,
        variables,
        None if response is None else labels[0],
        tuple(_members(mask, labels) for mask in ordered),
        tuple(offsets),
        expansion.intercept,
    )


def _dot_meaning(formula: Node, columns: Sequence[str] | None) -> Node:
    response, right = sides(formula)
    if columns is None:
        dot = next(node for node in right.walk() if node == DOT)
        raise error_at(dot, "`.` stands for the other columns of `data`, but there is no `data`")
    if "" in columns:
        raise DataError(
            f"`.` can't stand for a column without a name: {listed(map(repr, columns))}"
        )
    taken = set(response.names()) if response else set()
    others = [Node("name", column) for column in columns if column not in taken]
    return chain("+", others) if others else Node("constant", "NULL")


def _with_late_names(terms: Terms, right: Node, columns: Sequence[str]) -> Terms:
    """R orders last the bare names that follow `.` and are not among its columns."""
    nodes = list(right.walk())
    earlier = {node.value for node in nodes[: nodes.index(DOT)] if node.kind == "name"}
    known = (set(columns) - set(terms.formula.args[0].names() if terms.response else ())) | earlier
    late = {
        x for x, node in terms.variables.items() if node.kind == "name" and node.value not in known
    }
    late.discard(terms.response or "")
    variables = {x: terms.variables[x] for x in sorted(terms.variables, key=late.__contains__)}
    ordered = tuple(tuple(sorted(term, key=late.__contains__)) for term in terms.terms)
    return replace(terms, variables=variables, terms=ordered)


def terms_of(formula: Node, columns: Sequence[str] | None) -> Terms:
    """The terms of a formula, where `.` means the columns that the response doesn't use."""
    response, right = sides(formula)
    if DOT not in right.walk():
        return expand(formula)
    written_out = substitute_dot(right, _dot_meaning(formula, columns), inside_calls=False)
    return _with_late_names(expand(joined(response, written_out)), right, columns or ())


@lru_cache(maxsize=256)
def cached_terms(source: str, columns: tuple[str, ...] | None) -> tuple[Node, Terms]:
    """A formula's tree and terms. Loops fit one formula many times."""
    formula = parse_formula(source)
    return formula, terms_of(formula, columns)


def updated(old: Node, change: Node) -> Terms:
    """R's `update` of a formula: each `.` in `change` is that side of `old`."""
    (old_response, old_right), (response, right) = sides(old), sides(change)
    if response is None:
        response = old_response
    elif old_response is not None:
        response = substitute_dot(response, old_response, inside_calls=True)
    combined = expand(joined(response, substitute_dot(right, old_right, inside_calls=True)))
    return expand(combined.simplified())
