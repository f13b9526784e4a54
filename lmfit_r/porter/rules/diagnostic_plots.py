"""car's plots that print the rows which they name."""

from dataclasses import replace

import numpy as np

from lmfit_r.porter.code import CannotPort, Code
from lmfit_r.porter.registry import Argument, rule
from lmfit_r.porter.translator import Translator

# Older books give these, and car now passes over them.
_OBSOLETE = ("id.method", "id.n", "labels")


def _is_set(argument: Argument, name: str, to: bool) -> bool:
    words = ("TRUE", "T") if to else ("FALSE", "F")
    return argument.name == name and argument.node.value in words


def _naming_plot(r: Translator, function: str, dots: tuple[Argument, ...]) -> Code:
    """With `id = FALSE`, R prints nothing."""
    kept = [
        each
        for each in dots
        if each.name not in _OBSOLETE
        and not _is_set(each, "simulate", True)
        and not _is_set(each, "id", False)
    ]
    code = r.public_call(function, kept)
    if any(_is_set(each, "id", False) for each in dots):
        return replace(code, visible=False, is_statement=True)
    return code


@rule("qqPlot")
def quantile_plot(r: Translator, *dots: Argument) -> Code:
    return _naming_plot(r, "qqPlot", dots)


@rule("influencePlot")
def influence_plot(r: Translator, *dots: Argument) -> Code:
    code = _naming_plot(r, "influencePlot", dots)
    leverages = np.sort(r.call("hatvalues", dots[:1]).value)
    if code.visible and np.isclose(leverages[-2], leverages[-3], rtol=1e-10, atol=0):
        raise CannotPort("among equal leverages, only rounding decides which rows R prints")
    return code
