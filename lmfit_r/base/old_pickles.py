"""A clear refusal for the pickles of releases up to 0.2.0.

A pickle of today checks its version before it names anything else (see `version.py`). An older one
begins by asking for a class or function that may since have been renamed, and would fail with a
message about a missing module. So each such name is made to answer with the true cause.
"""

import sys
from collections.abc import Callable
from types import ModuleType
from typing import NoReturn

from lmfit_r.base.version import pickle_refusal

# The first name that is gone in the pickle of each kind of result, by release and by module.
_FORMER_NAMES: dict[str, dict[str, tuple[str, ...]]] = {
    "0.1.0": {"api.fitting": ("Lm", "Aov", "Glm")},
    "0.2.0": {
        "base.version": ("restore",),
        "classical.variances": ("LeveneTable",),
        "describe.contrasts": ("_listing",),
        "describe.groups": ("ByLevel",),
        "graphics.pages": ("Parameters",),
        "listings.coefficients": ("anova_listing", "coeftest_listing"),
        "results.arrays": ("_restored",),
        "results.draws": ("OneFloat", "OneInt", "RowNumber", "RowNumbers"),
        "results.numbers": ("NamedNumber", "NamedCount"),
        "solve.families": ("Family",),
        "solve.matrix": ("ModelMatrix",),
        "values.matching": ("_Mark",),
        "verbs.diagnostics.outlier_test": ("_listing",),
        "verbs.equations.writing": ("Equation",),
        "verbs.resampling.intervals": ("BootIntervals",),
        "verbs.selection.best_subsets": ("SubsetsSummary",),
    },
}


def refuse_former_names() -> None:
    """Make the former names refuse. Call it once the package's modules have been imported.

    A module that is gone gets an empty stand-in, since pickle imports it before it asks for a name.
    """
    for version, modules in _FORMER_NAMES.items():
        for path, names in modules.items():
            full_path = f"lmfit_r.{path}"
            module = sys.modules.setdefault(full_path, ModuleType(full_path))
            vars(module)["__getattr__"] = _missing_attribute(full_path, names, version)


def _missing_attribute(
    module: str, former_names: tuple[str, ...], version: str
) -> Callable[[str], NoReturn]:
    """The `__getattr__` of a module, which Python calls for a name that the module lacks."""

    def refuse(name: str) -> NoReturn:
        if name in former_names:
            raise pickle_refusal(version)
        raise AttributeError(f"module {module!r} has no attribute {name!r}")

    return refuse
