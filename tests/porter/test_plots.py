"""Base graphics, and labels in R's notation for mathematics."""

import pytest

from lmfit_r import par, port
from lmfit_r.graphics import lettering


def last_lines(r_code, count=1):
    ported = port(r_code)
    assert ported.left == []
    return ported.removesuffix("\nplt.show()\n").splitlines()[-count:]


@pytest.mark.parametrize(
    ("label", "text"),
    [
        ("expression(hat(beta)[1])", r"$\hat{\beta}_1$"),
        ("expression(sigma^2 / sqrt(n) %+-% 1)", r"$\sigma^2/\sqrt{n} \pm 1$"),
        ("expression(paste('Cost, $ ', mu * g))", r"$\mathrm{Cost,\ \$\ }\mu g$"),
        ("expression(frac(SSE, n - p))", r"$\frac{\mathrm{SSE}}{n - p}$"),
        ("expression(sum(x[i], i == 1, n))", r"$\sum_{i = 1}^n x_i$"),
        ("bquote(R^2 == .(1 / 3))", "$R^2 = 0.3333333$"),
        ("substitute(n == k, list(k = 2 + 3))", "$n = 5$"),
    ],
)
def test_mathematics_is_set(label, text):
    names = {}
    exec(port(f"plot(1:3, main = {label})").replace("plt.show()", ""), names)  # noqa: S102
    title = names["plt"].gca().title
    assert title.get_text() == text
    assert isinstance(lettering.drawn(title), lettering.Mathematics)


def test_arguments_get_their_names_and_lose_what_is_cosmetic():
    assert last_lines("x <- 1:3; plot(x, x, 'l', xpd = TRUE)") == ['plot(x, x, type="l")']
    assert last_lines("x <- 1:3; hist(x, 2, FALSE)") == ["hist(x, 2, freq=False)"]


def test_a_formula_s_data_may_follow_named_arguments():
    assert last_lines("plot(mpg ~ wt, pch = as.character(cyl), mtcars)") == [
        'plot("mpg ~ wt", pch="as.character(cyl)", data=mtcars)'
    ]


def test_a_column_hides_a_variable_in_the_colours_of_points_but_not_of_boxes():
    assert last_lines("cyl <- 2; plot(mpg ~ wt, mtcars, col = cyl)") == [
        'plot("mpg ~ wt", data=mtcars, col="cyl")'
    ]
    assert last_lines("cyl <- 2; boxplot(mpg ~ am, mtcars, col = cyl)") == [
        'boxplot("mpg ~ am", data=mtcars, col=cyl)'
    ]


def test_a_title_and_limits_are_computed_from_the_formula_s_data():
    ported = port("plot(mpg ~ wt, mtcars, main = paste(max(hp)), xlim = range(wt), xaxs = 'i')")
    names = {}
    exec(ported.replace("plt.show()", ""), names)  # noqa: S102
    assert names["plt"].gca().get_title() == "335"
    assert names["plt"].gca().get_xlim() == (1.513, 5.424)


def test_a_plot_whose_numbers_are_used_is_drawn_and_computed():
    assert last_lines("x <- 1:3; h <- hist(x, col = 2)", 2) == [
        "hist(x, col=2)",
        "h = hist(x, plot=False)",
    ]


def test_random_data_are_not_drawn_twice():
    assert len(port("h <- hist(rnorm(9))").left) == 1


def test_a_curve_keeps_its_words():
    assert last_lines("curve(x^2, 0, 2)") == ['curve(lambda x: x**2, 0, 2, ylab="x^2")']


def test_a_regular_layout_is_a_grid():
    assert last_lines("layout(matrix(1:6, 2))") == ["par(mfcol=(2, 3))"]
    assert len(port("layout(matrix(c(1, 1, 2, 3), 2))").left) == 1


def test_the_page_is_whole_again_after_each_chunk_as_in_knitr():
    assert last_lines("```{r}\npar(mfrow = c(1, 2))\n```") == ["par(mfrow=[1, 1])"]


def test_porting_leaves_the_caller_s_page_alone():
    port("par(mfrow = c(2, 2), pch = 19)")
    assert (par()["mfrow"], par()["pch"]) == ((1, 1), None)


def test_pairs_may_have_smooths():
    assert last_lines("pairs(cars, panel = panel.smooth)") == ['pairs(cars, panel="smooth")']


def test_colours_may_be_picked_by_a_factor():
    names = {}
    ported = port(
        "d <- data.frame(x = 1:2, g = factor(c('b', 'a'))); shades <- c('red', 'blue')\n"
        "plot(x ~ I(x), d, col = shades[g])"
    )
    exec(ported.replace("plt.show()", ""), names)  # noqa: S102
    edges = names["plt"].gca().collections[0].get_edgecolors()
    assert edges.tolist() == [[0, 0, 1, 1], [1, 0, 0, 1]]


def test_a_subtitle_is_not_taken_for_a_subset():
    assert not port('boxplot(cars$dist, sub = "Stopping")').left
