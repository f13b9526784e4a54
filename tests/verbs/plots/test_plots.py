"""The plotted numbers are checked against R's in tests/conformance/extras.cases."""

import sys

import matplotlib.pyplot as plt
import numpy as np
import pytest

from lmfit_r import (
    LmfitError,
    LmfitWarning,
    ModelError,
    TukeyHSD,
    abline,
    aov,
    coefplot,
    confint,
    data,
    data_frame,
    glm,
    lm,
    plot,
    plot_fit,
    predict,
    qqline,
    qqnorm,
    resid,
)  # fmt: skip


def slopes(ax):
    return [np.polyfit(*line.get_data(), 1)[0] for line in ax.lines]


def test_four_diagnostics_by_default_with_extreme_points_named(mtcars):
    axes = plot(lm("mpg ~ wt + hp", mtcars))
    titles = ["Residuals vs Fitted", "Q-Q Residuals", "Scale-Location", "Residuals vs Leverage"]
    assert [ax.get_title() for ax in axes] == titles
    named = {text.get_text() for text in axes[0].texts}
    assert named == {"Toyota Corolla", "Fiat 128", "Chrysler Imperial"}


def test_cook_s_contours(mtcars):
    x, y = plot(lm("mpg ~ wt + hp", mtcars), which=5).lines[1].get_data()
    np.testing.assert_allclose(y**2 * x / (1 - x) / 3, 0.5)


def test_parallel_and_crossing_lines(birthwt):
    parallel = plot_fit(lm("bwt ~ age + factor(smoke)", birthwt))
    assert slopes(parallel) == pytest.approx([11.290, 11.290], abs=1e-3)
    assert len({line.get_linestyle() for line in parallel.lines}) == 2
    crossing = plot_fit(lm("bwt ~ factor(smoke) * age", birthwt))
    assert slopes(crossing) == pytest.approx([27.73138, 27.73138 - 46.57191], abs=1e-4)


def test_two_factors_give_an_interaction_plot():
    ax = plot_fit(lm("bloodpressure ~ drug * obesity", data("bpdata")))
    np.testing.assert_allclose([line.get_ydata() for line in ax.lines], [[188, 168], [190, 186]])


def test_held_values_are_stated(mtcars):
    fit = lm("mpg ~ wt + hp + qsec", mtcars)
    assert "hp = 100, qsec = 17.85" in plot_fit(fit, at={"hp": 100}).get_title("left")
    with pytest.raises(ModelError, match="did you mean `hp`"):
        plot_fit(fit, x="hpp")


def test_each_plot_draws_on_the_axes_given(mtcars):
    fit, experiment = lm("mpg ~ wt", mtcars), aov("mpg ~ factor(cyl)", mtcars)
    for draw, *arguments in (
        (plot, fit, 1), (plot_fit, fit), (abline, fit), (qqnorm, resid(fit)), (qqline, resid(fit)),
        (plot, TukeyHSD(experiment)), (coefplot, fit, experiment),
    ):  # fmt: skip
        ax = plt.subplots()[1]
        assert draw(*arguments, ax=ax) is ax and ax.has_data()
    assert len(plt.get_fignums()) == 7


def test_lines_and_intervals(mtcars):
    fit = lm("mpg ~ wt", mtcars)
    assert abline(fit).lines[0].get_slope() == pytest.approx(-5.344472)
    limits = coefplot(fit).collections[0].get_segments()[0][:, 0]
    np.testing.assert_allclose(limits, confint(fit).loc["wt"])
    with pytest.raises(ModelError, match="plot_fit"):
        abline(lm("mpg ~ wt + hp", mtcars))


def test_labels_are_never_mathematics(mtcars):
    d = mtcars.assign(g=["$\\bad$", "_b"] * 16).rename(columns={"wt": "$\\w$"})
    fit = lm("mpg ~ `$\\\\w$` + g", d.set_axis([f"$\\r{row}$" for row in range(32)]))
    ax = plot_fit(fit)
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["_b", "$\\bad$"]
    for drawn in (ax, plot(fit)[0], coefplot(fit), plot_fit(fit, x="g")):
        drawn.figure.canvas.draw()


def test_many_points_are_thinned_but_outliers_stay():
    rng = np.random.default_rng(0)
    d = data_frame(x=rng.normal(size=200_000), y=rng.normal(size=200_000))
    d.loc[77, "y"] = 40
    drawn = plot_fit(lm("y ~ x", d)).collections[0].get_offsets()
    assert len(drawn) < 40_000 and drawn[:, 1].max() == 40


def test_a_missing_extra_gives_the_install_command(mtcars, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(LmfitError, match=r"pip install .*\[plot\]"):
        patch.setitem(sys.modules, "matplotlib.pyplot", None)
        plot(lm("mpg ~ wt", mtcars))


@pytest.mark.parametrize("offset", [None, "log(disp)"])
def test_an_exposure_gives_rates(offset, mtcars):
    formula = "carb ~ wt" + " + offset(log(disp))" * (offset is None)
    fit = glm(formula, "poisson", mtcars, offset=offset)
    ax = plot_fit(fit)
    x, y = ax.lines[0].get_data()
    np.testing.assert_allclose(y, predict(fit, data_frame(wt=x, disp=1), type="response"))
    np.testing.assert_allclose(ax.collections[0].get_offsets()[:, 1], mtcars.carb / mtcars.disp)
    assert ax.get_ylabel() == "carb per unit of disp" and "disp" not in ax.get_title("left")


def test_probabilities_with_0_1_variables_at_a_level(birthwt):
    fit = glm("low ~ lwt + smoke + ht", "binomial", birthwt)
    ax = plot_fit(fit, at={"ht": 0})
    assert ax.get_ylabel() == "Probability of low = 1" and "at ht = 0" in ax.get_title("left")
    x, y = ax.lines[1].get_data()
    np.testing.assert_allclose(y, predict(fit, data_frame(lwt=x, smoke=1, ht=0), type="response"))
    with pytest.raises(ModelError, match="no prediction interval"):
        plot_fit(fit, interval="prediction")


def test_prediction_bands(mtcars):
    fit = lm("mpg ~ wt", mtcars)
    band = plot_fit(fit, interval="prediction", level=0.9).collections[1].get_paths()[0].vertices
    ends = predict(fit, {"wt": [1.513, 5.424]}, interval="prediction", level=0.9)
    np.testing.assert_allclose(
        [band[:, 1].max(), band[:, 1].min()], [ends.upr.max(), ends.lwr.min()]
    )
    assert plot_fit(fit, interval="none").get_title("left") == "Fitted means"


def test_coefplot_renames_terms_and_names_its_ratio(birthwt):
    odds, risk = (glm(f"low ~ {x}", "binomial", birthwt) for x in ("smoke", "ht + smoke"))
    ax = coefplot(odds, risk, exponentiate=True, coef_map={"ht": "Tension", "smoke": "Smoker"})
    assert [label.get_text() for label in ax.get_yticklabels()] == ["Tension", "Smoker"]
    assert ax.get_xlabel().startswith("Odds ratio")
    assert ax.lines[0].get_xdata()[1] == pytest.approx((30 / 44) / (29 / 86))
    counts = glm("ftv ~ smoke", "poisson", birthwt)
    assert coefplot(counts, exponentiate=True).get_xlabel().startswith("Rate ratio")
    assert coefplot(counts, odds, exponentiate=True).get_xlabel().startswith("exp(estimate)")
    with pytest.raises(LmfitError, match="did you mean `smoke`"):
        coefplot(odds, coef_rename={"smok": "Smoker"})


@pytest.mark.parametrize("draw", [plot_fit, coefplot])
def test_r_s_parameters(draw, mtcars):
    fit = lm("mpg ~ wt + am", mtcars)
    ax = draw(fit, main="$a$", xlab="b", xlim=(0, 10), xaxs="i", col="red", pch=1, lty=2, lwd=2)
    assert (ax.get_title(), ax.get_xlabel(), ax.get_xlim()) == ("$a$", "b", (0, 10))
    assert ax.lines[0].get_color() == (1, 0, 0, 1)
    ax.figure.canvas.draw()
    with pytest.raises(TypeError, match="did you mean `main`"):
        draw(fit, mian="a")


def test_plot_fit_says_what_it_draws_or_why_it_cannot(mtcars):
    table = mtcars.assign(**{"fuel use": mtcars.mpg, "tons": mtcars.wt / 2})
    with pytest.raises(ModelError, match="no estimate along `wt`"):
        plot_fit(lm("mpg ~ wt + tons", table))
    with pytest.warns(LmfitWarning, match="weighted"):
        ax = plot_fit(lm("`fuel use` ~ wt", table, weights="hp"), interval="prediction")
    assert ax.get_ylabel() == "fuel use"
    assert " ".join(ax.get_title("left").split()).endswith("bands for a row of weight 1")
