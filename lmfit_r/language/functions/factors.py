"""Functions that make factors, and order their levels."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from lmfit_r.base import limits
from lmfit_r.base.arguments import choose
from lmfit_r.base.errors import DataError, listed
from lmfit_r.base.text import numerals
from lmfit_r.values.crossing import cross_factors
from lmfit_r.values.long_integers import exact_of
from lmfit_r.values.operators import flat_numbers, sequence
from lmfit_r.values.vectors import (
    Factor,
    Logical,
    Value,
    as_factor,
    as_text,
    check_level_order,
    codes_in_levels,
    drop_unused,
    flag,
    length,
    match_spelling,
    merge_levels,
    missing,
    scalar,
    strings,
    whole,
)

_EXACT_INTEGERS = 2.0**53

# What `reorder` can order by, with pandas' name for each.
ORDERINGS = {name: name for name in ("mean", "median", "min", "max", "sum", "var")} | {
    "sd": "std",
    "length": "size",
}


def with_learnt_levels(x: Value, state: dict) -> Factor:
    """`x` as a factor whose first levels are those that it had in the fitted data."""
    has_only_floats = isinstance(x, np.ndarray) and exact_of(x) is None
    if has_only_floats and length(x) and np.fmax.reduce(np.abs(flat_numbers(x))) > _EXACT_INTEGERS:
        raise DataError("numbers this long can't all be told apart; make the column text")
    found = as_factor(x)
    known = state.setdefault("levels", found.levels)
    if known is found.levels:
        return found
    levels = list(dict.fromkeys([*known, *drop_unused(found).levels]))
    return replace(found, codes=codes_in_levels(found, found.levels, levels), levels=levels)


def _relabel(value: Factor, labels: list[str], count: int) -> Factor:
    """Rename the first `count` levels. Any others are new, and `predict` will name them."""
    if len(labels) == 1 and count != 1:
        labels = [f"{labels[0]}{number + 1}" for number in range(count)]
    if len(labels) != count:
        raise DataError(f"there are {len(labels)} labels for {count} levels")
    return merge_levels(value, [*labels, *value.levels[count:]])


def _na_label(levels: Sequence[str]) -> str:
    """The level of missing values prints as NA, unless that is one of the data's own words."""
    return "<NA>" if "NA" in levels else "NA"


def _na_as_level(value: Factor, label: str) -> Factor:
    codes = np.where(value.codes < 0, len(value.levels), value.codes.astype(np.intp))
    labels = [*value.levels, label]
    return merge_levels(replace(value, codes=codes, levels=labels, na_level=label), labels)


def without_na_level(value: Value) -> Value:
    """A factor whose level of missing values, if it has one, is missing again."""
    if not isinstance(value, Factor) or value.na_level is None:
        return value
    levels = [level for level in value.levels if level != value.na_level]
    codes = codes_in_levels(value, value.levels, levels)
    return replace(value, codes=codes, levels=levels, na_level=None)


def _add_na(x: Value, ifany: Value | bool = False, *, state: dict) -> Value:
    found = as_factor(x)
    label = state.setdefault("NA", _na_label(found.levels))
    if flag(ifany, "ifany") and not missing(found).any():
        return with_learnt_levels(found, state)
    return with_learnt_levels(_na_as_level(replace(found, contrasts=None), label), state)


def _wanted_levels(x: Value, levels: Value | None, exclude: Value | None, na: str) -> list[str]:
    """The levels that `factor` keeps. By default it excludes `na`, the level of missing values."""
    if levels is None:
        wanted = list(drop_unused(as_factor(x)).levels)
        if missing(x).any():
            wanted.append(na)
    else:
        wanted = strings(_na_as_level(as_text(levels), na))
    if len(set(wanted)) < len(wanted):
        raise DataError("`levels` names a level twice")
    excluded = [na] if exclude is None else strings(_na_as_level(as_text(exclude), na))
    return [level for level in wanted if level not in excluded]


def _with_chosen_levels(
    x: Value, levels: Value | None, exclude: Value | None, state: dict
) -> tuple[Factor, str]:
    """`x` coded by the `levels` and `exclude` of `factor`, and the label of missing values."""
    if isinstance(x, Logical) and isinstance(levels, np.ndarray):
        x = x.values  # TRUE matches the level 1.
    source = as_text(x)
    labels_in_use = list(source.levels)
    if levels is not None:
        levels = match_spelling(levels, x)
        labels_in_use += as_text(levels).levels
    if exclude is not None:
        exclude = match_spelling(exclude, x)
    na = state.setdefault("NA", _na_label(labels_in_use))
    wanted = state.setdefault("levels", _wanted_levels(x, levels, exclude, na))
    if levels is None:  # Levels that only new data have are kept, so that `predict` can name them.
        wanted = list(dict.fromkeys([*wanted, *_wanted_levels(x, None, exclude, na)]))
    if na in wanted:
        source = _na_as_level(source, na)
    return Factor(codes_in_levels(source, source.levels, wanted), wanted), na


def make_factor(
    x: Value,
    levels: Value | None = None,
    labels: Value | None = None,
    exclude: Value | None = None,
    ordered: Value | bool | None = None,
    *,
    state: dict,
) -> Factor:
    """R's `factor`."""
    na = None
    if levels is None and exclude is None:
        x = without_na_level(x)
        found = with_learnt_levels(drop_unused(x) if isinstance(x, Factor) else x, state)
    else:
        found, na = _with_chosen_levels(x, levels, exclude, state)
    if labels is not None:
        found = _relabel(found, strings(labels), len(state["levels"]))
    is_ordered = isinstance(x, Factor) and x.ordered
    if ordered is not None:
        is_ordered = flag(ordered, "ordered")
    if is_ordered:
        check_level_order(found, "ordered")
    na_level = na if na in found.levels else None
    was_numbers = x.of_numbers if isinstance(x, Factor) else isinstance(x, np.ndarray | Logical)
    return Factor(
        found.codes,
        found.levels,
        is_ordered,
        of_numbers=was_numbers and labels is None,
        na_level=na_level,
        scrambled=found.scrambled,
    )


def _ordered(
    x: Value, levels: Value | None = None, labels: Value | None = None, *, state: dict
) -> Value:
    return make_factor(x, levels, labels, ordered=True, state=state)


def _as_ordered(x: Value, *, state: dict) -> Value:
    """An ordered factor stays as it is, with its unused levels."""
    kept = isinstance(x, Factor) and x.ordered
    return with_learnt_levels(x, state) if kept else _ordered(x, state=state)


def make_relevel(x: Value, ref: Value, *, state: dict) -> Factor:
    """R's `relevel`, which here also takes text."""
    if not isinstance(x, Factor):
        raise DataError("`relevel()` needs a factor; write `relevel(factor(x), ref = ...)`")
    if x.ordered:
        raise DataError(
            "an ordered factor has no reference level; use `factor(x, ordered = FALSE)`"
        )
    found = with_learnt_levels(x, state)
    if isinstance(ref, Factor):
        first = strings(ref)[0]
    else:
        place = whole(ref, "ref", 1, limits.LEVELS)
        first = found.levels[place - 1] if place <= len(found.levels) else f"number {place}"
    if first not in found.levels or length(ref) != 1:
        raise DataError(f"`ref` must be one of {listed(map(repr, found.levels))}, not {first!r}")
    levels = [first, *(level for level in found.levels if level != first)]
    return Factor(codes_in_levels(found, found.levels, levels), levels)


def _interaction(
    *values: Value, drop: Value | bool = False, sep: Value | None = None, state: dict
) -> Value:
    factors = [with_learnt_levels(v, state.setdefault(place, {})) for place, v in enumerate(values)]
    cells = cross_factors(factors, "." if sep is None else strings(sep)[0])
    return with_learnt_levels(drop_unused(cells), state) if flag(drop, "drop") else cells


def _reorder(x: Value, X: Value, FUN: Value | None = None, *, state: dict) -> Value:
    """By a summary of `X` in each level. A level with a missing value has none, and goes last."""
    summary = "mean" if FUN is None else choose("FUN", strings(FUN)[0], ORDERINGS)
    found = replace(as_factor(x), contrasts=None)
    if "levels" not in state:
        values = pd.Series(flat_numbers(X))
        scores = values.groupby(found.codes).agg(ORDERINGS[summary])
        if summary != "length":
            scores = scores.mask(values.isna().groupby(found.codes).any())
        scores = scores.reindex(range(len(found.levels)))
        state["levels"] = [found.levels[code] for code in scores.sort_values(kind="stable").index]
    return with_learnt_levels(found, state)


def _balanced_factor(
    n: Value, k: Value, length: Value | None = None, labels: Value | None = None
) -> Value:
    count, run = whole(n, "n", 1, limits.LEVELS), whole(k, "k", 1, limits.GENERATED_VALUES)
    rows = sequence(0, 1, count * run if length is None else scalar(length, "length"))
    plain = Factor((rows // run % count).astype(np.intp), numerals(count))
    return plain if labels is None else _relabel(plain, strings(labels), count)


TABLE: dict[str, Callable[..., Value]] = {
    "factor": make_factor,
    "as.factor": with_learnt_levels,
    "ordered": _ordered,
    "as.ordered": _as_ordered,
    "droplevels": lambda x: replace(drop_unused(as_factor(x)), contrasts=None),
    "addNA": _add_na,
    "relevel": make_relevel,
    "interaction": _interaction,
    "reorder": _reorder,
    "gl": _balanced_factor,
}
