"""The table, and the function that makes it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from lmfit_r.base import limits
from lmfit_r.base.arguments import check_digits, choose, several
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, LmfitError
from lmfit_r.classical.baseline import variables
from lmfit_r.classical.baseline.comparisons import OF_NUMBERS, compared
from lmfit_r.classical.baseline.variables import KINDS, Variable
from lmfit_r.listings.layout import Listing, Section
from lmfit_r.listings.rounding import fields, fixed, styled_p
from lmfit_r.listings.vectors import Style
from lmfit_r.results.report_table import ReportTable, Row, by_variable, characteristics, check_names
from lmfit_r.values.convert import as_table, column_names, to_value
from lmfit_r.values.partitioned import PartitionedTable, needs_rows
from lmfit_r.values.times import UNIT_WORDS
from lmfit_r.values.vectors import Factor, Matrix, Times, Value, array_of, take, type_name
from lmfit_r.values.vectors import missing as is_missing

_MOST_LEVELS = 1_000
# gtsummary's selectors, which serve as keys beside the names of variables. The narrowest is first.
_SELECTORS = {
    "all_dichotomous()": ("dichotomous",),
    "all_categorical()": ("categorical", "dichotomous"),
    "all_continuous()": ("continuous",),
}


def _selected(argument: str, given: object, names: Sequence[str]) -> dict[str, Any]:
    return by_variable(argument, given, [*names, *_SELECTORS])


def _choice(chosen: Mapping[str, Any], name: str, kind: str) -> Any:
    keys = (name, *(key for key, kinds in _SELECTORS.items() if kind in kinds))
    return next((chosen[key] for key in keys if key in chosen), None)


@dataclass(frozen=True, eq=False, repr=False)
class SummaryTable(ReportTable):
    """What `tbl_summary` returns. Its `add_` methods each give a table with one more column."""

    _variables: Sequence[Variable]
    _columns: Sequence[tuple[str, Array]]  # Each one's heading and rows.
    _groups: Sequence[Array]
    _missing: str
    _missing_text: str
    _percent: str
    _dropped: str = ""
    _tests: Sequence[tuple[str, str]] = ()  # The p-value of each variable, and its test.
    _with_n: bool = False

    def _need_groups(self, method: str) -> None:
        if not self._groups:
            raise LmfitError(f"`{method}` needs groups: give `tbl_summary` a `by`")

    def add_p(
        self,
        test: str | Mapping[str, str] | None = None,
        pvalue_fun: Callable[[float], str] = styled_p,
    ) -> Self:
        """Test each variable across the groups: by ranks, chi-squared, or Fisher's for few counts.

        `test` is "t.test", "wilcox.test", "oneway.test", "kruskal.test", "chisq.test",
        "chisq.test.no.correct" or "fisher.test", for all that it suits; or a dict by variable.
        """
        self._need_groups("add_p")
        if isinstance(test, str):
            numeric = test.replace("_", ".") in OF_NUMBERS
            test = {"all_continuous()" if numeric else "all_categorical()": test}
        chosen = _selected("test", test, [own.name for own in self._variables])
        chosen = {key: str(name).replace("_", ".") for key, name in chosen.items()}
        results = (
            compared(own, self._groups, _choice(chosen, own.name, own.kind))
            for own in self._variables
        )
        tests = [(str(pvalue_fun(p)) if p == p else "", method) for p, method in results]
        return replace(self, _tests=tests)

    def add_overall(self, last: bool = False) -> Self:
        """A column for all the groups together, before them or `last`."""
        self._need_groups("add_overall")
        overall = [("Overall", np.ones_like(self._groups[0]))]
        columns = list(self._columns)
        return replace(self, _columns=columns + overall if last else overall + columns)

    def add_n(self) -> Self:
        """A column with the number of values that each variable has."""
        return replace(self, _with_n=True)

    def _rows(self, variable: Variable, decimals: int | None) -> Iterator[Row]:
        columns = [rows for _, rows in self._columns]
        if variable.kind == "continuous":
            yield variable.label, False, [variable.measured(rows, decimals) for rows in columns]
        else:
            cells = list(zip(*(variable.counted(rows, self._percent) for rows in columns)))
            if variable.kind == "dichotomous":
                yield variable.label, False, cells[variable.shown]
            else:
                yield variable.label, False, [""] * len(columns)
                yield from ((level, True, own) for level, own in zip(variable.levels, cells))
        if self._missing == "always" or (self._missing == "ifany" and not variable.known.all()):
            gaps = [fixed(int((rows & ~variable.known).sum()), 0) for rows in columns]
            yield self._missing_text, True, gaps

    def _listing(self, style: Style) -> Listing:
        rows: list[Row] = []
        for place, variable in enumerate(self._variables):
            before = [fixed(int(variable.known.sum()), 0)] * self._with_n
            after = [self._tests[place][0]] if self._tests else []
            for label, inset, cells in self._rows(variable, style.given_digits):
                rows.append((label, inset, [*before, *cells, *after]))
                before, after = [""] * len(before), [""] * len(after)
        headers = [f"{name}{', ' * bool(name)}N = {own.sum():,}" for name, own in self._columns]
        headers = [*["N"] * self._with_n, *headers, *["p-value"] * bool(self._tests)]
        legends = dict.fromkeys(variables.legend(own.template) for own in self._variables)
        methods = dict.fromkeys(method for _, method in self._tests if method)
        base = {"row": "Percentages are of each row.", "cell": "Percentages are of all groups."}
        notes = "; ".join(legends), base.get(self._percent), "; ".join(methods), self._dropped
        return [Section((), characteristics(headers, rows), [note for note in notes if note])]


def _read(column: pd.Series, name: str) -> Value:
    value = to_value(column, name)
    if value is None or isinstance(value, Matrix):
        held = "no single column" if value is None else type_name(value)
        raise DataError(f"`{name}` is {held}; make it a number, or leave it out with `include`")
    return variables.in_usual_unit(value) if isinstance(value, Times) else value


def _levels(name: str, value: Value) -> Factor:
    coded = variables.categories(value)
    count, cure = len(coded.levels), "Is it an ID column? Leave it out with `include`."
    limits.check(count, _MOST_LEVELS, f"`{name}` has {count:,} levels", cure)
    return coded


def _variable(name: str, value: Value, whole: bool, chosen: Mapping[str, Mapping]) -> Variable:
    """A variable, with what the arguments in `chosen` say of it."""
    kind = "dichotomous" if name in chosen["value"] else variables.usual_kind(value)
    kind = choose("type", _choice(chosen["type"], name, kind) or kind, KINDS)
    label, known = str(chosen["label"].get(name, name)), ~is_missing(value)
    times = value if isinstance(value, Times) else None
    if times and not times.dates and (unit := f"{UNIT_WORDS[times.unit]}s") not in label.lower():
        label += f" ({unit})"
    template = _choice(chosen["statistic"], name, kind)
    digits = several(_choice(chosen["digits"], name, kind))
    decimals = [check_digits(own, least=0) for own in digits]
    if kind != "continuous":
        coded = _levels(name, value)
        given = chosen["value"].get(name)
        shown = variables.shown_level(name, coded.levels, given) if kind == "dichotomous" else 0
        template = str(template or "{n} ({p}%)")
        return Variable(
            name, label, kind, template, coded.codes, known, coded.levels, shown, decimals
        )
    if isinstance(value, Factor):
        raise DataError(f"`{name}` is {type_name(value)}, so it can't be continuous")
    values, template = array_of(value), str(template or "{median} ({p25}, {p75})")
    dates = times if times and times.dates else None
    decimals = decimals or [variables.usual_decimals(values * variables.in_days(dates), whole)]
    return Variable(name, label, kind, template, values, known, decimals=decimals, dates=dates)


def tbl_summary(
    data: Any,
    by: str | None = None,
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
        by: The variable whose groups are the columns. Rows without a group are left out.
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
        A table to print or export, with the methods `add_p`, `add_overall` and `add_n`.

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
    if by is not None and not isinstance(by, str):
        raise LmfitError(f"`by` must be the name of one column, not {by!r}")
    check_names("by", several(by), keys)
    check_names("include", several(include), keys)
    names = [name for name in (keys if include is None else several(include)) if name != by]
    if not names or not len(table):
        raise DataError("there is nothing to summarise: the table needs a row and a variable")
    if isinstance(statistic, str):
        counts = set(fields(statistic)) & set(variables.COUNTS)
        statistic = {"all_categorical()" if counts else "all_continuous()": statistic}
    if isinstance(digits, int | np.integer):
        digits = {"all_continuous()": digits}
    selecting = {"statistic": statistic, "digits": digits, "type": type}
    chosen = {argument: _selected(argument, own, list(keys)) for argument, own in selecting.items()}
    chosen |= {
        "label": by_variable("label", label, keys),
        "value": by_variable("value", value, keys),
    }
    kept, columns, dropped = np.arange(len(table)), [("", np.ones(len(table), bool))], ""
    if by is not None:
        groups = _levels(by, _read(table[keys[by]], by))
        kept = np.flatnonzero(groups.codes >= 0)
        if not len(kept):
            raise DataError(f"`{by}` is missing in every row")
        columns = [(level, groups.codes[kept] == at) for at, level in enumerate(groups.levels)]
        if lost := len(table) - len(kept):
            dropped = (
                f"Left out: {lost:,} row{'s' * (lost > 1)} with no {chosen['label'].get(by, by)}."
            )
    own = []
    for name in names:
        column = table[keys[name]]
        values = take(_read(column, name), kept)
        own.append(_variable(name, values, _is_integer(column, values), chosen))
    return SummaryTable(
        own,
        columns,
        [] if by is None else [rows for _, rows in columns],
        choose("missing", missing, ("ifany", "no", "always")),
        str(missing_text),
        choose("percent", percent, ("column", "row", "cell")),
        dropped,
    )


def _is_integer(column: pd.Series, value: Value) -> bool:
    """Whether R would hold integers. pandas makes floats of those with a missing value."""
    values = array_of(value)
    whole = np.array_equal(values, np.floor(values), equal_nan=True)
    return column.dtype.kind in "iu" or (whole and bool(column.isna().any()))
