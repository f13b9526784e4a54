"""Reading and writing tables of text. pandas does it, with the options that make it R's way.

While porting, a file that the script writes goes to a scratch folder, and is read back from there.
"""

from pathlib import Path

import pandas as pd

from lmfit_r.describe.data_frames import made_unique, syntactic
from lmfit_r.language.tree import Node
from lmfit_r.porter.code import CannotPort, Code, dictionary, literal, python_call
from lmfit_r.porter.r_values import is_frame, is_single, mode
from lmfit_r.porter.registry import rule
from lmfit_r.porter.rules.constants import flag, written_string
from lmfit_r.porter.rules.conversions import refuse
from lmfit_r.porter.rules.subscripts import with_r_row_numbers
from lmfit_r.porter.translator import Translator

# Each reader's default separator, decimal point and whether the first line has the names.
_DIALECTS = {
    "read.csv": (",", ".", True),
    "read.csv2": (";", ",", True),
    "read.delim": ("\t", ".", True),
    "read.table": ("", ".", False),
}
_TRUTHS = {"T", "F", "TRUE", "FALSE", "True", "False", "true", "false"}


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


def _settle_missing(source: str, options: dict[str, object], missing: list[str]) -> None:
    """Add the options by which just R's words are missing, if pandas' own would differ here.

    R takes a blank as missing among numbers, but not among text.
    """
    usual = Code(python_call("pd.read_csv", source, **options)).value
    strict = options | {"keep_default_na": False, "na_values": literal([*missing, ""])}
    table = Code(python_call("pd.read_csv", source, **strict)).value
    as_typed = Code(
        python_call("pd.read_csv", source, **options, dtype="str", na_filter=False)
    ).value
    is_text = {name: mode(table[name]) == "character" for name in table}
    if any(is_text[name] and "" not in missing and (as_typed[name] == "").any() for name in table):
        words = {name: missing if is_text[name] else [*missing, ""] for name in table}
        strict["na_values"] = (
            "{" + ", ".join(f"{literal(k)}: {literal(v)}" for k, v in words.items()) + "}"
        )
        options |= strict
    elif not usual.equals(table):
        options |= strict
    for name in table:
        words_read = set(table[name].dropna()) if is_text[name] else set()
        if words_read and words_read <= {"T", "F"}:
            options |= {"true_values": '["T"]', "false_values": '["F"]'}


def _tidying(
    table: pd.DataFrame, has_header: bool, check_names: bool, as_factors: bool
) -> list[str]:
    """The method calls that give the table R's names and types."""
    steps = []
    names = [str(name) for name in table.columns]
    if not has_header:
        steps.append('.rename(columns=lambda place: f"V{place + 1}")')
        names = [f"V{place + 1}" for place in range(len(names))]
    elif check_names:
        proper = made_unique(
            syntactic("" if name.startswith("Unnamed: ") else name) for name in names
        )
        changes = [(old, literal(new)) for old, new in zip(names, proper) if old != new]
        if changes:
            steps.append(f".rename(columns={dictionary(changes)})")
        names = proper
    columns = dict(zip(names, (column for _, column in table.items())))
    logical = [name for name, x in columns.items() if x.dtype == object and mode(x) == "logical"]
    if logical:
        steps.append(f".astype({dictionary((name, literal('boolean')) for name in logical)})")
    return steps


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
    comment = "#" if r.function == "read.table" else ""
    separator = separator if sep is None else written_string(sep, "`sep`")
    point = point if dec is None else written_string(dec, "`dec`")
    comment = comment if comment_char is None else written_string(comment_char, "`comment.char`")
    source = readable_source(r, file, text)
    options: dict[str, object] = {
        "sep": None if separator == "," else literal(separator) if separator else r'r"\s+"',
        "decimal": None if point == "." else literal(point),
        "comment": literal(comment) if comment else None,
        "quoting": 3 if quote == Node("string", "") else None,
        "skiprows": skip,
        "nrows": nrows,
        "skipinitialspace": True if flag(strip_white) else None,
        "encoding": None
        if fileEncoding is None
        else literal(
            written_string(fileEncoding, "`fileEncoding`").replace("UTF-8-BOM", "utf-8-sig")
        ),
    }
    first_rows = Code(python_call("pd.read_csv", source, **options)).value
    # As in R, a first line that is one field short holds names, and each row starts with its own.
    has_row_names = not isinstance(first_rows.index, pd.RangeIndex) or first_rows.index.start != 0
    has_header = flag(header, has_header or has_row_names)
    if not has_header:
        options["header"] = "None"
    if col_names is not None:
        options |= {"header": "0" if has_header else "None", "names": col_names.listed}
        has_header = True
    if row_names is not None:
        if row_names.kind not in ("number", "string"):
            raise CannotPort("`row.names` must be written as one column's number or name")
        options["index_col"] = (
            literal(row_names.value) if row_names.kind == "string" else int(row_names.value) - 1
        )
        has_row_names = True
    missing = (
        ["NA"]
        if na_strings is None
        else [
            str(x)
            for x in ([na_strings.value] if is_single(na_strings.value) else na_strings.value)
        ]
    )
    _settle_missing(source, options, missing)
    reading = python_call("pd.read_csv", source, **options)
    table = Code(reading).value
    if (
        any(
            mode(column) == "character" and column.str.contains("^'").any()
            for _, column in table.items()
        )
        and not separator
        and quote is None
    ):
        raise CannotPort("the file has single quotes, which `read.table` takes as quotes")
    as_factors = flag(stringsAsFactors) or not flag(as_is, True)
    steps = _tidying(table, has_header, flag(check_names, True), as_factors)
    if has_row_names and table.index.name is not None:
        steps.append(".rename_axis(None)")
    if as_factors:
        steps.append('.apply(lambda x: x if x.dtype.kind in "fiub" else factor(x))')
    whole = reading + "".join(steps)
    if has_row_names:
        return Code(whole)
    return Code(
        f"renumber_rows({whole})",
        as_lines=(f"{{}} = {whole}", "{}.index += 1  # R numbers rows from 1."),
    )


@rule("write.csv")
def write_csv(
    r: Translator, x: Code, file: Code, *, row_names: Code | None = None, quote: Code | None = None
) -> Code:
    if not is_frame(x.value) or not isinstance(file.value, str):
        raise refuse("`write.csv`", x)
    index = None if flag(row_names, True) else False
    table = with_r_row_numbers(x) if index is None else x
    scratch = literal(str(r.machine.scratch_file(file.value)))
    r.translation.stand_ins[f".to_csv({file}"] = f".to_csv({scratch}"
    text = python_call(f"{table.atom}.to_csv", file, index=index, na_rep='"NA"')
    return Code(text, visible=False, is_statement=True)


@rule("file.path")
def file_path(r: Translator, *dots: Code) -> Code:
    return Code(python_call("paste", *dots, sep='"/"'))


@rule("url")
def url(r: Translator, description: Code) -> Code:
    return description
