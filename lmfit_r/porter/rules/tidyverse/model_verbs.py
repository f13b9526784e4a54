"""modelr's verbs, which add a model's predictions or residuals to a table."""

from lmfit_r.language.parse import parse_formula
from lmfit_r.language.tree import Node
from lmfit_r.porter.code import CannotPort
from lmfit_r.porter.rules.tidyverse.pipeline import Pipeline, VerbArguments, verb
from lmfit_r.porter.survey import r_call, r_operation
from lmfit_r.porter.translator import Translator


def _response(r: Translator, model: Node) -> Node:
    """The left side of a model's formula."""
    if r.step.repeats:
        raise CannotPort("the response may change from one model to the next; name it in the code")
    return parse_formula(r.translate(r_call("formula", model)).value).args[0]


@verb("add_predictions", "add_residuals")
def add_from_model(pipeline: Pipeline, given: VerbArguments) -> None:
    model = given.require("model")
    if model.kind != "name" or model.value in pipeline.columns:
        raise CannotPort(f"`{given.verb}` is ported only for a model that has a name of its own")
    table = Node("verbatim", pipeline.table)
    if given.verb == "add_predictions":
        scale = given.take("type")
        name = given.text("var", "pred")
        values = r_call("predict", model, table, **({} if scale is None else {"type": scale}))
    else:
        name = given.text("var", "resid")
        values = r_operation(_response(pipeline.r, model), "-", r_call("predict", model, table))
    pipeline.assign(name, pipeline.translate(values, pipeline.column_values))
