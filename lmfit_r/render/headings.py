"""The lines that R puts above its tables."""

from collections.abc import Sequence

from lmfit_r.base.arrays import Array
from lmfit_r.base.numbers import format_number, format_numbers
from lmfit_r.base.options import settings
from lmfit_r.inference.generalized import GeneralizedModel
from lmfit_r.inference.model import Model
from lmfit_r.language.deparse import deparse, deparse_lines


def formula_line(model: Model) -> str:
    """The formula on one line."""
    return deparse(model.design.terms.formula)


def formula_lines(model: Model, before: str = "") -> list[str]:
    """The formula, broken into lines as R breaks it."""
    first, *rest = deparse_lines(model.design.terms.formula)
    return [before + first, *rest]


def response(model: Model) -> list[str]:
    """The response. R repeats the word on every line of a long one."""
    node = model.design.terms.variables[model.response_label]
    lines = [node.value] if node.kind == "name" else deparse_lines(node)
    return [f"Response: {line}" for line in lines]


def variance(model: Model) -> list[str]:
    """Above the analysis of variance of one fit."""
    return ["Analysis of Variance Table", "", *response(model)]


def deviance(model: GeneralizedModel) -> list[str]:
    """Above the analysis of deviance of one fit."""
    family = f"Model: {model.family.family}, link: {model.family.link}"
    node = model.design.terms.variables[model.response_label]
    name = f"Response: {node.value if node.kind == 'name' else model.response_label}"
    order = "Terms added sequentially (first to last)"
    return ["Analysis of Deviance Table", "", family, "", name, "", order, "", ""]


def comparison(models: Sequence[Model]) -> list[str]:
    """Above a comparison of fits."""
    what = "Deviance" if isinstance(models[0], GeneralizedModel) else "Variance"
    lines = [f"Analysis of {what} Table", ""]
    for number, model in enumerate(models, 1):
        lines += formula_lines(model, f"Model {number:{len(str(len(models)))}}: ")
    return lines


def single_terms(model: Model, what: str, scale: float) -> list[str]:
    """Above `drop1` and `add1`."""
    scaled = ["", f"scale:  {format_number(scale, settings().digits)} ", ""] if scale > 0 else []
    return [f"Single term {what}", "", "Model:", *formula_lines(model), *scaled]


def percentages(probabilities: Array) -> list[str]:
    """The column names of a table of intervals."""
    cells = format_numbers((100 * probabilities).tolist(), 3, scipen=100)
    return [f"{cell.strip()} %" for cell in cells]


def combination(row: Array, names: Sequence[str]) -> str:
    """The left side of a hypothesis, with the uneven spacing of the car package."""
    left = ""
    for multiplier, name in zip(row.tolist(), names):
        if multiplier:
            sign = " - " if multiplier < 0 else " + " if multiplier == 1 else "  + "
            size = "" if abs(multiplier) == 1 else f"{format_number(abs(multiplier))} "
            left += f"{sign}{size}{name}"
    return left.lstrip(" +")


def hypotheses(model: Model, matrix: Array, right: Array, supplied: bool) -> list[str]:
    """Above a test of linear hypotheses."""
    equations = [
        f"{combination(row, model.kept_names)} = {'- ' * (own < 0)}{format_number(abs(own))}"
        for row, own in zip(matrix, right.tolist())
    ]
    models = ["Model 1: restricted model", *formula_lines(model, "Model 2: "), ""]
    note = ["Note: Coefficient covariance matrix supplied.", ""] * supplied
    return ["", "Linear hypothesis test:", *equations, "", *models, *note]
