"""The version, and the refusal of a pickle that another version made."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self, SupportsIndex

from lmfit_r.base.errors import LmfitError

VERSION = "0.3.0"


def pickle_refusal(version: str) -> LmfitError:
    """The error for a pickle from another version."""
    return LmfitError(
        f"this pickle is from lmfit_r {version}, but a pickle is for the same version only, and "
        f"this is lmfit_r {VERSION}; fit the model again"
    )


def check_version(version: str) -> None:
    """Refuse a pickle from another version. Pickles call it by name, so it must stay here."""
    if version != VERSION:
        raise pickle_refusal(version)


class _VersionCheck:
    """Unpickling this calls `check_version` with the version that pickled it."""

    def __reduce__(self) -> tuple[Any, ...]:
        return check_version, (VERSION,)


def rebuild(checked: None, build: Callable[..., object], arguments: tuple[Any, ...]) -> object:
    """The object for pickle to fill. Pickles call it by name, so it must stay here.

    Pickle reads the arguments in order. So the version is checked before any class is looked up,
    and it doesn't matter if that class has since been renamed.
    """
    if arguments and isinstance(arguments[0], type) and issubclass(arguments[0], RefusedEarly):
        return object.__new__(arguments[0])
    return build(*arguments)


def with_version_check(build: Callable[..., object], arguments: tuple[Any, ...]) -> tuple[Any, ...]:
    """Pickle's recipe for `build(*arguments)`, with the version checked first."""
    return rebuild, (_VersionCheck(), build, arguments)


@dataclass
class _CheckedState:
    """The state of an object whose pickle has a version check. Up to 0.2.0, results had none."""

    state: Any


class Versioned:
    """An object whose pickle only the same version of lmfit_r will load."""

    def __reduce_ex__(self, protocol: SupportsIndex) -> str | tuple[Any, ...]:
        recipe = super().__reduce_ex__(protocol)
        assert isinstance(recipe, tuple)
        build, arguments, *contents = recipe
        if contents and contents[0] is not None:
            contents[0] = _CheckedState(contents[0])
        return *with_version_check(build, arguments), *contents

    def __setstate__(self, saved: Any) -> None:
        if not isinstance(saved, _CheckedState):
            raise pickle_refusal("0.2.0 or earlier")
        if hasattr(super(), "__setstate__"):
            super().__setstate__(saved.state)  # type: ignore[misc]
        else:
            vars(self).update(saved.state)


class RefusedEarly(Versioned):
    """A result whose pickle from 0.2.0 holds parts that have since been renamed.

    Pickle would fail on those parts before `__setstate__` could say why. But it begins by making
    an object with no arguments, which only such a pickle does.
    """

    def __new__(cls, *arguments: Any, **keywords: Any) -> Self:
        if not arguments and not keywords:
            raise pickle_refusal("0.2.0 or earlier")
        return super().__new__(cls)
