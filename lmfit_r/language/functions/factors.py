"""Functions that make factors and set their contrasts."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd

from lmfit_r.base import limits
from lmfit_r.base.arguments import choose
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, listed
from lmfit_r.base.numbers import special
from lmfit_r.base.text import numerals
from lmfit_r.values.contrasts import NAMED_CONTRASTS, contrast_for, indicators
from lmfit_r.values.crossing import cross_factors
from lmfit_r.values.long_integers import exact_of
from lmfit_r.values.operators import flat_numbers, sequence
from lmfit_r.values.vectors import (
    Factor,
    Logical,
    Matrix,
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


def _learnt_levels(x: Value, state: dict) -> Factor:
    """`x` as a factor whose first levels are those that it had in the fitted data."""
    rounded = isinstance(x, np.ndarray) and exact_of(x) is None
    if rounded and length(x) and np.fmax.reduce(np.abs(flat_numbers(x))) > _EXACT_INTEGERS:
        raise DataError("numbers this long can't all be told apart; make the column text")
    found = as_factor(x)
    known = state.setdefault("levels", found.levels)
    if known is found.levels:
        return found
    levels = list(dict.fromkeys([*known, *drop_unused(found).levels]))
    return replace(found, codes=codes_in_levels(found, found.levels, levels), levels=levels)


def _labelled(value: Factor, labels: list[str], count: int) -> Factor:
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
        return _learnt_levels(found, state)
    return _learnt_levels(_na_as_level(replace(found, contrasts=None), label), state)


def _wanted_levels(x: Value, levels: Value | None, exclude: Value | None, na: str) -> list[str]:
    """Missing values are a level too, unless they are excluded, as they are by default."""
    if levels is None:
        wanted = [*drop_unused(as_factor(x)).levels, *[na] * bool(missing(x).any())]
    else:
        wanted = strings(_na_as_level(as_text(levels), na))
    if len(set(wanted)) < len(wanted):
        raise DataError("`levels` names a level twice")
    excluded = [na] if exclude is None else strings(_na_as_level(as_text(exclude), na))
    return [level for level in wanted if level not in excluded]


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
        found = _learnt_levels(drop_unused(x) if isinstance(x, Factor) else x, state)
    else:
        if isinstance(x, Logical) and isinstance(levels, np.ndarray):
            x = x.values  # TRUE matches the level 1.
        source = as_text(x)
        levels, exclude = (None if v is None else match_spelling(v, x) for v in (levels, exclude))
        own = [*source.levels, *([] if levels is None else as_text(levels).levels)]
        na = state.setdefault("NA", _na_label(own))
        wanted = state.setdefault("levels", _wanted_levels(x, levels, exclude, na))
        if levels is None and exclude is not None:  # New data's new levels are to be refused.
            unseen = _wanted_levels(x, None, exclude, na)
            wanted = list(dict.fromkeys([*wanted, *unseen]))
        source = _na_as_level(source, na) if na in wanted else source
        found = Factor(codes_in_levels(source, source.levels, wanted), wanted)
    if labels is not None:
        found = _labelled(found, strings(labels), len(state["levels"]))
    in_order = isinstance(x, Factor) and x.ordered if ordered is None else flag(ordered, "ordered")
    if in_order:
        check_level_order(found, "ordered")
    na_level = na if na in found.levels else None
    return Factor(found.codes, found.levels, in_order, na_level=na_level, scrambled=found.scrambled)


def _ordered(
    x: Value, levels: Value | None = None, labels: Value | None = None, *, state: dict
) -> Value:
    return make_factor(x, levels, labels, ordered=True, state=state)


def _as_ordered(x: Value, *, state: dict) -> Value:
    """An ordered factor stays as it is, with its unused levels."""
    kept = isinstance(x, Factor) and x.ordered
    return _learnt_levels(x, state) if kept else _ordered(x, state=state)


def make_relevel(x: Value, ref: Value, *, state: dict) -> Factor:
    """R's `relevel`, which here also takes text."""
    if not isinstance(x, Factor):
        raise DataError("`relevel()` needs a factor; write `relevel(factor(x), ref = ...)`")
    if x.ordered:
        raise DataError(
            "an ordered factor has no reference level; use `factor(x, ordered = FALSE)`"
        )
    found = _learnt_levels(x, state)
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
    factors = [_learnt_levels(v, state.setdefault(place, {})) for place, v in enumerate(values)]
    cells = cross_factors(factors, "." if sep is None else strings(sep)[0])
    return _learnt_levels(drop_unused(cells), state) if flag(drop, "drop") else cells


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
    return _learnt_levels(found, state)


def _generated(
    n: Value, k: Value, length: Value | None = None, labels: Value | None = None
) -> Value:
    count, run = whole(n, "n", 1, limits.LEVELS), whole(k, "k", 1, limits.GENERATED_VALUES)
    rows = sequence(0, 1, count * run if length is None else scalar(length, "length"))
    plain = Factor((rows // run % count).astype(np.intp), numerals(count))
    return plain if labels is None else _labelled(plain, strings(labels), count)


def _cut_points(x: Array, breaks: Value) -> Array:
    if length(breaks) != 1:
        points = np.sort(flat_numbers(breaks))
        if np.any(points[1:] == points[:-1]):
            raise DataError("`breaks` are not unique")
        return points[~np.isnan(points)]
    count = whole(breaks, "breaks", 2, limits.LEVELS)
    low, high = np.fmin.reduce(x), np.fmax.reduce(x)
    margin = ((high - low) or abs(low) or 1) / 1000
    if low == high:
        return np.linspace(low - margin, high + margin, count + 1)
    return np.r_[low - margin, np.linspace(low, high, count + 1)[1:-1], high + margin]


def _interval_labels(points: Array, digits: int, right: bool, closed_end: bool) -> list[str]:
    for shown in range(digits, max(digits, 12) + 1):
        ends = [f"{p + 0:.{shown}g}" if np.isfinite(p) else special(p) for p in points]
        if len(set(ends)) == len(ends):
            break
    else:
        return [f"Range_{number}" for number in range(1, len(points))]
    # R pads `Inf` to the width of `-Inf` when both are there.
    ends[-1] = ends[-1].rjust(4 if (ends[0], ends[-1]) == ("-Inf", "Inf") else 0)
    labels = [f"({a},{b}]" if right else f"[{a},{b})" for a, b in pairwise(ends)]
    if closed_end and right:
        labels[0] = "[" + labels[0][1:]
    elif closed_end:
        labels[-1] = labels[-1][:-1] + "]"
    return labels


def make_cut(
    x: Value,
    breaks: Value,
    labels: Value | None = None,
    include_lowest: Value | bool = False,
    right: Value | bool = True,
    dig_lab: Value | None = None,
    ordered_result: Value | bool = False,
    *,
    state: dict,
) -> Value:
    """R's `cut`."""
    values = flat_numbers(x)
    if "points" not in state:
        state["points"] = _cut_points(values, breaks)
    points, count = state["points"], len(state["points"]) - 1
    closed_right, closed_end = flag(right, "right"), flag(include_lowest, "include.lowest")
    codes = np.searchsorted(points, values, side="left" if closed_right else "right") - 1
    if closed_end:
        codes[values == points[0 if closed_right else -1]] = 0 if closed_right else count - 1
    codes[codes >= count] = -1
    digits = 3 if dig_lab is None else whole(dig_lab, "dig.lab", 1, 22)
    names = _interval_labels(points, digits, closed_right, closed_end)
    if labels is not None:
        names = strings(labels)
        if names == ["FALSE"]:
            return np.where(codes < 0, np.nan, codes + 1.0)
        if len(names) != count:
            raise DataError(f"there are {len(names)} labels for {count} intervals")
    return merge_levels(Factor(codes, names, flag(ordered_result, "ordered_result")), names)


def _contrast_matrix(name: str, levels: list[str], base: Value | None = None) -> Matrix:
    limits.check(len(levels), limits.COLUMNS, "the factor has too many levels")
    if base is None:
        contrast = contrast_for(name, levels)
    elif name == "contr.treatment":
        contrast = indicators(levels, without=whole(base, "base", 1, len(levels)) - 1)
    else:
        raise DataError("`base` goes with treatment contrasts")
    array = contrast.array
    return Matrix(array if array.ndim == 2 else np.eye(len(levels))[:, array], contrast.names)


def _contrast_function(name: str) -> Callable[..., Value]:
    def contrast(n: Value, base: Value | None = None) -> Value:
        levels = strings(n) if length(n) > 1 else numerals(whole(n, "n", 2, limits.COLUMNS))
        return _contrast_matrix(name, levels, base)

    return contrast


def _resized(contrast: Matrix, columns: int) -> Matrix:
    """The first columns of a matrix, or the matrix completed by columns orthogonal to it."""
    rows, given = contrast.values.shape
    if columns <= given:
        return Matrix(contrast.values[:, :columns], contrast.names and contrast.names[:columns])
    basis = np.linalg.qr(np.c_[np.ones(rows), contrast.values], mode="complete")[0]
    names = contrast.names and [*contrast.names, *[""] * (columns - given)]
    return Matrix(np.c_[contrast.values, basis[:, given + 1 : columns + 1]], names)


def _with_contrasts(
    object: Value,
    contr: Value | None = None,
    how_many: Value | None = None,
    base: Value | None = None,
    *,
    state: dict,
) -> Value:
    found = _learnt_levels(object, state)
    count = len(state["levels"])
    if contr is None or isinstance(contr, Factor):
        default = "poly" if found.ordered else "treatment"
        name = "contr." + (default if contr is None else strings(contr)[0]).removeprefix("contr.")
        if how_many is None and base is None:
            return replace(found, contrasts=None if contr is None else name)
        contr = _contrast_matrix(name, state["levels"], base)
    matrix = contr if isinstance(contr, Matrix) else Matrix(flat_numbers(contr)[:, None])
    contrast_for(matrix, state["levels"])
    columns = count - 1 if how_many is None else whole(how_many, "how.many", 1, count - 1)
    return replace(found, contrasts=_resized(matrix, columns))


TABLE: dict[str, Callable[..., Value]] = {
    "factor": make_factor,
    "as.factor": _learnt_levels,
    "ordered": _ordered,
    "as.ordered": _as_ordered,
    "droplevels": lambda x: replace(drop_unused(as_factor(x)), contrasts=None),
    "addNA": _add_na,
    "relevel": make_relevel,
    "interaction": _interaction,
    "reorder": _reorder,
    "gl": _generated,
    "cut": make_cut,
    "C": _with_contrasts,
    **{name: _contrast_function(name) for name in NAMED_CONTRASTS},
}
