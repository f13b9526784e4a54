"""A pass over a Dask DataFrame: a task for each partition, and their results merged in a tree."""

import uuid
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias, TypeVar

import numpy as np
import pandas as pd

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, held_warnings, listed
from lmfit_r.base.options import settings, using_settings
from lmfit_r.base.progress import Progress
from lmfit_r.language.scope import column_of

T = TypeVar("T")
DaskFrame: TypeAlias = Any  # Dask is an extra, so its class can't be named.

_MERGED_AT_ONCE = 8


class _Box:
    """A result that neither pandas nor Dask looks into."""

    def __init__(self, content: Any) -> None:
        self.content = content


class _WorkerTask:
    """A function that Dask needn't pickle and hash in order to name its tasks.

    It runs under the options of the code that made it, which a worker would otherwise lack.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        self.token = uuid.uuid4().hex
        self.settings = settings()

    def __dask_tokenize__(self) -> str:
        return self.token

    def __call__(self, *arguments: Any) -> Any:
        with using_settings(self.settings):
            return self.function(*arguments)


def select_columns(source: DaskFrame, names: Sequence[str]) -> DaskFrame:
    """Only these columns, so that Dask reads no others."""
    from dask.base import get_scheduler

    # Asking for the scheduler imports `distributed`. Dask's Arrow reader would otherwise be the
    # first to ask, inside a temporary configuration whose end wipes out distributed's own.
    get_scheduler()
    return source[[column for column in source.columns if str(column) in names]]


def rows_of(
    table: pd.DataFrame, names: Sequence[str], positions: Array | None = None
) -> pd.DataFrame:
    """Some rows of some columns, which may be levels of the index.

    Without `positions` it gives all the rows, and leaves out their labels.
    """
    columns = {}
    for name in names:
        column = column_of(table, name)
        if column is not None:
            if positions is not None:
                column = column.take(positions)
            columns[name] = column.reset_index(drop=True)
    rows = pd.DataFrame(columns, copy=False)
    return rows if positions is None else rows.set_axis(table.index.take(positions))


def stack_tables(tables: Sequence[pd.DataFrame], ignore_index: bool = False) -> pd.DataFrame:
    """Tables end to end, with their categories pooled."""
    from dask.dataframe.dispatch import concat

    try:
        whole = concat(list(tables), uniform=True, ignore_index=ignore_index)
    except TypeError as error:
        names = [f"`{name}`" for name in tables[0].select_dtypes("category")]
        if not names:
            raise
        raise DataError(
            f"the partitions disagree on the type of the categories of {listed(names)}, as when "
            'one has only gaps or only numbers. Read text as "string", not as "category"'
        ) from error
    for name, dtype in whole.dtypes.items():
        if isinstance(dtype, pd.CategoricalDtype):
            order = _pooled_categories(str(name), [table[name].cat.categories for table in tables])
            if not order.equals(dtype.categories):
                whole[name] = whole[name].cat.set_categories(order)
    return whole


def _pooled_categories(name: str, partitions: list[pd.Index]) -> pd.Index:
    """The categories of a column, in an order that doesn't depend on how its rows are split.

    Dask lists them as it meets them, which would make the first partition choose the baseline.
    """
    longest = max(partitions, key=len)
    if all(_is_in_order(categories, longest) for categories in partitions):
        return longest
    # pandas sorts the categories that it finds by itself, and would do so for the whole column.
    if all(categories.is_monotonic_increasing for categories in partitions):
        return longest.append(partitions).unique().sort_values()
    raise DataError(
        f"the partitions disagree on the order of the categories of `{name}`. State the order, "
        'with `.astype(pd.CategoricalDtype([...]))`, or have them sorted, with `.astype("string")`'
    )


def _is_in_order(some: pd.Index, every: pd.Index) -> bool:
    """Whether some categories are all among others, and in the same order."""
    if some.equals(every):
        return True
    places = every.get_indexer(some)
    return bool((places >= 0).all() and (np.diff(places) > 0).all())


def _compute_locally(total: Any, leaves: list[Any], progress: Progress) -> _Box:
    from dask.callbacks import Callback

    leaf_keys = {leaf.key for leaf in leaves}

    def count_leaf(key: object, *details: object) -> None:
        if key in leaf_keys:
            progress.advance()

    # It is passed by name, since a callback that is entered would watch other threads too.
    return total.compute(callbacks=[*Callback.active, Callback(posttask=count_leaf)._callback])


def _compute_on_cluster(client: Any, total: Any, leaves: list[Any], progress: Progress) -> _Box:
    from distributed import as_completed

    *leaf_futures, total_future = client.compute([*leaves, total])
    arrivals = as_completed(leaf_futures, loop=client.loop)
    del leaf_futures  # So that the workers can forget each part once it is merged.
    try:
        for arrival in arrivals:
            if arrival.status == "error":
                arrival.result()  # This raises the worker's error.
            progress.advance()
        return total_future.result()
    finally:  # After an error or Ctrl-C the workers would otherwise go on to the end.
        for future in [total_future, *arrivals.futures]:
            future.release()


def map_reduce(
    source: DaskFrame,
    task: Callable[[pd.DataFrame], T | None],
    merge: Callable[[list[T]], T],
    title: str,
) -> T | None:
    """The task's results for all the partitions, merged in their order.

    A task returns None if it has nothing to merge. `title` is for the progress bar.
    """
    from dask.base import get_scheduler
    from dask.delayed import delayed

    def boxed_task(partition: pd.DataFrame) -> pd.Series:
        # Each pass would repeat the warnings. A task that wants them holds them itself.
        with held_warnings(), np.errstate(all="ignore"):
            return pd.Series(np.array([_Box(task(partition))]))

    def boxed_merge(*parts: _Box | pd.Series) -> _Box:
        boxes: list[Any] = [part if isinstance(part, _Box) else part.iat[0] for part in parts]
        results = [box.content for box in boxes if box.content is not None]
        if len(results) < 2:
            return _Box(results[0] if results else None)
        with held_warnings(), np.errstate(all="ignore"):
            return _Box(merge(results))

    # Dask fuses `map_partitions` with the reading, so no partition is ever stored or sent.
    leaves = map_lazily(source, boxed_task, pd.Series(dtype=object)).to_delayed()
    merge_later = delayed(_WorkerTask(boxed_merge), name="merge", pure=False)

    def merge_in_groups(parts: list[Any]) -> list[Any]:
        starts = range(0, len(parts), _MERGED_AT_ONCE)
        return [merge_later(*parts[start : start + _MERGED_AT_ONCE]) for start in starts]

    merged = merge_in_groups(leaves)
    while len(merged) > 1:
        merged = merge_in_groups(merged)
    # With a cluster, the scheduler is a method of its client.
    client = getattr(get_scheduler(), "__self__", None)
    with Progress(title, len(leaves)) as progress:
        if client is None:
            return _compute_locally(merged[0], leaves, progress).content
        return _compute_on_cluster(client, merged[0], leaves, progress).content


def map_lazily(
    source: DaskFrame, task: Callable[[pd.DataFrame], Any], like: pd.Series | pd.DataFrame
) -> Any:
    """A Dask collection of each partition's result, which is of the same kind as `like`."""
    like = like.set_axis(source._meta.index[:0])
    return source.map_partitions(_WorkerTask(task), meta=like, enforce_metadata=False)
