"""`bgtest`: the Breusch-Godfrey test of serial correlation."""

from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base import limits
from lmfit_r.base.arguments import choose, single_number
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import ArgumentError, ModelError
from lmfit_r.core.caller import Caller
from lmfit_r.core.least_squares_fit import LeastSquares, fit_or_formula
from lmfit_r.design.extra_variables import row_order
from lmfit_r.probability.tails import chisq_tail, f_tail
from lmfit_r.results.htest import HTest
from lmfit_r.solver.least_squares import root_of
from lmfit_r.solver.matrix import ModelMatrix
from lmfit_r.solver.triangle import solve
from lmfit_r.verbs.diagnostics.requirements import check_imperfect, check_unweighted


def _with_lags(matrix: ModelMatrix, residuals: Array, order: int, fill: float) -> ModelMatrix:
    """The matrix with a column for each lag of the residuals. `fill` stands before the first."""
    limits.check(order * len(residuals), limits.GENERATED_VALUES, "`order` is too large")
    padded = np.concatenate([np.full(order, fill), residuals])
    for lag in range(1, order + 1):
        matrix = matrix.with_column(padded[order - lag : -lag])
    return matrix


def bgtest(
    formula: LeastSquares | str,
    order: int = 1,
    order_by: Any = None,
    type: str = "Chisq",
    data: Any = None,
    fill: float | None = 0,
) -> HTest:
    """The Breusch-Godfrey test of serial correlation, for an unweighted fit or a formula.

    It regresses the residuals on the predictors and on the residuals of earlier rows.

    Args:
        formula: A fit from `lm`, or a formula.
        order: The greatest lag to test.
        order_by: A vector, or a formula such as "~ year", by which to order the rows.
        type: "Chisq" or "F".
        data: The formula's data.
        fill: What stands for the residuals before the first row. None or NaN drops those rows.

    Returns:
        An `HTest`, which prints as in R. Its fields include `statistic` and `p_value`.

    Example:
        >>> fit = lm("Employed ~ GNP + Unemployed", data("longley"))
        >>> bgtest(fit, order=2)
                Breusch-Godfrey test for serial correlation of order up to 2
        data:  fit
        LM test = 5.421, df = 2, p-value = 0.0665
    """
    caller = Caller(bgtest)
    model, data_name = fit_or_formula("bgtest", formula, data, caller)
    test = choose("type", type, ("Chisq", "F"))
    if not isinstance(order, int | np.integer) or order < 1:
        raise ArgumentError(f"`order` must be a whole number from 1 up, not {order!r}")
    check_unweighted(model, "the Breusch-Godfrey test")
    check_imperfect(model)
    drops_first_rows = bool(pd.isna(fill))
    first_row = order if drops_first_rows else 0
    if model.df_residual - first_row <= order:
        raise ModelError(f"there are too few rows to test {order:,} lags")

    matrix = model.kept_matrix
    residuals = model.raw_residuals
    if order_by is not None:
        in_time = row_order(model.request, model.frame, order_by, caller)
        matrix = matrix.take(in_time)
        residuals = residuals[in_time]
    starting_value = 0.0 if drops_first_rows else single_number(fill, "fill")
    matrix = _with_lags(matrix, residuals, order, starting_value)
    if drops_first_rows:
        matrix = matrix.take(np.arange(first_row, len(residuals)))
        residuals = residuals[first_row:]
    auxiliary = solve(root_of(matrix, residuals, None, model.tol), model.tol)
    explained = auxiliary.effects @ auxiliary.effects

    if test == "Chisq":
        statistic = len(residuals) * explained / (explained + auxiliary.rss)
        df = {"df": order}
        p_value = chisq_tail(statistic, order)
    else:
        residual_df = len(residuals) - model.rank - order
        statistic = (explained / order) / (auxiliary.rss / residual_df)
        df = {"df1": order, "df2": residual_df}
        p_value = f_tail(statistic, order, residual_df)
    method = f"Breusch-Godfrey test for serial correlation of order up to {order}"
    return HTest(method, data_name, {"LM test": statistic}, float(p_value), df)
