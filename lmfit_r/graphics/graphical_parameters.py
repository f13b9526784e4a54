"""R's graphical parameters, translated once for every plot."""

from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.arguments import choose
from lmfit_r.base.arrays import Array
from lmfit_r.base.checked_calls import as_flag
from lmfit_r.base.errors import ArgumentError, LmfitError, suggestion
from lmfit_r.graphics import canvas, lettering
from lmfit_r.graphics.colours import colours
from lmfit_r.graphics.pages import device
from lmfit_r.values.convert import to_value
from lmfit_r.values.vectors import Factor, Logical, Times, Value, array_of, length, strings, take

# The parameters that may have a value for each point, line or bar.
MARKS = ("col", "bg", "pch", "cex", "lty", "lwd")
# The parameters of a whole panel.
FRAME = (
    "main", "sub", "xlab", "ylab", "xlim", "ylim", "log", "las", "asp", "axes", "ann", "bty",
    "frame_plot", "xaxt", "yaxt", "xaxs", "yaxs", "cex_main", "cex_lab", "cex_axis",
)  # fmt: skip
# Of the parameters that take one value, those of each kind.
_FLAGS = ("axes", "ann", "frame_plot", "outline")
_SIZES = ("asp", "cex_main", "cex_lab", "cex_axis")
_CODES = ("log", "las", "bty", "xaxt", "yaxt", "xaxs", "yaxs")
_LINE_NAMES = ("blank", "solid", "dashed", "dotted", "dotdash", "longdash", "twodash")
_LINE_STYLES = ("none", "-", "--", ":", "-.", (0, (7, 3)), (0, (2, 2, 6, 2)))
_LINE_WIDTH = 1.1  # Points, for `lwd=1`.


def _check_single_value(name: str, value: Any) -> None:
    """Refuse a value of the wrong kind for a parameter that holds for a whole panel."""
    if name in _FLAGS:
        as_flag(name, value)
    elif name in _SIZES and not (isinstance(value, Real) and 0 < float(value) < np.inf):
        raise ArgumentError(f"`{name}` must be a single positive number")
    elif name in _CODES and not isinstance(value, str | Real):
        raise ArgumentError(f"`{name}` must be a single letter or number")


def _line_type(name: str) -> Any:
    if name in ("NA", *"0123456"):  # From a list that mixes numbers and names.
        return _LINE_STYLES[0 if name == "NA" else int(name)]
    if name in _LINE_NAMES:
        return _LINE_STYLES[_LINE_NAMES.index(name)]
    if name in ("-", "--", ":", "-.", "dashdot"):
        return name
    if len(name) in (2, 4, 6, 8) and set(name.upper()) <= set("123456789ABCDEF"):
        return 0, tuple(int(digit, 16) for digit in name)
    raise LmfitError(f'`lty` takes a number from 0 to 6 or a name such as "dashed", not {name!r}')


class GraphicalParameters:
    """The graphical parameters of one call. Those with a value for each mark are recycled."""

    def __init__(self, function: str, given: Mapping[str, Any], allowed: Iterable[str]) -> None:
        known = list(allowed)
        for name in given:
            if name not in known:
                raise ArgumentError(
                    f"`{function}` has no argument `{name}`{suggestion(name, known)}"
                )
        self.given = {name: value for name, value in given.items() if value is not None}
        for name, value in self.given.items():
            _check_single_value(name, value)

    def __contains__(self, name: str) -> bool:
        return name in self.given

    def replace(self, **changes: Any) -> "GraphicalParameters":
        """A copy with some parameters set anew, or removed by giving None."""
        given = self.given | changes
        return GraphicalParameters("", given, allowed=given)

    def with_defaults(self, **defaults: Any) -> "GraphicalParameters":
        """A copy that has these values for the parameters that weren't given."""
        return self.replace(**(defaults | self.given))

    def get(self, name: str, default: Any = None) -> Any:
        """A parameter as it was given here, or to `par`."""
        found = self.given.get(name, device.defaults.get(name))
        return default if found is None else found

    def value(self, name: str, default: Any) -> Value:
        """A parameter as an R vector."""
        given = self.get(name, default)
        value = given if isinstance(given, Factor | Logical | Times) else to_value(given, name)
        if value is None or not length(value):
            raise LmfitError(f"`{name}` must be a value or a vector of values")
        return value

    def colours(self, name: str = "col", default: Any = "black") -> Array:
        """Colours as rows of red, green, blue and opacity."""
        given = self.get(name)
        if isinstance(given, tuple) and len(given) in (3, 4):
            shares = all(isinstance(part, int | float) and 0 <= part <= 1 for part in given)
            if shares and any(isinstance(part, float) for part in given):  # matplotlib's own form.
                return np.array([(*given, 1.0)[:4]])
        return colours(self.value(name, default), name)

    def numbers(self, name: str, default: Any = 1.0) -> Array:
        """Sizes or codes. A factor gives the numbers of its levels."""
        value = self.value(name, default)
        if not isinstance(value, Factor):
            return array_of(value).ravel()
        if value.text:
            raise LmfitError(f"`{name}` takes numbers, not {value.levels[0]!r}")
        return np.where(value.codes < 0, np.nan, value.codes + 1.0)

    def widths(self) -> Array:
        """`lwd` in points."""
        return _LINE_WIDTH * np.nan_to_num(self.numbers("lwd"))

    def dashes(self, default: Any = 1) -> list[Any]:
        """`lty` as matplotlib's line styles."""
        value = self.value("lty", default)
        if isinstance(value, Factor) and value.text:
            return list(map(_line_type, strings(value)))
        codes = np.nan_to_num(self.numbers("lty", default)).astype(int).tolist()
        # 0 is blank, and the other six types repeat.
        return [_LINE_STYLES[0 if code == 0 else (code - 1) % 6 + 1] for code in codes]

    def line(self, place: int = 0, col: Any = "black", lty: Any = 1) -> dict[str, Any]:
        """matplotlib's keywords for one line among several."""
        colours, dashes, widths = self.colours("col", col), self.dashes(lty), self.widths()
        return {
            "color": tuple(colours[place % len(colours)].tolist()),
            "linestyle": dashes[place % len(dashes)],
            "linewidth": widths[place % len(widths)],
        }

    def for_series(
        self, place: int, defaults: Mapping[str, Any] | None = None
    ) -> "GraphicalParameters":
        """The parameters of one line or one entry among several."""
        defaults = defaults or {}
        chosen = {}
        for name in MARKS:
            if name in self or name in defaults:
                value = self.value(name, defaults.get(name))
                chosen[name] = take(value, np.array([place % length(value)]))
        return self.replace(**chosen)

    def plot_type(self, default: str = "p") -> str:
        """`type`: what is drawn through the points."""
        return choose("type", self.get("type", default), "plbcohsSn")

    def label(self, name: str, default: str = "") -> str:
        """A title or a label. Several strings are lines. A typed one may hold mathematics."""
        given = self.get(name)
        if given is None:
            return default if self.get("ann", True) else ""
        if isinstance(given, str):
            return lettering.author_label(given)
        if not np.size(given):
            return ""
        return lettering.join_labels(
            lettering.typed_names(strings(self.value(name, default)), given)
        )

    def symbols(self, default: Any = 1) -> tuple[Array, list[int | str]]:
        """`pch` as codes into a list of R's numbers or characters. The code of NA is -1."""
        value = self.value("pch", default)
        if isinstance(value, Factor) and value.text:
            return value.codes, [name[:1] for name in value.levels]
        codes, distinct = pd.factorize(np.trunc(self.numbers("pch", default)))
        is_symbol = (distinct >= 0) & (distinct <= 25)
        is_ascii = (distinct >= 32) & (distinct < 127)
        if not np.all(is_symbol | is_ascii):
            raise LmfitError("`pch` takes numbers from 0 to 25, or characters")
        return codes, [int(code) if code <= 25 else chr(int(code)) for code in distinct]

    def check(self) -> None:
        """Refuse bad values now, so that a mistake uses up no panel."""
        canvas.pyplot()
        for name in ("col", "bg", "border"):
            self.colours(name)
        self.symbols()
        self.dashes()
        self.widths()
        self.numbers("cex")
        self.plot_type()

    def log_axes(self) -> str:
        """The axes that are logarithmic."""
        sides = self.get("log", "")
        if sides not in ("", "x", "y", "xy", "yx"):
            raise LmfitError(f'`log` must be "x", "y" or "xy", not {sides!r}')
        return sides


def recycle(values: Array, count: int) -> Array:
    """Rows repeated until there are `count`."""
    if count and not len(values):
        raise LmfitError("an argument is empty, where a value or several are needed")
    return values if len(values) == count else values[np.arange(count) % len(values)]
