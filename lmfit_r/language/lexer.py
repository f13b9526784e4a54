"""R's tokens. Their order is checked here, so that each error can point at its place."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from lmfit_r.base import limits
from lmfit_r.base.errors import FormulaError, pointing
from lmfit_r.language.tree import Node

_MARKS = r"\u0300-\u036f\u0900-\u0dff\u0e31-\u0e4e"  # Letters' marks that `\w` leaves out.
NAME = rf"(?:[^\W\d_]|\.(?!\d))[\w.{_MARKS}]*"
_OPERANDS = rf"""
      (?P<number>(?:0[xX][0-9a-fA-F]{{1,200}}|(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)L?)
    | (?P<name>{NAME}(?::::?{NAME})?)
    | (?P<quoted>`(?:[^`\\]|\\.)+`)
    | (?P<string>"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')
"""
_SYMBOLS = r"%[^%\n]*%|\*\*|<-|[=!<>]=|&&|\|\||\[\[|[-+*/^:~$!&|<>=,()\[\]]"
_FORMULA_TOKEN = re.compile(
    rf"\s*(?:\#[^\n]*\s*)*(?:{_OPERANDS} | (?P<symbol>{_SYMBOLS}) | (?P<other>.) | $)",
    re.VERBOSE | re.DOTALL,
)
# A program also has comments to keep, line ends that matter, and a few more symbols.
_PROGRAM_TOKEN = re.compile(
    rf"""[^\S\n]*(?:
      (?P<comment>\#[^\n]*)
    | (?P<raw>[rR](?P<quote>["'])(?P<dashes>-*)[(\[{{].*?[)\]}}](?P=dashes)(?P=quote))
    | (?P<imaginary>[0-9.]+i\b)
    | (?P<keyword>(?:if|else|for|in|while|repeat|function|next|break)(?![\w.]))
    | {_OPERANDS}
    | (?P<placeholder>_(?!\w))
    | (?P<symbol><<-|->>|->|\|>|:=|[\n;{{}}@?\\]|{_SYMBOLS})
    | (?P<other>.)
    | \Z)""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(
    r"""\\(?:
      (?:u\{?(?P<short>[0-9a-fA-F]{1,4})\}? | U\{?(?P<long>0*[0-9a-fA-F]{1,5})\}?)
    | x(?P<byte>[0-9a-fA-F]{1,2})
    | (?P<octal>[0-7]{1,3})
    | (?P<letter>.))""",
    re.VERBOSE | re.DOTALL,
)
_CONTROLS = {"n": "\n", "t": "\t", "r": "\r", "a": "\a", "b": "\b", "f": "\f", "v": "\v"}
CONSTANTS = frozenset({"TRUE", "FALSE", "NA", "NULL", "Inf", "NaN", "NA_real_", "NA_character_"})
KEYWORDS = frozenset({"if", "else", "repeat", "while", "function", "for", "next", "break", "in"})
_CLOSERS = {"(": ")", "[": "]", "[[": "]"}
_NOT_OPERATORS = KEYWORDS | {"!", ",", ";", "{", "}", "\\"}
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
    """An operator, a bracket, a keyword or a comment. Operands are `Node`s from the start."""

    symbol: str
    start: int
    end: int


Token = Node | Lexeme


def _unescape(escape: re.Match[str]) -> str:
    if escape["letter"]:
        return _CONTROLS.get(escape["letter"], escape["letter"])
    if escape["octal"]:
        return chr(int(escape["octal"], 8))
    return chr(int(escape["short"] or escape["long"] or escape["byte"], 16))


def _read_number(text: str, origin: tuple[str, int, int]) -> Node:
    digits = text.rstrip("L")
    value = float(int(digits, 16)) if digits[:2] in ("0x", "0X") else float(digits)
    if digits.isdecimal() and 15 < len(digits) < 100 and int(digits) != float(f"{value:.15g}"):
        value = int(digits)  # It may be an ID. As floats, two of them would make one term.
    return Node("number", value, tags=("L",) if digits != text else (), origin=origin)


def _read_operand(kind: str, text: str, origin: tuple[str, int, int]) -> Node:
    if kind == "number":
        return _read_number(text, origin)
    if kind in ("name", "placeholder"):
        return Node("constant" if text in CONSTANTS else "name", text, origin=origin)
    if kind == "imaginary":
        return Node("constant", text, origin=origin)
    if kind == "raw":
        return Node("string", text[2:-1].strip("-")[1:-1], origin=origin)
    contents = _ESCAPE.sub(_unescape, text[1:-1])
    return Node("name" if kind == "quoted" else "string", contents, origin=origin)


def _read_token(match: re.Match[str], kind: str) -> Token:
    text = match[kind]
    start, end = match.span(kind)
    if kind in ("symbol", "keyword", "comment"):
        return Lexeme("^" if text == "**" else text, start, end)
    if kind != "other":
        return _read_operand(kind, text, (match.string, start, end))
    if text in "`'\"":
        raise pointing(f"this {text} is never closed", match.string, start, end)
    raise pointing(_ADVICE.get(text, f"unexpected character {text!r}"), match.string, start, end)


def scan_program(source: str) -> Iterator[Token]:
    """The tokens of a program, with its comments and line ends, in the order written."""
    for match in _PROGRAM_TOKEN.finditer(source):
        if match.lastgroup is None:
            return
        yield _read_token(match, match.lastgroup)


class ExpressionTokens:
    """The tokens of one expression, as the grammar wants them.

    Prefix operators are told from infix ones, and calls, subscripts and brackets are spelt as
    operators. Only a program may assign.
    """

    def __init__(self, source: str, in_program: bool = False) -> None:
        self.source = source
        self.in_program = in_program
        self.tokens: list[Token] = []
        self.open: list[tuple[Lexeme, bool]] = []  # Brackets, and whether each holds arguments.
        self.wants_operand = True

    def add(self, token: Token) -> None:
        """Take the next token, or refuse it if it can't stand here."""
        if isinstance(token, Node):
            self._add_operand(token)
        elif self.wants_operand:
            self._add_before_operand(token)
        else:
            self._add_after_operand(token)

    def finish(self) -> list[Token]:
        """The tokens, once it is checked that the expression is whole."""
        if self.open:
            raise self._error("this bracket is never closed", self.open[-1][0])
        if self.wants_operand:
            what = "code" if self.in_program else "formula"
            end = len(self.source)
            raise pointing(f"the {what} ends too soon", self.source, end, end)
        return self.tokens

    def _error(self, message: str, lexeme: Lexeme) -> FormulaError:
        return pointing(message, self.source, lexeme.start, lexeme.end)

    def _misplaced(self, word: str, message: str) -> str:
        """In a formula, a misplaced word is likely to be Python's, and has its own advice."""
        return message if self.in_program else _ADVICE.get(word, message)

    def _append(self, lexeme: Lexeme, *symbols: str) -> None:
        self.tokens.extend(Lexeme(symbol, lexeme.start, lexeme.end) for symbol in symbols)

    def _add_operand(self, node: Node) -> None:
        if not self.wants_operand:
            assert node.origin
            message = "an operator is missing here; put a name with spaces in backticks"
            starts_line = self.source[: node.origin[1]].rstrip(" \t").endswith("\n")
            if self.in_program and self.open and starts_line:
                message = "a comma or a closing bracket is missing before this line"
            raise pointing(self._misplaced(str(node.value), message), *node.origin)
        self.tokens.append(node)
        self.wants_operand = False

    def _add_before_operand(self, lexeme: Lexeme) -> None:
        symbol = lexeme.symbol
        may_be_formula = self.in_program or not self.tokens
        if symbol in ("-", "+", "!", "?") or (symbol == "~" and may_be_formula):
            self._append(lexeme, f"unary {symbol}")
        elif symbol == "(":
            self._open_bracket(lexeme, "paren")
        elif symbol in (",", ")", "]") and self._lacks_argument():
            self._add_operand(Node("empty", origin=(self.source, lexeme.start, lexeme.start)))
            self._add_after_operand(lexeme)
        else:
            message = f"a name or a number is missing before `{symbol}`"
            raise self._error(self._misplaced(symbol, message), lexeme)

    def _add_after_operand(self, lexeme: Lexeme) -> None:
        symbol = lexeme.symbol
        if symbol in _CLOSERS:
            self._open_bracket(lexeme, "call" if symbol == "(" else symbol)
            return
        if symbol in (")", "]"):
            self._close_bracket(lexeme)
            return
        if symbol == "=" and not self._names_argument():
            symbol = "<-"
        is_misplaced = symbol in _NOT_OPERATORS and not (symbol == "," and self._in_arguments())
        if is_misplaced or (symbol == "<-" and not self.in_program):
            message = self._misplaced(lexeme.symbol, f"unexpected `{lexeme.symbol}`")
            raise self._error(message, lexeme)
        self._append(lexeme, symbol)
        self.wants_operand = True

    def _in_arguments(self) -> bool:
        return bool(self.open) and self.open[-1][1]

    def _follows(self, position: int, *symbols: str) -> bool:
        """Whether the token at `position` is in a list of arguments, after one of the symbols."""
        if not self._in_arguments():
            return False
        before = self.tokens[position - 1]
        return isinstance(before, Lexeme) and before.symbol in symbols

    def _lacks_argument(self) -> bool:
        """Whether an argument is left empty here, as in `d[, 1]` or `switch(k, a = , b = 1)`."""
        if self.in_program:
            return self._follows(len(self.tokens), "(", ",", "=")
        return self._follows(len(self.tokens), "(", ",")

    def _names_argument(self) -> bool:
        """Whether an equals sign here would follow the name of an argument."""
        last = self.tokens[-1]
        is_name = isinstance(last, Node) and last.kind in ("name", "string")
        return is_name and self._follows(len(self.tokens) - 1, "(", ",")

    def _open_bracket(self, lexeme: Lexeme, operator: str) -> None:
        self.open.append((lexeme, operator != "paren"))
        limits.check(len(self.open), limits.NESTING, "the brackets nest too deeply")
        self._append(lexeme, operator, "(")
        self.wants_operand = True

    def _close_bracket(self, lexeme: Lexeme) -> None:
        if not self.open or _CLOSERS[self.open[-1][0].symbol] != lexeme.symbol:
            raise self._error(f"this `{lexeme.symbol}` closes nothing", lexeme)
        opener, _ = self.open.pop()
        if opener.symbol != "[[":
            self._append(lexeme, ")")
        elif self.source.startswith(("]", " ]"), lexeme.end):
            self.open.append((Lexeme("[", opener.start, opener.end), False))
        else:
            raise self._error("`[[` is closed by `]]`", lexeme)


def tokenize(source: str) -> list[Token]:
    """The tokens of a formula, or of any one well-formed expression that assigns nothing."""
    limits.check(len(source), limits.CHARACTERS, f"the formula has {len(source):,} characters")
    expression = ExpressionTokens(source)
    for count, match in enumerate(_FORMULA_TOKEN.finditer(source)):
        if match.lastgroup is None:
            break
        limits.check(count, limits.TOKENS, "the formula has too many names and operators")
        expression.add(_read_token(match, match.lastgroup))
    return expression.finish()
