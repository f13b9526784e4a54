"""`bptest`: the Breusch-Pagan test of constant variance."""

from typing import Any

from lmfit_r.base.errors import ModelError
from lmfit_r.core.caller import Caller
from lmfit_r.core.least_squares_fit import LeastSquares, fit_or_formula
from lmfit_r.design.columns import build_design
from lmfit_r.design.request import frame_for
from lmfit_r.language.parse import parse_formula
from lmfit_r.language.terms import expand
from lmfit_r.probability.tails import chisq_tail
from lmfit_r.results.htest import HTest
from lmfit_r.solver.least_squares import root_of
from lmfit_r.solver.matrix import ModelMatrix
from lmfit_r.solver.triangle import solve
from lmfit_r.verbs.diagnostics.requirements import check_imperfect


def _statistic_and_df(
    model: LeastSquares, matrix: ModelMatrix, studentize: bool
) -> tuple[float, int]:
    """The statistic and degrees of freedom for the squared residuals' dependence on `matrix`."""
    check_imperfect(model)
    variance = model.deviance / model.n
    centred_squares = model.raw_residuals**2 - variance
    auxiliary = solve(root_of(matrix, centred_squares, model.case_weights, model.tol), model.tol)
    if auxiliary.rank < 2:
        raise ModelError("the Breusch-Pagan test needs an intercept and at least one regressor")
    if studentize:  # Koenker estimates the variance of a squared residual.
        if model.case_weights is not None:
            centred_squares = centred_squares[model.case_weights > 0]
        variance_of_squares = centred_squares @ centred_squares / model.n
    else:  # Breusch and Pagan take it from the normal distribution.
        variance_of_squares = 2 * variance**2
    explained = auxiliary.effects @ auxiliary.effects
    return float(explained / variance_of_squares), auxiliary.rank - 1


def variance_columns(model: LeastSquares, formula: str, caller: Caller) -> ModelMatrix:
    """The columns of a one-sided formula, on the rows of a fit."""
    terms = expand(parse_formula(formula))
    frame = frame_for(model.request, model.frame, terms, caller)
    design = build_design(terms, frame.values, model.request.contrasts)
    return design.matrix(frame.values, frame.count)


def bptest(
    formula: LeastSquares | str,
    varformula: str | None = None,
    studentize: bool = True,
    data: Any = None,
) -> HTest:
    """The Breusch-Pagan test. A small p-value says that the errors' variance is not constant.

    Args:
        formula: A fit from `lm`, or a formula.
        varformula: What the variance may depend on. The default is the model's own terms.
        studentize: Give Koenker's version, which doesn't assume normal errors.
        data: The formula's data.

    Returns:
        An `HTest`, which prints as in R. Its fields include `statistic` and `p_value`.

    Example:
        >>> fit = lm("dist ~ speed", data("cars"))
        >>> bptest(fit)
                studentized Breusch-Pagan test
        data:  fit
        BP = 3.2149, df = 1, p-value = 0.07297
    """
    caller = Caller(bptest)
    model, data_name = fit_or_formula("bptest", formula, data, caller)
    matrix = model.matrix if varformula is None else variance_columns(model, varformula, caller)
    statistic, df = _statistic_and_df(model, matrix, studentize)
    method = "studentized Breusch-Pagan test" if studentize else "Breusch-Pagan test"
    return HTest(method, data_name, {"BP": statistic}, float(chisq_tail(statistic, df)), {"df": df})
