"""`TukeyHSD`, `model_tables` and `Anova`."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from lmfit_r.api.hypotheses import covariance_for
from lmfit_r.base.arguments import check_level, choose, several
from lmfit_r.base.errors import LmfitError, warn
from lmfit_r.inference import experiments, marginal
from lmfit_r.inference.generalized import GeneralizedModel
from lmfit_r.render import headings
from lmfit_r.results.experiments import Comparisons, ModelTables
from lmfit_r.results.fits import linear_model_of, model_of
from lmfit_r.results.pandas_types import Table, anova_table


def TukeyHSD(
    x: Any,
    which: str | Sequence[str] | None = None,
    ordered: bool = False,
    conf_level: float = 0.95,
) -> Comparisons:
    """Tukey's honest significant differences between the means of each factor term.

    `which` picks terms. `ordered` sorts the levels by their means, so differences are positive.
    """
    model = linear_model_of(x, "TukeyHSD")
    check_level(conf_level, "conf_level")
    labels = model.design.terms.labels
    tables = {
        labels[term]: experiments.tukey_table(model, term, ordered, conf_level)
        for term in experiments.factor_terms(model, several(which) or None, "TukeyHSD")
    }
    return Comparisons(model, tables, conf_level, ordered)


def model_tables(
    x: Any, type: str = "effects", se: bool = False, cterms: str | Sequence[str] | None = None
) -> ModelTables:
    """Tables of the "effects" or the "means" of each factor term.

    `se` adds standard errors, which need a balanced design. `cterms` picks terms.
    """
    model = linear_model_of(x, "model_tables")
    means = choose("type", type, ("effects", "means")) == "means"
    labels = model.design.terms.labels
    tables = {
        labels[term]: experiments.cell_table(model, term, means)
        for term in experiments.factor_terms(model, several(cterms) or None, "model_tables")
    }
    errors = None
    if se and all(table.balanced for table in tables.values()):
        variance = model.dispersion * (2 if means else 1)
        errors = {x: float(np.sqrt(variance / own.counts.flat[0])) for x, own in tables.items()}
    elif se:
        warn("the design is unbalanced, so its cells have no common standard error")
    grand = experiments.grand_mean(model) if means and model.design.terms.intercept else None
    return ModelTables(tables, grand, means, errors)


def Anova(
    mod: Any,
    type: int | str = 2,
    *,
    test_statistic: str | None = None,
    test: str | None = None,
    vcov: Any = None,
    white_adjust: bool | str = False,
    singular_ok: bool | None = None,
) -> Table:
    """Tests of each term after the others, as in the car package.

    Args:
        type: 2 or "II" adjusts for the terms that don't contain it; 3 or "III", for all.
        test_statistic: For a glm, "LR" (the default), "Wald" or "F". `test` is its short name.
        vcov: A covariance matrix, or a function such as `vcovHC`, for Wald tests.
        white_adjust: True or "hc0" to "hc4", for Wald tests with that robust covariance.
        singular_ok: Allow aliased coefficients. The default is to allow them in type 2 only.
    """
    model = model_of(mod, "Anova")
    kind = {"2": "II", "3": "III"}.get(str(type), type)
    if kind not in ("II", "III"):
        raise LmfitError(f'`type` must be 2, 3, "II" or "III", not {type!r}')
    marginal.check_aliasing(model, kind == "II" if singular_ok is None else singular_ok)
    generalized = isinstance(model, GeneralizedModel)
    if not model.design.terms.terms and not generalized:
        kind = "III"  # As in car: there is only the intercept to test.
    statistics = ("LR", "Wald", "F") if generalized else ("F",)
    statistic = choose("test_statistic", test_statistic or test or statistics[0], statistics)
    title, note = "Analysis of Deviance Table", []
    if vcov is not None or white_adjust or statistic == "Wald":
        covariance = covariance_for(mod, vcov, white_adjust)
        result = marginal.wald_table(model, kind == "III", covariance, chisq=generalized)
    elif statistic == "LR":
        result = marginal.likelihood_table(model, kind == "III")
    else:
        result = marginal.squares_table(model, kind == "III")
        title = title if generalized else "Anova Table"
        note = ["Error estimate based on Pearson residuals ", ""] * generalized
    return anova_table(
        result, [f"{title} (Type {kind} tests)", "", *headings.response(model), *note]
    )
