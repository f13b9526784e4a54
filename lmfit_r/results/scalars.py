"""Single numbers picked from a result are Python's, and so never show as `np.float64(2.66)`."""

from typing import TYPE_CHECKING, Any

import numpy as np


class Float(float):
    """A Python float, with the two methods that pandas' users expect of one element."""

    def round(self, decimals: int = 0) -> float:
        """The number rounded as numpy would round it."""
        return float(np.round(float(self), decimals))

    def item(self) -> float:
        """The plain float."""
        return float(self)


def _as_python(value: Any) -> Any:
    if isinstance(value, np.float64):
        return Float(value)
    return int(value) if isinstance(value, np.integer) else value


class PythonScalars:
    """For a Series or a DataFrame. `[]`, `loc`, `iloc`, `at` and `iat` all end in these methods."""

    if not TYPE_CHECKING:  # So that a checker keeps pandas' own signature.

        def xs(self, *args: Any, **kwargs: Any) -> Any:
            """As in pandas."""
            return _as_python(super().xs(*args, **kwargs))

    def _get_value(self, *args: Any, **kwargs: Any) -> Any:
        return _as_python(super()._get_value(*args, **kwargs))  # type: ignore[misc]

    def _ixs(self, *args: Any, **kwargs: Any) -> Any:
        return _as_python(super()._ixs(*args, **kwargs))  # type: ignore[misc]
