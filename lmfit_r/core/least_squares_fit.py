"""Being least squares: the ability, with all its arithmetic."""

import copy
from dataclasses import dataclass, replace
from functools import cached_property
from math import isfinite, log, pi
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from lmfit_r.base.arrays import Array, quantiles
from lmfit_r.base.errors import DataError, LmfitError
from lmfit_r.core.abilities import HasIndependentRows, HasSubmodels, require
from lmfit_r.core.call import new_request
from lmfit_r.core.caller import Caller
from lmfit_r.core.partitioned import partitioned_kind
from lmfit_r.design.columns import Design
from lmfit_r.design.frame import Frame
from lmfit_r.design.partitions.frame import PartitionedFrame
from lmfit_r.design.request import Request, prepare
from lmfit_r.design.response import numeric_response, response_of
from lmfit_r.language.deparse import deparse
from lmfit_r.language.scope import Scope
from lmfit_r.probability.tails import f_tail
from lmfit_r.solver.least_squares import least_squares, root_of
from lmfit_r.solver.matrix import ModelMatrix
from lmfit_r.solver.triangle import Solution, solve_columns
from lmfit_r.values.frames import as_table

QUARTILES = (0, 0.25, 0.5, 0.75, 1)


def positive_argument(request: Request, name: str, default: float, kind: type = Real) -> Any:
    """A positive number among the arguments of a call, or in its `control`."""
    if name not in request.arguments and "control" not in request.arguments:
        return default
    value = {**request.arguments, **request.arguments.get("control", {})}.get(name, default)
    if not (isinstance(value, kind) and 0 < value < np.inf):  # type: ignore[operator]
        noun = "whole number" if kind is Integral else "number"
        raise LmfitError(f"`{name}` must be a positive {noun}, not {value!r}")
    return value


def normal_log_likelihood(rss: float, count: int, log_weights: float) -> float:
    """The maximised log-likelihood of `count` normal errors, given their sum of log weights."""
    if not rss:
        return np.inf
    return (log_weights - count * (log(2 * pi * rss / count) + 1)) / 2


def tolerance(request: Request) -> float:
    """A call's `tol`, for the rank rule. With 0, only a column of zeros is aliased."""
    given = request.arguments.get("tol")
    if isinstance(given, Real) and given == 0:
        return 0.0
    return positive_argument(request, "tol", 1e-7)


def check_range(solution: Solution) -> None:
    """Refuse a fit whose arithmetic overflowed."""
    if not all(map(isfinite, solution.estimates.tolist())):
        raise DataError("the model's columns overflow the range of numbers; rescale them")


@dataclass(frozen=True)
class ExplainedVariance:
    """How much a linear model explains. There is no F test without a predictor."""

    r_squared: float
    adj_r_squared: float
    f_statistic: float | None = None
    f_df: int = 0
    p_value: float = np.nan


@np.errstate(divide="ignore")
def least_squares_misfit(rss: Array | float, rows: int, scale: float) -> Array:
    """Minus twice the log-likelihood up to a constant; with a known `scale`, Mallows' part."""
    return np.asarray(rss / scale - rows if scale > 0 else rows * np.log(rss / rows))


class LeastSquares(HasIndependentRows, HasSubmodels):
    """It minimises a weighted sum of squares, so that sums of squares add up and F is exact."""

    needs = "a least-squares fit"
    extra_arguments = ("tol",)
    refits_by_reweighting = True
    term_tests: ClassVar[tuple[str, ...]] = ("F",)
    likelihood_name = "least squares"

    def __init__(self, request: Request, frame: Frame, design: Design) -> None:
        self.response = numeric_response(*response_of(request, frame))
        super().__init__(request, frame, design)
        self.tol = tolerance(request)
        self.working_weights = self.case_weights
        self.solution = least_squares(self.matrix, self._target, self.case_weights, self.tol)
        check_range(self.solution)

    @classmethod
    def from_request(cls, request: Request, scope: Scope, strict: bool = True) -> Self:
        return cls(request, *prepare(request, scope, strict))

    def refit(self, request: Request, frame: Frame, design: Design) -> Self:
        return type(self)(request, frame, design)

    @property
    def _target(self) -> Array:
        """The response less any offset."""
        return self.response if self.total_offset is None else self.response - self.total_offset

    @cached_property
    def raw_residuals(self) -> Array:
        """The response less its fitted values."""
        residuals = self.solution.residuals
        if residuals is None:
            residuals = self.matrix.times(-self.solution.coefficients)
            residuals += self._target
        if self.df_residual > 0:
            return residuals
        # The fit is exact, apart from rounding, in every row that has some weight.
        if self.case_weights is None:
            return np.zeros_like(residuals)
        return np.where(self.case_weights == 0, residuals, 0.0)

    def residuals_of(self, kind: str) -> Array:
        if self.case_weights is None or kind in ("working", "response"):
            return self.raw_residuals
        return self.raw_residuals * np.sqrt(self.case_weights)

    @cached_property
    def mu(self) -> Array:
        return self.response - self.raw_residuals

    @property
    def eta(self) -> Array:
        return self.mu

    @property
    def deviance(self) -> float:
        return self.solution.rss if self.df_residual else 0.0

    @property
    def dispersion(self) -> float:
        return self.deviance / self.df_residual if self.df_residual else np.nan

    @property
    def deviance_scale(self) -> float:
        return self.dispersion

    @property
    def deviance_scale_df(self) -> float:
        return self.df_residual

    def misfit(self, deviances: Array, scale: float) -> Array:
        return least_squares_misfit(deviances, self.frame.count, scale)

    @property
    def equivalent_df(self) -> int:
        return self.frame.count - self.df_residual  # R counts the rows of zero weight too.

    @property
    def unevenly_weighted(self) -> bool:
        """Whether the weights differ."""
        return self.case_weights is not None and bool(np.ptp(self.case_weights))

    @property
    def residual_quartiles(self) -> Array:
        """The least, the quartiles and the greatest of the weighted residuals."""
        return quantiles(self.residuals_of("pearson"), QUARTILES)

    def few_residuals(self) -> tuple[pd.Index, Array]:
        """The rows' labels and weighted residuals, where they are few enough to list."""
        return self.frame.rows.labels, self.residuals_of("pearson")

    @property
    def log_weights(self) -> float:
        """The sum of the logarithms of the positive weights."""
        weights = self.case_weights
        return 0.0 if weights is None else float(np.log(weights[weights > 0]).sum())

    @property
    def log_likelihood(self) -> tuple[float, int]:
        return normal_log_likelihood(self.deviance, self.n, self.log_weights), self.rank + 1

    def submodel(self, columns: Array) -> tuple[float, int]:
        solution = solve_columns(self.solution.root, columns, self.tol)
        return solution.rss, solution.rank

    def widened(self, added: ModelMatrix, frame: Frame | None = None) -> Self:
        wider = super().widened(added, frame)
        root = root_of(wider.matrix, self._target, self.case_weights, self.tol)
        wider.solution = replace(self.solution, root=root)
        return wider

    def step_criterion(self, scale: float, k: float) -> float:
        misfit = least_squares_misfit(self.deviance, self.frame.count, scale)
        return float(misfit + k * self.equivalent_df)

    @np.errstate(all="ignore")
    def explained_variance(self) -> ExplainedVariance:
        """R-squared and the overall F test: about the mean, or about zero without an intercept."""
        intercept = int(self.design.terms.intercept)
        if self.rank == intercept:
            return ExplainedVariance(0.0, 0.0)
        effects = self.solution.effects[intercept:]
        explained = effects @ effects
        r_squared = explained / (explained + self.deviance)
        adjusted = 1 - (1 - r_squared) * np.divide(self.n - intercept, self.df_residual)
        statistic = explained / len(effects) / self.dispersion
        p_value = f_tail(statistic, len(effects), self.df_residual)
        return ExplainedVariance(
            r_squared=float(r_squared),
            adj_r_squared=float(adjusted),
            f_statistic=float(statistic),
            f_df=len(effects),
            p_value=float(p_value),
        )

    def fit_statistics(self) -> dict[str, float]:
        fit = self.explained_variance()
        statistics = {
            "r.squared": fit.r_squared,
            "adj.r.squared": fit.adj_r_squared,
            "sigma": float(np.sqrt(self.dispersion)),
            "statistic": np.nan if fit.f_statistic is None else fit.f_statistic,
            "p.value": fit.p_value,
            "df": fit.f_df or np.nan,
        }
        return statistics | super().fit_statistics()

    @classmethod
    def renamed(cls, fit: object, others: list[Any], caller: Caller) -> Self:
        """`aov(fit)` or `lm(fit)`: the same numbers under another call."""
        model = require(fit, LeastSquares, cls.kind)
        if any(argument is not None for argument in others):
            raise LmfitError(f"`{cls.kind}(fit)` takes no other argument; change it with `update`")
        words = {"formula": caller.words("formula", fit, "<fit>")}
        kind = partitioned_kind(cls) if isinstance(model.frame, PartitionedFrame) else cls
        result = kind.__new__(kind)
        vars(result).update(vars(model))
        vars(result).pop("anova", None)  # The history that `step` left belongs to the old call.
        result.request = replace(model.request, function=cls.kind, words=words)
        return result


def fit_or_formula(verb: str, given: Any, data: Any, caller: Caller) -> tuple[LeastSquares, str]:
    """The fit that a test was given, or its formula's fit to `data`; and its name in the call."""
    if isinstance(given, str):
        model = LeastSquares.from_request(*new_request("lm", given, data, {}, caller))
        return model, deparse(model.request.words["formula"])
    model = require(given, LeastSquares, verb)
    if data is not None:
        model = copy.copy(model)
        # Without its name, the fitted table can't take the place of this one.
        words = {name: node for name, node in model.request.words.items() if name != "data"}
        model.request = replace(model.request, data=as_table(data), words=words)
    return model, deparse(caller.words("formula", given, "<fit>"))
