"""Normal Q-Q plots."""

from typing import Any

import numpy as np
from scipy import special

from lmfit_r.base.arrays import Array, quantiles
from lmfit_r.base.errors import DataError
from lmfit_r.graphics import canvas
from lmfit_r.graphics.abline import abline
from lmfit_r.values.convert import to_value
from lmfit_r.values.operators import flat_numbers


def normal_scores(values: Array, half: bool = False) -> Array:
    """Each value's quantile of the normal, or half-normal, distribution, as in R's `qqnorm`."""
    present = np.flatnonzero(~np.isnan(values))
    margin = 3 / 8 if len(present) <= 10 else 1 / 2
    shares = (np.arange(1, len(present) + 1) - margin) / (len(present) + 1 - 2 * margin)
    scores = np.full(len(values), np.nan)
    scores[present[np.argsort(values[present], kind="stable")]] = special.ndtri(
        (shares + 1) / 2 if half else shares
    )
    return scores


def quartile_line(values: Array, half: bool = False) -> tuple[float, float]:
    """The intercept and slope of R's `qqline`."""
    shares = np.array([0.25, 0.75])
    x, y = (
        special.ndtri((shares + 1) / 2 if half else shares),
        quantiles(values[~np.isnan(values)], shares),
    )
    slope = (y[1] - y[0]) / (x[1] - x[0])
    return y[0] - slope * x[0], slope


def _sample(y: Any) -> Array:
    value = to_value(y, "y")
    if value is None or np.isnan(flat_numbers(value)).all():
        raise DataError("a Q-Q plot takes numbers, such as `resid(fit)`")
    return flat_numbers(value)


def qqnorm(y: Any, *, main: str = "Normal Q-Q Plot", ax: Any = None) -> Any:
    """A normal Q-Q plot of some numbers."""
    values = _sample(y)
    (ax,) = canvas.panels(ax)
    canvas.points(ax, normal_scores(values), values)
    canvas.label(ax, "Theoretical Quantiles", "Sample Quantiles", main)
    return ax


def qqline(y: Any, *, ax: Any = None, **style: Any) -> Any:
    """Add the line through the quartiles to a Q-Q plot: `ax`, or the current one."""
    return abline(*quartile_line(_sample(y)), ax=ax, **style)
