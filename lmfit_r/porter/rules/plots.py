"""The rules for base graphics. Most plots need only their arguments put in order.

Our plots take R's parameters, but by name alone and in full, and they return Axes where R returns
numbers. Labels in R's notation for mathematics become TeX.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from lmfit_r.graphics.graphical_parameters import FRAME, MARKS
from lmfit_r.language.deparse import deparse
from lmfit_r.language.tree import Node
from lmfit_r.porter.code import CannotPort, Code, dictionary
from lmfit_r.porter.r_values import has_gaps, is_vector
from lmfit_r.porter.registry import Argument, match_arguments, rule
from lmfit_r.porter.rules import plotmath
from lmfit_r.porter.rules.commands import COMMANDS
from lmfit_r.porter.rules.conversions import as_in_r
from lmfit_r.porter.survey import is_formula, name_node, r_call
from lmfit_r.porter.translator import Translator
from lmfit_r.results.cross_tables import CrossTable

# For each function, R's parameters in their order, as far as courses give them by position or
# abbreviate them; and how many of those ours also takes by position.
_PARAMETERS = {
    "plot": ("x y type xlim ylim log main sub xlab ylab", 2),
    "lines": ("x y type", 2),
    "points": ("x y type", 2),
    "hist": (
        "x breaks freq probability include.lowest right col border main xlim ylim xlab ylab",
        2,
    ),
    "barplot": ("height width space names.arg legend.text beside horiz col border main", 1),
    "stripchart": ("x method jitter vertical group.names", 1),
    "matplot": ("x y type lty lwd pch cex col xlab ylab xlim ylim", 2),
    "qqnorm": ("y ylim main xlab ylab datax", 1),
    "qqplot": ("x y", 2),
    "qqline": ("y datax", 1),
    "abline": ("a b h v reg coef untf", 2),
    "legend": ("x y legend fill col border lty lwd pch bty horiz title", 3),
    "text": ("x y labels adj pos offset", 3),
    "title": ("main sub xlab ylab", 1),
    "mtext": ("text side line outer at adj", 2),
    "axis": ("side at labels tick", 3),
    "dotchart": ("x labels", 2),
    "pie": ("x labels", 2),
    "contour": ("x y z nlevels levels", 3),
    "image": ("x y z", 3),
    "persp": ("x y z theta phi", 3),
    "polygon": ("x y density angle border col lty", 2),
    "interaction.plot": ("x.factor trace.factor response fun type legend trace.label fixed", 4),
    **dict.fromkeys(
        "boxplot pairs matlines segments arrows rect rug box grid par halfnorm termplot".split(),
        ("", 0),
    ),
}
# These tune spacing, fonts or R's own devices. A figure means the same without them.
_COSMETIC = frozenset(
    """
    xpd mgp tck tcl family font.main font.lab font.axis font.sub col.main col.lab col.sub cex.sub
    lend ljoin ask mkh seg.len x.intersp y.intersp box.lty box.col box.lwd text.font title.col padj
    omd cook.levels labcex ticktype shade ltheta lphi args.legend
    """.split()
)
# What R's functions give back, ours give only with `plot=False`.
_GIVE_NUMBERS = ("hist", "boxplot", "barplot")


def _label(r: Translator, node: Node) -> Node:
    """A title, or a vector of names, with any mathematics in it as TeX."""
    parts = node.args if node.function == "c" else (node,)
    if not any(map(plotmath.is_mathematics, parts)):
        return node
    texts = []
    for part in parts:
        is_mathematics = plotmath.is_mathematics(part)
        texts += plotmath.mathematics(r, part) if is_mathematics else [r.translate(part).text]
    return Node("verbatim", texts[0] if len(texts) == 1 else f"[{', '.join(texts)}]")


def _named_in_full(function: str, arguments: Sequence[Argument]) -> list[Argument]:
    """The arguments with R's abbreviations spelt out, and with names where ours need them."""
    names, positional_count = _PARAMETERS[function]
    parameters = names.split()
    if arguments and is_formula(arguments[0].node):
        # The methods for formulas have their data second, and look for `col` and its kin there.
        formula, *rest = arguments
        given_names = [name for name, _ in rest]
        if "" in given_names and "data" not in given_names:
            place = given_names.index("")
            rest[place] = Argument("data", rest[place].node)
        return [formula, *rest]
    if function == "plot" and not any(node.kind == "string" for _, node in arguments[2:3]):
        return list(arguments)  # After a function, the third is the end of its range.
    result: list[Argument] = []
    for parameter, argument in zip(match_arguments(arguments, parameters), arguments):
        is_in_place = parameter in parameters[:positional_count][len(result) : len(result) + 1]
        follows_unnamed = not any(name for name, _ in result)
        if parameter is None or (is_in_place and follows_unnamed and not argument.name):
            result.append(argument)
        else:
            result.append(Argument(parameter, argument.node))
    return result


def _in_our_terms(r: Translator, function: str, arguments: Sequence[Argument]) -> list[Argument]:
    """R's arguments of a plot, as ours takes them."""
    named = _named_in_full(function, arguments) if function in _PARAMETERS else arguments
    result = []
    for name, node in named:
        if (name, node) == ("panel", name_node("panel.smooth")):
            node = Node("string", "smooth")
        if name not in _COSMETIC and (function, name) != ("par", "bg"):
            result.append(Argument(name, _label(r, node)))
    return result


def _is_only_computed(arguments: Sequence[Argument]) -> bool:
    return any(name == "plot" and node.value in ("FALSE", "F") for name, node in arguments)


@rule(*(name for name in _PARAMETERS if name not in (*_GIVE_NUMBERS, "qqnorm")))
def draw(r: Translator, *dots: Argument) -> Code:
    function = r.function
    return r.public_call(function, _in_our_terms(r, function, dots))


def _draw_only(function: str, r: Translator, arguments: list[Argument]) -> list[str] | None:
    """The line for a plot whose numbers are not used, as when it is a statement by itself."""
    if _is_only_computed(arguments):
        return None
    r.translation.lacks_value = True
    return [r.public_call(function, _in_our_terms(r, function, arguments)).text]


COMMANDS.update({function: partial(_draw_only, function) for function in _GIVE_NUMBERS})


def _draw_box_cox(r: Translator, arguments: list[Argument]) -> list[str]:
    """car's `boxCox` draws MASS's curve, but for a constant. So only its plot is ported."""
    r.translation.lacks_value = True
    return [r.public_call("boxcox", arguments).text]


COMMANDS["boxCox"] = _draw_box_cox


@rule("qqnorm")
def normal_plot(r: Translator, *dots: Argument) -> Code:
    """Without the plot, it gives each value with its normal score."""
    if len(dots) != 2 or dots[1].name != "plot.it" or dots[1].node.value not in ("FALSE", "F"):
        return draw(r, *dots)
    y = r.translate(dots[0].node)
    if not is_vector(y.value) or has_gaps(y.value) or y.has_effect:
        raise CannotPort("`plot.it = FALSE` is ported only for a vector without gaps")
    places = f'np.argsort(np.argsort(np.asarray({y}), kind="stable"))'
    scores = f"np.asarray(qnorm(ppoints(len({y}))))[{places}]"
    return Code(dictionary([("x", scores), ("y", as_in_r(y))]))


@rule(*_GIVE_NUMBERS)
def draw_and_compute(r: Translator, *dots: Argument) -> Code:
    """A plot whose numbers are used becomes two calls: one that draws, and one that computes."""
    function = r.function
    arguments = _in_our_terms(r, function, dots)
    call = r.public_call(function, arguments)
    if _is_only_computed(arguments):
        return call
    if call.has_effect:
        raise CannotPort("the Python would work out the plot's data twice; assign them first")
    r.translation.lines.append(call.text)
    kept = [each for each in arguments if each.name not in (*MARKS, *FRAME, "border", "plot")]
    numbers = r.public_call(function, [*kept, Argument("plot", Node("constant", "FALSE"))])
    return replace(numbers, visible=False)


@rule("curve")
def curve(r: Translator, expr: Node, *dots: Argument) -> Code:
    """R's expression in `x` becomes a function. Its words stay, as the label of the axis."""
    names = [name for name, _ in dots]
    options = _in_our_terms(r, "curve", dots)
    if "xname" in names:
        raise CannotPort("the argument `xname` of `curve` can't be ported")
    if expr.kind == "name" and expr.value != "x" and not r.has_variable(expr.value):
        expr = r_call(expr.value, name_node("x"))
    if expr.kind != "name" or expr.value == "x":
        if "add" not in names and "ylab" not in names:
            options.append(Argument("ylab", Node("string", deparse(expr))))
        expr = Node("function", None, (Node("empty"), expr), ("x",))
    return r.public_call("curve", [Argument("", expr), *options])


@rule("mosaicplot")
def mosaic(r: Translator, x: Node, *dots: Argument) -> Code:
    """`plot` of a table of two ways is a mosaic, whose colours are its `col`."""
    options = []
    for name, node in dots:
        if is_formula(x) and name in ("data", ""):
            x = r_call("xtabs", x, node)
        elif name == "color" and node.value in ("TRUE", "T"):
            continue  # This only asks for greys.
        else:
            options.append(Argument("col" if name == "color" else name, node))
    if not isinstance(r.translate(x).value, CrossTable):
        raise CannotPort("`mosaicplot` is ported only for a table of two ways")
    return r.call("plot", [Argument("", x), *options])


@rule("layout")
def layout(r: Translator, mat: Node) -> Code:
    """Only a regular grid of panels, filled by row or by column, has a counterpart."""
    numbers = np.atleast_2d(r.translate(mat).value)
    in_turn = np.arange(1, numbers.size + 1)
    if mat.function in ("matrix", "") and set(mat.names()) <= {"T", "F"} and mat.kind != "chain":
        for parameter, panels in (("mfrow", numbers), ("mfcol", numbers.T)):
            if np.array_equal(panels.ravel(), in_turn):
                return Code(f"par({parameter}={numbers.shape})", visible=False, is_statement=True)
    raise CannotPort("`layout` is ported only for a regular grid that is written out")


@rule("dev.new", "x11", "X11", "windows", "quartz")
def open_window(r: Translator, *dots: Argument) -> Code:
    """Each of our plots has a window of its own, so all that remains is that the page is whole."""
    return Code("par(mfrow=(1, 1))", visible=False, is_statement=True)
