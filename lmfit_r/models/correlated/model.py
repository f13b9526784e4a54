"""The numbers of a fit by generalised least squares, and the abilities that they give it."""

from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np

from lmfit_r.base.arguments import choose
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, FormulaError, ModelError, warn
from lmfit_r.core.abilities import HasLikelihood, HasSubmodels, Regression
from lmfit_r.core.estimates import DfMethod, Estimates
from lmfit_r.core.headings import Expression
from lmfit_r.design.columns import Design
from lmfit_r.design.frame import Frame
from lmfit_r.design.request import Request, design_of
from lmfit_r.design.response import numeric_response, response_of
from lmfit_r.design.used_rows import build_frame_of_used_rows
from lmfit_r.language.scope import Scope
from lmfit_r.language.tree import Node
from lmfit_r.models.correlated.correlations import Correlation, correlation_on
from lmfit_r.models.correlated.likelihood import GlsLikelihood, GlsMaximum, maximise
from lmfit_r.models.correlated.structures import correlation_structure, variance_structure
from lmfit_r.models.correlated.uncertainty import Uncertainty, uncertainty_at
from lmfit_r.models.correlated.variance_functions import VarianceFunction, variance_function_on
from lmfit_r.models.fit import Fit
from lmfit_r.solver.least_squares import least_squares
from lmfit_r.solver.matrix import ModelMatrix
from lmfit_r.solver.triangle import Solution
from lmfit_r.values.dask_rows import PartitionedTable, needs_rows
from lmfit_r.verbs.comparison import check_same_observations

_RANK_TOLERANCE = 1e-7
_REFIT_BY_ML = 'refit with `update(fit, method="ML")`'
_UNDETERMINED = (
    "the data don't determine the errors' structure: a correlation is at its bound, a variance "
    "is at zero, or a parameter makes no difference"
)


class GlsModel(Fit, Regression, HasSubmodels):
    """A linear model whose errors have a correlation structure, a variance function, or both."""

    kind = "gls"
    needs = "a structure for its errors, as a fit from `gls` has; `confint` is for any fit"
    extra_arguments = ("correlation", "method")
    term_tests = ("Chisq",)
    lists_deviance = False
    shows_residual_df = False
    residual_types = ("response", "pearson", "normalized")
    default_residuals = "response"
    _fields = (
        "coefficients", "residuals", "fitted_values", "sigma", "method", "rank", "converged",
        "call", "na_action", "terms", "model",
    )  # fmt: skip

    def __init__(self, request: Request, frame: Frame, design: Design) -> None:
        self.response = numeric_response(*response_of(request, frame))
        super().__init__(request, frame, design)
        self.method = choose("method", request.arguments.get("method", "REML"), ("REML", "ML"))
        if self.total_offset is not None:
            raise FormulaError("`gls` takes no offset; subtract it instead: `I(y - known) ~ x`")
        if not 0 < self.matrix.width < self.n:
            raise DataError("`gls` needs a coefficient to estimate, and more rows than those")
        self.correlation = self._read_correlation()
        self.variance = self._read_variance()

        self.ordinary = least_squares(self.matrix, self.response, None, _RANK_TOLERANCE)
        if self.ordinary.rank < self.matrix.width:
            Estimates.from_solution(design.names, self.ordinary, 1, 1).check_aliasing()
        self.maximum = self._maximise(self.matrix, self.ordinary)
        self.best = self.maximum.profile
        self.converged = self.maximum.converged
        if not self.converged:
            warn(
                "`gls` didn't converge, so don't trust this fit. A stratum may have too few rows, "
                "or a fitted value that `varPower` uses may be near zero"
            )
        elif self.maximum.is_flat:
            warn(_UNDETERMINED)

    @classmethod
    def from_request(cls, request: Request, scope: Scope, strict: bool = True) -> Self:
        if isinstance(request.data, PartitionedTable):
            needs_rows()
        variables: dict[str, Node] = {}
        for structure in (
            correlation_structure(request.arguments.get("correlation")),
            variance_structure(request.arguments.get("weights")),
        ):
            if structure is not None:
                variables |= structure.form.variables
        # `weights` is a structure here, and not a column of the frame.
        request = replace(request, extras=replace(request.extras, weights=None))
        request = request.with_row_variables(variables)
        frame = build_frame_of_used_rows(request, scope)
        return cls(request, frame, design_of(request, frame, strict))

    def refit(self, request: Request, frame: Frame, design: Design) -> Self:
        return type(self)(request, frame, design)

    def _read_correlation(self) -> Correlation | None:
        """The call's correlation structure, on the rows of the fit."""
        structure = correlation_structure(self.request.arguments.get("correlation"))
        if structure is None:
            return None
        correlation = correlation_on(structure, self.frame)
        if structure.value <= correlation.lowest:
            raise DataError(f"in groups this large, Rho must be above {correlation.lowest:.4g}")
        is_by_row_order = structure.function == "corAR1" and structure.form.covariate is None
        if (
            is_by_row_order
            and self.frame.rows.omitted
            and "na_action" not in self.request.arguments
        ):
            warn(
                "incomplete rows were dropped, so `corAR1` takes the rows around them to be "
                'neighbours in time. To keep the gaps, name the times: `form="~ time"`'
            )
        return correlation

    def _read_variance(self) -> VarianceFunction | None:
        """The call's variance function, with its rows in the correlation's order."""
        structure = variance_structure(self.request.arguments.get("weights"))
        if structure is None:
            return None
        groups = np.zeros(self.n, np.int8) if self.correlation is None else self.correlation.groups
        variance = variance_function_on(structure, self.frame, groups)
        if variance is None or self.correlation is None:
            return variance
        return variance.take(self.correlation.order)

    def _maximise(self, matrix: ModelMatrix, ordinary: Solution) -> GlsMaximum:
        """The best fit on those of a matrix's columns that least squares found not aliased."""
        variables = np.vstack([matrix.dense().T[ordinary.kept], self.response])
        if self.correlation is not None:
            variables = variables.take(self.correlation.order, axis=1)
        likelihood = GlsLikelihood(
            variables, self.correlation, self.variance, self.method == "REML"
        )
        return maximise(likelihood, ordinary.estimates)

    @property
    def call(self) -> Expression:
        """The call, in which nlme names the formula `model`."""
        written = self.request.call
        return Expression.of(replace(written, tags=("model", *written.tags[1:])))

    @cached_property
    def estimates(self) -> Estimates:
        # Under ML too, nlme's covariance rests on a variance with the divisor n - p.
        width = self.matrix.width
        scale = np.exp(self.best.log_scale)
        return Estimates(
            self.design.names,
            np.arange(width),
            self.best.coefficients,
            df=self.n - width,
            factor=self.best.covariance_factor / scale,
            scale=scale**2 * self.best.likelihood.df / (self.n - width),
        )

    @property
    def wald_df(self) -> float:
        return np.inf

    @property
    def comparison_df(self) -> int:
        """R also takes off the parameters of the errors, sigma among them."""
        return self.n - self.log_likelihood[1]

    @cached_property
    def uncertainty(self) -> Uncertainty:
        """The covariance of the errors' parameters."""
        if self.maximum.is_flat or not self.converged:
            raise ModelError(
                f'{_UNDETERMINED}. Simplify it; or use `intervals(fit, which="coef")`, '
                "and give `emmeans` a `df`"
            )
        return uncertainty_at(self.best, self.estimates.covariance)

    @property
    def marginal_df_name(self) -> str:
        return "satterthwaite" if len(self.best.parameters) else "df.error"

    @property
    def marginal_df_method(self) -> DfMethod | None:
        return self.uncertainty if len(self.best.parameters) else None

    @cached_property
    def mu(self) -> Array:
        return self.eta

    @property
    def sigma(self) -> float:
        """The errors' standard deviation, where the variance function is 1."""
        return float(np.exp(self.best.log_sigma))

    @property
    def dispersion(self) -> float:
        return self.sigma**2

    @np.errstate(all="ignore")
    def residuals_of(self, kind: str) -> Array:
        """As in nlme, Pearson's are divided by sigma too. Normalized ones are also uncorrelated."""
        residuals = self.response - self.mu
        if kind not in ("pearson", "normalized"):
            return residuals
        order = slice(None) if self.correlation is None else self.correlation.order
        log_std_devs: float | Array = self.best.log_sigma
        variance = self.best.likelihood.variance  # This one knows the final fitted values.
        if variance is not None:
            log_std_devs += variance.log_std_devs(self.best.variance_parameters)
        standardized = residuals[order] / np.exp(log_std_devs)
        if kind == "normalized" and self.correlation is not None:
            standardized = self.correlation.normalize(standardized, self.best.correlation_parameter)
        residuals[order] = standardized
        return residuals

    @property
    def log_likelihood(self) -> tuple[float, int]:
        return -float(self.best.value) / 2, self.rank + len(self.best.parameters) + 1

    @property
    def likelihood_rows(self) -> int:
        return self.best.likelihood.df

    def _has_design_of(self, other: "GlsModel") -> bool:
        """Whether two fits have the same columns, on which a restricted likelihood depends."""
        if sorted(self.design.names) != sorted(other.design.names):
            return False
        volumes = [np.log(np.abs(fit.ordinary.triangle.diagonal())).sum() for fit in (self, other)]
        return abs(volumes[0] - volumes[1]) < 1e-6

    def check_comparable(self, other: HasLikelihood) -> None:
        if not isinstance(other, GlsModel):
            raise ModelError(
                f"a gls is compared only with another, and not with this {other.kind}. "
                "Without `correlation` and `weights`, `gls` fits what `lm` does"
            )
        if other.method != self.method:
            raise ModelError(f"a fit by REML can't be compared with one by ML; {_REFIT_BY_ML}")
        if self.method == "REML" and not self._has_design_of(other):
            check_same_observations([self, other])  # Other rows would be the deeper cause.
            self._require_ml("a test between fits with different terms")

    def _require_ml(self, what: str) -> None:
        if self.method == "REML":
            raise ModelError(f"{what} is not available for this gls, by REML; {_REFIT_BY_ML}")

    @property
    def deviance(self) -> float:
        self._require_ml("`deviance`")
        return float(self.best.value)

    def step_criterion(self, scale: float, k: float) -> float:
        self._require_ml("a choice of terms")
        return self.information_criterion(k)

    def submodel(self, columns: Array) -> tuple[float, int]:
        self._require_ml("a choice of terms")
        matrix = self.matrix.select(np.sort(columns))
        ordinary = least_squares(matrix, self.response, None, _RANK_TOLERANCE)
        maximum = self._maximise(matrix, ordinary)
        if not maximum.converged:
            warn("the fit with other terms didn't converge, so don't trust its row")
        return float(maximum.profile.value), ordinary.rank

    def fit_statistics(self) -> dict[str, float]:
        statistics = {"sigma": self.sigma, **HasLikelihood.fit_statistics(self)}
        return statistics | {"df.residual": self.df_residual}
