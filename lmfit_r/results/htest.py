"""R's `htest`: the result of a test."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import pandas as pd

from lmfit_r.base.arguments import check_level
from lmfit_r.base.errors import LmfitError
from lmfit_r.base.numbers import format_number, format_numbers
from lmfit_r.listings.coefficient_table import format_p_values
from lmfit_r.listings.layout import Grid, Listing, Section, wrap_text
from lmfit_r.listings.vectors import Style, number_listing, vector_grid
from lmfit_r.results.named_numbers import NamedCount, NamedNumber
from lmfit_r.results.pandas_types import Vector, vector
from lmfit_r.results.printable import Fields, Printed
from lmfit_r.values.frames import index_of_names
from lmfit_r.values.pandas_shortcuts import new_series

Numbers = Mapping[str, float]

_RELATIONS = {"two.sided": "not equal to", "less": "less than", "greater": "greater than"}
_FIELDS = (
    "statistic", "parameter", "p_value", "conf_int", "estimate", "null_value", "stderr",
    "alternative", "method", "data_name",
)  # fmt: skip


class Interval(Vector):
    """Confidence limits, labelled `lower` and `upper`, with their `conf_level`."""

    _metadata: ClassVar[list[str]] = [*Vector._metadata, "conf_level"]
    conf_level: float

    @property
    def _constructor(self) -> type[pd.Series]:
        return Interval

    def _listing(self, style: Style) -> Listing:
        if "conf_level" not in vars(self) or self.dtype.kind != "f" or len(self) != 2:
            return super()._listing(style)
        cells = format_numbers(self.tolist(), style.fewer(0))
        return [
            Section((), Grid(list(self.index), [""], [cells], "unnamed"), ['attr(,"conf.level")']),
            *number_listing(self.conf_level, style),
        ]


def _as_field(numbers: Numbers) -> Any:
    """None for no numbers, a named number for one, and a vector for several."""
    if not numbers:
        return None
    if len(numbers) > 1:
        return vector(np.array(list(numbers.values())), list(numbers))
    name, value = next(iter(numbers.items()))
    number = NamedCount(value) if isinstance(value, int | np.integer) else NamedNumber(value)
    return number.called(name)


class HTest(Printed, Fields):
    """The result of a test, with the fields of R's `htest`. One that it lacks is None.

    To build one, give each named number as a dict:
    `HTest("Breusch-Pagan test", "fit", {"BP": 3.2}, 0.07, {"df": 1})`.

    With a `null_value`, `alternative` is "two.sided", "less" or "greater"; without, it is printed
    as it stands. `extras` makes further fields, such as `expected`, when they are first read.
    `contrast` says that `tidy` should lead with the difference of two estimates.
    `method_notes` are further lines of the title.
    """

    def __init__(
        self,
        method: str,
        data_name: str,
        statistic: Numbers | None,
        p_value: float,
        parameter: Numbers | None = None,
        *,
        alternative: str | None = None,
        estimate: Numbers | None = None,
        null_value: Numbers | None = None,
        conf_int: tuple[float, float] | None = None,
        conf_level: float = 0.95,
        stderr: float | None = None,
        extras: Mapping[str, Callable[[], Any]] | None = None,
        contrast: bool = False,
        method_notes: Sequence[str] = (),
    ) -> None:
        self.method = method
        self.data_name = data_name
        self.alternative = alternative
        self.p_value = float(p_value)
        self.stderr: float | Any = None if stderr is None else float(stderr)
        self._statistic = statistic or {}
        self._parameter = parameter or {}
        self._estimate = estimate or {}
        self._null_value = null_value or {}
        self._limits = [] if conf_int is None else [float(limit) for limit in conf_int]
        self._level = conf_level
        self._contrast = contrast
        self._method_notes = method_notes
        self._extras = extras or {}
        vars(self)["_fields"] = (*_FIELDS, *self._extras)

    if TYPE_CHECKING:  # Those of a chi-squared test, which `extras` makes.
        observed: Any
        expected: Any
        residuals: Any
        stdres: Any
    else:

        def __getattr__(self, name: str) -> Any:
            if name in vars(self).get("_extras", ()):
                return vars(self).setdefault(name, self._extras[name]())
            return super().__getattr__(name)  # type: ignore[misc]

    def __getstate__(self) -> dict[str, Any]:
        made = {name: getattr(self, name) for name in self._extras}
        return {**vars(self), **made, "_extras": {}}

    @cached_property
    def statistic(self) -> NamedNumber:
        """The test statistic."""
        return _as_field({name: float(value) for name, value in self._statistic.items()})

    @cached_property
    def parameter(self) -> Any:
        """The degrees of freedom or the like: a number, or a vector if there are several."""
        return _as_field(self._parameter)

    @cached_property
    def estimate(self) -> Any:
        """The sample's estimate: a number, or a vector if there are several."""
        return _as_field(self._estimate)

    @cached_property
    def null_value(self) -> Any:
        """What the null hypothesis claims: a number, or a vector if there are several."""
        return _as_field(self._null_value)

    @cached_property
    def conf_int(self) -> Interval | Any:
        """The confidence limits: `lower, upper = test.conf_int`."""
        if not self._limits:
            return None
        interval = new_series(Interval, np.array(self._limits), index_of_names(["lower", "upper"]))
        interval.conf_level = self._level
        return interval

    def _cells(self, digits: int) -> list[tuple[str, str]]:
        """The names and the text of the statistic, the parameters and the p-value."""
        cells = []
        for numbers in (self._statistic, self._parameter):
            texts = format_numbers(list(map(float, numbers.values())), max(1, digits - 2))
            cells += [(name, text.strip()) for name, text in zip(numbers, texts)]
        return [*cells, ("p-value", format_p_values([self.p_value], max(1, digits - 3))[0])]

    def _hypothesis(self, style: Style) -> list[str]:
        claim = self.alternative
        if claim and len(self._null_value) == 1:
            name, value = next(iter(self._null_value.items()))
            claim = f"true {name} is {_RELATIONS[claim]} {format_number(value, style.digits)}"
        return [f"alternative hypothesis: {claim}"] if claim else []

    def _percent(self, style: Style) -> str:
        return format_number(100 * self._level, style.digits)

    def _listing(self, style: Style) -> Listing:
        digits = style.fewer(0)
        parts = [
            f"{name} {text}" if text.startswith("<") else f"{name} = {text}"
            for name, text in self._cells(digits)
        ]
        notes = [f"\t{note}" if note else "" for note in self._method_notes]
        lines = ["", *wrap_text(self.method.strip(), style.width, "\t"), *notes, ""]
        lines += [f"data:  {self.data_name}", *wrap_text(", ".join(parts), style.width)]
        listing = [Section([*lines, *self._hypothesis(style)])]
        if self.alternative and len(self._null_value) > 1:
            listing.append(_numbers_section("null values:", self._null_value, digits))
        if self._limits:
            title = f"{self._percent(style)} percent confidence interval:"
            listing.append(Section([title, " " + " ".join(format_numbers(self._limits, digits))]))
        if self._estimate:
            listing.append(_numbers_section("sample estimates:", self._estimate, digits))
        return [*listing, Section([""])]

    def _for_export(self, style: Style) -> Listing:
        """The numbers of the text, as one row of a table."""
        digits = style.fewer(0)
        estimates = format_numbers(list(map(float, self._estimate.values())), digits)
        # R's text gives the statistic two digits fewer, which would leave a short one with none.
        statistic_digits = digits + 2 if style.given_digits else digits
        cells = [*zip(self._estimate, estimates), *self._cells(statistic_digits)]
        if self._limits:
            limits = ", ".join(map(str.strip, format_numbers(self._limits, digits)))
            cells.append((f"{self._percent(style)}% CI", f"[{limits}]"))
        grid = Grid([self.data_name], [name for name, _ in cells], [[text] for _, text in cells])
        return [Section([self.method], grid, self._hypothesis(style))]

    def tidy(
        self, conf_int: bool = False, conf_level: float | None = None, exponentiate: bool = False
    ) -> pd.DataFrame:
        """One row, with broom's columns. The limits are the test's own, at the test's level."""
        if conf_level is not None:
            check_level(conf_level, "conf_level")
        if self._limits and conf_level not in (None, 0.95, self._level):
            raise LmfitError("a test's limits are fixed when it is run; give `conf_level` to it")
        if exponentiate:
            raise LmfitError("`exponentiate` is for the coefficients of a fit, not for a test")
        return pd.DataFrame({name: [value] for name, value in self._tidy_row().items()})

    def _tidy_row(self) -> dict[str, Any]:
        """The test's numbers under broom's names, and in its order."""
        estimates = list(self._estimate.values())
        parameters = list(self._parameter.values())
        row: dict[str, Any] = {}
        if self._contrast:
            row["estimate"] = estimates[0] - estimates[1]
        elif len(estimates) == 1:
            row["estimate"] = estimates[0]
        if len(estimates) > 1:
            row |= {f"estimate{place}": value for place, value in enumerate(estimates, 1)}
        if len(parameters) > 1:
            names = (name.replace("denom", "den").replace(" ", ".") for name in self._parameter)
            row |= dict(zip(names, parameters))
        if self._statistic:
            row["statistic"] = float(self.statistic)
        row["p.value"] = self.p_value
        if len(parameters) == 1:
            row["parameter"] = parameters[0]
        row |= dict(zip(("conf.low", "conf.high"), self._limits))
        row["method"] = self.method.strip()
        if self.alternative:
            row["alternative"] = self.alternative
        return row

    def glance(self) -> pd.DataFrame:
        """The same row as `tidy`."""
        return self.tidy()


def _numbers_section(title: str, numbers: Numbers, digits: int) -> Section:
    return Section([title], vector_grid(list(numbers), list(map(float, numbers.values())), digits))
