"""The two ways to write the parts of an equation: as plain text, and as LaTeX."""

import re
from collections.abc import Sequence

from lmfit_r.base.numbers import format_number
from lmfit_r.base.text import pad_right
from lmfit_r.listings.characters import MATHS
from lmfit_r.verbs.equations.sums import Symbol

# In mathematics, as both LaTeX and MathJax read it. MathJax's `\text` has no escapes.
_IN_MATHS = {
    **MATHS,
    **{mark: "\\" + mark for mark in "&%$#_{}"},
    "\\": r"\backslash{}",
    "^": r"\wedge{}",
    "~": r"\sim{}",
    "<": "<{}",
    ">": ">",
    "|": "|",
    "*": r"\ast{}",
    "`": "'",
    '"': "''",
}
_SPECIAL = re.compile("([" + re.escape("".join(_IN_MATHS)) + "])")


class TextNotation:
    """Writes the parts of an equation as plain text."""

    times = "*"
    comma = ", "

    def words(self, text: str) -> str:
        """Text from the user's data or formula, which must appear as it is."""
        return text

    def name(self, name: str) -> str:
        """A variable, or a power of one."""
        return name

    def number(self, value: float, digits: int) -> str:
        """A number, to some significant digits."""
        return format_number(value, digits)

    def predicted(self, name: str) -> str:
        """The fitted mean of a response."""
        return f"predicted {name}"

    def probability(self, event: str) -> str:
        """The fitted probability of an event."""
        return f"P({event})"

    def function(self, name: str, argument: str) -> str:
        """A function, such as a link, of something already written."""
        return f"{name}({argument})"

    def group_label(self, condition: str, width: int) -> str:
        """What opens a group's equation. Text is padded, so that the equations line up."""
        return pad_right(f"{condition}:", width + 1)

    def conjunction(self, word: str) -> str:
        """The "where" or "and" that opens a definition."""
        return word.ljust(len("where"))

    def prose(self, word: str) -> str:
        """One word of a definition that is given in words."""
        return word

    def condition(self, indicators: Sequence[Symbol]) -> str:
        """Some factors at their levels, as in `g = b, sex = F`."""
        return self.comma.join(
            f"{self.words(symbol.name)} = {self.words(str(symbol.level))}" for symbol in indicators
        )

    def symbol(self, symbol: Symbol) -> str:
        """A variable, or an indicator in square brackets."""
        if symbol.level is None:
            return self.name(symbol.name)
        return f"[{self.condition([symbol])}]"


class LatexNotation(TextNotation):
    """Writes the same parts as mathematics."""

    times = r"\cdot"
    comma = r",\ "

    def words(self, text: str) -> str:
        pieces = _SPECIAL.split(" ".join(text.split()))
        return "".join(_IN_MATHS.get(piece) or rf"\text{{{piece}}}" for piece in pieces if piece)

    def name(self, name: str) -> str:
        name = name.replace(" - ", " − ")
        if power := re.fullmatch(r"([\w.]+|\(.*\))\^([\d.]+)", name):
            base, exponent = power.groups()
            return f"{self.words(base)}^{{{exponent}}}"
        return self.words(name)

    def number(self, value: float, digits: int) -> str:
        mantissa, _, exponent = format_number(value, digits).partition("e")
        return rf"{mantissa} \times 10^{{{int(exponent)}}}" if exponent else mantissa

    def predicted(self, name: str) -> str:
        return rf"\widehat{{{self.name(name)}}}"

    def probability(self, event: str) -> str:
        return rf"\widehat{{P}}({self.words(event)})"

    def function(self, name: str, argument: str) -> str:
        return rf"\operatorname{{{name}}}({argument})"

    def group_label(self, condition: str, width: int) -> str:
        return rf"{condition}\!:\quad"

    def conjunction(self, word: str) -> str:
        return rf"\text{{{word} }}"

    def prose(self, word: str) -> str:
        return self.name(word) + r"\;"
