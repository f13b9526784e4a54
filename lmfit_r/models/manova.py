"""`manova`: the multivariate analysis of variance."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from lmfit_r.base.errors import FormulaError, LmfitError
from lmfit_r.base.labelled import Labelled
from lmfit_r.core.abilities import Model, require
from lmfit_r.core.call import new_request
from lmfit_r.core.caller import Caller
from lmfit_r.design.request import Request, prepare
from lmfit_r.design.response import has_several_responses
from lmfit_r.language.scope import Scope
from lmfit_r.models.aov import Aov
from lmfit_r.models.multivariate import Maov, Mlm
from lmfit_r.results.anova_table import AnovaTable
from lmfit_r.results.pandas_types import Table, table
from lmfit_r.verbs.multivariate.approximations import multivariate_columns


class ManovaTable(AnovaTable):
    """The summary of a `manova`."""

    @property
    def stats(self) -> Table:
        """The same numbers as a plain matrix."""
        return table(Labelled(self.index, list(self.columns), self.to_numpy()))


class Manova(Maov):
    """What `manova` returns."""

    kind = "manova"

    @classmethod
    def from_request(cls, request: Request, scope: Scope, strict: bool = True) -> "Manova":
        frame, design = prepare(request, scope, strict)
        if not has_several_responses(request, frame):
            raise FormulaError("`manova` needs several responses, as in `cbind(y1, y2) ~ group`")
        return cls(request, frame, design, Aov)

    def _shown_request(self) -> Request:
        # R echoes this call as it was written, and nobody names the formula.
        words = {
            "" if name == "formula" else name: node for name, node in self.request.words.items()
        }
        return replace(self.request, words=words)

    def summary(  # type: ignore[override]
        self, test: str = "Pillai", intercept: bool = False, tol: float = 1e-7
    ) -> ManovaTable:
        """A test of each term: "Pillai", "Wilks", "Hotelling-Lawley" or "Roy"."""
        test_columns = partial(
            multivariate_columns, test, errors=self._products, df=self.df_residual, tol=tol
        )
        return ManovaTable.of(self._term_tests(intercept, test_columns))

    def tidy(self, test: str = "Pillai") -> pd.DataFrame:  # type: ignore[override]
        """A row for each term."""
        return self.summary(test).tidy()


def manova(
    formula: str | Mlm,
    data: Any = None,
    *,
    subset: Any = None,
    weights: Any = None,
    na_action: str | None = None,
    contrasts: Mapping[str, Any] | None = None,
    env: Mapping[str, Any] | None = None,
) -> Manova:
    """Fit several responses, for a `summary` that tests each term on all of them at once.

    Args:
        formula: R's formula, with `cbind(...)` or a matrix on the left; or such a fit from `lm`.
        data: A table or a dict of columns, as in `lm`.
        subset: The rows to use: an R condition in a string, or a mask.
        weights: An R expression in a string, or a vector.
        na_action: "na.omit" (the default), "na.exclude" or "na.fail".
        contrasts: For each factor, a name such as "contr.sum", or a matrix.
        env: Your own functions, and any values, for the formula to use.

    Returns:
        The fit. Its `summary` takes `test`: "Pillai", "Wilks", "Hotelling-Lawley" or "Roy".

    Example:
        >>> summary(manova("cbind(mpg, hp) ~ 0 + qsec", data("mtcars")), test="Wilks").shape
        (2, 6)
    """
    caller = Caller(manova)
    given = {"subset": subset, "weights": weights, "na_action": na_action}
    given |= {"contrasts": contrasts, "env": env}
    if isinstance(formula, Model):
        fit = require(formula, Mlm, "manova")
        if any(argument is not None for argument in (data, *given.values())):
            raise LmfitError("`manova(fit)` takes no other argument; change it with `update`")
        return Manova(replace(fit.request, function="manova"), fit.frame, fit.design, Aov)
    return Manova.from_request(*new_request("manova", formula, data, given, caller))
