"""The response of a generalised linear model."""

import numpy as np

from lmfit_r.base.arrays import Array, any_in_row
from lmfit_r.base.errors import DataError, listed, warn
from lmfit_r.design.frame import Frame
from lmfit_r.design.request import Request
from lmfit_r.design.response import numeric_response, response_levels, response_of
from lmfit_r.language.deparse import quoted_string
from lmfit_r.solver.exponential_families import Family
from lmfit_r.values.vectors import Factor, Matrix, Value


def _binomial_response(label: str, value: Value, frame: Frame) -> tuple[Array, Array]:
    """The proportions of successes, and the trials behind each."""
    single = np.ones(frame.count)
    if isinstance(value, Factor):
        coded = response_levels(value)
        if len(coded.levels) > 2 and value.text:
            raise DataError(
                f"`{label}` must have two values, but has {listed(map(repr, coded.levels))}. "
                f"Leave the others out, or name the success, as in `{label} == "
                f"{quoted_string(coded.levels[-1])} ~ ...`. With `factor({label})`, as in R, "
                f"{coded.levels[0]!r} fails and all the others succeed"
            )
        if len(coded.levels) > 2:
            others = listed(map(repr, coded.levels[1:]))
            warn(f"`{label}` has over two levels: {coded.levels[0]!r} fails, {others} succeed")
        return (coded.codes > 0).astype(float), single
    if not isinstance(value, Matrix) or value.values.shape[1] != 2:
        return numeric_response(label, value), single
    negative = any_in_row(value.values < 0)
    if negative.any():
        raise DataError(f"`{label}` has a negative count in {frame.rows.name(negative)}")
    trials = value.values.sum(axis=1)
    return value.values[:, 0] / np.where(trials, trials, 1.0), trials


def glm_response(request: Request, frame: Frame, family: Family) -> tuple[Array, Array, Array]:
    """The response, the prior weights and the binomial trials."""
    label, value = response_of(request, frame)
    is_binary = family.distribution.outcome == "binary"
    if is_binary:
        y, trials = _binomial_response(label, value, frame)
    else:
        y, trials = numeric_response(label, value), np.ones(frame.count)
    weights = trials if frame.weights is None else trials * frame.weights
    if is_binary and not weights.all():
        # As in R, the response of a row without weight doesn't matter.
        y = np.where(weights, y, 0.0)
    outside = ~family.distribution.support(y)
    if outside.any():
        raise DataError(
            f"for the {family.family} family, `{label}` must {family.distribution.support_words}; "
            f"see {frame.rows.name(outside)}"
        )
    counts = y * weights if is_binary else y
    if family.fixed_dispersion and np.abs(counts - np.rint(counts)).max(initial=0) > 1e-3:
        warn(f"non-integer counts in a {family.family} glm; `quasi{family.family}` allows them")
    # Without a matrix of counts, the weights are the trials.
    return y, weights, trials if isinstance(value, Matrix) else weights
