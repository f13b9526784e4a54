"""Random vectors: the multinomial and the multivariate normal distributions."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

from lmfit_r.base import limits
from lmfit_r.base.arguments import float_array, single_number
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, listed
from lmfit_r.base.labelled import Labelled
from lmfit_r.core.inputs import numbers_of
from lmfit_r.describe.random_samples import is_by_level
from lmfit_r.language.functions.draws import sampling_weights
from lmfit_r.listings.vectors import column_numbers
from lmfit_r.probability.count_draws import multinomials
from lmfit_r.probability.current_stream import current_stream
from lmfit_r.probability.draws import check_count, draw
from lmfit_r.results.pandas_types import table, vector
from lmfit_r.results.printed_arrays import RowArray
from lmfit_r.values.by_name import spell_labels
from lmfit_r.values.matching import check_same_order, check_square_labels, unlabelled_rows


def _names_of(values: object) -> list[str] | None:
    """The names of a vector's elements, if it has any."""
    if isinstance(values, dict):
        return spell_labels(values)
    if not isinstance(values, pd.Series):
        return None
    if values.index.inferred_type in ("string", "categorical") or is_by_level(values):
        return spell_labels(values.index)
    return None


def _check_order_of_names(
    first: str, first_names: list[str] | None, second: str, second_names: list[str] | None
) -> None:
    """Refuse the same names in two orders, which R would pair by position."""
    if first_names is None or second_names is None or first_names == second_names:
        return
    if set(first_names) == set(second_names):
        raise DataError(
            f"`{first}` has its names in the order {listed(first_names)}, but `{second}` has "
            f"{listed(second_names)}; put them in one order"
        )


def _count(value: float, argument: str) -> int:
    return check_count(single_number(value, argument), argument)


def rmultinom(n: float, size: float, prob: ArrayLike | dict[str, float]) -> Any:
    """Random multinomial counts, the same as R's.

    Args:
        n: How many vectors of counts to draw.
        size: The total of each.
        prob: A weight for each category. They needn't add up to 1.

    Returns:
        A matrix with a column for each vector. If `prob` has names, it is a table with those rows.

    Example:
        >>> set_seed(1)
        >>> rmultinom(3, size=10, prob=[0.2, 0.3, 0.5])
             [,1] [,2] [,3]
        [1,]    1    2    1
        [2,]    3    5    5
        [3,]    6    3    4
    """
    count, total = _count(n, "n"), _count(size, "size")
    weights = numbers_of(prob, "prob")
    weights = sampling_weights(weights, len(weights), needed=1)
    limits.check(count * len(weights), limits.GENERATED_VALUES, "`n` asks for too many counts")
    with current_stream() as stream:
        counts = multinomials(stream, count, total, weights)
    names = _names_of(prob)
    if names is None:
        return RowArray.of(counts, None)
    return table(Labelled(names, column_numbers(count), counts))


def dmultinom(
    x: ArrayLike, size: float | None = None, prob: ArrayLike | None = None, log: bool = False
) -> float:
    """The probability of one vector of counts in the multinomial distribution.

    Args:
        x: The count in each category.
        size: Their total, which needn't be given.
        prob: A weight for each category. They needn't add up to 1.
        log: Whether to give the logarithm.

    Returns:
        A float.

    Example:
        >>> round(dmultinom([1, 2, 1], prob=[1, 3, 1]), 4)
        0.1728
    """
    counts = np.floor(numbers_of(x, "x") + 0.5)
    weights = sampling_weights(numbers_of(prob, "prob"), len(counts), needed=1)
    check_same_order({"x": x, "prob": prob})
    _check_order_of_names("x", _names_of(x), "prob", _names_of(prob))
    if not (counts >= 0).all():
        raise DataError("the counts in `x` must not be negative or missing")
    if size is not None and size != counts.sum():
        raise DataError(f"`size` is {size}, but the counts add up to {counts.sum():g}")
    log_orders = special.gammaln(counts.sum() + 1) - special.gammaln(counts + 1).sum()
    log_mass = log_orders + special.xlogy(counts, weights / weights.sum()).sum()
    return float(log_mass if log else np.exp(log_mass))


def _covariance_root(covariance: Array, tolerance: float) -> Array:
    """The eigenvectors, from the largest eigenvalue down, each scaled by its square root."""
    from scipy.linalg import eigh  # Slow to import.

    if not np.isfinite(covariance).all():
        raise DataError("`Sigma` has missing or infinite values")
    # The signs of the eigenvectors decide the draws, so this is the LAPACK routine that R uses.
    eigenvalues, eigenvectors = eigh(covariance, lower=True, driver="evr", check_finite=False)
    if eigenvalues[0] < -tolerance * abs(eigenvalues[-1]):
        raise DataError("`Sigma` is not positive definite, so it can't be a covariance matrix")
    return (eigenvectors * np.sqrt(np.maximum(eigenvalues, 0)))[:, ::-1]


def _whiten(normals: Array) -> Array:
    """A sample turned and scaled so that its means are 0 and its covariance is the identity."""
    rows, columns = normals.shape
    if rows <= columns:
        raise DataError("with `empirical`, `n` must be more than the number of variables")
    centred = normals - normals.mean(axis=0)
    components = centred @ np.linalg.svd(centred, full_matrices=False)[2].T
    return components / components.std(axis=0, ddof=1)


def mvrnorm(
    n: float = 1,
    mu: ArrayLike | dict[str, float] | None = None,
    Sigma: ArrayLike | None = None,
    tol: float = 1e-6,
    empirical: bool = False,
) -> Any:
    """Random multivariate normal vectors, the same as those of R's MASS package.

    Args:
        n: How many vectors to draw.
        mu: The means.
        Sigma: The covariance matrix.
        tol: How far below 0 an eigenvalue may be, beside the largest.
        empirical: Whether the sample is to have exactly these means and covariances.

    Returns:
        A matrix with a row for each vector, or one vector if `n` is 1. If `mu` or `Sigma` has
        names, so have its columns.

    Example:
        >>> set_seed(1)
        >>> mvrnorm(2, mu=[0, 10], Sigma=[[1, 0.5], [0.5, 2]])
                   [,1]      [,2]
        [1,]  0.3312858  8.855415
        [2,] -1.2079745 10.795665
    """
    count, means = _count(n, "n"), numbers_of(mu, "mu")
    check_square_labels(Sigma, "Sigma")
    covariance = np.atleast_2d(float_array(Sigma, "Sigma"))
    width = len(means)
    if width == 0 or covariance.shape != (width, width):
        raise DataError(f"`Sigma` must have {width} rows and columns, one for each mean in `mu`")
    mean_names = _names_of(mu)
    covariance_names = _names_of(Sigma.iloc[:, 0]) if isinstance(Sigma, pd.DataFrame) else None
    _check_order_of_names("mu", mean_names, "Sigma", covariance_names)
    root = _covariance_root(covariance, tol)
    normals = draw("rnorm", check_count(count * width), (0, 1)).reshape(width, count).T
    if empirical:
        normals = _whiten(normals)
    values = means + normals @ root.T
    names = mean_names or covariance_names
    if names is None:
        return RowArray.of(values[0] if count == 1 else values, None)
    if count == 1:
        return vector(values[0], names)
    return table(Labelled(unlabelled_rows(count), names, values))
