"""Confidence intervals for coefficients."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from lmfit_r.base.arguments import check_level, chosen_places
from lmfit_r.base.arrays import Array
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import format_numbers
from lmfit_r.core.abilities import HasEstimates, require
from lmfit_r.core.estimates import tails
from lmfit_r.results.pandas_types import Table, table


def _percentages(probabilities: Array) -> list[str]:
    """The column names of a table of intervals."""
    cells = format_numbers((100 * probabilities).tolist(), 3, scipen=100)
    return [f"{cell.strip()} %" for cell in cells]


def interval_table(names: Sequence[str], limits: Array, parm: Any, level: float) -> Table:
    """Some rows of a table of limits, under R's headings."""
    places = chosen_places(parm, names)
    rows = [names[place] for place in places]
    return table(Labelled(rows, _percentages(tails(level)), limits[places]))


def confint(object: HasEstimates, parm: Any = None, level: float = 0.95) -> Table:
    """The model's own intervals: by t for lm, by profile likelihood for glm."""
    model = require(object, HasEstimates, "confint")
    check_level(level)
    estimates = model.estimates
    limits = model.confidence_limits(
        level, None if parm is None else chosen_places(parm, estimates.names)
    )
    return interval_table(*estimates.shown(limits, model.shows_aliased), parm, level)


def confint_default(object: HasEstimates, parm: Any = None, level: float = 0.95) -> Table:
    """Wald intervals, from the normal distribution.

    Args:
        object, parm, level: As in `confint`.

    Returns:
        A table of lower and upper limits.

    Example:
        >>> fit = glm("am ~ wt", binomial, data("mtcars"))
        >>> confint_default(fit)
                        2.5 %    97.5 %
        (Intercept)  3.201508 20.879231
        wt          -6.839293 -1.208647
    """
    model = require(object, HasEstimates, "confint_default")
    check_level(level)
    limits = replace(model.estimates.pointwise(), df=np.inf).limits(level)
    return interval_table(*model.estimates.shown(limits, model.shows_aliased), parm, level)
