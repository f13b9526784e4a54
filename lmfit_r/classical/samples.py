"""Reading a test's arguments, vectors or a formula with `data`, as samples.

Each reader also returns R's name for the data, which a test prints on its `data:` line.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like
from pandas.api.typing import SeriesGroupBy

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, LmfitError, listed
from lmfit_r.core.caller import Caller
from lmfit_r.core.inputs import (
    Formula,
    argument_text,
    as_numbers,
    complete_rows,
    factor_of,
    in_one_unit,
    numbers_of,
    paired_values,
    split_by_group,
    value_of,
    without_missing,
)
from lmfit_r.language.deparse import deparse
from lmfit_r.values.dask_rows import check_in_memory
from lmfit_r.values.foreign_tables import is_foreign_table
from lmfit_r.values.frames import as_frame
from lmfit_r.values.times import add_times
from lmfit_r.values.vectors import Factor, Times, Value

_FIRST_ROWS = 1_000  # As a rule, this many values are enough to see that groups repeat.


def read_formula(
    caller: Caller, x: Any, y: Any, formula: Any, data: Any, subset: Any, na_action: Any
) -> Formula | None:
    """The formula of a call, if it has one. As in R, the data may then come second, in `y`."""
    if formula is None and not isinstance(x, str):
        if subset is not None or na_action is not None:
            raise LmfitError('`subset` and `na_action` go with a formula, such as "y ~ group"')
        return None
    if formula is None:
        formula, others = x, [y, data]
    else:
        others = [x, y, data]
    tables = [table for table in others if table is not None]
    if len(tables) > 1:
        raise LmfitError("after a formula comes only `data`; give the other arguments by name")
    return Formula(formula, tables[0] if tables else None, subset, na_action, caller)


@dataclass
class Samples:
    """One sample or two, without missing values. Paired samples are one: their differences."""

    x: Array
    y: Array | None
    name: str
    levels: list[str] | None = None  # The two groups, if a formula chose them.
    paired: bool = False

    @property
    def arrays(self) -> list[Array]:
        """The one sample or the two."""
        return [self.x] if self.y is None else [self.x, self.y]


def read_samples(
    caller: Caller, x: Any, y: Any, formula: Formula | None, paired: bool = False
) -> Samples:
    """The samples in two vectors, or in a formula: `y ~ group`, `y ~ 1` or `Pair(x, y) ~ 1`."""
    if formula is not None:
        if paired:
            raise LmfitError(
                "a formula doesn't say which rows are pairs, so it can't take `paired`; pass the "
                'two vectors with `paired=True`, or write "Pair(before, after) ~ 1"'
            )
        return _formula_samples(formula)
    name = argument_text(caller, "x", x)
    if y is None and not paired:
        return Samples(without_missing(numbers_of(x, "x")), None, name)
    name += f" and {argument_text(caller, 'y', y)}"
    if paired:
        return _differences(paired_values({"x": x, "y": y}), name)
    first, second = in_one_unit([value_of(x, "x"), value_of(y, "y")])
    return Samples(
        without_missing(as_numbers(first, "x")), without_missing(as_numbers(second, "y")), name
    )


@np.errstate(invalid="ignore")
def _differences(pair: list[Value], name: str) -> Samples:
    """Paired samples, as the differences of the complete pairs."""
    first, second = pair
    if isinstance(first, Times) and isinstance(second, Times):
        # R's subtraction of times chooses the unit in which the difference is reported.
        differences = as_numbers(add_times(first, second, -1, {}), "x")
    else:
        differences = as_numbers(first, "x") - as_numbers(second, "y")
    return Samples(without_missing(differences), None, name, paired=True)


def _formula_samples(formula: Formula) -> Samples:
    response = formula.response
    has_no_groups = formula.right.kind == "number" and formula.right.value == 1
    if response is not None and has_no_groups:
        name = deparse(response)
        if response.kind == "call" and response.value == "Pair" and len(response.args) == 2:
            return _differences(formula.values(list(response.args)), name)
        (values,) = formula.values([response])
        return Samples(without_missing(as_numbers(values, name)), None, name)
    y, by, name = formula.by_group()
    groups = factor_of(by)
    count = len(groups.levels)
    if count != 2:
        message = f"the grouping factor must have exactly 2 levels, but it has {count:,}"
        if count > 2:
            message += f" ({listed(groups.levels)}); choose two with `subset=`"
        raise DataError(message)
    first, second = split_by_group(y, groups)
    return Samples(without_missing(first), without_missing(second), name, list(groups.levels))


def read_groups(
    caller: Caller, x: Any, g: Any, formula: Formula | None, ordinal: bool = False
) -> tuple[Array, Factor, str]:
    """Complete rows of numbers and groups, from `y ~ group`, two vectors, or a list of samples."""
    if formula is not None:
        y, groups, name = formula.by_group(ordinal)
    elif g is None:
        y, groups = _stack_samples(x)
        name = argument_text(caller, "x", x)
    else:
        value, groups = grouped_values({"x": x, "g": g})
        y = as_numbers(value, "x", ordinal)
        name = f"{argument_text(caller, 'x', x)} and {argument_text(caller, 'g', g)}"
    y, groups = complete_rows(y, groups)
    return y, require_several_groups(factor_of(groups)), name


def _hardly_repeat(values: Array) -> bool:
    """Whether more than half of the values are distinct."""
    return 2 * len(pd.unique(values)) > len(values)


def grouped_values(given: Mapping[str, Any]) -> list[Value]:
    """The values of two arguments, given by name: some numbers, and the group of each.

    Where R takes the groups, scipy takes a second sample. So groups that look like one are refused.
    """
    numbers_name, groups_name = given
    numbers, groups = paired_values(given)
    if (
        isinstance(groups, np.ndarray)
        and _hardly_repeat(groups[:_FIRST_ROWS])
        and _hardly_repeat(groups)
    ):
        raise DataError(
            f"`{groups_name}` names the group of each value, but its numbers hardly repeat. "
            f"Pass samples as one list, `[{numbers_name}, {groups_name}]`; "
            f"or write `factor({groups_name})` if these are groups"
        )
    return [numbers, groups]


def require_several_groups(groups: Factor) -> Factor:
    """The same groups, after refusing a single one, which leaves nothing to compare."""
    if len(groups.levels) < 2:
        raise DataError("all the complete observations are in the same group; two are needed")
    return groups


def _list_of_samples(samples: Any) -> list[Any]:
    """The samples in a list, a dict, a grouped column, or a table with a column for each."""
    check_in_memory(samples)
    if is_foreign_table(samples):
        samples = as_frame(samples)
    if isinstance(samples, SeriesGroupBy):
        samples = [sample for _, sample in samples if len(sample)]
    elif isinstance(samples, Mapping | pd.DataFrame):
        samples = [sample for _, sample in samples.items()]
    elif isinstance(samples, Iterable) and getattr(samples, "dtype", "O") == "O":
        samples = list(samples)
    if not isinstance(samples, list) or not samples or not is_list_like(samples[0]):
        raise DataError('give numbers and their groups, a list of samples, or "y ~ group"')
    return samples


def _stack_samples(samples: Any) -> tuple[Array, Factor]:
    """Several samples as one array of numbers, and a factor that says which sample each is from."""
    values = in_one_unit([value_of(sample, "x") for sample in _list_of_samples(samples)])
    arrays = [without_missing(as_numbers(value, "x")) for value in values]
    sizes = [len(array) for array in arrays]
    if 0 in sizes:
        raise DataError("every sample must hold data")
    codes = np.repeat(np.arange(len(arrays)), sizes)
    return np.concatenate(arrays), Factor(codes, [str(code + 1) for code in range(len(arrays))])
