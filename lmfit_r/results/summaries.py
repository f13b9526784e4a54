"""What `summary` returns."""

from collections.abc import Sequence
from functools import partial
from typing import ClassVar

import numpy as np
import pandas as pd

from lmfit_r.base.labelled import Labelled
from lmfit_r.inference import anova, coefficients
from lmfit_r.inference.generalized import GeneralizedModel
from lmfit_r.inference.model import LinearModel, Model
from lmfit_r.listings.layout import Listing
from lmfit_r.listings.vectors import Style
from lmfit_r.render import fits
from lmfit_r.results.fits import Expression
from lmfit_r.results.pandas_types import Table, Vector, square, table, vector
from lmfit_r.results.printable import Fields, Printed
from lmfit_r.solve.families import Family


class Summary(Printed, Fields):
    """The fields that the summaries of linear and generalised linear fits share."""

    _fields: ClassVar[Sequence[str]] = (
        "call", "coefficients", "aliased", "df", "cov_unscaled", "correlation",
    )  # fmt: skip

    def __init__(self, model: Model, correlation: bool, dispersion: float | None = None) -> None:
        self._model = model
        self._table = coefficients.own_table(model, dispersion)
        unscaled = model.solution.unscaled_covariance if correlation else None
        self._correlation = None if unscaled is None else coefficients.correlation(unscaled)

    @property
    def call(self) -> Expression:
        """The call of the fit."""
        return Expression.of(self._model.request.call)

    @property
    def coefficients(self) -> Table:
        """Estimate, standard error, statistic and p-value of each coefficient not aliased."""
        return table(self._table)

    @property
    def aliased(self) -> pd.Series:
        """Whether each coefficient is aliased."""
        model = self._model
        return pd.Series(np.isnan(model.solution.padded(np.zeros(model.rank))), model.design.names)

    @property
    def df(self) -> Vector:
        """The rank, the residual degrees of freedom and the number of columns."""
        model = self._model
        return vector(
            np.array([model.rank, model.df_residual, model.matrix.width]), range(3), False
        )

    @property
    def cov_unscaled(self) -> Table:
        """The inverse of X'WX."""
        return square(self._model.kept_names, self._model.solution.unscaled_covariance)

    @property
    def correlation(self) -> Table | None:
        """The correlations of the estimates, if they were asked for."""
        values = self._correlation
        return None if values is None else square(self._model.kept_names, values)


class LmSummary(Summary):
    """The summary of a least-squares fit."""

    _model: LinearModel
    _fields = (*Summary._fields, "residuals", "sigma", "r_squared", "adj_r_squared", "fstatistic")

    def __init__(self, model: LinearModel, correlation: bool) -> None:
        super().__init__(model, correlation)
        coefficients.warn_if_perfect(model)
        self._goodness = coefficients.goodness(model)

    def _listing(self, style: Style) -> Listing:
        parts = self._model, self._table, self._goodness, self._correlation
        return fits.lm_summary_listing(*parts, style)

    @property
    def residuals(self) -> Vector:
        """The residuals, times the square roots of any weights."""
        return vector(self._model.residuals("pearson"), self._model.frame.rows.labels)

    @property
    def sigma(self) -> float:
        """The residual standard error."""
        return self._model.sigma

    @property
    def r_squared(self) -> float:
        """The share of the total sum of squares that the model accounts for."""
        return self._goodness.r_squared

    @property
    def adj_r_squared(self) -> float:
        """R-squared, adjusted for the degrees of freedom."""
        return self._goodness.adj_r_squared

    @property
    def fstatistic(self) -> Vector | None:
        """The overall F statistic and its degrees of freedom; None without a predictor."""
        fit = self._goodness
        if fit.f_statistic is None:
            return None
        values = np.array([fit.f_statistic, fit.f_df, self._model.df_residual])
        return vector(values, ["value", "numdf", "dendf"])


class GlmSummary(Summary):
    """The summary of a generalised linear fit."""

    _model: GeneralizedModel
    _fields = (
        *Summary._fields, "family", "deviance", "null_deviance", "df_residual", "df_null", "aic",
        "iter", "dispersion", "deviance_resid", "cov_scaled",
    )  # fmt: skip

    def __init__(
        self, model: GeneralizedModel, correlation: bool, dispersion: float | None
    ) -> None:
        super().__init__(model, correlation, dispersion)
        self.family: Family = model.family
        self.dispersion = model.dispersion if dispersion is None else dispersion
        self.deviance, self.null_deviance = model.deviance, model.null_deviance
        self.df_residual, self.df_null = model.df_residual, model.df_null
        self.aic, self.iter = model.aic, model.result.iterations

    def _listing(self, style: Style) -> Listing:
        parts = self._model, self._table, self.dispersion, self._correlation
        return fits.glm_summary_listing(*parts, style)

    @property
    def deviance_resid(self) -> Vector:
        """The deviance residuals."""
        return vector(self._model.residuals("deviance"), self._model.frame.rows.labels)

    @property
    def cov_scaled(self) -> Table:
        """The covariance of the estimates."""
        unscaled = self._model.solution.unscaled_covariance
        return square(self._model.kept_names, self.dispersion * unscaled)


def aov_summary(model: LinearModel) -> Table:
    """The analysis of variance as `summary(aov(...))` shows it."""
    source = anova.variance_table(model)
    if not model.df_residual:
        source = Labelled(source.rows[:-1], source.columns[:3], source.values[:-1, :3])
    return table(
        source,
        partial(
            fits.aov_summary_listing,
            intercept=model.design.terms.intercept,
            foot=fits.deleted_rows(model, "{}"),
        ),
    )
