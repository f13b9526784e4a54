"""The four tests of a multivariate analysis of variance, with their F approximations."""

from collections.abc import Sequence
from math import sqrt

import numpy as np

from lmfit_r.base.arguments import choose
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import ModelError
from lmfit_r.base.numbers import NA
from lmfit_r.probability.tails import f_tail
from lmfit_r.results.anova_table import PR_F, heading

_TIDY_NAMES = {"Pillai": "pillai", "Wilks": "wilks", "Hotelling-Lawley": "hl", "Roy": "roy"}
TESTS = tuple(_TIDY_NAMES)
_APPROXIMATION = (
    heading("approx F", "statistic"), heading("num Df", "num.df"), heading("den Df", "den.df"), PR_F
)  # fmt: skip


def _approximation(test: str, roots: Array, q: int, df: int) -> tuple[float, float, float, float]:
    """The statistic, the ratio that F is a multiple of, and F's degrees of freedom.

    As in the textbooks, there are `p` responses, and the hypothesis has `q` degrees of freedom.
    """
    p = len(roots)
    fewer, more = min(p, q), max(p, q)
    if test == "Pillai":
        value = (roots / (1 + roots)).sum()
        return value, value / (fewer - value), p * q, fewer * (df - p + fewer)
    if test == "Wilks":  # Rao's approximation.
        value = 1 / (1 + roots).prod()
        power = sqrt((p * p * q * q - 4) / (p * p + q * q - 5)) if p * p + q * q > 5 else 1
        below = (df - (p - q + 1) / 2) * power - (p * q - 2) / 2
        return value, value ** (-1 / power) - 1, p * q, below
    if test == "Hotelling-Lawley":
        return roots.sum(), roots.sum() / fewer, p * q, fewer * (df - p - 1) + 2
    return roots.max(), roots.max(), more, df - more + q


def _whitener(errors: Array, tol: float) -> Array:
    """W with W'EW the identity. The responses' units don't affect the rank."""
    scales = np.sqrt(errors.diagonal())
    scales = np.where(scales, scales, 1)
    values, vectors = np.linalg.eigh(errors / np.outer(scales, scales))
    rank = np.count_nonzero(values > max(tol, 1e-14))
    if rank < len(errors):
        raise ModelError(
            f"residuals have rank {rank} < {len(errors)}: there are too few rows, "
            "or a response is a combination of the others and the predictors"
        )
    return vectors / np.sqrt(values) / scales[:, None]


@np.errstate(all="ignore")
def multivariate_columns(
    test: str, hypotheses: Sequence[tuple[Array, int] | None], errors: Array, df: int, tol: float
) -> dict[str, Array]:
    """A test of each matrix of sums of squares and products, with its df. None gives NA."""
    test = choose("test", test, _TIDY_NAMES)
    whitener = _whitener(errors, tol)
    rows = np.full((len(hypotheses), 5), NA)
    for row, hypothesis in zip(rows, hypotheses):
        if hypothesis is None or not hypothesis[1]:
            continue
        products, hypothesis_df = hypothesis
        roots = np.linalg.eigvalsh(whitener.T @ products @ whitener)
        value, ratio, numerator_df, denominator_df = _approximation(test, roots, hypothesis_df, df)
        f_value = ratio * denominator_df / numerator_df
        p_value = f_tail(f_value, numerator_df, denominator_df)
        row[:] = value, f_value, numerator_df, denominator_df, p_value
    return dict(zip((heading(test, _TIDY_NAMES[test]), *_APPROXIMATION), rows.T))
