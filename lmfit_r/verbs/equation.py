"""`equation`: the fitted equation as text and as LaTeX."""

import re
from collections.abc import Sequence

from lmfit_r.base.arguments import check_digits, several
from lmfit_r.base.numbers import format_number
from lmfit_r.base.text import display_width, pad_right
from lmfit_r.core.abilities import HasRows, able
from lmfit_r.design.frame import OFFSET
from lmfit_r.language.deparse import deparse
from lmfit_r.listings.exports import GREEK
from lmfit_r.verbs.equation_terms import (
    Sum,
    Symbol,
    enough_digits,
    fitted_sum,
    group_sums,
    plain_name,
    success,
)

Lines = Sequence[tuple[Sequence[Symbol], Sum]]
# In mathematics, as both LaTeX and MathJax read it. MathJax's `\text` has no escapes.
_IN_MATHS = {
    **GREEK,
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
_LINK_FORMS = {"identity": "{}", "inverse": "1/{}", "1/mu^2": "1/{}^2"}
_TERMS_ON_A_LINE = 4


def _words(text: str) -> str:
    pieces = filter(None, _SPECIAL.split(" ".join(text.split())))
    return "".join(_IN_MATHS.get(piece) or rf"\text{{{piece}}}" for piece in pieces)


def _latex_name(name: str) -> str:
    power = re.fullmatch(r"([\w.]+)\^([\d.]+)", name)
    return f"{_words(power[1])}^{{{power[2]}}}" if power else _words(name)


def _symbol(symbol: Symbol, latex: bool) -> str:
    if symbol.level is None:
        return _latex_name(symbol.name) if latex else symbol.name
    return f"[{_condition([symbol], latex)}]"


def _condition(symbols: Sequence[Symbol], latex: bool) -> str:
    show = _words if latex else str
    return (r",\ " if latex else ", ").join(
        f"{show(s.name)} = {show(str(s.level))}" for s in symbols
    )


def _number(value: float, digits: int, latex: bool) -> str:
    text = format_number(value, digits)
    mantissa, _, power = text.partition("e")
    return rf"{mantissa} \times 10^{{{int(power)}}}" if latex and power else text


def _offsets(model: HasRows) -> list[Symbol]:
    names = [plain_name(model, label) for label in model.design.terms.offsets]
    if OFFSET in model.frame.schema.values:
        written = model.request.words.get("offset")
        names.append(f"({deparse(written)})" if written else "offset")
    return [Symbol(name) for name in names]


def _right_side(model: HasRows, total: Sum, digits: int, latex: bool) -> list[str]:
    times, parts = r" \cdot " if latex else " * ", []
    for symbols, value in sorted(total.items(), key=lambda item: bool(item[0])):
        factors = [_number(abs(value), digits, latex), *(_symbol(s, latex) for s in symbols)]
        parts.append(("- " if value < 0 else "+ ") + times.join(factors))
    parts += [f"+ {_symbol(symbol, latex)}" for symbol in _offsets(model)]
    first, *rest = parts or ["+ 0"]
    return [first[2:] if first[0] == "+" else f"-{first[2:]}", *rest]


def _left_side(model: HasRows, latex: bool) -> str:
    name = plain_name(model, model.response_label)
    mean = rf"\widehat{{{_latex_name(name)}}}" if latex else f"predicted {name}"
    if model.family.kind == "binomial":
        mean = rf"\widehat{{P}}({_words(success(model))})" if latex else f"P({success(model)})"
    link = model.family.link
    if link in _LINK_FORMS:
        return _LINK_FORMS[link].format(mean if link == "identity" else f"({mean})")
    return rf"\operatorname{{{link}}}({mean})" if latex else f"{link}({mean})"


def equation_text(model: HasRows, lines: Lines, digits: int) -> str:
    """A line for each group."""
    labels = [f"{_condition(group, False)}: " if group else "" for group, _ in lines]
    width, left = max(map(display_width, labels)), _left_side(model, False)
    return "\n".join(
        f"{pad_right(label, width)}{left} = {' '.join(_right_side(model, total, digits, False))}"
        for label, (_, total) in zip(labels, lines)
    )


def equation_latex(model: HasRows, lines: Lines, digits: int) -> str:
    """An `aligned` environment, with long sums broken."""
    rows = []
    for group, total in lines:
        parts = _right_side(model, total, digits, True)
        chunks = (
            parts[at : at + _TERMS_ON_A_LINE] for at in range(0, len(parts), _TERMS_ON_A_LINE)
        )
        right = " \\\\\n&\\quad ".join(map(" ".join, chunks))
        label = rf"{_condition(group, True)}\!:\quad " if group else ""
        rows.append(f"{label}{_left_side(model, True)} &= {right}")
    return "\\begin{aligned}\n" + " \\\\\n".join(rows) + "\n\\end{aligned}"


class Equation(str):
    """The fitted equation as text. A notebook shows it as mathematics."""

    latex: str  # Without the marks that open and close mathematics.

    def __repr__(self) -> str:
        return str(self)

    def to_latex(self) -> str:
        """Displayed mathematics, for the amsmath package."""
        return f"\\[\n{self.latex}\n\\]"

    def to_markdown(self) -> str:
        """Displayed mathematics between `$$` marks."""
        return f"$$\n{self.latex}\n$$"

    _repr_latex_ = to_markdown


def equation(
    fit: HasRows, by: str | Sequence[str] | None = None, digits: int | None = None
) -> Equation:
    """The fitted equation: a string, with `to_latex()`, that a notebook shows as mathematics.

    `[g = b]` is 1 where the factor `g` has the level `b`, and 0 elsewhere. `by` names one or more
    factors, and gives a line for each of their groups. The default `digits` are four, or as many
    more as it takes to stay close to the fit. An aliased coefficient is left out.
    """
    model = able(fit, HasRows, "equation")
    digits = enough_digits(model) if digits is None else check_digits(digits)
    lines: Lines = [((), fitted_sum(model, {}))]
    if by:
        lines = list(group_sums(model, several(by)))
    result = Equation(equation_text(model, lines, digits))
    result.latex = equation_latex(model, lines, digits)
    return result
