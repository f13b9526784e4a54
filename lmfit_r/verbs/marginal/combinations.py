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
from lmfit_r.solver.matrix import from_dense
from lmfit_r.values.vectors import Value, array_of, strings, take
from lmfit_r.verbs.marginal.scales import Scale


@dataclass(frozen=True, eq=False)
class InheritedDf:
    """emmeans' rule after `regrid`: the fewest degrees of freedom of the means in a row."""

    of_means: Array

    def df_of(self, rows: Array) -> Array:
        """The degrees of freedom of each row's t test. A row of zeros has the most of any mean."""
        sizes = np.abs(rows)
        is_used = sizes > 1e-7 * sizes.max(axis=1, keepdims=True)
        return np.where(is_used, self.of_means, self.of_means.max()).min(axis=1)

    def joint_test(self, rows: Array) -> tuple[float, float]:
        """The denominator's degrees of freedom for all the rows, and the multiplier of their F."""
        return float(self.df_of(rows).min()), 1.0


def note_after_regridding(df_note: str) -> str:
    """What emmeans calls a method for degrees of freedom, once the means have been regridded."""
    if df_note in ("", "user-specified") or df_note.startswith("inherited"):
        return df_note
    return f"inherited from {df_note} when re-gridding"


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
    # If the rows are all the pairwise differences within groups, the variables of those groups.
    paired_within: frozenset[str] | None = None
    compared: tuple[str, ...] = ()  # The variables that contrasts were taken among.
    means_compared: int = 0  # How many estimates the contrasts of a group are made from.
    caution: str = ""  # A note for means, which their contrasts don't need.
    df_note: str = ""  # The method behind the degrees of freedom, where R names it.
    export_notes: Sequence[str] = ()  # What a reader needs to know, though R doesn't print it.
    # The order of each variable's values, where the rows lack some combinations and can't show it.
    orders: Mapping[str, Value] = field(default_factory=dict)

    @cached_property
    def pointwise(self) -> Pointwise:
        """The values with their standard errors; NA where they can't be estimated."""
        pointwise = self.estimates.at(from_dense(self.rows), self.offset)
        unknown = np.isnan(pointwise.values)
        pointwise.values[unknown] = NA
        pointwise.std_errors[unknown] = NA
        return pointwise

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
        ordered_labels = pd.Index(strings(self.orders[name])).unique()
        ranks = ordered_labels.get_indexer(pd.Index(strings(labels)))
        return np.unique(ranks, return_inverse=True)[1]

    def groups(self, by: Sequence[str]) -> list[Array]:
        """The rows of each combination of `by`, the first of which varies fastest."""
        if not by:
            return [np.arange(len(self.rows))]
        return rows_by_cell(np.array([self.codes(name) for name in by]))

    def take_rows(self, places: Array) -> "Combinations":
        """Some of the rows."""
        labels = {name: take(value, places) for name, value in self.labels.items()}
        return replace(self, labels=labels, rows=self.rows[places], offset=self.offset[places])

    def sorted_by(self, names: Sequence[str]) -> "Combinations":
        """The rows with these variables' labels in this order, the first varying fastest."""
        labels = {name: self.labels[name] for name in names}
        return replace(self, labels=labels).take_rows(np.concatenate(self.groups(names)))

    def weighted_sums(self, weights: Array, places: Array) -> tuple[Array, Array]:
        """The rows and offsets of sums of the rows at `places`, one for each row of `weights`."""
        offset = self.offset[places]
        summed_offset = weights @ np.nan_to_num(offset)
        # A sum with no standard error would be found significant for its rounding error alone.
        offset_error = 1e-13 * (np.abs(weights) @ np.abs(np.nan_to_num(offset)))
        summed_offset[np.abs(summed_offset) < offset_error] = 0
        uses_unknown = weights[:, np.isnan(offset)].any(axis=1)
        summed_offset[uses_unknown] = np.nan
        rows = weights @ self.rows[places]
        # What should cancel must cancel exactly, or its direction would decide estimability.
        rounding_error = 1e-13 * (np.abs(weights) @ np.abs(self.rows[places]))
        rows[np.abs(rows) < rounding_error] = 0
        return rows, summed_offset

    def back_transformed(self) -> "Combinations":
        """The same numbers on the scale of the response, where they can be compared.

        They are no longer linear in the model's coefficients. So each becomes an estimate itself,
        with a covariance by the delta method.
        """
        count = len(self.rows)
        known = np.flatnonzero(~np.isnan(self.pointwise.values))
        can_undo = self.scale is not None and not self.scale.contrasted
        df_varies = self.estimates.df_method is not None or bool(self.estimates.strata)
        result = replace(self, df_note=note_after_regridding(self.df_note))
        if not can_undo and not df_varies and len(known) == count:
            return result
        limits.check(count, limits.COLUMNS, f"there are {count:,} rows to regrid")
        values = self.pointwise.values[known]
        covariance = self.covariance(known)
        if self.scale is not None and can_undo:
            values, slopes = self.scale.undo(values)
            covariance = covariance * np.outer(slopes, slopes)
            result = replace(result, heading=self.scale.heading, scale=None)
        estimates = Estimates.of([""] * len(known), values, covariance, self.df.min())
        if df_varies:
            estimates = replace(estimates, df_method=InheritedDf(self.df[known]))
        return replace(
            result,
            rows=np.eye(count)[:, known],
            offset=self.pointwise.values * 0,  # It stays NA where there is no estimate.
            estimates=estimates,
        )
