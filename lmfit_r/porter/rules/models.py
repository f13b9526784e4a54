"""Where a model's function needs more than its signature tells."""

import numpy as np
import pandas as pd

from lmfit_r.language.tree import Node
from lmfit_r.porter.code import CannotPort, Code, dictionary, python_call
from lmfit_r.porter.r_values import (
    QUANTITIES,
    has_gaps,
    is_frame,
    is_single,
    is_vector,
    mode,
)
from lmfit_r.porter.registry import Argument, match_arguments, rule
from lmfit_r.porter.rules.applying import as_function
from lmfit_r.porter.rules.conversions import as_in_r, as_single, like
from lmfit_r.porter.rules.formulas import has_plain_logit
from lmfit_r.porter.rules.vectors import verbatim
from lmfit_r.porter.survey import is_operation, r_call, r_operation, split_last
from lmfit_r.porter.translator import Translator
from lmfit_r.verbs.selection.subset_results import Subsets

_OTHER_NAMES = {
    "studres": "rstudent",
    "stdres": "rstandard",
    "plot.default": "plot",
    "fixed.effects": "fixef",
    "random.effects": "ranef",
    "dwt": "durbinWatsonTest",
    "Manova": "Anova",
    "marginSums": "margin.table",
}
# For these kinds of fit, MASS drops and adds terms as `drop1`, `add1` and `step` do. It refits the
# shape of a negative binomial model each time, which they don't, and so may choose other terms.
_STEPPED_ALIKE = ("lm", "aov", "glm", "polr")
# Our fits take the settings that these functions collect as a dict.
_CONTROLS = ("glm.control", "nls.control")
_DEPARSED_WIDTH = 60


@rule(*_OTHER_NAMES)
def by_another_name(r: Translator, *dots: Argument) -> Code:
    return r.call(_OTHER_NAMES[r.function], dots)


@rule("boot")
def bootstrap(r: Translator, *dots: Argument) -> Code:
    """Our `boot` gives its statistic positions that count from 0, and R's from 1."""
    matched = match_arguments(dots, ["data", "statistic", "R", "sim", "stype", "strata"])
    given = {parameter: argument.node for parameter, argument in zip(matched, dots) if parameter}
    if "statistic" not in given or given.get("sim") == Node("string", "parametric"):
        return r.public_call("boot", dots)
    extra = tuple(x for parameter, x in zip(matched, dots) if parameter is None)
    statistic = as_function(r, given["statistic"], ["d", "rows", "unused"], extra)
    call = statistic.args[-1]
    at = 1 if call.kind == "apply" else 0
    from_one = r_operation(r_call("as.vector", call.args[at + 1]), "+", Node("number", 1.0))
    args = (*call.args[: at + 1], from_one, *call.args[at + 3 :])
    body = Node(call.kind, call.value, args, call.tags[: at + 2] + call.tags[at + 3 :])
    wrapped = r.function_of(statistic.tags[:2], body, "statistic")
    arguments = [
        verbatim(wrapped, x.name) if parameter == "statistic" else x
        for parameter, x in zip(matched, dots)
        if parameter
    ]
    return r.public_call("boot", arguments)


def _owner_of_first_argument(r: Translator, node: Node) -> Code | None:
    """The `fit` of `fit$call[[2]]`, which is how scripts get at the formula of `regsubsets`."""
    if node.kind != "index" or node.value != "[[" or node.args[1:] != (Node("number", 2.0),):
        return None
    if not is_operation(node.args[0], "$"):
        return None
    owner, _, part = split_last(node.args[0])
    return r.translate(owner) if part.value == "call" else None


@rule("as.formula", "formula")
def as_formula(r: Translator, object: Node) -> Code:
    search = _owner_of_first_argument(r, object)
    if search is not None and isinstance(search.value, Subsets) and search.value.formula:
        return Code(f"{search.atom}.formula")
    code = r.translate(object)
    return code if isinstance(code.value, str) else Code(f"formula({code})")


@rule("reformulate")
def reformulate(r: Translator, termlabels: Code, response: Code | None = None) -> Code:
    terms = f'paste({termlabels.listed}, collapse=" + ")'
    return Code(f'paste("~", {terms})' if response is None else f'paste({response}, "~", {terms})')


def _kind_of_fit(r: Translator, arguments: tuple[Argument, ...]) -> str | None:
    """The kind of model that a call's first argument is."""
    return getattr(r.translate(arguments[0].node).value, "kind", None) if arguments else None


@rule("stepAIC")
def stepwise(r: Translator, *dots: Argument) -> Code:
    """MASS's search takes the same steps as `step`, and for most models prints them alike."""
    kind = _kind_of_fit(r, dots)
    is_quiet = any(name == "trace" and node.value in ("FALSE", "F", 0.0) for name, node in dots)
    if kind not in (*_STEPPED_ALIKE, "glm_nb") and not is_quiet:
        raise CannotPort("`stepAIC` prints this model's steps otherwise; give `trace = FALSE`")
    return r.public_call("stepAIC", dots)


@rule("dropterm", "addterm")
def single_terms(r: Translator, *dots: Argument) -> Code:
    """The numbers are those of `drop1` and `add1`, which head the p-values in other words."""
    function = r.function
    if _kind_of_fit(r, dots) not in _STEPPED_ALIKE:
        raise CannotPort(f"`{function}` can't be ported for this kind of model")
    return r.public_call("drop1" if function == "dropterm" else "add1", dots)


@rule(*_CONTROLS)
def control(r: Translator, *dots: Argument) -> Code:
    if not all(name for name, _ in dots):
        raise CannotPort(f"`{r.function}` can be ported only if its arguments are named")
    return Code(dictionary((name, r.argument(node)) for name, node in dots))


@rule("lmList")
def fits_by_group(r: Translator, *dots: Argument) -> Code:
    """We follow nlme, which counts aliased columns in the pooled degrees of freedom."""
    code = r.public_call("lmList", dots)
    if {"lme4", "lmerTest"} & set(r.packages) and has_gaps(code.value.coefficients):
        raise CannotPort("lme4 pools groups with missing coefficients otherwise than nlme and we")
    return code


@rule("vif")
def variance_inflation(r: Translator, mod: Code, type: Node | None = None) -> Code:
    """The package faraway also takes a table of predictors."""
    if type not in (None, Node("string", "terms")):
        raise CannotPort('`vif` is ported only with `type = "terms"`')
    if not isinstance(mod.value, pd.DataFrame):
        return Code(f"vif({mod})")
    return Code(f"diag(solve(cor({mod})))")


@rule("logit")
def log_odds(r: Translator, p: Code) -> Code:
    """The packages' versions agree only inside (0, 1). Beyond it, car's rescales its values."""
    values = np.asarray(p.value)
    is_inside = not r.step.repeats and np.all((values > 0) & (values < 1))
    if not is_inside and not has_plain_logit(r):
        raise CannotPort("`logit` may adjust values outside (0, 1); use `qlogis`")
    return r.public_call("qlogis", [verbatim(as_in_r(p))])


@rule("deparse")
def deparse_formula(r: Translator, expr: Code) -> Code:
    if not isinstance(expr.value, str) or not r.machine.survey.gives_formula(expr.node):
        raise CannotPort("`deparse` can be ported only for a formula")
    text = Code(f"str(formula({expr}))" if type(expr.value) is str else f"str({expr})")
    if len(text.value) > _DEPARSED_WIDTH or r.step.repeats:
        raise CannotPort("R breaks a long formula into several strings")
    return text


@rule("all.vars")
def all_variables(r: Translator, expr: Code) -> Code:
    if not isinstance(expr.value, str) or not r.machine.survey.gives_formula(expr.node):
        raise CannotPort("`all.vars` can be ported only for a formula")
    return Code(f"np.array(all_vars({expr}))", as_list=f"all_vars({expr})")


@rule("model.response")
def response_of_frame(r: Translator, data: Code) -> Code:
    """The first column of a model frame, if the response takes only one."""
    if not r.machine.survey.is_made_by(data.node, "model.frame") or not is_frame(data.value):
        raise CannotPort("`model.response` is ported only for what `model.frame` gives")
    column = Code(f"{data.atom}.iloc[:, 0]")
    if mode(column.value) not in QUANTITIES or not str(column.value.name).isidentifier():
        raise CannotPort("`model.response` is ported only for one numeric variable")
    return Code(f"Vector({column})", named=True)


@rule("Confint")
def estimates_with_limits(r: Translator, object: Code, level: Code | None = None) -> Code:
    if getattr(object.value, "kind", None) not in ("lm", "glm"):
        raise CannotPort("`Confint` is ported only for `lm` and `glm`; use `confint`")
    limits = python_call("confint", object, level=level)
    return Code(f'cbind({{"Estimate": coef({object})}}, {limits})')


@rule("bcPower")
def box_cox_power(r: Translator, U: Code, lambda_: Code) -> Code:
    if is_vector(lambda_.value) and len(lambda_.value) == 1:  # Such as the power of a fit.
        lambda_ = as_single(lambda_)
    if not is_vector(U.value) or not is_single(lambda_.value) or np.any(U.value <= 0):
        raise CannotPort("`bcPower` is ported only for one power of a positive vector")
    return like(U, f"scipy.special.boxcox({U}, {lambda_})")


@rule("ngrps")
def group_counts(r: Translator, object: Code) -> Code:
    counts = f"{{name: len(effects) for name, effects in ranef({object}).items()}}"
    return Code(f"Vector({counts})", named=True)


@rule("ncvTest")
def variance_test(r: Translator, *dots: Argument) -> Code:
    """Ours finds its variables in the fit's own data, so it needn't be given those again."""
    others = [each for each in dots if each.name != "data"]
    for name, node in dots:
        if name == "data" and others:
            fitted_data = getattr(r.translate(others[0].node).value, "data", None)
            given = r.translate(node).value
            if not is_frame(given) or not given.equals(fitted_data):
                raise CannotPort("`ncvTest` can be ported only with the fit's own data")
    return r.public_call("ncvTest", others)
