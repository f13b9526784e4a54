"""Whole R programs: statements, braces, `if`, loops and functions, with their comments.

Each of these constructs is read here, and is then one operand to the grammar of operators.
"""

from dataclasses import dataclass, replace

from lmfit_r.base import limits
from lmfit_r.base.errors import FormulaError, LimitError, pointing
from lmfit_r.language.grammar import build_tree
from lmfit_r.language.lexer import ExpressionTokens, Lexeme, Token, scan_program
from lmfit_r.language.tree import Node

_ENDS_EXPRESSION = frozenset({"\n", ";", ",", ")", "]", "}", "else"})
_END = "the end"


@dataclass(frozen=True)
class Program:
    """A program's top-level statements, and all its comments in order."""

    statements: list[Node]
    comments: list[Lexeme]


def _place(token: Token) -> tuple[int, int]:
    if isinstance(token, Lexeme):
        return token.start, token.end
    assert token.origin
    return token.origin[1:]


class _Reader:
    """Reads by recursive descent, one token ahead."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.tokens: list[Token] = []
        self.comments: list[Lexeme] = []
        self.position = 0
        self.depth = 0
        self.end_of_last = 0  # Where the last token that was taken ends, line ends apart.

    def read_program(self) -> Program:
        for token in scan_program(self.source):
            if isinstance(token, Lexeme) and token.symbol.startswith("#"):
                self.comments.append(token)
            else:
                self.tokens.append(token)
        self.tokens.append(Lexeme(_END, len(self.source), len(self.source)))
        return Program(self._read_statements(_END), self.comments)

    @property
    def _symbol(self) -> str:
        """The next token's symbol, or "" if it is an operand."""
        token = self.tokens[self.position]
        return token.symbol if isinstance(token, Lexeme) else ""

    def _take(self) -> Token:
        token = self.tokens[self.position]
        if self._symbol != "\n":
            self.end_of_last = _place(token)[1]
        self.position += 1
        return token

    def _skip(self, *symbols: str) -> None:
        while self._symbol in symbols:
            self.position += 1

    def _error(self, message: str) -> FormulaError:
        return pointing(message, self.source, *_place(self.tokens[self.position]))

    def _expect(self, symbol: str) -> None:
        self._skip("\n")
        if self._symbol != symbol:
            raise self._error(f"`{symbol}` is missing here")
        self._take()

    def _read_name(self) -> str:
        self._skip("\n")
        token = self.tokens[self.position]
        if not isinstance(token, Node) or token.kind != "name":
            raise self._error("a name is missing here")
        self._take()
        return token.value

    def _read_statements(self, closer: str) -> list[Node]:
        opener = self.tokens[self.position - 1]
        statements = []
        self._skip("\n", ";")
        while self._symbol != closer:
            if self._symbol == _END:
                raise pointing("this bracket is never closed", self.source, *_place(opener))
            statements.append(self._read_expression(in_brackets=False))
            if self._symbol not in ("\n", ";", closer, _END):
                raise self._error(f"unexpected `{self._symbol}`")
            self._skip("\n", ";")
        return statements

    def _read_expression(self, in_brackets: bool) -> Node:
        """One expression. Within round or square brackets, the end of a line doesn't end it."""
        self.depth += 1
        limits.check(self.depth, limits.NESTING, "the code nests too deeply")
        self._skip("\n")
        start = _place(self.tokens[self.position])[0]
        expression = ExpressionTokens(self.source, in_program=True)
        while self._symbol != _END:
            is_whole = not expression.open and not expression.wants_operand
            if self._symbol == "\n" and (in_brackets or not is_whole):
                self._take()
            elif is_whole and self._symbol in _ENDS_EXPRESSION:
                break
            elif expression.wants_operand:
                expression.add(self._read_operand(in_brackets or bool(expression.open)))
            else:
                expression.add(self._take())
        tree = build_tree(expression.finish(), self.source, in_program=True)
        self.depth -= 1
        return replace(tree, origin=(self.source, start, self.end_of_last))

    def _read_operand(self, in_brackets: bool) -> Token:
        """The next token, or the whole of the construct that it begins."""
        symbol = self._symbol
        token = self._take()
        match symbol:
            case "{":
                node = Node("block", None, tuple(self._read_statements("}")))
                self._take()
            case "if":
                node = self._read_if(in_brackets)
            case "for":
                node = self._read_for(in_brackets)
            case "while":
                condition = self._read_condition()
                node = Node("while", None, (condition, self._read_expression(in_brackets)))
            case "repeat":
                node = Node("repeat", None, (self._read_expression(in_brackets),))
            case "function" | "\\":
                node = self._read_function(in_brackets)
            case "next" | "break":
                node = Node("jump", symbol)
            case _:
                return token
        return replace(node, origin=(self.source, _place(token)[0], self.end_of_last))

    def _read_condition(self) -> Node:
        self._expect("(")
        condition = self._read_expression(in_brackets=True)
        self._expect(")")
        return condition

    def _read_if(self, in_brackets: bool) -> Node:
        parts = [self._read_condition(), self._read_expression(in_brackets)]
        after_first_branch = self.position
        self._skip("\n")
        if self._symbol == "else":
            self._take()
            parts.append(self._read_expression(in_brackets))
        else:
            self.position = after_first_branch
        return Node("if", None, tuple(parts))

    def _read_for(self, in_brackets: bool) -> Node:
        self._expect("(")
        variable = self._read_name()
        self._expect("in")
        values = self._read_expression(in_brackets=True)
        self._expect(")")
        return Node("for", variable, (values, self._read_expression(in_brackets)))

    def _read_function(self, in_brackets: bool) -> Node:
        self._expect("(")
        self._skip("\n")
        names: list[str] = []
        defaults = []
        while self._symbol != ")":
            if names:
                self._expect(",")
            names.append(self._read_name())
            self._skip("\n")
            if self._symbol == "=":
                self._take()
                defaults.append(self._read_expression(in_brackets=True))
            else:
                defaults.append(Node("empty"))
        self._take()
        body = self._read_expression(in_brackets)
        return Node("function", None, (*defaults, body), tuple(names))


def parse_program(source: str, first_line: int = 1) -> Program:
    """The statements and comments of an R program. A syntax error names its line."""
    limits.check(len(source), limits.PROGRAM_CHARACTERS, f"the code has {len(source):,} characters")
    reader = _Reader(source)
    try:
        return reader.read_program()
    except (FormulaError, LimitError) as error:
        offset = reader.end_of_last
        if isinstance(error, FormulaError) and error.offset is not None:
            offset = error.offset
        line = first_line + source.count("\n", 0, min(offset, len(source.rstrip())))
        raise type(error)(f"line {line}: {error}") from None
