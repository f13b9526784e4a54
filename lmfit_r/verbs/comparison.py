"""Comparing several fits: whether they can be compared, and the tests that any model allows."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.linalg import eigvalsh

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import ArgumentError, ModelError, listed
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import NA
from lmfit_r.core.abilities import (
    HasDesign,
    HasEstimates,
    HasFrame,
    HasLikelihood,
    HasResiduals,
    Model,
)
from lmfit_r.core.estimates import wald_statistic
from lmfit_r.core.headings import formula_line, formula_lines
from lmfit_r.core.partitioned import InPartitions
from lmfit_r.probability.tails import chisq_tail, f_tail
from lmfit_r.results.anova_table import (
    CHISQ,
    DF,
    F_RATIO,
    PR_CHISQ,
    PR_F,
    RES_DF,
    AnovaTable,
    heading,
)
from lmfit_r.values.vectors import array_of
from lmfit_r.verbs.robust.given import estimates_with
from lmfit_r.verbs.robust.sequential_tests import NEGLIGIBLE_SHARE

# How much worse than a smaller model a larger may seem to fit, when it truly fits as well.
_OPTIMISER_ERROR = 1e-6


def response_values(model: HasFrame) -> Array:
    """A fit's response as numbers: for categories, their codes."""
    if isinstance(model, HasResiduals):
        return model.response
    return array_of(model.frame.values[model.response_label])


def row_count(model: Model) -> int | None:
    """The number of rows with some weight, or None for a model that doesn't know it."""
    if isinstance(model, HasLikelihood | HasDesign):
        return model.n
    return None


def _same_values_in_any_order(first: Array, second: Array) -> bool:
    if np.array_equal(first, second):
        return True
    return np.array_equal(np.sort(first, axis=0), np.sort(second, axis=0))


def _same_rows(first: Model, other: Model) -> bool:
    """Whether two fits have the same observations, in any order and under any labels."""
    if isinstance(first, InPartitions) and isinstance(other, InPartitions):
        return first.frame.has_rows_of(other.frame)
    same_count = row_count(first) == row_count(other)
    if not (isinstance(first, HasFrame) and isinstance(other, HasFrame)):
        return same_count
    first_response = response_values(first)
    other_response = response_values(other)
    if len(first_response) != len(other_response) or not same_count:
        return False
    first_rows = first.frame.rows
    other_rows = other.frame.rows
    if not first_rows.source.equals(other_rows.source):
        # The tables are labelled differently, so only the responses can tell.
        return _same_values_in_any_order(first_response, other_response)
    if first_rows.labels.equals(other_rows.labels):
        return True
    return bool(first_rows.labels.isin(other_rows.labels).all())


def check_same_rows(models: Sequence[Model]) -> None:
    """Refuse to compare fits on different rows."""
    first, *others = models
    for number, other in enumerate(others, 2):
        if _same_rows(first, other):
            continue
        counts = ""
        if row_count(first) and row_count(other):
            counts = f" ({row_count(first):,} and {row_count(other):,} of them)"
        raise ModelError(
            f"model 1 and model {number} were fitted to different rows{counts}; "
            "drop the incomplete rows first, and refit both"
        )


def _same_response(first: HasFrame, other: HasFrame) -> bool:
    """Whether two fits have the same responses, in any order."""
    if isinstance(first, InPartitions) and isinstance(other, InPartitions):
        return first.frame.has_response_of(other.frame)
    return _same_values_in_any_order(response_values(first), response_values(other))


def check_same_observations(models: Sequence[Model]) -> None:
    """Refuse fits that differ in their rows or their response."""
    check_same_rows(models)
    first, *others = models
    for other in others:
        if not (isinstance(first, HasFrame) and isinstance(other, HasFrame)):
            continue
        if not _same_response(first, other):
            raise ModelError(
                f"the models have different responses (`{first.response_label}` and "
                f"`{other.response_label}` differ in value), and can't be compared"
            )


def check_comparable(models: Sequence[HasLikelihood]) -> None:
    """Refuse fits that differ in their rows or their response, or that the models won't compare."""
    first, *others = models
    for other in others:
        first.check_comparable(other)
        other.check_comparable(first)
    check_same_observations(models)


def likelihood_ratios(models: Sequence[HasLikelihood]) -> Labelled:
    """Each fit's likelihood-ratio test against the one before it, with lmtest's columns.

    There is no p-value where two fits have equally many parameters, or the larger fits worse.
    """
    log_likelihoods, parameters = np.array([model.log_likelihood for model in models]).T
    df = np.append(NA, np.diff(parameters))
    gains = np.append(NA, 2 * np.diff(log_likelihoods))
    testable = (df != 0) & (gains * np.sign(df) > -_OPTIMISER_ERROR)
    columns = {
        heading("#Df", "parameters"): parameters,
        heading("LogLik", "logLik"): log_likelihoods,
        DF: df,
        CHISQ: np.abs(gains),
        PR_CHISQ: np.where(testable, chisq_tail(np.abs(gains), np.abs(df)), NA),
    }
    return Labelled.of(range(1, len(models) + 1), columns)


def residual_df(model: HasEstimates) -> float:
    """The residual degrees of freedom that the lmtest and car packages show beside a Wald test."""
    return model.comparison_df if isinstance(model, HasDesign) else model.wald_df


def _test_extra_coefficients(smaller: HasEstimates, larger: HasEstimates, vcov: Any) -> float:
    """Wald's chi-squared for the coefficients that only the larger fit has."""
    shared = smaller.estimates.kept_names
    names = larger.estimates.kept_names
    lacking = [name for name in shared if name not in names]
    if lacking:
        raise ModelError(f"the models are not nested: the larger lacks {listed(lacking)}")
    extra = np.flatnonzero([name not in shared for name in names])
    if not len(extra):
        raise ModelError("two of the models have the same coefficients, so there is none to test")
    estimates = estimates_with(larger, vcov)
    block = np.ix_(extra, extra)
    statistic = wald_statistic(estimates.values[extra], estimates.covariance[block])
    if vcov is not None:
        # Beside the fit's own covariance, a direction without variance stands out from rounding.
        ratios = eigvalsh(estimates.covariance[block], larger.estimates.covariance[block])
        if ratios[0] <= NEGLIGIBLE_SHARE * ratios[-1]:
            raise ModelError(
                f"the {len(extra)} coefficients can't be tested together: their covariance is "
                "singular, as with too few clusters"
            )
    return statistic


def wald_comparison(models: Sequence[HasEstimates], vcov: Any, test: str) -> Labelled:
    """Each fit's Wald test against the one before it, as "F" or "Chisq", with lmtest's columns."""
    is_matrix = not (vcov is None or isinstance(vcov, str) or callable(vcov))
    if is_matrix and len(models) > 2:
        raise ArgumentError('for more than two fits, `vcov` is a function or a name such as "HC3"')
    statistics = [NA]
    denominator_df = [NA]
    for pair in pairwise(models):
        smaller, larger = sorted(pair, key=lambda model: model.rank)
        statistics.append(_test_extra_coefficients(smaller, larger, vcov))
        denominator_df.append(residual_df(larger))
    chi_squared = np.array(statistics)
    df = np.append(NA, np.diff([model.rank for model in models]))
    tested_df = np.abs(df)
    columns: dict[str, Any] = {RES_DF: [residual_df(model) for model in models], DF: df}
    if test == "F":
        f_values = chi_squared / tested_df
        columns[F_RATIO] = f_values
        columns[PR_F] = [f_tail(*row) for row in zip(f_values, tested_df, denominator_df)]
    else:
        columns[CHISQ] = chi_squared
        columns[PR_CHISQ] = chisq_tail(chi_squared, tested_df)
    return Labelled.of(range(1, len(models) + 1), columns)


def comparison_heading(models: Sequence[Model], title: str) -> list[str]:
    """The lines above a comparison of fits: a title, and each one's formula."""
    lines = [title, ""]
    number_width = len(str(len(models)))
    for number, model in enumerate(models, 1):
        label = f"Model {number:{number_width}}: "
        if isinstance(model, HasFrame):
            lines += formula_lines(model.request.terms, label)
        else:
            lines.append(label + model.kind)
    return lines


def comparison_result(
    models: Sequence[Model], tests: Labelled, title: str, notes: Sequence[str] = ()
) -> AnovaTable:
    """A table with a row for each fit. Its `tidy` names each row by the fit's formula."""
    result = AnovaTable.of(tests, [*comparison_heading(models, title), *notes])
    result._terms = {
        number: formula_line(model.request.terms)
        for number, model in enumerate(models, 1)
        if isinstance(model, HasFrame)
    }
    return result
