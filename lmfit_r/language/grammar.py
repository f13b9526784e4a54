"""R's grammar on formulaic's parser. No other module imports formulaic."""

from collections.abc import Iterator, MutableMapping
from typing import Any

from formulaic.parser.types import ASTNode, FormulaParser, Operator, OperatorResolver, Token

from lmfit_r.base import limits
from lmfit_r.base.errors import pointing
from lmfit_r.language.lexer import tokenize
from lmfit_r.language.tree import PRECEDENCE, Node, precedence

_POSTFIX = ("call", "[", "[[")


class _PrefixPrecedence(float):
    """A prefix operator has no left operand, so its arrival completes no pending operator.

    formulaic completes those whose precedence is `>` the newcomer's, which would break `x^-1`.
    """

    def __lt__(self, pending: float) -> bool:
        return False

    def __gt__(self, newcomer: float) -> bool:
        return not isinstance(newcomer, _PrefixPrecedence) and float(self) > newcomer


def _operator(symbol: str, level: float) -> Operator:
    if symbol.startswith("unary") or symbol == "paren":
        return Operator(symbol, arity=1, precedence=_PrefixPrecedence(level), fixity="prefix")
    side = "right" if symbol == "^" else "left"
    return Operator(symbol, arity=2, precedence=level, associativity=side)


class _Operators(OperatorResolver):
    @property
    def operators(self) -> list[Operator]:
        levels = PRECEDENCE | dict.fromkeys(_POSTFIX, PRECEDENCE["$"])
        levels |= {",": -2, "=": -1, "paren": PRECEDENCE["$"] + 1}
        return [_operator(symbol, level) for symbol, level in levels.items()]

    def resolve(self, token: Token) -> Any:
        if token.token[0] == "%":
            return [(token, [_operator(token.token, precedence(token.token))])]
        return [(token, self.operator_table[token.token])]


class _Operand(Token):
    """A token that carries its leaf through the parser."""

    def __init__(self, node: Node) -> None:
        super().__init__("operand", kind=Token.Kind.NAME)
        self.node = node


class _Parser(FormulaParser):
    def get_tokens_from_formula(
        self, formula: str, *, context: MutableMapping[str, Any]
    ) -> Iterator[Token]:
        tokens = tokenize(formula)
        pending = 0
        for token in tokens:
            if isinstance(token, Node):
                yield _Operand(token)
                continue
            # Runs of `-` or `^` nest without brackets, and cost the parser quadratic time.
            pending = pending + 1 if token.symbol == "^" or "unary" in token.symbol else 0
            limits.check(pending, limits.NESTING, "the formula's operators nest too deeply")
            bracket = token.symbol in ("(", ")")
            yield Token(token.symbol, kind=Token.Kind.CONTEXT if bracket else Token.Kind.OPERATOR)


_PARSER = _Parser(_Operators())


def _run(tree: Any) -> tuple[list[Any], list[str]]:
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


def _is(tree: Any, symbol: str) -> bool:
    return isinstance(tree, ASTNode) and tree.operator.symbol == symbol


def _span(source: str, parts: tuple[Node, ...], before: str, after: str) -> tuple[str, int, int]:
    """The place of `parts`, widened to the opening and closing marks around them."""
    assert parts[0].origin and parts[-1].origin
    start, end = parts[0].origin[1], parts[-1].origin[2]
    return source, source.rfind(before, 0, start), source.find(after, end) + len(after)


def _application(tree: Any, source: str, depth: int) -> Node:
    """A call or an indexing."""
    symbol, (target, inside) = tree.operator.symbol, tree.args
    head = _node(target, source, depth)
    pieces = _run(inside)[0] if _is(inside, ",") else [inside]
    tags = tuple(piece.args[0].node.value if _is(piece, "=") else "" for piece in pieces)
    args = tuple(_node(p.args[1] if _is(p, "=") else p, source, depth) for p in pieces)
    origin = _span(source, (head, *args), "", ")" if symbol == "call" else "]" * len(symbol))
    if symbol != "call":
        return Node("index", symbol, (head, *args), ("", *tags), origin)
    if head.kind != "name":
        raise pointing("only a name can be called; write a product with `*`", *origin)
    if len(args) == 1 and args[0].kind == "empty":
        args, tags = (), ()
    return Node("call", head.value, args, tags, origin)


def _node(tree: Any, source: str, depth: int = 0) -> Node:
    if isinstance(tree, _Operand):
        return tree.node
    limits.check(depth, 2 * limits.NESTING, "the formula's operators nest too deeply")
    symbol = tree.operator.symbol
    if symbol in _POSTFIX:
        return _application(tree, source, depth + 1)
    if tree.operator.arity == 1:
        inner = (_node(tree.args[0], source, depth + 1),)
        if symbol == "paren":
            return Node("paren", None, inner, (), _span(source, inner, "(", ")"))
        return Node("unary", symbol[-1], inner, (), _span(source, inner, symbol[-1], ""))
    operands, symbols = _run(tree)
    args = tuple(_node(operand, source, depth + 1) for operand in operands)
    return Node("chain", None, args, tuple(symbols), _span(source, args, "", ""))


def build_tree(source: str) -> Node:
    """The syntax tree of an R expression."""
    return _node(_PARSER.parse(source, target=FormulaParser.Target.AST), source)
