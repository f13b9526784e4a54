"""Putting a factor's levels in order. The expected levels are R's."""

import pandas as pd
import pytest

import lmfit_r as r

GROUPS = pd.Categorical(["a", "b", "c", "a", None, "c"], ["a", "b", "c", "d"])
SCORES = [5, 1, 3, 1, 9, 3]


@pytest.mark.parametrize(
    ("options", "levels"),
    [({}, "bacd"), ({"decreasing": True}, "acbd"), ({"FUN": max}, "bcad")],
)
def test_reorder_keeps_ties_in_order_and_puts_an_empty_level_last(options, levels):
    reordered = r.reorder(GROUPS, SCORES, **options)
    assert list(reordered.categories) == list(levels)
    assert reordered.set_categories(GROUPS.categories).equals(GROUPS)


def test_reorder_refuses_a_summary_of_several_numbers():
    with pytest.raises(r.DataError, match="one number for each level"):
        r.reorder(GROUPS, SCORES, r.quantile)
