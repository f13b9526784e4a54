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


@pytest.mark.parametrize("letter", ["\ufffe", "\uffff", "\x0e"])
def test_characters_that_xml_forbids_are_spelt_out(letter):
    file = docx.Document()
    fit = r.lm("y ~ g", {"y": [1, 2, 3, 5], "g": ["a", "a", f"b{letter}", f"b{letter}"]})
    r.coef(fit).to_docx(file, caption=f"{letter}\ud800")
    assert cells(file.tables[0])[1][0] == "gb" + repr(letter)[1:-1]


def test_a_caption_takes_the_file_s_own_style(mtcars):
    table = r.confint(r.lm("mpg ~ wt", mtcars))
    german, bare = docx.Document(), docx.Document()
    german.styles["Caption"].style_id = "Beschriftung"
    bare.styles["Caption"].delete()
    for file in (german, bare):
        table.to_docx(file, caption="Grenzen")
        assert file.paragraphs[0].style.name == "Caption"


def test_one_font_size_and_nothing_breaks(birthwt):
    file = docx.Document()
    r.tbl_summary(birthwt, by="ftv").add_overall().to_docx(file)
    r.summary(r.lm("bwt ~ age", birthwt)).to_docx(file)
    body = file.element.body
    assert set(body.xpath("//w:sz/@w:val")) == {"18"}
    assert len(body.xpath("//w:cantSplit")) == len(body.xpath("//w:tr"))
    assert len(body.xpath("//w:tblHeader")) == 2
    assert cells(file.tables[0])[0][1] == "Overall, N\u00a0=\u00a0189"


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
