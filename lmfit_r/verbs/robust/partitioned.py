"""The sums of scores by cluster, for a fit in partitions, in one more pass."""

from collections.abc import Mapping
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError
from lmfit_r.core.partitioned import InPartitions
from lmfit_r.design.frame import Frame
from lmfit_r.design.partitions.learning import learn_recipe
from lmfit_r.design.partitions.recipe import PartitionEvaluator
from lmfit_r.language.parse import parse_formula
from lmfit_r.language.terms import expand
from lmfit_r.values.crossing import occurring_cells
from lmfit_r.values.long_integers import exact_of
from lmfit_r.values.partitioned import needs_rows
from lmfit_r.values.vectors import Factor, Value, array_of, missing, take
from lmfit_r.verbs.robust.heteroskedastic import scores_of


def _keys(value: Value) -> Any:
    """What names each row's cluster in every partition."""
    if isinstance(value, Factor):
        return pd.Categorical.from_codes(value.codes, pd.Index(list(value.levels), dtype=object))
    exact = exact_of(value)
    return array_of(value) if exact is None else exact.astype(object)


def _by_cluster(fit: Any, values: list[Value], scores: Array) -> pd.DataFrame:
    """The sum of the scores in each cluster, and in the last column that of the weights."""
    keys = [_keys(value) for value in values]
    codes = occurring_cells([pd.factorize(own)[0] for own in keys])
    rows = np.zeros(codes.max() + 1, np.intp)
    rows[codes] = np.arange(len(codes))
    sums = fit.kept_matrix.group_sums(codes, len(rows), scores)
    index = pd.MultiIndex.from_arrays([np.asarray(own[rows]) for own in keys])
    return pd.DataFrame(np.column_stack([sums, np.bincount(codes, fit.case_weights)]), index)


def _merged(parts: list[list[pd.DataFrame]]) -> list[pd.DataFrame]:
    tables = [pd.concat(same) for same in zip(*parts)]
    return [own.groupby(level=list(range(own.index.nlevels)), sort=False).sum() for own in tables]


def cluster_sums(
    model: InPartitions, cluster: Any, caller: Mapping[str, Any]
) -> list[tuple[int, int, Array]]:
    """For each crossing of the groupings: how many it crosses, its clusters, and their sums."""
    if not isinstance(cluster, str):
        needs_rows('a `cluster` that is not a formula, such as "~ firm",')
    nodes = expand(parse_formula(cluster if "~" in cluster else f"~{cluster}")).variables
    if not nodes:
        raise DataError("`cluster` names no variable")
    partitions, viewer = model.frame.partitions, model.viewer
    recipe = learn_recipe(partitions.source, nodes, (), model.frame.scope(caller))
    ways = [own for size in range(1, len(nodes) + 1) for own in combinations(nodes, size)]

    def task(frame: Frame, table: pd.DataFrame) -> list[pd.DataFrame]:
        reader, places, values = PartitionEvaluator(recipe, table), frame.rows.positions, {}
        for label in recipe.nodes:
            value = reader.variable(label)
            values[label] = value if places is None else take(value, places)
            if (absent := missing(values[label])).any():
                raise DataError(f"`{label}` is missing in {frame.rows.name(absent)}")
        fit = viewer(frame)
        own = scores_of(fit)
        return [_by_cluster(fit, [values[label] for label in way], own) for way in ways]

    sums = partitions.map_reduce_with(recipe.column_names(), task, _merged, "Clustering")
    tables = [table.to_numpy() for table in sums]
    return [
        (len(x), int(np.count_nonzero(own[:, -1])), own[:, :-1]) for x, own in zip(ways, tables)
    ]
