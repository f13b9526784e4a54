"""Functions of each number, and summaries of many."""

import numpy as np
import pandas as pd

from lmfit_r.language.tree import Node
from lmfit_r.porter.code import ATOM, OR, SUM, CannotPort, Code, dictionary, python_call
from lmfit_r.porter.r_values import (
    are_names,
    has_gaps,
    has_names,
    is_atomic,
    is_frame,
    is_list,
    is_logical_matrix,
    is_nullable,
    is_series,
    is_single,
    is_vector,
    length,
    mode,
)
from lmfit_r.porter.registry import Argument, rule
from lmfit_r.porter.rules.combining import combine
from lmfit_r.porter.rules.constants import flag
from lmfit_r.porter.rules.conversions import (
    as_array,
    as_in_r,
    as_logical_with_gaps,
    as_numbers,
    as_single,
    as_whole_number,
    like,
    refuse,
    without_labels,
)
from lmfit_r.porter.rules.integers import check_no_overflow
from lmfit_r.porter.rules.operators import (
    as_logical,
    note_new_nan,
    safe_from_overflow,
    where_false,
    where_true,
)
from lmfit_r.porter.rules.pairing import pair
from lmfit_r.porter.translator import Translator
from lmfit_r.results.printable import Printed

_OF_EACH = {
    **{name: f"np.{name}({{}})" for name in "sqrt exp log2 log10 log1p expm1 sign".split()},
    **{name: f"np.{name}({{}})" for name in "floor trunc sin cos tan sinh cosh tanh".split()},
    **{f"a{name}": f"np.arc{name}({{}})" for name in "sin cos tan sinh cosh tanh".split()},
    "abs": "abs({})",
    "ceiling": "np.ceil({})",
    "gamma": "scipy.special.gamma({})",
    "lgamma": "scipy.special.gammaln({})",
    "digamma": "scipy.special.digamma({})",
    "trigamma": "scipy.special.polygamma(1, {})",
    "factorial": "scipy.special.factorial({})",
}
_OF_PAIRS = {
    "choose": "scipy.special.binom",
    "beta": "scipy.special.beta",
    "lbeta": "scipy.special.betaln",
    "atan2": "np.arctan2",
}
_RUNNING = {
    "cumsum": "np.cumsum",
    "cumprod": "np.cumprod",
    "cummax": "np.maximum.accumulate",
    "cummin": "np.minimum.accumulate",
}


def _of_each(r: Translator, x: Code, template: str) -> Code:
    x = as_numbers(x, f"`{r.function}`")
    result = like(x, template.replace("{}", x.text))
    if x.with_name is not None:
        result.with_name = Code(template.replace("{}", x.with_name.text), named=True)
    note_new_nan(r, result, x)
    return result


def _check_not_negative(r: Translator, x: Code) -> None:
    """scipy and R continue the gamma function and its kin below zero in different ways."""
    if np.any(np.asarray(as_numbers(x, f"`{r.function}`").value) < 0):
        raise CannotPort(f"`{r.function}` of a negative number can't be ported")


@rule(*_OF_EACH)
def function_of_each(r: Translator, x: Code) -> Code:
    if r.function in ("factorial", "gamma", "digamma", "trigamma"):
        _check_not_negative(r, x)
    return _of_each(r, x, _OF_EACH[r.function])


@rule("log")
def logarithm(r: Translator, x: Code, base: Code | None = None) -> Code:
    if base is None:
        return _of_each(r, x, "np.log({})")
    if base.text in ("2", "10"):
        return _of_each(r, x, f"np.log{base}({{}})")
    base = as_single(base)
    quotient = _of_each(r, x, f"np.log({{}}) / np.log({base})")
    if base.value in (2, 10):
        # R is exact at the powers of these bases, where the quotient may miss a whole number.
        function = f"np.log{int(base.value)}"
        exact = _of_each(r, x, f"{function}({{}}) / {function}({base})")
        is_whole = np.asarray(exact.value) % 1 == 0
        if np.any(is_whole & (np.asarray(quotient.value) != np.asarray(exact.value))):
            return exact
    return quotient


@rule(*_OF_PAIRS)
def function_of_pairs(r: Translator, a: Code, b: Code) -> Code:
    function = _OF_PAIRS[r.function]
    if r.function != "atan2":
        _check_not_negative(r, a)
    if r.function == "choose" and mode(b.value) == "double":
        b = like(b, f"np.round({b})")  # As R does.
    first, second = pair(as_numbers(a, function), as_numbers(b, function))
    code = Code(f"{function}({first}, {second})")
    counts_subsets = r.function == "choose" and mode(a.value) == "integer"
    if counts_subsets and np.any(np.asarray(code.value) % 1 > 0):
        return Code(f"np.round({code})")  # scipy's can miss the whole number by rounding error.
    return code


def _rounds_as_r(value: object, digits: int) -> bool:
    """Whether numpy's rounding is R's for these numbers. They differ only next to a half."""
    scaled = np.asarray(value, dtype=float) * 10.0**digits
    return digits == 0 or not np.any(np.abs(np.abs(scaled - np.trunc(scaled)) - 0.5) < 1e-6)


@rule("round")
def rounded(r: Translator, x: Code, digits: Code | None = None) -> Code:
    x = as_numbers(x, "`round`")
    if digits is not None and mode(digits.value) == "double":
        digits = Code(f"int(np.floor({as_single(digits).at(SUM)} + 0.5))")  # As R rounds it.
    places = "" if digits is None else f", {as_whole_number(digits)}"
    if isinstance(x.value, Printed) and not is_single(x.value):
        return like(x, f"round({x}{places})")
    if digits is None:
        return _of_each(r, x, "np.round({})")
    # Python's own `round` differs from R's next to a half, and a later run may meet one.
    if r.step.repeats or not _rounds_as_r(x.value, int(digits.value)):
        return _of_each(r, x, f"round_({{}}{places})")
    function = "np.round" if isinstance(x.value, np.ndarray) else "round"
    return _of_each(r, x, f"{function}({{}}{places})")


def _pooled(r: Translator, parts: tuple[Code, ...], what: str) -> Code:
    """All the values that a summary takes together, in a container that has its methods."""
    x = (
        parts[0]
        if len(parts) == 1
        else combine(r, [without_labels(part) for part in parts], named=False)
    )
    x = as_numbers(x, what, keep_logical=True)
    if is_single(x.value) or r.general:
        return Code(f"np.ravel({x})")
    return without_labels(x) if np.ndim(x.value) == 2 else x


def _summary(x: Code, name: str, drops_gaps: bool) -> str:
    """A sum, a product, a least or a greatest. pandas passes over gaps, and numpy doesn't."""
    if not has_gaps(x.value):
        return f"{x}.{name}()" if x.atom == x.text else f"np.{name}({x})"
    if is_series(x.value):
        return f"{x.atom}.{name}({'' if drops_gaps else 'skipna=False'})"
    return f"np.nan{name}({x})" if drops_gaps else f"{x.atom}.{name}()"


@rule("sum", "prod", "min", "max")
def summary_of_all(r: Translator, *dots: Code, na_rm: Code | None = None) -> Code:
    name, drops_gaps = r.function, flag(na_rm)
    if (
        name in ("min", "max")
        and len(dots) > 1
        and all(is_single(x.value) and not has_gaps(x.value) for x in dots)
    ):
        return Code(python_call(name, *(as_numbers(x, name) for x in dots)))
    if name == "sum" and drops_gaps and len(dots) == 1 and dots[0].where_true is not None:
        return Code(f"{dots[0].where_true.atom}.sum()")
    x = _pooled(r, dots, f"`{name}`")
    if name in ("min", "max") and (
        not length(x.value) or (drops_gaps and np.all(pd.isna(x.value)))
    ):
        raise CannotPort(f"`{name}` is given no values")
    if name == "prod" and mode(x.value) != "double":
        x = Code(f"{x.atom}.astype(float)")  # Integers would overflow.
    elif name == "sum":
        x = safe_from_overflow(r, x)
    else:
        x = as_numbers(x, name)
    return Code(_summary(x, name, drops_gaps))


@rule("range")
def value_range(r: Translator, *dots: Code, na_rm: Code | None = None) -> Code:
    x = as_numbers(_pooled(r, dots, "`range`"), "`range`")
    if x.has_effect or len(x.text) > 30:
        return Code(python_call("quantile", x, "[0, 1]", na_rm=na_rm, names=False))
    ends = f"[{_summary(x, 'min', flag(na_rm))}, {_summary(x, 'max', flag(na_rm))}]"
    return Code(f"np.array({ends})", as_list=ends)


@rule("any", "all")
def any_or_all(r: Translator, x: Code, *, na_rm: Code | None = None) -> Code:
    name = r.function
    x = as_logical(x)
    if x.value is pd.NA and flag(na_rm):
        x = Code(f'pd.array([{x}], dtype="boolean")')
    if is_single(x.value):
        return x
    if is_nullable(x.value):
        return Code(f"{x.atom}.{name}(skipna={flag(na_rm)})")
    return Code(f"{(without_labels(x) if np.ndim(x.value) == 2 else x).atom}.{name}()")


@rule("mean")
def mean(r: Translator, x: Node, *dots: Argument) -> Code:
    values = r.translate(x)
    if (
        is_frame(values.value)
        or is_list(values.value)
        or not length(values.value)
        or mode(values.value) in ("character", "factor")
    ):
        raise refuse("`mean`", values)
    if np.ndim(values.value) == 2:
        values = as_array(values)
    if dots and np.all(pd.isna(values.value)):  # With `na.rm`, it is the mean of nothing.
        r.translation.makes_nan = r.machine.may_hold_nan = True
    return r.public_call("mean", [Argument("", Node("verbatim", values.listed)), *dots])


@rule(*_RUNNING)
def running(r: Translator, x: Code) -> Code:
    name = r.function
    function = _RUNNING[name]
    x = as_numbers(x, f"`{r.function}`")
    if name == "cumsum" and mode(x.value) == "integer":
        check_no_overflow(r, Code(f"np.cumsum({as_array(x)})"), x)
    if function == "np.cumprod" and mode(x.value) == "integer":
        x = like(x, f"{x.atom}.astype(float)")
    elif name == "cumsum":
        x = safe_from_overflow(r, x)
    if has_names(x.value) and is_series(x.value):
        skipping = "skipna=False" if has_gaps(x.value) else ""
        return Code(f"Vector({x}).{name}({skipping})", named=True)
    return Code(f"{function}({as_array(x).listed})")


@rule("diff")
def differences(
    r: Translator, x: Code, lag: Code | None = None, differences: Code | None = None
) -> Code:
    x = as_numbers(x, "`diff`")
    if not is_vector(x.value) or (lag is not None and differences is not None):
        raise refuse("`diff`", x)
    if has_names(x.value) and is_series(x.value) and differences is None:
        step = as_whole_number(lag) if lag else Code("1")
        return Code(f"{x.atom}.diff({lag or ''}).iloc[{step}:]", named=True)
    if lag is not None:
        values, shift = as_array(x).atom, as_whole_number(lag).at(ATOM)
        return Code(f"{values}[{shift}:] - {values}[:-{shift}]")
    if has_names(x.value):
        raise refuse("`diff`", x)
    return Code(python_call("np.diff", x.listed, n=differences))


@rule("pmin", "pmax")
def parallel_extreme(r: Translator, *dots: Code, na_rm: Code | None = None) -> Code:
    name = r.function[1:]
    function = f"np.f{name}" if flag(na_rm) else f"np.{name}imum"
    if is_frame(dots[0].value) and dots[0].value.shape[1] == 1:
        raise refuse(f"`{r.function}`", dots[0])  # R puts NA where it should replace a value.
    first = result = as_numbers(dots[0], name)
    for other in dots[1:]:
        # The result has the shape and the names of the first argument.
        if np.ndim(other.value) == 2:
            other = as_array(other) if np.ndim(first.value) < 2 else without_labels(other)
        result = Code(python_call(function, *pair(result, as_numbers(other, name))))
    return Code(result.text, named=has_names(first.value), shape=first.shape)


def _rows_and_columns_where(mask: Code) -> Code:
    """The places in a matrix, column by column. Each has the name of its row, if that has one."""
    if has_gaps(mask.value) or mask.has_effect:
        raise refuse("`arr.ind`", mask)
    places = f"np.argwhere(np.asarray({mask}).T)[:, ::-1]"
    labels = getattr(mask.value, "index", None)
    names = f"{mask.atom}.index[{places}[:, 0]]" if are_names(labels) else None
    return Code(f'matrix({places} + 1, ncol=2, dimnames=[{names}, ["row", "col"]])')


@rule("which")
def which(r: Translator, x: Code, arr_ind: Code | None = None) -> Code:
    if mode(x.value) != "logical":
        raise refuse("`which`", x)
    mask = x.where_true or x
    if np.ndim(mask.value) == 2 and flag(arr_ind):
        return _rows_and_columns_where(mask)
    if np.ndim(mask.value) == 2:
        mask = as_array(mask)
    return Code(f"which({as_in_r(mask)})")


def _check_type_of_choices(test: Code, yes: Code, no: Code) -> None:
    """If only a logical choice is ever taken, R's result is logical, whatever the other is."""
    if (mode(yes.value) == "logical") == (mode(no.value) == "logical"):
        return
    takes_other = where_true(test) if mode(no.value) == "logical" else where_false(test)
    if not np.any(np.asarray(takes_other.value)):
        raise CannotPort("`ifelse` takes only its logical choice here, so R gives no numbers")


@rule("ifelse")
def if_else(r: Translator, test: Code, yes: Code, no: Code) -> Code:
    test = as_logical(test)
    if test.value is pd.NA:
        raise CannotPort("the condition of `ifelse` is NA")
    for choice in (yes, no):
        if not is_atomic(choice.value) or (length(test.value) and not length(choice.value)):
            raise refuse("a choice of `ifelse`", choice)
    if all(is_single(x.value) for x in (test, yes, no)) and not has_gaps(test.value):
        return Code(f"{yes.at(OR)} if {test.at(OR)} else {no}")
    # R evaluates each choice only if it is needed.
    is_true = np.asarray(where_true(test).value)
    if (yes.has_effect and not is_true.any()) or (
        no.has_effect and (is_true.all() or has_gaps(test.value))
    ):
        raise CannotPort("R would not make the draws in a choice of `ifelse` that isn't needed")

    def by_position(choice: Code) -> str:
        if is_logical_matrix(choice.value):
            return as_array(choice).text
        if not is_series(choice.value):
            return choice.listed
        is_aligned = is_series(test.value) and choice.value.index.equals(test.value.index)
        return choice.text if is_aligned else without_labels(choice).text

    chosen = like(test, python_call("ifelse", test, by_position(yes), by_position(no)))
    # We write NA as a number, which would turn the other choice's TRUE and FALSE into numbers.
    if [mode(choice.value) for choice in (yes, no) if choice.text != "np.nan"] == ["logical"]:
        return as_logical_with_gaps(chosen)
    _check_type_of_choices(test, yes, no)
    return chosen


@rule("tabulate")
def tabulate(r: Translator, bin: Code, nbins: Code | None = None) -> Code:
    if mode(bin.value) != "integer" or nbins is not None:
        raise refuse("`tabulate`", bin)
    return Code(f"np.bincount({bin})[1:]")


@rule("quantile")
def quantile(r: Translator, x: Node, probs: Node | None = None, *dots: Argument) -> Code:
    """We give one quantile as a number, whose name is lost in arithmetic. A list keeps it."""

    def call(shares: Node | None) -> Code:
        given = [] if shares is None else [Argument("", shares)]
        return r.public_call("quantile", [Argument("", x), *given, *dots])

    code = call(probs)
    if probs is not None and probs.kind == "number" and not code.has_effect and not dots:
        code.with_name = Code(call(Node("verbatim", f"[{r.translate(probs)}]")).text, named=True)
    return code


@rule("zapsmall")
def zap_small(r: Translator, x: Code, digits: Code | None = None) -> Code:
    x = as_numbers(x, "`zapsmall`")
    if has_gaps(x.value) or not np.any(x.value):
        raise refuse("`zapsmall`", x)
    largest = f"np.abs(np.asarray({x})).max()"
    places = f"{digits.at(SUM) if digits else 'options().digits'} - np.log10({largest})"
    return like(x, f"round_({x}, max(0, round({places})))")


@rule("integrate")
def integrate(r: Translator, f: Code, lower: Code, upper: Code) -> Code:
    """Only the value, since the estimate of its error depends on the method."""
    area = f"scipy.integrate.quad({f}, {lower}, {upper})[0]"
    return r.effect(Code(dictionary([("value", area)])))
