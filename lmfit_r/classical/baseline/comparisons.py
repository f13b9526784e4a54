"""The test of each variable across the groups."""

from collections.abc import Sequence

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import LmfitError, warn
from lmfit_r.base.numbers import NA
from lmfit_r.classical.baseline.variables import Variable
from lmfit_r.classical.chi_squared import chisq_test
from lmfit_r.classical.fisher import fisher_test
from lmfit_r.classical.means import oneway_test, t_test
from lmfit_r.classical.rank_sums import kruskal_test
from lmfit_r.classical.wilcoxon import wilcox_test
from lmfit_r.results.htest import HTest

OF_NUMBERS = ("wilcox.test", "kruskal.test", "t.test", "oneway.test")
OF_COUNTS = ("chisq.test", "chisq.test.no.correct", "fisher.test")
_SHORTER = {
    "Fisher's Exact Test for Count Data": "Fisher's exact test",
    "Wilcoxon rank sum test with continuity correction": "Wilcoxon rank sum test",
}


def _of_counts(variable: Variable, groups: Sequence[Array], test: str | None) -> HTest:
    counts = np.array([variable.counts(rows) for rows in groups]).T
    counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
    if min(counts.shape) < 2:
        raise LmfitError("it takes two levels and two groups")
    least_expected = counts.sum(axis=0).min() * counts.sum(axis=1).min() / counts.sum()
    if test == "fisher.test" or (test is None and least_expected < 5):
        return fisher_test(counts, conf_int=False)
    return chisq_test(counts, correct=test == "chisq.test")


def _of_numbers(variable: Variable, groups: Sequence[Array], test: str | None) -> HTest:
    samples = [own for rows in groups if len(own := variable.values[rows & variable.known])]
    if len(samples) < 2:
        raise LmfitError("it takes values in two groups")
    test = test or ("wilcox.test" if len(samples) == 2 else "kruskal.test")
    if test == "kruskal.test":
        return kruskal_test(samples)
    if test == "oneway.test":
        codes = np.repeat(np.arange(len(samples)), list(map(len, samples)))
        return oneway_test("y ~ factor(g)", {"y": np.concatenate(samples), "g": codes})
    if len(samples) != 2:
        raise LmfitError(f"{test} compares two groups, not {len(samples)}")
    if test == "t.test":
        return t_test(samples[0], samples[1])
    # R's own choice, made here so that ties bring no warning.
    tied = len(np.unique(np.concatenate(samples))) < sum(map(len, samples))
    return wilcox_test(samples[0], samples[1], exact=False if tied else None)


def compared(variable: Variable, groups: Sequence[Array], test: str | None) -> tuple[float, str]:
    """A p-value and its test's name. A variable that can't be tested gets a warning and NA."""
    continuous = variable.kind == "continuous"
    allowed = OF_NUMBERS if continuous else OF_COUNTS
    if test is not None and test not in allowed:
        raise LmfitError(
            f"`{variable.name}` is {variable.kind}, so its test is one of {', '.join(allowed)}; "
            f"not {test!r}"
        )
    try:
        result = (_of_numbers if continuous else _of_counts)(variable, groups, test)
    except LmfitError as error:
        warn(f"`{variable.name}` has no p-value: {error}. `add_p(test=...)` chooses another test")
        return NA, ""
    method = result.method.strip()
    return result.p_value, _SHORTER.get(method, method)
