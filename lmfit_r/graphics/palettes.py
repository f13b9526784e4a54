"""R's functions that make colours, each as a code such as "#FF000080"."""

import colorsys
from typing import Any

import numpy as np

from lmfit_r.base import limits
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import LmfitError
from lmfit_r.graphics import canvas
from lmfit_r.graphics.colours import colours, greys
from lmfit_r.graphics.coordinates import numeric_argument, vector_argument
from lmfit_r.graphics.graphical_parameters import recycle
from lmfit_r.results.printed_arrays import RowArray


def _codes(channels: list[Array]) -> RowArray:
    """Codes from the shares of red, green, blue and perhaps opacity, which are recycled."""
    count = max(map(len, channels))
    shares = np.column_stack([recycle(channel, count) for channel in channels])
    if not ((shares >= 0) & (shares <= 1)).all():
        raise LmfitError("a colour's levels must lie between 0 and 1, or 0 and `maxColorValue`")
    levels = (255 * shares + 0.5).astype(np.uint8)
    return RowArray.of(
        np.array([f"#{row.tobytes().hex().upper()}" for row in levels], object), None
    )


def _one_or_array(codes: RowArray) -> Any:
    return codes[0] if len(codes) == 1 else codes


def rgb(red: Any, green: Any, blue: Any, alpha: Any = None, *, maxColorValue: float = 1) -> Any:
    """Colours from their levels of red, green and blue.

    Args:
        red: A level from 0 to 1, or several.
        green: The same, of green.
        blue: The same, of blue.
        alpha: The opacity, from 0 for none.
        maxColorValue: The highest level, such as 255.

    Returns:
        A colour's code, or an array of them.

    Example:
        >>> rgb(1, 0, 0, 0.5)
        '#FF000080'
    """
    given = {"red": red, "green": green, "blue": blue}
    if alpha is not None:
        given["alpha"] = alpha
    channels = [numeric_argument(levels, name) / maxColorValue for name, levels in given.items()]
    return _one_or_array(_codes(channels))


def gray(level: Any, alpha: Any = None) -> Any:
    """Shades of grey. `grey` is the same.

    Args:
        level: From 0 for black to 1 for white; one or several.
        alpha: The opacity, from 0 for none.

    Returns:
        A colour's code, or an array of them.

    Example:
        >>> gray([0, 0.3, 0.5])
        [1] "#000000" "#4D4D4D" "#808080"
    """
    return rgb(level, level, level, alpha)


grey = gray


def _check_count(n: int) -> None:
    if not n >= 1:
        raise LmfitError("`n` must be at least 1")
    limits.check(n, limits.BINS, "`n` is too large")


def gray_colors(n: int) -> RowArray:
    """Greys from dark to light, evenly spaced to the eye.

    Args:
        n: How many.

    Returns:
        An array of codes.

    Example:
        >>> gray_colors(3)
        [1] "#4D4D4D" "#AEAEAE" "#E6E6E6"
    """
    _check_count(n)
    return _codes(list(greys(int(n)).round(12).T[:3]))


def rainbow(n: int) -> RowArray:
    """Bright colours, evenly spaced round the wheel of hues from red.

    Args:
        n: How many.

    Returns:
        An array of codes.

    Example:
        >>> rainbow(7)
        [1] "#FF0000" "#FFDB00" "#49FF00" "#00FF92" "#0092FF" "#4900FF" "#FF00DB"
    """
    _check_count(n)
    wheel = [colorsys.hsv_to_rgb(step / n, 1, 1) for step in range(int(n))]
    return _codes(list(np.transpose(wheel)))


def adjustcolor(col: Any, alpha_f: float = 1) -> Any:
    """Colours made partly transparent, so that overlapping points show.

    Args:
        col: Colours, by name, code or number in the palette.
        alpha_f: What their opacity is multiplied by.

    Returns:
        A colour's code, or an array of them.

    Example:
        >>> adjustcolor(["red", "2"], 0.3)
        [1] "#FF00004D" "#DF536B4D"
    """
    canvas.pyplot()
    red, green, blue, opacity = colours(vector_argument(col, "col")).T
    return _one_or_array(_codes([red, green, blue, np.clip(opacity * alpha_f, 0, 1)]))
