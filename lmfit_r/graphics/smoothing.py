"""Cleveland's robust locally weighted regression, with the defaults of R's `lowess`."""

import numpy as np

from lmfit_r.base.arrays import Array

_SPAN = 2 / 3
_MOST_POINTS = 20_000


def _tapered(distances: Array, reach: float, power: int) -> Array:
    """Tricube or bisquare weights."""
    weights = (1 - np.minimum(distances / (reach or 1.0), 1) ** power) ** power
    return np.where(
        distances <= 0.001 * reach, 1.0, np.where(distances > 0.999 * reach, 0, weights)
    )


def _anchors(x: Array) -> Array:
    """The points that get a local fit: about one to each hundredth of the range."""
    gap, chosen = 0.01 * (x[-1] - x[0]), [0]
    while x[chosen[-1]] < x[-1]:
        tied, near = np.searchsorted(x, [x[chosen[-1]], x[chosen[-1]] + gap], side="right")
        chosen.append(max(tied, near - 1))
    return np.array(chosen)


def _local_fit(x: Array, y: Array, weights: Array, anchor: int) -> float:
    total = weights.sum()
    if total <= 0:
        return y[anchor]
    weights = weights / total
    centred = x - weights @ x
    variance = weights @ centred**2
    if np.sqrt(variance) > 0.001 * (x[-1] - x[0]):
        weights = weights * (1 + centred[anchor] * centred / variance)
    return weights @ y


def lowess(x: Array, y: Array, iterations: int = 3) -> tuple[Array, Array]:
    """The sorted `x` and the smooth there. Evenly spaced ranks stand for over 20,000 points."""
    order = np.argsort(x, kind="stable")
    if len(x) > _MOST_POINTS:
        order = order[np.linspace(0, len(x) - 1, _MOST_POINTS).astype(np.intp)]
    x, y = x[order], y[order]
    if len(x) < 2:
        return x, y
    neighbours, anchors = max(2, int(_SPAN * len(x) + 1e-7)), _anchors(x)
    distances = (np.abs(x - x[anchor]) for anchor in anchors)
    kernels = [_tapered(d, np.partition(d, neighbours - 1)[neighbours - 1], 3) for d in distances]
    robustness = np.ones(len(x))
    for _ in range(iterations + 1):
        fits = [_local_fit(x, y, own * robustness, anchor) for own, anchor in zip(kernels, anchors)]
        smooth = np.interp(x, x[anchors], fits)
        misses = np.abs(y - smooth)
        reach = 6 * float(np.median(misses))
        if reach <= 1e-7 * misses.mean():
            break
        robustness = _tapered(misses, reach, 2)
    return x, smooth
