"""dplyr as pandas, and ggplot2 as plotnine. R recorded the transcript, with dplyr 1.2.1."""

from pathlib import Path

import pytest

from lmfit_r import port
from lmfit_r.porter.checking import OutputComparison
from lmfit_r.porter.lecture import read_document

TRANSCRIPT = (Path(__file__).parent / "transcripts" / "dplyr.Rout").read_text(encoding="utf-8")


@pytest.fixture(autouse=True)
def in_empty_folder_without_r(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RSCRIPT", "no-such-program")


def run(python, folder):
    names = {}
    path = folder / "ported.py"
    path.write_text(python, encoding="utf-8")
    exec(compile(python, path, "exec"), names)  # noqa: S102
    return names


def test_the_ported_verbs_print_what_r_printed(tmp_path, capsys):
    ported = port(TRANSCRIPT)
    assert ported.left == []
    run(ported, tmp_path)
    in_r = "".join(read_document(TRANSCRIPT).recorded.values())
    comparison = OutputComparison(1, "dplyr", in_r, capsys.readouterr().out)
    assert comparison.agrees, comparison.describe()


def test_a_pipeline_is_one_chain():
    ported = port("cars |> dplyr::filter(speed > 9) |> dplyr::mutate(t = dist / speed) -> fast")
    assert " ".join(ported.split()).endswith(
        'fast = ( cars[cars["speed"] > 9] .assign(t=lambda d: d["dist"] / d["speed"]) '
        ".pipe(renumber_rows) )"
    )


@pytest.mark.parametrize(
    "statement",
    [
        "t_test(cars$dist)",  # This is rstatix's, not t.test.
        "mtcars %>% group_by(cyl) %>% mutate(r = cor(mpg, wt))",
        "mtcars %>% group_by(cyl) %>% mutate(e = rnorm(n()))",
        "mtcars %>% group_by(cyl) %>% summarise(q = quantile(mpg, c(0.1, 0.9)))",
        "cars %>% mutate(z = 1, .before = speed)",
        "mtcars %>% group_by(cyl) %>% mutate(r = rev(mpg))",  # pandas would undo it.
        "cars %>% slice(c(1, 99))",
        "lag(cars$dist)",  # Without dplyr, this is for time series.
    ],
)
def test_what_is_not_sure_is_left(statement):
    assert [left.source for left in port(statement).left] == [statement]


def test_readr_s_rules_for_missing_values_and_dates(tmp_path):
    Path("a.csv").write_text("my name,day\nNone,2024-03-01\nNA,\n")
    Path("b.csv").write_text("code\n007\n")
    ported = port('a <- readr::read_csv("a.csv")\nb <- readr::read_csv("b.csv")')
    assert [left.line for left in ported.left] == [2]
    table = run(ported, tmp_path)["a"]
    assert table["my name"].isna().tolist() == [False, True]
    assert table["day"].dt.month.iloc[0] == 3


def test_an_expression_in_aes_becomes_a_column_under_r_s_label(tmp_path):
    ported = port(
        "fit <- lm(dist ~ speed, cars)\n"
        "p <- ggplot(cars, aes(speed, resid(fit))) + geom_point(colour = 'grey50', shape = 17)"
    )
    names = run(ported, tmp_path)
    plot = names["p"]
    assert plot.data[plot.mapping["y"]].tolist() == names["fit"].residuals.tolist()
    assert plot.labels.y == "resid(fit)"
    assert 'geom_point(color="#7F7F7F", shape="^")' in ported


def test_plotnine_is_given_no_text_of_the_script_s_to_run():
    ported = port(
        "d <- data.frame(x = 1:2, `print(1)` = 1:2, check.names = FALSE)\n"
        "p <- ggplot(d, aes(x, `print(1)`, colour = 'print(2)'))\n"
        "p + geom_line(group = '\"+print(3)+\"')"
    )
    assert 'aes(x="x", y="print", color="print_")' in ported
    assert [left.line for left in ported.left] == [3]


def test_a_plot_that_can_t_be_drawn_is_left():
    assert len(port("ggplot(cars, aes(speed)) + geom_point()").left) == 1


def test_draws_after_jitter_are_left_until_the_next_seed():
    ported = port(
        "set.seed(1)\np <- ggplot(cars, aes(speed, dist)) + geom_jitter()\n"
        "runif(1)\nset.seed(2)\nrunif(1)"
    )
    assert [left.line for left in ported.left] == [3]


def test_a_plot_is_not_saved_while_porting():
    ported = port('p <- ggplot(cars, aes(speed, dist))\nggsave("p.png", p)')
    assert 'p.save("p.png"' in ported
    assert not Path("p.png").exists()


def test_a_kept_theme_and_a_function_of_the_script_s_in_a_plot(tmp_path):
    ported = port(
        "plain <- theme_bw() + theme(plot.margin = margin(5), legend.position = 'none')\n"
        "p <- ggplot(cars, aes(speed)) + stat_function(fun = function(x) x^2)\n"
        "p + plain"
    )
    assert ported.left == []
    assert 'plain = theme_bw() + theme(legend_position="none")' in ported
    assert "stat_function(fun=lambda x: x**2)" in ported


def test_the_size_of_text_is_in_points():
    assert "size=8.5)" in port(
        "p <- ggplot(cars) + geom_text(aes(speed, dist, label = dist), size = 3)"
    )


def test_a_quick_plot_is_a_ggplot():
    ported = port('p <- qplot(speed, dist, data = cars, main = "Stopping")')
    assert 'ggplot(cars, aes(x="speed", y="dist")) + geom_point()' in ported


def test_a_range_lies_on_its_side_if_its_limits_are_of_x():
    limits = "aes(speed, dist, xmin = speed - 1, xmax = speed + 1)"
    ported = port(f"ggplot(cars, {limits}) + geom_pointrange()")
    assert "geom_errorbarh(height=0)" in ported
    assert not ported.left
