"""Being a generalised linear model: the ability behind the analysis of deviance."""

from abc import abstractmethod
from typing import ClassVar

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.core.abilities import HasFamily, HasIndependentRows, HasSubmodels
from lmfit_r.core.least_squares import least_squares_misfit
from lmfit_r.solve.irls import Problem


class GeneralizedLinear(HasFamily, HasIndependentRows, HasSubmodels):
    """It is fitted by iteratively reweighted least squares, and tested by its family's deviance."""

    needs = "a generalised linear model"
    default_residuals = "deviance"
    term_tests: ClassVar[tuple[str, ...]] = ("LR", "Wald", "F")

    problem: Problem

    @abstractmethod
    def score_statistic(
        self, smaller: "Array | GeneralizedLinear", columns: Array | None = None
    ) -> float:
        """Rao's statistic for going from some columns, or another fit, to `columns` or to all."""

    @abstractmethod
    def submodel_residuals(self, columns: Array) -> Array:
        """The Pearson residuals of the fit on some of the columns."""

    @property
    def dispersion_df(self) -> float:
        return np.inf if self.family.fixed_dispersion else self.df_residual

    @property
    def wald_df(self) -> float:
        return np.inf

    @property
    def marginal_df(self) -> float:
        # emmeans uses t for these two families alone, although others estimate a dispersion too.
        return self.df_residual if self.family.family in ("gaussian", "Gamma") else np.inf

    @property
    def likelihood_rows(self) -> int:
        return self.frame.count  # R counts the rows of zero weight too.

    @property
    def likelihood_name(self) -> str:
        return f"{self.family.family} glm"

    @property
    def deviance_scale(self) -> float:
        return self.dispersion

    @property
    def deviance_scale_df(self) -> float:
        return self.dispersion_df

    def misfit(self, deviances: Array, scale: float) -> Array:
        if self.family.is_normal:
            return least_squares_misfit(deviances, self.frame.count, scale)
        return super().misfit(deviances, scale)

    @property
    def equivalent_df(self) -> int:
        return self.frame.count - self.df_residual  # R counts the rows of zero weight too.
