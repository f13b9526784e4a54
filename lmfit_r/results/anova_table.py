"""Tables that print as R's `anova` objects do."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar, Self

import pandas as pd

from lmfit_r.base.labelled import Labelled
from lmfit_r.listings.coefficients import anova_listing
from lmfit_r.results.pandas_types import Printer, Table, table


class _Heading(str):
    tidy: str


def heading(text: str, tidy: str) -> str:
    """A column's printed heading, which carries the name that `tidy` gives the column."""
    result = _Heading(text)
    result.tidy = tidy
    return result


DF = heading("Df", "df")
RES_DF, RESID_DF = heading("Res.Df", "df.residual"), heading("Resid. Df", "df.residual")
SUM_SQ, SUM_OF_SQ = heading("Sum Sq", "sumsq"), heading("Sum of Sq", "sumsq")
MEAN_SQ, RSS = heading("Mean Sq", "meansq"), heading("RSS", "rss")
DEVIANCE, RESID_DEV = heading("Deviance", "deviance"), heading("Resid. Dev", "residual.deviance")
F_RATIO, F_VALUE, F_VALUES, CHISQ, LR_CHISQ = (
    heading(text, "statistic") for text in ("F", "F value", "F values", "Chisq", "LR Chisq")
)
PR_F, PR_CHI, PR_CHISQ = (heading(f"Pr(>{name})", "p.value") for name in ("F", "Chi", "Chisq"))


class AnovaTable(Table):
    """A table of tests, with a row for each term or model."""

    _metadata: ClassVar[list[str]] = [*Table._metadata, "_tidy_names", "_terms"]
    _tidy_names: Mapping[str, str] = {}
    _terms: Mapping[Any, str] = {}  # What a row stands for, where its label doesn't say.

    @classmethod
    def of(
        cls, source: Labelled, above: Sequence[str] = (), printer: Printer | None = None
    ) -> Self:
        """A table under the lines of `above`, or with a printer of its own."""
        plain = replace(source, columns=[str(column) for column in source.columns])
        result = table(plain, printer or partial(anova_listing, heading=above), cls)
        result._tidy_names = {str(c): c.tidy for c in source.columns if isinstance(c, _Heading)}
        return result

    def _lends_look(self, derived: pd.DataFrame, method: str | None) -> bool:
        """As in R, a choice of rows is still an anova table."""
        return derived.columns.equals(self.columns) and (
            super()._lends_look(derived, method) or self._includes(derived)
        )

    def tidy(
        self, conf_int: bool = False, conf_level: float = 0.95, exponentiate: bool = False
    ) -> pd.DataFrame:
        """A row for each term or model."""
        rows = super().tidy().rename(columns=self._tidy_names)
        return rows.assign(term=[self._terms.get(row, row) for row in self.index])
