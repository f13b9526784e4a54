"""Reading and writing tables of text. pandas does it, with the options that make it R's way.

While porting, a file that the script writes goes to a scratch folder, and is read back from there.
"""

import csv
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.describe.data_frames import made_unique, syntactic
from lmfit_r.language.tree import Node
from lmfit_r.porter.code import CannotPort, Code, dictionary, literal, python_call
from lmfit_r.porter.r_values import is_single, mode
from lmfit_r.porter.registry import rule
from lmfit_r.porter.rules.constants import flag, written_string
from lmfit_r.porter.translator import Translator

# Each reader's default separator, decimal point and whether the first line has the names.
_DIALECTS = {
    "read.csv": (",", ".", True),
    "read.csv2": (";", ",", True),
    "read.delim": ("\t", ".", True),
    "read.table": ("", ".", False),
}
# What R reads as a number.
_NUMBER = r"\s*[-+]?((\d+{point}?\d*|{point}\d+)(e[-+]?\d+)?|0x[\da-f]+|inf|infinity|nan)\s*"


def readable_source(r: Translator, file: Code | None, text: Code | None) -> str:
    """What pandas is to read from."""
    if text is not None:
        return (
            f"StringIO({text})" if is_single(text.value) else f'StringIO("\\n".join({text.listed}))'
        )
    if file is None or not isinstance(file.value, str):
        raise CannotPort("what it reads is not named by a string")
    for doubt in (f"file {file.value}", "folder"):
        if doubt in r.machine.doubts:
            raise CannotPort(r.machine.doubts[doubt])
    if "://" in file.value:
        if r.machine.speculating:
            raise CannotPort("it reads a web address, and R doesn't run it")
        return file.text
    scratch = r.machine.scratch_files.get(Path(file.value).resolve())
    if scratch is not None:
        r.translation.stand_ins[f"read_csv({file}"] = f"read_csv({literal(str(scratch))}"
    return file.text


Options = dict[str, object]


def _reading(source: str, options: Options) -> Code:
    return Code(python_call("pd.read_csv", source, **options))


def _written_or(node: Node | None, default: str, what: str) -> str:
    return default if node is None else written_string(node, f"`{what}`")


def _layout(separator: str, point: str, comment: str, encoding: str) -> Options:
    """pandas' options for how the fields are written, where these aren't its defaults."""
    options: Options = {}
    if separator != ",":
        options["sep"] = literal(separator) if separator else r'r"\s+"'
    if point != ".":
        options["decimal"] = literal(point)
    if comment:
        options["comment"] = literal(comment)
    if encoding:
        options["encoding"] = literal(encoding.replace("UTF-8-BOM", "utf-8-sig"))
    return options


@dataclass
class _Cells:
    """A file's cells as they are typed, and what R makes of them."""

    typed: pd.DataFrame
    missing: list[str]  # The words for NA.
    point: str

    def kind(self, name: Any) -> str:
        """The type of a column: "logical", "number" or "text"."""
        column = self.typed[name]
        known = column[~column.isin(self.missing) & (column.str.strip() != "")]
        if known.isin(["T", "F", "TRUE", "FALSE"]).all():
            return "logical"
        number = _NUMBER.format(point=re.escape(self.point))
        return "number" if known.str.fullmatch(number, case=False).all() else "text"

    def columns_of(self, kind: str) -> list[Any]:
        """The names of the columns of one type."""
        return [name for name in self.typed if self.kind(name) == kind]

    def gaps(self, name: Any) -> pd.Series:
        """Which cells of a column are missing. A blank is, unless it is among text."""
        column = self.typed[name]
        if self.kind(name) == "text":
            return column.isin(self.missing)
        return column.isin(self.missing) | column.str.strip().str.lower().isin(["", "nan"])

    def has_trailing_spaces(self) -> bool:
        """Whether any cell ends in a space."""
        return any(column.str.endswith(" ").any() for _, column in self.typed.items())


def _for_types(source: str, options: Options, cells: _Cells) -> Options:
    """The options by which, as in R, T and F are logical values, and `true` and `True` are text."""
    further: Options = {}
    if cells.typed[cells.columns_of("logical")].isin(["T", "F"]).any(axis=None):
        further = {"true_values": '["T"]', "false_values": '["F"]'}
    table = _reading(source, options | further | _only_missing([*cells.missing, ""])).value
    misread = [name for name in cells.columns_of("text") if mode(table[name]) != "character"]
    if misread:
        further["dtype"] = dictionary((name, literal("str")) for name in misread)
    return further


def _only_missing(words: list[str]) -> Options:
    return {"keep_default_na": False, "na_values": literal(words)}


def _for_missing_values(source: str, options: Options, cells: _Cells) -> Options:
    """The options by which just R's words are missing, if pandas' own would differ in this file."""
    missing, texts = cells.missing, cells.columns_of("text")
    strict = _only_missing([*missing, ""])
    if "" not in missing and (cells.typed[texts] == "").any(axis=None):
        words = ((name, missing if name in texts else [*missing, ""]) for name in cells.typed)
        return strict | {"na_values": dictionary((name, literal(x)) for name, x in words)}
    table = _reading(source, options | strict).value
    return {} if _reading(source, options).value.equals(table) else strict


def _check_columns(table: pd.DataFrame, cells: _Cells) -> None:
    """Refuse a file in which pandas, for all its options, finds other types or gaps than R."""
    for name, column in table.items():
        gaps = cells.gaps(name).to_numpy()
        has_other_type = (cells.kind(name) == "text") != (mode(column) == "character")
        if (has_other_type and not gaps.all()) or (gaps != column.isna().to_numpy()).any():
            raise CannotPort(f"R and pandas would read the column `{name}` differently")


def _tidying(table: pd.DataFrame, has_header: bool, check_names: bool) -> str:
    """The method calls that give the table R's names and types."""
    steps = ""
    names = [str(name) for name in table.columns]
    if not has_header:
        steps += '.rename(columns=lambda place: f"V{place + 1}")'
        names = [f"V{place + 1}" for place in range(len(names))]
    else:
        typed = ["" if name.startswith("Unnamed: ") else name.strip() for name in names]
        proper = made_unique(map(syntactic, typed)) if check_names else typed
        changes = [(old, literal(new)) for old, new in zip(names, proper) if old != new]
        if changes:
            steps += f".rename(columns={dictionary(changes)})"
        names = proper
    columns = zip(names, (column for _, column in table.items()))
    with_gaps = [name for name, x in columns if x.dtype == object and mode(x) == "logical"]
    if with_gaps:
        steps += f".astype({dictionary((name, literal('boolean')) for name in with_gaps)})"
    if table.index.name is not None:
        steps += ".rename_axis(None)"
    return steps


def _index_column(row_names: Node) -> object:
    if row_names.kind == "number":
        return int(row_names.value) - 1
    return literal(written_string(row_names, "`row.names`, unless it is a number,"))


def _has_single_quotes(table: pd.DataFrame) -> bool:
    """Whether a field starts with one. Half of a quoted field may be taken for a row's name."""
    fields = [*table.columns, *table.index.to_frame().to_numpy().ravel(), *table.to_numpy().ravel()]
    return any(isinstance(field, str) and field.startswith("'") for field in fields)


@rule(*_DIALECTS)
def read_table(
    r: Translator,
    file: Code | None = None,
    header: Code | None = None,
    sep: Node | None = None,
    quote: Node | None = None,
    dec: Node | None = None,
    row_names: Node | None = None,
    col_names: Code | None = None,
    as_is: Code | None = None,
    na_strings: Code | None = None,
    nrows: Code | None = None,
    skip: Code | None = None,
    check_names: Code | None = None,
    strip_white: Code | None = None,
    comment_char: Node | None = None,
    stringsAsFactors: Code | None = None,
    fileEncoding: Node | None = None,
    text: Code | None = None,
) -> Code:
    separator, point, has_header = _DIALECTS[r.function]
    separator = _written_or(sep, separator, "sep")
    comment = _written_or(comment_char, "#" if r.function == "read.table" else "", "comment.char")
    encoding = _written_or(fileEncoding, "", "fileEncoding")
    point = _written_or(dec, point, "dec")
    options = _layout(separator, point, comment, encoding)
    options |= {"skiprows": skip, "nrows": nrows, "skipinitialspace": flag(strip_white) or None}
    if quote == Node("string", ""):
        options["quoting"] = csv.QUOTE_NONE
    source = readable_source(r, file, text)

    # As in R, a first line that is one field short holds names, and each row starts with its own.
    labels = _reading(source, options).value.index
    has_row_names = not labels.equals(pd.RangeIndex(len(labels)))
    has_header = flag(header, has_header or has_row_names)
    if col_names is not None:
        options |= {"header": 0 if has_header else "None", "names": col_names.listed}
    elif not has_header:
        options["header"] = "None"
    if row_names is not None:
        options["index_col"] = _index_column(row_names)

    missing = ["NA"] if na_strings is None else list(map(str, np.ravel(na_strings.value)))
    as_typed = _reading(source, options | {"dtype": "str", "na_filter": False}).value
    cells = _Cells(as_typed.fillna(""), missing, point)
    if flag(strip_white) and cells.has_trailing_spaces():
        raise CannotPort("pandas would strip spaces only from the start of each field")
    options |= _for_types(source, options, cells)
    options |= _for_missing_values(source, options, cells)
    reading = _reading(source, options)
    _check_columns(reading.value, cells)
    if r.function == "read.table" and quote is None and _has_single_quotes(reading.value):
        raise CannotPort("the file has single quotes, which `read.table` takes as quotes")
    is_named = has_header or col_names is not None
    whole = reading.text + _tidying(reading.value, is_named, flag(check_names, True))
    if flag(stringsAsFactors) or not flag(as_is, True):
        whole += '.apply(lambda column: column if column.dtype.kind in "fiub" else factor(column))'
    if has_row_names or row_names is not None:
        return Code(whole)
    lines = (f"{{}} = {whole}", "{}.index += 1  # R numbers rows from 1.")
    return Code(f"renumber_rows({whole})", as_lines=lines)


@rule("file.path")
def file_path(r: Translator, *dots: Code) -> Code:
    return Code(python_call("paste", *dots, sep='"/"'))


@rule("url")
def url(r: Translator, description: Code) -> Code:
    return description
