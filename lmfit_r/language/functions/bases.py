"""Polynomials, splines and scaling: transforms that learn from the fitted data."""

from collections.abc import Callable
from itertools import product
from math import comb

import numpy as np
import pandas as pd

from lmfit_r.base import limits
from lmfit_r.base.arrays import Array, quantiles
from lmfit_r.base.errors import DataError, warn
from lmfit_r.base.precise_sums import precise_sum
from lmfit_r.base.text import numerals
from lmfit_r.values.contrasts import orthogonal_polynomials, recurrence
from lmfit_r.values.operators import flat_numbers, raise_to_power
from lmfit_r.values.vectors import Logical, Matrix, Value, flag, length, numbers, whole

MOST_DEGREES = 100


def _numbered(columns: Array) -> Matrix:
    return Matrix(columns, numerals(columns.shape[1]))


def _powers(x: Array, degree: int, raw: bool, state: dict) -> Array:
    if raw:
        return np.array([raise_to_power(x, power) for power in np.arange(1.0, degree + 1)]).T
    if not state:
        if not np.isfinite(x).all():
            raise DataError(
                "`poly()` takes no missing values; drop those rows, or add `raw = TRUE`"
            )
        distinct = len(pd.unique(x[:1000]))
        if degree >= distinct and degree >= len(pd.unique(x)):
            raise DataError(f"degree {degree} needs more than {len(pd.unique(x))} distinct values")
        state["centres"], state["scales"] = recurrence(x, degree)
    return orthogonal_polynomials(x, state["centres"], state["scales"])


def _exponents(variables: int, degree: int) -> list[tuple[int, ...]]:
    """All exponents up to a total degree, the first variable's varying fastest."""
    limits.check(comb(variables + degree, degree), limits.COLUMNS, "the polynomial is too large")
    rows: list[tuple[int, ...]] = [()]
    for _ in range(variables):
        rows = [(*row, p) for p, row in product(range(degree + 1), rows) if sum(row) + p <= degree]
    return rows[1:]


def _poly(
    *values: Value, degree: Value | None = None, raw: Value | bool = False, state: dict
) -> Value:
    # Decided once: in new data of one row, a second variable would pass for a degree.
    if state.setdefault("degree second", len(values) == 2 and length(values[1]) == 1):
        values, degree = values[:1], values[1]
    highest = 1 if degree is None else whole(degree, "degree", 1, MOST_DEGREES)
    variables = [column for v in values for column in np.atleast_2d(numbers(v).T)]
    exponents = _exponents(len(variables), highest)
    bases = [
        _powers(x, highest, flag(raw, "raw"), state.setdefault(place, {}))
        for place, x in enumerate(variables)
    ]
    if len(bases) == 1:
        return _numbered(bases[0])
    columns = [
        np.prod([basis[:, power - 1] for basis, power in zip(bases, row) if power], axis=0)
        for row in exponents
    ]
    return Matrix(np.array(columns).T, [".".join(map(str, row)) for row in exponents])


def _moved_inside(inner: Array, end: float, side: str, natural: bool) -> Array:
    """A knot on the boundary would add nothing, so R moves it an eighth of the way to the next."""
    tied = inner == end
    if tied.all():
        problem = f"all interior knots match the {side} boundary knot; the values are too tied"
        if natural:
            raise DataError(problem)
        warn(problem)
        return inner
    nearest = inner[~tied][0 if side == "left" else -1]
    return np.where(tied, end + (nearest - end) / 8, inner)


def _knots(
    x: Array, count: int | None, knots: Value | None, ends: Value | None, natural: bool
) -> dict:
    """Boundary knots at the data's range, and `count` inner ones at its quantiles."""
    present = x[np.isfinite(x)]
    if ends is not None:
        if length(ends) != 2 or not np.isfinite(flat_numbers(ends)).all():
            raise DataError("`Boundary.knots` must be two numbers")
        low, high = np.sort(flat_numbers(ends))
    elif not len(present):
        raise DataError("a spline needs values that are not missing")
    else:
        low, high = present.min(), present.max()
    if knots is not None:
        if not np.isfinite(flat_numbers(knots)).all():
            raise DataError("`knots` must be finite numbers")
        return {"low": low, "high": high, "inner": np.sort(flat_numbers(knots))}
    if count is not None and count < 0:
        warn("`df` was too small for this spline, so it has no inner knots")
    inside = present[(present >= low) & (present <= high)]
    if count is None or count <= 0:
        return {"low": low, "high": high, "inner": np.empty(0)}
    if not len(inside):
        raise DataError("no values lie between the boundary knots")
    placed = inner = quantiles(inside, np.linspace(0, 1, count + 2)[1:-1])
    for end, side in ((low, "left"), (high, "right")):
        if (inner == end).any():
            inner = _moved_inside(inner, end, side, natural)
    if inner is not placed:
        warn("interior knots that matched the boundary knots were shoved inside")
    return {"low": low, "high": high, "inner": inner}


def _spline(state: dict, degree: int, weights: Callable[[int], Array] = np.eye) -> Callable:
    """The B-splines, weighted. Each knot at or past a boundary adds one that is zero inside."""
    from scipy.interpolate import BSpline  # Slow to import, and most formulas have no spline.

    low, high, inner = state["low"], state["high"], state["inner"]
    if low == high:
        raise DataError("a spline needs at least two distinct values")
    within = inner[(inner > low) & (inner < high)]
    knots = np.r_[[low] * (degree + 1), within, [high] * (degree + 1)]
    rows = weights(len(inner) + degree + 1)[np.sum(inner <= low) :]
    return BSpline(knots, rows[: len(within) + degree + 1], degree)


def _end_at_spare_knots(basis: Array, x: Array, state: dict, degree: int) -> None:
    """R's values at and past the boundaries, where inner knots reach or pass them."""
    low, high, inner = state["low"], state["high"], state["inner"]
    spare, past = np.sum(inner >= high), np.sum(inner > high)
    if (past > degree and np.any(x > high)) or (np.sum(inner < low) > degree and np.any(x < low)):
        raise DataError("values and knots lie past the boundary of `bs()`; widen `Boundary.knots`")
    if spare:
        # More knots past the boundary than the degree start a piece of their own there.
        column = -past if past > degree else -min(spare, degree) - 1
        basis[x >= high] = np.eye(basis.shape[1])[column]
        if degree > 1:
            basis[x > high] = np.nan  # The last piece has no width, and can't be extended.


def _bs(
    x: Value,
    df: Value | None = None,
    knots: Value | None = None,
    degree: Value | None = None,
    intercept: Value | bool = False,
    Boundary_knots: Value | None = None,
    *,
    state: dict,
) -> Value:
    values, first = flat_numbers(x), int(not flag(intercept, "intercept"))
    order = 3 if degree is None else whole(degree, "degree", 1, MOST_DEGREES)
    if not state:
        count = None if df is None else whole(df, "df", 0, limits.COLUMNS) - order - 1 + first
        state.update(_knots(values, count, knots, Boundary_knots, natural=False))
    if np.any((values < state["low"]) | (values > state["high"])):
        warn("some values lie beyond the boundary knots of `bs()`, where it is unreliable")
    basis = _spline(state, order)(values)
    _end_at_spare_knots(basis, values, state, order)
    return _numbered(basis[:, first:])


def _ns(
    x: Value,
    df: Value | None = None,
    knots: Value | None = None,
    intercept: Value | bool = False,
    Boundary_knots: Value | None = None,
    *,
    state: dict,
) -> Value:
    values, first = flat_numbers(x), int(not flag(intercept, "intercept"))
    if not state:
        count = None if df is None else whole(df, "df", 0, limits.COLUMNS) - 2 + first
        state.update(_knots(values, count, knots, Boundary_knots, natural=True))
    if (state["inner"] >= state["high"]).any():
        raise DataError(f"the knots of `ns()` must lie below its upper boundary, {state['high']:g}")
    # Natural splines are the combinations of B-splines with no curvature at either end.
    curvature = _spline(state, 3)([state["low"], state["high"]], nu=2)[:, first:]
    natural = np.linalg.qr(curvature.T, mode="complete")[0][:, 2:]
    spline = _spline(state, 3, lambda count: np.eye(count)[:, first:] @ natural)
    inside = np.clip(values, state["low"], state["high"])
    basis = spline(inside)
    beyond = np.flatnonzero(values != inside)
    basis[beyond] += (values - inside)[beyond, None] * spline(inside[beyond], nu=1)
    return _numbered(basis)


def _scale(
    x: Value, center: Value | bool = True, scale: Value | bool = True, *, state: dict
) -> Value:
    values = numbers(x)
    if not state:
        count = np.sum(~np.isnan(values), axis=0)
        if isinstance(center, bool | Logical):
            totals = precise_sum(np.where(np.isnan(values), 0, values))
            state["center"] = totals.divided_by(count) if flag(center, "center") else 0.0
        else:
            state["center"] = flat_numbers(center)
        if isinstance(scale, bool | Logical):
            squares = np.nansum((values - state["center"]) ** 2, axis=0)
            spread = np.sqrt(squares / np.maximum(count - 1, 1))
            state["scale"] = spread if flag(scale, "scale") else 1.0
        else:
            state["scale"] = flat_numbers(scale)
    scaled = (values - state["center"]) / state["scale"]
    return Matrix(scaled, x.names) if isinstance(x, Matrix) else scaled


TABLE: dict[str, Callable[..., Value]] = {
    "poly": _poly,
    "polym": _poly,
    "bs": _bs,
    "ns": _ns,
    "scale": _scale,
}
