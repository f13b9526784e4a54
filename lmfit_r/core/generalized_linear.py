"""Being a generalised linear model: the ability behind the analysis of deviance."""

from abc import abstractmethod
from typing import Any, ClassVar

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.core.abilities import HasFamily, HasIndependentRows, HasSubmodels
from lmfit_r.core.least_squares_fit import least_squares_misfit
from lmfit_r.solver.batched import Reweighting
from lmfit_r.solver.irls import Problem


class GeneralizedLinear(HasFamily, HasIndependentRows, HasSubmodels):
    """It is fitted by iteratively reweighted least squares, and tested by its family's deviance."""

    needs = "a generalised linear model"
    default_residuals = "deviance"
    term_tests: ClassVar[tuple[str, ...]] = ("LR", "Wald", "F")

    problem: Problem
    iter: int

    @property
    @abstractmethod
    def null_deviance(self) -> float:
        """The deviance with only the intercept, if there is one, and the offset."""

    @property
    @abstractmethod
    def reweighting(self) -> Reweighting | None:
        """The columns as the batched solver takes them, if the fit is small enough for it."""

    @abstractmethod
    def refit_holding(self, place: int, value: float, start: Any) -> tuple[float, Any]:
        """The deviance with one estimate held at a value, and the linear predictor reached.

        The next such fit can `start` from that predictor. None starts from this fit's.
        """

    @abstractmethod
    def score_statistic(
        self, smaller: "Array | GeneralizedLinear", columns: Array | None = None
    ) -> float:
        """Rao's statistic for going from some columns, or another fit, to `columns` or to all."""

    @abstractmethod
    def submodel_residuals(self, columns: Array) -> Array:
        """The Pearson residuals of the fit on some of the columns."""

    @property
    def aic(self) -> float:
        """Akaike's criterion."""
        return self.information_criterion(2)

    @property
    def df_null(self) -> int:
        """The residual degrees of freedom of the null model."""
        return self.n - int(self.design.terms.intercept)

    def null_fit(self) -> tuple[float, int]:
        return self.null_deviance, int(self.design.terms.intercept)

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
