"""Making vectors, and rearranging them."""

from dataclasses import replace

import numpy as np
import pandas as pd

from lmfit_r.language.tree import Node
from lmfit_r.porter.code import CannotPort, Code
from lmfit_r.porter.r_values import (
    NUMBERS,
    QUANTITIES,
    has_gaps,
    has_names,
    is_atomic,
    is_factor,
    is_frame,
    is_list,
    is_matrix,
    is_nullable,
    is_series,
    is_single,
    is_vector,
    length,
    mode,
)
from lmfit_r.porter.registry import Argument, rule
from lmfit_r.porter.rules.combining import combine
from lmfit_r.porter.rules.constants import written_string
from lmfit_r.porter.rules.conversions import (
    as_array,
    as_in_r,
    as_numbers,
    as_whole_number,
    in_full,
    offset,
    refuse,
    without_labels,
)
from lmfit_r.porter.survey import r_call, r_operation
from lmfit_r.porter.translator import Translator
from lmfit_r.results.cross_tables import CrossTable

_BLANKS = {
    "numeric": "np.zeros({})",
    "double": "np.zeros({})",
    "integer": "np.zeros({}, dtype=int)",
    "logical": "np.zeros({}, dtype=bool)",
    "character": 'np.full({}, "", dtype=object)',
    "list": "[None] * {}",
}


def verbatim(code: Code | str, name: str = "") -> Argument:
    """Python that is already written, as an argument for another rule."""
    return Argument(name, Node("verbatim", code if isinstance(code, str) else code.listed))


@rule("numeric", "double", "integer", "logical", "character")
def blank_vector(r: Translator, length: Code | None = None) -> Code:
    return Code(_BLANKS[r.function].format(0 if length is None else as_whole_number(length)))


@rule("vector")
def vector_of_mode(r: Translator, mode: Node | None = None, length: Code | None = None) -> Code:
    kind = "logical" if mode is None else written_string(mode, "the mode of a `vector`")
    if kind not in _BLANKS:
        raise CannotPort(f"a vector of mode `{kind}` can't be ported")
    if kind == "list" and length is None:
        return Code("[]")
    size = Code("0") if length is None else as_whole_number(length)
    return Code(_BLANKS[kind].format(size if kind != "list" else size.at(10)))


@rule("seq_len")
def sequence_of_length(r: Translator, length_out: Code) -> Code:
    return Code(f"np.arange(1, {offset(as_whole_number(length_out), 1)})")


@rule("seq_along")
def sequence_along(r: Translator, along_with: Node) -> Code:
    return r.translate(r_call("seq_len", r_call("length", along_with)))


def _is_one_number(code: Code) -> bool:
    return length(code.value) == 1 and mode(code.value) in QUANTITIES


@rule("seq", "seq.int")
def sequence(r: Translator, *dots: Argument) -> Code:
    along = [node for name, node in dots if name and "along.with".startswith(name)]
    is_alone = len(dots) == 1 and not dots[0].name
    if (along and len(dots) == 1) or (is_alone and not _is_one_number(r.translate(dots[0].node))):
        return r.translate(r_call("seq_along", dots[0].node))
    arguments = [
        Argument("length.out", r_call("length", x.node))
        if x.node in along and x.name.startswith("a")
        else x
        for x in dots
    ]
    return r.public_call("seq", arguments)


@rule("rep", "rep.int", "rep_len")
def repeated(r: Translator, x: Code, *dots: Argument) -> Code:
    if r.function == "rep_len":
        dots = tuple(Argument("length.out", node) for _, node in dots)
    if is_series(x.value) and has_names(x.value) and x.text.isidentifier():
        positions = r.public_call("rep", [verbatim(f"np.arange(len({x}))"), *dots])
        return Code(f"{x}.iloc[{positions}]", named=True)
    if not is_atomic(x.value) or has_names(x.value) or is_nullable(x.value):
        raise refuse("`rep`", x)
    values = as_array(x) if is_matrix(x.value) else x
    return r.public_call("rep", [verbatim(values), *dots])


@rule("rev")
def reverse(r: Translator, x: Code) -> Code:
    if is_single(x.value):
        return x
    if is_series(x.value):
        return Code(f"{x.atom}.iloc[::-1]", named=has_names(x.value))
    if not is_vector(x.value) and not isinstance(x.value, list):
        raise refuse("`rev`", x)
    return Code(f"{x.atom}[::-1]")


@rule("append")
def append(r: Translator, x: Code, values: Code) -> Code:
    return combine(r, [replace(x, tag=""), replace(values, tag="")])


@rule("unname")
def unname(r: Translator, obj: Code) -> Code:
    if is_single(obj.value):
        return Code(f"float({obj})" if hasattr(obj.value, "name") else obj.text)
    if is_frame(obj.value) or not is_atomic(obj.value):
        raise refuse("`unname`", obj)
    return without_labels(obj)


@rule("setNames")
def with_names(r: Translator, object: Code, nm: Code) -> Code:
    names = f"[{nm}]" if is_single(nm.value) else nm.listed
    if mode(nm.value) != "character":
        names = f"paste({names})"
    if is_frame(object.value):
        return Code(f"{object.atom}.set_axis({names}, axis=1)")
    if length(nm.value) != length(object.value):
        raise CannotPort("there are not as many names as values")
    if has_gaps(nm.value):
        raise CannotPort("a name is NA")
    if is_list(object.value):
        if not pd.Index(np.ravel(nm.value)).is_unique:
            raise CannotPort("a list must have a name of its own for every element, or for none")
        items = f"{object.atom}.values()" if isinstance(object.value, dict) else object
        return Code(f"dict(zip({names}, {items}))")
    if not (is_vector(object.value) or is_single(object.value)):
        raise refuse("`names<-`", object)
    kind = "Vector" if mode(object.value) in NUMBERS else "pd.Series"
    return Code(f"{kind}({as_array(object).listed}, index={names})", named=True)


@rule("levels")
def levels(r: Translator, x: Code) -> Code:
    if not is_factor(x.value):
        return Code("None")
    return Code(f"np.array(levels({x}))", as_list=f"levels({x})")


@rule("nlevels")
def level_count(r: Translator, x: Code) -> Code:
    if not is_factor(x.value):
        raise CannotPort("R counts no levels in what is not a factor; make one with `factor`")
    return Code(f"nlevels({x})")


@rule("duplicated")
def duplicated(r: Translator, x: Code) -> Code:
    if isinstance(x.value, CrossTable):
        x = as_array(x)  # R compares a table's cells.
    if is_frame(x.value) or is_series(x.value):
        table = x.atom
    elif is_matrix(x.value):
        table = f"pd.DataFrame({x})"  # R compares its rows.
    else:
        table = f"pd.Series({as_array(x).listed})"
    return Code(f"{table}.duplicated().to_numpy()")


def _comparable(x: Code, y: Code) -> tuple[str, str]:
    if (
        (mode(x.value) in NUMBERS) != (mode(y.value) in NUMBERS)
        or has_gaps(x.value)
        or has_gaps(y.value)
    ):
        raise CannotPort("it compares sets of different types, or with missing values")
    if is_factor(x.value) or is_factor(y.value):
        raise CannotPort("it takes a factor as a set")
    return as_array(x).listed, as_array(y).listed


@rule("setdiff", "intersect", "union")
def set_operation(r: Translator, x: Code, y: Code) -> Code:
    name = r.function
    first, second = _comparable(x, y)
    if name == "union":
        return Code(f"unique(np.append({first}, {second}))")
    # numpy's own set functions sort, and R's keep the order of `x`.
    test = "not in" if name == "setdiff" else "in"
    value = r.machine.identifiers.unused("value")
    return Code(f"np.array([{value} for {value} in unique({first}) if {value} {test} {second}])")


@rule("match")
def match(r: Translator, x: Code, table: Code) -> Code:
    first, second = _comparable(x, table)
    code = Code(f"pd.Index({second}).get_indexer({first}) + 1")
    if (code.value == 0).any():
        raise CannotPort("`match` finds no match for some values")
    return code


@rule("replace")
def replaced(r: Translator, x: Code, list: Code, values: Code) -> Code:
    is_mask = mode(list.value) == "logical" and np.shape(list.value) == np.shape(x.value)
    if (
        not is_mask
        or has_gaps(list.value)
        or has_names(x.value)
        or mode(x.value) not in NUMBERS
        or mode(values.value) not in NUMBERS
        or not is_single(values.value)
    ):
        raise refuse("`replace`", x)
    if isinstance(x.value, pd.DataFrame):
        return Code(f"{x.atom}.mask({without_labels(list)}, {values})")
    return Code(f"np.where({list}, {values}, {x})")


@rule("sample", "sample.int")
def sample(r: Translator, *dots: Argument) -> Code:
    return r.public_call("sample", [Argument("x", x.node) if x.name == "n" else x for x in dots])


@rule("head", "tail")
def ends(r: Translator, x: Code, *dots: Argument) -> Code:
    name = r.function
    if is_list(x.value):
        raise refuse(f"`{name}`", x)
    values = in_full(x)
    if has_names(values.value):
        values = as_in_r(values)
    # Given a vector as a Python list, ours would give a list back.
    code = r.public_call(name, [verbatim(values.text), *dots])
    return replace(code, named=has_names(x.value))


@rule("sort", "order", "sort.list")
def sorting(r: Translator, *dots: Argument) -> Code:
    """R's choice of method changes the result only for text, and for ties in its quicksort."""
    function = "sort" if r.function == "sort" else "order"
    is_text = any(mode(r.translate(x.node).value) == "character" for x in dots if not x.name)
    harmless = [Argument("method", Node("string", word)) for word in ("shell", "radix", "auto")]
    return r.public_call(function, [x for x in dots if is_text or x not in harmless])


@rule("is.unsorted")
def is_unsorted(r: Translator, x: Code) -> Code:
    if has_gaps(x.value):
        raise refuse("`is.unsorted` with missing values", x)
    return Code(f"(np.diff({as_numbers(x, '`is.unsorted`')}) < 0).any()")


@rule("is.element")
def is_element(r: Translator, el: Node, table: Node) -> Code:
    return r.translate(r_operation(el, "%in%", table))
