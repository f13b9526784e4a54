"""Weighted averages within groups of rows, with their gradients for the delta method."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError
from lmfit_r.values.crossing import occurring_cells
from lmfit_r.values.vectors import Factor, Value, array_of, example_rows, take
from lmfit_r.verbs.effects.predictions import CategoryPredictions, RowPredictions


@dataclass(frozen=True, eq=False)
class Averages:
    """Some averages, and for each a row of its derivatives with respect to the coefficients."""

    values: Array
    gradients: Array

    @classmethod
    def stack(cls, parts: list["Averages"]) -> "Averages":
        """The averages of several parts, one after another."""
        values = np.concatenate([part.values for part in parts])
        return cls(values, np.vstack([part.gradients for part in parts]))

    def take(self, places: Array) -> "Averages":
        """The averages at some positions."""
        return Averages(self.values[places], self.gradients[places])


def sort_key(value: Value) -> Array:
    """Numbers that order a column as marginaleffects does: text goes by its character codes."""
    if isinstance(value, Factor) and value.text:
        level_ranks = np.argsort(np.argsort(np.array(value.levels)))
        return level_ranks[value.codes]
    return array_of(value)


class AveragingGroups:
    """The combinations of some columns that occur, in order, with each row's share of its group."""

    def __init__(self, columns: Mapping[str, Value], weights: Array) -> None:
        self.codes = np.zeros(len(weights), np.intp)
        self.labels: dict[str, Value] = {}
        if columns:
            keys = [sort_key(value) for value in columns.values()]
            cells = occurring_cells([np.unique(key, return_inverse=True)[1] for key in keys])
            # The cells are sorted by one row of each, with the first column varying slowest.
            examples = example_rows(cells, cells.max() + 1)
            order = np.lexsort([key[examples] for key in reversed(keys)])
            self.codes = np.argsort(order)[cells]
            self.labels = {name: take(value, examples[order]) for name, value in columns.items()}
        totals = np.bincount(self.codes, weights)
        if not totals.all():
            raise DataError("`wts` is zero in every row of a group, which so has no average")
        self.count = len(totals)
        self.shares = weights / totals[self.codes]

    def average(
        self, predictions: RowPredictions | CategoryPredictions, multipliers: Array | None = None
    ) -> Averages:
        """Each group's average prediction, with each row's perhaps multiplied by a constant.

        For a model of several categories, the groups are repeated for one category after another.
        """
        shares = self.shares if multipliers is None else self.shares * multipliers
        return Averages(*predictions.group_sums(self.codes, self.count, shares))

    def pool(self, averages: Averages) -> Averages:
        """Each group's average, where the rows are themselves averages."""
        gradients = np.zeros((self.count, averages.gradients.shape[1]))
        np.add.at(gradients, self.codes, self.shares[:, None] * averages.gradients)
        return Averages(np.bincount(self.codes, self.shares * averages.values), gradients)
