"""`ncvTest`: the car package's score test of constant variance."""

import numpy as np
import pandas as pd

from lmfit_r.base.errors import ModelError
from lmfit_r.base.numbers import format_number
from lmfit_r.core.abilities import require
from lmfit_r.core.caller import Caller
from lmfit_r.core.least_squares_fit import LeastSquares
from lmfit_r.language.deparse import deparse
from lmfit_r.language.parse import parse_formula, sides
from lmfit_r.listings.coefficient_table import format_p_values
from lmfit_r.listings.layout import Grid, Listing, Section
from lmfit_r.listings.vectors import Style
from lmfit_r.probability.tails import chisq_tail
from lmfit_r.results.printable import Fields, Printed
from lmfit_r.solver.least_squares import least_squares
from lmfit_r.solver.matrix import ones
from lmfit_r.verbs.diagnostics.breusch_pagan import variance_columns
from lmfit_r.verbs.diagnostics.requirements import check_imperfect


class ChisqTest(Printed, Fields):
    """What `ncvTest` returns."""

    _fields = ("formula", "ChiSquare", "Df", "p", "test")
    test = "Non-constant Variance Score Test"

    def __init__(self, formula: str, statistic: float, df: int) -> None:
        self.formula = formula
        self.ChiSquare = statistic
        self.Df = df
        self.p = float(chisq_tail(statistic, df))

    def _cells(self, digits: int) -> dict[str, str]:
        return {
            "Chisquare": format_number(self.ChiSquare, digits),
            "Df": str(self.Df),
            "p": format_p_values([self.p], max(1, digits - 2))[0],
        }

    def _listing(self, style: Style) -> Listing:
        result = ", ".join(f"{name} = {text}" for name, text in self._cells(style.digits).items())
        return [Section([f"{self.test} ", f"Variance formula: {self.formula} ", result])]

    def _for_export(self, style: Style) -> Listing:
        cells = self._cells(style.fewer(0))
        grid = Grid([""], list(cells), [[text] for text in cells.values()])
        return [Section([self.test], grid, [f"Variance formula: {self.formula}"])]

    def tidy(self) -> pd.DataFrame:
        """One row, with the names that the other tests have."""
        row = {"statistic": self.ChiSquare, "p.value": self.p, "parameter": self.Df}
        return pd.DataFrame([row | {"method": self.test}])


def ncvTest(model: LeastSquares, var_formula: str | None = None) -> ChisqTest:
    """Cook and Weisberg's test of whether the variance changes with the fitted values.

    Args:
        model: A fit from `lm` or `aov`.
        var_formula: What else the variance may depend on, such as "~ x + g".

    Returns:
        The test, with the fields `ChiSquare`, `Df` and `p`.

    Example:
        >>> ncvTest(lm("mpg ~ wt + hp + factor(cyl)", data("mtcars")), "~ wt + hp")
        Non-constant Variance Score Test
        Variance formula: ~ wt + hp
        Chisquare = 2.392671, Df = 2, p = 0.3023
    """
    fit = require(model, LeastSquares, "ncvTest")
    check_imperfect(fit)
    if var_formula is None:
        matrix = ones(fit.frame.count).with_column(fit.mu)
        right_side = "fitted.values"
    else:
        matrix = variance_columns(fit, var_formula, Caller(ncvTest))
        right_side = deparse(sides(parse_formula(var_formula))[1])
    squares = fit.residuals_of("pearson") ** 2
    solution = least_squares(matrix, squares / np.mean(squares), None, fit.tol)
    # The statistic is half the regression sum of squares, to which the intercept doesn't count.
    effects = solution.effects[1:] if matrix.leads_with_ones else solution.effects
    if not len(effects):
        raise ModelError("`ncvTest` needs something that varies, for the variance to depend on")
    return ChisqTest(f"~ {right_side}", float(effects @ effects / 2), len(effects))
