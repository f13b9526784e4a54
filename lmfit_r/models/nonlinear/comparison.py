"""The analysis of variance between curves."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from lmfit_r.base.arguments import choose
from lmfit_r.base.errors import ModelError
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import NA
from lmfit_r.core.abilities import HasLikelihood, require, unavailable
from lmfit_r.core.headings import formula_line
from lmfit_r.probability.tails import f_tail
from lmfit_r.results.anova_table import DF, F_VALUE, PR_F, RES_DF, SUM_SQ, AnovaTable, heading
from lmfit_r.verbs.comparison import check_comparable

_COLUMNS = [RES_DF, heading("Res.Sum Sq", "res.sumsq"), DF, SUM_SQ, F_VALUE, PR_F]


@np.errstate(all="ignore")
def _test_row(before: Any, after: Any) -> list[float]:
    """The test between two fits. Unlike for `lm`, R scales it by the larger of these two alone."""
    df = before.df_residual - after.df_residual
    squares = before.deviance - after.deviance
    row = [after.df_residual, after.deviance, df, squares]
    if not df:
        return [*row, NA, NA]
    larger = after if df > 0 else before
    f_value = np.divide(squares / df, larger.dispersion)
    return [*row, f_value, f_tail(f_value, abs(df), larger.df_residual)]


def compare_curves(fits: Sequence[Any], test: object, dispersion: object) -> AnovaTable:
    """Each least-squares fit against the one before it."""
    if len(fits) < 2:
        raise unavailable(fits[0], "anova", "a second fit, since a curve has no terms to test")
    if dispersion is not None:
        raise ModelError("`dispersion` is for the analysis of deviance of a glm")
    choose("test", test or "F", ["F"])
    check_comparable([require(fit, HasLikelihood, "anova") for fit in fits])
    first = [fits[0].df_residual, fits[0].deviance, NA, NA, NA, NA]
    rows = [first, *(_test_row(before, after) for before, after in pairwise(fits))]
    formulas = {number: formula_line(fit.request.terms) for number, fit in enumerate(fits, 1)}
    lines = ["Analysis of Variance Table", ""]
    lines += [f"Model {number}: {formula}" for number, formula in formulas.items()]
    result = AnovaTable.of(Labelled(list(formulas), _COLUMNS, np.array(rows)), lines)
    result._terms = formulas
    return result
