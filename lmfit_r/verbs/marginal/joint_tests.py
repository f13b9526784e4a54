"""`joint_tests`: an analysis of variance made of contrasts of marginal means."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from math import prod
from typing import Any

import numpy as np

from lmfit_r.base.arguments import several
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import ModelError, listed
from lmfit_r.core.abilities import HasDesign
from lmfit_r.core.decomposition import HasStrata
from lmfit_r.core.estimates import Estimates
from lmfit_r.core.reference_grid import all_combinations
from lmfit_r.core.several_responses import HasSeveralResponses
from lmfit_r.solver.matrix import from_dense
from lmfit_r.values.vectors import array_of, length, take, with_array
from lmfit_r.verbs.marginal.coefficients import marginal_estimates
from lmfit_r.verbs.marginal.contrast_families import ContrastOptions
from lmfit_r.verbs.marginal.inference import label_column
from lmfit_r.verbs.marginal.mean_contrasts import make_contrasts
from lmfit_r.verbs.marginal.points import GridPoints
from lmfit_r.verbs.marginal.strata_means import averaged_model
from lmfit_r.verbs.marginal.tables import MeansTable
from lmfit_r.verbs.marginal.wald_tests import JointTest, joint_table, joint_test


def _effects_to_test(points: GridPoints, names: Sequence[str]) -> list[tuple[str, ...]]:
    """The sets of these predictors that some term holds, the smaller sets first."""
    effects: set[tuple[int, ...]] = set()
    for term in points.terms:
        places = [place for place, name in enumerate(names) if name in term]
        for size in range(1, len(places) + 1):
            effects.update(combinations(places, size))
    ordered = sorted(effects, key=lambda effect: (len(effect), effect))
    return [tuple(names[place] for place in effect) for effect in ordered]


def _tests_by_group(
    points: GridPoints, estimates: Estimates, groups: list[str]
) -> list[dict[str, JointTest]]:
    """For each combination of `groups`, the test of each effect by its name."""
    names = points.varying_besides(groups)
    group_count = prod(length(points.values[name]) for name in groups)
    by_group: list[dict[str, JointTest]] = [{} for _ in range(group_count)]
    for effect in _effects_to_test(points, names):
        means = points.means([*effect, *groups], estimates, "equal")
        contrasts = make_contrasts(means, ["consec"], True, groups, ContrastOptions())
        for tests, places in zip(by_group, contrasts.groups(groups)):
            tests[":".join(effect)] = joint_test(estimates, contrasts.rows[places])
    if any(test.reduced for tests in by_group for test in tests.values()):
        cells = points.means([*names, *groups], estimates, "equal")
        for tests, places in zip(by_group, cells.groups(groups)):
            tests["(confounded)"] = _confounded_test(
                estimates, cells.rows[places], list(tests.values())
            )
    return by_group


def _confounded_test(
    estimates: Estimates, cell_rows: Array, tests: Sequence[JointTest]
) -> JointTest:
    """The test of what the differences among the cells hold beyond the terms' contrasts."""
    known = cell_rows[~estimates.not_estimable(from_dense(cell_rows))]
    cells = joint_test(estimates, known[1:] - known[:1])
    terms = joint_test(estimates, np.vstack([cell_rows[:0], *(test.rows for test in tests)]))
    explained = terms.statistic if terms.df else 0.0
    statistic = cells.statistic - explained
    return JointTest(cells.rows, statistic, cells.df - terms.df, error_df=cells.error_df)


def joint_tests(
    object: HasDesign | HasStrata | HasSeveralResponses,
    by: str | Sequence[str] | None = None,
    *,
    at: Mapping[str, Any] | None = None,
    vcov: Any = None,
    lmer_df: str | None = None,
) -> MeansTable:
    """Type III tests of each main effect and interaction, whatever the factors' contrasts.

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
    points = GridPoints(model, at)
    estimates = marginal_estimates(model, vcov, None, lmer_df)
    if nests := points.nests:
        inner, outer = next(iter(nests.items()))
        raise ModelError(f"`{inner}` is nested in {listed(outer)}; test its terms with `anova`")
    groups = list(dict.fromkeys(map(points.named, several(by))))
    for name in points.grid.free:
        if name not in points.given and not points.grid.is_discrete(name):
            mean = points.values[name]
            points.values[name] = with_array(mean, array_of(mean) + np.array([-1, 1]))

    terms, group_numbers, results = [], [], []
    for number, tests in enumerate(_tests_by_group(points, estimates, groups)):
        for term, result in tests.items():
            if result.df > 0:
                terms.append(term)
                group_numbers.append(number)
                results.append(result)
    if not results:
        raise ModelError("the model has no effect left to test")
    labels = {"model term": np.array(terms, dtype="O")}
    for name, values in all_combinations({name: points.values[name] for name in groups}).items():
        labels[name] = label_column(take(values, np.array(group_numbers)))
    table = joint_table(labels, results, groups)
    if "Chisq" in table:  # As in R, which has rounded the ratio by now.
        table["Chisq"] = table["F.ratio"].round(3) * table["df1"]
    return table
