"""R's `[1,]`, `[2,]`... as the index of a matrix whose rows have no names."""

from functools import lru_cache

import numpy as np
import pandas as pd

from lmfit_r.base.arrays import Array
from lmfit_r.listings.vectors import row_numbers
from lmfit_r.values.matching import unlabelled_rows
from lmfit_r.values.pandas_shortcuts import copy_of_index

_FEW_ROWS = 1_000
_DIGITS = np.frombuffer(b"0123456789", np.uint8)


def _label_characters(count: int) -> Array:
    """The characters of `row_numbers(count)`, as a matrix of bytes with a row for each label."""
    most_digits = len(str(count))
    # There is a row for the number 0 too, so that each number is its own row's position.
    characters = np.full((count + 1, most_digits + 3), ord(" "), np.uint8)
    characters[:, -2] = ord(",")
    characters[:, -1] = ord("]")
    for power in range(most_digits):
        unit, column = 10**power, -3 - power
        digits = np.tile(_DIGITS.repeat(unit), count // (10 * unit) + 1)
        characters[unit:, column] = digits[unit : count + 1]
        characters[unit : 10 * unit, column - 1] = ord("[")
    return characters[1:]


def _index_of_characters(characters: Array) -> pd.Index:
    """An index of text of one width. Where pandas keeps text in Arrow, no strings are made."""
    count, width = characters.shape
    text_type = pd.Index([""]).dtype
    if getattr(text_type, "storage", None) != "pyarrow":
        return pd.Index(characters.astype(np.uint32).view(f"U{width}").ravel())
    import pyarrow as pa  # type: ignore[import-untyped]

    starts = width * np.arange(count + 1, dtype=np.int64)
    text = pa.LargeStringArray.from_buffers(count, pa.py_buffer(starts), pa.py_buffer(characters))
    return pd.Index(pd.array(text, dtype=text_type))


@lru_cache(maxsize=32)
def _few_matrix_rows(count: int) -> pd.Index:
    """These are kept for the matrices of a loop."""
    return pd.Index(row_numbers(count), name=unlabelled_rows(count).name)


def matrix_rows(count: int) -> pd.Index:
    """The labels of so many rows: for printing, never for aligning."""
    if count <= _FEW_ROWS:
        return copy_of_index(_few_matrix_rows(count))
    return _index_of_characters(_label_characters(count)).rename(unlabelled_rows(count).name)
