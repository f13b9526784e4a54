"""The columns of a fit on new data."""

import numpy as np
import pytest
from pytest import approx

from lmfit_r import ModelError, coef, glm, lm, model_frame, model_matrix, predict


@pytest.mark.parametrize("right", ["ns(hp, 3)", "poly(hp, 2) * factor(cyl)", "scale(hp)"])
def test_new_data_get_the_fit_s_own_columns(right, mtcars):
    new = mtcars.iloc[:5].assign(hp=[100, 110, 120, 130, 140]).drop(columns="mpg")
    for fit in (lm(f"mpg ~ {right}", mtcars), glm(f"mpg ~ {right}", "Gamma", mtcars)):
        columns = model_matrix(fit, new)
        assert list(columns.index) == list(new.index)
        assert np.asarray(columns) @ np.asarray(coef(fit)) == approx(list(predict(fit, new)))


def test_incomplete_new_rows_are_left_out_as_in_r(mtcars):
    new = mtcars.iloc[:3].assign(wt=[2, np.nan, 3])
    columns = model_matrix(lm("mpg ~ wt", mtcars), new)
    assert columns["wt"].to_dict() == {"Mazda RX4": 2, "Datsun 710": 3}


def test_the_frame_of_new_data_points_to_the_matrix(mtcars):
    with pytest.raises(ModelError, match="model_matrix"):
        model_frame(lm("mpg ~ wt", mtcars), mtcars)
