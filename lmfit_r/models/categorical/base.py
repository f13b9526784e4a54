"""What `polr` and `multinom` share: the search for the maximum, submodels and predictions."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import compress
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd

from lmfit_r.base import limits
from lmfit_r.base.arguments import choose
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import listed, warn
from lmfit_r.base.labelled import Labelled
from lmfit_r.core.abilities import HasSubmodels
from lmfit_r.core.categories import HasCategories
from lmfit_r.core.estimates import Estimates, NullSpace
from lmfit_r.core.least_squares_fit import positive_argument
from lmfit_r.design.columns import Design
from lmfit_r.design.frame import Frame, Rows
from lmfit_r.design.request import Request, prepare
from lmfit_r.language.scope import Scope
from lmfit_r.models.categorical.outcome import as_categorical
from lmfit_r.models.fit import Fit
from lmfit_r.results.pandas_types import Table, Vector, square, table, vector
from lmfit_r.solver.categorical.cumulative import CumulativeLikelihood
from lmfit_r.solver.categorical.multinomial import MultinomialLikelihood
from lmfit_r.solver.categorical.newton import MOST_ITERATIONS, inverse_root, is_separated, maximise
from lmfit_r.solver.matrix import ModelMatrix
from lmfit_r.values.dask_rows import PartitionedTable, is_dask_table, needs_rows
from lmfit_r.values.matching import is_unlabelled
from lmfit_r.values.vectors import Factor
from lmfit_r.verbs.prediction import rows_to_predict


class CategoricalModel(Fit, HasCategories, HasSubmodels):
    """A model of several categories, fitted by maximum likelihood. Its weights count cases."""

    instead = "`plot` draws its probabilities, and `avg_comparisons` says how they change"
    term_tests = ("LR",)
    hypothesis_test = "Chisq"
    lists_deviance = False
    plural_name: str  # What R's `anova` calls several of these fits.
    response_factor: Factor

    def __init__(self, request: Request, frame: Frame, design: Design) -> None:
        super().__init__(request, frame, design)
        self.categories = self.response_factor.levels
        count = self._parameter_count()
        what = f"the model has {count:,} parameters for {len(self.categories):,} categories"
        limits.check(count, limits.COLUMNS, what, "Is the response a measurement or an ID?")
        likelihood = self.likelihood_on(self.matrix)
        self.decomposition = likelihood.basis.solution
        self.to_estimates = likelihood.to_estimates()
        self.most_iterations = int(positive_argument(request, "maxit", MOST_ITERATIONS, Integral))
        self.maximum = maximise(likelihood, self._start(likelihood), self.most_iterations)
        self.converged = self.maximum.converged
        self.runaway = None
        if is_separated(likelihood, self.maximum):
            self.runaway = self.estimates.padded(self.to_estimates @ self.maximum.last_step, 0.0)
        self._warn_of_trouble()

    @classmethod
    def from_request(cls, request: Request, scope: Scope, strict: bool = True) -> Self:
        if isinstance(request.data, PartitionedTable):
            needs_rows()
        return cls(request, *prepare(request, scope, strict))

    def refit(self, request: Request, frame: Frame, design: Design) -> Self:
        return type(self)(request, frame, design)

    @abstractmethod
    def likelihood_on(self, matrix: ModelMatrix) -> CumulativeLikelihood | MultinomialLikelihood:
        """The likelihood of the response with these columns."""

    @abstractmethod
    def _parameter_count(self) -> int:
        """The number of parameters, with any that are aliased."""

    @abstractmethod
    def _names_and_kept(self) -> tuple[Sequence[str], Array]:
        """The names of the parameters, and the places of those that are not aliased."""

    def _start(self, likelihood: CumulativeLikelihood | MultinomialLikelihood) -> Array:
        return likelihood.start()

    def _warn_of_trouble(self) -> None:
        if self.decomposition.rank < self.matrix.width:
            kept = set(self.decomposition.kept.tolist())
            aliased = [name for place, name in enumerate(self.design.names) if place not in kept]
            warn(f"design appears to be rank-deficient, so dropping {listed(aliased)}")
        if self.runaway is not None:
            names = list(compress(self.estimates.kept_names, self.is_infinite))
            warn(
                "the data show separation: the predictors rule out a category for some rows, so "
                f"there is no finite estimate of {listed(names)}. Those numbers and their standard "
                "errors mean nothing. Merge rare categories or levels, or drop a predictor"
            )
        elif not self.converged:
            warn(
                f"`{self.kind}` didn't converge in {self.most_iterations} iterations. Raise "
                "`maxit`, or look for predictors that separate the categories"
            )

    @cached_property
    def estimates(self) -> Estimates:
        names, kept = self._names_and_kept()
        values = self.to_estimates @ self.maximum.parameters
        factor = self.to_estimates @ inverse_root(self.maximum.information)
        estimates = Estimates(names, kept, values, np.inf, factor)
        if len(kept) == len(names):
            return estimates
        # The data know the estimates only through the linear predictors of the fitted rows.
        root = (self.decomposition.root[:, :-1] @ self.equations).reshape(-1, len(names))
        stacked = replace(self.decomposition, root=np.c_[root, np.zeros(len(root))], kept=kept)
        return replace(estimates, null_space=NullSpace(stacked))

    @property
    def is_infinite(self) -> Array:
        """For each estimate that is not aliased, whether separation leaves it no finite value."""
        if self.runaway is None:
            return np.zeros(self.rank, bool)
        return np.abs(self.runaway[self.estimates.kept]) > 1e-3 * np.abs(self.estimates.values)

    @property
    def rank(self) -> int:
        return len(self.maximum.parameters)

    @property
    def log_likelihood(self) -> tuple[float, int]:
        return -self.maximum.deviance / 2, self.rank

    @property
    @abstractmethod
    def row_weights(self) -> Array:
        """The number of cases that each row stands for."""

    @property
    def likelihood_rows(self) -> Any:
        """The number of cases. It is a whole number unless the weights are not."""
        total = float(self.row_weights.sum())
        return int(total) if total.is_integer() else total

    def submodel(self, columns: Array) -> tuple[float, int]:
        likelihood = self.likelihood_on(self.matrix.select(np.sort(columns)))
        maximum = maximise(likelihood, likelihood.start(), self.most_iterations)
        if not maximum.converged and self.runaway is None:
            warn(f"a `{self.kind}` fit with other terms didn't converge, so its test is doubtful")
        return maximum.deviance, len(maximum.parameters)

    def _probabilities_of(self, matrix: ModelMatrix, offset: Array | None) -> Array:
        """The probabilities of a design's rows, with a column for each category."""
        return self.probabilities(self.linear_predictors_of(matrix, offset)).T

    def _probability_table(self, labels: pd.Index, probabilities: Array) -> Table:
        return table(Labelled(labels, self.categories, probabilities))

    def _predicted_probabilities(self, rows: Rows, probabilities: Array) -> Table | Vector:
        padded, labels = rows.pad(probabilities)
        if len(padded) == 1:  # R drops a lone row to a vector.
            return vector(padded[0], self.categories)
        return self._probability_table(labels, padded)

    def predict(self, newdata: Any = None, type: str = "class") -> Any:  # type: ignore[override]
        """The likeliest category of each row; or with `type="probs"`, the probability of each."""
        kind = choose("type", type, ("class", "probs"))
        if is_dask_table(newdata):
            needs_rows()
        new = rows_to_predict(self, newdata)
        if newdata is not None and self.decomposition.rank < self.matrix.width:
            doubtful = NullSpace(self.decomposition).touches(new.matrix)
            if doubtful.any():
                rows = new.rows.name(doubtful)
                warn(f"prediction from a rank-deficient fit: the data say nothing about new {rows}")
        probabilities = self._probabilities_of(new.matrix, new.offset)
        if kind == "probs":
            return self._predicted_probabilities(new.rows, probabilities)
        likeliest = np.where(np.isnan(probabilities[:, 0]), -1, probabilities.argmax(axis=1))
        codes, labels = new.rows.pad(likeliest, fill=-1)
        classes = as_categorical(self.response_factor, codes)
        return classes if is_unlabelled(labels) else pd.Series(classes, labels.copy())

    def get_fitted(self) -> Table:  # type: ignore[override]
        """The probabilities, with a row of NA for each incomplete row under `na.exclude`."""
        padded, labels = self.frame.rows.pad(self._probabilities_of(self.matrix, self.total_offset))
        return self._probability_table(labels, padded)

    @property
    def fitted_values(self) -> Table:
        """The probabilities of the rows used."""
        probabilities = self._probabilities_of(self.matrix, self.total_offset)
        return self._probability_table(self.frame.rows.labels, probabilities)

    @property
    def lev(self) -> list[str]:
        """The categories."""
        return list(self.categories)

    @property
    def edf(self) -> int:
        """The number of parameters."""
        return self.rank

    @property
    def convergence(self) -> int:
        """0 if the fit converged, and 1 if not."""
        return 0 if self.converged else 1

    @property
    def Hessian(self) -> Table:
        """The observed information: the inverse of `vcov`."""
        to_parameters = np.linalg.inv(self.to_estimates)
        information = to_parameters.T @ self.maximum.information @ to_parameters
        return square(self.estimates.kept_names, information)

    def trouble_lines(self) -> list[str]:
        """What a listing must say of a fit that can't be taken at face value."""
        if self.runaway is not None:
            return ["Warning: the data show separation, so some estimates are not finite"]
        if not self.converged:
            return ["Warning: did not converge as iteration limit reached"]
        return []
