"""Tables that are made for a report, and have no listing in R's console to follow."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import pandas as pd

from lmfit_r.base.arguments import several
from lmfit_r.base.errors import LmfitError, listed, suggestion
from lmfit_r.base.text import display_width, pad_right
from lmfit_r.base.version import RefusedEarly
from lmfit_r.listings.layout import Grid, Listing, Section
from lmfit_r.listings.rounding import fill_template
from lmfit_r.listings.vectors import Style
from lmfit_r.results.printable import Printed, current_style
from lmfit_r.values.convert import label_of

_MOST_STARS = 3
# gtsummary's selector for the columns of groups, which are `stat_0`, `stat_1` and so on.
_ALL_GROUPS = "all_stat_cols()"


@dataclass(frozen=True)
class Column:
    """A column of cells. Its name is gtsummary's, by which `modify_header` finds it."""

    name: str
    header: str
    spanner: str = ""  # A heading that it shares with its neighbours.
    fields: Mapping[str, str] = field(default_factory=dict)  # What a new header may quote.
    is_text: bool = False  # Words are set flush left.
    has_stars: bool = False  # Its cells leave room for stars, so that the digits line up.

    @property
    def full_header(self) -> str:
        """The header, after any spanner."""
        return f"{self.spanner}: {self.header}" if self.spanner else self.header


@dataclass(frozen=True)
class Row:
    """A row of cells. `tbl_merge` joins the rows that have the same group, variable and level."""

    label: str
    cells: Sequence[str]
    variable: str = ""
    level: str | None = None  # None for the row that names the variable.
    indented: bool = False
    group: str = ""  # The heading of its part of the table, if the table has parts.
    part: int = 0  # A rule goes between rows of different parts.
    closes_variable: bool = False  # Whether it follows all the levels, as "Unknown" does.


@dataclass(frozen=True)
class Contents:
    """What a report's table shows, as text."""

    columns: Sequence[Column]
    rows: Sequence[Row]
    corner: str = "Characteristic"
    notes: Sequence[str] = ()
    abbreviations: Mapping[str, str] = field(default_factory=dict)
    title: str = ""
    centred: bool = True  # In an export. Plain numbers are set flush right instead.

    def all_notes(self) -> list[str]:
        """The lines under the table."""
        if not self.abbreviations:
            return list(self.notes)
        word = "Abbreviation" if len(self.abbreviations) == 1 else "Abbreviations"
        meanings = [f"{short} = {full}" for short, full in sorted(self.abbreviations.items())]
        return [f"{word}: {', '.join(meanings)}", *self.notes]


def without_bold(header: object) -> str:
    """A header without the `**` that R code puts round it. Headers are bold here anyway."""
    return re.sub(r"\*\*(\S.*?)\*\*", r"\1", " ".join(str(header).split()))


class _Body(NamedTuple):
    """A table's rows, with one more for the heading of each group."""

    rows: list[Row]
    headings: list[int]  # The positions of the rows that head groups.
    rules: list[int]  # The positions of the rows that have a rule above them.


def _with_group_rows(contents: Contents) -> _Body:
    body = _Body(rows=[], headings=[], rules=[0])
    previous = None
    for row in contents.rows:
        starts_group = previous is None or row.group != previous.group
        starts_part = previous is None or row.part != previous.part
        if starts_group or starts_part:
            body.rules.append(len(body.rows))
        if starts_group and row.group:
            body.headings.append(len(body.rows))
            body.rows.append(Row(row.group, [""] * len(contents.columns)))
        body.rows.append(row)
        previous = row
    return body


def _pad_column(column: Column, cells: list[str]) -> list[str]:
    """A column's header and cells, with the spaces that line them up as text."""
    texts = [column.header, *cells]
    if column.has_stars:
        # Stars, brackets and daggers stand to the right of the digits. The header has none.
        marks = [len(cell) - len(cell.rstrip("*+)]†‡")) for cell in cells]
        return [text + " " * (_MOST_STARS - count) for text, count in zip(texts, [0, *marks])]
    if column.is_text:
        width = max(map(display_width, texts))
        texts = [pad_right(text, width) for text in texts]
    return [f"  {text}" for text in texts]


def _grid(contents: Contents) -> Grid:
    rows, headings, rules = _with_group_rows(contents)
    columns = [
        _pad_column(column, [row.cells[place] for row in rows])
        for place, column in enumerate(contents.columns)
    ]
    return Grid(
        [f"  {row.label}" if row.indented else row.label for row in rows],
        [texts[0] for texts in columns],
        [texts[1:] for texts in columns],
        corner=contents.corner,
        rules=rules,
        indented=[place for place, row in enumerate(rows) if row.indented],
        centred=contents.centred,
        spanners=[column.spanner for column in contents.columns],
        group_rows=headings,
        text_columns=[place for place, column in enumerate(contents.columns) if column.is_text],
    )


def _columns_named(key: str, columns: Sequence[Column]) -> list[Column]:
    """The columns that a key of `modify_header` means: by name, or else by present header."""
    if key == _ALL_GROUPS:
        return [column for column in columns if re.match(r"stat_\d", column.name)]
    name = re.sub(r"^ci(?=_|$)", "conf_low", key.replace(".", "_"))
    named = [column for column in columns if column.name.replace(".", "_") == name]
    return named or [column for column in columns if column.header == key]


def _new_header(template: str, column: Column) -> str:
    def text_of(name: str) -> str:
        if name not in column.fields:
            known = listed(f"{{{known}}}" for known in column.fields) or "no fields"
            raise LmfitError(f"the header of `{column.name}` can use {known}, not {{{name}}}")
        return column.fields[name]

    return fill_template(without_bold(template), text_of)


@dataclass(frozen=True, eq=False, repr=False)
class ReportTable(Printed, RefusedEarly):
    """One table for a report, which a notebook shows as a table."""

    _always_table = True
    # The headers that the user has changed, by the columns' names.
    _new_headers: Mapping[str, str] = field(default_factory=dict, kw_only=True)

    def _make_contents(self, digits: int | None) -> Contents:
        """The table under its own headers. `digits` is that of an export or of `print`."""
        raise NotImplementedError

    def _contents(self, digits: int | None = None) -> Contents:
        contents = self._make_contents(digits)
        columns = [
            replace(column, header=self._new_headers.get(column.name, column.header))
            for column in contents.columns
        ]
        corner = self._new_headers.get("label", contents.corner)
        return replace(contents, columns=columns, corner=corner)

    def _listing(self, style: Style) -> Listing:
        contents = self._contents(style.given_digits)
        head = [contents.title] if contents.title else []
        return [Section(head, _grid(contents), contents.all_notes())]

    def modify_header(self, headers: Mapping[str, str] | None = None, /, **by_name: str) -> Self:
        """The table with other headers, given by the columns' names or their present headers.

        The first column is `label`. A regression has `estimate`, `conf_low` and `p_value`, to which
        `tbl_merge` adds `_1`, `_2` and so on. The groups of `tbl_summary` are `stat_1`, `stat_2`...
        or together "all_stat_cols()", and their headers may use {level}, {n}, {N} and {p}.
        """
        contents = self._contents()
        columns = [Column("label", contents.corner), *contents.columns]
        new_headers = dict(self._new_headers)
        for key, template in {**(headers or {}), **by_name}.items():
            chosen = _columns_named(str(key), columns)
            if not chosen:
                names = listed((column.name for column in columns), most=20)
                raise LmfitError(f"the table has no column `{key}`; its columns are {names}")
            new_headers |= {column.name: _new_header(template, column) for column in chosen}
        return replace(self, _new_headers=new_headers)

    def to_frame(self) -> pd.DataFrame:
        """The cells as text, in a DataFrame. Headings over several columns are its top level."""
        contents = self._contents(current_style().given_digits)
        rows = _with_group_rows(contents).rows
        headers: Any = [column.header for column in contents.columns]
        spanners = [column.spanner for column in contents.columns]
        if any(spanners):
            headers = pd.MultiIndex.from_arrays([spanners, headers])
        return pd.DataFrame([row.cells for row in rows], [row.label for row in rows], headers)


def variable_names(argument: str, given: object, known: Collection[str]) -> list[str]:
    """An argument that names variables of the table. A column may be named by a number."""
    names = [name if isinstance(name, str) else label_of(name) for name in several(given)]
    for name in names:
        if name not in known:
            choices = listed((f"`{choice}`" for choice in dict.fromkeys(known)), most=20)
            advice = suggestion(name, known) or f"; the choices are {choices}"
            raise LmfitError(f"`{argument}` names no variable: `{name}`{advice}")
    return names


def by_variable(argument: str, given: object, known: Collection[str]) -> dict[str, Any]:
    """An argument that is a dict with variables for keys."""
    if given is None:
        return {}
    if not isinstance(given, Mapping):
        raise LmfitError(f"`{argument}` must be a dict with variables for keys, not {given!r}")
    return dict(zip(variable_names(argument, list(given), known), given.values()))
