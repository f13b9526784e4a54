"""Methods that a script defines for R's generics, such as `predict.regsubsets`."""

from typing import Any

from lmfit_r.language.tree import Node
from lmfit_r.porter.code import CannotPort
from lmfit_r.porter.r_values import is_factor, is_frame, is_matrix
from lmfit_r.porter.translator import Translator

_GENERICS = frozenset(
    "print summary predict plot anova coef confint residuals fitted vcov logLik AIC".split()
)
# R's classes for each kind of fit, in the order in which it looks for a method.
_CLASSES_OF_FITS = {
    "lm": ("lm",),
    "aov": ("aov", "lm"),
    "glm": ("glm", "lm"),
    "glm_nb": ("negbin", "glm", "lm"),
    "rlm": ("rlm", "lm"),
    "lmer": ("lmerMod", "merMod"),
    "glmer": ("glmerMod", "merMod"),
    "multinom": ("multinom", "nnet"),
    "ridge regression": ("ridgelm",),
}
_CLASSES_OF_RESULTS = {"Subsets": "regsubsets", "PrincipalComponents": "prcomp", "HTest": "htest"}


def _classes(value: Any) -> tuple[str, ...]:
    if is_frame(value):
        return ("data.frame",)
    if is_matrix(value) or is_factor(value):
        return ("factor",) if is_factor(value) else ("matrix",)
    if type(value).__name__ in _CLASSES_OF_RESULTS:
        return (_CLASSES_OF_RESULTS[type(value).__name__],)
    kind = str(getattr(value, "kind", ""))
    return _CLASSES_OF_FITS.get(kind, (kind,))


def method_in_script(r: Translator, call: Node) -> str | None:
    """The name of the script's function that R would choose for this call, if there is one."""
    generic = call.function
    methods = {name for name in r.machine.survey.functions if name.startswith(f"{generic}.")}
    if generic not in _GENERICS or not methods or not call.args:
        return None
    first, *inherited = (f"{generic}.{name}" for name in _classes(r.translate(call.args[0]).value))
    if first in methods and r.has_variable(first):
        return first
    if any(name in methods and r.has_variable(name) for name in inherited):
        # Whether it is used depends on whether R has a method for the nearer class.
        raise CannotPort(f"R may take the script's own method of `{generic}` for this model")
    return None
