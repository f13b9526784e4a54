"""The columns of `anova` for several responses, on any contrasts of them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from lmfit_r.base.arguments import choose
from lmfit_r.base.arrays import Array
from lmfit_r.base.numbers import NA, format_numbers
from lmfit_r.results.anova_table import F_RATIO, PR_F, heading
from lmfit_r.verbs.multivariate.approximations import TESTS, multivariate_columns
from lmfit_r.verbs.multivariate.sphericity import ContrastErrors
from lmfit_r.verbs.multivariate.within import transformation, transformation_lines

_SPHERICAL_COLUMNS = (
    F_RATIO,
    heading("num Df", "num.df"),
    heading("den Df", "den.df"),
    PR_F,
    heading("G-G Pr", "gg.p.value"),
    heading("H-F Pr", "hf.p.value"),
)


class ContrastTest:
    """One of R's five tests, of the contrasts that `M` and `X` choose, against given errors."""

    def __init__(
        self, test: str | None, error_products: Array, df: int, M: Any, X: Any, idata: Any
    ) -> None:
        self.test = choose("test", test or "Pillai", (*TESTS, "Spherical"))
        self.contrasts = transformation(M, X, idata, len(error_products))
        self.errors = ContrastErrors.of(self.contrasts, error_products, df)
        self._described = transformation_lines(M, X)

    def heading_lines(self) -> list[str]:
        """What R says of the contrasts, and of the epsilons of a spherical test."""
        lines = [line for pair in self._described for line in ("", *pair, "")]
        if self.test == "Spherical":
            first, second = format_numbers(
                [self.errors.greenhouse_geisser, self.errors.huynh_feldt], 4
            )
            lines += [
                f"Greenhouse-Geisser epsilon: {first}",
                f"Huynh-Feldt epsilon:        {second}",
                "",
            ]
        return lines

    def generalized_variance(self, error_products: Array, df: int) -> float:
        """The geometric mean of the eigenvalues of the contrasts' residual covariance."""
        products = self.contrasts.T @ error_products @ self.contrasts
        return float(np.exp(np.linalg.slogdet(products)[1] / len(products)) / df)

    def columns(self, hypotheses: Sequence[tuple[Array, int] | None]) -> dict[str, Array]:
        """The test of each matrix of products, with its degrees of freedom. None gives NA."""
        errors, basis = self.errors, self.errors.basis
        if self.test == "Spherical":
            rows = [
                self._spherical_row(*term) if term and term[1] else [NA] * 6 for term in hypotheses
            ]
            return dict(zip(_SPHERICAL_COLUMNS, np.transpose(rows)))
        turned = [term and (basis.T @ term[0] @ basis, term[1]) for term in hypotheses]
        return multivariate_columns(self.test, turned, errors.products, errors.df, 1e-7)

    def _spherical_row(self, products: Array, df: int) -> list[float]:
        errors = self.errors
        squares = errors.squares_of(products)
        epsilons = (1.0, errors.greenhouse_geisser, errors.huynh_feldt)
        tests = [errors.f_test(squares, df, epsilon) for epsilon in epsilons]
        return [tests[0][0], df * errors.size, errors.df * errors.size, *(p for _, p in tests)]
