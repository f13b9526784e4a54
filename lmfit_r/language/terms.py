"""A formula's right side to R's ordered list of terms."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Literal

from lmfit_r.base.errors import DataError, listed
from lmfit_r.language.deparse import deparse
from lmfit_r.language.parse import error_at, formula_with_sides, parse_formula, sides
from lmfit_r.language.term_algebra import TermAlgebra, combines_terms, is_bar
from lmfit_r.language.tree import DOT, PRECEDENCE, Node, binding, bracketed, chain

# A term is the labels of its variables, in the order in which the formula first names them.
Term = tuple[str, ...]

# How a model reads the right side of its formula:
#   "terms": R's usual algebra of terms, in which a bar is refused;
#   "random": the same, with random terms such as `(x | g)`;
#   "parts": sets of terms with bars between them, as in `y ~ x | z`;
#   "expression": arithmetic, which is left as it is written.
Syntax = Literal["terms", "random", "parts", "expression"]

_ONE = Node("number", 1.0)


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
        summands = [self.term_node(term) for term in self.terms]
        for term in self.random_terms:
            summands.insert(term.place, term.node)
        summands += [self.variables[label] for label in self.offsets]
        summands = [_bracket_if_barred(summand) for summand in summands] or [_ONE]
        operators = ["+"] * (len(summands) - 1)
        if not self.intercept:
            summands.append(_ONE)
            operators.append("-")
        right = Node("chain", None, tuple(summands), tuple(operators)) if operators else summands[0]
        later_parts = [sides(part.simplified())[1] for part in self.parts]
        return formula_with_sides(sides(self.formula)[0], chain("|", [right, *later_parts]))


def _bracket_if_barred(term: Node) -> Node:
    """R brackets any term with a `|` in it, even deep inside a call."""
    return Node("paren", None, (term,)) if any(map(is_bar, term.walk())) else term


def _split_at_bars(right: Node) -> list[Node]:
    """The parts of a right side such as `x | z`."""
    if is_bar(right) and set(right.tags) == {"|"}:
        return list(right.args)
    return [right]


def substitute_dot(node: Node, meaning: Node, inside_calls: bool) -> Node:
    """`node` with each `.` replaced, in parentheses where the operator beside it needs them."""
    if node == DOT:
        return meaning
    if not node.args or not (inside_calls or combines_terms(node)):
        return node
    if node.kind not in ("chain", "unary"):
        return node.mapped(lambda argument: substitute_dot(argument, meaning, inside_calls))
    operands = []
    for position, operand in enumerate(node.args):
        starts_a_sum = position == 0 and node.tags[:1] == ("+",)
        if operand != DOT:
            operands.append(substitute_dot(operand, meaning, inside_calls))
        elif starts_a_sum and binding(meaning) >= PRECEDENCE["+"]:
            operands.append(meaning)
        else:
            operands.append(bracketed(meaning, binding(node) + 1))
    return replace(node, args=tuple(operands))


def expand(formula: Node, syntax: Syntax = "terms") -> Terms:
    """The terms of a formula that has no `.` left."""
    if syntax == "expression":
        return _unexpanded_terms(formula)
    if syntax == "parts":
        return _expand_parts(formula)
    if syntax == "random":
        return _separate_random_terms(_expand_terms(formula, allows_bars=True))
    return _expand_terms(formula)


def _unexpanded_terms(formula: Node) -> Terms:
    """A formula with no terms. Its model says which of the right side's names are variables."""
    response = sides(formula)[0]
    variables = {} if response is None else {deparse(response): response}
    return Terms(formula, variables, next(iter(variables), None), (), (), False, "expression")


def _expand_parts(formula: Node) -> Terms:
    """The terms before the first bar. In a later part, `.` stands for those terms."""
    response, right = sides(formula)
    first, *later = _split_at_bars(right)
    terms = _expand_terms(formula_with_sides(response, first))
    parts = [
        _expand_terms(formula_with_sides(None, substitute_dot(part, first, inside_calls=False)))
        for part in later
    ]
    variables = dict(terms.variables)
    for part in parts:
        variables.update(part.variables)
    return replace(terms, formula=formula, variables=variables, syntax="parts", parts=tuple(parts))


def _separate_random_terms(terms: Terms) -> Terms:
    """Take out of the fixed terms the bars, which the algebra has treated as variables."""
    bars = {label: node for label, node in terms.variables.items() if is_bar(node)}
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
        effects, groups = (_expand_terms(formula_with_sides(None, side)) for side in bar.args)
        if not groups.terms:
            raise error_at(bar, "a grouping variable must follow the bar, as in `(1 | g)`")
        variables.update(effects.variables | groups.variables)
        random.append(RandomTerm(bar, effects, groups, place))
    return replace(
        terms, variables=variables, terms=tuple(fixed), syntax="random", random_terms=tuple(random)
    )


def _expand_terms(formula: Node, allows_bars: bool = False) -> Terms:
    """A formula's terms in R's order: main effects first, then interactions by their size."""
    response, right = sides(formula)
    algebra = TermAlgebra(formula, allows_bars)
    response_label = None
    if response is not None:
        algebra.add_variable(response)
        response_label = deparse(response)
    masks = algebra.expand(right)
    offsets = tuple(
        label
        for label, node in algebra.variables.items()
        if node.kind == "call" and node.value == "offset" and label != response_label
    )
    # An offset has no coefficient, and R drops any interaction that holds one.
    offset_bits = sum(algebra.bits[label] for label in offsets)
    ordered = sorted((mask for mask in masks if not mask & offset_bits), key=int.bit_count)
    terms = tuple(algebra.labels_in(ordered))
    return Terms(formula, algebra.variables, response_label, terms, offsets, algebra.intercept)


def _dot_meaning(formula: Node, columns: Sequence[str] | None) -> Node:
    """The sum of the columns that the response doesn't use."""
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
    response = sides(terms.formula)[0]
    in_dot = set(columns) - set(response.names() if response else ())
    nodes = list(right.walk())
    before_dot = {node.value for node in nodes[: nodes.index(DOT)] if node.kind == "name"}
    early_names = in_dot | before_dot

    def is_late(label: str) -> bool:
        node = terms.variables[label]
        return node.kind == "name" and node.value not in early_names and label != terms.response

    variables = {label: terms.variables[label] for label in sorted(terms.variables, key=is_late)}
    ordered = tuple(tuple(sorted(term, key=is_late)) for term in terms.terms)
    return replace(terms, variables=variables, terms=ordered)


def terms_of(formula: Node, columns: Sequence[str] | None, syntax: Syntax = "terms") -> Terms:
    """The terms of a formula, where `.` means the columns that the response doesn't use."""
    response, right = sides(formula)
    first, *later = _split_at_bars(right) if syntax == "parts" else [right]
    if DOT not in first.walk() or syntax == "expression":
        return expand(formula, syntax)
    written_out = substitute_dot(first, _dot_meaning(formula, columns), inside_calls=False)
    terms = expand(formula_with_sides(response, chain("|", [written_out, *later])), syntax)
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


def update_formula(old: Node, change: Node, syntax: Syntax = "terms") -> Terms:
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
    combined = expand(formula_with_sides(response, right), syntax)
    return combined if syntax == "expression" else expand(combined.simplified(), syntax)
