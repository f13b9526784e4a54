"""Checking that a statement makes each of its draws, and each call of the script's functions, once.

A rule chooses by an argument's value, and may then write that argument twice, or within a
comprehension, or not at all. That is harmless unless the argument has an effect.
"""

import ast
from collections.abc import Sequence

from lmfit_r.porter.code import CannotPort
from lmfit_r.porter.marks import (
    effect_numbers,
    has_function,
    runnable,
    runs_as_it_reads,
    with_effects_passed_to,
    without_effect_marks,
)


def _is_in_comprehension(text: str) -> bool:
    """Whether an effect stands where a comprehension would have it for each element."""
    if " for " not in text:
        return False
    tree = ast.parse(runnable(with_effects_passed_to("_effect", text)))
    repeated: list[ast.AST] = []
    for node in ast.walk(tree):
        if isinstance(node, ast.ListComp | ast.GeneratorExp | ast.DictComp):
            repeated += [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
            repeated += node.generators[0].ifs
    parts = (part for node in repeated for part in ast.walk(node))
    return any(isinstance(part, ast.Name) and part.id == "_effect" for part in parts)


def check_once_and_in_order(text: str) -> None:
    """Refuse marked Python that would have an effect more than once, or out of R's order."""
    order = effect_numbers(text)
    if len(set(order)) < len(order):
        raise CannotPort("the Python would make one of its calls twice; assign that first")
    if order and _is_in_comprehension(text):
        raise CannotPort("the Python would make one of its calls many times; assign that first")
    if order != sorted(order) and runs_as_it_reads(text):
        raise CannotPort("the Python would make its random draws in another order")


def check_none_dropped(text: str, effects: Sequence[str]) -> None:
    """Refuse marked Python that lacks one of these effects, as `c(x, f())` does if `f` gives NULL.

    A rule may translate an argument more than once, so an effect is looked for by its words.
    """
    if has_function(text):  # The effect may have moved into the function's body.
        return
    written = without_effect_marks(text)
    if any(without_effect_marks(effect) not in written for effect in effects):
        raise CannotPort("the Python would skip one of its calls; assign that first")
