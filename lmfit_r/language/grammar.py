"""R's operators on formulaic's parser. No other module imports formulaic."""

from collections.abc import Iterator
from typing import Any

from formulaic.parser.types import ASTNode, FormulaParser, Operator, OperatorResolver, Token

from lmfit_r.base import limits
from lmfit_r.base.errors import pointing
from lmfit_r.language.lexer import Lexeme
from lmfit_r.language.tree import PRECEDENCE, Node, precedence

_POSTFIX = ("call", "[", "[[")
_GROUPED_FROM_RIGHT = ("^", "<-", "<<-", ":=")


class _PrefixPrecedence(float):
    """A prefix operator has no left operand, so its arrival completes no pending operator.

    formulaic completes those whose precedence is `>` the newcomer's, which would break `x^-1`.
    """

    def __lt__(self, pending: float) -> bool:
        return False

    def __gt__(self, newcomer: float) -> bool:
        return not isinstance(newcomer, _PrefixPrecedence) and float(self) > newcomer


def _make_operator(symbol: str, level: float) -> Operator:
    if symbol.startswith("unary") or symbol == "paren":
        return Operator(symbol, arity=1, precedence=_PrefixPrecedence(level), fixity="prefix")
    side = "right" if symbol in _GROUPED_FROM_RIGHT else "left"
    return Operator(symbol, arity=2, precedence=level, associativity=side)


class _Operators(OperatorResolver):
    """R's operators, and the commas, names and brackets of calls, which are parsed as operators."""

    @property
    def operators(self) -> list[Operator]:
        levels = PRECEDENCE | dict.fromkeys(_POSTFIX, PRECEDENCE["$"])
        levels |= {",": -2, "=": -1, "paren": PRECEDENCE["$"] + 1}
        return [_make_operator(symbol, level) for symbol, level in levels.items()]

    def resolve(self, token: Token) -> Any:
        if token.token.startswith("%"):
            return [(token, [_make_operator(token.token, precedence(token.token))])]
        return [(token, self.operator_table[token.token])]


class _Operand(Token):
    """A token that carries its node through the parser."""

    def __init__(self, node: Node) -> None:
        super().__init__("operand", kind=Token.Kind.NAME)
        self.node = node


_PARSER = FormulaParser(_Operators())


def _formulaic_tokens(tokens: list[Node | Lexeme]) -> Iterator[Token]:
    pending = 0
    for token in tokens:
        if isinstance(token, Node):
            yield _Operand(token)
            continue
        # Runs of `-` or `^` nest without brackets, and cost the parser quadratic time.
        if token.symbol in _GROUPED_FROM_RIGHT or token.symbol.startswith("unary"):
            pending += 1
            limits.check(pending, limits.NESTING, "the operators nest too deeply")
        else:
            pending = 0
        is_bracket = token.symbol in ("(", ")")
        yield Token(token.symbol, kind=Token.Kind.CONTEXT if is_bracket else Token.Kind.OPERATOR)


def _flatten_run(tree: ASTNode) -> tuple[list[Any], list[str]]:
    """The operands and operators of a left-leaning run at one precedence, without recursion."""
    level = tree.operator.precedence
    operands, symbols = [], []
    while (
        isinstance(tree, ASTNode)
        and tree.operator.arity == 2
        and tree.operator.precedence == level
        and tree.operator.symbol not in _POSTFIX
    ):
        symbols.append(tree.operator.symbol)
        tree, right = tree.args
        operands.append(right)
    return [tree, *reversed(operands)], symbols[::-1]


def _has_operator(tree: ASTNode | _Operand, symbol: str) -> bool:
    return isinstance(tree, ASTNode) and tree.operator.symbol == symbol


class _Builder:
    """Turns formulaic's tree into ours, and notes the place of each part in the source."""

    def __init__(self, source: str, in_program: bool) -> None:
        self.source = source
        self.in_program = in_program

    def build(self, tree: ASTNode | _Operand, depth: int = 0) -> Node:
        if isinstance(tree, _Operand):
            return tree.node
        limits.check(depth, 2 * limits.NESTING, "the operators nest too deeply")
        symbol = tree.operator.symbol
        if symbol in _POSTFIX:
            return self._build_call_or_index(tree, depth + 1)
        if tree.operator.arity == 1:
            inner = (self.build(tree.args[0], depth + 1),)
            if symbol == "paren":
                return Node("paren", None, inner, (), self._span(inner, "(", ")"))
            return Node("unary", symbol[-1], inner, (), self._span(inner, symbol[-1], ""))
        operands, symbols = _flatten_run(tree)
        args = tuple(self.build(operand, depth + 1) for operand in operands)
        origin = self._span(args, "", "")
        if len(symbols) > 1 and tree.operator.precedence == PRECEDENCE["<"]:
            # Taken from the left, `1 < x < 4` would compare TRUE or FALSE with 4, and always hold.
            raise pointing("R doesn't chain comparisons; write `a < x & x < b`", *origin)
        return Node("chain", None, args, tuple(symbols), origin)

    def _span(self, parts: tuple[Node, ...], before: str, after: str) -> tuple[str, int, int]:
        """The place of `parts`, widened to the opening and closing marks around them."""
        assert parts[0].origin and parts[-1].origin
        start = self.source.rfind(before, 0, parts[0].origin[1])
        end = self.source.find(after, parts[-1].origin[2]) + len(after)
        return self.source, start, max(end, parts[-1].origin[2])

    def _build_arguments(self, tree: Any, depth: int) -> tuple[tuple[Node, ...], tuple[str, ...]]:
        """The arguments between a pair of brackets, and their names."""
        pieces = _flatten_run(tree)[0] if _has_operator(tree, ",") else [tree]
        args, tags = [], []
        for piece in pieces:
            is_named = _has_operator(piece, "=")
            tags.append(piece.args[0].node.value if is_named else "")
            args.append(self.build(piece.args[1] if is_named else piece, depth))
        return tuple(args), tuple(tags)

    def _build_call_or_index(self, tree: ASTNode, depth: int) -> Node:
        symbol = tree.operator.symbol
        head = self.build(tree.args[0], depth)
        args, tags = self._build_arguments(tree.args[1], depth)
        if symbol != "call":
            origin = self._span((head, *args), "", "]" * len(symbol))
            return Node("index", symbol, (head, *args), ("", *tags), origin)
        origin = self._span((head, *args), "", ")")
        if len(args) == 1 and args[0].kind == "empty":
            args, tags = (), ()
        if head.kind == "name" or (head.kind == "string" and self.in_program):
            return Node("call", head.value, args, tags, origin)
        if self.in_program:
            return Node("apply", None, (head, *args), ("", *tags), origin)
        raise pointing("only a name can be called; write a product with `*`", *origin)


def build_tree(tokens: list[Node | Lexeme], source: str, in_program: bool = False) -> Node:
    """The syntax tree of an expression, from its checked tokens."""
    tree = _PARSER.get_ast_from_tokens(_formulaic_tokens(tokens), context={})
    return _Builder(source, in_program).build(tree)
