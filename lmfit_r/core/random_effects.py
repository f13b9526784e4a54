"""Having random effects: the ability through which shared verbs reach a mixed model."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

from lmfit_r.base.arrays import Array
from lmfit_r.core.abilities import HasCall, HasDeviance, HasLikelihood, Regression
from lmfit_r.core.estimates import Estimates
from lmfit_r.core.generalized_linear import GeneralizedLinear
from lmfit_r.language.terms import Term
from lmfit_r.results.anova_table import AnovaTable


@dataclass(frozen=True)
class VarianceComponent:
    """One standard deviation or correlation of a mixed model."""

    group: str  # The term's name in `VarCorr`, such as "g" or "g.1"; or "Residual".
    factor: str  # The grouping factor.
    effects: tuple[str, ...]  # One name, two for a correlation, or none for the residual.
    value: float
    covariance: float  # The variance or the covariance behind the value.


class HasRandomEffects(Regression, HasLikelihood, HasDeviance, HasCall):
    """Its linear predictor is the design's part plus effects that vary among groups.

    `estimates` are the fixed effects, so what is made from them holds for a group whose random
    effects are zero. `eta`, `mu` and the residuals include each row's own random effects.
    """

    needs = "random effects, as a fit from `lmer` or `glmer` has"

    @property
    @abstractmethod
    def group_counts(self) -> dict[str, int]:
        """The number of levels of each grouping factor."""

    @property
    @abstractmethod
    def variance_components(self) -> list[VarianceComponent]:
        """Each random term's standard deviations and then its correlations; the residual last."""

    @property
    @abstractmethod
    def singular(self) -> bool:
        """Whether a variance, or that of a combination of effects, is estimated to be zero."""

    @property
    def glm_without_groups(self) -> GeneralizedLinear | None:
        """The glm that has only the fixed effects, or None if the response is normal."""
        return None

    @abstractmethod
    def estimates_by(self, method: str) -> Estimates:
        """The fixed effects, tested by "Satterthwaite", "Kenward-Roger" or "asymptotic"."""

    @abstractmethod
    def drop_each(self, terms: Sequence[Term], test: str, k: float, ddf: str | None) -> AnovaTable:
        """The table of `drop1`."""

    @abstractmethod
    def test_each_term(self, third: bool, statistic: str) -> AnovaTable:
        """The table of `Anova`, of type II or III."""

    @abstractmethod
    def draw_means(self, count: int, keep_groups: object) -> Array:
        """A row of means for each simulation, with new random effects but for `keep_groups`."""
