"""`powerTransform`: the Box-Cox power of greatest likelihood, with its interval and tests."""

from typing import Any

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import ModelError
from lmfit_r.base.numbers import format_number, rounded
from lmfit_r.core.call import new_request
from lmfit_r.core.caller import Caller
from lmfit_r.core.inputs import numbers_of
from lmfit_r.core.least_squares_fit import LeastSquares, fit_or_formula
from lmfit_r.graphics.coordinates import argument_label
from lmfit_r.listings.coefficient_table import format_p_values
from lmfit_r.listings.layout import Grid, Listing, Section
from lmfit_r.listings.vectors import Style, matrix_listing, vector_listing
from lmfit_r.probability.tails import chisq_tail
from lmfit_r.results.pandas_types import Vector, vector
from lmfit_r.results.printable import Fields, Printed
from lmfit_r.verbs.diagnostics.boxcox import profile_likelihood
from lmfit_r.verbs.diagnostics.requirements import check_unweighted

_LARGEST_POWER = 10
_STEP = 1e-3  # For the likelihood's curvature, by central differences.
_Z = 1.96  # car rounds this quantile.
# The rounded power is the first of these that lies in the interval.
_CONVENIENT_POWERS = (1, 0, -1, 0.5, 0.33, -0.5, -0.33, 2, -2)


class PowerTransform(Printed, Fields):
    """The best power `lambda_`, and `roundlam`, a convenient one that is not much worse."""

    _fields = ("lambda_", "roundlam")

    def __init__(self, name: str, power: float, std_error: float, statistics: Array) -> None:
        """`statistics` are the likelihood-ratio statistics for the powers 0 and 1."""
        self._name = name
        self._limits = (power - _Z * std_error, power + _Z * std_error)
        self._statistics = statistics
        inside = (x for x in _CONVENIENT_POWERS if self._limits[0] < x < self._limits[1])
        self.lambda_ = vector(np.array([power]), [name])
        self.roundlam = vector(np.array([next(inside, power)], dtype=float), [name])

    def _listing(self, style: Style) -> Listing:
        estimate = vector_listing([self._name], self.lambda_.to_numpy(), style)
        return [Section(["Estimated transformation parameter "]), *estimate]

    def get_coef(self, round: bool = False) -> Vector:
        """The best power or, with `round`, the convenient one."""
        return self.roundlam if round else self.lambda_

    def summary(self) -> "PowerTransformSummary":
        """The power with its 95% interval, and tests of the logarithm and of no transformation."""
        return PowerTransformSummary(self)


class PowerTransformSummary(Printed):
    """The interval and the tests of a `PowerTransform`."""

    def __init__(self, transform: PowerTransform) -> None:
        self._transform = transform

    def _test(self, power: int, head: list[str], style: Style) -> Section:
        statistic = float(self._transform._statistics[power])
        p_value = format_p_values([float(chisq_tail(statistic, 1))], style.fewer(2))
        cells = [[format_number(statistic, style.fewer(0))], ["1"], p_value]
        return Section(head, Grid([f"LR test, lambda = ({power})"], ["LRT", "df", "pval"], cells))

    def _listing(self, style: Style) -> Listing:
        transform = self._transform
        (convenient,) = rounded(transform.roundlam, 2)
        values = rounded([transform.lambda_.item(), convenient, *transform._limits], 4)
        headers = ["Est Power", "Rounded Pwr", "Wald Lwr Bnd", "Wald Upr Bnd"]
        of_logarithm = [
            "",
            "Likelihood ratio test that transformation parameter is equal to 0",
            " (log transformation)",
        ]
        return [
            Section(["bcPower Transformation to Normality "]),
            *matrix_listing([transform._name], headers, np.array([values]), style),
            self._test(0, of_logarithm, style),
            self._test(1, ["", "Likelihood ratio test that no transformation is needed"], style),
        ]


def _best_power(model: LeastSquares) -> float:
    from scipy.optimize import minimize_scalar

    search = minimize_scalar(
        lambda power: -profile_likelihood(model, np.array([power]))[0],
        bounds=(-_LARGEST_POWER, _LARGEST_POWER),
        options={"xatol": 1e-9},
    )
    if abs(search.x) > _LARGEST_POWER - _STEP:
        raise ModelError(f"the best power is beyond ±{_LARGEST_POWER}; see the plot of `boxcox`")
    return float(search.x)


def powerTransform(object: Any, data: Any = None) -> PowerTransform:
    """Estimate the Box-Cox power of a model's response, or of one variable, as car does.

    Args:
        object: A fit from `lm`, a formula, or a vector of positive numbers.
        data: The formula's data.

    Returns:
        A result with the power in `lambda_`. Its `summary` has an interval, and tests of 0 and 1.

    Example:
        >>> powerTransform(lm("dist ~ speed", data("cars"))).roundlam
         Y1
        0.5
    """
    caller = Caller(powerTransform)
    if np.ndim(object) == 1:
        name = argument_label(caller, "object", object)
        values = {"y": numbers_of(object, "object")}
        model = LeastSquares.from_request(*new_request("lm", "y ~ 1", values, {}, caller))
    else:
        name = "Y1"
        model, _ = fit_or_formula("powerTransform", object, data, caller)
    check_unweighted(model, "`powerTransform`")
    power = _best_power(model)
    powers = np.array([power - _STEP, power, power + _STEP, 0, 1])
    below, peak, above, *tested = profile_likelihood(model, powers)
    information = (2 * peak - below - above) / _STEP**2
    return PowerTransform(name, power, information**-0.5, 2 * (peak - np.array(tested)))
