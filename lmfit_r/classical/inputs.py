"""What a test was given, vectors or a formula with `data`, as samples and the `data:` line."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from math import isfinite
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like
from pandas.api.typing import SeriesGroupBy

from lmfit_r.base.arguments import choose
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, LmfitError, listed
from lmfit_r.core.caller import Caller
from lmfit_r.core.inputs import (
    Formula,
    as_numbers,
    complete,
    factor_of,
    in_one_unit,
    numbers_of,
    paired_values,
    present,
    split,
    value_of,
    words,
)
from lmfit_r.language.deparse import deparse
from lmfit_r.values.convert import as_frame, is_foreign_table
from lmfit_r.values.partitioned import check_in_memory
from lmfit_r.values.times import added
from lmfit_r.values.vectors import Factor, Times, Value

_EARLY = 1_000  # Enough values to see that groups repeat, as a rule.


def side_of(alternative: str) -> str:
    """R's name for an alternative hypothesis. `two_sided` and scipy's `two-sided` are taken too."""
    if not isinstance(alternative, str) and np.ndim(alternative):
        raise LmfitError("`alternative` was given values: this test takes at most two samples")
    if alternative in ("two.sided", "two_sided", "two-sided"):
        return "two.sided"
    return choose("alternative", alternative, ("two.sided", "less", "greater"))


def single(value: object, name: str) -> float:
    """An argument that must be one finite number."""
    if not isinstance(value, Real) or not isfinite(value):
        raise LmfitError(f"`{name}` must be a single number, not {value!r:.60}")
    return float(value)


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
    first, second = map(as_numbers, in_one_unit([value_of(x, "x"), value_of(y, "y")]), "xy")
    return Samples(present(first), present(second), name)


@np.errstate(invalid="ignore")
def _differences(pair: list[Value], name: str) -> Samples:
    if all(isinstance(value, Times) for value in pair):
        pair = [added(pair[0], pair[1], -1, {}), np.zeros(1)]  # In the unit of R's difference.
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
        value, groups = grouped_values({"x": x, "g": g})
        y = as_numbers(value, "x", ordinal)
        name = f"{words(caller, 'x', x)} and {words(caller, 'g', g)}"
    y, groups = complete(y, groups)
    return y, several_groups(factor_of(groups)), name


def grouped_values(given: Mapping[str, Any]) -> list[Value]:
    """Numbers and their groups. Where scipy takes a second sample, R takes the groups."""
    x, g = given
    values = paired_values(given)
    if isinstance(groups := values[1], np.ndarray):
        early = groups[:_EARLY]
        if 2 * len(pd.unique(early)) > len(early) and 2 * len(pd.unique(groups)) > len(groups):
            raise DataError(
                f"`{g}` names the group of each value, but its numbers hardly repeat. Pass samples "
                f"as one list, `[{x}, {g}]`; or write `factor({g})` if these are groups"
            )
    return values


def several_groups(groups: Factor) -> Factor:
    """Refuse groups that leave nothing to compare."""
    if len(groups.levels) < 2:
        raise DataError("all the complete observations are in the same group; two are needed")
    return groups


def _stacked(samples: Any) -> tuple[Array, Factor]:
    """R's list of samples: a list, a dict, a grouped column, or a table with a column for each."""
    check_in_memory(samples)
    samples = as_frame(samples) if is_foreign_table(samples) else samples
    if isinstance(samples, SeriesGroupBy):
        samples = [sample for _, sample in samples if len(sample)]
    elif isinstance(samples, Mapping | pd.DataFrame):
        samples = [sample for _, sample in samples.items()]
    elif isinstance(samples, Iterable) and getattr(samples, "dtype", "O") == "O":
        samples = list(samples)
    if not isinstance(samples, list) or not samples or not is_list_like(samples[0]):
        raise DataError('give numbers and their groups, a list of samples, or "y ~ group"')
    values = in_one_unit([value_of(sample, "x") for sample in samples])
    arrays = [present(as_numbers(value, "x")) for value in values]
    if not all(map(len, arrays)):
        raise DataError("every sample must hold data")
    codes = np.repeat(np.arange(len(arrays)), list(map(len, arrays)))
    return np.concatenate(arrays), Factor(codes, [str(code + 1) for code in range(len(arrays))])
