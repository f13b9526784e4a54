"""Small array routines, against numpy's slower ways of doing the same."""

import numpy as np
import pytest

from lmfit_r.base.arrays import rows_by_cell, stable_order


@pytest.mark.parametrize("count", [0, 10, 5000])
@pytest.mark.parametrize("decimals", [0, 12])
@pytest.mark.parametrize("share_missing", [0, 0.1])
def test_ties_and_gaps_keep_their_first_order(count, decimals, share_missing):
    rng = np.random.default_rng(count)
    values = rng.normal(size=count).round(decimals)
    values[rng.random(count) < share_missing] = np.nan
    assert stable_order(values).tolist() == np.argsort(values, kind="stable").tolist()


def test_cells_are_in_order_with_the_first_factor_fastest():
    codes = np.array([[1, 0, 1, 0, 0], [0, 1, 0, 0, 1]])
    assert [rows.tolist() for rows in rows_by_cell(codes)] == [[3], [0, 2], [1, 4]]
