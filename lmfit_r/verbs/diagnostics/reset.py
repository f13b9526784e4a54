"""`resettest`: Ramsey's test of whether a linear model misses a curve."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from lmfit_r.base import limits
from lmfit_r.base.arguments import choose, float_array
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import ArgumentError, ModelError, warn
from lmfit_r.core.caller import Caller
from lmfit_r.core.least_squares_fit import LeastSquares, fit_or_formula
from lmfit_r.probability.tails import f_tail
from lmfit_r.results.htest import HTest
from lmfit_r.solver.least_squares import root_of
from lmfit_r.solver.triangle import solve
from lmfit_r.values.vectors import array_of
from lmfit_r.verbs.diagnostics.requirements import check_imperfect, check_unweighted


def _numeric_variables(model: LeastSquares) -> Array:
    """A column for each numeric variable on the right of the formula. Factors are left out."""
    design = model.design
    labels = [label for label in design.terms.predictors if label not in design.levels]
    if not labels:
        raise ModelError('the model has no numeric predictor to raise to a power; use "fitted"')
    return np.column_stack([array_of(model.frame.values[label]) for label in labels]).astype(float)


def _variables_to_raise(model: LeastSquares, kind: str) -> list[Array]:
    """The fitted values, the numeric predictors, or the first principal component of those."""
    if kind == "fitted":
        return [model.mu]
    variables = _numeric_variables(model)
    if kind == "regressor":
        return list(variables.T)
    covariance = np.atleast_2d(np.cov(variables, rowvar=False))
    return [variables @ np.linalg.eigh(covariance)[1][:, -1]]


def _is_centred(model: LeastSquares, kind: str, powers: list[int]) -> bool:
    """Whether to centre a variable, whose powers are nearly collinear if it is far from zero.

    R centres the fitted values if there is an intercept. We also centre the predictors where that
    leaves the test as it is, which is where the model and the powers span every lower power.
    """
    terms = model.design.terms
    if not terms.intercept:
        return False
    if kind == "fitted":
        return True
    has_main_effects = all((label,) in terms.terms for label in terms.predictors)
    return has_main_effects and sorted(powers) == list(range(2, len(powers) + 2))


def _checked_powers(power: Any) -> list[int]:
    powers = float_array(power, "power").ravel()
    if not len(powers) or not np.all((powers >= 2) & (powers <= 100) & (powers % 1 == 0)):
        raise ArgumentError("`power` must be whole numbers from 2 to 100, such as [2, 3]")
    return powers.astype(int).tolist()


def resettest(
    formula: LeastSquares | str,
    power: int | Sequence[int] = (2, 3),
    type: str = "fitted",
    data: Any = None,
) -> HTest:
    """Ramsey's RESET test of whether a linear model has missed a curve.

    It adds powers of the fitted values to the model, and tests them by F. The fit must have no
    weights.

    Args:
        formula: A fit from `lm`, or a formula.
        power: The powers to add.
        type: What is raised to them: the "fitted" values, each numeric "regressor", or the first
            principal component of those, "princomp".
        data: The formula's data.

    Returns:
        An `HTest`, which prints as in R. Its fields include `statistic` and `p_value`.

    Example:
        >>> fit = lm("Employed ~ GNP + Unemployed", data("longley"))
        >>> resettest(fit)
                RESET test
        data:  fit
        RESET = 6.8234, df1 = 2, df2 = 11, p-value = 0.01183
    """
    model, data_name = fit_or_formula("resettest", formula, data, Caller(resettest))
    kind = choose("type", type, ("fitted", "regressor", "princomp"))
    powers = _checked_powers(power)
    check_unweighted(model, "RESET")
    check_imperfect(model)
    variables = _variables_to_raise(model, kind)
    added = len(variables) * len(powers)
    limits.check(added * model.n, limits.GENERATED_VALUES, "the powers are too many")

    matrix = model.kept_matrix
    centre = _is_centred(model, kind, powers)
    for variable in variables:
        if centre and np.ptp(variable) > model.tol * np.abs(variable).max():
            # The powers of a variable that is far from zero are nearly collinear.
            variable = variable - variable.mean()
        scaled = variable / (np.abs(variable).max() or 1)
        raised = scaled
        for exponent in range(2, max(powers) + 1):
            raised = raised * scaled  # This is many times quicker than numpy's power.
            if exponent in powers:
                matrix = matrix.with_column(raised)
    extended = solve(root_of(matrix, model.raw_residuals, None, model.tol), model.tol)

    df = extended.rank - model.rank
    residual_df = model.n - extended.rank
    if df < 1:
        raise ModelError("the powers add nothing to the model, so there is nothing to test")
    if residual_df < 1:
        raise ModelError(f"there are too few rows to add {added:,} powers")
    if df < added:
        warn(f"only {df} of the {added} powers are new to the model; R would count them all")
    statistic = (extended.effects @ extended.effects / df) / (extended.rss / residual_df)
    p_value = float(f_tail(statistic, df, residual_df))
    parameters = {"df1": df, "df2": residual_df}
    return HTest("RESET test", data_name, {"RESET": statistic}, p_value, parameters)
