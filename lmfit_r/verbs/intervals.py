"""Confidence intervals for coefficients."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from lmfit_r.base.arguments import check_level, chosen_places
from lmfit_r.base.arrays import Array
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import format_numbers
from lmfit_r.core.abilities import HasEstimates, require
from lmfit_r.core.estimates import tails
from lmfit_r.results.pandas_types import Table, as_matrix, table
from lmfit_r.verbs.robust.given import covariance_note, estimates_with


def _percentages(probabilities: Array) -> list[str]:
    """The column names of a table of intervals."""
    cells = format_numbers((100 * probabilities).tolist(), 3, scipen=100)
    return [f"{cell.strip()} %" for cell in cells]


def interval_table(
    names: Sequence[str], limits: Array, parm: Any, level: float, note: str = ""
) -> Table:
    """The rows of a table of limits that `parm` picks, under R's headings and above any note."""
    places = chosen_places(parm, names)
    rows = [names[place] for place in places]
    printer = partial(as_matrix, after=[note]) if note else None
    return table(Labelled(rows, _percentages(tails(level)), limits[places]), printer)


def confint(
    object: HasEstimates, parm: Any = None, level: float = 0.95, *, vcov: Any = None
) -> Table:
    """The model's own intervals: by t for lm, by profile likelihood for glm.

    With a `vcov` they are Wald's, since a profile can take no account of it.
    """
    model = require(object, HasEstimates, "confint")
    check_level(level)
    estimates = estimates_with(model, vcov)
    if vcov is None:
        wanted = None if parm is None else chosen_places(parm, estimates.names)
        limits = model.confidence_limits(level, wanted)
        note = ""
    else:
        limits = estimates.pointwise().limits(level)
        note = f"{covariance_note(vcov)} (Wald intervals)"
    names, limits = estimates.shown(limits, model.shows_aliased)
    return interval_table(names, limits, parm, level, note)


def confint_default(object: HasEstimates, parm: Any = None, level: float = 0.95) -> Table:
    """Wald intervals: each estimate, plus and minus a normal quantile times its standard error.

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
    names, limits = model.estimates.shown(limits, model.shows_aliased)
    return interval_table(names[: len(names) - len(model.cut_points)], limits, parm, level)
