"""Tail areas and quantiles, from `scipy.special`: importing `scipy.stats` takes 0.4 s."""

from typing import Any

import numpy as np
from scipy import special


def _keeping_na(result: Any, statistic: Any) -> Any:
    """scipy turns an NA into a plain NaN, which would print differently."""
    return np.where(np.isnan(statistic), statistic, result)


def t_tail(statistic: Any, df: float) -> Any:
    """P(T > statistic). Infinite `df` gives the normal distribution."""
    tail = special.ndtr(-statistic) if df == np.inf else special.stdtr(df, -statistic)
    return _keeping_na(tail, statistic)


def t_quantile(probability: Any, df: float) -> Any:
    """The inverse of the distribution function of t, or of the normal for infinite `df`."""
    return special.ndtri(probability) if df == np.inf else special.stdtrit(df, probability)


def chisq_tail(statistic: Any, df: Any) -> Any:
    """P(chi-squared > statistic)."""
    return _keeping_na(special.chdtrc(df, np.maximum(statistic, 0)), statistic)


def f_tail(statistic: Any, numerator_df: Any, denominator_df: float) -> Any:
    """P(F > statistic)."""
    if denominator_df == np.inf:
        return chisq_tail(statistic * numerator_df, numerator_df)
    tail = special.fdtrc(numerator_df, denominator_df, np.maximum(statistic, 0))
    return _keeping_na(tail, statistic)
