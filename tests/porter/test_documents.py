"""Reading scripts, transcripts and R Markdown, before anything is ported."""

import pytest

from lmfit_r import FormulaError, LimitError
from lmfit_r.base import limits
from lmfit_r.porter.documents import Chunk, Passage, split_into_cells
from lmfit_r.porter.lecture import read_document


def test_a_transcript_keeps_its_line_numbers_and_its_output():
    document = read_document(
        "> x <- c(1,\n+ 2)\n> x\n[1] 1 2\n+ 3\n> 1 +* 2\nError: unexpected '*'\n"
    )
    assert document.chunks[0].code.split("\n")[:6] == ["x <- c(1,", "2)", "x", "", "", "# 1 +* 2"]
    assert document.recorded[2] == ""
    assert document.recorded[3] == "[1] 1 2\n+ 3\n"


def test_windows_line_ends_and_a_byte_order_mark_are_dropped():
    assert read_document("\ufeffx <- 1\r\ny <- 2\r\n", ".R").chunks[0].code == "x <- 1\ny <- 2\n"


@pytest.mark.parametrize(
    "opening",
    [
        "```{r my-plot, echo = F, fig.cap = 'a, b', fig.width=4}",
        "```{r, label='my-plot', echo=FALSE}\n#| fig.cap = 'a, b', fig.width = 4",
        "```{r}\n#| label: my-plot\n#| echo: false\n#| fig-cap: a, b\n#| fig-width: 4",
    ],
)
def test_each_way_of_writing_chunk_options(opening):
    (chunk,) = read_document(f"{opening}\n1\n```").chunks
    assert chunk.options == {"label": "my-plot", "echo": False, "fig-cap": "a, b", "fig-width": 4}
    assert (chunk.code, chunk.line) == ("1", opening.count("\n") + 2)


def test_defaults_hold_from_the_next_chunk_on():
    text = "```{r}\nknitr::opts_chunk$set(\n  echo = FALSE)\nx <- 1\n```\n```{r}\nx\n```"
    setup, later = read_document(text).chunks
    assert (setup.code, setup.options) == ("\n\nx <- 1", {})
    assert later.options == {"echo": False}


def test_a_chunk_may_borrow_another_s_code():
    text = "```{r a, eval=FALSE}\nplot(1)\n```\n```{r, ref.label='a'}\n```\n```{r, child='b'}\n```"
    shown, borrowing, child = read_document(text).chunks
    assert (shown.is_run, borrowing.is_run, borrowing.code) == (False, True, "plot(1)")
    assert "elsewhere" in child.reason_left


def test_other_languages_and_quoted_chunks_are_prose():
    text = "```{bash}\nls\n```\n````markdown\n```{r}\n1\n```\n````"
    (prose,) = read_document(text, ".Rmd").blocks
    assert prose == Passage(text.replace("{bash}", "bash"), 1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("text\n```{r}\n1", "line 2: this block of code is never closed"),
        ("\n```{r, echo = (}\n1\n```", "line 2"),
    ],
)
def test_a_mistake_names_its_line(text, message):
    with pytest.raises(FormulaError, match=message):
        read_document(text, ".Rmd")


def test_too_long_a_text_is_refused():
    with pytest.raises(LimitError):
        read_document("#" * (limits.PROGRAM_CHARACTERS + 1))


def test_a_script_is_cut_between_paragraphs_but_not_within_a_plot_or_a_function():
    code = "f <- function() {\n\n1\n}\n\n# Draw.\nplot(1)\n\nabline(h = 1)\n"
    cells = split_into_cells(Chunk(code, 1))
    assert [(cell.line, cell.code.split("\n")[0]) for cell in cells] == [
        (1, "f <- function() {"),
        (6, "# Draw."),
    ]


def test_yaml_may_hold_r_but_never_python():
    assert read_document("---\ndate: !r Sys.Date()\n---\n", ".Rmd").header == {
        "date": "`r Sys.Date()`"
    }
    with pytest.raises(FormulaError, match="YAML"):
        read_document("---\ndate: !!python/name:print\n---\n", ".Rmd")


@pytest.mark.parametrize(
    "text",
    [
        "Notes from class\n> x <- 1\n> x\n[1] 1",
        "\n    > x <- 1\n    > x\n    [1] 1",
        "\n>\xa0x <- 1\n>x\n[1] 1\n> q()\nSave workspace image? [y/n/c]: n",
    ],
)
def test_a_transcript_as_it_is_pasted_or_typed_out(text):
    document = read_document(text)
    assert document.chunks[0].code.split("\n")[1:3] == ["x <- 1", "x"]
    assert document.recorded[3] == "[1] 1\n"
    assert "q()" not in document.chunks[0].code


def test_a_script_with_a_line_that_starts_as_a_prompt_is_no_transcript():
    assert read_document("x <- (1\n> 2)").recorded is None


def test_an_entry_that_r_refused_is_a_comment_unless_it_may_have_done_something():
    text = "> x <- y\nError: object 'y' not found\n> for (i in 1:2) f(i)\nError in f(i) : no\n"
    assert read_document(text).chunks[0].code.split("\n")[:3] == [
        "# x <- y",
        "# Error: object 'y' not found",
        "for (i in 1:2) f(i)",
    ]


def test_a_prompt_may_follow_output_that_doesn_t_end_its_line():
    document = read_document('> cat("p > 0.5")\np > 0.5> 2 > 1\n[1] TRUE')
    assert document.chunks[0].code.split("\n")[1] == "2 > 1"


def test_mathematics_gets_dollar_signs_but_code_and_tex_s_line_breaks_stay():
    kept = r"`\(a\)` $$a \\[2pt] b \] c$$" + "\n```\n\\[ a \\]\n```\n"
    text = "\\( x \\) and\n\\[\ny = `r 1`\n\\]\n"
    assert (
        read_document(kept + text, ".Rmd").blocks[0].text == kept + "$x$ and\n$$\ny = `r 1`\n$$\n"
    )
    assert read_document(text, ".qmd").blocks[0].text == text


def test_a_chunk_that_includes_a_picture_is_markdown():
    text = "```{r, fig.cap='A map', out.width='50%'}\nknitr::include_graphics('a b.png')\n```"
    assert read_document(text).blocks[0].text == "![A map](a%20b.png){width=50%}"
