"""`equation`: the fitted equation as text and as LaTeX."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from numbers import Integral

from lmfit_r.base.arguments import check_digits, several
from lmfit_r.base.errors import LmfitError
from lmfit_r.base.numbers import format_number
from lmfit_r.base.options import settings
from lmfit_r.base.text import display_width, pad_right
from lmfit_r.core.abilities import Regression, require
from lmfit_r.design.frame import OFFSET
from lmfit_r.language.deparse import deparse
from lmfit_r.listings.characters import MATHS
from lmfit_r.listings.exports.document import check_caption, check_label
from lmfit_r.listings.exports.latex import latex_text
from lmfit_r.listings.exports.markdown import markdown_text
from lmfit_r.listings.layout import Listing, Section
from lmfit_r.listings.vectors import Style
from lmfit_r.results.prose import Prose
from lmfit_r.verbs.equations.constants import Definition, definitions
from lmfit_r.verbs.equations.sums import Sum, Symbol, enough_digits, fitted_sum, group_sums
from lmfit_r.verbs.naming import plain_name, success

Lines = Sequence[tuple[Sequence[Symbol], Sum]]
Statement = list[list[str]]  # Terms, each as the pieces between which it may break.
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
_LINK_FORMS = {"identity": "{}", "inverse": "1/{}", "1/mu^2": "1/{}^2"}
_INDENT = "    "
_PAGE = 66  # Characters of mathematics that fit a line of LaTeX's `article`.


def _words(text: str) -> str:
    pieces = filter(None, _SPECIAL.split(" ".join(text.split())))
    return "".join(_IN_MATHS.get(piece) or rf"\text{{{piece}}}" for piece in pieces)


def _latex_name(name: str) -> str:
    name = name.replace(" - ", " − ")
    power = re.fullmatch(r"([\w.]+|\(.*\))\^([\d.]+)", name)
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


def _offsets(model: Regression) -> list[Symbol]:
    """What is added with no coefficient: the offsets, and a mixed model's random terms."""
    names = [plain_name(model, label) for label in model.design.terms.offsets]
    if OFFSET in model.frame.schema.values:
        written = model.request.words.get("offset")
        names.append(f"({deparse(written)})" if written else "offset")
    for term in model.request.terms.random_terms:
        names.append(f"random({deparse(term.node)})")
    return [Symbol(name) for name in names]


def _terms(total: Sum, offsets: Sequence[Symbol], digits: int, latex: bool) -> list[list[str]]:
    """Each term as its factors, with the operator that comes before each."""
    times, terms = r"\cdot" if latex else "*", []
    for symbols, value in sorted(total.items(), key=lambda item: bool(item[0])):
        first, *rest = [
            *[_number(abs(value), digits, latex)] * bool(abs(value) != 1 or not symbols),
            *(_symbol(symbol, latex) for symbol in symbols),
        ]
        terms.append([f"{'-' if value < 0 else '+'} {first}", *(f"{times} {x}" for x in rest)])
    terms += [[f"+ {_symbol(symbol, latex)}"] for symbol in offsets]
    terms = terms or [["+ 0"]]
    sign, _, first = terms[0][0].partition(" ")
    terms[0][0] = f"= {sign.strip('+')}{first}"
    return terms


def _left_side(model: Regression, latex: bool) -> str:
    name = plain_name(model, model.response_label)
    mean = rf"\widehat{{{_latex_name(name)}}}" if latex else f"predicted {name}"
    if model.outcome == "binary":
        mean = rf"\widehat{{P}}({_words(success(model))})" if latex else f"P({success(model)})"
    link = model.link.name
    if link in _LINK_FORMS:
        return _LINK_FORMS[link].format(mean if link == "identity" else f"({mean})")
    return rf"\operatorname{{{link}}}({mean})" if latex else f"{link}({mean})"


def _statements(
    model: Regression, lines: Lines, defined: Sequence[Definition], digits: int, latex: bool
) -> Iterator[Statement]:
    """The equation of each group, then the definitions."""
    left, offsets = _left_side(model, latex), _offsets(model)
    labels = [_condition(group, latex) for group, _ in lines]
    room = max(map(display_width, labels)) + 1
    for label, (_, total) in zip(labels, lines):
        lead = rf"{label}\!:\quad" if latex else pad_right(f"{label}:", room)
        yield [*[[lead]] * bool(label), [left], *_terms(total, offsets, digits, latex)]
    for place, own in enumerate(defined):
        word = "and" if place else "where"
        lead = rf"\text{{{word} }}" if latex else word.ljust(len("where"))
        if isinstance(own.meaning, list):
            right = [["="], *([_latex_name(x) + r"\;" if latex else x] for x in own.meaning)]
        else:
            right = _terms(own.meaning, [], min(digits + own.spare_digits, 15), latex)
        yield [[f"{lead} {_symbol(Symbol(own.name), latex)}"], *right]


def _wrapped(statement: Statement, sizes: Statement, width: int) -> list[str]:
    """Lines that break between terms, or inside one that fills a line. `sizes` is its text."""
    lines: list[list[str]] = [[]]
    used = -1
    for term, texts in zip(statement, sizes):
        whole = len(_INDENT) + display_width(" ".join(texts)) <= width
        for pieces, own in [(term, texts)] if whole else zip(zip(term), zip(texts)):
            size = display_width(" ".join(own)) + 1
            if lines[-1] and used + size > width:
                lines.append([])
                used = len(_INDENT) - 1
            lines[-1] += pieces
            used += size
    return [" ".join(line) for line in lines]


class Equation(Prose):
    """The fitted equation as text. A notebook shows it as mathematics."""

    latex: str  # Without the marks that open and close mathematics.

    def _listing(self, style: Style) -> Listing:
        return [Section([line]) for line in self.replace(f"\n{_INDENT}", " ").split("\n")]

    def _text(self, style: Style) -> str:
        return str.__str__(self)

    def to_latex(
        self, *, caption: str | None = None, label: str | None = None, digits: int | None = None
    ) -> str:
        """Displayed mathematics for amsmath, under any `caption`. With a `label` it is numbered."""
        label, latex = check_label(label), self._with_digits(digits).latex
        start = f"\\begin{{equation}}\\label{{{label}}}" if label else "\\["
        end = "\\end{equation}" if label else "\\]"
        return "\n".join(filter(None, [latex_text(check_caption(caption)), start, latex, end]))

    def to_markdown(
        self, *, caption: str | None = None, label: str | None = None, digits: int | None = None
    ) -> str:
        """Displayed mathematics between `$$` marks. Quarto numbers it if `label` starts `eq-`."""
        label, latex = check_label(label), self._with_digits(digits).latex
        maths = f"$$\n{latex}\n$$" + f" {{#{label}}}" * bool(label)
        return "\n\n".join(filter(None, [markdown_text(check_caption(caption)), maths]))

    def _repr_latex_(self) -> str:
        return self.to_markdown()

    # Quarto makes Word's own mathematics from Markdown, and drops LaTeX.
    _repr_markdown_ = _repr_latex_


def equation(
    fit: Regression,
    by: str | Sequence[str] | None = None,
    digits: int | None = None,
    *,
    width: int | None = None,
) -> Equation:
    """The fitted equation, with the constants that it takes to compute a prediction.

    `[g = b]` is 1 where the factor `g` has the level `b`, and 0 elsewhere. Lines below define the
    columns of `scale`, `poly` and contrasts, and give a spline's knots. An aliased coefficient is
    left out.

    Args:
        fit: A fit from `lm`, `aov` or `glm`.
        by: One or more factors, to get an equation for each of their groups.
        digits: The significant digits: four, or as many more as it takes to stay close to the fit.
        width: The characters on a line. The defaults are `options(width=)` for the text, and 66
            for the mathematics, which fits LaTeX's `article`.

    Returns:
        A string, which a notebook shows as mathematics. `to_latex()` and `to_markdown()` give the
        mathematics, and `to_html()` and `to_docx()` the text.

    Example:
        >>> equation(lm("dist ~ scale(speed)", data("cars")))
        predicted dist = 42.98 + 20.79 * scale(speed)
        where scale(speed) = (speed - 15.4) / 5.288
    """
    model = require(fit, Regression, "equation")
    digits = enough_digits(model) if digits is None else check_digits(digits)
    if width is not None and (not isinstance(width, Integral) or width < 10):
        raise LmfitError(f"`width` must be a whole number of at least 10, not {width!r}")
    lines: Lines = (
        list(group_sums(model, several(by))) if several(by) else [((), fitted_sum(model, {}))]
    )
    defined = definitions(model, [total for _, total in lines], digits)
    texts, maths = (list(_statements(model, lines, defined, digits, x)) for x in (False, True))
    wrapped = (_wrapped(own, own, width or settings().width) for own in texts)
    result = Equation("\n".join(map(f"\n{_INDENT}".join, wrapped)))
    rows = (_wrapped(own, text, width or _PAGE) for own, text in zip(maths, texts))
    body = " \\\\\n&".join(map(" \\\\\n&\\qquad{} ".join, rows))
    result.latex = f"\\begin{{aligned}}\n&{body}\n\\end{{aligned}}"
    result._respelt = partial(equation, fit, by, width=width)
    return result
