from lmfit_r.base.text import collation_key, display_width

# As R's `sort` gives them in an English locale.
SORTED = [
    "", " a", "_a", "–", ",", "!", "(a", "[0", "@", "*", "#", "+", "<5", "=", ">5", "~", "≤5",
    "$1", "1", "10", "2", "5-10", "5+", "a", "A", "a b", "a_b", "a-b", "a.b", "a1", "A1", "ab",
    "ad", "æ", "af", "b", "B", "e", "é", "f", "l", "ł", "m", "o", "ø", "p", "ss", "ß", "st", "Z",
    "α", "Я", "東京",
]  # fmt: skip


def test_text_sorts_as_in_r():
    assert sorted(set(SORTED), key=collation_key) == SORTED


def test_wide_and_combining_characters():
    assert [display_width(text) for text in ("abc", "東京", "e\u0301")] == [3, 4, 1]
