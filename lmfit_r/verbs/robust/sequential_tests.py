"""Wald tests of a fit's terms in turn, with a covariance that the user chose.

The hypotheses are those of the sequential analysis of variance: that each term adds nothing to
those before it. With a linear model's usual covariance, the F tests are exactly those of `anova`.
"""

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import warn
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import NA
from lmfit_r.core.abilities import HasSandwich
from lmfit_r.core.estimates import Estimates
from lmfit_r.probability.tails import chisq_tail, f_tail
from lmfit_r.results.anova_table import CHISQ, DF, F_VALUE, PR_CHISQ, PR_F

# A variance that is this small a share of the greatest is zero, apart from rounding.
NEGLIGIBLE_SHARE = 1e-10


def joint_statistic(model: HasSandwich, estimates: Estimates, tested: Array) -> float:
    """Wald's chi-squared for the `tested` columns, after the columns before them.

    It is NA if their covariance is singular, as it is with more columns than clusters.
    """
    # These rows turn the estimates into effects, whose usual covariance is a multiple of I.
    rows = model.solution.triangle[tested]
    covariance = rows @ estimates.covariance @ rows.T
    if not np.isfinite(covariance).all():
        return NA
    variances, directions = np.linalg.eigh(covariance)
    if variances[0] <= NEGLIGIBLE_SHARE * variances[-1]:
        return NA
    components = directions.T @ (rows @ estimates.values)
    return float(np.sum(components**2 / variances))


def sequential_table(model: HasSandwich, estimates: Estimates, test: str) -> Labelled:
    """An "F" or a "Chisq" test of each term. As in `anova`, a wholly aliased term has no row."""
    term_of_estimate = model.design.assign[estimates.kept]
    labels = []
    counts = []
    statistics = []
    for number, label in enumerate(model.design.terms.labels, 1):
        tested = term_of_estimate == number
        if not tested.any():
            continue
        labels.append(label)
        counts.append(np.count_nonzero(tested))
        statistics.append(joint_statistic(model, estimates, tested))
        if np.isnan(statistics[-1]):
            warn(f"`{label}` can't be tested: its covariance is singular, as with too few clusters")
    df = np.array(counts, dtype=float)
    chi_squared = np.array(statistics)
    if test == "Chisq":
        columns = {DF: df, CHISQ: chi_squared, PR_CHISQ: chisq_tail(chi_squared, df)}
        return Labelled.of(labels, columns)
    f_values = chi_squared / df
    columns = {
        DF: np.append(df, model.df_residual),
        F_VALUE: np.append(f_values, NA),
        PR_F: np.append(f_tail(f_values, df, model.df_residual), NA),
    }
    return Labelled.of([*labels, "Residuals"], columns)
