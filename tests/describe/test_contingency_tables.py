import pickle

import numpy as np
import pandas as pd
import pytest

from lmfit_r import (
    DataError,
    LimitError,
    LmfitError,
    aggregate,
    chisq_test,
    data,
    prop_table,
    rowSums,
    show,
    summary,
    table,
    tapply,
    tidy,
    xtabs,
)


@pytest.fixture
def counts():
    d = data("mtcars")
    return table(am=d["am"], vs=d["vs"])


def test_a_table_is_a_frame_that_exports(counts):
    assert counts.loc["0", "1"] == 7
    assert tidy(counts)["n"].tolist() == [12, 6, 7, 7]
    assert "12" in counts.to_markdown()
    assert str(pickle.loads(pickle.dumps(counts))) == str(counts)


def test_a_table_can_be_tested(counts):
    assert chisq_test(counts).p_value == pytest.approx(0.5555, abs=5e-5)


def test_too_many_cells_are_refused():
    with pytest.raises(LimitError, match="5,000 x 5,000"):
        table(np.arange(5000), np.arange(5000))


def test_margins_count_from_one(counts):
    with pytest.raises(LmfitError, match="counts from 1"):
        prop_table(counts, 0)


def test_rows_in_another_order_are_refused():
    x = pd.Series([1, 2, 3], index=list("abc"))
    with pytest.raises(DataError, match="another order"):
        table(x, x[::-1])


def test_a_square_table_does_not_guess_between_rows_and_columns(counts):
    with pytest.raises(DataError, match="axis=0"):
        counts / rowSums(counts)
    assert counts.div(rowSums(counts), axis=0).loc["0", "1"] == 7 / 19
    assert counts.div(counts.sum(), axis=1).loc["0", "1"] == 7 / 14


@pytest.mark.parametrize("key", [0, (1, 1), ("0", 1)])
def test_a_bare_number_picks_no_cell(counts, key):
    with pytest.raises(KeyError, match="iloc"):
        counts[key]


def test_tapply_by_named_factors_tidies_by_cell_and_prints_without_rows():
    totals = tapply([1, 2, 4], {"a": ["x", "y", "y"], "b": ["u", "u", "v"]}, sum)
    assert totals.tidy().dropna().values.tolist() == [["x", "u", 1], ["y", "u", 2], ["y", "v", 4]]
    assert str(totals.iloc[:0]).split() == ["b", "a", "u", "v"]


def test_text_put_in_an_aggregate_leaves_its_numbers_alone(capsys):
    frame = aggregate([1, 2, 2], [["a"] * 3], lambda x: {"m": np.mean(x), "n": len(x)})
    show(frame.assign(**{"x.n": "three"}))
    assert capsys.readouterr().out.split()[-2:] == ["1.666667", "three"]


def test_a_missing_count_makes_its_cell_missing():
    d = {"g": ["a", "a", "b", None], "h": ["u", "v", "u", "u"], "x": [1, np.nan, 3, 4]}
    assert np.isnan(xtabs("x ~ g", d)["a"])
    assert str(xtabs("x ~ g + h", d)).split("\n") == ["   h", "g    u  v", "  a  1   ", "  b  3  0"]
    assert xtabs("x ~ g", d, na_rm=True).tolist() == [1, 3]
    assert xtabs("x ~ g", d, addNA=True, na_action="na.omit").tolist() == [1, 3]
    assert "na.rm = TRUE" in str(summary(xtabs("x ~ g", d, na_rm=True)))


@pytest.mark.parametrize(
    ("values", "levels"),
    [
        ([1, 0], ["1", "0"]),
        ([7, -3, 2], ["7", "-3", "2"]),
        ([2020, np.nan, 1999], ["2020", "<NA>", "1999"]),
        ([32767, -32768, 0], ["32767", "-32768", "0"]),
        ([1, 65537], ["1", "65537"]),
        ([1, 1.5, np.inf], ["1", "1.5", "Inf"]),
    ],
)
def test_a_long_vector_is_counted_wherever_its_numbers_lie(values, levels):
    counts = 25_000 * np.arange(1, len(values) + 1)
    found = table(np.repeat(values, counts), useNA="ifany")
    assert found.to_dict() == dict(zip(levels, counts))
    assert list(found.index) == [levels[place] for place in np.argsort(values)]
