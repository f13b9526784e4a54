"""Predictions, their standard errors and their intervals."""

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.design.replay import NewRows
from lmfit_r.inference.model import Model
from lmfit_r.solve.matrix import ModelMatrix
from lmfit_r.solve.triangle import column_norms, triangular_factor

_ESTIMABLE = 1e-6


def own_rows(model: Model) -> NewRows:
    """The fitted rows, as if they were new."""
    return NewRows(model.matrix, model.offset, model.frame.rows)


def linear_predictor(model: Model, new: NewRows) -> Array:
    """X b plus the offset. An aliased coefficient counts as zero."""
    if new.matrix is model.matrix:
        return model.linear_predictor.copy()
    values = new.matrix.times(model.solution.coefficients)
    return values if new.offset is None else values + new.offset


def unscaled_variances(model: Model, matrix: ModelMatrix) -> Array:
    """`x (X'WX)^-1 x'` for each row `x`, a block of rows at a time."""
    solution = model.solution
    return matrix.squared_lengths(solution.padded(solution.inverse, 0.0))


def not_estimable(model: Model, matrix: ModelMatrix) -> Array:
    """The rows whose prediction depends on which aliased column was left out."""
    if model.rank == model.matrix.width or matrix is model.matrix:
        return np.zeros(matrix.rows, dtype=bool)
    # On columns of equal length, so that the units of a variable don't matter.
    lengths = column_norms(model.solution.root[:, :-1])
    lengths = np.where(lengths, lengths, 1.0)[:, None]
    directions = np.linalg.qr(model.solution.null_space() * lengths)[0] / lengths
    sizes = matrix.squared_lengths(np.diag(1 / lengths[:, 0]))
    return matrix.squared_lengths(directions) > _ESTIMABLE**2 * sizes


def term_contributions(
    model: Model, matrix: ModelMatrix, terms: list[int], with_variances: bool = False
) -> tuple[Array, Array, float]:
    """Each term's centred part of the prediction, its unscaled variance, and the constant."""
    solution = model.solution
    coefficients, inverse = solution.coefficients, solution.padded(solution.inverse, 0.0)
    centred = model.design.terms.intercept
    means = model.matrix.column_means() if centred else np.zeros(matrix.width)
    parts, variances = np.zeros((2, len(terms), matrix.rows))
    for place, term in enumerate(terms):
        columns = np.array(model.design.coded[term].columns, dtype=np.intp)
        own = matrix.select(columns)
        parts[place] = own.times(coefficients[columns]) - means[columns] @ coefficients[columns]
        if with_variances and len(columns):
            root = triangular_factor(inverse[columns].T).T
            variances[place] = own.squared_lengths(root, means[columns] @ root)
    return parts.T, variances.T, float(means @ coefficients)
