"""R's contrast matrices, as formulas use them."""

from collections.abc import Sequence
from functools import partial
from numbers import Real
from typing import Any

import numpy as np

from lmfit_r.base import limits
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, LmfitError
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.options import settings
from lmfit_r.design.columns import ContrastChoices
from lmfit_r.listings.layout import Listing
from lmfit_r.listings.vectors import Style, column_numbers, matrix_listing, row_numbers
from lmfit_r.results.pandas_types import Table, table
from lmfit_r.values.contrasts import Contrast, contrast_for, indicators, polynomial
from lmfit_r.values.convert import to_value
from lmfit_r.values.vectors import Factor, Logical, Matrix, array_of, as_factor, strings


def _listing(source: Labelled, style: Style, rows_named: bool, columns_named: bool) -> Listing:
    height, width = source.values.shape
    rows = source.rows if rows_named else row_numbers(height)
    columns = source.columns if columns_named else column_numbers(width)
    return matrix_listing(rows, columns, source.values, style)


def _read_levels(n: Any) -> list[str]:
    """The names of the levels, given those names or how many there are."""
    if isinstance(n, Real):
        count = int(float(n)) if float(n).is_integer() else 0
        limits.check(count, limits.COLUMNS, f"`n` asks for {count:,} levels")
        levels = [str(number) for number in range(1, count + 1)]
    else:
        value = to_value(n, "n")
        levels = [] if value is None else list(strings(value))
    if len(levels) < 2:
        raise LmfitError(f"`n` is a number of levels from 2 up, or their names, not {n!r}")
    limits.check(len(levels), limits.COLUMNS, f"`n` has {len(levels):,} levels")
    return levels


def _coding_table(coding: Contrast, levels: Sequence[str] | None, named: bool = True) -> Table:
    """A coding as a table that prints as R's matrix.

    Without `levels` its rows are numbered, and unless it is `named` so are its columns. When such
    a table is passed to a model as `contrasts=`, numbered columns count as having no names.
    """
    values = coding.array
    if values.ndim == 1:  # Indicators are held as the positions of their levels.
        level_count = len(levels) if levels else len(values)
        values = np.eye(level_count)[:, values]
    rows = range(len(values)) if levels is None else levels
    columns: Any = coding.names if named else range(values.shape[1])
    printer = partial(_listing, rows_named=levels is not None, columns_named=named)
    return table(Labelled(rows, columns, values), printer)


def _table_for_choice(choice: str | Matrix, levels: Sequence[str], contrasts: bool) -> Table:
    """The table for a coding's name or matrix, with the row and column names that R gives it."""
    if not contrasts:
        return _coding_table(indicators(levels), levels)
    coding = contrast_for(choice, levels)
    if isinstance(choice, Matrix):
        return _coding_table(coding, levels, choice.names is not None)
    kind = choice.replace("_", ".")
    named = kind not in ("contr.sum", "contr.helmert")
    return _coding_table(coding, None if kind == "contr.poly" else levels, named)


def contr_treatment(n: Any, base: int = 1, contrasts: bool = True) -> Table:
    """Contrasts of each level with a baseline: the default for an unordered factor.

    Args:
        n: The number of levels, or their names.
        base: The baseline's number, counting from 1.
        contrasts: If False, give a column for every level.

    Returns:
        A matrix with a row for each level, which `contrasts=` takes.

    Example:
        >>> contr_treatment(["low", "mid", "high"], base=2)
             low high
        low    1    0
        mid    0    0
        high   0    1
    """
    levels = _read_levels(n)
    if base not in range(1, len(levels) + 1):
        raise LmfitError(f"`base` is a level's number, from 1 to {len(levels)}, not {base!r}")
    baseline = int(base) - 1 if contrasts else None
    return _coding_table(indicators(levels, baseline), levels)


def contr_SAS(n: Any, contrasts: bool = True) -> Table:
    """Contrasts of each level with the last.

    Args:
        n: The number of levels, or their names.
        contrasts: If False, give a column for every level.

    Returns:
        A matrix with a row for each level, which `contrasts=` takes.

    Example:
        >>> contr_SAS(3)
          1 2
        1 1 0
        2 0 1
        3 0 0
    """
    return _table_for_choice("contr.SAS", _read_levels(n), contrasts)


def contr_sum(n: Any, contrasts: bool = True) -> Table:
    """Contrasts that sum to zero: each level but the last against the mean of the levels.

    Args:
        n: The number of levels, or their names.
        contrasts: If False, give a column for every level.

    Returns:
        A matrix with a row for each level, which `contrasts=` takes.

    Example:
        >>> contr_sum(3)
          [,1] [,2]
        1    1    0
        2    0    1
        3   -1   -1
    """
    return _table_for_choice("contr.sum", _read_levels(n), contrasts)


def contr_helmert(n: Any, contrasts: bool = True) -> Table:
    """Contrasts of each level with the mean of those before it.

    Args:
        n: The number of levels, or their names.
        contrasts: If False, give a column for every level.

    Returns:
        A matrix with a row for each level, which `contrasts=` takes.

    Example:
        >>> contr_helmert(3)
          [,1] [,2]
        1   -1   -1
        2    1   -1
        3    0    2
    """
    return _table_for_choice("contr.helmert", _read_levels(n), contrasts)


def contr_sdif(n: Any, contrasts: bool = True) -> Table:
    """Contrasts of each level with the one before it, as in the package MASS.

    Args:
        n: The number of levels, or their names.
        contrasts: If False, give a column for every level.

    Returns:
        A matrix with a row for each level, which `contrasts=` takes.

    Example:
        >>> contr_sdif(4)
            2-1  3-2   4-3
        1 -0.75 -0.5 -0.25
        2  0.25 -0.5 -0.25
        3  0.25  0.5 -0.25
        4  0.25  0.5  0.75
    """
    return _table_for_choice("contr.sdif", _read_levels(n), contrasts)


def _read_scores(scores: Any, count: int) -> Array:
    """The levels' places on their scale: those given, or 1, 2, 3 and so on."""
    if scores is None:
        return np.arange(1.0, count + 1)
    value = to_value(scores, "scores")
    if value is not None and not isinstance(value, Factor):
        numbers = array_of(value)
        if numbers.shape == (count,) and len(np.unique(numbers[np.isfinite(numbers)])) == count:
            return numbers
    raise LmfitError(f"`scores` must be {count} different numbers, one for each level")


def contr_poly(n: Any, scores: Any = None, contrasts: bool = True) -> Table:
    """Orthogonal polynomial contrasts: the default for an ordered factor.

    Args:
        n: The number of levels, or their names.
        scores: The levels' values, such as doses. They are equally spaced by default.
        contrasts: If False, put a column of ones first.

    Returns:
        A matrix with a row for each level, which `contrasts=` takes.

    Example:
        >>> contr_poly(4)
                     .L   .Q         .C
        [1,] -0.6708204  0.5 -0.2236068
        [2,] -0.2236068 -0.5  0.6708204
        [3,]  0.2236068 -0.5 -0.6708204
        [4,]  0.6708204  0.5  0.2236068
    """
    count = len(_read_levels(n))
    coding = polynomial(_read_scores(scores, count))
    if not contrasts:
        names = [f"^{degree}" for degree in range(count)]
        coding = Contrast(names, np.column_stack([np.ones(count), coding.array]))
    return _coding_table(coding, None)


def contrasts(x: Any, contrasts: bool = True) -> Table:
    """The columns that a factor gets in a model. To change them, give the fit `contrasts=`.

    Args:
        x: A factor, text, or True and False.
        contrasts: If False, give a column for every level.

    Returns:
        A matrix with a row for each level.

    Example:
        >>> contrasts(data("warpbreaks")["tension"])
          M H
        L 0 0
        M 1 0
        H 0 1
    """
    value = to_value(x, "x")
    if not isinstance(value, Factor | Logical):
        raise DataError("contrasts apply only to factors; write `contrasts(factor(x))`")
    levels = list(as_factor(value).levels) if isinstance(value, Factor) else ["FALSE", "TRUE"]
    if len(levels) < 2:
        raise DataError("contrasts need a factor with two levels or more")
    choice = ContrastChoices({}, settings().contrasts).of("", value)
    return _table_for_choice(choice, _read_levels(levels), contrasts)
