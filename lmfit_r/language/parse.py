"""Text to syntax trees."""

from functools import lru_cache

from lmfit_r.base.errors import FormulaError, LmfitError, pointing
from lmfit_r.language.lexer import tokenize
from lmfit_r.language.tree import Node


@lru_cache(maxsize=512)
def parse(source: str) -> Node:
    """The tree of an R expression."""
    # formulaic takes longer to import than the whole of this package.
    from lmfit_r.language.grammar import build_tree

    return build_tree(tokenize(source), source)


def error_at(node: Node, message: str) -> FormulaError:
    """An error with a caret under `node`, if the user wrote it."""
    return pointing(message, *node.origin) if node.origin else FormulaError(message)


class blaming:
    """A context that puts a caret under `node` for whatever goes wrong in applying it."""

    def __init__(self, node: Node) -> None:
        self.node = node

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        if isinstance(error, LmfitError):
            raise type(error)(str(error_at(self.node, str(error)))) from None
        if isinstance(error, ValueError | TypeError | IndexError | ArithmeticError):
            message = f"this can't be evaluated with these values ({error})"
            raise error_at(self.node, message) from error


def formula_text(source: object) -> str:
    """A formula as a plain string."""
    if not isinstance(source, str):
        kind = type(source).__name__
        raise FormulaError(f'a formula is a string such as "y ~ x", and comes first; got a {kind}')
    return str.__str__(source)


def parse_formula(source: object) -> Node:
    """The tree of `response ~ terms` or `~ terms`."""
    tree = parse(formula_text(source))
    between = sum(node.tags.count("~") for node in tree.walk() if node.kind == "chain")
    is_one_sided = tree.kind == "unary" and tree.value == "~" and between == 0
    is_two_sided = tree.kind == "chain" and tree.tags == ("~",) and between == 1
    if not (is_one_sided or is_two_sided):
        raise error_at(tree, "a formula has one `~`, as in `y ~ x`")
    return tree


def sides(formula: Node) -> tuple[Node | None, Node]:
    """A formula's response, if it has one, and its right side."""
    if len(formula.args) == 2:
        return formula.args[0], formula.args[1]
    return None, formula.args[-1]


def formula_with_sides(response: Node | None, right: Node) -> Node:
    """The formula with these sides."""
    if response is None:
        return Node("unary", "~", (right,))
    return Node("chain", None, (response, right), ("~",))
