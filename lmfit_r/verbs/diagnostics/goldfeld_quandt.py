"""`gqtest`: the Goldfeld-Quandt test of constant variance."""

from math import floor
from typing import Any

import numpy as np

from lmfit_r.base.arguments import choose, single_number
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import ArgumentError, ModelError
from lmfit_r.core.caller import Caller
from lmfit_r.core.least_squares_fit import LeastSquares, fit_or_formula
from lmfit_r.design.extra_variables import row_order
from lmfit_r.probability.tails import f_tail
from lmfit_r.results.htest import HTest
from lmfit_r.solver.least_squares import least_squares
from lmfit_r.verbs.diagnostics.requirements import check_imperfect, check_unweighted

_CHANGES = {"greater": "increases", "two.sided": "changes", "less": "decreases"}
# As in R, a bound that falls this little short of a row is taken to reach it.
_SLACK = 0.01


def _segment_bounds(count: int, point: float, fraction: float) -> tuple[int, int]:
    """The number of rows in the first segment, and the number before the second."""
    if not 0 < point < count or (point > 1 and point % 1):
        raise ArgumentError("`point` must be a share of the rows, such as 0.5, or a row's number")
    if not 0 <= fraction < count or (fraction > 1 and fraction % 1):
        raise ArgumentError("`fraction` must be a share of the rows, such as 0.2, or a count")
    if point > 1:
        omitted = floor(fraction * count) if fraction < 1 else fraction
        return floor(point - omitted / 2), floor(point + omitted / 2 + _SLACK)
    share = fraction if fraction < 1 else fraction / count
    return floor((point - share / 2) * count), floor((point + share / 2) * count + _SLACK)


def _segment_variance(model: LeastSquares, rows: Array) -> tuple[float, int]:
    """The residual variance of the model when fitted to these rows, and its degrees of freedom."""
    # The residuals differ from the response by a part that the same columns fit exactly.
    solution = least_squares(
        model.kept_matrix.take(rows), model.raw_residuals[rows], None, model.tol
    )
    if solution.rank < model.rank:
        raise ModelError(
            "a segment can't estimate every coefficient, as when it lacks a level of a factor; "
            "use `bptest`"
        )
    df = len(rows) - model.rank
    return solution.rss / df, df


def gqtest(
    formula: LeastSquares | str,
    point: float = 0.5,
    fraction: float = 0,
    alternative: str = "greater",
    order_by: Any = None,
    data: Any = None,
) -> HTest:
    """The Goldfeld-Quandt test of whether the errors' variance changes along the rows.

    It fits the model to the first rows and to the last, and compares the two residual variances
    by F. The fit must have no weights.

    Args:
        formula: A fit from `lm`, or a formula.
        point: Where the rows are split: a share of them, or the number of a row.
        fraction: How many rows around that point are left out: a share of all, or a count.
        alternative: Whether the later variance is "greater" or "less", or "two.sided".
        order_by: A vector, or a formula such as "~ income", by which to order the rows.
        data: The formula's data.

    Returns:
        An `HTest`, which prints as in R. Its fields include `statistic` and `p_value`.

    Example:
        >>> fit = lm("mpg ~ wt + hp", data("mtcars"))
        >>> gqtest(fit)
                Goldfeld-Quandt test
        data:  fit
        GQ = 7.3847, df1 = 13, df2 = 13, p-value = 0.0004864
        alternative hypothesis: variance increases from segment 1 to 2
    """
    caller = Caller(gqtest)
    model, data_name = fit_or_formula("gqtest", formula, data, caller)
    side = choose("alternative", alternative, tuple(_CHANGES))
    check_unweighted(model, "the Goldfeld-Quandt test")
    check_imperfect(model)
    first_end, second_start = _segment_bounds(
        model.n, single_number(point, "point"), single_number(fraction, "fraction")
    )
    if min(first_end, model.n - second_start) <= model.rank:
        raise ModelError("each segment needs more rows than the model has coefficients")

    rows = np.arange(model.n)
    if order_by is not None:
        rows = row_order(model.request, model.frame, order_by, caller)
    first_variance, first_df = _segment_variance(model, rows[:first_end])
    second_variance, second_df = _segment_variance(model, rows[second_start:])
    if not first_variance or not second_variance:
        raise ModelError("the fit to a segment is perfect, so it has no variance to compare")

    statistic = second_variance / first_variance
    upper_tail = float(f_tail(statistic, second_df, first_df))
    lower_tail = float(f_tail(1 / statistic, first_df, second_df))
    p_values = {
        "greater": upper_tail,
        "less": lower_tail,
        "two.sided": 2 * min(upper_tail, lower_tail),
    }
    return HTest(
        "Goldfeld-Quandt test",
        data_name,
        {"GQ": statistic},
        p_values[side],
        {"df1": second_df, "df2": first_df},
        alternative=f"variance {_CHANGES[side]} from segment 1 to 2",
    )
