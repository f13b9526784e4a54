"""The manual's Quarto papers run without Quarto, and their tables reach Word.

The numbers are R's, from the same seeds, with marginaleffects, lmerTest, emmeans and AER.
"""

import shutil
import subprocess
from pathlib import Path

import pytest
from builder.papers import run_paper, write_page

PAPERS = Path(__file__).parents[1] / "docs" / "papers"

# A warning would be printed in the middle of the paper.
pytestmark = pytest.mark.filterwarnings("error::lmfit_r.LmfitWarning")


def quoted_numbers_and_rows(name):
    """What a paper's sentences quote, and the rows of its tables as Word has them."""
    file = pytest.importorskip("docx").Document()
    quoted = []
    for result in run_paper(PAPERS / name):
        if result.is_inline:
            quoted.append(str(result.value))
        elif result.label.startswith("tbl-"):
            result.value.to_docx(file, caption=result.caption)
    rows = [[cell.text for cell in row.cells] for table in file.tables for row in table.rows]
    return quoted, rows


def test_the_cohort():
    quoted, rows = quoted_numbers_and_rows("cohort.qmd")
    assert quoted[:3] == ["3,000", "2,850", "416"]
    assert quoted[3:] == [
        "1.89 (95% CI 1.47 to 2.41)",
        "0.075 (95% CI 0.045 to 0.106)",
        "1.60 (95% CI 1.34 to 1.91)",
    ]
    assert ["Smoker", "1.34", "1.08, 1.67", "", "1.89", "1.47, 2.41", ""] in rows
    assert ["Smoker", "0.2014", "0.0139", "0.1741", "0.2286"] in rows


def test_the_experiment():
    quoted, rows = quoted_numbers_and_rows("experiment.qmd")
    assert quoted == ["6", "72", "0.33", "0.99", "11.1", "8.9", "13.3"]
    assert ["Nitrogen", "3", "39.7", "35.01", "<0.001"] in rows
    assert ["0.4", "28.5", "1.79", "7.11", "24.3", "32.7", "c"] in rows


def test_the_wage_study():
    quoted, rows = quoted_numbers_and_rows("wages.qmd")
    assert quoted == ["2,400", "80", "0.08", "0.140", "428", "0.065", "0.033", "0.096"]
    assert ["", "(0.0095)", "(0.0095)", "(0.0160)"] in rows


def test_the_page_for_the_site(tmp_path):
    write_page(Path(shutil.copy(PAPERS / "wages.qmd", tmp_path)))
    page = (tmp_path / "wages.md").read_text(encoding="utf-8")
    assert page.startswith("# The return to schooling")
    assert "puts the return at 0.140 (Table 2)" in page
    assert "Table 2: The return to a year of school.</caption>" in page
    assert "{python}" not in page
    assert (tmp_path / "wages-fig-returns.png").exists()


@pytest.mark.skipif(not shutil.which("pandoc"), reason="pandoc is not installed")
@pytest.mark.parametrize(("cell", "is_unframed"), [("`<w:tbl>`{=openxml}", True), ("text", False)])
def test_the_filter_for_word_removes_only_quarto_s_frames(cell, is_unframed):
    command = ["pandoc", "--lua-filter", str(PAPERS / "word_tables.lua"), "--to", "native"]
    one_cell = f"| |\n|-|\n| {cell} |\n"
    result = subprocess.run(command, input=one_cell, capture_output=True, text=True, check=True)
    assert ("Table" not in result.stdout) == is_unframed
