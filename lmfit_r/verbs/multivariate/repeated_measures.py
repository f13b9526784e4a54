"""The univariate tests of repeated measures, and their corrections for lack of sphericity."""

from dataclasses import replace

import numpy as np
import pandas as pd

from lmfit_r.base.labelled import Labelled
from lmfit_r.listings.coefficient_table import anova_listing
from lmfit_r.listings.layout import Listing
from lmfit_r.listings.vectors import Style, matrix_listing
from lmfit_r.results.anova_table import F_VALUE, PR_F, SUM_SQ, AnovaTable, heading
from lmfit_r.results.pandas_types import Table, table
from lmfit_r.results.printable import Fields, Printed
from lmfit_r.verbs.multivariate.hypotheses import TermHypothesis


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
