"""Labelled linear combinations of a model's coefficients: means, slopes or contrasts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from lmfit_r.base import limits
from lmfit_r.base.arguments import refuse_positions, several
from lmfit_r.base.arrays import Array, rows_by_cell
from lmfit_r.base.errors import ModelError, listed, suggestion
from lmfit_r.base.numbers import NA
from lmfit_r.core.estimates import Estimates, Pointwise
from lmfit_r.solve.matrix import from_dense
from lmfit_r.values.vectors import Value, array_of, strings, take
from lmfit_r.verbs.marginal.scales import Scale


@dataclass(frozen=True, eq=False)
class Combinations:
    """`rows @ coefficients + offset`, with a column of labels for each variable.

    An offset of NaN marks a row that has no value, such as the weighted mean of an empty cell.
    """

    labels: dict[str, Value]
    rows: Array
    offset: Array
    estimates: Estimates
    heading: str
    scale: Scale | None = None
    averaged_over: tuple[str, ...] = ()
    paired_within: frozenset[str] | None = None  # The groups in which they are all the pairs.
    compared: tuple[str, ...] = ()  # The variables that contrasts were taken among.
    among: int = 0  # How many estimates each group's contrasts were taken among.
    caution: str = ""  # A note for means, which their contrasts don't need.
    df_note: str = ""  # The method behind the degrees of freedom, where R names it.
    # The order of each variable's values, where the rows lack some combinations and can't show it.
    orders: Mapping[str, Value] = field(default_factory=dict)

    @cached_property
    def each(self) -> Pointwise:
        """The values with their standard errors; NA where they can't be estimated."""
        each = self.estimates.at(from_dense(self.rows), self.offset)
        unknown = np.isnan(each.values)
        each.values[unknown] = each.std_errors[unknown] = NA
        return each

    @cached_property
    def df(self) -> Array:
        """The degrees of freedom of each row."""
        return self.estimates.df_of(self.rows)

    def covariance(self, places: Array) -> Array:
        """The covariance of some rows that can be estimated."""
        known = replace(self.estimates, null_space=None)
        return known.combined(self.rows[places], [""] * len(places)).covariance

    def variables(self, given: object, argument: str) -> tuple[str, ...]:
        """The columns of labels that an argument names."""
        names = several(given)
        refuse_positions(names, list(self.labels), "variable")
        for name in names:
            if name not in self.labels:
                hint = suggestion(name, self.labels) or f"; they have {listed(self.labels)}"
                raise ModelError(f"`{argument}` names `{name}`, which these results lack{hint}")
        return tuple(dict.fromkeys(names))

    def codes(self, name: str, places: Array | None = None) -> Array:
        """Codes from 0 for a variable's values in some or all of the rows, in the grid's order."""
        labels = self.labels[name] if places is None else take(self.labels[name], places)
        if name not in self.orders:
            return pd.factorize(array_of(labels), use_na_sentinel=False)[0]
        ranks = pd.Index(strings(self.orders[name])).unique().get_indexer(pd.Index(strings(labels)))
        return np.unique(ranks, return_inverse=True)[1]

    def groups(self, by: Sequence[str]) -> list[Array]:
        """The rows of each combination of `by`, the first of which varies fastest."""
        if not by:
            return [np.arange(len(self.rows))]
        return rows_by_cell(np.array([self.codes(name) for name in by]))

    def taken(self, places: Array) -> "Combinations":
        """Some of the rows."""
        labels = {name: take(value, places) for name, value in self.labels.items()}
        return replace(self, labels=labels, rows=self.rows[places], offset=self.offset[places])

    def mixed(self, weights: Array, places: Array) -> tuple[Array, Array]:
        """The rows and offsets of weighted sums of some rows."""
        offset = self.offset[places]
        total, unknown = weights @ np.nan_to_num(offset), np.isnan(offset)
        total[weights[:, unknown].any(axis=1)] = np.nan
        rows = weights @ self.rows[places]
        # What should cancel must cancel exactly, or its direction would decide estimability.
        rows[np.abs(rows) < 1e-13 * (np.abs(weights) @ np.abs(self.rows[places]))] = 0
        return rows, total

    def regridded(self) -> "Combinations":
        """The same numbers on the scale of the response, where they can be compared."""
        known = np.flatnonzero(~np.isnan(self.each.values))
        scale = None if self.scale is None or self.scale.contrasted else self.scale
        if scale is None and len(known) == len(self.rows):
            return self
        limits.check(len(self.rows), limits.COLUMNS, f"there are {len(self.rows):,} rows to regrid")
        values = self.each.values[known]
        values, slopes = scale.undo(values) if scale else (values, np.ones(len(known)))
        covariance = self.covariance(known) * np.outer(slopes, slopes)
        estimates = Estimates.of([""] * len(known), values, covariance, self.df.min())
        rows, offset = np.eye(len(self.rows))[:, known], self.each.values * 0
        return replace(
            self,
            rows=rows,
            offset=offset,
            estimates=estimates,
            heading=scale.heading if scale else self.heading,
            scale=None if scale else self.scale,
        )
