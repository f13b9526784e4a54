"""Python's ways of picking rows, put in R's. Bare numbers are not among them.

R counts rows from 1 and drops the negative ones; Python counts from 0 and from the end. A mask, an
Index of labels, a slice and a resample's `Positions` can each mean only one thing.
"""

from collections.abc import Callable
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, listed
from lmfit_r.language.deparse import deparse
from lmfit_r.language.parse import parse
from lmfit_r.language.scope import Scope
from lmfit_r.language.subscripts import ways_to_pick
from lmfit_r.language.tree import Node
from lmfit_r.values.matching import is_unlabelled
from lmfit_r.values.positions import Positions, counts_from_one
from lmfit_r.values.vectors import Factor, Logical, Matrix, Value, array_of, length

SUBSET = "(subset)"
_MOST_SHOWN = 8


def _positions_of_slice(subset: slice, rows: pd.Index) -> Array:
    parts = (subset.start, subset.stop, subset.step)
    if not all(isinstance(part, Integral | None) for part in parts) or subset.step == 0:
        raise DataError("a slice in `subset` takes positions; for labels pass `d.loc[a:b].index`")
    return np.arange(len(rows))[subset]


def _positions_of_labels(subset: pd.Index, rows: pd.Index) -> Array:
    if is_unlabelled(rows):
        raise DataError(
            "`subset` is an Index of row labels, but the data have none; pass a boolean mask, or "
            'R\'s row numbers in a string, such as `subset="1:25"`'
        )
    if not rows.is_unique:
        raise DataError("the data's row labels repeat, so `subset` must be a mask or a slice")
    places = rows.get_indexer(subset)
    if (places < 0).any():
        raise DataError(
            f"`subset` has labels that the data lack: {listed(subset[places < 0].unique())}. "
            "To leave rows out, pass `d.index.drop(labels)`"
        )
    return places


def _variable_of(node: Node | None) -> str | None:
    """The name in `rows` or `-rows`."""
    while node is not None and node.kind in ("unary", "paren"):
        node = node.args[0]
    return node.value if node is not None and node.kind == "name" else None


def _typed_in_r(numbers: Array) -> str | None:
    """Row numbers as R code, if that is short."""
    if len(numbers) > 2 and np.all(np.diff(np.abs(numbers)) == 1):
        run = f"{abs(numbers[0]):.0f}:{abs(numbers[-1]):.0f}"
        return f"-({run})" if numbers[0] < 0 else run
    if len(numbers) > _MOST_SHOWN:
        return None
    written = ", ".join(f"{number:.15g}" for number in numbers)
    return written if len(numbers) == 1 else f"c({written})"


def _bare_numbers(subset: object, value: Value, rows: pd.Index, words: Node | None) -> DataError:
    """The refusal of numbers as a `subset`, with the way to say each thing that they may mean."""
    numbers = array_of(value).ravel()
    if len(numbers) == len(rows) > 2 and np.isin(numbers, (0, 1)).all():
        return DataError("`subset` holds 0s and 1s, not TRUE and FALSE; for a mask add `== 1`")
    reason = (
        "`subset` can't take bare numbers, since R counts rows from 1 (and drops the negative "
        "ones) while Python counts from 0"
    )
    name = _variable_of(words)
    if name is not None and words is not None and counts_from_one(subset):
        return DataError(f'{reason}. These are R\'s, so write `subset="{deparse(words)}"`')
    ways = ways_to_pick(name or "rows", rows, drop=bool((numbers < 0).any()))
    typed = _typed_in_r(numbers)
    if name is None and typed is not None and numbers.all():
        ways = f'For R\'s meaning write `subset="{typed}"`. {ways}'
    return DataError(f"{reason}. {ways}")


def _admit(subset: Any, rows: pd.Index, scope: Scope, words: Node | None) -> None:
    """Remember a mask, labels or a slice of `rows` as an R subscript named `SUBSET`."""
    if isinstance(subset, slice):
        scope.memory.inputs[SUBSET] = _positions_of_slice(subset, rows) + 1.0
        return
    if isinstance(subset, pd.Index) and subset.dtype.kind != "b":
        scope.memory.inputs[SUBSET] = _positions_of_labels(subset, rows) + 1.0
        return
    value = scope.admit(SUBSET, subset)
    if isinstance(value, Logical):
        if length(value) != len(rows):
            raise DataError(f"`subset` has {length(value):,} values for {len(rows):,} rows")
    elif isinstance(value, np.ndarray | Matrix):  # `np.where` gives a matrix of one row.
        if array_of(value).size and not isinstance(subset, Positions):
            raise _bare_numbers(subset, value, rows, words)
    elif not isinstance(value, Factor) or value.of_numbers:
        raise DataError(
            "`subset` must be an R expression in a string, a boolean mask, a slice, "
            "or a pandas Index of row labels"
        )


def subset_node(
    given: Any, rows: Callable[[], pd.Index], scope: Scope, words: Node | None = None
) -> Node | None:
    """A `subset` argument as an R expression. Only one that isn't text asks for the `rows`."""
    if given is None:
        return None
    if isinstance(given, str):
        return parse(given)
    _admit(given, rows(), scope, words)
    scope.memory.from_python.discard(SUBSET)
    return Node("name", SUBSET)
