"""The verbs of a mixed model, where they differ from those of other fits."""

from collections.abc import Collection, Sequence
from typing import Any, ClassVar

import numpy as np

from lmfit_r.base.arguments import choose
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import LmfitError
from lmfit_r.core.abilities import HasLikelihood
from lmfit_r.core.caller import Caller
from lmfit_r.language.terms import Term
from lmfit_r.listings.layout import Listing
from lmfit_r.listings.vectors import Style
from lmfit_r.models.fit import Fit
from lmfit_r.models.mixed import comparison, effects, intervals, plots, prediction, term_tests
from lmfit_r.models.mixed.model import MixedModel
from lmfit_r.models.mixed.summary import MixedSummary, export_style, fit_listing
from lmfit_r.results.anova_table import AnovaTable


class MixedFit(Fit, MixedModel):
    """What `lmer` and `glmer` return."""

    has_profile_limits = True
    instead = "Test its terms with `anova`, `drop1` or `ranova`, and check it with `plot`"
    has_profile_limits = True
    _fields: ClassVar[Sequence[str]] = (
        "coefficients", "residuals", "fitted_values", "df_residual", "offset", "na_action", "call",
        "terms", "model", "converged",
    )  # fmt: skip

    confint = intervals.confint  # type: ignore[assignment]
    tidy = intervals.tidy  # type: ignore[assignment]
    predict = prediction.predict  # type: ignore[assignment]
    plot = plots.plot  # type: ignore[assignment]

    def get_coef(self) -> effects.GroupTables:  # type: ignore[override]
        """Each group's own coefficients. The fixed effects are `fixef(fit)`."""
        return effects.group_coefficients(self)

    def summary(  # type: ignore[override]
        self, correlation: bool | None = None, *, ddf: str | None = None
    ) -> MixedSummary:
        """The variances and the tests of the fixed effects."""
        return MixedSummary(self, correlation, ddf)

    def anova(  # type: ignore[override]
        self,
        *others: HasLikelihood,
        test: str | bool | None = None,
        dispersion: float | None = None,
        type: int | str | None = None,
        ddf: str | None = None,
        refit: bool = True,
    ) -> AnovaTable:
        """F tests of one fit's fixed terms, or likelihood-ratio tests between fits."""
        if dispersion is not None:
            raise LmfitError("`dispersion` is for the analysis of deviance of a glm")
        if test:
            choose("test", test, ("Chisq", "LRT") if others else ("F",))
        if not others:
            return term_tests.variance_table(self, type, ddf)
        if type is not None or ddf not in (None, "lme4"):
            raise LmfitError("`type` and `ddf` are for one fit; several are compared by likelihood")
        return comparison.compare_fits([self, *others], refit, Caller(MixedFit.anova))

    def confidence_limits(self, level: float, wanted: Collection[int] | None = None) -> Array:
        kept, skipped = self.without_groups.kept, len(self.variance_components)
        places = np.flatnonzero(np.isin(kept, kept if wanted is None else list(wanted)))
        return intervals.profile_limits(self, (skipped + places).tolist(), level)[skipped:]

    def check_comparable(self, other: HasLikelihood) -> None:
        super().check_comparable(other)
        if self.reml:
            comparison.check_same_fixed_effects(self, other)

    def drop_each(self, terms: Sequence[Term], test: str, k: float, ddf: str | None) -> AnovaTable:
        return term_tests.deletion_table(self, terms, test, k, ddf)

    def test_each_term(self, third: bool, statistic: str) -> AnovaTable:
        return term_tests.wald_table(self, third, statistic)

    def draw_means(self, count: int, keep_groups: Any) -> Array:
        return prediction.draw_means(self, count, keep_groups)

    def _listing(self, style: Style) -> Listing:
        return fit_listing(self, style)

    def _for_export(self, style: Style) -> Listing:
        return fit_listing(self, export_style(style))
