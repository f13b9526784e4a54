"""Routines for formulas whose parameters have one value, or one for each point.

They take single numpy floats as well as arrays. numpy's own routines would make arrays of those,
and take ten times as long, which matters to a loop that asks for one probability at a time.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from lmfit_r.base.arrays import Array


def where(condition: Any, if_true: Any, if_false: Any) -> Any:
    """`np.where`, which leaves single numbers as they are."""
    if isinstance(condition, np.ndarray):
        return np.where(condition, if_true, if_false)
    return if_true if condition else if_false


def any_true(condition: Any) -> bool:
    """Whether a condition holds anywhere."""
    if isinstance(condition, np.ndarray):
        return bool(np.count_nonzero(condition))
    return bool(condition)


def all_true(condition: Any) -> bool:
    """Whether a condition holds everywhere."""
    if isinstance(condition, np.ndarray):
        return bool(np.count_nonzero(condition) == condition.size)
    return bool(condition)


def replace_where(
    result: Array, condition: Array, function: Callable[..., Any], *arguments: Array
) -> Array:
    """`result`, with `function(*arguments)` wherever the condition holds.

    Unlike `np.where`, this computes the function only in those places. It may change `result`.
    """
    if not isinstance(result, np.ndarray) or result.size == 1:
        return function(*arguments) if condition else result
    if not any_true(condition):
        return result
    if all_true(condition):
        result[:] = function(*arguments)
    else:
        condition = np.broadcast_to(condition, result.shape)
        selected = (values if values.size == 1 else values[condition] for values in arguments)
        result[condition] = function(*selected)
    return result


def vectorise(function: Callable[..., float]) -> Callable[..., Array]:
    """A function of single numbers, made to take arrays. `np.vectorize` is slower to start."""

    def of_arrays(*arrays: Array) -> Array:
        return np.array([function(*numbers) for numbers in np.broadcast(*arrays)], float)

    return of_arrays


def recycled_to(values: Array, n: int) -> Array:
    """A parameter with one value or `n`, by R's recycling. An empty one is NA."""
    if len(values) == 0:
        return np.full(1, np.nan)
    if len(values) in (1, n):
        return values
    return np.tile(values, n // len(values) + 1)[:n]


def is_count(x: Array) -> Array:
    """Whether each number is a count, but for rounding."""
    return (x >= 0) & (abs(x - np.rint(x)) <= 1e-9 * where(x > 1, x, 1))


def log_complement(log_p: Array) -> Array:
    """log(1 - p), by whichever formula keeps its digits."""
    return where(log_p > -0.7, np.log(-np.expm1(log_p)), np.log1p(-np.exp(log_p)))


def polynomial(coefficients: tuple[float, ...], x: Any) -> Any:
    """Horner's rule, from the highest power. `np.polyval` is far slower for a single number."""
    total = 0.0
    for coefficient in coefficients:
        total = total * x + coefficient
    return total
