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
from lmfit_r.language.tree import Node
from lmfit_r.values.matching import is_unlabelled, just_counts
from lmfit_r.values.positions import Positions
from lmfit_r.values.vectors import Factor, Logical, Matrix, Value, array_of, length

SUBSET = "(subset)"
_MOST_SHOWN = 8


def _sliced(subset: slice, rows: pd.Index) -> Array:
    parts = (subset.start, subset.stop, subset.step)
    if not all(isinstance(part, Integral | None) for part in parts) or subset.step == 0:
        raise DataError("a slice in `subset` takes positions; for labels pass `d.loc[a:b].index`")
    return np.arange(len(rows))[subset]


def _labelled(subset: pd.Index, rows: pd.Index) -> Array:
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


def _in_r(numbers: Array, words: Node | None) -> str:
    """Row numbers as R code: the caller's own name for them, or else the numbers."""
    if words is not None and _variable_of(words):
        return deparse(words)
    if len(numbers) > 2 and np.all(np.diff(np.abs(numbers)) == 1):
        run = f"{abs(numbers[0]):.0f}:{abs(numbers[-1]):.0f}"
        return f"-({run})" if numbers[0] < 0 else run
    if len(numbers) > _MOST_SHOWN:
        return "rows"
    written = ", ".join(f"{number:.15g}" for number in numbers)
    return written if len(numbers) == 1 else f"c({written})"


def _bare_numbers(value: Value, rows: pd.Index, words: Node | None) -> DataError:
    numbers = array_of(value).ravel()
    if len(numbers) == len(rows) > 2 and np.isin(numbers, (0, 1)).all():
        return DataError("`subset` holds 0s and 1s, not TRUE and FALSE; for a mask add `== 1`")
    name = _variable_of(words) or "rows"
    python = f"np.isin(np.arange({len(rows)}), {name})"
    if not is_unlabelled(rows):
        python = f"d.index[{name}]"
    if (numbers < 0).any():
        python = f"~{python}" if is_unlabelled(rows) else f"d.index.delete({name})"
    return DataError(
        "`subset` can't take bare numbers, since R counts rows from 1 (and drops the negative "
        "ones) while Python counts from 0. For R's meaning write "
        f'`subset="{_in_r(numbers, words)}"`. For Python\'s, pass a boolean mask, or '
        f"`subset={python}` to {'drop' if (numbers < 0).any() else 'keep'} the positions `{name}`"
    )


def _admit(subset: Any, rows: pd.Index, scope: Scope, words: Node | None) -> None:
    """Remember a mask, labels or a slice of `rows` as an R subscript named `SUBSET`."""
    if isinstance(subset, slice):
        scope.memory.inputs[SUBSET] = _sliced(subset, rows) + 1.0
        return
    if isinstance(subset, pd.Index) and subset.dtype.kind != "b":
        scope.memory.inputs[SUBSET] = _labelled(subset, rows) + 1.0
        return
    value = scope.admit(SUBSET, subset)
    if isinstance(value, Logical):
        if length(value) != len(rows):
            raise DataError(f"`subset` has {length(value):,} values for {len(rows):,} rows")
    elif isinstance(value, np.ndarray | Matrix):  # `np.where` gives a matrix of one row.
        if array_of(value).size and not isinstance(subset, Positions):
            raise _bare_numbers(value, rows, words)
    elif not isinstance(value, Factor) or value.of_numbers:
        raise DataError(
            "`subset` must be an R expression in a string, a boolean mask, a slice, "
            "or a pandas Index of row labels"
        )


def _check_not_labels(subset: Node, scope: Scope) -> None:
    """Refuse `subset="-test"` where `test` holds row labels that R would read as row numbers."""
    name, rows = _variable_of(subset), scope.memory.index
    if name is None or rows is None or name in scope.columns():
        return
    labels = scope.outside.get(name)
    numeric = isinstance(labels, pd.Index) and labels.dtype.kind in "iu"
    if numeric and not (just_counts(rows) and rows[0] == 1 and not is_unlabelled(rows)):
        raise DataError(
            f"`{name}` is an Index of row labels, but in a string numbers count rows from 1. "
            f"Pass `subset={name}` to keep those labels, or `subset=d.index.drop({name})` to drop "
            f"them; if they are R's row numbers, make `{name}` a list"
        )


def subset_node(
    given: Any, rows: Callable[[], pd.Index], scope: Scope, words: Node | None = None
) -> Node | None:
    """A `subset` argument as an R expression. Only one that isn't text asks for the `rows`."""
    if given is None:
        return None
    if isinstance(given, str):
        _check_not_labels(node := parse(given), scope)
        return node
    _admit(given, rows(), scope, words)
    return Node("name", SUBSET)
