"""`bptest`: the Breusch-Pagan test of constant variance."""

from typing import Any

from lmfit_r.base.errors import ModelError
from lmfit_r.core.caller import Caller
from lmfit_r.core.least_squares import LeastSquares, fit_or_formula
from lmfit_r.design.columns import build_design
from lmfit_r.design.request import frame_for
from lmfit_r.language.parse import parse_formula
from lmfit_r.language.terms import expand
from lmfit_r.probability.tails import chisq_tail
from lmfit_r.results.htest import HTest
from lmfit_r.solve.least_squares import root_of
from lmfit_r.solve.matrix import ModelMatrix
from lmfit_r.solve.triangle import solve
from lmfit_r.verbs.diagnostics.requirements import check_imperfect


def breusch_pagan(model: LeastSquares, matrix: ModelMatrix, studentize: bool) -> tuple[float, int]:
    """The statistic and degrees of freedom for the squared residuals' dependence on `matrix`."""
    variance = model.deviance / model.n
    check_imperfect(model)
    excess = model.raw_residuals**2 - variance
    solution = solve(root_of(matrix, excess, model.case_weights, model.tol), model.tol)
    if solution.rank < 2:
        raise ModelError("the Breusch-Pagan test needs an intercept and at least one regressor")
    counted = excess if model.case_weights is None else excess[model.case_weights > 0]
    divisor = counted @ counted / model.n if studentize else 2 * variance**2
    return float(solution.effects @ solution.effects / divisor), solution.rank - 1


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
    """The Breusch-Pagan test of constant variance, for a fit from `lm` or a formula and `data`.

    Args:
        formula: A fit from `lm`, or a formula.
        varformula: What the variance may depend on. The default is the model's own terms.
        studentize: Give Koenker's version, which doesn't assume normal errors.
        data: The formula's data.

    Returns:
        An `HTest`.

    Example:
        >>> fit = lm("dist ~ speed", data("cars"))
        >>> bptest(fit)
                studentized Breusch-Pagan test
        data:  fit
        BP = 3.2149, df = 1, p-value = 0.07297
    """
    caller = Caller(bptest)
    model, name = fit_or_formula("bptest", formula, data, caller)
    matrix = model.matrix if varformula is None else variance_columns(model, varformula, caller)
    statistic, df = breusch_pagan(model, matrix, studentize)
    method = "studentized " * studentize + "Breusch-Pagan test"
    return HTest(method, name, {"BP": statistic}, float(chisq_tail(statistic, df)), {"df": df})
