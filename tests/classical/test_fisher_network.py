"""Fisher's r by c test against its definition: a sum over every table with the same margins."""

from fractions import Fraction
from itertools import product
from math import factorial, prod

import numpy as np
import pytest

from lmfit_r.classical import fisher_network


def weights(rows, columns):
    """For each table, one over the product of its cells' factorials."""
    if not columns:
        yield Fraction(1)
        return
    for cells in product(*(range(min(row, columns[0]) + 1) for row in rows)):
        if sum(cells) == columns[0]:
            left = [row - cell for row, cell in zip(rows, cells)]
            yield from (rest / prod(map(factorial, cells)) for rest in weights(left, columns[1:]))


@pytest.mark.parametrize(("batch", "few"), [(200_000, 0), (1, 0), (1, 10**6)])
@pytest.mark.parametrize("shape", [(2, 3), (5, 2), (3, 3), (3, 4), (4, 4), (5, 5)])
def test_the_network_sums_the_same_tables(shape, batch, few, monkeypatch):
    monkeypatch.setattr(fisher_network, "_BATCH", batch)
    monkeypatch.setattr(fisher_network, "_FEW_TABLES", few)
    monkeypatch.setattr(fisher_network, "_SAMPLE", 1)
    rng, size = np.random.default_rng(shape), prod(shape)
    for _ in range(3):
        table = rng.multinomial(6 + 80 // size, rng.dirichlet(np.ones(size))).reshape(shape)
        every = list(weights(table.sum(axis=1).tolist(), table.sum(axis=0).tolist()))
        observed = Fraction(1, prod(map(factorial, table.ravel().tolist())))
        expected = sum(weight for weight in every if weight <= observed) / sum(every)
        assert fisher_network.exact_p_value(table) == pytest.approx(float(expected), rel=1e-10)


def test_an_index_of_32_bits(monkeypatch):
    """numpy in a browser has such indices, and its keys of paths would not fit in one."""
    monkeypatch.setattr(np, "intp", np.int32)
    monkeypatch.setattr(fisher_network, "_FEW_TABLES", 0)
    job_satisfaction = np.array([[1, 3, 10, 6], [2, 3, 10, 7], [1, 6, 14, 12], [0, 1, 9, 11]])
    assert fisher_network.exact_p_value(job_satisfaction) == pytest.approx(0.782684939)
