"""Checking that a statement, when it runs again, meets the kinds of value that it was ported for.

A rule chooses by values: whether a vector has gaps, say, or a subscript is in range. In a loop or
a function, each later run must bear that choice out. So every value that a rule looked at is
watched, and is summed up in the facts that rules may choose by. New facts mean a new translation.
"""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.listings.tibbles import TIBBLE
from lmfit_r.porter.r_values import (
    are_names,
    elements_of,
    has_names,
    is_atomic,
    is_factor,
    is_matrix,
    length,
    mode,
)

# A tree of the facts that have been met, in the order in which a statement meets them.
Facts = dict[Hashable, "Facts"]

_DIFFERENCES = {0: "equal", 1: "one more"}  # Any other difference is known only by its sign.
_LONGEST_LIST_READ = 100  # To read a growing list at each round would take quadratic time.


class Unforeseen(BaseException):
    """A translation has met a kind of value that it wasn't made for.

    It is no `Exception`, so that it passes through whatever function is being called.
    """


class Watch:
    """The facts of one run of a statement, checked or learnt as each value comes."""

    def __init__(self, known: Facts, learning: bool) -> None:
        self.known = known  # The branch of the tree that the facts so far have led to.
        self.learning = learning
        self.sizes: list[int] = []  # Lengths and whole numbers, which rules compare.
        self.labels: list[pd.Index] = []

    def note(self, fact: Hashable) -> None:
        """Go on with one more fact."""
        if fact not in self.known:
            if not self.learning:
                raise Unforeseen
            self.known[fact] = {}
        self.known = self.known[fact]

    def see(self, value: Any, is_used_whole: bool = True) -> None:
        """Go on with the facts about one more value.

        What a long array holds doesn't matter if only parts are picked from it, since those are
        watched in their turn. To read it all at each round of a loop would take quadratic time.
        """
        kind: Any = type(value)
        if is_used_whole:
            self.note((kind, self._facts(value), _facts_of_parts(value)))
        elif isinstance(value, np.ndarray):
            self.note(
                (kind, value.dtype.kind, has_names(value), *map(self._facts_of_size, value.shape))
            )
        else:
            self.note((kind, self._facts(value)))

    def compare_with(self, constants: Iterable[int]) -> None:
        """Have all sizes compared with numbers that the statement holds, as the 3 of `i:3`."""
        self.sizes += constants

    def _facts_of_size(self, size: int) -> Hashable:
        """How a length or a whole number compares with 0, with 1, and with each one before it."""
        order = [_DIFFERENCES.get(size - earlier, size > earlier) for earlier in self.sizes]
        self.sizes.append(size)
        return _DIFFERENCES.get(size, size > 0), *order

    def _facts_of_labels(self, labels: pd.Index) -> Hashable:
        """The kind of some labels, and which of the earlier labels they are equal to."""
        matches = [labels is earlier or labels.equals(earlier) for earlier in self.labels]
        self.labels.append(labels)
        starts_at = labels.start if isinstance(labels, pd.RangeIndex) else str(labels.dtype)
        return labels.dtype.kind, labels.is_unique, starts_at, *matches

    def _facts_of_number(self, number: Any) -> Hashable:
        if number != number:  # Only NaN is unequal to itself.
            return "gap"
        if abs(number) < 2**1000 and number % 1 == 0:
            magnitude = int(number).bit_length() // 4  # A large whole number may overflow.
            return self._facts_of_size(int(number)), magnitude
        return number > 0, abs(number) < 1

    def _facts_of_vector(self, values: Any) -> Hashable:
        sizes = tuple(map(self._facts_of_size, values.shape))
        if isinstance(values, pd.arrays.BooleanArray):
            is_true = values.to_numpy(dtype=bool, na_value=False)
            return sizes, _count_if_few(is_true), _count_if_few(values.isna())
        if not isinstance(values, np.ndarray) or values.dtype.kind not in "fiub":
            return sizes, str(values.dtype), _mode_within(values), bool(pd.isna(values).any())
        if not values.size:
            return sizes, values.dtype.kind
        if values.dtype.kind == "b":
            return sizes, _count_if_few(values), bool(values.all())
        extremes = self._facts_of_number(values.min()), self._facts_of_number(values.max())
        # numpy's integers give 0 when they are divided by 0, where R gives Inf or NA.
        has_integer_zero = values.dtype.kind != "f" and not values.all()
        return sizes, values.dtype.kind, extremes, has_integer_zero

    def _facts(self, value: Any) -> Hashable:
        """All that a rule may have chosen by in a value, apart from its type."""
        if isinstance(value, bool | np.bool_ | str):
            return None
        if isinstance(value, int | float | np.integer | np.floating):
            return self._facts_of_number(value)
        if isinstance(value, np.ndarray):
            return self._facts_of_vector(np.asarray(value)), has_names(value)
        if isinstance(value, pd.Series):
            return (
                self._facts_of_vector(value.values),
                self._facts_of_labels(value.index),
                has_names(value),
            )
        if isinstance(value, pd.DataFrame):
            labels = (
                self._facts_of_labels(value.index),
                self._facts_of_labels(value.columns),
                tuple(value.columns),
            )
            if is_matrix(value):
                return self._facts_of_vector(value.to_numpy()), labels, are_names(value.index)
            return tuple(map(self._facts_of_size, value.shape)), labels, value.attrs.get(TIBBLE)
        if isinstance(value, pd.api.extensions.ExtensionArray | pd.Index):
            return self._facts_of_vector(value)
        if isinstance(value, list | dict):
            kinds = (
                frozenset(map(type, elements_of(value)))
                if len(value) < _LONGEST_LIST_READ
                else None
            )
            return self._facts_of_size(len(value)), kinds
        return None


def _count_if_few(mask: np.ndarray) -> int:
    """Whether a condition picks none, one or several. R drops a dimension of which it picks one."""
    return min(int(np.count_nonzero(mask)), 2)


def _mode_within(values: Any) -> str:
    """The type of a vector's values, or of a factor's levels."""
    return mode(values.dtype.categories if is_factor(values) else values)


def _facts_of_parts(value: Any) -> Hashable:
    """The types and gaps of a data frame's columns, or the types and lengths in a list."""
    if isinstance(value, pd.DataFrame):
        return tuple(dtype.name for dtype in value.dtypes), bool(value.isna().to_numpy().any())
    if isinstance(value, list | dict) and len(value) < _LONGEST_LIST_READ:
        vectors = [part for part in elements_of(value) if is_atomic(part)]
        lengths = set(map(length, vectors))
        kinds = frozenset((mode(part), has_names(part)) for part in vectors)
        have_one_length = len(lengths) == 1
        are_single = lengths == {1}
        return kinds, have_one_length, are_single
    return None
