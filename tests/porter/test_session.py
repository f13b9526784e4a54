"""The Python that the engine writes, and what it leaves."""

import pytest

from lmfit_r import options, rnorm, set_seed
from lmfit_r.porter.session import Session


def ported(script, **settings):
    with Session(script, **settings) as session:
        return session.port(script)


def python(script):
    return "\n".join(statement.python for statement in ported(script)).strip()


def reasons(script, **settings):
    return [statement.reason for statement in ported(script, **settings)]


FIT = "fit <- lm(mpg ~ wt + hp + qsec, mtcars)\n"


@pytest.mark.parametrize(
    ("script", "ending"),
    [
        (FIT + "b <- coef(fit)[2:4]", "b = coef(fit).iloc[1:4]"),
        (FIT + "p <- predict(fit, int = 'p')", 'p = predict(fit, interval="prediction")'),
        (FIT + "s <- summary(fit)$adj", "s = summary(fit).adj_r_squared"),
        ("a <- cars; b <- a; b$dist[1] <- 20", 'b = a.copy()\nb.loc[b.index[0], "dist"] = 20'),
        ("a <- cars; b <- a", "b = a"),
        (
            "d <- mtcars; m <- tapply(d$mpg, list(d$am, d$vs), mean); d$am[1] <- 0",
            'm = tapply(d["mpg"], [d["am"], d["vs"]], mean)\nd.loc[d.index[0], "am"] = 0',
        ),
        (
            "l <- list(a = tibble(x = 1), b = tibble(x = 2)); s <- do.call(rbind, l)",
            "s = as_tibble(rbind(l))",
        ),
        ("x <- c(1, 2); x[1] <- 0.5", "x = np.array([1, 2]).astype(float)\nx[0] = 0.5"),
        ("n.sims <- 2; lambda <- n.sims", "lambda_ = n_sims"),
        ("sd <- 2; s <- sd(1:9)", "s = lmfit_r.sd(np.arange(1, 10))"),
        ("z <- rnorm(sd = 2, 5)", "z = rnorm(5, sd=2)"),
        ("z <- sapply(1:3, function(i) i^2)", "z = np.array([i**2 for i in range(1, 4)])"),
        ("l <- list(); for (i in 1:2) l[[i]] <- i", "    l.append(i)"),
        (
            "f <- function(x) {\n # why\n x + 1 # how\n}\ny <- f(1)",
            "# why\n    return x + 1  # how\ny = f(1)",
        ),
    ],
)
def test_what_is_written(script, ending):
    assert python(script).endswith(ending)


def test_a_function_is_settled_by_all_its_calls():
    script = "first <- function(x) x[1]\na <- first(c(4, 5))\nb <- first(cars$dist)\nc(a, b)"
    statements = ported(script)
    assert "np.ravel(x)[0]" in statements[0].python
    assert statements[-1].output == "[1] 4 2\n"


def test_a_gap_in_a_late_round_of_a_loop_is_not_missed():
    script = (
        "x <- c(1, 2, 3); n <- 0\nfor (i in 1:50) { if (i == 40) x[2] <- NA; n <- sum(x > 1) }\nn"
    )
    assert ported(script)[-1].output == "[1] NA\n"


def test_a_subscript_that_reaches_zero_in_a_loop_is_left():
    assert "subscript is 0" in reasons("x <- 1:3; for (i in 3:0) y <- x[i]")[1]


def test_a_branch_that_is_never_taken_is_still_written():
    assert python("if (1 > 0) a <- 1 else a <- 2^3").endswith("else:\n    a = 2**3")
    assert "raise NotImplementedError" in python("if (1 > 0) a <- 1 else a <- unknown()")


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("d <- cars\nd$dist <- unknown()\nmean(d$dist)", "`d` comes from line 2"),
        ("x <- 1\nf <- function() { x <<- 2; unknown() }\nf()\nx", "`x` comes from line 3"),
        ("set.seed(1)\nunknown()\nrnorm(1)", "random numbers follow those of line 2"),
        ("RNGkind('Wichmann-Hill')\nset.seed(1)\nrnorm(1)", "made as is set by line 1"),
        ("options(OutDec = ',')\n1.5", "settings of line 1"),
        ("x <- 1\nload('saved.RData')\nx", "may have been changed by line 2"),
        ("d <- cars; fit <- lm(dist ~ speed, d)\nd <- unknown()\nupdate(fit, . ~ 1)", "`d` comes"),
        ("f <- function(x) x[1]", "never called"),
        ("glmnet(1, 2)", "scikit-learn"),
        ("x <- 1:3\nx[-which(x > 5)]", "leaves out no elements"),
    ],
)
def test_what_is_left(script, words):
    assert words in reasons(script)[-1]


def test_a_new_value_or_a_new_seed_ends_the_dependence():
    found = reasons("x <- unknown()\nx <- 1\nset.seed(2)\nx + rnorm(1)")
    assert found[0] and found[1:] == [None, None, None]


def test_a_statement_is_left_at_the_time_limit():
    endless = "repeat x <- 1"
    assert reasons(endless, seconds=0) == ["it ran for more than 0 seconds"]


def test_names_strings_and_comments_never_become_code(capsys):
    script = '`a; print(1)` <- "\\"); print(2) #"\n# note\rprint(3)\nunknown("\nprint(4)")'
    with Session(script) as session:
        source = "\n".join(statement.python for statement in session.port(script))
    variables = {}
    exec(source, variables)  # noqa: S102
    assert capsys.readouterr().out == ""
    assert variables["a__print_1_"] == '"); print(2) #'


def test_a_file_is_written_only_by_the_ported_script(tmp_path):
    script = 'write.csv(cars, "out.csv", row.names = FALSE)\nnrow(read.csv("out.csv"))'
    writing, reading = ported(script, folder=tmp_path)
    assert ".to_csv(" in writing.python
    assert reading.output == "[1] 50\n"
    assert not list(tmp_path.iterdir())


def test_a_table_is_read_with_r_s_names_and_gaps(tmp_path):
    (tmp_path / "marks.csv").write_text("my mark,2nd,note\n1,NA,None\n,2.5,\n")
    output = ported('read.csv("marks.csv")', folder=tmp_path)[0].output
    assert output.split() == ["my.mark", "X2nd", "note", "1", "1", "NA", "None", "2", "NA", "2.5"]


def test_porting_leaves_the_stream_and_the_options_as_they_were():
    set_seed(1)
    expected = rnorm(1)
    set_seed(1)
    ported("set.seed(9); rnorm(3); options(digits = 3)")
    assert rnorm(1) == expected
    assert options().digits == 7


CODED = "d <- warpbreaks\ncontrasts(d$tension) <- contr.helmert(3)\n"


@pytest.mark.parametrize("rows", ["d", "d[d$breaks > 15, ]", "transform(d, z = 1)"])
def test_contrasts_follow_a_factor_into_copies_and_subsets(rows):
    script = f"{CODED}e <- {rows}\nfit <- lm(breaks ~ tension, e)"
    assert 'contrasts={"tension": tension_contrasts}' in python(script)


@pytest.mark.parametrize(
    "change",
    [
        "d <- rbind(d, d)",
        "d$tension <- c(d$tension)",
        "levels(d$tension) <- c('a', 'b', 'c')",
        "d <- aggregate(breaks ~ tension + wool, d, mean)",
    ],
)
def test_a_model_is_left_where_contrasts_can_t_be_followed(change):
    found = reasons(f"{CODED}{change}\nfit <- lm(breaks ~ tension, d)")
    assert found[-1]
    assert any("contrasts" in reason for reason in found if reason)


@pytest.mark.parametrize("name", ["+", "length", "mean.default"])
def test_nothing_is_ported_after_r_itself_is_redefined(name):
    redefinition, later = reasons(f"`{name}` <- function(...) 0\nx <- mean(seq_along(1:3) + 1)")
    assert "redefines" in redefinition
    assert later == f"it may use the `{name}` of line 1, which is left"
