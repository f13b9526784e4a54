"""Showing, arranging and saving ggplots. None of this opens a window or writes while porting."""

import math
from copy import deepcopy
from typing import Any

from lmfit_r.language.tree import Node
from lmfit_r.porter.code import CannotPort, Code, python_call
from lmfit_r.porter.registry import (
    rule,
)
from lmfit_r.porter.rules.printing import DISPLAYS
from lmfit_r.porter.rules.tidyverse.ggplot import is_ggplot
from lmfit_r.porter.translator import Translator


@rule("grid.arrange", "plot_grid")
def arrange_plots(
    r: Translator, *dots: Code, nrow: Node | None = None, ncol: Node | None = None
) -> Code:
    """plotnine puts plots side by side with `|`, and one row of them above another with `/`."""
    shape = [None if node is None else node.value for node in (nrow, ncol)]
    if any(plot.tag or not is_ggplot(plot.value) for plot in dots) or not any(shape):
        raise CannotPort(f"`{r.function}` is ported only for ggplots, with `nrow` or `ncol`")
    if not all(size is None or isinstance(size, float) for size in shape):
        raise CannotPort("`nrow` and `ncol` are ported only as numbers that are written out")
    across = int(shape[1] or math.ceil(len(dots) / (shape[0] or 1)))
    rows = [
        Code(" | ".join(plot.atom for plot in dots[at : at + across]))
        for at in range(0, len(dots), across)
    ]
    page = rows[0] if len(rows) == 1 else Code(" / ".join(row.atom for row in rows))
    _try_drawing(page.value)
    showing = f"{page.atom}.show()"
    r.translation.stand_ins[showing] = "None"
    return Code(showing, visible=False, is_statement=True)


@rule("ggsave")
def ggsave(
    r: Translator,
    filename: Code,
    plot: Code,
    *,
    width: Code | None = None,
    height: Code | None = None,
    dpi: Code | None = None,
) -> Code:
    """The file is written by the ported script, but not while porting."""
    if not is_ggplot(plot.value):
        raise CannotPort("`ggsave` is ported only for a plot that is passed to it")
    saving = python_call(
        f"{plot.atom}.save", filename, width=width, height=height, dpi=dpi, verbose=False
    )
    r.translation.stand_ins[saving] = "None"
    r.machine.wrote_file = True
    return Code(saving, visible=False, is_statement=True)


def _try_drawing(plot: Any) -> None:
    """Draw a plot and throw it away, since plotnine finds most mistakes only as it draws."""
    import matplotlib.pyplot as plt

    plt.close(deepcopy(plot).draw())


def _display(plot: Code, value: Any) -> str | None:
    """The statement that shows a plot."""
    if not is_ggplot(value):
        return None
    _try_drawing(value)
    return f"{plot.atom}.show()"


DISPLAYS.append(_display)
