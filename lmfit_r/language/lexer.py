"""R's tokens, in an order that is checked here so that each error can point at its place."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from lmfit_r.base import limits
from lmfit_r.base.errors import FormulaError, pointing
from lmfit_r.language.tree import Node

_MARKS = r"\u0300-\u036f\u0900-\u0dff\u0e31-\u0e4e"  # Letters' marks that `\w` leaves out.
NAME = rf"(?:[^\W\d_]|\.(?!\d))[\w.{_MARKS}]*"
_TOKEN = re.compile(
    rf"""\s*(?:\#[^\n]*\s*)*(?:
      (?P<number>(?:0[xX][0-9a-fA-F]{{1,200}}|(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)L?)
    | (?P<name>{NAME}(?::::?{NAME})?)
    | (?P<quoted>`(?:[^`\\]|\\.)+`)
    | (?P<string>"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')
    | (?P<symbol>%[^%\n]*%|\*\*|<-|[=!<>]=|&&|\|\||\[\[|[-+*/^:~$!&|<>=,()\[\]])
    | (?P<other>.)
    | $)""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r"\\(?:u\{?([0-9a-fA-F]{4})\}?|(.))", re.DOTALL)
_CONTROLS = {"n": "\n", "t": "\t", "r": "\r"}
CONSTANTS = frozenset({"TRUE", "FALSE", "NA", "NULL", "Inf", "NaN", "NA_real_", "NA_character_"})
_CLOSERS = {"(": ")", "[": "]", "[[": "]"}
_ADVICE = {
    "<-": "`<-` assigns in R; to compare with a negative number, write `< -`",
    "=": "`=` only names an argument; a formula is `y ~ x`, and a comparison `x == 1`",
    "%": "R writes the remainder as `%%`",
    "/": "R writes whole-number division as `%/%`",
    **dict.fromkeys("−–—", "this is a typeset dash; type a plain `-`"),
    **dict.fromkeys("“”‘’", "this is a typeset quotation mark; type a plain one"),
    "{": "R protects arithmetic with `I(...)`",
    "_": "put a name that starts with `_` in backticks",
    "and": "R writes `and` as `&`",
    "or": "R writes `or` as `|`",
    "in": "R writes `in` as `%in%`",
    "if": "R writes a choice as `ifelse(test, yes, no)`",
    "[": "R writes a list of values as `c(...)`",
    "~": "a formula has one `~`; R writes `not` as `!`",
}


@dataclass(frozen=True, slots=True)
class Lexeme:
    """An operator or a bracket. Operands are `Node`s from the start."""

    symbol: str
    start: int
    end: int


def _unquoted(text: str) -> str:
    def plain(escape: re.Match[str]) -> str:
        return chr(int(escape[1], 16)) if escape[1] else _CONTROLS.get(escape[2], escape[2])

    return _ESCAPE.sub(plain, text[1:-1])


def _operand(kind: str, text: str, origin: tuple[str, int, int]) -> Node:
    if kind == "number":
        digits = text.rstrip("L")
        value = float(int(digits, 16)) if digits[:2] in ("0x", "0X") else float(digits)
        if digits.isdecimal() and 15 < len(digits) < 100 and int(digits) != float(f"{value:.15g}"):
            value = int(digits)  # An ID, perhaps: as floats, two of them would make one term.
        return Node("number", value, tags=("L",) if digits != text else (), origin=origin)
    if kind == "name":
        return Node("constant" if text in CONSTANTS else "name", text, origin=origin)
    return Node("name" if kind == "quoted" else "string", _unquoted(text), origin=origin)


def _scan(source: str) -> Iterator[Node | Lexeme]:
    limits.check(len(source), limits.CHARACTERS, f"the formula has {len(source):,} characters")
    for count, match in enumerate(_TOKEN.finditer(source)):
        kind = match.lastgroup
        if kind is None:
            return
        limits.check(count, limits.TOKENS, "the formula has too many names and operators")
        text, (start, end) = match[kind], match.span(kind)
        if kind == "other":
            unclosed = f"this {text} is never closed" if text in "`'\"" else None
            advice = unclosed or _ADVICE.get(text, f"unexpected character {text!r}")
            raise pointing(advice, source, start, end)
        if kind == "symbol":
            yield Lexeme("^" if text == "**" else text, start, end)
        else:
            yield _operand(kind, text, (source, start, end))


class _Lexer:
    """Tells prefix from infix operators, and spells calls, indexing and brackets as operators."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.tokens: list[Node | Lexeme] = []
        self.open: list[tuple[Lexeme, bool]] = []  # Brackets, and whether each holds arguments.
        self.wants_operand = True

    def error(self, message: str, lexeme: Lexeme) -> FormulaError:
        return pointing(message, self.source, lexeme.start, lexeme.end)

    def add(self, lexeme: Lexeme, *symbols: str) -> None:
        self.tokens.extend(Lexeme(symbol, lexeme.start, lexeme.end) for symbol in symbols)

    def operand(self, node: Node) -> None:
        if not self.wants_operand:
            assert node.origin
            general = "an operator is missing here; put a name with spaces in backticks"
            raise pointing(_ADVICE.get(str(node.value), general), *node.origin)
        self.tokens.append(node)
        self.wants_operand = False

    def begins_argument(self, position: int) -> bool:
        """Whether the token at `position` is the first of an argument."""
        if not self.open or not self.open[-1][1]:
            return False
        before = self.tokens[position - 1]
        return isinstance(before, Lexeme) and before.symbol in ("(", ",")

    def before_operand(self, lexeme: Lexeme) -> None:
        if lexeme.symbol in ("-", "+", "!") or (lexeme.symbol == "~" and not self.tokens):
            self.add(lexeme, f"unary {lexeme.symbol}")
        elif lexeme.symbol == "(":
            self.opening(lexeme, "paren")
        elif lexeme.symbol in (",", ")", "]") and self.begins_argument(len(self.tokens)):
            self.operand(Node("empty", origin=(self.source, lexeme.start, lexeme.start)))
            self.after_operand(lexeme)
        else:
            general = f"a name or a number is missing before `{lexeme.symbol}`"
            raise self.error(_ADVICE.get(lexeme.symbol, general), lexeme)

    def after_operand(self, lexeme: Lexeme) -> None:
        symbol = lexeme.symbol
        if symbol in _CLOSERS:
            self.opening(lexeme, "call" if symbol == "(" else symbol)
        elif symbol in (")", "]"):
            self.closing(lexeme)
        elif symbol in ("!", "<-") or (symbol in (",", "=") and not self.separates(symbol)):
            raise self.error(_ADVICE.get(symbol, f"unexpected `{symbol}`"), lexeme)
        else:
            self.add(lexeme, symbol)
            self.wants_operand = True

    def separates(self, symbol: str) -> bool:
        """Whether a comma or an equals sign stands where an argument list has one."""
        if symbol == ",":
            return bool(self.open) and self.open[-1][1]
        last = self.tokens[-1]
        named = isinstance(last, Node) and last.kind in ("name", "string")
        return named and self.begins_argument(len(self.tokens) - 1)

    def opening(self, lexeme: Lexeme, operator: str) -> None:
        self.open.append((lexeme, operator != "paren"))
        limits.check(len(self.open), limits.NESTING, "the formula's brackets nest too deeply")
        self.add(lexeme, operator, "(")
        self.wants_operand = True

    def closing(self, lexeme: Lexeme) -> None:
        if not self.open or _CLOSERS[self.open[-1][0].symbol] != lexeme.symbol:
            raise self.error(f"this `{lexeme.symbol}` closes nothing", lexeme)
        opener, _ = self.open.pop()
        if opener.symbol != "[[":
            self.add(lexeme, ")")
        elif self.source[lexeme.end : lexeme.end + 1] == "]":
            self.open.append((Lexeme("[", opener.start, opener.end), False))
        else:
            raise self.error("`[[` is closed by `]]`", lexeme)


def tokenize(source: str) -> list[Node | Lexeme]:
    """The tokens of one well-formed expression."""
    lexer = _Lexer(source)
    for token in _scan(source):
        if isinstance(token, Node):
            lexer.operand(token)
        elif lexer.wants_operand:
            lexer.before_operand(token)
        else:
            lexer.after_operand(token)
    if lexer.open:
        raise lexer.error("this bracket is never closed", lexer.open[-1][0])
    if lexer.wants_operand:
        raise pointing("the formula ends too soon", source, len(source), len(source))
    return lexer.tokens
