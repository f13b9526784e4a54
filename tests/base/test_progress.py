import sys
from math import inf

import nbclient
import nbformat
import pytest

from lmfit_r import lm, regsubsets, replicate, simulate
from lmfit_r.base import progress


@pytest.mark.parametrize(("terminal", "patience", "shown"), [(1, 0, 1), (0, 0, 0), (1, inf, 0)])
def test_only_long_work_in_a_terminal_shows_a_bar(terminal, patience, shown, capsys, monkeypatch):
    monkeypatch.setattr(progress, "_PATIENCE", patience)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    with progress.Progress("work", 4) as bar:
        bar.advance()
    assert ("25%" in capsys.readouterr().err) == shown


@pytest.mark.parametrize(
    ("title", "work"),
    [
        ("replicate", lambda d: replicate(3, lambda: 1)),
        ("simulate", lambda d: simulate(lm("mpg ~ wt", d))),
        ("regsubsets", lambda d: regsubsets("mpg ~ .", d, method="forward")),
        ("regsubsets", lambda d: regsubsets("mpg ~ .", d, method="backward")),
    ],
)
def test_repeated_work_has_a_bar(title, work, mtcars, capsys, monkeypatch):
    monkeypatch.setattr(progress, "_PATIENCE", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    work(mtcars)
    assert f"{title} [" in capsys.readouterr().err


def test_a_saved_notebook_has_no_bar_and_a_short_traceback():
    cells = [
        "from lmfit_r import *; import lmfit_r.base.progress as p; p._PATIENCE = p._REFRESH = 0",
        "x = replicate(3, lambda: 1)",
        "lm('dist ~ sped', data('cars'))",
    ]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])
    nbclient.execute(notebook, allow_errors=True)
    (wiped,) = notebook.cells[1].outputs
    assert wiped.data == {}
    (error,) = notebook.cells[2].outputs
    assert error.traceback[0] == f"Cell In[3], line 1\n    {cells[2]}"
    assert len(error.traceback) == 2 and "did you mean `speed`" in error.traceback[1]
