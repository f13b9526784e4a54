"""What a model may be able to do. A verb asks for an ability, never for a class.

A model inherits the abilities that it has, and supplies their abstract members. R's quirks, such
as a default test, are attributes that it may override.
"""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection
from functools import cached_property
from math import log
from typing import Any, ClassVar, Self, TypeVar

import numpy as np
import pandas as pd

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import ModelError
from lmfit_r.core.estimates import Estimates
from lmfit_r.core.headings import Expression
from lmfit_r.design.columns import Design
from lmfit_r.design.frame import Frame, total_offset
from lmfit_r.design.model_frame import model_table
from lmfit_r.design.request import Request, original_data
from lmfit_r.language.scope import Scope
from lmfit_r.results.pandas_types import Vector, vector
from lmfit_r.results.unlabelled import data_table
from lmfit_r.solve.families import GAUSSIAN, Family
from lmfit_r.solve.matrix import ModelMatrix
from lmfit_r.solve.triangle import Solution
from lmfit_r.values.convert import ForeignTable
from lmfit_r.values.partitioned import PartitionedTable, needs_rows
from lmfit_r.values.vectors import Factor, Fitted, Value

RESIDUAL_TYPES = ("deviance", "pearson", "working", "response", "partial")


class Model(ABC):  # noqa: B024
    """Anything fitted."""

    kind: ClassVar[str] = "model"  # The function that fits it.
    needs: ClassVar[str] = "a fit"  # How a refusal names an ability.
    instead: ClassVar[str] = ""  # What a refusal of this kind of fit goes on to advise.

    @classmethod
    def partitioned(cls) -> Any:
        """The kind of fit that takes this one's place on a Dask DataFrame."""
        needs_rows()

    def fit_statistics(self) -> dict[str, float]:
        """The statistics of the whole fit, by the names of the broom package."""
        return {}


T = TypeVar("T")
Ability = TypeVar("Ability", bound=Model)


def require(fit: object, ability: type[Ability], verb: str) -> Ability:
    """A fit that was passed to `verb`, or the refusal that names what it lacks."""
    if isinstance(fit, ability):
        return fit
    if not isinstance(fit, Model):
        raise ModelError(f"`{verb}` takes a fit from lm, aov or glm, not a {type(fit).__name__}")
    refusal = f"`{verb}` needs {ability.needs}, and so makes no sense for a {fit.kind}"
    raise ModelError(f"{refusal}. {fit.instead}" if fit.instead else refusal)


class HasEstimates(Model):
    """It has estimates with a covariance."""

    needs = "estimates with a covariance"
    shows_aliased: ClassVar[bool] = True  # Whether an aliased coefficient gets a row of NA.

    @property
    @abstractmethod
    def estimates(self) -> Estimates:
        """The coefficients, with the degrees of freedom of their tests."""

    @property
    def wald_df(self) -> float:
        """The degrees of freedom that the lmtest and car packages give its Wald tests."""
        return self.estimates.df

    def confidence_limits(self, level: float, wanted: Collection[int] | None = None) -> Array:
        """The confidence limits of the estimated coefficients; of those `wanted`, at least."""
        return self.estimates.pointwise().limits(level)

    @property
    def rank(self) -> int:
        """The number of coefficients that were estimated."""
        return len(self.estimates.kept)

    @property
    def coefficients(self) -> Vector:
        """The estimates, NA where aliased."""
        return vector(self.estimates.padded(self.estimates.values), self.estimates.names)

    @property
    def coef(self) -> Vector:
        """Short for `coefficients`."""
        return self.coefficients


class HasLikelihood(Model):
    """It has a maximised likelihood."""

    needs = "a likelihood"

    @property
    @abstractmethod
    def log_likelihood(self) -> tuple[float, int]:
        """The maximised log-likelihood, and the number of parameters."""

    @property
    @abstractmethod
    def n(self) -> int:
        """The number of rows with some weight."""

    @property
    def likelihood_rows(self) -> int:
        """The number of rows that BIC counts."""
        return self.n

    def information_criterion(self, penalty: float) -> float:
        """Minus twice the log-likelihood, plus a penalty for each parameter (sigma is one)."""
        value, parameters = self.log_likelihood
        return float(penalty * parameters - 2 * value)

    def fit_statistics(self) -> dict[str, float]:
        aic, bic = (
            self.information_criterion(2),
            self.information_criterion(log(self.likelihood_rows)),
        )
        return {"logLik": self.log_likelihood[0], "AIC": aic, "BIC": bic, "nobs": self.n}


class HasDesign(HasEstimates, Fitted):
    """Its estimates multiply the columns of a formula, which can be coded for new data."""

    needs = "a formula with its columns"
    family: Family = GAUSSIAN

    def __init__(self, request: Request, frame: Frame, design: Design) -> None:
        self.request, self.frame, self.design = request, frame, design
        self.matrix = design.matrix(frame.values, frame.count)
        self.total_offset = total_offset(frame.values, design.terms)
        self.case_weights = frame.weights

    @cached_property
    def n(self) -> int:
        """The number of rows with some weight."""
        weights = self.case_weights
        return self.frame.count if weights is None else int(np.count_nonzero(weights))

    @property
    def eta(self) -> Array:
        """The linear predictor: X b plus the offset."""
        return self.estimates.times(self.matrix, self.total_offset)

    @property
    def response_label(self) -> str:
        """The response as the formula has it."""
        return self.design.terms.response or ""

    @property
    def df_residual(self) -> int:
        """The residual degrees of freedom."""
        return self.n - self.rank

    @property
    def assign(self) -> Vector:
        """The term of each coefficient, counting from 1; the intercept's is 0."""
        return vector(self.design.assign, self.design.names, named=False)

    @property
    def xlevels(self) -> dict[str, list[str]]:
        """The levels of each factor."""
        values, levels = self.frame.schema.values, self.design.levels
        return {x: list(own) for x, own in levels.items() if isinstance(values[x], Factor)}

    @property
    def na_action(self) -> Vector | None:
        """The incomplete rows: their labels, and their numbers counting from 1."""
        rows = self.frame.rows
        if rows.complete is None:
            return None
        place = rows.chosen
        dropped = np.setdiff1d(np.flatnonzero(place >= 0), rows.complete)
        return vector(dropped + 1, rows.source.take(place[dropped]))

    @property
    def call(self) -> Expression:
        """The call, as R would record it."""
        return Expression.of(self.request.call)

    @property
    def terms(self) -> list[str]:
        """The labels of the terms, in the order fitted."""
        return list(self.design.terms.labels)

    @property
    def data(self) -> pd.DataFrame | Any:
        """The table that was fitted, whatever has become of its variable."""
        table = original_data(self.request, self.frame)
        return table.source if isinstance(table, ForeignTable | PartitionedTable) else table

    @property
    def model(self) -> pd.DataFrame:
        """The variables, on the rows used."""
        return data_table(model_table(self.frame, self.design.terms))

    def reduced(self, task: Callable[[Any], T], merge: Callable[[list[T]], T], title: str) -> T:
        """What `task` finds in this fit's rows. In partitions, what it finds in each is merged."""
        return task(self)

    def straight_line(self) -> tuple[float, float]:
        intercept = self.design.terms.intercept
        values = self.estimates.padded(self.estimates.values, 0.0).tolist()
        straight = self.family.link == "identity"
        if len(values) - intercept > 1 or self.total_offset is not None or not straight:
            raise ModelError("this fit is not one straight line; `plot_fit` draws it")
        values = [*([] if intercept else [0.0]), *values, 0.0, 0.0]
        return values[0], values[1]

    def _line_variables(self) -> tuple[Value | None, Value]:
        terms, values = self.design.terms, self.frame.values
        x = values[terms.predictors[0]] if len(terms.predictors) == 1 else None
        return x, values[str(terms.response)]


class HasIndependentRows(HasDesign):
    """It ends in a weighted least-squares problem, with a residual and a leverage for each row."""

    needs = "a residual for each row"
    default_residuals: ClassVar[str] = "working"
    cluster_correction: ClassVar[str] = "HC0"  # The default of `vcovCL`.

    response: Array
    working_weights: Array | None
    solution: Solution
    tol: float
    converged = True

    @property
    @abstractmethod
    def mu(self) -> Array:
        """The fitted means."""

    @property
    @abstractmethod
    def dispersion(self) -> float:
        """The factor that turns the unscaled covariance into the covariance."""

    @abstractmethod
    def residuals_of(self, kind: str) -> Array:
        """Deviance, Pearson, working or response residuals."""

    @cached_property
    def estimates(self) -> Estimates:
        df = np.inf if self.family.fixed_dispersion else self.df_residual
        return Estimates.from_solution(self.design.names, self.solution, self.dispersion, df)

    @property
    def rank(self) -> int:
        return self.solution.rank

    @property
    def coefficients(self) -> Vector:
        # Not by way of `estimates`: a loop of fits should not pay for their covariances.
        return vector(self.solution.padded(self.solution.estimates), self.design.names)

    def for_plotting(self) -> tuple["HasIndependentRows", str]:
        """The fit with the rows that a plot shows, and a note if those are not all."""
        return self, ""

    @cached_property
    def pearson_squares(self) -> float:
        """The sum of the squared Pearson residuals."""
        errors = self.residuals_of("pearson")
        return float(errors @ errors)

    @cached_property
    def kept_matrix(self) -> ModelMatrix:
        """The columns that are not aliased."""
        complete = self.rank == self.matrix.width
        return self.matrix if complete else self.matrix.select(self.solution.kept)

    @property
    def residuals(self) -> Vector:
        """The residuals of the rows used; for a glm, the working residuals."""
        return vector(self.residuals_of("working"), self.frame.rows.labels)

    @property
    def fitted_values(self) -> Vector:
        """The fitted means of the rows used."""
        return vector(self.mu, self.frame.rows.labels)

    @property
    def weights(self) -> Vector | None:
        """The weights, or None; for a glm, the working weights."""
        weights, named = self.working_weights, self.kind == "glm"
        return None if weights is None else vector(weights, self.frame.rows.labels, named)

    @property
    def offset(self) -> Vector | None:
        """The total offset, or None."""
        offset = self.total_offset
        return None if offset is None else vector(offset, self.frame.rows.labels, False)

    @property
    def resid(self) -> Vector:
        """Short for `residuals`."""
        return self.residuals

    @property
    def fitted(self) -> Vector:
        """Short for `fitted_values`."""
        return self.fitted_values


class HasCall(Model):
    """It remembers its call, which can be changed and run again."""

    needs = "a call that can be run again"
    extra_arguments: ClassVar[tuple[str, ...]] = ()  # For `update`, beyond those that all share.
    request: Request
    frame: Frame

    @abstractmethod
    def from_request(self, request: Request, scope: Scope, strict: bool = True) -> Self:
        """The fit that a call asks for. Unless `strict`, spare contrasts are ignored."""


class HasSubmodels(HasDesign, HasLikelihood, HasCall):
    """It can be fitted again: on some of its columns, on more, or from a changed call."""

    needs = "a model that can be fitted again with other terms"

    @classmethod
    @abstractmethod
    def from_request(cls, request: Request, scope: Scope, strict: bool = True) -> Self:
        """The fit that a call asks for. Unless `strict`, spare contrasts are ignored."""

    @abstractmethod
    def refit(self, request: Request, frame: Frame, design: Design) -> Self:
        """The same kind of model with another design."""

    @property
    @abstractmethod
    def deviance(self) -> float:
        """The residual deviance: for a linear model, the weighted sum of squares."""

    @property
    @abstractmethod
    def dispersion(self) -> float:
        """What a change in deviance is divided by to be tested."""

    @abstractmethod
    def submodel(self, columns: Array) -> tuple[float, int]:
        """The deviance and rank of the fit on some of the columns."""

    def null_fit(self) -> tuple[float, int]:
        """The same for the intercept alone, or for no column."""
        return self.submodel(np.arange(int(self.design.terms.intercept)))

    def widened(self, added: ModelMatrix, frame: Frame | None = None) -> Self:
        """A copy with more columns, perhaps from a wider frame. It serves only to fit submodels."""
        wider = copy.copy(self)
        wider.matrix, wider.frame = self.matrix.beside(added), frame or self.frame
        return wider

    def score(self, smaller: "Array | HasSubmodels", columns: Array | None = None) -> float:
        """Rao's statistic for going from some columns, or another fit, to `columns` or to all."""
        raise ModelError("Rao's score test is for glm fits")

    def submodel_residuals(self, columns: Array) -> Array:
        """The Pearson residuals of a glm's fit on some of the columns."""
        raise ModelError("only a glm gives the residuals of a submodel")

    def step_criterion(self, scale: float, k: float) -> float:
        """The AIC that `step` uses."""
        return self.information_criterion(2) + (k - 2) * (self.frame.count - self.df_residual)

    def fit_statistics(self) -> dict[str, float]:
        statistics = super().fit_statistics()
        rest = {"deviance": self.deviance, "df.residual": self.df_residual}
        del statistics["nobs"]  # broom has it last.
        return statistics | rest | {"nobs": self.n}
