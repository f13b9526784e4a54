"""Results round by R's rule. The expected values are R's."""

import numpy as np
import pytest

from lmfit_r.base.labelled import Labelled
from lmfit_r.results.pandas_types import table, vector
from lmfit_r.values.matching import unlabelled_rows

HALVES = np.array([0.15, 0.25, 0.35, 0.45, 0.55, 0.65, -0.15, np.nan, np.inf])
IN_R = [0.1, 0.2, 0.3, 0.4, 0.6, 0.7, -0.1, np.nan, np.inf]


@pytest.mark.parametrize("rows", [list("abcdefghi"), unlabelled_rows(9)])
@pytest.mark.parametrize("rounding", [round, np.round, lambda x, digits: x.round(digits)])
def test_halves(rows, rounding):
    for result in (vector(HALVES, rows), table(Labelled.of(rows, {"x": HALVES}))):
        found = rounding(result, 1)
        assert type(found) is type(result)
        np.testing.assert_array_equal(np.ravel(found), IN_R)
        np.testing.assert_array_equal(np.ravel(result), HALVES)


def test_digits_for_each_column():
    result = table(Labelled.of(["a"], {"x": [0.15], "y": [0.15]}))
    assert result.round({"x": 1}).loc["a"].tolist() == [0.1, 0.15]
