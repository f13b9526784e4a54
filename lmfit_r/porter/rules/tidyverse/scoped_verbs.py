"""dplyr's older verbs, such as `summarise_at`, which are ported as `across`."""

from lmfit_r.language.tree import Node, call
from lmfit_r.porter.code import CannotPort
from lmfit_r.porter.registry import Argument
from lmfit_r.porter.rules.tidyverse.column_verbs import mutate, select
from lmfit_r.porter.rules.tidyverse.pipeline import Pipeline, VerbArguments, verb
from lmfit_r.porter.rules.tidyverse.summaries import summarise
from lmfit_r.porter.survey import r_call

_VERBS = {"mutate": mutate, "summarise": summarise, "summarize": summarise}


def _columns(scope: str, given: VerbArguments) -> Node:
    if scope == "all":
        return r_call("everything")
    if scope == "if":
        return r_call("where", given.require(".predicate"))
    chosen = given.require(".vars")
    return r_call("c", *chosen.args) if chosen.function == "vars" else chosen


@verb(*(f"{name}_{scope}" for name in _VERBS for scope in ("all", "if", "at")))
def scoped(pipeline: Pipeline, given: VerbArguments) -> None:
    name, _, scope = given.verb.partition("_")
    columns = _columns(scope, given)
    function = given.require(".funs")
    if function.function in ("list", "funs"):
        raise CannotPort(f"`{given.verb}` is ported only for one function; use `across`")
    across = Argument("", call("across", [("", columns), ("", function), *given.rest()]))
    _VERBS[name](pipeline, VerbArguments(name, [across]))


@verb("select_if")
def select_if(pipeline: Pipeline, given: VerbArguments) -> None:
    select(pipeline, VerbArguments("select", [Argument("", _columns("if", given))]))
