"""Contrasts among labelled combinations, within groups."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import LmfitError, ModelError
from lmfit_r.core.reference_grid import crossing
from lmfit_r.values.vectors import Value, strings, take, text
from lmfit_r.verbs.marginal.combinations import Combinations
from lmfit_r.verbs.marginal.families import (
    METHODS,
    Choices,
    Coefficients,
    check_count,
    method_named,
    named_family,
    own_family,
)

_NUMBER = re.compile(r"\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?\s*")
_OPERATOR = re.compile(r"[-+/*]")

Labels = dict[str, list[str]]


def _bracketed(labels: list[str]) -> list[str]:
    return [f"({label})" if _OPERATOR.search(label) else label for label in labels]


def _spellings(source: Combinations, names: Sequence[str], places: Array) -> list[list[str]]:
    """The rows' labels as contrasts show them (`(a-b)`, `dose2`), and in plainer ways."""
    plain = [strings(take(source.labels[name], places)) for name in names]
    named = [
        [name + label for label in own] if all(map(_NUMBER.fullmatch, own)) else own
        for name, own in zip(names, plain)
    ]
    joined, bare = ([" ".join(parts) for parts in zip(*own)] for own in (named, plain))
    return [_bracketed(joined), joined, bare]


def _family(method: Any, spellings: list[list[str]], choices: Choices) -> Coefficients:
    if isinstance(method, str):
        return named_family(method_named(method), spellings, choices)
    return own_family(method, spellings[1], spellings[2])


def _interaction(
    source: Combinations, names: Sequence[str], places: Array, methods: list[Any], choices: Choices
) -> tuple[Labels, Array]:
    """Products of a family for each variable. The first variable's contrasts vary fastest."""
    levels = [source.codes(name, places) for name in names]
    headings, families = [], []
    for number, name in enumerate(names):
        method, codes = methods[number % len(methods)], levels[number]
        examples = places[np.unique(codes, return_index=True)[1]]
        shown, *others = _spellings(source, [name], examples)
        labels, rows = _family(method, [_bracketed(others[-1]), *others, shown], choices)
        headings.append(f"{name}_{method if isinstance(method, str) else 'custom'}")
        families.append((labels, rows[:, codes]))
    sizes = [len(labels) for labels, _ in families]
    if np.prod([codes.max() + 1 for codes in levels]) > len(places):
        raise ModelError("interaction contrasts need every combination of the factors' levels")
    check_count(int(np.prod(sizes, dtype=float)), len(places))
    picks = crossing(sizes)
    columns = {x: [own[0][at] for at in pick] for x, own, pick in zip(headings, families, picks)}
    return columns, reduce(np.multiply, (own[1][pick] for own, pick in zip(families, picks)))


def _check_choices(methods: Sequence[Any], choices: Choices) -> None:
    named = [METHODS[method_named(one)] for one in methods if isinstance(one, str)]
    heeded = {name for method in named for name in (*method.heeds, "include", "exclude")}
    for name, value in vars(choices).items():
        if value is not None and value is not False and name not in heeded:
            raise LmfitError(f"`{name}` has no meaning for these contrasts")


def contrasted(
    source: Combinations,
    methods: list[Any],
    interaction: bool,
    by: Sequence[str],
    choices: Choices,
    ratios: bool = True,
    heading: str = "contrast",
) -> Combinations:
    """The contrasts of `methods[0]` in each group, or the `interaction` of all of them."""
    _check_choices(methods, choices)
    names = [name for name in source.labels if name not in by]
    if not names:
        raise ModelError("every variable is in `by`, so there is nothing left to compare")
    heading += "1" * (heading in by)
    columns: Labels = {}
    groups, parts, balanced = source.groups(by), [], True
    # A nested factor may have a single level in some groups.
    groups = [places for places in groups if len(places) > 1] or groups
    for places in groups:
        if interaction:
            labels, weights = _interaction(source, names, places, methods, choices)
        else:
            own, weights = _family(methods[0], _spellings(source, names, places), choices)
            labels = {heading: own}
        check_count(len(weights) * len(groups), source.rows.shape[1])
        for name, own in labels.items():
            columns.setdefault(name, []).extend(own)
        parts.append(source.mixed(weights, places))
        balanced &= bool(np.abs(weights.sum(axis=1)).max() < 1e-6)
    scale = source.scale and source.scale.of_contrasts(ratios and balanced)
    if interaction and scale and scale.contrasted:
        scale = None  # R has no note on the scale of these.
    examples = np.repeat([places[0] for places in groups], [len(rows) for rows, _ in parts])
    values: dict[str, Value] = {name: text(*own) for name, own in columns.items()}
    values |= {name: take(source.labels[name], examples) for name in by}
    named = isinstance(methods[0], str) and not interaction
    return replace(
        source,
        labels=values,
        orders={name: order for name, order in source.orders.items() if name in by},
        rows=np.vstack([rows for rows, _ in parts]),
        offset=np.concatenate([offset for _, offset in parts]),
        heading="estimate",
        scale=scale,
        paired_within=frozenset(by)
        if named and METHODS[method_named(methods[0])].all_pairs
        else None,
        compared=tuple(names),
        among=max(map(len, groups)),
    )
