"""The Python reads as a lecturer's would, and still prints what R prints."""

import pytest

from lmfit_r import port

X = "x <- c(3, 1, 4); n <- 3; y <- numeric(n)\n"


@pytest.mark.parametrize(
    ("script", "python", "in_r"),
    [
        ("for (i in 1:n) y[i] <- x[i]^2; y", "for i in range(n):\n    y[i] = x[i] ** 2", "9 1 16"),
        ("for (t in 2:n) y[t] <- x[t - 1]; y", "range(1, n):\n    y[t] = x[t - 1]", "0 3 1"),
        ("for (i in 1:(n - 1)) y[i] <- x[i] - x[i + 1]; y", "range(n - 1):", "2 -3 0"),
        ("for (i in 1:2) y <- y + x; y", "for i in range(2):", "6 2 8"),
        ("sapply(seq_along(x), function(i) x[i])", "[x[i] for i in range(len(x))]", "3 1 4"),
        # The counter keeps R's value wherever anything but a subscript could read it.
        ("for (i in 1:n) y[i] <- i; y", "for i in range(1, n + 1):", "1 2 3"),
        ("for (i in 1:n) y[i] <- 1; i", "for i in range(1, n + 1):", "3"),
        ("f <- function() i; for (i in 1:n) y[i] <- f(); y", "range(1, n + 1):", "1 2 3"),
        ("for (i in 1:2) y[i] <- nobs(lm(x ~ 1, subset = 1:i)); y", "range(1, 3):", "1 2 0"),
        ("for (i in 1:2) { for (i in 1:n) y[i] <- 1; y[1] <- i }; y", "range(1, n + 1):", "3 1 1"),
        ("f <- function(i) { for (i in 1:n) y[i] <- 1; i }; f(0)", "range(1, n + 1):", "3"),
        ("range(x)[2]", "show(x.max())", "4"),
        ("cars[which(cars$speed == 8), ]$dist", 'iloc[which(cars["speed"] == 8) - 1]', "16"),
        ("c(n > 2, n)", "show([n > 2, n])", "1 3"),
        ('if (!require(car)) install.packages("car")\nn', "np.zeros(n)\nshow(n)", "3"),
        ('setwd(".")\nn', "np.zeros(n)\nshow(n)", "3"),
        ("sum(x, # first\n  rev(x) # second\n)", "# first\n# rev: second\n", "16"),
        ('read.table(text = "1\n2\n3")$V1', 'StringIO("""1\n2\n3""")', "1 2 3"),
    ],
)
def test_what_is_written_and_printed(script, python, in_r, capsys):
    ported = port(X + script)
    assert python in ported
    exec(ported, {})  # noqa: S102
    assert capsys.readouterr().out.split() == ["[1]", *in_r.split()]


def test_typed_data_fill_their_lines():
    values = [round(-1.5 * number, 1) for number in range(1, 31)]
    ported = port(f"x <- c({str(values)[1:-1]})\nm <- matrix(c({str(values)[1:-1]}), 2)")
    assert "x = np.array([\n    -1.5, -3.0, -4.5, " in ported
    assert len(ported.splitlines()) < 20
    assert max(map(len, ported.splitlines())) <= 88
    names = {}
    exec(ported, names)  # noqa: S102
    assert names["x"].tolist() == values


def test_another_folder_is_left_with_the_files_that_are_read_there():
    left = port('setwd("elsewhere")\nd <- read.csv("a.csv")\nrnorm(1)').left
    assert [each.line for each in left] == [1, 2]


def test_a_plot_s_settings_fill_their_lines():
    ported = port(
        'plot(dist ~ speed, data = cars, col = "grey", pch = 20, cex = 1.5, xlab = "Speed, é",'
        'ylab = "Stopping distance #1", main = "Braking")'
    )
    assert (
        "plot(\n"
        '    "dist ~ speed", data=cars, col="grey", pch=20, cex=1.5, xlab="Speed, é",\n'
        '    ylab="Stopping distance #1", main="Braking",\n'
        ")\n"
    ) in ported


def test_a_legend_s_settings_and_those_after_a_long_argument_fill_their_lines():
    ported = port(
        "plot(dist ~ speed, data = cars); estimates <- coef(lm(dist ~ poly(speed, 2), cars))\n"
        "curve(exp(estimates[1] / 100 + estimates[2] / 100 * x + estimates[3] / 100 * x^2 - x^3),"
        '  from = 0, to = 30, add = TRUE, col = "orange")\n'
        'legend("topright", c("Estimate", "Truth"), lty = c(1, 2), lwd = 2,'
        '  col = c("darkorange", "dodgerblue"))'
    )
    assert '    ),\n    from_=0, to=30, add=True, col="orange",\n)\n' in ported
    assert '    "topright", ["Estimate", "Truth"], lty=[1, 2], lwd=2,\n' in ported


def test_a_frame_s_columns_keep_a_line_each():
    columns = ", ".join(f"column{number} = c(1, 2, 3)" for number in range(6))
    assert "\n    column4=[1, 2, 3],\n" in port(f"d <- data.frame({columns})")


def test_a_script_s_prose_is_wrapped_and_its_functions_stand_apart():
    chunks = "```{r}\nf <- function() 1\n```\nText.\n```{r}\nf()\n```\n"
    unshown = '```{r, eval=FALSE}\ninstall.packages("car")\n```\n'
    ported = port("Some words. " * 20 + f"\n{chunks}{unshown}")
    assert max(map(len, ported.splitlines())) <= 88
    assert ported.endswith("words.\n\n\ndef f():\n    return 1\n\n\n# Text.\n\nshow(f())\n")
