"""How each variable is summarised, and the cells that it gets."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, LmfitError, listed
from lmfit_r.base.numbers import NA
from lmfit_r.listings.rounding import decimals_showing, fields, filled, fixed, percent
from lmfit_r.values.clocks import DAY
from lmfit_r.values.convert import label_of
from lmfit_r.values.times import UNIT_WORDS, in_unit, seconds
from lmfit_r.values.vectors import Factor, Logical, Times, Value, array_of, as_factor, strings

KINDS = ("continuous", "categorical", "dichotomous")
_FEW_VALUES = 10


def _percentile(values: Array, percentage: int) -> float:
    """R's quantile of type 2, which gtsummary uses. In integers, so that a tie is exact."""
    place, rest = divmod(len(values) * percentage, 100)
    ends = np.clip([place - (not rest), place], 0, len(values) - 1)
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
    **{f"p{own}": partial(_percentile, percentage=own) for own in range(101)},
}
SIZES = ("N_obs", "N_miss", "N_nonmiss")
COUNTS = ("n", "N", "p")
_WORDS = {
    "median": "Median", "mean": "Mean", "sd": "SD", "var": "Variance", "min": "Min", "max": "Max",
    "sum": "Sum", "p25": "Q1", "p75": "Q3", "p": "%", "N_obs": "No. obs.", "N_miss": "N Missing",
    "N_nonmiss": "N Non-missing",
}  # fmt: skip


def legend(template: str) -> str:
    """A template in words: `Median (Q1, Q3)`."""

    def word(name: str) -> str:
        return _WORDS.get(name, f"{name[1:]}% Centile" if name[1:].isdigit() else name)

    return filled(template.replace("{p}%", "{p}"), word)


def usual_kind(value: Value) -> str:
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


def in_usual_unit(value: Times) -> Times:
    """Durations in the longest unit, up to a day, that their mean fills. Dates as they are."""
    if value.dates:
        return value
    lengths = np.abs(seconds(value)[np.isfinite(value.values)])
    usual = min(lengths.mean(), DAY) if lengths.any() else DAY
    return in_unit(value, max((own for own in UNIT_WORDS if own <= usual), default=1))


def in_days(dates: Times | None) -> float:
    """What turns a spread of dates into days, and leaves that of other numbers alone."""
    return dates.unit / DAY if dates else 1


def usual_decimals(values: Array, whole: bool) -> int:
    """By the spread of the middle nine tenths, but never so few that it vanishes."""
    known = values[np.isfinite(values)]
    if whole or not len(known):
        return 0
    spread = float(np.ptp(np.quantile(known, [0.05, 0.95])))
    steps = ((0.01, 4), (0.1, 3), (10, 2), (20, 1))
    return max(next((own for limit, own in steps if spread < limit), 0), decimals_showing(spread))


def categories(value: Value) -> Factor:
    """A variable's levels. A logical one has both, whichever occur."""
    if isinstance(value, Logical):
        return Factor(np.nan_to_num(value.values, nan=-1).astype(int), ["FALSE", "TRUE"])
    return as_factor(value)


def shown_level(name: str, levels: Sequence[str], given: object) -> int:
    """The one level that a dichotomous variable's line counts."""
    wanted = ("true", "1", "yes") if given is None else (label_of(given),)
    for code, level in enumerate(levels):
        if (level.lower() if given is None else level) in wanted:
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
    known: Array
    levels: Sequence[str] = ()
    shown: int = 0  # The level of a dichotomous variable.
    decimals: Sequence[int] = ()  # For each field in turn; the last serves for the rest.
    dates: Times | None = None  # What `values` count, if they are dates.

    def __post_init__(self) -> None:
        allowed = [*(MEASURES if self.kind == "continuous" else COUNTS), *SIZES]
        allowed = [own for own in allowed if not (self.dates and own in ("var", "sum"))]
        if not fields(self.template) or not set(fields(self.template)) <= set(allowed):
            names = ", ".join(f"{{{own}}}" for own in allowed if not own[1:].isdigit())
            centiles = " and centiles such as {p25}" * (self.kind == "continuous")
            kind = "dates" if self.dates else self.kind
            raise DataError(
                f"`{self.name}` is {kind}, so its `statistic` may use {names}{centiles}; "
                f"not {self.template!r}. `type` changes how a variable is taken"
            )

    def _decimals(self, name: str) -> int:
        return self.decimals[min(fields(self.template).index(name), len(self.decimals) - 1)]

    def _sizes(self, rows: Array) -> dict[str, int]:
        total, known = int(rows.sum()), int((rows & self.known).sum())
        return dict(zip(SIZES, (total, total - known, known)))

    @np.errstate(all="ignore")
    def measured(self, rows: Array, decimals: int | None) -> str:
        """The cell of a continuous variable."""
        values, sizes = self.values[rows & self.known], self._sizes(rows)

        def text(name: str) -> str:
            if name in sizes:
                return fixed(sizes[name], 0)
            value = float(MEASURES[name](values)) if len(values) else NA
            if not (self.dates and np.isfinite(value)):
                return fixed(value, decimals or self._decimals(name))
            if name in ("sd", "IQR"):
                days = value * in_days(self.dates)
                return f"{fixed(days, decimals or self._decimals(name))} days"
            return strings(replace(self.dates, values=np.floor([value])))[0]

        return filled(self.template, text)

    def counts(self, rows: Array) -> Array:
        """How many of some rows have each level."""
        return np.bincount(self.values[rows & self.known], minlength=len(self.levels))

    def counted(self, rows: Array, base: str) -> list[str]:
        """The cell of each level, with percentages of the column, the row or the whole."""
        counts, sizes = self.counts(rows), self._sizes(rows)
        whole = counts if base == "column" else self.counts(self.known)
        totals = whole if base == "row" else np.full(len(counts), whole.sum())

        def text(count: int, total: int, name: str) -> str:
            if name != "p":
                return fixed({"n": count, "N": total, **sizes}[name], 0)
            share = count / total if total else NA
            return fixed(100 * share, self._decimals(name)) if self.decimals else percent(share)

        pairs = zip(counts.tolist(), totals.tolist())
        return [filled(self.template, partial(text, *pair)) for pair in pairs]
