"""`glmer`: the binomial or Poisson mixed model."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import LmfitError, ModelError, held_warnings, warn
from lmfit_r.core.abilities import HasFamily
from lmfit_r.core.call import new_request
from lmfit_r.core.caller import Caller
from lmfit_r.core.estimates import Estimates
from lmfit_r.design.columns import Design
from lmfit_r.design.frame import Frame
from lmfit_r.design.request import Request
from lmfit_r.models.generalized.fit import Glm, family_of
from lmfit_r.models.generalized.response import glm_response
from lmfit_r.models.mixed.fit import MixedFit
from lmfit_r.models.mixed.start import start_parts, starting_fixed_effects, starting_theta
from lmfit_r.solver.exponential_families import Family
from lmfit_r.solver.irls import Problem, irls
from lmfit_r.solver.mixed.laplace import LaplaceSolution, fit_laplace
from lmfit_r.solver.mixed.modes import GeneralizedProblem
from lmfit_r.solver.mixed.profile import MixedDeviance, laplace_likelihood

# lme4 takes its standard errors from the Hessian, except for a singular fit and from these sizes
# on, where it takes them from the working linear model.
_HESSIAN_ROWS = 10_000
_HESSIAN_PARAMETERS = 20
_SEPARATED = 1e-9


def _check_request(family: Family, request: Request) -> None:
    if family.family == "gaussian":
        raise ModelError("give `family=binomial` or `family=poisson`; for a normal one use `lmer`")
    if family.family not in ("binomial", "poisson"):
        raise ModelError(
            f"`glmer` fits the binomial and Poisson families, not {family.family}. For extra "
            "variation, add a random intercept with a level for each row"
        )
    if request.arguments.get("nAGQ", 1) != 1:
        raise ModelError("`glmer` has only Laplace's approximation, which is `nAGQ=1`")


class Glmer(MixedFit, HasFamily):
    """What `glmer` returns."""

    kind = "glmer"
    has_sigma = False
    extra_arguments = ("family", "nAGQ", "control", "start")
    default_residuals = "deviance"
    _fields = (*MixedFit._fields, "family")
    solution: LaplaceSolution

    def __init__(self, request: Request, frame: Frame, design: Design) -> None:
        self.family = family_of(request)
        _check_request(self.family, request)
        self.response, weights, sizes = glm_response(request, frame, self.family)
        if sizes.max() <= 1 and not np.ptp(self.response[weights > 0]):
            raise ModelError(f"the response `{request.terms.response}` is the same in every row")
        super().__init__(request, frame, design)
        self.case_weights = weights
        self.problem = Problem(
            self.family, self.response, weights, sizes, self.total_offset, 1e-8, 25
        )
        start = irls(self.problem, self.matrix)
        self.without_groups = start.solution
        problem = GeneralizedProblem(self.structure, self.kept_matrix.dense().T, self.problem)
        given = start_parts(request.arguments.get("start"), ["theta", "fixef"])
        theta = starting_theta(given.get("theta"), self.structure)
        fixed = starting_fixed_effects(given.get("fixef"), self.fixed_names)
        try:
            self.solution = fit_laplace(problem, start.eta, start.solution.inverse, theta, fixed)
        except np.linalg.LinAlgError:
            raise ModelError(
                f"no valid fit was found with the {self.link.name} link. Look for a predictor "
                "that separates the outcomes, or try the family's usual link"
            ) from None
        self.converged = self.solution.converged

    @property
    def _at_edge(self) -> bool:
        """Whether some fitted mean is numerically at the end of its range, as under separation."""
        variances = self.family.distribution.variance(self.mu)
        return bool(variances[self.problem.weights > 0].min() < _SEPARATED)

    def warn_of_trouble(self) -> None:
        super().warn_of_trouble()
        if self._at_edge:
            warn(
                "some fitted means are numerically at the end of their range. If a predictor "
                "separates the outcomes, its estimate and standard error mean nothing"
            )

    @property
    def glm_without_groups(self) -> Glm:
        request = replace(self.request, arguments={"family": self.family})
        with held_warnings():
            return Glm(request, self.frame, self.design)

    def by_maximum_likelihood(self) -> Self:
        return self

    def likelihood(self) -> MixedDeviance:
        return laplace_likelihood(self.solution)

    @cached_property
    def estimates(self) -> Estimates:
        large = self.frame.count >= _HESSIAN_ROWS or self.parameter_count >= _HESSIAN_PARAMETERS
        uses_hessian = self.control.get("calc_derivs", not large)
        if not uses_hessian or self.singular or not self.rank:
            return self.working_estimates
        covariance = self.solution.hessian_covariance()
        if covariance is not None and self._at_edge:
            # Differences can't measure a criterion so flat, and would give errors far too small.
            shares = covariance.diagonal() / self.working_estimates.covariance.diagonal()
            if shares.min() < 0.5:
                covariance = None
        if covariance is None:
            warn("the Hessian is not usable, so the errors take the variances as known")
            return self.working_estimates
        return self.working_estimates.with_covariance(covariance)

    def estimates_by(self, method: str) -> Estimates:
        if method != "asymptotic":
            raise ModelError(f"{method}'s method is for `lmer`; a glmer has z or chi-squared tests")
        return self.estimates

    @property
    def eta(self) -> Array:
        """The linear predictor, with the offset and the random effects."""
        return self.solution.eta

    @cached_property
    def mu(self) -> Array:
        with np.errstate(over="ignore"):  # Under separation the odds may be infinite.
            return self.link.mean(self.eta)

    def residuals_of(self, kind: str) -> Array:
        return self.problem.residuals(kind, self.eta, self.mu)

    @property
    def deviance(self) -> float:
        """The sum of the squared deviance residuals, given the random effects."""
        return self.problem.deviance(self.mu)

    @property
    def likelihood_name(self) -> str:
        return f"{self.family.family} glm"  # So it can be tested against the fit from `glm`.

    @cached_property
    def log_likelihood(self) -> tuple[float, int]:
        problem, deviance = self.problem, self.deviance
        with np.errstate(all="ignore"):
            conditional = self.family.distribution.log_likelihood(
                self.response, self.mu, problem.weights, problem.sizes, deviance
            )
        penalties = self.solution.point.value - deviance
        return float(conditional - penalties / 2), self.parameter_count


def glmer(
    formula: str,
    data: Any = None,
    family: Any = None,
    *,
    control: Mapping[str, Any] | None = None,
    start: Any = None,
    nAGQ: int | None = None,
    subset: Any = None,
    weights: Any = None,
    na_action: str | None = None,
    offset: Any = None,
    contrasts: Mapping[str, Any] | None = None,
    env: Mapping[str, Any] | None = None,
) -> Glmer:
    """Fit a logistic or Poisson mixed model, as R's lme4 package does.

    Unlike `glm`, it takes the data second and the family third. It uses Laplace's approximation.

    Args:
        formula: As in `lmer`. A binomial response is as in `glm`.
        data, subset, weights, na_action, offset, contrasts, env: As in `lm`.
        family: `binomial` or `poisson`, perhaps with a link: `binomial(link="probit")`.
        control: `glmerControl(...)`.
        start: As in `lmer`, but the dict may also have "fixef".
        nAGQ: Only 1, which is Laplace's approximation.

    Returns:
        The fit.

    Example:
        >>> cbpp = data("cbpp")
        >>> fit = glmer("cbind(incidence, size - incidence) ~ period + (1 | herd)", cbpp, binomial)
        >>> fixef(fit).round(3)
        (Intercept)     period2     period3     period4
             -1.398      -0.992      -1.128      -1.580
    """
    caller = Caller(glmer)
    if hasattr(family, "columns") or isinstance(family, Mapping):
        raise LmfitError("as in R, `glmer` takes the data second and the family third")
    given = {"family": family, "nAGQ": nAGQ, "subset": subset, "weights": weights}
    given |= {"na_action": na_action, "offset": offset, "contrasts": contrasts, "env": env}
    given |= {"control": control, "start": start}
    return Glmer.from_request(*new_request("glmer", formula, data, given, caller, "random"))
