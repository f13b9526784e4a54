"""`glm`: the generalised linear model."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import LmfitError, listed, warn
from lmfit_r.base.numbers import NA
from lmfit_r.core.abilities import require
from lmfit_r.core.call import matches_names_first, new_request
from lmfit_r.core.caller import Caller
from lmfit_r.core.control import Control
from lmfit_r.core.families import as_family
from lmfit_r.core.generalized_linear import GeneralizedLinear
from lmfit_r.core.headings import call_lines, deleted_rows
from lmfit_r.core.least_squares_fit import positive_argument
from lmfit_r.core.partitioned import partitioned_kind
from lmfit_r.design.columns import Design
from lmfit_r.design.frame import Frame
from lmfit_r.design.request import Request, prepare
from lmfit_r.language.scope import Scope
from lmfit_r.listings.layout import Listing
from lmfit_r.listings.vectors import Style
from lmfit_r.models.fit import REGRESSION_FIELDS, Fit, estimates_section
from lmfit_r.models.generalized.profile import profile_limits
from lmfit_r.models.generalized.response import glm_response
from lmfit_r.models.generalized.summary import GlmSummary
from lmfit_r.models.summary import format_significant
from lmfit_r.results.pandas_types import Vector, vector
from lmfit_r.solver.batched import Reweighting
from lmfit_r.solver.exponential_families import GAUSSIAN, Family
from lmfit_r.solver.irls import IrlsFit, IrlsResult, Problem, irls
from lmfit_r.solver.least_squares import root_of
from lmfit_r.solver.matrix import ones
from lmfit_r.solver.triangle import solve
from lmfit_r.values.dask_rows import PartitionedTable
from lmfit_r.values.kinds import Several
from lmfit_r.verbs.intervals import confint


def warn_of_trouble(family: Family, result: IrlsResult, least: float, greatest: float) -> None:
    """R's warnings, given the least and the greatest of the fitted means."""
    if not result.converged:
        warn("glm.fit: algorithm did not converge; raise `maxit`, or look for separation")
    if result.boundary:
        warn("glm.fit: algorithm stopped at boundary value")
    low, high = family.quiet_range
    if least < low or greatest > high:
        if family.distribution.outcome == "binary":
            warn("glm.fit: fitted probabilities numerically 0 or 1 occurred")
        else:
            warn("glm.fit: fitted rates numerically 0 occurred")


def family_of(request: Request) -> Family:
    """A call's family."""
    return as_family(request.arguments.get("family", GAUSSIAN))


def stopping_rule(request: Request) -> tuple[float, int]:
    """A call's `epsilon` and `maxit`."""
    control = request.arguments.get("control", {})
    if not isinstance(control, Mapping) or not set(control) <= {"maxit", "epsilon"}:
        raise LmfitError('`control` takes a dict with "maxit" and "epsilon"')
    epsilon = positive_argument(request, "epsilon", 1e-8)
    return epsilon, positive_argument(request, "maxit", 25, Integral)


def start_of(request: Request, design: Design) -> Array | None:
    """A call's starting values."""
    if request.arguments.get("start") is None:
        return None
    start = np.array(request.arguments["start"], dtype=float, ndmin=1)
    if start.shape != (len(design.names),):
        raise LmfitError(f"`start` needs {len(design.names)} values, for {listed(design.names)}")
    return start


class Glm(Fit, GeneralizedLinear):
    """What `glm` returns: a fit by iteratively reweighted least squares."""

    has_profile_limits = True
    kind = "glm"
    refits_by_reweighting = True
    extra_arguments: ClassVar[tuple[str, ...]] = ("family", "start", "maxit", "epsilon", "control")
    _fields: ClassVar[Sequence[str]] = (
        *REGRESSION_FIELDS, "family", "linear_predictors", "deviance", "null_deviance", "df_null",
        "aic", "iter", "converged", "boundary", "prior_weights", "y",
    )  # fmt: skip

    def __init__(
        self, request: Request, frame: Frame, design: Design, start: Array | None = None
    ) -> None:
        self.family = self._first_family(request)
        self.response, weights, sizes = glm_response(request, frame, self.family)
        super().__init__(request, frame, design)
        self.problem = Problem(
            self.family, self.response, weights, sizes, self.total_offset, *stopping_rule(request)
        )
        result = self._iterate(start)
        warn_of_trouble(self.family, result, result.mu.min(), result.mu.max())
        self.result = result
        self.case_weights = weights
        self.working_weights = result.working_weights
        self._adopt(result, self.problem.tol)

    def _first_family(self, request: Request) -> Family:
        """The family with which fitting starts."""
        return family_of(request)

    def _iterate(self, start: Array | None) -> IrlsFit:
        """Solve `problem`. A model that also estimates part of its family repeats this."""
        return irls(self.problem, self.matrix, start)

    def _adopt(self, result: IrlsResult, tol: float) -> None:
        """Keep the result of the iterations, whose last step may have been halved."""
        estimates = result.coefficients[result.solution.kept]
        self.solution = replace(result.solution, estimates=estimates)
        self.tol = tol
        self.iter = result.iterations
        self.converged = result.converged
        self.boundary = result.boundary

    @classmethod
    def from_request(cls, request: Request, scope: Scope, strict: bool = True) -> Self:
        if isinstance(request.data, PartitionedTable):
            return partitioned_kind(cls).from_request(request, scope, strict)
        frame, design = prepare(request, scope, strict)
        return cls(request, frame, design, start_of(request, design))

    def refit(self, request: Request, frame: Frame, design: Design) -> Self:
        return type(self)(request, frame, design)

    @property
    def mu(self) -> Array:
        return self.result.mu

    @property
    def eta(self) -> Array:
        return self.result.eta

    @property
    def deviance(self) -> float:
        return self.result.deviance

    @cached_property
    def dispersion(self) -> float:
        if self.family.fixed_dispersion:
            return 1.0
        return self._working_squares() / self.df_residual if self.df_residual else np.nan

    def _working_squares(self) -> float:
        """Pearson's statistic as R finds it, with the weights of the last iteration."""
        return float(self.working_weights @ self.residuals_of("working") ** 2)

    @cached_property
    def log_likelihood(self) -> tuple[float, int]:
        family = self.family
        if not family.has_likelihood:
            return NA, self.rank + 1  # A quasi family always estimates its dispersion.
        return self._maximum(), self.rank + int(family.distribution.has_dispersion)

    def _maximum(self) -> float:
        """The log-likelihood at the estimates."""
        problem = self.problem
        log_likelihood = self.family.distribution.log_likelihood
        with np.errstate(all="ignore"):
            return float(
                log_likelihood(problem.y, self.mu, problem.weights, problem.sizes, self.deviance)
            )

    @cached_property
    def null_deviance(self) -> float:
        problem = self.problem
        count = len(self.response)
        with np.errstate(all="ignore"):
            if not self.design.terms.intercept:
                eta = np.zeros(count) if self.total_offset is None else self.total_offset
                return problem.deviance(self.link.mean(eta))
            if self.total_offset is not None:
                return irls(problem, ones(count), eta=self.eta).deviance
            if np.ptp(self.response) == 0:
                return 0.0
            mean = problem.weights @ self.response / problem.weights.sum()
            return problem.deviance(np.full(count, mean))

    def residuals_of(self, kind: str) -> Array:
        if kind == "deviance" and self.df_residual == 0:  # The fit is exact, apart from rounding.
            return np.zeros(len(self.response))
        return self.problem.residuals(kind, self.eta, self.mu)

    def subfit(self, columns: Array) -> IrlsFit:
        """The fit on some of the columns."""
        # As in R, it starts from the prior weights even where the fit itself had trials.
        problem = replace(self.problem, sizes=self.problem.weights)
        return irls(problem, self.matrix.select(np.sort(columns)))

    def submodel(self, columns: Array) -> tuple[float, int]:
        result = self.subfit(columns)
        if not result.converged:
            warn("glm.fit: algorithm did not converge for a submodel, so its test is unreliable")
        return result.deviance, result.solution.rank

    def submodel_residuals(self, columns: Array) -> Array:
        return self.problem.pearson_residuals(self.subfit(columns).mu)

    def score_statistic(
        self, smaller: Array | GeneralizedLinear, columns: Array | None = None
    ) -> float:
        if isinstance(smaller, np.ndarray):
            start = self.subfit(smaller)
        else:
            start = require(smaller, Glm, "Rao").result
        # The statistic is what the larger model explains of the smaller's working residuals.
        slope = self.link.slope(start.eta, start.mu)
        matrix = self.matrix if columns is None else self.matrix.select(np.sort(columns))
        root = root_of(matrix, (self.response - start.mu) / slope, start.working_weights, self.tol)
        effects = solve(root, self.tol).effects[int(self.design.terms.intercept) :]
        return float(effects @ effects)

    @property
    def reweighting(self) -> Reweighting | None:
        if self.matrix.small and Reweighting.suits(self.matrix, self.solution, self.tol):
            return Reweighting(self.matrix, self.solution, self.tol)
        return None

    def refit_holding(self, place: int, value: float, start: Array | None) -> tuple[float, Array]:
        others = self.kept_matrix.select(np.delete(np.arange(self.rank), place))
        offset = value * self.kept_matrix.times(np.arange(self.rank) == place)
        if self.total_offset is not None:
            offset += self.total_offset
        problem = replace(self.problem, offset=offset)
        result = irls(problem, others, eta=self.eta if start is None else start)
        return result.deviance, result.eta

    def confidence_limits(self, level: float, wanted: Collection[int] | None = None) -> Array:
        limits = np.full((self.rank, 2), NA)
        places = np.arange(self.rank)
        if wanted is not None:
            places = places[np.isin(self.solution.kept, list(wanted))]
        limits[places] = profile_limits(self, places, level)
        return limits

    def confint(self, parm: Any = None, level: float = 0.95, *, vcov: Any = None) -> Any:
        """Profile-likelihood intervals. As in R, those of one coefficient are a vector."""
        result = confint(self, parm, level, vcov=vcov)
        if len(result) == 1 and vcov is None:
            return vector(result.to_numpy()[0], result.columns)
        return result

    def summary(
        self, correlation: bool = False, *, dispersion: float | None = None, vcov: Any = None
    ) -> GlmSummary:
        """The coefficient table and the deviances."""
        return GlmSummary(self, correlation, dispersion, vcov)

    def fit_statistics(self) -> dict[str, float]:
        of_null_model = {"null.deviance": self.null_deviance, "df.null": self.df_null}
        return of_null_model | super().fit_statistics()

    def _listing(self, style: Style) -> Listing:
        null, residual, aic = (
            format_significant(value, style.fewer(3), style)
            for value in (self.null_deviance, self.deviance, self.aic)
        )
        foot = [
            "",
            f"Degrees of Freedom: {self.df_null} Total (i.e. Null);  {self.df_residual} Residual",
            *deleted_rows(self.frame.rows),
            f"Null Deviance:\t    {null} ",
            f"Residual Deviance: {residual} \tAIC: {aic}",
        ]
        if not self.design.names:
            foot.insert(0, "")
        head = ["", *call_lines(self.request, "Call:  "), ""]
        return [estimates_section(self, style, head, foot)]

    @property
    def linear_predictors(self) -> Vector:
        """The fitted values on the scale of the link."""
        return vector(self.eta, self.frame.rows.labels)

    @property
    def prior_weights(self) -> Vector:
        """The weights given, times the binomial trials."""
        return vector(self.problem.weights, self.frame.rows.labels)

    @property
    def y(self) -> Vector:
        """The response; for a binomial, the proportion of successes."""
        return vector(self.response, self.frame.rows.labels)


@matches_names_first
def glm(
    formula: str,
    family: Any = None,
    data: Any = None,
    weights: Any = None,
    subset: Any = None,
    na_action: str | None = None,
    *,
    start: Several[float] | None = None,
    offset: Any = None,
    contrasts: Mapping[str, Any] | None = None,
    maxit: int | None = None,
    epsilon: float | None = None,
    control: Mapping[str, float] | None = None,
    env: Mapping[str, Any] | None = None,
) -> Glm:
    """Fit a generalised linear model, such as a logistic or a Poisson regression.

    As in R, the family comes second, before the data. The coefficients are on the scale of the
    link: log odds for `binomial`, and log rates for `poisson`. For odds ratios or rate ratios, use
    `tbl_regression(fit, exponentiate=True)`.

    Args:
        formula, data, weights, subset, na_action, offset, contrasts, env: As in `lm`.
        family: The distribution of the response: `binomial` for yes or no, `poisson` for counts, or
            another. To change its link, write `binomial(link="probit")`. The default is `gaussian`.
        start: Starting values for the coefficients.
        maxit: The most iterations. The default is 25.
        epsilon: The relative change in deviance at which to stop. The default is 1e-8.
        control: `maxit` and `epsilon` in a dict, as in R's `control = list(maxit = 50)`.

    Returns:
        The fit.

    Example:
        >>> coef(glm("am ~ wt", binomial, data("mtcars")))
        (Intercept)          wt
           12.04037    -4.02397
    """
    caller = Caller(glm)
    if hasattr(family, "columns") or isinstance(family, Mapping):
        raise LmfitError("as in R, `glm` takes the family second; name the table with `data=`")
    given = {"family": family, "weights": weights, "subset": subset, "na_action": na_action}
    given |= {"start": start, "offset": offset, "contrasts": contrasts}
    given |= {"maxit": maxit, "epsilon": epsilon, "control": control, "env": env}
    return Glm.from_request(*new_request("glm", formula, data, given, caller))


def glm_control(epsilon: float | None = None, maxit: int | None = None) -> Control:
    """The `control` of `glm` or `glm_nb`, as R writes it. Both also take these arguments directly.

    Args:
        epsilon, maxit: As in `glm`.

    Returns:
        The settings.

    Example:
        >>> glm_control(maxit=50)
        glm.control(maxit = 50)
    """
    return Control("glm.control", epsilon=epsilon, maxit=maxit)
