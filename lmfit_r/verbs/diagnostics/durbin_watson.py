"""`dwtest`: the Durbin-Watson test of autocorrelation."""

from typing import Any

import numpy as np
from scipy import special

from lmfit_r.base import limits
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import ModelError
from lmfit_r.classical.alternatives import p_value_from_tails, side_of
from lmfit_r.core.caller import Caller
from lmfit_r.core.least_squares_fit import LeastSquares, fit_or_formula
from lmfit_r.design.extra_variables import row_order
from lmfit_r.results.htest import HTest
from lmfit_r.solver.matrix import ModelMatrix
from lmfit_r.verbs.diagnostics.requirements import check_unweighted

_MOST_EXACT_ROWS = 3_000


def _chance_negative(weights: Array) -> float:
    """The chance that a weighted sum of independent chi-squared(1) variables is negative.

    It inverts the moment generating function along the vertical line through the saddle point of
    the integrand, so that a tiny tail keeps its digits. scipy has no such distribution.
    """
    if weights.min() >= 0:
        return 0.0
    if weights.max() <= 0:
        return 1.0
    # The saddle point lies between zero and the first pole, and need only be found roughly.
    candidates = np.linspace(0.02, 0.98, 25) / (2 * weights.min())
    log_mgf = -np.log1p(-2 * np.outer(candidates, weights)).sum(axis=1) / 2
    log_heights = log_mgf - np.log(-candidates)
    saddle = candidates[log_heights.argmin()]
    tilted = 2 * weights / (1 - 2 * saddle * weights)
    peak_width = 1 / np.sqrt(tilted @ tilted / 2 + saddle**-2)

    # The trapezoid rule in u, where t = peak_width * sinh(u) reaches far into the tails.
    step = 0.125
    u = np.arange(0, 3 + 60 / len(weights), step)
    t = peak_width * np.sinh(u)
    scaled = np.outer(t, tilted)
    modulus = np.exp(-np.log1p(scaled**2).sum(axis=1) / 4) / np.hypot(1, t / saddle)
    argument = np.arctan(scaled).sum(axis=1) / 2 - np.arctan(t / saddle)
    integrand = modulus * np.cos(argument) * np.cosh(u)
    integral = peak_width * step * (integrand.sum() - integrand[0] / 2)
    return float(np.exp(log_heights.min()) * integral / np.pi)


def _exact_tail(matrix: ModelMatrix, inverse: Array, statistic: float) -> float:
    """The chance of a smaller statistic, from the eigenvalues of its quadratic form."""
    limits.check(matrix.rows, _MOST_EXACT_ROWS, "there are too many rows for the exact test")
    complete_basis, _ = np.linalg.qr(matrix.dense() @ inverse, mode="complete")
    differences = np.diff(complete_basis[:, matrix.width :], axis=0)  # Of the residuals' space.
    return _chance_negative(np.linalg.eigvalsh(differences.T @ differences) - statistic)


def _difference_products(matrix: ModelMatrix, inverse: Array) -> tuple[Array, float]:
    """D'D, and the sum of the products of D's neighbouring rows.

    D holds the differences between neighbouring rows of the orthonormal basis `matrix @ inverse`.
    """
    if matrix.mostly_zeros:
        sparse = matrix.sparse()
        differences = sparse[1:] - sparse[:-1]
        lagged = np.einsum("ij,ij->", (differences[1:].T @ differences[:-1]) @ inverse, inverse)
        return inverse.T @ ((differences.T @ differences) @ inverse), lagged
    products = np.zeros(inverse.shape)
    lagged = 0.0
    carried = inverse[:0]  # The last two rows of the block before, of which there is none yet.
    for _, block in matrix.products(inverse):
        rows = np.concatenate([carried, block])
        differences = np.diff(rows, axis=0)
        uncounted = differences[max(len(carried) - 1, 0) :]
        products += uncounted.T @ uncounted
        lagged += np.einsum("ij,ij->", differences[1:], differences[:-1])
        carried = rows[-2:]
    return products, lagged


def _normal_tail(matrix: ModelMatrix, inverse: Array, statistic: float) -> float:
    """The chance of a smaller statistic, from a normal with its exact mean and variance."""
    rows = matrix.rows
    df = rows - matrix.width
    products, lagged = _difference_products(matrix, inverse)
    # The traces of the statistic's quadratic form and of its square: Durbin and Watson's P and Q.
    trace = 2 * (rows - 1) - products.trace()
    trace_of_square = 2 * (3 * rows - 4) - 4 * (products.trace() - lagged) + (products**2).sum()
    mean = trace / df
    variance = 2 * (trace_of_square - trace * mean) / (df * (df + 2))
    return float(special.ndtr((statistic - mean) / np.sqrt(variance)))


def dwtest(
    formula: LeastSquares | str,
    order_by: Any = None,
    alternative: str = "greater",
    *,
    exact: bool | None = None,
    data: Any = None,
) -> HTest:
    """The Durbin-Watson test of whether each row's error is correlated with the one before it.

    The statistic is near 2 if it is not, and smaller for a positive correlation. The fit must have
    no weights.

    Args:
        formula: A fit from `lm`, or a formula.
        order_by: A vector, or a formula such as "~ year", by which to order the rows.
        alternative: "greater", "two.sided" or "less": the autocorrelation against 0.
        exact: The exact p-value, not the normal approximation. The default is under 100 rows.
        data: The formula's data.

    Returns:
        An `HTest`, which prints as in R. Its fields include `statistic` and `p_value`.

    Example:
        >>> fit = lm("dist ~ speed", data("cars"))
        >>> dwtest(fit)
                Durbin-Watson test
        data:  fit
        DW = 1.6762, p-value = 0.09522
        alternative hypothesis: true autocorrelation is greater than 0
    """
    caller = Caller(dwtest)
    model, data_name = fit_or_formula("dwtest", formula, data, caller)
    side = side_of(alternative)
    check_unweighted(model, "the Durbin-Watson test")
    if model.df_residual < 2 or not model.deviance:
        raise ModelError("the Durbin-Watson test needs residuals with two degrees of freedom")
    matrix = model.kept_matrix
    residuals = model.raw_residuals
    if order_by is not None:
        in_time = row_order(model.request, model.frame, order_by, caller)
        matrix = matrix.take(in_time)
        residuals = residuals[in_time]
    statistic = float(np.sum(np.diff(residuals) ** 2) / model.deviance)

    if exact is None:
        exact = model.n < 100
    tail = _exact_tail if exact else _normal_tail
    chance_of_smaller = tail(matrix, model.solution.inverse, statistic)
    # The alternative is about the autocorrelation, which is large when the statistic is small.
    p_value = p_value_from_tails(side, 1 - chance_of_smaller, chance_of_smaller)
    relation = "not 0" if side == "two.sided" else f"{side} than 0"
    claim = f"true autocorrelation is {relation}"
    return HTest("Durbin-Watson test", data_name, {"DW": statistic}, p_value, alternative=claim)
