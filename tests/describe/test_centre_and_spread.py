"""Centre and spread. R's other numbers are in describe.cases."""

import numpy as np
import pytest

from lmfit_r import sd, var


@pytest.mark.parametrize("spread", [sd, var])
def test_a_constant_has_exactly_no_spread(spread):
    assert spread(np.full(3, 0.1)) == 0
