import numpy as np
import pytest

from lmfit_r import LimitError, data, glht, lm, mcp, summary
from lmfit_r.probability.largest_t import LargestT

CARS, CHICKS = data("mtcars"), data("chickwts")


# From R's `pmvt`, with up to a million points. Each case takes another rule here.
@pytest.mark.parametrize(
    ("formula", "table", "linfct", "alternative", "expected"),
    [
        ("qsec ~ factor(cyl) + wt", CARS, mcp(cyl="Tukey"), None, [5.5529e-3, 7.2e-6, 2.9835e-3]),
        ("weight ~ feed", CHICKS, mcp(feed="Dunnett"), "less", [0, 3.48e-5, 0.0836000]),
        ("mpg ~ qsec + hp + drat", CARS, ["qsec=0", "hp=0", "drat=0"], None, [0.870561, 9.245e-4]),
        ("breaks ~ tension", data("warpbreaks"), mcp(tension="Tukey"), None, [0.038459, 1.4318e-3]),
        ("weight ~ feed", CHICKS, mcp(feed="Tukey"), None, [0, 2.023e-4, 0.332024]),
    ],
)
def test_single_step_p_values(formula, table, linfct, alternative, expected):
    found = summary(glht(lm(formula, table), linfct, alternative)).test.pvalues
    assert list(found)[: len(expected)] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("two_sided", [True, False])
def test_the_general_rule_agrees_with_the_exact_one_and_with_itself(two_sided):
    loadings = np.array([0.3, -0.5, 0.7, 0.8])
    exact = np.outer(loadings, loadings) + np.diag(1 - loadings**2)
    nudged = exact + 1e-7 * np.eye(4)[[1, 0, 2, 3]]
    bounds = np.array([0.5, 2, 3] if two_sided else [-0.5, 0, 2, 3])
    general, again = (LargestT(nudged, 9, two_sided) for _ in range(2))
    assert general.tail(bounds) == pytest.approx(
        LargestT(exact, 9, two_sided).tail(bounds), abs=5e-5
    )
    assert general.quantile(0.95) == again.quantile(0.95)


def test_a_huge_family_is_refused():
    with pytest.raises(LimitError, match="201 tests"):
        LargestT(np.eye(201), 10)
