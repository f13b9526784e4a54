"""`anova` of several fits from `polr` or `multinom`, as MASS and nnet lay it out."""

from collections.abc import Sequence
from functools import partial
from math import isnan

import numpy as np

from lmfit_r.base.arguments import choose
from lmfit_r.base.errors import LmfitError
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import NA, format_numbers
from lmfit_r.core.abilities import HasLikelihood, require, unavailable
from lmfit_r.language.deparse import deparse
from lmfit_r.language.parse import sides
from lmfit_r.listings.layout import Grid, Listing, Section
from lmfit_r.listings.vectors import Style, row_names
from lmfit_r.models.categorical.base import CategoricalModel
from lmfit_r.probability.tails import chisq_tail
from lmfit_r.results.anova_table import DF, RESID_DEV, AnovaTable, heading
from lmfit_r.verbs.anova import check_comparable

_RESID_DF = heading("Resid. df", "df.residual")
_STATISTIC = heading("LR stat.", "statistic")
_P_VALUE = heading("Pr(Chi)", "p.value")


def _comparison_listing(
    source: Labelled, style: Style, above: Sequence[str], formulas: Sequence[str]
) -> Listing:
    """The table with R's two columns of text, which name each model and each test."""
    numbers = [int(row) for row in source.rows]
    headers, columns = ["Model"], [[formulas[number - 1] for number in numbers]]
    for name, values in zip(source.columns, source.values.T.tolist()):
        if name == DF:
            headers.append("Test")
            columns.append([f"{row - 1} vs {row}" if row > 1 else "" for row in numbers])
        headers.append("   Df" if name == DF else name)
        cells = format_numbers(values, style.fewer(0))
        columns.append(["" if isnan(value) else cell for value, cell in zip(values, cells)])
    return [Section(above, Grid(row_names(source.rows), headers, columns))]


def compare_fits(
    first: CategoricalModel,
    *others: HasLikelihood,
    test: str | bool | None = None,
    dispersion: float | None = None,
) -> AnovaTable:
    """Likelihood-ratio tests. As in R, the fits are put in order from the smallest."""
    if not others:
        raise unavailable(first, "anova", "a second fit; `Anova` and `drop1` test the terms")
    if dispersion is not None:
        raise LmfitError("`dispersion` is for the analysis of deviance of a glm")
    is_tested = test is not False and choose("test", test or "Chisq", ("Chisq", "none")) == "Chisq"
    fits = [first, *others]
    check_comparable([require(fit, HasLikelihood, "anova") for fit in fits])
    models = sorted(
        (require(fit, CategoricalModel, "anova") for fit in fits), key=lambda model: model.rank
    )
    deviances = np.array([model.deviance for model in models])
    df = np.append(NA, np.diff([model.rank for model in models]))
    statistics = np.append(NA, -np.diff(deviances))
    columns = {
        _RESID_DF: np.array([model.df_residual for model in models]),
        RESID_DEV: deviances,
        DF: df,
        _STATISTIC: statistics,
    }
    if is_tested:
        tails = np.where(df > 0, chisq_tail(np.maximum(statistics, 0), df), NA)
        columns[_P_VALUE] = 1 - (1 - tails)  # R takes the lower tail from 1, so a tiny p is 0.
    formulas = [deparse(sides(model.design.terms.formula)[1]) for model in models]
    above = [
        f"Likelihood ratio tests of {first.plural_name}",
        "",
        f"Response: {models[0].response_label}",
    ]
    printer = partial(_comparison_listing, above=above, formulas=formulas)
    result = AnovaTable.of(Labelled.of(range(1, len(models) + 1), columns), printer=printer)
    result._terms = dict(enumerate(formulas, 1))
    return result
