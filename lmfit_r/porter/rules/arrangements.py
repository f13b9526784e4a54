"""Matrices that are made by arranging a vector's values: its lags, and its combinations."""

from lmfit_r.porter.code import CannotPort, Code
from lmfit_r.porter.r_values import QUANTITIES, has_gaps, is_single, is_vector, mode
from lmfit_r.porter.registry import rule
from lmfit_r.porter.rules.conversions import as_array, as_whole_number, offset, refuse
from lmfit_r.porter.translator import Translator


@rule("embed")
def lags(r: Translator, x: Code, dimension: Code) -> Code:
    """Each row has a value, and then those before it."""
    if not is_vector(x.value) or mode(x.value) not in QUANTITIES:
        raise refuse("`embed`", x)
    windows = f"np.lib.stride_tricks.sliding_window_view({x.listed}, {as_whole_number(dimension)})"
    return Code(f"{windows}[:, ::-1].copy()")


@rule("combn")
def combinations(r: Translator, x: Code, m: Code) -> Code:
    """A column for each choice of `m` values. One number stands for the numbers up to it."""
    if mode(x.value) not in (*QUANTITIES, "character") or has_gaps(x.value):
        raise refuse("`combn`", x)
    if is_single(x.value) and mode(x.value) in QUANTITIES:
        values = f"range(1, {offset(as_whole_number(x), 1)})"
    elif is_vector(x.value) and len(x.value) > 1:
        values = as_array(x).listed
    else:
        raise CannotPort("`combn` is ported only for a count, or for several values")
    return Code(f"np.transpose(list(combinations({values}, {as_whole_number(m)})))")
