"""`joint_tests`: an analysis of variance made of contrasts of marginal means."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np

from lmfit_r.base.arguments import several
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import ModelError, listed
from lmfit_r.core.abilities import HasDesign
from lmfit_r.core.decomposition import HasStrata
from lmfit_r.core.estimates import Estimates
from lmfit_r.core.reference_grid import crossed
from lmfit_r.solve.matrix import from_dense
from lmfit_r.values.vectors import array_of, length, take, with_array
from lmfit_r.verbs.marginal.contrasts import contrasted
from lmfit_r.verbs.marginal.families import Choices
from lmfit_r.verbs.marginal.inference import label_column
from lmfit_r.verbs.marginal.joint import JointTest, joint_table, joint_test
from lmfit_r.verbs.marginal.points import Points, marginal_estimates
from lmfit_r.verbs.marginal.strata import averaged_model
from lmfit_r.verbs.marginal.tables import MeansTable


def _effects(points: Points, names: Sequence[str]) -> list[tuple[str, ...]]:
    """The sets of these predictors that some term holds, the smaller sets first."""
    within = {tuple(place for place, x in enumerate(names) if x in term) for term in points.terms}
    sets = {
        own for term in within for size in range(len(term)) for own in combinations(term, size + 1)
    }
    return [tuple(names[place] for place in own) for own in sorted(sets, key=lambda x: (len(x), x))]


def _confounded(estimates: Estimates, whole: Array, tests: Sequence[JointTest]) -> JointTest:
    """The test of what the differences among the cells hold beyond the terms' contrasts."""
    known = whole[~estimates.not_estimable(from_dense(whole))]
    cells = joint_test(estimates, known[1:] - known[:1])
    terms = joint_test(estimates, np.vstack([whole[:0], *(test.rows for test in tests)]))
    explained = terms.statistic if terms.df else 0.0
    statistic, df = cells.statistic - explained, cells.df - terms.df
    return JointTest(cells.rows, statistic, df, error_df=cells.error_df)


def joint_tests(
    object: HasDesign | HasStrata,
    by: str | Sequence[str] | None = None,
    *,
    at: Mapping[str, Any] | None = None,
    vcov: Any = None,
    lmer_df: str | None = None,
) -> MeansTable:
    """Test each main effect and interaction on equally weighted means, whatever the coding.

    Args:
        object: A fit from `lm`, `aov` or `glm`.
        by: Predictors at each of whose values the others are tested.
        at: As in `emmeans`. Otherwise a number is compared at 1 either side of its mean.
        vcov, lmer_df: As in `emmeans`.

    Returns:
        A table of F tests. For a model of factors they are the tests of type III.

    Example:
        >>> print(joint_tests(lm("breaks ~ wool * tension", data("warpbreaks"))))
         model term   df1 df2 F.ratio p.value
         wool           1  48   3.765  0.0582
         tension        2  48   8.498  0.0007
         wool:tension   2  48   4.189  0.0210
    """
    model = averaged_model(object, "joint_tests", vcov)
    points, estimates = Points(model, at), marginal_estimates(model, vcov, None, lmer_df)
    if nests := points.nests:
        inner, outer = next(iter(nests.items()))
        raise ModelError(f"`{inner}` is nested in {listed(outer)}; test its terms with `anova`")
    groups = list(dict.fromkeys(map(points.named, several(by))))
    for name in points.grid.free:
        if name not in points.given and not points.grid.is_discrete(name):
            mean = points.values[name]
            points.values[name] = with_array(mean, array_of(mean) + np.array([-1, 1]))
    names = [x for x, own in points.values.items() if x not in groups and length(own) > 1]
    cells = crossed({name: points.values[name] for name in groups})
    found: list[dict[str, JointTest]] = [
        {} for _ in range(max(map(length, cells.values()), default=1))
    ]
    for effect in _effects(points, names):
        means = points.means([*effect, *groups], estimates, "equal")
        own = contrasted(means, ["consec"], True, groups, Choices())
        for tests, places in zip(found, own.groups(groups)):
            tests[":".join(effect)] = joint_test(estimates, own.rows[places])
    if any(test.reduced for tests in found for test in tests.values()):
        whole = points.means([*names, *groups], estimates, "equal")
        for tests, places in zip(found, whole.groups(groups)):
            tests["(confounded)"] = _confounded(estimates, whole.rows[places], list(tests.values()))
    rows = [
        (at, x, own) for at, tests in enumerate(found) for x, own in tests.items() if own.df > 0
    ]
    if not rows:
        raise ModelError("the model has no effect left to test")
    owners, terms, results = zip(*rows)
    labels = {name: label_column(take(own, np.array(owners))) for name, own in cells.items()}
    labels = {"model term": np.array(terms, dtype="O")} | labels
    table = joint_table(labels, results, groups)
    if "Chisq" in table:  # As in R, which has rounded the ratio by now.
        table["Chisq"] = table["F.ratio"].round(3) * table["df1"]
    return table
