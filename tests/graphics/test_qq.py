import numpy as np

from lmfit_r import halfnorm


def test_halfnorm_names_the_largest():
    ax = halfnorm([-3, 1, np.nan, 2], nlab=1, labs=list("abcd"))
    assert [label.get_text() for label in ax.texts] == ["a"]
    # R's qnorm(4:6 / 7).
    np.testing.assert_allclose(ax.texts[0].xy, (1.0675705, 3), rtol=1e-6)
    points = np.asarray(ax.collections[0].get_offsets())
    np.testing.assert_allclose(points, [(0.1800124, 1), (0.5659488, 2)], rtol=1e-6)
