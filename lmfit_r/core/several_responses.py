"""The ability of a model to be seen as several responses of each subject."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.labelled import Labelled
from lmfit_r.core.abilities import HasFrame, Regression
from lmfit_r.design.columns import Design


@dataclass(frozen=True, eq=False)
class MultivariateFit:
    """Least-squares fits of several responses on one design, none of whose columns is aliased."""

    design: Design
    response_names: Sequence[str]
    coefficients: Array  # A column for each response.
    unscaled_covariance: Array
    error_products: Array  # The residual sums of squares and products.
    df: int
    # For each term within subjects, contrasts among the responses, if the model itself has any.
    within: dict[str, Labelled] | None = None

    def hypothesis_products(self, columns: Array) -> Array:
        """The sums of squares and products for the design's columns that a mask picks."""
        tested = self.coefficients[columns]
        covariance = self.unscaled_covariance[np.ix_(columns, columns)]
        return tested.T @ np.linalg.solve(covariance, tested)


class HasSeveralResponses(HasFrame):
    """Each subject has several responses, whose errors may have any covariance."""

    needs = "several responses for each subject"

    @abstractmethod
    def multivariate_fit(self) -> MultivariateFit:
        """The fit with a row for each subject, and a column for each response."""


class HasResponseFits(HasSeveralResponses):
    """Each response also has a fit of its own, with the same estimates and standard errors."""

    needs = "a fit for each of several responses"
    response_names: Sequence[str]  # As `cbind` gives them, and so blank for an expression.

    @property
    @abstractmethod
    def responses(self) -> Mapping[str, Regression]:
        """The fit of each response alone, on the same rows."""
