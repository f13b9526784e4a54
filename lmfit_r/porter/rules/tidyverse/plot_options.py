"""The options of ggplot2's layers, scales and themes, as plotnine takes them."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from lmfit_r.graphics.colours import matplotlib_colour
from lmfit_r.language.tree import Node
from lmfit_r.porter import r_values
from lmfit_r.porter.code import CannotPort, literal, python_call
from lmfit_r.porter.registry import IMPORTS, arguments_of
from lmfit_r.porter.rules import plotmath
from lmfit_r.porter.rules.tidyverse.aesthetics import RENAMED
from lmfit_r.porter.translator import Translator

# matplotlib's nearest marker to each of R's symbols, from 0 to 25.
_MARKERS = dict(enumerate("so^+xDvX*DP*sX^so^Do.osD^v"))
_LINE_TYPES: dict[str | int, str] = {
    "blank": "None",
    "solid": "solid",
    "dashed": "dashed",
    "dotted": "dotted",
    "dotdash": "dashdot",
    "longdash": "dashed",
    "twodash": "dashdot",
}
_LINE_TYPES.update(enumerate(list(_LINE_TYPES.values())))  # R also numbers them, in that order.
_SUMMARIES = {"mean": "np.mean", "median": "np.median", "min": "np.min", "max": "np.max"}
_INTERVALS = ("mean_se", "mean_sdl", "mean_cl_normal", "median_hilow")
_TITLES = ("title", "subtitle", "caption", "name")
# Options that mean the same to both, once their dots are underscores.
_SAME = frozenset({
    "alpha", "size", "stroke", "width", "height", "angle", "label", "x", "y", "xend",
    "yend", "xmin", "xmax", "ymin", "ymax", "xintercept", "yintercept", "intercept", "slope",
    "bins", "binwidth", "boundary", "center", "adjust", "se", "level", "span", "fullrange", "notch",
    "varwidth", "trim", "na_rm", "show_legend", "inherit_aes", "nudge_x", "nudge_y", "sides",
    "outlier_size", "outlier_alpha", "breaks", "labels", "limits", "expand", "trans", "palette",
    "direction", "midpoint", "xlim", "ylim", "ratio", "nrow", "ncol", "scales", "base_size", "n",
    "reverse", "range", "args", "geom", "stat",
})  # fmt: skip
IMPORTS.update(dict.fromkeys(("label_percent", "label_comma", "label_dollar"), "mizani.labels"))
POSITIONS = tuple(f"position_{name}" for name in ("dodge", "jitter", "stack", "fill", "nudge"))
ELEMENTS = tuple(f"element_{name}" for name in ("text", "line", "rect", "blank"))


def _written_out(node: Node) -> list[Node] | None:
    """The constants of a vector such as `c("red", "blue")`; None if it must be worked out."""
    parts = list(node.args) if node.function == "c" else [node]
    is_constant = all(part.kind in ("string", "number", "constant") for part in parts)
    return parts if is_constant else None


def _spelt_out(node: Node, spell: Callable[[object], str]) -> str:
    """A constant, or a vector of them, as a Python value, a list, or a dict if it has names."""
    parts = _written_out(node)
    if parts is None:
        raise CannotPort("this option of a plot is ported only where its value is written out")
    texts = ["None" if part.kind == "constant" else spell(part.value) for part in parts]
    if node.function != "c":
        return texts[0]
    if all(node.tags):
        return "{" + ", ".join(f"{literal(k)}: {text}" for k, text in zip(node.tags, texts)) + "}"
    return f"[{', '.join(texts)}]"


def _looked_up(table: Mapping[Any, str]) -> Callable[[Translator, Node], str]:
    def spell(value: object) -> str:
        if value not in table:
            raise CannotPort(f"plotnine has no counterpart of {value!r} here")
        return literal(table[value])

    return lambda r, node: _spelt_out(node, spell)


def _colour(r: Translator, node: Node) -> str:
    """R's colours. A name stays, unless matplotlib lacks it or has another colour by it."""
    if node == Node("constant", "NA"):
        return '"none"'
    if _written_out(node) is None:
        code = r.translate(node)
        names = np.ravel(code.value)
        if r_values.mode(code.value) != "character" or any(
            matplotlib_colour(x) != x for x in names
        ):
            raise CannotPort("these colours have other names in matplotlib")
        return code.text if r_values.is_single(code.value) else f"list({code})"
    return _spelt_out(
        node,
        lambda value: literal(matplotlib_colour(value if isinstance(value, str) else f"{value:g}")),
    )


def _shape(r: Translator, node: Node) -> str:
    return '""' if node == Node("constant", "NA") else _looked_up(_MARKERS)(r, node)


def plain_value(r: Translator, node: Node) -> str:
    """Numbers, text or truths, with a list for a vector and None for what R leaves open."""
    if node.function in (*POSITIONS, *ELEMENTS):
        return python_call(node.function, **_nested_options(r, node))
    if node.kind in ("name", "call") and not node.args:
        formatter = (
            node.value.removeprefix("scales::").removeprefix("label_").removesuffix("_format")
        )
        if formatter in ("percent", "comma", "dollar") and not r.has_variable(node.value):
            return f"label_{formatter}()"
    if node.function == "c" and Node("constant", "NA") in node.args:
        return f"[{', '.join(plain_value(r, part) for part in node.args)}]"
    if node.kind == "constant" and node.value in ("NA", "NULL"):
        return "None"
    if node.function in ("c", "list") and node.args and all(node.tags):
        pairs = [f"{literal(name)}: {plain_value(r, part)}" for name, part in arguments_of(node)]
        return "{" + ", ".join(pairs) + "}"
    code = r.translate(node)
    if r_values.is_vector(code.value):
        return code.as_list or f"list({code})"
    if not r_values.is_single(code.value):
        raise CannotPort(f"{r_values.describe(code.value)} can't be ported as an option of a plot")
    return code.text


def title(r: Translator, node: Node) -> str:
    """A title or a label. matplotlib would take two dollar signs for mathematics."""
    if plotmath.is_mathematics(node):
        return plotmath.mathematics(r, node)[0]
    if node == Node("constant", "NULL"):
        return '""'
    if node.kind == "string":
        return literal(node.value.replace("$", r"\$") if node.value.count("$") > 1 else node.value)
    code = r.translate(node)
    if not isinstance(code.value, str):
        raise CannotPort("a title must be one string")
    return f'{code.atom}.replace("$", r"\\$")' if code.value.count("$") > 1 else code.text


def _position(r: Translator, node: Node) -> str:
    if node.kind != "string" and node.function not in POSITIONS:
        raise CannotPort("this `position` can't be ported")
    return plain_value(r, node)


def _summary(r: Translator, node: Node) -> str:
    if node.value not in _SUMMARIES:
        raise CannotPort("this summary in a plot can't be ported")
    return _SUMMARIES[node.value]


def _interval(r: Translator, node: Node) -> str:
    if node.value not in _INTERVALS:
        raise CannotPort("this `fun.data` can't be ported")
    return literal(node.value)


def _justification(*names: str) -> Callable[[Translator, Node], str]:
    """What gives the nearest of matplotlib's three alignments to R's share from 0 to 1."""

    def convert(r: Translator, node: Node) -> str:
        if node.names() or not isinstance(share := r.translate(node).value, int | float):
            raise CannotPort("`hjust` and `vjust` are ported only as numbers that are written out")
        return literal(names[round(2 * min(max(share, 0), 1))])

    return convert


def _group(r: Translator, node: Node) -> str:
    """plotnine would run a string here as Python."""
    if node.kind != "number":
        raise CannotPort("outside `aes`, `group` is ported only as a number")
    return r.translate(node).text


def _face(r: Translator, node: Node) -> str:
    if node.value not in ("plain", "bold", "italic"):
        raise CannotPort("this `face` can't be ported")
    return literal(node.value)


# For each other option: plotnine's name for it, and what gives its value.
_CONVERTED: dict[str, tuple[str, Callable[[Translator, Node], str]]] = {
    **{name: (name, _colour) for name in ("color", "fill", "low", "mid", "high", "outlier_color")},
    **{name: (name, title) for name in _TITLES},
    "outlier_colour": ("outlier_color", _colour),
    "shape": ("shape", _shape),
    "outlier_shape": ("outlier_shape", _shape),
    "linetype": ("linetype", _looked_up(_LINE_TYPES)),
    "position": ("position", _position),
    "hjust": ("ha", _justification("left", "center", "right")),
    "vjust": ("va", _justification("bottom", "center", "top")),
    "fun": ("fun_y", _summary),
    "fun_y": ("fun_y", _summary),
    "fun_data": ("fun_data", _interval),
    "group": ("group", _group),
    "face": ("face", _face),
    "transform": ("trans", plain_value),
}


def option(r: Translator, name: str, node: Node) -> tuple[str, str]:
    """One of ggplot2's named arguments as plotnine's name and value."""
    name = name.replace(".", "_")
    name = RENAMED.get(name, name)
    if name in _CONVERTED:
        new_name, convert = _CONVERTED[name]
        return new_name, convert(r, node)
    if name not in _SAME:
        raise CannotPort(f"the option `{name}` of a plot can't be ported")
    return name, plain_value(r, node)


def _nested_options(r: Translator, node: Node) -> dict[str, str]:
    """The options of a position or of a theme's element. A position's first is its width."""
    if node.function in ("position_stack", "position_fill"):
        return {
            name: plain_value(r, x)
            for name, x in arguments_of(node)
            if name in ("vjust", "reverse")
        }
    return dict(
        option(r, name or "width", value) for name, value in arguments_of(node) if name != "margin"
    )
