"""What a checker should accept where a function takes values."""

from collections.abc import Sequence
from typing import Any, Protocol, TypeAlias, TypeVar

import pandas as pd

from lmfit_r.base.arrays import Array

Item = TypeVar("Item")


class Polars(Protocol):
    """A Polars column or table, known by a method that is a property in pandas."""

    def is_unique(self) -> Any: ...


# Several numbers or names, in any container. To a checker, an array is not a `Sequence`.
Several: TypeAlias = Sequence[Item] | Array | pd.Series | pd.Index
# `Any` in its place would match a Series too, and a checker would then give up on the result.
NotSeries: TypeAlias = (
    Sequence[Any] | Array | pd.Index | pd.api.extensions.ExtensionArray | Polars | float
)
