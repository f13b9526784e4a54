from collections import Counter

import numpy as np
import pandas as pd
import pytest

from lmfit_r.values.text_checks import find_text_problem

DAYS = pd.date_range("2024-01-01", periods=20)
AMOUNTS = [100 + 7 * i for i in range(25)]


def column(values, *strays, rows=120):
    return Counter([*strays, *(str(x) for x in np.resize(list(values), rows))])


def shaped(form, numbers=AMOUNTS, rows=120):
    return column(map(form.format, numbers), rows=rows)


@pytest.mark.parametrize("mark", ["", " ", ".", "?", "-", "nan", "#N/A", "#DIV/0!"])
@pytest.mark.parametrize("words", [["yes", "no"], ["TRUE", "FALSE"], ["low", "mid", "high"]])
def test_marks_for_missing_values(words, mark):
    found = find_text_problem(column(words, mark))
    assert (found.kind, found.culprits) == ("missing", [mark])


@pytest.mark.parametrize(
    "counts",
    [
        *map(shaped, ["CHF {}", "{} CHF", "R$ {}", "₹{}", "Rs. {}", "kr {}", "USD{}.50", "({})"]),
        *map(shaped, ["{}kg", "{} km/h", "{}°C", "{} years", "{} m2", "{}%", "1'{}", "{},5 zł"]),
        shaped("EUR{}", rows=30),
        *(column(range(1, 8), word) for word in ["ND", "absent", "<1", "x", "."]),
        column(range(1, 4), "refused"),
        column(range(1, 8), *["BDL"] * 20),
        column([0, 1], "NA"),
    ],
)
def test_numbers_gone_wrong(counts):
    assert find_text_problem(counts).kind == "numbers"


@pytest.mark.parametrize(
    "form",
    ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y", "%d%b%Y", "%FT%TZ"],
)
def test_many_dates(form):
    assert find_text_problem(column(DAYS.strftime(form))).kind == "dates"
    assert find_text_problem(column(DAYS[:4].strftime(form))) is None


@pytest.mark.parametrize(
    "counts",
    [
        column(["18-24", "25-34", "65+"]),
        column(f"{age}-{age + 4}" for age in range(0, 90, 5)),
        column(["0 mg", "5 mg", "10 mg"]),
        column(["control", "0.5", "1", "2"]),
        column(["K", 1, 2, 3, 4, 5]),
        column(range(7), "7+"),
        column(["+", "-", "0"]),
        column(["*", "**", "***"]),
        column(["EU", "NA", "AS"]),
        column(["yes", "no", "missing"]),
        column(f"{year}{letter}" for year in range(1, 7) for letter in "ABC"),
        column(f"{letter}{n}.9" for letter in "EIJKM" for n in (11, 45, 70)),
        *(shaped(form, range(1, 31)) for form in ["S{:02}", "S{}", "Week {}", "LOT {}", "{}th"]),
        *map(shaped, ["S{}", "Site {}", "2024-{}"]),
        shaped("P{}", range(40), rows=40),
        shaped("{}s", range(1880, 2030, 10)),
    ],
)
def test_ordinary_codes_are_categories(counts):
    assert find_text_problem(counts) is None


def test_the_order_of_the_counts_does_not_matter():
    counts = Counter([*map(str, range(3000)), *(f"id{n}" for n in range(500))])
    assert (
        find_text_problem(counts).kind
        == find_text_problem(dict(reversed(counts.items()))).kind
        == "numbers"
    )


@pytest.mark.parametrize("form", ["{}/{}", "{}h {}m", "{}.5 ± 0.{}", "{}.25 (1.{})"])
def test_two_numbers_in_a_cell(form):
    values = [form.format(100 + n, n % 9) for n in range(30)]
    assert find_text_problem(Counter(values)).kind == "numbers"
    assert find_text_problem(Counter(values[:4] * 5)) is None


@pytest.mark.parametrize("form", ["%b %d", "%d-%b", "%B %d"])
def test_dates_without_a_year(form):
    days = pd.date_range("2024-01-20", periods=40).strftime(form).tolist()
    assert find_text_problem(Counter(days)).kind == "dates"
    assert find_text_problem(Counter(days[:4] * 5)) is None


def test_none_is_missing_only_among_yes_and_no():
    assert find_text_problem({"yes": 9, "no": 8, "None": 1}).culprits == ["None"]
    assert find_text_problem({"Some": 9, "Marked": 8, "None": 1}) is None


@pytest.mark.parametrize(
    "counts",
    [
        {"placebo": 20, "10": 73, "20": 73, "40": 73},
        {"placebo": 8, **dict.fromkeys(["1", "2", "5", "10", "20", "50"], 8)},
        {"0 mg": 20, "500 mg": 20, "1,000 mg": 20},
        {"1": 80, "2": 80, "3A": 10, "3B": 10, "4": 60},
    ],
)
def test_a_few_well_repeated_codes_are_categories(counts):
    assert find_text_problem(counts) is None


@pytest.mark.parametrize("stray", [{"refused": 12}, {"<1": 12}, {"3o": 2}])
def test_but_not_with_a_slip_or_a_word_for_no_value(stray):
    assert find_text_problem({"1": 80, "2": 80, "3": 60, **stray}).kind == "numbers"
