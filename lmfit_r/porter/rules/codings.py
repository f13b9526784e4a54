"""`contrasts(f) <- coding`. A pandas factor can't carry its coding, so each model is given it.

While porting, the factor gets an Index of levels of its own. pandas passes that very object on to
copies and subsets, and makes a new one for new levels, just as R keeps and drops the attribute.
"""

from collections.abc import Collection, Mapping
from typing import Any

import pandas as pd

from lmfit_r.describe.package_data import had_contrasts
from lmfit_r.language.tree import Node
from lmfit_r.porter.code import CannotPort, Code, dictionary
from lmfit_r.porter.r_values import are_names, is_factor, is_matrix
from lmfit_r.porter.registry import Argument, replacement_rule, rule
from lmfit_r.porter.rules.assignment import store
from lmfit_r.porter.rules.conversions import refuse
from lmfit_r.porter.survey import is_operation
from lmfit_r.porter.translator import Translator


def _may_have_stored_contrasts(r: Translator) -> bool:
    """Whether any of the script's tables came from R with contrasts on a factor."""
    tables = (x for x in r.machine.top.variables.values() if type(x) is pd.DataFrame)
    return any(had_contrasts(dtype) for table in tables for dtype in table.dtypes)


def _coding_of(r: Translator, value: Any) -> str | None:
    """The variable that holds a factor's coding. One that only R's file had is refused."""
    variable = r.machine.coding_of(value)
    if variable is None and had_contrasts(getattr(value, "dtype", None)):
        raise CannotPort(
            "R's data set has contrasts on a factor, which pandas can't hold; "
            "set them in the script, with `contrasts<-`"
        )
    return variable


@replacement_rule("contrasts")
def set_contrasts(r: Translator, target: Node, value: Code) -> list[str]:
    factor = r.translate(target)
    if not is_factor(factor.value) or not (target.kind == "name" or is_operation(target, "$")):
        raise refuse("`contrasts<-`", factor)
    count = len(factor.value.dtype.categories)
    if callable(value.value) and value.text.startswith("contr_"):
        value = Code(f"{value}({count})")
    is_whole = is_matrix(value.value) and value.value.shape == (count, count - 1)
    if r.step.repeats or not (is_whole or isinstance(value.value, str)):
        raise CannotPort("`contrasts<-` can be ported only for a whole coding, at the top level")
    r_name = target.value if target.kind == "name" else target.args[-1].value
    variable = r.machine.spell(f"{r_name}.contrasts")
    if variable in r.environment.local:  # Another factor may still have the earlier coding.
        variable = r.machine.spell(f"{r_name}.contrasts.{len(r.machine.codings) + 1}")
    r.translation.assigned[variable] = None
    dtype = pd.CategoricalDtype(factor.value.dtype.categories.copy(), factor.value.dtype.ordered)
    r.machine.codings.append((dtype, variable))

    def mark(values: Any) -> Any:
        marked = pd.Categorical.from_codes(pd.Categorical(values).codes, dtype=dtype)
        return (
            pd.Series(marked, values.index, name=values.name)
            if isinstance(values, pd.Series)
            else marked
        )

    r.machine.builtins["_mark_coded"] = mark
    line = f"{variable} = {value}"
    r.translation.stand_ins[line] = "\n".join(
        [line, *store(r, target, Code(f"_mark_coded({factor})"))]
    )
    return [line]


@rule("contrasts")
def get_contrasts(r: Translator, x: Code, *dots: Argument) -> Code:
    variable = _coding_of(r, x.value)
    if variable is None:
        return r.public_call("contrasts", [Argument("", Node("verbatim", x.text)), *dots])
    coding = Code(variable)
    if dots or not is_matrix(coding.value):
        raise CannotPort("this form of `contrasts` can't be ported")
    columns = f"{coding}.columns" if are_names(getattr(coding.value, "columns", None)) else None
    return Code(f"matrix({coding}, len({coding}), dimnames=[levels({x}), {columns}])")


def _may_have_lost_coding(r: Translator, value: Any) -> bool:
    """Whether this may be a coded factor that R carried through a function, and pandas did not."""
    if "contrasts" not in r.machine.doubts or not is_factor(value):
        return False
    return any(value.dtype.categories.equals(coded.categories) for coded, _ in r.machine.codings)


def codings_argument(
    r: Translator,
    formulas: list[Node],
    data: Code | None,
    parameters: Mapping[str, Any],
    given: Collection[str],
) -> list[tuple[str, str]]:
    """The argument that gives a model the codings of its factors, if any has one."""
    is_model = {"formula", "contrasts_arg", "model"} & parameters.keys() or "changes" in parameters
    if not is_model or not {"data", "changes"} & parameters.keys():
        return []
    if not r.machine.codings and not _may_have_stored_contrasts(r):
        return []
    columns = dict(data.value.items()) if data else {}
    names = {name for node in formulas for name in node.names()}
    if not formulas or "." in names:
        names |= columns.keys()
    codings = {}
    for name in sorted(names):
        within = r.column(name) if name not in columns else None
        value = within.value if within else r.environment.variables.get(r.machine.spell(name))
        variable = _coding_of(r, columns.get(name, value))
        if variable is not None:
            codings[name] = variable
        elif _may_have_lost_coding(r, columns.get(name, value)):
            raise CannotPort(r.machine.doubts["contrasts"])
        elif (
            isinstance(value, pd.DataFrame)
            and name not in columns
            and r.machine.holds_coding(value)
        ):
            raise CannotPort(f"`{name}` has a factor with its own contrasts; give it as `data`")
    if not codings:
        return []
    parameter = next((x for x in ("contrasts", "contrasts_arg") if x in parameters), None)
    is_within_call = any(
        part.kind == "call" and codings.keys() & set(part.names())
        for node in formulas
        for part in node.walk()
    )
    if parameter is None or parameter in given or not formulas or is_within_call:
        raise CannotPort(
            f"the model can't be given the contrasts that were set on `{min(codings)}`"
        )
    return [(parameter, dictionary(codings.items()))]
