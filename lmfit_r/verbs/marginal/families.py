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
class Choices:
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
    choices: Choices

    def differences(self, first: Any, second: Any) -> Coefficients:
        """The levels at some places less those at others."""
        first, second = (second, first) if self.choices.reverse else (first, second)
        unit, names = np.eye(len(self.names)), self.names
        labels = [f"{names[i]} - {names[j]}" for i, j in zip(first, second)]
        return labels, unit[first] - unit[second]


def check_count(contrasts: int, width: int) -> None:
    """Refuse more contrasts than can be held."""
    cure = 'Compare within groups, with `by=`, or with a control, with "trt.vs.ctrl".'
    limits.check(contrasts, limits.CONTRASTS, f"there are {contrasts:,} contrasts", cure)
    size = contrasts * width
    limits.check(size, limits.GENERATED_VALUES, f"the contrasts need {size:,} numbers", cure)


def _pairwise(levels: Levels) -> Coefficients:
    count = len(levels.names)
    check_count(count * (count - 1) // 2, count)
    if levels.choices.reverse:
        return levels.differences(*np.tril_indices(count, -1)[::-1])
    return levels.differences(*np.triu_indices(count, 1))


def _against_control(levels: Levels) -> Coefficients:
    names, controls, unit = levels.names, levels.controls, np.eye(len(levels.names))
    others = [place for place in range(len(names)) if place not in controls]
    control = ",".join(names[place] for place in controls)
    control = f"avg({control})" if len(controls) > 1 else control
    rows = unit[others] - unit[controls].mean(axis=0)
    if levels.choices.reverse:
        return [f"{control} - {names[place]}" for place in others], -rows
    return [f"{names[place]} - {control}" for place in others], rows


def _consecutive(levels: Levels) -> Coefficients:
    places = np.arange(len(levels.names))
    return levels.differences(places[1:], places[:-1])


def _mean_changes(levels: Levels) -> Coefficients:
    count = len(levels.names)
    cut = np.arange(1, count)[:, None]
    rows = np.where(np.arange(count) < cut, -1 / cut, 1 / (count - cut))
    labels = [f"{before}|{after}" for before, after in zip(levels.names, levels.names[1:])]
    return labels, -rows if levels.choices.reverse else rows


def _effects(levels: Levels) -> Coefficients:
    count = len(levels.names)
    return [f"{name} effect" for name in levels.names], np.eye(count) - 1 / count


def _deleted_effects(levels: Levels) -> Coefficients:
    labels, rows = _effects(levels)
    return labels, rows * len(rows) / (len(rows) - 1)


def _helmert(levels: Levels) -> Coefficients:
    count = len(levels.names)
    rows = np.diag(np.arange(count)) - np.tri(count, k=-1)
    return [f"{name} vs earlier" for name in levels.names[1:]], rows[1:]


def _polynomials(levels: Levels) -> Coefficients:
    """The smallest whole numbers, by the recurrence of the discrete Chebyshev polynomials."""
    count = len(levels.names)
    x = np.array([Fraction(2 * place - count + 1, 2) for place in range(count)])
    before, now, rows = x * 0 + 1, x, []
    for degree in range(1, min(levels.choices.max_degree or 6, count - 1) + 1):
        whole = [int(value) for value in now * lcm(*(value.denominator for value in now))]
        rows.append(np.array(whole, float) / gcd(*whole))
        step = Fraction(degree**2 * (count**2 - degree**2), 4 * (4 * degree**2 - 1))
        before, now = now, x * now - step * before
    labels = [*_DEGREES, *(f"degree {degree}" for degree in range(5, len(rows) + 1))]
    return labels[: len(rows)], np.array(rows)


def _unit_polynomials(levels: Levels) -> Coefficients:
    labels, rows = _polynomials(levels)
    return labels, rows / np.linalg.norm(rows, axis=1, keepdims=True)


@dataclass(frozen=True)
class Method:
    """A family with its usual adjustment, its title in a list, and the choices that it heeds."""

    make: Callable[[Levels], Coefficients]
    adjust: str
    title: str
    heeds: tuple[str, ...] = ()

    @property
    def all_pairs(self) -> bool:
        """Whether Tukey's adjustment applies."""
        return self.make is _pairwise


_PAIRS = Method(_pairwise, "tukey", "pairwise differences", ("reverse",))
_CONTROL = Method(_against_control, "dunnettx", "differences from control", ("reverse", "ref"))
METHODS = {
    "pairwise": _PAIRS,
    "revpairwise": _PAIRS,
    "tukey": _PAIRS,
    "trt.vs.ctrl": _CONTROL,
    "trt.vs.ctrl1": _CONTROL,
    "trt.vs.ctrlk": _CONTROL,
    "dunnett": _CONTROL,
    "consec": Method(_consecutive, "mvt", "changes between consecutive levels", ("reverse",)),
    "mean_chg": Method(_mean_changes, "mvt", "mean after minus mean before", ("reverse",)),
    "eff": Method(_effects, "fdr", "differences from grand mean"),
    "del.eff": Method(_deleted_effects, "fdr", "differences from mean of others"),
    "poly": Method(_polynomials, "none", "polynomial contrasts", ("max_degree",)),
    "opoly": Method(_unit_polynomials, "none", "polynomial contrasts", ("max_degree",)),
    "helmert": Method(_helmert, "none", "Helmert contrasts"),
    "identity": Method(
        lambda levels: (levels.names, np.eye(len(levels.names))), "none", "identity"
    ),
}


def method_named(name: object) -> str:
    """The family that a name stands for."""
    spelt = name.replace("_", ".") if isinstance(name, str) and name not in METHODS else name
    return choose("method", spelt, METHODS)


def _places(given: Any, spellings: Sequence[Sequence[str]], argument: str) -> list[int]:
    """The places of levels that are given by name, or by R's number."""
    places, names = [], spellings[0]
    for one in several(given):
        if isinstance(one, Real) and not isinstance(one, bool):
            if one not in range(1, len(names) + 1):
                raise LmfitError(
                    f"`{argument}` counts levels from 1 to {len(names)}, as in R, not {one}; "
                    f'or name one, as in `{argument}="{names[0]}"`'
                )
            places.append(int(float(one)) - 1)
            continue
        label = str(one).upper() if isinstance(one, bool) else str(one)
        found = next((own.index(label) for own in spellings if label in own), None)
        if found is None:
            hint = suggestion(label, names) or f"; the levels are {listed(names, most=10)}"
            raise LmfitError(f"`{argument}` names no level {label!r}{hint}")
        places.append(found)
    return list(dict.fromkeys(places))


def named_family(name: str, spellings: Sequence[list[str]], choices: Choices) -> Coefficients:
    """A family on levels whose labels are `spellings[0]`; the other spellings also name them."""
    names = spellings[0]
    check_count(len(names), len(names))
    left_out = _places(choices.exclude, spellings, "exclude")
    wanted = _places(choices.include, spellings, "include") or range(len(names))
    kept = [place for place in range(len(names)) if place in wanted and place not in left_out]
    if len(kept) < 2 and name != "identity":
        raise DataError(
            f"there is nothing to compare with {listed(names[p] for p in kept) or 'it'}"
        )
    controls = _places(choices.ref, spellings, "ref") or [kept[-(name == "trt.vs.ctrlk")]]
    if not set(controls) < set(kept) and METHODS[name] is _CONTROL:
        raise LmfitError("`ref` must be among the levels compared, and leave some to compare")
    if name == "revpairwise":
        choices = replace(choices, reverse=not choices.reverse)
    places = [kept.index(place) for place in controls]
    labels, rows = METHODS[name].make(Levels([names[place] for place in kept], places, choices))
    full = np.zeros((len(rows), len(names)))
    full[:, kept] = rows
    return labels, full


def own_family(given: Any, names: Sequence[str], plain: Sequence[str]) -> Coefficients:
    """A user's coefficients: a dict of lists, or a table with a column for each contrast.

    Levels go by their `names` in contrasts (`dose2`), or by their `plain` ones (`2`).
    """
    if not isinstance(given, Mapping | pd.DataFrame) or not len(given.keys()):
        raise LmfitError(
            '`method` is the name of a family, such as "pairwise", or a dict of coefficients, '
            'such as {"a vs b": [1, -1, 0]}'
        )
    rows = []
    for label, own in given.items():
        numbers = in_order(in_order(own, names, str(label)), plain, str(label))
        try:
            rows.append(np.array(numbers, dtype=float).reshape(len(names)))
        except (TypeError, ValueError):
            raise DataError(
                f"the contrast `{label}` needs {len(names)} numbers, for {listed(names, most=10)}"
            ) from None
    if not np.isfinite(rows).all():
        raise DataError("a contrast has a missing coefficient")
    return [str(label) for label in given], np.array(rows)
