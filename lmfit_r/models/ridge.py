"""`lm_ridge`: ridge regression along a path of penalties, as the MASS package fits it."""

from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, LmfitError, ModelError, listed
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import format_number, format_numbers
from lmfit_r.core.abilities import HasCall, require
from lmfit_r.core.call import new_request
from lmfit_r.core.caller import Caller
from lmfit_r.core.inputs import numbers_of
from lmfit_r.design.columns import Design
from lmfit_r.design.frame import Frame, total_offset
from lmfit_r.design.replay import NewRows, replay
from lmfit_r.design.request import Request, prepare
from lmfit_r.design.response import numeric_response, response_of
from lmfit_r.graphics import canvas, panel_setup
from lmfit_r.graphics.graphical_parameters import GraphicalParameters
from lmfit_r.language.scope import Scope
from lmfit_r.listings.layout import Listing, Section
from lmfit_r.listings.vectors import Style
from lmfit_r.models.fit import Fit
from lmfit_r.results.pandas_types import Table, Vector, table, vector
from lmfit_r.results.printable import Fields, Printed
from lmfit_r.solver.least_squares import least_squares
from lmfit_r.solver.triangle import column_norms, triangular_factor
from lmfit_r.values.dask_rows import PartitionedTable, needs_rows

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_TOLERANCE = 1e-7  # As in `lm`: a column with less than this share of its own is aliased.


def _penalties(given: Any) -> Array:
    penalties = np.array(numbers_of(given, "lambda_"))
    if not len(penalties) or not (np.isfinite(penalties) & (penalties >= 0)).all():
        raise LmfitError("`lambda_` takes one or more penalties, none of them negative or missing")
    return penalties


class PenaltyChoices(Printed, Fields):
    """The penalties that three rules choose for a ridge regression."""

    _fields = ("kHKB", "kLW", "lambdaGCV")

    def __init__(self, fit: "RidgeFit") -> None:
        self.kHKB = fit.kHKB
        self.kLW = fit.kLW
        self.lambdaGCV = float(fit.penalties[fit.gcv.argmin()])

    def _listing(self, style: Style) -> Listing:
        hkb, lw, gcv = (format_number(self[field], style.digits) for field in self._fields)
        lines = [
            f"modified HKB estimator is {hkb} ",
            f"modified L-W estimator is {lw} ",
            f"smallest value of GCV  at {gcv} ",
        ]
        return [Section(lines)]


class RidgeFit(Fit, HasCall):
    """What `lm_ridge` returns: a fit for each penalty."""

    kind = "ridge regression"
    needs = "a ridge regression"
    instead = "Its estimates are biased on purpose, so the usual errors and tests would mislead"
    extra_arguments = ("lambda_",)
    _fields = ("coef", "scales", "lambda_", "xm", "ym", "GCV", "kHKB", "kLW", "call")

    def __init__(self, request: Request, frame: Frame, design: Design) -> None:
        self.request = request
        self.frame = frame
        self.design = design
        self.penalties = _penalties(request.arguments.get("lambda_", 0))
        self.has_intercept = design.terms.intercept
        self.names = design.names[1:] if self.has_intercept else design.names
        if not self.names:
            raise ModelError("the model has no predictor to shrink")
        self._fit(self._standardised_root())

    @classmethod
    def from_request(cls, request: Request, scope: Scope, strict: bool = True) -> Self:
        if isinstance(request.data, PartitionedTable):
            needs_rows()
        if "weights" in request.arguments:
            raise LmfitError("`lm_ridge` takes no weights; R's function ignores them")
        return cls(request, *prepare(request, scope, strict))

    def _standardised_root(self) -> Array:
        """A triangle with the cross-products of the centred, scaled columns and the response."""
        frame = self.frame
        response = numeric_response(*response_of(self.request, frame))
        offset = total_offset(frame.values, self.design.terms)
        target = response if offset is None else response - offset
        solution = least_squares(frame.matrix(self.design), target, None, _TOLERANCE)
        if solution.rank < len(self.design.names) and not self.penalties.all():
            raise ModelError("the predictors are collinear, so every `lambda_` must be above 0")
        root = triangular_factor(solution.root.copy())
        lengths = column_norms(root)
        self.means = np.zeros(len(self.names) + 1)
        if self.has_intercept:
            # The intercept's row holds the means, and the rows below it what is left about them.
            self.means = root[0, 1:] / root[0, 0]
            root, lengths = root[1:, 1:], lengths[1:]
        spreads = column_norms(root[:, :-1])
        constant = spreads <= _TOLERANCE * lengths[:-1]
        if constant.any():
            names = listed(f"`{self.names[column]}`" for column in np.flatnonzero(constant))
            raise DataError(f"a constant column can't be scaled; leave out {names}")
        self.column_scales = spreads / np.sqrt(frame.count)  # MASS divides by n, not by n - 1.
        return root / np.append(self.column_scales, 1)

    @np.errstate(all="ignore")
    def _fit(self, root: Array) -> None:
        """Every penalty's fit, from one singular value decomposition."""
        count, width = self.frame.count, len(self.names)
        left, singular, right = np.linalg.svd(root[:, :-1], full_matrices=False)
        effects = root[:, -1] @ left
        unexplained = np.sum((root[:, -1] - left @ effects) ** 2)
        denominators = singular[:, None] ** 2 + self.penalties
        self.scaled_slopes = right.T @ ((singular * effects)[:, None] / denominators)
        shrinkage = self.penalties / denominators
        rss = unexplained + np.sum((effects[:, None] * shrinkage) ** 2, axis=0)
        self.gcv = rss / (count - np.sum(1 - shrinkage, axis=0)) ** 2

        # The rules of Hoerl, Kennard and Baldwin, and of Lawless and Wang, rest on least squares.
        df = count - width - self.has_intercept
        variance = unexplained / df if df > 0 else np.nan
        self.kHKB = float((width - 2) * variance / np.sum((effects / singular) ** 2))
        self.kLW = float((width - 2) * variance * count / np.sum(effects**2))

    def _coefficients(self) -> Array:
        """The coefficients in the data's units, with a row for each penalty."""
        slopes = self.scaled_slopes.T / self.column_scales
        if not self.has_intercept:
            return slopes
        return np.column_stack([self.means[-1] - slopes @ self.means[:-1], slopes])

    def _penalty_labels(self) -> list[str]:
        return format_numbers(self.penalties.tolist(), 7)

    def get_coef(self, complete: bool | None = None) -> Vector | Table:  # type: ignore[override]
        """The coefficients in the data's units. As in R, the intercept's name is empty."""
        names = ["", *self.names] if self.has_intercept else self.names
        if len(self.penalties) == 1:
            return vector(self._coefficients()[0], names)
        return table(Labelled(self._penalty_labels(), names, self._coefficients()))

    @property
    def coef(self) -> Vector | Table:
        """The coefficients of the scaled columns, as R's field has them. See `coef(fit)`."""
        if len(self.penalties) == 1:
            return vector(self.scaled_slopes[:, 0], self.names)
        return table(Labelled(self.names, self._penalty_labels(), self.scaled_slopes))

    @property
    def scales(self) -> Vector:
        """What each column was divided by."""
        return vector(self.column_scales, self.names)

    @property
    def lambda_(self) -> Vector:
        """The penalties."""
        return vector(self.penalties, range(len(self.penalties)), named=False)

    @property
    def xm(self) -> Vector:
        """The mean that was taken from each column."""
        return vector(self.means[:-1], self.names)

    @property
    def ym(self) -> float:
        """The mean that was taken from the response."""
        return float(self.means[-1])

    @property
    def GCV(self) -> Vector:
        """The generalised cross-validation score of each penalty."""
        return vector(self.gcv, self._penalty_labels())

    def nobs(self) -> int:  # type: ignore[override]
        """The number of rows used."""
        return self.frame.count

    def predict(self, newdata: Any = None) -> Vector | Table:  # type: ignore[override]
        """Predictions, with a column for each penalty if there are several."""
        frame, design = self.frame, self.design
        if newdata is None:
            new = NewRows(
                frame.matrix(design), total_offset(frame.values, design.terms), frame.rows
            )
        else:
            new = replay(design, frame, self.request.extras.offset, newdata)
        means = np.column_stack([new.matrix.times(row) for row in self._coefficients()])
        if new.offset is not None:
            means += new.offset[:, None]
        means, labels = new.rows.pad(means)
        if len(self.penalties) == 1:
            return vector(means[:, 0], labels)
        return table(Labelled(labels, self._penalty_labels(), means))

    def summary(self) -> PenaltyChoices:  # type: ignore[override]
        """The penalties that three rules choose."""
        return PenaltyChoices(self)

    def fit_statistics(self) -> dict[str, float]:
        choices = PenaltyChoices(self)
        return {field: choices[field] for field in choices._fields}

    def tidy(self) -> pd.DataFrame:  # type: ignore[override]
        """A row for each penalty and column. As in broom, the estimates are of scaled columns."""
        width, count = self.scaled_slopes.shape
        columns = {
            "lambda": self.penalties.repeat(width),
            "GCV": self.gcv.repeat(width),
            "term": list(self.names) * count,
            "estimate": self.scaled_slopes.T.ravel(),
            "scale": np.tile(self.column_scales, count),
        }
        return pd.DataFrame(columns)

    def plot(self, *, ax: Any = None, **style: Any) -> "Axes":  # type: ignore[override]
        """The ridge trace: each scaled coefficient against the penalty."""
        pars = GraphicalParameters("plot", style, panel_setup.ADJUSTABLE)
        pars.check()
        (ax,) = canvas.panels(ax)
        order = self.penalties.argsort()
        marker = "o" if len(order) == 1 else ""
        lines = ax.plot(self.penalties[order], self.scaled_slopes.T[order], marker=marker)
        ax.axhline(0, **canvas.GUIDE)
        canvas.add_legend(ax, lines, self.names)
        canvas.label_axes(ax, "lambda", "Coefficient of the scaled column")
        panel_setup.restyle(ax, pars)
        return ax

    def _listing(self, style: Style) -> Listing:
        return self.get_coef()._listing(style)


def lm_ridge(
    formula: str,
    data: Any = None,
    subset: Any = None,
    na_action: str | None = None,
    lambda_: Any = 0,
    *,
    contrasts: dict[str, Any] | None = None,
    env: dict[str, Any] | None = None,
) -> RidgeFit:
    """Fit ridge regressions. The predictors are centred and scaled; the intercept isn't shrunk.

    Args:
        formula, data, subset, na_action, contrasts, env: As in `lm`.
        lambda_: A penalty, or several.

    Returns:
        The fits. `coef` gives a row of coefficients for each penalty, and the field `GCV` a score.

    Example:
        >>> coef(lm_ridge("mpg ~ wt + hp", data("mtcars"), lambda_=[0, 1, 2]))
                          wt          hp
        0 37.22727 -3.877831 -0.03177295
        1 36.84970 -3.752123 -0.03195609
        2 36.49507 -3.639187 -0.03201546
    """
    arguments = {
        "subset": subset,
        "na_action": na_action,
        "lambda_": lambda_,
        "contrasts": contrasts,
        "env": env,
    }
    return RidgeFit.from_request(
        *new_request("lm.ridge", formula, data, arguments, Caller(lm_ridge))
    )


def select(obj: RidgeFit) -> PenaltyChoices:
    """Suggest penalties for a ridge regression.

    Args:
        obj: A fit from `lm_ridge`.

    Returns:
        The penalties of Hoerl, Kennard and Baldwin and of Lawless and Wang, and the one among
        those tried whose generalised cross-validation score is least.

    Example:
        >>> fit = lm_ridge("mpg ~ wt + hp + disp + factor(cyl)", data("mtcars"), lambda_=[0, 10])
        >>> select(fit)
        modified HKB estimator is 0.9621379
        modified L-W estimator is 0.6120978
        smallest value of GCV  at 10
    """
    return PenaltyChoices(require(obj, RidgeFit, "select"))
