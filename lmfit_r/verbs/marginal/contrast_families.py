"""The named families of contrasts: coefficients and labels from a list of levels."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from math import gcd, lcm
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base import limits
from lmfit_r.base.arguments import choose, several
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, LmfitError, listed, suggestion
from lmfit_r.values.by_name import in_order

Coefficients = tuple[list[str], Array]  # Labels, and a row for each.

_DEGREES = ("linear", "quadratic", "cubic", "quartic")


@dataclass(frozen=True)
class ContrastOptions:
    """The arguments that shape a family. Levels are named, or numbered from 1 as in R."""

    ref: Any = None
    reverse: bool = False
    include: Any = None
    exclude: Any = None
    max_degree: int | None = None


@dataclass(frozen=True)
class Levels:
    """The levels to compare, with the places of the control among them."""

    names: list[str]
    controls: list[int]
    options: ContrastOptions

    def differences(self, first: Array, second: Array) -> Coefficients:
        """The levels at some places less those at others."""
        if self.options.reverse:
            first, second = second, first
        labels = [f"{self.names[i]} - {self.names[j]}" for i, j in zip(first, second)]
        identity = np.eye(len(self.names))
        return labels, identity[first] - identity[second]


def check_count(contrasts: int, width: int) -> None:
    """Refuse more contrasts than can be held."""
    cure = 'Compare within groups, with `by=`, or with a control, with "trt.vs.ctrl".'
    limits.check(contrasts, limits.CONTRASTS, f"there are {contrasts:,} contrasts", cure)
    size = contrasts * width
    limits.check(size, limits.GENERATED_VALUES, f"the contrasts need {size:,} numbers", cure)


def _pairwise(levels: Levels) -> Coefficients:
    count = len(levels.names)
    check_count(count * (count - 1) // 2, count)
    if levels.options.reverse:
        return levels.differences(*np.tril_indices(count, -1)[::-1])
    return levels.differences(*np.triu_indices(count, 1))


def _against_control(levels: Levels) -> Coefficients:
    """Each other level less the control, or less the mean of several controls."""
    names, controls = levels.names, levels.controls
    identity = np.eye(len(names))
    others = [place for place in range(len(names)) if place not in controls]
    control = ",".join(names[place] for place in controls)
    if len(controls) > 1:
        control = f"avg({control})"
    rows = identity[others] - identity[controls].mean(axis=0)
    if levels.options.reverse:
        return [f"{control} - {names[place]}" for place in others], -rows
    return [f"{names[place]} - {control}" for place in others], rows


def _consecutive(levels: Levels) -> Coefficients:
    places = np.arange(len(levels.names))
    return levels.differences(places[1:], places[:-1])


def _mean_changes(levels: Levels) -> Coefficients:
    """At each cut between two levels, the mean of those after less the mean of those before."""
    count = len(levels.names)
    cut = np.arange(1, count)[:, None]
    rows = np.where(np.arange(count) < cut, -1 / cut, 1 / (count - cut))
    labels = [f"{before}|{after}" for before, after in zip(levels.names, levels.names[1:])]
    return labels, -rows if levels.options.reverse else rows


def _effects(levels: Levels) -> Coefficients:
    """Each level less the mean of all."""
    count = len(levels.names)
    return [f"{name} effect" for name in levels.names], np.eye(count) - 1 / count


def _deleted_effects(levels: Levels) -> Coefficients:
    """Each level less the mean of the others."""
    labels, rows = _effects(levels)
    return labels, rows * len(rows) / (len(rows) - 1)


def _helmert(levels: Levels) -> Coefficients:
    count = len(levels.names)
    rows = np.diag(np.arange(count)) - np.tri(count, k=-1)
    return [f"{name} vs earlier" for name in levels.names[1:]], rows[1:]


def _polynomials(levels: Levels) -> Coefficients:
    """Orthogonal polynomials in the smallest whole numbers, as the textbooks' tables have them.

    They come from the recurrence of the discrete Chebyshev polynomials, in exact fractions.
    """
    count = len(levels.names)
    x = np.array([Fraction(2 * place - count + 1, 2) for place in range(count)])
    previous = np.full(count, Fraction(1))
    current = x
    rows = []
    for degree in range(1, min(levels.options.max_degree or 6, count - 1) + 1):
        denominator = lcm(*(value.denominator for value in current))
        whole = [int(value) for value in current * denominator]
        rows.append(np.array(whole, float) / gcd(*whole))
        step = Fraction(degree**2 * (count**2 - degree**2), 4 * (4 * degree**2 - 1))
        previous, current = current, x * current - step * previous
    labels = [*_DEGREES, *(f"degree {degree}" for degree in range(5, len(rows) + 1))]
    return labels[: len(rows)], np.array(rows)


def _unit_polynomials(levels: Levels) -> Coefficients:
    labels, rows = _polynomials(levels)
    return labels, rows / np.linalg.norm(rows, axis=1, keepdims=True)


def _identity(levels: Levels) -> Coefficients:
    return levels.names, np.eye(len(levels.names))


@dataclass(frozen=True)
class ContrastFamily:
    """A family with its usual adjustment, its title in a list, and the options that it heeds."""

    make: Callable[[Levels], Coefficients]
    adjust: str
    title: str
    options: tuple[str, ...] = ()

    @property
    def all_pairs(self) -> bool:
        """Whether Tukey's adjustment applies."""
        return self.make is _pairwise


_PAIRS = ContrastFamily(_pairwise, "tukey", "pairwise differences", ("reverse",))
_CONTROL = ContrastFamily(
    _against_control, "dunnettx", "differences from control", ("reverse", "ref")
)
METHODS = {
    "pairwise": _PAIRS,
    "revpairwise": _PAIRS,
    "tukey": _PAIRS,
    "trt.vs.ctrl": _CONTROL,
    "trt.vs.ctrl1": _CONTROL,
    "trt.vs.ctrlk": _CONTROL,
    "dunnett": _CONTROL,
    "consec": ContrastFamily(
        _consecutive, "mvt", "changes between consecutive levels", ("reverse",)
    ),
    "mean_chg": ContrastFamily(_mean_changes, "mvt", "mean after minus mean before", ("reverse",)),
    "eff": ContrastFamily(_effects, "fdr", "differences from grand mean"),
    "del.eff": ContrastFamily(_deleted_effects, "fdr", "differences from mean of others"),
    "poly": ContrastFamily(_polynomials, "none", "polynomial contrasts", ("max_degree",)),
    "opoly": ContrastFamily(_unit_polynomials, "none", "polynomial contrasts", ("max_degree",)),
    "helmert": ContrastFamily(_helmert, "none", "Helmert contrasts"),
    "identity": ContrastFamily(_identity, "none", "identity"),
}


def method_named(name: object) -> str:
    """The family that a name stands for."""
    if isinstance(name, str) and name not in METHODS:
        name = name.replace("_", ".")
    return choose("method", name, METHODS)


def _places(given: object, spellings: Sequence[Sequence[str]], argument: str) -> list[int]:
    """The places of levels that are given by name, or by R's number."""
    names = spellings[0]
    places = []
    for level in several(given):
        if isinstance(level, Real) and not isinstance(level, bool):
            if level not in range(1, len(names) + 1):
                raise LmfitError(
                    f"`{argument}` counts levels from 1 to {len(names)}, as in R, not {level}; "
                    f'or name one, as in `{argument}="{names[0]}"`'
                )
            places.append(int(float(level)) - 1)
            continue
        label = str(level).upper() if isinstance(level, bool) else str(level)
        found = next((labels.index(label) for labels in spellings if label in labels), None)
        if found is None:
            hint = suggestion(label, names) or f"; the levels are {listed(names, most=10)}"
            raise LmfitError(f"`{argument}` names no level {label!r}{hint}")
        places.append(found)
    return list(dict.fromkeys(places))


def coefficients_of_family(
    name: str, spellings: Sequence[list[str]], options: ContrastOptions
) -> Coefficients:
    """A family on levels whose labels are `spellings[0]`; the other spellings also name them."""
    names = spellings[0]
    check_count(len(names), len(names))
    left_out = _places(options.exclude, spellings, "exclude")
    wanted = _places(options.include, spellings, "include") or range(len(names))
    kept = [place for place in range(len(names)) if place in wanted and place not in left_out]
    if len(kept) < 2 and name != "identity":
        raise DataError(
            f"there is nothing to compare with {listed(names[p] for p in kept) or 'it'}"
        )
    default_control = kept[-1] if name == "trt.vs.ctrlk" else kept[0]
    controls = _places(options.ref, spellings, "ref") or [default_control]
    if not set(controls) < set(kept) and METHODS[name] is _CONTROL:
        raise LmfitError("`ref` must be among the levels compared, and leave some to compare")
    if name == "revpairwise":
        options = replace(options, reverse=not options.reverse)
    places = [kept.index(place) for place in controls]
    labels, rows = METHODS[name].make(Levels([names[place] for place in kept], places, options))
    full = np.zeros((len(rows), len(names)))
    full[:, kept] = rows
    return labels, full


def coefficients_given(given: Any, names: Sequence[str], plain: Sequence[str]) -> Coefficients:
    """A user's coefficients: a dict of lists, or a table with a column for each contrast.

    Levels go by their `names` in contrasts (`dose2`), or by their `plain` ones (`2`).
    """
    if not isinstance(given, Mapping | pd.DataFrame) or not len(given.keys()):
        raise LmfitError(
            '`method` is the name of a family, such as "pairwise", or a dict of coefficients, '
            'such as {"a vs b": [1, -1, 0]}'
        )
    rows = []
    for label, coefficients in given.items():
        numbers = in_order(coefficients, names, str(label))
        numbers = in_order(numbers, plain, str(label))
        try:
            rows.append(np.array(numbers, dtype=float).reshape(len(names)))
        except (TypeError, ValueError):
            raise DataError(
                f"the contrast `{label}` needs {len(names)} numbers, for {listed(names, most=10)}"
            ) from None
    if not np.isfinite(rows).all():
        raise DataError("a contrast has a missing coefficient")
    return [str(label) for label in given], np.array(rows)
