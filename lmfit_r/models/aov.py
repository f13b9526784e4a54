"""`aov`: a linear model that prints as an analysis of variance."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import format_number, format_numbers
from lmfit_r.base.text import pad_right
from lmfit_r.core.abilities import Model
from lmfit_r.core.call import new_request
from lmfit_r.core.caller import Caller
from lmfit_r.core.headings import call_lines, deleted_rows
from lmfit_r.core.least_squares import LeastSquares
from lmfit_r.listings.coefficients import anova_listing
from lmfit_r.listings.layout import Grid, Listing, Section
from lmfit_r.listings.vectors import Style, zap_small
from lmfit_r.models.fit import REGRESSION_FIELDS, Fit
from lmfit_r.results.anova_table import AnovaTable
from lmfit_r.verbs.anova import variance_table
from lmfit_r.verbs.extractors import sigma
from lmfit_r.verbs.tidy import glance


def _is_balanced(model: LeastSquares) -> bool:
    """Whether the columns are orthogonal, as `print(aov)` judges it."""
    sizes = np.abs(model.solution.triangle)
    return bool(sizes.sum() - sizes.trace() <= np.sqrt(np.finfo(float).eps) * sizes.trace())


def _aov_listing(model: LeastSquares, style: Style) -> Listing:
    sums, balanced = model.term_sums(), _is_balanced(model)
    labels, df, squares = sums[0], sums[1].tolist(), sums[2].tolist()
    foot = [""]
    if model.df_residual:
        labels, df, squares = (
            [*labels, "Residuals"],
            [*df, model.df_residual],
            [*squares, model.deviance],
        )
        foot.append(f"Residual standard error: {format_number(sigma(model), style.digits)}")
    if sums[0]:
        aliased = model.matrix.width - model.rank
        if aliased:
            foot.append(f"{aliased} out of {model.matrix.width} effects not estimable")
        foot.append(f"Estimated effects {'are balanced' if balanced else 'may be unbalanced'}")
        foot += deleted_rows(model.frame.rows, "{}")
        squares = zap_small(squares, style.digits)
    if not labels:
        labels, df, squares, foot = ["<empty>"], [0], [0], []
    cells = zip(format_numbers(squares, style.digits), format_numbers(df, style.digits))
    grid = Grid(["Sum of Squares", "Deg. of Freedom"], labels, list(cells))
    head = ["Call:", *call_lines(model.request, "   "), "", "Terms:"]
    return [Section(head, grid, foot, caption="Terms")]


def _summary_listing(table: Labelled, style: Style, intercept: bool, foot: list[str]) -> Listing:
    """`print(summary(aov(...)))`."""
    if not len(table.rows):
        return [Section(["     " + " ".join(table.columns)], foot=foot)]
    # R leaves room for the intercept's row, which it doesn't show.
    rows = [pad_right(str(row), len("(Intercept)") * intercept) for row in table.rows]
    return [*anova_listing(replace(table, rows=rows), style, fewer=3), Section(foot=foot)]


class Aov(Fit, LeastSquares):
    """What `aov` returns."""

    kind = "aov"
    shows_aliased = False
    _fields = REGRESSION_FIELDS

    def _listing(self, style: Style) -> Listing:
        return _aov_listing(self, style)

    def summary(self, correlation: bool = False) -> AnovaTable:
        """The analysis of variance."""
        source = variance_table(self)
        if not self.df_residual:
            source = Labelled(source.rows[:-1], source.columns[:3], source.values[:-1, :3])
        foot = deleted_rows(self.frame.rows, "{}")
        return AnovaTable.of(
            source, (), partial(_summary_listing, intercept=self.design.terms.intercept, foot=foot)
        )

    def tidy(
        self, conf_int: bool = False, conf_level: float = 0.95, exponentiate: bool = False
    ) -> pd.DataFrame:
        """A row for each term."""
        return self.summary().tidy()

    def glance(self) -> pd.DataFrame:
        """One row of statistics for the whole fit."""
        return glance(self)[["logLik", "AIC", "BIC", "deviance", "nobs", "r.squared"]]


def aov(
    formula: str | LeastSquares,
    data: Any = None,
    *,
    subset: Any = None,
    weights: Any = None,
    na_action: str | None = None,
    contrasts: Mapping[str, Any] | None = None,
    offset: Any = None,
    tol: float | None = None,
    env: Mapping[str, Any] | None = None,
) -> Aov:
    """Fit a linear model that prints as an analysis of variance.

    Args:
        formula: R's formula, in a string; or a fit from `lm`.
        data, subset, weights, na_action, contrasts, offset, tol, env: As in `lm`.

    Returns:
        The fit.

    Example:
        >>> print(summary(aov("weight ~ group", data("PlantGrowth"))), signif_stars=False)
                    Df Sum Sq Mean Sq F value Pr(>F)
        group        2  3.766  1.8832   4.846 0.0159
        Residuals   27 10.492  0.3886
    """
    caller = Caller(aov)
    given = {"subset": subset, "weights": weights, "na_action": na_action}
    given |= {"contrasts": contrasts, "offset": offset, "tol": tol, "env": env}
    if isinstance(formula, Model):
        return Aov.renamed(formula, [data, *given.values()], caller)
    return Aov.requested(*new_request("aov", formula, data, given, caller))
