"""R's `abbreviate`, which shortens the names over some of its tables."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from unicodedata import normalize


def _is_lower_vowel(letter: str) -> bool:
    return normalize("NFD", letter)[0] in "aeiou"


def _is_any_letter(letter: str) -> bool:
    return True


# The rounds in which letters are dropped: which may go, and whether only from the ends of words.
_ROUNDS: list[tuple[Callable[[str], bool], bool]] = [
    (_is_lower_vowel, True),
    (_is_lower_vowel, False),
    (str.islower, True),
    (str.islower, False),
    (_is_any_letter, False),
]


@lru_cache(maxsize=1024)
def _shorten(name: str, length: int) -> str:
    """Drop letters, from right to left, until the name fits. A word's first letter stays."""
    if len(name.strip()) <= length:
        return name.strip()
    words = [list(word) for word in name.split()]
    letters = sum(map(len, words))
    for may_drop, only_last in _ROUNDS:
        for word in reversed(words):
            for place in range(len(word) - 1, 0, -1):
                in_reach = not only_last or place == len(word) - 1
                if letters > length and in_reach and may_drop(word[place]):
                    del word[place]
                    letters -= 1
    # The first spaces stay, as far as there is room for them.
    spaces_kept = max(length - letters, 0)
    spaces_dropped = max(len(words) - 1 - spaces_kept, 0)
    spaced = " ".join("".join(word) for word in words)
    return "".join(spaced.rsplit(" ", spaces_dropped))


def abbreviate(names: Sequence[str], length: int = 4) -> list[str]:
    """The names shortened to `length` letters. Those that would clash are kept longer."""
    short = {name: _shorten(name, length) for name in names}
    for longer in range(length + 1, max(map(len, names), default=0) + 1):
        uses = Counter(short.values())
        clashing = [name for name in short if uses[short[name]] > 1]
        for name in clashing:
            short[name] = _shorten(name, longer)
    return [short[name] for name in names]
