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

# The quantiles of the values that pass a test, given the test and the probabilities.
Quantiles = Callable[[Callable[[Array], Array], int, Array], Array]


@dataclass(frozen=True, eq=False)
class Sums:
    """All that a call needs of some rows."""

    options: dict[str, Value]  # Its other arguments, which every partition finds the same.
    kind: Value  # Its first argument, with no rows.
    variables: int
    size: int
    absent: int
    count: Array  # These three are of the values present, in each column.
    total: PreciseSum
    squares: Array  # About the mean.
    finite: int
    rules: list[tuple[Array, Array]]  # For `poly`: points and weights with each column's moments.

    @property
    def mean(self) -> Array:
        """The mean of the values present in each column."""
        return self.total.divided_by(self.count)


def _degree(options: dict[str, Value]) -> int:
    return whole(options["degree"], "degree", 1, MOST_DEGREES) if "degree" in options else 1


def _gauss_rule(x: Array, weights: Array | None, size: int) -> tuple[Array, Array]:
    """At most `size` weighted points with the same moments as `x`, up to degree 2 size - 1."""
    if len(pd.unique(x[:1000])) <= size:
        codes, points = pd.factorize(x)
        if len(points) <= size:
            return points, np.bincount(codes, weights).astype(float)
    middle = x.mean()
    centres, scales = recurrence(x - middle, size, weights)
    points, vectors = np.linalg.eigh(np.diag(centres) + np.diag(scales[1:-1], -1))
    return points + middle, (scales[0] * vectors[0]) ** 2


@np.errstate(all="ignore")
def sums_of(name: str, values: list[Value], options: dict[str, Value]) -> Sums:
    """What one partition gives."""
    kind, rules = take(values[0], np.zeros(0, np.intp)), []
    if name.startswith("poly") and not flag(options.get("raw", False), "raw"):
        columns = [column for value in values for column in np.atleast_2d(numbers(value).T)]
        if not all(np.isfinite(column).all() for column in columns):
            FUNCTIONS["poly"].body(np.full(2, np.nan), state={})  # For its refusal.
        rules = [_gauss_rule(column, None, _degree(options) + 1) for column in columns]
    unused = name == "length" or name.startswith("poly")
    x = np.zeros(0) if unused else (numbers if name == "scale" else flat_numbers)(values[0])
    absent = np.isnan(x)
    count, total = np.sum(~absent, axis=0), precise_sum(np.where(absent, 0, x))
    squares = np.nansum((x - total.divided_by(count)) ** 2, axis=0)
    finite = int(np.isfinite(x).sum())
    return Sums(
        options,
        kind,
        len(values),
        array_of(values[0]).size,
        absent.sum(),
        count,
        total,
        squares,
        finite,
        rules,
    )


@np.errstate(all="ignore")
def merged_sums(parts: list[Sums]) -> Sums:
    """Those of several partitions together."""
    names = ("size", "absent", "count", "finite")
    added: dict[str, Any] = {x: sum(getattr(part, x) for part in parts) for x in names}
    whole = replace(parts[0], **added, total=add_sums([part.total for part in parts]))
    between = [np.where(x.count, x.count * (x.mean - whole.mean) ** 2, 0) for x in parts]
    squares = np.sum([part.squares for part in parts], axis=0) + np.sum(between, axis=0)
    rules = []
    for same in zip(*(part.rules for part in parts)):
        points, weights = map(np.concatenate, zip(*same))
        rules.append(_gauss_rule(points, weights, _degree(whole.options) + 1))
    return replace(whole, squares=squares, rules=rules)


def _poly_state(sums: Sums) -> dict[Any, Any]:
    # In a partition of one row, a second variable would pass for a degree.
    state: dict[Any, Any] = {"degree second": False} if sums.variables > 1 else {}
    degree = _degree(sums.options)
    for place, (points, weights) in enumerate(sums.rules):
        if degree >= len(points):
            raise DataError(f"degree {degree} needs more than {len(points)} distinct values")
        state[place] = dict(zip(("centres", "scales"), recurrence(points, degree, weights)))
    return state


def _scale_state(sums: Sums) -> dict[str, Any]:
    def chosen(name: str, learnt: Array, neutral: float) -> Any:
        given = sums.options.get(name, True)
        if isinstance(given, bool | Logical):
            return learnt if flag(given, name) else neutral
        return _in_unit(name, given, sums.kind)

    mean = sums.mean
    center = chosen("center", mean, 0.0)
    squares = sums.squares + sums.count * (mean - center) ** 2
    spread = np.sqrt(squares / np.maximum(sums.count - 1, 1))
    return {"center": center, "scale": chosen("scale", spread, 1.0)}


def _in_unit(name: str, given: Value, kind: Value) -> Array:
    if isinstance(given, Times) and isinstance(kind, Times) and given.dates == kind.dates:
        given = times.as_fitted(name, given, kind)
    return flat_numbers(given)


def _state_on(name: str, x: Array, options: dict[str, Any]) -> dict[str, Any]:
    state: dict[str, Any] = {}
    FUNCTIONS[name].body(x, **options, state=state)
    return state


def _spline_state(name: str, sums: Sums, quantiles: Quantiles) -> dict[str, Any]:
    """That of a few values whose quantiles, where the knots go, are those of all rows."""
    if not sums.finite:
        return _state_on(name, np.zeros(0), sums.options)
    with held_warnings():
        inner = len(_state_on(name, np.linspace(0, 1, 3), sums.options)["inner"])
    points = quantiles(np.isfinite, sums.finite, np.linspace(0, 1, inner + 2))
    return _state_on(name, np.repeat(points, 3)[1:-1], sums.options)


def _summary(name: str, sums: Sums, quantiles: Quantiles) -> Any:
    options, count = sums.options, int(sums.count)
    # Nothing, or a missing value, decides the matter; the call also checks its own options.
    spoilt = not count or (sums.absent and not flag(options.get("na_rm", False), "na.rm"))
    trial = _state_on(name, np.full(1, np.nan if spoilt else 0.0), options)["value"]
    if spoilt:
        return trial
    if name in ("mean", "sum"):
        return sums.mean if name == "mean" else sums.total.value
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
