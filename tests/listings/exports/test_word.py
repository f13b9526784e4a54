"""Word files, read back. The numbers are R's."""

import io
import sys

import numpy as np
import pytest

import lmfit_r as r

docx = pytest.importorskip("docx")


def cells(table):
    return [[cell.text for cell in row.cells] for row in table.rows]


def test_a_real_table_with_its_caption_and_notes(mtcars, tmp_path):
    path = tmp_path / "anova.docx"
    r.anova(r.lm("mpg ~ wt", mtcars)).to_docx(path, caption="Fuel <&>", label="tbl-fuel", digits=3)
    file = docx.Document(path)
    header, wt, residuals, notes = cells(file.tables[0])
    assert header == ["", "Df", "Sum Sq", "Mean Sq", "F value", "Pr(>F)", ""]
    assert wt == ["wt", "1", "848", "848", "91.4", "1.3e-10", "***"]
    assert residuals[:4] == ["Residuals", "30", "278", "9"]
    assert len(set(notes)) == 1 and "Response: mpg" in notes[0]
    caption = file.paragraphs[0]
    assert (caption.text, caption.style.name) == ("Fuel <&>", "Caption")
    assert caption._p.xpath("w:bookmarkStart/@w:name") == ["tbl_fuel"]


def test_every_kind_of_result_adds_to_an_open_document():
    d = r.data("warpbreaks")
    fit = r.aov("breaks ~ wool + tension", d)
    results = [
        fit,
        r.summary(fit),
        r.coef(fit),
        r.t_test("breaks ~ wool", data=d),
        r.emmeans(fit, "tension"),
        r.table(d.wool, d.tension),
        r.power_t_test(n=20, delta=1),
        r.fitted(r.lm("y ~ x", {"x": np.arange(4.0), "y": np.array([1.0, 3, 2, 5])})),
    ]
    file = docx.Document()
    for result in results:
        result.to_docx(file)
    assert len(file.tables) == len(results)
    assert cells(file.tables[4])[1][:2] == ["L", "36.4"]


def test_control_characters_are_spelt_out(mtcars):
    stream = io.BytesIO()
    r.coef(r.lm("mpg ~ 0 + g", mtcars.assign(g=["a\x01", "≥65"] * 16))).to_docx(stream)
    assert {row[0] for row in cells(docx.Document(stream).tables[0])} == {"ga\\x01", "g≥65"}


def test_quarto_gets_a_block_for_each_format(mtcars, monkeypatch):
    table = r.tbl_regression(r.lm("mpg ~ wt", mtcars), {"wt": "```\n<w:p/> & co"})
    assert table._repr_markdown_() is None
    monkeypatch.setenv("QUARTO_FIG_FORMAT", "png")
    text = table._repr_markdown_()
    fences = [line[3:] for line in text.split("\n") if line.lstrip().startswith("```")]
    assert fences == ["{=openxml}", "", "{=latex}", "", "{=html}", ""]
    assert "``` &lt;w:p/&gt; &amp; co</w:t>" in text


def test_a_list_keeps_its_single_numbers(mtcars):
    file = docx.Document()
    r.predict(r.lm("mpg ~ wt", mtcars), mtcars.head(2), se_fit=True).to_docx(file)
    assert cells(file.tables[1])[-1][0] == "df: 30\nresidual.scale: 3.045882"


def test_refusals(mtcars, monkeypatch, tmp_path):
    fit = r.lm("mpg ~ wt", mtcars)
    with pytest.raises(r.LmfitError, match="must name a file"):
        fit.to_docx(None)
    with pytest.raises(r.LimitError, match="columns"):
        r.table([1] * 70, list(range(70))).to_docx(tmp_path / "wide.docx")
    monkeypatch.setitem(sys.modules, "docx", None)
    with pytest.raises(ImportError, match=r"\[word\]"):
        fit.to_docx(tmp_path / "fit.docx")
