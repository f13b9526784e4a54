"""Letters, grids and their figures. R's text is in letters_and_grids.cases."""

from itertools import combinations

import numpy as np
import pytest

from lmfit_r import LmfitError, cld, data, emmeans, emmip, lm, plot, ref_grid
from lmfit_r.verbs.marginal.letters import sets_of_alike


@pytest.fixture
def fit():
    return lm("breaks ~ wool * tension", data("warpbreaks"))


@pytest.mark.parametrize("seed", range(10))
def test_two_means_share_a_letter_just_when_they_do_not_differ(seed):
    differs = np.triu(np.random.default_rng(seed).random((9, 9)) < 0.4, 1)
    sets = sets_of_alike(differs | differs.T)
    for first, second in combinations(range(9), 2):
        assert (sets[:, first] & sets[:, second]).any() != differs[first, second]


def test_the_figure_has_each_mean_s_letters_at_its_upper_limit(fit):
    table = cld(emmeans(fit, "~ tension | wool"), Letters="ab")
    first_panel = plot(table)[0]
    assert [text.get_text() for text in first_panel.texts] == ["a", "a", "b"]
    np.testing.assert_allclose([text.xy[1] for text in first_panel.texts], table["upper.CL"][:3])


def test_an_interaction_plot_joins_the_cell_means(fit):
    cells = data("warpbreaks").groupby(["wool", "tension"], observed=True)["breaks"].mean()
    for source in (fit, ref_grid(fit), emmeans(fit, "~ tension * wool")):
        lines = emmip(source, "wool ~ tension", CIs=True).lines
        np.testing.assert_allclose([line.get_ydata() for line in lines], cells.unstack())


def test_what_cannot_be_done_is_explained(fit):
    means = emmeans(fit, "~ tension * wool")
    with pytest.raises(LmfitError, match="need 2 `Letters`"):
        cld(means, Letters="a")
    with pytest.raises(LmfitError, match="result of `emmeans`"):
        cld(fit)
    with pytest.raises(LmfitError, match="give `at` to `ref_grid`"):
        emmeans(ref_grid(fit), "~ wool", at={"tension": "L"})
    with pytest.raises(LmfitError, match="also vary by wool"):
        emmip(means, "~ tension")


@pytest.mark.parametrize(("trace", "x"), [("df", "tension"), ("wool", "emmean"), ("SE", "df")])
def test_emmip_draws_predictors_that_are_named_as_its_columns_are(trace, x):
    looms = data("warpbreaks").rename(columns={"wool": trace, "tension": x})
    axes = emmip(lm(f"breaks ~ {trace} * {x}", looms), f"{trace} ~ {x}")
    assert list(axes.lines[0].get_ydata()) == pytest.approx([44.55556, 24, 24.55556])
    assert axes.get_xlabel() == x
    assert axes.get_legend().get_title().get_text() == trace
