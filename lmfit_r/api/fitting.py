"""Where a pickled fit from 0.1.0 looks for its class."""

from typing import NoReturn

from lmfit_r.base.version import pickle_refusal


def __getattr__(name: str) -> NoReturn:
    if name in ("Lm", "Aov", "Glm"):
        raise pickle_refusal("0.1.0")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
