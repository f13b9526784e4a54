"""Arguments as values: vectors, or a formula with `data`."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache, reduce
from itertools import pairwise
from math import isnan
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.arrays import Array, sum_of_squares
from lmfit_r.base.errors import DataError, FormulaError, listed
from lmfit_r.base.identity import IdentityKey
from lmfit_r.base.options import settings
from lmfit_r.core.call import parse_terms
from lmfit_r.core.caller import Caller
from lmfit_r.core.echo import na_action_name
from lmfit_r.design.frame import selection, with_subset
from lmfit_r.design.subset_argument import SUBSET, subset_node
from lmfit_r.language.deparse import deparse
from lmfit_r.language.evaluate import evaluate
from lmfit_r.language.parse import formula_text, parse_formula, sides
from lmfit_r.language.scope import Scope
from lmfit_r.language.tree import Node
from lmfit_r.results.pandas_types import Vector, vector
from lmfit_r.values.convert import plain_numbers, to_value
from lmfit_r.values.crossing import cross_occurring
from lmfit_r.values.frames import as_frame
from lmfit_r.values.matching import check_same_order, labels_of, match_rows, unlabelled_rows
from lmfit_r.values.text_checks import missing_marks
from lmfit_r.values.times import in_common_unit
from lmfit_r.values.vectors import (
    Factor,
    Matrix,
    Times,
    Value,
    as_factor,
    check_level_order,
    drop_unused,
    length,
    missing,
    numbers,
    restore_numbers,
    take,
)


def dict_as_series(thing: Any) -> Any:
    """A dict stands for a vector with names. Anything else stays as it is."""
    return pd.Series(thing) if isinstance(thing, dict) else thing


def value_of(thing: Any, name: str) -> Value:
    """An argument's R value. Plain floats are the caller's own, and must not be changed."""
    if (floats := plain_numbers(thing, copy=False)) is not None:
        return floats
    if isinstance(thing, str):
        raise DataError(
            f'`{name}` must be values, not the text {thing!r:.60}; pass a column, as `d["y"]`, '
            'or a formula, as `"y ~ group", data=d`'
        )
    value = to_value(dict_as_series(thing), name)
    if value is None:
        found = "missing" if thing is None else f"a {type(thing).__name__}"
        raise DataError(f"`{name}` must be a vector of values, but it is {found}")
    return value


def as_numbers(value: Value, name: str, ordinal: bool = False) -> Array:
    """A value as flat numbers, perhaps the caller's array. If `ordinal`, a factor gives codes."""
    if ordinal and isinstance(value, Factor) and not value.text:
        check_level_order(value, "rank")
        return np.where(value.codes < 0, np.nan, value.codes)
    try:
        return numbers(value).ravel(order="F")
    except DataError as error:
        raise DataError(f"`{name}`: {error}") from None


def numbers_of(thing: Any, name: str) -> Array:
    """An argument as flat numbers. It may be the caller's array, so it must not be changed."""
    return as_numbers(value_of(thing, name), name)


def in_one_unit(values: list[Value]) -> list[Value]:
    """Samples that will be compared, with any times among them put in one unit.

    Timestamps that are all at midnight may have been read in days, and the others in seconds.
    """
    timed = [value for value in values if isinstance(value, Times)]
    if len(timed) < 2:
        return values
    arrays, kind = in_common_unit(timed)
    shared = (replace(kind, values=array) for array in arrays)
    return [next(shared) if isinstance(value, Times) else value for value in values]


def labelled_like(source: object, values: Array) -> Vector:
    """Results for each element of an argument, with its labels if it has any."""
    labels = list(source) if isinstance(source, dict) else labels_of(source)
    if labels is None or len(labels) != len(values):
        return vector(values, unlabelled_rows(len(values)), named=False)
    return vector(values, labels)


def without_missing(x: Array) -> Array:
    """The numbers that are not missing."""
    return x[~np.isnan(x)] if isnan(sum_of_squares(x)) else x


def complete_rows(*values: Any) -> list[Any]:
    """The rows in which no value is missing."""
    absent = reduce(np.logical_or, map(missing, values))
    if not absent.any():
        return list(values)
    kept = np.flatnonzero(~absent)
    return [take(value, kept) for value in values]


def check_same_length(values: Mapping[str, Value]) -> None:
    """Refuse values that can't be rows of one table."""
    if len({*map(length, values.values())}) > 1:
        sizes = listed(f"`{name}` has {length(value):,}" for name, value in values.items())
        raise DataError(f"the lengths must be the same, but {sizes}")


def paired_values(things: Mapping[str, Any]) -> list[Value]:
    """Vectors whose rows go together."""
    values = {name: value_of(thing, name) for name, thing in things.items()}
    for name, value in values.items():
        if isinstance(value, Matrix):
            values[name] = as_numbers(value, name)
    check_same_length(values)
    if all(isinstance(thing, np.ndarray) for thing in things.values()):
        return list(values.values())  # Arrays have no labels to compare.
    match_rows(things)
    if any(isinstance(thing, dict) for thing in things.values()):
        check_same_order({name: dict_as_series(thing) for name, thing in things.items()})
    return list(values.values())


def factor_of(value: Value) -> Factor:
    """R's `factor`: the levels that occur. Text that marks a missing value is no group."""
    coded = as_factor(value)
    groups = drop_unused(coded) if coded is value else coded
    is_text = isinstance(value, Factor) and value.text and not value.formatted
    if is_text and (marks := missing_marks(groups.levels)):
        raise DataError(
            f"the groups have cells that seem to mark missing values: {listed(map(repr, marks))}. "
            f"Make them missing with `.replace({marks!r}, None)`, or keep them with `factor`"
        )
    return groups


def cross_groups(values: list[Value]) -> Factor:
    """The combinations of levels that occur, the first factor varying fastest."""
    return cross_occurring([factor_of(value) for value in values], ".")


def split_by_group(x: Array, groups: Factor) -> list[Array]:
    """The numbers of each level, in their order."""
    count = len(groups.levels)
    if count <= 3:  # A few masks are quicker than a sort.
        return [x.compress(groups.codes == code) for code in range(count)]
    ends = np.bincount(groups.codes + 1, minlength=count + 1).cumsum().tolist()
    ordered = x.take(groups.codes.argsort(kind="stable"))
    return [ordered[start:end] for start, end in pairwise(ends)]


@lru_cache(maxsize=256)
def _cached_text(words: IdentityKey[Node], scipen: int) -> str:
    """A loop's words are written out only once. `scipen` decides how their numbers look."""
    return deparse(words.thing)


def argument_text(caller: Caller, argument: str, thing: object) -> str:
    """An argument as the caller wrote it."""
    words = caller.words(argument, thing, "<values>")
    return _cached_text(IdentityKey(words), settings().scipen) if words.args else deparse(words)


@lru_cache(maxsize=256)
def _sides(source: str) -> tuple[Node | None, Node]:
    return sides(parse_formula(source))


class Formula:
    """A test's formula, with the data and the rows that it applies to."""

    def __init__(self, source: str, data: Any, subset: Any, na_action: Any, caller: Caller) -> None:
        if "~" not in formula_text(source):
            value_of(source, "x")  # Says what to write.
        self.source = source
        self.response, self.right = _sides(source)
        self._scope = Scope(None if data is None else as_frame(data), caller)
        self._subset = subset
        passes = na_action in (None, "na.pass", "na_pass")
        self._strict = not passes and na_action_name(na_action) == "na.fail"

    def variables(self) -> list[Node]:
        """The variables of the right side."""
        terms = parse_terms(self.source, self._scope.data)[1]
        return [terms.variables[label] for label in terms.predictors]

    def misshapen(self, form: str) -> FormulaError:
        """The error for a formula that isn't of this form."""
        return FormulaError(f"the formula must have the form {form}, not `{self.source:.200}`")

    def _rows(self, variable: Node) -> pd.Index:
        """The labels of the data's rows; without data, of a variable's."""
        scope = self._scope
        count = length(evaluate(variable, scope)) if scope.data is None else len(scope.data)
        return scope.rows(count)

    @np.errstate(all="ignore")
    def values(self, nodes: list[Node]) -> list[Value]:
        """The expressions' values in the subset's rows, with their missing values."""
        scope, labels = self._scope, list(map(deparse, nodes))
        subset = subset_node(self._subset, lambda: self._rows(nodes[0]), scope)
        named = with_subset(dict(zip(labels, nodes)), subset, scope)
        wanted = named.pop(SUBSET, None)
        values = [named[label] for label in labels]
        check_same_length(named)
        for name, value in named.items():
            if isinstance(value, Matrix) and value.values.shape[1] > 1:
                raise DataError(f"`{name}` must be a vector, not a matrix")
        values = [value.values[:, 0] if isinstance(value, Matrix) else value for value in values]
        if wanted is not None:
            rows = selection(wanted, scope.rows(length(values[0])))
            values = [restore_numbers(take(value, rows, gaps=True)) for value in values]
        for node, value in zip(nodes, values):
            if self._strict and missing(value).any():
                raise DataError(f"`{deparse(node)}` has missing values, and `na_action` is na.fail")
        return values

    def by_group(self, ordinal: bool = False) -> tuple[Array, Value, str]:
        """For `y ~ group`: the response, the groups, and R's name for the data."""
        variables = self.variables()
        if self.response is None or len(variables) != 1:
            raise self.misshapen("`y ~ group`, with one grouping variable")
        y, groups = self.values([self.response, *variables])
        name = deparse(self.response)
        return as_numbers(y, name, ordinal), groups, f"{name} by {deparse(variables[0])}"
