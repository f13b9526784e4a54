"""The ability of a model whose mean is a curve in its predictors, with no columns behind it."""

from abc import abstractmethod
from collections.abc import Mapping

from lmfit_r.base.arrays import Array
from lmfit_r.core.abilities import HasResiduals
from lmfit_r.core.estimates import Pointwise
from lmfit_r.language.tree import Node
from lmfit_r.values.vectors import Value


class HasCurve(HasResiduals):
    """Its mean can be found, with a standard error, at any values of its predictors.

    The errors about the curve are independent, with a variance of `dispersion` over the weight.
    """

    needs = "a fitted curve"

    @property
    @abstractmethod
    def predictors(self) -> dict[str, Node]:
        """The variables of the frame on which the mean depends, by label."""

    @abstractmethod
    def means_at(self, values: Mapping[str, Value], count: int) -> Array:
        """The mean in each of `count` rows, from the predictors' values, none of them missing."""

    @abstractmethod
    def pointwise_at(self, values: Mapping[str, Value], count: int) -> Pointwise:
        """The same means, with their standard errors."""
