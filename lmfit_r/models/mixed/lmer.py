"""`lmer`: the linear mixed model."""

import copy
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar, Self

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import ModelError
from lmfit_r.core.call import new_request
from lmfit_r.core.caller import Caller
from lmfit_r.core.estimates import Estimates
from lmfit_r.core.least_squares_fit import check_range
from lmfit_r.design.columns import Design
from lmfit_r.design.frame import Frame
from lmfit_r.design.request import Request
from lmfit_r.design.response import numeric_response, response_of
from lmfit_r.language.tree import Node
from lmfit_r.models.mixed.fit import MixedFit
from lmfit_r.models.mixed.start import start_parts, starting_theta
from lmfit_r.solver.least_squares import least_squares
from lmfit_r.solver.mixed.linear_fit import LinearProblem, LinearSolution, fit_linear
from lmfit_r.solver.mixed.profile import MixedDeviance, linear_likelihood
from lmfit_r.solver.mixed.small_samples import kenward_roger, satterthwaite

_RANK_TOLERANCE = 1e-7


class Lmer(MixedFit):
    """What `lmer` returns."""

    kind = "lmer"
    has_sigma = True
    likelihood_name = "least squares"  # So it can be tested against the fit from `lm`.
    extra_arguments = ("REML", "control", "start")
    default_residuals = "response"
    term_tests: ClassVar[tuple[str, ...]] = ("Chisq", "F")
    solution: LinearSolution

    def __init__(self, request: Request, frame: Frame, design: Design) -> None:
        self.response = numeric_response(*response_of(request, frame))
        super().__init__(request, frame, design)
        y = self.response if self.total_offset is None else self.response - self.total_offset
        self.without_groups = least_squares(self.matrix, y, self.case_weights, _RANK_TOLERANCE)
        check_range(self.without_groups)
        if self.n <= self.rank:
            raise ModelError("there are as many fixed effects as rows, so no variance is left")
        fixed = self.kept_matrix.dense().T
        problem = LinearProblem.of(self.structure, fixed, y, self.case_weights, self.without_groups)
        # Without fixed effects the two criteria are one, which lme4 calls maximum likelihood.
        self.reml = bool(request.arguments.get("REML", True) and self.rank)
        start = start_parts(request.arguments.get("start"), ["theta"])
        theta = starting_theta(start.get("theta"), self.structure)
        self.solution = fit_linear(problem, self.reml, theta)
        self.converged = self.solution.converged

    @cached_property
    def _other_solution(self) -> LinearSolution:
        """The fit by the other criterion, which needs no new pass over the rows."""
        return fit_linear(self.solution.problem, not self.reml)

    def by_maximum_likelihood(self) -> Self:
        if not self.reml:
            return self
        other = copy.copy(self)
        for name in list(vars(other)):
            if isinstance(getattr(type(self), name, None), cached_property):
                del vars(other)[name]
        other.reml, other.solution = False, self._other_solution
        words = self.request.words | {"REML": Node("constant", "FALSE")}
        arguments = self.request.arguments | {"REML": False}
        other.request = replace(self.request, words=words, arguments=arguments)
        return other

    def likelihood(self) -> MixedDeviance:
        return linear_likelihood(self._other_solution if self.reml else self.solution)

    @cached_property
    def estimates(self) -> Estimates:
        return replace(self.working_estimates, df_method=satterthwaite(self.solution))

    @cached_property
    def _kenward_roger_estimates(self) -> Estimates:
        if self.reml:
            method = kenward_roger(self.solution)
        else:
            method = kenward_roger(self._other_solution, by_ml=self.solution)
        adjusted = self.working_estimates.with_covariance(method.adjusted_covariance)
        return replace(adjusted, df_method=method)

    def estimates_by(self, method: str) -> Estimates:
        if method == "Kenward-Roger":
            return self._kenward_roger_estimates
        return self.estimates if method == "Satterthwaite" else self.working_estimates

    @cached_property
    def eta(self) -> Array:
        """The linear predictor, with the offset and the random effects."""
        fixed = self.working_estimates.times(self.matrix, self.total_offset)
        return fixed + self.structure.times(self.solution.effects)

    @property
    def mu(self) -> Array:
        return self.eta

    @property
    def deviance(self) -> float:
        """The criterion that was minimised."""
        return self.solution.criterion

    @property
    def log_likelihood(self) -> tuple[float, int]:
        return -self.solution.criterion / 2, self.parameter_count


def lmer(
    formula: str,
    data: Any = None,
    REML: bool | None = None,
    *,
    control: Mapping[str, Any] | None = None,
    start: Any = None,
    subset: Any = None,
    weights: Any = None,
    na_action: str | None = None,
    offset: Any = None,
    contrasts: Mapping[str, Any] | None = None,
    env: Mapping[str, Any] | None = None,
) -> Lmer:
    """Fit a linear mixed model, for rows that come in groups such as subjects or schools.

    It follows R's lme4 package, with the tests of lmerTest.

    Args:
        formula: R's formula with random terms: `(1 | g)` for an intercept that varies among the
            levels of `g`, `(x | g)` for a slope too, `(x || g)` for the two uncorrelated,
            `(1 | a/b)` for `b` nested in `a`, and `(1 | a) + (1 | b)` for crossed factors.
        data, subset, weights, na_action, offset, contrasts, env: As in `lm`.
        REML: False for maximum likelihood. The default is restricted maximum likelihood.
        control: `lmerControl(...)`.
        start: lme4's `theta`, alone or as `{"theta": ...}`. The search runs from there as well as
            from its own start, and keeps the better fit.

    Returns:
        The fit.

    Example:
        >>> fit = lmer("Reaction ~ Days + (Days | Subject)", data("sleepstudy"))
        >>> coef(summary(fit)).iloc[:, :3].round(2)
                    Estimate Std. Error df
        (Intercept)   251.41       6.82 17
        Days           10.47       1.55 17
    """
    caller = Caller(lmer)
    given = {"REML": REML, "subset": subset, "weights": weights, "na_action": na_action}
    given |= {"offset": offset, "contrasts": contrasts, "env": env}
    given |= {"control": control, "start": start}
    return Lmer.from_request(*new_request("lmer", formula, data, given, caller, "random"))
