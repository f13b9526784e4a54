"""What every fitted model has, and the linear model."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, FormulaError
from lmfit_r.design.columns import Design
from lmfit_r.design.frame import Frame, check_text, total_offset
from lmfit_r.design.request import Request
from lmfit_r.solve.least_squares import least_squares
from lmfit_r.solve.matrix import ModelMatrix
from lmfit_r.solve.triangle import Solution, solve_columns
from lmfit_r.values.vectors import Factor, Value, array_of, type_name

RESIDUAL_TYPES = ("deviance", "pearson", "working", "response", "partial")


@dataclass(frozen=True, eq=False)
class Model(ABC):
    """A fit, seen as the weighted least-squares problem that it solves last."""

    request: Request
    frame: Frame
    design: Design
    matrix: ModelMatrix
    solution: Solution
    y: Array
    offset: Array | None
    weights: Array | None  # Prior weights.
    working_weights: Array | None
    tol: float

    usual_residuals: ClassVar[str] = "working"

    @property
    @abstractmethod
    def fitted(self) -> Array:
        """The fitted means."""

    @property
    @abstractmethod
    def linear_predictor(self) -> Array:
        """X b plus the offset."""

    @property
    @abstractmethod
    def deviance(self) -> float:
        """The residual deviance: for a linear model, the weighted sum of squares."""

    @property
    @abstractmethod
    def dispersion(self) -> float:
        """The factor that turns the unscaled covariance into the covariance."""

    @property
    @abstractmethod
    def log_likelihood(self) -> tuple[float, int]:
        """The maximised log-likelihood, and the number of parameters."""

    @abstractmethod
    def residuals(self, kind: str) -> Array:
        """Deviance, Pearson, working or response residuals."""

    @abstractmethod
    def submodel(self, columns: Array) -> tuple[float, int]:
        """The deviance and rank of the fit on some of the columns."""

    @abstractmethod
    def refit(self, request: Request, frame: Frame, design: Design) -> "Model":
        """The same kind of model with another design."""

    @property
    def fixed_dispersion(self) -> bool:
        """Whether the dispersion is known, so that tests use z and chi-squared."""
        return False

    @cached_property
    def nobs(self) -> int:
        """The rows with some weight."""
        return self.frame.count if self.weights is None else int(np.count_nonzero(self.weights))

    @property
    def rank(self) -> int:
        """The number of coefficients that were estimated."""
        return self.solution.rank

    @property
    def df_residual(self) -> int:
        """The residual degrees of freedom."""
        return self.nobs - self.rank

    @property
    def test_df(self) -> float:
        """The degrees of freedom of a coefficient's test: infinite for a z test."""
        return np.inf if self.fixed_dispersion else self.df_residual

    @property
    def estimates(self) -> Array:
        """The coefficients that are not aliased."""
        return self.solution.estimates

    @cached_property
    def kept_names(self) -> list[str]:
        """Their names."""
        return [self.design.names[column] for column in self.solution.kept.tolist()]

    @cached_property
    def kept_matrix(self) -> ModelMatrix:
        """Their columns."""
        complete = self.rank == self.matrix.width
        return self.matrix if complete else self.matrix.select(self.solution.kept)

    @property
    def covariance(self) -> Array:
        """Their covariance."""
        return self.dispersion * self.solution.unscaled_covariance

    @property
    def sigma(self) -> float:
        """The square root of the dispersion."""
        return float(np.sqrt(self.dispersion))

    @property
    def response_label(self) -> str:
        """The response as the formula has it."""
        return self.design.terms.response or ""


def response_of(request: Request, frame: Frame) -> tuple[str, Value]:
    """The response's label and value."""
    label = request.terms.response
    if label is None:
        raise FormulaError("the formula has no response; write it left of `~`, as in `y ~ x`")
    value = frame.values[label]
    if isinstance(value, Factor):
        check_text(label, value, frame.rows)
    return label, value


def numeric_response(label: str, value: Value) -> Array:
    """A response that must be one column of numbers."""
    if isinstance(value, Factor):
        raise DataError(
            f"the response `{label}` is {type_name(value)}, not numbers; "
            "for two categories use `glm(..., family=binomial)`"
        )
    y = array_of(value)
    if y.ndim == 2 and y.shape[1] > 1:
        raise FormulaError(f"several responses (`{label}`) are not supported; fit one at a time")
    return y.ravel()


@dataclass(frozen=True, eq=False)
class LinearModel(Model):
    """A least-squares fit."""

    @cached_property
    def errors(self) -> Array:
        """The response less its fitted values."""
        errors = self.solution.residuals
        if errors is None:
            errors = self.matrix.times(-self.solution.coefficients)
            errors += self.y if self.offset is None else self.y - self.offset
        if not self.df_residual:
            errors = errors * (0 if self.weights is None else self.weights == 0) + 0.0
        return errors

    @cached_property
    def fitted(self) -> Array:
        return self.y - self.errors

    @property
    def linear_predictor(self) -> Array:
        return self.fitted

    @property
    def deviance(self) -> float:
        return self.solution.rss if self.df_residual else 0.0

    @property
    def dispersion(self) -> float:
        return self.deviance / self.df_residual if self.df_residual else np.nan

    @property
    def log_likelihood(self) -> tuple[float, int]:
        count = self.nobs
        logs = 0.0 if self.weights is None else np.log(self.weights[self.weights > 0]).sum()
        with np.errstate(divide="ignore"):
            value = (logs - count * (np.log(2 * np.pi * self.deviance / count) + 1)) / 2
        return float(value), self.rank + 1

    def residuals(self, kind: str) -> Array:
        if self.weights is None or kind in ("working", "response"):
            return self.errors
        return self.errors * np.sqrt(self.weights)

    def submodel(self, columns: Array) -> tuple[float, int]:
        solution = solve_columns(self.solution.root, columns, self.tol)
        return solution.rss, solution.rank

    def refit(self, request: Request, frame: Frame, design: Design) -> "LinearModel":
        return fit_linear(request, frame, design, self.tol)


def fit_linear(request: Request, frame: Frame, design: Design, tol: float) -> LinearModel:
    """Fit by least squares."""
    y, weights = numeric_response(*response_of(request, frame)), frame.weights
    offset = total_offset(frame.values, design.terms)
    matrix = design.matrix(frame.values, frame.count)
    solution = least_squares(matrix, y if offset is None else y - offset, weights, tol)
    if not np.isfinite(solution.estimates).all():
        raise DataError("the model's columns overflow the range of numbers; rescale the variables")
    return LinearModel(request, frame, design, matrix, solution, y, offset, weights, weights, tol)
