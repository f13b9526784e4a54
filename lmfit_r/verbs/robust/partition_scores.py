"""The sums of scores by cluster, for a fit in partitions, in one more pass."""

from collections.abc import Mapping
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError
from lmfit_r.core.abilities import HasSandwich
from lmfit_r.core.partitioned import InPartitions
from lmfit_r.design.frame import Frame
from lmfit_r.design.partitions.learning import learn_recipe
from lmfit_r.design.partitions.recipe import PartitionEvaluator, Recipe
from lmfit_r.language.parse import parse_formula
from lmfit_r.language.terms import expand
from lmfit_r.values.crossing import occurring_cells
from lmfit_r.values.dask_rows import needs_rows
from lmfit_r.values.long_integers import exact_of
from lmfit_r.values.vectors import Factor, Value, array_of, missing, take
from lmfit_r.verbs.robust.heteroskedastic import scores_of


def _cluster_keys(variable: Value) -> Array | pd.Categorical:
    """Values that name each row's cluster in the same way in every partition."""
    if isinstance(variable, Factor):
        levels = pd.Index(list(variable.levels), dtype=object)
        return pd.Categorical.from_codes(variable.codes, levels)
    long_integers = exact_of(variable)
    return array_of(variable) if long_integers is None else long_integers.astype(object)


def _sums_by_cluster(fit: HasSandwich, variables: list[Value], scores: Array) -> pd.DataFrame:
    """A row for each cluster of one partition: the sums of its scores, and last of its weights."""
    keys = [_cluster_keys(variable) for variable in variables]
    codes = occurring_cells([pd.factorize(key)[0] for key in keys])
    clusters = codes.max() + 1
    example_rows = np.zeros(clusters, np.intp)
    example_rows[codes] = np.arange(len(codes))
    index = pd.MultiIndex.from_arrays([np.asarray(key[example_rows]) for key in keys])
    score_sums = fit.kept_matrix.group_sums(codes, clusters, scores)
    weight_sums = np.bincount(codes, fit.case_weights)
    return pd.DataFrame(np.column_stack([score_sums, weight_sums]), index)


def _add_partitions(partitions: list[list[pd.DataFrame]]) -> list[pd.DataFrame]:
    """For each crossing, add up the sums of the clusters that several partitions share."""
    totals = []
    for tables in zip(*partitions):
        stacked = pd.concat(tables)
        totals.append(stacked.groupby(level=list(range(stacked.index.nlevels)), sort=False).sum())
    return totals


def _read_groupings(recipe: Recipe, frame: Frame, table: pd.DataFrame) -> dict[str, Value]:
    """The variables that name the clusters, on the fitted rows of one partition."""
    evaluator = PartitionEvaluator(recipe, table)
    groupings = {}
    for label in recipe.nodes:
        variable = evaluator.variable(label)
        if frame.rows.positions is not None:
            variable = take(variable, frame.rows.positions)
        gaps = missing(variable)
        if gaps.any():
            raise DataError(f"`{label}` is missing in {frame.rows.name(gaps)}")
        groupings[label] = variable
    return groupings


def cluster_sums(
    model: InPartitions, cluster: Any, caller: Mapping[str, Any]
) -> list[tuple[int, int, Array]]:
    """For each crossing of the groupings: how many it crosses, its clusters, and their sums."""
    if not isinstance(cluster, str):
        needs_rows('a `cluster` that is not a formula, such as "~ firm",')
    nodes = expand(parse_formula(cluster if "~" in cluster else f"~{cluster}")).variables
    if not nodes:
        raise DataError("`cluster` names no variable")
    partitions = model.frame.partitions
    view_fit = model.viewer  # The tasks take this with them, and not the whole model.
    recipe = learn_recipe(partitions.source, nodes, (), model.frame.scope(caller))
    crossings = [
        labels for size in range(1, len(nodes) + 1) for labels in combinations(nodes, size)
    ]

    def sum_partition(frame: Frame, table: pd.DataFrame) -> list[pd.DataFrame]:
        groupings = _read_groupings(recipe, frame, table)
        fit = view_fit(frame)
        scores = scores_of(fit)
        return [
            _sums_by_cluster(fit, [groupings[label] for label in labels], scores)
            for labels in crossings
        ]

    totals = partitions.map_reduce_with(
        recipe.column_names(), sum_partition, _add_partitions, "Clustering"
    )
    results = []
    for labels, table in zip(crossings, totals):
        sums = table.to_numpy()
        clusters_with_weight = int(np.count_nonzero(sums[:, -1]))
        results.append((len(labels), clusters_with_weight, sums[:, :-1]))
    return results
