"""`Anova` of several responses: multivariate tests, and those of repeated measures."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.arguments import choose
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import LmfitError
from lmfit_r.base.labelled import Labelled
from lmfit_r.core.several_responses import MultivariateFit
from lmfit_r.listings.coefficient_table import anova_listing
from lmfit_r.listings.layout import Listing
from lmfit_r.listings.vectors import Style, matrix_listing
from lmfit_r.results.anova_table import DF, F_VALUE, PR_F, SUM_SQ, AnovaTable, heading
from lmfit_r.results.pandas_types import Table, table
from lmfit_r.results.printable import Fields, Printed
from lmfit_r.verbs.multivariate.approximations import TESTS, multivariate_columns
from lmfit_r.verbs.multivariate.sphericity import ContrastErrors
from lmfit_r.verbs.multivariate.within import within_contrasts

_INTERCEPT = "(Intercept)"
_RANK_TOLERANCE = 1e-7


@dataclass(frozen=True, eq=False)
class TermHypothesis:
    """That a term between subjects has no effect on some contrasts of the responses."""

    label: str
    products: Array
    df: int
    errors: ContrastErrors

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


def _hypotheses(
    fit: MultivariateFit, within: dict[str, Array] | None, third: bool
) -> list[TermHypothesis]:
    """Every term between subjects, crossed with every term within them."""
    with_intercept = third or within is not None
    between = list(_between_terms(fit, third, with_intercept))
    hypotheses = []
    for within_label, contrasts in (
        within or {_INTERCEPT: np.eye(len(fit.response_names))}
    ).items():
        errors = ContrastErrors.of(contrasts, fit.error_products, fit.df)
        for between_label, products, df in between:
            parts = [label for label in (between_label, within_label) if label != _INTERCEPT]
            hypotheses.append(TermHypothesis(":".join(parts) or _INTERCEPT, products, df, errors))
    return hypotheses


class RepeatedMeasures(Printed, Fields):
    """The univariate tests of repeated measures, with the corrections for lack of sphericity."""

    _fields = ("univariate_tests", "sphericity_tests", "pval_adjustments")

    def __init__(self, hypotheses: list[TermHypothesis], kind: str) -> None:
        self._hypotheses = hypotheses
        self._kind = kind
        # With one contrast, or fewer subjects than contrasts, there is nothing to correct or test.
        self._corrected = [term for term in hypotheses if term.errors.size > 1]
        self._tested = [term for term in self._corrected if term.errors.df >= term.errors.size]

    def _univariate(self) -> Labelled:
        rows = []
        for term in self._hypotheses:
            errors = term.errors
            hypothesis = [errors.squares_of(term.products), term.df * errors.size]
            rows.append(
                [*hypothesis, errors.squares, errors.df * errors.size, *term.univariate_test()]
            )
        columns = [SUM_SQ, heading("num Df", "num.df"), heading("Error SS", "error.ss")]
        columns += [heading("den Df", "den.df"), F_VALUE, PR_F]
        return Labelled([term.label for term in self._hypotheses], columns, np.array(rows))

    def _mauchly(self) -> Labelled:
        rows = np.reshape([term.errors.mauchly() for term in self._tested], (-1, 2))
        return Labelled([term.label for term in self._tested], ["Test statistic", "p-value"], rows)

    def _corrections(self) -> Labelled:
        rows = []
        for term in self._corrected:
            first, second = term.errors.greenhouse_geisser, term.errors.huynh_feldt
            rows.append(
                [first, term.univariate_test(first)[1], second, term.univariate_test(second)[1]]
            )
        columns = ["GG eps", "Pr(>F[GG])", "HF eps", "Pr(>F[HF])"]
        return Labelled(
            [term.label for term in self._corrected], columns, np.reshape(rows, (-1, 4))
        )

    @property
    def univariate_tests(self) -> AnovaTable:
        """The F tests that assume sphericity."""
        return AnovaTable.of(self._univariate())

    @property
    def sphericity_tests(self) -> Table:
        """Mauchly's test for each term with more than one contrast."""
        return table(self._mauchly())

    @property
    def pval_adjustments(self) -> Table:
        """The epsilons of Greenhouse and Geisser and of Huynh and Feldt, with their p-values."""
        return table(self._corrections())

    def tidy(self) -> pd.DataFrame:
        """A row for each term, with its corrected p-values where it has any."""
        names = ["gg.epsilon", "gg.p.value", "hf.epsilon", "hf.p.value"]
        corrections = pd.DataFrame(self.pval_adjustments).set_axis(names, axis=1)
        return self.univariate_tests.tidy().join(corrections, on="term")

    def _listing(self, style: Style) -> Listing:
        title = f"Univariate Type {self._kind} Repeated-Measures ANOVA Assuming Sphericity"
        listing = anova_listing(self._univariate(), style, ["", title, ""])
        if self._tested:
            listing += anova_listing(
                self._mauchly(), style, ["", "", "Mauchly Tests for Sphericity", ""]
            )
        if self._corrected:
            listing += self._corrections_listing(style)
        return listing

    def _corrections_listing(self, style: Style) -> Listing:
        """As car prints them: the first correction with stars, and the second as a plain matrix."""
        corrections = self._corrections()
        rows, columns, values = corrections.rows, corrections.columns, corrections.values
        title = ["Greenhouse-Geisser and Huynh-Feldt Corrections", " for Departure from Sphericity"]
        first = anova_listing(
            Labelled(rows, columns[:2], values[:, :2]), style, ["", "", *title, ""]
        )
        (second,) = matrix_listing(rows, columns[2:], values[:, 2:], style)
        return [*first, replace(second, head=[""])]


class MultivariateTests(Printed):
    """What `Anova` returns for several responses. Its `summary` has the univariate tests."""

    def __init__(
        self, fit: MultivariateFit, kind: str, test: str | None, idesign: str | None, idata: Any
    ) -> None:
        within = fit.within
        if (idesign is None) != (idata is None) or (idesign is not None and within is not None):
            raise LmfitError("give both `idata` and `idesign`, for a fit of several responses")
        if idesign is not None:
            within = within_contrasts(idesign, idata, len(fit.response_names))
        if not fit.design.terms.terms:
            kind = "III"  # As in car: there is only the intercept to test.
        self._kind = kind
        self._test = choose("test_statistic", test or "Pillai", TESTS)
        self._is_repeated = within is not None
        self._hypotheses = _hypotheses(fit, within, third=kind == "III")

    def _table(self) -> AnovaTable:
        """The multivariate tests, which wait until wanted since they need more subjects."""
        rows = np.array([term.multivariate_test(self._test) for term in self._hypotheses])
        columns = [DF, heading("test stat", "test.stat"), heading("approx F", "statistic")]
        columns += [heading("num Df", "num.df"), heading("den Df", "den.df"), PR_F]
        design = "Repeated Measures MANOVA" if self._is_repeated else "MANOVA"
        title = f"Type {self._kind} {design} Tests: {self._test} test statistic"
        labels = [term.label for term in self._hypotheses]
        return AnovaTable.of(Labelled(labels, columns, rows), ["", title])

    def tidy(self) -> pd.DataFrame:
        """A row for each term."""
        return self._table().tidy()

    def summary(self, multivariate: bool = False) -> RepeatedMeasures:
        """The univariate tests of repeated measures, with Mauchly's test and the corrections."""
        if multivariate or not self._is_repeated:
            raise LmfitError(
                "this summary has only the univariate tests of repeated measures. For each of the "
                'multivariate tests, write `Anova(fit, test_statistic="Wilks")` and so on'
            )
        return RepeatedMeasures(self._hypotheses, self._kind)

    def _listing(self, style: Style) -> Listing:
        return self._table()._listing(style)
