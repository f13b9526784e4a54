"""Repeated measures in a long table, turned into a row for each subject."""

from dataclasses import replace

import numpy as np
import pandas as pd

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import ModelError
from lmfit_r.core.estimates import Estimates
from lmfit_r.core.several_responses import MultivariateFit
from lmfit_r.design.columns import build_design, codes_of
from lmfit_r.design.frame import Frame
from lmfit_r.design.request import Request
from lmfit_r.design.response import numeric_response, response_of
from lmfit_r.language.terms import Terms
from lmfit_r.solver.least_squares import least_squares
from lmfit_r.values.crossing import occurring_cells
from lmfit_r.values.vectors import Factor, Logical, array_of, example_rows, take
from lmfit_r.verbs.multivariate.within import contrasts_of_terms


def _cells(frame: Frame, labels: list[str] | tuple[str, ...]) -> Array:
    """A number from 0 for each combination of some factors' levels."""
    for label in labels:
        if not isinstance(frame.values[label], Factor | Logical):
            raise ModelError(f"`{label}` must be a factor here; write `factor({label})`")
    return occurring_cells([pd.factorize(codes_of(frame.values[label]))[0] for label in labels])


def _some_terms(terms: Terms, variables: list[str]) -> Terms:
    """The terms that hold only these variables."""
    return replace(terms, terms=tuple(term for term in terms.terms if set(term) <= set(variables)))


def fit_by_subject(
    request: Request, frame: Frame, error_terms: Terms, mixed_call: str
) -> MultivariateFit:
    """The fit whose responses are the cells within subjects. The first stratum names the subjects.

    `mixed_call` is the call to advise if some subject lacks a cell, or has it twice.
    """
    terms = request.terms
    subjects = _cells(frame, error_terms.terms[0])
    count = int(subjects.max()) + 1
    subject_rows = example_rows(subjects, count)[:count]
    between: list[str] = []
    within: list[str] = []
    for label in terms.predictors:
        values = array_of(frame.values[label])
        is_constant = np.array_equal(values, values[subject_rows][subjects])
        (between if is_constant else within).append(label)
    if not within:
        raise ModelError(
            "this is not available for this fit: it needs repeated measures, and no factor of the "
            "model varies within the subjects of `Error()`"
        )
    cells = _cells(frame, within)
    size = int(cells.max()) + 1
    if frame.count != count * size or np.bincount(subjects * size + cells).max() > 1:
        raise ModelError(
            f"each subject needs exactly one row in each cell of {' by '.join(within)}. "
            f"Average the repeats, or fit a mixed model: {mixed_call}"
        )
    responses = np.empty((size, count))
    responses[cells, subjects] = numeric_response(*response_of(request, frame))

    cell_rows = example_rows(cells, size)[:size]
    by_cell = {label: take(frame.values[label], cell_rows) for label in within}
    by_subject = {label: take(frame.values[label], subject_rows) for label in between}
    design = build_design(_some_terms(terms, between), by_subject, request.contrasts)
    matrix = design.matrix(by_subject, count)
    fits = [least_squares(matrix, response, None, 1e-7) for response in responses]
    Estimates.from_solution(design.names, fits[0], 1, 1).check_aliasing()
    residuals = responses - [matrix.times(fit.estimates) for fit in fits]
    names = [str(cell) for cell in range(1, size + 1)]
    return MultivariateFit(
        design,
        names,
        np.column_stack([fit.estimates for fit in fits]),
        fits[0].unscaled_covariance,
        residuals @ residuals.T,
        count - matrix.width,
        contrasts_of_terms(replace(_some_terms(terms, within), intercept=True), by_cell, names),
    )
