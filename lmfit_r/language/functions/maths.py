"""Functions of each element, and summaries of a whole vector."""

from collections.abc import Callable
from functools import reduce
from math import floor
from typing import Any

import numpy as np
from scipy import special

from lmfit_r.base.arrays import Array, middle_value, quantiles
from lmfit_r.base.errors import DataError, warn
from lmfit_r.base.numbers import rounded_array, signif
from lmfit_r.base.precise_sums import precise_mean, precise_sum
from lmfit_r.values.operators import elementwise, flat_numbers
from lmfit_r.values.vectors import Logical, Value, array_of, flag, length, missing, scalar

_NEARLY_NO_POWER = 1e-6

OF_EACH: dict[str, Callable[[Array], Array]] = {
    **{name: getattr(np, name) for name in ("log2", "log10", "log1p", "exp", "expm1", "sqrt")},
    **{name: getattr(np, name) for name in ("abs", "sign", "floor", "trunc")},
    **{name: getattr(np, name) for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{f"a{name}": getattr(np, f"arc{name}") for name in ("sin", "cos", "tan")},
    **{f"a{name}": getattr(np, f"arc{name}") for name in ("sinh", "cosh", "tanh")},
    "ceiling": np.ceil,
    "gamma": lambda x: np.where(x == 0, np.nan, special.gamma(x)),
    "lgamma": lambda x: np.where(np.isinf(x), np.inf, special.gammaln(x)),
}


def _apply_and_warn(name: str, function: Callable[[Array], Array], x: Value) -> Value:
    result = elementwise(function, x)
    lost = np.count_nonzero(missing(result))
    if lost and lost > np.count_nonzero(missing(x)):
        warn(f"NaNs produced: `{name}()` is undefined for some values, which count as missing")
    return result


def _of_each(name: str) -> Callable[..., Value]:
    return lambda x: _apply_and_warn(name, OF_EACH[name], x)


def _log(x: Value, base: Value | None = None) -> Value:
    if base is None:
        return _apply_and_warn("log", np.log, x)
    radix = scalar(base, "base")
    exact = {2.0: np.log2, 10.0: np.log10}.get(radix)
    return _apply_and_warn("log", exact or (lambda values: np.log(values) / np.log(radix)), x)


def _box_cox(U: Value, lambda_: Value) -> Value:
    """The Box-Cox transformation. As in car, a power that is nearly zero gives the logarithm."""
    power = scalar(lambda_, "lambda")
    if abs(power) <= _NEARLY_NO_POWER:
        power = 0
    if np.any(flat_numbers(U) <= 0):
        raise DataError("`bcPower()` needs values above zero")
    return elementwise(lambda values: special.boxcox(values, power), U)


def _places(digits: Value, least: int, most: int) -> int:
    return floor(np.clip(scalar(digits, "digits"), least, most) + 0.5)


def _round(x: Value, digits: Value | None = None) -> Value:
    places = 0 if digits is None else _places(digits, -280, 280)
    return elementwise(lambda values: rounded_array(values, places), x)


def _signif(x: Value, digits: Value | None = None) -> Value:
    places = 6 if digits is None else _places(digits, 1, 22)
    return elementwise(lambda values: signif(values, places), x)


def _parallel(strict: Any, lenient: Any) -> Callable[..., Value]:
    def extreme(*values: Value, na_rm: Value | bool = False) -> Value:
        pick = lenient if flag(na_rm, "na.rm") else strict
        return elementwise(lambda *arrays: reduce(pick, arrays), *values)

    return extreme


def _learnt_summary(
    summary: Callable[[Array], Any], x: Array, na_rm: Any, state: dict, of_nothing: Any = np.nan
) -> Array:
    """A summary of the fitted data, which new data don't change. No data give `of_nothing`."""
    if "value" not in state:
        absent = np.isnan(x)
        gaps = np.count_nonzero(absent)
        if gaps and not flag(na_rm, "na.rm"):
            value = np.full(np.shape(of_nothing), np.nan)
        elif gaps == x.size:
            value = of_nothing
        else:
            value = summary(x[~absent] if gaps else x)
        state["value"] = np.array(value, float, ndmin=1)
    return state["value"]


def _summary(summary: Callable[[Array], Any]) -> Callable[..., Value]:
    def of_one(x: Value, na_rm: Value | bool = False, *, state: dict) -> Value:
        return _learnt_summary(summary, flat_numbers(x), na_rm, state)

    return of_one


def _pooled_summary(summary: Callable[[Array], Any], of_nothing: Any) -> Callable[..., Value]:
    def of_all(*values: Value, na_rm: Value | bool = False, state: dict) -> Value:
        pooled = np.concatenate([flat_numbers(value) for value in values])
        return _learnt_summary(summary, pooled, na_rm, state, of_nothing)

    return of_all


def _trimmed_mean(x: Array, trim: float) -> Any:
    if trim >= 0.5:
        return np.median(x)
    if trim > 0:
        cut = floor(len(x) * trim)
        x = np.sort(x)[cut : len(x) - cut]
    return precise_mean(x)


def _mean(
    x: Value, trim: Value | None = None, na_rm: Value | bool = False, *, state: dict
) -> Value:
    if isinstance(trim, Logical):
        raise DataError("the second argument of `mean()` is `trim`; write `na.rm = TRUE`")
    share = 0.0 if trim is None else scalar(trim, "trim")
    return _learnt_summary(
        lambda values: _trimmed_mean(values, share), flat_numbers(x), na_rm, state
    )


def _quantile(
    x: Value, probs: Value | None = None, na_rm: Value | bool = False, *, state: dict
) -> Value:
    wanted = np.linspace(0, 1, 5) if probs is None else flat_numbers(probs)
    if not ((wanted >= 0) & (wanted <= 1)).all():
        raise DataError("`probs` must lie between 0 and 1")
    if not state and missing(x).any() and not flag(na_rm, "na.rm"):
        raise DataError("the values include NA; add `na.rm = TRUE`")
    unknown = np.full(len(wanted), np.nan)
    return _learnt_summary(
        lambda values: quantiles(values, wanted), flat_numbers(x), True, state, unknown
    )


def variance(x: Array) -> float:
    """The variance over n - 1. The mean is precise, so that of a constant is exactly zero."""
    if len(x) < 2:
        return np.nan
    deviations = x - precise_mean(x)
    return float(deviations.dot(deviations)) / (len(x) - 1)


def _var(x: Value, y: Value | None = None, na_rm: Value | bool = False, *, state: dict) -> Value:
    if isinstance(y, Logical) and length(y) == 1:
        raise DataError("the second argument of `var()` is `y`; write `na.rm = TRUE`")
    if (y is not None and length(y)) or array_of(x).size > length(x):
        raise DataError("`var()` takes one column here; work out covariances first, with `cov`")
    return _learnt_summary(variance, flat_numbers(x), na_rm, state)


def _length(x: Value, *, state: dict) -> Value:
    return state.setdefault("value", np.array([float(array_of(x).size)]))


TABLE: dict[str, Callable[..., Value]] = {
    **{name: _of_each(name) for name in OF_EACH},
    "log": _log,
    "bcPower": _box_cox,
    "cumsum": lambda x: np.cumsum(flat_numbers(x)),
    "round": _round,
    "signif": _signif,
    "pmin": _parallel(np.minimum, np.fmin),
    "pmax": _parallel(np.maximum, np.fmax),
    "mean": _mean,
    "median": _summary(middle_value),
    "var": _var,
    "sd": _summary(lambda x: np.sqrt(variance(x))),
    "IQR": _summary(lambda x: np.ptp(quantiles(x, [0.25, 0.75]))),
    "min": _pooled_summary(np.min, np.inf),
    "max": _pooled_summary(np.max, -np.inf),
    "sum": _pooled_summary(lambda x: precise_sum(x).value, 0),
    "range": _pooled_summary(lambda x: [x.min(), x.max()], [np.inf, -np.inf]),
    "which.max": lambda x: np.nanargmax(flat_numbers(x), keepdims=True) + 1.0,
    "which.min": lambda x: np.nanargmin(flat_numbers(x), keepdims=True) + 1.0,
    "quantile": _quantile,
    "length": _length,
}
