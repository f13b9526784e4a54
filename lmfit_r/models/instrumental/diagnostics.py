"""Three tests of instruments: are they strong, are they needed, and do they agree?"""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import LmfitError, ModelError
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import NA
from lmfit_r.core.estimates import Estimates, wald_statistic
from lmfit_r.core.least_squares_fit import LeastSquares
from lmfit_r.models.fit import Fit
from lmfit_r.models.instrumental.model import TwoStageModel
from lmfit_r.probability.tails import chisq_tail, f_tail
from lmfit_r.solver.matrix import ModelMatrix
from lmfit_r.verbs.robust.given import estimates_with


class _AuxiliaryRegression(Fit, LeastSquares):
    """A least-squares fit on an ivreg's rows. It is a fit so that a user's `vcov` can take it."""

    kind = "auxiliary regression"
    cluster_correction = "HC1"

    def __init__(self, fit: TwoStageModel, response: Array, matrix: ModelMatrix) -> None:
        self.request, self.frame, self.design = fit.request, fit.frame, fit.design
        self.response = response
        self.matrix = matrix
        self.total_offset = None
        self.case_weights = self.working_weights = fit.case_weights
        self.tol = fit.tol
        self.solution = fit.regress(response, matrix)

    @cached_property
    def estimates(self) -> Estimates:
        names = [str(position) for position in range(self.matrix.width)]
        return Estimates.from_solution(names, self.solution, self.dispersion, self.df_residual)


def _test_added_columns(
    fit: TwoStageModel, response: Array, base: ModelMatrix, added: ModelMatrix, vcov: Any
) -> list[float]:
    """The degrees of freedom, F and p-value of the added columns that are not aliased."""
    regression = _AuxiliaryRegression(fit, response, base.beside(added))
    estimates = estimates_with(regression, vcov)
    tested = estimates.kept >= base.width
    count, df = int(tested.sum()), regression.df_residual
    if not count or not df:
        return [count, df, NA, NA]
    covariance = estimates.covariance[np.ix_(tested, tested)]
    f_value = wald_statistic(estimates.values[tested], covariance) / count
    return [count, df, f_value, float(f_tail(f_value, count, df))]


def _sargan_test(fit: TwoStageModel) -> list[float]:
    """The rows times the R-squared of the residuals on the instruments, which should be small."""
    df = next(iter(fit.first_stages.values())).rank - fit.rank
    if not df:  # With no instrument to spare, they can't disagree.
        return [df, NA, NA, NA]
    residuals = fit.residuals_of("response")
    unexplained = fit.regress(residuals, fit.instruments).rss
    statistic = fit.n * (1 - unexplained / fit.total_squares(residuals, centred=True))
    return [df, NA, statistic, float(chisq_tail(statistic, df))]


def instrument_tests(fit: TwoStageModel, vcov: Any) -> Labelled:
    """The first-stage F of each endogenous column, then the Wu-Hausman and Sargan tests."""
    endogenous = list(fit.first_stages)
    if not endogenous:
        raise ModelError("every predictor is among the instruments, so there is nothing to test")
    if isinstance(vcov, np.ndarray | pd.DataFrame):
        raise LmfitError(
            "the diagnostics fit other regressions, for which R would ignore a matrix. Give `vcov` "
            'as a name such as "HC1", a formula of clusters, or a function'
        )
    exogenous = fit.matrix.select(np.setdiff1d(np.arange(fit.matrix.width), endogenous))
    tests = {}
    for position in endogenous:
        label = "Weak instruments"
        if len(endogenous) > 1:
            label += f" ({fit.design.names[position]})"
        column = fit.column(position)
        tests[label] = _test_added_columns(fit, column, exogenous, fit.instruments, vcov)
    first_stage_fits = fit.projected.select(np.array(endogenous))
    tests["Wu-Hausman"] = _test_added_columns(fit, fit.target, fit.matrix, first_stage_fits, vcov)
    tests["Sargan"] = _sargan_test(fit)
    columns = ["df1", "df2", "statistic", "p-value"]
    return Labelled(list(tests), columns, np.array(list(tests.values()), dtype=float))
