"""Where the search for the variances starts, and how one that ends at zero is made exactly zero."""

from collections.abc import Callable

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.solver.mixed.newton import Minimum, PointT, minimise
from lmfit_r.solver.mixed.random_structure import RandomStructure

_NEAR_ZERO = 1e-3
_SAME_CRITERION = 1e-8
_BETTER_CRITERION = 1e-7


def moment_start(structure: RandomStructure, expected: Array, observed: Array) -> Array:
    """A `theta` from one fixed-point step away from `Sigma = I` (MacKay, 1992).

    At the optimum, the scores' observed sums of squares equal their expected ones. For groups that
    are large or alike in size, the ratio of the two is already close to the best `Sigma`.
    """
    triangle = np.zeros_like(expected)
    for place in structure.term_places:
        sizes, directions = np.linalg.eigh(expected[place, place])
        scaling = directions / np.sqrt(np.maximum(sizes, 1e-8)) @ directions.T
        ratio = scaling @ observed[place, place] @ scaling
        # The ridge keeps the start away from the saddle at zero.
        ridge = (1e-3 + 1e-6 * ratio.trace()) * np.eye(len(ratio))
        triangle[place, place] = np.linalg.cholesky(ratio + ridge)
    return structure.parameters_of(triangle)


def search_again(
    evaluate: Callable[[Array], PointT], best: Minimum[PointT], start: Array, exact_curvature: bool
) -> Minimum[PointT]:
    """The minimum that is reached from another start, if it is lower than the best so far."""
    try:
        other = minimise(evaluate, start, exact_curvature)
    except np.linalg.LinAlgError:
        return best  # The criterion has no value there.
    return other if other.point.value < best.point.value - _BETTER_CRITERION else best


def settle_at_zero(
    structure: RandomStructure, evaluate: Callable[[Array], PointT], minimum: Minimum[PointT]
) -> Minimum[PointT]:
    """The minimum with its nearly zero `theta` set to zero, if the criterion is then no worse.

    `theta` are the leading parameters.
    """
    for threshold in (_NEAR_ZERO, _NEAR_ZERO**2):
        near_zero = np.abs(minimum.parameters) < threshold
        near_zero[structure.parameter_count :] = False
        diagonal = structure.parameter_rows == structure.parameter_columns
        if not near_zero[: structure.parameter_count][diagonal].any():
            break
        parameters = np.where(near_zero, 0.0, minimum.parameters)
        point = evaluate(parameters)
        if point.value <= minimum.point.value + _SAME_CRITERION:
            return Minimum(parameters, point, minimum.converged)
    return minimum
