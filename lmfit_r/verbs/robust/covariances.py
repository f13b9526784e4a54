"""Sandwich estimates of the covariance of the coefficients."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base import limits
from lmfit_r.base.arguments import choose
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, LmfitError, ModelError, held_warnings, warn
from lmfit_r.core.abilities import HasEstimates, HasRows, able
from lmfit_r.core.caller import Caller
from lmfit_r.core.estimates import Estimates
from lmfit_r.core.partitioned import InPartitions, summed
from lmfit_r.design.extra_variables import row_values
from lmfit_r.results.pandas_types import Table, square
from lmfit_r.solve.least_squares import root_of
from lmfit_r.solve.parts import Part, combined, part_of
from lmfit_r.values.partitioned import needs_rows
from lmfit_r.values.vectors import array_of
from lmfit_r.verbs.diagnostics.influence import leverages
from lmfit_r.verbs.robust.partitioned import cluster_sums

HC_TYPES = ("HC3", "const", "HC", "HC0", "HC1", "HC2", "HC4", "HC4m", "HC5")
# Of some groupings: how many are crossed, the number of clusters, and the sandwich on those.
_Crossing = tuple[int, int, Array]


def _scores(model: HasRows) -> Array:
    """What multiplies each row of X in the estimating equations."""
    residuals = model.errors("working")
    return residuals if model.working_weights is None else residuals * model.working_weights


def _sandwich(model: HasRows, filling: Array) -> Array:
    """`(X'WX)^-1 F'F (X'WX)^-1`."""
    inverse = model.solution.inverse
    half = filling @ inverse @ inverse.T
    return half.T @ half


def _leverage_power(kind: str, hat: Array, mean: float, most: float) -> Array | float:
    """The power of `1 - hat` that divides each squared score."""
    relative = hat / mean
    if kind == "HC4":
        return np.minimum(4, relative)
    if kind == "HC4m":
        return np.minimum(1, relative) + np.minimum(1.5, relative)
    if kind == "HC5":
        return np.minimum(relative, max(4, 0.7 * most / mean)) / 2
    return 1 if kind == "HC2" else 2


def _squares(model: HasRows, kind: str, overall: float | None = None) -> Array | None:
    """Each row's corrected squared score, or None if some are undefined.

    `overall` is what "const" or "HC5" needs of all rows: their sum, or their greatest leverage.
    """
    squares = _scores(model) ** 2
    if kind == "const":
        total = squares.sum() if overall is None else overall
        squares = np.full_like(squares, total / np.float64(model.df_residual))
    elif kind == "HC1":
        squares *= np.divide(model.n, model.df_residual)
    elif kind not in ("HC", "HC0"):
        hat = leverages(model)
        if hat.max() == 1:
            rows = model.frame.rows.name(hat == 1)
            warn(f'{kind} is undefined, since the leverage is 1 in {rows}; "HC1" still works')
            return None
        squares /= (1 - hat) ** _leverage_power(
            kind, hat, model.rank / model.n, overall or hat.max()
        )
    return squares if np.isfinite(squares).all() else None


def _root_in_partitions(model: InPartitions, kind: str) -> Array | None:
    overall = None
    if kind == "const":
        overall = model.reduced(lambda fit: np.sum(_scores(fit) ** 2), summed, "Summing")
    elif kind == "HC5":
        overall = model.reduced(lambda fit: leverages(fit).max(), max, "Summing")

    def task(fit: HasRows) -> Part | list[str]:
        with held_warnings() as reasons:
            squares = _squares(fit, kind, overall)
        if squares is None:
            return reasons
        return part_of(fit.kept_matrix, np.zeros_like(squares), squares, fit.tol)

    def merge(parts: list[Any]) -> Part | list[str]:
        failures = [part for part in parts if isinstance(part, list)]
        return failures[0] if failures else combined(parts)

    result = model.reduced(task, merge, "Summing")
    if isinstance(result, Part):
        return result.whole()
    for reason in result:
        warn(reason)
    return None


@np.errstate(all="ignore")
def heteroskedastic(model: HasRows, kind: str) -> Array:
    """White's covariance, with MacKinnon and White's or Cribari-Neto's correction."""
    root = None
    if isinstance(model, InPartitions):
        root = _root_in_partitions(model, kind)
    elif (squares := _squares(model, kind)) is not None:
        root = root_of(model.kept_matrix, np.zeros_like(squares), squares, model.tol)
    if root is None:
        return np.full((model.rank, model.rank), np.nan)
    return _sandwich(model, root[:, :-1])


def _crossed(groupings: Sequence[Array]) -> Array:
    codes = groupings[0]
    for other in groupings[1:]:
        codes = pd.factorize(codes * (other.max() + 1) + other)[0]
    return codes


def _cluster_sandwich(model: HasRows, codes: Array, scores: Array) -> Array:
    """The sandwich on each cluster's sum of scores."""
    matrix, count = model.kept_matrix, codes.max() + 1
    if not matrix.mostly_zeros or count <= matrix.width:
        return _sandwich(model, matrix.group_sums(codes, count, scores))
    from scipy import sparse

    members = sparse.csc_matrix((scores, codes, np.arange(len(codes) + 1)), (count, len(codes)))
    sums, bread = members.tocsr() @ matrix.sparse(), model.solution.unscaled_covariance
    return bread @ ((sums.T @ sums) @ bread)


def _leverage_adjusted(model: HasRows, codes: Array, scores: Array, power: float) -> Array:
    """Each cluster's sum of scores, multiplied first by `(I - H)^-power` for its block of H.

    As in the sandwich package, H is `X (X'WX)^-1 X'W`. Its power comes from a thin decomposition,
    so that no matrix is cluster by cluster in size. Clusters of one size are done together.
    """
    cells, what = model.frame.count * model.rank, "the rows by columns are too many for HC2 or HC3"
    limits.check(cells, limits.GENERATED_VALUES, what, 'Use type="HC1".')
    basis = np.empty((model.frame.count, model.rank))
    for rows, block in model.kept_matrix.products(model.solution.inverse):
        basis[rows] = block
    weights = np.ones(len(basis)) if model.working_weights is None else model.working_weights
    order, sizes = np.argsort(codes, kind="stable"), np.bincount(codes)
    starts, sums = np.cumsum(sizes) - sizes, np.empty((len(sizes), model.rank))
    for size in np.unique(sizes):
        members = order[starts[sizes == size, None] + np.arange(size)]
        block, own = basis[members], scores[members]
        _, roots, axes = np.linalg.svd(block * np.sqrt(weights[members, None]), False)
        if roots.max() > 1 - 1e-10:
            raise ModelError('a cluster has a leverage of 1, so use type="HC1" or "HC0"')
        shares = np.maximum(roots**2, 1e-300)
        turned = block @ axes.transpose(0, 2, 1)
        along = np.einsum("gnk,gn->gk", turned, own * weights[members])
        along *= np.expm1(-power * np.log1p(-shares)) / shares
        adjusted = own + np.einsum("gnk,gk->gn", turned, along)
        sums[sizes == size] = np.einsum("gnp,gn->gp", block, adjusted)
    return sums @ model.solution.triangle


def _in_memory(model: HasRows, groupings: Sequence[Array], kind: str) -> Iterator[_Crossing]:
    scores = _scores(model)
    for ways in range(1, len(groupings) + 1):
        for chosen in combinations(groupings, ways):
            codes = _crossed(chosen)
            count = int(np.count_nonzero(np.bincount(codes, model.case_weights)))
            if kind in ("HC2", "HC3") and count > 1:
                sums = _leverage_adjusted(model, codes, scores, 0.5 if kind == "HC2" else 1)
                yield ways, count, _sandwich(model, sums) * (count - 1) / count
            else:
                yield ways, count, _cluster_sandwich(model, codes, scores)


def _in_partitions(model: InPartitions, cluster: Any, kind: str, caller: Caller) -> list[_Crossing]:
    if kind in ("HC2", "HC3"):
        needs_rows(f'`vcovCL` with `type="{kind}"`')
    if cluster is None:
        return [(1, model.n, heteroskedastic(model, "HC0"))]
    found = cluster_sums(model, cluster, _scores, caller)
    return [(ways, count, _sandwich(model, sums)) for ways, count, sums in found]


@np.errstate(all="ignore")
def _clustered(model: HasRows, crossings: Iterable[_Crossing], kind: str, adjust: bool) -> Array:
    """The covariance that allows any correlation within clusters, in one or several ways."""
    total = np.zeros((model.rank, model.rank))
    for ways, count, part in crossings:
        if count < 2:
            raise DataError("`cluster` must have at least two clusters")
        total += (-1) ** (ways + 1) * (count / (count - 1) if adjust else 1.0) * part
    return total * np.divide(model.n - 1, model.df_residual) if kind == "HC1" else total


def vcovHC(x: HasRows, type: str = "HC3") -> Table:
    """A covariance of the estimates that holds under heteroskedasticity.

    Args:
        x: A fit.
        type: "HC0" to "HC5", "HC4m" or "const".

    Returns:
        A square table.

    Example:
        >>> fit = lm("dist ~ speed", data("cars"))
        >>> vcovHC(fit)
                    (Intercept)      speed
        (Intercept)   35.186291 -2.3898767
        speed         -2.389877  0.1827881
    """
    model = able(x, HasRows, "vcovHC")
    return square(
        model.estimates.kept_names, heteroskedastic(model, choose("type", type, HC_TYPES))
    )


def vcovCL(
    x: HasRows, cluster: Any = None, type: str | None = None, *, cadjust: bool = True
) -> Table:
    """A covariance of the estimates that allows correlation within clusters.

    Args:
        x: A fit.
        cluster: A formula such as "~ firm + year", a vector, or a table of vectors.
        type: "HC1" (the default for lm), "HC0" (the default otherwise), "HC2" or "HC3".
        cadjust: Multiply by G / (G - 1), for G clusters.

    Returns:
        A square table.

    Example:
        >>> vcovCL(lm("mpg ~ wt", data("mtcars")), "~ cyl")
                    (Intercept)         wt
        (Intercept)   15.381366 -3.7623074
        wt            -3.762307  0.9222579
    """
    model = able(x, HasRows, "vcovCL")
    kind = choose("type", type or model.cluster_correction, ("HC0", "HC1", "HC2", "HC3"))
    crossings: Iterable[_Crossing]
    if isinstance(model, InPartitions):
        crossings = _in_partitions(model, cluster, kind, Caller(vcovCL))
    elif cluster is None:
        crossings = _in_memory(model, [np.arange(model.frame.count)], kind)
    else:
        values = row_values(model.request, model.frame, cluster, "cluster", Caller(vcovCL))
        crossings = _in_memory(model, [pd.factorize(array_of(x))[0] for x in values], kind)
    return square(model.estimates.kept_names, _clustered(model, crossings, kind, cadjust))


def _as_covariance(given: Any, estimates: Estimates) -> Array:
    names, rank = estimates.kept_names, len(estimates.kept)
    if isinstance(given, pd.DataFrame) and not isinstance(given.index, pd.RangeIndex):
        if not set(names) <= set(given.index) & set(given.columns):
            raise LmfitError(
                "`vcov` doesn't have this model's coefficients as its rows and columns"
            )
        same = given.index.tolist() == names == given.columns.tolist()
        given = given if same else given.loc[names, names]
    values = np.array(given, dtype=float)
    if values.shape == (len(estimates.names),) * 2:
        return values[np.ix_(estimates.kept, estimates.kept)]
    if values.shape != (rank, rank):
        raise LmfitError(f"`vcov` must be {rank} by {rank}, not of shape {values.shape}")
    return values


def estimates_with(
    model: HasEstimates, vcov: Any, white_adjust: bool | str = False, **keywords: Any
) -> Estimates:
    """A fit's estimates with their own covariance, a given one, a named one, or a function's."""
    if white_adjust:
        name = "hc3" if white_adjust is True else str(white_adjust).lower()
        vcov = choose("white_adjust", name, ("hc0", "hc1", "hc2", "hc3", "hc4")).upper()
    if keywords and not callable(vcov):
        raise TypeError(f"unexpected argument `{next(iter(keywords))}`")
    if vcov is None:
        return model.estimates
    if isinstance(vcov, str):
        rows = able(model, HasRows, "vcov=")
        vcov = (
            vcovCL(rows, vcov)
            if "~" in vcov
            else heteroskedastic(rows, choose("vcov", vcov, HC_TYPES))
        )
    given = vcov(model, **keywords) if callable(vcov) else vcov
    return model.estimates.with_covariance(_as_covariance(given, model.estimates))
