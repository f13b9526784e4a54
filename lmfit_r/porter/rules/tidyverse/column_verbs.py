"""The verbs that choose, rename, make and reshape columns, or that group a table."""

from collections.abc import Sequence

import pandas as pd

from lmfit_r.language.tree import Node
from lmfit_r.porter import r_values
from lmfit_r.porter.code import CannotPort, Code, dictionary, literal
from lmfit_r.porter.registry import Argument, rule
from lmfit_r.porter.rules.conversions import as_array
from lmfit_r.porter.rules.tidyverse.groups import by_row
from lmfit_r.porter.rules.tidyverse.pipeline import Pipeline, VerbArguments, names_literal, verb
from lmfit_r.porter.rules.tidyverse.selection import chosen_columns, named_expressions
from lmfit_r.porter.survey import r_call
from lmfit_r.porter.translator import Translator


def keep_columns(pipeline: Pipeline, names: list[str]) -> None:
    """Keep these columns, in this order: by dropping the others, if that is shorter to say."""
    columns = pipeline.columns
    dropped = [name for name in columns if name not in names]
    if names == columns:
        return
    if len(dropped) < len(names) and [name for name in columns if name in names] == names:
        pipeline.then("drop", columns=names_literal(dropped))
    elif pipeline.text.isidentifier():
        pipeline.text = f"{pipeline.text}[{literal(names)}]"
    else:
        pipeline.text = f"{pipeline.text}.loc[:, {literal(names)}]"


def _new_names(pipeline: Pipeline, arguments: Sequence[Argument]) -> dict[str, str]:
    """For each column that an argument such as `new = old` renames, its new name."""
    renamed = {}
    for name, node in arguments:
        if name:
            chosen = chosen_columns(pipeline, [node])
            if len(chosen) != 1 or chosen[0] in renamed:
                raise CannotPort(f"`{name}` must be the one new name of one column")
            renamed[chosen[0]] = name
    return renamed


def _rename_columns(pipeline: Pipeline, renamed: dict[str, str]) -> None:
    if renamed:
        pairs = [(old, literal(new)) for old, new in renamed.items()]
        pipeline.then("rename", columns=dictionary(pairs))
        pipeline.groups = [renamed.get(name, name) for name in pipeline.groups]


def _is_vector_of_names(node: Node) -> bool:
    """Whether a choice is `all_of(x)`, for a variable."""
    return node.function == "all_of" and [part.kind for part in node.args] == ["name"]


@verb("select")
def select(pipeline: Pipeline, given: VerbArguments) -> None:
    """dplyr always keeps the grouping columns, and puts those that weren't chosen first."""
    arguments = given.rest()
    if len(arguments) == 1 and _is_vector_of_names(arguments[0].node) and not pipeline.groups:
        listed = pipeline.r.translate(arguments[0].node.args[0])
        if isinstance(listed.value, str):
            listed = as_array(listed)
        if r_values.is_vector(listed.value) and r_values.mode(listed.value) == "character":
            pipeline.text = f"{pipeline.text}.loc[:, {listed.listed}]"
            return
    names = chosen_columns(pipeline, [node for _, node in arguments])
    renamed = _new_names(pipeline, arguments)
    keep_columns(pipeline, [name for name in pipeline.groups if name not in names] + names)
    _rename_columns(pipeline, renamed)


@verb("rename")
def rename(pipeline: Pipeline, given: VerbArguments) -> None:
    _rename_columns(pipeline, _new_names(pipeline, given.rest()))


@verb("rename_with", "rename_all")
def change_case_of_names(pipeline: Pipeline, given: VerbArguments) -> None:
    methods = {"tolower": "str.lower", "toupper": "str.upper"}
    function = given.require(".fn")
    if function.kind != "name" or function.value not in methods or pipeline.groups:
        raise CannotPort(f"`{given.verb}` is ported only with `tolower` and `toupper`")
    pipeline.then("rename", columns=methods[function.value])


@verb("relocate")
def relocate(pipeline: Pipeline, given: VerbArguments) -> None:
    moved = chosen_columns(pipeline, given.unnamed())
    keep_columns(pipeline, moved + [name for name in pipeline.columns if name not in moved])


def add_columns(pipeline: Pipeline, arguments: Sequence[Argument]) -> list[str]:
    """Make each column in turn, so that it may use those before. Returns their names."""
    made = []
    for argument in arguments:
        for name, node in named_expressions(pipeline, argument):
            if node == Node("constant", "NULL"):
                pipeline.then("drop", columns=literal(name))
                continue
            made.append(name)
            if node != Node("name", name) or name not in pipeline.columns:
                values = pipeline.translate(by_row(pipeline, node), pipeline.column_values)
                pipeline.assign(name, values)
    return list(dict.fromkeys(made))


@verb("mutate")
def mutate(pipeline: Pipeline, given: VerbArguments) -> None:
    with pipeline.grouped_by(given.take(".by")):
        add_columns(pipeline, given.rest())


@verb("add_column")
def add_column(pipeline: Pipeline, given: VerbArguments) -> None:
    """Unlike `mutate`, it doesn't look for names among the table's columns."""
    arguments = given.rest()
    mentioned = {name for _, node in arguments for name in node.names()}
    if pipeline.groups or mentioned & set(pipeline.columns) or not all(x.name for x in arguments):
        raise CannotPort("this `add_column` can't be ported; use `mutate`")
    add_columns(pipeline, arguments)


@verb("add_count")
def add_count(pipeline: Pipeline, given: VerbArguments) -> None:
    name = given.text("name", "n")
    keys = chosen_columns(pipeline, given.unnamed())
    if name in pipeline.columns:
        raise CannotPort(f"the table already has a column `{name}`")
    groups = pipeline.groups
    pipeline.groups = list(dict.fromkeys(groups + keys))
    add_columns(pipeline, [Argument(name, r_call("n"))])
    pipeline.groups = groups


@verb("transmute")
def transmute(pipeline: Pipeline, given: VerbArguments) -> None:
    made = add_columns(pipeline, given.rest())
    keep_columns(pipeline, [name for name in pipeline.groups if name not in made] + made)


def add_keys(pipeline: Pipeline, arguments: Sequence[Argument]) -> list[str]:
    """The columns to group by. Expressions are made columns first, without regard to groups."""
    groups, pipeline.groups = pipeline.groups, []
    keys = add_columns(pipeline, arguments)
    pipeline.groups = groups
    return keys


@verb("group_by")
def group_by(pipeline: Pipeline, given: VerbArguments) -> None:
    kept = pipeline.groups if given.flag(".add") else []
    pipeline.groups = list(dict.fromkeys(kept + add_keys(pipeline, given.rest())))
    pipeline.is_tibble = True


@verb("ungroup")
def ungroup(pipeline: Pipeline, given: VerbArguments) -> None:
    pipeline.groups = []


@verb("rownames_to_column")
def rownames_to_column(pipeline: Pipeline, given: VerbArguments) -> None:
    name = given.take("var", by_position=True) or Node("string", "rowname")
    if name.kind != "string":
        raise CannotPort("`var` is ported only as a string")
    if pipeline.frame.index.dtype.kind == "i":
        pipeline.then("rename", index="str")
    pipeline.then("reset_index", names=literal(name.value))
    pipeline.rows_changed = True


@verb("pivot_longer")
def pivot_longer(pipeline: Pipeline, given: VerbArguments) -> None:
    """pandas stacks whole columns, but tidyr keeps the values of each row together."""
    stacked = chosen_columns(pipeline, [given.require("cols")])
    if any(r_values.mode(pipeline.frame[name]) not in ("integer", "double") for name in stacked):
        raise CannotPort("`pivot_longer` is ported only for columns of numbers")
    others = [name for name in pipeline.columns if name not in stacked]
    in_order = stacked == [name for name in pipeline.columns if name in stacked]
    pipeline.then("reset_index", drop=True)
    pipeline.then(
        "melt",
        id_vars=names_literal(others) if others else None,
        value_vars=None if in_order else literal(stacked),
        var_name=literal(given.text("names_to", "name")),
        value_name=literal(given.text("values_to", "value")),
        ignore_index=False,
    )
    pipeline.then("sort_index", kind='"stable"', ignore_index=True)
    pipeline.is_tibble = True
    pipeline.groups = [name for name in pipeline.groups if name in others]


def _new_column_name(given: VerbArguments, parameter: str) -> str:
    node = given.take(parameter, by_position=True) or Node("name", parameter)
    if node.kind not in ("name", "string"):
        raise CannotPort(f"`{parameter}` is ported only as a name or a string")
    return node.value


@verb("gather")
def gather(pipeline: Pipeline, given: VerbArguments) -> None:
    """Unlike `pivot_longer`, it stacks whole columns, as pandas does."""
    key, value = _new_column_name(given, "key"), _new_column_name(given, "value")
    choices = given.unnamed()
    stacked = chosen_columns(pipeline, choices) if choices else pipeline.columns
    if any(r_values.mode(pipeline.frame[name]) not in r_values.QUANTITIES for name in stacked):
        raise CannotPort("`gather` is ported only for columns of numbers")
    others = [name for name in pipeline.columns if name not in stacked]
    pipeline.then(
        "melt",
        id_vars=names_literal(others) if others else None,
        value_vars=literal(stacked),
        var_name=literal(key),
        value_name=literal(value),
    )
    pipeline.rows_changed = True
    pipeline.groups = [name for name in pipeline.groups if name in others]


@verb("pivot_wider")
def pivot_wider(pipeline: Pipeline, given: VerbArguments) -> None:
    """tidyr keeps rows and new columns in the order of their first use."""
    names = chosen_columns(pipeline, [given.take("names_from") or Node("name", "name")])
    values = chosen_columns(pipeline, [given.take("values_from") or Node("name", "value")])
    fill = given.take("values_fill")
    if fill is not None and fill.kind != "number":
        raise CannotPort("`values_fill` is ported only as a number")
    others = [name for name in pipeline.columns if name not in names + values]
    if len(names) != 1 or len(values) != 1 or not others:
        raise CannotPort("`pivot_wider` is ported only for one column of names and one of values")
    keys = pipeline.frame[others + names]
    if keys.duplicated().any() or r_values.has_gaps(pipeline.frame):
        raise CannotPort("`pivot_wider` is ported only for a complete value in each cell")
    if r_values.mode(keys[names[0]]) != "character":
        pipeline.assign(
            names[0],
            pipeline.translate(r_call("paste0", Node("name", names[0])), pipeline.column_values),
        )
    pipeline.then(
        "pivot_table",
        index=names_literal(others),
        columns=literal(names[0]),
        values=literal(values[0]),
        aggfunc='"first"',
        fill_value=None if fill is None else pipeline.r.translate(fill),
        sort=False,
        observed=True,
    )
    pipeline.then("rename_axis", columns="None")
    pipeline.then("reset_index")
    first_come = keys[others].drop_duplicates().to_numpy()
    if not (pipeline.frame[others].to_numpy() == first_come).all():
        raise CannotPort("pandas would put the rows of `pivot_wider` in another order")
    pipeline.is_tibble = True
    pipeline.groups = [name for name in pipeline.groups if name in others]


@verb("spread")
def spread(pipeline: Pipeline, given: VerbArguments) -> None:
    """Unlike `pivot_wider`, it sorts the rows and the new columns, as pandas does."""
    (key,), (value,) = (chosen_columns(pipeline, [given.require(x)]) for x in ("key", "value"))
    others = [name for name in pipeline.columns if name not in (key, value)]
    modes = {r_values.mode(pipeline.frame[name]) for name in (key, *others)}
    if (
        not others
        or r_values.has_gaps(pipeline.frame)
        or not modes <= {"factor", *r_values.QUANTITIES}
    ):
        raise CannotPort("`spread` is ported only by factors and numbers; use `pivot_wider`")
    pipeline.then("pivot", index=names_literal(others), columns=literal(key), values=literal(value))
    pipeline.then("rename", columns="paste")
    pipeline.then("rename_axis", columns="None")
    pipeline.then("reset_index")
    pipeline.rows_changed = True
    pipeline.groups = [name for name in pipeline.groups if name in others]


@verb("bind_cols")
def bind_columns(pipeline: Pipeline, given: VerbArguments) -> None:
    """Tables side by side. Their rows are paired by position, whatever their labels."""
    for name, node in given.rest():
        other = pipeline.r.translate(node if not name else r_call("data.frame", **{name: node}))
        if not isinstance(other.value, pd.DataFrame) or len(other.value) != len(pipeline.frame):
            raise CannotPort("`bind_cols` is ported only for tables with as many rows")
        if set(map(str, other.value.columns)) & set(pipeline.columns):
            raise CannotPort("`bind_cols` would rename the columns that the tables share")
        parts = f"[{pipeline.table}, pd.DataFrame({other}).set_axis({pipeline.table}.index)]"
        pipeline.then_call(f"pd.concat({parts}, axis=1)")


@rule("pull")
def pull(r: Translator, data: Code, var: Node | None = None) -> Code:
    pipeline = Pipeline(r, data, [])
    (name,) = pipeline.columns[-1:] if var is None else chosen_columns(pipeline, [var])
    return Code(f"{data.atom}[{literal(name)}]", named=False)
