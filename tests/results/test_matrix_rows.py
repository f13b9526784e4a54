"""The labels of a matrix whose rows have no names."""

import pandas as pd
import pytest

from lmfit_r.listings.vectors import row_numbers
from lmfit_r.results.matrix_rows import matrix_rows
from lmfit_r.values.matching import is_unlabelled


@pytest.mark.parametrize("storage", ["pyarrow", "python"])
@pytest.mark.parametrize("count", [1001, 9999, 10_000, 10_001, 23_456])
def test_many_labels_are_those_that_are_printed(count, storage):
    with pd.option_context("mode.string_storage", storage):
        labels, expected = matrix_rows(count), pd.Index(row_numbers(count))
    assert is_unlabelled(labels)
    pd.testing.assert_index_equal(labels, expected, check_names=False)


def test_renaming_labels_leaves_the_next_ones_unlabelled():
    matrix_rows(3).name = "mine"
    assert is_unlabelled(matrix_rows(3))
