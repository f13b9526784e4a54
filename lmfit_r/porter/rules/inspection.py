"""Asking what a value is: its size, its names, its type, and where it is missing."""

from dataclasses import replace

import numpy as np
import pandas as pd

from lmfit_r.core.abilities import Model
from lmfit_r.language.tree import Node
from lmfit_r.porter.code import SUM, CannotPort, Code, dictionary
from lmfit_r.porter.r_values import (
    NUMBERS,
    QUANTITIES,
    are_names,
    has_gaps,
    has_names,
    is_atomic,
    is_blank,
    is_factor,
    is_frame,
    is_list,
    is_matrix,
    is_series,
    is_single,
    is_vector,
    length,
    mode,
)
from lmfit_r.porter.registry import replacement_rule, rule
from lmfit_r.porter.rules.assignment import store
from lmfit_r.porter.rules.conversions import as_numbers, in_full, like, refuse, without_labels
from lmfit_r.porter.rules.many_ways import has_many_ways, shape_of_ways
from lmfit_r.porter.rules.vectors import verbatim, with_names
from lmfit_r.porter.survey import is_operation, r_call, split_last
from lmfit_r.porter.translator import Translator

# What these give is a plain value here, and has a class of its own in R.
_CLASSED = ("eigen", "integrate", "tapply", "xtabs", "scale", "options", "poly", "bs", "ns")
_WITH_THE_PARTS_OF_R = ("PrincipalComponents", "SubsetsSummary")
_READERS = {"read.csv", "read.table", "read.delim"}


@rule("length")
def length_of(r: Translator, x: Code) -> Code:
    value = x.value
    if value is None:
        return Code(f"0 if {x.at(SUM)} is None else len({x})")
    if is_frame(value):
        return Code(f"{x.atom}.shape[1]")
    if is_single(value) or is_matrix(value) or (r.general and is_atomic(value)):
        return Code(f"np.size({x})")
    if not is_vector(value) and not is_list(value):
        raise refuse("`length`", x)
    return Code(f"len({x})")


def _table(r: Translator, x: Code) -> Code:
    x = in_full(x)
    if not is_frame(x.value) and not is_matrix(x.value):
        raise refuse(f"`{r.function}`", x)
    return x


@rule("nrow", "NROW")
def row_count(r: Translator, x: Code) -> Code:
    if r.function == "NROW" and is_vector(x.value):
        return Code(f"len({x})")
    return Code(f"len({_table(r, x)})")


@rule("ncol", "NCOL")
def column_count(r: Translator, x: Code) -> Code:
    return Code(f"{_table(r, x).atom}.shape[1]")


@rule("dim")
def dimensions(r: Translator, x: Code) -> Code:
    if has_many_ways(x.value):
        return shape_of_ways(x)
    return Code(f"np.array({_table(r, x).atom}.shape)")


def _labels(text: str, labels: pd.Index) -> Code:
    """Labels as R's names, which are always text."""
    names = text if mode(labels) == "character" else f"{text}.astype(str)"
    return Code(f"{names}.to_numpy()", as_list=f"list({names})")


@rule("names")
def names(r: Translator, x: Code) -> Code:
    x = x.with_name or x
    value = x.value
    if is_frame(value):
        return _labels(f"{x.atom}.columns", value.columns)
    if any(r.machine.survey.is_made_by(x.node, name) for name in ("eigen", "svd", "integrate")):
        raise CannotPort("only one part of this result is ported")
    if isinstance(value, dict):
        return Code(f"np.array(list({x}))", as_list=f"list({x})")
    if is_series(value) and has_names(value):
        return _labels(f"{x.atom}.index", value.index)
    if is_single(value) and isinstance(getattr(value, "name", None), str):
        return Code(f"{x.atom}.name")
    if type(value).__name__ in _WITH_THE_PARTS_OF_R:
        return Code(f"np.array({x.atom}._fields)", as_list=f"list({x.atom}._fields)")
    if hasattr(value, "_fields") or isinstance(value, Model):
        # R's list would name parts that ours lack, such as a fit's `qr` and `effects`.
        raise CannotPort("the parts of our results are not quite R's; `dir()` lists them")
    raise refuse("`names`", x)


@rule("colnames", "rownames", "row.names")
def names_along(r: Translator, x: Code) -> Code:
    axis = "columns" if r.function == "colnames" else "index"
    x = _table(r, x)
    labels = getattr(x.value, axis, None)
    is_from_zero = labels is not None and labels.dtype.kind == "i" and 0 in labels
    if labels is None or is_from_zero or (is_matrix(x.value) and not are_names(labels)):
        raise CannotPort("the table has no such names")
    if not labels.is_unique and "repeats" in r.machine.doubts:
        raise CannotPort(r.machine.doubts["repeats"])
    return _labels(f"{x.atom}.{axis}", labels)


@rule("dimnames")
def names_of_sides(r: Translator, x: Code) -> Code:
    """A list of the levels of each way, which has names if the ways do."""
    value = x.value
    if has_many_ways(value):
        ways = value.index.names
        sides = [f"{x.atom}.index.unique({way}).to_numpy()" for way in range(len(ways))]
    elif isinstance(value, pd.DataFrame) and all(mode(axis) == "character" for axis in value.axes):
        ways = [axis.name for axis in value.axes]
        sides = [f"{x.atom}.{axis}.to_numpy()" for axis in ("index", "columns")]
        if not all(map(are_names, value.axes)):
            raise CannotPort("the table has no such names")
    else:
        raise refuse("`dimnames`", x)
    if not any(ways):
        return Code(f"[{', '.join(sides)}]")
    if not all(ways) or is_frame(value) or r.step.repeats:
        raise refuse("`dimnames`", x)
    return Code(dictionary(zip(ways, sides)))


def _new_labels(value: Code) -> str:
    if not is_atomic(value.value):
        raise refuse("names", value)
    names = f"[{value}]" if is_single(value.value) else value.listed
    if mode(value.value) != "character":
        return f"paste({names})"
    return without_labels(value).text if is_series(value.value) else names


@replacement_rule("names")
def set_names(r: Translator, target: Node, value: Code) -> list[str]:
    x = r.translate(target)
    x = x.with_name or x
    if is_frame(x.value) and target.kind == "name":
        return [f"{x}.columns = {_new_labels(value)}"]
    if value.value is None and is_vector(x.value):
        return store(r, target, without_labels(x))
    return store(r, target, with_names(r, x, value))


def _with_labels(matrix: Code, rows: str | None, columns: str | None) -> Code:
    """A matrix with new names along one side or both."""
    if isinstance(matrix.value, pd.DataFrame):
        for axis, labels in enumerate((rows, columns)):
            if labels is not None:
                matrix = Code(f"{matrix.atom}.set_axis({labels}, axis={axis})")
        return matrix
    if mode(matrix.value) not in QUANTITIES or hasattr(matrix.value, "columns"):
        raise refuse("names", matrix)
    return Code(f"matrix({matrix}, len({matrix}), dimnames=[{rows}, {columns}])")


@replacement_rule("colnames", "rownames", "row.names")
def set_names_along(r: Translator, target: Node, value: Code) -> list[str]:
    is_columns = r.function == "colnames"
    x = _table(r, r.translate(target))
    if value.value is None and not is_columns and is_frame(x.value):
        return store(r, target, Code(f"renumber_rows({x})"))
    labels = _new_labels(value)
    if isinstance(x.value, pd.DataFrame) and x.text.isidentifier():
        if not is_columns and mode(value.value) == "integer" and is_frame(x.value):
            labels = value.listed
        return [f"{x}.{'columns' if is_columns else 'index'} = {labels}"]
    return store(r, target, _with_labels(x, *((None, labels) if is_columns else (labels, None))))


@replacement_rule("dimnames")
def set_dimnames(r: Translator, target: Node, value: Code) -> list[str]:
    x = _table(r, r.translate(target))
    node = value.node
    if node is None or node.function != "list" or len(node.args) != 2:
        raise CannotPort("`dimnames<-` needs a list of two, written out")
    if any(node.tags):
        return store(r, target, Code(f"matrix({x}, len({x}), dimnames={r.argument(node)})"))
    sides = [r.translate(arg) for arg in node.args]
    if isinstance(x.value, pd.DataFrame) and any(side.value is None for side in sides):
        x = without_labels(x)
    return store(
        r, target, _with_labels(x, *(None if x.value is None else _new_labels(x) for x in sides))
    )


@replacement_rule("dim")
def set_dimensions(r: Translator, target: Node, value: Code) -> list[str]:
    x = r.translate(target)
    if not is_atomic(x.value) or length(value.value) != 2 or is_factor(x.value):
        raise refuse("`dim<-`", x)
    return store(r, target, Code(f"matrix({x}, *{Code(value.listed).atom})"))


@replacement_rule("levels")
def set_levels(r: Translator, target: Node, value: Code) -> list[str]:
    x = r.translate(target)
    if not is_factor(x.value) or not is_atomic(value.value):
        raise refuse("`levels<-`", x)
    if r.machine.coding_of(x.value):
        raise CannotPort("R keeps a factor's contrasts under new levels; set the levels first")
    labels = _new_labels(value)
    count = len(x.value.dtype.categories)
    if len(set(np.ravel(value.value))) < length(value.value) == count:
        return store(r, target, like(x, f"factor({x}, levels({x}), labels={labels})"))
    categories = f"{x.atom}.cat" if is_series(x.value) else x.atom
    if length(value.value) > count:
        renamed = f"{categories}.set_categories({labels}, rename=True)"
        return store(r, target, like(x, renamed))
    return store(r, target, like(x, f"{categories}.rename_categories({labels})"))


@replacement_rule("diag")
def set_diagonal(r: Translator, target: Node, value: Code) -> list[str]:
    x = r.translate(target)
    if not is_matrix(x.value) or not is_single(value.value) or mode(value.value) not in NUMBERS:
        raise refuse("`diag<-`", x)
    mask = f"np.eye(*{x.atom}.shape, dtype=bool)"
    if isinstance(x.value, pd.DataFrame):
        return store(r, target, Code(f"{x.atom}.mask({mask}, {value})"))
    return store(r, target, Code(f"np.where({mask}, {value}, {x})"))


@rule("is.na")
def is_missing(r: Translator, x: Code) -> Code:
    if not is_atomic(x.value) and not is_frame(x.value):
        raise refuse("`is.na`", x)
    if is_frame(x.value):
        return Code(f"as_matrix({x.atom}.isna())")  # In R it is a matrix.
    return like(
        x, f"{x.atom}.isna()" if isinstance(x.value, pd.Series | pd.DataFrame) else f"pd.isna({x})"
    )


@rule("anyNA")
def any_missing(r: Translator, x: Code) -> Code:
    if not is_atomic(x.value) and not is_frame(x.value):
        raise refuse("`anyNA`", x)
    return Code(f"np.asarray(pd.isna({x})).any()")


@rule("is.finite", "is.infinite")
def is_finite(r: Translator, x: Code) -> Code:
    function = "np.isfinite" if r.function == "is.finite" else "np.isinf"
    return like(x, f"{function}({as_numbers(x, function)})")


@rule("is.null")
def is_null(r: Translator, x: Code) -> Code:
    return Code(f"{x.at(SUM)} is None")


@rule("missing")
def is_not_given(r: Translator, x: Code) -> Code:
    definition = r.environment.definition
    defaults = dict(zip(definition.node.tags, definition.node.args)) if definition else {}
    if x.node is None or defaults.get(x.node.value) != Node("empty"):
        raise CannotPort("`missing` can be ported only for an argument that has no default")
    return Code(f"{x} is None")


@rule("is.factor")
def is_a_factor(r: Translator, x: Code) -> Code:
    if not hasattr(x.value, "dtype"):
        return Code(f"isinstance({x}, pd.Categorical)")
    return Code(f'{x.atom}.dtype == "category"')


@rule(
    "is.data.frame",
    "is.matrix",
    "is.numeric",
    "is.character",
    "is.logical",
    "is.list",
    "is.function",
    "is.vector",
)
def is_of_type(r: Translator, x: Code) -> Code:
    """A test that is written only if it gives R's answer for this value."""
    x = in_full(x)
    value = x.value
    if not (is_atomic(value) or is_frame(value) or is_list(value) or callable(value)):
        raise refuse(f"`{r.function}`", x)
    is_plain = is_atomic(value)
    typed = x.text if is_series(value) or is_factor(value) else f"np.asarray({x})"
    tests = {
        "is.data.frame": (f"isinstance({x}, pd.DataFrame)", is_frame(value)),
        "is.matrix": (f"np.ndim({x}) == 2", is_matrix(value)),
        "is.numeric": (
            f'{Code(typed).atom}.dtype.kind in "fiu"',
            is_plain and mode(value) in QUANTITIES,
        ),
        "is.logical": (
            f'{Code(typed).atom}.dtype.kind == "b"',
            is_plain and mode(value) == "logical",
        ),
        "is.character": (
            f'pd.api.types.infer_dtype(np.ravel({x})) == "string"',
            is_plain and mode(value) == "character",
        ),
        "is.list": (
            f"isinstance({x}, list | dict | pd.DataFrame)",
            is_list(value) or is_frame(value),
        ),
        "is.function": (f"callable({x})", not is_plain and callable(value)),
        "is.vector": (
            f"np.ndim({x}) < 2",
            (is_plain and not is_matrix(value) and not is_factor(value)),
        ),
    }
    text, answer = tests[r.function]
    if r.function == "is.vector" and any(
        r.machine.survey.is_made_by(x.node, maker) for maker in ("table", "tapply")
    ):
        raise CannotPort("R holds this result as an array, and we as a vector")
    if is_blank(value) or bool(Code(text).value) != answer:
        raise refuse(f"`{r.function}`", x)
    return Code(text)


@rule("identical")
def identical(r: Translator, x: Code, y: Code) -> Code:
    """Whole numbers are left, since we hold R's 5 and its 5L alike."""
    for side in (x, y):
        is_plain = (is_single(side.value) or is_vector(side.value)) and not has_names(side.value)
        is_whole = mode(side.value) == "double" and not np.any(np.mod(side.value, 1))
        is_typed = mode(side.value) in ("character", "logical", "double") and not is_whole
        if not is_plain or not is_typed or has_gaps(side.value) or side.shape or side.with_name:
            raise CannotPort("`identical` depends on how R stores its values; use `all.equal`")
    return Code(f"np.array_equal(np.ravel({x}), np.ravel({y}))")


def has_types_of_r(r: Translator, node: Node) -> bool:
    """Whether a variable is a data frame as it was read, and so has integers only where R does."""
    survey = r.machine.survey
    if node.kind != "name" or r.environment.parent is not None or node.value in survey.changed:
        return False
    makers = survey.makers.get(node.value, set())
    is_as_read = makers <= _READERS and node.value not in survey.computed
    return is_as_read and is_frame(r.translate(node).value)


@rule("class")
def class_of(r: Translator, x: Code) -> Code:
    """Integers are left unless R surely has them so, since we hold its 5 and its 5L alike."""
    x = replace(in_full(x), node=x.node)
    is_counted = x.node is not None and is_operation(x.node, ":")
    is_whole = np.ndim(x.value) < 2 and mode(x.value) == "integer"
    if x.node is not None and is_operation(x.node, "$"):
        is_counted = has_types_of_r(r, split_last(x.node)[0])
    has_own_class = any(r.machine.survey.is_made_by(x.node, name) for name in _CLASSED)
    if (is_whole and not is_counted) or has_own_class or is_blank(x.value):
        raise refuse("`class`", x)
    return Code(f"class_({x})")


@rule("unclass")
def without_class(r: Translator, x: Code) -> Code:
    """A factor's codes. Printed by themselves they would also show its levels."""
    if not is_factor(x.value):
        raise refuse("`unclass`", x)
    return r.call("as.integer", [verbatim(x)])


@rule("attr")
def attribute(r: Translator, x: Node, which: Node) -> Code:
    if is_operation(x, "$") and split_last(x)[2].value == "terms":
        x = r_call("terms", split_last(x)[0])
    if which.value == "term.labels" and x.function == "terms" and len(x.args) == 1:
        fit = r.translate(x.args[0])
        if getattr(fit.value, "kind", None) in ("lm", "aov", "glm"):
            return Code(f"np.array({fit.atom}.terms)", as_list=f"{fit.atom}.terms")
    owner = r.translate(x)
    if which.value not in ("df", "nobs") or type(owner.value).__name__ != "LogLik":
        if which.value == "sc" and type(owner.value).__name__ == "VarianceTable":
            return Code(f"{owner.atom}.sc")
        raise CannotPort("R's attributes can't be ported")
    return Code(f"{owner.atom}.{which.value}")
