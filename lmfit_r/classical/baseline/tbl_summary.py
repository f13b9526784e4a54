"""`tbl_summary`: from a table of data and its arguments to the variables and groups to show."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base import limits
from lmfit_r.base.arguments import check_digits, choose, several
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, LmfitError
from lmfit_r.classical.baseline import variable_summaries
from lmfit_r.classical.baseline.table import Group, SummaryTable, by_selector, look_up
from lmfit_r.classical.baseline.variable_summaries import KINDS, Variable
from lmfit_r.listings.rounding import template_fields
from lmfit_r.results.report_table import by_variable, variable_names
from lmfit_r.values.convert import column_names, to_value
from lmfit_r.values.dask_rows import PartitionedTable, needs_rows
from lmfit_r.values.frames import as_table
from lmfit_r.values.times import UNIT_WORDS
from lmfit_r.values.vectors import Factor, Matrix, Times, Value, array_of, take, type_name
from lmfit_r.values.vectors import missing as is_missing

_MOST_LEVELS = 1_000


@dataclass(frozen=True)
class _Choices:
    """The arguments that say something of each variable, all as dicts."""

    label: Mapping[str, Any]
    statistic: Mapping[str, Any]
    digits: Mapping[str, Any]
    type: Mapping[str, Any]
    value: Mapping[str, Any]


def _read_column(column: pd.Series, name: str) -> Value:
    value = to_value(column, name)
    if value is None or isinstance(value, Matrix):
        held = "no single column" if value is None else type_name(value)
        raise DataError(f"`{name}` is {held}; make it a number, or leave it out with `include`")
    return variable_summaries.in_readable_unit(value) if isinstance(value, Times) else value


def _as_factor(name: str, value: Value) -> Factor:
    factor = variable_summaries.as_categories(value)
    count = len(factor.levels)
    advice = "Is it an ID column? Leave it out with `include`."
    limits.check(count, _MOST_LEVELS, f"`{name}` has {count:,} levels", advice)
    return factor


def _is_integer(column: pd.Series, value: Value) -> bool:
    """Whether R would hold integers. pandas makes floats of those with a missing value."""
    values = array_of(value)
    whole = np.array_equal(values, np.floor(values), equal_nan=True)
    return column.dtype.kind in "iu" or (whole and bool(column.isna().any()))


def _label(name: str, value: Value, choices: _Choices) -> str:
    """A variable's label. That of a duration says its unit."""
    label = str(choices.label.get(name, name))
    if isinstance(value, Times) and not value.dates:
        unit = f"{UNIT_WORDS[value.unit]}s"
        if unit not in label.lower():
            return f"{label} ({unit})"
    return label


def _make_variable(name: str, column: pd.Series, rows: Array, choices: _Choices) -> Variable:
    """A column on some of its rows, with what the arguments say of it."""
    value = take(_read_column(column, name), rows)
    kind = "dichotomous" if name in choices.value else variable_summaries.default_kind(value)
    kind = choose("type", look_up(choices.type, name, kind) or kind, KINDS)
    label = _label(name, value, choices)
    known = ~is_missing(value)
    template = look_up(choices.statistic, name, kind)
    digits = several(look_up(choices.digits, name, kind))
    decimals = [check_digits(number, least=0) for number in digits]
    if kind != "continuous":
        factor = _as_factor(name, value)
        shown = 0
        if kind == "dichotomous":
            shown = variable_summaries.shown_level(name, factor.levels, choices.value.get(name))
        template = str(template or "{n} ({p}%)")
        return Variable(
            name, label, kind, template, factor.codes, known, factor.levels, shown, decimals
        )
    if isinstance(value, Factor):
        raise DataError(f"`{name}` is {type_name(value)}, so it can't be continuous")
    values = array_of(value)
    dates = value if isinstance(value, Times) and value.dates else None
    if not decimals:
        in_days = values * variable_summaries.days_per_unit(dates)
        decimals = [variable_summaries.default_decimals(in_days, _is_integer(column, value))]
    template = str(template or "{median} ({p25}, {p75})")
    return Variable(name, label, kind, template, values, known, decimals=decimals, dates=dates)


def _make_groups(by: Mapping[str, pd.Series], count: int) -> tuple[Array, list[Group]]:
    """The places of the rows that have a group, and the groups, with masks of those rows."""
    if not by:
        return np.arange(count), [Group("stat_0", "", np.ones(count, dtype=bool))]
    factors = [_as_factor(name, _read_column(column, name)) for name, column in by.items()]
    kept = np.flatnonzero(np.all([factor.codes >= 0 for factor in factors], axis=0))
    if not len(kept):
        raise DataError(f"`{'` or `'.join(by)}` is missing in every row")
    inner = factors[-1]
    inner_codes = inner.codes[kept]
    if len(factors) == 1:
        return kept, [
            Group(f"stat_{code + 1}", level, inner_codes == code)
            for code, level in enumerate(inner.levels)
        ]
    outer = factors[0]
    cells = outer.codes[kept].astype(np.intp) * len(inner.levels) + inner_codes
    occupied = np.unique(cells)  # A combination that never occurs gets no column.
    limits.check(len(occupied), _MOST_LEVELS, f"`by` makes {len(occupied):,} groups")
    groups = []
    for number, cell in enumerate(occupied.tolist(), 1):
        outer_code, inner_code = divmod(cell, len(inner.levels))
        level, spanner = inner.levels[inner_code], outer.levels[outer_code]
        groups.append(Group(f"stat_{number}", level, cells == cell, spanner))
    return kept, groups


def _group_notes(dropped: int, by: Sequence[str], choices: _Choices) -> list[str]:
    """The notes that say which of two variables is which, and how many rows have no group."""
    labels = [str(choices.label.get(name, name)) for name in by]
    notes = []
    if len(labels) == 2:
        notes.append(f"The columns are by {labels[0]}, and within that by {labels[1]}.")
    if dropped:
        rows = "1 row" if dropped == 1 else f"{dropped:,} rows"
        notes.append(f"Left out: {rows} with no {' or no '.join(labels)}.")
    return notes


def tbl_summary(
    data: Any,
    by: str | Sequence[str] | None = None,
    label: Mapping[str, str] | None = None,
    statistic: str | Mapping[str, str] | None = None,
    digits: int | Mapping[str, int | Sequence[int]] | None = None,
    type: Mapping[str, str] | None = None,
    value: Mapping[str, Any] | None = None,
    missing: str = "ifany",
    missing_text: str = "Unknown",
    percent: str = "column",
    include: str | Sequence[str] | None = None,
) -> SummaryTable:
    """A "Table 1" of counts, medians or means, and missing values, as in the gtsummary package.

    The dicts have variables for keys. Those of `statistic`, `digits` and `type` also take
    "all_continuous()", "all_categorical()" and "all_dichotomous()".

    Args:
        data: A table.
        by: The variable whose groups are the columns; or two, of which the first gives headings
            over the columns of the second. Rows without a group are left out.
        label: Labels, by variable.
        statistic: A template for the variables that it suits, or a dict of them. The defaults are
            "{median} ({p25}, {p75})" and "{n} ({p}%)". There are also {mean}, {sd}, {var}, {min},
            {max}, {sum}, {IQR}, any centile, {N}, {N_obs}, {N_miss} and {N_nonmiss}.
        digits: The decimals of continuous variables; or a dict, with one number or one a field.
        type: "continuous", "categorical" or "dichotomous", by variable. Unless told, numbers with
            under ten values are categorical, and logical, 0/1 and yes/no are dichotomous.
        value: The level that a dichotomous variable's one line counts, by variable.
        missing: When to count missing values: "ifany", "no" or "always".
        missing_text: The label of that line.
        percent: What percentages are of: "column", "row" or "cell".
        include: The variables, in order. The default is all.

    Returns:
        A table to print or export, with the methods `add_p`, `add_overall`, `add_n` and
        `modify_header`.

    Example:
        >>> tbl_summary(data("birthwt"), by="smoke", include=["age", "ht"]).add_p().to_frame()
              0, N = 115    1, N = 74 p-value
        age  23 (20, 26)  22 (19, 26)     0.5
        ht      7 (6.1%)     5 (6.8%)    >0.9
    """
    table = as_table(data)
    if isinstance(table, PartitionedTable):
        needs_rows()
    keys = dict(zip(column_names(table), table.columns))
    if by is not None and not isinstance(by, str | int | list | tuple):
        raise LmfitError(f"`by` must be the name of a column, or a list of two; not {by!r}")
    by_names = variable_names("by", by, keys)
    if len(set(by_names)) != len(by_names) or len(by_names) > 2:
        raise LmfitError(f"`by` takes one column or two different ones, not {by!r}")
    included = list(keys) if include is None else variable_names("include", include, keys)
    names = [name for name in included if name not in by_names]
    if not names or not len(table):
        raise DataError("there is nothing to summarise: the table needs a row and a variable")
    if isinstance(statistic, str):
        of_counts = set(template_fields(statistic)) & set(variable_summaries.COUNTS)
        statistic = {"all_categorical()" if of_counts else "all_continuous()": statistic}
    if isinstance(digits, int | np.integer):
        digits = {"all_continuous()": digits}
    choices = _Choices(
        label=by_variable("label", label, keys),
        statistic=by_selector("statistic", statistic, list(keys)),
        digits=by_selector("digits", digits, list(keys)),
        type=by_selector("type", type, list(keys)),
        value=by_variable("value", value, keys),
    )
    kept, groups = _make_groups({name: table[keys[name]] for name in by_names}, len(table))
    return SummaryTable(
        [_make_variable(name, table[keys[name]], kept, choices) for name in names],
        groups,
        choose("missing", missing, ("ifany", "no", "always")),
        str(missing_text),
        choose("percent", percent, ("column", "row", "cell")),
        _group_notes(len(table) - len(kept), by_names, choices),
    )
