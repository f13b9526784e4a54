"""Making vectors, and converting them from one type to another."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from lmfit_r.language.tree import Node
from lmfit_r.porter.code import CannotPort, Code, dictionary, literal
from lmfit_r.porter.r_values import (
    NUMBERS,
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
from lmfit_r.porter.rules.assignment import empty_vector, owned
from lmfit_r.porter.rules.constants import flag, written_string
from lmfit_r.porter.rules.conversions import (
    as_array,
    as_in_r,
    as_numbers,
    as_whole_number,
    in_full,
    like,
    named_form,
    offset,
    refuse,
    without_labels,
)
from lmfit_r.porter.survey import r_call, r_operation
from lmfit_r.porter.translator import Translator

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


def _is_written_na(code: Code) -> bool:
    return code.text == "np.nan"


def _written_out(parts: Sequence[Code], modes: set[str]) -> Code:
    """`c()` of single values without names."""
    has_na = any(has_gaps(part.value) for part in parts)
    if modes == {"logical"} and has_na:
        items = ", ".join("None" if _is_written_na(part) else part.text for part in parts)
        return Code(f'pd.array([{items}], dtype="boolean")')
    if "character" in modes:
        texts = []
        for part in parts:
            if has_gaps(part.value):
                texts.append("None")
            else:
                texts.append(part.text if mode(part.value) == "character" else f"paste({part})")
        items = f"[{', '.join(texts)}]"
        return Code(f"np.array({items}{', dtype=object' if has_na else ''})", as_list=items)
    if any(part.value is pd.NA for part in parts):
        raise CannotPort("it joins a logical NA with numbers")
    items = f"[{', '.join(part.text for part in parts)}]"
    is_mixed = "logical" in modes and len(modes) > 1
    return Code(f"np.array({items})", as_list=None if is_mixed else items)


def _names_for(part: Code) -> str:
    """The names that `c()` gives to the values of one argument."""
    count = length(part.value)
    if part.tag and has_names(part.value):
        return f"*({literal(part.tag + '.')} + {part.atom}.index.astype(str))"
    if has_names(part.value):
        return f"*{part.atom}.index"
    if count == 1:
        return literal(part.tag)
    if part.tag:
        return f"*paste0({literal(part.tag)}, np.arange(1, len({part}) + 1))"
    return f'*[""] * len({part})'


def _with_names(parts: Sequence[Code], modes: set[str]) -> Code:
    """`c()` of values of which some have names."""
    kind = "pd.Series" if "character" in modes else "Vector"
    if len(modes) > 1 and ("character" in modes or "factor" in modes):
        raise CannotPort("it joins text and numbers under names")
    tags = [part.tag for part in parts]
    if all(is_single(part.value) for part in parts) and all(tags) and len(set(tags)) == len(tags):
        cast = ", dtype=float" if "logical" in modes and len(modes) > 1 else ""
        return Code(f"{kind}({dictionary((part.tag, part) for part in parts)}{cast})", named=True)
    if any(has_names(part.value) and not is_series(part.value) for part in parts):
        raise CannotPort("it joins vectors whose names are row numbers")
    if all(has_names(part.value) and not part.tag for part in parts):
        return Code(f"{kind}(pd.concat([{', '.join(part.text for part in parts)}]))", named=True)
    values = ", ".join(part.text if is_single(part.value) else f"*{part.atom}" for part in parts)
    return Code(f"{kind}([{values}], index=[{', '.join(map(_names_for, parts))}])", named=True)


def _join_lists(parts: Sequence[Code]) -> Code:
    if all(isinstance(part.value, dict) and not part.tag for part in parts):
        return Code("{" + ", ".join(f"**{part.atom}" for part in parts) + "}")
    if any(
        part.tag or not (isinstance(part.value, list) or is_single(part.value)) for part in parts
    ):
        raise CannotPort("`c` of these lists can't be ported")
    return Code(
        "[" + ", ".join(x.text if is_single(x.value) else f"*{x.atom}" for x in parts) + "]"
    )


def _without_nulls(r: Translator, parts: Sequence[Code]) -> list[Code]:
    """The arguments that add something. A variable that starts as NULL, to grow, starts empty."""
    filled = [part for part in parts if part.value is not None]
    kept = []
    for part in parts:
        if part.value is None and filled and part.node is not None and part.node.kind == "name":
            empty = "[]" if is_list(filled[0].value) else empty_vector(filled[0])
            r.convert_variable(part.node.value, lambda nothing, empty=empty: empty)  # type: ignore[misc]
        if part.value is not None:
            kept.append(part)
    return kept


def _named_form(part: Code) -> Code:
    named = named_form(part)
    return part if named is None else replace(named, tag=part.tag)


def combine(r: Translator, parts: Sequence[Code], named: bool = True) -> Code:
    """R's `c`."""
    parts = _without_nulls(r, parts)
    if not parts:
        return Code("None")
    if any(is_list(part.value) for part in parts):
        return _join_lists(parts)
    for part in parts:
        if not is_atomic(part.value) or mode(part.value) == "other":
            raise refuse("`c`", part)
    modes = {mode(x.value) for x in parts if length(x.value) and not _is_written_na(x)} or {
        "double"
    }
    if "factor" in modes:
        if modes != {"factor"} or any(mode(x.value) != "factor" for x in parts):
            raise CannotPort("it joins a factor with other values")
        return Code(f"pd.api.types.union_categoricals([{', '.join(x.text for x in parts)}])")
    if len(parts) == 1 and is_single(parts[0].value) and not parts[0].tag:
        return replace(parts[0], shape=None)
    parts = [
        replace(as_array(x), tag=x.tag)
        if is_matrix(x.value) or (x.shape in ("column", "row") and not is_single(x.value))
        else x
        for x in parts
    ]
    if named and any(part.tag or has_names(part.value) for part in parts):
        result = _with_names(parts, modes)
    elif all(is_single(part.value) for part in parts):
        result = _written_out(parts, modes)
    else:
        return _concatenated(parts, modes)
    in_full_parts = [_named_form(part) for part in parts]
    if (
        named
        and any(new is not old for new, old in zip(in_full_parts, parts))
        and not result.has_effect
    ):
        labels = [str(x.value.index[0]) for x, old in zip(in_full_parts, parts) if x is not old]
        if any(label[:1].isdigit() for label in labels) and not r.owner.repeats:
            return _with_names(in_full_parts, modes)
    return result


def _concatenated(parts: Sequence[Code], modes: set[str]) -> Code:
    """`c()` of vectors without names."""
    has_na = any(has_gaps(part.value) for part in parts)
    items = []
    for part in parts:
        if "character" in modes and mode(part.value) != "character" and length(part.value):
            if has_gaps(part.value) and not _is_written_na(part):
                raise CannotPort("it joins text with numbers that have gaps")
            part = Code("None" if _is_written_na(part) else f"paste({part.listed})")
        elif is_nullable(part.value):
            part = as_numbers(part, "`c`")
        items.append(part)
    if len(items) == 1:
        return as_array(parts[0])
    if len(items) == 2 and not is_single(items[0].value) and items[0].text != "None":
        text = f"np.append({items[0].listed}, {items[1].listed})"
    else:
        pieces = (f"[{x}]" if x.value is None or is_single(x.value) else x.listed for x in items)
        text = f"np.concatenate([{', '.join(pieces)}])"
    return Code(f'pd.array({text}, dtype="boolean")' if modes == {"logical"} and has_na else text)


@rule("c")
def concatenation(r: Translator, *dots: Code) -> Code:
    return combine(r, dots)


@rule("list")
def list_of(r: Translator, *dots: Code) -> Code:
    items = [in_full(owned(r, part)) for part in dots]
    for item in items:
        r.note_names(item)
    tags = [part.tag for part in dots]
    if not any(tags):
        return Code(
            f"[{', '.join(item.text for item in items)}]",
            as_list=f"[{', '.join(item.listed for item in items)}]",
        )
    if not all(tags) or len(set(tags)) < len(tags):
        raise CannotPort("a list must have a name of its own for every element, or for none")
    return Code(dictionary(zip(tags, items)))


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


@rule("seq", "seq.int")
def sequence(r: Translator, *dots: Argument) -> Code:
    along = [node for name, node in dots if name and "along.with".startswith(name)]
    is_alone = len(dots) == 1 and not dots[0].name
    if (along and len(dots) == 1) or (is_alone and length(r.translate(dots[0].node).value) != 1):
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
    if is_list(object.value):
        items = f"{object.atom}.values()" if isinstance(object.value, dict) else object
        return Code(f"dict(zip({names}, {items}))")
    if not (is_vector(object.value) or is_single(object.value)):
        raise refuse("`names<-`", object)
    kind = "Vector" if mode(object.value) in NUMBERS else "pd.Series"
    return Code(f"{kind}({as_array(object).listed}, index={names})", named=True)


def _codes(x: Code) -> Code:
    codes = f"{x.atom}.cat.codes" if is_series(x.value) else f"{x.atom}.codes"
    if has_gaps(x.value):
        return Code(f"np.where(pd.isna({x}), np.nan, {codes} + 1.0)")
    return Code(f"{codes}.astype(int) + 1", named=False)


@rule("as.numeric", "as.double")
def as_numeric(r: Translator, x: Code) -> Code:
    value = x.value
    if is_factor(value):
        return _codes(x)
    if isinstance(value, (list, dict)) or (is_frame(value) and len(value) == 1):
        return as_numeric(r, unlist(r, x, use_names=Code("False")))
    if not is_atomic(value) or mode(value) == "other":
        raise refuse("`as.numeric`", x)
    if mode(value) == "character":
        converted = Code(f'pd.to_numeric({x.listed}, errors="coerce")', named=False)
        return (
            converted
            if has_gaps(converted.value) or r.owner.repeats
            else Code(f"pd.to_numeric({x.listed})", named=False)
        )
    if is_single(value):
        return Code(
            f"float({x})"
            if isinstance(value, bool | np.bool_) or type(value) not in (int, float, np.float64)
            else x.text
        )
    if is_matrix(value) or has_names(value) or (is_series(value) and type(value) is not pd.Series):
        x = as_array(x)
    if is_series(x.value) and mode(x.value) != "double":
        return Code(f"{x.atom}.astype(float)", named=False)
    return replace(as_numbers(x, "`as.numeric`"), shape=None)


@rule("as.integer")
def as_integer(r: Translator, x: Code) -> Code:
    is_whole = mode(x.value) in ("logical", "integer") and is_vector(x.value)
    numbers = (
        as_numbers(x, "`as.integer`") if is_whole and not has_names(x.value) else as_numeric(r, x)
    )
    if mode(numbers.value) == "integer":
        return numbers
    if has_gaps(numbers.value):
        return like(numbers, f"np.trunc({numbers})")
    return Code(
        f"int({numbers})" if is_single(numbers.value) else f"{numbers.atom}.astype(int)",
        named=False,
    )


@rule("as.character")
def as_character(r: Translator, x: Code) -> Code:
    if not is_atomic(x.value) or mode(x.value) == "other":
        raise refuse("`as.character`", x)
    if mode(x.value) == "character":
        return x if is_single(x.value) else as_array(x)
    if not has_gaps(x.value):
        return Code(f"paste({x.listed})")
    return Code(f"np.where(pd.isna({x}), None, paste({x}))")


@rule("as.logical")
def as_logical_values(r: Translator, x: Code) -> Code:
    if mode(x.value) == "logical":
        return x if is_single(x.value) else as_array(x)
    if x.node is None or mode(x.value) not in NUMBERS:
        raise refuse("`as.logical`", x)
    return r.translate(r_operation(verbatim(as_numeric(r, x).text).node, "!=", Node("number", 0.0)))


@rule("as.vector")
def as_vector(r: Translator, x: Code) -> Code:
    if is_factor(x.value):
        return as_character(r, x)
    return Code(x.text) if is_single(x.value) else as_array(x)


@rule("drop")
def drop_dimensions(r: Translator, x: Code) -> Code:
    if np.ndim(x.value) < 2 or min(x.value.shape) > 1:
        return replace(x, shape=None)
    return Code(f"{x.atom}.squeeze()")


@rule("as.list")
def as_list(r: Translator, x: Code) -> Code:
    if is_list(x.value):
        return x
    if is_frame(x.value) or (is_series(x.value) and has_names(x.value)):
        return Code(f"dict({x.atom}.items())")
    return Code(f"list({as_array(x)})")


@rule("unlist")
def unlist(r: Translator, x: Code, *, use_names: Code | None = None) -> Code:
    value = x.value
    if is_atomic(value):
        return x
    if is_frame(value):
        x = as_numbers(x, "`unlist`")
        if not flag(use_names, True):
            return Code(f'np.ravel({x}, order="F")')
        if len(value) == 1:
            return Code(f"Vector({x.atom}.iloc[0])", named=True)
    items = list(value.values()) if isinstance(value, dict) else value
    is_flat = is_list(value) and all(is_atomic(item) and mode(item) != "factor" for item in items)
    if not is_flat or len({mode(item) == "character" for item in items}) != 1:
        raise refuse("`unlist`", x)
    if isinstance(value, dict) and flag(use_names, True):
        if not all(map(is_single, items)):
            raise CannotPort("`unlist` would make names for the values within each element")
        return Code(f"{'Vector' if mode(items[0]) in NUMBERS else 'pd.Series'}({x})", named=True)
    if flag(use_names, True) and any(map(has_names, items)):
        return Code(f"Vector(pd.concat({x}))", named=True)
    return Code(f"np.hstack({f'list({x.atom}.values())' if isinstance(value, dict) else x})")


@rule("as.factor")
def as_factor(r: Translator, x: Code) -> Code:
    return x if is_factor(x.value) else like(x, f"factor({x.listed})")


@rule("ordered", "as.ordered")
def ordered(r: Translator, *dots: Argument) -> Code:
    return r.public_call("factor", [*dots, Argument("ordered", Node("constant", "TRUE"))])


@rule("levels")
def levels(r: Translator, x: Code) -> Code:
    if not is_factor(x.value):
        return Code("None")
    return Code(f"np.array(levels({x}))", as_list=f"levels({x})")


@rule("duplicated")
def duplicated(r: Translator, x: Code) -> Code:
    table = (
        x.atom if is_frame(x.value) or is_series(x.value) else f"pd.Series({as_array(x).listed})"
    )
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
    if y.has_effect:
        raise CannotPort("the Python would make one of its calls many times; assign that first")
    return Code(f"np.array([value for value in unique({first}) if value {test} {second}])")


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
    code = r.public_call(
        name, [verbatim(as_in_r(values) if has_names(values.value) else values), *dots]
    )
    return replace(code, named=has_names(x.value))
