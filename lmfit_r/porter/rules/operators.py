"""Arithmetic, comparison and logic, with R's recycling, missing values and pairing by position."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.language.tree import Node
from lmfit_r.porter import code as python
from lmfit_r.porter.code import CannotPort, Code
from lmfit_r.porter.r_values import (
    NUMBERS,
    has_gaps,
    has_names,
    is_atomic,
    is_factor,
    is_frame,
    is_nullable,
    is_series,
    is_single,
    is_vector,
    length,
    mode,
)
from lmfit_r.porter.registry import OPERATOR_RULES, operator_rule, rule, syntax_rule
from lmfit_r.porter.rules.compared_values import as_text, hangs_on_rounding, of_one_kind
from lmfit_r.porter.rules.conversions import (
    as_array,
    as_logical_with_gaps,
    as_numbers,
    as_single,
    condition,
    in_full,
    like,
    named_form,
    offset,
    refuse,
)
from lmfit_r.porter.rules.integers import INTEGER_BITS, check_no_overflow
from lmfit_r.porter.rules.pairing import pair
from lmfit_r.porter.survey import is_formula, split_last
from lmfit_r.porter.translator import Translator

_ARITHMETIC = {"+": "+", "-": "-", "*": "*", "/": "/", "^": "**", "%%": "%", "%/%": "//"}
_COMPARISONS = ("==", "!=", "<", ">", "<=", ">=")
_LEVELS = {
    "+": python.SUM,
    "-": python.SUM,
    "&": python.BIT_AND,
    "|": python.BIT_OR,
    "and": python.AND,
    "or": python.OR,
}
_SAFE_BITS = 52  # Whole numbers up to here are the same as integers and as R's doubles.
_BITS_OF_LENGTH = 24  # A sum of millions of numbers needs this many more than each of them.


def join(left: Code, symbol: str, right: Code) -> str:
    """Two operands and a Python operator, with the brackets that Python needs."""
    if symbol == "**":
        base, exponent = left.at(python.ATOM), right.at(python.UNARY)
        is_simple = all(
            text.replace(".", "").replace("_", "").isalnum() for text in (base, exponent)
        )
        return f"{base}**{exponent}" if is_simple else f"{base} ** {exponent}"
    if symbol in _COMPARISONS:
        return f"{left.at(python.SUM)} {symbol} {right.at(python.SUM)}"
    level = _LEVELS.get(symbol, python.PRODUCT)
    return f"{left.at(level)} {symbol} {right.at(level + 1)}"


def _result(text: str, left: Code, right: Code) -> Code:
    """The code of an operation on each element, with the names and the shape that R gives it."""
    vectors = [code.value for code in (left, right) if is_vector(code.value)]
    longest = max(map(len, vectors), default=0)
    named = any(has_names(vector) for vector in vectors if len(vector) == longest)
    is_labelled = any(map(is_series, vectors))
    shapes = [x.shape for x in (left, right) if x.shape and length(x.value) >= max(longest, 1)]
    is_flat = np.ndim(left.value) < 2 and np.ndim(right.value) < 2
    return Code(
        text, named=named if is_labelled else None, shape=shapes[0] if shapes and is_flat else None
    )


def _with_name(result: Code, left: Code, symbol: str, right: Code) -> Code:
    """Add the spelling in which a single result keeps the name of its first named operand."""
    if not (is_single(left.value) and is_single(right.value)):
        return result
    named_left = named_form(left)
    named_right = named_form(right) if named_left is None else None
    if named_left or named_right:
        text = join(named_left or left, symbol, named_right or right)
        result.with_name = Code(text, named=True)
    return result


def _bits(value: Any) -> int:
    """A bound on the size of whole numbers, as coarse as the facts that are watched."""
    largest = int(np.abs(np.asarray(value, dtype=float)).max(initial=0))
    return largest.bit_length() // 4 * 4 + 3


def safe_from_overflow(r: Translator, *factors: Code) -> Code:
    """The first of some vectors whose products are summed, as floats if integers might overflow.

    R's whole numbers are mostly doubles, which grow without limit. numpy's would wrap round.
    """
    first = factors[0]
    if any(mode(factor.value) != "integer" or has_gaps(factor.value) for factor in factors):
        return first
    if sum(_bits(factor.value) for factor in factors) + _BITS_OF_LENGTH < 64:
        return first
    r.translation.avoids_overflow = True
    return _as_float(first)


def _as_float(code: Code) -> Code:
    if code.text.isdecimal():
        return Code(f"{code}.0")
    return like(code, f"float({code})" if is_single(code.value) else f"{code.atom}.astype(float)")


def _needs_floats(left: Code, symbol: str, right: Code) -> bool:
    """Whether integers would overflow, or be refused a negative power, where R's doubles don't."""
    if mode(left.value) != "integer" or mode(right.value) != "integer":
        return False
    if symbol in ("+", "-"):
        return max(_bits(left.value), _bits(right.value)) > _SAFE_BITS
    if symbol == "*":
        return _bits(left.value) + _bits(right.value) > _SAFE_BITS
    if symbol in ("%%", "%/%"):
        return bool(np.any(np.asarray(right.value) == 0))
    if symbol != "^":
        return False
    if not right.text.isdecimal():
        return True
    return _bits(left.value) * right.value > _SAFE_BITS


def _may_pass_r_s_integers(left: Code, right: Code) -> bool:
    """Whether a sum or a product of whole numbers is worth a look for R's overflow."""
    if mode(left.value) != "integer" or mode(right.value) != "integer":
        return False
    if has_gaps(left.value) or has_gaps(right.value):
        return False
    return _bits(left.value) + _bits(right.value) > INTEGER_BITS


def arithmetic(r: Translator, left: Code, symbol: str, right: Code) -> Code:
    """`+`, `-`, `*`, `/`, `^`, `%%` or `%/%`."""
    operands = left, right
    both_logical = mode(left.value) == mode(right.value) == "logical"
    left = as_numbers(left, f"`{symbol}`", keep_logical=not both_logical and symbol != "^")
    right = as_numbers(right, f"`{symbol}`", keep_logical=symbol not in ("^", "%%", "%/%"))
    if _needs_floats(left, symbol, right):
        left = _as_float(left)
        r.translation.avoids_overflow = True
    if symbol == "%/%" and _has_infinity(left):
        raise CannotPort("`%/%` of an infinite number is infinite in R, and NaN in Python")
    first, second = pair(left, right)
    if is_single(left.value) and is_single(right.value):
        # Python's own numbers raise an error, or turn complex, where numpy's follow R.
        divides_by_zero = symbol in ("/", "%%", "%/%") and right.value == 0
        if divides_by_zero or (symbol == "^" and left.value <= 0 and mode(right.value) == "double"):
            first = Code(f"np.float64({left})")
    result = _result(join(first, _ARITHMETIC[symbol], second), left, right)
    if symbol in ("+", "-", "*") and _may_pass_r_s_integers(*operands):
        check_no_overflow(r, result, *operands)
    if symbol in ("/", "^", "%%") or _has_infinity(left) or _has_infinity(right):
        note_new_nan(r, result, left, right)
    return _with_name(result, first, _ARITHMETIC[symbol], second)


def _has_infinity(code: Code) -> bool:
    return mode(code.value) == "double" and bool(np.isinf(np.asarray(code.value)).any())


def note_new_nan(r: Translator, result: Code, *operands: Code) -> None:
    """Take note if a result has NaN that its operands lack. R prints that apart from NA."""
    if has_gaps(result.value):
        before = sum(np.sum(np.asarray(pd.isna(operand.value))) for operand in operands)
        is_all_missing = any(is_single(x.value) and has_gaps(x.value) for x in operands)
        if np.sum(np.asarray(pd.isna(result.value))) > before and not is_all_missing:
            r.translation.makes_nan = r.machine.may_hold_nan = True


def keeping_gaps(code: Code) -> Code:
    """Values whose comparisons are NA where they are missing. numpy's would be False there."""
    value = code.value
    if not has_gaps(value) or is_nullable(value):
        return code
    if is_single(value):
        return Code("pd.NA" if code.text == "np.nan" else f"pd.NA if pd.isna({code}) else {code}")
    if not is_vector(value):
        raise CannotPort("a comparison of a table with missing values can't be ported")
    kind = "Float64" if mode(value) in NUMBERS else "string"
    if is_series(value):
        return like(code, f'{code.atom}.astype("{kind}")')
    return Code(f'pd.array({code.listed}, dtype="{kind}")')


def comparison(r: Translator, left: Code, symbol: str, right: Code) -> Code:
    """`==`, `<` and their kin."""
    first, second = pair(*of_one_kind(left, symbol, right))
    if hangs_on_rounding(left, symbol, right):
        raise CannotPort("how these numbers compare depends on rounding in the last digit")
    plain = _result(join(first, symbol, second), left, right)
    if not has_gaps(left.value) and not has_gaps(right.value):
        return _with_name(plain, first, symbol, second)
    if any(is_single(x.value) and has_gaps(x.value) for x in (first, second)):
        if not (is_single(first.value) and is_single(second.value)):
            raise CannotPort("it compares a vector with NA, which is NA throughout")
    result = _result(join(keeping_gaps(first), symbol, keeping_gaps(second)), left, right)
    if symbol != "!=" and not is_nullable(left.value) and not is_nullable(right.value):
        result.where_true = plain
    return result


def as_logical(code: Code) -> Code:
    """TRUE, FALSE or NA for each value."""
    if mode(code.value) == "logical" and (is_atomic(code.value) or is_frame(code.value)):
        return code
    if code.text == "np.nan":
        return Code("pd.NA")
    numbers = keeping_gaps(as_numbers(code, "a logical operator"))
    return like(code, join(numbers, "!=", Code("0")))


def where_true(code: Code) -> Code:
    """A plain mask of where a condition is TRUE, and neither FALSE nor NA."""
    if code.where_true is not None:
        return code.where_true
    code = as_logical(code)
    if not is_nullable(code.value):
        return code
    return Code(f"{code.atom}.to_numpy(dtype=bool, na_value=False)")


def where_false(code: Code) -> Code:
    """A plain mask of where a condition is FALSE, and neither TRUE nor NA."""
    return where_true(_negation(code))


def logic(r: Translator, left: Code, symbol: str, right: Code) -> Code:
    """`&` or `|`. pandas' "boolean" type has R's rules for NA."""
    first, second = pair(as_logical(left), as_logical(right))
    if any(np.ndim(x.value) == 2 for x in (left, right)) and any(
        has_gaps(x.value) for x in (left, right)
    ):
        raise CannotPort("a matrix of logical values with NA can't be ported")
    # numpy's own arrays give NA throughout with `pd.NA`, even where R knows the answer.
    if first.value is pd.NA and is_vector(second.value):
        second = as_logical_with_gaps(second)
    elif second.value is pd.NA and is_vector(first.value):
        first = as_logical_with_gaps(first)
    if all(is_single(x.value) and not has_gaps(x.value) for x in (first, second)):
        has_effect = second.has_effect  # `and` might skip it.
        if not has_effect:
            return Code(join(first, "and" if symbol == "&" else "or", second))
    result = _result(join(first, symbol, second), left, right)
    if (left.where_true or right.where_true) and is_vector(left.value) and is_vector(right.value):
        masks = pair(where_true(left), where_true(right))
        result.where_true = _result(join(masks[0], symbol, masks[1]), left, right)
    return result


@operator_rule("&&", "||")
def short_circuit(r: Translator, node: Node) -> Code | None:
    before, symbol, after = split_last(node)
    if symbol not in ("&&", "||"):
        return None
    left = condition(as_logical(r.translate(before)))
    word = "and" if symbol == "&&" else "or"
    try:
        right = condition(as_logical(r.translate(after)))
    except Exception:  # It may make no sense just when R doesn't evaluate it.
        if bool(left.value) == (symbol == "&&"):
            raise
        raise CannotPort(f"the right side of `{symbol}` can't be tried with these values") from None
    return Code(join(left, word, right))


def sequence(r: Translator, left: Code, symbol: str, right: Code) -> Code:
    """`a:b`."""
    first, last = (as_single(as_numbers(code, "`:`")) for code in (left, right))
    if mode(first.value) != "integer" or mode(last.value) != "integer":
        return Code(f"seq({first}, {last})")
    if first.value > last.value:
        is_written = first.text.isdecimal() or last.text.isdecimal()
        if r.general or not is_written or last.value < 1:
            return Code(f"seq({first}, {last})")
        return Code(f"np.arange({first}, {offset(last, -1)}, -1)")
    if r.general:
        return Code(f"seq({first}, {last})")
    code = Code(f"np.arange({first}, {offset(last, 1)})")
    if first.text.isdecimal() and last.text.isdecimal() and last.value - first.value < 4:
        code.as_list = str(list(range(first.value, last.value + 1)))
    return code


def membership(r: Translator, left: Code, symbol: str, right: Code) -> Code:
    """`%in%`."""
    if right.value is None or not all(is_atomic(x.value) for x in (left, right)):
        raise refuse("`%in%`", right)
    if has_gaps(left.value) and has_gaps(right.value):
        raise CannotPort("`%in%` has missing values on both sides")
    kinds = [
        mode(x.value.dtype.categories if is_factor(x.value) else x.value) for x in (left, right)
    ]
    if (kinds[0] == "character") != (kinds[1] == "character"):
        if kinds[0] == "character":
            right = as_text(right)
        else:
            left = as_text(left)
    choices = f"[{right}]" if is_single(right.value) else right.as_list or as_array(right).text
    if is_single(left.value):
        return Code(f"{left.at(python.SUM)} in {Code(choices).at(python.SUM)}")
    if is_series(left.value) or is_factor(left.value):
        return Code(f"{left.atom}.isin({choices})", named=False)
    return Code(f"np.isin({as_array(left)}, {choices})")


BINARY = {
    **dict.fromkeys(_ARITHMETIC, arithmetic),
    **dict.fromkeys(_COMPARISONS, comparison),
    "&": logic,
    "|": logic,
    ":": sequence,
    "%in%": membership,
}


def _as_logical_matrix(result: Code, *operands: Code) -> Code:
    """Comparison and logic make a matrix of a data frame in R, though arithmetic doesn't."""
    if any(is_frame(operand.value) for operand in operands):
        return Code(f"as_matrix({result})")
    return result


@syntax_rule("chain")
def operation(r: Translator, node: Node) -> Code:
    if is_formula(node):
        return r.formula(node)
    before, symbol, after = split_last(node)
    for special in OPERATOR_RULES.get(symbol, ()):
        code = special(r, node)
        if code is not None:
            return code
    if symbol not in BINARY:
        raise CannotPort(f"`{symbol}` can't be ported here")
    left, right = r.translate(before), r.translate(after)
    result = BINARY[symbol](r, left, symbol, right)
    if symbol in (*_COMPARISONS, "&", "|"):
        return _as_logical_matrix(result, left, right)
    return result


def _negation(operand: Code) -> Code:
    operand = as_logical(operand)
    if is_single(operand.value) and operand.value is not pd.NA:
        if operand.text.endswith(" is None") and operand.text.count(" ") == 2:
            return Code(operand.text.replace(" is None", " is not None"))
        return Code(f"not {operand.at(python.NOT)}")
    return like(operand, f"~{operand.at(python.UNARY)}")


@syntax_rule("unary")
def prefix_operation(r: Translator, node: Node) -> Code:
    if node.value == "~":
        return r.formula(node)
    if node.value == "?":
        raise CannotPort("it asks for one of R's help pages")
    operand = r.translate(node.args[0])
    if node.value == "!":
        return _as_logical_matrix(_negation(operand), operand)
    operand = as_numbers(operand, f"`{node.value}`")
    if node.value == "+":
        return operand
    result = like(operand, f"-{operand.at(python.UNARY)}")
    if operand.with_name is not None:
        result.with_name = Code(f"-{operand.with_name.at(python.UNARY)}", named=True)
    return result


@rule("xor")
def exclusive_or(r: Translator, x: Code, y: Code) -> Code:
    return comparison(r, as_logical(x), "!=", as_logical(y))


@rule("isTRUE")
def is_true(r: Translator, x: Code) -> Code:
    if x.node is not None and x.node.function == "all.equal":
        return Code(f"{x} is True")
    if mode(x.value) != "logical" or length(x.value) != 1 or has_gaps(x.value):
        raise refuse("`isTRUE`", x)
    return replace(in_full(as_single(x)), with_name=None)
