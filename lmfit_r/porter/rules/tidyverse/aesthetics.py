"""ggplot2's `aes()` for plotnine.

plotnine runs the strings in `aes` as Python, so none of the script's text may reach it. Each is the
name of a column that is there. An expression becomes a new column, under R's words as its label.
"""

import re
from dataclasses import dataclass, field

from lmfit_r.language.deparse import deparse, deparse_without_backticks
from lmfit_r.language.tree import Node
from lmfit_r.porter import r_values
from lmfit_r.porter.code import CannotPort, Code, is_identifier, literal, python_call
from lmfit_r.porter.registry import arguments_of
from lmfit_r.porter.rules.tidyverse.pipeline import Pipeline
from lmfit_r.porter.survey import r_call
from lmfit_r.porter.translator import Translator

# plotnine's name for each of ggplot2's aesthetics that it spells otherwise.
RENAMED = {
    "colour": "color",
    "col": "color",
    "linewidth": "size",
    "lwd": "size",
    "cex": "size",
    "pch": "shape",
    "lty": "linetype",
}
_LABELLED = ("x", "y", "color", "fill", "size", "shape", "linetype", "alpha")
AESTHETICS = (
    *_LABELLED, "group", "label", "weight", "sample", "xmin", "xmax", "ymin", "ymax", "xend",
    "yend", "xintercept", "yintercept", "intercept", "slope",
)  # fmt: skip
_PLAIN_NAME = re.compile(r"[\w.]+")
_COMPUTED_BY_STATS = ("density", "count", "ncount", "ndensity", "prop", "scaled")


@dataclass
class Labels:
    """The default titles of a plot's axes and legends. An aesthetic's first use sets each."""

    seen: set[str] = field(default_factory=set)
    # Those for which plotnine's default would not be R's.
    needed: dict[str, str] = field(default_factory=dict)

    def note(self, aesthetic: str, in_r: str, in_plotnine: str) -> None:
        """Note one more use of an aesthetic, with the title that each would give it."""
        if aesthetic in _LABELLED and aesthetic not in self.seen and in_r != in_plotnine:
            self.needed[aesthetic] = in_r
        self.seen.add(aesthetic)


def _new_column_name(node: Node, taken: list[str]) -> str:
    """A name from an expression's words: `log_mpg` for `log(mpg)`."""
    words = re.findall(r"[A-Za-z][A-Za-z0-9]*", deparse(node))
    name = "_".join(words[:3])
    if not is_identifier(name):
        name = "value"
    while name in taken:
        name += "_"
    return name


def column_for(node: Node, table: Pipeline) -> str:
    """The name of the table's column for an expression. It is made if need be."""
    # A layer's own data may lack the column, and plotnine would then run its name. So it is plain.
    if node.kind == "name" and node.value in table.columns and _PLAIN_NAME.fullmatch(node.value):
        return node.value
    if node not in table.made_for:
        name = table.made_for[node] = _new_column_name(node, table.columns)
        table.assign(name, table.translate(node, table.column_values))
    return table.made_for[node]


def table_of_vectors(r: Translator, aes: Node, mentioned: list[str]) -> Pipeline:
    """A table for a plot that was given none. It starts with the first vector in the mapping."""
    if not aes.args:
        raise CannotPort("a plot needs a data frame, or vectors in its mapping")
    first = aes.args[0]
    name = _new_column_name(first, mentioned if first.kind != "name" else [])
    table = Pipeline(r, r.translate(r_call("data.frame", **{name: first})), mentioned)
    table.made_for[first] = name
    return table


def _computed_by_stat(node: Node) -> str | None:
    """The variable in `after_stat(density)`, or in its older spelling `..density..`."""
    name = None
    if node.function in ("after_stat", "stat") and len(node.args) == 1:
        name = node.args[0].value
    elif node.kind == "name" and node.value.startswith("..") and node.value.endswith(".."):
        name = node.value.strip(".")
    else:
        return None
    if name not in _COMPUTED_BY_STATS:
        raise CannotPort(f"`{deparse(node)}` in `aes` can't be ported")
    return name


def _mapped(aesthetic: str, node: Node, table: Pipeline, labels: Labels) -> str:
    """The Python for what one aesthetic is mapped to."""
    if computed := _computed_by_stat(node):
        labels.note(aesthetic, computed, computed)
        return f"after_stat({literal(computed)})"
    if node.kind == "number":
        return table.r.translate(node).text
    if node.function in ("factor", "as.factor") and len(node.args) == 1:
        name = node.args[0].value
        if node.args[0].kind == "name" and name in table.columns and is_identifier(name):
            if r_values.mode(table.frame[name]) in ("integer", "double", "factor"):
                labels.note(aesthetic, deparse(node), f"factor({name})")
                return literal(f"factor({name})")
    column = column_for(node, table)
    labels.note(
        aesthetic, aesthetic if node.kind == "string" else deparse_without_backticks(node), column
    )
    return literal(column)


def mapping(node: Node, table: Pipeline, labels: Labels) -> Code:
    """A call of `aes`, for the columns of this table."""
    if node.function != "aes":
        raise CannotPort("a mapping is ported only where it is written out as `aes(...)`")
    arguments = [(name, value) for name, value in arguments_of(node) if value.kind != "empty"]
    unnamed = iter([name for name in ("x", "y") if name not in node.tags])
    mapped = {}
    for name, value in arguments:
        aesthetic = RENAMED.get(name, name) or next(unnamed, "")
        if aesthetic not in AESTHETICS:
            raise CannotPort(f"the aesthetic `{name or deparse(value)}` can't be ported")
        mapped[aesthetic] = _mapped(aesthetic, value, table, labels)
    return Code(python_call("aes", **mapped))
