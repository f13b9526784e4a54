"""The columns of all the models that a search meets, kept as one wide model."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.core.abilities import HasSubmodels
from lmfit_r.design.columns import CodedTerm, Design, build_design
from lmfit_r.design.frame import Frame
from lmfit_r.design.request import frame_for, narrow_frame
from lmfit_r.design.time_units import check_candidates, in_own_unit
from lmfit_r.language.terms import Term, Terms

# The pool's columns for each term, by the term's variables. The intercept has no variables.
TermColumns = dict[frozenset[str], Array]


def _column_space(term: CodedTerm) -> frozenset[tuple[str, int | None]]:
    """What decides the space of a term's columns: its variables, and how many columns code each."""
    widths = [None if contrast is None else len(contrast.names) for contrast in term.contrasts]
    return frozenset(zip(term.variables, widths))


class ColumnPool:
    """The columns of every term met so far, as one model of which all candidates are submodels.

    For least squares the rows are reduced to a triangle once, and each candidate is fitted on that.
    """

    def __init__(self, model: HasSubmodels, frame: Frame) -> None:
        self.model = model
        self.frame = frame
        self._columns = {
            _column_space(term): np.array(term.columns, np.intp) for term in model.design.coded
        }

    def design(self, terms: Terms) -> Design:
        """The design of some terms on the pool's rows."""
        return build_design(terms, self.frame.schema.values, self.model.request.contrasts)

    def include(self, design: Design) -> None:
        """Add those of a design's columns that the pool lacks."""
        new_terms = [term for term in design.coded if _column_space(term) not in self._columns]
        if not new_terms:
            return
        width = self.model.matrix.width
        for term in new_terms:
            self._columns[_column_space(term)] = np.arange(width, width + len(term.columns))
            width += len(term.columns)
        new_columns = np.array([column for term in new_terms for column in term.columns], np.intp)
        self.model = self.model.widened(self.frame.matrix(design).select(new_columns), self.frame)

    def columns_by_term(self, design: Design) -> TermColumns:
        """Where the intercept and each term of a design lie in the pool."""
        self.include(design)
        columns: TermColumns = {frozenset(): np.arange(int(design.terms.intercept))}
        for term in design.coded:
            columns[frozenset(term.variables)] = self._columns[_column_space(term)]
        return columns

    def refit(self, model: HasSubmodels, terms: Terms) -> HasSubmodels:
        """A whole fit like `model`, with other terms, on the pool's rows."""
        request = model.request.with_terms(terms)
        frame = narrow_frame(self.frame, request)
        return model.refit(request, in_own_unit(request, frame), self.design(terms))


def pool_for(model: HasSubmodels, upper: Terms | None, caller: Mapping[str, Any]) -> ColumnPool:
    """A pool on the model's rows, whose frame also has the variables of `upper`."""
    if upper is None:
        return ColumnPool(model, model.frame)
    wider_frame = frame_for(model.request, model.frame, upper, caller)
    check_candidates(model.request, model.frame, upper, wider_frame)
    return ColumnPool(model, wider_frame)


def join_columns(columns: TermColumns, without: Term | None = None) -> Array:
    """The columns of all the terms, or of all but one."""
    left_out = None if without is None else frozenset(without)
    return np.concatenate([places for term, places in columns.items() if term != left_out])
