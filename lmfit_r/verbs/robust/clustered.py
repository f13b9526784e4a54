"""`vcovCL`: the sandwich that allows correlation within clusters."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd

from lmfit_r.base import limits
from lmfit_r.base.arguments import choose
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, ModelError
from lmfit_r.base.labelled import Labelled
from lmfit_r.core.abilities import HasIndependentRows, HasSandwich, require
from lmfit_r.core.caller import Caller
from lmfit_r.core.partitioned import InPartitions
from lmfit_r.design.extra_variables import row_values
from lmfit_r.language.parse import parse_formula
from lmfit_r.language.terms import expand
from lmfit_r.results.pandas_types import Table, square, table
from lmfit_r.values.crossing import occurring_cells
from lmfit_r.values.dask_rows import needs_rows
from lmfit_r.values.vectors import array_of
from lmfit_r.verbs.robust.heteroskedastic import (
    orthonormal_columns,
    sandwich,
    scores_of,
    white_covariance,
)
from lmfit_r.verbs.robust.partition_scores import cluster_sums


@dataclass(frozen=True, eq=False)
class Groupings:
    """The one or more ways in which a fit's rows were clustered."""

    names: list[str]
    columns: set[str]  # The columns of the data that they were made from, as far as is known.
    counts: list[int]  # The number of clusters in each.
    codes: list[Array]  # Each row's cluster in each. A fit in partitions has none.


class ClusteredCovariance(Table):
    """A covariance that remembers its clusters, so that a table or a sentence can name them."""

    _metadata: ClassVar[list[str]] = ["_printer", "_groupings"]
    _groupings: Groupings


class _Clustering(NamedTuple):
    """One way to divide the rows into clusters, and the sandwich that it gives."""

    groupings: int  # How many of the user's groupings are crossed to make the clusters.
    clusters: int
    covariance: Array


def _cluster_sandwich(model: HasSandwich, codes: Array, scores: Array) -> Array:
    """The sandwich on each cluster's sum of scores. `codes` numbers each row's cluster."""
    matrix = model.kept_matrix
    clusters = codes.max() + 1
    if not matrix.mostly_zeros or clusters <= matrix.width:
        return sandwich(model, matrix.group_sums(codes, clusters, scores))
    # With many clusters and wide factors, the dense sums would be far larger than the data.
    from scipy import sparse

    rows = len(codes)
    membership = sparse.csc_matrix((scores, codes, np.arange(rows + 1)), (clusters, rows))
    sums = membership.tocsr() @ matrix.sparse()
    bread = model.solution.unscaled_covariance
    return bread @ ((sums.T @ sums) @ bread)


def _adjust_for_leverage(basis: Array, scores: Array, weights: Array, power: float) -> Array:
    """Multiply each cluster's scores by `(I - H)^-power`, where H is its block of the hat matrix.

    The arrays have a first axis of clusters, all of one size, and a second of their rows. As in
    the sandwich package, H is `X (X'WX)^-1 X'W`. It has no greater rank than the model, so its
    power comes from a thin decomposition, and no matrix is rows by rows in size.
    """
    _, singular_values, right_vectors = np.linalg.svd(basis * np.sqrt(weights[..., None]), False)
    if singular_values.max() > 1 - 1e-10:
        raise ModelError('a cluster has a leverage of 1, so use type="HC1" or "HC0"')
    eigenvalues = np.maximum(singular_values**2, 1e-300)
    eigenvectors = basis @ right_vectors.transpose(0, 2, 1)  # Their squared lengths are those.
    components = np.einsum("gnk,gn->gk", eigenvectors, scores * weights)
    inflation = np.expm1(-power * np.log1p(-eigenvalues))  # (1 - eigenvalue)^-power - 1
    return scores + np.einsum("gnk,gk->gn", eigenvectors, components * (inflation / eigenvalues))


def _adjusted_sums(model: HasIndependentRows, codes: Array, scores: Array, kind: str) -> Array:
    """Each cluster's sum of scores, with the correction for leverage of "HC2" or "HC3"."""
    limits.check(
        model.frame.count * model.rank,
        limits.GENERATED_VALUES,
        "the rows by columns are too many for HC2 or HC3",
        'Use type="HC1".',
    )
    power = 0.5 if kind == "HC2" else 1
    basis = orthonormal_columns(model)
    weights = np.ones(len(basis)) if model.working_weights is None else model.working_weights
    by_cluster = np.argsort(codes, kind="stable")
    sizes = np.bincount(codes)
    starts = np.cumsum(sizes) - sizes
    sums = np.empty((len(sizes), model.rank))
    for size in np.unique(sizes):  # The clusters of one size are done together.
        members = by_cluster[starts[sizes == size, None] + np.arange(size)]
        blocks = basis[members]
        adjusted = _adjust_for_leverage(blocks, scores[members], weights[members], power)
        sums[sizes == size] = np.einsum("gnp,gn->gp", blocks, adjusted)
    return sums @ model.solution.triangle


def _clusterings(
    model: HasSandwich, groupings: Sequence[Array], kind: str
) -> Iterator[_Clustering]:
    """The sandwich for each grouping, and for each crossing of two or more."""
    scores = scores_of(model)
    for crossed in range(1, len(groupings) + 1):
        for chosen in combinations(groupings, crossed):
            codes = chosen[0] if crossed == 1 else occurring_cells(chosen)
            clusters = int(np.count_nonzero(np.bincount(codes, model.case_weights)))
            if kind in ("HC2", "HC3") and clusters > 1:
                fit = require(model, HasIndependentRows, f'type="{kind}"')
                covariance = sandwich(model, _adjusted_sums(fit, codes, scores, kind))
                # For these types the sandwich package undoes the factor that `cadjust` applies.
                covariance = covariance * (clusters - 1) / clusters
            else:
                covariance = _cluster_sandwich(model, codes, scores)
            yield _Clustering(crossed, clusters, covariance)


def _clusterings_in_partitions(
    model: InPartitions, cluster: Any, kind: str, caller: Caller
) -> list[_Clustering]:
    if kind in ("HC2", "HC3"):
        needs_rows(f'`vcovCL` with `type="{kind}"`')
    if cluster is None:
        return [_Clustering(1, model.n, white_covariance(model, "HC0"))]
    return [
        _Clustering(crossed, clusters, sandwich(model, sums))
        for crossed, clusters, sums in cluster_sums(model, cluster, caller)
    ]


@np.errstate(all="ignore")
def _multiway_covariance(
    model: HasSandwich, clusterings: Iterable[_Clustering], kind: str, cadjust: bool
) -> Array:
    """Cameron, Gelbach and Miller's sum of the sandwiches, by inclusion and exclusion."""
    total = np.zeros((model.rank, model.rank))
    for groupings, clusters, covariance in clusterings:
        if clusters < 2:
            raise DataError("`cluster` must have at least two clusters")
        if cadjust:
            covariance = covariance * (clusters / (clusters - 1))
        if groupings % 2:
            total += covariance
        else:
            total -= covariance
    if kind == "HC1":
        total *= np.divide(model.n - 1, model.df_residual)
    return total


def _names_and_columns(cluster: Any, count: int) -> tuple[list[str], set[str]]:
    """What to call each of `count` groupings, and the columns of the data that they read."""
    if isinstance(cluster, str):
        variables = expand(parse_formula(cluster if "~" in cluster else f"~{cluster}")).variables
        return list(variables), {name for node in variables.values() for name in node.names()}
    if isinstance(cluster, pd.DataFrame | dict):
        names = [str(name) for name in cluster]
    elif isinstance(cluster, pd.Series) and cluster.name is not None:
        names = [str(cluster.name)]
    else:
        return ["the groups given"] * count, set()
    return names, set(names)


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
    codes: list[Array] = []
    if isinstance(model, InPartitions):
        clusterings = _clusterings_in_partitions(model, cluster, kind, Caller(vcovCL))
    elif cluster is None:
        clusterings = list(_clusterings(model, [np.arange(model.frame.count)], kind))
    else:
        variables = row_values(model.request, model.frame, cluster, "cluster", Caller(vcovCL))
        codes = [pd.factorize(array_of(variable))[0] for variable in variables]
        clusterings = list(_clusterings(model, codes, kind))
    covariance = _multiway_covariance(model, clusterings, kind, cadjust)
    names = model.estimates.kept_names
    if cluster is None:
        return square(names, covariance)
    counts = [clustering.clusters for clustering in clusterings if clustering.groupings == 1]
    result = table(Labelled(names, names, covariance), None, ClusteredCovariance)
    result._groupings = Groupings(*_names_and_columns(cluster, len(counts)), counts, codes)
    return result
