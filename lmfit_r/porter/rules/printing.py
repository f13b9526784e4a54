"""Printing what R prints: by `print` for our own results, and by `show` for plain values."""

import ast
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.numbers import special
from lmfit_r.porter.code import CannotPort, Code, python_call
from lmfit_r.porter.machine import Machine
from lmfit_r.porter.marks import runnable
from lmfit_r.porter.r_values import (
    are_names,
    describe,
    has_gaps,
    has_integer_beyond,
    has_names,
    is_atomic,
    is_frame,
    is_list,
    is_matrix,
    is_nullable,
    is_series,
    is_single,
    is_vector,
    mode,
)
from lmfit_r.porter.registry import Argument, rule
from lmfit_r.porter.rules.constants import flag
from lmfit_r.porter.rules.conversions import as_array, as_in_r, in_full
from lmfit_r.porter.rules.round_numbers import as_r_spells
from lmfit_r.porter.translation import check_has_value
from lmfit_r.porter.translator import Translator
from lmfit_r.results.pandas_types import Table, Vector
from lmfit_r.results.printable import Printed
from lmfit_r.results.printed_arrays import RowArray
from lmfit_r.solver.exponential_families import Family
from lmfit_r.values.matching import TEXT_ROW_NAMES

_TELL_NA_FROM_NAN = ("rowMeans(", "colMeans(", "tapply(", "cor(", "prop_table(", "proportions(")
_NAN_AS_NA = "it may print NA where R has NaN"

# Each gives the statement that displays a value which it knows, such as a ggplot, or else None.
# Such a statement is written, but is not run while porting.
DISPLAYS: list[Callable[[Code, Any], str | None]] = []
# R prints what these give with attributes that ours lack.
_ADDING_ATTRIBUTES = ("scale", "na.omit", "unclass", "poly", "bs", "ns")
_LOOKS_OF_TABLE = ("align", "booktabs", "longtable", "linesep")
_ONE_LINE = 75  # The characters that fit after `[1]`.


def _check_printable(machine: Machine, value: Any, is_inner: bool = False) -> None:
    """Refuse a value whose text might not be R's."""
    check_has_value(value)
    if isinstance(value, dict) and list(value) in (["values"], ["value"], ["d"]):
        raise CannotPort(f"of this result, only `${next(iter(value))}` can be ported")
    if is_list(value):
        if is_inner and isinstance(value, list):
            raise CannotPort("a list without names, within a list, can't be printed as R does")
        for part in value.values() if isinstance(value, dict) else value:
            _check_printable(machine, part, is_inner=True)
        return
    if is_inner and is_series(value) and as_in_r(_known("x", value)).text != "x":
        raise CannotPort("a vector within a list can't be printed with R's names")
    if _prints_itself(value) and is_nullable(value) and (is_inner or type(value) is not Vector):
        raise CannotPort("logical values with NA and names can't be printed here as R does")
    if not (value is None or is_atomic(value) or is_frame(value) or _prints_itself(value)):
        raise CannotPort(f"{describe(value)} can't be printed as R does")
    if machine.may_hold_nan and has_gaps(value) and mode(value) != "character":
        raise CannotPort(_NAN_AS_NA)
    if "rows of NA" in machine.doubts and is_frame(value) and value.isna().all(axis=1).any():
        raise CannotPort(machine.doubts["rows of NA"])
    if machine.coding_of(value):
        raise CannotPort("R prints a factor's contrasts with it")
    if (
        "repeats" in machine.doubts
        and isinstance(value, pd.DataFrame | Vector)
        and not value.index.is_unique
    ):
        raise CannotPort(machine.doubts["repeats"])


def _prints_itself(value: Any) -> bool:
    return isinstance(value, Printed | Family) or (
        isinstance(value, str) and type(value).__name__ == "Expression"
    )


def _known(text: str, value: Any) -> Code:
    return Code(text, _evaluate=lambda code: value)


def _is_misnumbered(labels: pd.Index) -> bool:
    """Whether a side of a matrix has no names, and its labels aren't R's `[1,]`, `[2,]`..."""
    if are_names(labels) or not len(labels):
        return False
    if labels.dtype.kind == "i":
        return True
    return [label.strip(" [],") for label in labels] != [str(x + 1) for x in range(len(labels))]


def _in_r_s_form(code: Code) -> Code:
    """A value as it must be handed over, for its text to be R's."""
    value = code.value
    if has_integer_beyond(value, 31) and not isinstance(value, pd.Series | pd.DataFrame):
        return Code(f"float({code})" if is_single(value) else f"{code.atom}.astype(float)")
    if isinstance(value, list):
        return Code(f"dict(enumerate({code}, 1))")
    if is_matrix(value) and isinstance(value, pd.DataFrame):
        is_misnumbered = any(map(_is_misnumbered, value.axes))
        return Code(f"as_matrix({code})") if is_misnumbered else code
    return as_in_r(code)


def _takes_na_for_nan(machine: Machine, value: Any) -> bool:
    """Whether one of our own vectors or matrices holds NaN that R would have as NA.

    Our functions tell the two apart, but the gaps of pandas and numpy are all NaN.
    """
    if not isinstance(value, Vector | Table | RowArray) or mode(value) != "double":
        return False
    numbers = np.asarray(value)
    has_nan = any(special(gap) == "NaN" for gap in numbers[np.isnan(numbers)].tolist())
    if not has_nan or type(value).__name__ == "AnovaTable":
        return False
    variables = (machine.top.variables[name] for name in machine.top.local)
    return machine.writes_na or any(is_frame(x) and has_gaps(x) for x in variables)


def _with_na(code: Code) -> Code:
    """A vector or a matrix as a plain value, whose gaps `show` prints as NA."""
    value = code.value
    if is_series(value) and has_names(value) and value.index.dtype.kind != "i":
        return Code(f"pd.Series({code.atom}.to_numpy(), {code.atom}.index)")
    if has_names(value) or hasattr(value, "columns"):
        raise CannotPort("it would print NaN where R has NA")
    return Code(f"np.asarray({code})")


def printing_call(machine: Machine, text: str, value: Any, **options: object) -> str:
    """The call that prints a value as R does."""
    _check_printable(machine, value)
    call = _call_for_type(machine, text, value, options)
    if call != python_call("show", text, **options):
        machine.prints_by_type = True
    return call


def _call_for_type(machine: Machine, text: str, value: Any, options: dict[str, object]) -> str:
    if not text.startswith(_TELL_NA_FROM_NAN) and _takes_na_for_nan(machine, value):
        return python_call("show", _with_na(_known(text, value)), **options)
    code = _in_r_s_form(_known(text, value))
    if isinstance(value, Vector | Table) and np.asarray(value).dtype.kind not in "fiub":
        # Our own vectors and matrices print as R's only while they hold plain numbers.
        if is_series(value) and code.text == text and value.index.dtype.kind != "i":
            return python_call("show", f"pd.Series({text}).rename(None)", **options)
        if code.text == text and type(value) in (Vector, Table):
            raise CannotPort(f"{describe(value)} with these names can't be printed as R does")
    is_ours = _prints_itself(value) and code.text == text
    if is_ours or code.text in (f"Vector({text})", f"as_matrix({text})"):
        return python_call("print", code, **options)
    return python_call("show", _as_plain_list(code.text, value), **options)


def _as_plain_list(text: str, value: Any) -> str:
    """`[a, b]` for `np.array([a, b])`, where `show` prints the two alike."""
    is_plain = type(value) is np.ndarray and value.ndim == 1 and value.dtype.kind in "fiU"
    if not is_plain or not value.size or not text.startswith("np.array("):
        return text
    call = ast.parse(runnable(text), mode="eval").body
    if isinstance(call, ast.Call) and ast.unparse(call.func) == "np.array" and not call.keywords:
        inner = text.removeprefix("np.array(")[:-1]
        is_list = isinstance(call.args[0], ast.List) or inner.startswith("levels(")
        if len(call.args) == 1 and (is_list or inner.endswith(".shape")):
            return inner
    return text


def for_display(r: Translator, code: Code) -> Code:
    """A value that is about to be printed, with the name and the shape that it has in R."""
    survey = r.machine.survey
    has_attributes = any(survey.is_made_by(code.node, name) for name in _ADDING_ATTRIBUTES)
    if has_attributes and not is_frame(code.value):
        raise CannotPort("R prints attributes with this value, which ours lacks")
    if survey.is_made_by(code.node, "tail") and is_matrix(code.value):
        if not are_names(getattr(code.value, "index", None)):
            raise CannotPort("R numbers the last rows of a matrix as they were in the whole")
    if survey.gives_formula(code.node) and type(code.value) is str:
        return Code(f"formula({code})")
    if code.when_printed is not None and code.node is not None and code.node.function == "c":
        code = code.when_printed
    if code.with_name is not None and not isinstance(code.value, Printed):
        code = code.with_name
    code = in_full(as_r_spells(r, code))
    r.note_names(code)
    return code


def display_call(text: str, value: Any) -> str | None:
    """The statement that displays a figure, if the value is one."""
    for display in DISPLAYS:
        line = display(Code(text), value)
        if line is not None:
            return line
    return None


def _print_unquoted(r: Translator, x: Code) -> Code:
    """Text without its quotes, if it has no names and fits on one line."""
    if is_single(x.value):
        return Code(f'print("[1]", {x})', visible=False, is_statement=True)
    is_plain = is_vector(x.value) and len(x.value) and not (has_names(x.value) or has_gaps(x.value))
    if not is_plain or r.step.repeats or len(x.value) * (max(map(len, x.value)) + 1) > _ONE_LINE:
        raise CannotPort("`quote = FALSE` can be ported only for a few words without names")
    return Code(f'print("[1]", *{Code(x.listed).atom})', visible=False, is_statement=True)


@rule("print", "show")
def print_value(
    r: Translator,
    x: Code,
    digits: Code | None = None,
    *,
    quote: Code | None = None,
    signif_stars: Code | None = None,
    row_names: Code | None = None,
    n: Code | None = None,
) -> Code:
    x = for_display(r, x)
    display = display_call(x.text, x.value)
    if display is not None:
        r.translation.stand_ins[display] = x.text
        return Code(display, visible=False, is_statement=True)
    if not flag(row_names, True):
        if (
            type(x.value) is not pd.DataFrame
            or x.value.attrs.keys() - {TEXT_ROW_NAMES}
            or x.has_effect
        ):
            raise CannotPort("`row.names = FALSE` can be ported only for a plain data frame")
        x = Code(f'{x.atom}.rename(index=lambda row: "")')
    if not flag(quote, True) and mode(x.value) == "character":
        return _print_unquoted(r, x)
    text = printing_call(r.machine, x.text, x.value, digits=digits, signif_stars=signif_stars, n=n)
    return Code(text, visible=False, is_statement=True)


@rule("cat")
def concatenate(r: Translator, *dots: Code, sep: Code | None = None) -> Code:
    for part in dots:
        if part.tag in ("file", "fill", "append", "labels"):
            raise CannotPort(f"the argument `{part.tag}` of `cat` can't be ported")
        if part.text != "None" and not (part.node and part.node.kind == "string"):
            if r.machine.may_hold_nan and has_gaps(part.value):
                raise CannotPort(_NAN_AS_NA)
    parts = [as_r_spells(r, part).listed for part in dots]
    return Code(python_call("cat", *parts, sep=sep), visible=False, is_statement=True)


@rule("writeLines")
def write_lines(r: Translator, text: Code) -> Code:
    if is_matrix(text.value):
        text = as_array(text)
    if has_gaps(text.value):
        text = Code(f"paste({text.listed})")  # It spells a gap as NA.
    written = (
        f"print({text})"
        if is_single(text.value)
        else f'print(*{Code(text.listed).atom}, sep="\\n")'
    )
    return Code(written, visible=False, is_statement=True)


@rule("as.inline")
def inline_text(r: Translator, x: Code) -> Code:
    """The text that knitr puts in prose: numbers rounded to 7 places, with commas between."""
    if not is_atomic(x.value):
        raise CannotPort(f"{describe(x.value)} can't stand in prose")
    return Code(f"inline_text({x.listed})")


@rule("kable")
def plain_table(r: Translator, *dots: Argument) -> Code:
    """How the columns are aligned and ruled changes none of their contents."""
    return r.public_call("kable", [each for each in dots if each.name not in _LOOKS_OF_TABLE])
