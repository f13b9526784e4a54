"""Whether a fit's data vary more than its family allows, so that its intervals are too narrow."""

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.core.abilities import HasFamily, Regression
from lmfit_r.core.partitioned import add_results
from lmfit_r.probability.tails import chisq_tail

# The excess must be both large enough to matter, and too large to be chance.
_LEAST_DISPERSION = 1.2
_SIGNIFICANCE = 0.01


def _pearson_sums(fit: Regression) -> Array:
    """Pearson's statistic, the total weight, and the count of responses that aren't whole."""
    residuals = fit.residuals_of("pearson")
    total_weight = fit.n if fit.case_weights is None else fit.case_weights.sum()
    fractional_count = np.count_nonzero(fit.response % 1)
    return np.array([residuals @ residuals, total_weight, fractional_count])


def excess_dispersion(model: Regression) -> float | None:
    """Pearson's estimate of the dispersion, if the family takes it for 1 and it is clearly more."""
    if not isinstance(model, HasFamily) or not model.family.fixed_dispersion:
        return None
    statistic, total_weight, fractional_count = model.reduced(_pearson_sums, add_results, "Summing")
    are_whole = fractional_count == 0
    if model.outcome == "binary" and are_whole:
        return None  # The variance of 0s and 1s follows from their mean.
    df = model.df_residual
    if are_whole:  # The weights of whole counts may be frequencies, which stand for rows.
        df += max(total_weight - model.n, 0)
    if df <= 0:
        return None
    dispersion = float(statistic / df)
    is_clear = dispersion > _LEAST_DISPERSION and chisq_tail(statistic, df) < _SIGNIFICANCE
    return dispersion if is_clear else None
