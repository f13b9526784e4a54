"""The names are those that R's `data.frame` gives."""

import numpy as np
import pytest

from lmfit_r import DataError, data_frame


def test_columns_take_the_caller_s_words(mtcars):
    x, y = [1, 2, 3], np.array([2.0, 4, 7])
    d = data_frame(x, y, 2 * y, x, z="a")
    assert d.columns.tolist() == ["x", "y", "X2...y", "x.1", "z"]
    assert d.index.tolist() == [1, 2, 3]
    assert data_frame(mtcars.mpg, w=1).columns.tolist() == ["mtcars.mpg", "w"]


def test_tables_and_matrices_give_their_columns(mtcars):
    m = np.ones((32, 2))
    d = data_frame(mtcars[["mpg", "wt"]], m, a=m, b=mtcars[["hp", "am"]])
    assert d.columns.tolist() == ["mpg", "wt", "X1", "X2", "a.1", "a.2", "b.hp", "b.am"]
    assert d.index.equals(mtcars.index)


def test_a_column_without_words_needs_a_name(mtcars):
    assert data_frame(*[mtcars.mpg, mtcars.wt]).columns.tolist() == ["mpg", "wt"]
    with pytest.raises(DataError, match="needs a name"):
        data_frame(*[[1, 2], [3, 4]])


def test_series_must_have_the_same_rows(mtcars):
    with pytest.raises(DataError, match="another order"):
        data_frame(x=mtcars.mpg, y=mtcars.wt.sort_values())
    assert data_frame(x=mtcars.mpg, y=mtcars.wt.sort_values().values).y.is_monotonic_increasing


def test_r_s_own_arguments_are_not_columns(mtcars):
    d = data_frame(g=["q", "P", "a"], row_names=["x", "y", "z"], stringsAsFactors=True)
    assert (list(d.columns), list(d.index)) == (["g"], ["x", "y", "z"])
    assert list(d.g.cat.categories) == ["a", "P", "q"]
    assert data_frame(a=["p", "q"], b=[1, 2], row_names="a").b.to_dict() == {"p": 1, "q": 2}
    assert data_frame(mtcars, row_names=None).index[-1] == 32
    assert list(data_frame(np.log(mtcars.wt), check_names=False)) == ["log(mtcars$wt)"]
    with pytest.raises(DataError, match="not a column"):
        data_frame(x=[1, 2], check_rows=True)


def test_a_list_of_vectors_is_not_a_column_of_cells():
    with pytest.raises(DataError, match="columns, as in R, or rows"):
        data_frame(x=[np.ones(2), np.zeros(2)])


def test_frames_made_in_a_loop_share_nothing():
    x = np.array([1.0, 2.0])
    first = data_frame(x=x, y=x)
    first.columns.name = "changed"
    first.iloc[0, 0] = 9
    second = data_frame(x=x, y=x)
    x[1] = 7
    assert second.columns.name is None
    assert second.to_numpy().tolist() == [[1, 1], [2, 2]]


@pytest.mark.parametrize("values", [[1.0, np.inf], [1, np.inf], [1e20, None]])
def test_a_list_with_a_very_large_double_is_a_column_of_doubles(values):
    assert data_frame(x=values)["x"].dtype == float
