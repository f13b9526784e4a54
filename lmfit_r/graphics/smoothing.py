"""Cleveland's robust locally weighted regression, with the numbers of R's `lowess`."""

from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lmfit_r.base.arrays import Array, middle_value

_MOST_POINTS = 20_000
_BLOCK = 16_384  # So many numbers stay in the processor's cache.
_MOST_WEIGHTS_KEPT = 2_000_000  # More are as slow to fetch from memory as to work out again.


class _Neighbourhood(NamedTuple):
    """Some anchors, the points that are near any of them, and a row of weights for each anchor."""

    anchors: Array
    near: slice
    weights: Array


def _kernel_weights(distances: Array, bandwidth: Array | float, cubic: bool) -> Array:
    """Tricube or bisquare weights. Products are far quicker than powers."""
    shares = distances / np.where(bandwidth == 0, 1.0, bandwidth)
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
    points = x.tolist()
    chosen = [0]
    while (anchor := points[chosen[-1]]) < points[-1]:
        first_untied = bisect_right(points, anchor)
        last_within_gap = bisect_right(points, anchor + gap) - 1
        chosen.append(max(first_untied, last_within_gap))
    return np.array(chosen)


def _bandwidths(x: Array, centres: Array, neighbours: int) -> Array:
    """The distance from each centre to the farthest of its nearest neighbours."""
    first = np.searchsorted((x[: len(x) - neighbours] + x[neighbours:]) / 2, centres)
    return np.maximum(centres - x[first], x[first + neighbours - 1] - centres)


@np.errstate(invalid="ignore", divide="ignore")
def _neighbourhood(x: Array, anchors: Array, bandwidths: Array) -> _Neighbourhood:
    """The weights that points get for their distance from each anchor."""
    first = x.searchsorted((x[anchors] - bandwidths).min())
    last = x.searchsorted((x[anchors] + bandwidths).max(), side="right")
    near = x[first:last]
    weights = np.empty((len(anchors), len(near)))
    for start in range(0, len(near), _BLOCK):
        block = slice(start, start + _BLOCK)
        distances = np.abs(near[block] - x[anchors, None])
        weights[:, block] = _kernel_weights(distances, bandwidths[:, None], cubic=True)
    return _Neighbourhood(anchors, slice(first, last), weights)


@np.errstate(invalid="ignore", divide="ignore")
def _local_fits(x: Array, y: Array, robustness: Array, neighbourhood: _Neighbourhood) -> Array:
    """The height at each anchor of a weighted line through its neighbours."""
    anchors, rows, by_distance = neighbourhood
    near = x[rows]
    points = x[anchors, None]
    weights = by_distance * robustness[rows]
    totals = weights.sum(axis=1, keepdims=True)
    weights /= totals

    # The order of these steps matters: where a fit is exact, rounding decides the next weights.
    centres = (weights * near).sum(axis=1, keepdims=True)
    centred = near - centres
    variances = (weights * centred * centred).sum(axis=1, keepdims=True)
    # Where the neighbours have too little spread to give a slope, the fit is their mean.
    has_slope = np.sqrt(variances) > 0.001 * (x[-1] - x[0])
    weights *= np.where(has_slope, (points - centres) / variances, 0.0) * centred + 1
    return np.where(totals[:, 0] > 0, (weights * y[rows]).sum(axis=1), y[anchors])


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
    at_once = max(_BLOCK // len(x), 1)
    batches = [slice(start, start + at_once) for start in range(0, len(anchors), at_once)]

    def neighbourhoods() -> Iterator[_Neighbourhood]:
        return (_neighbourhood(x, anchors[part], bandwidths[part]) for part in batches)

    # Every iteration has the same weights for distance, so they are kept unless they are many.
    kept = list(neighbourhoods()) if len(anchors) * len(x) <= _MOST_WEIGHTS_KEPT else None
    for _ in range(iterations + 1):
        fits = [_local_fits(x, y, robustness, each) for each in kept or neighbourhoods()]
        smooth = np.interp(x, x[anchors], np.concatenate(fits))
        residual_sizes = np.abs(y - smooth)
        bandwidth = 6 * middle_value(residual_sizes)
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
