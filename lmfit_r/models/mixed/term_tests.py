"""Tests of a mixed model's fixed terms: `anova` of one fit, `drop1` and `Anova`."""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import null_space

from lmfit_r.base.arguments import choose
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import LmfitError, ModelError, warn
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import NA
from lmfit_r.core.estimates import Estimates, wald_statistic
from lmfit_r.core.headings import formula_lines, response_lines
from lmfit_r.language.terms import Term
from lmfit_r.models.mixed import term_contrasts
from lmfit_r.models.mixed.comparison import LRT, NPAR, refit_with
from lmfit_r.models.mixed.model import MixedModel
from lmfit_r.probability.tails import chisq_tail, f_tail
from lmfit_r.results.anova_table import (
    CHISQ,
    DF,
    F_RATIO,
    F_VALUE,
    MEAN_SQ,
    PR_CHISQ,
    PR_F,
    SUM_SQ,
    AnovaTable,
    heading,
)
from lmfit_r.solver.triangle import triangular_factor

NUM_DF, DEN_DF = heading("NumDF", "NumDF"), heading("DenDF", "DenDF")
_TYPES = {
    "I": term_contrasts.type_one,
    "II": term_contrasts.type_two,
    "III": term_contrasts.type_three,
}


def chosen_ddf(model: MixedModel, ddf: str | None) -> str:
    """The method for the denominator's degrees of freedom. "lme4" means that there is none."""
    if not model.has_sigma:
        if ddf not in (None, "lme4"):
            raise ModelError("`ddf` is for `lmer`; the tests of a glmer are z or chi-squared")
        return "lme4"
    method = choose("ddf", ddf or "Satterthwaite", ("Satterthwaite", "Kenward-Roger", "lme4"))
    if method == "Kenward-Roger" and not model.reml:
        raise ModelError("Kenward-Roger's method is for REML fits; use `update(fit, REML=True)`")
    return method


def _chi_squared(estimates: Estimates, rows: Array) -> float:
    return wald_statistic(rows @ estimates.values, rows @ estimates.covariance @ rows.T)


def _f_tests(estimates: Estimates, matrices: Sequence[Array]) -> Array:
    """Each hypothesis' F, its two degrees of freedom, and its p-value; NA if it is empty."""
    assert estimates.df_method is not None
    tests = np.full((len(matrices), 4), NA)
    for place, rows in enumerate(matrices):
        if len(rows):
            df, multiplier = estimates.df_method.joint_test(rows)
            ratio = multiplier * _chi_squared(estimates, rows) / len(rows)
            tests[place] = ratio, len(rows), df, f_tail(ratio, len(rows), df)
    return tests.T


def _f_table(
    model: MixedModel, labels: Sequence[str], matrices: Sequence[Array], ddf: str
) -> Labelled:
    """lmerTest's table, whose mean squares are worked back from the F statistics."""
    ratios, counts, df, p_values = _f_tests(model.estimates_by(ddf), matrices)
    mean_squares = ratios * model.dispersion
    columns = {SUM_SQ: mean_squares * counts, MEAN_SQ: mean_squares, NUM_DF: counts, DEN_DF: df}
    return Labelled.of(labels, columns | {F_VALUE: ratios, PR_F: p_values})


def _sequential_table(model: MixedModel) -> AnovaTable:
    """lme4's own table, which has no p-values."""
    numbers = term_contrasts.term_numbers(model)
    triangle = triangular_factor(np.linalg.inv(model.solution.coefficient_root))
    squares = (triangle @ model.solution.coefficients) ** 2
    present = np.unique(numbers[numbers > 0])
    counts, sums = np.bincount(numbers)[present], np.bincount(numbers, squares)[present]
    means = sums / counts
    columns = {NPAR: counts, SUM_SQ: sums, MEAN_SQ: means, F_VALUE: means / model.dispersion}
    labels = [model.design.terms.labels[number - 1] for number in present.tolist()]
    return AnovaTable.of(Labelled.of(labels, columns), ["Analysis of Variance Table"])


def variance_table(model: MixedModel, type: int | str | None, ddf: str | None) -> AnovaTable:
    """`anova` of one fit."""
    method = chosen_ddf(model, ddf)
    kind = {"1": "I", "2": "II", "3": "III", "None": "III"}.get(str(type), str(type))
    if kind not in _TYPES:
        raise LmfitError(f'`type` must be 1, 2, 3, "I", "II" or "III", not {type!r}')
    if method == "lme4":
        if type is not None and kind != "I":
            raise ModelError("lme4's table is sequential; `Anova(fit)` has types II and III")
        return _sequential_table(model)
    if kind == "III" and model.rank < model.matrix.width and model.design.levels:
        warn("some cells are missing or aliased; interpret type III hypotheses with care")
    tests = _f_table(model, model.design.terms.labels, _TYPES[kind](model), method)
    return AnovaTable.of(tests, [f"Type {kind} Analysis of Variance Table with {method}'s method"])


def _likelihood_deletions(
    model: MixedModel, terms: Sequence[Term], with_tests: bool, k: float
) -> Labelled:
    """Each smaller model's AIC, by maximum likelihood."""
    whole = model.by_maximum_likelihood()
    fixed = model.design.terms.terms
    smaller = [refit_with(whole, [x for x in fixed if x != term], None) for term in terms]
    log_likelihoods, counts = np.array([fit.log_likelihood for fit in (whole, *smaller)]).T
    df = np.append(NA, counts[0] - counts[1:])
    columns = {NPAR: df, heading("AIC", "AIC"): k * counts - 2 * log_likelihoods}
    if with_tests:
        ratios = np.append(NA, 2 * (log_likelihoods[0] - log_likelihoods[1:]))
        p_values = np.where(df > 0, chisq_tail(np.maximum(ratios, 0), df), NA)
        columns |= {LRT: ratios, heading("Pr(Chi)", "p.value"): p_values}
    return Labelled.of(["<none>", *map(":".join, terms)], columns)


def deletion_table(
    model: MixedModel, terms: Sequence[Term], test: str, k: float, ddf: str | None
) -> AnovaTable:
    """`drop1`: lmerTest's F tests, or with `ddf="lme4"` the likelihoods of the smaller fits."""
    method = chosen_ddf(model, ddf)
    if method == "lme4":
        with_tests = choose("test", test, ("none", "Chisq", "LRT")) != "none"
        title, tests = "Single term deletions", _likelihood_deletions(model, terms, with_tests, k)
    else:
        matrices = [term_contrasts.without_term(model, term) for term in terms]
        title = f"Single term deletions using {method}'s method:"
        tests = _f_table(model, list(map(":".join, terms)), matrices, method)
    return AnovaTable.of(tests, [title, "", "Model:", *formula_lines(model.request.terms)])


def _car_hypotheses(model: MixedModel, estimates: Estimates, third: bool) -> dict[str, Array]:
    """car's hypotheses. In type II, each is uncorrelated with those of the higher terms."""
    numbers, identity, terms = (
        term_contrasts.term_numbers(model),
        np.eye(model.rank),
        model.design.terms,
    )
    matrices = {"(Intercept)": identity[:1]} if third and terms.intercept else {}
    for number, (label, term) in enumerate(zip(terms.labels, terms.terms), 1):
        containing = [place for place, other in enumerate(terms.terms, 1) if set(term) < set(other)]
        rows, higher = identity[numbers == number], identity[np.isin(numbers, containing)]
        if not third and len(higher) and len(rows):
            both = np.vstack([higher, rows]) / np.sqrt(estimates.covariance.diagonal())
            rows = null_space(both[: len(higher)] @ estimates.covariance @ both.T).T @ both
        matrices[label] = rows
    return matrices


def wald_table(model: MixedModel, third: bool, statistic: str) -> AnovaTable:
    """`Anova`: car's chi-squared tests, or its F tests by Kenward and Roger's method."""
    if statistic == "F":
        estimates = model.estimates_by(chosen_ddf(model, "Kenward-Roger"))
        matrices = _car_hypotheses(model, estimates, third)
        ratios, counts, df, p_values = _f_tests(estimates, list(matrices.values()))
        columns = {
            F_RATIO: ratios,
            DF: counts,
            heading("Df.res", "df.residual"): df,
            PR_F: p_values,
        }
        tests = "Wald F tests with Kenward-Roger df"
    else:
        estimates = model.estimates_by("asymptotic")
        matrices = _car_hypotheses(model, estimates, third)
        counts = np.array([len(rows) for rows in matrices.values()])
        values = np.array([_chi_squared(estimates, x) if len(x) else NA for x in matrices.values()])
        columns = {CHISQ: values, DF: counts, PR_CHISQ: chisq_tail(values, counts)}
        tests = "Wald chisquare tests"
    title = f"Analysis of Deviance Table (Type {'III' if third else 'II'} {tests})"
    lines = [title, "", *response_lines(model.design.terms)]
    return AnovaTable.of(Labelled.of(list(matrices), columns), lines)
