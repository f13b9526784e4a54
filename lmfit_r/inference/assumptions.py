"""Checks on normality, constant variance, collinearity and the scale of the response."""

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, ModelError, warn
from lmfit_r.base.labelled import Labelled
from lmfit_r.inference.marginal import check_aliasing
from lmfit_r.inference.model import LinearModel, Model
from lmfit_r.solve.least_squares import least_squares, root_of
from lmfit_r.solve.matrix import ModelMatrix, row_blocks
from lmfit_r.solve.triangle import solve


def breusch_pagan(model: LinearModel, matrix: ModelMatrix, studentize: bool) -> tuple[float, int]:
    """The statistic and degrees of freedom for the squared residuals' dependence on `matrix`."""
    variance = model.deviance / model.nobs
    if not variance:
        raise ModelError("the fit is perfect, so it has no residuals to test")
    excess = model.errors**2 - variance
    solution = solve(root_of(matrix, excess, model.weights, model.tol), model.tol)
    if solution.rank < 2:
        raise ModelError("the Breusch-Pagan test needs an intercept and at least one regressor")
    counted = excess if model.weights is None else excess[model.weights > 0]
    divisor = counted @ counted / model.nobs if studentize else 2 * variance**2
    return float(solution.effects @ solution.effects / divisor), solution.rank - 1


def inflation_table(model: Model) -> Labelled:
    """Fox and Monette's generalised variance inflation factor of each term."""
    check_aliasing(model, allowed=False)
    terms = model.design.terms
    if len(terms.terms) < 2:
        raise ModelError("`vif` needs a model with at least two terms")
    if not terms.intercept:
        warn("the model has no intercept, so the variance inflation factors may not be sensible")
    first = int(terms.intercept)
    triangle, inverse = model.solution.triangle[first:, first:], model.solution.inverse[first:]
    factors, df = [], []
    for term in model.design.coded:
        own = slice(term.columns.start - first, term.columns.stop - first)
        factors.append(
            abs(
                np.linalg.det(inverse[own] @ inverse[own].T @ triangle[:, own].T @ triangle[:, own])
            )
        )
        df.append(len(term.columns))
    adjusted = np.power(factors, 0.5 / np.array(df))
    return Labelled.of(terms.labels, {"GVIF": factors, "Df": df, "GVIF^(1/(2*Df))": adjusted})


def _powers(logs: Array, powers: Array) -> Array:
    """The Box-Cox transforms of a response, from its logs: a row for each power."""
    divisors = np.where(np.abs(powers) < 1e-12, 1e-12, powers)[:, None]
    return np.expm1(divisors * logs) / divisors


def box_cox(model: LinearModel, powers: Array) -> Array:
    """The profile log-likelihood of each power of the response, up to a constant."""
    if model.y.min() <= 0:
        raise DataError(
            f"Box-Cox needs a positive response; see {model.frame.rows.name(model.y <= 0)}"
        )
    weights = np.ones(len(model.y)) if model.weights is None else model.weights
    logs = np.log(model.y)
    logs -= logs[weights > 0].mean()
    totals, effects = np.zeros(len(powers)), np.zeros((len(powers), model.rank))
    for rows in row_blocks(len(logs), len(powers) + model.rank):
        values = _powers(logs[rows], powers)
        weighted = values if model.weights is None else values * weights[rows]
        totals += np.einsum("ij,ij->i", weighted, values)
        effects += weighted @ (model.kept_matrix.dense(rows) @ model.solution.inverse)
    squares = totals - (effects**2).sum(axis=1)
    # Where that subtraction has lost too many digits, the power is fitted in full.
    for place in np.flatnonzero(squares < 1e-6 * totals):
        values = _powers(logs, powers[[place]])[0]
        squares[place] = least_squares(model.kept_matrix, values, model.weights, model.tol).rss
    return -model.nobs / 2 * np.log(squares)
