"""nlme's `anova`: F tests of one fit's terms, and likelihood-ratio tests between fits."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from lmfit_r.base.arguments import choose, several
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import ModelError, listed
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import NA, format_numbers
from lmfit_r.core.abilities import HasLikelihood
from lmfit_r.core.estimates import wald_statistic
from lmfit_r.listings.layout import Grid, Listing, Section
from lmfit_r.listings.vectors import Style, row_names
from lmfit_r.models.correlated.model import GlsModel
from lmfit_r.models.correlated.printing import number_cells, p_value_cells
from lmfit_r.probability.tails import f_tail
from lmfit_r.results.anova_table import CHISQ, PR_CHISQ, AnovaTable, heading
from lmfit_r.solver.triangle import solve_upper
from lmfit_r.verbs.comparison import check_comparable, likelihood_ratios

_NUM_DF = heading("numDF", "df")
_F_VALUE = heading("F-value", "statistic")
_L_RATIO = heading("L.Ratio", "statistic")
_P_VALUE = heading("p-value", "p.value")


def _column_cells(name: str, values: Array, style: Style) -> list[str]:
    """A column's cells, which are blank where there is no test."""
    known = values[~np.isnan(values)]
    if name == _P_VALUE:
        cells = p_value_cells(known, style)
        cells = ["<.0001" if value < 5e-5 else cell for value, cell in zip(known, cells)]
    elif name == _F_VALUE:
        cells = number_cells(known, style)
    else:
        cells = format_numbers(known.tolist(), style.fewer(0))
    remaining = iter(cells)
    return ["" if np.isnan(value) else next(remaining) for value in values]


def _listing(table: Labelled, style: Style, above: Sequence[str] = ()) -> Listing:
    headers = list(table.columns)
    cells = [_column_cells(name, table[name], style) for name in headers]
    if _L_RATIO in headers:
        # R has a column of words here. The table itself holds only numbers.
        pairs = [
            "" if np.isnan(ratio) else f"{number - 1:.0f} vs {number:.0f}"
            for number, ratio in zip(table["Model"], table[_L_RATIO])
        ]
        cells.insert(headers.index(_L_RATIO), pairs)
        headers.insert(headers.index(_L_RATIO), "Test")
    return [Section(above, Grid(row_names(table.rows), headers, cells))]


def _columns_by_term(fit: GlsModel) -> dict[str, Array]:
    """A mask of the columns of each term, starting with any intercept."""
    labels = ["(Intercept)", *fit.design.terms.labels]
    assign = fit.design.assign
    return {labels[number]: assign == number for number in np.unique(assign).tolist()}


def _f_table(
    fit: GlsModel, labels: Sequence[str], masks: Sequence[Array], sequential: bool, note: list[str]
) -> AnovaTable:
    """An F test of each set of columns: after those before it, or else after all the others."""
    estimates = fit.estimates
    if sequential:
        # The covariance's factor is triangular, so this gives each column's independent effect.
        effects = solve_upper(np.asarray(estimates.factor), estimates.values)
        statistics = [(effects[mask] ** 2).sum() / estimates.scale for mask in masks]
    else:
        statistics = [
            wald_statistic(estimates.values[mask], estimates.covariance[np.ix_(mask, mask)])
            for mask in masks
        ]
    df = np.array([mask.sum() for mask in masks], dtype=float)
    f_values = np.array(statistics) / df
    columns = {_NUM_DF: df, _F_VALUE: f_values, _P_VALUE: f_tail(f_values, df, fit.df_residual)}
    printer = partial(_listing, above=[f"Denom. DF: {fit.df_residual} ", *note])
    return AnovaTable.of(Labelled.of(labels, columns), printer=printer)


def term_table(fit: GlsModel, type: str) -> AnovaTable:
    """An F test of each term."""
    sequential = choose("type", type, ("sequential", "marginal")) == "sequential"
    masks = _columns_by_term(fit)
    return _f_table(fit, list(masks), list(masks.values()), sequential, [])


def joint_table(fit: GlsModel, terms: str | Sequence[str]) -> AnovaTable:
    """One F test of several terms."""
    masks = _columns_by_term(fit)
    labels = several(terms)
    if not labels or any(label not in masks for label in labels):
        raise ModelError(f"`Terms` must name some of the model's terms: {listed(masks)}")
    tested = np.logical_or.reduce([masks[label] for label in labels])
    return _f_table(fit, ["1"], [tested], False, [f" F-test for: {', '.join(labels)} "])


def comparison_table(fits: Sequence[HasLikelihood], names: Sequence[str], test: bool) -> AnovaTable:
    """Each fit's criteria, and its test against the one before if their sizes differ."""
    check_comparable(fits)
    parameters = [fit.log_likelihood[1] for fit in fits]
    statistics = [fit.fit_statistics() for fit in fits]
    columns = {"Model": range(1, len(fits) + 1), "df": parameters}
    for name in ("AIC", "BIC", "logLik"):
        columns[name] = [row[name] for row in statistics]  # type: ignore[misc]
    table = Labelled.of(names, columns)
    differs = np.diff(parameters, prepend=parameters[0]) != 0
    if test and differs.any():
        ratios = likelihood_ratios(fits)
        tests = {_L_RATIO: np.where(differs, ratios[CHISQ], NA), _P_VALUE: ratios[PR_CHISQ]}
        table = table.with_columns(tests)
    return AnovaTable.of(table, printer=_listing)
