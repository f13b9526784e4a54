"""`equation`: the fitted equation as text and as LaTeX."""

from collections.abc import Iterator, Sequence
from functools import partial
from numbers import Integral

from lmfit_r.base.arguments import check_digits, several
from lmfit_r.base.errors import LmfitError
from lmfit_r.base.options import settings
from lmfit_r.base.text import display_width
from lmfit_r.core.abilities import Regression, require
from lmfit_r.design.frame import OFFSET
from lmfit_r.language.deparse import deparse
from lmfit_r.listings.exports.document import check_caption, check_label
from lmfit_r.listings.exports.latex import latex_text
from lmfit_r.listings.exports.markdown import markdown_text
from lmfit_r.listings.layout import Listing, Section
from lmfit_r.listings.vectors import Style
from lmfit_r.results.prose import Prose
from lmfit_r.verbs.equations.notation import LatexNotation, TextNotation
from lmfit_r.verbs.equations.sums import Sum, Symbol, enough_digits, fitted_sum, group_sums
from lmfit_r.verbs.equations.symbols import SymbolDefinition, definitions
from lmfit_r.verbs.naming import plain_name, success

# Each group's indicators, with its equation. Without `by` there is one, which has no indicators.
GroupSums = Sequence[tuple[Sequence[Symbol], Sum]]
# An equation or a definition: its terms, each as the pieces between which a line may break.
Statement = list[list[str]]

_RECIPROCAL_LINKS = {"inverse": "1/({})", "1/mu^2": "1/({})^2"}
_INDENT = "    "
_LATEX_WIDTH = 66  # Characters of mathematics that fit a line of LaTeX's `article`.


def _terms_without_coefficients(model: Regression) -> list[Symbol]:
    """The offsets, and a mixed model's random terms."""
    names = [plain_name(model, label) for label in model.design.terms.offsets]
    if OFFSET in model.frame.schema.values:
        written = model.request.words.get("offset")
        names.append(f"({deparse(written)})" if written else "offset")
    for term in model.request.terms.random_terms:
        names.append(f"random({deparse(term.node)})")
    return [Symbol(name) for name in names]


def _right_side(
    total: Sum, added: Sequence[Symbol], digits: int, notation: TextNotation
) -> Statement:
    """A sum, from its equals sign. Each factor of each term carries the operator before it."""
    terms = []
    constant_first = sorted(total, key=lambda symbols: len(symbols) > 0)
    for symbols in constant_first:
        coefficient = total[symbols]
        factors = [notation.symbol(symbol) for symbol in symbols]
        if abs(coefficient) != 1 or not symbols:
            factors.insert(0, notation.number(abs(coefficient), digits))
        sign = "-" if coefficient < 0 else "+"
        terms.append([f"{sign} {factors[0]}", *(f"{notation.times} {x}" for x in factors[1:])])
    terms += [[f"+ {notation.symbol(symbol)}"] for symbol in added]
    if not terms:
        return [["= 0"]]
    sign, _, first = terms[0][0].partition(" ")
    terms[0][0] = f"= -{first}" if sign == "-" else f"= {first}"
    return terms


def _left_side(model: Regression, notation: TextNotation) -> str:
    """The fitted mean, inside its link."""
    if model.outcome == "binary":
        mean = notation.probability(success(model))
    else:
        mean = notation.predicted(plain_name(model, model.response_label))
    link = model.link.name
    if link == "identity":
        return mean
    if link in _RECIPROCAL_LINKS:
        return _RECIPROCAL_LINKS[link].format(mean)
    return notation.function(link, mean)


def _group_statements(
    model: Regression, groups: GroupSums, digits: int, notation: TextNotation
) -> Iterator[Statement]:
    """The equation of each group."""
    left = _left_side(model, notation)
    added = _terms_without_coefficients(model)
    conditions = [notation.condition(indicators) for indicators, _ in groups]
    widest = max(map(display_width, conditions))
    for condition, (_, total) in zip(conditions, groups):
        statement = [[left], *_right_side(total, added, digits, notation)]
        if condition:
            statement.insert(0, [notation.group_label(condition, widest)])
        yield statement


def _definition_statements(
    defined: Sequence[SymbolDefinition], digits: int, notation: TextNotation
) -> Iterator[Statement]:
    """The lines that say what the equation's symbols stand for."""
    for position, definition in enumerate(defined):
        conjunction = notation.conjunction("and" if position else "where")
        if isinstance(definition.meaning, list):
            right = [["="], *([notation.prose(word)] for word in definition.meaning)]
        else:
            finer = min(digits + definition.spare_digits, 15)
            right = _right_side(definition.meaning, [], finer, notation)
        yield [[f"{conjunction} {notation.name(definition.name)}"], *right]


def _unbroken_parts(
    statement: Statement, as_text: Statement, width: int
) -> Iterator[tuple[str, int]]:
    """The parts that each stay on one line, with their widths: terms, or a long term's pieces."""
    for pieces, texts in zip(statement, as_text):
        term_width = display_width(" ".join(texts))
        if len(_INDENT) + term_width <= width:
            yield " ".join(pieces), term_width
        else:
            yield from zip(pieces, map(display_width, texts))


def _wrap(statement: Statement, as_text: Statement, width: int) -> list[str]:
    """A statement's lines. LaTeX has no width of its own, so it is measured `as_text`."""
    (first, used), *rest = _unbroken_parts(statement, as_text, width)
    lines = [first]
    for part, part_width in rest:
        if used + 1 + part_width > width:
            lines.append(part)
            used = len(_INDENT) + part_width
        else:
            lines[-1] += f" {part}"
            used += 1 + part_width
    return lines


def _as_text(statements: list[Statement], width: int) -> str:
    wrapped = [_wrap(statement, statement, width) for statement in statements]
    return "\n".join(f"\n{_INDENT}".join(lines) for lines in wrapped)


def _as_latex(statements: list[Statement], texts: list[Statement], width: int) -> str:
    rows = []
    for statement, text in zip(statements, texts):
        first, *continued = _wrap(statement, text, width)
        rows.append(f"&{first}")
        rows += [rf"&\qquad{{}} {line}" for line in continued]
    return "\n".join([r"\begin{aligned}", " \\\\\n".join(rows), r"\end{aligned}"])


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
        maths = f"$$\n{latex}\n$$"
        if label:
            maths += f" {{#{label}}}"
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
        fit: A regression, such as one from `lm`, `glm`, `lmer` or `ivreg`.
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
    groups: GroupSums
    if several(by):
        groups = list(group_sums(model, several(by)))
    else:
        groups = [((), fitted_sum(model, {}))]
    defined = definitions(model, [total for _, total in groups], digits)

    def write_in(notation: TextNotation) -> list[Statement]:
        return [
            *_group_statements(model, groups, digits, notation),
            *_definition_statements(defined, digits, notation),
        ]

    texts = write_in(TextNotation())
    result = Equation(_as_text(texts, width or settings().width))
    result.latex = _as_latex(write_in(LatexNotation()), texts, width or _LATEX_WIDTH)
    result._remake_with_digits = partial(equation, fit, by, width=width)
    return result
