"""R's environments: the variables that code can see, at the top level or in a function."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple

from lmfit_r.porter.code import Shape
from lmfit_r.porter.r_values import copied

if TYPE_CHECKING:
    from lmfit_r.porter.closures import Definition
    from lmfit_r.porter.steps import Step


class Columns(NamedTuple):
    """A table whose columns are variables for the time being, as within `with`."""

    table: str  # The Python that gives the table.
    names: frozenset[str]
    written: str  # What the table is called in the code that is written.


@dataclass
class Environment:
    """The variables of the top level, or of one call of a function, under their Python names."""

    variables: dict[str, Any]  # All that are visible, since they are the globals of code run here.
    parent: "Environment | None" = None  # Where the function was defined. The top level has none.
    definition: "Definition | None" = None  # The function that was called.
    local: set[str] = field(default_factory=set)  # Which of the variables are its own.
    shapes: dict[str, Shape] = field(default_factory=dict)
    # The assignment that gave each variable its value, until that value is first read.
    unread: "dict[str, Step]" = field(default_factory=dict)
    columns: tuple[Columns, ...] = ()  # The tables of any `with` around the function.

    def chain(self) -> Iterator["Environment"]:
        """This environment and those around it, from the inside out."""
        environment: Environment | None = self
        while environment is not None:
            yield environment
            environment = environment.parent

    def owner(self, name: str) -> "Environment | None":
        """The environment whose variable a name means here."""
        for environment in self.chain():
            if name in environment.local:
                return environment
        return None

    def bind(self, name: str, value: Any) -> None:
        """Give a variable of this environment a value."""
        self.variables[name] = value
        self.local.add(name)
        self.shapes.pop(name, None)
        self.unread.pop(name, None)

    def unbind(self, name: str) -> None:
        """Forget a variable."""
        self.variables.pop(name, None)
        self.local.discard(name)
        self.unread.pop(name, None)

    def snapshot(self, changing: set[str]) -> "Environment":
        """A copy in which to try code that may change these variables in place."""
        variables = dict(self.variables)
        for name in changing & variables.keys():
            variables[name] = copied(variables[name])
        return replace(
            self, variables=variables, local=set(self.local), shapes=dict(self.shapes), unread={}
        )
