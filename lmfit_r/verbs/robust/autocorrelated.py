"""`NeweyWest`: the sandwich that allows correlation between the neighbouring rows of a series."""

from math import floor
from numbers import Integral
from typing import Any

import numpy as np

from lmfit_r.base import limits
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import ArgumentError, ModelError
from lmfit_r.core.abilities import HasSandwich, require
from lmfit_r.core.caller import Caller
from lmfit_r.design.extra_variables import row_order
from lmfit_r.results.pandas_types import Table, square
from lmfit_r.verbs.robust.heteroskedastic import orthonormal_columns, scores_of

# The constant of Newey and West's (1994) bandwidth for Bartlett's kernel.
_BARTLETT_CONSTANT = 1.1447
# Lagged scores whose cross-products are worse conditioned than this are taken to be collinear.
_WORST_CONDITION = 1e12


def _orthonormal_scores(model: HasSandwich) -> Array:
    """Each row's score, in the basis that makes the fit's weighted columns orthonormal.

    Cross-products lose no digits there, whatever the units and the correlations of the columns.
    """
    cells = model.frame.count * model.rank
    limits.check(cells, limits.GENERATED_VALUES, "the rows by columns are too many for `NeweyWest`")
    scores = orthonormal_columns(model)
    scores *= scores_of(model)[:, None]
    return scores


def _prewhiten(scores: Array, order: int) -> tuple[Array, Array]:
    """Fit a vector autoregression to the scores, as Andrews and Monahan (1992) propose.

    Returns its residuals, and the matrix that turns a sum of those back into a sum of scores.
    """
    rows, width = scores.shape
    failure = ModelError(
        "the scores can't be prewhitened: there are too few rows, or some are fitted exactly. "
        "Use `prewhite=False`"
    )
    if rows - order <= order * width:
        raise failure
    present = scores[order:]
    lagged = [scores[order - lag : rows - lag] for lag in range(1, order + 1)]
    past = lagged[0] if order == 1 else np.hstack(lagged)
    products = past.T @ past
    eigenvalues = np.linalg.eigvalsh(products)
    if not eigenvalues[0] * _WORST_CONDITION > eigenvalues[-1]:
        raise failure
    coefficients = np.linalg.solve(products, past.T @ present)
    persistence = coefficients.reshape(order, width, width).sum(axis=0)
    return present - past @ coefficients, np.linalg.inv(np.eye(width) - persistence)


def _automatic_lag(model: HasSandwich, scores: Array, prewhitened: bool) -> int:
    """The lag that Newey and West's (1994) rule chooses, from the sum of the slopes' scores."""
    column_weights = np.ones(model.rank)
    if model.rank > 1 and model.estimates.kept_names[0] == "(Intercept)":
        column_weights[0] = 0
    series = scores @ (model.solution.triangle @ column_weights)
    rows = model.frame.count
    pilot_lag = floor((3 if prewhitened else 4) * (rows / 100) ** (2 / 9))
    lags = np.arange(1, pilot_lag + 1)
    autocovariances = np.array([series[lag:] @ series[:-lag] for lag in lags])
    long_run_variance = series @ series + 2 * autocovariances.sum()
    if not long_run_variance:
        return 0
    ratio = 2 * (lags @ autocovariances) / long_run_variance
    return floor(_BARTLETT_CONSTANT * (ratio**2 * rows) ** (1 / 3))


def _bartlett_sum(scores: Array, lag: int) -> Array:
    """The sum of the products of all pairs of rows, weighted by `1 - distance / (lag + 1)`.

    That weight is the share of the windows of `lag + 1` rows that hold one row and also hold the
    other. So the cross-products of the windows' sums give the result in one pass, for any lag.
    """
    rows = len(scores)
    if lag >= rows:
        # Every pair is within reach, so the weights are a mixture of a shorter lag's and of ones.
        total = scores.sum(axis=0)
        share = rows / (lag + 1)
        return share * _bartlett_sum(scores, rows - 1) + (1 - share) * np.outer(total, total)
    window = lag + 1
    running = np.cumsum(scores, axis=0)
    entering = running[:window]
    inside = running[window:] - running[:-window]
    leaving = running[-1] - running[rows - window : -1]
    return (entering.T @ entering + inside.T @ inside + leaving.T @ leaving) / window


def _whole_number(argument: str, value: object) -> int:
    if not isinstance(value, Integral | np.bool_) or int(value) < 0:
        raise ArgumentError(f"`{argument}` must be a whole number from 0 up, not {value!r}")
    return int(value)


def NeweyWest(
    x: HasSandwich,
    lag: int | None = None,
    order_by: Any = None,
    prewhite: bool | int = True,
    adjust: bool = False,
) -> Table:
    """A covariance of the estimates that holds when a series has autocorrelated errors.

    Args:
        x: A fit whose rows are equally spaced times.
        lag: The greatest distance at which rows may be correlated. By default it is chosen from
            the data, by Newey and West's rule of 1994.
        order_by: A vector, or a formula such as "~ year", by which to order the rows.
        prewhite: First remove an autoregression of this order. False gives the estimator of 1987.
        adjust: Multiply by n / (n - k), for k coefficients.

    Returns:
        A square table.

    Example:
        >>> fit = lm("Employed ~ GNP", data("longley"))
        >>> coefci(fit, vcov=NeweyWest(fit, lag=2, prewhite=False)).round(4)
                      2.5 %  97.5 %
        (Intercept) 50.7597 52.9275
        GNP          0.0319  0.0377
    """
    model = require(x, HasSandwich, "NeweyWest")
    order = _whole_number("prewhite", prewhite)
    if lag is not None:
        lag = _whole_number("lag", lag)
    if not model.rank:
        return square([], np.zeros((0, 0)))
    scores = _orthonormal_scores(model)
    if order_by is not None:
        scores = scores[row_order(model.request, model.frame, order_by, Caller(NeweyWest))]
    bread = model.solution.inverse
    if order:
        scores, recolouring = _prewhiten(scores, order)
        bread = bread @ recolouring.T
    if lag is None:
        lag = _automatic_lag(model, scores, prewhitened=order > 0)
    covariance = bread @ _bartlett_sum(scores, lag) @ bread.T
    if adjust:
        covariance *= np.divide(model.n, model.df_residual)
    return square(model.estimates.kept_names, covariance)
