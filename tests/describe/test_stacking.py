"""`rbind` of data frames. The expected values are R's."""

import pandas as pd
import pytest

from lmfit_r import DataError, cbind, coef, data, data_frame, factor, lm, rbind


def test_the_first_part_s_level_stays_the_baseline():
    a = data_frame(y=[1, 2, 4], s=factor(["M"] * 3))
    b = data_frame(y=[7, 9, 8], s=factor(["F"] * 3))
    assert coef(lm("y ~ s", rbind(a, b)))["sF"] == pytest.approx(17 / 3)


def test_the_first_part_decides_what_is_a_factor():
    a = data_frame(
        s=factor(["M", "M"]),
        t=["z", "b"],
        o=factor(["lo", "hi"], ["lo", "hi"], ordered=True),
        u=factor(["q", "p"]),
        n=[1, 2],
        yes=[True, False],
    )
    b = data_frame(
        s=factor(["F", "A"], ["F", "A", "Z"]),
        t=factor(["k", "c"]),
        o=factor(["top", "hi"], ["hi", "top"], ordered=True),
        u=["z", "a"],
        n=factor([7, 5]),
        yes=[2, 3],
    )
    both = rbind(a, b[b.columns[::-1]])
    assert list(both.s.cat.categories) == ["M", "F", "A", "Z"]
    assert list(both.o.cat.categories) == ["lo", "hi", "top"] and both.o.cat.ordered
    assert list(both.u.cat.categories) == ["p", "q", "z", "a"]
    assert both.t.tolist() == ["z", "b", "k", "c"]
    assert both.n.tolist() == ["1", "2", "7", "5"]
    assert both.yes.tolist() == [1, 0, 2, 3]


@pytest.mark.parametrize(
    "row", [[5.5, 12], {"dist": 12, "speed": 5.5}, pd.Series({"dist": 12, "speed": 5.5})]
)
def test_a_single_row(row):
    longer = rbind(data("cars"), row)
    assert longer.loc[51].tolist() == [5.5, 12]


def test_a_row_keeps_a_factor_and_its_gaps():
    plants = data("PlantGrowth")
    longer = rbind(plants, [None, "trt1"])
    assert longer.dtypes.equals(plants.dtypes) and longer.weight.isna().sum() == 1
    with pytest.raises(DataError, match="no level 'trt3'"):
        rbind(plants, [4.2, "trt3"])
    with pytest.raises(DataError, match="3 values for 2 columns"):
        rbind(plants, [1, 2, 3])


def test_row_names(mtcars):
    cars = data("cars")
    assert list(rbind(cars.loc[[5, 9]], [1, 2]).index) == [5, 9, 3]
    repeated = rbind(cars.loc[5:6], cars.loc[5:7], [1, 2])
    assert list(repeated.index) == ["5", "6", "51", "61", "7", "62"]
    assert rbind(mtcars[:2], mtcars[:1]).index[-1] == "Mazda RX41"
    assert rbind(cars[:2], extra=[1, 2]).index[-1] == "extra"


def test_the_same_levels_in_another_order():
    a, b = (data_frame(g=factor(["x", "y"], list(order))) for order in ("yx", "xy"))
    both = rbind(a, b).g
    assert (list(both), list(both.cat.categories)) == (["x", "y", "x", "y"], ["y", "x"])


def test_a_list_of_parts_does_not_pass_for_one_part():
    cars = data("cars")
    with pytest.raises(DataError, match=r"rbind\(\*parts\)"):
        rbind([cars, cars])
    with pytest.raises(DataError, match=r"cbind\(\*parts\)"):
        cbind([cars.speed, cars.dist])
    with pytest.raises(DataError, match="columns, as in R, or rows"):
        rbind(cars, [[1, 2], [3, 4]])


def test_a_gap_among_nullable_numbers_is_na_in_a_row_too():
    bound = rbind(a=[0.5, 2], b=pd.Series([1, None], dtype="Int64"))
    assert repr(bound).splitlines()[-1].split() == ["b", "1.0", "NA"]
