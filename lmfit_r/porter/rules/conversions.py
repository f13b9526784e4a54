"""Small changes of form that many rules need, each made only where the value calls for it."""

import ast
import re
from dataclasses import replace

import numpy as np
import pandas as pd

from lmfit_r.porter.code import SUM, CannotPort, Code
from lmfit_r.porter.r_values import (
    NUMBERS,
    describe,
    has_gaps,
    has_names,
    is_atomic,
    is_factor,
    is_frame,
    is_matrix,
    is_nullable,
    is_series,
    is_single,
    is_vector,
    length,
    looks_named,
    mode,
)

_HAS_NUMBER = re.compile(r"(?<![\w.])\d|\b(?:TRUE|FALSE|NA)\b")


def refuse(what: str, code: Code) -> CannotPort:
    """The reason for leaving a function or an operator, given a value of this kind."""
    return CannotPort(f"{what} can't be ported for {describe(code.value)}")


def as_single(code: Code) -> Code:
    """One value, out of its container if it is in one."""
    value = code.value
    if is_single(value):
        return code
    if not is_atomic(value) or length(value) != 1:
        raise CannotPort(f"one value is needed where there is {describe(value)}")
    if is_series(value) or isinstance(value, np.ndarray):
        return Code(f"{code.atom}.item()")
    return Code(f"np.asarray({code}).item()")


def as_whole_number(code: Code) -> Code:
    """One number that Python can count with. Like R, `int` drops any fraction."""
    code = as_single(code)
    if mode(code.value) not in NUMBERS:
        raise refuse("a count", code)
    return code if mode(code.value) == "integer" else Code(f"int({code})")


def offset(code: Code, by: int) -> str:
    """A whole number plus a constant, with any constant that it ends in folded in."""
    tree = ast.parse(code.text, mode="eval").body if code.text.isascii() else None
    if isinstance(tree, ast.Constant) and isinstance(tree.value, int):
        return str(tree.value + by)
    base = code.at(SUM)
    if isinstance(tree, ast.BinOp) and isinstance(tree.op, ast.Add | ast.Sub):
        if isinstance(tree.right, ast.Constant) and isinstance(tree.right.value, int):
            by += tree.right.value if isinstance(tree.op, ast.Add) else -tree.right.value
            base = Code(str(ast.get_source_segment(code.text, tree.left))).at(SUM)
    if by == 0:
        # Adding 1 to a logical value is R's way to make a position of it.
        return f"{base} * 1" if mode(Code(base).value) == "logical" else base
    return f"{base} + {by}" if by > 0 else f"{base} - {-by}"


def without_labels(code: Code) -> Code:
    """The same values with nothing that pandas would match, or R would print, as names."""
    value = code.value
    if is_factor(value) or is_nullable(value):
        return Code(f"{code.atom}.array") if is_series(value) else code
    if isinstance(value, pd.Series | pd.DataFrame | pd.Index):
        return Code(f"{code.atom}.to_numpy()", shape=code.shape)
    if looks_named(value) or hasattr(value, "columns"):
        return Code(f"np.asarray({code})", shape=code.shape)
    return code


def as_array(code: Code) -> Code:
    """The values as a plain vector, a matrix's by columns."""
    if is_single(code.value):
        return Code(f"np.array([{code}])", as_list=f"[{code}]")
    if is_matrix(code.value):
        return Code(f'np.ravel({code}, order="F")')
    if not is_vector(code.value):
        raise refuse("a vector", code)
    return replace(without_labels(code), shape=None)


def as_numbers(code: Code, what: str, keep_logical: bool = False) -> Code:
    """Values that numpy's arithmetic takes as R's does."""
    value = code.value
    if isinstance(value, float):
        return code
    if not (is_atomic(value) or is_frame(value)):
        raise refuse(what, code)
    modes = {mode(value[name]) for name in value} if is_frame(value) else {mode(value)}
    if not modes <= set(NUMBERS):
        raise refuse(what, code)
    if value is pd.NA:
        raise CannotPort(f"{what} can't be ported for a logical NA")
    named = has_names(value) if is_series(value) else None
    if is_nullable(value):
        return Code(f"{code.atom}.astype(float)", named=named)
    if modes == {"logical"} and not keep_logical:
        return Code(f"int({code})" if is_single(value) else f"{code.atom}.astype(int)", named=named)
    return code


def as_logical_with_gaps(code: Code) -> Code:
    """Logical values, or ones and zeros, in the type of pandas' that can also hold NA."""
    if not is_vector(code.value):
        raise CannotPort("a matrix of logical values with NA can't be ported")
    if is_series(code.value):
        return like(code, f'{code.atom}.astype("boolean")')
    return Code(f'pd.array({code}, dtype="boolean")')


def check_no_missing_string(code: Code) -> None:
    """Refuse to take apart text with a gap. An array holds that as None, which is R's NULL."""
    if isinstance(code.value, np.ndarray) and code.value.dtype == object and has_gaps(code.value):
        raise CannotPort("a missing string would be taken for NULL")


def as_in_r(code: Code) -> Code:
    """A vector that has names, as our functions and `show` judge it, exactly when R's has."""
    value = code.value
    if not is_series(value) or has_names(value) == looks_named(value):
        return code
    if type(value).__name__ == "Interval":  # It prints as R's does.
        return code
    return Code(f"Vector({code})", named=True) if has_names(value) else without_labels(code)


def in_full(code: Code) -> Code:
    """A product of matrices as the matrix that it is in R, though we keep it as a vector."""
    if code.shape not in ("column", "row"):
        return code
    if is_nullable(code.value):
        raise CannotPort("a matrix of logical values with NA can't be ported")
    column = f"as_matrix({as_in_r(code)})"
    return Code(column if code.shape == "column" else f"{column}.T")


def named_form(code: Code) -> Code | None:
    """A single value, spelt so that arithmetic keeps its name, if it has one worth keeping."""
    if code.with_name is not None:
        return code.with_name
    name = getattr(code.value, "name", None) if is_single(code.value) else None
    if isinstance(name, str) and _HAS_NUMBER.search(name) and not code.has_effect:
        return Code(f"Vector({{{code.atom}.name: {code}}})", named=True)
    return None


def keeps_name(code: Code) -> bool:
    """Whether a single value's name is worth a clumsier spelling, as a row's number is."""
    if code.with_name is None or hasattr(code.value, "name") or not is_series(code.with_name.value):
        return False
    return bool(_HAS_NUMBER.search(str(code.with_name.value.index[0])))


def like(source: Code, text: str) -> Code:
    """The result of a function of each element, which has the names and shape of its argument."""
    named = has_names(source.value) if is_series(source.value) else None
    return Code(text, named=named, shape=source.shape)


def condition(code: Code) -> Code:
    """One value that Python's `if` takes as R's does."""
    if length(code.value) != 1 or has_gaps(code.value) or isinstance(code.value, str):
        raise CannotPort("its condition is not one TRUE or FALSE")
    return as_single(code)
