"""`TukeyHSD`: every difference between the means of a factor term."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base import limits
from lmfit_r.base.arguments import check_level, several
from lmfit_r.base.errors import suggestion
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import format_number, rounded
from lmfit_r.core.abilities import require
from lmfit_r.core.least_squares_fit import LeastSquares
from lmfit_r.graphics import canvas, panel_setup
from lmfit_r.graphics.graphical_parameters import GraphicalParameters
from lmfit_r.graphics.interval_plots import draw_intervals, height_for
from lmfit_r.language.deparse import deparse
from lmfit_r.language.tree import Node
from lmfit_r.listings.layout import Listing, Section, with_export_headers
from lmfit_r.listings.vectors import Style, list_listing, matrix_listing
from lmfit_r.probability import studentized_range
from lmfit_r.results.pandas_types import Table, table
from lmfit_r.results.printable import Printed
from lmfit_r.verbs.model_tables import cell_table, factor_terms

_MOST_MEANS = 1_000


@np.errstate(all="ignore")
def tukey_table(model: LeastSquares, term: int, ordered: bool, level: float) -> Labelled:
    """Every difference between a term's means, with simultaneous limits and adjusted p-values."""
    cells = cell_table(model, term, means=True)
    means = cells.values.ravel(order="F")
    counts = cells.counts.ravel(order="F")
    limits.check(len(means), _MOST_MEANS, f"there are {len(means):,} means to compare in pairs")
    names = [":".join(cell[::-1]) for cell in product(*cells.levels[::-1])]
    order = np.argsort(means, kind="stable") if ordered else np.arange(len(means))
    first, second = np.triu_indices(len(means), 1)
    earlier, later = order[first], order[second]
    differences = means[later] - means[earlier]
    # The studentised range is in units of the standard error of one mean, hence the 2.
    std_errors = np.sqrt(model.dispersion / 2 * (1 / counts[earlier] + 1 / counts[later]))
    count, df = len(means), model.df_residual
    if df < 2:  # As in R, whose studentised range needs two degrees of freedom.
        margins = p_values = differences * np.nan
    else:
        margins = studentized_range.quantile(level, count, df) * std_errors
        p_values = 1 - studentized_range.probability(np.abs(differences) / std_errors, count, df)
    columns = {"diff": differences, "lwr": differences - margins, "upr": differences + margins}
    rows = [f"{names[j]}-{names[i]}" for i, j in zip(earlier.tolist(), later.tolist())]
    return Labelled.of(rows, columns | {"p adj": p_values})


def tukey_listing(
    call: Node, tables: Mapping[str, Labelled], level: float, ordered: bool, style: Style
) -> Listing:
    """`print(TukeyHSD(...))`."""
    head = [
        "  Tukey multiple comparisons of means",
        f"    {format_number(100 * level, 2)}% family-wise confidence level",
    ]
    if ordered:
        head.append("    factor levels have been ordered")
    head += ["", f"Fit: {deparse(call)}", ""]
    parts = {}
    for label, pairs in tables.items():
        values = pairs.values.copy()
        values[:, -1] = rounded(values[:, -1].tolist(), style.fewer(0))
        parts[label] = matrix_listing(pairs.rows, pairs.columns, values, style)
    return [Section(head), *list_listing(parts)]


class Comparisons(Printed, Mapping[str, Table]):
    """Tukey's comparisons: a table for each term, as `result["a:b"]` or `result.a`."""

    def __init__(
        self, call: Node, tables: dict[str, Labelled], level: float, ordered: bool
    ) -> None:
        self._call = call
        self._tables = tables
        self.conf_level = level
        self.ordered = ordered

    def _listing(self, style: Style) -> Listing:
        return tukey_listing(self._call, self._tables, self.conf_level, self.ordered, style)

    def _for_export(self, style: Style) -> Listing:
        headers = {"diff": "Difference", "lwr": "Lower limit", "upr": "Upper limit"}
        return with_export_headers(self._listing(style), headers | {"p adj": "Adjusted p-value"})

    def __getitem__(self, term: str) -> Table:
        return table(self._tables[term])

    def __getattr__(self, term: str) -> Table:
        known = vars(self).get("_tables", {})
        if term not in known:
            raise AttributeError(f"no term `{term}`{suggestion(term, known)}")
        return self[term]

    def __iter__(self) -> Iterator[str]:
        return iter(self._tables)

    def __len__(self) -> int:
        return len(self._tables)

    def tidy(
        self, conf_int: bool = False, conf_level: float = 0.95, exponentiate: bool = False
    ) -> pd.DataFrame:
        """A row for each comparison."""
        tables = self._tables
        terms = [term for term, pairs in tables.items() for _ in pairs.rows]
        contrasts = [row for pairs in tables.values() for row in pairs.rows]
        values = np.vstack([pairs.values for pairs in tables.values()])
        numbers = dict(zip(("estimate", "conf.low", "conf.high", "adj.p.value"), values.T))
        return pd.DataFrame({"term": terms, "contrast": contrasts, "null.value": 0.0, **numbers})

    def plot(self, *, ax: Any = None, **style: Any) -> Any:
        """The simultaneous intervals, a panel for each term."""
        tables = self._tables
        parameters = GraphicalParameters("plot", style, panel_setup.ADJUSTABLE)
        height = height_for(max(len(table.rows) for table in tables.values()))
        axes = canvas.panels(ax, len(tables), height)
        title = f"{format_number(100 * self.conf_level)}% family-wise confidence level"
        for panel, (term, rows) in zip(axes, tables.items()):
            draw_intervals(panel, {term: rows}, 0)
            canvas.label_axes(panel, f"Differences in mean levels of {term}", "", title)
            panel_setup.restyle(panel, parameters)
        return canvas.one_or_array(axes)


def TukeyHSD(
    x: LeastSquares,
    which: str | Sequence[str] | None = None,
    ordered: bool = False,
    conf_level: float = 0.95,
) -> Comparisons:
    """Compare every pair of a factor's levels, by Tukey's honest significant differences.

    The intervals and p-values allow for the number of comparisons. To compare the levels of one
    factor within each level of another, or after adjusting for a covariate, use `emmeans` and
    `pairs`.

    Args:
        x: A fit from `aov` or `lm`.
        which: The name of a factor, or a list of names. The default is every factor and
            interaction.
        ordered: Sort the levels by their means, so that differences are positive.
        conf_level: The family-wise confidence level.

    Returns:
        A table for each term, as `result[term]`. It has each difference (`diff`), its limits (`lwr`
        and `upr`) and its adjusted p-value. `plot` draws the intervals.

    Example:
        >>> fit = aov("weight ~ group", data("PlantGrowth"))
        >>> round(TukeyHSD(fit)["group"], 4)
                    diff     lwr    upr  p adj
        trt1-ctrl -0.371 -1.0622 0.3202 0.3909
        trt2-ctrl  0.494 -0.1972 1.1852 0.1980
        trt2-trt1  0.865  0.1738 1.5562 0.0120
    """
    model = require(x, LeastSquares, "TukeyHSD")
    check_level(conf_level, "conf_level")
    labels = model.design.terms.labels
    tables = {
        labels[term]: tukey_table(model, term, ordered, conf_level)
        for term in factor_terms(model, several(which) or None, "TukeyHSD")
    }
    return Comparisons(model.request.call, tables, conf_level, ordered)
