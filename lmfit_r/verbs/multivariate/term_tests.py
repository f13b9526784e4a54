"""`Anova` of several responses: a multivariate test of each term."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.arguments import choose, several
from lmfit_r.base.errors import LmfitError
from lmfit_r.base.labelled import Labelled
from lmfit_r.core.several_responses import MultivariateFit
from lmfit_r.listings.layout import Listing
from lmfit_r.listings.vectors import Style
from lmfit_r.results.anova_table import AnovaTable
from lmfit_r.results.printable import Printed
from lmfit_r.verbs.multivariate.anova_summary import MultivariateSummary
from lmfit_r.verbs.multivariate.approximations import TESTS
from lmfit_r.verbs.multivariate.hypotheses import TEST_COLUMNS, term_hypotheses
from lmfit_r.verbs.multivariate.repeated_measures import RepeatedMeasures
from lmfit_r.verbs.multivariate.within import within_contrasts


class MultivariateTests(Printed):
    """What `Anova` returns for several responses. Its `summary` has all the other tests."""

    def __init__(
        self, fit: MultivariateFit, kind: str, test: str | None, idesign: str | None, idata: Any
    ) -> None:
        within = fit.within
        if (idesign is None) != (idata is None) or (idesign is not None and within is not None):
            raise LmfitError("give both `idata` and `idesign`, for a fit of several responses")
        if idesign is not None:
            within = within_contrasts(idesign, idata, fit.response_names)
        if not fit.design.terms.terms:
            kind = "III"  # As in car: there is only the intercept to test.
        self._fit = fit
        self._kind = kind
        self._test = choose("test_statistic", test or "Pillai", TESTS)
        self._is_repeated = within is not None
        self._hypotheses = term_hypotheses(fit, within, third=kind == "III")

    @property
    def _title(self) -> str:
        design = "Repeated Measures MANOVA" if self._is_repeated else "MANOVA"
        return f"Type {self._kind} {design} Tests:"

    def _table(self) -> AnovaTable:
        """The multivariate tests, which wait until wanted since they need more subjects."""
        rows = np.array([term.multivariate_test(self._test) for term in self._hypotheses])
        labels = [term.label for term in self._hypotheses]
        title = f"{self._title} {self._test} test statistic"
        return AnovaTable.of(Labelled(labels, TEST_COLUMNS, rows), ["", title])

    def tidy(self) -> pd.DataFrame:
        """A row for each term."""
        return self._table().tidy()

    def summary(
        self,
        test_statistic: str | Sequence[str] | None = None,
        univariate: bool | None = None,
        multivariate: bool | None = None,
    ) -> MultivariateSummary | RepeatedMeasures:
        """All four multivariate tests of each term, then the univariate ones of repeated measures.

        For a fit with `Error()`, or too few subjects, the default is the univariate tests alone.
        """
        if univariate is None:
            univariate = self._is_repeated
        if multivariate is None:
            is_testable = all(term.errors.df >= term.errors.size for term in self._hypotheses)
            is_usual = self._fit.within is None and is_testable
            multivariate = is_usual or not univariate or bool(test_statistic)
        if univariate and not self._is_repeated:
            raise LmfitError(
                "the univariate tests here are for repeated measures, which need `idata` and "
                "`idesign`. To test one response by itself, fit it alone and call `Anova`"
            )
        repeated = RepeatedMeasures(self._hypotheses, self._kind) if univariate else None
        if not multivariate:
            if repeated is None:
                raise LmfitError("with `multivariate=False`, this summary has no tests left")
            return repeated
        tests = [choose("test_statistic", test, TESTS) for test in several(test_statistic)]
        names = self._fit.response_names
        return MultivariateSummary(
            self._title,
            self._hypotheses,
            [test for test in TESTS if test in tests or not tests],
            Labelled(names, names, self._fit.error_products),
            self._is_repeated,
            repeated,
        )

    def _listing(self, style: Style) -> Listing:
        return self._table()._listing(style)
