"""`aov`: a linear model that prints as an analysis of variance."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Self, cast, overload

import pandas as pd

from lmfit_r.core.abilities import Model, require
from lmfit_r.core.call import new_request
from lmfit_r.core.caller import Caller
from lmfit_r.core.decomposition import Decomposition, Split
from lmfit_r.core.headings import call_lines, deleted_rows
from lmfit_r.core.least_squares_fit import LeastSquares
from lmfit_r.core.partitioned import partitioned_kind
from lmfit_r.design.request import Request
from lmfit_r.language.deparse import deparse
from lmfit_r.language.parse import parse_formula
from lmfit_r.language.scope import Scope
from lmfit_r.listings.layout import Listing
from lmfit_r.listings.vectors import Style
from lmfit_r.models.fit import REGRESSION_FIELDS, Fit
from lmfit_r.models.multivariate import Maov, Mlm
from lmfit_r.models.strata import AovList, without_error
from lmfit_r.models.variance import terms_section, variance_summary
from lmfit_r.results.anova_table import AnovaTable
from lmfit_r.results.named_results import NamedResults
from lmfit_r.values.dask_rows import PartitionedTable, needs_rows
from lmfit_r.verbs.tidy import glance


class Aov(Fit, LeastSquares):
    """What `aov` returns."""

    kind = "aov"
    shows_aliased = False
    _fields = REGRESSION_FIELDS

    @classmethod
    def from_request(cls, request: Request, scope: Scope, strict: bool = True) -> Self:
        if isinstance(request.data, PartitionedTable):
            return partitioned_kind(cls).from_request(request, scope, strict)
        return Maov.or_single(cls, request, scope, strict)

    def _listing(self, style: Style) -> Listing:
        head = ["Call:", *call_lines(self.request, "   ")]
        notes = deleted_rows(self.frame.rows, "{}")
        return [terms_section([Decomposition.of(self)], style, head, notes)]

    def summary(  # type: ignore[override]
        self,
        correlation: bool = False,
        *,
        intercept: bool = False,
        split: Split | None = None,
        expand_split: bool = True,
    ) -> AnovaTable:
        """The analysis of variance. The arguments are those of `summary_aov`."""
        return summary_aov(self, intercept, split, expand_split)

    def tidy(  # type: ignore[override]
        self, conf_int: bool = False, conf_level: float = 0.95, exponentiate: bool = False
    ) -> pd.DataFrame:
        """A row for each term."""
        return self.summary().tidy()

    def glance(self) -> pd.DataFrame:
        """One row of statistics for the whole fit."""
        return glance(self)[["logLik", "AIC", "BIC", "deviance", "nobs", "r.squared"]]


def aov(
    formula: str | LeastSquares,
    data: Any = None,
    *,
    subset: Any = None,
    weights: Any = None,
    na_action: str | None = None,
    contrasts: Mapping[str, Any] | None = None,
    offset: Any = None,
    tol: float | None = None,
    env: Mapping[str, Any] | None = None,
) -> Aov:
    """Fit an analysis of variance.

    This is the model that `lm` fits, but its `summary` has an F test of each term, and not a t test
    of each coefficient. Each term is tested after those before it, so use `Anova` if the cells are
    unequal. Groups that are coded by numbers need `factor`.

    Args:
        formula: The model, such as `"y ~ a * b"`, or `"y ~ a + Error(block)"` for blocks or
            repeated measures. It may also be a fit from `lm`.
        data, subset, weights, na_action, contrasts, offset, tol, env: As in `lm`.

    Returns:
        The fit: an `AovList` if the formula adds `Error(...)`, and a `Maov` for several responses.

    Example:
        >>> print(summary(aov("weight ~ group", data("PlantGrowth"))), signif_stars=False)
                    Df Sum Sq Mean Sq F value Pr(>F)
        group        2  3.766  1.8832   4.846 0.0159
        Residuals   27 10.492  0.3886
    """
    caller = Caller(aov)
    given = {"subset": subset, "weights": weights, "na_action": na_action}
    given |= {"contrasts": contrasts, "offset": offset, "tol": tol, "env": env}
    if isinstance(formula, Model):
        return Aov.renamed(formula, [data, *given.values()], caller)
    written = parse_formula(formula)
    treatments, error = without_error(written) if "Error" in formula else (written, None)
    if error is None:
        return Aov.from_request(*new_request("aov", formula, data, given, caller))
    request, scope = new_request("aov", deparse(treatments), data, given, caller)
    if isinstance(request.data, PartitionedTable):
        needs_rows("an `Error()` term")
    request = replace(request, words=request.words | {"formula": written})
    return cast(Aov, AovList(request, scope, error))  # A type checker can't read the formula.


@overload
def summary_aov(
    object: LeastSquares,
    intercept: bool = False,
    split: Split | None = None,
    expand_split: bool = True,
) -> AnovaTable: ...
@overload
def summary_aov(
    object: Mlm, intercept: bool = False, split: Split | None = None, expand_split: bool = True
) -> NamedResults[AnovaTable]: ...
def summary_aov(
    object: LeastSquares | Mlm,
    intercept: bool = False,
    split: Split | None = None,
    expand_split: bool = True,
) -> AnovaTable | NamedResults[AnovaTable]:
    """The analysis of variance of a fit from `lm` or `aov`, or of each response of a `manova`.

    Args:
        object: A fit.
        intercept: Show the intercept's row.
        split: Parts of terms to test, by their contrasts' numbers: {"dose": {"L": 1, "Q": 2}}.
        expand_split: Split the interactions of those terms too.

    Returns:
        The table, or one for each response.

    Example:
        >>> print(summary_aov(lm("weight ~ group", data("PlantGrowth"))), signif_stars=False)
                    Df Sum Sq Mean Sq F value Pr(>F)
        group        2  3.766  1.8832   4.846 0.0159
        Residuals   27 10.492  0.3886
    """
    if isinstance(object, Mlm):
        return object.variance_tables(intercept, split, expand_split)
    model = require(object, LeastSquares, "summary_aov")
    notes = deleted_rows(model.frame.rows, "{}")
    return variance_summary(Decomposition.of(model), intercept, split, expand_split, notes)
