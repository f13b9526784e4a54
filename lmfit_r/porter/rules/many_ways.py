"""Tables of three ways or more, which we hold as a Series with a level of its index for each."""

from typing import Any

import pandas as pd

from lmfit_r.language.tree import Node
from lmfit_r.porter.code import CannotPort, Code
from lmfit_r.porter.r_values import QUANTITIES, has_gaps, is_single, is_vector, length, mode
from lmfit_r.porter.registry import Argument, rule
from lmfit_r.porter.rules.conversions import as_array, as_whole_number, offset, refuse
from lmfit_r.porter.rules.vectors import verbatim
from lmfit_r.porter.translator import Translator
from lmfit_r.results.cross_tables import Counts


def has_many_ways(value: Any) -> bool:
    """Whether it is a table of three ways or more."""
    return isinstance(value, Counts) and value.index.nlevels > 2


def shape_of_ways(table: Code) -> Code:
    """R's `dim`."""
    return Code(f"np.array({table.atom}.index.levshape)")


def _level(r: Translator, table: Code, way: int, index: Node) -> str:
    """The label of the one level that a subscript picks."""
    choice = r.translate(index)
    if isinstance(choice.value, str):
        return choice.text
    if not is_single(choice.value) or mode(choice.value) not in QUANTITIES or choice.value < 1:
        raise CannotPort("in a table of many ways, each subscript must be empty or pick one level")
    return f"{table.atom}.index.unique({way})[{offset(as_whole_number(choice), -1)}]"


def as_table_of_its_ways(part: str, way_count: int) -> str:
    """A slice is still a Series. With two ways left, `margin_table` gives it rows and columns."""
    return f"margin_table({part}, [1, 2])" if way_count == 2 else part


def slice_of_ways(r: Translator, table: Code, indices: list[Node]) -> Code:
    """`x[, , k]` and the like, where each way is either kept whole or fixed at one level."""
    if not has_many_ways(table.value) or len(indices) != table.value.index.nlevels:
        raise CannotPort("arrays of more than two dimensions can't be ported")
    if 1 in table.value.index.levshape:
        raise CannotPort("R would also drop the table's way that has just one level")
    ways = [way for way, index in enumerate(indices) if index.kind != "empty"]
    levels = ", ".join(_level(r, table, way, indices[way]) for way in ways)
    kept = len(indices) - len(ways)
    if not ways:
        return table
    if not kept:
        return Code(f"{table.atom}.loc[{levels}]")
    if len(ways) == 1:
        part = f"{table.atom}.xs({levels}, level={ways[0]})"
    else:
        part = f"{table.atom}.xs(({levels}), level={ways})"
    if kept == 1:
        return Code(f"Vector({part}.rename_axis(None))", named=True)
    return Code(as_table_of_its_ways(part, kept))


def sums_over_ways(table: Code, margin: Code) -> Code:
    """`apply(x, margin, sum)`, which in R is a plain vector or matrix if it keeps few ways."""
    sums = f"margin_table({table}, {margin.listed})"
    if length(margin.value) == 1:
        return Code(f"Vector({sums}.rename_axis(None))", named=True)
    return Code(sums)


@rule("array")
def array(r: Translator, data: Code, dim: Code, dimnames: Node | None = None) -> Code:
    """Beyond two ways, only with names for every way and level: R then prints it as a table."""
    if length(dim.value) == 2 and dimnames is None:
        if dim.node is None or dim.node.function != "c" or len(dim.node.args) != 2:
            raise CannotPort("the dimensions of `array` must be written out")
        return r.call("matrix", [verbatim(data), *(Argument("", size) for size in dim.node.args)])
    if dimnames is None or dimnames.function != "list" or not all(dimnames.tags):
        raise CannotPort("`array` can be ported only with `dimnames` that name every dimension")
    if not is_vector(data.value) or mode(data.value) not in QUANTITIES or has_gaps(data.value):
        raise refuse("`array`", data)
    grid = r.translate(Node("call", "expand.grid", dimnames.args, dimnames.tags))
    sizes = [column.nunique() for _, column in grid.value.items()]
    are_factors = all(isinstance(kind, pd.CategoricalDtype) for kind in grid.value.dtypes)
    if len(sizes) < 3 or sizes != list(dim.value) or not are_factors or "Freq" in grid.value:
        raise CannotPort("`array` can be ported only for three ways or more, with text as names")
    return Code(f'xtabs("Freq ~ .", {grid}.assign(Freq={as_array(data).listed}))')
