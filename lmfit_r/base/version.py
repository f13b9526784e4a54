"""The version, and what is said of a pickle from another."""

import sys
from collections.abc import Sequence

from lmfit_r.base.errors import LmfitError

VERSION = "0.3.0"
_ADVICE = (
    f"a pickle is for the same version only, and this is lmfit_r {VERSION}; fit the model again"
)


def restore(version: str, kind: type) -> object:
    """An empty object for pickle to fill, if this version made the pickle."""
    if version != VERSION:
        raise LmfitError(f"this pickle is from lmfit_r {version}, but {_ADVICE}")
    return object.__new__(kind)


class _OtherVersion(LmfitError, ModuleNotFoundError):
    """A pickle names a module that only another version has."""


class _MissingModules:
    """The last of the importers: pickle asks for a module before any of our code can object."""

    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None = None, target: object = None) -> None:
        if name.startswith(
            ("lmfit_r.api", "lmfit_r.formula", "lmfit_r.inference", "lmfit_r.results.")
        ):
            raise _OtherVersion(f"no module {name}: if you are loading a pickle, {_ADVICE}")


sys.meta_path.append(_MissingModules())
