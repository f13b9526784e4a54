"""A prediction for each row, with what the delta method needs to average it."""

from dataclasses import dataclass

import numpy as np

from lmfit_r.base import limits
from lmfit_r.base.arrays import Array
from lmfit_r.core.categories import HasCategories
from lmfit_r.solver.matrix import ModelMatrix


@dataclass(frozen=True, eq=False)
class RowPredictions:
    """One mean for each row."""

    matrix: ModelMatrix
    means: Array
    link_slopes: Array  # The derivative of each mean with respect to its linear predictor.

    def group_sums(self, groups: Array, count: int, weights: Array) -> tuple[Array, Array]:
        """The weighted sum in each of `count` groups, and its gradient in the coefficients."""
        sums = np.bincount(groups, weights * self.means, count)
        return sums, self.matrix.group_sums(groups, count, weights * self.link_slopes)


@dataclass(frozen=True, eq=False)
class CategoryPredictions:
    """The probability of each category in each row. The arrays are as in `HasCategories`."""

    matrix: ModelMatrix
    means: Array
    slopes: Array
    equations: Array

    @classmethod
    def of(
        cls, model: HasCategories, matrix: ModelMatrix, offset: Array | None
    ) -> "CategoryPredictions":
        """A model's predictions for some rows of its design."""
        count = len(model.categories)
        what = f"{matrix.rows:,} rows of {count:,} categories are to be averaged"
        cure = "Give a sample of the rows as `newdata`."
        limits.check(matrix.rows * count * (count - 1), limits.CATEGORICAL_CELLS, what, cure)
        predictors = model.linear_predictors_of(matrix, offset)
        slopes = model.probability_slopes(predictors)
        return cls(matrix, model.probabilities(predictors), slopes, model.equations)

    def group_sums(self, groups: Array, count: int, weights: Array) -> tuple[Array, Array]:
        """Each group's weighted sum and its gradient, for one category after another.

        The weights may differ among the categories, and then have a row for each.
        """
        sums, gradients = [], []
        weights = np.broadcast_to(weights, self.means.shape)
        for row_weights, probabilities, slopes in zip(weights, self.means, self.slopes):
            sums.append(np.bincount(groups, row_weights * probabilities, count))
            # A probability depends on the estimates through each of the linear predictors.
            parts = [
                self.matrix.group_sums(groups, count, row_weights * slope) @ equation
                for slope, equation in zip(slopes, self.equations)
            ]
            gradients.append(np.sum(parts, axis=0))
        return np.concatenate(sums), np.vstack(gradients)
