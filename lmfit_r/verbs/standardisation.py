"""Averages of a regression's predictions, taken on the scale of the mean, with their limits."""

from dataclasses import replace

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.core.abilities import Regression
from lmfit_r.core.estimates import Pointwise
from lmfit_r.solver.exponential_families import Link
from lmfit_r.verbs.naming import exposure


def standard_weights(model: Regression) -> Array:
    """How much each row counts in an average: its weight or its trials, times any exposure."""
    weights = np.ones(model.frame.count) if model.case_weights is None else model.case_weights
    if exposure(model):
        return weights * np.exp(np.asarray(model.total_offset))
    return weights


@np.errstate(all="ignore")
def on_link_scale(averages: Pointwise, link: Link) -> Pointwise:
    """Averages on the link's scale, by the delta method, so that their limits stay in range."""
    predictors = link.link(averages.values)
    slopes = np.abs(link.slope(predictors, averages.values))
    return replace(averages, values=predictors, std_errors=averages.std_errors / slopes)
