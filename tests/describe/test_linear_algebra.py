"""Expected text is R's."""

import numpy as np
import pytest

from lmfit_r import DataError, as_matrix, cbind, crossprod, data, lm, matrix, rbind, show, solve


def test_matrix_fills_by_row_and_takes_names():
    named = matrix([1, 2, 3, 4], 2, byrow=True, dimnames=[["a", "b"], None])
    assert str(named) == "  [,1] [,2]\na    1    2\nb    3    4"


def test_the_normal_equations_keep_their_names():
    cars = data("cars")
    x = cbind(one=1, speed=cars["speed"])
    beta = solve(crossprod(x), crossprod(x, cars["dist"]))
    assert str(beta) == "            [,1]\none   -17.579095\nspeed   3.932409"


def test_automatic_row_labels_are_not_names():
    assert str(as_matrix(data("cars").iloc[:1])) == "     speed dist\n[1,]     4    2"


def test_logical_values_stay_logical_in_a_matrix():
    assert str(as_matrix(data("cars").iloc[:1] > 3)) == "     speed  dist\n[1,]  TRUE FALSE"
    assert str(matrix([True, False], 1, dimnames=[["a"], None])) == "  [,1]  [,2]\na TRUE FALSE"


def test_logical_values_count_as_numbers_in_a_row_above_some():
    assert str(rbind([True, False], [1, 2])) == "     [,1] [,2]\n[1,]    1    0\n[2,]    1    2"


def test_a_singular_matrix_is_refused():
    with pytest.raises(DataError, match="singular"):
        solve(matrix([1, 2, 2, 4], 2))


def test_nothing_binds_to_a_row():
    assert str(rbind(None, [1, 2])) == "     [,1] [,2]\n[1,]    1    2"


def test_a_dict_that_counts_from_one_is_a_list_without_names(capsys):
    show({1: 5})
    assert capsys.readouterr().out == "[[1]]\n[1] 5\n\n"


def test_a_dotted_name_in_a_formula_finds_its_python_spelling():
    log_dose, y = np.array([1.0, 2, 3, 5]), np.array([2.0, 4, 6, 10])  # noqa: F841
    assert lm("y ~ log.dose").coefficients["log.dose"] == pytest.approx(2)
