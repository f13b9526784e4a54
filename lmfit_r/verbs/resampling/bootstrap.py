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
from lmfit_r.verbs.resampling.calls import echo_call
from lmfit_r.verbs.resampling.resamples import Resamples, repeat_count
from lmfit_r.verbs.resampling.results import Bootstrap, compute_replicates
from lmfit_r.verbs.resampling.statistic import ObservedStatistic, Statistic

_ENOUGH_TO_VARY = 20
_NOT_PROVIDED = ("stype", "weights", "simple", "parallel", "ncpus", "cl")


def _rows_by_stratum(strata: Any, data: Any, rows: int) -> list[Array]:
    """The positions of the rows in each stratum."""
    if strata is None:
        return [np.arange(rows)]
    value = to_value(strata, "strata")
    codes = np.empty(0, int) if value is None else as_factor(value).codes
    if len(codes) != rows or codes.min() < 0:
        raise DataError(f"`strata` must have a value for each of the {rows:,} rows")
    labelled = {"data": labels_of(data), "strata": labels_of(strata)}
    # This refuses strata whose labels show them to be in another order than the data.
    common_labels([(name, labels) for name, labels in labelled.items() if labels is not None], rows)
    return rows_by_cell(codes[None])


def _run_bootstrap(
    statistic: Callable[[Any], Any],
    observed_input: Any,
    inputs: Iterable[Any],
    count: int,
    call: Node,
    resamples: Resamples | None,
    sim: str,
) -> Bootstrap:
    """Compute a statistic of the observed data, and then of each of `count` resampled inputs."""
    original = ObservedStatistic(statistic(observed_input))

    def numbers(resample: Any) -> Array:
        return original.match(statistic(resample))

    values = compute_replicates(numbers, inputs, count, len(original.values))
    if count >= _ENOUGH_TO_VARY and (values == original.values).all():
        warn("every replicate equals the original; does the statistic use its resample?")
    return Bootstrap(
        original.values, values, call, resamples, names=original.names, sim=sim, statistic=numbers
    )


def _as_rows(data: Any) -> Any:
    """The data as an array or a pandas object, whose rows can be picked by their positions."""
    if isinstance(data, list | tuple | range):
        data = np.array(data)
    elif isinstance(data, dict):
        if not any(map(np.ndim, data.values())):
            raise DataError("a dict given as `data` must hold columns, not single values")
        data = pd.DataFrame(data)
    if not np.shape(data) or not len(data):
        raise DataError("`data` must be a table, a matrix or a vector, with some rows")
    return data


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
    caller = Caller(boot)
    count = repeat_count("R", R)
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
    call = echo_call("boot", given, caller)
    if ran_gen is not None:
        function = Statistic(statistic, arguments, data)
        simulated = (ran_gen(copy(data), mle) for _ in range(count))
        return _run_bootstrap(function.of_data, data, simulated, count, call, None, kind)

    data = _as_rows(data)
    rows_by_stratum = _rows_by_stratum(strata, data, len(data))
    resamples, batches = Resamples.draw(count, rows_by_stratum, permuted=kind == "permutation")
    function = Statistic(statistic, arguments, data)
    function.check_picks_by_position()
    all_rows = np.arange(len(data))
    resampled_rows = chain.from_iterable(batches)
    return _run_bootstrap(function.of_rows, all_rows, resampled_rows, count, call, resamples, kind)
