"""Series in which a bare number picks nothing, since R counts from 1 and Python from 0."""

from typing import Any

import numpy as np


class Found(int):
    """A label from a search such as `idxmax`. Nobody counted to it, so it may pick a value."""


class NoPositions:
    """Refuses positions as subscripts. pandas 2 would count them from 0 among any labels."""

    # Whether the index is only pandas' 0..n-1, standing for the names that R's vector lacks.
    _from_zero = False

    def _check_key(self: Any, key: Any) -> None:
        if isinstance(key, str | Found):
            return
        if self.index.dtype.kind in "iuf" and not self._from_zero:
            return  # The labels are numbers, and pandas takes a number for one of them.
        if not isinstance(key, int | np.integer | list | np.ndarray | range):
            return
        places = np.ravel(key)
        if not places.size or places.dtype.kind not in "iu":
            return
        first = places[0]
        if first in self.index and not self._from_zero:
            return
        choices = [] if self._from_zero else ["the name"]
        if first > 0:
            choices.append(f"`.iloc[{first - 1}]` for R's `[{first}]`")
        choices.append(f"`.iloc[{first}]` for Python's `[{first}]`")
        raise KeyError(
            "a bare number picks nothing, since R counts from 1 and Python from 0: "
            f"write {', or '.join(choices)}"
        )

    def __getitem__(self, key: Any) -> Any:
        self._check_key(key)
        return super().__getitem__(key)  # type: ignore[misc]

    def __setitem__(self, key: Any, value: Any) -> None:
        self._check_key(key)
        super().__setitem__(key, value)  # type: ignore[misc]


def search_method(name: str) -> Any:
    """pandas' method of this name, whose answer may be a subscript, as in `x[y.idxmax()]`."""

    def search(self: Any, *args: Any, **kwargs: Any) -> Any:
        place = getattr(self._plain, name)(self, *args, **kwargs)
        if not self._from_zero or not isinstance(place, int | np.integer):
            return place
        # `argmax` gives a position, which is also the label until the values are sorted.
        is_label = name.startswith("idx") or self.index[place] == place
        return Found(place) if is_label else place

    return search
