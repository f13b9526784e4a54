"""Counts as pandas makes them. The numbers are R's, on `birthwt`."""

import pandas as pd
import pytest

import lmfit_r as r
from lmfit_r import DataError, chisq_test, mcnemar_test, prop_test

B = r.data("birthwt")
B["race"] = r.factor(B.race, labels=["white", "black", "other"])
SHARES = {"white": 0.5, "black": 0.2, "other": 0.3}


@pytest.mark.parametrize("test", [chisq_test, r.fisher_test, mcnemar_test, prop_test])
@pytest.mark.parametrize(
    "table",
    [
        pd.crosstab(B.smoke, B.low, margins=True),
        pd.crosstab(B.smoke, B.low, margins=True, margins_name="Gesamt"),
        pd.crosstab(B.smoke, B.low, margins=True).iloc[:, :2],
        pd.crosstab([B.race, B.smoke], B.low, margins=True).iloc[:, :2],
        r.addmargins(r.table(B.smoke, B.low)),
        B.groupby("smoke").low.agg(["sum", "count"]),
    ],
)
def test_totals_are_not_taken_for_a_category(test, table):
    with pytest.raises(DataError, match="totals"):
        test(table)


def test_totals_of_strata_are_refused():
    with pytest.raises(DataError, match="totals"):
        r.mantelhaen_test(r.addmargins(r.table(B.smoke, B.low, B.race), 3))


def test_a_category_may_be_called_all():
    counts = pd.Series({"None": 96, "Some": 26, "All": 67})
    assert chisq_test(counts, p=[0.5, 0.2, 0.3]).statistic == pytest.approx(5.5785, rel=1e-5)


@pytest.mark.parametrize("normalize", [True, "index"])
def test_proportions_are_not_taken_for_counts(normalize):
    with pytest.raises(DataError, match="proportions"):
        chisq_test(pd.crosstab(B.smoke, B.low, normalize=normalize))


@pytest.mark.parametrize("shape", [pd.Series, dict, pd.DataFrame, lambda x: x.to_frame().T])
def test_named_probabilities_go_with_their_counts(shape):
    found = chisq_test(shape(B.race.value_counts()), p=SHARES)
    assert found.statistic == pytest.approx(5.5785, rel=1e-5)


def test_keys_that_count_from_zero_are_still_names():
    found = chisq_test(pd.Series({1: 59, 0: 130}), p={0: 0.75, 1: 0.25})
    assert list(found.expected) == [47.25, 141.75]


def test_probabilities_are_paired_as_rows_are():
    groups = B.groupby("race", observed=True).low
    with pytest.raises(DataError, match="another order"):
        prop_test(groups.sum(), groups.size(), pd.Series(SHARES).sort_values())


def test_counts_in_order_of_size_need_named_probabilities():
    with pytest.raises(DataError, match="sort_index"):
        chisq_test(B.race.value_counts(), p=[0.5, 0.2, 0.3])
    found = chisq_test(B.race.value_counts().sort_index(), p=[0.5, 0.2, 0.3])
    assert found.statistic == pytest.approx(5.5785, rel=1e-5)


def test_misnamed_probabilities_are_refused():
    with pytest.raises(DataError, match="a number for each of white, black, other"):
        chisq_test(r.table(B.race), p={"black": 0.2, "white": 0.5, "Other": 0.3})


def test_named_trials_probabilities_and_scores_go_with_their_successes():
    x, n = {"white": 23, "black": 11, "other": 25}, {"other": 67, "white": 96, "black": 26}
    assert prop_test(x, n).statistic == pytest.approx(5.004813)
    p, score = {"other": 0.3, "white": 0.2, "black": 0.4}, {"other": 3, "white": 1, "black": 2}
    assert prop_test(x, n, p).statistic == pytest.approx(2.704264)
    assert r.prop_trend_test(x, n, score).statistic == pytest.approx(3.588513)


def test_expected_counts_are_not_taken_for_categories():
    with pytest.raises(DataError, match="rescale_p"):
        chisq_test([96, 26, 67], [94.5, 37.8, 56.7])


@pytest.mark.parametrize("after", [pd.Categorical(list("abba"), ["b", "a"]), list("bccb")])
def test_mcnemar_needs_agreement_on_the_diagonal(after):
    with pytest.raises(DataError, match="same order"):
        mcnemar_test(list("aabb"), after)
