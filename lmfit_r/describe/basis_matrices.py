"""Polynomials and splines as matrices, outside a formula."""

from typing import Any

import numpy as np

from lmfit_r.core.inputs import value_of
from lmfit_r.describe.linear_algebra import matrix
from lmfit_r.language.functions import bases
from lmfit_r.results.pandas_types import Table
from lmfit_r.values.vectors import Matrix


def _basis(function: str, x: Any, **options: Any) -> Table:
    """The columns that a formula's function of this name makes, with an unnamed row for each x."""
    given = {name: value_of(value, name) for name, value in options.items() if value is not None}
    with np.errstate(all="ignore"):
        basis = bases.TABLE[function](value_of(x, "x"), **given, state={})
    assert isinstance(basis, Matrix)
    return matrix(basis.values, len(basis.values), dimnames=[None, list(basis.names or ())])


def poly(x: Any, degree: int = 1, *, raw: bool = False) -> Table:
    """Orthogonal polynomials. For a model that can predict, write `poly` in the formula instead.

    Args:
        x: Numbers, none of them missing.
        degree: The highest power.
        raw: If True, give the plain powers.

    Returns:
        A matrix with a column for each degree, from 1 up.

    Example:
        >>> poly([1, 2, 3], 2, raw=True)
             1 2
        [1,] 1 1
        [2,] 2 4
        [3,] 3 9
    """
    return _basis("poly", x, degree=degree, raw=raw)


def bs(
    x: Any,
    df: int | None = None,
    knots: Any = None,
    degree: int = 3,
    intercept: bool = False,
    Boundary_knots: Any = None,
) -> Table:
    """A basis of B-splines. For a model that can predict, write `bs` in the formula instead.

    Args:
        x: Numbers.
        df: The number of columns. The knots are then put at quantiles of `x`.
        knots: The inner knots, in place of `df`.
        degree: The degree of each piece.
        intercept: If True, keep the first spline too, so that each row sums to 1.
        Boundary_knots: The two ends. By default they are the range of `x`.

    Returns:
        A matrix with a column for each spline.

    Example:
        >>> bs([0, 1, 2], knots=1, degree=1)
             1 2
        [1,] 0 0
        [2,] 1 0
        [3,] 0 1
    """
    options = {"df": df, "knots": knots, "degree": degree, "intercept": intercept}
    return _basis("bs", x, **options, Boundary_knots=Boundary_knots)


def ns(
    x: Any,
    df: int | None = None,
    knots: Any = None,
    intercept: bool = False,
    Boundary_knots: Any = None,
) -> Table:
    """A basis of natural cubic splines, which are straight beyond the two ends.

    Args:
        x, df, knots, intercept, Boundary_knots: As in `bs`.

    Returns:
        A matrix with a column for each spline.

    Example:
        >>> ns(range(10), df=3).shape
        (10, 3)
    """
    return _basis("ns", x, df=df, knots=knots, intercept=intercept, Boundary_knots=Boundary_knots)
