"""Variances, covariances and correlations of vectors and of the columns of tables."""

from typing import Any, overload

import numpy as np
import pandas as pd

from lmfit_r.base import limits
from lmfit_r.base.arguments import choose, float_array
from lmfit_r.base.arrays import Array, centred
from lmfit_r.base.errors import DataError, warn
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import NA
from lmfit_r.core.inputs import as_numbers, same_length, value_of
from lmfit_r.describe.selecting import shaped_like
from lmfit_r.describe.statistics import statistic
from lmfit_r.describe.tables import is_frame
from lmfit_r.listings.vectors import column_numbers, row_numbers
from lmfit_r.results.pandas_types import Table, table
from lmfit_r.values.convert import as_frame
from lmfit_r.values.kinds import NotSeries
from lmfit_r.values.matching import match_rows
from lmfit_r.values.vectors import Matrix, Times

_USES = ("everything", "all.obs", "complete.obs", "na.or.complete", "pairwise.complete.obs")


def _column(thing: Any, name: str) -> Array:
    value = value_of(thing, name)
    if isinstance(value, Times):
        raise DataError(f"`{name}` must be numbers, not dates or durations")
    return as_numbers(value, name)


def columns_of(thing: Any, name: str) -> tuple[Array, list[str] | None]:
    """Numbers in columns, and the columns' names, or None for a plain vector."""
    if is_frame(thing):
        frame = as_frame(thing, name)
        if not frame.shape[1]:
            raise DataError(f"`{name}` has no columns")
        columns = [_column(column, str(label)) for label, column in frame.items()]
        return np.array(columns).T, list(map(str, frame.columns))
    value = value_of(thing, name)
    if isinstance(value, Matrix):
        return value.values, list(value.names or column_numbers(value.values.shape[1]))
    return _column(thing, name)[:, None], None


def _untied(x: Array) -> float:
    ties = np.unique(x, return_counts=True)[1].astype(float)
    return float(len(x) ** 2 - ties @ ties)


def _kendall(x: Array, y: Array) -> tuple[Array, Array]:
    from scipy.stats import kendalltau

    taus = np.array([[kendalltau(a, b).statistic for b in y.T] for a in x.T])
    scales = np.sqrt(np.outer([*map(_untied, x.T)], [*map(_untied, y.T)]))
    return np.round(np.nan_to_num(taus) * scales), scales


@np.errstate(all="ignore")
def _whole(x: Array, y: Array, method: str, scaled: bool) -> Array:
    """The statistic for each pair of columns, NA where either has a gap."""
    if len(x) < 2:
        return np.full((x.shape[1], y.shape[1]), NA)
    gaps = np.logical_or.outer(np.isnan(x).any(axis=0), np.isnan(y).any(axis=0))
    if method == "kendall":
        products, scales = _kendall(x, y)
    else:
        if method == "spearman":
            x, y = (pd.DataFrame(own).rank().to_numpy() for own in (x, y))
        x, y = centred(x), centred(y)
        products = x.T @ y / (len(x) - 1)
        scales = np.outer(*(np.sqrt((own * own).sum(axis=0) / (len(x) - 1)) for own in (x, y)))
    if scaled:
        if ((scales == 0) & ~gaps).any():
            warn("the standard deviation is zero")
        products = np.where(scales == 0, NA, (products / scales).clip(-1, 1))
    return np.where(gaps, NA, products)


def _pair(x: Array, y: Array, method: str, scaled: bool) -> float:
    kept = ~(np.isnan(x) | np.isnan(y))
    return _whole(x[kept, None], y[kept, None], method, scaled).item()


def _association(x: Any, y: Any, use: str, method: str, scaled: bool) -> Any:
    use = choose("use", use.replace("_", ".") if isinstance(use, str) else use, _USES)
    method = choose("method", method, ("pearson", "kendall", "spearman"))
    left, rows = columns_of(x, "x")
    if y is None and rows is None:
        raise DataError("give both `x` and `y`, or a table of columns as `x`")
    right, columns = (left, rows) if y is None else columns_of(y, "y")
    same_length({"x": left, "y": right})
    match_rows({"x": x, "y": y})
    limits.check(left.shape[1] * right.shape[1], limits.TABLE_CELLS, "too many pairs of columns")
    if use == "pairwise.complete.obs":
        values = np.array([[_pair(a, b, method, scaled) for b in right.T] for a in left.T])
    else:
        if use != "everything":
            kept = ~(np.isnan(left).any(axis=1) | np.isnan(right).any(axis=1))
            if use == "all.obs" and not kept.all():
                raise DataError('there are missing values; write `use="complete.obs"`')
            if use == "complete.obs" and not kept.any():
                raise DataError("no row is complete")
            left, right = left[kept], right[kept]
        values = _whole(left, right, method, scaled)
        if scaled and y is None and len(left) > 1:
            np.fill_diagonal(values, 1)
    if rows is None and columns is None:
        return values.item()
    if rows is None or rows == column_numbers(len(values)):
        rows = row_numbers(len(values))
    return table(Labelled(rows, columns or column_numbers(1), values))


@overload
def cor(
    x: pd.DataFrame, y: Any = None, use: str = "everything", method: str = "pearson"
) -> Table: ...
@overload
def cor(
    x: pd.Series, y: pd.Series | None = None, use: str = "everything", method: str = "pearson"
) -> float: ...
@overload
def cor(
    x: pd.Series, y: NotSeries | pd.DataFrame, use: str = "everything", method: str = "pearson"
) -> Any: ...
@overload
def cor(x: NotSeries, y: Any = None, use: str = "everything", method: str = "pearson") -> Any: ...
def cor(x: Any, y: Any = None, use: str = "everything", method: str = "pearson") -> Any:
    """The correlation of two vectors, or of each pair of columns.

    Args:
        x: A vector, a frame or a matrix.
        y: Another, with the same rows; `x` itself by default.
        use: "everything" (a gap gives NA), "complete.obs", "pairwise.complete.obs", "all.obs" or
            "na.or.complete".
        method: "pearson", "spearman" or "kendall".

    Returns:
        A number for two vectors, and otherwise a DataFrame.

    Example:
        >>> cor(data("cars"))
                  speed      dist
        speed 1.0000000 0.8068949
        dist  0.8068949 1.0000000
    """
    return _association(x, y, use, method, scaled=True)


@overload
def cov(
    x: pd.DataFrame, y: Any = None, use: str = "everything", method: str = "pearson"
) -> Table: ...
@overload
def cov(
    x: pd.Series, y: pd.Series | None = None, use: str = "everything", method: str = "pearson"
) -> float: ...
@overload
def cov(
    x: pd.Series, y: NotSeries | pd.DataFrame, use: str = "everything", method: str = "pearson"
) -> Any: ...
@overload
def cov(x: NotSeries, y: Any = None, use: str = "everything", method: str = "pearson") -> Any: ...
def cov(x: Any, y: Any = None, use: str = "everything", method: str = "pearson") -> Any:
    """The covariance of two vectors, or of each pair of columns, over n - 1.

    Args:
        x: A vector, a frame or a matrix.
        y: Another, with the same rows; `x` itself by default.
        use: What to do about missing values, as in `cor`.
        method: "pearson", "spearman" or "kendall".

    Returns:
        A number for two vectors, and otherwise a DataFrame.

    Example:
        >>> cov([1, 2, 3], [2, 4, 6])
        2.0
    """
    return _association(x, y, use, method, scaled=False)


@overload
def var(x: pd.DataFrame, y: Any = None, na_rm: bool = False, use: str | None = None) -> Table: ...
@overload
def var(
    x: pd.Series, y: pd.Series | None = None, na_rm: bool = False, use: str | None = None
) -> float: ...
@overload
def var(
    x: pd.Series, y: NotSeries | pd.DataFrame, na_rm: bool = False, use: str | None = None
) -> Any: ...
@overload
def var(x: NotSeries, y: Any = None, na_rm: bool = False, use: str | None = None) -> Any: ...
def var(x: Any, y: Any = None, na_rm: bool = False, use: str | None = None) -> Any:
    """The variance over n - 1; for a table or two vectors, the covariance.

    Args:
        x: A vector, a frame or a matrix.
        y: Another, with the same rows.
        na_rm: Whether to drop incomplete rows, which otherwise make the result NA.
        use: What to do about missing values, as in `cor`.

    Returns:
        A number for vectors, and otherwise a DataFrame.

    Example:
        >>> var([1, 3, 5])
        4.0
    """
    if y is None and use is None and isinstance(x, np.ndarray | pd.Series) and x.ndim == 1:
        return statistic("var", _column(x, "x"), na_rm)
    return cov(x, x if y is None else y, use or ("na.or.complete" if na_rm else "everything"))


def cov2cor(V: Any) -> Any:
    """The correlations that a covariance matrix implies.

    Args:
        V: A square matrix, such as `vcov(fit)`.

    Returns:
        A matrix with the labels of `V`.

    Example:
        >>> cov2cor(vcov(lm("dist ~ speed", data("cars"))))
                    (Intercept)      speed
        (Intercept)   1.0000000 -0.9468008
        speed        -0.9468008  1.0000000
    """
    covariances = float_array(V, "V")
    if covariances.ndim != 2 or covariances.shape[0] != covariances.shape[1]:
        raise DataError("`V` must be a square matrix")
    with np.errstate(all="ignore"):
        scales = 1 / np.sqrt(np.diag(covariances))
        correlations = scales[:, None] * covariances * scales
    np.fill_diagonal(correlations, 1)
    return shaped_like(V, correlations.ravel(order="F"))
