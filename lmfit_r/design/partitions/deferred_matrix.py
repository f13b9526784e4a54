"""The model matrix of a Dask DataFrame, which says what its columns are but holds no rows."""

from functools import reduce
from typing import Any

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.design.columns import Design
from lmfit_r.design.frame import Frame
from lmfit_r.solver.matrix import ModelMatrix, ones
from lmfit_r.values.dask_rows import Unread


class DeferredMatrix(Unread):
    """Some columns of some designs, which make a model matrix in each partition."""

    def __init__(self, blocks: list[tuple[Design | None, Array]]) -> None:
        """Each block is a design, or None for an intercept, and the positions of its columns."""
        self.blocks = blocks
        self.width = sum(len(columns) for _, columns in blocks)

    @classmethod
    def of(cls, design: Design | None) -> Any:
        """All the columns of a design. The result stands in for a `ModelMatrix`."""
        width = 1 if design is None else len(design.names)
        return cls([(design, np.arange(width))])

    def select(self, columns: Array) -> "DeferredMatrix":
        """Some of the columns, in their present order."""
        ends = np.cumsum([len(present) for _, present in self.blocks])
        masks = np.split(np.isin(np.arange(self.width), columns), ends[:-1])
        return DeferredMatrix(
            [(design, present[mask]) for (design, present), mask in zip(self.blocks, masks)]
        )

    def beside(self, other: "DeferredMatrix") -> "DeferredMatrix":
        """These columns, and then the other's."""
        return DeferredMatrix([*self.blocks, *other.blocks])

    def on(self, frame: Frame) -> ModelMatrix:
        """The matrix of one partition."""
        matrices = []
        for design, columns in self.blocks:
            whole = ones(frame.count) if design is None else frame.matrix(design)
            matrices.append(whole if len(columns) == whole.width else whole.select(columns))
        return reduce(ModelMatrix.beside, matrices)
