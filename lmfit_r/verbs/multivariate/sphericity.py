"""Sphericity: whether contrasts of the responses have equal variances and no correlation.

The usual F tests of repeated measures assume it. Mauchly's test checks it, and the epsilons of
Greenhouse and Geisser and of Huynh and Feldt shrink the degrees of freedom where it fails.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import ModelError, listed
from lmfit_r.base.labelled import Labelled
from lmfit_r.core.abilities import require
from lmfit_r.core.headings import call_lines
from lmfit_r.core.several_responses import HasSeveralResponses
from lmfit_r.probability.tails import chisq_tail, f_tail
from lmfit_r.results.htest import HTest
from lmfit_r.verbs.multivariate.within import transformation, transformation_lines


@dataclass(frozen=True, eq=False)
class ContrastErrors:
    """The residual products of orthonormal contrasts of the responses, on `df` degrees."""

    basis: Array
    products: Array
    df: int

    @classmethod
    def of(cls, contrasts: Array, error_products: Array, df: int) -> "ContrastErrors":
        """The errors of the space that some contrasts span."""
        basis = np.linalg.qr(contrasts)[0]
        return cls(basis, basis.T @ error_products @ basis, df)

    @property
    def size(self) -> int:
        """The number of contrasts."""
        return len(self.products)

    @property
    def squares(self) -> float:
        """The error sum of squares of the univariate test."""
        return float(self.products.trace())

    def squares_of(self, hypothesis_products: Array) -> float:
        """The univariate sum of squares of a hypothesis about the responses."""
        return float((self.basis.T @ hypothesis_products @ self.basis).trace())

    @property
    def greenhouse_geisser(self) -> float:
        """The epsilon of Greenhouse and Geisser: 1 under sphericity, and less otherwise."""
        return self.squares**2 / (self.size * float(np.sum(self.products**2)))

    @property
    def huynh_feldt(self) -> float:
        """The epsilon of Huynh and Feldt, with Lecoutre's correction. It may exceed 1."""
        effective_size = self.size * self.greenhouse_geisser
        above = (self.df + 1) * effective_size - 2
        return float(np.divide(above, self.size * (self.df - effective_size)))

    def f_test(self, squares: float, df: int, epsilon: float = 1.0) -> tuple[float, float]:
        """F and its p-value for a hypothesis with `df` degrees of freedom between subjects."""
        f_value = (squares / df) / (self.squares / self.df)
        shrunk_size = self.size * min(epsilon, 1.0)
        return f_value, float(f_tail(f_value, df * shrunk_size, self.df * shrunk_size))

    def mauchly(self) -> tuple[float, float]:
        """Mauchly's W, and its p-value from Box's expansion (Anderson, 2003, section 10.7)."""
        size, df = self.size, self.df
        if df < size:
            raise ModelError(f"there are too few subjects to test {size} contrasts for sphericity")
        log_w = np.linalg.slogdet(self.products)[1] - size * np.log(self.squares / size)
        rho = 1 - (2 * size**2 + size + 2) / (6 * size * df)
        # The published term has `size` throughout. R has the number of responses in one place.
        cubic = 2 * size**3 + 6 * size**2 + 3 * len(self.basis) + 2
        second_order = (size + 2) * (size - 1) * (size - 2) * cubic / (288 * (df * size * rho) ** 2)
        statistic, chisq_df = -df * rho * log_w, size * (size + 1) / 2 - 1
        first, second = chisq_tail(statistic, chisq_df), chisq_tail(statistic, chisq_df + 4)
        return float(np.exp(log_w)), float(first + second_order * (second - first))


def _only_testable_term(within: dict[str, Labelled]) -> Array:
    """The contrasts of the one term within subjects that has more than one."""
    testable = {label: term for label, term in within.items() if len(term.columns) > 1}
    if len(testable) > 1:
        raise ModelError(
            f"{listed(testable)} each have a test; `summary(Anova(fit))` gives them all"
        )
    return next(iter(testable.values()), within["(Intercept)"]).values


def mauchly_test(
    object: HasSeveralResponses, *, M: Any = None, X: Any = None, idata: Any = None
) -> HTest:
    """Test whether the covariance of repeated measures is spherical.

    Args:
        object: A fit of several responses from `lm`, or a fit from `aov` with `Error(subject/a)`.
        M, X: For several responses: test the contrasts that the formula `M` spans, and that are at
            right angles to the formula `X`. For repeated measures, write `X="~ 1"`.
        idata: The variables of those formulas, with a row for each response.

    Returns:
        The test. A small p-value calls for the corrections of `Anova`'s summary.

    Example:
        >>> fit = lm("cbind(Sepal.Length, Sepal.Width, Petal.Length) ~ Species", data("iris"))
        >>> round(mauchly_test(fit, X="~ 1").statistic, 4)
        0.9041
    """
    model = require(object, HasSeveralResponses, "mauchly_test")
    fit = model.multivariate_fit()
    if fit.within is None:
        contrasts = transformation(M, X, idata, len(fit.response_names))
    elif M is None and X is None and idata is None:
        contrasts = _only_testable_term(fit.within)
    else:
        raise ModelError("`Error()` already gives the design, so `M`, `X` and `idata` don't apply")
    if contrasts.shape[1] < 2:
        raise ModelError("with only two repeated measures, sphericity always holds")
    statistic, p_value = ContrastErrors.of(contrasts, fit.error_products, fit.df).mauchly()
    # R puts these words before each line of a long call.
    data_name = " ".join(f"SSD matrix from {line}" for line in call_lines(model.request))
    notes = [line for pair in transformation_lines(M, X) for line in (*pair, "")]
    method = "Mauchly's test of sphericity"
    return HTest(method, data_name, {"W": statistic}, p_value, method_notes=notes)
