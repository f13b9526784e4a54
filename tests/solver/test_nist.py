"""Correct digits on NIST's certified problems."""

import re

import numpy as np
import pandas as pd
import pytest
from tools.cases import SHARED

from lmfit_r import anova, coef, lm

pytestmark = pytest.mark.skipif(
    not (SHARED / "nist").is_dir(), reason="NIST's data sets are not in the repository"
)


def load(name):
    path = SHARED / "nist" / f"{name}.dat"
    table = pd.DataFrame(np.loadtxt(path, skiprows=60))
    return path.read_text(), table.set_axis([f"v{j}" for j in table], axis=1)


def digits(found, certified):
    error = np.max(np.abs(found - certified) / np.abs(certified))
    return float(-np.log10(max(error, 1e-15)))  # A parallel worker can report only plain floats.


def powers(degree):
    return f"poly(v1, {degree}, raw = TRUE)"


@pytest.mark.parametrize(
    ("name", "right", "floor"),
    [
        ("Norris", "v1", 12.3),
        ("Pontius", powers(2), 12.0),
        ("NoInt1", "v1 - 1", 14.2),
        ("NoInt2", "v1 - 1", 14.5),
        ("Longley", ".", 12.9),
        ("Filip", powers(10), 7.0),
        *((f"Wampler{n}", powers(5), f) for n, f in enumerate([11.3, 12.8, 11.5, 10.1, 8.1], 1)),
    ],
)
def test_coefficients(name, right, floor, record_property):
    text, d = load(name)
    certified = np.array(re.findall(r"(?m)^\s+B\d+\s+(\S+)", text), dtype=float)
    found = digits(coef(lm(f"v0 ~ {right}", d, tol=1e-10 if name == "Filip" else None)), certified)
    record_property("digits", found)
    assert found >= floor


def test_filip_s_last_power_is_aliased_by_default():
    assert coef(lm(f"v0 ~ {powers(10)}", load("Filip")[1])).isna().tolist() == [False] * 10 + [True]


@pytest.mark.filterwarnings("ignore:ANOVA F-tests on an essentially perfect fit")
@pytest.mark.parametrize(
    ("name", "floor"),
    {
        "SiRstv": 12.8,
        "AtmWtAg": 9.2,
        "SmLs01": 14.5,
        "SmLs04": 9.7,
        "SmLs07": 4.3,
        "SmLs08": 3.5,
    }.items(),
)
def test_f_statistics(name, floor, record_property):
    text, d = load(name)
    certified = float(re.search(r"(?m)^Between .*\s(\S+)\s*$", text)[1])
    found = digits(anova(lm("v1 ~ factor(v0)", d))["F value"].iloc[0], certified)
    record_property("digits", found)
    assert found >= floor
