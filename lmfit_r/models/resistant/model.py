"""The numbers of an M-estimated linear model: its weights, its scale and its estimates."""

import copy
import inspect
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from numbers import Integral
from typing import Any, Self

import numpy as np

from lmfit_r.base.arguments import choose
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, LmfitError, warn
from lmfit_r.core.abilities import HasCall, Regression
from lmfit_r.core.estimates import Estimates
from lmfit_r.core.least_squares_fit import positive_argument
from lmfit_r.design.columns import Design
from lmfit_r.design.frame import Frame
from lmfit_r.design.request import Request, prepare
from lmfit_r.design.response import numeric_response, response_of
from lmfit_r.language.scope import Scope
from lmfit_r.models.fit import Fit
from lmfit_r.models.resistant.estimation import (
    RANK_TOLERANCE,
    ReweightingRule,
    effective_variance,
    m_estimate,
)
from lmfit_r.models.resistant.psi import psi_bisquare, psi_hampel, psi_huber
from lmfit_r.results.pandas_types import Vector, vector
from lmfit_r.solver.least_squares import least_squares
from lmfit_r.values.dask_rows import PartitionedTable, needs_rows
from lmfit_r.verbs import prediction

_PSI_FUNCTIONS: dict[str, Callable[..., Array]] = {
    "psi.huber": psi_huber,
    "psi.hampel": psi_hampel,
    "psi.bisquare": psi_bisquare,
}
_TUNING_CONSTANTS = ("k", "a", "b", "c")


def _chosen_psi(request: Request) -> Callable[..., Array]:
    """The call's psi function, with any constants that the call gives it."""
    given = request.arguments.get("psi", psi_huber)
    if isinstance(given, str):
        given = _PSI_FUNCTIONS[choose("psi", given.replace("_", "."), _PSI_FUNCTIONS)]
    # Ours is found by its name, to leave behind the checks of a public call.
    psi = _PSI_FUNCTIONS.get(getattr(given, "__name__", "").replace("_", "."))
    if psi is None or not given.__module__.startswith("lmfit_r"):
        psi = given
    constants = {}
    for name in _TUNING_CONSTANTS:
        if name in request.arguments:
            if name not in inspect.signature(psi).parameters:
                raise LmfitError(f"this `psi` has no constant `{name}`")
            constants[name] = positive_argument(request, name, 1)
    return partial(psi, **constants)


def _reweighting(request: Request) -> ReweightingRule:
    scale = choose("scale_est", request.arguments.get("scale_est", "MAD"), ("MAD", "Huber"))
    return ReweightingRule(
        _chosen_psi(request),
        positive_argument(request, "k2", 1.345) if scale == "Huber" else None,
        int(positive_argument(request, "maxit", 20, Integral)),
        positive_argument(request, "acc", 1e-4),
    )


class ResistantModel(Fit, Regression, HasCall):
    """A linear model with its M-estimate."""

    kind = "rlm"
    instead = "`Anova` and `coeftest` test its terms, and `fit.w` shows which rows it discounted"
    extra_arguments = ("psi", *_TUNING_CONSTANTS, "scale_est", "k2", "maxit", "acc")
    # R's `coeftest` and `confint` use the normal distribution for this model, but car uses F.
    term_tests = ("F", "Chisq")
    hypothesis_test = "F"
    _fields = (
        "coefficients", "residuals", "fitted_values", "w", "s", "converged", "rank", "call",
        "na_action", "terms", "model",
    )  # fmt: skip

    def __init__(self, request: Request, frame: Frame, design: Design) -> None:
        self.response = numeric_response(*response_of(request, frame))
        super().__init__(request, frame, design)
        if self.n < frame.count:
            raise DataError("rows of zero weight would shrink the scale; use `subset` instead")
        if not 0 < self.matrix.width < self.n:
            raise DataError("`rlm` needs a coefficient to estimate, and more rows than those")
        target = self.response if self.total_offset is None else self.response - self.total_offset
        self.ordinary = least_squares(self.matrix, target, self.case_weights, RANK_TOLERANCE)
        if self.ordinary.rank < self.matrix.width:
            Estimates.from_solution(design.names, self.ordinary, 1, 1).check_aliasing()
        rule = _reweighting(request)
        self.estimate = m_estimate(self.matrix, target, self.case_weights, self.ordinary, rule)
        self.variance = effective_variance(self.estimate, rule.psi)
        self.converged = self.estimate.converged
        if not self.converged:
            warn(f"`rlm` didn't converge in {rule.most_iterations} steps; raise `maxit`")

    def cautions(self) -> list[str]:
        return [
            "The fit gives outlying rows less weight, so its means describe the bulk of the data, "
            "and differ from plain averages if the errors are skewed."
        ]

    @classmethod
    def from_request(cls, request: Request, scope: Scope, strict: bool = True) -> Self:
        if isinstance(request.data, PartitionedTable):
            needs_rows()
        return cls(request, *prepare(request, scope, strict))

    @cached_property
    def estimates(self) -> Estimates:
        ordinary = Estimates.from_solution(self.design.names, self.ordinary, self.variance, np.inf)
        return replace(ordinary, values=self.estimate.coefficients)

    @cached_property
    def mu(self) -> Array:
        return self.eta

    @property
    def dispersion(self) -> float:
        """As in R, `sigma` is of all the residuals, outliers too. The robust scale is `s`."""
        residuals = self.estimate.residuals
        return float(residuals @ residuals) / self.df_residual

    @property
    def w(self) -> Vector:
        """The weight that each row had in the last iteration. An outlier's is small."""
        return vector(self.estimate.weights, self.frame.rows.labels, named=False)

    @property
    def s(self) -> float:
        """The robust estimate of the errors' standard deviation."""
        return self.estimate.scale

    def fit_statistics(self) -> dict[str, float]:
        return {"sigma": self.s, "converged": self.converged, "nobs": self.n}

    def predict(self, *args: Any, **options: Any) -> Any:  # type: ignore[override]
        """Predictions. As in R, their errors rest on the scale `s`, not on `vcov`."""
        rescaled = copy.copy(self)
        rescaled.estimates = replace(self.estimates, scale=self.s**2)
        return prediction.predict(rescaled, *args, **options)
