"""`coeftest` and `coefci`: Wald tests of single coefficients, with any covariance."""

from collections.abc import Sequence
from functools import partial
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from lmfit_r.base.arguments import check_level
from lmfit_r.base.arrays import Array
from lmfit_r.classical.alternatives import side_of
from lmfit_r.core.abilities import HasEstimates, require
from lmfit_r.core.estimates import Pointwise
from lmfit_r.listings.coefficient_table import coeftest_listing
from lmfit_r.results.pandas_types import Table, table
from lmfit_r.verbs.comparison import row_count
from lmfit_r.verbs.intervals import interval_table
from lmfit_r.verbs.robust.given import estimates_with, note_covariance_in_exports
from lmfit_r.verbs.tidy import tidy_coefficients


def wald_estimates(
    model: HasEstimates, vcov: Any, df: float | None = None, **keywords: Any
) -> tuple[Sequence[str], Pointwise]:
    """The coefficients and degrees of freedom that the lmtest package would test."""
    if df is None:
        df = model.wald_df
    if not df > 0:  # lmtest reads this as a request for z tests.
        df = np.inf
    estimates = estimates_with(model, vcov, **keywords)
    # lmtest matches coefficients to the covariance by name, and a robust one omits the aliased.
    shows_aliased = vcov is None and model.shows_aliased
    names, values = estimates.shown(estimates.values, shows_aliased)
    _, std_errors = estimates.shown(estimates.pointwise().std_errors, shows_aliased)
    count = len(names) - len(model.cut_points)
    return names[:count], Pointwise(values[:count], std_errors[:count], df)


class CoefTest(Table):
    """What `coeftest` returns: a coefficient table, which has `confint` and `tidy`."""

    _metadata: ClassVar[list[str]] = [*Table._metadata, "_df", "_nobs"]
    _df: float
    _nobs: int | None

    def _limits(self, level: float) -> Array:
        check_level(level)
        estimates, std_errors = self.to_numpy()[:, :2].T
        return Pointwise(estimates, std_errors, self._df).limits(level)

    def confint(self, parm: Any = None, level: float = 0.95) -> Table:
        """The intervals that go with the tests."""
        return interval_table(self.index.tolist(), self._limits(level), parm, level)

    def tidy(
        self, conf_int: bool = False, conf_level: float = 0.95, exponentiate: bool = False
    ) -> pd.DataFrame:
        """A row for each coefficient."""
        limits = self._limits(conf_level) if conf_int else None
        return tidy_coefficients(self.index, self.to_numpy(), limits, exponentiate)

    def nobs(self) -> int | None:
        """The number of rows of the fit."""
        return self._nobs

    def get_df_residual(self) -> float | None:
        """The degrees of freedom of the t tests; None for z tests."""
        return None if self._df == np.inf else self._df


def coeftest(
    x: HasEstimates,
    vcov: Any = None,
    df: float | None = None,
    *,
    alternative: str = "two.sided",
    **keywords: Any,
) -> CoefTest:
    """The table of coefficients and their tests, usually with robust standard errors.

    A linear model gets t tests, and a glm gets z tests.

    Args:
        x: A fit.
        vcov: A covariance matrix, or a function such as `vcovHC`, which gets any other keywords.
        df: The degrees of freedom; infinity gives z tests.
        alternative: "two.sided", or "greater" or "less" for one-sided tests.
        keywords: For the function `vcov`.

    Returns:
        The coefficient table, which has `confint` and `tidy`.

    Example:
        >>> fit = lm("dist ~ speed", data("cars"))
        >>> print(coeftest(fit, vcovHC), signif_stars=False)
        t test of coefficients:
                     Estimate Std. Error t value  Pr(>|t|)
        (Intercept) -17.57909    5.93180 -2.9635  0.004722
        speed         3.93241    0.42754  9.1978 3.636e-12
    """
    require(x, HasEstimates, "coeftest")
    side = side_of(alternative)
    names, estimates = wald_estimates(x, vcov, df, **keywords)
    printer = partial(coeftest_listing, normal=estimates.is_normal)
    result = table(estimates.tests(names, side), printer, CoefTest)
    result._df = float(estimates.df)
    result._nobs = row_count(x)
    note_covariance_in_exports(result, vcov)
    return result


def coefci(
    x: HasEstimates,
    parm: Any = None,
    level: float = 0.95,
    vcov: Any = None,
    df: float | None = None,
    **keywords: Any,
) -> Table:
    """The confidence intervals that go with `coeftest`.

    Args:
        x: A fit.
        parm, level: As in `confint`.
        vcov, df, keywords: As in `coeftest`.

    Returns:
        A table of lower and upper limits.

    Example:
        >>> fit = lm("dist ~ speed", data("cars"))
        >>> coefci(fit, vcov=vcovHC)
                         2.5 %    97.5 %
        (Intercept) -29.505785 -5.652405
        speed         3.072788  4.792030
    """
    require(x, HasEstimates, "coefci")
    check_level(level)
    names, estimates = wald_estimates(x, vcov, df, **keywords)
    result = interval_table(names, estimates.limits(level), parm, level)
    note_covariance_in_exports(result, vcov)
    return result
