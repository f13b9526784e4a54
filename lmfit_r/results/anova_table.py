"""Tables that print as R's `anova` objects do."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar, Self

import pandas as pd

from lmfit_r.base.labelled import Labelled
from lmfit_r.listings.coefficient_table import anova_listing
from lmfit_r.results.pandas_types import Printer, Table, table


class _Heading(str):
    tidy: str


def heading(text: str, tidy: str) -> str:
    """A column's printed heading, which carries the name that `tidy` gives the column."""
    result = _Heading(text)
    result.tidy = tidy
    return result


DF = heading("Df", "df")
RES_DF = heading("Res.Df", "df.residual")
RESID_DF = heading("Resid. Df", "df.residual")
SUM_SQ = heading("Sum Sq", "sumsq")
SUM_OF_SQ = heading("Sum of Sq", "sumsq")
MEAN_SQ = heading("Mean Sq", "meansq")
RSS = heading("RSS", "rss")
DEVIANCE = heading("Deviance", "deviance")
RESID_DEV = heading("Resid. Dev", "residual.deviance")
F_RATIO = heading("F", "statistic")
F_VALUE = heading("F value", "statistic")
F_VALUES = heading("F values", "statistic")
CHISQ = heading("Chisq", "statistic")
LR_CHISQ = heading("LR Chisq", "statistic")
PR_F = heading("Pr(>F)", "p.value")
PR_CHI = heading("Pr(>Chi)", "p.value")
PR_CHISQ = heading("Pr(>Chisq)", "p.value")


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
        result._tidy_names = {
            str(column): column.tidy for column in source.columns if isinstance(column, _Heading)
        }
        return result

    def _keeps_format(self, derived: pd.DataFrame, method: str | None) -> bool:
        """As in R, a choice of rows is still an anova table."""
        if not derived.columns.equals(self.columns):
            return False
        return super()._keeps_format(derived, method) or self._includes(derived)

    def tidy(
        self, conf_int: bool = False, conf_level: float = 0.95, exponentiate: bool = False
    ) -> pd.DataFrame:
        """A row for each term or model."""
        rows = super().tidy().rename(columns=self._tidy_names)
        return rows.assign(term=[self._terms.get(row, row) for row in self.index])
