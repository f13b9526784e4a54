"""Kendall's score is counted in two ways, by the size of the sample."""

import numpy as np
import pytest

from lmfit_r import cor_test


@pytest.mark.parametrize("count", [300, 301])
def test_kendall_s_tau_with_ties_meets_its_definition(count):
    x, y = np.random.default_rng(count).integers(9, size=(2, count))
    first, second = (np.sign(np.subtract.outer(values, values)).ravel() for values in (x, y))
    tau = first @ second / np.sqrt((first @ first) * (second @ second))
    assert cor_test(x, y, method="kendall").estimate == pytest.approx(tau, rel=1e-12)
