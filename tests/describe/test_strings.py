"""`sprintf` and `format_`, where Python's own formatting differs from R's."""

import numpy as np
import pytest

from lmfit_r import LmfitWarning, format_, sprintf


@pytest.mark.parametrize("template", ["{:.2f} and {:.2f}", "%.2f%%"])
def test_values_that_are_passed_over_get_a_warning(template):
    with pytest.warns(LmfitWarning, match="of the 2 values"):
        sprintf(template, 1.5, 2.5)


def test_a_negative_number_in_hexadecimal():
    assert sprintf("%x", -1) == "ffffffff"


def test_numpy_s_true_asks_for_scientific_notation():
    assert format_(1234.5, scientific=np.True_) == "1.2345e+03"
