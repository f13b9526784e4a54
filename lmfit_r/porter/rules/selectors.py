"""What one R subscript picks along one dimension, in Python's terms."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from lmfit_r.language.tree import Node
from lmfit_r.porter.code import CannotPort, Code
from lmfit_r.porter.r_values import (
    has_gaps,
    is_factor,
    is_nullable,
    is_series,
    is_single,
    is_vector,
    length,
    mode,
)
from lmfit_r.porter.rules.conversions import (
    as_array,
    as_single,
    as_whole_number,
    offset,
    refuse,
    without_labels,
)
from lmfit_r.porter.rules.operators import where_true
from lmfit_r.porter.survey import is_operation, r_call, unbracketed
from lmfit_r.porter.translator import Translator

Kind = Literal["all", "position", "slice", "positions", "dropped", "mask", "label", "labels"]


@dataclass(frozen=True)
class Dimension:
    """The rows, the columns or the elements of a value."""

    size: int
    size_text: str
    labels: pd.Index | None = None
    labels_text: str = ""
    owner: Node | None = None  # The R for what is subscripted.


@dataclass(frozen=True)
class Selector:
    """A subscript. Positions count from 0, and "dropped" holds those that are left out."""

    kind: Kind
    text: str
    count: int  # How many it picks.
    gaps: Code | None = None  # A mask's condition, if that has missing values.
    may_repeat: bool = False  # Whether it may pick one element twice.

    @property
    def is_one(self) -> bool:
        """Whether Python drops the dimension."""
        return self.kind in ("position", "label")

    @property
    def by_label(self) -> bool:
        """Whether it is for `.loc`."""
        return self.kind in ("label", "labels")

    @property
    def is_listed(self) -> bool:
        """Whether numpy takes it as an array. Two such would pick single cells, and not a block."""
        return self.kind in ("positions", "mask", "dropped")

    def kept(self) -> "Selector":
        """The same subscript, spelt so that the dimension stays."""
        if not self.is_one:
            return self
        return Selector("labels" if self.by_label else "positions", f"[{self.text}]", 1)

    def positions(self, along: Dimension) -> str:
        """The subscript for an array or for `.iloc`."""
        if self.kind == "dropped":
            return f"np.delete(np.arange({along.size_text}), {self.text})"
        if self.kind == "label":
            return f"{along.labels_text}.get_loc({self.text})"
        if self.kind == "labels":
            return f"[{along.labels_text}.get_loc(label) for label in {self.text}]"
        return self.text

    def labels(self, along: Dimension) -> str:
        """The subscript for `.loc`, where labels don't repeat."""
        if self.kind == "dropped":
            return f"{along.labels_text}.delete({self.text})"
        if self.kind in ("position", "positions", "slice"):
            return f"{along.labels_text}[{self.text}]"
        return self.text


def counted_range(r: Translator, node: Node) -> tuple[Code, Code] | None:
    """The ends of `a:b`, `seq_len(n)` or `seq_along(x)`, if it counts upwards in whole numbers."""
    node = unbracketed(node)
    is_one_argument = len(node.args) == 1 and not node.tags[0] if node.kind == "call" else False
    if node.function == "seq_along" and is_one_argument:
        return Code("1"), r.translate(r_call("length", node.args[0]))
    if node.function == "seq_len" and is_one_argument:
        return Code("1"), as_single(r.translate(node.args[0]))
    if not is_operation(node, ":") or len(node.args) != 2 or r.general:
        return None
    first, last = (as_single(r.translate(arg)) for arg in node.args)
    if not all(mode(x.value) in ("integer", "double") for x in (first, last)):
        return None
    # Only whole numbers are compared with one another when a later run is watched.
    is_upwards = first.value <= last.value and first.value <= as_whole_number(last).value
    return (first, last) if first.value % 1 == 0 and is_upwards else None


def _is_size(node: Node, along: Dimension) -> bool:
    """Whether an expression is written as the size of this very dimension."""
    node = unbracketed(node)
    measures = ("ncol",) if along.size_text.endswith("[1]") else ("length", "nrow")
    return node.function in measures and node.args == (along.owner,)


def _slice(r: Translator, node: Node, along: Dimension) -> Selector | None:
    ends = counted_range(r, node)
    if ends is None:
        return None
    first, last = map(as_whole_number, ends)
    if first.value < 1:
        return None
    if last.value > along.size:
        raise CannotPort("a subscript runs past the end, where R gives NA")
    start = "" if first.text == "1" else offset(first, -1)
    is_to_end = unbracketed(node).kind == "chain" and _is_size(unbracketed(node).args[1], along)
    stop = "" if is_to_end and last.value == along.size else last.text
    is_simple = all(not text or text.replace("_", "").isalnum() for text in (start, stop))
    text = f"{start}:{stop}" if is_simple else f"{start} : {stop}".strip()
    return Selector("slice", text, last.value - first.value + 1)


def _from_zero(numbers: Code) -> str:
    """R's positions as Python's."""
    value = numbers.value
    if length(value) == 1:
        return offset(as_whole_number(numbers), -1)
    node = numbers.node
    if node is not None and node.function == "c" and all(x.kind == "number" for x in node.args):
        return str([int(x.value) - 1 for x in node.args])
    array = as_array(numbers)
    if mode(value) != "integer":
        array = Code(f"{array.atom}.astype(int)")
    return offset(array, -1)


def _dropping(r: Translator, node: Node, along: Dimension) -> Selector:
    """A subscript that is written with a minus sign."""
    if _is_size(node, along) and length(r.translate(node).value) == 1:
        return Selector("slice", ":-1", along.size - 1)
    dropped = r.translate(node)
    if mode(dropped.value) not in ("integer", "double") or has_gaps(dropped.value):
        raise refuse("a negative subscript", dropped)
    numbers = np.ravel(dropped.value)
    if not len(numbers):
        raise CannotPort("it leaves out no elements, for which R picks none at all")
    if numbers.min() < 1 or numbers.max() > along.size:
        raise CannotPort("it leaves out an element that isn't there")
    count = along.size - len(set(numbers.astype(int)))
    if dropped.text == "1":
        return Selector("slice", "1:", count)
    ends = counted_range(r, node)
    if ends is not None and ends[0].text == "1":
        return Selector("slice", f"{as_whole_number(ends[1])}:", count)
    return Selector("dropped", _from_zero(dropped), count)


def _by_number(r: Translator, index: Code, along: Dimension, may_extend: bool) -> Selector:
    if has_gaps(index.value):
        raise CannotPort("a subscript is NA")
    numbers = np.ravel(index.value)
    if len(numbers) and numbers.max() < 0:
        if -numbers.min() > along.size:
            raise CannotPort("it leaves out an element that isn't there")
        dropped = Code(f"-{index.atom}")
        return Selector("dropped", _from_zero(dropped), along.size - len(set(numbers.astype(int))))
    if len(numbers) and numbers.min() < 1:
        raise CannotPort("a subscript is 0, which R passes over")
    if len(numbers) and numbers.max() >= along.size + 1 and not (may_extend and len(numbers) == 1):
        raise CannotPort("a subscript is past the end, where R gives NA")
    if len(numbers) == 1:
        return Selector("position", _from_zero(index), 1)
    # Repeats aren't watched, so a later run of the statement may have some.
    may_repeat = r.step.repeats or len(set(numbers)) < len(numbers)
    return Selector("positions", _from_zero(index), len(numbers), may_repeat=may_repeat)


def _by_condition(index: Code, along: Dimension) -> Selector:
    value = index.value
    mask = where_true(index)
    if length(value) != along.size or is_single(value):
        if length(value) > along.size or has_gaps(value) or not length(value):
            raise CannotPort("a logical subscript is not of the right length")
        mask = Code(f"np.resize({mask.listed}, {along.size_text})")
    elif not is_vector(mask.value):
        mask = as_array(mask)
    elif is_series(mask.value) and not (
        along.labels is not None and mask.value.index.equals(along.labels)
    ):
        mask = without_labels(mask)
    gaps = index if has_gaps(value) and is_nullable(value) else None
    return Selector("mask", mask.text, int(np.sum(mask.value)), gaps)


def _by_name(index: Code, along: Dimension, may_extend: bool) -> Selector:
    if along.labels is None or has_gaps(index.value):
        raise CannotPort("it picks by name where there are no names")
    is_one = length(index.value) == 1
    index = as_single(index) if is_one else index
    text = index.text if is_one else index.as_list or as_array(index).text
    if along.labels.dtype.kind == "i":  # R's row names are text, even when they are numbers.
        text = f"int({text})" if is_one else f"[int(name) for name in {text}]"
        if index.node is not None and index.node.kind == "string" and index.node.value.isdecimal():
            text = str(int(index.node.value))
    known = set(map(str, along.labels))
    if not may_extend and not known.issuperset(np.ravel(index.value)):
        raise CannotPort("it picks by a name that isn't there")
    if not along.labels.is_unique:
        raise CannotPort("it picks by name among names that repeat")
    return Selector("label" if is_one else "labels", text, length(index.value))


def select(r: Translator, node: Node, along: Dimension, may_extend: bool = False) -> Selector:
    """The Python for a subscript. An assignment `may_extend` what it assigns to."""
    if node.kind == "empty":
        return Selector("all", ":", along.size)
    node = unbracketed(node)
    if node.kind == "unary" and node.value == "-":
        return _dropping(r, node.args[0], along)
    as_slice = _slice(r, node, along)
    if as_slice is not None:
        return as_slice
    index = r.translate(node)
    if is_factor(index.value):  # R takes a factor by its codes.
        index = r.translate(r_call("as.integer", Node("verbatim", index.text)))
    if np.ndim(index.value) == 2 and min(np.shape(index.value)) > 1:
        raise CannotPort("a matrix of subscripts can't be ported")
    if mode(index.value) == "logical":
        return _by_condition(index, along)
    if mode(index.value) == "character":
        return _by_name(index, along, may_extend)
    if mode(index.value) in ("integer", "double"):
        return _by_number(r, index, along, may_extend)
    raise refuse("a subscript", index)


def along_rows(code: Code) -> Dimension:
    """The elements of a vector or a list, or the rows of a table."""
    labels = code.value.index if isinstance(code.value, pd.Series | pd.DataFrame) else None
    return Dimension(len(code.value), f"len({code})", labels, f"{code.atom}.index", code.node)


def along_columns(code: Code) -> Dimension:
    """The columns of a table or a matrix."""
    labels = code.value.columns if isinstance(code.value, pd.DataFrame) else None
    size = code.value.shape[1]
    return Dimension(size, f"{code.atom}.shape[1]", labels, f"{code.atom}.columns", code.node)
