"""What a test was given, vectors or a formula with `data`, as samples and the `data:` line."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache, reduce
from itertools import pairwise
from math import isfinite
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.arguments import choose
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, FormulaError, LmfitError, listed
from lmfit_r.core.call import expression, parse_terms
from lmfit_r.core.caller import Caller
from lmfit_r.core.echo import na_action_name
from lmfit_r.language.deparse import deparse
from lmfit_r.language.evaluate import evaluate
from lmfit_r.language.parse import formula_text, parse_formula, sides
from lmfit_r.language.scope import Scope
from lmfit_r.language.tree import Node
from lmfit_r.results.pandas_types import Vector, vector
from lmfit_r.values.convert import as_frame, to_value
from lmfit_r.values.matching import labels_of, match_rows, unlabelled
from lmfit_r.values.operators import positions
from lmfit_r.values.vectors import (
    Factor,
    Matrix,
    Value,
    as_factor,
    drop_unused,
    length,
    missing,
    numbers,
    take,
)

_PLAIN_NUMBERS = frozenset({int, float})


def side_of(alternative: str) -> str:
    """R's name for an alternative hypothesis. `two_sided` and scipy's `two-sided` are taken too."""
    if alternative in ("two.sided", "two_sided", "two-sided"):
        return "two.sided"
    return choose("alternative", alternative, ("two.sided", "less", "greater"))


def single(value: object, name: str) -> float:
    """An argument that must be one finite number."""
    if not isinstance(value, Real) or not isfinite(value):
        raise LmfitError(f"`{name}` must be a single number, not {value!r:.60}")
    return float(value)


def value_of(thing: Any, name: str) -> Value:
    """An argument's R value. Plain numbers skip pandas, which takes longer than a small test."""
    kind = type(thing)
    if kind in _PLAIN_NUMBERS or (kind in (list, tuple) and {*map(type, thing)} <= _PLAIN_NUMBERS):
        return np.array(thing, dtype=float, ndmin=1)
    if kind is np.ndarray and thing.ndim == 1 and thing.dtype.kind in "fiu":
        return thing.astype(float, copy=False)
    if isinstance(thing, str):
        raise DataError(
            f'`{name}` must be values, not the text {thing!r:.60}; pass a column, as `d["y"]`, '
            'or a formula, as `"y ~ group", data=d`'
        )
    value = to_value(pd.Series(thing) if isinstance(thing, dict) else thing, name)
    if value is None:
        found = "missing" if thing is None else f"a {kind.__name__}"
        raise DataError(f"`{name}` must be a vector of values, but it is {found}")
    return value


def as_numbers(value: Value, name: str, ordinal: bool = False) -> Array:
    """A value as flat numbers, which may be the caller's own. If `ordinal`, a factor's codes."""
    if ordinal and isinstance(value, Factor) and not value.text:
        return np.where(value.codes < 0, np.nan, value.codes)
    try:
        return numbers(value).ravel(order="F")
    except DataError as error:
        raise DataError(f"`{name}`: {error}") from None


def numbers_of(thing: Any, name: str) -> Array:
    """An argument as a flat array of numbers, which may be the caller's own."""
    return as_numbers(value_of(thing, name), name)


def like(source: object, values: Array) -> Vector:
    """Results for each element of an argument, with its labels if it has any."""
    own = list(source) if isinstance(source, dict) else labels_of(source)
    named = own is not None and len(own) == len(values)
    labels: Any = own if named else unlabelled(len(values))
    return vector(values, labels, named)


def present(x: Array) -> Array:
    """The numbers that are not missing."""
    absent = np.isnan(x)
    return x[~absent] if absent.any() else x


def complete(*values: Any) -> list[Any]:
    """The rows in which no value is missing."""
    absent = reduce(np.logical_or, map(missing, values))
    if not absent.any():
        return list(values)
    kept = np.flatnonzero(~absent)
    return [take(value, kept) for value in values]


def same_length(values: Mapping[str, Value]) -> None:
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
    same_length(values)
    match_rows(things)
    return list(values.values())


def factor_of(value: Value) -> Factor:
    """R's `factor`: the levels that occur."""
    coded = as_factor(value)
    return drop_unused(coded) if coded is value else coded


def crossed(values: list[Value]) -> Factor:
    """The combinations of levels that occur, the first factor varying fastest."""
    cells, *others = map(factor_of, values)
    for other in others:
        size = len(cells.levels)
        used, codes = np.unique(other.codes * np.int64(size) + cells.codes, return_inverse=True)
        names = [f"{cells.levels[code % size]}.{other.levels[code // size]}" for code in used]
        cells = Factor(codes, names)
    return cells


def split(x: Array, groups: Factor) -> list[Array]:
    """The numbers of each level, in their order."""
    count = len(groups.levels)
    if count <= 3:
        return [x.compress(groups.codes == code) for code in range(count)]
    ends = np.bincount(groups.codes + 1, minlength=count + 1).cumsum().tolist()
    ordered = x.take(groups.codes.argsort(kind="stable"))
    return [ordered[start:end] for start, end in pairwise(ends)]


def words(caller: Caller, argument: str, thing: object) -> str:
    """An argument as the caller wrote it."""
    return deparse(caller.words(argument, thing, "<values>"))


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

    @np.errstate(all="ignore")
    def values(self, nodes: list[Node]) -> list[Value]:
        """The expressions' values in the subset's rows, with their missing values."""
        values = [evaluate(node, self._scope) for node in nodes]
        named = dict(zip(map(deparse, nodes), values))
        same_length(named)
        for name, value in named.items():
            if isinstance(value, Matrix) and value.values.shape[1] > 1:
                raise DataError(f"`{name}` must be a vector, not a matrix")
        values = [value.values[:, 0] if isinstance(value, Matrix) else value for value in values]
        subset = expression("subset", self._subset, self._scope)
        if subset is not None:
            rows = positions(evaluate(subset, self._scope), length(values[0]))
            values = [take(value, rows, gaps=True) for value in values]
        for node, value in zip(nodes, values) if self._strict else ():
            if missing(value).any():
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


def formula_of(
    caller: Caller, x: Any, y: Any, formula: Any, data: Any, subset: Any, na_action: Any
) -> Formula | None:
    """The formula of a call, if it has one. As in R, the data may then come second, in `y`."""
    if formula is None and not isinstance(x, str):
        if subset is not None or na_action is not None:
            raise LmfitError('`subset` and `na_action` go with a formula, such as "y ~ group"')
        return None
    tables = [own for own in (None if formula is None else x, y, data) if own is not None]
    if len(tables) > 1:
        raise LmfitError("after a formula comes only `data`; give the other arguments by name")
    source = x if formula is None else formula
    return Formula(source, tables[0] if tables else None, subset, na_action, caller)


@dataclass
class Samples:
    """One sample or two, without missing values. Paired samples are one: their differences."""

    x: Array
    y: Array | None
    name: str
    levels: list[str] | None = None
    paired: bool = False


def samples_of(
    caller: Caller, x: Any, y: Any, formula: Formula | None, paired: bool = False
) -> Samples:
    """From vectors, or from `y ~ group`, `y ~ 1` or `Pair(x, y) ~ 1`."""
    if formula is not None:
        if paired:
            raise LmfitError(
                "a formula doesn't say which rows are pairs, so it can't take `paired`; pass the "
                'two vectors with `paired=True`, or write "Pair(before, after) ~ 1"'
            )
        return _formula_samples(formula)
    name = words(caller, "x", x)
    if y is None and not paired:
        return Samples(present(numbers_of(x, "x")), None, name)
    name += f" and {words(caller, 'y', y)}"
    if paired:
        return _differences(paired_values({"x": x, "y": y}), name)
    return Samples(present(numbers_of(x, "x")), present(numbers_of(y, "y")), name)


@np.errstate(invalid="ignore")
def _differences(pair: list[Value], name: str) -> Samples:
    first, second = map(as_numbers, pair, "xy")
    return Samples(present(first - second), None, name, paired=True)


def _formula_samples(formula: Formula) -> Samples:
    response = formula.response
    if response is not None and (formula.right.kind, formula.right.value) == ("number", 1):
        name = deparse(response)
        if (response.kind, response.value, len(response.args)) == ("call", "Pair", 2):
            return _differences(formula.values(list(response.args)), name)
        return Samples(present(as_numbers(formula.values([response])[0], name)), None, name)
    y, by, name = formula.by_group()
    groups = factor_of(by)
    if len(groups.levels) != 2:
        raise DataError(
            f"the grouping factor must have exactly 2 levels, but it has {len(groups.levels):,}"
            + f" ({listed(groups.levels)}); choose two with `subset=`" * (len(groups.levels) > 2)
        )
    first, second = map(present, split(y, groups))
    return Samples(first, second, name, list(groups.levels))


def groups_of(
    caller: Caller, x: Any, g: Any, formula: Formula | None, ordinal: bool = False
) -> tuple[Array, Factor, str]:
    """Complete rows of numbers and groups, from `y ~ group`, two vectors, or a list of samples."""
    if formula is not None:
        y, groups, name = formula.by_group(ordinal)
    elif g is None:
        y, groups = _stacked(x)
        name = words(caller, "x", x)
    else:
        value, groups = paired_values({"x": x, "g": g})
        y = as_numbers(value, "x", ordinal)
        name = f"{words(caller, 'x', x)} and {words(caller, 'g', g)}"
    y, groups = complete(y, groups)
    return y, several_groups(factor_of(groups)), name


def several_groups(groups: Factor) -> Factor:
    """Refuse groups that leave nothing to compare."""
    if len(groups.levels) < 2:
        raise DataError("all the complete observations are in the same group; two are needed")
    return groups


def _stacked(samples: Any) -> tuple[Array, Factor]:
    """R's list of samples: a list, a dict, or a table with a column for each."""
    if isinstance(samples, Mapping | pd.DataFrame):
        samples = [sample for _, sample in samples.items()]
    if not isinstance(samples, list | tuple) or not samples or np.ndim(samples[0]) != 1:
        raise DataError('give numbers and their groups, a list of samples, or "y ~ group"')
    arrays = [present(numbers_of(sample, "x")) for sample in samples]
    if not all(map(len, arrays)):
        raise DataError("every sample must hold data")
    codes = np.repeat(np.arange(len(arrays)), list(map(len, arrays)))
    return np.concatenate(arrays), Factor(codes, [str(code + 1) for code in range(len(arrays))])
