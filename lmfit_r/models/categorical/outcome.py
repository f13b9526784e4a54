"""The categories of a response, and their order."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, listed, warn
from lmfit_r.base.text import collation_key
from lmfit_r.design.frame import Frame
from lmfit_r.design.request import Request
from lmfit_r.design.response import response_of
from lmfit_r.language.tree import Node
from lmfit_r.values.vectors import (
    Factor,
    Matrix,
    as_factor,
    check_level_order,
    codes_in_levels,
    type_name,
)


def _without_empty_levels(label: str, outcome: Factor, weights: Array | None) -> Factor:
    """The outcome with only the levels that have some weight. Other rows get the code -1."""
    totals = np.bincount(outcome.codes, weights, len(outcome.levels))
    if totals.all():
        return outcome
    used = [level for level, total in zip(outcome.levels, totals) if total]
    empty = [level for level, total in zip(outcome.levels, totals) if not total]
    warn(f"`{label}` has no rows in {listed(map(repr, empty))}, which the model leaves out")
    return replace(outcome, codes=codes_in_levels(outcome, outcome.levels, used), levels=used)


def _order_may_be_accidental(outcome: Factor, written: Node) -> bool:
    """Whether the levels are words in alphabetical order, which nobody has said is meant."""
    levels = list(outcome.levels)
    if outcome.of_numbers or levels not in (sorted(levels), sorted(levels, key=collation_key)):
        return False
    if pd.to_numeric(pd.Series(levels), errors="coerce").is_monotonic_increasing:
        return False
    if written.kind == "call" and written.value in ("factor", "ordered", "as.ordered"):
        lists_levels = "levels" in written.tags or "" in written.tags[1:]
        return not lists_levels
    return not outcome.ordered


def ordered_outcome(request: Request, frame: Frame) -> Factor:
    """The response of `polr`. Its order decides every estimate, so it is never guessed."""
    label, outcome = response_of(request, frame)
    if not isinstance(outcome, Factor):
        raise DataError(
            f"the response must be a factor, but `{label}` is {type_name(outcome)}; "
            f"if its values stand for ordered categories, write `factor({label})`"
        )
    how = f"`ordered({label}, levels = c(...))`, from lowest to highest"
    if outcome.text:
        raise DataError(
            f"the response must be a factor, but `{label}` is text "
            f"({listed(map(repr, outcome.levels))}), which has no order; write {how}"
        )
    check_level_order(outcome, "polr")
    outcome = _without_empty_levels(label, outcome, frame.weights)
    if len(outcome.levels) < 3:
        raise DataError(
            f"the response must have 3 or more levels, but `{label}` has {len(outcome.levels)}; "
            "for two categories use `glm(..., family=binomial)`"
        )
    if _order_may_be_accidental(outcome, request.terms.variables[label]):
        warn(
            f"the levels of `{label}` are taken in alphabetical order: "
            f"{' < '.join(outcome.levels)}. To give or confirm the order, write "
            "`ordered(..., levels = c(...))`, from lowest to highest"
        )
    return outcome


def _counts_in_columns(label: str, response: Matrix) -> tuple[Factor, Array]:
    counts = response.values.T
    if (counts < 0).any() or not counts.any(axis=0).all():
        raise DataError(f"`{label}` must hold counts: none negative, and in each row not all zero")
    names = response.names or [""] * len(counts)
    levels = [name or str(number) for number, name in enumerate(names, 1)]
    if len(set(levels)) < len(levels):
        raise DataError(f"the columns of `{label}` need different names")
    return Factor(counts.argmax(axis=0), levels), np.ascontiguousarray(counts)


def nominal_outcome(request: Request, frame: Frame) -> tuple[Factor, Array | None]:
    """The response of `multinom`; and if it is a matrix, a row of counts for each category."""
    label, response = response_of(request, frame)
    if isinstance(response, Matrix) and response.values.shape[1] > 1:
        outcome, counts = _counts_in_columns(label, response)
        weighted = counts if frame.weights is None else counts * frame.weights
        if not weighted.any(axis=1).all():
            raise DataError(f"a column of `{label}` has no counts; leave it out")
        return outcome, counts
    outcome = _without_empty_levels(label, as_factor(response), frame.weights)
    if len(outcome.levels) < 2:
        raise DataError(f"`multinom` needs two or more categories, but `{label}` has only one")
    return outcome, None


def as_categorical(outcome: Factor, codes: Array) -> Any:
    """Some of the outcome's levels. Those that were numbers still equal the data's numbers."""
    categories: list[Any] = list(outcome.levels)
    if outcome.of_numbers and categories == ["FALSE", "TRUE"]:
        categories = [False, True]
    elif outcome.of_numbers:
        numbers = pd.to_numeric(pd.Series(categories), errors="coerce")
        if not numbers.hasnans:
            categories = numbers.tolist()
    return pd.Categorical.from_codes(codes, pd.Index(categories))
