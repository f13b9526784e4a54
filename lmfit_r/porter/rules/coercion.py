"""`as.numeric` and its kin, which convert values from one type to another."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.language.tree import Node
from lmfit_r.porter.code import CannotPort, Code
from lmfit_r.porter.r_values import (
    NUMBERS,
    are_logical_but_for_blanks,
    has_gaps,
    has_names,
    is_atomic,
    is_factor,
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
from lmfit_r.porter.rules.conversions import (
    as_array,
    as_numbers,
    check_no_missing_string,
    like,
    refuse,
    without_labels,
)
from lmfit_r.porter.rules.round_numbers import as_r_spells
from lmfit_r.porter.rules.vectors import verbatim, with_names
from lmfit_r.porter.survey import r_operation
from lmfit_r.porter.translator import Translator

_HEXADECIMAL = re.compile(r"\s*[-+]?0[xX]")


def _codes(x: Code) -> Code:
    codes = f"{x.atom}.cat.codes" if is_series(x.value) else f"{x.atom}.codes"
    if has_gaps(x.value):
        return Code(f"np.where(pd.isna({x}), np.nan, {codes} + 1.0)")
    return Code(f"{codes}.astype(int) + 1", named=False)


@rule("as.numeric", "as.double")
def as_numeric(r: Translator, x: Code) -> Code:
    value = x.value
    if is_factor(value):
        return _codes(x)
    if isinstance(value, (list, dict)) or (is_frame(value) and len(value) == 1):
        return as_numeric(r, unlist(r, x, use_names=Code("False")))
    if not is_atomic(value) or mode(value) == "other":
        raise refuse("`as.numeric`", x)
    if mode(value) == "character":
        converted = Code(f'pd.to_numeric({x.listed}, errors="coerce")', named=False)
        if has_gaps(converted.value) and any(map(_HEXADECIMAL.match, map(str, np.ravel(value)))):
            raise CannotPort("R reads hexadecimal numbers, and pandas doesn't")
        return (
            converted
            if has_gaps(converted.value) or r.step.repeats
            else Code(f"pd.to_numeric({x.listed})", named=False)
        )
    if is_single(value):
        return Code(
            f"float({x})"
            if isinstance(value, bool | np.bool_) or type(value) not in (int, float, np.float64)
            else x.text
        )
    if is_matrix(value) or has_names(value) or (is_series(value) and type(value) is not pd.Series):
        x = as_array(x)
    if is_series(x.value) and mode(x.value) != "double":
        return Code(f"{x.atom}.astype(float)", named=False)
    return replace(as_numbers(x, "`as.numeric`"), shape=None)


@rule("as.integer")
def as_integer(r: Translator, x: Code) -> Code:
    is_whole = mode(x.value) in ("logical", "integer") and is_vector(x.value)
    numbers = (
        as_numbers(x, "`as.integer`") if is_whole and not has_names(x.value) else as_numeric(r, x)
    )
    if np.any(np.abs(np.asarray(numbers.value, dtype=float)) >= 2**31):
        raise CannotPort("R gives NA for a number that is too large for an integer")
    if mode(numbers.value) == "integer":
        return numbers
    if has_gaps(numbers.value):
        return like(numbers, f"np.trunc({numbers})")
    return Code(
        f"int({numbers})" if is_single(numbers.value) else f"{numbers.atom}.astype(int)",
        named=False,
    )


@rule("as.character")
def as_character(r: Translator, x: Code) -> Code:
    if not is_atomic(x.value) or mode(x.value) == "other":
        raise refuse("`as.character`", x)
    if mode(x.value) == "character":
        return x if is_single(x.value) else as_array(x)
    if not has_gaps(x.value):
        return Code(f"paste({as_r_spells(r, x).listed})")
    return Code(f"np.where(pd.isna({x}), None, paste({x}))")


@rule("as.logical")
def as_logical_values(r: Translator, x: Code) -> Code:
    if mode(x.value) == "logical":
        return x if is_single(x.value) else as_array(x)
    if x.node is None or mode(x.value) not in NUMBERS:
        raise refuse("`as.logical`", x)
    return r.translate(r_operation(verbatim(as_numeric(r, x).text).node, "!=", Node("number", 0.0)))


@rule("as.vector")
def as_vector(r: Translator, x: Code) -> Code:
    if is_factor(x.value):
        return as_character(r, x)
    return Code(x.text) if is_single(x.value) else as_array(x)


@rule("drop")
def drop_dimensions(r: Translator, x: Code) -> Code:
    if not is_matrix(x.value) or min(x.value.shape) > 1:
        return replace(x, shape=None)
    return Code(f"{x.atom}.squeeze()")


@rule("as.list")
def as_list(r: Translator, x: Code) -> Code:
    if is_list(x.value):
        return x
    if is_frame(x.value) or (is_series(x.value) and has_names(x.value)):
        return Code(f"dict({x.atom}.items())")
    if is_factor(x.value):
        raise refuse("`as.list`", x)
    check_no_missing_string(x)
    return Code(f"list({as_array(x)})")


def named_vector(named_list: Code, items: list[Any]) -> Code:
    """A dict of single values as a vector. As in R, TRUE counts as 1 if it is among numbers."""
    modes = set(map(mode, items))
    if "character" in modes:
        return Code(f"pd.Series({named_list})", named=True)
    cast = ", dtype=float" if "logical" in modes and len(modes) > 1 else ""
    return Code(f"Vector({named_list}{cast})", named=True)


@rule("unlist")
def unlist(r: Translator, x: Code, *, use_names: Code | None = None) -> Code:
    value = x.value
    if is_atomic(value):
        return x
    if is_frame(value):
        x = as_numbers(x, "`unlist`")
        if not flag(use_names, True):
            return Code(f'np.ravel({x}, order="F")')
        if len(value) == 1:
            return Code(f"Vector({x.atom}.iloc[0])", named=True)
    items = list(value.values()) if isinstance(value, dict) else value
    is_flat = is_list(value) and all(
        (is_single(item) or is_vector(item)) and not is_factor(item) for item in items
    )
    if not is_flat or len({mode(item) == "character" for item in items}) != 1:
        raise refuse("`unlist`", x)
    if any(map(is_nullable, items)) or are_logical_but_for_blanks(items):
        raise CannotPort("`unlist` can't be ported for logical values with NA")
    if isinstance(value, dict) and flag(use_names, True):
        if not all(map(is_single, items)):
            raise CannotPort("`unlist` would make names for the values within each element")
        return named_vector(x, items)
    if flag(use_names, True) and any(map(has_names, items)):
        return Code(f"Vector(pd.concat({x}))", named=True)
    return Code(f"np.hstack({f'list({x.atom}.values())' if isinstance(value, dict) else x})")


@rule("as.factor")
def as_factor(r: Translator, x: Code) -> Code:
    if is_matrix(x.value) or x.shape in ("column", "row"):
        x = as_array(x)
    return x if is_factor(x.value) else like(x, f"factor({x.listed})")


@rule("ordered", "as.ordered")
def ordered(r: Translator, *dots: Argument) -> Code:
    return r.public_call("factor", [*dots, Argument("ordered", Node("constant", "TRUE"))])


@rule("factor")
def factor(r: Translator, *dots: Argument) -> Code:
    if any(name.startswith("ex") and node.value == "NULL" for name, node in dots):
        raise CannotPort("a pandas factor can't have NA as a level")
    return r.public_call("factor", dots)


@rule("cut")
def intervals(r: Translator, *dots: Argument) -> Code:
    """R's factor has none of the names that the numbers had."""
    return replace(r.public_call("cut", dots), named=False)


@rule("structure")
def with_attributes(r: Translator, Data: Code, *dots: Code) -> Code:
    if [part.tag for part in dots] == ["dimnames"] and is_matrix(Data.value) and dots[0].node:
        names = r.argument(dots[0].node)
        return Code(f"matrix({without_labels(Data)}, len({Data}), dimnames={names})")
    if [part.tag for part in dots] not in (["names"], [".Names"]):
        raise CannotPort("of the attributes in `structure`, only names can be ported")
    return with_names(r, Data, dots[0])
