"""The states of `mean`, `scale`, `poly`, `median` and the like, learnt exactly in pieces."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, held_warnings
from lmfit_r.base.precise_sums import PreciseSum, add_sums, precise_sum
from lmfit_r.language.functions import FUNCTIONS
from lmfit_r.language.functions.bases import MOST_DEGREES
from lmfit_r.values import times
from lmfit_r.values.contrasts import recurrence
from lmfit_r.values.operators import flat_numbers
from lmfit_r.values.vectors import (
    Logical,
    Times,
    Value,
    array_of,
    flag,
    numbers,
    take,
    whole,
)

# Gives quantiles over all partitions, from a test of which values to include, the number that pass
# it, and the probabilities.
Quantiles = Callable[[Callable[[Array], Array], int, Array], Array]
# Points and their weights.
GaussRule = tuple[Array, Array]


@dataclass(frozen=True, eq=False)
class Sums:
    """All that a call needs to know of some rows."""

    options: dict[str, Value]  # Its other arguments, which are the same in every partition.
    prototype: Value  # Its first argument, with no rows.
    variables: int
    size: int
    missing: int
    finite: int
    # These three are of the values that are present, in each column.
    count: Array
    total: PreciseSum
    squares: Array  # About the mean.
    gauss_rules: list[GaussRule]  # For `poly`, which needs the moments of each column.

    @property
    def mean(self) -> Array:
        return self.total.divided_by(self.count)


def _degree(options: dict[str, Value]) -> int:
    return whole(options["degree"], "degree", 1, MOST_DEGREES) if "degree" in options else 1


def _gauss_rule(x: Array, weights: Array | None, size: int) -> GaussRule:
    """At most `size` weighted points with the same moments as `x`, up to degree 2 size - 1."""
    may_have_few_values = len(pd.unique(x[:1000])) <= size
    if may_have_few_values:
        codes, points = pd.factorize(x)
        if len(points) <= size:
            return points, np.bincount(codes, weights).astype(float)
    # Golub and Welsch (1969): the points are the eigenvalues of the polynomials' recurrence.
    middle = x.mean()
    centres, scales = recurrence(x - middle, size, weights)
    points, vectors = np.linalg.eigh(np.diag(centres) + np.diag(scales[1:-1], -1))
    return points + middle, (scales[0] * vectors[0]) ** 2


def _poly_rules(values: list[Value], options: dict[str, Value]) -> list[GaussRule]:
    if flag(options.get("raw", False), "raw"):
        return []
    columns = [column for value in values for column in np.atleast_2d(numbers(value).T)]
    if not all(np.isfinite(column).all() for column in columns):
        FUNCTIONS["poly"].body(np.full(2, np.nan), state={})  # For its refusal.
    return [_gauss_rule(column, None, _degree(options) + 1) for column in columns]


@np.errstate(all="ignore")
def sums_of(name: str, values: list[Value], options: dict[str, Value]) -> Sums:
    """What one partition gives to a call of the function `name`."""
    is_poly = name.startswith("poly")
    x: Array
    if is_poly or name == "length":
        x = np.zeros(0)
    elif name == "scale":
        x = numbers(values[0])
    else:
        x = flat_numbers(values[0])
    is_missing = np.isnan(x)
    count = np.sum(~is_missing, axis=0)
    total = precise_sum(np.where(is_missing, 0.0, x))
    return Sums(
        options=options,
        prototype=take(values[0], np.zeros(0, np.intp)),
        variables=len(values),
        size=array_of(values[0]).size,
        missing=int(is_missing.sum()),
        finite=int(np.isfinite(x).sum()),
        count=count,
        total=total,
        squares=np.nansum((x - total.divided_by(count)) ** 2, axis=0),
        gauss_rules=_poly_rules(values, options) if is_poly else [],
    )


@np.errstate(all="ignore")
def merge_sums(parts: list[Sums]) -> Sums:
    """The sums of several partitions together."""
    count = np.sum([part.count for part in parts], axis=0)
    total = add_sums([part.total for part in parts])
    mean = total.divided_by(count)
    within = [part.squares for part in parts]
    between = [np.where(part.count > 0, part.count * (part.mean - mean) ** 2, 0) for part in parts]
    gauss_rules = []
    for rules_of_column in zip(*(part.gauss_rules for part in parts)):
        points, weights = map(np.concatenate, zip(*rules_of_column))
        gauss_rules.append(_gauss_rule(points, weights, _degree(parts[0].options) + 1))
    return replace(
        parts[0],
        size=sum(part.size for part in parts),
        missing=sum(part.missing for part in parts),
        finite=sum(part.finite for part in parts),
        count=count,
        total=total,
        squares=np.sum(within, axis=0) + np.sum(between, axis=0),
        gauss_rules=gauss_rules,
    )


def _poly_state(sums: Sums) -> dict[Any, Any]:
    # In a partition of one row, a second variable would pass for a degree.
    state: dict[Any, Any] = {"degree second": False} if sums.variables > 1 else {}
    degree = _degree(sums.options)
    for place, (points, weights) in enumerate(sums.gauss_rules):
        if degree >= len(points):
            raise DataError(f"degree {degree} needs more than {len(points)} distinct values")
        centres, scales = recurrence(points, degree, weights)
        state[place] = {"centres": centres, "scales": scales}
    return state


def _scale_state(sums: Sums) -> dict[str, Any]:
    def option(name: str, learnt: Array, neutral: float) -> Array | float:
        """`center` and `scale` may each be TRUE, FALSE or the numbers themselves."""
        given = sums.options.get(name, True)
        if isinstance(given, bool | Logical):
            return learnt if flag(given, name) else neutral
        return _in_unit(name, given, sums.prototype)

    mean = sums.mean
    center = option("center", mean, 0.0)
    squares = sums.squares + sums.count * (mean - center) ** 2
    spread = np.sqrt(squares / np.maximum(sums.count - 1, 1))
    return {"center": center, "scale": option("scale", spread, 1.0)}


def _in_unit(name: str, given: Value, variable: Value) -> Array:
    """An option's numbers. A time is counted in the unit of the variable."""
    if isinstance(given, Times) and isinstance(variable, Times) and given.dates == variable.dates:
        given = times.as_fitted(name, given, variable)
    return flat_numbers(given)


def _state_on(name: str, x: Array, options: dict[str, Any]) -> dict[str, Any]:
    """What the in-memory function `name` learns from these values."""
    state: dict[str, Any] = {}
    FUNCTIONS[name].body(x, **options, state=state)
    return state


def _spline_state(name: str, sums: Sums, quantiles: Quantiles) -> dict[str, Any]:
    """What a spline learns from a few values that have the quantiles of all the rows."""
    if not sums.finite:
        return _state_on(name, np.zeros(0), sums.options)
    with held_warnings():
        inner_knots = len(_state_on(name, np.linspace(0, 1, 3), sums.options)["inner"])
    points = quantiles(np.isfinite, sums.finite, np.linspace(0, 1, inner_knots + 2))
    return _state_on(name, np.repeat(points, 3)[1:-1], sums.options)


def _summary(name: str, sums: Sums, quantiles: Quantiles) -> Any:
    """The value of a function such as `mean` or `median`."""
    options, count = sums.options, int(sums.count)
    if count == 0 or (sums.missing and not flag(options.get("na_rm", False), "na.rm")):
        return _state_on(name, np.full(1, np.nan), options)["value"]  # As for a single NA.
    _state_on(name, np.zeros(1), options)  # The function checks its own options.
    if name == "sum":
        return sums.total.value
    if name == "mean":
        return sums.mean
    if name in ("var", "sd"):
        variance = sums.squares / (count - 1) if count > 1 else np.nan
        return variance if name == "var" else np.sqrt(variance)
    usual = {"median": [0.5], "IQR": [0.25, 0.75], "quantile": np.linspace(0, 1, 5)}[name]
    wanted = flat_numbers(options["probs"]) if "probs" in options else np.array(usual)
    found = quantiles(lambda x: ~np.isnan(x), count, wanted)
    return np.ptp(found) if name == "IQR" else found


@np.errstate(all="ignore")
def state_of(name: str, sums: Sums, quantiles: Quantiles) -> dict[Any, Any]:
    """What a call would have learnt from all the rows at once."""
    if name.startswith("poly"):
        return _poly_state(sums)
    if name == "scale":
        return _scale_state(sums)
    if name in ("bs", "ns"):
        return _spline_state(name, sums, quantiles)
    value = sums.size if name == "length" else _summary(name, sums, quantiles)
    return {"value": np.atleast_1d(value).astype(float)}
