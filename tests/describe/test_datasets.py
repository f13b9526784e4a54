import pandas as pd
import pytest

from lmfit_r import DataError, cut, data, factor, relevel


def test_every_listed_data_set_loads():
    names = data().index
    assert len(names) == 36 and all(len(data(name)) for name in names)
    assert "SYNTHETIC" in data().Title["salt_synthetic"]


def test_labels_levels_and_order_are_r_s():
    assert data("birthwt").index[:3].tolist() == [85, 86, 87]
    assert data("warpbreaks").tension.cat.categories.tolist() == ["L", "M", "H"]
    assert data("esoph").agegp.cat.ordered and data("airquality").Ozone.isna().sum() == 37


def test_salt_is_explained_and_typos_are_caught():
    with pytest.raises(DataError, match="salt_synthetic"):
        data("salt")
    with pytest.raises(DataError, match="did you mean `mtcars`"):
        data("mtcar")


def test_factor_relevel_and_cut():
    assert factor(["b", "A", "a", None]).categories.tolist() == ["a", "A", "b"]
    assert factor([0, 1, 0], labels=["no", "yes"]).tolist() == ["no", "yes", "no"]
    cylinders = pd.Series([4, 8, 6], index=list("xyz"))
    moved = relevel(cylinders, 8)
    assert moved.cat.categories.tolist() == [8, 4, 6] and moved.index.equals(cylinders.index)
    assert cut(data("mtcars").hp, 3).cat.categories.tolist() == [
        "(51.7,146]",
        "(146,241]",
        "(241,335]",
    ]


@pytest.mark.parametrize("dtype", ["int8", "uint16", "Int8"])
def test_factor_and_relevel_of_small_integers(dtype):
    cylinders = pd.Series([4, 8, 6], dtype=dtype)
    assert factor(cylinders).cat.categories.tolist() == [4, 6, 8]
    assert relevel(cylinders, cylinders[1]).cat.categories.tolist() == [8, 4, 6]


def test_levels_and_missing_values_are_r_s():
    assert data("penguins").sex.isna().sum() == 11
    assert list(data("ChickWeight").Chick.cat.categories[:3]) == ["18", "16", "15"]
    assert data("oats", package="MASS").shape == (72, 4)


def test_another_package_says_what_to_do():
    with pytest.raises(DataError, match="source archive"):
        data("gala", package="faraway")


def test_relevel_keeps_levels_that_no_row_has():
    arms = factor(["a", "b"], levels=["a", "z", "b"])
    assert relevel(arms, "b").categories.tolist() == ["b", "a", "z"]
    assert relevel(pd.Series(arms), "z").cat.categories.tolist() == ["z", "a", "b"]
