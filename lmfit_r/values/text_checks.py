"""Recognising text that is not categories: spoilt numbers or dates, or marks for missing values.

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

_CLEAN = re.compile(r"\s*[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?\s*", re.ASCII)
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
_TIME = re.compile(_CLOCK)
# These can't name a category. A dash can, beside a plus.
_MARK = re.compile(r"[.?*–—-]*|nan|<na>|#[a-z/0]+[!?]|#n/a")
# These can (`NA` is also North America), so they count only among numbers or a yes and a no.
_MISSING_WORDS = frozenset({"na", "n.a.", "n.a", "n/a", "null", "nd", "n.d.", "n/d"})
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
_LONGEST = 48
_SAMPLE = 2_000
_FEW_LEVELS = 10
_LEAST_REPEATS = 3
_MOST = 0.7


@dataclass(frozen=True)
class Spoilt:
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


def _is_many(values: Sequence[str], counts: Mapping[str, int], few: int = _FEW_LEVELS) -> bool:
    """Whether values of one shape are most of the column, and too varied to be categories."""
    return len(values) > max(few, _MOST * len(counts)) or _are_unrepeated(values, counts)


def _are_unrepeated(values: Sequence[str], counts: Mapping[str, int]) -> bool:
    rows = sum(counts[value] for value in values)
    return len(values) > max(3, rows / 2) and rows >= _MOST * sum(counts.values())


def _is_sign(text: str) -> bool:
    return any(unicodedata.category(letter) == "Sc" for letter in text)


def _prefixed_amounts(parts: list[re.Match[str]], counts: Mapping[str, int]) -> list[str]:
    """Those of the likes of `CHF 100` and `S01` that are amounts rather than numbered labels."""
    values = [part.string for part in parts]
    if not all(part["number"].isdecimal() for part in parts):
        # A unit is short and the same throughout, unlike the letters of `E11.9` and `J45.0`.
        units = {part["before"].strip() for part in parts}
        return values if len(units) <= 3 and all(1 < len(unit) <= 4 for unit in units) else []
    numbers = {int(part["number"]) for part in parts}
    padded = any(len(part["number"]) > 1 and part["number"][0] == "0" for part in parts)
    if padded or not numbers or max(numbers) - min(numbers) < 2 * len(numbers):
        return []
    if len(numbers) > _FEW_LEVELS and _are_unrepeated(values, counts):
        return values if len({part["before"] for part in parts}) <= 3 else []
    unit = re.compile(r"[A-Z]{3} |[^\W\dA-Z]{1,3}\.? |[A-Z][a-z]\.? ")
    return [part.string for part in parts if unit.fullmatch(part["before"])]


def _amounts(counts: Mapping[str, int]) -> list[str]:
    """The values that are one number, bare or with a unit or a currency."""
    parts = [part for value in counts if (part := _AMOUNT.fullmatch(value[: _LONGEST + 1]))]
    parts = [part for part in parts if len(part.string) <= _LONGEST]
    letters = {part["after"] for part in parts if len(part["after"]) == 1}
    amounts, prefixed = [], []
    for part in parts:
        before, after, whole = part["before"].strip(), part["after"], part["number"].isdecimal()
        lettered = after.isalpha() and after in letters and len(letters) > 1  # 1A, 1B, 2A.
        decade = after == "s" and part["number"].endswith("0")
        if whole and (after in _ORDINALS or lettered or decade):
            continue
        if not before or _is_sign(before):
            amounts.append(part.string)
        elif before[0].isalpha() and not after.strip(" .-"):
            prefixed.append(part)
    return amounts + _prefixed_amounts(prefixed, counts)


def _has_strays(amounts: Sequence[str], counts: Mapping[str, int]) -> bool:
    """Whether a few words stand among bare numbers, and not as one more level of a design."""
    bare = [value for value in amounts if _CLEAN.fullmatch(value)]
    # `3+` and `5 or more` close a scale.
    words = [x for x in counts if not _CLEAN.fullmatch(x) and not re.match(r"\s*\d.*[+\s-]|>", x)]
    rows, stray = sum(counts[x] for x in bare), sum(counts[x] for x in words)
    if len(bare) < 2 or not words or rows < _MOST * sum(counts.values()):
        return False
    return len(bare) > 5 or stray / len(words) < rows / len(bare) / 3


def _are_few_repeated_codes(counts: Mapping[str, int]) -> bool:
    """Whether these are the levels of a design, such as `placebo`, `10`, `20`, or `3A`, `3B`."""
    rows = sum(counts.values())
    if not counts or len(counts) > _FEW_LEVELS or rows < _LEAST_REPEATS * len(counts):
        return False
    numbers = [count for value, count in counts.items() if _CLEAN.fullmatch(value)]
    if numbers and sum(numbers) < _LEAST_REPEATS * len(numbers):
        return False
    # A word must be too common to be a slip, or as common as the other levels of a small study.
    enough = min(max(5, rows / 200), 20, max(_LEAST_REPEATS, rows / len(counts) / 2))
    words = {value: count for value, count in counts.items() if not _CLEAN.fullmatch(value)}
    return all(count >= enough and not _NO_VALUE.match(word) for word, count in words.items())


def _are_numbers(counts: Mapping[str, int], gaps: bool) -> bool:
    """Few, repeated codes ("1", "2", "3+"; "5%", "10%") are a factor. Many are numbers."""
    pairs = [value for value in counts if len(value) <= _LONGEST and _PAIR.fullmatch(value)]
    if len(pairs) > _FEW_LEVELS and _are_unrepeated(pairs, counts):
        return True
    if not gaps and _are_few_repeated_codes(counts):
        return False
    amounts = _amounts(counts)
    clean = not gaps and all(map(_CLEAN.fullmatch, counts))
    if _is_many(amounts, counts, _FEW_LEVELS * (2 if clean else 1)):
        return True
    if len(amounts) < 2 or sum(counts[x] for x in amounts) < _MOST * sum(counts.values()):
        return False
    return gaps or any("," in value for value in amounts) or _has_strays(amounts, counts)


def missing_marks(values: Iterable[str]) -> list[str]:
    """The values that can only stand for a missing one."""
    plain = {value: value.strip().lower() for value in values}
    signed = any(word.startswith("+") and not word.strip("+/-") for word in plain.values())
    marks = [x for x, word in plain.items() if _MARK.fullmatch(word) and not (signed and "-" in x)]
    others = {word for x, word in plain.items() if x not in marks} - _MISSING_WORDS
    if (answers := others - {"none"}) in _ANSWERS:  # `astype(str)` spells Python's None so.
        return [x for x, word in plain.items() if word not in answers]
    # With nothing but signs (`*`, `**`, `***`), they are the categories.
    return marks if others else [x for x in marks if not plain[x]]


def spoilt_text(counts: Mapping[str, int]) -> Spoilt | None:
    """What is wrong with text that has these values, each so many times. None for categories."""
    marks = missing_marks(counts)
    if re.search(r"\d", "".join(counts)):
        gaps = {*marks, *(x for x in counts if x.strip().lower() in (*_MISSING_WORDS, "missing"))}
        kept = sorted((len(value), value) for value in counts if value not in gaps)
        rest = {value: counts[value] for _, value in kept[:_SAMPLE]}
        for shape, few in ((_DATE, _FEW_LEVELS), (_DAY_OF_YEAR, 24), (_TIME, 24)):
            dates = [value for value in rest if shape.fullmatch(value.strip()[:_LONGEST])]
            if _is_many(dates, rest, few):
                return Spoilt("dates", dates[:3])
        if _are_numbers(rest, bool(gaps)):
            return Spoilt("numbers", [value for value in counts if not _CLEAN.fullmatch(value)])
    return Spoilt("missing", sorted(marks)) if marks else None


def used_counts(codes: Array, levels: Sequence[str]) -> dict[str, int]:
    """How many rows have each value, for the values that some row has."""
    counts = np.bincount(codes + np.intp(1), minlength=len(levels) + 1)[1:].tolist()
    return {level: count for level, count in zip(levels, counts) if count}


def may_be_spoilt(levels: Sequence[str]) -> bool:
    """A quick test that spares ordinary words the counting of their rows."""
    words = (level.strip().lower() for level in levels)
    return any(x in _DOUBTFUL or _MARK.fullmatch(x) or re.search(r"\d", x) for x in words)


def described(
    spoilt: Spoilt, codes: Array, levels: Sequence[str], row_labels: pd.Index | None = None
) -> str:
    """A fault in words, with the cells that cause it."""
    if spoilt.kind == "dates":
        return f"holds dates or times stored as text ({listed(map(repr, spoilt.culprits))})"
    if not spoilt.culprits:
        first = [levels[code] for code in dict.fromkeys(codes[codes >= 0][:100].tolist())]
        return f"holds numbers stored as text ({listed(map(repr, first[:3]))})"
    culprits = set(spoilt.culprits)
    rows = np.flatnonzero(np.array([*(level in culprits for level in levels), False])[codes])
    cells = (
        f"{levels[codes[row]]!r}" + ("" if row_labels is None else f" in row {row_labels[row]}")
        for row in rows[:5].tolist()
    )
    if spoilt.kind == "missing":
        return f"has cells that seem to mark missing values: {listed(cells, len(rows))}"
    return f"looks like numbers, but is text because of {listed(cells, len(rows))}"


def spoilt_numbers(codes: Array, levels: Sequence[str]) -> str | None:
    """What is wrong with text that should have been numbers, or None for any other text."""
    spoilt = spoilt_text(used_counts(codes, levels))
    return described(spoilt, codes, levels) if spoilt and spoilt.kind == "numbers" else None
