import numpy as np
import pytest

from lmfit_r import LimitError, data, lm
from lmfit_r.core import reference_grid
from lmfit_r.core.reference_grid import ReferenceGrid

# From R's emmeans.
WOOL_MEANS = {
    "equal": [32.5185185185, 25.2592592593],
    "proportional": [30.8367346939, 24.9569160998],
    "outer": [30.8367346939, 24.9569160998],
    "cells": [28.7727272727, 25.2592592593],
    "flat": [32.5185185185, 25.2592592593],
}


@pytest.mark.parametrize("whole", [0, 2000])
@pytest.mark.parametrize("weights", WOOL_MEANS)
def test_averaged_rows_give_rs_means(weights, whole, monkeypatch):
    monkeypatch.setattr(reference_grid, "_MOST_POINTS_AT_ONCE", whole)
    fit = lm("breaks ~ wool * tension", data("warpbreaks").iloc[5:])
    grid = ReferenceGrid(fit)
    rows = grid.averaged({"wool": grid.levels("wool")}, weights=weights).rows
    assert rows @ fit.estimates.values == pytest.approx(WOOL_MEANS[weights])


def test_many_factors_are_averaged_term_by_term():
    random = np.random.default_rng(1)
    table = {f"f{i}": random.choice(list("abcd"), 400) for i in range(30)}
    grid = ReferenceGrid(lm("y ~ .", table | {"y": random.normal(size=400)}))
    rows = grid.averaged({"f0": grid.levels("f0")}).rows
    assert rows[:, 1:4] == pytest.approx(np.eye(4)[:, 1:])
    assert rows[:, 4:] == pytest.approx(0.25)
    with pytest.raises(LimitError, match="reference grid"):
        grid.averaged({name: grid.levels(name) for name in table})
