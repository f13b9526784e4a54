"""The replicates of a bootstrap, with their summaries, intervals and plot."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.arguments import check_level, choose, chosen_places, several
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import LmfitError, ModelError, warn
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import NA, format_numbers
from lmfit_r.base.progress import Progress
from lmfit_r.base.repeats import counted_warnings
from lmfit_r.base.text import numerals
from lmfit_r.core.headings import Expression
from lmfit_r.graphics import canvas
from lmfit_r.graphics.histogram import hist
from lmfit_r.graphics.qq import qqline, qqnorm
from lmfit_r.language.tree import Node
from lmfit_r.listings.layout import Listing, Section
from lmfit_r.listings.vectors import Style, matrix_listing
from lmfit_r.results.pandas_types import Table, Vector, square, table, vector
from lmfit_r.results.printable import Fields, Printed
from lmfit_r.results.printed_arrays import RowArray
from lmfit_r.verbs.resampling.replicate_limits import (
    Limits,
    bca_limits,
    regression_influence,
    simple_limits,
)
from lmfit_r.verbs.resampling.resamples import Resamples, repeat_count

KINDS = {"norm": "normal", "basic": "basic", "perc": "percent", "bca": "bca"}


_TITLES = {
    ("ordinary", False): "ORDINARY NONPARAMETRIC BOOTSTRAP",
    ("ordinary", True): "STRATIFIED BOOTSTRAP",
    ("permutation", False): "DATA PERMUTATION",
    ("permutation", True): "STRATIFIED DATA PERMUTATION",
    ("parametric", False): "PARAMETRIC BOOTSTRAP",
}


def _summary_listing(source: Labelled, style: Style) -> Listing:
    """As in car, a number of replicates that all the statistics share moves into the heading."""
    style = replace(style, given_digits=style.fewer(2))
    counts = source.values[:, 0]
    if len(counts) == 1 or np.ptp(counts):
        return matrix_listing(source.rows, source.columns, source.values, style)
    (section,) = matrix_listing(source.rows, source.columns[1:], source.values[:, 1:], style)
    return [replace(section, head=["", f"Number of bootstrap replications R = {counts[0]:.0f} "])]


def _interval_listing(kind: str, source: Labelled, style: Style) -> Listing:
    (section,) = matrix_listing(source.rows, source.columns, source.values, style)
    return [replace(section, head=[f"Bootstrap {KINDS[kind]} confidence intervals", ""])]


def warn_of_extremes(intervals: Iterable[Limits]) -> None:
    """Warn if a limit is the least or the greatest replicate."""
    if any(interval.uses_extremes(1) for interval in intervals):
        warn("extreme order statistics used as endpoints; raise `R`")


def confidence_levels(given: Any, argument: str) -> Array:
    """One confidence level, or several."""
    for level in several(given) or [given]:
        check_level(level, argument)
    return np.array(several(given), dtype=float)


class Bootstrap(Printed, Fields):
    """Replicates of a statistic: `t` has a row for each, and `failed` counts those that are NA."""

    _fields = ("t0", "t", "R", "call", "sim", "failed")

    def __init__(
        self,
        original: Array,
        values: Array,
        call: Node,
        resamples: Resamples | None,
        *,
        names: Sequence[str] | None = None,
        sim: str = "ordinary",
        statistic: Callable[[Array], Array] | None = None,
    ) -> None:
        self._original = original
        self._values = values
        self._resamples = resamples
        self._statistic = statistic
        self._named = names is not None
        self._names = list(names or numerals(len(original)))
        self.R = len(values)
        self.call = Expression.of(call)
        self.sim = sim
        # An aliased coefficient is NA throughout, which is no resample's failure.
        self._estimable = np.flatnonzero(~np.isnan(values).all(axis=0))
        missing = np.isnan(values[:, self._estimable]).any(axis=1)
        self.failed = int(missing.sum()) if len(self._estimable) else self.R

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_statistic": None}  # It holds the data, and may be a lambda.

    @property
    def t0(self) -> Vector:
        """The statistic of the data themselves."""
        return vector(self._original, self._names, self._named)

    @property
    def t(self) -> Any:
        """The replicates, as an array with a row for each."""
        return RowArray.of(self._values.copy(), None)

    def _columns(self) -> list[Array]:
        """The replicates of each statistic that has any."""
        return [column[~np.isnan(column)] for column in self._values.T[self._estimable]]

    def _labels(self) -> list[str]:
        """The statistics' names in car's tables."""
        return numerals(len(self._names))

    @np.errstate(all="ignore")
    def _moments(self) -> Array:
        """The original value, the bias and the standard error of each."""
        means = np.array([column.mean() for column in self._columns()])
        std_errors = [column.std(ddof=1) if len(column) > 1 else NA for column in self._columns()]
        original = self._original[self._estimable]
        return np.column_stack([original, means - original, std_errors])

    def _listing(self, style: Style) -> Listing:
        stratified = self._resamples is not None and len(self._resamples.strata) > 1
        title = _TITLES[self.sim, stratified]
        head = ["", title, "", "", "Call:", *str(self.call).splitlines(), "", ""]
        head.append("Bootstrap Statistics :")
        labels = [f"t{place + 1}*" for place in range(len(self._names))]
        foot = [f"WARNING: All values of {x} are NA" for x in np.delete(labels, self._estimable)]
        if not len(self._estimable):
            return [Section(head, None, foot)]
        rows = [labels[at] for at in self._estimable]
        headers = ("original", " bias  ", " std. error")
        (section,) = matrix_listing(rows, headers, self._moments(), style)
        return [replace(section, head=head, foot=[*section.foot, *foot], caption=title)]

    def _jackknife(self, strata: list[Array], statistic: Callable[[Array], Array]) -> Array:
        """Each row's influence on each statistic, from leaving the row out."""
        all_rows = np.arange(sum(map(len, strata)))
        subsets = (np.delete(all_rows, row) for row in all_rows)
        values = compute_replicates(statistic, subsets, len(all_rows), len(self._original))
        for rows in strata:
            values[rows] = (len(rows) - 1) * (self._original - values[rows])
        return values

    def _influence(self, places: list[int]) -> Array:
        """Each row's influence on some statistics: as in R, by regression if `R` is enough."""
        resamples, values = self._resamples, self._values[:, places]
        if resamples is None or resamples.permuted:
            raise ModelError(f"BCa intervals are not defined for a {self.sim} bootstrap")
        if resamples.rows > self.R and self._statistic is not None:
            return self._jackknife(resamples.strata, self._statistic)[:, places]
        finite = np.isfinite(values)
        if (finite == finite[:, :1]).all():
            return regression_influence(resamples, values)
        return np.hstack([regression_influence(resamples, column[:, None]) for column in values.T])

    def limits(self, kind: str, places: list[int], levels: Array) -> list[Limits]:
        """One kind of interval, for each of some statistics."""
        originals = self._original[places].tolist()
        columns = [self._values[:, place] for place in places]
        for place, column in zip(places, columns):
            finite = column[np.isfinite(column)]
            if not len(finite) or np.ptp(finite) <= 1e-14 * np.abs(finite).max():
                raise ModelError(
                    f"the replicates of t{place + 1}* don't vary, so it has no interval"
                )
        if kind != "bca":
            return [
                simple_limits(kind, original, column, levels)
                for original, column in zip(originals, columns)
            ]
        return [
            bca_limits(original, column, influence, levels)
            for original, column, influence in zip(originals, columns, self._influence(places).T)
        ]

    def _places(self, parm: Any) -> list[int]:
        """The positions of the statistics that `parm` picks, without those that are all NA."""
        chosen = chosen_places(parm, self._names, "statistic")
        places = [place for place in chosen if place in self._estimable]
        if not places:
            raise ModelError("every replicate is NA")
        return places

    @np.errstate(all="ignore")
    def summary(
        self, parm: Any = None, high_moments: bool = False, extremes: bool = False
    ) -> Table:
        """The bias, standard error and median of each statistic, as the car package gives them."""
        places = self._places(parm)
        columns = self._columns()
        original, bias, std_errors = self._moments().T
        measures = {
            "R": [len(column) for column in columns],
            "original": original,
            "bootBias": bias,
            "bootSE": std_errors,
            "bootMed": [np.median(column) for column in columns],
        }
        if extremes:
            measures["bootMin"] = [column.min() for column in columns]
            measures["bootMax"] = [column.max() for column in columns]
            measures["bootRange"] = [np.ptp(column) for column in columns]
        if high_moments:
            z_scores = [(column - column.mean()) / sd for column, sd in zip(columns, std_errors)]
            measures["bootSkew"] = [np.mean(z**3) for z in z_scores]
            measures["bootKurtosis"] = [np.mean(z**4) - 3 for z in z_scores]
        all_values = Labelled.of(self._estimable.tolist(), measures).values
        values = all_values[self._estimable.searchsorted(places)]
        rows = [self._labels()[place] for place in places]
        return table(Labelled(rows, list(measures), values), _summary_listing)

    def confint(self, parm: Any = None, level: Any = 0.95, type: str = "bca") -> Table:
        """Intervals of the type "bca", "norm", "basic" or "perc", at one level or several."""
        kind = choose("type", type, KINDS)
        places = self._places(parm)
        levels = confidence_levels(level, "level")
        try:
            intervals = self.limits(kind, places, levels)
        except ModelError as error:
            if kind != "bca":
                raise
            kind = "perc"
            intervals = self.limits(kind, places, levels)
            warn(f"these are percentile intervals, since {error}")
        warn_of_extremes(intervals)
        percents = (50 + np.outer(levels, [-50, 50])).ravel()
        order = np.argsort(percents)
        texts = format_numbers(percents[order].tolist(), 3, scipen=100)
        headers = [f"{float(text):g} %" for text in texts]
        values = np.array([interval.ends.ravel()[order] for interval in intervals])
        rows = [self._labels()[place] for place in places]
        return table(Labelled(rows, headers, values), partial(_interval_listing, kind))

    def vcov(self) -> Table:
        """The covariance of the replicates that have no NA."""
        values = self._values[:, self._places(None)]
        if self.failed:
            warn(f"{self.failed:,} bootstrap samples returned NA and were omitted")
        complete = values[~np.isnan(values).any(axis=1)]
        covariance = np.full((len(self._names),) * 2, NA)
        if len(complete) > 1:
            covariance[np.ix_(self._estimable, self._estimable)] = np.cov(complete.T)
        return square(self._names, covariance)

    def tidy(
        self,
        conf_int: bool = False,
        conf_level: float = 0.95,
        conf_method: str = "perc",
        exponentiate: bool = False,
    ) -> pd.DataFrame:
        """A row for each statistic, with its bias and standard error."""
        places = self._places(None)
        rows = pd.DataFrame(self._moments(), columns=["statistic", "bias", "std.error"])
        if self._named:
            rows.insert(0, "term", [self._names[place] for place in places])
        if conf_int:
            check_level(conf_level, "conf_level")
            kind = choose("conf_method", conf_method, KINDS)
            intervals = self.limits(kind, places, np.array([conf_level]))
            warn_of_extremes(intervals)
            rows[["conf.low", "conf.high"]] = np.vstack([interval.ends for interval in intervals])
        if exponentiate:
            scaled = rows.columns.intersection(["statistic", "conf.low", "conf.high"])
            rows[scaled] = np.exp(rows[scaled])
        return rows

    def place_of(self, index: object) -> int:
        """The position of a statistic that is given by name, or by its number in the listing."""
        if isinstance(index, str):
            return chosen_places(index, self._names, "statistic")[0]
        if index not in range(1, len(self._names) + 1):
            raise LmfitError(
                f"`index` is a statistic's name, or its number from 1 to {len(self._names)} "
                f"(2 for t2*), not {index!r}"
            )
        return range(1, len(self._names) + 1).index(index)  # type: ignore[arg-type]

    def plot(self, index: int | str = 1, *, ax: Any = None) -> Array:
        """A histogram of one statistic's replicates, with its original value, and a Q-Q plot."""
        place = self.place_of(index)
        values = self._values[:, place][np.isfinite(self._values[:, place])]
        name = self._names[place] if self._named else f"t{place + 1}*"
        axes = canvas.panels(ax, 2)
        bars, quantiles = axes
        breaks = int(np.clip(len(values) // 25, 10, 100))
        hist(values, breaks, freq=False, ax=bars, main=f"Replicates of {name}", xlab=name)
        bars.axvline(self._original[place], color="black", linestyle="--")
        qqnorm(values, ax=quantiles, main="", xlab="Quantiles of Standard Normal", ylab=name)
        qqline(values, ax=quantiles, lty=2)
        return np.asarray(canvas.one_or_array(axes))


def compute_replicates(
    function: Callable[[Any], Array], inputs: Iterable[Any], count: int, size: int
) -> Array:
    """A function's `size` numbers for each of `count` inputs."""
    values = np.empty((repeat_count("R", count, size), size))
    with counted_warnings("resamples"), Progress("boot", count) as progress:
        for row, resample in enumerate(inputs):
            values[row] = function(resample)
            progress.advance()
    return values
