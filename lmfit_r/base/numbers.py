"""Numbers to text by R's rules: common significant digits, fixed or scientific."""

import struct
from collections.abc import Iterable
from math import isfinite, isnan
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
    if isnan(value):
        return "NA" if struct.pack("<d", value).startswith(_NA_MARK) else "NaN"
    return "Inf" if value > 0 else "-Inf"


def _rounds_up_only_in_scientific(size: float, power: int, digits: int) -> bool:
    """Whether a number that is written 1e+`power` has one digit fewer when it is written out.

    99,996 is 1e+05 to four digits, but has five digits in full. R checks this only up to 1e+22.
    """
    return 0 < power <= 22 and size < 10**power - 0.5 / 10 ** max(digits - power, 0)


def _width_and_format(values: Iterable[float], digits: int, scipen: int = 0) -> tuple[int, str]:
    """The width and `%` format of the narrower notation that gives every value its digits."""
    # These are the most that any value needs. Comparisons are quicker here than calls of `max`.
    most_significant = 1
    most_before_point = 1
    most_decimals = 0
    sign_width = 0
    exponent_width = len("e+00")
    scientific_format = f"%.{digits - 1}e"
    for value in values:
        mantissa, _, exponent = (scientific_format % abs(value)).partition("e")
        significant = len(mantissa.rstrip("0")) - 1 or 1  # Without the point; 0 has one digit.
        power = int(exponent)
        before_point = power + 1 if power > 0 else 1
        if significant == 1 and _rounds_up_only_in_scientific(abs(value), power, digits):
            before_point -= 1
        if value < 0:
            sign_width = 1
            before_point += 1
        if before_point > most_before_point:
            most_before_point = before_point
        if significant > most_significant:
            most_significant = significant
        if significant - power - 1 > most_decimals:
            most_decimals = significant - power - 1
        if len(exponent) > 3:
            exponent_width = len("e+100")
    fixed_width = most_before_point
    if most_decimals > 0:
        fixed_width += 1 + most_decimals
    scientific_width = sign_width + most_significant + exponent_width
    if most_significant > 1:
        scientific_width += 1  # For the point.
    if fixed_width <= scientific_width + (scipen or settings().scipen):
        return fixed_width, f".{most_decimals}f"
    return scientific_width, f".{most_significant - 1}e"


def format_numbers(values: list[float], digits: int, scipen: int = 0) -> list[str]:
    """R's `format`: one notation and one width for all the values."""
    finite = list(filter(isfinite, values))
    width, form = _width_and_format(finite, digits, scipen) if finite else (0, "f")
    if len(finite) < len(values):
        width = max(width, *(len(special(value)) for value in values if not isfinite(value)))
    form = f"%{width}{form}"
    # Adding 0.0 turns -0.0 into 0.0, which is how R prints it.
    return [
        form % (value + 0.0) if isfinite(value) else special(value).rjust(width) for value in values
    ]


def format_number(value: float, digits: int = 15) -> str:
    """One number in the fewest characters. With 15 digits it is R's `as.character`."""
    if not isfinite(value):
        return special(value)
    if digits == 15 and -10_000 < value < 10_000 and value == int(value) and settings().scipen >= 0:
        return str(int(value))  # Most levels and labels are small whole numbers.
    _, form = _width_and_format((value,), digits)
    return format(value + 0.0, form)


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


def _floor(values: Any) -> Any:
    """`//` is slow for an array, and `np.floor` for a single number."""
    return np.floor(values) if isinstance(values, np.ndarray) else values // 1


def nearest(values: Any, decimals: int) -> Any:
    """R's rule for rounding a number or an array.

    Of the two candidates with so many decimals it takes the one that is nearer as a double, and in
    a tie the even one.
    """
    scale = 10.0**decimals
    below = _floor(values * scale)
    gap_down = values - below / scale
    gap_up = (below + 1) / scale - values
    is_odd = below > 2 * _floor(below / 2)
    rounds_up = (gap_up < gap_down) | ((gap_up == gap_down) & is_odd)
    return (below + rounds_up) / scale  # `np.where` would be slow for a single number.


def rounded_array(values: Any, decimals: int) -> Any:
    """R's `round` of an array of floats. numpy's scales first, and so takes 0.15 up to 0.2."""
    places = min(max(decimals, -280), 280)  # Beyond these the scaling would overflow.
    with np.errstate(all="ignore"):
        return np.where(np.abs(values) < 10.0 ** (15 - places), nearest(values, places), values)


def rounded(values: Iterable[float], decimals: int) -> list[float]:
    """R's `round`, which leaves alone NA and digits beyond a double's fifteen."""
    if decimals > 300:
        return list(values)
    limit = 10.0 ** (15 - decimals)
    return [nearest(value, decimals) if abs(value) < limit else value for value in values]
