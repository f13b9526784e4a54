"""The ability of a model whose outcome is one of several categories."""

from abc import abstractmethod
from collections.abc import Sequence

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.core.abilities import HasDesign
from lmfit_r.solver.matrix import ModelMatrix


class HasCategories(HasDesign):
    """It gives each category of its outcome a probability, where other models give one mean.

    The probabilities depend on a linear predictor for each category but one. In every array here
    the categories or the linear predictors come first, and the rows of data after them.
    """

    needs = "an outcome with several categories"
    categories: Sequence[str]
    # Under separation, the direction in which the estimates run off, for each of their names.
    runaway: Array | None

    @property
    @abstractmethod
    def equations(self) -> Array:
        """How the estimates make each linear predictor: predictors by columns by estimates.

        `equations[k] @ estimates` multiplies the columns of the design.
        """

    @property
    @abstractmethod
    def offset_sign(self) -> float:
        """What multiplies an offset in each linear predictor."""

    @abstractmethod
    def probabilities(self, predictors: Array) -> Array:
        """The probability of each category, from the linear predictors."""

    @abstractmethod
    def probability_slopes(self, predictors: Array) -> Array:
        """The slope of each category's probability in each linear predictor."""

    def linear_predictors_of(self, matrix: ModelMatrix, offset: Array | None) -> Array:
        """The linear predictors of some rows of the design."""
        coefficients = self.equations @ self.estimates.padded(self.estimates.values, 0.0)
        predictors = np.array([matrix.times(equation) for equation in coefficients])
        if offset is not None:
            predictors += self.offset_sign * offset
        return predictors

    def probabilities_with_gradients(self, rows: Array, offset: Array) -> tuple[Array, Array]:
        """The probabilities at some rows of the design, and their slopes in each estimate."""
        multipliers = rows @ self.equations
        values = self.estimates.padded(self.estimates.values, 0.0)
        predictors = multipliers @ values + self.offset_sign * offset
        gradients = np.einsum("ckr,kre->cre", self.probability_slopes(predictors), multipliers)
        return self.probabilities(predictors), gradients
