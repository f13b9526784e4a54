"""The manual's examples run, and print what it shows."""

import re
import subprocess
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import nbclient
import nbformat
import pytest
from builder import docstrings
from builder.examples import run_examples
from tools.cases import read_cases

from lmfit_r.language import table_parts
from lmfit_r.language.functions import FUNCTIONS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def text_of(page):
    return page.read_text(encoding="utf-8")


def trimmed(text):
    return "\n".join(line.rstrip() for line in text.split("\n")).strip("\n")


@pytest.mark.parametrize(
    "page", [p for p in PAGES if "```python" in text_of(p)], ids=lambda p: p.name
)
def test_examples(page):
    if page.name == "dask.md":
        pytest.importorskip("dask.dataframe")
    for example in run_examples(page):
        assert trimmed(example.printed) == trimmed(example.shown)
        plt.close("all")  # As the site does, since matplotlib warns of many open figures.


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for target in re.findall(r"\]\(([^)#]+)[^)]*\)", text_of(page)):
        assert (page.parent / target).exists(), target


def test_every_function_of_formulas_is_listed():
    listed = re.findall(r"`([\w.]+)[`(]", text_of(ROOT / "docs" / "formulas.md"))
    assert {*FUNCTIONS, *table_parts.FUNCTIONS} <= set(listed)


def test_the_gallery_has_every_function_that_starts_a_plot():
    called = re.findall(r"(\w+)\(", text_of(ROOT / "docs" / "gallery.md"))
    for function, names in docstrings.public_objects().items():
        if docstrings.is_function(function):
            axes = docstrings.arguments(function).get("ax", "")
            if axes and "add to" not in axes:
                assert names[0] in called


def test_the_notebook_runs(tmp_path, monkeypatch):
    monkeypatch.delenv("MPLBACKEND", raising=False)
    notebook = nbformat.read(ROOT / "docs" / "lectures.ipynb", as_version=4)
    nbclient.execute(notebook, cwd=str(tmp_path))
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    shown = [output.get("data", {}) for output in outputs]
    assert sum("image/png" in output for output in shown) == 7
    text = "".join(output.get("text/plain", "") for output in shown)
    assert "data = birthwt)" in text and "aov(formula = fit)" in text


def test_the_simulation_lecture_prints_what_r_does(tmp_path, monkeypatch):
    """The recorded text is that of the R in the notebook's comments."""
    monkeypatch.delenv("MPLBACKEND", raising=False)
    notebook = nbformat.read(ROOT / "docs" / "simulation_lecture.ipynb", as_version=4)
    nbclient.execute(notebook, cwd=str(tmp_path))
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    # On a busy machine a progress bar appears, and leaves an empty output.
    outputs = [output for output in outputs if output.get("data") != {}]
    texts = [output for output in outputs if "image/png" not in output.get("data", {})]
    assert len(outputs) - len(texts) == 3
    printed = "".join(output.get("text") or output["data"]["text/plain"] + "\n" for output in texts)
    assert printed.split() == text_of(ROOT / "tests/conformance/simulation_lecture.txt").split()


def test_the_readme_s_command_prints_the_nine_listings(tmp_path):
    printed = subprocess.check_output([sys.executable, "-m", "lmfit_r"], cwd=tmp_path, text=True)
    listings = re.split(r"\n## .*\n", printed)[1:]
    recorded = [case.output for case in read_cases(ROOT / "tests/conformance/lectures.cases")]
    assert len(listings) == 9
    assert all(any(output.startswith(listing) for output in recorded) for listing in listings)
