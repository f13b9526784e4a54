"""`C` and the `contr.*` functions, which choose how a factor is coded."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from lmfit_r.base import limits
from lmfit_r.base.errors import DataError
from lmfit_r.base.text import numerals
from lmfit_r.language.functions.factors import with_learnt_levels
from lmfit_r.values.contrasts import NAMED_CONTRASTS, contrast_for, indicators
from lmfit_r.values.operators import flat_numbers
from lmfit_r.values.vectors import (
    Factor,
    Matrix,
    Value,
    length,
    strings,
    whole,
)


def _contrast_matrix(name: str, levels: list[str], base: Value | None = None) -> Matrix:
    limits.check(len(levels), limits.COLUMNS, "the factor has too many levels")
    if base is None:
        contrast = contrast_for(name, levels)
    elif name == "contr.treatment":
        contrast = indicators(levels, without=whole(base, "base", 1, len(levels)) - 1)
    else:
        raise DataError("`base` goes with treatment contrasts")
    array = contrast.array
    return Matrix(array if array.ndim == 2 else np.eye(len(levels))[:, array], contrast.names)


def _contrast_function(name: str) -> Callable[..., Value]:
    def contrast(n: Value, base: Value | None = None) -> Value:
        levels = strings(n) if length(n) > 1 else numerals(whole(n, "n", 2, limits.COLUMNS))
        return _contrast_matrix(name, levels, base)

    return contrast


def _with_column_count(contrast: Matrix, columns: int) -> Matrix:
    """The first columns of a matrix, or the matrix completed by columns orthogonal to it."""
    rows, given = contrast.values.shape
    if columns <= given:
        return Matrix(contrast.values[:, :columns], contrast.names and contrast.names[:columns])
    basis = np.linalg.qr(np.c_[np.ones(rows), contrast.values], mode="complete")[0]
    names = contrast.names and [*contrast.names, *[""] * (columns - given)]
    return Matrix(np.c_[contrast.values, basis[:, given + 1 : columns + 1]], names)


def _with_contrasts(
    object: Value,
    contr: Value | None = None,
    how_many: Value | None = None,
    base: Value | None = None,
    *,
    state: dict,
) -> Value:
    """R's `C`: a factor with its contrasts, given by name or as a matrix."""
    found = with_learnt_levels(object, state)
    count = len(state["levels"])
    if contr is None or isinstance(contr, Factor):
        default = "poly" if found.ordered else "treatment"
        chosen = default if contr is None else strings(contr)[0]
        name = "contr." + chosen.removeprefix("contr.")
        if how_many is None and base is None:
            return replace(found, contrasts=None if contr is None else name)
        contr = _contrast_matrix(name, state["levels"], base)
    matrix = contr if isinstance(contr, Matrix) else Matrix(flat_numbers(contr)[:, None])
    contrast_for(matrix, state["levels"])  # It refuses a matrix of the wrong shape.
    columns = count - 1 if how_many is None else whole(how_many, "how.many", 1, count - 1)
    return replace(found, contrasts=_with_column_count(matrix, columns))


TABLE: dict[str, Callable[..., Value]] = {
    "C": _with_contrasts,
    **{name: _contrast_function(name) for name in NAMED_CONTRASTS},
}
