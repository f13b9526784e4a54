"""Labelled numbers, on their way to being a pandas object."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from lmfit_r.base.arrays import Array

Labels: TypeAlias = Sequence[Any] | pd.Index


@dataclass(frozen=True, eq=False)
class Labelled:
    """A matrix with the names of its rows and columns."""

    rows: Labels
    columns: Sequence[str]
    values: Array

    @classmethod
    def of(cls, rows: Labels, columns: dict[str, Any]) -> "Labelled":
        """The matrix of some columns, given by name."""
        values = np.array(list(columns.values()), dtype=float).reshape(len(columns), len(rows))
        return cls(rows, list(columns), values.T)

    def __getitem__(self, column: str) -> Array:
        return self.values[:, self.columns.index(column)]

    def with_columns(self, columns: dict[str, Any]) -> "Labelled":
        """A copy with more columns."""
        return Labelled.of(self.rows, dict(zip(self.columns, self.values.T)) | columns)
