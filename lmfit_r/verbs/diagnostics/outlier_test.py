"""`outlierTest`: Bonferroni tests of the largest studentized residuals."""

from functools import partial
from numbers import Real
from typing import ClassVar

import numpy as np
import pandas as pd

from lmfit_r.base.errors import LmfitError, ModelError
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import NA, format_number, signif
from lmfit_r.core.abilities import HasIndependentRows, require
from lmfit_r.listings.layout import Listing, Section
from lmfit_r.listings.vectors import Style, matrix_listing
from lmfit_r.probability.tails import t_tail
from lmfit_r.results.pandas_types import Table, table
from lmfit_r.verbs.diagnostics.influence import Influence


class OutlierTest(Table):
    """What `outlierTest` returns. `signif` is whether any row passed the cutoff."""

    _metadata: ClassVar[list[str]] = [*Table._metadata, "signif"]
    signif = False

    @property
    def p(self) -> pd.Series:
        """The unadjusted p-values."""
        return self["unadjusted p-value"]

    @property
    def bonf_p(self) -> pd.Series:
        """The Bonferroni p-values."""
        return self["Bonferroni p"]


def _listing(source: Labelled, style: Style, head: list[str]) -> Listing:
    values = source.values.copy()
    tested = values[:, 1:]
    tested[tested > 0] = signif(tested[tested > 0], 5)
    return [Section(head), *matrix_listing(source.rows, source.columns, values, style)]


@np.errstate(all="ignore")
def outlierTest(
    model: HasIndependentRows, cutoff: float = 0.05, n_max: float = 10, order: bool = True
) -> OutlierTest:
    """Test the largest studentized residuals, allowing for having looked at every row.

    Args:
        model: A fit.
        cutoff: Report the rows whose Bonferroni p-value is at most this; failing any, the largest.
        n_max: The most rows to report.
        order: Put the most extreme first. Otherwise they are in the order of the data.

    Returns:
        A table of `rstudent`, `unadjusted p-value` and `Bonferroni p`, which is NA above 1.

    Example:
        >>> outlierTest(glm("am ~ wt", binomial, data("mtcars")))
        No Studentized residuals with Bonferroni p < 0.05
        Largest |rstudent|:
                       rstudent unadjusted p-value Bonferroni p
        Toyota Corona -2.357352           0.018406      0.58899
    """
    fit = require(model, HasIndependentRows, "outlierTest")
    if not (isinstance(cutoff, Real) and isinstance(n_max, Real) and cutoff >= 0 and n_max >= 1):
        raise LmfitError("`cutoff` is a number from 0 up, and `n_max` a number from 1 up")
    influence = Influence(fit)
    values, labels = influence.studentized(), fit.frame.rows.labels[influence.rows]
    rows = np.flatnonzero(~np.isnan(values))
    if fit.df_residual < 2 or not len(rows):
        raise ModelError("the fit has too few residuals to tell whether one is an outlier")
    sizes = np.abs(values)
    p_values = 2 * t_tail(sizes, np.inf if influence.generalized else fit.df_residual - 1)
    adjusted = len(rows) * p_values
    found, head = rows[adjusted[rows] <= cutoff], []
    if order:
        found = found[np.argsort(adjusted[found], kind="stable")]
    if not len(found):
        found = rows[[sizes[rows].argmax()]]
        limit = format_number(cutoff, 7)
        head = [f"No Studentized residuals with Bonferroni p < {limit}", "Largest |rstudent|:"]
    found = found[: int(min(n_max, len(found)))]
    columns = {
        "rstudent": values[found],
        "unadjusted p-value": p_values[found],
        "Bonferroni p": np.where(adjusted > 1, NA, adjusted)[found],
    }
    result = table(Labelled.of(labels[found], columns), partial(_listing, head=head), OutlierTest)
    result.signif = not head
    return result
