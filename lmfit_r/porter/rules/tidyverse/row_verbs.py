"""The verbs that choose, sort and join rows."""

import numpy as np

from lmfit_r.language.tree import Node, bracketed, call, chain, precedence
from lmfit_r.porter import r_values
from lmfit_r.porter.code import SUM, CannotPort, Code, dictionary, literal, python_call
from lmfit_r.porter.registry import Argument, arguments_of, rule
from lmfit_r.porter.rules.constants import written_string
from lmfit_r.porter.rules.tidyverse.column_verbs import add_keys, keep_columns
from lmfit_r.porter.rules.tidyverse.groups import by_row
from lmfit_r.porter.rules.tidyverse.pipeline import Pipeline, VerbArguments, names_literal, verb
from lmfit_r.porter.rules.tidyverse.selection import chosen_columns
from lmfit_r.porter.survey import r_call, r_operation
from lmfit_r.porter.translator import Translator

_JOINS = {"left_join": "left", "inner_join": "inner"}
_SORT_KEY = "sort_key"  # The name of a column that exists only while the rows are sorted.


def _keep_rows(pipeline: Pipeline, conditions: list[Node]) -> None:
    """Keep the rows for which every condition is true, and so not missing."""

    def as_mask(code: Code) -> Code:
        if r_values.mode(code.value) != "logical" or r_values.is_single(code.value):
            raise CannotPort("a condition must be TRUE or FALSE for each row")
        if r_values.has_gaps(code.value):
            code = code.where_true or Code(f"{code.atom}.fillna(False)")
        return pipeline.column_values(code)

    parts = [bracketed(by_row(pipeline, node), precedence("&")) for node in conditions]
    mask = pipeline.deferred(pipeline.translate(chain("&", parts), as_mask))
    indexer = "" if pipeline.text.isidentifier() else ".loc"
    pipeline.text = f"{pipeline.text}{indexer}[{mask}]"
    pipeline.rows_changed = True


@verb("filter")
def filter_rows(pipeline: Pipeline, given: VerbArguments) -> None:
    with pipeline.grouped_by(given.take(".by")):
        _keep_rows(pipeline, given.unnamed())


@verb("drop_na")
def drop_na(pipeline: Pipeline, given: VerbArguments) -> None:
    names = chosen_columns(pipeline, given.unnamed())
    pipeline.then("dropna", subset=names_literal(names) if names else None)
    pipeline.rows_changed = True


def sort_rows(pipeline: Pipeline, keys: list[str], ascending: list[bool]) -> None:
    """Sort as dplyr does: ties keep their order, gaps come last, and text goes by its codes."""
    directions: object = ascending
    if len(set(ascending)) == 1:
        directions = None if ascending[0] else False
    # With several keys, pandas' sort is always stable.
    kind = '"stable"' if len(keys) == 1 else None
    pipeline.then("sort_values", names_literal(keys), ascending=directions, kind=kind)
    pipeline.rows_changed = True


def _sort_by(pipeline: Pipeline, nodes: list[Node]) -> None:
    """Sort by columns or by expressions, each of which may be in `desc()` or negated."""
    keys, ascending, temporary = [], [], []
    for node in nodes:
        rises = not (node.function == "desc" or (node.kind, node.value) == ("unary", "-"))
        if not rises:
            node = node.args[0]
        if node.kind == "name" and node.value in pipeline.columns:
            keys.append(node.value)
        else:
            temporary.append(f"{_SORT_KEY}_{len(keys) + 1}")
            if temporary[-1] in pipeline.columns:
                raise CannotPort(f"the table has a column `{temporary[-1]}`")
            keys.append(temporary[-1])
            pipeline.assign(keys[-1], pipeline.translate(node, pipeline.column_values))
        ascending.append(rises)
    sort_rows(pipeline, keys, ascending)
    if temporary:
        pipeline.then("drop", columns=names_literal(temporary))


def _sort_by_group(pipeline: Pipeline) -> None:
    """After a slice of each group, dplyr has the rows in the order of the groups."""
    if pipeline.groups:
        sort_rows(pipeline, pipeline.groups, [True])


@verb("arrange")
def arrange(pipeline: Pipeline, given: VerbArguments) -> None:
    first = [Node("name", name) for name in pipeline.groups] if given.flag(".by_group") else []
    _sort_by(pipeline, first + given.unnamed())


@verb("distinct")
def distinct(pipeline: Pipeline, given: VerbArguments) -> None:
    keeps_all = given.flag(".keep_all")
    keys = add_keys(pipeline, given.rest())
    if keys:
        keys = [name for name in pipeline.groups if name not in keys] + keys
    if keys and not keeps_all:
        keep_columns(pipeline, keys)
    pipeline.then("drop_duplicates", subset=names_literal(keys) if keys and keeps_all else None)
    pipeline.rows_changed = True


def _row_count(pipeline: Pipeline, node: Node | None) -> Code:
    """How many rows a slice takes."""
    count = pipeline.r.translate(node or Node("number", 1.0))
    if not isinstance(count.value, int) or count.value < 0:
        raise CannotPort("a slice is ported only for a whole number of rows")
    return count


@verb("slice_head", "slice_tail")
def slice_end(pipeline: Pipeline, given: VerbArguments) -> None:
    count = _row_count(pipeline, given.take("n"))
    if pipeline.groups:
        pipeline.text = pipeline.grouped(pipeline.text)
    pipeline.then(given.verb.removeprefix("slice_"), count)
    _sort_by_group(pipeline)
    pipeline.rows_changed = True


@verb("slice_max", "slice_min")
def slice_extremes(pipeline: Pipeline, given: VerbArguments) -> None:
    """By default dplyr keeps all the rows that tie with the last."""
    key = given.require("order_by")
    count = _row_count(pipeline, given.take("n"))
    if key.kind != "name" or key.value not in pipeline.columns:
        raise CannotPort(f"`{given.verb}` is ported only for a column")
    is_max = given.verb == "slice_max"
    table = pipeline.grouped(pipeline.table) if pipeline.groups else pipeline.table
    method = "min" if given.flag("with_ties", True) else "first"
    has_gaps = r_values.has_gaps(Code(f"{pipeline.text}[{literal(key.value)}]").value)
    ranks = python_call(
        f"{table}[{literal(key.value)}].rank",
        method=literal(method),
        ascending=False if is_max else None,
        na_option='"bottom"' if has_gaps else None,
    )
    pipeline.text = f"{pipeline.text}.loc[{pipeline.deferred(f'{ranks} <= {count.at(SUM)}')}]"
    sort_rows(
        pipeline, [*pipeline.groups, key.value], [*(True for _ in pipeline.groups), not is_max]
    )


@verb("top_n")
def top_rows(pipeline: Pipeline, given: VerbArguments) -> None:
    """Unlike `slice_max`, this leaves the rows in their order."""
    count = _row_count(pipeline, given.require("n"))
    key = given.take("wt", by_position=True)
    (name,) = pipeline.columns[-1:] if key is None else chosen_columns(pipeline, [key])
    table = pipeline.grouped(pipeline.table) if pipeline.groups else pipeline.table
    condition = f'{table}[{literal(name)}].rank(method="min", ascending=False) <= {count.at(SUM)}'
    pipeline.text = f"{pipeline.text}.loc[{pipeline.deferred(condition)}]"
    pipeline.rows_changed = True


def _take_rows(pipeline: Pipeline, rows: Node) -> None:
    """Take rows by their numbers from 1. Negative ones are left out; others must exist."""
    if pipeline.groups:
        raise CannotPort("rows can't be taken by number within groups")

    def as_positions(code: Code) -> Code:
        numbers = np.ravel(code.value)
        if numbers.dtype.kind != "i" or not len(numbers):
            raise CannotPort("a slice is ported only for whole numbers")
        if ((numbers < 1) | (numbers > len(pipeline.frame))).any():
            raise CannotPort("a slice is ported only for the numbers of rows that exist")
        if r_values.is_single(code.value):
            return Code(f"[{code.at(SUM)} - 1]")
        return Code(f"{code.at(SUM)} - 1")

    positions = pipeline.translate(by_row(pipeline, rows), as_positions)
    pipeline.text = f"{pipeline.text}.iloc[{pipeline.deferred(positions)}]"
    pipeline.rows_changed = True


@verb("slice")
def slice_rows(pipeline: Pipeline, given: VerbArguments) -> None:
    nodes = given.unnamed()
    rows = nodes[0] if len(nodes) == 1 else r_call("c", *nodes)
    if rows.kind == "unary" and rows.value == "-":
        left_out = r_operation(r_call("row_number"), "%in%", rows.args[0])
        _keep_rows(pipeline, [Node("unary", "!", (Node("paren", None, (left_out,)),))])
        _sort_by_group(pipeline)
    elif rows == Node("number", 1.0) or (rows.tags == (":",) and _counts_up_from_one(rows)):
        last = rows.args[-1] if rows.args else rows
        slice_end(pipeline, VerbArguments("slice_head", [Argument("n", last)]))
    else:
        _take_rows(pipeline, rows)


def _counts_up_from_one(run: Node) -> bool:
    first, last = run.args
    return first == Node("number", 1.0) and last.kind == "number" and last.value >= 1


def _sample_size(given: VerbArguments) -> Node | None:
    """The number of rows. Of a share, `sample_frac` takes the nearest, and `slice_sample` fewer."""
    if given.verb == "sample_n":
        return given.require("size")
    share = given.require("size") if given.verb == "sample_frac" else given.take("prop")
    if share is None:
        return given.take("n")
    rows = r_operation(Node("paren", None, (share,)), "*", r_call("n"))
    return r_call("round" if given.verb == "sample_frac" else "floor", rows)


@verb("sample_n", "sample_frac", "slice_sample")
def sample_rows(pipeline: Pipeline, given: VerbArguments) -> None:
    size = _sample_size(given)
    options = {"replace": Node("constant", "TRUE")} if given.flag("replace") else {}
    _take_rows(pipeline, r_call("sample", r_call("n"), size or Node("number", 1.0), **options))


def _join_keys(node: Node | None, left: list[str], right: list[str]) -> dict[str, str]:
    """For each key of the left table, its name in the right."""
    if node is None:
        return {name: name for name in left if name in right}
    keys = {}
    for name, key in arguments_of(node) if node.function in ("c", "join_by") else [("", node)]:
        if key.tags == ("==",):
            name, key = key.args[0].value, key.args[1]
        if key.kind != "string" and not (key.kind == "name" and node.function == "join_by"):
            raise CannotPort("the keys of a join are ported only where they are written out")
        keys[name or key.value] = key.value
    return keys


@verb(*_JOINS)
def join(pipeline: Pipeline, given: VerbArguments) -> None:
    other = pipeline.r.translate(given.require("y"))
    if not r_values.is_frame(other.value):
        raise CannotPort(f"a data frame is needed, not {r_values.describe(other.value)}")
    keys = _join_keys(given.take("by", by_position=True), pipeline.columns, list(other.value))
    for ours, theirs in keys.items():
        left, right = pipeline.frame[ours], other.value[theirs]
        if r_values.is_factor(left) and r_values.is_factor(right) and left.dtype != right.dtype:
            raise CannotPort(f"the key `{ours}` has other levels in the second table")
    renamed = [(theirs, literal(ours)) for ours, theirs in keys.items() if ours != theirs]
    if renamed:
        other = Code(f"{other.atom}.rename(columns={dictionary(renamed)})")
    clashes = set(pipeline.columns) & set(other.value.columns) - keys.keys()
    # Where keys repeat, pandas 2.2 may shuffle an inner join. Its left join keeps R's order.
    by_left_join = given.verb == "inner_join" and other.value.duplicated(list(keys)).any()
    pipeline.then(
        "merge",
        other,
        how=literal("left" if by_left_join else _JOINS[given.verb]),
        on=names_literal(list(keys)),
        suffixes='(".x", ".y")' if clashes else None,
        indicator=True if by_left_join else None,
    )
    if by_left_join:
        pipeline.then("query", literal("_merge == 'both'"))
        pipeline.then("drop", columns='"_merge"')
    pipeline.rows_changed = True


@verb("semi_join", "anti_join")
def filter_by_match(pipeline: Pipeline, given: VerbArguments) -> None:
    other = given.require("y")
    columns = list(pipeline.r.translate(other).value.columns)
    keys = _join_keys(given.take("by", by_position=True), pipeline.columns, columns)
    if len(keys) != 1 or set(other.names()) & set(pipeline.columns):
        raise CannotPort(f"`{given.verb}` is ported only for one key")
    ((ours, theirs),) = keys.items()
    their_keys = Node("index", "[[", (other, Node("string", theirs)), ("", ""))
    matches = Node("paren", None, (r_operation(Node("name", ours), "%in%", their_keys),))
    _keep_rows(pipeline, [matches if given.verb == "semi_join" else Node("unary", "!", (matches,))])


@rule("bind_rows")
def bind_rows(r: Translator, *dots: Code) -> Code:
    """Columns are matched by name, and those that a table lacks are missing in its rows."""
    source = next((code.node for code in dots if code.tag == ".id"), None)
    parts = [code for code in dots if code.tag != ".id"]
    if len(parts) == 1 and r_values.is_list(parts[0].value):
        tables = parts[0]
    elif source is not None and len({code.tag for code in parts} - {""}) == len(parts):
        tables = Code(dictionary((code.tag, code) for code in parts))
    elif source is not None and any(code.tag for code in parts):
        raise CannotPort("with `.id`, each table needs a name of its own")
    else:
        tables = Code(f"[{', '.join(code.text for code in parts)}]")
    return stack_tables(r, tables, source)


def stack_tables(r: Translator, tables: Code, source: Node | None = None) -> Code:
    """A list of tables, one under another. The first decides whether the result is a tibble.

    `source` names a new first column, for the name or the number of each row's table.
    """
    has_names = isinstance(tables.value, dict)
    listed = Code(f"list({tables.atom}.values())") if has_names else tables
    frames = listed.value
    if not frames or not all(map(r_values.is_frame, frames)):
        raise CannotPort("rows are bound only from data frames")
    for frame in frames:
        shared = [name for name in frame.select_dtypes("category") if name in frames[0]]
        if frame.index.dtype.kind != "i" or not frame.dtypes[shared].equals(
            frames[0].dtypes[shared]
        ):
            raise CannotPort(
                "`bind_rows` of tables with row names, or other levels, can't be ported"
            )
    pipeline = Pipeline(r, Code(f"{listed.atom}[0]"), [])
    if source is None:
        pipeline.text = f"pd.concat({listed})"
    else:
        name = literal(written_string(source, "`.id`"))
        numbered = f"{{str(number): rows for number, rows in enumerate({tables}, 1)}}"
        pipeline.text = f"pd.concat({tables if has_names else numbered}, names=[{name}])"
        pipeline.then("reset_index", level=name)
    if pipeline.keeps_row_numbers:
        raise CannotPort("`bind_rows` of tables with row names can't be ported")
    pipeline.rows_changed = True
    return pipeline.finish()


@rule("add_row")
def add_row(r: Translator, data: Node, *dots: Argument) -> Code:
    if not dots or any(not name or name.startswith(".") for name, _ in dots):
        raise CannotPort("`add_row` is ported only with values by name, at the end of the table")
    return r.translate(r_call("bind_rows", data, call("tibble", list(dots))))
