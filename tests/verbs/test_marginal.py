"""What the recorded cases can't show. Expected numbers are R's."""

import pickle

import numpy as np
import pandas as pd
import pytest

import lmfit_r as r
from lmfit_r import LimitError, LmfitError, LmfitWarning, data, emmeans, lm, pairs

WARP, CARS = data("warpbreaks"), data("mtcars")
FIT = lm("breaks ~ wool + tension", WARP)
MEANS = emmeans(FIT, "~ tension | wool")


def test_results_are_data_frames():
    table = r.summary(pairs(emmeans(FIT, "tension")), infer=True)
    assert isinstance(table, pd.DataFrame)
    assert list(table.contrast) == ["L - M", "L - H", "M - H"]
    assert list(table.p_value.round(4)) == [0.0336, 0.0011, 0.4474]
    assert "M - H" not in str(table[table.estimate > 5])
    assert list(MEANS.to_frame())[:3] == ["tension", "wool", "emmean"]
    assert list(MEANS["emmean"]) == list(r.predict(MEANS))
    assert np.diag(r.vcov(MEANS)) == pytest.approx(MEANS["SE"].to_numpy() ** 2)
    assert str(pickle.loads(pickle.dumps(table))) == str(table)


def test_tidy_has_brooms_columns():
    tidied = r.tidy(pairs(MEANS), conf_int=True)
    assert " ".join(tidied) == (
        "wool term contrast null.value estimate std.error df conf.low conf.high "
        "statistic adj.p.value"
    )
    assert " ".join(r.tidy(MEANS)) == "tension wool estimate std.error df statistic p.value"
    tidied = r.tidy(r.glht(FIT, r.mcp(tension="Tukey")))
    assert " ".join(tidied) == "term contrast null.value estimate std.error statistic adj.p.value"
    assert list(tidied["adj.p.value"].round(4)) == [0.0336, 0.0011, 0.4474]


def test_exports_keep_groups_and_text():
    table = WARP.assign(wool=np.where(WARP.wool == "A", "<b>", "a_b"))
    means = emmeans(lm("breaks ~ wool + tension", table), "~ wool | tension")
    assert "&lt;b&gt;" in means.to_html() and "tension = H" in means.to_markdown()
    assert r"a\_b" in r.confint(means).to_latex()


def test_an_offset_argument_is_held_at_its_mean():
    fit = r.glm("carb ~ factor(gear)", r.poisson, CARS, offset="log(wt)")
    assert list(emmeans(fit, "gear")["emmean"].round(3)) == [0.743, 1.007, 1.635]


def test_a_log_to_another_base_is_undone():
    found, plain = (
        emmeans(lm(f"{y} ~ wool", WARP), "wool", type="response")["response"]
        for y in ("log(breaks, 2)", "log(breaks)")
    )
    assert list(found) == pytest.approx(list(plain))


def test_mvt_agrees_with_tukey_on_a_balanced_design():
    found = pairs(emmeans(FIT, "tension"), adjust="mvt")["p.value"]
    assert list(found.round(4)) == [0.0336, 0.0011, 0.4474]


def test_notes_are_warnings():
    with pytest.warns(LmfitWarning, match=r"~ tension \| wool"):
        emmeans(lm("breaks ~ wool * tension", WARP), "tension")
    with pytest.warns(LmfitWarning, match='changed to "sidak"'):
        r.summary(MEANS, adjust="tukey")
    with pytest.warns(LmfitWarning, match="is in an interaction"):
        r.glht(lm("breaks ~ wool * tension", WARP), r.mcp(tension="Tukey"))


@pytest.mark.filterwarnings("ignore:NaNs produced")
@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: emmeans(FIT, "tensoin"), "tension"),
        (lambda: emmeans(FIT, "~ tension - wool"), "write the predictors"),
        (lambda: emmeans(FIT, "wool", at={"tension": "X"}), "no level 'X'"),
        (lambda: emmeans(FIT, "wool", at={"tension": []}), "one or more values"),
        (lambda: emmeans(FIT, "wool", weights=[1, 2]), "3 combinations"),
        (lambda: emmeans(FIT, "wool", adjust="best"), "must be one of"),
        (lambda: emmeans(lm("mpg ~ log(wt)", CARS), "wt", at={"log(wt)": 1}), "`wt` itself"),
        (lambda: emmeans(lm("mpg ~ log(wt)", CARS), "wt", at={"wt": -1}), "no value"),
        (lambda: r.emtrends(FIT, "wool", "tension"), "no slope"),
        (lambda: r.contrast(FIT), "result of `emmeans`"),
        (lambda: r.contrast(MEANS, {"a": [1, -1]}), "needs 3 numbers"),
        (lambda: r.contrast(MEANS, "dunnett", ref=0), "from 1 to 3"),
        (lambda: r.contrast(MEANS, "poly", ref="L"), "no meaning"),
        (lambda: pairs(MEANS, by="breaks"), "which these results lack"),
        (lambda: emmeans(FIT, "pairwise ~ wool")[1], "by name"),
        (lambda: r.glht(FIT, r.mcp(tensoin="Tukey")), "tension"),
        (lambda: r.glht(FIT, ["woolB <= 0", "tensionM = 0"]), "the same one"),
        (lambda: r.glht(FIT, [[0, 1]]), "needs 4 numbers"),
        (lambda: r.glht(lm("mpg ~ wt + I(2 * wt)", CARS), "wt = 0"), "no estimate"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(LmfitError, match=message):
        call()


def test_too_many_pairs_are_refused():
    means = emmeans(lm("mpg ~ wt", CARS), "wt", at={"wt": np.arange(400)})
    with pytest.raises(LimitError, match="79,800 contrasts"):
        pairs(means)


def test_plots_draw_the_limits():
    pytest.importorskip("matplotlib")
    first, second = r.plot(MEANS)
    assert (first.get_title(loc="left") or first.get_title()) == "wool = A"
    assert [label.get_text() for label in second.get_yticklabels()] == ["L", "M", "H"]
    ends = np.array(second.collections[0].get_segments())[:, :, 0]
    assert ends == pytest.approx(MEANS.to_frame().iloc[3:, -2:].to_numpy())
    assert second.get_xlim() == first.get_xlim() and second.get_xlim()[0] < ends.min()
    axis = r.plot(r.glht(FIT, r.mcp(tension="Dunnett"), alternative="less"))
    assert np.isfinite(axis.collections[0].get_segments()).all()


def test_labels_in_the_index_are_still_printed():
    assert "\nM " in str(r.summary(emmeans(FIT, "tension")).set_index("tension"))


@pytest.mark.parametrize("named", [dict, pd.Series])
def test_numbers_named_by_levels_go_with_those_levels(named):
    def labelled(low, middle, high):
        return named({"H": high, "L": low, "M": middle})

    means = emmeans(FIT, "tension")
    assert r.contrast(means, {"c": labelled(1, -1, 0)})["estimate"][0] == pytest.approx(10)
    hypotheses = r.glht(FIT, r.mcp(tension={"c": labelled(1, -1, 0)}))
    assert list(r.coef(hypotheses)) == pytest.approx([10])
    assert list(r.test(means, null=labelled(36, 26, 21))["null"]) == [36, 26, 21]
    weighted = emmeans(FIT, "wool", weights=labelled(3, 2, 1))
    assert list(weighted["emmean"]) == pytest.approx([33.490741, 27.712963])
    with pytest.raises(LmfitError, match="a number for each of L, M, H"):
        r.contrast(means, {"c": named({"M": -1, "L": 1, "High": 0})})


@pytest.mark.parametrize("use", [np.exp, r.rbind])
def test_means_are_no_array(use):
    with pytest.raises(LmfitError, match="to_frame"):
        use(MEANS)


def test_numeric_levels_name_their_coefficients():
    means = emmeans(lm("mpg ~ factor(cyl)", CARS), "cyl")
    found = r.contrast(means, {"6 - 4": pd.Series({8: 0, 6: 1, 4: -1})})
    assert found["estimate"][0] == pytest.approx(-6.920779)


def test_nesting_keeps_the_order_of_the_levels():
    d = r.data_frame(
        dose=np.repeat(["d1", "d2", "d3"], 4),
        cage=np.repeat([f"c{number}" for number in range(7, 13)], 2),  # c10 sorts before c7.
        y=[1, 2, 2, 3, 4, 6, 5, 7, 9, 8, 11, 10],
    )
    fit = r.lm("y ~ dose/cage", d)
    trends = r.contrast(r.emmeans(fit, "~ dose"), "poly").to_frame()
    assert list(trends["estimate"]) == pytest.approx([7.5, 0.5])
    backwards = r.emmeans(fit, "~ dose", at={"dose": ["d3", "d1", "d2"]}).to_frame()
    assert list(backwards["emmean"]) == pytest.approx([9.5, 2, 5.5])


def test_a_statistic_is_rounded_twice_as_in_emmeans():
    oats = data("oats")
    fit = lm("log(Y) ~ B + N * V", oats.drop(oats.index[[0, 7, 29]]))
    # It is -5.0474996.
    assert "52  -5.048" in str(pairs(emmeans(fit, "~ N | V")))


def test_a_grid_that_is_back_transformed_can_still_be_averaged():
    chicks = data("ChickWeight").assign(id=lambda rows: r.factor(rows.Chick.astype(int)))
    grid = r.ref_grid(lm("log(weight) ~ Diet / id + Time", chicks))
    means = emmeans(r.regrid(grid), "~ Diet")
    assert list(means["lower.CL"].round(1)) == [88.8, 101.1, 113.8, 112.7]
    assert list(means["SE"].round(2)) == [1.13, 1.66, 1.86, 1.84]
    assert "log (not the response) scale" in str(emmeans(grid, "~ Diet"))


def test_a_regridded_contrast_has_the_fewest_df_of_its_own_means():
    oats = data("oats")
    plots = oats.drop(oats.index[[0, 7, 29]])
    logged = r.lmer("log(Y) ~ N + V + (1 | B/V)", plots)
    differences = pairs(r.regrid(emmeans(logged, "~ N")))
    assert list(differences["df"].round(2)) == [7.05, 6.85, 7.05, 6.85, 7.05, 6.85]
    assert "inherited from kenward-roger when re-gridding" in str(differences)
    # The rule holds even where there is nothing to transform back.
    plain = r.lmer("Y ~ N * V + (1 | B/V)", plots)
    with pytest.warns(LmfitWarning, match="interactions"):
        means = emmeans(plain, "~ V")
    assert list(pairs(r.regrid(means))["df"].round(2)) == [8.84, 8.95, 8.84]


def test_sidak_across_groups_counts_a_test_that_can_t_be_estimated():
    rows = data("warpbreaks").query("not (wool == 'B' and tension == 'H')")
    tests = pairs(emmeans(lm("breaks ~ wool * tension", rows), "~ wool | tension"))
    p_values = r.summary(tests, cross_adjust="sidak").p_value
    assert list(p_values.dropna()) == pytest.approx([0.01618213, 0.77836816])
