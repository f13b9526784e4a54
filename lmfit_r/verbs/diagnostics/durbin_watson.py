"""`dwtest`: the Durbin-Watson test of autocorrelation."""

from typing import Any

import numpy as np
from scipy import special

from lmfit_r.base import limits
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import ModelError
from lmfit_r.classical.alternatives import p_value_from_tails, side_of
from lmfit_r.core.caller import Caller
from lmfit_r.core.least_squares import LeastSquares, fit_or_formula
from lmfit_r.design.extra_variables import row_order
from lmfit_r.results.htest import HTest
from lmfit_r.solve.matrix import ModelMatrix
from lmfit_r.verbs.diagnostics.requirements import check_unweighted

_MOST_EXACT_ROWS = 3_000


def _chance_negative(weights: Array) -> float:
    """P(sum of weights times chi-squared(1) variables < 0).

    The inversion integral is taken through its saddle point, so a tiny tail keeps its digits.
    """
    if weights.min() >= 0 or weights.max() <= 0:
        return float(weights.min() < 0)
    candidates = np.linspace(0.02, 0.98, 25) / (2 * weights.min())
    heights = -np.log1p(-2 * np.outer(candidates, weights)).sum(axis=1) / 2 - np.log(-candidates)
    saddle = candidates[heights.argmin()]
    tilted = 2 * weights / (1 - 2 * saddle * weights)
    width = 1 / np.sqrt(tilted @ tilted / 2 + saddle**-2)
    step = 0.125
    along = np.arange(0, 3 + 60 / len(weights), step)
    t = width * np.sinh(along)
    spread = np.outer(t, tilted)
    size = np.exp(-np.log1p(spread**2).sum(axis=1) / 4) / np.hypot(1, t / saddle)
    values = (
        size * np.cos(np.arctan(spread).sum(axis=1) / 2 - np.arctan(t / saddle)) * np.cosh(along)
    )
    return float(np.exp(heights.min()) * width * step * (values.sum() - values[0] / 2) / np.pi)


def _exact_tail(matrix: ModelMatrix, inverse: Array, statistic: float) -> float:
    limits.check(matrix.rows, _MOST_EXACT_ROWS, "there are too many rows for the exact test")
    others = np.linalg.qr(matrix.dense() @ inverse, mode="complete")[0][:, matrix.width :]
    differences = np.diff(others, axis=0)
    return _chance_negative(np.linalg.eigvalsh(differences.T @ differences) - statistic)


def _difference_products(matrix: ModelMatrix, inverse: Array) -> tuple[Array, float]:
    """For D the differences of the orthonormal basis: D'D, and the sum of its lagged products."""
    if matrix.mostly_zeros:
        rows = matrix.sparse()
        first = rows[1:] - rows[:-1]
        lagged = np.einsum("ij,ij->", (first[1:].T @ first[:-1]) @ inverse, inverse)
        return inverse.T @ ((first.T @ first) @ inverse), lagged
    products, lagged, before = np.zeros(inverse.shape), 0.0, inverse[:0]
    for _, block in matrix.products(inverse):
        rows = np.concatenate([before, block])
        first = np.diff(rows, axis=0)
        new = first[max(len(before) - 1, 0) :]
        products += new.T @ new
        lagged += np.einsum("ij,ij->", first[1:], first[:-1])
        before = rows[-2:]
    return products, lagged


def _normal_tail(matrix: ModelMatrix, inverse: Array, statistic: float) -> float:
    """From the statistic's exact mean and variance."""
    count, rank = matrix.rows, matrix.width
    products, lagged = _difference_products(matrix, inverse)
    trace = 2 * (count - 1) - products.trace()
    square = 2 * (3 * count - 4) - 4 * (products.trace() - lagged) + (products**2).sum()
    mean = trace / (count - rank)
    variance = 2 * (square - trace * mean) / ((count - rank) * (count - rank + 2))
    return float(special.ndtr((statistic - mean) / np.sqrt(variance)))


def durbin_watson(model: LeastSquares, order: Array | None, exact: bool) -> tuple[float, float]:
    """The statistic, and the chance of a smaller one without autocorrelation."""
    matrix, errors = model.kept_matrix, model.raw_residuals
    if order is not None:
        matrix, errors = matrix.take(order), errors[order]
    statistic = float(np.sum(np.diff(errors) ** 2) / model.deviance)
    tail = _exact_tail if exact else _normal_tail
    return statistic, tail(matrix, model.solution.inverse, statistic)


def dwtest(
    formula: LeastSquares | str,
    order_by: Any = None,
    alternative: str = "greater",
    *,
    exact: bool | None = None,
    data: Any = None,
) -> HTest:
    """The Durbin-Watson test of autocorrelation, for an unweighted fit or a formula and `data`.

    Args:
        formula: A fit from `lm`, or a formula.
        order_by: A vector, or a formula such as "~ year", by which to order the rows.
        alternative: "greater", "two.sided" or "less": the autocorrelation against 0.
        exact: The exact p-value, not the normal approximation. The default is under 100 rows.
        data: The formula's data.

    Returns:
        An `HTest`.

    Example:
        >>> fit = lm("dist ~ speed", data("cars"))
        >>> dwtest(fit)
                Durbin-Watson test
        data:  fit
        DW = 1.6762, p-value = 0.09522
        alternative hypothesis: true autocorrelation is greater than 0
    """
    caller = Caller(dwtest)
    model, name = fit_or_formula("dwtest", formula, data, caller)
    side = side_of(alternative)
    check_unweighted(model, "the Durbin-Watson test")
    if model.df_residual < 2 or not model.deviance:
        raise ModelError("the Durbin-Watson test needs residuals with two degrees of freedom")
    order = None
    if order_by is not None:
        order = row_order(model.request, model.frame, order_by, caller)
    statistic, lower = durbin_watson(model, order, model.n < 100 if exact is None else exact)
    p_value = p_value_from_tails(
        side, 1 - lower, lower
    )  # Positive autocorrelation makes the statistic small.
    claim = "true autocorrelation is " + ("not 0" if side == "two.sided" else f"{side} than 0")
    return HTest("Durbin-Watson test", name, {"DW": statistic}, p_value, alternative=claim)
