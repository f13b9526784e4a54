"""Branch and bound finds what scoring every subset finds."""

from itertools import product

import numpy as np
import pytest

from lmfit_r.solver import subset_search


@pytest.mark.parametrize("seed", range(12))
def test_against_every_subset(seed, monkeypatch):
    monkeypatch.setattr(subset_search, "_BATCH_ELEMENTS", 300)
    rng, keep, largest = np.random.default_rng(seed), seed % 3 + 1, 9 - seed % 5
    x = rng.normal(size=(40, 9)) @ rng.normal(size=(9, 9))
    if seed % 4 == 0:  # Raw powers, whose cross-products have lost most of their digits.
        x = rng.uniform(1, 3, (40, 1)) ** np.arange(9)
    y = x @ rng.normal(size=9) / 20 + rng.normal(size=40)
    root = np.linalg.qr(np.c_[x, y], mode="r")
    members, sums = subset_search.best_of(root, subset_search.exhaustive(root, largest, keep), keep)
    every = np.array(list(product([False, True], repeat=9)))[1:]
    bases = (np.linalg.qr(x[:, subset])[0] for subset in every)
    exact = np.array([np.sum((y - q @ (q.T @ y)) ** 2) for q in bases])
    for size in range(1, largest + 1):
        expected = np.sort(exact[every.sum(axis=1) == size])[:keep]
        np.testing.assert_allclose(sums[members.sum(axis=1) == size], expected, rtol=1e-7)
