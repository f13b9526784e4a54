"""R's recorded output, character for character."""

import json
from pathlib import Path

import pandas as pd
import pytest
from tools.cases import SHARED, agree, agree_roughly, read_cases, run_python

FILES = sorted((Path(__file__).parent / "conformance").glob("*.cases"))
CASES = {f"{path.stem}: {case.name}": case for path in FILES for case in read_cases(path)}
DATA = SHARED / "conformance" / "data"


def frame(name):
    if not DATA.is_dir():
        pytest.skip("the book's salt data have no licence, so they are not in the repository")
    table = pd.read_csv(DATA / f"{name}.csv", index_col=0)
    for column, factor in json.loads((DATA / "factors.json").read_text())[name].items():
        table[column] = pd.Categorical(table[column], factor["levels"], factor["ordered"])
    return table


@pytest.mark.parametrize("name", CASES)
def test_output_is_r_s(name, tmp_path):
    expected, found = CASES[name].output, run_python(CASES[name].python, tmp_path, frame=frame)
    if CASES[name].name.startswith("about"):  # Its digits depend on where R's optimiser stopped.
        assert agree_roughly(expected, found), found
    else:
        assert agree(expected, found), found


@pytest.mark.parametrize("name", ["level summary", "level confint", "summary", "confint"])
def test_synthetic_salt_gives_the_lecture_s_listings(name, tmp_path):
    case = CASES[f"lectures: salt {name}"]
    code = case.python.replace('frame("salt")', 'data("salt_synthetic")')
    assert run_python(code, tmp_path) == case.output
