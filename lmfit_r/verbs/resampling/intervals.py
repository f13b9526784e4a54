"""`boot_ci`: the boot package's confidence intervals."""

from collections.abc import Sequence
from math import ceil, isfinite, log10
from typing import Any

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
from lmfit_r.results.arrays import RowArray
from lmfit_r.results.printable import Fields, Printed
from lmfit_r.values.kinds import Several
from lmfit_r.verbs.resampling.calls import echoed
from lmfit_r.verbs.resampling.limits import Limits, studentized_limits
from lmfit_r.verbs.resampling.results import Bootstrap, levels_of, warn_of_extremes

# Each kind's field, and its heading as R pads it.
_KINDS = {
    "norm": ("normal", "      Normal        "),
    "basic": ("basic", "      Basic         "),
    "stud": ("student", "    Studentized     "),
    "perc": ("percent", "     Percentile     "),
    "bca": ("bca", "       BCa          "),
}


class BootIntervals(Printed, Fields):
    """What `boot_ci` returns. Each kind is an array: a row for each level, the limits last."""

    normal: RowArray
    basic: RowArray
    student: RowArray
    percent: RowArray
    bca: RowArray

    def __init__(
        self, found: dict[str, Limits], levels: Array, t0: float, R: int, words: Node
    ) -> None:
        self._found, self._levels = found, levels
        self.t0, self.R, self.call = t0, R, Expression.of(words)
        vars(self)["_fields"] = ("R", "t0", "call", *(_KINDS[kind][0] for kind in found))
        rows = pd.Index(row_numbers(len(levels)))
        for kind, own in found.items():
            values = np.column_stack(
                [levels, *([] if own.ranks is None else [own.ranks]), own.ends]
            )
            headings = ["conf", *[""] * (values.shape[1] - 1)]
            setattr(self, _KINDS[kind][0], RowArray.of(values, rows, headings))

    def _rows(self, style: Style) -> list[str]:
        size = ceil(log10(abs(self.t0))) if self.t0 and isfinite(self.t0) else 0
        ends = np.hstack([own.ends for own in self._found.values()])
        # The levels are formatted with the limits, and so count towards their width.
        numbers = np.column_stack([100 * self._levels, ends])
        cells = format_numbers(
            rounded(numbers.ravel().tolist(), 4 - min(max(size, 0), 4)), style.digits
        )
        pairs = np.reshape(cells, numbers.shape)[:, 1:].reshape(len(ends), -1, 2)
        headings, lines = [_KINDS[kind][1] for kind in self._found], []
        across = 2 if len(headings) == 4 else 3
        for start in range(0, len(headings), across):
            rows = [
                f"{format_number(100 * level)}%  "
                + "".join(f" ({low}, {high} )  " for low, high in own[start : start + across])
                for level, own in zip(self._levels.tolist(), pairs)
            ]
            lines += ["", "Level" + "".join(headings[start : start + across])]
            lines += " \n".join(rows).split("\n")
        return lines[1:]

    def _listing(self, style: Style) -> Listing:
        lines = ["BOOTSTRAP CONFIDENCE INTERVAL CALCULATIONS"]
        lines += [f"Based on {self.R} bootstrap replicates", "", "CALL : "]
        lines += [*str(self.call).splitlines(), "", "Intervals : ", *self._rows(style)]
        return [Section([*lines, *self._remarks()])]

    def _for_export(self, style: Style) -> Listing:
        """A row for each kind and level."""
        kinds = [_KINDS[kind][1].strip() for kind in self._found for _ in self._levels]
        levels = [f"{format_number(100 * level)}%" for level in self._levels.tolist()]
        ends = np.vstack([own.ends for own in self._found.values()])
        cells = format_numbers(ends.ravel().tolist(), style.given_digits or 4)
        columns = [levels * len(self._found), cells[::2], cells[1::2]]
        grid = Grid(kinds, ["Level", "Lower", "Upper"], columns)
        notes = [f"Based on {self.R} bootstrap replicates", *self._remarks()]
        return [Section(["Bootstrap confidence intervals"], grid, notes)]

    def _remarks(self) -> list[str]:
        lines = ["Calculations and Intervals on Original Scale"]
        for kind, own in self._found.items():
            name = _KINDS[kind][1].strip()
            if own.within(1):
                lines.append(f"Warning : {name} Intervals used Extreme Quantiles")
            if own.within(10):
                lines.append(
                    f"Some {name if kind == 'bca' else name.lower()} intervals may be unstable"
                )
        return lines


def _kinds(given: Any, has_variance: bool, sim: str) -> list[str]:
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
    levels = levels_of(conf, "conf")
    originals, values = np.asarray(boot_out.t0), np.asarray(boot_out.t)
    places = [boot_out.place_of(one) for one in several(index)] or [0, 1][: len(originals)]
    found = {}
    for kind in _kinds(type, len(places) > 1, boot_out.sim):
        if kind == "stud":
            if not originals[places[1]] > 0:
                raise LmfitError(
                    f"t{places[1] + 1}* is taken for the variance, but is not positive; "
                    "pick one statistic with `index=`"
                )
            found[kind] = studentized_limits(originals[places], values[:, places], levels)
        else:
            (found[kind],) = boot_out.limits(kind, places[:1], levels)
    warn_of_extremes(found.values())
    given = {"boot_out": boot_out, "conf": conf, "type": type, "index": index}
    for name, default in (("conf", 0.95), ("type", "all")):
        if name not in caller.written and several(given[name]) == [default]:
            del given[name]
    count = int(np.isfinite(values[:, places[0]]).sum())
    words = echoed("boot.ci", given, caller)
    return BootIntervals(found, levels, float(originals[places[0]]), count, words)
