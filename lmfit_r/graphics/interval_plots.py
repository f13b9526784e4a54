"""Drawing estimates with their limits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.labelled import Labelled
from lmfit_r.graphics import canvas, marks
from lmfit_r.graphics.canvas import COLOURS, DASHES, GUIDE, LITERAL, MARKERS
from lmfit_r.graphics.graphical_parameters import GraphicalParameters

GROUP_PARAMETERS = ("col", "pch", "cex", "lty", "lwd")  # Those of R that `GroupStyle` reads.


@dataclass(frozen=True)
class GroupStyle:
    """How one group is drawn. `size` and `width` multiply a plot's own."""

    colour: Any
    marker: Any
    dashes: Any
    size: float = 1.0
    width: float = 1.0
    hollow: bool = False

    @classmethod
    def of(cls, place: int, pars: GraphicalParameters | None = None) -> "GroupStyle":
        """A group's usual style, changed by those of R's parameters that were given."""
        colour = COLOURS[place % len(COLOURS)]
        marker = MARKERS[place % len(MARKERS)]
        dashes = DASHES[place % len(DASHES)]
        if pars is None:
            return cls(colour, marker, dashes)
        given = pars.for_series(place)
        line = given.line()
        codes, symbols = given.symbols()
        hollow = False
        if "pch" in given:
            symbol = symbols[codes[0]] if symbols else ""
            marker = marks.marker(symbol)
            inside, _ = marks.symbol_colours(symbol, colour, background="none")
            hollow = inside == "none"
        return cls(
            colour=line["color"] if "col" in given else colour,
            marker=marker,
            dashes=line["linestyle"] if "lty" in given else dashes,
            size=float(given.numbers("cex")[0]),
            width=float(given.numbers("lwd")[0]),
            hollow=hollow,
        )

    def symbol(self, size: float) -> dict[str, Any]:
        """matplotlib's keywords for a line's markers."""
        inside = "white" if self.hollow else self.colour
        return {"color": self.colour, "marker": self.marker, "ms": size * self.size, "mfc": inside}


def draw_intervals(
    ax: Any,
    tables: Mapping[str, Labelled],
    null: float | None,
    pars: GraphicalParameters | None = None,
) -> None:
    """Estimates with their limits (the first three columns), a row each, from one table or more."""
    rows: Sequence[str] = list(
        dict.fromkeys(row for table in tables.values() for row in table.rows)
    )
    places = {row: place for place, row in enumerate(rows)}
    handles = []
    for place, table in enumerate(tables.values()):
        style = GroupStyle.of(place, pars)
        # The tables' intervals for one row stand a little above and below each other.
        shift = (place - (len(tables) - 1) / 2) * min(0.6 / len(tables), 0.22)
        y: Array = np.array([places[row] for row in table.rows]) + shift
        dashes = style.dashes if pars and "lty" in pars else "-"
        if dashes != "none":
            line = {"color": style.colour, "linewidth": 2 * style.width, "linestyles": [dashes]}
            ax.hlines(y, table.values[:, 1], table.values[:, 2], **line)
        handles += ax.plot(table.values[:, 0], y, ls="none", zorder=3, **style.symbol(7))
    if null is not None:
        ax.axvline(null, **GUIDE)
    ax.set_yticks(range(len(rows)), rows, **LITERAL)
    ax.set_ylim(len(rows) - 0.4, -0.6)
    if len(tables) > 1:
        canvas.add_legend(ax, handles, list(tables))


def height_for(rows: int) -> float:
    """Inches for a plot of this many intervals."""
    return float(np.clip(1.5 + 0.3 * rows, 2.6, 30))
