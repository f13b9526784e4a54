"""What `plot_fit` does with the predictors that it doesn't show."""

import numpy as np
import pytest

from lmfit_r import (
    LmfitError,
    binomial,
    data,
    emmeans,
    glm,
    glmer,
    lm,
    loess,
    lowess,
    plot_fit,
    poisson,
    predict,
)  # fmt: skip


def note_of(ax):
    return " ".join(ax.get_title("left").split())


def test_blocks_are_averaged_over():
    fit = lm("breaks ~ wool + tension + block", data("warpbreaks").assign(block=list("abc") * 18))
    ax = plot_fit(fit, "tension", "wool")
    means = emmeans(fit, "~ tension | wool").tidy(conf_int=True)
    drawn = np.concatenate([line.get_ydata() for line in ax.lines])
    np.testing.assert_allclose(drawn, means["estimate"])
    ends = np.array(ax.collections[1].get_segments())[:, :, 1]
    np.testing.assert_allclose(ends, means[["conf.low", "conf.high"]][:3])
    assert note_of(ax).endswith("averaged over block")


def test_probabilities_are_averaged_as_the_rows_are(birthwt):
    fit = glm("low ~ lwt + smoke + ht + factor(race)", binomial, birthwt)
    x, y = plot_fit(fit).lines[1].get_data()
    rows = birthwt.assign(lwt=x[7], smoke=1)
    assert y[7] == pytest.approx(predict(fit, rows, type="response").mean())


def test_rates_are_averaged_by_exposure(mtcars):
    fit = glm("carb ~ wt + am + vs + offset(log(disp))", poisson, mtcars)
    x, y = plot_fit(fit).lines[0].get_data()
    events = predict(fit, mtcars.assign(wt=x[0], am=0), type="response")
    assert y[0] == pytest.approx(events.sum() / mtcars.disp.sum())


def test_a_factor_that_is_held_shows_only_its_rows(mtcars):
    ax = plot_fit(lm("mpg ~ wt + factor(cyl)", mtcars), at={"cyl": 6})
    assert len(ax.collections[0].get_offsets()) == 7
    assert note_of(ax).endswith("at cyl = 6. The points are the rows with that cyl")


def test_a_stored_square_bends_the_curve(mtcars):
    stored = plot_fit(lm("mpg ~ square + wt", mtcars.assign(square=mtcars.wt**2)))
    written = plot_fit(lm("mpg ~ wt + I(wt^2)", mtcars))
    np.testing.assert_allclose(stored.lines[0].get_data(), written.lines[0].get_data())


def test_a_centred_mean_is_zero(mtcars):
    assert note_of(plot_fit(lm("mpg ~ hp + wt", mtcars - mtcars.mean()))).endswith("wt = 0")


def test_overdispersion_and_random_effects_are_noted():
    quine = data("quine")
    assert "overdispersed" in note_of(plot_fit(glm("Days ~ Age", poisson, quine)))
    assert "typical group" in note_of(plot_fit(glmer("Days ~ Eth + (1 | Age)", quine, poisson)))


@pytest.mark.parametrize("role", ["x", "by"])
@pytest.mark.parametrize("fit", [lm, loess])
def test_an_empty_name_is_refused(fit, role):
    with pytest.raises(LmfitError, match="no predictor"):
        plot_fit(fit("dist ~ speed", data("cars")), **{role: ""})


@pytest.mark.parametrize("argument", ["f", "iter"])
def test_lowess_refuses_infinity(argument):
    with pytest.raises(LmfitError, match="finite"):
        lowess([1, 2, 3], [1, 3, 2], **{argument: np.inf})
