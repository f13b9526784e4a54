"""The table of a sample: its rows, its columns, and the methods that add more."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from math import isnan
from typing import Any, Self

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import LmfitError
from lmfit_r.classical.baseline.group_tests import TESTS_OF_NUMBERS, compare_groups
from lmfit_r.classical.baseline.variable_summaries import Variable, describe_template
from lmfit_r.listings.rounding import format_fixed, format_p_journal, format_percent
from lmfit_r.results.report_table import Column, Contents, ReportTable, Row, by_variable

# gtsummary's selectors, which serve as keys beside the names of variables. The narrowest is first.
_SELECTORS = {
    "all_dichotomous()": ("dichotomous",),
    "all_categorical()": ("categorical", "dichotomous"),
    "all_continuous()": ("continuous",),
}
_PERCENT_NOTES = {"row": "Percentages are of each row.", "cell": "Percentages are of all groups."}


def by_selector(argument: str, given: object, names: Sequence[str]) -> dict[str, Any]:
    """An argument that is a dict with variables or selectors for keys."""
    return by_variable(argument, given, [*names, *_SELECTORS])


def look_up(choices: Mapping[str, Any], name: str, kind: str) -> Any:
    """What such a dict says of a variable: by its name, or else by its kind. None if nothing."""
    selectors = [selector for selector, kinds in _SELECTORS.items() if kind in kinds]
    return next((choices[key] for key in (name, *selectors) if key in choices), None)


@dataclass(frozen=True, eq=False)
class Group:
    """The rows that one column describes."""

    name: str  # gtsummary's: `stat_0` for all the rows, and `stat_1`, `stat_2`... for groups.
    level: str
    rows: Array  # A mask.
    spanner: str = ""  # Its level of the first of two `by` variables.

    def column(self) -> Column:
        """Its header, and what another header may quote."""
        count, total = int(self.rows.sum()), len(self.rows)
        header = f"{self.level}, N = {count:,}" if self.level else f"N = {count:,}"
        fields = {
            "level": self.level,
            "n": f"{count:,}",
            "N": f"{total:,}",
            "p": format_percent(count / total),
        }
        return Column(self.name, header, self.spanner, fields)


@dataclass(frozen=True, eq=False, repr=False)
class SummaryTable(ReportTable):
    """What `tbl_summary` returns. Its `add_` methods each give a table with one more column."""

    _variables: Sequence[Variable]
    _groups: Sequence[Group]
    _missing: str
    _missing_text: str
    _percent: str
    _group_notes: Sequence[str] = ()
    _tests: Sequence[tuple[str, str]] = ()  # The p-value of each variable, and its test's name.
    _with_n: bool = False

    def _by_groups(self, method: str) -> list[Group]:
        """The groups without the overall column, for a method that needs some."""
        groups = [group for group in self._groups if group.name != "stat_0"]
        if not groups:
            raise LmfitError(f"`{method}` needs groups: give `tbl_summary` a `by`")
        return groups

    def add_p(
        self,
        test: str | Mapping[str, str] | None = None,
        pvalue_fun: Callable[[float], str] = format_p_journal,
    ) -> Self:
        """Test each variable across the groups: by ranks, chi-squared, or Fisher's for few counts.

        `test` is "t.test", "wilcox.test", "oneway.test", "kruskal.test", "chisq.test",
        "chisq.test.no.correct" or "fisher.test", for all that it suits; or a dict by variable.
        """
        masks = [group.rows for group in self._by_groups("add_p")]
        if isinstance(test, str):
            of_numbers = test.replace("_", ".") in TESTS_OF_NUMBERS
            test = {"all_continuous()" if of_numbers else "all_categorical()": test}
        choices = by_selector("test", test, [variable.name for variable in self._variables])
        choices = {key: str(name).replace("_", ".") for key, name in choices.items()}
        tests = []
        for variable in self._variables:
            chosen = look_up(choices, variable.name, variable.kind)
            p_value, method = compare_groups(variable, masks, chosen)
            tests.append(("" if isnan(p_value) else str(pvalue_fun(p_value)), method))
        return replace(self, _tests=tests)

    def add_overall(self, last: bool = False) -> Self:
        """Add a column for all the groups together. It comes first, unless `last` is True."""
        groups = self._by_groups("add_overall")
        overall = Group("stat_0", "Overall", np.ones_like(groups[0].rows))
        return replace(self, _groups=[*groups, overall] if last else [overall, *groups])

    def add_n(self) -> Self:
        """Add a column that counts each variable's values, leaving out the missing ones."""
        return replace(self, _with_n=True)

    def _summary_rows(self, variable: Variable, decimals: int | None) -> Iterator[Row]:
        """A variable's rows, with a cell for each group."""
        masks = [group.rows for group in self._groups]
        if variable.kind == "continuous":
            cells = [variable.summary_cell(rows, decimals) for rows in masks]
            yield Row(variable.label, cells, variable.name)
        else:
            by_level = list(zip(*(variable.level_cells(rows, self._percent) for rows in masks)))
            if variable.kind == "dichotomous":
                yield Row(variable.label, by_level[variable.shown], variable.name)
            else:
                yield Row(variable.label, [""] * len(masks), variable.name)
                for level, level_cells in zip(variable.levels, by_level):
                    yield Row(level, level_cells, variable.name, level, indented=True)
        if self._missing == "always" or (self._missing == "ifany" and not variable.known.all()):
            counts = [format_fixed(int((rows & ~variable.known).sum()), 0) for rows in masks]
            text = self._missing_text
            yield Row(text, counts, variable.name, text, indented=True, closes_variable=True)

    def _rows(self, decimals: int | None) -> Iterator[Row]:
        """All the rows. The first of each variable has its count and its p-value."""
        for place, variable in enumerate(self._variables):
            count = format_fixed(int(variable.known.sum()), 0)
            for row in self._summary_rows(variable, decimals):
                is_first = row.level is None
                cells = list(row.cells)
                if self._with_n:
                    cells.insert(0, count if is_first else "")
                if self._tests:
                    cells.append(self._tests[place][0] if is_first else "")
                yield replace(row, cells=cells)

    def _notes(self) -> list[str]:
        statistics = [describe_template(variable.template) for variable in self._variables]
        methods = [method for _, method in self._tests if method]
        notes = [
            "; ".join(dict.fromkeys(statistics)),
            _PERCENT_NOTES.get(self._percent, ""),
            "; ".join(dict.fromkeys(methods)),
        ]
        if methods and any(group.spanner for group in self._groups):
            notes.append(f"Each test compares all {len(self._by_groups('add_p'))} groups.")
        return [note for note in (*notes, *self._group_notes) if note]

    def _make_contents(self, digits: int | None) -> Contents:
        columns = [group.column() for group in self._groups]
        if self._with_n:
            columns.insert(0, Column("n", "N"))
        if self._tests:
            columns.append(Column("p.value", "p-value"))
        return Contents(columns, list(self._rows(digits)), notes=self._notes())
