"""Numbers to text by R's rules: common significant digits, fixed or scientific."""

import struct
from collections.abc import Iterable
from math import isfinite
from typing import Any

import numpy as np

from lmfit_r.base.options import settings

EPSILON = 2.0**-52
# As in R, NA is the NaN whose low bits are 1954. Arithmetic carries them along, so an NA prints
# as `NA` and an undefined result as `NaN`. To numpy and pandas both are just NaN.
_NA_MARK = (1954).to_bytes(4, "little")
NA: float = struct.unpack("<d", _NA_MARK + b"\x00\x00\xf8\x7f")[0]


def special(value: float) -> str:
    """R's word for a number that isn't finite."""
    if value != value:
        return "NA" if struct.pack("<d", value).startswith(_NA_MARK) else "NaN"
    return "Inf" if value > 0 else "-Inf"


def _layout(values: Iterable[float], digits: int, scipen: int = 0) -> tuple[int, str]:
    """The width and `%` format of the narrower notation that gives every value its digits."""
    most = left = 1
    decimals = sign = 0
    exponent_width, form = 4, f"%.{digits - 1}e"
    for value in values:
        mantissa, _, exponent = (form % abs(value)).partition("e")
        needed, power = len(mantissa.rstrip("0")) - 1 or 1, int(exponent)
        whole = power + 1
        if (
            needed <= 1
            and power > 0
            and abs(value) < 10**power - 0.5 / 10 ** max(digits - power, 0)
        ):
            whole -= power <= 22  # 99,996 is 1e+05 to four digits, but has five written out.
        if value < 0:
            sign, whole = 1, whole + 1 if whole > 0 else 2
        if whole > left:
            left = whole
        if needed > most:
            most = needed
        if needed - power - 1 > decimals:
            decimals = needed - power - 1
        if len(exponent) > 3:
            exponent_width = 5
    fixed = left + decimals + (decimals > 0)
    scientific = sign + most + (most > 1) + exponent_width
    if fixed <= scientific + (scipen or settings().scipen):
        return fixed, f".{decimals}f"
    return scientific, f".{most - 1}e"


def format_numbers(values: list[float], digits: int, scipen: int = 0) -> list[str]:
    """R's `format`: one notation and one width for all the values."""
    finite = list(filter(isfinite, values))
    width, form = _layout(finite, digits, scipen) if finite else (0, "f")
    if len(finite) < len(values):
        width = max(width, *(len(special(value)) for value in values if not isfinite(value)))
    form = f"%{width}{form}"
    return [form % (v + 0.0) if isfinite(v) else special(v).rjust(width) for v in values]


def format_number(value: float, digits: int = 15) -> str:
    """One number in the fewest characters. With 15 digits it is R's `as.character`."""
    if not isfinite(value):
        return special(value)
    if digits == 15 and -10_000 < value < 10_000 and value == int(value) and settings().scipen >= 0:
        return str(int(value))  # Most levels and labels.
    return format(value + 0.0, _layout((value,), digits)[1])


def format_c(value: float, digits: int) -> str:
    """R's `formatC(value, digits=)`, which is C's `%g` in a field of `digits + 1`."""
    return (f"{value:.{digits}g}" if isfinite(value) else special(value)).rjust(digits + 1)


def signif(values: Any, digits: int) -> Any:
    """R's `signif`, of a number or an array: scaled, rounded to even, and scaled back."""
    with np.errstate(all="ignore"):
        power = digits - 1 - np.floor(np.log10(np.abs(values)))
        scale = 10.0 ** np.abs(power)
        result = np.where(
            power < 0, np.rint(values / scale) * scale, np.rint(values * scale) / scale
        )
    return np.where(np.isfinite(result), result, values)[()]


def nearest(values: Any, decimals: int) -> Any:
    """Of the two numbers with these decimals either side, the nearer as a double; else the even."""
    scale = 10.0**decimals
    below = values * scale // 1
    down, up = values - below / scale, (below + 1) / scale - values
    return (below + ((up < down) | ((up == down) & (below % 2 == 1)))) / scale


def rounded_array(values: Any, decimals: int) -> Any:
    """R's `round` of an array of floats. numpy's scales first, and so takes 0.15 up to 0.2."""
    places = min(max(decimals, -280), 280)
    with np.errstate(all="ignore"):
        return np.where(np.abs(values) < 10.0 ** (15 - places), nearest(values, places), values)


def rounded(values: Iterable[float], decimals: int) -> list[float]:
    """R's `round`, which leaves alone NA and digits beyond a double's fifteen."""
    if decimals > 300:
        return list(values)
    reach = 10.0 ** (15 - decimals)
    return [nearest(value, decimals) if abs(value) < reach else value for value in values]
