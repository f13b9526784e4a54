"""`tbl_merge` and `tbl_stack`: tables side by side, and one under another."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from lmfit_r.base.arguments import several
from lmfit_r.base.errors import LmfitError
from lmfit_r.results.report_table import Column, Contents, ReportTable, Row, without_bold

Tables = Sequence[ReportTable] | Mapping[str, ReportTable]


class _RowKey(NamedTuple):
    """What rows of different tables must share, to be merged into one."""

    group: str
    part: int
    variable: str
    level: str | None
    repeat: int = 0  # How many earlier rows of its table had the same four.


def _keyed_rows(rows: Sequence[Row]) -> dict[_RowKey, Row]:
    seen: Counter[_RowKey] = Counter()
    keyed = {}
    for row in rows:
        key = _RowKey(row.group, row.part, row.variable, row.level)
        keyed[key._replace(repeat=seen[key])] = row
        seen[key] += 1
    return keyed


def _merged_order(rows: Mapping[_RowKey, Row]) -> list[_RowKey]:
    """The rows in order of first appearance, but each within its group and under its variable."""
    group_ranks: dict[str, int] = {}
    variable_ranks: dict[_RowKey, int] = {}
    ranks = {}
    for key, row in rows.items():
        group_rank = group_ranks.setdefault(key.group, len(group_ranks))
        variable_rank = variable_ranks.setdefault(key._replace(level=None), len(variable_ranks))
        is_level = key.level is not None
        ranks[key] = (group_rank, key.part, variable_rank, is_level, row.closes_variable)
    return sorted(rows, key=lambda key: ranks[key])


def _combined_notes(tables: Sequence[Contents], names: Sequence[str]) -> list[str]:
    """Each note once. One that isn't true of every table starts with the names of its own."""
    notes = []
    for note in dict.fromkeys(note for table in tables for note in table.notes):
        owners = [name for table, name in zip(tables, names) if note in table.notes]
        explains_mark = note.startswith(("†", "‡"))
        if len(owners) < len(tables) and not explains_mark:
            note = f"{', '.join(owners)}: {note}"
        notes.append(note)
    return notes


def _combine(
    tables: Sequence[Contents], names: Sequence[str], columns: list[Column], rows: list[Row]
) -> Contents:
    """The first table's corner and title, with these columns and rows, over all their notes."""
    names = [name or f"Table {number}" for number, name in enumerate(names, 1)]
    abbreviations = {short: full for table in tables for short, full in table.abbreviations.items()}
    notes = _combined_notes(tables, names)
    return replace(tables[0], columns=columns, rows=rows, notes=notes, abbreviations=abbreviations)


@dataclass(frozen=True, eq=False, repr=False)
class MergedTable(ReportTable):
    """What `tbl_merge` returns."""

    _tables: Sequence[ReportTable]
    _spanners: Sequence[str]

    def _make_contents(self, digits: int | None) -> Contents:
        tables = [table._contents(digits) for table in self._tables]
        columns = []
        for number, (table, spanner) in enumerate(zip(tables, self._spanners), 1):
            for column in table.columns:
                spanners = ": ".join(filter(None, (spanner, column.spanner)))
                columns.append(replace(column, name=f"{column.name}_{number}", spanner=spanners))
        rows_of_tables = [_keyed_rows(table.rows) for table in tables]
        all_rows: dict[_RowKey, Row] = {}
        for keyed in rows_of_tables:
            for key, row in keyed.items():
                all_rows.setdefault(key, row)  # The first table that has a row labels it.
        rows = []
        for key in _merged_order(all_rows):
            cells: list[str] = []
            for table, keyed in zip(tables, rows_of_tables):
                cells += keyed[key].cells if key in keyed else [""] * len(table.columns)
            rows.append(replace(all_rows[key], cells=cells))
        return _combine(tables, self._spanners, columns, rows)


def _stacked_columns(tables: Sequence[Contents]) -> list[Column]:
    """The first table's columns. One that only a later table has goes where it stood there."""
    columns = list(tables[0].columns)
    for table in tables[1:]:
        position = 0
        for column in table.columns:
            names = [known.name for known in columns]
            if column.name in names:
                position = names.index(column.name)
            else:
                columns.insert(position, column)
            position += 1
    return columns


@dataclass(frozen=True, eq=False, repr=False)
class StackedTable(ReportTable):
    """What `tbl_stack` returns."""

    _tables: Sequence[ReportTable]
    _group_headers: Sequence[str]

    def _make_contents(self, digits: int | None) -> Contents:
        tables = [table._contents(digits) for table in self._tables]
        columns = _stacked_columns(tables)
        headers_in_force = {column.name: column.full_header for column in columns}
        rows = []
        part = 0
        for table, group in zip(tables, self._group_headers):
            table_rows = list(table.rows)
            headers = {column.name: column.full_header for column in table.columns}
            if any(header != headers_in_force[name] for name, header in headers.items()):
                # Rate ratios must not stand under "OR", nor counts under another table's N.
                headers_in_force |= headers
                first_group = table.rows[0].group if table.rows else ""
                table_rows.insert(0, Row("", list(headers.values()), group=first_group))
                part += 1
            for row in table_rows:
                by_name = dict(zip(headers, row.cells))
                cells = [by_name.get(column.name, "") for column in columns]
                heading = ": ".join(filter(None, (group, row.group)))
                rows.append(replace(row, cells=cells, group=heading, part=part + row.part))
            part += max((row.part for row in table_rows), default=0)
        return _combine(tables, self._group_headers, columns, rows)


def _read_tables(
    verb: str, given: Tables, argument: str, headings: Sequence[str] | None
) -> tuple[list[ReportTable], list[str] | None]:
    """The tables, and their headings: those given, or else the keys of a dict."""
    if isinstance(given, Mapping):
        tables = list(given.values())
        headings = list(given) if headings is None else headings
    else:
        tables = list(given) if isinstance(given, list | tuple) else []
    if not tables or not all(isinstance(table, ReportTable) for table in tables):
        raise LmfitError(
            f"`{verb}` takes a list of tables, such as "
            f"`{verb}([tbl_regression(crude), tbl_regression(adjusted)])`"
        )
    if headings is None:
        return tables, None
    texts = [without_bold(heading or "") for heading in several(headings)]
    if len(texts) != len(tables):
        raise LmfitError(f"`{argument}` has {len(texts)} headings for {len(tables)} tables")
    return tables, texts


def tbl_merge(tbls: Tables, tab_spanner: Sequence[str] | bool | None = None) -> MergedTable:
    """Tables side by side, such as crude beside adjusted effects, as in the gtsummary package.

    Rows are matched by variable and level, and keep the label of the first table that has them.

    Args:
        tbls: A list of tables, from `tbl_regression`, `tbl_uvregression`, `tbl_summary` and their
            kin; or a dict, whose keys are the headings.
        tab_spanner: A heading over each table's columns, or False for none. The default is
            "Table 1", "Table 2" and so on.

    Returns:
        A table to print or export, with the method `modify_header`.

    Example:
        >>> cars = data("mtcars")
        >>> crude = tbl_uvregression(cars, "mpg", method=lm, include=["wt", "hp"], hide_n=True)
        >>> adjusted = tbl_regression(lm("mpg ~ hp + wt", cars))
        >>> print(tbl_merge([crude, adjusted], tab_spanner=["Crude", "Adjusted"]))
        --------------------------------------------------------------------------------
                                      Crude                          Adjusted
        Characteristic    Beta         95% CI   p-value    Beta         95% CI   p-value
        --------------------------------------------------------------------------------
        wt                -5.3     -6.5, -4.2    <0.001    -3.9     -5.2, -2.6    <0.001
        hp               -0.07   -0.09, -0.05    <0.001   -0.03   -0.05, -0.01     0.001
        --------------------------------------------------------------------------------
        Abbreviation: CI = Confidence Interval
    """
    given = None if isinstance(tab_spanner, bool) else tab_spanner
    tables, spanners = _read_tables("tbl_merge", tbls, "tab_spanner", given)
    if tab_spanner is False:
        spanners = [""] * len(tables)
    elif spanners is None:
        spanners = [f"Table {place + 1}" for place in range(len(tables))]
    return MergedTable(tables, spanners)


def tbl_stack(tbls: Tables, group_header: Sequence[str] | None = None) -> StackedTable:
    """Tables one under another, such as those of subgroups, as in the gtsummary package.

    Columns are matched by name. A table whose headers differ from those above it repeats its own.

    Args:
        tbls: A list of tables; or a dict, whose keys are the headings.
        group_header: A heading over each table's rows.

    Returns:
        A table to print or export, with the method `modify_header`.

    Example:
        >>> cars = data("mtcars")
        >>> tables = [tbl_regression(lm("mpg ~ wt", part)) for _, part in cars.groupby("am")]
        >>> print(tbl_stack(tables, group_header=["Automatic", "Manual"]))
        --------------------------------------------
        Characteristic   Beta       95% CI   p-value
        --------------------------------------------
        Automatic
        wt               -3.8   -5.4, -2.2    <0.001
        --------------------------------------------
        Manual
        wt               -9.1    -12, -6.3    <0.001
        --------------------------------------------
        Abbreviation: CI = Confidence Interval
    """
    tables, headers = _read_tables("tbl_stack", tbls, "group_header", group_header)
    return StackedTable(tables, headers or [""] * len(tables))
