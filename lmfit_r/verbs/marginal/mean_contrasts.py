"""Contrasts among labelled combinations, within groups."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle
from math import prod
from typing import Any

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import LmfitError, ModelError
from lmfit_r.core.reference_grid import crossing
from lmfit_r.values.vectors import Value, check_level_order, strings, take, text
from lmfit_r.verbs.marginal.combinations import Combinations
from lmfit_r.verbs.marginal.contrast_families import (
    METHODS,
    Coefficients,
    ContrastOptions,
    check_count,
    coefficients_given,
    coefficients_of_family,
    method_named,
)
from lmfit_r.verbs.marginal.scales import Scale

_NUMBER = re.compile(r"\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?\s*")
_OPERATOR = re.compile(r"[-+/*]")
_USE_THE_ORDER = ("poly", "opoly", "consec", "mean_chg", "helmert")

Labels = dict[str, list[str]]


def _in_brackets(labels: list[str]) -> list[str]:
    """Labels as parts of a contrast, with brackets round any that holds an operator."""
    return [f"({label})" if _OPERATOR.search(label) else label for label in labels]


def _spell_levels(source: Combinations, names: Sequence[str], places: Array) -> list[list[str]]:
    """Three spellings of some rows' labels, by any of which a user may name them.

    The first is what contrasts show: `(a-b)`, or `dose2` for the number 2. The second has no
    brackets, and the third has no variable's name either.
    """
    bare_columns = []
    named_columns = []
    for name in names:
        labels = strings(take(source.labels[name], places))
        bare_columns.append(labels)
        if all(map(_NUMBER.fullmatch, labels)):
            labels = [name + label for label in labels]
        named_columns.append(labels)
    named = [" ".join(parts) for parts in zip(*named_columns)]
    bare = [" ".join(parts) for parts in zip(*bare_columns)]
    return [_in_brackets(named), named, bare]


def _coefficients(
    method: Any, spellings: list[list[str]], options: ContrastOptions
) -> Coefficients:
    """The labels and coefficients of a named family, or of the user's own contrasts."""
    if isinstance(method, str):
        return coefficients_of_family(method_named(method), spellings, options)
    return coefficients_given(method, spellings[1], spellings[2])


def _interaction_coefficients(
    source: Combinations,
    names: Sequence[str],
    places: Array,
    methods: list[Any],
    options: ContrastOptions,
) -> tuple[Labels, Array]:
    """Products of a family for each variable. The first variable's contrasts vary fastest."""
    families: dict[str, Coefficients] = {}
    cell_count = 1
    for name, method in zip(names, cycle(methods)):
        codes = source.codes(name, places)
        first_of_each_level = places[np.unique(codes, return_index=True)[1]]
        cell_count *= len(first_of_each_level)
        shown, named, bare = _spell_levels(source, [name], first_of_each_level)
        # Here the heading names the variable, so the labels need not.
        labels, rows = _coefficients(method, [_in_brackets(bare), named, bare, shown], options)
        heading = f"{name}_{method if isinstance(method, str) else 'custom'}"
        families[heading] = (labels, rows[:, codes])
    if cell_count > len(places):
        raise ModelError("interaction contrasts need every combination of the factors' levels")

    sizes = [len(labels) for labels, _ in families.values()]
    check_count(prod(sizes), len(places))
    columns = {}
    products = np.ones((prod(sizes), len(places)))
    for (heading, (labels, rows)), picks in zip(families.items(), crossing(sizes)):
        columns[heading] = [labels[pick] for pick in picks]
        products *= rows[picks]
    return columns, products


def _check_options(methods: Sequence[Any], options: ContrastOptions) -> None:
    """Refuse an option that none of the families would heed."""
    heeded: set[str] = set()
    for method in methods:
        if isinstance(method, str):
            heeded |= {"include", "exclude", *METHODS[method_named(method)].options}
    for name, value in vars(options).items():
        if value is not None and value is not False and name not in heeded:
            raise LmfitError(f"`{name}` has no meaning for these contrasts")


def _scale_of_contrasts(source: Combinations, ratios: bool, interaction: bool) -> Scale | None:
    if source.scale is None:
        return None
    scale = source.scale.of_contrasts(ratios)
    if interaction and scale.contrasted:
        return None  # R has no note on the scale of these.
    return scale


def make_contrasts(
    source: Combinations,
    methods: list[Any],
    interaction: bool,
    by: Sequence[str],
    options: ContrastOptions,
    ratios: bool = True,
    heading: str = "contrast",
) -> Combinations:
    """The contrasts of `methods[0]` in each group, or the `interaction` of all of them."""
    _check_options(methods, options)
    names = [name for name in source.labels if name not in by]
    if not names:
        raise ModelError("every variable is in `by`, so there is nothing left to compare")
    for method in methods:
        if isinstance(method, str) and method_named(method) in _USE_THE_ORDER:
            for name in names:
                check_level_order(source.labels[name], "contrast")
    if heading in by:
        heading += "1"
    groups = source.groups(by)
    # A nested factor may have a single level in some groups.
    groups = [places for places in groups if len(places) > 1] or groups

    columns: Labels = {}
    rows, offsets = [], []
    all_sum_to_zero = True
    for places in groups:
        if interaction:
            labels, weights = _interaction_coefficients(source, names, places, methods, options)
        else:
            spellings = _spell_levels(source, names, places)
            contrast_names, weights = _coefficients(methods[0], spellings, options)
            labels = {heading: contrast_names}
        check_count(len(weights) * len(groups), source.rows.shape[1])
        for name, column in labels.items():
            columns.setdefault(name, []).extend(column)
        group_rows, group_offsets = source.weighted_sums(weights, places)
        rows.append(group_rows)
        offsets.append(group_offsets)
        if np.abs(weights.sum(axis=1)).max() >= 1e-6:
            all_sum_to_zero = False

    first_of_group = np.repeat([places[0] for places in groups], list(map(len, rows)))
    values: dict[str, Value] = {name: text(*column) for name, column in columns.items()}
    values |= {name: take(source.labels[name], first_of_group) for name in by}
    is_named = isinstance(methods[0], str) and not interaction
    all_pairs = is_named and METHODS[method_named(methods[0])].all_pairs
    return replace(
        source,
        labels=values,
        orders={name: order for name, order in source.orders.items() if name in by},
        rows=np.vstack(rows),
        offset=np.concatenate(offsets),
        heading="estimate",
        scale=_scale_of_contrasts(source, ratios and all_sum_to_zero, interaction),
        paired_within=frozenset(by) if all_pairs else None,
        compared=tuple(names),
        means_compared=max(map(len, groups)),
    )
