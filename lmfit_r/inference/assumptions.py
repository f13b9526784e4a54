"""Checks on normality, constant variance, collinearity and the scale of the response."""

from functools import lru_cache

import numpy as np
from scipy import special

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, ModelError, warn
from lmfit_r.inference.marginal import check_aliasing
from lmfit_r.inference.model import LinearModel, Model
from lmfit_r.inference.table import Labelled
from lmfit_r.solve.least_squares import least_squares, root_of
from lmfit_r.solve.matrix import ModelMatrix, row_blocks
from lmfit_r.solve.triangle import solve

# Royston's (1992) polynomials, highest power first: for the two outermost weights of
# Shapiro and Wilk's W, and for the mean and log spread of its normalising transformation.
_OUTER_WEIGHTS = (
    (-2.706056, 4.434685, -2.071190, -0.147981, 0.221157, 0.0),
    (-3.582633, 5.682633, -1.752461, -0.293762, 0.042981, 0.0),
)
_SMALL_SAMPLE = (-0.0006714, 0.025054, -0.39978, 0.5440), (-0.0020322, 0.062767, -0.77857, 1.3822)
_LARGE_SAMPLE = (0.0038915, -0.083751, -0.31082, -1.5861), (0.0030302, -0.082676, -0.4803)


def _polynomial(coefficients: tuple[float, ...], x: float) -> float:
    return sum(coefficient * x**power for power, coefficient in enumerate(coefficients[::-1]))


@lru_cache(maxsize=8)
def _shapiro_weights(count: int) -> Array:
    """For the upper half of the ordered sample, the largest value first."""
    if count == 3:
        return np.array([0.5**0.5])
    scores = special.ndtri((np.arange(count, (count + 1) // 2, -1) - 0.375) / (count + 0.25))
    total = 2 * scores @ scores
    outer = [
        float(score) / total**0.5 + _polynomial(coefficients, count**-0.5)
        for score, coefficients in zip(scores, _OUTER_WEIGHTS[: 1 + (count > 5)])
    ]
    inner = scores[len(outer) :]
    share = 1 - 2 * sum(weight**2 for weight in outer)
    return np.concatenate([outer, inner * np.sqrt(share / (2 * inner @ inner))])


def shapiro_wilk(sample: Array) -> tuple[float, float]:
    """W and its p-value."""
    x = np.sort(sample[~np.isnan(sample)])
    count = len(x)
    if not 3 <= count <= 5000:
        raise DataError(f"the Shapiro-Wilk test takes 3 to 5,000 values, not {count:,}")
    if not 0 < x[-1] - x[0] < np.inf:
        raise DataError("the Shapiro-Wilk test needs finite values that are not all the same")
    x = (x - x.sum() / count) / (x[-1] - x[0])
    weights = _shapiro_weights(count)
    w = min(float(weights @ (x[::-1] - x)[: len(weights)]) ** 2 / float(x @ x), 1 - 1e-16)
    if count == 3:
        return w, max(0.0, float(6 / np.pi * (np.arcsin(w**0.5) - np.pi / 3)))
    small, value = count < 12, float(np.log1p(-w))
    if small:
        value = -np.log(0.459 * count - 2.273 - value)
    size = count if small else np.log(count)
    mean, spread = (_polynomial(own, size) for own in (_SMALL_SAMPLE if small else _LARGE_SAMPLE))
    return w, float(special.ndtr((mean - value) / np.exp(spread)))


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
