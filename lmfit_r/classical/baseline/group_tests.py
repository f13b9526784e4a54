"""The test of each variable across the groups."""

from collections.abc import Sequence

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import LmfitError, warn
from lmfit_r.base.numbers import NA
from lmfit_r.classical.baseline.variable_summaries import Variable
from lmfit_r.classical.chi_squared import chisq_test
from lmfit_r.classical.fisher import fisher_test
from lmfit_r.classical.mean_tests import oneway_test, t_test
from lmfit_r.classical.rank_sums import kruskal_test
from lmfit_r.classical.wilcoxon import wilcox_test
from lmfit_r.results.htest import HTest

TESTS_OF_NUMBERS = ("wilcox.test", "kruskal.test", "t.test", "oneway.test")
TESTS_OF_COUNTS = ("chisq.test", "chisq.test.no.correct", "fisher.test")
# gtsummary's shorter names, for the note under the table.
_SHORTER_NAMES = {
    "Fisher's Exact Test for Count Data": "Fisher's exact test",
    "Wilcoxon rank sum test with continuity correction": "Wilcoxon rank sum test",
}


def _test_counts(variable: Variable, groups: Sequence[Array], test: str | None) -> HTest:
    counts = np.array([variable.counts(rows) for rows in groups]).T
    counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
    if min(counts.shape) < 2:
        raise LmfitError("it takes two levels and two groups")
    least_expected = counts.sum(axis=0).min() * counts.sum(axis=1).min() / counts.sum()
    if test == "fisher.test" or (test is None and least_expected < 5):
        return fisher_test(counts, conf_int=False)
    return chisq_test(counts, correct=test == "chisq.test")


def _test_numbers(variable: Variable, groups: Sequence[Array], test: str | None) -> HTest:
    samples = [variable.values[rows & variable.known] for rows in groups]
    samples = [sample for sample in samples if len(sample)]
    if len(samples) < 2:
        raise LmfitError("it takes values in two groups")
    if test is None:
        test = "wilcox.test" if len(samples) == 2 else "kruskal.test"
    if test == "kruskal.test":
        return kruskal_test(samples)
    pooled = np.concatenate(samples)
    if test == "oneway.test":
        codes = np.repeat(np.arange(len(samples)), list(map(len, samples)))
        return oneway_test("y ~ factor(g)", {"y": pooled, "g": codes})
    if len(samples) != 2:
        raise LmfitError(f"{test} compares two groups, not {len(samples)}")
    if test == "t.test":
        return t_test(samples[0], samples[1])
    # With ties R gives up the exact test. Doing so here spares the user its warning.
    tied = len(np.unique(pooled)) < len(pooled)
    return wilcox_test(samples[0], samples[1], exact=False if tied else None)


def compare_groups(
    variable: Variable, groups: Sequence[Array], test: str | None
) -> tuple[float, str]:
    """A p-value and its test's name. A variable that can't be tested gets a warning and NA."""
    if variable.kind == "continuous":
        allowed, run_test = list(TESTS_OF_NUMBERS), _test_numbers
    else:
        allowed, run_test = list(TESTS_OF_COUNTS), _test_counts
    if test is not None and test not in allowed:
        raise LmfitError(
            f"`{variable.name}` is {variable.kind}, so its test is one of {', '.join(allowed)}; "
            f"not {test!r}"
        )
    try:
        result = run_test(variable, groups, test)
    except LmfitError as error:
        warn(f"`{variable.name}` has no p-value: {error}. `add_p(test=...)` chooses another test")
        return NA, ""
    method = result.method.strip()
    return result.p_value, _SHORTER_NAMES.get(method, method)
