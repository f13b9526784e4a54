"""The text is that of R's format.pval."""

import numpy as np
import pandas as pd
import pytest

from lmfit_r import LmfitError, format_pval


def test_one_and_several():
    assert format_pval(0) == "< 2.22e-16"
    assert format_pval(np.float64(0.0312345678)) == "0.031235"
    assert format_pval(1e-5, eps=0.001) == "< 0.001"
    given = pd.Series([0.5, None, 0.0004, 0.012], dtype="Float64")
    assert format_pval(given, digits=2, eps=0.001) == ["0.500", "NA", "<0.001", "0.012"]


@pytest.mark.parametrize("arguments", [("0.1",), (1.5,), (0.1, 0), (0.1, 2, 0), (object(),)])
def test_refusals(arguments):
    with pytest.raises(LmfitError):
        format_pval(*arguments)
