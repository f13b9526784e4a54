"""Sandwich estimates of the covariance of the coefficients."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, warn
from lmfit_r.inference.influence import leverages
from lmfit_r.inference.model import Model
from lmfit_r.solve.least_squares import root_of

HC_TYPES = ("HC3", "const", "HC", "HC0", "HC1", "HC2", "HC4", "HC4m", "HC5")


def _scores(model: Model) -> Array:
    """What multiplies each row of X in the estimating equations."""
    residuals = model.residuals("working")
    return residuals if model.working_weights is None else residuals * model.working_weights


def _sandwich(model: Model, filling: Array) -> Array:
    """`(X'WX)^-1 F'F (X'WX)^-1`."""
    inverse = model.solution.inverse
    half = filling @ inverse @ inverse.T
    return half.T @ half


def _leverage_power(kind: str, hat: Array, mean: float) -> Array | float:
    """The power of `1 - hat` that divides each squared score."""
    relative = hat / mean
    if kind == "HC4":
        return np.minimum(4, relative)
    if kind == "HC4m":
        return np.minimum(1, relative) + np.minimum(1.5, relative)
    if kind == "HC5":
        return np.minimum(relative, max(4, 0.7 * relative.max())) / 2
    return 1 if kind == "HC2" else 2


@np.errstate(all="ignore")
def heteroskedastic(model: Model, kind: str) -> Array:
    """White's covariance, with MacKinnon and White's or Cribari-Neto's correction."""
    squares = _scores(model) ** 2
    if kind == "const":
        squares = np.full_like(squares, squares.sum() / np.float64(model.df_residual))
    elif kind == "HC1":
        squares *= np.divide(model.nobs, model.df_residual)
    elif kind not in ("HC", "HC0"):
        hat = leverages(model)
        if hat.max() == 1:
            rows = model.frame.rows.name(hat == 1)
            warn(f'{kind} is undefined, since the leverage is 1 in {rows}; "HC1" still works')
            squares[:] = np.nan
        squares /= (1 - hat) ** _leverage_power(kind, hat, model.rank / model.nobs)
    if not np.isfinite(squares).all():
        return np.full((model.rank, model.rank), np.nan)
    root = root_of(model.kept_matrix, np.zeros_like(squares), squares, model.tol)
    return _sandwich(model, root[:, :-1])


def _crossed(groupings: Sequence[Array]) -> Array:
    codes = groupings[0]
    for other in groupings[1:]:
        codes = pd.factorize(codes * (other.max() + 1) + other)[0]
    return codes


@np.errstate(all="ignore")
def clustered(model: Model, groupings: Sequence[Array], kind: str, adjust: bool) -> Array:
    """The covariance that allows any correlation within clusters, in one or several ways."""
    scores, total = _scores(model), np.zeros((model.rank, model.rank))
    for ways in range(1, len(groupings) + 1):
        for chosen in combinations(groupings, ways):
            codes = _crossed(chosen)
            count = np.count_nonzero(np.bincount(codes, model.weights))
            if count < 2:
                raise DataError("`cluster` must have at least two clusters")
            sums = model.kept_matrix.group_sums(codes, codes.max() + 1, scores)
            factor = count / (count - 1) if adjust else 1.0
            total += (-1) ** (ways + 1) * factor * _sandwich(model, sums)
    return total * np.divide(model.nobs - 1, model.df_residual) if kind == "HC1" else total
