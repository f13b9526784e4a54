"""Why a curve couldn't be fitted, in words that say what to try."""

from collections.abc import Sequence

import numpy as np

from lmfit_r.base.arrays import Array, any_in_row
from lmfit_r.base.errors import ModelError, listed
from lmfit_r.base.numbers import format_number
from lmfit_r.design.frame import Rows
from lmfit_r.solver.nonlinear import RANK_TOLERANCE, CurveProblem, CurveSearch, Ending
from lmfit_r.solver.triangle import column_norms, solve

# R refuses any start whose derivatives are nearly collinear. We try all but the exactly collinear.
_EXACTLY_COLLINEAR = 1e-13
_RUNAWAY_FACTOR = 1_000
_ADVICE = "Plot the data, and give a `start` whose curve passes near them"


def _quoted(names: Sequence[str], chosen: Array) -> str:
    return listed(f"`{names[position]}`" for position in np.flatnonzero(chosen).tolist())


def _confounding(root: Array, names: Sequence[str], tolerance: float) -> str:
    """Which parameters have no effect of their own on the curve; "" if all have."""
    solution = solve(root, tolerance)
    if solution.rank == len(names):
        return ""
    lengths = column_norms(root[:, :-1])
    if not lengths.all():
        return f"the curve doesn't change with {_quoted(names, lengths == 0)}"
    shares = np.abs(solution.null_space()) * lengths[:, None]
    involved = (shares > 1e-3 * shares.max(axis=0)).any(axis=1)
    return f"{_quoted(names, involved)} change the curve in the same way, so can't be told apart"


@np.errstate(all="ignore")
def checked_start_root(
    problem: CurveProblem, start: Array, names: Sequence[str], rows: Rows
) -> Array:
    """The problem's triangle at the start, where each parameter must have its own finite slope."""
    root = problem.root(start)
    if not np.isfinite(root).all():
        undefined = any_in_row(~np.isfinite(problem.weighted_columns(start)))
        raise ModelError(
            f"at the start, the curve or its slope is infinite or undefined in "
            f"{rows.name(undefined)}. Look for a division by zero, the log or root of a negative "
            f"number, or a huge `exp`. {_ADVICE}"
        )
    cause = _confounding(root, names, _EXACTLY_COLLINEAR)
    if cause:
        raise ModelError(
            f"singular gradient at the start: {cause}. If that is so at any values, the model has "
            "a parameter too many. Otherwise choose another `start`, perhaps without zeros"
        )
    return root


@np.errstate(all="ignore")
def describe_failure(search: CurveSearch, start: Array, names: Sequence[str]) -> str:
    """The likely cause of a search's failure, and where it stopped."""
    sizes = np.where(start == 0, 1, np.abs(start))
    runaway = np.abs(search.parameters) > _RUNAWAY_FACTOR * sizes
    if runaway.any():
        cause = (
            f"{_quoted(names, runaway)} grew without limit. The data may not reach the part of "
            "the curve, such as its plateau, that would settle this; a simpler curve may do"
        )
    elif search.ending is Ending.SINGULAR:
        confounding = _confounding(search.root, names, RANK_TOLERANCE) or "the gradient is singular"
        cause = f"where the search ended, {confounding}. {_ADVICE}, or fit a simpler curve"
    elif search.ending is Ending.OUT_OF_ITERATIONS:
        cause = (
            f"it was still moving after {search.iterations} iterations. {_ADVICE}, or allow more "
            'with `control={"maxiter": 500}`'
        )
    else:
        cause = (
            "no step lowers the sum of squares, though its slope isn't zero. The curve may have a "
            f"corner there, or be at the edge of its domain. {_ADVICE}"
        )
    values = (
        f"{name} = {format_number(value, 4)}" for name, value in zip(names, search.parameters)
    )
    return f"the fit didn't converge: {cause}. It stopped at {listed(values, most=8)}"
