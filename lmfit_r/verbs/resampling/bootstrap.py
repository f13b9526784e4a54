"""`boot`: the bootstrap of any statistic."""

from collections.abc import Callable, Iterable
from copy import copy
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.arguments import choose
from lmfit_r.base.arrays import Array, rows_by_cell
from lmfit_r.base.errors import DataError, LmfitError, warn
from lmfit_r.core.caller import Caller
from lmfit_r.language.tree import Node
from lmfit_r.values.convert import to_value
from lmfit_r.values.matching import common_labels, labels_of
from lmfit_r.values.vectors import as_factor
from lmfit_r.verbs.resampling.calls import echoed
from lmfit_r.verbs.resampling.resamples import Resamples, repeat_count
from lmfit_r.verbs.resampling.results import Bootstrap, replicates
from lmfit_r.verbs.resampling.statistic import Original, Statistic

_ENOUGH_TO_VARY = 20
_NOT_PROVIDED = ("stype", "weights", "simple", "parallel", "ncpus", "cl")


def _strata(strata: Any, data: Any, rows: int) -> list[Array]:
    if strata is None:
        return [np.arange(rows)]
    value = to_value(strata, "strata")
    codes = np.empty(0, int) if value is None else as_factor(value).codes
    if len(codes) != rows or codes.min() < 0:
        raise DataError(f"`strata` must have a value for each of the {rows:,} rows")
    labelled = {"data": labels_of(data), "strata": labels_of(strata)}
    common_labels([(name, own) for name, own in labelled.items() if own is not None], rows)
    return rows_by_cell(codes[None])


def _replicated(
    statistic: Callable[[Any], Any],
    whole: Any,
    inputs: Iterable[Any],
    count: int,
    words: Node,
    resamples: Resamples | None,
    sim: str,
) -> Bootstrap:
    """A statistic of the `whole` data, and then of each of `count` inputs."""
    original = Original(statistic(whole))

    def numbers(own: Any) -> Array:
        return original.like(statistic(own))

    values = replicates(numbers, inputs, count, len(original.values))
    if count >= _ENOUGH_TO_VARY and (values == original.values).all():
        warn("every replicate equals the original; does the statistic use its resample?")
    return Bootstrap(
        original.values, values, words, resamples, names=original.names, sim=sim, statistic=numbers
    )


def boot(
    data: Any,
    statistic: Callable[..., Any],
    R: int,
    sim: str = "ordinary",
    *,
    strata: Any = None,
    ran_gen: Callable[[Any, Any], Any] | None = None,
    mle: Any = None,
    **arguments: Any,
) -> Bootstrap:
    """Bootstrap any statistic. After `set_seed`, the resamples are those of R's boot package.

    Args:
        data: A table, a matrix or a vector.
        statistic: A function of the data and of the resample's row positions, which count from 0,
            as in `lambda d, i: d.iloc[i].x.mean()`. It returns a number, or several in a vector,
            a list or a dict. Each call gets its own copy of the data. The positions also serve as
            a fit's `subset`, and in a string of R they pick the same rows.
        R: The number of resamples.
        sim: "ordinary", "permutation", or "parametric", whose statistic takes only the data.
        strata: A vector of groups to resample within.
        ran_gen: For "parametric", a function of the data and `mle` that makes new data.
        mle: What `ran_gen` is given.
        arguments: More arguments for `statistic`.

    Returns:
        The replicates `t` and the original `t0`, for `boot_ci`, `summary`, `confint`, `vcov`,
        `tidy` and `plot`.

    Example:
        >>> set_seed(1)
        >>> boot(data("cars").dist, lambda d, i: d.iloc[i].mean(), R=999).t0
        [1] 42.98
    """
    caller, count = Caller(boot), repeat_count("R", R)
    kind = choose("sim", sim, ("ordinary", "permutation", "parametric"))
    if not callable(statistic):
        raise LmfitError("`statistic` must be a function, such as `lambda d, i: d.iloc[i].mean()`")
    if (kind == "parametric") != callable(ran_gen) or (ran_gen and strata is not None):
        raise LmfitError('`ran_gen` and `sim="parametric"` go together, and without `strata`')
    if unknown := [name for name in _NOT_PROVIDED if name in arguments]:
        raise LmfitError(
            f"R's `{unknown[0]}` is not provided; if it is meant for the statistic, rename it"
        )
    given = {"data": data, "statistic": statistic, "R": R, "sim": sim, "strata": strata}
    given |= {"ran_gen": ran_gen, "mle": mle, **arguments}
    if sim == "ordinary" and "sim" not in caller.written:
        del given["sim"]
    words = echoed("boot", given, caller)
    if ran_gen is not None:
        own = Statistic(statistic, arguments, data)
        made = (ran_gen(copy(data), mle) for _ in range(count))
        return _replicated(own.of_data, data, made, count, words, None, kind)
    data = np.array(data) if isinstance(data, list | tuple | range) else data
    data = pd.DataFrame(data) if isinstance(data, dict) else data
    if not np.shape(data) or not len(data):
        raise DataError("`data` must be a table, a matrix or a vector, with some rows")
    rows_by_stratum = _strata(strata, data, len(data))
    resamples, batches = Resamples.draw(count, rows_by_stratum, kind == "permutation")
    rows, own = chain.from_iterable(batches), Statistic(statistic, arguments, data)
    own.check_picks_by_position()
    return _replicated(own.of_rows, np.arange(len(data)), rows, count, words, resamples, kind)
