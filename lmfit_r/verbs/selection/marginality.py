"""Which terms may be dropped from a model or added to it, by the rule of marginality."""

from collections.abc import Sequence

from lmfit_r.base.errors import ModelError, listed
from lmfit_r.core.abilities import HasDesign
from lmfit_r.core.headings import formula_line
from lmfit_r.language.parse import parse_formula
from lmfit_r.language.terms import Term, Terms, update_formula
from lmfit_r.language.tree import DOT, Node, chain


def term_label(term: Term) -> str:
    """A term as R writes it, such as `a:b`."""
    return ":".join(term)


def terms_not_in(terms: Sequence[Term], others: Sequence[Term]) -> list[Term]:
    """The terms that `others` lacks. The order of a term's variables doesn't matter."""
    known = {frozenset(other) for other in others}
    return [term for term in terms if frozenset(term) not in known]


def droppable(terms: Terms, lower: Sequence[Term] = ()) -> list[Term]:
    """The terms outside `lower` that no other such term contains."""
    optional = terms_not_in(terms.terms, lower)
    interactions = [set(term) for term in optional if len(term) > 1]
    return [term for term in optional if not any(set(term) < other for other in interactions)]


def addable(terms: Terms, upper: Terms) -> list[Term]:
    """The terms of `upper` that the model lacks, and whose margins it already has."""
    outside = terms_not_in(terms.terms, upper.terms)
    if outside:
        raise ModelError(
            f"the upper scope must hold the model's {listed(map(term_label, outside))}"
        )
    lacking = terms_not_in(upper.terms, terms.terms)
    variable_sets = [set(term) for term in lacking]
    return [
        term
        for term, variables in zip(lacking, variable_sets)
        if not any(other < variables for other in variable_sets)
    ]


def change_terms(terms: Terms, sign: str, nodes: list[Node]) -> Terms:
    """The terms with some more, if `sign` is "+", or some fewer, if it is "-"."""
    change = Node("unary", "~", (chain(sign, [DOT, *nodes]),))
    return update_formula(terms.formula, change, terms.syntax)


def scope_terms(model: HasDesign, scope: str | HasDesign) -> Terms:
    """The terms of a scope, which is a fit or a formula in which `.` stands for the model."""
    if isinstance(scope, HasDesign):
        scope = formula_line(scope.design.terms)
    terms = model.design.terms
    return update_formula(terms.formula, parse_formula(scope), terms.syntax)
