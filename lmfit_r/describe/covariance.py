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
from lmfit_r.core.inputs import as_numbers, check_same_length, value_of
from lmfit_r.describe.centre_and_spread import sample_variance
from lmfit_r.describe.selecting import shaped_like
from lmfit_r.listings.vectors import column_numbers, row_numbers
from lmfit_r.results.pandas_types import Table, table
from lmfit_r.values.convert import column_names, plain_numbers
from lmfit_r.values.frames import as_frame, is_frame
from lmfit_r.values.kinds import NotSeries
from lmfit_r.values.matching import check_square_labels, match_rows
from lmfit_r.values.pandas_shortcuts import stored_column
from lmfit_r.values.vectors import Matrix, Times

_USES = ("everything", "all.obs", "complete.obs", "na.or.complete", "pairwise.complete.obs")


def _read_column(thing: Any, name: str) -> Array:
    value = value_of(thing, name)
    if type(value) is np.ndarray:
        return value
    if isinstance(value, Times):
        raise DataError(f"`{name}` must be numbers, not dates or durations")
    return as_numbers(value, name)


def columns_of(thing: Any, name: str) -> tuple[Array, list[str] | None]:
    """Numbers in columns, and the columns' names, or None for a plain vector."""
    if is_frame(thing):
        frame = as_frame(thing, name)
        if not frame.shape[1]:
            raise DataError(f"`{name}` has no columns")
        names = list(column_names(frame))
        columns = []
        for place, label in enumerate(names):
            floats = plain_numbers(stored_column(frame, place), copy=False)
            columns.append(_read_column(frame.iloc[:, place], label) if floats is None else floats)
        return np.array(columns).T, names
    value = value_of(thing, name)
    if isinstance(value, Matrix):
        return value.values, list(value.names or column_numbers(value.values.shape[1]))
    return _read_column(thing, name)[:, None], None


def _count_untied_pairs(x: Array) -> float:
    """The number of pairs of different values, counting each pair in both orders."""
    ties = np.unique(x, return_counts=True)[1].astype(float)
    return float(len(x) ** 2 - ties @ ties)


def _kendall_covariances(x: Array, y: Array) -> tuple[Array, Array]:
    """R's covariances by Kendall's method, and the divisors that make them correlations.

    Such a covariance is a whole number: twice the concordant less the discordant pairs.
    """
    from scipy.stats import kendalltau

    taus = np.array([[kendalltau(first, second).statistic for second in y.T] for first in x.T])
    x_untied = [_count_untied_pairs(column) for column in x.T]
    y_untied = [_count_untied_pairs(column) for column in y.T]
    divisors = np.sqrt(np.outer(x_untied, y_untied))
    return np.round(np.nan_to_num(taus) * divisors), divisors


def _deviations(x: Array) -> tuple[Array, Array]:
    """Each column less its mean, and the columns' standard deviations."""
    deviations = centred(x)
    return deviations, np.sqrt(np.add.reduce(deviations * deviations) / (len(x) - 1))


def _pearson_covariances(x: Array, y: Array) -> tuple[Array, Array]:
    """The usual covariances, and the divisors that make them correlations."""
    df = len(x) - 1
    x_centred, x_sds = _deviations(x)
    y_centred, y_sds = (x_centred, x_sds) if y is x else _deviations(y)
    return x_centred.T @ y_centred / df, x_sds[:, None] * y_sds


def _shrink_columns(x: Array) -> Array:
    """Each column in units that leave none of its values larger than 1."""
    return np.asarray(x / np.abs(x).max(axis=0, initial=1))


def _rank_columns(x: Array) -> Array:
    return pd.DataFrame(x).rank().to_numpy()


@np.errstate(all="ignore")
def _on_all_rows(x: Array, y: Array, method: str, correlate: bool) -> Array:
    """The statistic for each column of `x` with each of `y`. It is NA if either has a gap."""
    if len(x) < 2:
        return np.full((x.shape[1], y.shape[1]), NA)
    has_gaps = np.isnan(x).any(axis=0, keepdims=True).T | np.isnan(y).any(axis=0)
    if method == "kendall":
        results, divisors = _kendall_covariances(x, y)
    elif method == "spearman":
        results, divisors = _pearson_covariances(_rank_columns(x), _rank_columns(y))
    else:
        results, divisors = _pearson_covariances(x, y)
        if correlate and np.isinf(divisors).any():  # Squares overflowed, but units don't matter.
            results, divisors = _pearson_covariances(_shrink_columns(x), _shrink_columns(y))
    if correlate:
        results = (results / divisors).clip(-1, 1)
        if not divisors.all():
            results[divisors == 0] = NA
            if ((divisors == 0) & ~has_gaps).any():
                warn("the standard deviation is zero")
    results[has_gaps] = NA
    return results


def _on_complete_pairs(x: Array, y: Array, method: str, correlate: bool) -> Array:
    """The statistic for each pair of columns, from the rows in which both have a value."""
    results = np.empty((x.shape[1], y.shape[1]))
    for row, first in enumerate(x.T):
        for column, second in enumerate(y.T):
            kept = ~(np.isnan(first) | np.isnan(second))
            pair = _on_all_rows(first[kept, None], second[kept, None], method, correlate)
            results[row, column] = pair.item()
    return results


def _complete_rows(x: Array, y: Array, use: str) -> tuple[Array, Array]:
    """The rows that have no missing value, unless `use` says to refuse these data."""
    kept = ~(np.isnan(x).any(axis=1) | np.isnan(y).any(axis=1))
    if use == "all.obs" and not kept.all():
        raise DataError('there are missing values; write `use="complete.obs"`')
    if use == "complete.obs" and not kept.any():
        raise DataError("no row is complete")
    return x[kept], y[kept]


def _label_results(
    results: Array, x_names: list[str] | None, y_names: list[str] | None
) -> float | Table:
    """One number for two vectors, which have no names, and otherwise a table."""
    if x_names is None and y_names is None:
        return results.item()
    if x_names is None or x_names == column_numbers(len(results)):
        x_names = row_numbers(len(results))
    return table(Labelled(x_names, y_names or column_numbers(1), results))


def _association(x: Any, y: Any, use: str, method: str, correlate: bool) -> float | Table:
    """The covariances that `cov` gives, or if `correlate` the correlations that `cor` does."""
    use = choose("use", use.replace("_", ".") if isinstance(use, str) else use, _USES)
    method = choose("method", method, ("pearson", "kendall", "spearman"))
    left, x_names = columns_of(x, "x")
    if y is None and x_names is None:
        raise DataError("give both `x` and `y`, or a table of columns as `x`")
    right, y_names = (left, x_names) if y is None else columns_of(y, "y")
    check_same_length({"x": left, "y": right})
    match_rows({"x": x, "y": y})
    limits.check(left.shape[1] * right.shape[1], limits.TABLE_CELLS, "too many pairs of columns")
    if use == "pairwise.complete.obs":
        return _label_results(_on_complete_pairs(left, right, method, correlate), x_names, y_names)
    if use != "everything":
        left, right = _complete_rows(left, right, use)
    results = _on_all_rows(left, right, method, correlate)
    if correlate and y is None and len(left) > 1:
        np.fill_diagonal(results, 1)  # R does so even for a column that is constant or has gaps.
    return _label_results(results, x_names, y_names)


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
    return _association(x, y, use, method, correlate=True)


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
    return _association(x, y, use, method, correlate=False)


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
        return sample_variance(_read_column(x, "x"), na_rm)
    if not use:
        use = "na.or.complete" if na_rm else "everything"
    return cov(x, x if y is None else y, use)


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
    check_square_labels(V, "V")
    covariances = float_array(V, "V")
    if covariances.ndim != 2 or covariances.shape[0] != covariances.shape[1]:
        raise DataError("`V` must be a square matrix")
    with np.errstate(all="ignore"):
        scales = 1 / np.sqrt(np.diag(covariances))
        correlations = scales[:, None] * covariances * scales
    np.fill_diagonal(correlations, 1)
    return shaped_like(V, correlations.ravel(order="F"))
