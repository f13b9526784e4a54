"""`ivreg`: two-stage least squares, as the AER package fits it."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from lmfit_r.base.errors import ModelError
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import NA
from lmfit_r.core.abilities import unavailable
from lmfit_r.core.call import new_request
from lmfit_r.core.caller import Caller
from lmfit_r.core.estimates import wald_statistic
from lmfit_r.core.headings import call_lines
from lmfit_r.listings.layout import Listing
from lmfit_r.listings.vectors import Style
from lmfit_r.models.fit import estimates_section
from lmfit_r.models.instrumental.diagnostics import instrument_tests
from lmfit_r.models.instrumental.model import TwoStageModel
from lmfit_r.models.instrumental.summary import IvregSummary
from lmfit_r.probability.tails import f_tail
from lmfit_r.results.anova_table import DF, F_RATIO, PR_F, RES_DF, RSS, SUM_OF_SQ, AnovaTable
from lmfit_r.verbs.comparison import comparison_heading
from lmfit_r.verbs.plots.standardized_residuals import plot_residuals
from lmfit_r.verbs.robust.given import estimates_with


class Ivreg(TwoStageModel):
    """What `ivreg` returns."""

    estimates_associations = False

    def cautions(self) -> list[str]:
        if not self.first_stages:
            return ["Every predictor is its own instrument, so these are only associations."]
        endogenous = [self.design.names[position] for position in self.first_stages]
        sentences = [
            f"The fit uses instruments for {' and '.join(endogenous)}. It gives a causal effect "
            "only if they are unrelated to everything else that affects the response."
        ]
        statistics = instrument_tests(self, None).values[:, 2]
        for name, statistic in zip(endogenous, statistics):
            if statistic < 10:  # Staiger and Stock's rule of thumb.
                sentences.append(
                    f"The instruments for {name} are weak (first-stage F = {statistic:.3g}), so "
                    "the estimates may be biased and their intervals too narrow."
                )
        return sentences

    def fit_statistics(self) -> dict[str, float]:
        summary = self.summary()
        statistic, p_value = summary.waldtest.to_numpy()[:2].tolist()
        return {
            "r.squared": summary.r_squared,
            "adj.r.squared": summary.adj_r_squared,
            "sigma": self.sigma,
            "statistic": statistic,
            "p.value": p_value,
            "df": self.rank,
            "df.residual": self.df_residual,
            "nobs": self.n,
        }

    def summary(  # type: ignore[override]
        self, vcov: Any = None, df: float | None = None, diagnostics: bool = False
    ) -> IvregSummary:
        """The coefficient table, perhaps with another covariance, and the instruments' tests."""
        return IvregSummary(self, vcov, df, diagnostics)

    def anova(  # type: ignore[override]
        self, *others: Any, test: None = None, dispersion: None = None, vcov: Any = None
    ) -> AnovaTable:
        """A Wald test of the coefficients that one of two fits lacks."""
        if (
            len(others) != 1
            or not isinstance(others[0], Ivreg)
            or dispersion
            or test not in (None, "F")
        ):
            raise unavailable(self, "anova", "one other ivreg fit, for an F test")
        fits = [self, others[0]]
        smaller, larger = sorted(fits, key=lambda fit: fit.rank)
        estimates = estimates_with(larger, vcov)
        dropped = [name for name in estimates.kept_names if name not in smaller.design.names]
        if len(dropped) != larger.rank - smaller.rank or not dropped:
            raise ModelError("one fit must have all of the other's coefficients, and some more")
        if not np.array_equal(smaller.response, larger.response):
            raise ModelError("the fits are of different rows or responses, and can't be compared")
        tested = estimates.select(dropped)
        f_value = wald_statistic(tested.values, tested.covariance) / len(dropped)
        df = [fit.df_residual for fit in fits]
        rss = [np.sum(fit.residuals_of("response") ** 2) for fit in fits]  # R doesn't weight these.
        columns = {
            RES_DF: df,
            RSS: rss,
            DF: [NA, df[0] - df[1]],
            SUM_OF_SQ: [NA, rss[0] - rss[1]],
            F_RATIO: [NA, f_value],
            PR_F: [NA, f_tail(f_value, len(dropped), larger.df_residual)],
        }
        heading = comparison_heading(fits, "Analysis of Variance Table")
        return AnovaTable.of(Labelled.of(range(1, 3), columns), heading)

    plot = plot_residuals  # type: ignore[assignment]

    def _listing(self, style: Style) -> Listing:
        head = ["", "Call:", "".join(call_lines(self.request)), ""]  # AER doesn't break the line.
        return [estimates_section(self, style, head, [""])]


def ivreg(
    formula: str,
    data: Any = None,
    subset: Any = None,
    na_action: str | None = None,
    weights: Any = None,
    offset: Any = None,
    *,
    contrasts: Mapping[str, Any] | None = None,
    env: Mapping[str, Any] | None = None,
) -> Ivreg:
    """Fit a linear model by two-stage least squares.

    Args:
        formula: `"y ~ predictors | instruments"`. A predictor that is not among the instruments is
            endogenous. After the bar, `.` stands for the predictors: `"y ~ x + age | . - x + z"`.
        data, subset, na_action, weights, offset, contrasts, env: As in `lm`.

    Returns:
        The fit. `summary(fit, diagnostics=True)` adds three tests of the instruments.

    Example:
        >>> coef(ivreg("mpg ~ wt | disp", data("mtcars"))).round(4)
        (Intercept)          wt
            39.0055     -5.8792
    """
    arguments = {
        "subset": subset,
        "na_action": na_action,
        "weights": weights,
        "offset": offset,
        "contrasts": contrasts,
        "env": env,
    }
    return Ivreg.from_request(
        *new_request("ivreg", formula, data, arguments, Caller(ivreg), "parts")
    )
