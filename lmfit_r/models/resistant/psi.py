"""The psi functions of M-estimation, which say how much a large residual counts.

As in the MASS package, each returns the weight psi(u) / u, or with `deriv=1` the slope of psi.
"""

from typing import Any

import numpy as np

from lmfit_r.base.arguments import float_array
from lmfit_r.base.arrays import Array


def psi_huber(u: Any, k: float = 1.345, deriv: int = 0) -> Array:
    """Huber's weights: a residual counts in full up to `k`, and as `k` beyond that.

    Args:
        u: Residuals over their scale.
        k: Where the weights start to fall.
        deriv: 1 gives the slope of psi instead.

    Returns:
        A weight for each residual.

    Example:
        >>> psi_huber([1, 4], k=2).tolist()
        [1.0, 0.5]
    """
    size = np.abs(float_array(u, "u"))
    if deriv:
        return (size <= k).astype(float)
    return k / np.maximum(size, k)


def psi_hampel(u: Any, a: float = 2, b: float = 4, c: float = 8, deriv: int = 0) -> Array:
    """Hampel's weights: psi rises up to `a`, is level up to `b`, and falls to zero at `c`.

    Args:
        u, deriv: As in `psi_huber`.
        a, b, c: The three corners.

    Returns:
        A weight for each residual.

    Example:
        >>> psi_hampel([1, 4, 9]).tolist()
        [1.0, 0.5, 0.0]
    """
    size = np.abs(float_array(u, "u"))
    if deriv:
        return np.select([size <= a, size <= b, size <= c], [1.0, 0.0, -a / (c - b)], 0.0)
    return a / np.maximum(size, a) * np.clip((c - size) / (c - b), 0, 1)


def psi_bisquare(u: Any, c: float = 4.685, deriv: int = 0) -> Array:
    """Tukey's weights, which fall smoothly to zero at `c`.

    Args:
        u, deriv: As in `psi_huber`.
        c: The size beyond which a residual doesn't count.

    Returns:
        A weight for each residual.

    Example:
        >>> psi_bisquare([0, 1, 2], c=2).tolist()
        [1.0, 0.5625, 0.0]
    """
    share = np.minimum((float_array(u, "u") / c) ** 2, 1)
    if deriv:
        return (1 - share) * (1 - 5 * share)
    return (1 - share) ** 2
