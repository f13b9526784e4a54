"""The interpolating cubic spline of Forsythe, Malcolm and Moler, which R's `spline` uses."""

import numpy as np

from lmfit_r.base.arrays import Array


def interpolating_spline(x: Array, y: Array, at: Array) -> Array:
    """The spline through the points `x` and `y`, evaluated `at` others.

    At each end, the third derivative is that of the cubic through the last four points. scipy's
    splines have other end conditions, and so other digits.
    """
    count, gaps = len(x), np.diff(x)
    if count < 3:
        return np.interp(at, x, y)
    slopes = np.diff(y) / gaps
    # The second and third divided differences.
    second = np.diff(slopes) / (x[2:] - x[:-2])
    third = np.diff(second) / (x[3:] - x[:-3]) if count > 3 else np.zeros(1)
    # The unknowns are the second derivatives at the points, over 6.
    system = np.diag(np.r_[-gaps[0], 2 * (gaps[:-1] + gaps[1:]), -gaps[-1]])
    system += np.diag(gaps, 1) + np.diag(gaps, -1)
    ends = third[0] * gaps[0] ** 2, -third[-1] * gaps[-1] ** 2
    bends = np.linalg.solve(system, np.r_[ends[0], np.diff(slopes), ends[1]])

    piece = np.clip(np.searchsorted(x, at) - 1, 0, count - 2)
    right = (at - x[piece]) / gaps[piece]
    left = 1 - right
    curve = (left**3 - left) * bends[piece] + (right**3 - right) * bends[piece + 1]
    return left * y[piece] + right * y[piece + 1] + gaps[piece] ** 2 * curve
