"""Showing and saving ggplots. None of this opens a window or writes while porting."""

from copy import deepcopy
from typing import Any

from lmfit_r.porter.code import CannotPort, Code, python_call
from lmfit_r.porter.registry import (
    Argument,
    rule,
)
from lmfit_r.porter.rules.printing import DISPLAYS
from lmfit_r.porter.rules.tidyverse.ggplot import is_ggplot
from lmfit_r.porter.translator import Translator


@rule("grid.arrange", "plot_grid")
def arrange_plots(r: Translator, *dots: Argument) -> Code:
    """plotnine can arrange plots, but in a script its way of showing them may fail."""
    raise CannotPort("in a notebook, plotnine puts plots side by side with `a | b`, or `a / b`")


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
    return Code(saving, visible=False, is_statement=True)


def _display(plot: Code, value: Any) -> str | None:
    """The statement that shows a plot."""
    if not is_ggplot(value):
        return None
    import matplotlib.pyplot as plt

    plt.close(deepcopy(value).draw())  # plotnine finds most mistakes only as it draws.
    return f"{plot.atom}.show()"


DISPLAYS.append(_display)
