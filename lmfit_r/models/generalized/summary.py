"""The summary of a generalised linear fit."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from lmfit_r.base.errors import LmfitError
from lmfit_r.base.numbers import format_number, format_numbers
from lmfit_r.core.generalized_linear import GeneralizedLinear
from lmfit_r.core.headings import deleted_rows
from lmfit_r.listings.vectors import Style
from lmfit_r.models.summary import RegressionSummary
from lmfit_r.results.pandas_types import Table, Vector, vector


class GlmSummary(RegressionSummary):
    """The summary of a generalised linear fit. A given dispersion counts as known."""

    _fields: ClassVar[Sequence[str]] = (
        *RegressionSummary._fields, "family", "deviance", "null_deviance", "df_residual", "df_null",
        "aic", "iter", "dispersion", "deviance_resid", "cov_scaled",
    )  # fmt: skip

    def __init__(
        self, fit: GeneralizedLinear, correlation: bool, dispersion: float | None, vcov: Any = None
    ) -> None:
        if dispersion is not None and vcov is not None:
            raise LmfitError("give `dispersion` or `vcov`, not both")
        if dispersion is not None and not dispersion > 0:
            raise LmfitError(f"`dispersion` must be positive, not {dispersion!r}")
        known = None if dispersion is None else replace(fit.estimates, scale=dispersion, df=np.inf)
        super().__init__(fit, correlation, known, vcov)
        self.family = fit.family
        self.dispersion = dispersion or fit.estimates.scale
        self.deviance = fit.deviance
        self.null_deviance = fit.null_deviance
        self.df_residual = fit.df_residual
        self.df_null = fit.df_null
        self.aic = fit.aic
        self.iter = fit.iter

    def _around(self, style: Style) -> tuple[list[str], list[str]]:
        digits = style.fewer(3)
        deviances = format_numbers([self.null_deviance, self.deviance], max(5, digits + 1))
        df = [str(self.df_null), str(self.df_residual).rjust(len(str(self.df_null)))]
        taken = format_number(self.dispersion, style.digits)
        foot = [
            "",
            f"(Dispersion parameter for {self.family.family} family taken to be {taken})",
            "",
            f"    Null deviance: {deviances[0]}  on {df[0]}  degrees of freedom",
            f"Residual deviance: {deviances[1]}  on {df[1]}  degrees of freedom",
            *deleted_rows(self._fit.frame.rows),
            f"AIC: {format_number(self.aic, max(4, digits + 1))}",
            "",
            f"Number of Fisher Scoring iterations: {self.iter}",
        ]
        return super()._around(style)[0], foot

    @property
    def deviance_resid(self) -> Vector:
        """The deviance residuals."""
        return vector(self._fit.residuals_of("deviance"), self._fit.frame.rows.labels)

    @property
    def cov_scaled(self) -> Table:
        """The covariance of the estimates."""
        return self.vcov(complete=False)
