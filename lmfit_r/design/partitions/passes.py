"""A pass over a Dask DataFrame: a task for each partition, and their results merged in a tree."""

import uuid
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, held_warnings, listed
from lmfit_r.base.options import settings, using_settings
from lmfit_r.base.progress import Progress
from lmfit_r.language.scope import column_of

T = TypeVar("T")

_FAN_IN = 8


class _Opaque:
    """A function that Dask needn't pickle and hash in order to name its tasks.

    It runs under the options of the code that made it, which a worker would otherwise lack.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function, self.token = function, uuid.uuid4().hex
        self.settings = settings()

    def __dask_tokenize__(self) -> str:
        return self.token

    def __call__(self, *arguments: Any) -> Any:
        with using_settings(self.settings):
            return self.function(*arguments)


def projected(source: Any, names: Sequence[str]) -> Any:
    """Only these columns, so that Dask reads no others."""
    from dask.base import get_scheduler

    # Asking for the scheduler imports `distributed`. Dask's Arrow reader would otherwise be the
    # first to ask, inside a temporary configuration whose end wipes out distributed's own.
    get_scheduler()
    return source[[column for column in source.columns if str(column) in names]]


def rows_of(table: pd.DataFrame, names: Sequence[str], places: Array | None = None) -> pd.DataFrame:
    """Some rows of some columns, which may be levels of the index; or all, without their labels."""
    columns = {name: own for name in names if (own := column_of(table, name)) is not None}
    if places is not None:
        columns = {name: own.take(places) for name, own in columns.items()}
    plain = {name: own.reset_index(drop=True) for name, own in columns.items()}
    rows = pd.DataFrame(plain, copy=False)
    return rows if places is None else rows.set_axis(table.index.take(places))


def stacked(tables: Sequence[pd.DataFrame], ignore_index: bool = False) -> pd.DataFrame:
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
    if all(categories.equals(longest) for categories in partitions):
        return longest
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
    places = every.get_indexer(some)
    return bool((places >= 0).all() and (np.diff(places) > 0).all())


def _computed(leaves: list[Any], total: Any, title: str) -> Any:
    from dask.base import get_scheduler
    from dask.callbacks import Callback

    client = getattr(get_scheduler(), "__self__", None)
    with Progress(title, len(leaves)) as progress:
        if client is None:
            keys = {leaf.key for leaf in leaves}
            watcher = Callback(posttask=lambda key, *_: progress.advance(key in keys))
            # Passed by name, since a callback that is entered would watch other threads too.
            return total.compute(callbacks=[*Callback.active, watcher._callback])
        from distributed import as_completed

        *futures, result = client.compute([*leaves, total])
        arrivals = as_completed(futures, loop=client.loop)
        del futures  # So that the workers can forget each part once it is merged.
        try:
            for arrival in arrivals:
                if arrival.status == "error":
                    arrival.result()
                progress.advance()
            return result.result()
        finally:  # After an error or Ctrl-C the workers would otherwise go on to the end.
            for future in [result, *arrivals.futures]:
                future.release()


def reduced(
    source: Any, task: Callable[[pd.DataFrame], T | None], merge: Callable[[list[T]], T], title: str
) -> T | None:
    """The tasks' results, merged in the partitions' order. None stands for nothing to merge."""
    from dask.delayed import delayed

    def boxed(partition: pd.DataFrame) -> pd.Series:
        # Each pass would repeat the warnings. A task that wants them holds them itself.
        with held_warnings(), np.errstate(all="ignore"):
            return pd.Series(np.array([_Box(task(partition))]))

    def merged(*parts: Any) -> _Box:
        boxes = (part if isinstance(part, _Box) else part.iat[0] for part in parts)
        found = [box.content for box in boxes if box.content is not None]
        with held_warnings(), np.errstate(all="ignore"):
            return _Box(merge(found) if len(found) > 1 else next(iter(found), None))

    # By `map_partitions`, which Dask fuses with the reading: no partition is ever stored or sent.
    results = lazily(source, boxed, pd.Series(dtype=object))
    level = leaves = results.to_delayed()
    step = delayed(_Opaque(merged), name="merge", pure=False)
    while level is leaves or len(level) > 1:
        level = [step(*level[at : at + _FAN_IN]) for at in range(0, len(level), _FAN_IN)]
    return _computed(leaves, level[0], title).content


class _Box:
    """A result that neither pandas nor Dask looks into."""

    def __init__(self, content: Any) -> None:
        self.content = content


def lazily(source: Any, task: Callable[[pd.DataFrame], Any], like: pd.Series | pd.DataFrame) -> Any:
    """A Dask collection of each partition's result, which is of the same kind as `like`."""
    like = like.set_axis(source._meta.index[:0])
    return source.map_partitions(_Opaque(task), meta=like, enforce_metadata=False)
