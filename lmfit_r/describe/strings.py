"""Values as text, spelt as R spells them: `paste`, `sprintf`, `cat` and `format`."""

import re
from collections.abc import Mapping
from functools import lru_cache
from itertools import cycle, islice
from math import isfinite, isnan
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lmfit_r.base.arguments import check_digits, choose
from lmfit_r.base.errors import DataError, LmfitError, warn
from lmfit_r.base.numbers import format_number, format_numbers, special
from lmfit_r.base.options import settings
from lmfit_r.base.text import display_width, pad_left, pad_right
from lmfit_r.core.inputs import dict_as_series
from lmfit_r.describe.selecting import names_of
from lmfit_r.listings.cells import format_column, kind_of
from lmfit_r.results.alignment import NumberedColumn
from lmfit_r.results.printed_arrays import RowArray
from lmfit_r.values.convert import as_meant, flat_column, is_factor, typed_numbers
from lmfit_r.values.dask_rows import check_in_memory
from lmfit_r.values.matching import check_recycling, check_same_order
from lmfit_r.values.pandas_shortcuts import stored_values

# One conversion of C's printf, with R's optional number of the argument, as in `%2$5.1f`.
_CONVERSION = re.compile(
    r"%(?:(?P<argument>\d+)\$)?(?P<flags>[-+ #0]*)(?P<width>\d{0,4})"
    r"(?P<precision>\.\d{0,3})?(?P<letter>.?)"
)
# A penalty beyond the width of any double, which so forces one notation.
_ALWAYS = 400


def _is_spelt_as_stored(array: np.ndarray) -> bool:
    """Whether an array's `tolist` gives its values, which a mask or a narrow type may hide."""
    if isinstance(array, np.ma.MaskedArray):
        return False
    return array.dtype.kind in "bOU" or (array.dtype.kind in "fi" and array.itemsize == 8)


def _is_column(values: object) -> bool:
    """Whether this is a vector of pandas, Polars or Arrow, which has one type for its values."""
    return pd.api.types.is_list_like(values) and (
        hasattr(values, "dtype") or hasattr(values, "null_count")
    )


def elements_of(values: Any) -> list[Any]:
    """The elements of a value in R's order, which runs down the columns of a matrix."""
    if type(values) in (str, float, int):
        return [values]
    check_in_memory(values)
    if values is None:
        return []
    if isinstance(values, Mapping):
        return list(values.values())
    if isinstance(values, pd.Series) and typed_numbers(values) is not None:
        values = stored_values(values)
    if isinstance(values, np.ndarray) and _is_spelt_as_stored(values):
        return np.asarray(values).ravel(order="F").tolist()  # pandas would slow down a loop.
    if isinstance(values, np.ndarray | np.float32 | pd.DataFrame) or _is_column(values):
        return as_meant(flat_column(values)).tolist()
    if pd.api.types.is_list_like(values):
        return list(values)
    return [values]


def as_character(element: Any, digits: int = 15) -> str:
    """R's text for a single value. As in `show`, NaN stands for a missing value."""
    if isinstance(element, str):
        return element
    if type(element) is int:
        return str(element)
    if type(element) is float:
        return "NA" if isnan(element) else format_number(element, digits)
    if not pd.api.types.is_scalar(element):
        raise DataError(
            f"only numbers, text and dates can be spelt, not a {type(element).__name__}"
        )
    if pd.isna(element):
        return "NA"
    if isinstance(element, np.float32):
        element = float(str(element))  # As it was typed.
    if isinstance(element, float | np.floating):
        return format_number(float(element), digits)
    if isinstance(element, int | np.integer) and not isinstance(element, bool):
        return str(int(element))
    return format_column(pd.Series([element]), digits)[0]


def _is_single_value(argument: Any) -> bool:
    return pd.api.types.is_scalar(argument) or np.ndim(argument) == 0


def _text_vector(texts: list[str], arguments: tuple[Any, ...]) -> Any:
    """A plain string if every argument was a single value, and otherwise an array of them."""
    if len(texts) == 1 and all(map(_is_single_value, arguments)):
        return texts[0]
    return RowArray.of(np.array(texts, dtype=object), None)


def _check_pairing(values: tuple[Any, ...]) -> None:
    """Refuse Series whose labels say that their elements don't go together by position."""
    if sum(isinstance(value, pd.Series | pd.DataFrame) for value in values) < 2:
        return
    named = {f"argument {place}": value for place, value in enumerate(values, 1)}
    check_same_order(named)
    check_recycling(named)


def _recycled_rows(columns: list[list[Any]]) -> list[tuple[Any, ...]]:
    """The columns side by side, the shorter ones repeated to the length of the longest."""
    count = max(map(len, columns), default=0)
    return list(islice(zip(*map(cycle, columns)), count))


def paste(*values: Any, sep: str = " ", collapse: str | None = None) -> Any:
    """Join values as text, element by element.

    Args:
        values: Single values or vectors. Numbers get up to 15 significant digits.
        sep: What goes between the values.
        collapse: What goes between the results, to make one string of them.

    Returns:
        A string, or an array of strings if any value is a vector and there is no `collapse`.

    Example:
        >>> paste("x", [1, 2.5], collapse=" + ")
        'x 1 + x 2.5'
    """
    _check_pairing(values)
    columns = [[as_character(element) for element in elements_of(value)] for value in values]
    # In R, an empty vector beside others counts as an empty string, and NULL does too.
    if any(columns):
        columns = [column or [""] for column in columns]
    texts = [sep.join(row) for row in _recycled_rows(columns)]
    if collapse is not None:
        return collapse.join(texts)
    return _text_vector(texts, values)


def paste0(*values: Any, collapse: str | None = None) -> Any:
    """`paste` with nothing between the values.

    Args:
        values: Single values or vectors.
        collapse: What goes between the results, to make one string of them.

    Returns:
        A string, or an array of strings.

    Example:
        >>> paste0("x", [1, 2])
        [1] "x1" "x2"
    """
    return paste(*values, sep="", collapse=collapse)


class _Conversion(NamedTuple):
    """One conversion of a template, such as `%5.2f`."""

    written: str
    argument: int  # The number of the value that it takes, from 1.
    is_numbered: bool  # Whether the template gives that number, as in `%2$s`.
    flags: str
    width: str
    precision: str
    letter: str


def _convert(conversion: _Conversion, value: Any) -> str:
    """One value in one of printf's conversions."""
    written, _, _, flags, width, precision, letter = conversion
    pad = pad_right if "-" in flags else pad_left
    if letter == "s":
        return pad(f"%{precision}s" % as_character(value), int(width or 0))
    if not letter or letter not in "dixXofeEgG":
        raise LmfitError(f"`sprintf` doesn't know the format {written!r}")
    if isinstance(value, str) or not pd.api.types.is_scalar(value):
        raise DataError(f"the format {written!r} is for numbers; use %s for {value!r}")
    if pd.isna(value):
        return pad("NA", int(width or 0))
    if not isfinite(value):
        sign = "+" if "+" in flags and value > 0 else ""
        return pad(sign + special(value), int(width or 0))
    if letter in "dixXo":
        if value != int(value):
            raise DataError(f"the format {written!r} is for whole numbers; use %f or %g")
        value = int(value)
    if letter in "xXo" and value < 0:
        value %= 2**32  # C reads the bits of R's 32-bit integer as a number without a sign.
    return f"%{flags}{width}{precision}{letter}" % value


@lru_cache(maxsize=64)
def _read_template(template: str) -> tuple[str | _Conversion, ...]:
    """A template's plain text and conversions, in order. It is read once for all the values."""
    pieces: list[str | _Conversion] = []
    unnumbered = 0
    end = 0
    for found in _CONVERSION.finditer(template):
        pieces.append(template[end : found.start()])
        end = found.end()
        if found[0] == "%%":
            pieces.append("%")
            continue
        number, *form = found.groups("")
        if not number:
            unnumbered += 1
        pieces.append(_Conversion(found[0], int(number or unnumbered), bool(number), *form))
    pieces.append(template[end:])
    return tuple(filter(None, pieces))


def _fill_in(template: str, values: tuple[Any, ...]) -> str:
    """A template with its conversions replaced by the values."""
    text = ""
    for piece in _read_template(template):
        if isinstance(piece, str):
            text += piece
        elif 1 <= piece.argument <= len(values):
            text += _convert(piece, values[piece.argument - 1])
        else:
            raise LmfitError(f"the format {template!r} needs more than {len(values)} values")
    return text


def _warn_of_unused_values(templates: list[str], count: int) -> None:
    """Warn, as R does, of values that no template takes. Python's `{}` is no conversion here."""
    conversions = [
        [piece for piece in _read_template(template) if isinstance(piece, _Conversion)]
        for template in set(templates)
    ]
    if any(conversion.is_numbered for of_template in conversions for conversion in of_template):
        return  # A template that numbers its values may well leave some out.
    used = max(map(len, conversions), default=count)
    if used < count:
        warn(f"the format uses only {used} of the {count} values; each needs a `%s` or the like")


def sprintf(fmt: Any, *values: Any) -> Any:
    """Fill in a C-style template, element by element.

    Args:
        fmt: The template, with conversions such as `%s`, `%d` and `%5.2f`.
        values: A single value or a vector for each conversion.

    Returns:
        A string, or an array of strings if any argument is a vector.

    Example:
        >>> sprintf("%s = %.2f", ["a", "b"], [1, None])
        [1] "a = 1.00" "b = NA"
    """
    _check_pairing((fmt, *values))
    columns = [elements_of(argument) for argument in (fmt, *values)]
    if not all(isinstance(template, str) for template in columns[0]):
        raise LmfitError('`fmt` comes first, and is a string such as "%5.2f"')
    _warn_of_unused_values(columns[0], len(values))
    rows = _recycled_rows(columns) if all(columns) else []
    return _text_vector([_fill_in(row[0], row[1:]) for row in rows], (fmt, *values))


def cat(*values: Any, sep: str = " ") -> None:
    """Write values as R's `cat` does: to 7 digits, and with no newline of its own.

    Args:
        values: Single values or vectors. A factor gives the numbers of its levels.
        sep: What goes between all the elements.

    Returns:
        None.

    Example:
        >>> cat("a third is", 1 / 3)
        a third is 0.3333333
    """
    elements = []
    for value in values:
        if is_factor(value):
            codes = pd.Categorical(value).codes
            value = np.where(codes < 0, np.nan, codes + 1.0)
        elements += elements_of(value)
    text = sep.join(as_character(element, settings().digits) for element in elements)
    if "\n" in sep:
        text += "\n"
    print(text, end="")


def _with_decimals(numbers: list[float], texts: list[str], nsmall: int) -> list[str]:
    """Numbers in fixed notation, written again if they have fewer than `nsmall` decimals."""
    finite = [text for number, text in zip(numbers, texts) if isfinite(number)]
    if not finite or "e" in finite[0] or len(finite[0].partition(".")[2]) >= nsmall:
        return texts
    return [
        f"{number:.{nsmall}f}" if isfinite(number) else text for number, text in zip(numbers, texts)
    ]


def _group_thousands(text: str, mark: str) -> str:
    """A number with a mark between each three digits of its whole part."""

    def with_marks(whole_part: re.Match[str]) -> str:
        return mark.join(re.split(r"(?<=\d)(?=(?:\d{3})+$)", whole_part[0]))

    return re.sub(r"^-?\d+", with_marks, text)


def _format_numbers(column: pd.Series, digits: int, nsmall: int, scientific: Any) -> list[str]:
    """Numbers in one notation, without padding."""
    penalty = 0
    if isinstance(scientific, bool | np.bool_):
        penalty = -_ALWAYS if scientific else _ALWAYS
    elif scientific is not None:
        penalty = int(scientific)
    elements = stored_values(column)
    numbers = np.where(pd.isna(elements), np.nan, elements).astype(float).tolist()
    texts = [text.strip().replace("NaN", "NA") for text in format_numbers(numbers, digits, penalty)]
    return _with_decimals(numbers, texts, nsmall)


def format_(
    x: Any,
    *,
    trim: bool = False,
    digits: int | None = None,
    nsmall: int = 0,
    justify: str = "left",
    width: int = 0,
    scientific: bool | int | None = None,
    big_mark: str = "",
) -> Any:
    """R's `format`: values as text of one width, and numbers in one notation.

    Args:
        x: A single value or a vector.
        trim: Whether to leave numbers unpadded.
        digits: The significant digits that every number must show.
        nsmall: The least number of decimals.
        justify: Where text goes in its width: "left" or "right".
        width: The least width.
        scientific: Whether to use scientific notation, or a penalty against it.
        big_mark: What goes between thousands.

    Returns:
        A string for a single value, a Series for a vector with names, and otherwise an array.

    Example:
        >>> format_(1234.5, nsmall=2, big_mark=",")
        '1,234.50'
    """
    if np.ndim(x) > 1:
        raise DataError("`format_` takes a value or a vector; format one column at a time")
    digits = settings().digits if digits is None else check_digits(digits)
    column = pd.Series(elements_of(x), dtype=object)
    if is_factor(x):
        column = column.map(as_character, na_action="ignore")  # Levels are text in R.
    pad = pad_left
    kind = kind_of(column)
    if kind in ("integer", "numeric"):
        if kind == "integer" and not scientific and not nsmall:
            texts = format_column(column, digits)
        else:
            texts = _format_numbers(column, digits, nsmall, scientific)
        if big_mark:
            texts = [_group_thousands(text, big_mark) for text in texts]
    else:
        texts = [as_character(element) for element in column]
        if kind != "logical":
            trim = False
            if choose("justify", justify, ("left", "right")) == "left":
                pad = pad_right
    if not trim:
        width = max([width, *map(display_width, texts)])
    texts = [pad(text, width) for text in texts]
    names = names_of(dict_as_series(x))
    return _text_vector(texts, (x,)) if names is None else NumberedColumn(texts, names.view())
