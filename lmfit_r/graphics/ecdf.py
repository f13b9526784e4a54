"""The empirical distribution function, and its plot."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from lmfit_r.base.errors import DataError
from lmfit_r.base.numbers import NA, format_c
from lmfit_r.core.caller import Caller
from lmfit_r.core.inputs import as_numbers, in_one_unit, without_missing
from lmfit_r.graphics import canvas, coordinates, marks, panel_setup
from lmfit_r.graphics.graphical_parameters import FRAME, MARKS, GraphicalParameters
from lmfit_r.listings.layout import Listing, Section
from lmfit_r.listings.vectors import Style
from lmfit_r.results.printable import Printed
from lmfit_r.results.printed_arrays import RowArray
from lmfit_r.values.convert import as_typed, is_single_precision
from lmfit_r.values.vectors import Times, Value, array_of, with_array

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_DOTS = 1000  # R marks the steps with dots only if there are fewer than this.


def _read_values(thing: Any, name: str) -> Value:
    """Times with their unit, or flat numbers."""
    value = coordinates.vector_argument(thing, name)
    if isinstance(value, Times):
        return value
    numbers = as_numbers(value, name)
    # Otherwise 0.1 in single precision would lie just above 0.1.
    return as_typed(numbers) if is_single_precision(thing) else numbers


class Ecdf(Printed):
    """What `ecdf` returns. Call it for the share of the sample at or below some values."""

    def __init__(self, sample: Value, name: str) -> None:
        known = without_missing(as_numbers(sample, "x"))
        if not len(known):
            raise DataError("`x` must have a value that isn't missing")
        self.knots, counts = np.unique(known, return_counts=True)
        self._knots_with_unit = with_array(sample, self.knots)
        self._shares = np.append(0, np.cumsum(counts) / len(known))
        self._call = f"ecdf({name})"

    def __call__(self, q: Any) -> Any:
        knots, wanted = in_one_unit([self._knots_with_unit, _read_values(q, "q")])
        values = as_numbers(wanted, "q")
        shares = self._shares[np.searchsorted(array_of(knots), values, side="right")]
        shares = np.where(np.isnan(values), NA, shares)
        return float(shares[0]) if np.ndim(q) == 0 else RowArray.of(shares, None)

    def _listing(self, style: Style) -> Listing:
        count = len(self.knots)
        shown = self.knots if count <= 5 else self.knots[[0, 1, 2, -2, -1]]
        texts = [format_c(knot, max(1, style.digits - 2)) for knot in shown.tolist()]
        if count > 5:
            texts.insert(3, " ...")
        values = f" x[1:{count}] = {', '.join(texts)}"
        return [Section(["Empirical CDF ", f"Call: {self._call}", values])]

    def plot(
        self,
        *,
        verticals: bool = False,
        do_points: bool | None = None,
        add: bool = False,
        ax: Axes | None = None,
        **style: Any,
    ) -> Axes:
        """Draw the steps: with `verticals` their risers too, and with `do_points` a dot on each."""
        pars = GraphicalParameters("plot", style, (*MARKS, *FRAME)).with_defaults(pch=19)
        if add:
            panel = canvas.current_panel(ax, "plot")
        else:
            room = 0.08 * np.ptp(self.knots) or 1
            span = np.array([self.knots[0] - room, self.knots[-1] + room])
            panel = panel_setup.new_panel(ax, pars, span, self._shares, "x", "Fn(x)", self._call)
            for height in (0, 1):
                panel.axhline(height, color="0.7", linestyle="--", linewidth=0.8, zorder=1)
        left, right = sorted(panel.get_xlim())
        ends = np.concatenate(
            [[min(left, self.knots[0])], self.knots, [max(right, self.knots[-1])]]
        )
        marks.draw_segments(panel, ends[:-1], self._shares, ends[1:], self._shares, pars)
        if verticals:
            marks.draw_segments(
                panel, self.knots, self._shares[:-1], self.knots, self._shares[1:], pars
            )
        if do_points is None:
            do_points = len(self.knots) < _MOST_DOTS
        if do_points:
            marks.draw_symbols(panel, self.knots, self._shares[1:], pars)
        return panel


def ecdf(x: Any) -> Ecdf:
    """The empirical distribution function of a sample. `plot` draws it.

    Args:
        x: Numbers. Missing ones are left out.

    Returns:
        A function, which gives the share of the sample at or below each value. Its `knots` are
        the distinct values.

    Example:
        >>> ecdf([3, 1, 2, 2])(2)
        0.75
    """
    return Ecdf(_read_values(x, "x"), coordinates.argument_label(Caller(ecdf), "x", x))
