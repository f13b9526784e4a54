"""`cbind` and `rbind`, with the names that R takes from their arguments."""

from dataclasses import replace

import numpy as np
import pandas as pd

from lmfit_r.describe.selecting import names_of
from lmfit_r.listings.tibbles import TIBBLE
from lmfit_r.porter.code import CannotPort, Code, named_in_order
from lmfit_r.porter.r_values import (
    NUMBERS,
    counts_from_one,
    has_names,
    is_atomic,
    is_factor,
    is_frame,
    is_list,
    is_matrix,
    is_nullable,
    is_series,
    is_vector,
    mode,
)
from lmfit_r.porter.registry import rule
from lmfit_r.porter.rules.coercion import as_numeric
from lmfit_r.porter.rules.conversions import (
    as_array,
    as_in_r,
    as_numbers,
    in_full,
    refuse,
    without_labels,
)
from lmfit_r.porter.rules.frames import prediction_as_frame, row_source
from lmfit_r.porter.translator import Translator
from lmfit_r.results.cross_tables import CrossTable


def _written_name(part: Code) -> str:
    """The name that R gives a vector's column or row: its tag, or else its variable."""
    if part.value is None or part.shape in ("column", "row") or np.ndim(part.value) == 2:
        return ""
    is_variable = part.node is not None and part.node.kind == "name"
    return part.tag or (part.node.value if part.node and is_variable else "")


def _part_of_matrix(r: Translator, part: Code) -> Code:
    """One part of a matrix, with labels only if they are names in R."""
    value = part.value
    if value is None:
        return part
    if is_factor(value):
        return as_array(as_numeric(r, part))
    if not is_atomic(value):
        raise refuse(f"`{r.function}`", part)
    if mode(value) not in NUMBERS:
        raise CannotPort("a matrix of text can't be ported; a data frame can")
    if np.ndim(value) == 2 and not np.size(value):
        raise CannotPort("it binds a matrix that has no cells")
    if part.shape in ("column", "row"):
        part = in_full(part)
    if np.ndim(part.value) == 2:
        return as_numbers(part, f"`{r.function}`")
    if is_series(value):
        return as_in_r(part) if has_names(value) else without_labels(part)
    numbers = names_of(value)
    if numbers is not None and counts_from_one(numbers) and not part.has_effect:
        # These are results for data without labels, which R names by their rows.
        return Code(f"Vector({part}, index=np.arange(1, len({part}) + 1))", named=True)
    return part


def _are_plain_vectors(parts: tuple[Code, ...]) -> bool:
    """Whether the parts are vectors of one length that give their matrix no names."""
    for part in parts:
        is_plain = is_vector(part.value) and mode(part.value) in NUMBERS and part.shape != "row"
        if not is_plain or is_nullable(part.value) or has_names(part.value) or _written_name(part):
            return False
    return len({len(part.value) for part in parts}) == 1


def _with_one_index(parts: list[Code]) -> list[Code]:
    """Parts to go side by side, all under the row names that R keeps: the first that it finds."""
    labelled = [part for part in parts if isinstance(part.value, pd.Series | pd.DataFrame)]
    source = row_source(labelled) or next(iter(labelled), None)
    relabelled = []
    for part in parts:
        is_labelled = any(part is each for each in labelled)
        if source is None or not is_labelled or part.value.index.equals(source.value.index):
            relabelled.append(part)
        elif is_series(part.value):
            relabelled.append(without_labels(part))
        else:
            relabelled.append(Code(f"{part.atom}.set_axis({source.atom}.index)"))
    return relabelled


def _check_fits_matrix(function: str, parts: list[Code]) -> None:
    """R cuts a vector down to the size of the matrix, where we would repeat the matrix."""
    axis = 0 if function == "cbind" else 1
    sizes = [part.value.shape[axis] for part in parts if is_matrix(part.value)]
    if sizes and any(is_vector(part.value) and len(part.value) > sizes[0] for part in parts):
        raise CannotPort("R would drop the end of a vector that is too long for the matrix")


def _bind_frames(function: str, parts: tuple[Code, ...]) -> Code:
    for part in parts:
        value = part.value
        if not (value is None or is_atomic(value) or is_frame(value) or is_list(value)):
            raise refuse(f"`{function}`", part)
        if is_frame(value) and value.attrs.get(TIBBLE):
            raise CannotPort(f"`{function}` would lose the tibble's groups; `ungroup` it first")
        if isinstance(value, CrossTable):
            raise CannotPort("R would give each cell of the table a row of the data frame")
    if function == "cbind":
        for part in parts:
            is_block = np.ndim(part.value) == 2 and part.value.shape[1] > 1
            if is_block and getattr(part.value, "columns", None) is None:
                raise CannotPort("R would number the matrix's columns; give them names first")
        columns = _with_one_index(list(parts))
        return _call(function, [(_written_name(x), new.listed) for x, new in zip(parts, columns)])
    frames = [part.value for part in parts if is_frame(part.value)]
    has_bare_row = any(is_vector(part.value) or isinstance(part.value, list) for part in parts)
    if has_bare_row and not any(map(len, frames)):
        raise CannotPort("R drops a data frame that has no rows, and makes up names for columns")
    rows = [x.as_list or f"list({x})" if is_vector(x.value) else x.text for x in parts]
    return _call(function, [(part.tag, row) for part, row in zip(parts, rows)])


def _call(function: str, arguments: list[tuple[str, str]]) -> Code:
    """Our functions, like R's, name a part by its variable."""
    needed = [("" if name == text else name, text) for name, text in arguments]
    return Code(f"{function}({', '.join(named_in_order(needed))})")


@rule("cbind", "rbind")
def bind(r: Translator, *dots: Code) -> Code:
    function = r.function
    if function == "cbind" and any(is_frame(part.value) for part in dots):
        dots = tuple(map(prediction_as_frame, dots))
    if any(is_frame(part.value) for part in dots):
        return _bind_frames(function, dots)
    if all(part.value is None or mode(part.value) == "logical" for part in dots):
        raise CannotPort("a matrix of logical values can't be bound")
    if _are_plain_vectors(dots):
        stack = "np.column_stack" if function == "cbind" else "np.vstack"
        return Code(f"{stack}([{', '.join(part.listed for part in dots)}])")
    given = list(dots)
    if len(dots) > 1 and all(part.with_name for part in dots):
        given = [replace(part.with_name or part, tag=part.tag, node=part.node) for part in dots]
    parts = [_part_of_matrix(r, part) for part in given]
    _check_fits_matrix(function, parts)
    if function == "cbind":
        parts = _with_one_index(parts)
    return _call(function, [(_written_name(old), new.listed) for old, new in zip(given, parts)])
