"""`coefplot`: coefficients with their intervals."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from lmfit_r.base.arguments import check_level
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import format_number
from lmfit_r.core.abilities import HasEstimates
from lmfit_r.core.caller import Caller
from lmfit_r.graphics import canvas
from lmfit_r.graphics.intervals import draw_intervals, height_for
from lmfit_r.verbs.coeftest import wald_estimates
from lmfit_r.verbs.modelsummary import distinct, named_fits


def coefplot(
    *fits: HasEstimates | Sequence[HasEstimates] | Mapping[str, HasEstimates],
    level: float = 0.95,
    intercept: bool = False,
    vcov: Any = None,
    exponentiate: bool = False,
    ax: Any = None,
) -> Any:
    """The coefficients of one or more fits, with Wald intervals.

    Fits are given as in `modelsummary`. `intercept` includes it, `vcov` is as in `coeftest`, and
    `exponentiate` gives odds or rate ratios on a log axis.
    """
    check_level(level)
    tables = {}
    for name, fit in named_fits(fits, "coefplot", Caller(coefplot)).items():
        names, each = wald_estimates(fit, vcov)
        first = int(names[:1] == ["(Intercept)"] and len(names) > 1 and not intercept)
        numbers = np.column_stack([each.values, each.limits(level)])[first:]
        tables[name] = Labelled(
            distinct(names)[first:],
            (),
            np.exp(np.clip(numbers, -99, 99)) if exponentiate else numbers,
        )
    rows = len({row for table in tables.values() for row in table.rows})
    (ax,) = canvas.panels(ax, 1, height_for(rows * (len(tables) + 1) // 2))
    draw_intervals(ax, tables, float(exponentiate))
    if exponentiate:
        canvas.ratio_axis(ax)
    what = "Ratio" if exponentiate else "Estimate"
    canvas.label(ax, f"{what}, with {format_number(100 * level)}% confidence interval", "")
    return ax
