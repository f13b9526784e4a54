"""`influence_measures`, with R's abbreviated column names."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd
from scipy import special

from lmfit_r.base.abbreviation import abbreviate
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
from lmfit_r.verbs.diagnostics.influence import Influence

# The places of the measures that follow the coefficients' dfbetas.
_DFFITS, _COVRATIO, _COOKS_DISTANCE, _HAT = -4, -3, -2, -1


def _flag_notable(measures: Array) -> Array:
    """Which of the measures pass Belsley, Kuh and Welsch's cut-offs, as R applies them."""
    rank = measures.shape[1] + _DFFITS
    rows = np.count_nonzero(measures[:, _HAT] > 0)
    rank_per_df = rank / np.float64(rows - rank)
    cutoffs = np.ones(measures.shape[1])
    cutoffs[_DFFITS] = 3 * np.sqrt(rank_per_df)
    cutoffs[_COVRATIO] = 3 * rank_per_df
    cutoffs[_COOKS_DISTANCE] = special.fdtri(rank, rows - rank, 0.5)  # The median of F.
    cutoffs[_HAT] = 3 * rank / rows
    sizes = np.abs(measures)
    sizes[:, _COVRATIO] = np.abs(1 - measures[:, _COVRATIO])
    return sizes > cutoffs


def _measure_names(coefficients: Sequence[str]) -> list[str]:
    """The columns of R's matrix of influence measures."""
    names = abbreviate(["1_" if name == "(Intercept)" else name for name in coefficients])
    return [*(f"dfb.{name}" for name in names), "dffit", "cov.r", "cook.d", "hat"]


def _heading(title: str, model: HasIndependentRows) -> list[str]:
    return [f"{title} of", f"\t {' '.join(call_lines(model.request))} :"]


def _measures_listing(
    model: HasIndependentRows, measures: Labelled, notable: Array, style: Style
) -> Listing:
    """Every row's measures, with a star where any is notable."""
    shown, foot = rows_shown(len(measures.rows), len(measures.columns) + 1, style)
    cells = [column_cells(column, shown, style.fewer(4)) for column in measures.values.T]
    cells.append(["*" if row.any() else " " for row in notable[:shown]])
    headers = [*made_unique(map(syntactic, measures.columns)), "inf"]
    grid = Grid(row_names(measures.rows[:shown]), headers, cells)
    return [Section([*_heading("Influence measures", model), ""], grid, foot)]


def _notable_listing(
    measures: Labelled, style: Style, model: HasIndependentRows, notable: Array
) -> Listing:
    """Only the notable rows, with `_*` after each notable measure."""
    head = _heading("Potentially influential observations", model)
    rows = len(measures.rows)
    if not rows:
        return [Section([*head, "NONE"])]
    # R formats all the numbers together, so that every column has the same decimals.
    decimals = style.given_digits or max(2, style.digits - 5)
    numbers = rounded(measures.values.ravel(order="F").tolist(), decimals)
    cells = [
        f"{text}_*" if is_notable else text
        for text, is_notable in zip(format_numbers(numbers, style.digits), notable.ravel(order="F"))
    ]
    columns = [cells[first : first + rows] for first in range(0, len(cells), rows)]
    grid = Grid(row_names(measures.rows), measures.columns, columns, left=True)
    return [Section([*head, ""], grid)]


class InfluenceMeasures(Printed, Fields):
    """The usual measures of each row's influence, and which of them are notable."""

    _fields = ("infmat", "is_inf")

    def __init__(self, model: HasIndependentRows, measures: Labelled) -> None:
        self._fit = model
        self._measures = measures
        self._notable = _flag_notable(measures.values)

    def _listing(self, style: Style) -> Listing:
        return _measures_listing(self._fit, self._measures, self._notable, style)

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
        measures = self._measures
        chosen = self._notable.any(axis=1)
        rows = pd.Index(measures.rows)[np.flatnonzero(chosen)]
        printer = partial(_notable_listing, model=self._fit, notable=self._notable[chosen])
        return table(Labelled(rows, measures.columns, measures.values[chosen]), printer)


@np.errstate(all="ignore")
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
    fit = require(model, HasIndependentRows, "influence_measures")
    influence = Influence(fit)
    values, labels = fit.frame.rows.pad(influence.measures(), NA, influence.has_weight)
    # Under `na.exclude`, R gives an incomplete row the values of one that has no influence.
    incomplete = np.isnan(values[:, _HAT])
    values[incomplete, : fit.rank] = 0.0
    values[incomplete, _COVRATIO] = 1.0
    values[incomplete, _HAT] = 0.0
    return InfluenceMeasures(
        fit, Labelled(labels, _measure_names(fit.estimates.kept_names), values)
    )
