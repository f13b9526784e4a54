"""Pairing the elements of two operands as R does: by position, and recycling the shorter."""

import numpy as np
import pandas as pd

from lmfit_r.porter.code import CannotPort, Code
from lmfit_r.porter.r_values import (
    are_names,
    has_names,
    is_factor,
    is_frame,
    is_nullable,
    is_series,
    is_single,
)
from lmfit_r.porter.rules.conversions import (
    as_array,
    as_single,
    refuse,
    without_labels,
)


def _down_the_rows(matrix: Code, vector: Code) -> Code:
    """A vector in the shape that numpy needs to recycle it down a matrix's columns."""
    rows = matrix.value.shape[0]
    values = as_array(vector)
    if len(vector.value) == rows:
        return Code(f"{values.atom}[:, None]")
    return Code(f"np.resize({values}, {matrix.atom}.shape[::-1]).T")


def _pair_matrices(left: Code, right: Code) -> tuple[Code, Code]:
    a, b = left.value, right.value
    if a.shape != b.shape:
        raise CannotPort("its matrices are of different shapes")
    if not isinstance(a, pd.DataFrame) or not isinstance(b, pd.DataFrame):
        return left, right
    if a.index.equals(b.index) and a.columns.equals(b.columns):
        return left, right
    if is_frame(b) and not is_frame(a):  # The result is a data frame, whichever comes first.
        return without_labels(left), right
    if are_names(a.index) or are_names(a.columns):
        return left, without_labels(right)
    return without_labels(left), right


def _pair_vectors(left: Code, right: Code) -> tuple[Code, Code]:
    a, b = left.value, right.value
    if len(a) != len(b):
        if not len(a) or not len(b):
            raise CannotPort("one of its vectors is empty")
        if len(a) < len(b):
            return _pair_vectors(right, left)[::-1]
        if len(b) == 1:
            return left, as_single(right)
        if is_factor(b) or is_nullable(b):
            raise refuse("recycling", right)
        size = f"len({left})" if left.as_list is None else str(len(a))
        return left, Code(f"np.resize({right.listed}, {size})")
    if is_series(a) and is_series(b) and not a.index.equals(b.index):
        # pandas would pair by label. R pairs by position, and keeps the first names that it finds.
        if has_names(b) and not has_names(a):
            return without_labels(left), right
        return left, without_labels(right)
    if is_series(a) != is_series(b) and has_names(a) != has_names(b):
        if has_names(a) and is_series(b):
            return left, without_labels(right)
        if has_names(b) and is_series(a):
            return without_labels(left), right
    return left, right


def pair(left: Code, right: Code) -> tuple[Code, Code]:
    """Two operands in forms whose elements Python pairs as R does."""
    if is_single(left.value) or is_single(right.value):
        return left, right
    dimensions = (np.ndim(left.value), np.ndim(right.value))
    if dimensions == (1, 1):
        return _pair_vectors(left, right)
    if dimensions == (2, 2):
        return _pair_matrices(left, right)
    if dimensions == (1, 2):
        return pair(right, left)[::-1]
    if dimensions != (2, 1):
        raise CannotPort("arrays of more than two dimensions can't be ported")
    if not len(right.value):
        raise CannotPort("one of its vectors is empty")
    return left, as_single(right) if len(right.value) == 1 else _down_the_rows(left, right)
