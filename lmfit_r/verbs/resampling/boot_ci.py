"""`boot_ci`: the boot package's confidence intervals."""

from collections.abc import Sequence
from math import ceil, isfinite, log10
from typing import NamedTuple

import numpy as np
import pandas as pd

from lmfit_r.base.arguments import choose, several
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import LmfitError, warn
from lmfit_r.base.numbers import format_number, format_numbers, rounded
from lmfit_r.core.caller import Caller
from lmfit_r.core.headings import Expression
from lmfit_r.language.tree import Node
from lmfit_r.listings.layout import Grid, Listing, Section
from lmfit_r.listings.vectors import Style, row_numbers
from lmfit_r.results.printable import Fields, Printed
from lmfit_r.results.printed_arrays import RowArray
from lmfit_r.values.kinds import Several
from lmfit_r.verbs.resampling.calls import echo_call
from lmfit_r.verbs.resampling.replicate_limits import Limits, studentized_limits
from lmfit_r.verbs.resampling.results import Bootstrap, confidence_levels, warn_of_extremes


class _IntervalKind(NamedTuple):
    """The field that holds a kind of interval, and its heading as R pads it."""

    field: str
    heading: str


_KINDS = {
    "norm": _IntervalKind("normal", "      Normal        "),
    "basic": _IntervalKind("basic", "      Basic         "),
    "stud": _IntervalKind("student", "    Studentized     "),
    "perc": _IntervalKind("percent", "     Percentile     "),
    "bca": _IntervalKind("bca", "       BCa          "),
}


class BootIntervals(Printed, Fields):
    """What `boot_ci` returns. Each kind is an array: a row for each level, the limits last."""

    normal: RowArray
    basic: RowArray
    student: RowArray
    percent: RowArray
    bca: RowArray

    def __init__(
        self, limits: dict[str, Limits], levels: Array, t0: float, R: int, call: Node
    ) -> None:
        self._limits = limits
        self._levels = levels
        self.t0 = t0
        self.R = R
        self.call = Expression.of(call)
        vars(self)["_fields"] = ("R", "t0", "call", *(_KINDS[kind].field for kind in limits))
        rows = pd.Index(row_numbers(len(levels)))
        for kind, interval in limits.items():
            if interval.ranks is None:
                values = np.column_stack([levels, interval.ends])
            else:
                values = np.column_stack([levels, interval.ranks, interval.ends])
            headings = ["conf", *[""] * (values.shape[1] - 1)]
            setattr(self, _KINDS[kind].field, RowArray.of(values, rows, headings))

    def _table_lines(self, style: Style) -> list[str]:
        """The intervals as R lays them out: a few kinds side by side, and a row for each level."""
        # R rounds to four decimals, less one for each digit of the estimate before its point.
        magnitude = ceil(log10(abs(self.t0))) if self.t0 and isfinite(self.t0) else 0
        decimals = 4 - min(max(magnitude, 0), 4)
        ends = np.hstack([interval.ends for interval in self._limits.values()])
        # The levels are formatted with the limits, and so count towards their width.
        numbers = np.column_stack([100 * self._levels, ends])
        cells = format_numbers(rounded(numbers.ravel().tolist(), decimals), style.digits)
        pairs_by_level = np.reshape(cells, numbers.shape)[:, 1:].reshape(len(ends), -1, 2)

        headings = [_KINDS[kind].heading for kind in self._limits]
        across = 2 if len(headings) == 4 else 3
        lines = []
        for start in range(0, len(headings), across):
            shown = slice(start, start + across)
            rows = []
            for level, pairs in zip(self._levels.tolist(), pairs_by_level):
                intervals = "".join(f" ({low}, {high} )  " for low, high in pairs[shown])
                rows.append(f"{format_number(100 * level)}%  {intervals}")
            lines += ["", "Level" + "".join(headings[shown])]
            lines += [f"{row} " for row in rows[:-1]]
            lines.append(rows[-1])
        return lines[1:]

    def _listing(self, style: Style) -> Listing:
        lines = ["BOOTSTRAP CONFIDENCE INTERVAL CALCULATIONS"]
        lines += [f"Based on {self.R} bootstrap replicates", "", "CALL : "]
        lines += [*str(self.call).splitlines(), "", "Intervals : ", *self._table_lines(style)]
        return [Section([*lines, *self._remarks()])]

    def _for_export(self, style: Style) -> Listing:
        """A row for each kind and level."""
        kinds = [_KINDS[kind].heading.strip() for kind in self._limits for _ in self._levels]
        levels = [f"{format_number(100 * level)}%" for level in self._levels.tolist()]
        ends = np.vstack([interval.ends for interval in self._limits.values()])
        cells = format_numbers(ends.ravel().tolist(), style.given_digits or 4)
        columns = [levels * len(self._limits), cells[::2], cells[1::2]]
        grid = Grid(kinds, ["Level", "Lower", "Upper"], columns)
        notes = [f"Based on {self.R} bootstrap replicates", *self._remarks()]
        return [Section(["Bootstrap confidence intervals"], grid, notes)]

    def _remarks(self) -> list[str]:
        lines = ["Calculations and Intervals on Original Scale"]
        for kind, interval in self._limits.items():
            name = _KINDS[kind].heading.strip()
            if interval.uses_extremes(1):
                lines.append(f"Warning : {name} Intervals used Extreme Quantiles")
            if interval.uses_extremes(10):
                in_sentence = name if kind == "bca" else name.lower()
                lines.append(f"Some {in_sentence} intervals may be unstable")
        return lines


def _interval_kinds(given: str | Sequence[str], has_variance: bool, sim: str) -> list[str]:
    """The kinds of interval that were asked for and can be had, in R's order."""
    asked = {choose("type", one, (*_KINDS, "all")) for one in several(given)}
    wanted = set(_KINDS) if "all" in asked else asked
    if "stud" in wanted and not has_variance:
        if wanted == {"stud"}:
            raise LmfitError(
                "studentized intervals need the statistic's variance, as in `index=[1, 2]`"
            )
        warn("bootstrap variances needed for studentized intervals")
        wanted = wanted - {"stud"}
    if "all" in asked and sim != "ordinary":
        wanted = wanted - {"bca"}
    if not wanted:
        raise LmfitError("`type` names no kind of interval")
    return [kind for kind in _KINDS if kind in wanted]


def boot_ci(
    boot_out: Bootstrap,
    conf: float | Several[float] = 0.95,
    type: str | Sequence[str] = "all",
    index: int | str | Sequence[int | str] | None = None,
) -> BootIntervals:
    """Confidence intervals for one statistic of a bootstrap.

    Args:
        boot_out: What `boot` or `Boot` returned.
        conf: The level, or several.
        type: Any of "norm", "basic", "stud", "perc" and "bca", or "all".
        index: The statistic, by name or by its number in the listing (2 for t2*). A second is
            its variance, for "stud". As in R, the default is the first two.

    Returns:
        The intervals, with the fields `normal`, `basic`, `student`, `percent` and `bca`.

    Example:
        >>> set_seed(1)
        >>> means = boot(data("cars").dist, lambda d, i: d.iloc[i].mean(), R=999)
        >>> boot_ci(means, type="bca").bca[0, -2:].round(2).tolist()
        [36.54, 50.34]
    """
    caller = Caller(boot_ci)
    if not isinstance(boot_out, Bootstrap):
        raise LmfitError("`boot_ci` takes the result of `boot` or `Boot`")
    levels = confidence_levels(conf, "conf")
    originals, values = np.asarray(boot_out.t0), np.asarray(boot_out.t)
    places = [boot_out.place_of(one) for one in several(index)]
    if not places:
        places = [0, 1] if len(originals) > 1 else [0]
    limits = {}
    for kind in _interval_kinds(type, len(places) > 1, boot_out.sim):
        if kind == "stud":
            if not originals[places[1]] > 0:
                raise LmfitError(
                    f"t{places[1] + 1}* is taken for the variance, but is not positive; "
                    "pick one statistic with `index=`"
                )
            limits[kind] = studentized_limits(originals[places], values[:, places], levels)
        else:
            (limits[kind],) = boot_out.limits(kind, places[:1], levels)
    warn_of_extremes(limits.values())
    given = {"boot_out": boot_out, "conf": conf, "type": type, "index": index}
    for name, default in (("conf", 0.95), ("type", "all")):
        if name not in caller.written and several(given[name]) == [default]:
            del given[name]
    count = int(np.isfinite(values[:, places[0]]).sum())
    call = echo_call("boot.ci", given, caller)
    return BootIntervals(limits, levels, float(originals[places[0]]), count, call)
