"""`explain`: a fit's effects in words."""

from dataclasses import replace
from functools import partial
from typing import Any

from lmfit_r.base.arguments import check_digits, check_level
from lmfit_r.base.errors import ModelError
from lmfit_r.core.abilities import HasSandwich, Regression, require
from lmfit_r.core.random_effects import HasRandomEffects
from lmfit_r.listings.layout import Listing, Section
from lmfit_r.listings.vectors import Style
from lmfit_r.results.prose import Prose
from lmfit_r.verbs.explanations import fit_sentences
from lmfit_r.verbs.explanations.clusters import Clusters
from lmfit_r.verbs.explanations.phrases import EstimatePhrases
from lmfit_r.verbs.explanations.predictor_sentences import predictor_sentences
from lmfit_r.verbs.explanations.random_variation import random_effect_sentences
from lmfit_r.verbs.robust.clustered import ClusteredCovariance
from lmfit_r.verbs.robust.given import estimates_with, given_covariance

_CAVEAT = "These are associations: the fit alone can't say what changing a predictor would do."


class Explanation(Prose):
    """Sentences about a fit, a line each."""

    def _listing(self, style: Style) -> Listing:
        return [Section([line]) for line in self.split("\n")]

    def _repr_html_(self) -> str:
        return self.to_html()

    def _repr_markdown_(self) -> str:
        return self.to_markdown()


def _clusters_behind(covariance: object, model: Regression) -> Clusters | None:
    """The clusters of a covariance that `vcovCL` made for this fit."""
    if not (isinstance(covariance, ClusteredCovariance) and isinstance(model, HasSandwich)):
        return None
    groupings = covariance._groupings
    if any(len(codes) != model.frame.count for codes in groupings.codes):
        raise ModelError("this `vcov` was made for a fit with other rows")
    return Clusters(model, groupings)


def explain(
    fit: Regression, level: float = 0.95, digits: int = 4, *, vcov: Any = None
) -> Explanation:
    """What a fit says, in plain sentences with its numbers.

    Each effect is a difference of the fit's own predictions as one column of the data changes, so
    it doesn't depend on the coding. A logit or log link gives ratios, and a logged response gives
    percentages. What interacts with the column is put at each of its levels, or at its mean.

    Args:
        fit: A regression, such as one from `lm`, `glm`, `lmer` or `ivreg`.
        level: The confidence level. The intervals of a glm are Wald intervals.
        digits: The significant digits. There are more where an interval's ends would look alike.
        vcov: "HC0" to "HC5", "~cluster", a function or a matrix, as in `coeftest`. With
            clusters, the degrees of freedom are one less than the number of clusters.

    Returns:
        A string with a line for each statement, which has the exports of every result.

    Example:
        >>> fit = lm("dist ~ speed", data("cars"))
        >>> print(explain(fit).splitlines()[2])
        Each additional unit of speed is associated with a difference of 3.932 in mean dist
        (95% CI 3.097 to 4.768).
    """
    check_level(level)
    check_digits(digits)
    model = require(fit, Regression, "explain")
    covariance = given_covariance(model, vcov)
    estimates = model.design_part(estimates_with(model, covariance))
    clusters = _clusters_behind(covariance, model)
    if clusters:
        estimates = replace(estimates, df=clusters.df)
    phrases = EstimatePhrases(model, estimates, level, digits, clusters)

    lines = list(fit_sentences.convergence_warning(model, phrases.separation is not None))
    has_model_errors = vcov is None or (isinstance(vcov, str) and vcov == "const")
    if has_model_errors and model.converged:
        lines += fit_sentences.dispersion_warning(model)
    lines += fit_sentences.response_unit(model)
    lines += predictor_sentences(phrases)
    lines += fit_sentences.goodness_of_fit(model, digits)
    if isinstance(model, HasRandomEffects):
        lines += random_effect_sentences(model, digits)
    lines.append(fit_sentences.rows_sentence(model))
    if clusters:
        lines.append(clusters.sentence())
    elif vcov is not None:
        lines.append(fit_sentences.covariance_sentence(vcov))
    lines += model.cautions()
    if model.design.terms.predictors and model.estimates_associations:
        lines.append(_CAVEAT)

    result = Explanation("\n".join(lines))
    result._remake_with_digits = partial(explain, fit, level, vcov=vcov)
    return result
