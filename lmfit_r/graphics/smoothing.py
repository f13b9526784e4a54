"""Cleveland's robust locally weighted regression, with the numbers of R's `lowess`."""

import numpy as np

from lmfit_r.base.arrays import Array

_MOST_POINTS = 20_000
_BLOCK = 16_384  # Rows that stay in the processor's cache.


def _kernel_weights(distances: Array, bandwidth: float, cubic: bool) -> Array:
    """Tricube or bisquare weights. Products are far quicker than powers."""
    shares = distances / (bandwidth or 1.0)
    if cubic:
        rest = 1 - shares * shares * shares
        weights = rest * rest * rest
    else:
        rest = 1 - shares * shares
        weights = rest * rest
    # Cleveland's algorithm rounds the weights at both extremes.
    weights[distances <= 0.001 * bandwidth] = 1.0
    weights[distances > 0.999 * bandwidth] = 0.0
    return weights


def _anchors(x: Array, gap: float) -> Array:
    """The points that get a local fit: about one to each `gap`."""
    chosen = [0]
    while x[chosen[-1]] < x[-1]:
        tied, near = np.searchsorted(x, [x[chosen[-1]], x[chosen[-1]] + gap], side="right")
        chosen.append(max(tied, near - 1))
    return np.array(chosen)


def _bandwidths(x: Array, centres: Array, neighbours: int) -> Array:
    """The distance from each centre to the farthest of its nearest neighbours."""
    first = np.searchsorted((x[: len(x) - neighbours] + x[neighbours:]) / 2, centres)
    return np.maximum(centres - x[first], x[first + neighbours - 1] - centres)


def _local_fit(x: Array, y: Array, robustness: Array, anchor: int, bandwidth: float) -> float:
    """The height at the anchor of a weighted line through its neighbours."""
    first = int(np.searchsorted(x, x[anchor] - bandwidth))
    last = int(np.searchsorted(x, x[anchor] + bandwidth, side="right"))
    near, weights = x[first:last], robustness[first:last].copy()
    for start in range(0, len(near), _BLOCK):
        rows = slice(start, start + _BLOCK)
        weights[rows] *= _kernel_weights(np.abs(near[rows] - x[anchor]), bandwidth, cubic=True)
    total = weights.sum()
    if total <= 0:
        return y[anchor]
    weights /= total
    centre = (weights * near).sum()
    centred = near - centre
    variance = (weights * centred * centred).sum()
    # Where the neighbours have too little spread to give a slope, the fit is their mean.
    if np.sqrt(variance) > 0.001 * (x[-1] - x[0]):
        weights *= (x[anchor] - centre) / variance * centred + 1
    return (weights * y[first:last]).sum()


def robust_smooth(
    x: Array, y: Array, span: float = 2 / 3, iterations: int = 3, gap: float | None = None
) -> Array:
    """The smooth of `y` at each of the sorted `x`."""
    if len(x) < 2:
        return y
    anchors = _anchors(x, 0.01 * (x[-1] - x[0]) if gap is None else gap)
    neighbours = max(2, min(len(x), int(span * len(x) + 1e-7)))
    bandwidths = _bandwidths(x, x[anchors], neighbours)
    robustness = np.ones(len(x))
    for _ in range(iterations + 1):
        fits = [
            _local_fit(x, y, robustness, anchor, width)
            for anchor, width in zip(anchors, bandwidths)
        ]
        smooth = np.interp(x, x[anchors], fits)
        residual_sizes = np.abs(y - smooth)
        bandwidth = 6 * float(np.median(residual_sizes))
        if bandwidth <= 1e-7 * residual_sizes.mean():
            break
        robustness = _kernel_weights(residual_sizes, bandwidth, cubic=False)
    return smooth


def guide_smooth(x: Array, y: Array, iterations: int = 3) -> tuple[Array, Array]:
    """A smooth to guide the eye. Evenly spaced ranks stand for over 20,000 points."""
    order = np.argsort(x, kind="stable")
    if len(x) > _MOST_POINTS:
        order = order[np.linspace(0, len(x) - 1, _MOST_POINTS).astype(np.intp)]
    return x[order], robust_smooth(x[order], y[order], iterations=iterations)
