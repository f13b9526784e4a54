import numpy as np
import pytest
from scipy import stats

from lmfit_r.probability import studentized_range
from lmfit_r.verbs.diagnostics.durbin_watson import _chance_negative


@pytest.mark.parametrize(("means", "df"), [(2, 2), (3, 5), (6, 65), (40, 300), (10, 20_000)])
def test_the_studentised_range_against_scipy(means, df):
    q = np.array([0.5, 2, 4, 7])
    expected = stats.studentized_range.cdf(q, means, df)
    np.testing.assert_allclose(studentized_range.probability(q, means, df), expected, atol=5e-9)
    limit = studentized_range.quantile(0.95, means, df)
    assert stats.studentized_range.cdf(limit, means, df) == pytest.approx(0.95, abs=5e-9)


@pytest.mark.parametrize(
    ("top", "bottom", "ratio"), [(1, 1, 3), (4, 3, 0.2), (45, 50, 1), (40, 9, 0.01)]
)
def test_a_quadratic_form_against_the_f_distribution(top, bottom, ratio):
    weights = np.r_[np.full(top, 1 / top), np.full(bottom, -ratio / bottom)]
    assert _chance_negative(weights) == pytest.approx(stats.f.cdf(ratio, top, bottom), rel=1e-7)
