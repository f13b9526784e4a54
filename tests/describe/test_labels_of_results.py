"""What is computed for each element keeps the names of its source, and lands on the same rows."""

import numpy as np
import pandas as pd
import pytest

import lmfit_r as r

CARS = r.data("cars")
FROM_ZERO = CARS.reset_index(drop=True)
ARRAYS = {name: column.to_numpy() for name, column in CARS.items()}

FOR_EACH_ELEMENT = [
    r.rank,
    r.round_,
    r.signif,
    r.ave,
    r.factor,
    r.interaction,
    lambda x: r.ifelse(x > 20, "far", "near"),
    lambda x: r.cut(x, [0, 20, 200]),
]


@pytest.mark.parametrize("compute", FOR_EACH_ELEMENT)
@pytest.mark.parametrize(
    "column",
    [
        lambda: r.augment(r.lm("dist ~ speed", CARS))["dist"],
        lambda: r.augment(r.lm("dist ~ speed", ARRAYS))["dist"],
        lambda: r.cbind(**ARRAYS)["dist"],
        lambda: r.transform(ARRAYS, twice="2 * dist")["dist"],
        lambda: r.subset(ARRAYS, "dist > 0")["dist"],
    ],
)
def test_what_is_made_from_a_result_never_slips_a_row(column, compute):
    table = FROM_ZERO.copy()
    table["new"] = compute(column())
    assert table["new"].tolist() == compute(FROM_ZERO["dist"]).tolist()


@pytest.mark.parametrize("compute", [r.rank, r.round_, r.signif, lambda x: r.ifelse(x, [2, 1], 0)])
def test_a_dict_is_a_vector_with_names(compute):
    assert compute({"a": 2.0, "b": 1.0}).to_dict() == {"a": 2, "b": 1}


def test_positions_in_a_dict_have_its_names():
    assert r.which({"a": False, "b": True}).to_dict() == {"b": 2}
    assert r.which_max({"a": 1, "b": 4}).name == "b"


def test_renaming_the_labels_of_a_result_leaves_the_data_alone():
    table = pd.DataFrame({"x": [1.5, 2.5]}, index=["a", "b"])
    r.round_(table).index.name = "changed"
    r.round_(table).columns.name = "changed"
    r.interaction(table["x"]).index.name = "changed"
    assert table.index.name is None
    assert table.columns.name is None


def test_a_value_for_each_group_is_not_repeated_down_the_rows():
    teeth = r.data("ToothGrowth")
    by_dose = teeth.groupby("dose")["len"].mean()
    for means in (by_dose, r.tapply(teeth["len"], teeth["supp"], r.mean), {"OJ": 21, "VC": 17}):
        with pytest.raises(r.DataError, match="value of its group"):
            r.transform(teeth, group_mean=means)
    with pytest.raises(r.DataError, match="value of its group"):
        r.ifelse(teeth["len"].isna(), by_dose, teeth["len"])
    assert len(r.transform(teeth, in_turn=by_dose.values)) == 60


def test_a_condition_in_a_string_must_be_for_the_vector_s_own_rows():
    x = pd.Series([1, 2, 3, 4])
    is_large = (x > 2).iloc[::-1]  # noqa: F841
    with pytest.raises(r.DataError, match="in another order"):
        r.subset(x, "is_large")
    assert np.asarray(r.subset(x, "x > 2")).tolist() == [3, 4]


def test_all_equal_compares_the_names_of_dicts_and_of_columns():
    with pytest.raises(r.DataError, match="names"):
        r.all_equal({"a": 1, "b": 2}, {"b": 1, "a": 2})
    with pytest.raises(r.DataError, match="names"):
        r.all_equal(CARS, CARS.set_axis(["dist", "speed"], axis=1))


def test_a_covariance_matrix_has_its_rows_and_columns_in_one_order():
    shuffled = CARS.cov()[["dist", "speed"]]
    with pytest.raises(r.DataError, match="choose both at once"):
        r.cov2cor(shuffled)
    with pytest.raises(r.DataError, match="choose both at once"):
        r.mvrnorm(2, [0, 0], shuffled)


def test_counts_of_numbers_are_named_by_those_numbers():
    counts = r.data("mtcars")["cyl"].value_counts()
    assert list(r.rmultinom(1, 10, counts).index) == ["8", "4", "6"]
    for prob in ({4: 0.3, 6: 0.2, 8: 0.5}, pd.Series([0.3, 0.2, 0.5], [4, 6, 8])):
        with pytest.raises(r.DataError, match="order"):
            r.dmultinom(counts, prob=prob)


def test_a_group_of_rows_without_labels_never_slips_a_row():
    everything = r.by(ARRAYS, ["all"] * 50, lambda rows: rows)["all"]
    assert FROM_ZERO.assign(new=everything["dist"])["new"].tolist() == CARS["dist"].tolist()


def test_a_dict_is_bound_as_a_vector_with_names():
    bound = r.cbind(estimate={"a": 1, "b": 2}, error=0.5)
    assert bound["estimate"].to_dict() == {"a": 1, "b": 2}


def test_the_first_frame_of_a_loop_of_rbind_is_copied():
    table = pd.DataFrame({"x": [1.0, 2.0]})
    stacked = r.rbind(None, table)
    stacked.iloc[0, 0] = 99
    assert table["x"].tolist() == [1, 2]


def test_renaming_the_labels_of_formatted_numbers_leaves_the_source_alone():
    weights = pd.Series([1.5, 2.0], ["a", "b"])
    r.format_(weights).index.name = "subject"
    assert weights.index.name is None
