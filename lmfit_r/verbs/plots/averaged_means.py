"""A regression's means along a plot's axis, averaged over the factors that aren't shown."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.core.abilities import Regression
from lmfit_r.core.estimates import Pointwise
from lmfit_r.core.reference_grid import ReferenceGrid
from lmfit_r.solver.matrix import from_dense
from lmfit_r.values.crossing import occurring_cells
from lmfit_r.values.vectors import Value, example_rows, length, take
from lmfit_r.verbs.derived_columns import DerivedColumn, with_derived_columns
from lmfit_r.verbs.naming import exposure
from lmfit_r.verbs.standardisation import on_link_scale, standard_weights

ROWS_AT_ONCE = 200_000


class FactorAverage:
    """The combinations of some factors that the data have, each with its share of the rows."""

    def __init__(
        self,
        model: Regression,
        grid: ReferenceGrid,
        names: Sequence[str],
        derived: list[DerivedColumn],
    ) -> None:
        self.model = model
        self.grid = grid
        self.derived = derived
        cells = occurring_cells([grid.groups(name)[0].codes for name in names])
        totals = np.bincount(cells, standard_weights(model))
        examples = example_rows(cells, len(totals))[: len(totals)][totals > 0]
        self.cells = {name: take(grid.values[name], examples) for name in names}
        self.shares = totals[totals > 0] / totals.sum()

    @np.errstate(all="ignore")
    def _average(self, points: Mapping[str, Value], chosen: Array) -> tuple[Array, Array, Array]:
        """At the `chosen` points: the average, its gradient, and the cells' variance about it."""
        model = self.model
        point, cell = np.divmod(np.arange(len(chosen) * len(self.shares)), len(self.shares))
        inputs = {name: take(values, cell) for name, values in self.cells.items()}
        for name, values in points.items():
            inputs[name] = values if length(values) == 1 else take(values, chosen[point])
        new = self.grid.rows(with_derived_columns(inputs, self.derived))
        eta = model.design_estimates.times(new.matrix, None if exposure(model) else new.offset)
        means = model.link.mean(eta)
        shares = self.shares[cell]

        # Where the formula has no value, the mean is NaN, and so is its point's average.
        all_means = new.rows.pad(means)[0]
        averages = np.bincount(point, shares * all_means)
        variances = np.bincount(point, shares * (all_means - averages[point]) ** 2)
        coded = slice(None) if new.rows.complete is None else new.rows.complete
        weights = shares[coded] * model.link.slope(eta, means)
        return averages, new.matrix.group_sums(point[coded], len(chosen), weights), variances

    def at(self, points: Mapping[str, Value]) -> tuple[Pointwise, Array]:
        """Each point's average on the scale of the link, and the cells' variance about it."""
        count = max(map(length, points.values()))
        batch_count = min(count, 1 + count * len(self.shares) // ROWS_AT_ONCE)
        batches = [self._average(points, x) for x in np.array_split(np.arange(count), batch_count)]
        averages, gradients, variances = map(np.concatenate, zip(*batches))
        combinations = self.model.design_estimates.at(from_dense(gradients))
        known = np.where(np.isnan(combinations.values), np.nan, averages)
        return on_link_scale(replace(combinations, values=known), self.model.link), variances
