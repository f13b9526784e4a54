"""`lmfit-r port`, as a lecturer runs it."""

import json
import runpy
import shutil
from pathlib import Path

import pytest

import lmfit_r
from lmfit_r.__main__ import main
from lmfit_r.porter.r_process import run_statements

LECTURE = """\
---
title: Braking
output: html_document
---

```{r setup, include=FALSE}
fit <- lm(dist ~ speed, data = cars)
```

The slope is `r round(coef(fit)[2], 2)`, or 100% of {it}.

More text.

```{r slopes, warning=FALSE, fig.align="center"}
# The slope.
coef(fit)[2]
```

```{r, eval=FALSE}
fit <- 1
```

```{r}
nobs(fit)
```
"""
PRINTED = "   speed \n3.932409 \n[1] 50\n"


@pytest.fixture(autouse=True)
def in_empty_folder_without_r(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RSCRIPT", "no-such-program")
    monkeypatch.setenv("MPLBACKEND", "Agg")


def port(name, text, *options, encoding="utf-8"):
    Path(name).write_text(text, encoding=encoding)
    return main(["port", name, *options])


def test_a_script_prints_what_r_prints(capsys):
    assert port("a.Rmd", LECTURE, "-o", "a.py") == 0
    assert capsys.readouterr().out == "Ported 5 of 5 statements.\nWrote a.py.\n"
    runpy.run_path("a.py")
    assert capsys.readouterr().out == PRINTED
    assert "# More text." in Path("a.py").read_text()


def test_a_document_becomes_a_notebook():
    assert port("a.Rmd", LECTURE) == 0
    cells = json.loads(Path("a.ipynb").read_text())["cells"]
    kinds = [cell["cell_type"][0] for cell in cells]
    assert kinds == list("mcccmcmc")
    assert cells[2]["metadata"]["tags"] == ["remove-input", "remove-output"]
    names = {}
    for cell in cells[1:3]:
        exec("".join(cell["source"]), names)  # noqa: S102
    paragraph = eval("".join(cells[3]["source"]), names)  # noqa: S307
    assert paragraph.data.strip() == "The slope is 3.93, or 100% of {it}."


@pytest.mark.parametrize(
    ("prose", "shown", "is_f_string"),
    [
        (r"$\hat{y} = \{`r 1 + 1`\}$ \N{DASH}", r"$\hat{y} = \{2\}$ \N{DASH}", True),
        ('"`r "a"`" is {1 + 1}, "quoted"', '"a" is {1 + 1}, "quoted"', True),
        ("$$\n`r 2` \\\\\n$$ \\", "$$\n2 \\\\\n$$ \\", False),
        ('""" + str(1) + """ `r 2`', '""" + str(1) + """ 2', False),
        (r'`r "#"` and `r "\\"`.', "# and \\.", False),
    ],
)
def test_a_notebook_s_paragraph_with_inline_code_keeps_its_text(prose, shown, is_f_string):
    assert port("a.Rmd", prose) == 0
    cells = json.loads(Path("a.ipynb").read_text())["cells"]
    imports, paragraph = ("".join(cell["source"]) for cell in cells)
    names = {}
    exec(imports, names)  # noqa: S102
    assert eval(paragraph, names).data.strip() == shown  # noqa: S307
    assert ('f"""\n' in paragraph) == is_f_string


def test_quarto_keeps_options_and_inline_code():
    assert port("a.Rmd", LECTURE, "-o", "a.qmd") == 0
    text = Path("a.qmd").read_text()
    assert text.startswith("---\ntitle: Braking\nformat: html\njupyter: python3\n---\n")
    assert "#| label: slopes\n#| warning: false\n# The slope.\n" in text
    assert "#| eval: false\nfit = 1\n" in text
    assert "The slope is `{python} inline_text(" in text


def test_what_is_left_is_listed_and_fails_the_command(capsys):
    assert port("a.R", "x <- 1\ny <- mystery(x)\ny\nx\n") == 1
    summary = capsys.readouterr().out
    assert summary.startswith("Ported 2 of 4 statements.\n  line 2: y <- mystery(x)\n    left: ")
    assert "line 3: y\n" in summary
    runpy.run_path("a.py")
    assert capsys.readouterr().out == "[1] 1\n"


def test_nothing_is_overwritten_unasked(capsys):
    Path("a.py").write_text("mine")
    assert port("a.R", "1") == 2
    assert "--force" in capsys.readouterr().err
    assert Path("a.py").read_text() == "mine"
    assert port("a.R", "1", "--force") == 0
    assert port("a.qmd", LECTURE, "-o", "a.qmd", "--force") == 2
    assert Path("a.qmd").read_text() == LECTURE


def test_another_encoding_must_be_named(capsys):
    assert port("a.R", "# Zoë\n1", encoding="cp1252") == 2
    assert "line 1 is not utf-8; give the file's encoding" in capsys.readouterr().err
    assert port("a.R", "# Zoë\n1", "--encoding", "cp1252", encoding="cp1252") == 0
    assert "# Zoë" in Path("a.py").read_text(encoding="utf-8")


def test_a_syntax_error_names_its_line_and_writes_nothing(capsys):
    assert port("a.Rmd", "Text\n\n```{r}\n1\nx <- )\n```") == 2
    message = capsys.readouterr().err
    assert message.startswith("a.Rmd: line 5: ")
    assert message.endswith("\n    x <- )\n         ^\n")
    assert not Path("a.ipynb").exists()


def test_prose_can_t_become_code(capsys):
    prose = "coding: utf-7\n+AAo-print(1)\x0cprint(2)\x0bprint(3)\u2028print(4)\rprint(5)\n"
    assert port("a.Rmd", prose, "-o", "a.py") == 0
    capsys.readouterr()
    runpy.run_path("a.py")
    assert capsys.readouterr().out == ""


def test_a_transcript_checks_itself(capsys):
    transcript = "> x <- c(3, 1, 4); mean(x)\n[1] 2.666667\n> x[-1]\n[1] 1 5\n"
    assert port("a.txt", transcript, "--check") == 1
    assert capsys.readouterr().out.endswith(
        "Checked against the transcript: 1 of 2 outputs agree.\n"
        "line 3: x[-1]\n       R | [1] 1 5\n  Python | [1] 1 4\n"
    )


def test_knitted_markdown_is_checked_without_r(capsys):
    Path("a.md").write_text("``` r\nnobs(fit)\n```\n\n```\n## [1] 50\n```\n")
    assert port("a.Rmd", LECTURE, "--check") == 0
    assert "Checked against a.md: 1 of 1 outputs agree." in capsys.readouterr().out


def test_a_knitted_table_is_checked_but_not_a_table_in_the_prose(capsys):
    table = "| speed| dist|\n|-----:|----:|\n|     4|    2|\n"
    first, second = 'knitr::kable(head(cars, 1), caption = "Cars")', "x <- 1"
    knitted = f"``` r\n{first}\n```\n\nTable: Cars\n\n{table}\n``` r\n{second}\n```\n\n{table}"
    Path("a.md").write_text(knitted)
    text = f"```{{r}}\n{first}\n```\n\n```{{r}}\n{second}\n```\n\n{table}"
    assert port("a.Rmd", text, "--check") == 0
    assert "1 of 1 outputs agree." in capsys.readouterr().out


def test_a_check_with_nothing_to_compare_says_so(capsys):
    assert port("a.R", "1", "--check") == 2
    assert "--check needs R's output" in capsys.readouterr().err


def test_saved_data_are_found_from_the_output_s_folder(capsys, monkeypatch):
    pytest.importorskip("rdata")
    shutil.copytree(Path(__file__).parents[1] / "describe/pupils/data", "out/data/pupils")
    assert port("a.R", "library(pupils)\nlevels(marks$level)", "-o", "out/a.py") == 0
    capsys.readouterr()
    monkeypatch.chdir("out")
    runpy.run_path("a.py")
    assert capsys.readouterr().out == '[1] "low"  "high"\n'


@pytest.mark.skipif(shutil.which("Rscript") is None, reason="R is not installed")
def test_with_r_data_are_saved_and_output_is_checked(capsys, monkeypatch):
    monkeypatch.delenv("RSCRIPT")
    script = 'head(Orange, 2)\nmean(cars$dist)\nwrite.csv(cars, "cars.csv")'
    assert port("a.R", script, "--check") == 0
    assert "Checked against Rscript: 2 of 2 outputs agree." in capsys.readouterr().out
    assert sorted(path.name for path in Path().rglob("*.*")) == ["Orange.rda", "a.R", "a.py"]


def test_a_cell_that_ends_with_a_plot_shows_no_axes():
    assert port("a.R", "plot(1:3)  # Zoë\n\nnrow(cars)", "-o", "a.ipynb") == 0
    cells = json.loads(Path("a.ipynb").read_text(encoding="utf-8"))["cells"]
    assert "".join(cells[1]["source"]).endswith(");  # Zoë")
    assert not "".join(cells[2]["source"]).endswith(";")


@pytest.mark.skipif(shutil.which("Rscript") is None, reason="R is not installed")
def test_the_check_s_r_skips_calls_that_write_or_delete(monkeypatch):
    monkeypatch.delenv("RSCRIPT")
    Path("kept").write_text("")
    statements = [
        'if (TRUE) base::unlink("kept")',
        'f <- function(x, y = 2) { write.csv(x[, 1], "new.csv"); y }',
        "f(cars)",
        "plot(1); dev.off(); plot(2)",
        'do.call("write.csv", list(cars, "new.csv")); lapply("kept", file.remove)',
        'if (!require(no.such.package)) cat("new", file = "new.txt")',
    ]
    assert run_statements(statements, Path.cwd(), 60)[:3] == ["", "", "[1] 2\n"]
    assert [path.name for path in Path().iterdir()] == ["kept"]


def test_a_chunk_s_figure_has_its_size():
    assert port("a.Rmd", "```{r, fig.width=12}\nplot(1:3)\n```", "-o", "a.qmd") == 0
    text = Path("a.qmd").read_text()
    assert "import matplotlib.pyplot as plt" in text
    assert text.endswith("\nplt.gcf().set_size_inches(12, 5)\n```\n")


def test_a_hidden_figure_stays_hidden():
    assert port("a.Rmd", '```{r, fig.show="hide"}\nmean(1:3)\nplot(cars)\n```', "-o", "a.qmd") == 0
    assert 'plot(cars)\nplt.close("all")\n```' in Path("a.qmd").read_text()
    assert "import matplotlib.pyplot as plt" in Path("a.qmd").read_text()


def test_the_summary_says_when_r_would_have_helped(capsys):
    assert port("a.R", "library(faraway)\nhead(gala)") == 1
    assert "Rscript was not found" in capsys.readouterr().out


def test_a_value_is_printed_if_lines_of_ours_follow_it():
    chunk = "```{r}\npar(mfrow = c(1, 2))\ncoef(lm(dist ~ 1, cars))\n```"
    assert port("a.Rmd", chunk, "-o", "a.qmd") == 0
    assert "\nprint(coef(" in Path("a.qmd").read_text()


def printed_by(text, capsys):
    """What a document prints, once it is ported to a script."""
    port("a.Rmd", text, "-o", "a.py")
    capsys.readouterr()
    runpy.run_path("a.py")
    return capsys.readouterr().out


def test_inline_code_may_be_the_first_to_use_a_data_set(capsys):
    text = "There are `r nrow(cars)`.\n```{r}\nncol(cars)\n```"
    assert printed_by(text, capsys) == "[1] 2\n"
    assert port("a.Rmd", text, "-o", "a.qmd") == 0
    assert 'cars = data("cars")\n```\n\nThere are `{python}' in Path("a.qmd").read_text()


def test_a_script_draws_the_random_numbers_of_inline_code(capsys):
    text = "```{r}\nset.seed(1)\n```\n`r rnorm(1)`\n```{r}\nrnorm(1)\n```"
    assert printed_by(text, capsys) == "[1] 0.1836433\n"


def test_what_depends_on_inline_code_that_is_left_is_left(capsys):
    assert printed_by("```{r}\nx <- 1\n```\n`r x <- 2; x`\n```{r}\nx\n```", capsys) == ""


def test_a_string_can_t_break_out_of_inline_code():
    assert port("a.Rmd", r'`r "\x60 \x60{python} 1"`', "-o", "a.qmd") == 0
    assert Path("a.qmd").read_text().count("`{python} ") == 1


def test_parameters_and_options_that_are_code_are_worked_out(capsys):
    text = (
        "---\nparams:\n  n: 3\n  solutions:\n    value: no\n---\n"
        "```{r, eval=params$solutions}\n1\n```\n"
        "```{r}\n#| eval: !expr params$n > 2\nparams$n\n```\n"
        "```{r, eval=mystery()}\nparams <- 1\n```\n```{r}\nparams\n```"
    )
    assert printed_by(text, capsys) == "[1] 3\n"
    assert "NOT PORTED: only R can tell whether it is run" in Path("a.py").read_text()


def test_a_chunk_that_is_not_run_puts_nothing_in_doubt(capsys):
    text = "```{r, eval=FALSE}\noptions(OutDec = ',')\n```\n```{r}\n1.5\n```"
    assert printed_by(text, capsys) == "[1] 1.5\n"


def test_a_child_document_may_have_changed_any_variable(capsys):
    text = "```{r}\nx <- 1\n```\n```{r, child='b.Rmd'}\n```\n```{r}\nx\n```"
    assert printed_by(text, capsys) == ""


def test_quarto_s_header_has_the_defaults_and_the_format_s_settings():
    text = (
        "---\noutput:\n  bookdown::html_document2:\n    toc: true\n---\n"
        "```{r}\nknitr::opts_chunk$set(echo = FALSE, fig.align = 'center')\n```\n"
        "Figure \\@ref(fig:dots)\n```{r dots}\nplot(1:3)\n```\n```{r, echo=TRUE}\n1\n```"
    )
    assert port("a.Rmd", text, "-o", "a.qmd") == 0
    text = Path("a.qmd").read_text()
    header = "format:\n  html:\n    toc: true\nfig-align: center\nexecute:\n  echo: false\n"
    assert text.startswith(f"---\n{header}")
    assert "Figure [-@fig-dots]\n\n```{python}\n#| label: fig-dots\nplot(" in text
    assert "#| echo: true\nshow(1)" in text


def test_a_notebook_s_headings_have_no_attributes():
    assert port("a.Rmd", "## Sets {1, 2} {#sets .tabset}\n") == 0
    assert json.loads(Path("a.ipynb").read_text())["cells"][0]["source"] == ["## Sets {1, 2}"]


def test_a_figure_that_a_function_draws_has_its_size():
    chunk = "```{r, fig.width=12}\nf <- function() plot(1:3)\nf()\n```"
    assert port("a.Rmd", chunk, "-o", "a.qmd") == 0
    assert "set_size_inches(12, 5)" in Path("a.qmd").read_text()


@pytest.mark.skipif(shutil.which("Rscript") is None, reason="R is not installed")
def test_random_numbers_without_a_seed_are_checked_on_the_same_one(capsys, monkeypatch):
    monkeypatch.delenv("RSCRIPT")
    assert port("a.R", "rnorm(2)", "--check") == 0
    assert "set_seed" not in Path("a.py").read_text()


def test_a_line_that_never_runs_and_is_left_is_listed_too(capsys):
    script = "1\nf <- function(x) {\n  if (x < 0)\n    mystery(x)\n  x\n}\nf(2)"
    assert port("a.R", script) == 1
    assert capsys.readouterr().out.startswith("Ported 2 of 3 statements.\n  line 4: mystery(x)\n")
    runpy.run_path("a.py")
    assert capsys.readouterr().out == "[1] 1\n[1] 2\n"


@pytest.mark.skipif(shutil.which("Rscript") is None, reason="R is not installed")
def test_the_check_reads_back_what_the_script_writes(capsys, monkeypatch):
    monkeypatch.delenv("RSCRIPT")
    Path("d.csv").write_text("old\n1\n")
    script = """
        pdf <- function(d) { write.csv(d, "d.csv", row.names = FALSE); nrow(d) }
        n <- pdf(cars)
        n
        names(read.csv("./d.csv"))
    """
    assert port("a.R", script, "--check") == 0
    assert "2 of 2 outputs agree" in capsys.readouterr().out
    assert Path("d.csv").read_text() == "old\n1\n"


@pytest.mark.skipif(shutil.which("Rscript") is None, reason="R is not installed")
def test_data_are_found_in_the_packages_that_a_package_attaches(capsys, monkeypatch):
    monkeypatch.delenv("RSCRIPT")
    if run_statements(['nzchar(system.file(package = "car"))'], Path.cwd(), 60) != ["[1] TRUE\n"]:
        pytest.skip("car is not installed")
    assert port("a.R", "library(car)\nnrow(Prestige)") == 0
    assert f"Saved {Path('data/car/Prestige.rda')} from R." in capsys.readouterr().out
    monkeypatch.setenv("RSCRIPT", "no-such-program")
    assert port("b.R", "library(car)\nnrow(Prestige)") == 0


def test_several_files_are_ported_each_by_itself(capsys):
    Path("a.R").write_text("x <- 1")
    Path("b.R").write_text("x")
    assert main(["port", "a.R", "b.R"]) == 1
    assert "Wrote a.py.\n== b.R\nPorted 0 of 1 statements." in capsys.readouterr().out
    assert main(["port", "missing.R", "--force", "a.R"]) == 2
    assert "Wrote a.py." in capsys.readouterr().out


def test_a_format_that_is_not_read_is_told_how_to_get_its_code(capsys):
    assert port("a.Rnw", "\\documentclass{article}") == 2
    assert "knitr::purl" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("week1/lecture.Rmd", {}, "takes the R itself"),
        ("1", {"folder": "missing"}, "there is no folder missing"),
        ("1", {"seconds": 0}, "must be more than 0"),
        ("1", {"seconds": "long"}, "`seconds`"),
    ],
)
def test_the_function_refuses_bad_arguments_at_once(text, options, message):
    with pytest.raises(lmfit_r.ArgumentError, match=message):
        lmfit_r.port(text, **options)


def test_a_batch_run_is_checked_but_for_its_timing_and_unseeded_draws(capsys):
    transcript = (
        "R version 4.4.1\n\n> 1\n[1] 1\n> runif(1)\n[1] 0.5\n"
        "> proc.time()\n   user  system elapsed \n  0.117   0.020   0.129 \n"
    )
    assert port("a.Rout", transcript, "--check") == 1
    report = capsys.readouterr().out
    assert report.startswith("Ported 2 of 2 statements.")
    assert report.endswith(
        "Line 5 draws random numbers before any `set.seed`, so they can't agree.\n"
    )
