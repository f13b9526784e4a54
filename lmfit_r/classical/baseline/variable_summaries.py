"""How each variable is summarised, and the cells that it gets."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, LmfitError, listed
from lmfit_r.base.numbers import NA
from lmfit_r.listings.rounding import (
    decimals_showing,
    fill_template,
    format_fixed,
    format_percent,
    template_fields,
)
from lmfit_r.values.clocks import DAY
from lmfit_r.values.convert import label_of
from lmfit_r.values.times import UNIT_WORDS, in_unit, seconds
from lmfit_r.values.vectors import Factor, Logical, Times, Value, array_of, as_factor, strings

KINDS = ("continuous", "categorical", "dichotomous")
_FEW_VALUES = 10


def _percentile(values: Array, percentage: int) -> float:
    """R's quantile of type 2, which gtsummary uses. In integers, so that a tie is exact."""
    place, rest = divmod(len(values) * percentage, 100)
    # On the boundary between two values, it is their mean.
    neighbours = [place, place] if rest else [place - 1, place]
    ends = np.clip(neighbours, 0, len(values) - 1)
    return float(np.partition(values, ends)[ends].mean())


def _variance(values: Array) -> float:
    return float(values.var(ddof=1)) if len(values) > 1 else NA


MEASURES: dict[str, Callable[[Array], float]] = {
    "median": np.median,
    "mean": np.mean,
    "sd": lambda values: _variance(values) ** 0.5,
    "var": _variance,
    "min": np.min,
    "max": np.max,
    "sum": np.sum,
    "IQR": lambda values: _percentile(values, 75) - _percentile(values, 25),
    **{f"p{centile}": partial(_percentile, percentage=centile) for centile in range(101)},
}
SIZES = ("N_obs", "N_miss", "N_nonmiss")
COUNTS = ("n", "N", "p")
_WORDS = {
    "median": "Median", "mean": "Mean", "sd": "SD", "var": "Variance", "min": "Min", "max": "Max",
    "sum": "Sum", "p25": "Q1", "p75": "Q3", "p": "%", "N_obs": "No. obs.", "N_miss": "N Missing",
    "N_nonmiss": "N Non-missing",
}  # fmt: skip


def describe_template(template: str) -> str:
    """A template in words: `Median (Q1, Q3)`."""

    def word(name: str) -> str:
        return _WORDS.get(name, f"{name[1:]}% Centile" if name[1:].isdigit() else name)

    return fill_template(template.replace("{p}%", "{p}"), word)


def default_kind(value: Value) -> str:
    """Dichotomous for logical, 0/1 and yes/no; continuous from ten distinct numbers up."""
    if isinstance(value, Factor):
        words = sorted(level.lower() for level in as_factor(value).levels)
        return "dichotomous" if words == ["no", "yes"] else "categorical"
    if isinstance(value, Logical):
        return "dichotomous"
    values = array_of(value)
    distinct = np.unique(values[~np.isnan(values)])
    if len(distinct) >= _FEW_VALUES or not len(distinct):
        return "continuous"
    binary = distinct.tolist() == [0, 1] and not isinstance(value, Times)
    return "dichotomous" if binary else "categorical"


def in_readable_unit(value: Times) -> Times:
    """Durations in the longest unit, up to a day, that their mean fills. Dates as they are."""
    if value.dates:
        return value
    lengths = np.abs(seconds(value)[np.isfinite(value.values)])
    typical = min(lengths.mean(), DAY) if lengths.any() else DAY
    return in_unit(value, max((unit for unit in UNIT_WORDS if unit <= typical), default=1))


def days_per_unit(dates: Times | None) -> float:
    """The factor that turns a spread of dates into days. For other numbers it is 1."""
    return dates.unit / DAY if dates else 1


def default_decimals(values: Array, whole: bool) -> int:
    """gtsummary's decimals for the spread of the middle 90%, or more if those would hide it."""
    known = values[np.isfinite(values)]
    if whole or not len(known):
        return 0
    spread = float(np.ptp(np.quantile(known, [0.05, 0.95])))
    for limit, decimals in ((0.01, 4), (0.1, 3), (10, 2), (20, 1)):
        if spread < limit:
            return max(decimals, decimals_showing(spread))
    return 0


def as_categories(value: Value) -> Factor:
    """A variable's levels. A logical one has both, whichever occur."""
    if isinstance(value, Logical):
        return Factor(np.nan_to_num(value.values, nan=-1).astype(int), ["FALSE", "TRUE"])
    return as_factor(value)


def shown_level(name: str, levels: Sequence[str], given: object) -> int:
    """The one level that a dichotomous variable's line counts."""
    for code, level in enumerate(levels):
        if given is None and level.lower() in ("true", "1", "yes"):
            return code
        if given is not None and level == label_of(given):
            return code
    raise LmfitError(f"`value` must say which level of `{name}` to count: {listed(levels)}")


@dataclass(frozen=True, eq=False)
class Variable:
    """One variable of the table, on the rows that have a group."""

    name: str
    label: str
    kind: str
    template: str
    values: Array  # Numbers, or the codes of `levels`.
    known: Array  # Whether each row has a value.
    levels: Sequence[str] = ()
    shown: int = 0  # The level of a dichotomous variable.
    decimals: Sequence[int] = ()  # For each field in turn; the last serves for the rest.
    dates: Times | None = None  # What `values` count, if they are dates.

    def __post_init__(self) -> None:
        """Refuse a template that doesn't suit this kind of variable."""
        allowed = [*(MEASURES if self.kind == "continuous" else COUNTS), *SIZES]
        if self.dates:
            allowed = [name for name in allowed if name not in ("var", "sum")]
        used = set(template_fields(self.template))
        if not used or not used <= set(allowed):
            names = ", ".join(f"{{{name}}}" for name in allowed if not name[1:].isdigit())
            centiles = " and centiles such as {p25}" if self.kind == "continuous" else ""
            kind = "dates" if self.dates else self.kind
            raise DataError(
                f"`{self.name}` is {kind}, so its `statistic` may use {names}{centiles}; "
                f"not {self.template!r}. `type` changes how a variable is taken"
            )

    def _decimals(self, name: str) -> int:
        place = template_fields(self.template).index(name)
        return self.decimals[min(place, len(self.decimals) - 1)]

    def _sizes(self, rows: Array) -> dict[str, int]:
        total, known = int(rows.sum()), int((rows & self.known).sum())
        return dict(zip(SIZES, (total, total - known, known)))

    @np.errstate(all="ignore")
    def summary_cell(self, rows: Array, decimals: int | None) -> str:
        """The cell of a continuous variable."""
        values, sizes = self.values[rows & self.known], self._sizes(rows)

        def text(name: str) -> str:
            if name in sizes:
                return format_fixed(sizes[name], 0)
            value = float(MEASURES[name](values)) if len(values) else NA
            if not (self.dates and np.isfinite(value)):
                return format_fixed(value, decimals or self._decimals(name))
            if name in ("sd", "IQR"):
                days = value * days_per_unit(self.dates)
                return f"{format_fixed(days, decimals or self._decimals(name))} days"
            return strings(replace(self.dates, values=np.floor([value])))[0]

        return fill_template(self.template, text)

    def counts(self, rows: Array) -> Array:
        """How many of some rows have each level."""
        return np.bincount(self.values[rows & self.known], minlength=len(self.levels))

    def level_cells(self, rows: Array, base: str) -> list[str]:
        """The cell of each level, with percentages of the column, the row or the whole."""
        counts, sizes = self.counts(rows), self._sizes(rows)
        if base == "column":
            totals = np.full(len(counts), counts.sum())
        elif base == "row":
            totals = self.counts(self.known)
        else:
            totals = np.full(len(counts), self.known.sum())

        def text(count: int, total: int, name: str) -> str:
            if name != "p":
                return format_fixed({"n": count, "N": total, **sizes}[name], 0)
            share = count / total if total else NA
            if self.decimals:
                return format_fixed(100 * share, self._decimals(name))
            return format_percent(share)

        pairs = zip(counts.tolist(), totals.tolist())
        return [fill_template(self.template, partial(text, *pair)) for pair in pairs]
