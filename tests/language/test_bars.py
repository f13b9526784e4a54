"""Formulas with random terms, with parts, and with a right side that is left as written."""

import numpy as np
import pandas as pd
import pytest

from lmfit_r import FormulaError
from lmfit_r.core.call import new_request
from lmfit_r.core.caller import Caller
from lmfit_r.design.request import prepare
from lmfit_r.language.deparse import deparse
from lmfit_r.language.parse import parse, parse_formula
from lmfit_r.language.terms import terms_of, update_formula


def read(source, syntax):
    return terms_of(parse_formula(source), ["y", "a", "b"], syntax)


def test_random_terms_are_set_apart_and_their_variables_kept():
    terms = read("y ~ a * b + (x || g) + (1 | s/p)", "random")
    assert terms.labels == ["a", "b", "a:b"]
    assert list(terms.variables) == ["y", "a", "b", "x", "g", "s", "p"]
    slopes, nested = terms.random_terms
    assert (slopes.effects.labels, slopes.correlated) == (["x"], False)
    assert (nested.groups.labels, nested.correlated) == (["s", "s:p"], True)


def test_a_random_term_is_not_crossed():
    with pytest.raises(FormulaError, match="by itself"):
        read("y ~ a * (1 | g)", "random")


@pytest.mark.parametrize(
    ("syntax", "old", "change", "expected"),
    [
        ("random", "y ~ a * b + (1 | g)", "~ . + c", "y ~ a + b + (1 | g) + c + a:b"),
        ("random", "y ~ a + (1 | g) + (1 | h)", "~ . - (1 | g)", "y ~ a + (1 | h)"),
        ("parts", "y ~ a + b | z + b", "~ . - b | . - b", "y ~ a | z"),
        ("parts", "y ~ a | z", "log(.) ~ .", "log(y) ~ a | z"),
        ("expression", "y ~ a * exp(b * x)", "~ . + c", "y ~ a * exp(b * x) + c"),
    ],
)
def test_update(syntax, old, change, expected):
    assert (
        deparse(update_formula(parse_formula(old), parse_formula(change), syntax).formula)
        == expected
    )


def test_a_dot_in_a_later_part_is_the_first_part():
    terms = read("y ~ . | . - a + z", "parts")
    assert (terms.labels, terms.parts[0].labels) == (["a", "b"], ["b", "z"])


def test_the_subset_and_gaps_apply_to_further_variables():
    rows = pd.DataFrame({"y": [1, 3, 2, 5, 4], "x": [1, 2, 3, 4, 5], "t": [9, 8, np.nan, 6, 5]})
    request, scope = new_request("lm", "y ~ x", rows, {"subset": "x > 1"}, Caller(read))
    frame, _ = prepare(request.with_row_variables({"(time)": parse("t")}), scope)
    assert frame.values["(time)"].tolist() == [8, 6, 5]
    assert frame.values["y"].tolist() == [3, 5, 4]
