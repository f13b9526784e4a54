"""Numbers that are given for groups or levels, and that may carry their names."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any

import pandas as pd

from lmfit_r.base.errors import DataError, listed
from lmfit_r.values.convert import label_of
from lmfit_r.values.matching import just_counts, labels_of


def spell_labels(labels: Iterable[object]) -> list[str]:
    """Labels as R spells levels. Those of crossed groups are joined by spaces."""
    return [" ".join(map(label_of, x)) if isinstance(x, tuple) else label_of(x) for x in labels]


def in_order(given: Any, names: Iterable[object], argument: str) -> Any:
    """The numbers of a dict or a Series in the order of `names`, if it is labelled by them.

    Anything else is returned as it is, to be paired with the names by position.
    """
    if isinstance(given, Mapping):
        given = pd.Series(dict(given))
    elif not isinstance(given, pd.Series) or labels_of(given) is None or just_counts(given.index):
        return given
    labels, wanted = spell_labels(given.index), spell_labels(names)
    if set(labels).isdisjoint(wanted):
        return given
    if labels == wanted:
        return given.to_numpy()
    if sorted(labels) != sorted(wanted) or len(set(labels)) < len(labels):
        raise DataError(
            f"`{argument}` is labelled {listed(labels, most=10)}, "
            f"but it needs a number for each of {listed(wanted, most=10)}"
        )
    return given.to_numpy()[pd.Index(labels).get_indexer(pd.Index(wanted))]


def name_if_no_position(given: Any, names: Sequence[object]) -> Any:
    """The name that a number is, as 2019 may be, if it is too large to be a position among them."""
    if not isinstance(given, Real) or given in range(-len(names), len(names) + 1):
        return given
    return next((name for name in names if str(name) == str(given)), given)
