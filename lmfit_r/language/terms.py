"""A formula's right side to R's ordered list of terms."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, reduce
from operator import or_
from typing import Literal

from lmfit_r.base import limits
from lmfit_r.base.errors import DataError, listed
from lmfit_r.language.deparse import deparse, quoted_string
from lmfit_r.language.parse import error_at, joined, parse_formula, sides
from lmfit_r.language.tree import DOT, PRECEDENCE, Node, binding, bracketed, chain

# A term is the labels of its variables, in the order in which the formula first names them.
Term = tuple[str, ...]

# How a model reads the right side of its formula:
#   "terms": R's usual algebra of terms, in which a bar is refused;
#   "random": the same, with random terms such as `(x | g)`;
#   "parts": sets of terms with bars between them, as in `y ~ x | z`;
#   "expression": arithmetic, which is left as it is written.
Syntax = Literal["terms", "random", "parts", "expression"]

_TERM_OPERATORS = frozenset({"+", "-", "*", "/", ":", "^", "%in%"})


@dataclass(frozen=True)
class RandomTerm:
    """A term such as `(x | g)`: effects that vary among groups."""

    node: Node  # The bar with its two sides, without the brackets.
    effects: "Terms"
    groups: "Terms"  # For `a/b` it has the two terms `a` and `a:b`.
    place: int  # How many terms, fixed or random, R puts before it.

    @property
    def correlated(self) -> bool:
        """Whether it has one bar. With `||` the effects are independent."""
        return self.node.tags[0] == "|"


@dataclass(frozen=True)
class Terms:
    """What a formula asks for."""

    formula: Node  # With `.` written out.
    variables: dict[str, Node]  # All that it mentions, by label: the response first.
    response: str | None
    terms: tuple[Term, ...]
    offsets: tuple[str, ...]
    intercept: bool
    syntax: Syntax = "terms"
    random_terms: tuple[RandomTerm, ...] = ()
    parts: tuple["Terms", ...] = ()  # Those after the first bar, as one-sided formulas.

    @cached_property
    def labels(self) -> list[str]:
        """R's term labels."""
        return [":".join(term) for term in self.terms]

    @cached_property
    def predictors(self) -> list[str]:
        """The variables that some term holds."""
        used = {label for term in self.terms for label in term}
        return [label for label in self.variables if label in used]

    @cached_property
    def coded_variables(self) -> list[str]:
        """The variables that make columns: the predictors, with those of random terms and parts."""
        others = [*self.parts, *(term.effects for term in self.random_terms)]
        labels = [label for terms in (self, *others) for label in terms.predictors]
        return list(dict.fromkeys(labels))

    def term_node(self, term: Term) -> Node:
        """A term as it must be written to be read back as the same term."""
        nodes = [self.variables[label] for label in term]
        return chain(":", [bracketed(node, PRECEDENCE["^"]) for node in nodes])

    def simplified(self) -> Node:
        """The formula as a plain sum of its terms, as R's `update` leaves it."""
        parts = [self.term_node(term) for term in self.terms]
        for term in self.random_terms:
            parts.insert(term.place, term.node)
        parts += [self.variables[label] for label in self.offsets]
        # R brackets any term with a `|` in it, even deep inside a call.
        parts = [Node("paren", None, (p,)) if _has_bar(p) else p for p in parts]
        parts = parts or [Node("number", 1.0)]
        tags = ("+",) * (len(parts) - 1)
        if not self.intercept:
            parts, tags = [*parts, Node("number", 1.0)], (*tags, "-")
        right = Node("chain", None, tuple(parts), tags) if tags else parts[0]
        later_parts = [sides(part.simplified())[1] for part in self.parts]
        return joined(sides(self.formula)[0], chain("|", [right, *later_parts]))


def _is_bar(node: Node) -> bool:
    return node.kind == "chain" and node.tags[0] in ("|", "||")


def _has_bar(node: Node) -> bool:
    return any(map(_is_bar, node.walk()))


def _split_at_bars(right: Node) -> list[Node]:
    """The parts of a right side such as `x | z`."""
    if _is_bar(right) and set(right.tags) == {"|"}:
        return list(right.args)
    return [right]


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

    def __init__(self, formula: Node, allows_bars: bool) -> None:
        self.formula = formula
        self.allows_bars = allows_bars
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
            if not (self.allows_bars and _is_bar(node)):
                _refuse_unsupported(node, self.formula)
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


def _refuse_unsupported(node: Node, formula: Node) -> None:
    if node.kind == "call" and node.value == "Error":
        message = '`Error()` strata are added to the formula of `aov`: aov("y ~ a + Error(block)")'
        raise error_at(node, message)
    if not _is_bar(node):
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


def _members(mask: int, labels: list[str]) -> Term:
    members = []
    while mask:
        lowest = mask & -mask
        members.append(labels[lowest.bit_length() - 1])
        mask ^= lowest
    return tuple(members)


def expand(formula: Node, syntax: Syntax = "terms") -> Terms:
    """The terms of a formula that has no `.` left."""
    if syntax == "expression":
        return _unexpanded(formula)
    if syntax == "parts":
        return _expand_parts(formula)
    if syntax == "random":
        return _separate_random_terms(_expand_terms(formula, allows_bars=True))
    return _expand_terms(formula)


def _unexpanded(formula: Node) -> Terms:
    """A formula with no terms. Its model says which of the right side's names are variables."""
    response = sides(formula)[0]
    variables = {} if response is None else {deparse(response): response}
    return Terms(formula, variables, next(iter(variables), None), (), (), False, "expression")


def _expand_parts(formula: Node) -> Terms:
    """The terms before the first bar. In a later part, `.` stands for those terms."""
    response, right = sides(formula)
    first, *later = _split_at_bars(right)
    terms = _expand_terms(joined(response, first))
    parts = [
        _expand_terms(joined(None, substitute_dot(part, first, inside_calls=False)))
        for part in later
    ]
    variables = dict(terms.variables)
    for part in parts:
        variables.update(part.variables)
    return replace(terms, formula=formula, variables=variables, syntax="parts", parts=tuple(parts))


def _separate_random_terms(terms: Terms) -> Terms:
    """Take out of the fixed terms the bars, which the algebra has treated as variables."""
    bars = {label: node for label, node in terms.variables.items() if _is_bar(node)}
    variables = {label: node for label, node in terms.variables.items() if label not in bars}
    fixed: list[Term] = []
    random: list[RandomTerm] = []
    for place, term in enumerate(terms.terms):
        bar = next((bars[label] for label in term if label in bars), None)
        if bar is None:
            fixed.append(term)
            continue
        if len(term) > 1 or len(bar.args) > 2:
            raise error_at(bar, "add each random term by itself, as in `y ~ x + (1 | a) + (x | b)`")
        effects, groups = (_expand_terms(joined(None, side)) for side in bar.args)
        if not groups.terms:
            raise error_at(bar, "a grouping variable must follow the bar, as in `(1 | g)`")
        variables.update(effects.variables | groups.variables)
        random.append(RandomTerm(bar, effects, groups, place))
    return replace(
        terms, variables=variables, terms=tuple(fixed), syntax="random", random_terms=tuple(random)
    )


def _expand_terms(formula: Node, allows_bars: bool = False) -> Terms:
    response, right = sides(formula)
    expansion = _Expansion(formula, allows_bars)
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


def terms_of(formula: Node, columns: Sequence[str] | None, syntax: Syntax = "terms") -> Terms:
    """The terms of a formula, where `.` means the columns that the response doesn't use."""
    response, right = sides(formula)
    first, *later = _split_at_bars(right) if syntax == "parts" else [right]
    if DOT not in first.walk() or syntax == "expression":
        return expand(formula, syntax)
    written_out = substitute_dot(first, _dot_meaning(formula, columns), inside_calls=False)
    terms = expand(joined(response, chain("|", [written_out, *later])), syntax)
    return _with_late_names(terms, right, columns or ())


@lru_cache(maxsize=256)
def cached_terms(
    source: str, columns: tuple[str, ...] | None, syntax: Syntax = "terms"
) -> tuple[Node, Terms]:
    """A formula's tree and terms. Loops fit one formula many times."""
    formula = parse_formula(source)
    return formula, terms_of(formula, columns, syntax)


def _updated_parts(old: Node, change: Node) -> Node:
    """A right side in parts, each changed by its own part of `change`, if that has one."""
    old_parts, changes = _split_at_bars(old), _split_at_bars(change)
    parts = [
        substitute_dot(new, before, inside_calls=True) for before, new in zip(old_parts, changes)
    ]
    return chain("|", [*parts, *old_parts[len(parts) :], *changes[len(parts) :]])


def updated(old: Node, change: Node, syntax: Syntax = "terms") -> Terms:
    """R's `update` of a formula: each `.` in `change` is that side of `old`."""
    (old_response, old_right), (response, right) = sides(old), sides(change)
    if response is None:
        response = old_response
    elif old_response is not None:
        response = substitute_dot(response, old_response, inside_calls=True)
    if syntax == "parts":
        right = _updated_parts(old_right, right)
    else:
        right = substitute_dot(right, old_right, inside_calls=True)
    combined = expand(joined(response, right), syntax)
    return combined if syntax == "expression" else expand(combined.simplified(), syntax)
