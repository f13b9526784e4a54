"""Kernel density estimates."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from lmfit_r.base import limits
from lmfit_r.base.arguments import choose
from lmfit_r.base.arrays import Array, quantiles
from lmfit_r.base.errors import DataError, LmfitError, warn
from lmfit_r.base.numbers import format_number, format_numbers
from lmfit_r.core.caller import Caller
from lmfit_r.graphics import coordinates, marks, panel_setup
from lmfit_r.graphics.graphical_parameters import FRAME, MARKS, GraphicalParameters
from lmfit_r.language.deparse import deparse, deparse_lines, quoted_string
from lmfit_r.language.tree import Node, call
from lmfit_r.listings.layout import Grid, Listing, Section
from lmfit_r.listings.vectors import (
    Style,
    zap_small,
)
from lmfit_r.results.printable import Record
from lmfit_r.values.vectors import (
    numbers,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Each kernel on (-1, 1), with the half-width that gives it a standard deviation of 1.
_KERNELS: dict[str, tuple[float, Callable[[Array], Array]]] = {
    "epanechnikov": (5**0.5, lambda u: 0.75 * (1 - u**2)),
    "rectangular": (3**0.5, lambda u: np.full_like(u, 0.5)),
    "triangular": (6**0.5, lambda u: 1 - u),
    "biweight": (7**0.5, lambda u: 15 / 16 * (1 - u**2) ** 2),
    "cosine": ((1 / 3 - 2 / np.pi**2) ** -0.5, lambda u: (1 + np.cos(np.pi * u)) / 2),
    "optcosine": ((1 - 8 / np.pi**2) ** -0.5, lambda u: np.pi / 4 * np.cos(np.pi * u / 2)),
}
_SUMMARY = ("Min.   ", "1st Qu.", "Median ", "Mean   ", "3rd Qu.", "Max.   ")


def _summary_cells(values: Array, digits: int) -> list[str]:
    low, first, median, third, high = quantiles(values, [0, 0.25, 0.5, 0.75, 1]).tolist()
    six = zap_small([low, first, median, float(values.mean()), third, high], digits + 4)
    return [f"{name}:{cell}  " for name, cell in zip(_SUMMARY, format_numbers(six, digits))]


class Density(Record):
    """What `density` returns: `x`, `y`, `bw`, `n` and `data_name`."""

    x: Array
    y: Array
    bw: float
    n: int
    data_name: str

    def __init__(self, parts: dict[str, Any], written: Node) -> None:
        super().__init__(parts)
        self._call = written

    def _listing(self, style: Style) -> Listing:
        data = f"Data: {self.data_name} ({self.n} obs.);\tBandwidth 'bw' = {self.bw:.4g}"
        cells = [_summary_cells(np.asarray(values), style.fewer(3)) for values in (self.x, self.y)]
        grid = Grid([""] * len(_SUMMARY), ["      x", "      y"], cells, left=True)
        return [
            Section(["", "Call:", f"\t{''.join(deparse_lines(self._call))}", "", data, ""], grid)
        ]

    def plot(self, *, ax: Axes | None = None, **style: Any) -> Axes:
        """Draw the curve."""
        pars = GraphicalParameters("plot", style, (*MARKS, *FRAME, "type"))
        x, y = np.asarray(self.x), np.asarray(self.y)
        xlab = f"N = {self.n}   Bandwidth = {self.bw:.4g}"
        main = deparse(replace(self._call, value="density"))
        panel = panel_setup.new_panel(ax, pars, x, y, xlab, "Density", main)
        panel.axhline(0, color="0.75", linewidth=0.5, zorder=1)
        marks.draw_series(panel, x, y, pars, "l")
        return panel


def _bandwidth(x: Array, rule: str) -> float:
    """Silverman's rule of thumb, or Scott's."""
    if rule.lower() not in ("nrd0", "nrd"):
        raise LmfitError(f'`bw` takes a number, "nrd0" or "nrd"; {rule!r} is not supported')
    if len(x) < 2:
        raise DataError("need at least 2 points to select a bandwidth automatically")
    deviation = x.std(ddof=1)
    spread = min(deviation, np.ptp(quantiles(x, [0.25, 0.75])) / 1.34)
    if rule.lower() == "nrd":
        return float(1.06 * spread * len(x) ** -0.2)
    # With no spread by one measure, R tries the next, so that the bandwidth is never 0.
    return float(0.9 * (spread or deviation or abs(x[0]) or 1) * len(x) ** -0.2)


def _kernel(name: str, distances: Array, bw: float) -> Array:
    if name == "gaussian":
        return np.exp(-0.5 * (distances / bw) ** 2) / (bw * np.sqrt(2 * np.pi))
    reach, shape = _KERNELS[name]
    shares = distances / (reach * bw)
    return np.where(shares < 1, shape(shares) / (reach * bw), 0)


def _smooth_on_grid(x: Array, weights: Array, grid: Array, kernel: str, bw: float) -> Array:
    """Share each weight between its two grid points, then convolve with the kernel."""
    count = len(grid)
    step = (grid[-1] - grid[0]) / (count - 1)
    at = np.clip((x - grid[0]) / step + 1, 0, count + 1)  # A spare point at each end.
    below = at.astype(np.intp)
    upper = weights * (at - below)
    mass = np.bincount(below, weights - upper, count + 3) + np.bincount(below + 1, upper, count + 3)
    lags = np.arange(2 * count)
    shape = _kernel(kernel, step * np.minimum(lags, 2 * count - lags), bw)
    spectrum = np.fft.rfft(mass[1 : count + 1], 2 * count) * np.fft.rfft(shape)
    return np.maximum(np.fft.irfft(spectrum)[:count], 0)


def _values_and_weights(x: Any, weights: Any, na_rm: bool) -> tuple[Array, Array]:
    """The values that aren't missing, and their weights."""
    values = coordinates.numeric_argument(x, "x")
    present = ~np.isnan(values)
    if not na_rm and not present.all():
        raise DataError("`x` has missing values; write `na_rm=True` to leave them out")
    if not np.isfinite(values).any():
        raise DataError("`x` has no finite values")
    if weights is None:
        return values[present], np.full(present.sum(), 1 / present.sum())
    shares = numbers(coordinates.paired_vectors({"x": x, "weights": weights})[1])
    if not np.all(np.isfinite(shares) & (shares >= 0)):
        raise DataError("`weights` must be finite, and can't be negative")
    if abs(shares.sum() - 1) < 1.5e-8:
        return values[present], shares[present] / shares[present].sum()
    warn("sum(weights) != 1 -- will not get true density")
    return values[present], shares[present]


def _argument(name: str, value: Any, caller: Caller) -> Node:
    """An argument as the `Call:` line shows it."""
    if isinstance(value, bool):
        return Node("constant", str(value).upper())
    if isinstance(value, str):
        return caller.words(name, value, quoted_string(value))
    return caller.words(
        name, value, format_number(value) if isinstance(value, int | float) else name
    )


def density(
    x: Any,
    bw: float | str | None = None,
    adjust: float | None = None,
    kernel: str | None = None,
    weights: Any = None,
    *,
    n: int | None = None,
    from_: float | None = None,
    to: float | None = None,
    cut: float | None = None,
    na_rm: bool | None = None,
) -> Density:
    """A kernel density estimate. `plot` and `lines` draw it.

    Args:
        x: The numbers.
        bw: The kernel's standard deviation, or a rule: "nrd0" (the default) or "nrd".
        adjust: A multiplier of the bandwidth.
        kernel: "gaussian" (the default), "epanechnikov", "rectangular", "triangular", "biweight",
            "cosine" or "optcosine".
        weights: A weight for each number. They should add up to 1.
        n: How many points to estimate it at. The default is 512.
        from_: The first point.
        to: The last point.
        cut: How many bandwidths beyond the data the points go by default: 3.
        na_rm: Leave out missing values.

    Returns:
        The points `x`, the estimates `y`, the bandwidth `bw` and the count `n`.

    Example:
        >>> round(density(data("mtcars").mpg).bw, 3)
        2.477
    """
    caller = Caller(density)
    count = 512 if n is None else int(n)
    given = {"x": x, "bw": bw, "adjust": adjust, "kernel": kernel, "weights": weights, "n": n}
    given |= {"from_": from_, "to": to, "cut": cut, "na_rm": na_rm}
    written = [
        (name.rstrip("_").replace("_", "."), _argument(name, value, caller))
        for name, value in given.items()
        if value is not None
    ]
    kernel = choose("kernel", kernel or "gaussian", ["gaussian", *_KERNELS])
    values, shares = _values_and_weights(x, weights, bool(na_rm))
    kept = np.isfinite(values)
    finite = values[kept]
    width = _bandwidth(finite, bw or "nrd0") if isinstance(bw, str | None) else float(bw)
    width *= 1 if adjust is None else adjust
    if not 0 < width < np.inf or count < 1:
        raise LmfitError("`bw`, `adjust` and `n` must be positive")
    limits.check(count, limits.CURVE_POINTS, "`n` is too large")
    margin = (3 if cut is None else cut) * width
    first = finite.min() - margin if from_ is None else from_
    last = finite.max() + margin if to is None else to
    if not -np.inf < first <= last < np.inf:
        raise LmfitError("`from_` and `to` must be finite, and in that order")
    # The Fourier transform works on a wider grid, whose size is a power of two.
    grid_size = max(512, 2 ** (count - 1).bit_length())
    grid = np.linspace(first - 4 * width, last + 4 * width, grid_size)
    at = np.linspace(first, last, count)
    y = np.interp(at, grid, _smooth_on_grid(finite, shares[kept], grid, kernel, width))
    parts = {"x": at, "y": y, "bw": width, "n": len(values), "data.name": deparse(written[0][1])}
    return Density(parts, call("density.default", written))
