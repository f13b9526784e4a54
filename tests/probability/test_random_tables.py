import numpy as np
import pytest

from lmfit_r.probability.random_tables import random_tables
from lmfit_r.probability.stream import Stream


@pytest.mark.parametrize(
    ("rows", "columns", "weighted_sum", "following"),
    [
        ([17, 16], [19, 14], 5943900, 0.673712232848629),
        ([78, 70, 70], [63, 51, 66, 38], 117734100, 0.0616094244178385),
        ([5, 6, 3, 3], [6, 7, 2, 2], 12234600, 0.283653292106465),
        ([9, 8, 1, 1], [15, 2, 1, 1], 13657800, 0.441982066258788),
        ([40000, 70000], [30000, 50000, 30000], 29730000000, 0.814251750474796),
    ],
)
def test_tables_are_those_of_r2dtable(rows, columns, weighted_sum, following):
    """R's `sum(x * seq_along(x))` over 300 tables, each by rows, and its next uniform."""
    stream = Stream()
    stream.seed(1)
    cells = random_tables(stream, 300, np.array(rows), np.array(columns)).ravel()
    assert cells @ np.arange(1, len(cells) + 1) == weighted_sum
    assert stream.uniforms(1)[0] == pytest.approx(following, rel=1e-12)
