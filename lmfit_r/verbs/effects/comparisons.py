"""Differences, ratios and slopes of average predictions, each with its gradient."""

import numpy as np

from lmfit_r.base.errors import DataError, ModelError
from lmfit_r.values.vectors import array_of, with_array
from lmfit_r.verbs.effects.averaging import Averages, AveragingGroups
from lmfit_r.verbs.effects.changes import Change
from lmfit_r.verbs.effects.population import Population

# How marginaleffects writes each comparison of the levels `a` and `b`.
COMPARISON_LABELS = {
    "difference": "{b} - {a}",
    "ratio": "mean({b}) / mean({a})",
    "lnratio": "ln(mean({b}) / mean({a}))",
    "lnor": "ln(odds({b}) / odds({a}))",
    "lift": "liftavg",
}
SLOPE_LABELS = {"dydx": "dY/dX", "eyex": "eY/eX", "eydx": "eY/dX", "dyex": "dY/eX"}

_STEP = 1e-4  # The step of a difference quotient, as a share of the range. It is marginaleffects'.


def label_change(change: Change, comparison: str) -> str:
    """The words in the column of contrasts."""
    if change.ends is not None:
        return COMPARISON_LABELS[comparison].format(a=change.ends[0], b=change.ends[1])
    if comparison in ("ratio", "lnratio"):
        return f"mean({change.step})"
    return change.step


@np.errstate(all="ignore")
def compare_averages(before: Averages, after: Averages, comparison: str) -> Averages:
    """One comparison of two averages. Its gradient follows from theirs by the chain rule."""
    a, b = before.values, after.values
    # Each branch gives the comparison, and its derivatives with respect to `a` and to `b`.
    if comparison == "difference":
        values = b - a
        derivative_a, derivative_b = -np.ones_like(a), np.ones_like(b)
    elif comparison in ("ratio", "lift"):
        values = b / a if comparison == "ratio" else (b - a) / a
        derivative_a, derivative_b = -b / a**2, 1 / a
    elif comparison == "lnratio":
        values = np.log(b / a)
        derivative_a, derivative_b = -1 / a, 1 / b
    else:
        if min(a.min(), b.min()) < 0 or max(a.max(), b.max()) > 1:
            raise ModelError('comparison="lnor" needs predictions that are probabilities')
        values = np.log(b / (1 - b)) - np.log(a / (1 - a))
        derivative_a, derivative_b = -1 / (a * (1 - a)), 1 / (b * (1 - b))
    gradients = derivative_a[:, None] * before.gradients + derivative_b[:, None] * after.gradients
    return Averages(values, gradients)


@np.errstate(all="ignore")
def average_slope(
    population: Population, groups: AveragingGroups, name: str, slope: str
) -> Averages:
    """The average derivative of the prediction, or an elasticity, by a central difference."""
    low, high = population.grid.span(name)
    step = _STEP * (high - low)
    if not step:
        raise DataError(f"`{name}` has one value in the fitted rows, so it has no slope")
    for label in population.model.design.levels:
        if name in population.grid.users.get(label, ()):
            raise ModelError(
                f"`{label}` moves in steps, so `{name}` has no slope; compare two of its values "
                f'with `avg_comparisons(fit, variables={{"{name}": [low, high]}})`'
            )
    observed = population.inputs[name]
    x = array_of(observed)
    below = population.predict({name: with_array(observed, x - step / 2)})
    above = population.predict({name: with_array(observed, x + step / 2)})

    multipliers = np.full(len(x), 1 / step)
    if slope.endswith("ex"):  # The slope is per proportional change in x.
        multipliers *= x
    at_observed = None
    if slope.startswith("ey"):  # The slope is of the proportional change in the prediction.
        at_observed = population.predict({})
        multipliers = multipliers / at_observed.means
    result = compare_averages(
        groups.average(below, multipliers), groups.average(above, multipliers), "difference"
    )
    if at_observed is None:
        return result
    # The prediction that divides each slope also moves with the coefficients.
    by_divisor = -multipliers * (above.means - below.means) / at_observed.means
    divisor_part = groups.average(at_observed, by_divisor).gradients
    return Averages(result.values, result.gradients + divisor_part)
