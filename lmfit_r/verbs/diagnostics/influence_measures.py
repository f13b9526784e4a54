"""`influence_measures`, with R's abbreviated column names."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from unicodedata import normalize

import numpy as np
import pandas as pd
from scipy import special

from lmfit_r.base.arrays import Array
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import NA, format_numbers, rounded
from lmfit_r.core.abilities import HasIndependentRows, require
from lmfit_r.core.headings import call_lines
from lmfit_r.describe.data_frames import made_unique, syntactic
from lmfit_r.listings.layout import Grid, Listing, Section
from lmfit_r.listings.vectors import Style, column_cells, row_names, rows_shown
from lmfit_r.results.pandas_types import Table, table
from lmfit_r.results.printable import Fields, Printed
from lmfit_r.verbs.diagnostics.influence import Influence, quietly


def notable(measures: Array) -> Array:
    """Which of the measures pass Belsley, Kuh and Welsch's cut-offs, as R applies them."""
    rank, rows = measures.shape[1] - 4, np.count_nonzero(measures[:, -1] > 0)
    share = rank / np.float64(rows - rank)
    sizes = np.abs(measures)
    sizes[:, -3] = np.abs(1 - measures[:, -3])
    cook = special.fdtri(rank, rows - rank, 0.5)
    return sizes > np.r_[np.ones(rank), 3 * np.sqrt(share), 3 * share, cook, 3 * rank / rows]


_DISPENSABLE: list[Callable[[str], bool]] = [
    lambda letter: normalize("NFD", letter)[0] in "aeiou",
    str.islower,
]


@lru_cache(maxsize=1024)
def _shortened(name: str, length: int) -> str:
    """Drop from the end: lower-case vowels, then lower-case letters, then anything.

    In the first two rounds the last letters of words go first. A word's first letter stays.
    """
    words = [list(word) for word in name.split()]
    rounds = [(test, last) for test in _DISPENSABLE for last in (True, False)]
    if len(name.strip()) <= length:
        return name.strip()
    for test, last_only in [*rounds, (bool, False)]:
        for word in reversed(words):
            for place in range(len(word) - 1, 0, -1):
                fits = sum(map(len, words)) <= length
                if not fits and test(word[place]) and (not last_only or place == len(word) - 1):
                    del word[place]
    spaces = max(length - sum(map(len, words)), 0)
    return "".join(" ".join(map("".join, words)).rsplit(" ", max(len(words) - 1 - spaces, 0)))


def abbreviated(names: Sequence[str], length: int = 4) -> list[str]:
    """R's `abbreviate`: names that would clash are kept longer."""
    short = {name: _shortened(name, length) for name in names}
    for longer in range(length + 1, max(map(len, names), default=0) + 1):
        counts = Counter(short.values())
        short |= {name: _shortened(name, longer) for name in short if counts[short[name]] > 1}
    return [short[name] for name in names]


def measure_names(coefficients: Sequence[str]) -> list[str]:
    """The columns of R's matrix of influence measures."""
    names = abbreviated(["1_" if name == "(Intercept)" else name for name in coefficients])
    return [*(f"dfb.{name}" for name in names), "dffit", "cov.r", "cook.d", "hat"]


def _heading(title: str, model: HasIndependentRows) -> list[str]:
    return [f"{title} of", f"\t {' '.join(call_lines(model.request))} :"]


def measures_listing(
    model: HasIndependentRows, measures: Labelled, notable: Array, style: Style
) -> Listing:
    """Every row's measures, with a star where any is notable."""
    shown, foot = rows_shown(len(measures.rows), len(measures.columns) + 1, style)
    cells = [column_cells(column, shown, style.fewer(4)) for column in measures.values.T]
    cells.append(["*" if row.any() else " " for row in notable[:shown]])
    headers = [*made_unique(map(syntactic, measures.columns)), "inf"]
    grid = Grid(row_names(measures.rows[:shown]), headers, cells)
    return [Section([*_heading("Influence measures", model), ""], grid, foot)]


def notable_listing(
    table: Labelled, style: Style, model: HasIndependentRows, notable: Array
) -> Listing:
    """Only the notable rows, with `_*` after each notable measure."""
    head = _heading("Potentially influential observations", model)
    if not len(table.rows):
        return [Section([*head, "NONE"])]
    digits = style.given_digits or max(2, style.digits - 5)
    flat = format_numbers(rounded(table.values.ravel(order="F").tolist(), digits), style.digits)
    marked = [cell + "_*" * bool(mark) for cell, mark in zip(flat, notable.ravel(order="F"))]
    count = len(table.rows)
    cells = [marked[first : first + count] for first in range(0, len(marked), count)]
    return [Section([*head, ""], Grid(row_names(table.rows), table.columns, cells, left=True))]


class InfluenceMeasures(Printed, Fields):
    """The usual measures of each row's influence, and which of them are notable."""

    _fields = ("infmat", "is_inf")

    def __init__(self, model: HasIndependentRows, measures: Labelled) -> None:
        self._fit, self._measures = model, measures
        self._notable = notable(measures.values)

    def _listing(self, style: Style) -> Listing:
        return measures_listing(self._fit, self._measures, self._notable, style)

    @property
    def infmat(self) -> Table:
        """The measures."""
        return table(self._measures)

    @property
    def is_inf(self) -> pd.DataFrame:
        """Whether each measure is notable."""
        measures = self._measures
        return pd.DataFrame(
            self._notable, pd.Index(measures.rows), list(measures.columns), copy=True
        )

    def summary(self) -> Table:
        """The rows with any notable measure."""
        measures, chosen = self._measures, self._notable.any(axis=1)
        rows = pd.Index(measures.rows)[np.flatnonzero(chosen)]
        printer = partial(notable_listing, model=self._fit, notable=self._notable[chosen])
        return table(Labelled(rows, measures.columns, measures.values[chosen]), printer)


@quietly
def influence_measures(model: HasIndependentRows) -> InfluenceMeasures:
    """dfbetas, dffits, covariance ratios, Cook's distances and leverages, side by side.

    Args:
        model: A fit.

    Returns:
        The measures `infmat`, and `is_inf`. Its `summary` shows the notable rows.

    Example:
        >>> cars = data("cars")
        >>> fit = lm("dist ~ speed", cars)
        >>> summary(influence_measures(fit))
        Potentially influential observations of
                 lm(formula = dist ~ speed, data = cars) :
           dfb.1_ dfb.sped dffit   cov.r   cook.d hat
        1   0.09  -0.09     0.09    1.17_*  0.00   0.11
        2   0.29  -0.27     0.29    1.15_*  0.04   0.11
        23  0.25  -0.12     0.45    0.75_*  0.09   0.02
        49 -0.58   0.77     0.90_*  0.76_*  0.34   0.07
        50 -0.06   0.08     0.09    1.14_*  0.00   0.09
    """
    influence = Influence(require(model, HasIndependentRows, "influence_measures"))
    inner = influence.model
    values, labels = inner.frame.rows.pad(influence.measures(), NA, influence.held)
    absent = np.isnan(values[:, -1])
    values[absent, : inner.rank], values[absent, -3], values[absent, -1] = 0.0, 1.0, 0.0
    return InfluenceMeasures(
        inner, Labelled(labels, measure_names(inner.estimates.kept_names), values)
    )
