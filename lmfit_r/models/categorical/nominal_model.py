"""The numbers of a multinomial logit model: a set of coefficients for each category but one."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import FormulaError
from lmfit_r.base.labelled import Labelled
from lmfit_r.design.columns import Design
from lmfit_r.design.frame import Frame, total_offset
from lmfit_r.design.request import Request
from lmfit_r.models.categorical.base import CategoricalModel
from lmfit_r.models.categorical.outcome import nominal_outcome
from lmfit_r.results.pandas_types import Table, Vector, table, vector
from lmfit_r.solver.categorical.basis import orthonormal_basis
from lmfit_r.solver.categorical.multinomial import MultinomialLikelihood, log_probabilities
from lmfit_r.solver.exponential_families import LINKS, Link, Outcome
from lmfit_r.solver.matrix import ModelMatrix


class NominalModel(CategoricalModel):
    """The log odds of each category against the first are linear in the predictors."""

    kind = "multinom"
    plural_name = "Multinomial Models"
    extra_arguments = ("Hess", "maxit", "trace")
    offset_sign = 1.0

    def __init__(self, request: Request, frame: Frame, design: Design) -> None:
        self.response_factor, self.given_counts = nominal_outcome(request, frame)
        levels = self.response_factor.levels
        # R shows a factor with two levels as a logistic regression, with one set of numbers.
        self.is_binomial = len(levels) == 2 and self.given_counts is None
        if not design.names:
            raise FormulaError("`multinom` needs an intercept or a predictor")
        if len(levels) > 2 and total_offset(frame.values, design.terms) is not None:
            raise FormulaError(
                "an offset is only for an outcome with two categories: with more, it doesn't say "
                "which category it favours"
            )
        super().__init__(request, frame, design)

    @property
    def link(self) -> Link:
        return LINKS["logit"]

    @property
    def outcome(self) -> Outcome:
        return "nominal"

    @property
    def marginal_df(self) -> float:
        """The emmeans package takes the number of parameters for the degrees of freedom."""
        return self.rank

    @property
    def df_residual(self) -> int:
        return self.frame.count * (len(self.categories) - 1) - self.rank

    def observed_counts(self) -> Array:
        """A row for each category, with its count in each row of the data, before any weights."""
        if self.given_counts is not None:
            return self.given_counts
        return (self.response_factor.codes == np.arange(len(self.categories))[:, None]).astype(
            float
        )

    @cached_property
    def row_weights(self) -> Array:
        weights = np.ones(self.frame.count) if self.case_weights is None else self.case_weights
        return weights if self.given_counts is None else weights * self.given_counts.sum(axis=0)

    def likelihood_on(self, matrix: ModelMatrix) -> MultinomialLikelihood:
        counts = self.observed_counts()
        if self.case_weights is not None:
            counts = counts * self.case_weights
        basis = orthonormal_basis(matrix, self.row_weights)
        return MultinomialLikelihood(basis, counts, self.total_offset)

    def _parameter_count(self) -> int:
        return self.matrix.width * (len(self.categories) - 1)

    def _names_and_kept(self) -> tuple[Sequence[str], Array]:
        columns, kept = self.design.names, self.decomposition.kept
        if self.is_binomial:
            return columns, kept
        others = self.categories[1:]
        names = [f"{category}:{column}" for category in others for column in columns]
        firsts = len(columns) * np.arange(len(others))
        return names, (firsts[:, None] + kept).ravel()

    def by_category(self, of_kept: Array) -> Table | Vector:
        """A number for each estimate, with a row for each category but the baseline."""
        values = self.estimates.padded(of_kept)
        if self.is_binomial:
            return vector(values, self.design.names)
        rows = values.reshape(-1, self.matrix.width)
        return table(Labelled(self.categories[1:], self.design.names, rows))

    @property
    def coefficients(self) -> Table | Vector:  # type: ignore[override]
        """The log odds ratios against the baseline, NA where aliased."""
        return self.by_category(self.estimates.values)

    @property
    def equations(self) -> Array:
        count = self._parameter_count()
        return np.eye(count).reshape(-1, self.matrix.width, count)

    def probabilities(self, predictors: Array) -> Array:
        return np.exp(log_probabilities(predictors))

    def probability_slopes(self, predictors: Array) -> Array:
        probabilities = self.probabilities(predictors)
        is_same_category = np.eye(len(probabilities))[:, 1:, None]
        return probabilities[:, None] * (is_same_category - probabilities[1:])
