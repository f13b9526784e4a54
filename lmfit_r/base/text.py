"""Text as R treats it: display width, and sorting in an English locale."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence

# The Unicode collation order of spaces, punctuation and symbols, which come before digits.
_SYMBOLS = "\t\n\r _-–—,;:!¡?¿.·'‘’\"“”«»()[]{}§¶@*/\\&#%‰`´^°©®+±÷×<=>¬|~−≤≥¤¢$£¥€"
# The same order for accents: acute, grave, breve, circumflex, caron, ring, diaeresis, ...
_ACCENTS = "\u0301\u0300\u0306\u0302\u030c\u030a\u0308\u030b\u0303\u0307\u0338\u0327\u0328\u0304"
# Letters that sort as accented ones although Unicode doesn't decompose them.
_UNDECOMPOSED = str.maketrans(
    {"ß": "s\u0335s", "æ": "a\u0335e", "œ": "o\u0335e", "ø": "o\u0338", "ł": "l\u0335"}
    | {"đ": "d\u0335", "ð": "d\u0336", "ı": "i\u0335", "ς": "σ"}
)


def display_width(text: str) -> int:
    """The columns that `text` takes in a terminal."""
    return len(text) if text.isascii() else sum(map(_letter_width, text))


def _letter_width(letter: str) -> int:
    if unicodedata.category(letter) in ("Mn", "Me", "Cf"):  # Accents, and invisible marks.
        return 0
    return 2 if unicodedata.east_asian_width(letter) in "WF" else 1


def pad_left(text: str, width: int) -> str:
    """Right-justify by display width."""
    return text.rjust(width) if text.isascii() else " " * (width - display_width(text)) + text


def pad_right(text: str, width: int) -> str:
    """Left-justify by display width."""
    return text.ljust(width) if text.isascii() else text + " " * (width - display_width(text))


def escaped(text: str) -> str:
    """`text` with backslashes and control characters spelled out, as R prints strings."""
    if text.isprintable() and "\\" not in text:
        return text
    return "".join(
        repr(letter)[1:-1] if letter == "\\" or unicodedata.category(letter) == "Cc" else letter
        for letter in text
    )


def with_single_backslashes(text: str) -> str:
    """Text from `escaped`, without the doubling of its own backslashes."""
    return text.replace("\\\\", "\\")


def numerals(count: int) -> list[str]:
    """R's names for things that have none: "1", "2" and so on."""
    return [str(number + 1) for number in range(count)]


def _decompose(letter: str) -> str:
    """A letter in lower case, followed by its accents as characters of their own."""
    return unicodedata.normalize("NFKD", letter).lower().translate(_UNDECOMPOSED)


def _base_weight(part: str) -> str:
    """Text that sorts as a character does, accents aside: symbols first, and letters last."""
    if unicodedata.combining(part):
        return ""
    if part in _SYMBOLS:
        return "1" + chr(_SYMBOLS.index(part))
    return ("3" if part.isalnum() else "2") + part


def _accent_weight(part: str) -> str:
    """Text that sorts as an accent does. A letter without one comes first."""
    if not unicodedata.combining(part):
        return "\0"
    return chr(1 + _ACCENTS.index(part)) if part in _ACCENTS else part


class _WeightTable(dict[int, str]):
    """A table for `str.translate` that fills itself in."""

    def __init__(self, weight: Callable[[str], str]) -> None:
        self.weight = weight

    def __missing__(self, code: int) -> str:
        self[code] = "".join(map(self.weight, _decompose(chr(code))))
        return self[code]


_BASE_WEIGHTS = _WeightTable(_base_weight)
_ACCENT_WEIGHTS = _WeightTable(_accent_weight)


def collation_key(text: str) -> tuple[str, str, str]:
    """Sort by letters, then by accents, then lower case first: `control` before `Drug`."""
    return text.translate(_BASE_WEIGHTS), text.translate(_ACCENT_WEIGHTS), text.swapcase()


def number_repeats(names: Sequence[str]) -> list[str]:
    """Names, numbered where they repeat, as those of `q` at level 1 and of `q1` do."""
    seen: Counter[str] = Counter()
    labels = []
    for name in names:
        seen[name] += 1
        labels.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return labels
