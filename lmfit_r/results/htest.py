"""R's `htest`: the result of a test."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from lmfit_r.base.numbers import format_number
from lmfit_r.listings.coefficients import format_p_values
from lmfit_r.listings.layout import Listing, Section, wrapped
from lmfit_r.listings.vectors import Style
from lmfit_r.results.printable import Fields, Printed


@dataclass(frozen=True, repr=False)
class HTest(Printed, Fields):
    """A test with one statistic, as R's `htest`."""

    method: str
    data_name: str
    statistic_name: str
    statistic: float
    p_value: float
    parameter: int | None = None
    alternative: str | None = None

    _fields: ClassVar[Sequence[str]] = (
        "method",
        "statistic",
        "p_value",
        "parameter",
        "alternative",
    )

    def _listing(self, style: Style) -> Listing:
        numbers = self.statistic_name, self.statistic, self.parameter, self.p_value
        return htest_listing(self.method, self.data_name, *numbers, self.alternative, style)


def htest_listing(
    method: str,
    data_name: str,
    name: str,
    statistic: float,
    df: int | None,
    p_value: float,
    alternative: str | None,
    style: Style,
) -> Listing:
    """A test with one statistic."""
    digits = style.fewer(0)
    parts = [f"{name} = {format_number(statistic, max(1, digits - 2))}"]
    if df is not None:
        parts.append(f"df = {df}")
    shown = format_p_values([p_value], max(1, digits - 3))[0]
    parts.append(f"p-value {shown}" if shown[0] == "<" else f"p-value = {shown}")
    lines = ["", *wrapped(method, style.width, "\t"), "", f"data:  {data_name}"]
    lines += wrapped(", ".join(parts), style.width)
    if alternative:
        lines.append(f"alternative hypothesis: {alternative}")
    return [Section([*lines, ""])]
