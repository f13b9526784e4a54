"""What to say about a name that a formula can't find."""

from collections.abc import Iterable

from lmfit_r.base.errors import listed, suggestion
from lmfit_r.language.deparse import quoted_name
from lmfit_r.language.scope import Scope

_NAME_SPELLINGS = {
    "True": "TRUE",
    "False": "FALSE",
    "None": "NA",
    "nan": "NA",
    "inf": "Inf",
    "Sum": "sum",
    "Helmert": "helmert",
    "Poly": "poly",
    "Treatment": "treatment",
    "pi": "pi",
}
_FUNCTION_SPELLINGS = {
    "ln": "log(x)",
    "power": "I(x^2)",
    "pow": "I(x^2)",
    "square": "I(x^2)",
    "where": "ifelse(test, yes, no)",
    "maximum": "pmax(x, y)",
    "minimum": "pmin(x, y)",
    "std": "sd(x)",
    "isnan": "is.na(x)",
    "isna": "is.na(x)",
    "ceil": "ceiling(x)",
    "center": "scale(x, scale = FALSE)",
    "standardize": "scale(x)",
    "cr": "ns(x, df)",
    "Q": "backticks around the name",
    "Treatment": 'relevel(factor(g), ref = "b")',
    "Sum": "C(g, sum)",
    "Helmert": "C(g, helmert)",
}
_ADDITIVE = "additive models, which pygam and statsmodels fit. For a spline here, write `ns(x, 4)`"
_SURVIVAL = "survival models, which the lifelines package fits"
_ABSORBED = "absorbed fixed effects, which pyfixest fits. For a term here, write `factor(id)`"
# Functions of the formulas of models that we leave to other packages.
_OF_OTHER_MODELS = {
    **dict.fromkeys(("s", "te", "ti", "t2", "lo"), _ADDITIVE),
    **dict.fromkeys(("Surv", "strata", "frailty"), _SURVIVAL),
    **dict.fromkeys(("fe", "absorb"), _ABSORBED),
}
_PYTHON_MODULES = ("np", "numpy", "math", "pd")


def unknown_name(name: str, scope: Scope) -> str:
    """The message for a variable that is nowhere."""
    owner, _, rest = name.partition(".")
    spelling = _NAME_SPELLINGS.get(rest if owner in _PYTHON_MODULES else name)
    if spelling:
        return f"R writes `{name}` as `{spelling}`"
    if rest and rest in getattr(scope.outside.get(owner), "columns", ()):
        return f"R writes `{name}` as `{owner}${rest}`"
    if name in scope.outside and name not in scope.columns() and not callable(scope.outside[name]):
        return f"`{name}` is a {type(scope.outside[name]).__name__}, not a vector of values"
    if scope.data is None:
        nearest = suggestion(name, scope.outside)
        return f"no variable `{name}` was found, and no `data` was given{nearest}"
    return _unknown_column(name, scope.columns())


def _unknown_column(name: str, columns: list[str]) -> str:
    """The message for a name that the data lack, with the usual mistakes in reading a file."""
    if len(columns) == 1 and any(mark in columns[0] for mark in ";,\t|"):
        return f"no column `{name}`: the data have one column, {columns[0]!r}; check `sep=`"
    for column in columns:
        if column.strip() == name:
            return f"no column `{name}`, but there is {column!r}; strip the spaces from the names"
    for column in columns:
        if column.startswith(name) and quoted_name(column) != column:
            return f"no column `{name}`; write a name such as {quoted_name(column)} in backticks"
    advice = suggestion(name, columns) or f" among {listed(columns, most=12)}"
    return f"no column `{name}`{advice}"


def unknown_function(name: str, known: Iterable[str]) -> str:
    """The message for a function that formulas don't have."""
    owner, _, rest = name.rpartition(".")
    bare = rest if owner in _PYTHON_MODULES else name
    for candidate in (bare, bare.replace("_", "."), bare.replace("arc", "a")):
        if candidate != name and candidate in known:
            return f"R writes `{name}()` as `{candidate}()`"
    purpose = _OF_OTHER_MODELS.get(name.rpartition("::")[2])
    if purpose:
        return f"`{name}()` is for {purpose}"
    if bare in _FUNCTION_SPELLINGS:
        return f"for `{name}()`, R writes {_FUNCTION_SPELLINGS[bare]}"
    nearest = suggestion(name, known) or "."
    return f'no function `{name}`{nearest} Your own function comes in by `env={{"{name}": ...}}`'
