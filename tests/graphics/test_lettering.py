"""Labels that an author types take mathematics. Names from the data stay text."""

import pandas as pd
import pytest

import lmfit_r as r

BETA = r"$\hat\beta_1$"


def mathematics_in(ax):
    """The texts that are set as mathematics once the figure is drawn."""
    from matplotlib.text import Text

    ax.figure.canvas.draw()
    texts = ax.figure.findobj(Text)
    return {t.get_text() for t in texts if t.get_parse_math() and "$" in t.get_text()}


@pytest.mark.parametrize(
    "draw",
    [
        lambda d: r.hist(d.mpg, xlab=BETA),
        lambda d: r.plot(d.wt, d.mpg, ylab=BETA),
        lambda d: r.plot(d.wt, d.mpg) and r.title(BETA, outer=True),
        lambda d: r.plot(d.wt, d.mpg) and r.legend("top", [BETA], lty=1),
        lambda d: r.plot(d.wt, d.mpg) and r.legend("top", ["a"], lty=1, title=BETA),
        lambda d: r.plot(d.wt, d.mpg) and r.text(3, 20, BETA),
        lambda d: r.barplot([1, 2], names_arg=["a", BETA]),
        lambda d: r.boxplot(d.mpg, d.wt, names=["a", BETA]),
        lambda d: r.plot(r.lm("mpg ~ wt", d), which=1, main=BETA),
        lambda d: r.plot_fit(r.lm("mpg ~ wt", d), main=BETA),
        lambda d: r.coefplot(r.lm("mpg ~ wt", d), xlab=BETA),
    ],
)
def test_a_typed_label_is_mathematics(draw, mtcars):
    assert mathematics_in(draw(mtcars)) == {BETA}


@pytest.mark.parametrize("label", ["R$^2$", "CO$_2$ (ppm)", r"$\alpha$ and $2x$", r"$x$ in \$"])
def test_mathematics_among_words(label):
    assert mathematics_in(r.plot([1, 2], main=label)) == {label}


@pytest.mark.parametrize(
    "label", ["From $5 to $10", "$5-$10", "d$x against d$y", "Cost ($) and price ($)", "US$"]
)
def test_prices_and_r_s_columns_stay_text(label):
    assert not mathematics_in(r.plot([1, 2], main=label))


def test_names_from_the_data_stay_text():
    d = pd.DataFrame({"$x$": [1, 2], "y": [2, 1], "g": ["$a$", "$b$"]})
    ax = r.plot("y ~ `$x$`", data=d)
    r.text(d["$x$"], d.y, d.g)
    assert not mathematics_in(ax)
    assert mathematics_in(r.title(sub=BETA)) == {"\\$x\\$\n" + BETA}


def test_bad_mathematics_is_shown_as_typed():
    with pytest.warns(r.LmfitWarning, match="as it was typed"):
        ax = r.plot([1, 2], main=r"$\nosuch$")
    assert not mathematics_in(ax)
