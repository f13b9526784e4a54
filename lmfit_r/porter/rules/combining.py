"""`c` and `list`, which join values into one vector or list."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from lmfit_r.porter.code import CannotPort, Code, dictionary, literal
from lmfit_r.porter.r_values import (
    QUANTITIES,
    are_logical_but_for_blanks,
    has_gaps,
    has_names,
    is_atomic,
    is_list,
    is_matrix,
    is_nullable,
    is_series,
    is_single,
    length,
    mode,
)
from lmfit_r.porter.registry import rule
from lmfit_r.porter.rules.conversions import (
    as_array,
    as_numbers,
    in_full,
    named_form,
    refuse,
)
from lmfit_r.porter.rules.copying import owned
from lmfit_r.porter.rules.elements import empty_vector
from lmfit_r.porter.translator import Translator
from lmfit_r.results.printable import Printed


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
    if any(isinstance(part.value, Printed) for part in parts):
        # `show` would print a list of such numbers one by one, each under its name.
        return Code(f"np.array({items}, dtype=float)")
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
    cast = ", dtype=float" if "logical" in modes and len(modes) > 1 else ""
    if all(is_single(part.value) for part in parts) and all(tags) and len(set(tags)) == len(tags):
        return Code(f"{kind}({dictionary((part.tag, part) for part in parts)}{cast})", named=True)
    if any(has_names(part.value) and not is_series(part.value) for part in parts):
        raise CannotPort("it joins vectors whose names are row numbers")
    if all(has_names(part.value) and not part.tag for part in parts):
        joined = f"pd.concat([{', '.join(part.text for part in parts)}])"
        return Code(f"{kind}({joined}{cast})", named=True)
    values = ", ".join(part.text if is_single(part.value) else f"*{part.atom}" for part in parts)
    names = ", ".join(map(_names_for, parts))
    return Code(f"{kind}([{values}], index=[{names}]{cast})", named=True)


def _join_lists(parts: Sequence[Code]) -> Code:
    if all(isinstance(part.value, dict) and not part.tag for part in parts):
        names = [name for part in parts for name in part.value]
        if len(set(names)) < len(names):
            raise CannotPort("it joins lists that have a name in common")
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
    starts_with_null = bool(parts) and parts[0].value is None
    parts = _without_nulls(r, parts)
    if not parts:
        return Code("None")
    if any(is_list(part.value) for part in parts):
        return _join_lists(parts)
    for part in parts:
        if not is_atomic(part.value) or mode(part.value) == "other":
            raise refuse("`c`", part)
    # An empty vector of text still turns what it is joined with into text.
    typed = [x for x in parts if length(x.value) or mode(x.value) == "character"]
    modes = {mode(x.value) for x in typed if not _is_written_na(x)} or {"double"}
    computed = [x.value for x in typed if not _is_written_na(x)]
    if r.machine.writes_na and are_logical_but_for_blanks(computed):
        raise CannotPort("it joins logical values with an NA that may be logical or a number")
    if "factor" in modes:
        # Unless the first argument is a factor too, R gives the codes.
        if starts_with_null or any(mode(x.value) != "factor" for x in parts):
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
        if any(label[:1].isdigit() for label in labels) and not r.step.repeats:
            return _with_names(in_full_parts, modes)
        # Under the script's own names, as in `c(slope = b[2])`, the plainer spelling is kept.
        is_tagged = any(part.tag for part in parts)
        if modes <= set(QUANTITIES) and not is_tagged and not r.step.repeats:
            result.when_printed = _with_names(in_full_parts, modes)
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
    # Even an empty vector of numbers turns logical values into numbers.
    is_logical = modes == {"logical"} and all(
        mode(part.value) == "logical" or _is_written_na(part) for part in parts
    )
    return Code(f'pd.array({text}, dtype="boolean")' if is_logical and has_na else text)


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
