"""Limits and tests for labelled combinations, adjusted within groups."""

from dataclasses import dataclass, replace
from functools import partial
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.arguments import check_level, choose
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import ArgumentError, LmfitError
from lmfit_r.base.numbers import NA, format_number
from lmfit_r.values.by_name import in_order
from lmfit_r.values.vectors import Logical, Value, strings
from lmfit_r.verbs.marginal.adjustments import (
    CROSS_ADJUSTMENTS,
    TestFamily,
    adjust_across_groups,
    adjustment_named,
    describe_adjustment,
    suitable_adjustment,
)
from lmfit_r.verbs.marginal.combinations import Combinations
from lmfit_r.verbs.marginal.scales import Scale
from lmfit_r.verbs.marginal.tables import Layout

_SIDES = {
    -1: ("-1", "-", "<", "left", "less", "nonsuperiority"),
    0: ("0", "2", "!=", "=", "two-sided", "two.sided", "both", "equivalence"),
    1: ("1", "+", ">", "right", "greater", "noninferiority"),
}
_TYPES = ("link", "lp", "linear.predictor", "response")


@dataclass(frozen=True, eq=False)
class Inference:
    """What a summary shows, and how its limits and tests are made."""

    limits: bool = True
    tests: bool = False
    level: float = 0.95
    adjust: str = "none"
    cross_adjust: str = "none"
    by: tuple[str, ...] = ()
    response: bool = False  # Whether to back-transform.
    null: Any = 0.0
    side: int = 0  # -1, 0 or 1: left, both or right.
    delta: float = 0.0  # The margin of a test of equivalence or noninferiority.

    def with_arguments(
        self,
        infer: Any = None,
        level: float | None = None,
        adjust: str | None = None,
        type: str | None = None,
        null: Any = None,
        side: Any = None,
        delta: float | None = None,
        cross_adjust: str | None = None,
        **unknown: object,
    ) -> "Inference":
        """These settings with a user's arguments, where given."""
        if unknown:
            raise ArgumentError(f"unexpected argument `{next(iter(unknown))}`")
        changes: dict[str, Any] = {}
        if infer is not None:
            flags = np.ravel(infer)
            if flags.dtype.kind not in "bi" or len(flags) not in (1, 2):
                raise LmfitError("`infer` is True, False, or a pair of them for limits and tests")
            changes |= {"limits": bool(flags[0]), "tests": bool(flags[-1])}
        if level is not None:
            check_level(level)
            changes["level"] = level
        if adjust is not None:
            changes["adjust"] = adjustment_named(adjust)
        if cross_adjust is not None:
            changes["cross_adjust"] = choose("cross_adjust", cross_adjust, CROSS_ADJUSTMENTS)
        if type is not None:
            changes["response"] = choose("type", type, _TYPES) == "response"
        if null is not None:
            null = pd.Series(null) if isinstance(null, dict) else null
            if np.ravel(null).dtype.kind not in "fiu":
                raise LmfitError(f"`null` must be a number, or one for each row, not {null!r}")
            changes["null"] = null.copy() if isinstance(null, pd.Series) else np.ravel(null)
        if side is not None:
            sides = {word: sign for sign, words in _SIDES.items() for word in words}
            changes["side"] = sides[choose("side", str(side), sides)]
        if delta is not None:
            if not (isinstance(delta, Real) and delta >= 0):
                raise LmfitError(f"`delta` must be a number that is not negative, not {delta!r}")
            changes["delta"] = delta
        return replace(self, **changes)

    @property
    def side_of_tests(self) -> int:
        """The tail of the p-values. A test of equivalence uses the left one."""
        if self.delta and not self.side:
            return -1
        return self.side

    def nulls(self, source: Combinations) -> Array:
        """The value of each row under the hypothesis."""
        names = zip(*map(strings, source.labels.values()))
        count = len(source.rows)
        if np.size(self.null) not in (1, count):
            raise LmfitError(f"`null` has {np.size(self.null)} values for {count} rows")
        return np.zeros(count) + np.ravel(in_order(self.null, names, "null"))


def label_column(value: Value) -> Array:
    """Labels as numbers, booleans or text."""
    if isinstance(value, Logical):
        return value.values == 1
    return np.array(value) if isinstance(value, np.ndarray) else np.array(strings(value), object)


def _test_families(
    source: Combinations, groups: list[Array], known: Array, method: str, side: int
) -> list[tuple[Array, TestFamily]]:
    """For each group, the places of its `known` rows, and the family that they make."""
    if method == "mvt":
        known = known & (source.pointwise.std_errors > 0)
    families = []
    for group in groups:
        places = group[known[group]]
        covariance = partial(source.covariance, places)
        family = TestFamily(method, source.rows[group], source.df[places], side, covariance)
        families.append((places, family))
    return families


class _Summary:
    """Makes the columns and the notes of one table of means or contrasts."""

    def __init__(self, source: Combinations, inference: Inference) -> None:
        self.source = source
        self.inference = inference
        self.groups = source.groups(inference.by)
        self.unknown = np.isnan(source.pointwise.values)
        self.is_normal = source.pointwise.is_normal or self.unknown.all()
        self.largest_group = max(map(len, self.groups))
        self.method = inference.adjust if self.largest_group > 1 else "none"

        self.heading = source.heading
        self.undone: Scale | None = None  # The scale that the numbers are brought back from.
        scale = source.scale
        if scale and inference.response and not scale.contrasted:
            self.heading = scale.heading
            if scale.steps[0].known:
                self.undone = scale

    def _as_shown(self, values: Array) -> Array:
        """Values on the linear scale, back-transformed if that was asked for."""
        if self.undone is None:
            return values
        return np.where(np.isnan(values), values, self.undone.undo(values)[0])

    def _adjustment(self, side: int) -> str:
        all_pairs = self.source.paired_within == frozenset(self.inference.by)
        return suitable_adjustment(self.method, all_pairs, side)

    def _is_noted(self, method: str) -> bool:
        """R adjusts two means by Scheffe's method too, but leaves out the note."""
        if method == "scheffe":
            return (self.source.means_compared or len(self.source.rows)) > 2
        return method != "none"

    def _adjusts_across_groups(self) -> bool:
        """Whether `cross_adjust` applies: it matches the groups' tests by their places."""
        if self.inference.cross_adjust == "none" or len(self.groups) == 1:
            return False
        if any(len(group) != self.largest_group for group in self.groups):
            raise LmfitError(
                "`cross_adjust` needs as many tests in each group; to adjust them all as one "
                "family, write `by=None, adjust=...`"
            )
        return True

    def estimate_columns(self) -> dict[str, Array]:
        """The estimates, their standard errors and their degrees of freedom."""
        values = self.source.pointwise.values
        std_errors = self.source.pointwise.std_errors
        if self.undone is not None:
            std_errors = std_errors * np.abs(self.undone.undo(values)[1])
        return {
            self.heading: self._as_shown(values),
            "SE": np.where(self.unknown, NA, std_errors),
            "df": np.where(self.unknown, NA, self.source.df),
        }

    def limit_columns(self) -> tuple[dict[str, Array], list[str]]:
        """The lower and the upper limits, and the notes on them."""
        level, side = self.inference.level, self.inference.side
        method = self._adjustment(side)
        families = _test_families(self.source, self.groups, ~self.unknown, method, side)
        critical_values = np.full(len(self.unknown), NA)
        for places, family in families:
            if len(places):
                critical_values[places] = family.critical_values(level)
        values = self.source.pointwise.values
        margins = critical_values * self.source.pointwise.std_errors
        lower = values - (np.inf if side == -1 else margins)
        upper = values + (np.inf if side == 1 else margins)
        limits = self._as_shown(np.array([lower, upper]))
        # A decreasing link, such as the inverse, swaps the two ends.
        limits = np.where(limits[0] > limits[1], limits[::-1], limits)
        names = ("asymp.LCL", "asymp.UCL") if self.is_normal else ("lower.CL", "upper.CL")

        notes = [f"Confidence level used: {format_number(level)}"]
        if self._is_noted(method):
            words = describe_adjustment([family for _, family in families], limits=True)
            notes.append(f"Conf-level adjustment: {words}")
        if self.undone is not None:
            notes.append(f"Intervals are back-transformed from the {self.undone.full_name} scale")
        return dict(zip(names, np.where(self.unknown, NA, limits))), notes

    @np.errstate(all="ignore")
    def _statistics(self, nulls: Array) -> Array:
        """The t or z ratios, measured from the margin if there is one."""
        inference = self.inference
        departures = self.source.pointwise.values - nulls
        if inference.delta:
            if not inference.side:
                departures = np.abs(departures)
            departures = departures + inference.side_of_tests * inference.delta
        return departures / self.source.pointwise.std_errors

    @np.errstate(all="ignore")
    def test_columns(self) -> tuple[dict[str, Array], list[str]]:
        """The statistics and the p-values, and the notes on them."""
        nulls = self.inference.nulls(self.source)
        side = self.inference.side_of_tests
        method = self._adjustment(side)
        statistics = self._statistics(nulls)
        families = _test_families(self.source, self.groups, ~np.isnan(statistics), method, side)
        p_values = np.full(len(nulls), NA)
        for places, family in families:
            if len(places):
                p_values[places] = family.p_values(statistics[places])

        notes = []
        if self._is_noted(method):
            words = describe_adjustment([family for _, family in families], limits=False)
            notes.append(f"P value adjustment: {words}")
        if self._adjusts_across_groups():
            by_group = np.array(self.groups)
            cross_method = self.inference.cross_adjust
            p_values[by_group] = adjust_across_groups(p_values[by_group], cross_method)
            words = f"{cross_method} method for {len(by_group)} tests"
            notes.append(f"Cross-group P-value adjustment: {words}")
        notes += _notes_on_sides(self.inference)
        if self.undone is not None:
            notes.append(f"Tests are performed on the {self.undone.full_name} scale")

        columns = {}
        if self._as_shown(nulls).any():
            columns["null"] = self._as_shown(nulls)
        columns["z.ratio" if self.is_normal else "t.ratio"] = statistics
        columns["p.value"] = p_values
        return columns, notes

    def label_columns(self) -> dict[str, Array]:
        """The labels of the rows. A difference that has become a ratio is written as one."""
        labels = self.source.labels
        if self.undone is None or self.heading not in ("ratio", "odds.ratio"):
            return {name: label_column(value) for name, value in labels.items()}
        return {
            name: np.array([label.replace(" - ", " / ") for label in strings(value)], object)
            for name, value in labels.items()
        }


def _notes_on_sides(inference: Inference) -> list[str]:
    """The notes on a margin, and on one-sided p-values."""
    notes = []
    if inference.delta:
        kind = {0: "equivalence", 1: "noninferiority", -1: "nonsuperiority"}[inference.side]
        threshold = format_number(inference.delta, 5)
        notes.append(f"Statistics are tests of {kind} with a threshold of {threshold}")
    if inference.side_of_tests:
        tail = "right" if inference.side_of_tests > 0 else "left"
        notes.append(f"P values are {tail}-tailed")
    return notes


def _notes_on_estimates(source: Combinations, response: bool) -> list[str]:
    """The notes on what was averaged over, on the degrees of freedom, and on the scale."""
    notes = []
    if source.averaged_over:
        notes.append(f"Results are averaged over the levels of: {', '.join(source.averaged_over)}")
    if source.caution and not source.compared:
        notes.append(source.caution)
    if source.df_note:
        notes.append(f"Degrees-of-freedom method: {source.df_note}")
    scale = source.scale
    if scale is None:
        return notes
    if scale.contrasted:
        notes.append(
            f"Note: contrasts are still on the {scale.name} scale. Consider using\n"
            "      regrid() if you want contrasts of back-transformed estimates."
        )
    elif not response:
        notes.append(f"Results are given on the {scale.name} (not the response) scale.")
    elif not scale.steps[0].known:
        notes.append(f'Unknown transformation "{scale.name}": no transformation done')
    return notes


def summarise_means(source: Combinations, inference: Inference) -> tuple[dict[str, Array], Layout]:
    """The columns of a summary, with the rows of each group together, and what its text needs."""
    summary = _Summary(source, inference)
    numbers = summary.estimate_columns()
    notes = _notes_on_estimates(source, inference.response)
    if inference.limits:
        limit_columns, limit_notes = summary.limit_columns()
        numbers |= limit_columns
        notes += limit_notes
    if inference.tests:
        test_columns, test_notes = summary.test_columns()
        numbers |= test_columns
        notes += test_notes

    # A predictor called `df` or `rate` must not be lost to the column of that name.
    headers = {name: f"{name}." if name in numbers else name for name in source.labels}
    columns = {headers[name]: column for name, column in summary.label_columns().items()} | numbers
    order = np.concatenate(summary.groups)
    by = [headers[name] for name in inference.by]
    is_adjusted = summary.method != "none"
    layout = Layout(summary.heading, by, notes, is_adjusted, source.compared, source.export_notes)
    return {name: column[order] for name, column in columns.items()}, layout
