"""The combinations of the fixed effects that test each term, as lmerTest chooses them.

Satterthwaite's degrees of freedom depend on how a hypothesis is written, and not only on what it
says. So these are the very rows of SAS's tests of types I, II and III (Kuznetsova, Brockhoff and
Christensen, 2017). Each function gives a matrix for each term, with a column for each fixed effect
that is not aliased.
"""

from itertools import product

import numpy as np
from scipy.linalg import null_space

from lmfit_r.base.arrays import Array
from lmfit_r.design.columns import CodedTerm, Design
from lmfit_r.language.terms import Term
from lmfit_r.models.mixed.model import MixedModel
from lmfit_r.solver.householder import householder_root
from lmfit_r.solver.matrix import ModelMatrix
from lmfit_r.solver.triangle import column_norms, solve_upper, triangular_factor
from lmfit_r.values.contrasts import Contrast, indicators
from lmfit_r.values.vectors import array_of

_ZERO = 1e-7


def term_numbers(model: MixedModel) -> Array:
    """The term of each fixed effect, counting from 1. The intercept's is 0."""
    return model.design.assign[model.without_groups.kept]


def _root(matrix: ModelMatrix) -> Array:
    """A triangle with the unweighted cross-products of some columns."""
    return householder_root(matrix, np.zeros(matrix.rows), None)[: matrix.width, :-1]


def _containing(design: Design, term: Term) -> list[int]:
    """The numbers of the terms that add only factors to this one."""
    return [
        number
        for number, other in enumerate(design.terms.terms, 1)
        if set(term) < set(other) and set(other) - set(term) <= set(design.levels)
    ]


def _in_order(root: Array, order: Array) -> Array:
    """The rows that test each column after those before it in `order` (Doolittle's method)."""
    triangle = triangular_factor(root[:, order])
    rows = np.empty_like(triangle)
    rows[np.ix_(order, order)] = triangle / triangle.diagonal()[:, None]
    return rows


def type_one(model: MixedModel) -> list[Array]:
    """Each term after those before it."""
    numbers = term_numbers(model)
    rows = _in_order(_root(model.kept_matrix), np.arange(model.rank))
    return [rows[numbers == number] for number in range(1, len(model.design.coded) + 1)]


def type_two(model: MixedModel) -> list[Array]:
    """Each term after all that don't contain it."""
    numbers, root = term_numbers(model), _root(model.kept_matrix)
    hypotheses = []
    for number, term in enumerate(model.design.terms.terms, 1):
        tested, later = numbers == number, np.isin(numbers, _containing(model.design, term))
        if later.any():
            order = np.concatenate([np.flatnonzero(x) for x in (~tested & ~later, tested, later)])
            hypotheses.append(_in_order(root, order)[tested])
        else:
            hypotheses.append(np.eye(model.rank)[tested])
    return hypotheses


def _with_all_indicators(model: MixedModel) -> tuple[Design, Array]:
    """The design with a column for every level, and how many first levels each column has."""
    design = model.design
    first_levels = [0] if design.terms.intercept else []
    coded = []
    for term in design.coded:
        contrasts: list[Contrast | None] = []
        is_first = []
        for label in term.variables:
            if label in design.levels:
                contrasts.append(indicators(design.levels[label]))
                is_first.append(np.arange(len(design.levels[label])) == 0)
            else:
                contrasts.append(None)
                is_first.append(np.zeros(array_of(model.frame.values[label])[0].size, bool))
        start = len(first_levels)
        first_levels += map(sum, product(*is_first[::-1]))
        coded.append(CodedTerm(term.variables, tuple(contrasts), range(start, len(first_levels))))
    names = [""] * len(first_levels)
    return Design(design.terms, coded, names, design.levels, design.choices), np.array(first_levels)


def _independent_columns(matrix: Array, order: Array) -> list[int]:
    """The first columns, in some order, that span the others."""
    chosen: list[int] = []
    remainder = matrix.copy()
    for column in order.tolist():
        length = np.linalg.norm(remainder[:, column])
        if length > _ZERO:
            chosen.append(column)
            unit = remainder[:, column] / length
            remainder -= np.outer(unit, unit @ remainder)
    return chosen


def type_three(model: MixedModel) -> list[Array]:
    """Each term averaged equally over the terms that contain it, whatever the contrasts.

    With a parameter for every level, a term's hypothesis is what can be estimated of it and of
    the terms that contain it, at right angles to what can be estimated of those alone.
    """
    design, rank = model.design, model.rank
    if not design.levels:
        return type_two(model)
    full, first_levels = _with_all_indicators(model)
    root = _root(model.kept_matrix.beside(model.frame.matrix(full)))
    expansion = solve_upper(root[:rank, :rank], root[:rank, rank:])
    # Rounding errors are judged on columns of equal length, where units don't matter.
    lengths = column_norms(root)
    expansion[np.abs(expansion) * lengths[:rank, None] < _ZERO * lengths[rank:]] = 0.0
    numbers = full.assign
    expansion[:, ~np.isin(numbers, term_numbers(model))] = 0.0  # Terms that were dropped whole.

    def estimable_within(terms: list[int]) -> Array:
        others = expansion[:, ~np.isin(numbers, terms)]
        return null_space(others.T, _ZERO).T if others.any() else np.eye(rank)

    hypotheses = []
    for number, term in enumerate(design.terms.terms, 1):
        containing = _containing(design, term)
        rows = estimable_within([number, *containing])
        higher = estimable_within(containing) @ expansion
        if len(higher):
            rows = null_space(higher @ (rows @ expansion).T, _ZERO).T @ rows
        # Each row is written as one level's difference from the first.
        columns = np.flatnonzero(numbers == number)
        on_term = rows @ expansion[:, columns]
        chosen = _independent_columns(on_term, np.argsort(first_levels[columns], kind="stable"))
        hypotheses.append(np.linalg.pinv(on_term[:, chosen]) @ rows)
    return hypotheses


def without_term(model: MixedModel, term: Term) -> Array:
    """What the model loses when a term's columns are left out."""
    number = model.design.terms.terms.index(term) + 1
    if model.rank == model.matrix.width:
        return np.eye(model.rank)[term_numbers(model) == number]
    # An aliased column of another term may stand in for some of this one's.
    start = model.without_groups
    others = start.root[:, :-1][:, model.design.assign != number]
    in_kept = np.linalg.lstsq(start.root[:, start.kept], others, rcond=None)[0]
    return null_space(in_kept.T, _ZERO).T
