"""The numbers of a local regression: its fit, its statistics and its predictions.

scikit-misc wraps Cleveland, Grosse and Shyu's own program, on which R's function is also built.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from lmfit_r.base import limits
from lmfit_r.base.arguments import choose, several
from lmfit_r.base.arrays import Array, any_in_row
from lmfit_r.base.errors import DataError, LmfitError, MissingExtra, ModelError, listed
from lmfit_r.base.numbers import NA
from lmfit_r.core.estimates import Pointwise
from lmfit_r.design.frame import Frame, build_frame
from lmfit_r.design.request import Request
from lmfit_r.design.response import numeric_response, response_of
from lmfit_r.language.scope import Scope
from lmfit_r.language.tree import Node
from lmfit_r.models.fitted_curve import FittedCurve, check_curve_request
from lmfit_r.results.pandas_types import Vector, vector
from lmfit_r.values.vectors import Factor, Value, array_of

_SURFACES = ("interpolate", "direct")
_MOST_PREDICTORS = 4
_MOST_EXACT_ROWS = 100_000


@dataclass(frozen=True)
class SmootherStatistics:
    """What the traces of the smoother matrix say about a fit."""

    equivalent_parameters: float
    residual_scale: float
    trace: float
    # The traces of (I - L)'(I - L) and of its square, which give the degrees of freedom.
    first_delta: float
    second_delta: float

    @property
    def df(self) -> float:
        """The degrees of freedom of the residual scale."""
        return self.first_delta**2 / self.second_delta


def _for_library(x: Array) -> Array:
    """The predictors as scikit-misc reads them: column by column, from a matrix stored by rows."""
    return x.ravel(order="F").copy().reshape(x.shape)


class LocalRegression(FittedCurve):
    """A smooth surface through the rows."""

    kind = "loess"
    instead = "It has no coefficients; `predict` and `plot_fit` show the curve"
    extra_arguments = (
        "span",
        "degree",
        "parametric",
        "drop_square",
        "normalize",
        "family",
        "surface",
        "trace_hat",
    )
    default_residuals = "response"
    residual_types = ("response",)
    names_new_rows = True
    robust_fits = 4  # R's default for `family="symmetric"`, counting the first fit.
    _fields = ("fitted_values", "residuals", "n", "enp", "s", "trace_hat", "call", "model")

    def __init__(self, request: Request, frame: Frame) -> None:
        self.request = request
        self.frame = frame
        self.response = numeric_response(*response_of(request, frame))
        self.case_weights = frame.weights
        self.n = frame.count
        self.x = self._matrix(frame.values)
        self.settings = self._settings(request.arguments)
        trace = request.arguments.get("trace_hat", "exact")
        self.trace_method = choose("trace_hat", trace, ("exact", "approximate"))
        self._means = np.array(self._library_fit("approximate").outputs.fitted_values)

    @classmethod
    def from_request(cls, request: Request, scope: Scope, strict: bool = True) -> Self:
        check_curve_request(request)
        terms = request.terms
        if terms.offsets or not 1 <= len(terms.predictors) <= _MOST_PREDICTORS:
            raise ModelError(f"`loess` takes 1 to {_MOST_PREDICTORS} predictors, and no offset")
        return cls(request, build_frame(terms, request.extras, scope))

    @property
    def predictors(self) -> dict[str, Node]:
        terms = self.request.terms
        return {label: terms.variables[label] for label in terms.predictors}

    def _matrix(self, values: Mapping[str, Value]) -> Array:
        for label in self.predictors:
            if isinstance(values[label], Factor) or array_of(values[label]).ndim > 1:
                raise DataError(f"`loess` smooths over plain numbers, and `{label}` is not")
        return np.column_stack([array_of(values[label]) for label in self.predictors])

    def _chosen_predictors(self, argument: str) -> list[bool]:
        """Whether each predictor is among those that an argument names."""
        names = several(self.request.arguments.get(argument))
        if not all(name in self.predictors for name in names):
            raise LmfitError(f"`{argument}` takes names among {listed(self.predictors)}")
        return [label in names for label in self.predictors]

    def _settings(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """The call's settings with their defaults, under the names that scikit-misc has."""
        span, degree = arguments.get("span", 0.75), arguments.get("degree", 2)
        if not 0 < span <= 1:
            raise LmfitError(f"`span` must be above 0 and at most 1, not {span!r}")
        if degree not in (0, 1, 2):
            raise LmfitError(f"`degree` must be 0, 1 or 2, not {degree!r}")
        family = choose("family", arguments.get("family", "gaussian"), ("gaussian", "symmetric"))
        surface = choose("surface", arguments.get("surface", "interpolate"), _SURFACES)
        if self.case_weights is not None and (family, surface) != ("gaussian", "interpolate"):
            # There, scikit-misc's scale and predictions are not R's.
            raise ModelError("`weights` are available only with the default `family` and `surface`")
        return {
            "span": float(span),
            "degree": int(degree),
            "family": family,
            "surface": surface,
            "normalize": bool(arguments.get("normalize", True)),
            "parametric": self._chosen_predictors("parametric"),
            "drop_square": self._chosen_predictors("drop_square"),
        }

    def _library_fit(self, trace: str, response: Array | None = None) -> Any:
        """scikit-misc's fit. It can't be pickled, and is quick unless the `trace` is "exact"."""
        try:
            from skmisc.loess import loess as LibraryLoess
        except ImportError as error:
            raise MissingExtra(
                '`loess` needs scikit-misc: run `pip install ".[loess]"` in the lmfit_r checkout, '
                "or `pip install scikit-misc`. `lowess` needs no extra"
            ) from error
        if trace == "exact" or self.settings["surface"] == "direct":
            what = f"an exact trace or a direct surface takes time as the square of {self.n:,} rows"
            limits.check(self.n, _MOST_EXACT_ROWS, what, 'Write `trace_hat="approximate"`.')
        weights = None if self.case_weights is None else np.array(self.case_weights)
        try:
            fit = LibraryLoess(
                _for_library(self.x),
                np.array(self.response if response is None else response),
                weights,
                trace_hat=trace,
                iterations=self.robust_fits - 1,
                **self.settings,
            )
            fit.fit()
        except ValueError as error:
            raise ModelError(
                "some neighbourhoods have too few different values for a local polynomial. "
                "Try a larger `span`, or `degree=1`"
            ) from error
        return fit

    @cached_property
    def statistics(self) -> SmootherStatistics:
        """The statistics of the fit. They wait until they are wanted, being most of the work."""
        fit = self._library_fit(self.trace_method)
        outputs = fit.outputs
        return SmootherStatistics(
            outputs.enp,
            outputs.residual_scale,
            outputs.trace_hat,
            outputs.one_delta,
            outputs.two_delta,
        )

    @property
    def mu(self) -> Array:
        return self._means

    @property
    def dispersion(self) -> float:
        return self.s**2

    @property
    def s(self) -> float:
        """The residual standard error."""
        return self.statistics.residual_scale

    @property
    def enp(self) -> float:
        """The equivalent number of parameters."""
        return self.statistics.equivalent_parameters

    @property
    def trace_hat(self) -> float:
        """The trace of the smoother matrix."""
        return self.statistics.trace

    def get_fitted(self) -> Vector:  # type: ignore[override]
        """The fitted values. R prints labels over a loess fit's residuals, but not over these."""
        return vector(*self.frame.rows.pad(self.mu), named=False)

    def nobs(self) -> int:  # type: ignore[override]
        """The number of rows used."""
        return self.n

    def _reachable(self, x: Array) -> Array:
        """The rows that have a prediction. As in R, an interpolated surface ends with the data."""
        if self.settings["surface"] == "direct":
            return ~any_in_row(~np.isfinite(x))
        return ~any_in_row((x < self.x.min(axis=0)) | (x > self.x.max(axis=0)))

    def means_at(self, values: Mapping[str, Value], count: int) -> Array:
        x = self._matrix(values)
        inside, means = self._reachable(x), np.full(count, NA)
        if inside.any():
            fit = self._library_fit("approximate")
            prediction = fit.predict(_for_library(x[inside]))
            means[inside] = prediction.values
        return means

    def pointwise_at(self, values: Mapping[str, Value], count: int) -> Pointwise:
        if self.settings["surface"] == "direct" and self.settings["family"] == "symmetric":
            raise ModelError('a symmetric fit has R\'s standard errors only with "interpolate"')
        what = f"standard errors need {count * self.n:,} weights, one for each pair of rows"
        limits.check(count * self.n, limits.GENERATED_VALUES, what, "Predict at fewer points.")
        x = self._matrix(values)
        inside = self._reachable(x)
        means, std_errors = np.full((2, count), NA)
        if inside.any() and self.case_weights is None:
            fit = self._library_fit(self.trace_method)
            prediction = fit.predict(_for_library(x[inside]), stderror=True)
            means[inside], std_errors[inside] = prediction.values, prediction.stderr
        elif inside.any():
            means = self.means_at(values, count)
            std_errors[inside] = self._weighted_std_errors(x[inside])
        return Pointwise(means, std_errors, self.statistics.df)

    def _weighted_std_errors(self, x: Array) -> Array:
        """The standard errors of a weighted fit, for which scikit-misc's are not R's.

        A prediction is linear in the responses, so smoothing a lone 1 gives that row's share.
        """
        assert self.case_weights is not None
        variances = np.zeros(len(x))
        for row in np.flatnonzero(self.case_weights).tolist():
            fit = self._library_fit("approximate", np.eye(1, self.n, row)[0])
            prediction = fit.predict(_for_library(x))
            variances += prediction.values**2 / self.case_weights[row]
        return self.s * np.sqrt(variances)

    def predict(self, newdata: Any = None, se: bool = False, **options: Any) -> Any:  # type: ignore[override]
        """As for any curve, with R's name `se`. With one predictor, `newdata` may be its values."""
        is_vector = (
            isinstance(newdata, Sequence | np.ndarray | float | int) and np.ndim(newdata) < 2
        )
        if is_vector:
            (name, node), *others = self.predictors.items()
            if others or node.kind != "name":
                raise DataError("`newdata` must name its columns, as a table or a dict does")
            newdata = {name: np.atleast_1d(newdata)}
        return super().predict(newdata, options.pop("se_fit", se), **options)
