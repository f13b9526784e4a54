import numpy as np
import pytest

from lmfit_r import DataError, contour, image, par, persp, plot

X, Y = [0.0, 1.0, 2.0], [0.0, 10.0]
RISING_WITH_X = np.array([[0, 0], [1, 1], [2, 2]])


def test_the_rows_of_z_go_along_x():
    ax = contour(X, Y, RISING_WITH_X, levels=[1.5], drawlabels=False)
    (line,) = ax.collections[0].get_paths()
    assert set(line.vertices[:, 0]) == {1.5}


def test_an_image_s_cells_are_centred_on_the_grid():
    ax = image(X, Y, RISING_WITH_X)
    assert ax.axis() == (-0.5, 2.5, -5, 15)
    assert ax.collections[0].get_array().tolist() == [[0, 1, 2], [0, 1, 2]]


def test_a_surface_in_perspective_takes_its_turn_on_the_page():
    par(mfrow=(1, 2))
    first = persp(X, Y, RISING_WITH_X)
    assert plot([1, 2]).figure.axes[0] is first
    assert len(first.figure.axes) == 2


def test_a_grid_of_the_wrong_shape_is_refused():
    with pytest.raises(DataError, match="a row for each"):
        contour(Y, X, RISING_WITH_X)
