"""Limits and tests for labelled combinations, adjusted within groups."""

from collections.abc import Iterator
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
from lmfit_r.verbs.marginal.adjustments import Family, adjustment_named, described, suitable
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
    """What a summary shows."""

    limits: bool = True
    tests: bool = False
    level: float = 0.95
    adjust: str = "none"
    by: tuple[str, ...] = ()
    response: bool = False
    null: Any = 0.0
    side: int = 0
    delta: float = 0.0

    def changed(
        self,
        infer: Any = None,
        level: float | None = None,
        adjust: str | None = None,
        type: str | None = None,
        null: Any = None,
        side: Any = None,
        delta: float | None = None,
        **unknown: object,
    ) -> "Inference":
        """These settings with a user's arguments, where given."""
        if unknown:
            raise ArgumentError(f"unexpected argument `{next(iter(unknown))}`")
        new: dict[str, Any] = {}
        if infer is not None:
            flags = np.ravel(infer)
            if flags.dtype.kind not in "bi" or len(flags) not in (1, 2):
                raise LmfitError("`infer` is True, False, or a pair of them for limits and tests")
            new |= {"limits": bool(flags[0]), "tests": bool(flags[-1])}
        if level is not None:
            check_level(level)
            new["level"] = level
        if adjust is not None:
            new["adjust"] = adjustment_named(adjust)
        if type is not None:
            new["response"] = choose("type", type, _TYPES) == "response"
        if null is not None:
            null = pd.Series(null) if isinstance(null, dict) else null
            if np.ravel(null).dtype.kind not in "fiu":
                raise LmfitError(f"`null` must be a number, or one for each row, not {null!r}")
            new["null"] = null.copy() if isinstance(null, pd.Series) else np.ravel(null)
        if side is not None:
            sides = {word: sign for sign, words in _SIDES.items() for word in words}
            new["side"] = sides[choose("side", str(side), sides)]
        if delta is not None:
            if not (isinstance(delta, Real) and delta >= 0):
                raise LmfitError(f"`delta` must be a number that is not negative, not {delta!r}")
            new["delta"] = delta
        return replace(self, **new)

    def nulls(self, source: Combinations) -> Array:
        """The value of each row under the hypothesis."""
        names, count = zip(*map(strings, source.labels.values())), len(source.rows)
        if np.size(self.null) not in (1, count):
            raise LmfitError(f"`null` has {np.size(self.null)} values for {count} rows")
        return np.zeros(count) + np.ravel(in_order(self.null, names, "null"))


def label_column(value: Value) -> Array:
    """Labels as numbers, booleans or text."""
    if isinstance(value, Logical):
        return value.values == 1
    return np.array(value) if isinstance(value, np.ndarray) else np.array(strings(value), object)


def _families(
    source: Combinations, groups: list[Array], known: Array, method: str, side: int
) -> Iterator[tuple[Array, Family]]:
    """The `known` rows of each group, as a family."""
    known = known & (source.each.std_errors > 0) if method == "mvt" else known
    for group in groups:
        places = group[known[group]]
        covariance = partial(source.covariance, places)
        yield places, Family(method, source.rows[group], source.df[places], side, covariance)


def _limits(
    source: Combinations, groups: list[Array], method: str, asked: Inference
) -> tuple[Array, str]:
    """A row of lower limits and one of upper, with the words for their adjustment."""
    each, critical = source.each, np.full(len(source.rows), NA)
    families = list(_families(source, groups, ~np.isnan(each.values), method, asked.side))
    for places, family in families:
        if len(places):
            critical[places] = family.criticals(asked.level)
    reach = [np.inf if asked.side == sign else critical * each.std_errors for sign in (-1, 1)]
    limits = np.array([each.values - reach[0], each.values + reach[1]])
    return limits, described([family for _, family in families], limits=True)


@np.errstate(all="ignore")
def _tests(
    source: Combinations, groups: list[Array], method: str, asked: Inference, null: Array
) -> tuple[Array, Array, str]:
    """The statistics and p-values, with the words for their adjustment."""
    departures, side = source.each.values - null, _side_of_tests(asked)
    if asked.delta:
        departures = (departures if asked.side else np.abs(departures)) + side * asked.delta
    statistics, p_values = departures / source.each.std_errors, np.full(len(null), NA)
    families = list(_families(source, groups, ~np.isnan(statistics), method, side))
    for places, family in families:
        if len(places):
            p_values[places] = family.p_values(statistics[places])
    return statistics, p_values, described([family for _, family in families], limits=False)


def _side_of_tests(asked: Inference) -> int:
    return asked.side or -bool(asked.delta)


def _test_notes(asked: Inference) -> list[str]:
    kind = ("equivalence", "noninferiority", "nonsuperiority")[asked.side]
    margin = f"Statistics are tests of {kind} with a threshold of {format_number(asked.delta, 5)}"
    side = _side_of_tests(asked)
    tail = f"P values are {'right' if side > 0 else 'left'}-tailed"
    return [margin] * bool(asked.delta) + [tail] * bool(side)


def _scale_notes(scale: Scale | None, response: bool) -> list[str]:
    if scale is None:
        return []
    if scale.contrasted:
        return [
            f"Note: contrasts are still on the {scale.name} scale. Consider using\n"
            "      regrid() if you want contrasts of back-transformed estimates."
        ]
    if not response:
        return [f"Results are given on the {scale.name} (not the response) scale."]
    unknown = f'Unknown transformation "{scale.name}": no transformation done'
    return [] if scale.steps[0].known else [unknown]


def summarised(source: Combinations, asked: Inference) -> tuple[dict[str, Array], Layout]:
    """The columns of a summary, and what its text needs."""
    each, scale = source.each, source.scale
    back = scale if scale and asked.response and not scale.contrasted else None
    groups, normal = source.groups(asked.by), each.is_normal or np.isnan(each.values).all()
    method = asked.adjust if max(map(len, groups)) > 1 else "none"
    # R adjusts these too, but leaves out the note.
    unsaid = "scheffe" if (source.among or max(map(len, groups))) <= 2 else "none"
    pairs = source.paired_within == frozenset(asked.by)
    notes = [f"Results are averaged over the levels of: {', '.join(source.averaged_over)}"]
    notes = notes * bool(source.averaged_over)
    notes += [source.caution] * bool(source.caution and not source.compared)
    if source.df_note:
        notes.append(f"Degrees-of-freedom method: {source.df_note}")
    notes += _scale_notes(scale, asked.response)
    heading = back.heading if back else source.heading
    back = back if back and back.steps[0].known else None

    def shown(values: Array) -> Array:
        return np.where(np.isnan(values), values, back.undo(values)[0]) if back else values

    errors = each.std_errors * np.abs(back.undo(each.values)[1]) if back else each.std_errors
    unknown = np.isnan(each.values)
    numbers = {heading: shown(each.values), "SE": np.where(unknown, NA, errors)}
    numbers["df"] = np.where(unknown, NA, source.df)
    if asked.limits:
        own = suitable(method, pairs, asked.side)
        limits, words = _limits(source, groups, own, asked)
        limits = shown(limits)
        limits = np.where(limits[0] > limits[1], limits[::-1], limits)
        names = ("asymp.LCL", "asymp.UCL") if normal else ("lower.CL", "upper.CL")
        numbers |= zip(names, np.where(unknown, NA, limits))
        notes.append(f"Confidence level used: {format_number(asked.level)}")
        notes += [f"Conf-level adjustment: {words}"] * (own not in ("none", unsaid))
        notes += [f"Intervals are back-transformed from the {back.full_name} scale"] if back else []
    if asked.tests:
        null, own = asked.nulls(source), suitable(method, pairs, _side_of_tests(asked))
        statistics, p_values, words = _tests(source, groups, own, asked, null)
        numbers |= {"null": shown(null)} if shown(null).any() else {}
        numbers |= {"z.ratio" if normal else "t.ratio": statistics, "p.value": p_values}
        notes += [f"P value adjustment: {words}"] * (own not in ("none", unsaid))
        notes += _test_notes(asked)
        notes += [f"Tests are performed on the {back.full_name} scale"] if back else []
    labels = {name: label_column(value) for name, value in source.labels.items()}
    if back and heading in ("ratio", "odds.ratio"):
        for name, value in source.labels.items():
            labels[name] = np.array([x.replace(" - ", " / ") for x in strings(value)], object)
    # A predictor called `df` or `rate` must not be lost to the column of that name.
    renamed = {name: name + "." * (name in numbers) for name in labels}
    order = np.concatenate(groups)
    columns = {renamed[name]: own for name, own in labels.items()} | numbers
    by = [renamed[name] for name in asked.by]
    layout = Layout(heading, by, notes, method != "none", source.compared)
    return {name: own[order] for name, own in columns.items()}, layout
