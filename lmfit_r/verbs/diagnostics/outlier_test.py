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


def _outlier_listing(tests: Labelled, style: Style, head: list[str]) -> Listing:
    """The table, in which car rounds the p-values to five significant digits."""
    values = tests.values.copy()
    p_values = values[:, 1:]
    p_values[p_values > 0] = signif(p_values[p_values > 0], 5)
    return [Section(head), *matrix_listing(tests.rows, tests.columns, values, style)]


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
    residuals = influence.studentized()
    tested = np.flatnonzero(~np.isnan(residuals))
    if fit.df_residual < 2 or not len(tested):
        raise ModelError("the fit has too few residuals to tell whether one is an outlier")
    p_values = 2 * t_tail(np.abs(residuals), fit.outlier_df)
    bonferroni = len(tested) * p_values

    outliers = tested[bonferroni[tested] <= cutoff]
    if order:
        outliers = outliers[np.argsort(bonferroni[outliers], kind="stable")]
    if len(outliers):
        shown = outliers[: int(min(n_max, len(outliers)))]
        head = []
    else:
        shown = tested[[np.abs(residuals[tested]).argmax()]]
        limit = format_number(cutoff, 7)
        head = [f"No Studentized residuals with Bonferroni p < {limit}", "Largest |rstudent|:"]

    labels = fit.frame.rows.labels[influence.rows][shown]
    columns = {
        "rstudent": residuals[shown],
        "unadjusted p-value": p_values[shown],
        "Bonferroni p": np.where(bonferroni[shown] > 1, NA, bonferroni[shown]),
    }
    result = table(Labelled.of(labels, columns), partial(_outlier_listing, head=head), OutlierTest)
    result.signif = len(outliers) > 0
    return result
