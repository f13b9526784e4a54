"""The verbs that reduce each group to one row: `summarise`, `count` and `tally`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.language.tree import Node, call
from lmfit_r.porter import r_values
from lmfit_r.porter.code import (
    CannotPort,
    Code,
    dictionary,
    is_identifier,
    keyword_arguments,
    literal,
    python_call,
)
from lmfit_r.porter.reasons import draws_randomly
from lmfit_r.porter.registry import Argument
from lmfit_r.porter.rules.tidyverse import groups
from lmfit_r.porter.rules.tidyverse.column_verbs import add_keys
from lmfit_r.porter.rules.tidyverse.pipeline import (
    Pipeline,
    VerbArguments,
    names_literal,
    rewritten,
    verb,
)
from lmfit_r.porter.rules.tidyverse.row_verbs import sort_rows
from lmfit_r.porter.rules.tidyverse.selection import named_expressions
from lmfit_r.porter.survey import name_node, r_call


def _in_terms_of_columns(pipeline: Pipeline, arguments: Sequence[Argument]) -> dict[str, Node]:
    """Each summary by name. One may use those before it, which are then written out in it."""
    summaries: dict[str, Node] = {}

    def write_out(node: Node) -> Node | None:
        if node.kind != "name" or node.value not in summaries:
            return None
        earlier = summaries[node.value]
        if any(map(draws_randomly, pipeline.r.reach(earlier).called)):
            raise CannotPort(f"`{node.value}` is random, and would be drawn again where it is used")
        return earlier if earlier.kind == "call" else Node("paren", None, (earlier,))

    for argument in arguments:
        for name, node in named_expressions(pipeline, argument):
            summaries[name] = rewritten(node, write_out)
    if not summaries:
        raise CannotPort("`summarise` is given nothing to work out")
    return summaries


def _one_value(code: Code) -> Code:
    if not r_values.is_single(code.value):
        raise CannotPort("a summary must be a single value")
    return code


def _summarise_whole(pipeline: Pipeline, summaries: dict[str, Node]) -> None:
    values = [
        (name, pipeline.translate(groups.by_row(pipeline, node), _one_value))
        for name, node in summaries.items()
    ]
    if not all(map(is_identifier, summaries)):
        values.append(("check_names", "False"))
    pipeline.then_call(python_call("data_frame", *keyword_arguments(values)))


def _kind(values: Any) -> str | None:
    """Whether values are numbers, truths, text or a factor; None if all are missing."""
    if np.all(pd.isna(values)):
        return None
    return r_values.mode(values).replace("integer", "double")


def _aggregate_columns(pipeline: Pipeline, summaries: dict[str, Node], sort: bool) -> None:
    """Summaries that each read one column, by pandas' named aggregation."""
    if len(summaries) == 1 and all(map(groups.is_count, summaries.values())):
        pipeline.text = pipeline.grouped(pipeline.text, sort=None if sort else False)
        pipeline.then("size")
        pipeline.then("reset_index", name=literal(*summaries))
        return
    pairs = []
    for name, node in summaries.items():
        (column,) = groups.columns_used(pipeline, node) or pipeline.groups[:1]
        function = (
            '"size"' if groups.is_count(node) else groups.function_of_column(pipeline, node, column)
        )
        pairs.append((name, f"({literal(column)}, {function})"))
    examples = {name: groups.value_on_whole_table(pipeline, x) for name, x in summaries.items()}
    pipeline.text = pipeline.grouped(pipeline.text, sort=None if sort else False)
    pipeline.then("agg", *keyword_arguments(pairs))
    pipeline.then("reset_index")
    # Where it can, pandas turns results back into their column's type: 0 and 1 into truths, say.
    for name, example in examples.items():
        found = _kind(pipeline.frame[name])
        if found == "logical" and r_values.mode(example) in ("integer", "double"):
            pipeline.then("astype", dictionary([(name, "float")]))
        elif None not in (found, _kind(example)) and found != _kind(example):
            raise CannotPort(f"pandas would give `{name}` another type than R does")


def _aggregate_tables(pipeline: Pipeline, summaries: dict[str, Node], sort: bool) -> None:
    """Any summaries, by a function that makes a row from the table of each group."""
    group = name_node("group")
    if any(group in node.walk() for node in summaries.values()):
        group = name_node("rows_of_group")
    if set(pipeline.groups) & {name for node in summaries.values() for name in node.names()}:
        raise CannotPort("a summary of several columns can't be ported if one is a group's key")
    row = [
        (name, groups.with_counts(node, r_call("nrow", group))) for name, node in summaries.items()
    ]
    function = pipeline.r.function_of([group.value], r_call("with", group, call("data.frame", row)))
    pipeline.text = pipeline.grouped(pipeline.text, sort=None if sort else False)
    pipeline.then("apply", function, include_groups=False)
    pipeline.then("reset_index", level=names_literal(pipeline.groups))
    pipeline.then("reset_index", drop=True)


def _summarise_groups(pipeline: Pipeline, summaries: dict[str, Node], sort: bool) -> None:
    keys = pipeline.groups
    count = len(pipeline.frame[keys].drop_duplicates())
    if all(len(groups.columns_used(pipeline, node)) <= 1 for node in summaries.values()):
        _aggregate_columns(pipeline, summaries, sort)
    else:
        _aggregate_tables(pipeline, summaries, sort)
    result = pipeline.frame
    is_plain = all(r_values.mode(result[name]) != "other" for name in result.columns[len(keys) :])
    if len(result) != count or pipeline.columns != [*keys, *summaries] or not is_plain:
        raise CannotPort("each summary must be a single value for each group, under a plain name")


@verb("summarise", "summarize")
def summarise(pipeline: Pipeline, given: VerbArguments) -> None:
    """By default the last of the groups is dropped. Groups from `.by` stay in the data's order."""
    by = given.take(".by")
    afterwards = given.text(".groups", "drop_last")
    with pipeline.grouped_by(by):
        summaries = _in_terms_of_columns(pipeline, given.rest())
        if pipeline.groups:
            _summarise_groups(pipeline, summaries, sort=by is None)
        else:
            _summarise_whole(pipeline, summaries)
    kept = {"drop_last": pipeline.groups[:-1], "drop": [], "keep": pipeline.groups}
    if afterwards not in kept:
        raise CannotPort(f'`.groups = "{afterwards}"` can\'t be ported')
    pipeline.groups = kept[afterwards]
    pipeline.rows_changed = True


@verb("count", "tally")
def count(pipeline: Pipeline, given: VerbArguments) -> None:
    """`count` leaves the groups as they were, and `tally` drops the last."""
    name = given.text("name", "n")
    largest_first = given.flag("sort")
    weights = given.take("wt")
    before = pipeline.groups
    if given.verb == "count":
        pipeline.groups = list(dict.fromkeys(before + add_keys(pipeline, given.rest())))
    if name in pipeline.groups:
        raise CannotPort(f"a group's key is called `{name}`, as the count would be")
    total = r_call("n")
    if weights is not None:
        total = call("sum", [("", weights), ("na.rm", Node("constant", "TRUE"))])
    if pipeline.groups:
        _summarise_groups(pipeline, {name: total}, sort=True)
    else:
        _summarise_whole(pipeline, {name: total})
    if largest_first:
        sort_rows(pipeline, [name], [False])
    pipeline.groups = before if given.verb == "count" else before[:-1]
    pipeline.rows_changed = True
