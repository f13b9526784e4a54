"""Recognising text that is not categories: mistyped numbers or dates, or marks for missing values.

The verdict rests on the distinct values and their counts alone, in any order, so counts that were
merged from several partitions give the same one.
"""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import listed

_BARE_NUMBER = re.compile(r"\s*[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?\s*", re.ASCII)
# One number, perhaps with thousands marks or a decimal comma, and whatever stands on either side.
_AMOUNT = re.compile(
    r"[\s(+−-]*(?P<before>\D{0,12}?)[+−-]?"
    r"(?P<number>[.,]?\d+(?:[.,'’\s]\d+)*(?:[eE][-+]?\d+)?)"
    r"(?P<after>[^\d+<>]{0,14}?(?:(?<=m)[23])?)[\s)]*"
)
_MONTH = r"[^\W\d]{3,9}\.?"
_CLOCK = r"\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AaPp][Mm])?"
_DATE = re.compile(
    rf"(?:{_MONTH},? )?(?:\d{{4}}([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2(?:\d\d){{1,2}}"
    rf"|\d\d?[-. ]*{_MONTH}[-, ]*(?:\d\d){{1,2}}|{_MONTH} \d\d?(?:st|nd|rd|th)?,? \d{{4}})"
    rf"(?:[T, ]+{_CLOCK} ?(?:[A-Z]{{1,4}}|[-+][\d:]+)?)?"
)
_SHORT_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DAY_OF_YEAR = re.compile(rf"{_SHORT_MONTH} \d\d?(?:st|nd|rd|th)?|\d\d?[-. ]+{_SHORT_MONTH}")
# Two numbers in one cell, other than a range: `120/80`, `1h 5m`, `3.1 ± 0.2`, `3.1 (0.2)`.
_PAIR = re.compile(r"\s*-?[\d.]+ ?(?:[/±(]|\+/-|(?!to)[a-z]{1,5} ) ?[\d.]+ ?[a-z%)]{0,5}\s*")
_UNIT_PREFIX = re.compile(r"[A-Z]{3} |[^\W\dA-Z]{1,3}\.? |[A-Z][a-z]\.? ")  # `CHF`, `kr`, `Rs.`
_END_OF_SCALE = re.compile(r"\s*\d.*[+\s-]|>")  # `3+`, `5 or more`, `>10`
_TIME = re.compile(_CLOCK)
# These can't name a category. A dash can, beside a plus.
_MARK = re.compile(r"[.?*–—-]*|nan|<na>|#[a-z/0]+[!?]|#n/a")
# These can (`NA` is also North America), so they count only among numbers or a yes and a no.
_MISSING_WORDS = frozenset({"na", "n.a.", "n.a", "n/a", "null", "nd", "n.d.", "n/d"})
_GAP_WORDS = _MISSING_WORDS | {"missing"}
_DOUBTFUL = _MISSING_WORDS | {"none"}
_ANSWERS = ({"yes", "no"}, {"y", "n"}, {"true", "false"}, {"t", "f"})
# What stands in for a measurement or an answer, however often.
_NO_VALUE = re.compile(
    r"\s*(?:[<≤]|(?:bdl|[bl]?lo[dq]|blq|tntc|trace|neg|err(?:or)?|unk|dk|x)\b|below|undetect"
    r"|unknown|refuse|declin|don.?t|do not|prefer|not (?:det|meas|rec|avail|appl|done|known)"
    r"|no (?:data|answer|response)|absent|invalid|pending)",
    re.IGNORECASE,
)
_ORDINALS = ("st", "nd", "rd", "th")
_LONGEST = 48  # Longer text is no number or date, and would make the patterns slow.
_SAMPLE = 2_000
_FEW_LEVELS = 10
_LEAST_REPEATS = 3
_MOST = 0.7  # The share of a column that counts as most of it.


@dataclass(frozen=True)
class TextProblem:
    """What some text should have been, and the values that show it or that stand in the way."""

    kind: Literal["numbers", "dates", "missing"]
    culprits: Sequence[str]

    def remedy(self, label: str) -> str:
        """What to write instead."""
        cure = {
            "numbers": "Convert it with `pd.to_numeric`",
            "dates": "Convert it with `pd.to_datetime`",
            "missing": f"Make them missing with `.replace({list(self.culprits)!r}, None)`",
        }[self.kind]
        return f"{cure}, or write `factor({label})` if the values are categories"


def _are_too_varied(
    values: Sequence[str], counts: Mapping[str, int], few: int = _FEW_LEVELS
) -> bool:
    """Whether values of one shape are most of the column, and too varied to be categories."""
    return len(values) > max(few, _MOST * len(counts)) or _are_unrepeated(values, counts)


def _are_unrepeated(values: Sequence[str], counts: Mapping[str, int]) -> bool:
    """Whether these values fill most of the rows, with fewer than two rows to each on average."""
    rows = sum(counts[value] for value in values)
    return len(values) > max(3, rows / 2) and rows >= _MOST * sum(counts.values())


def _has_currency_sign(text: str) -> bool:
    return any(unicodedata.category(letter) == "Sc" for letter in text)


def _prefixed_amounts(matches: list[re.Match[str]], counts: Mapping[str, int]) -> list[str]:
    """Among values with letters before a number, the amounts (`CHF 100`) and not labels (`S01`)."""
    values = [match.string for match in matches]
    digits = [match["number"] for match in matches]
    if not all(number.isdecimal() for number in digits):
        # A unit is short and the same throughout, unlike the letters of `E11.9` and `J45.0`.
        units = {match["before"].strip() for match in matches}
        are_units = len(units) <= 3 and all(1 < len(unit) <= 4 for unit in units)
        return values if are_units else []
    # Labels are numbered with leading zeros, or with few gaps between their numbers.
    numbers = {int(number) for number in digits}
    padded = any(len(number) > 1 and number[0] == "0" for number in digits)
    if padded or not numbers or max(numbers) - min(numbers) < 2 * len(numbers):
        return []
    if len(numbers) > _FEW_LEVELS and _are_unrepeated(values, counts):
        prefixes = {match["before"] for match in matches}
        return values if len(prefixes) <= 3 else []
    return [match.string for match in matches if _UNIT_PREFIX.fullmatch(match["before"])]


def _is_numbered_label(match: re.Match[str], letters: set[str]) -> bool:
    """Whether a number with an ending is `2nd`, `1990s`, or `1A` among other such `letters`."""
    number, ending = match["number"], match["after"]
    if not number.isdecimal():
        return False
    is_lettered = ending.isalpha() and ending in letters and len(letters) > 1
    is_decade = ending == "s" and number.endswith("0")
    return ending in _ORDINALS or is_lettered or is_decade


def _amounts(counts: Mapping[str, int]) -> list[str]:
    """The values that are one number, bare or with a unit or a currency."""
    attempts = (_AMOUNT.fullmatch(value) for value in counts if len(value) <= _LONGEST)
    matches = [match for match in attempts if match]
    letters = {match["after"] for match in matches if len(match["after"]) == 1}
    amounts, prefixed = [], []
    for match in matches:
        if _is_numbered_label(match, letters):
            continue
        before = match["before"].strip()
        if not before or _has_currency_sign(before):
            amounts.append(match.string)
        elif before[0].isalpha() and not match["after"].strip(" .-"):
            prefixed.append(match)
    return amounts + _prefixed_amounts(prefixed, counts)


def _has_stray_words(amounts: Sequence[str], counts: Mapping[str, int]) -> bool:
    """Whether a few words stand among bare numbers, and not as one more level of a design."""
    numbers = [value for value in amounts if _BARE_NUMBER.fullmatch(value)]
    words = [
        value
        for value in counts
        if not _BARE_NUMBER.fullmatch(value) and not _END_OF_SCALE.match(value)
    ]
    number_rows = sum(counts[value] for value in numbers)
    word_rows = sum(counts[value] for value in words)
    if len(numbers) < 2 or not words or number_rows < _MOST * sum(counts.values()):
        return False
    words_are_rare = word_rows / len(words) < number_rows / len(numbers) / 3
    return len(numbers) > 5 or words_are_rare


def _are_few_repeated_codes(counts: Mapping[str, int]) -> bool:
    """Whether these are the levels of a design, such as `placebo`, `10`, `20`, or `3A`, `3B`."""
    rows = sum(counts.values())
    if not counts or len(counts) > _FEW_LEVELS or rows < _LEAST_REPEATS * len(counts):
        return False
    numbers = [count for value, count in counts.items() if _BARE_NUMBER.fullmatch(value)]
    if numbers and sum(numbers) < _LEAST_REPEATS * len(numbers):
        return False
    # A word must be too common to be a slip, or as common as the other levels of a small study.
    too_common_for_a_slip = min(max(5, rows / 200), 20)
    half_a_level = max(_LEAST_REPEATS, rows / len(counts) / 2)
    enough = min(too_common_for_a_slip, half_a_level)
    words = {value: count for value, count in counts.items() if not _BARE_NUMBER.fullmatch(value)}
    return all(count >= enough and not _NO_VALUE.match(word) for word, count in words.items())


def _are_numbers(counts: Mapping[str, int], has_gaps: bool) -> bool:
    """Whether text was meant as numbers. `has_gaps` says that it also had marks such as `n.a.`."""
    pairs = [value for value in counts if len(value) <= _LONGEST and _PAIR.fullmatch(value)]
    if len(pairs) > _FEW_LEVELS and _are_unrepeated(pairs, counts):
        return True
    if not has_gaps and _are_few_repeated_codes(counts):
        return False
    amounts = _amounts(counts)
    all_bare = not has_gaps and all(map(_BARE_NUMBER.fullmatch, counts))
    if _are_too_varied(amounts, counts, 2 * _FEW_LEVELS if all_bare else _FEW_LEVELS):
        return True
    amount_rows = sum(counts[value] for value in amounts)
    if len(amounts) < 2 or amount_rows < _MOST * sum(counts.values()):
        return False
    return has_gaps or any("," in value for value in amounts) or _has_stray_words(amounts, counts)


def missing_marks(values: Iterable[str]) -> list[str]:
    """The values that can only stand for a missing one."""
    words = {value: value.strip().lower() for value in values}
    marks = [value for value, word in words.items() if _MARK.fullmatch(word)]
    has_plus = any(word.startswith("+") and not word.strip("+/-") for word in words.values())
    if has_plus:  # Then a dash is a minus.
        marks = [value for value in marks if "-" not in value]
    others = {word for value, word in words.items() if value not in marks} - _MISSING_WORDS
    answers = others - {"none"}  # `astype(str)` spells Python's None so.
    if answers in _ANSWERS:
        return [value for value, word in words.items() if word not in answers]
    if not others:  # With nothing but signs (`*`, `**`, `***`), they are the categories.
        return [value for value in marks if not words[value]]
    return marks


def _date_examples(counts: Mapping[str, int]) -> list[str]:
    """A few of the values, if they are too many different dates or times to be categories."""
    for pattern, few in ((_DATE, _FEW_LEVELS), (_DAY_OF_YEAR, 24), (_TIME, 24)):
        dates = [value for value in counts if pattern.fullmatch(value.strip()[:_LONGEST])]
        if _are_too_varied(dates, counts, few):
            return dates[:3]
    return []


def find_text_problem(counts: Mapping[str, int]) -> TextProblem | None:
    """What is wrong with text that has these values, each so many times. None for categories."""
    marks = missing_marks(counts)
    if re.search(r"\d", "".join(counts)):
        gaps = set(marks) | {value for value in counts if value.strip().lower() in _GAP_WORDS}
        # The shortest values are a sample that doesn't depend on the order of the rows.
        by_length = sorted((len(value), value) for value in counts if value not in gaps)
        sample = {value: counts[value] for _, value in by_length[:_SAMPLE]}
        if dates := _date_examples(sample):
            return TextProblem("dates", dates)
        if _are_numbers(sample, has_gaps=bool(gaps)):
            culprits = [value for value in counts if not _BARE_NUMBER.fullmatch(value)]
            return TextProblem("numbers", culprits)
    return TextProblem("missing", sorted(marks)) if marks else None


def used_counts(codes: Array, levels: Sequence[str]) -> dict[str, int]:
    """How many rows have each value, for the values that some row has."""
    counts = np.bincount(codes + np.intp(1), minlength=len(levels) + 1)[1:].tolist()
    return {level: count for level, count in zip(levels, counts) if count}


def may_have_problem(levels: Sequence[str]) -> bool:
    """A quick test that spares ordinary words the counting of their rows."""
    words = (level.strip().lower() for level in levels)
    return any(
        word in _DOUBTFUL or _MARK.fullmatch(word) or re.search(r"\d", word) for word in words
    )


def describe_problem(
    problem: TextProblem, codes: Array, levels: Sequence[str], row_labels: pd.Index | None = None
) -> str:
    """A problem as the rest of a sentence about its column, with the cells that cause it."""
    if problem.kind == "dates":
        return f"holds dates or times stored as text ({listed(map(repr, problem.culprits))})"
    if not problem.culprits:
        first = [levels[code] for code in dict.fromkeys(codes[codes >= 0][:100].tolist())]
        return f"holds numbers stored as text ({listed(map(repr, first[:3]))})"
    culprits = set(problem.culprits)
    is_culprit = np.array([*(level in culprits for level in levels), False])  # The last is for NA.
    rows = np.flatnonzero(is_culprit[codes])
    cells = []
    for row in rows[:5].tolist():
        cell = repr(levels[codes[row]])
        cells.append(cell if row_labels is None else f"{cell} in row {row_labels[row]}")
    if problem.kind == "missing":
        return f"has cells that seem to mark missing values: {listed(cells, len(rows))}"
    return f"looks like numbers, but is text because of {listed(cells, len(rows))}"


def describe_bad_numbers(codes: Array, levels: Sequence[str]) -> str | None:
    """What is wrong with text that should have been numbers, or None for any other text."""
    problem = find_text_problem(used_counts(codes, levels))
    return (
        describe_problem(problem, codes, levels) if problem and problem.kind == "numbers" else None
    )
