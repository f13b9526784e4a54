import numpy as np
import pytest

from lmfit_r.probability.random_tables import random_tables
from lmfit_r.probability.stream import Stream


@pytest.mark.parametrize(
    ("count", "rows", "columns", "weighted_sum", "following"),
    [
        (300, [17, 16], [19, 14], 51605296, 0.673712232848629),
        (300, [78, 70, 70], [63, 51, 66, 38], 2291542916, 0.0616094244178385),
        (300, [5, 6, 3, 3], [6, 7, 2, 2], 24565620, 0.283653292106465),
        (300, [9, 8, 1, 1], [15, 2, 1, 1], 70313296, 0.441982066258788),
        (300, [40000, 70000], [30000, 50000, 30000], 624562775605540, 0.814251750474796),
        (3000, [17, 12, 8, 1, 1, 1], [9, 13, 1, 3, 6, 3, 3, 2], 26347095742, 0.612863740418106),
        (3000, [60, 30, 8, 2], [50, 20, 14, 13, 3], 137857466430, 0.909272091230378),
        (3000, [9, 8, 7, 6, 5], [15, 10, 2, 4, 4], 10728266708, 0.80045407707803),
        (3000, [1000, 900, 1100], [500, 1200, 1300], 45988899928770, 0.268015138804913),
    ],
)
def test_tables_are_those_of_r2dtable(count, rows, columns, weighted_sum, following):
    """R's `sum(x^2 * seq_along(x))` over the tables, each by rows, and its next uniform."""
    stream = Stream()
    stream.seed(1)
    cells = random_tables(stream, count, np.array(rows), np.array(columns)).ravel()
    assert cells**2 @ np.arange(1, len(cells) + 1) == weighted_sum
    assert stream.uniforms(1)[0] == pytest.approx(following, rel=1e-12)
