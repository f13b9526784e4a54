"""The summary of `Anova` for several responses, as the car package prints it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from lmfit_r.base.errors import LmfitError
from lmfit_r.base.labelled import Labelled
from lmfit_r.listings.coefficient_table import anova_listing
from lmfit_r.listings.layout import Listing, Section
from lmfit_r.listings.vectors import Style, matrix_listing
from lmfit_r.results.anova_table import AnovaTable
from lmfit_r.results.pandas_types import Table, table
from lmfit_r.results.printable import Fields, Printed
from lmfit_r.verbs.multivariate.hypotheses import TEST_COLUMNS, TermHypothesis
from lmfit_r.verbs.multivariate.repeated_measures import RepeatedMeasures

_RULE = "-" * 42


def _matrix_section(title: str, matrix: Labelled, style: Style) -> Section:
    (section,) = matrix_listing(matrix.rows, matrix.columns, matrix.values, style)
    return replace(section, head=["", title])


class MultivariateSummary(Printed, Fields):
    """Each term's products and multivariate tests, and any tests of repeated measures."""

    _fields = (
        "multivariate_tests", "univariate_tests", "sphericity_tests", "pval_adjustments", "SSPE",
    )  # fmt: skip

    def __init__(
        self,
        title: str,
        hypotheses: list[TermHypothesis],
        tests: Sequence[str],
        error_products: Labelled,
        is_repeated: bool,
        univariate: RepeatedMeasures | None,
    ) -> None:
        self._title = title
        self._hypotheses = hypotheses
        self._tests = tests
        self._error_products = error_products
        self._is_repeated = is_repeated
        self._univariate = univariate

    def _tests_of(self, term: TermHypothesis) -> Labelled:
        rows = np.array([term.multivariate_test(test) for test in self._tests])
        return Labelled(self._tests, TEST_COLUMNS, rows)

    @property
    def multivariate_tests(self) -> dict[str, AnovaTable]:
        """For each term, a table with a row for each test."""
        return {term.label: AnovaTable.of(self._tests_of(term)) for term in self._hypotheses}

    @property
    def SSPE(self) -> Table:
        """The residual sums of squares and products of the responses."""
        return table(self._error_products)

    def _repeated_measures(self) -> RepeatedMeasures:
        if self._univariate is None:
            raise LmfitError("this summary has no univariate tests of repeated measures")
        return self._univariate

    @property
    def univariate_tests(self) -> AnovaTable:
        """The F tests that assume sphericity."""
        return self._repeated_measures().univariate_tests

    @property
    def sphericity_tests(self) -> Table:
        """Mauchly's test for each term with more than one contrast."""
        return self._repeated_measures().sphericity_tests

    @property
    def pval_adjustments(self) -> Table:
        """The epsilons of Greenhouse and Geisser and of Huynh and Feldt, with their p-values."""
        return self._repeated_measures().pval_adjustments

    def tidy(self) -> pd.DataFrame:
        """A row for each multivariate test of each term."""
        tables = {
            label: tests.tidy().rename(columns={"term": "test"})
            for label, tests in self.multivariate_tests.items()
        }
        return pd.concat(tables, names=["term"]).reset_index("term").reset_index(drop=True)

    def _term_listing(self, term: TermHypothesis, style: Style) -> Listing:
        matrices = {"Sum of squares and products for the hypothesis:": term.contrast_products}
        if self._is_repeated:
            matrices = {" Response transformation matrix:": term.contrasts} | matrices
        listing = []
        for title, matrix in matrices.items():
            section = _matrix_section(title, matrix, style)
            listing.append(replace(section, caption=f"{title.strip()} {term.label}"))
        term_heading = ["", _RULE, " ", f"Term: {term.label} "]
        listing[0] = replace(listing[0], head=[*term_heading, *listing[0].head])

        tests = self._tests_of(term)
        title = f"Multivariate Tests: {term.label}"
        if len(self._tests) == 1:
            # R labels the row of a lone test with the term.
            tests, title = replace(tests, rows=[term.label]), f"Multivariate Test: {term.label}"
        return listing + anova_listing(tests, style, ["", title], fewer=0)

    def _listing(self, style: Style) -> Listing:
        listing = [Section(["", self._title])]
        if not self._is_repeated:
            title = "Sum of squares and products for error:"
            listing.append(_matrix_section(title, self._error_products, style))
        for term in self._hypotheses:
            listing += self._term_listing(term, style)
        if self._univariate is not None:
            listing += self._univariate._listing(style)
        return listing
