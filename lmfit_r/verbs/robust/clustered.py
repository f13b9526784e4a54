"""`vcovCL`: the sandwich that allows correlation within clusters."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base import limits
from lmfit_r.base.arguments import choose
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, ModelError
from lmfit_r.core.abilities import HasIndependentRows, HasSandwich, require
from lmfit_r.core.caller import Caller
from lmfit_r.core.partitioned import InPartitions
from lmfit_r.design.extra_variables import row_values
from lmfit_r.results.pandas_types import Table, square
from lmfit_r.values.crossing import occurring_cells
from lmfit_r.values.partitioned import needs_rows
from lmfit_r.values.vectors import array_of
from lmfit_r.verbs.robust.heteroskedastic import heteroskedastic, sandwich, scores_of
from lmfit_r.verbs.robust.partitioned import cluster_sums

# Of some groupings: how many are crossed, the number of clusters, and the sandwich on those.
_Crossing = tuple[int, int, Array]


def _cluster_sandwich(model: HasSandwich, codes: Array, scores: Array) -> Array:
    """The sandwich on each cluster's sum of scores."""
    matrix, count = model.kept_matrix, codes.max() + 1
    if not matrix.mostly_zeros or count <= matrix.width:
        return sandwich(model, matrix.group_sums(codes, count, scores))
    from scipy import sparse

    members = sparse.csc_matrix((scores, codes, np.arange(len(codes) + 1)), (count, len(codes)))
    sums, bread = members.tocsr() @ matrix.sparse(), model.solution.unscaled_covariance
    return bread @ ((sums.T @ sums) @ bread)


def _leverage_adjusted(
    model: HasIndependentRows, codes: Array, scores: Array, power: float
) -> Array:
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


def _in_memory(model: HasSandwich, groupings: Sequence[Array], kind: str) -> Iterator[_Crossing]:
    scores = scores_of(model)
    for ways in range(1, len(groupings) + 1):
        for chosen in combinations(groupings, ways):
            codes = chosen[0] if len(chosen) == 1 else occurring_cells(chosen)
            count = int(np.count_nonzero(np.bincount(codes, model.case_weights)))
            if kind in ("HC2", "HC3") and count > 1:
                rows = require(model, HasIndependentRows, f'type="{kind}"')
                sums = _leverage_adjusted(rows, codes, scores, 0.5 if kind == "HC2" else 1)
                yield ways, count, sandwich(model, sums) * (count - 1) / count
            else:
                yield ways, count, _cluster_sandwich(model, codes, scores)


def _in_partitions(model: InPartitions, cluster: Any, kind: str, caller: Caller) -> list[_Crossing]:
    if kind in ("HC2", "HC3"):
        needs_rows(f'`vcovCL` with `type="{kind}"`')
    if cluster is None:
        return [(1, model.n, heteroskedastic(model, "HC0"))]
    found = cluster_sums(model, cluster, caller)
    return [(ways, count, sandwich(model, sums)) for ways, count, sums in found]


@np.errstate(all="ignore")
def _clustered(
    model: HasSandwich, crossings: Iterable[_Crossing], kind: str, adjust: bool
) -> Array:
    """The covariance that allows any correlation within clusters, in one or several ways."""
    total = np.zeros((model.rank, model.rank))
    for ways, count, part in crossings:
        if count < 2:
            raise DataError("`cluster` must have at least two clusters")
        total += (-1) ** (ways + 1) * (count / (count - 1) if adjust else 1.0) * part
    return total * np.divide(model.n - 1, model.df_residual) if kind == "HC1" else total


def vcovCL(
    x: HasSandwich, cluster: Any = None, type: str | None = None, *, cadjust: bool = True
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
    model = require(x, HasSandwich, "vcovCL")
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
