import pandas as pd
import pytest

from lmfit_r import emmeans, lm, merge, subset


def test_columns_named_by_numbers():
    d = pd.DataFrame({2019: [1.0, 2, 3, 4], 2020: [3.0, 5, 7, 9.0], "g": list("abab")})
    assert list(subset(d, select=[2020])) == [2020]
    assert len(merge(d[[2019, "g"]], d[[2019, 2020]])) == 4
    d[2020] += [0.1, 0.1, -0.1, -0.1]
    means = emmeans(lm("`2020` ~ `2019` + g", d), "~ g", at={2019: 0}).to_frame()
    assert means.emmean.mean() == pytest.approx(1.25)  # The slope within groups is 1.9.
