"""Characters that pdfTeX, or a console's code page, can't take as they are."""

import sys

_GREEK_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega varsigma mu"
)
_SIGN_NAMES = (
    "le ge ne approx equiv sim pm mp times div cdot infty to leftarrow leftrightarrow uparrow "
    "downarrow in surd sum partial ll gg propto Delta Omega"
)


def _commands(characters: str, names: str) -> dict[str, str]:
    """The LaTeX command for each character, from their names in the same order."""
    pairs = zip(characters, names.split(), strict=True)
    return {character: f"\\{name}{{}}" for character, name in pairs}


GREEK = _commands("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩς\u00b5", _GREEK_NAMES)
# Each as mathematics, which both LaTeX and MathJax read.
MATHS = {
    **GREEK,
    **dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", (f"\\mathrm{{{latin}}}" for latin in "ABEZHIKMNOPTXo"))),
    **_commands("≤≥≠≈≡∼±∓×÷·∞→←↔↑↓∈√∑∂≪≫∝\u2206\u2126", _SIGN_NAMES),
    **{raised: f"{{}}^{{{plain}}}" for raised, plain in zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻", "0123456789+-")},
    **{lowered: f"{{}}_{{{plain}}}" for lowered, plain in zip("₀₁₂₃₄₅₆₇₈₉₊₋", "0123456789+-")},
    "−": "-",
    "°": r"{}^{\circ}",
    "′": r"{}^{\prime}",
}
# For the characters that the package itself writes. Each is one wide, so columns stay in line.
_STAND_INS = {"²": "2", "—": "-", "×": "x", "†": "#", "‡": "!"}


def _encoding() -> str:
    return getattr(sys.stdout, "encoding", None) or "utf-8"


def for_console(text: str) -> str:
    """Text with `R2` for `R²` and the like, where printing it would otherwise fail."""
    for character, plain in _STAND_INS.items():
        if character in text and not character.encode(_encoding(), "ignore"):
            text = text.replace(character, plain)
    return text


def with_references(markup: str) -> str:
    """Markdown or HTML with `&#178;` for `²` and the like, where printing it would fail."""
    return markup.encode(_encoding(), "xmlcharrefreplace").decode(_encoding())
