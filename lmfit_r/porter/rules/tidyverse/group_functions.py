"""`do` and `group_modify`, which make a table from each group's rows: a model's, as a rule."""

from lmfit_r.language.tree import Node
from lmfit_r.porter import r_values
from lmfit_r.porter.code import CannotPort
from lmfit_r.porter.rules.tidyverse.mapping import as_function
from lmfit_r.porter.rules.tidyverse.pipeline import Pipeline, VerbArguments, names_literal, verb
from lmfit_r.porter.survey import is_formula


def _function_of_group(pipeline: Pipeline, given: VerbArguments) -> Node:
    if given.verb == "group_modify":
        function = given.require(".f")
    else:
        function = Node("unary", "~", (given.require("expression"),))
    if function.kind != "unary" or ".y" in function.names():
        raise CannotPort(f"`{given.verb}` is ported only for a formula of the group's rows")
    if set(pipeline.groups) & set(function.names()):
        raise CannotPort(f"`{given.verb}` can't be ported if it reads a group's key")
    formulas = filter(is_formula, function.args[0].walk())
    if given.verb == "do" and any("." in formula.names() for formula in formulas):
        raise CannotPort("within `do`, a formula's dot would also stand for the group's key")
    return as_function(function, "group")


@verb("do", "group_modify")
def modify_groups(pipeline: Pipeline, given: VerbArguments) -> None:
    if not pipeline.groups:
        raise CannotPort(f"`{given.verb}` is ported only for a table with groups")
    function = _function_of_group(pipeline, given)
    made = function.args[-1]
    # Under `do` the rows also have the keys, which would be in any result that copies columns.
    if given.verb == "do" and made.function not in ("tidy", "glance", "data.frame", "tibble"):
        raise CannotPort("`do` is ported only for `tidy`, `glance`, `data.frame` and `tibble`")
    pipeline.text = pipeline.grouped(pipeline.text)
    pipeline.then("apply", pipeline.r.function_of(function.tags, made), include_groups=False)
    result = pipeline.frame
    if not r_values.is_frame(result) or result.index.nlevels <= len(pipeline.groups):
        raise CannotPort(f"`{given.verb}` must be given a data frame for each group")
    pipeline.then("reset_index", level=names_literal(pipeline.groups))
    pipeline.then("reset_index", drop=True)
