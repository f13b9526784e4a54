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


def _numbered_columns(columns: Array) -> Matrix:
    return Matrix(columns, numerals(columns.shape[1]))


def _powers(x: Array, degree: int, raw: bool, state: dict) -> Array:
    """One variable's raw or orthogonal polynomials, from degree 1 up."""
    if raw:
        return np.array([raise_to_power(x, power) for power in np.arange(1.0, degree + 1)]).T
    if not state:
        if not np.isfinite(x).all():
            raise DataError(
                "`poly()` takes no missing values; drop those rows, or add `raw = TRUE`"
            )
        # The first rows nearly always have enough values, which saves a pass over the rest.
        if degree >= len(pd.unique(x[:1000])) and degree >= len(pd.unique(x)):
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
        return _numbered_columns(bases[0])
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


def _boundary_knots(x: Array, given: Value | None) -> tuple[float, float]:
    """The boundary knots that were given, or else the range of the finite values `x`."""
    if given is not None:
        if length(given) != 2 or not np.isfinite(flat_numbers(given)).all():
            raise DataError("`Boundary.knots` must be two numbers")
        low, high = np.sort(flat_numbers(given))
        return low, high
    if not len(x):
        raise DataError("a spline needs values that are not missing")
    return x.min(), x.max()


def _quantile_knots(x: Array, count: int, low: float, high: float, natural: bool) -> Array:
    """`count` inner knots, at the quantiles of the values that lie within the boundaries."""
    if count < 0:
        warn("`df` was too small for this spline, so it has no inner knots")
    if count <= 0:
        return np.empty(0)
    inside = x[(x >= low) & (x <= high)]
    if not len(inside):
        raise DataError("no values lie between the boundary knots")
    placed = inner = quantiles(inside, np.linspace(0, 1, count + 2)[1:-1])
    for end, side in ((low, "left"), (high, "right")):
        if (inner == end).any():
            inner = _moved_inside(inner, end, side, natural)
    if inner is not placed:
        warn("interior knots that matched the boundary knots were shoved inside")
    return inner


def _knots(x: Array, count: int, knots: Value | None, ends: Value | None, natural: bool) -> dict:
    """What a spline learns: its `low` and `high` boundary knots, and its `inner` ones."""
    finite = x[np.isfinite(x)]
    low, high = _boundary_knots(finite, ends)
    if knots is None:
        inner = _quantile_knots(finite, count, low, high, natural)
    else:
        inner = np.sort(flat_numbers(knots))
        if not np.isfinite(inner).all():
            raise DataError("`knots` must be finite numbers")
    return {"low": low, "high": high, "inner": inner}


def _inner_knot_count(df: Value | None, columns_without_knots: int) -> int:
    """Each inner knot adds a column, so `df` says how many there are."""
    return 0 if df is None else whole(df, "df", 0, limits.COLUMNS) - columns_without_knots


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
    values = flat_numbers(x)
    first_column = 0 if flag(intercept, "intercept") else 1
    order = 3 if degree is None else whole(degree, "degree", 1, MOST_DEGREES)
    if not state:
        count = _inner_knot_count(df, order + 1 - first_column)
        state.update(_knots(values, count, knots, Boundary_knots, natural=False))
    if np.any((values < state["low"]) | (values > state["high"])):
        warn("some values lie beyond the boundary knots of `bs()`, where it is unreliable")
    basis = _spline(state, order)(values)
    _end_at_spare_knots(basis, values, state, order)
    return _numbered_columns(basis[:, first_column:])


def _ns(
    x: Value,
    df: Value | None = None,
    knots: Value | None = None,
    intercept: Value | bool = False,
    Boundary_knots: Value | None = None,
    *,
    state: dict,
) -> Value:
    values = flat_numbers(x)
    first_column = 0 if flag(intercept, "intercept") else 1
    if not state:
        count = _inner_knot_count(df, 2 - first_column)
        state.update(_knots(values, count, knots, Boundary_knots, natural=True))
    if (state["inner"] >= state["high"]).any():
        raise DataError(f"the knots of `ns()` must lie below its upper boundary, {state['high']:g}")
    # Natural splines are the combinations of B-splines with no curvature at either end.
    curvature = _spline(state, 3)([state["low"], state["high"]], nu=2)[:, first_column:]
    natural = np.linalg.qr(curvature.T, mode="complete")[0][:, 2:]
    spline = _spline(state, 3, lambda count: np.eye(count)[:, first_column:] @ natural)
    # Beyond its boundary knots a natural spline goes on as a straight line.
    inside = np.clip(values, state["low"], state["high"])
    basis = spline(inside)
    beyond = np.flatnonzero(values != inside)
    basis[beyond] += (values - inside)[beyond, None] * spline(inside[beyond], nu=1)
    return _numbered_columns(basis)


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
