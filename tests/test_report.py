"""The manual's Quarto report runs without Quarto, and its tables reach Word. Numbers are R's."""

import ast
import re
from pathlib import Path

import pytest

from lmfit_r import options

REPORT = (Path(__file__).parents[1] / "docs" / "report.qmd").read_text(encoding="utf-8")
CODE = re.compile(r"```\{python\}\n(.*?)```|`\{python\} (.*?)`", re.S)


def value_of(code, names):
    """Run a cell, and give its last expression as a notebook would."""
    *before, last = ast.parse(code).body
    if isinstance(last, ast.Expr):
        last = ast.copy_location(ast.Assign([ast.Name("_", ast.Store())], last.value), last)
    module = ast.fix_missing_locations(ast.Module([*before, last], []))
    exec(compile(module, "<report>", "exec"), names)  # noqa: S102
    return names.pop("_", None)


def test_the_report(tmp_path):
    docx = pytest.importorskip("docx")
    pyplot = pytest.importorskip("matplotlib.pyplot")
    file, names, inline = docx.Document(), {}, []
    with options():
        for cell, expression in CODE.findall(REPORT):
            result = value_of(cell or expression, names)
            if expression:
                inline.append(result)
            elif caption := re.search(r"tbl-cap: (.*)", cell):
                assert "<table" in result._repr_html_() and "tabular" in result._repr_latex_()
                result.to_docx(file, caption=caption[1])
    pyplot.close("all")
    file.save(tmp_path / "report.docx")
    tables = docx.Document(tmp_path / "report.docx").tables
    rows = [[cell.text for cell in row.cells] for table in tables for row in table.rows]
    assert inline == ["p = 0.021", "2.90", "p = 0.0062"]
    assert len(tables) == 7
    assert ["A", "Low", "44.6", "3.65", "48", "37.2", "51.9"] in rows
    assert ["Black", "26 (14%)", "15 (12%)", "11 (19%)", ""] in rows
    assert ["Yes", "2.02", "1.08, 3.80", "0.028", "2.90", "1.37, 6.37", "0.006"] in rows
    assert "odds ratios" in rows[-1][0] and "Adjusted for age" in rows[-1][0]
