"""What `Anova` tests of several responses: each term, on each set of contrasts among them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.labelled import Labelled
from lmfit_r.core.several_responses import MultivariateFit
from lmfit_r.results.anova_table import DF, PR_F, heading
from lmfit_r.verbs.multivariate.approximations import multivariate_columns
from lmfit_r.verbs.multivariate.sphericity import ContrastErrors

# The headings of what `TermHypothesis.multivariate_test` returns.
TEST_COLUMNS = (
    DF,
    heading("test stat", "test.stat"),
    heading("approx F", "statistic"),
    heading("num Df", "num.df"),
    heading("den Df", "den.df"),
    PR_F,
)
_INTERCEPT = "(Intercept)"
_RANK_TOLERANCE = 1e-7


@dataclass(frozen=True, eq=False)
class TermHypothesis:
    """That a term between subjects has no effect on some contrasts of the responses."""

    label: str
    products: Array
    df: int
    contrasts: Labelled  # A row for each response, and a column for each contrast.
    errors: ContrastErrors

    @property
    def contrast_products(self) -> Labelled:
        """The sums of squares and products for the hypothesis, of the contrasts."""
        names, contrasts = self.contrasts.columns, self.contrasts.values
        return Labelled(names, names, contrasts.T @ self.products @ contrasts)

    def multivariate_test(self, test: str) -> list[float]:
        """The degrees of freedom, the statistic, and its F approximation with a p-value."""
        errors = self.errors
        hypothesis = (errors.basis.T @ self.products @ errors.basis, self.df)
        columns = multivariate_columns(
            test, [hypothesis], errors.products, errors.df, _RANK_TOLERANCE
        )
        return [self.df, *(column[0] for column in columns.values())]

    def univariate_test(self, epsilon: float = 1.0) -> tuple[float, float]:
        """F and its p-value, with the degrees of freedom shrunk by `epsilon`."""
        return self.errors.f_test(self.errors.squares_of(self.products), self.df, epsilon)


def _between_terms(
    fit: MultivariateFit, third: bool, with_intercept: bool
) -> Iterator[tuple[str, Array, int]]:
    """Each term's label, products and degrees of freedom. Type II leaves out the terms above it."""
    terms, assign = fit.design.terms, fit.design.assign
    numbered = dict(enumerate(terms.terms, 1))
    if with_intercept and terms.intercept:
        numbered = {0: ()} | numbered
    for number, term in numbered.items():
        above = [at for at, other in numbered.items() if not third and set(term) < set(other)]
        set_aside, columns = np.isin(assign, above), assign == number
        products = fit.hypothesis_products(columns | set_aside) - fit.hypothesis_products(set_aside)
        yield ":".join(term) or _INTERCEPT, products, int(columns.sum())


def term_hypotheses(
    fit: MultivariateFit, within: dict[str, Labelled] | None, third: bool
) -> list[TermHypothesis]:
    """Every term between subjects, crossed with every term within them."""
    with_intercept = third or within is not None
    between = list(_between_terms(fit, third, with_intercept))
    if within is None:
        names = fit.response_names
        within = {_INTERCEPT: Labelled(names, names, np.eye(len(names)))}
    hypotheses = []
    for within_label, contrasts in within.items():
        errors = ContrastErrors.of(contrasts.values, fit.error_products, fit.df)
        for between_label, products, df in between:
            parts = [label for label in (between_label, within_label) if label != _INTERCEPT]
            label = ":".join(parts) or _INTERCEPT
            hypotheses.append(TermHypothesis(label, products, df, contrasts, errors))
    return hypotheses
