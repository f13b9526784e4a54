"""A surface over a grid: as contours, as an image, or in perspective."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError
from lmfit_r.core.caller import Caller
from lmfit_r.graphics import canvas, coordinates, lettering, panel_setup
from lmfit_r.graphics.graphical_parameters import FRAME, GraphicalParameters
from lmfit_r.graphics.pretty import round_numbers
from lmfit_r.values.vectors import Matrix

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_FACETS = 60  # Along each side of a surface in perspective. A finer grid is thinned.


def _read_grid(x: Any, y: Any, z: Any) -> tuple[Array, Array, Array]:
    """The grid's lines, and the heights with a row for each `x`. A lone matrix is on 0 to 1."""
    if z is None and isinstance(x, Mapping):
        x, y, z = x["x"], x["y"], x["z"]
    elif z is None:
        x, y, z = None, None, x
    heights = coordinates.vector_argument(z, "z")
    if not isinstance(heights, Matrix) or min(heights.values.shape) < 2:
        raise DataError("`z` must be a matrix of at least two rows and two columns")
    if not np.isfinite(heights.values).any():
        raise DataError("`z` has no finite values")
    rows, columns = heights.values.shape
    across = np.linspace(0, 1, rows) if x is None else coordinates.numeric_argument(x, "x")
    up = np.linspace(0, 1, columns) if y is None else coordinates.numeric_argument(y, "y")
    if (len(across), len(up)) != (rows, columns):
        raise DataError("`z` must have a row for each of `x`, and a column for each of `y`")
    if not ((np.diff(across) > 0).all() and (np.diff(up) > 0).all()):
        raise DataError("`x` and `y` must be in rising order")
    return across, up, np.where(np.isfinite(heights.values), heights.values, np.nan)


def contour(
    x: Any = None,
    y: Any = None,
    z: Any = None,
    nlevels: int = 10,
    levels: Any = None,
    *,
    drawlabels: bool = True,
    add: bool = False,
    ax: Axes | None = None,
    **style: Any,
) -> Axes:
    """Draw the lines of equal height of a surface, such as a likelihood.

    Args:
        x: The grid's x values, in rising order. Alone, it is `z`, or a dict of all three.
        y: Its y values.
        z: The heights, with a row for each `x` and a column for each `y`.
        nlevels: About how many round heights to draw.
        levels: The heights to draw.
        drawlabels: Whether to write each line's height on it.
        add: Draw on the current plot.
        ax: The Axes to draw on.
        style: R's graphical parameters. `col`, `lty` and `lwd` go by level, from the lowest.

    Returns:
        The Axes.

    Example:
        >>> x = seq(-2, 2, by=0.1)
        >>> ax = contour(x, x, np.add.outer(x**2, x**2), levels=[1, 2])
    """
    pars = GraphicalParameters("contour", style, (*FRAME, "col", "lty", "lwd"))
    across, up, heights = _read_grid(x, y, z)
    if levels is None:
        drawn = round_numbers(np.nanmin(heights), np.nanmax(heights), nlevels, nlevels // 3)
    else:
        drawn = np.unique(coordinates.numeric_argument(levels, "levels"))
    panel = (
        canvas.current_panel(ax, "contour") if add else panel_setup.new_panel(ax, pars, across, up)
    )
    styles = [pars.line(place) for place in range(len(drawn))]
    lines = panel.contour(
        across,
        up,
        heights.T,
        drawn,
        colors=[line["color"] for line in styles],
        linestyles=[line["linestyle"] for line in styles],
        linewidths=[line["linewidth"] for line in styles],
    )
    if drawlabels:
        panel.clabel(lines, fontsize=8, fmt="%g")
    return panel


def _cell_edges(centres: Array) -> Array:
    """The edges of cells round these centres: midway between them, and as far beyond the ends."""
    midpoints = (centres[1:] + centres[:-1]) / 2
    return np.concatenate(
        [[2 * centres[0] - midpoints[0]], midpoints, [2 * centres[-1] - midpoints[-1]]]
    )


def image(
    x: Any = None, y: Any = None, z: Any = None, *, ax: Axes | None = None, **style: Any
) -> Axes:
    """Colour each cell of a grid by its height: by default from yellow for low to red for high.

    Args:
        x: The grid's x values, in rising order. Alone, it is `z`, or a dict of all three.
        y: Its y values.
        z: The heights, with a row for each `x` and a column for each `y`.
        ax: The Axes to draw on.
        style: R's graphical parameters. `col` has the colours, from the lowest height.

    Returns:
        The Axes.

    Example:
        >>> ax = image(cor(data("mtcars")), col=gray_colors(10))
    """
    pars = GraphicalParameters("image", style, (*FRAME, "col")).with_defaults(xaxs="i", yaxs="i")
    across, up, heights = _read_grid(x, y, z)
    labels = ["", ""]
    if x is not None and y is not None:
        caller = Caller(image)
        labels = [coordinates.argument_label(caller, *given) for given in (("x", x), ("y", y))]
    across, up = _cell_edges(across), _cell_edges(up)
    panel = panel_setup.new_panel(ax, pars, across, up, *labels)
    from matplotlib.colors import ListedColormap

    colours = ListedColormap(pars.colours()) if "col" in pars else "YlOrRd"
    panel.pcolormesh(across, up, heights.T, cmap=colours)
    return panel


def persp(
    x: Any = None,
    y: Any = None,
    z: Any = None,
    *,
    theta: float = 0,
    phi: float = 15,
    expand: float = 1,
    **style: Any,
) -> Axes:
    """Draw a surface in perspective, such as the fitted plane of two predictors.

    Args:
        x: The grid's x values, in rising order. Alone, it is `z`, or a dict of all three.
        y: Its y values.
        z: The heights, with a row for each `x` and a column for each `y`.
        theta: The degrees by which the viewer has gone round the plot, from the front.
        phi: The degrees by which the viewer is above it.
        expand: The height of the box, as a share of its width.
        style: One `col` and one `border` for the facets, `main`, `xlab`, `ylab` and `zlab`.

    Returns:
        matplotlib's three-dimensional Axes.

    Example:
        >>> x = seq(-2, 2, by=0.5)
        >>> persp(x, x, np.add.outer(x**2, x**2), theta=30, zlab="height").get_zlabel()
        'height'
    """
    pars = GraphicalParameters("persp", style, ("col", "border", "main", "xlab", "ylab", "zlab"))
    across, up, heights = _read_grid(x, y, z)
    fills, edges = pars.colours("col", "white"), pars.colours("border")
    if len(fills) > 1:
        raise DataError("`col` must be one colour, for all the facets")
    # Flat Axes can't be given depth, so the panel that was next in turn makes way for new ones.
    (flat,) = canvas.panels(None)
    panel = flat.figure.add_subplot(flat.get_subplotspec(), projection="3d")
    flat.remove()
    panel.plot_surface(
        *np.meshgrid(across, up, indexing="ij"),
        heights,
        rcount=_MOST_FACETS,
        ccount=_MOST_FACETS,
        color=fills[0],
        edgecolor=edges[0],
        linewidth=0.3,
        shade=False,
    )
    panel.view_init(elev=phi, azim=theta - 90)
    panel.set_box_aspect((1, 1, expand), zoom=0.85)
    panel_setup.add_titles(panel, pars, "x", "y")
    zlab = pars.label("zlab", "z")
    panel.set_zlabel(zlab, fontsize=11, **lettering.setting(zlab))
    return panel
