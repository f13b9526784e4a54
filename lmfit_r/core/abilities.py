"""What a model may be able to do. A verb asks for an ability, never for a class.

A model inherits the abilities that are true of it, and supplies their abstract members. Each
docstring says what the ability promises. R's quirks, such as a default test, are members that a
model may override. docs/development.md says which abilities to claim.
"""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from math import log
from typing import Any, ClassVar, Self, TypeVar

import numpy as np
import pandas as pd

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import ModelError, listed
from lmfit_r.core.estimates import DfMethod, Estimates
from lmfit_r.core.headings import Expression
from lmfit_r.design.columns import Design
from lmfit_r.design.frame import Frame, total_offset
from lmfit_r.design.model_frame import model_table
from lmfit_r.design.request import Request, original_data
from lmfit_r.language.scope import Scope
from lmfit_r.results.pandas_types import Vector, vector
from lmfit_r.results.unlabelled import data_table
from lmfit_r.solver.exponential_families import LINKS, Family, Link, Outcome
from lmfit_r.solver.matrix import ModelMatrix
from lmfit_r.solver.triangle import Solution
from lmfit_r.values.dask_rows import PartitionedTable
from lmfit_r.values.foreign_tables import ForeignTable
from lmfit_r.values.vectors import Factor, Fitted, Value


class Model(ABC):  # noqa: B024
    """Anything fitted."""

    kind: ClassVar[str] = "model"  # What messages call it: usually the function that fits it.
    needs: ClassVar[str] = "a fit"  # How a refusal describes an ability.
    instead: ClassVar[str] = ""  # The advice that follows a refusal of this kind of fit.
    converged = True

    def fit_statistics(self) -> dict[str, float]:
        """The statistics of the whole fit, by the names of the broom package."""
        return {}


Result = TypeVar("Result")
Ability = TypeVar("Ability", bound=Model)


def unavailable(model: Model, verb: str, needs: str) -> ModelError:
    """The error for a verb that needs something which we don't have for this kind of model."""
    refusal = f"`{verb}` is not available for this {model.kind}: it needs {needs}"
    return ModelError(f"{refusal}. {model.instead}" if model.instead else refusal)


def require(fit: object, ability: type[Ability], verb: str) -> Ability:
    """The fit that was passed to `verb`, if it has the ability. Otherwise, say what it lacks."""
    if isinstance(fit, ability):
        return fit
    if not isinstance(fit, Model):
        raise ModelError(f"`{verb}` takes a fit, such as one from `lm`, not a {type(fit).__name__}")
    raise unavailable(fit, verb, ability.needs)


class HasEstimates(Model):
    """It has named estimates with a covariance, from which Wald tests follow."""

    needs = "estimates with a covariance"
    shows_aliased: ClassVar[bool] = True  # Whether an aliased coefficient gets a row of NA.
    shows_residual_df: ClassVar[bool] = True  # Whether car's `linearHypothesis` finds any.
    has_profile_limits: ClassVar[bool] = False  # Whether `confidence_limits` are from a profile.

    @property
    @abstractmethod
    def estimates(self) -> Estimates:
        """All that `vcov` covers, with the degrees of freedom of their tests."""

    @property
    def cut_points(self) -> Sequence[str]:
        """The names of any cut points, which come last. R doesn't count them as coefficients."""
        return ()

    @property
    def wald_df(self) -> float:
        """The degrees of freedom that the lmtest and car packages give its Wald tests."""
        return self.estimates.df

    @property
    def hypothesis_test(self) -> str:
        """The test that `linearHypothesis` makes by default."""
        return "Chisq" if self.wald_df == np.inf else "F"

    def confidence_limits(self, level: float, wanted: Collection[int] | None = None) -> Array:
        """A row of limits for each estimate that is not aliased. The default is Wald's.

        `wanted` holds places in `estimates.names`. A model whose limits are costly may leave the
        other rows NA.
        """
        return self.estimates.pointwise().limits(level)

    @property
    def rank(self) -> int:
        """The number of estimates that are not aliased."""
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
    """It has a maximised likelihood, from which AIC and likelihood-ratio tests follow."""

    needs = "a likelihood"

    @property
    @abstractmethod
    def log_likelihood(self) -> tuple[float, int]:
        """The maximised log-likelihood, and the number of all its parameters, variances too."""

    @property
    @abstractmethod
    def n(self) -> int:
        """The number of rows with some weight."""

    @property
    def likelihood_rows(self) -> int:
        """The number of rows that BIC counts."""
        return self.n

    @property
    def likelihood_name(self) -> str:
        """The sort of likelihood. Only fits of the same sort are tested against each other."""
        return self.kind

    def check_comparable(self, other: "HasLikelihood") -> None:
        """Refuse a fit that can't be tested against this one. `anova` itself checks the rows.

        A model with a further condition adds it here: REML fits need the same fixed effects.
        """
        if other.likelihood_name != self.likelihood_name:
            raise ModelError(
                f"the models are of different kinds or families ({self.likelihood_name} and "
                f"{other.likelihood_name}), and can't be compared"
            )

    def information_criterion(self, penalty: float) -> float:
        """Minus twice the log-likelihood, plus a penalty for each parameter."""
        log_likelihood, parameters = self.log_likelihood
        return float(penalty * parameters - 2 * log_likelihood)

    def fit_statistics(self) -> dict[str, float]:
        return {
            "logLik": self.log_likelihood[0],
            "AIC": self.information_criterion(2),
            "BIC": self.information_criterion(log(self.likelihood_rows)),
            "nobs": self.n,
        }


class HasDeviance(Model):
    """It has the measure of misfit that R's `deviance` gives."""

    needs = "a deviance"

    @property
    @abstractmethod
    def deviance(self) -> float:
        """The residual deviance: for least squares, the weighted sum of squares."""


class HasFrame(Model):
    """It was fitted to the rows of a model frame, and remembers the call that asked for it."""

    needs = "a formula and its data"
    request: Request
    frame: Frame

    @property
    def call(self) -> Expression:
        """The call, as R would record it."""
        return Expression.of(self.request.call)

    @property
    def response_label(self) -> str:
        """The response as the formula has it."""
        return self.request.terms.response or ""

    @property
    def na_action(self) -> Vector | None:
        """The incomplete rows: their labels, and their numbers counting from 1."""
        rows = self.frame.rows
        if rows.complete is None:
            return None
        chosen = rows.chosen
        dropped = np.setdiff1d(np.flatnonzero(chosen >= 0), rows.complete)
        return vector(dropped + 1, rows.source.take(chosen[dropped]))

    @property
    def data(self) -> pd.DataFrame | Any:
        """The table that was fitted, whatever has become of its variable."""
        table = original_data(self.request, self.frame)
        return table.source if isinstance(table, ForeignTable | PartitionedTable) else table

    @property
    def model(self) -> pd.DataFrame:
        """The variables, on the rows used."""
        return data_table(model_table(self.frame, self.request.terms))


class HasCall(HasFrame):
    """Its call can be changed and run again."""

    needs = "a call that can be run again"
    extra_arguments: ClassVar[tuple[str, ...]] = ()  # For `update`, beyond those that all share.

    @abstractmethod
    def from_request(self, request: Request, scope: Scope, strict: bool = True) -> Self:
        """The fit that a call asks for. Unless `strict`, spare contrasts are ignored."""


class HasDesign(HasEstimates, HasFrame, Fitted):
    """Some of its estimates multiply the columns of a formula, to give one linear predictor.

    The columns can be coded for new data. A verb that multiplies them, or that finds a term's
    coefficients by their columns, must use `design_estimates` and never `estimates`.
    """

    needs = "a formula with its columns"
    # The tests that `Anova` offers. The first is its default.
    term_tests: ClassVar[tuple[str, ...]] = ("Chisq",)

    def __init__(self, request: Request, frame: Frame, design: Design) -> None:
        self.request = request
        self.frame = frame
        self.design = design
        self.matrix = design.matrix(frame.values, frame.count)
        self.total_offset = total_offset(frame.values, design.terms)
        self.case_weights = frame.weights

    @property
    def link(self) -> Link:
        """The link between the mean and the linear predictor."""
        return LINKS["identity"]

    @property
    def outcome(self) -> Outcome:
        """What sort of thing the response is, which decides how effects are worded."""
        return "continuous"

    def design_part(self, estimates: Estimates) -> Estimates:
        """Those of its estimates that multiply the design, in the order of the design's columns.

        They are found by name. `estimates` are the model's own, perhaps with another covariance.
        A model in which a column has no estimate of its name, as the intercept has none beside
        cut points, overrides this to say what multiplies that column.
        """
        columns = self.design.names
        if estimates.names is columns or list(estimates.names) == list(columns):
            return estimates
        unmatched = [name for name in columns if list(estimates.names).count(name) != 1]
        if unmatched:
            raise ModelError(
                f"what you asked for is not available for this {self.kind}: it needs one "
                f"estimate for each column of the formula, and has none for {listed(unmatched)}"
            )
        return estimates.select(columns)

    @property
    def design_estimates(self) -> Estimates:
        """The estimates that multiply the design, with the model's own covariance."""
        return self.design_part(self.estimates)

    @property
    def marginal_df(self) -> float:
        """The degrees of freedom that the emmeans package gives its means."""
        return self.estimates.df

    @property
    def marginal_df_name(self) -> str:
        """The name that emmeans prints for the source of those degrees of freedom, if any."""
        return ""

    @property
    def marginal_df_method(self) -> DfMethod | None:
        """What gives each mean its own degrees of freedom, in place of `marginal_df`."""
        return None

    @cached_property
    def n(self) -> int:
        """The number of rows with some weight."""
        weights = self.case_weights
        return self.frame.count if weights is None else int(np.count_nonzero(weights))

    @property
    def eta(self) -> Array:
        """The linear predictor: X b plus the offset."""
        return self.design_estimates.times(self.matrix, self.total_offset)

    @property
    def df_residual(self) -> int:
        """The residual degrees of freedom."""
        return self.n - self.rank

    @property
    def comparison_df(self) -> int:
        """Those that lmtest's `waldtest` shows, and uses for F."""
        return self.df_residual

    @property
    def assign(self) -> Vector:
        """The term of each column, counting from 1; the intercept's is 0."""
        return vector(self.design.assign, self.design.names, named=False)

    @property
    def xlevels(self) -> dict[str, list[str]]:
        """The levels of each factor."""
        values = self.frame.schema.values
        return {
            label: list(levels)
            for label, levels in self.design.levels.items()
            if isinstance(values[label], Factor)
        }

    @property
    def terms(self) -> list[str]:
        """The labels of the terms, in the order fitted."""
        return list(self.design.terms.labels)

    def reduced(
        self, task: Callable[[Any], Result], merge: Callable[[list[Result]], Result], title: str
    ) -> Result:
        """What `task` finds in this fit's rows. In partitions, what it finds in each is merged."""
        return task(self)

    def straight_line(self) -> tuple[float, float]:
        """The intercept and the slope, for `abline`."""
        estimates = self.design_estimates
        values = estimates.padded(estimates.values, 0.0).tolist()
        intercept = values.pop(0) if self.design.terms.intercept else 0.0
        if len(values) > 1 or self.total_offset is not None or self.link.name != "identity":
            raise ModelError("this fit is not one straight line; `plot_fit` draws it")
        return intercept, values[0] if values else 0.0

    def _line_variables(self) -> tuple[Value | None, Value]:
        terms, values = self.design.terms, self.frame.values
        x = values[terms.predictors[0]] if len(terms.predictors) == 1 else None
        return x, values[str(terms.response)]


class HasFamily(HasDesign):
    """Its response follows one of `glm`'s families, which gives the link and the outcome."""

    needs = "a family, as a glm has"
    family: Family

    @property
    def link(self) -> Link:
        return self.family.functions

    @property
    def outcome(self) -> Outcome:
        return self.family.distribution.outcome


class HasResiduals(HasFrame):
    """It has a fitted mean and a residual for each row. The rows need not be independent."""

    needs = "a residual for each row"
    residual_types: ClassVar[tuple[str, ...]] = ("deviance", "pearson", "working", "response")
    default_residuals: ClassVar[str] = "working"
    names_rows: ClassVar[bool] = True  # Whether R prints row labels over its residuals.

    response: Array
    case_weights: Array | None = None

    @property
    @abstractmethod
    def mu(self) -> Array:
        """The fitted means."""

    @property
    @abstractmethod
    def dispersion(self) -> float:
        """The square of `sigma`: the variance of a Pearson residual."""

    def residuals_of(self, kind: str) -> Array:
        """The residuals of one of the `residual_types`.

        By default, Pearson and deviance residuals are times the square roots of the weights.
        """
        residuals = self.response - self.mu
        if self.case_weights is None or kind in ("working", "response"):
            return residuals
        return residuals * np.sqrt(self.case_weights)

    @property
    def residuals(self) -> Vector:
        """The residuals of the rows used; for a glm, the working residuals."""
        return vector(self.residuals_of("working"), self.frame.rows.labels)

    @property
    def fitted_values(self) -> Vector:
        """The fitted means of the rows used."""
        return vector(self.mu, self.frame.rows.labels)

    @property
    def resid(self) -> Vector:
        """Short for `residuals`."""
        return self.residuals

    @property
    def fitted(self) -> Vector:
        """Short for `fitted_values`."""
        return self.fitted_values


class Regression(HasDesign, HasResiduals):
    """The linear predictor, through the link, is the mean of a numeric response.

    So the fit can be drawn over its data, written as an equation, and told in sentences.
    """

    needs = "a mean that is linear in the coefficients, apart from a link"

    # Whether the coefficients say how the mean varies in the data. With instruments they don't.
    estimates_associations: ClassVar[bool] = True

    def cautions(self) -> list[str]:
        """Sentences that a reader needs, to understand this kind of fit's estimates."""
        return []

    def for_plotting(self) -> tuple[Self, str]:
        """The fit with the rows that a plot shows, and a note if those are not all."""
        return self, ""

    @property
    def offset(self) -> Vector | None:
        """The total offset, or None."""
        if self.total_offset is None:
            return None
        return vector(self.total_offset, self.frame.rows.labels, named=False)


class HasSandwich(Regression):
    """Its estimates make a sum of independent rows' scores zero, so robust covariances follow.

    A row's score is its working weight, times its working residual, times its row of `kept_matrix`.
    `solution` is the least-squares problem on that matrix, which gives the sandwich its bread.
    """

    needs = "independent rows, each with a score"
    cluster_correction: ClassVar[str] = "HC0"  # The default of `vcovCL`.

    working_weights: Array | None
    solution: Solution
    tol: float

    @cached_property
    def estimates(self) -> Estimates:
        return Estimates.from_solution(
            self.design.names, self.solution, self.dispersion, self.dispersion_df
        )

    @property
    def dispersion_df(self) -> float:
        """The degrees of freedom of the dispersion: infinite if it is known."""
        return self.df_residual

    @property
    def rank(self) -> int:
        return self.solution.rank

    @property
    def coefficients(self) -> Vector:
        # Not by way of `estimates`: a loop of fits should not pay for their covariances.
        return vector(self.solution.padded(self.solution.estimates), self.design.names)

    @cached_property
    def kept_matrix(self) -> ModelMatrix:
        """The columns that are not aliased."""
        if self.rank == self.matrix.width:
            return self.matrix
        return self.matrix.select(self.solution.kept)

    def leverages(self) -> Array:
        """The diagonal of the hat matrix; 0 for a row of zero weight."""
        hat = self.matrix.squared_lengths(self.solution.padded(self.solution.inverse, 0.0))
        if self.working_weights is not None:
            hat *= self.working_weights
        hat[hat > 1 - 1e-12] = 1.0  # Rounding must not hide a row that is fitted exactly.
        return hat


class HasIndependentRows(HasSandwich):
    """Its rows are independent, and its estimates solve a weighted least-squares problem on them.

    The covariance is `dispersion` times the inverse of X'WX. Measures of influence and the
    resampling of rows rest on this, so a model with correlated errors must not claim it.
    """

    needs = "independent rows in a weighted least-squares problem"
    # Whether a fit to reweighted rows needs nothing but least squares, or IRLS with the same
    # family. Resamples are then solved many at a time, and otherwise each is fitted afresh.
    refits_by_reweighting: ClassVar[bool] = False

    @property
    def outlier_df(self) -> float:
        """The degrees of freedom on which car tests a studentized residual."""
        return np.inf if isinstance(self, HasFamily) else self.df_residual - 1

    @cached_property
    def pearson_squares(self) -> float:
        """The sum of the squared Pearson residuals."""
        residuals = self.residuals_of("pearson")
        return float(residuals @ residuals)

    @property
    def weights(self) -> Vector | None:
        """The weights, or None; for a glm, the working weights, which R names."""
        if self.working_weights is None:
            return None
        return vector(self.working_weights, self.frame.rows.labels, isinstance(self, HasFamily))


class HasSubmodels(HasDesign, HasLikelihood, HasDeviance, HasCall):
    """It can be fitted to the same rows on some of its columns, or on more.

    The fits are compared by their deviances. By default a deviance is minus twice the maximised
    log-likelihood, so that the difference of two is a likelihood-ratio statistic. A model whose
    deviance is on another scale overrides `deviance_scale` and `misfit`.
    """

    needs = "a model that can be fitted again with other terms"
    term_tests: ClassVar[tuple[str, ...]] = ("LR", "Wald")
    lists_deviance: ClassVar[bool] = True  # Whether R's `drop1` and `step` show it beside the AIC.
    # Whether its submodels keep the whole's estimate of a shape, as those of `glm_nb` keep theta.
    submodels_share_shape: ClassVar[bool] = False

    @classmethod
    @abstractmethod
    def from_request(cls, request: Request, scope: Scope, strict: bool = True) -> Self:
        """The fit that a call asks for. Unless `strict`, spare contrasts are ignored."""

    @abstractmethod
    def refit(self, request: Request, frame: Frame, design: Design) -> Self:
        """The same kind of model with another design."""

    @abstractmethod
    def submodel(self, columns: Array) -> tuple[float, int]:
        """The `deviance` and the `rank` of the fit on some of the columns of `matrix`.

        Where such deviances can't be compared, as under REML, it raises a `ModelError`.
        """

    @property
    def deviance(self) -> float:
        """The residual deviance: for a linear model, the weighted sum of squares."""
        return -2 * self.log_likelihood[0]

    @property
    def deviance_scale(self) -> float:
        """What a change in deviance is divided by to be tested."""
        return 1.0

    @property
    def deviance_scale_df(self) -> float:
        """The degrees of freedom of that scale: infinite if it is known."""
        return np.inf

    def misfit(self, deviances: Array, scale: float) -> Array:
        """Minus twice the log-likelihoods of submodels, up to a constant that all share.

        A positive `scale` is a dispersion that the user gave.
        """
        return deviances / (scale or self.deviance_scale)

    def null_fit(self) -> tuple[float, int]:
        """The deviance and the rank with the intercept alone, or with no column."""
        return self.submodel(np.arange(int(self.design.terms.intercept)))

    def widened(self, added: ModelMatrix, frame: Frame | None = None) -> Self:
        """A copy with more columns, perhaps from a wider frame. It serves only to fit submodels."""
        wider = copy.copy(self)
        wider.matrix = self.matrix.beside(added)
        wider.frame = frame or self.frame
        return wider

    @property
    def equivalent_df(self) -> int:
        """The number of parameters that `step` penalises."""
        return self.log_likelihood[1]

    def step_criterion(self, scale: float, k: float) -> float:
        """The AIC that `step` uses, with a penalty of `k` for each parameter."""
        return self.information_criterion(2) + (k - 2) * self.equivalent_df

    def fit_statistics(self) -> dict[str, float]:
        statistics = super().fit_statistics()
        statistics["deviance"] = self.deviance
        statistics["df.residual"] = self.df_residual
        statistics["nobs"] = statistics.pop("nobs")  # broom has it last.
        return statistics
