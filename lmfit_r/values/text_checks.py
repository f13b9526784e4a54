"""Recognising a text column that is really numbers gone wrong."""

import re
from collections.abc import Sequence
from itertools import islice

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import listed

_CLEAN = re.compile(r"\s*[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?\s*", re.ASCII)
# Also with thousands marks, a decimal comma, a currency, a unit or accountants' brackets.
_NUMBER_LIKE = re.compile(
    r"[\s(+−$€£¥-]*[.,]?\d[\d.,'\s]*(?:[eE][-+]?\d+)?([%$€£¥)]*| [^\W\d]{1,3})\s*"
)
_MISSING_WORDS = frozenset(
    {"", ".", "-", "--", "?", "na", "n.a.", "n.a", "n/a", "nan", "null", "missing", "n.d."}
    | {"#n/a", "#div/0!", "#value!", "#num!", "#ref!"}
)
_SAMPLE = 2_000
_FEW_LEVELS = 20


def _plainly_numbers(levels: Sequence[str], counts: Array) -> bool:
    """Few, repeated codes ("1", "2", "3+"; "5%", "10%") are a factor. Many are numbers."""
    numeric = [i for i, level in enumerate(levels) if _NUMBER_LIKE.fullmatch(level[:40])]
    blanks = [i for i, level in enumerate(levels) if level.strip().lower() in _MISSING_WORDS]
    rows, many = counts[numeric].sum(), _FEW_LEVELS
    if not all(_CLEAN.fullmatch(level) for level in levels):
        many //= 2
    if len(numeric) > max(many, 0.7 * len(levels)):
        return True
    if len(numeric) < 2 or rows < 0.7 * (counts.sum() - counts[blanks].sum()):
        return False
    commas = any("," in levels[i] for i in numeric)
    return bool(blanks) or commas or (len(numeric) > 3 and len(numeric) > rows / 2)


def spoilt_numbers(
    codes: Array, levels: Sequence[str], row_labels: Sequence[object] | None = None
) -> str | None:
    """What is wrong with text that should have been numbers, or None for ordinary text."""
    sample = levels[:_SAMPLE]
    if not any(_NUMBER_LIKE.fullmatch(level[:40]) for level in sample):
        return None
    counts = np.bincount(codes[codes >= 0], minlength=len(levels))[:_SAMPLE]
    used = np.flatnonzero(counts)
    if not _plainly_numbers([sample[code] for code in used.tolist()], counts[used]):
        return None
    bad = list(islice((c for c, level in enumerate(levels) if not _CLEAN.fullmatch(level)), 1000))
    rows = np.flatnonzero(np.isin(codes, bad))
    if not len(rows):
        return f"holds numbers stored as text ({listed(map(repr, sample[:3]))})"
    cells = (
        f"{levels[codes[row]]!r}" + ("" if row_labels is None else f" in row {row_labels[row]}")
        for row in rows[:5].tolist()
    )
    return f"looks like numbers, but is text because of {listed(cells, len(rows))}"
