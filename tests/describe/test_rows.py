"""Functions of values pair rows only when it is certain, and invent no labels."""

import copy

import numpy as np
import pandas as pd
import polars as pl
import pytest

import lmfit_r as r

X, Y = np.array([1.0, 2, 4]), np.array([3.0, 8, 6])
D = pd.DataFrame({"x": X, "y": Y})


@pytest.mark.parametrize(
    "call",
    [
        lambda y: r.dnorm(D.x, y),
        lambda y: r.pt(D.x, y),
        lambda y: r.rnorm(3, D.x, y),
        lambda y: r.sample(D.x, prob=y),
        lambda y: r.barplot(D.x, names_arg=y),
        lambda y: r.barplot(D.x, col=y),
        lambda y: r.pairs({"x": D.x, "y": y}),
    ],
)
def test_reordered_arguments_are_refused(call):
    with pytest.raises(r.DataError, match=r"another order.*\.values"):
        call(D.y[::-1])


def test_centres_go_by_the_names_of_the_columns():
    scaled = r.scale(D, center=pd.Series({"y": 3, "x": 1}), scale={"y": 1, "x": 2})
    assert scaled.to_numpy().tolist() == [[0, 0], [0.5, 5], [1.5, 3]]


@pytest.mark.parametrize("labels", [range(3), range(1, 4), [2, 0, 1]])
@pytest.mark.parametrize(
    "make",
    [
        lambda: r.cbind(x=X, y=Y)["y"],
        lambda: (r.cbind(x=X, y=Y / 2) * 2).y,
        lambda: r.cbind(y=Y, g=list("abc"))["y"],
        lambda: r.cbind(pl.DataFrame({"x": X}), y=Y)["y"],
        lambda: r.rbind(pl.DataFrame({"y": Y[:1]}), pl.DataFrame({"y": Y[1:]}))["y"],
        lambda: r.rowSums(r.cbind(X, Y - X)),
        lambda: r.model_frame("y ~ x", {"x": X, "y": Y})["y"],
    ],
)
def test_results_without_labels_go_by_position(make, labels):
    d = D.set_axis(labels)
    assert d.assign(new=make()).new.tolist() == Y.tolist()
    assert (d.y - make()).tolist() == [0, 0, 0]


def test_bound_columns_go_back_to_their_own_rows():
    bound = r.cbind(x=D.x, y=D.y)
    assert str(bound).splitlines()[1] == "[1,] 1 3"
    assert D[::-1].assign(total=r.rowSums(bound)).total.tolist() == [10, 10, 4]


def test_a_square_matrix_is_divided_by_its_row_sums():
    m = r.cbind([1, 2], [3, 6])
    assert (m / r.rowSums(m)).to_numpy().tolist() == [[0.25, 0.75], [0.25, 0.75]]
    assert str(r.rowSums(m)) == "[1] 4 8"


def test_a_scaled_array_has_the_row_numbers_of_a_matrix():
    scaled = r.scale(np.array([[1.0], [2], [3]]))
    assert str(scaled).splitlines()[1] == str(copy.copy(scaled)).splitlines()[1] == "[1,]   -1"


def test_a_bound_column_keeps_its_zone():
    t = pd.Series(pd.date_range("2024-03-10", periods=3, freq="h", tz="America/New_York"))
    assert r.cbind(D, t=pl.from_pandas(t)).t.tolist() == t.tolist()


def test_the_ends_of_an_array_are_copies():
    x = X.copy()
    r.head(x)[0] = r.tail(x)[-1] = 0
    assert x.tolist() == X.tolist()


@pytest.mark.parametrize("function", [r.factor, r.pnorm])
def test_renaming_the_labels_of_a_result_leaves_the_data_alone(function):
    x = pd.Series(X)
    function(x).index.name = "renamed"
    assert x.index.name is None


def test_a_diagonal_of_text_is_refused():
    with pytest.raises(r.DataError, match="of numbers"):
        r.diag(["a", "b"])


@pytest.mark.parametrize("function", [min, max, range, sum])
def test_a_group_of_unordered_levels_has_no_extremes_or_sum(function):
    with pytest.raises(r.DataError, match="no meaning for a factor"):
        r.tapply(r.factor(["a", "b"]), [1, 1], function)
