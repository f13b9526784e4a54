"""What a cell gives Quarto, which keeps one block for each of its formats."""

import re
import shutil
import subprocess

import pytest

import lmfit_r as r

AWKWARD = '```\n<w:p/> & "co" \\ #x ::: $ {{< meta title >}}'


@pytest.fixture
def output(mtcars, monkeypatch):
    cars = mtcars.assign(g=[AWKWARD, "b"] * 16)
    means = r.emmeans(r.lm("mpg ~ g + factor(am)", cars), "~ g | am")
    with r.options(display="tables"):
        assert means._repr_markdown_() is None
        monkeypatch.setenv("QUARTO_FIG_FORMAT", "png")
        return means._repr_markdown_()


def test_each_block_is_only_for_its_format(output):
    blocks = re.findall(r'content-visible when-format="(\w+)"}\n```{=(\w+)}', output)
    assert dict(blocks) == {"docx": "openxml", "latex": "latex", "typst": "typst", "html": "html"}
    assert sum(line.lstrip().startswith("```") for line in output.split("\n")) == 8
    assert output.count("am = 1") == 5  # The last is the Markdown, for slides.


@pytest.mark.skipif(not shutil.which("typst"), reason="Typst is not installed")
def test_typst_compiles(output, tmp_path):
    (code,) = re.findall(r"```{=typst}\n(.*?)\n```\n", output, re.S)
    (tmp_path / "table.typ").write_text(code, encoding="utf-8")
    result = subprocess.run(["typst", "compile", "table.typ"], cwd=tmp_path, capture_output=True)
    assert result.returncode == 0, result.stderr


def test_cells_of_numbers_do_not_wrap_though_quarto_drops_the_table_s_style(output):
    cells = re.findall(r'<td style="([^"]*text-align: right[^"]*)"', output)
    assert cells and all("white-space: nowrap" in style for style in cells)


def test_no_label_is_read_as_a_shortcode(output):
    assert "meta title" in output and "{{<" not in output


def test_headers_may_wrap_so_that_a_table_fits_the_page(output):
    assert 'white-space: normal">Lower limit</th>' in output
    assert 'white-space: nowrap">Mean</th>' in output  # Or "p-value" would break at its hyphen.


@pytest.mark.skipif(not shutil.which("typst"), reason="Typst is not installed")
def test_typst_centres_a_table(mtcars, monkeypatch, tmp_path):
    from matplotlib.image import imread

    monkeypatch.setenv("QUARTO_FIG_FORMAT", "png")
    output = r.datasummary_df(mtcars.iloc[:3, :7])._repr_markdown_()
    (code,) = re.findall(r"```{=typst}\n(.*?)\n```\n", output, re.S)
    (tmp_path / "table.typ").write_text(f"#figure[{code}]", encoding="utf-8")
    subprocess.run(["typst", "compile", "table.typ", "table.png"], cwd=tmp_path, check=True)
    has_ink = (imread(tmp_path / "table.png") < 0.9).any(axis=(0, 2))
    left_margin, right_margin = has_ink.argmax(), has_ink[::-1].argmax()
    assert abs(left_margin - right_margin) <= 2
