"""The `control` argument of a fitting function, as `glm_control` and its kin make it."""

from collections.abc import Iterator, Mapping
from typing import Any

from lmfit_r.core.echo import WrittenCall, literal_words
from lmfit_r.language.tree import Node, call


class Control(WrittenCall, Mapping[str, Any]):
    """The settings that were given, as a dict that prints as R's call."""

    def __init__(self, function: str, **settings: Any) -> None:
        self.function = function
        self._settings = {name: value for name, value in settings.items() if value is not None}

    def __getitem__(self, name: str) -> Any:
        return self._settings[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._settings)

    def __len__(self) -> int:
        return len(self._settings)

    @property
    def words(self) -> Node:
        arguments = [
            (name.replace("_", "."), literal_words(value) or Node("verbatim", f"<{name}>"))
            for name, value in self.items()
        ]
        return call(self.function, arguments)
