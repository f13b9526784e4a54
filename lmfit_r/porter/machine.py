"""The state of a script while it is being ported: variables, output and the random stream.

Translating a statement means trying parts of it, so everything that they can change is undoable.
"""

import ast
import builtins
import io
import linecache
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from itertools import count
from pathlib import Path
from types import CodeType
from typing import TYPE_CHECKING, Any, NamedTuple

import pandas as pd

import lmfit_r
from lmfit_r.porter.code import CannotPort, Shape, literal
from lmfit_r.porter.identifiers import BUILTINS, Identifiers, import_object, qualify_hidden
from lmfit_r.porter.r_values import copied
from lmfit_r.porter.survey import Survey
from lmfit_r.probability.current_stream import current_stream
from lmfit_r.probability.stream import State

if TYPE_CHECKING:
    from lmfit_r.porter.closures import Definition
    from lmfit_r.porter.steps import Step
    from lmfit_r.porter.translator import Columns

FindData = Callable[[str, list[str]], str | None]

_SOURCE_NUMBERS = count()


@cache
def _bundled_names() -> frozenset[str]:
    return frozenset(lmfit_r.data().index)


@dataclass
class Environment:
    """The variables of the top level, or of one call of a function, under their Python names."""

    variables: dict[str, Any]  # All that are visible, since they are the globals of code run here.
    parent: "Environment | None" = None
    definition: "Definition | None" = None
    local: set[str] = field(default_factory=set)
    shapes: dict[str, Shape] = field(default_factory=dict)
    # The assignment that gave each variable its value, until that value is first read.
    unread: "dict[str, Step]" = field(default_factory=dict)
    columns: "tuple[Columns, ...]" = ()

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
        return Environment(
            variables,
            self.parent,
            self.definition,
            set(self.local),
            dict(self.shapes),
            {},
            self.columns,
        )


class Checkpoint(NamedTuple):
    """A moment to come back to."""

    stream: State
    stream_lost: str | None
    output_length: int
    journal_length: int


class FigureFile(NamedTuple):
    """A file that `png` or the like has opened, and that `dev.off` is to save."""

    saving: list[str]  # The lines that save it. There are none for `pdf(NULL)`.
    figures_before: frozenset[int]


class Machine:
    """Runs ported code, and holds all that one statement leaves for the next."""

    def __init__(self, find_data: FindData | None, tick: Callable[[], None]) -> None:
        self.find_data = find_data
        self.tick = tick  # Called between steps, to report progress and to keep the time limit.
        self.identifiers = Identifiers()
        self.survey = Survey()
        self.knows_whole_script = False
        self.changes_to_come: Counter[str] = Counter()  # By the statements not yet ported.
        self.builtins: dict[str, Any] = {name: getattr(builtins, name, None) for name in BUILTINS}
        self.builtins |= {"print": lmfit_r.print, "set_seed": self._set_seed}
        self.builtins["__import__"] = builtins.__import__  # numpy's methods import as they run.
        self.top = Environment({"__builtins__": self.builtins, "__name__": "__main__"})
        self.stack = [self.top]
        self.definitions: list[Definition] = []
        self.definition_numbers: dict[object, int] = {}
        self.output = io.StringIO()
        self.packages: list[str] = []
        self.attached: dict[str, dict[str, Step]] = {}  # The variables that each `attach` made.
        self.made_by: dict[str, Step] = {}  # What last assigned each variable of the top level.
        self.loaded: list[str] = []  # Lines that load the data sets that this statement needs.
        self.lost: dict[str, str] = {}  # Variables that a statement left has changed, and why.
        self.stream_lost: str | None = None
        self.visible = True  # Whether R would print what the last function returned.
        self.speculating = False  # Whether the code being run is one that R would not run.
        self.comparing = False
        self.doubts: dict[str, str] = {}  # What may no longer be as in R, and why.
        # The types of factors that were given contrasts, each with the variable that holds them.
        self.codings: list[tuple[pd.CategoricalDtype, str]] = []
        self.figure_file: FigureFile | None = None
        self.scratch_files: dict[Path, Path] = {}
        self.calls = 0  # How often this statement has called the script's own functions.
        self.has_other_types = False  # Whether its written Python has types unlike the porter's.
        self.can_run_again = True  # Whether its Python, as written, is safe to run a second time.
        self.may_hold_nan = False  # Whether this statement's gaps may be NaN in R, and not NA.
        self.writes_na = False  # Whether the script has typed NA, which we write as NaN.
        self._journal: list[tuple[Environment, str, Any]] = []
        self._next_words: list[int] = []
        self._source_names: list[str] = []
        self._scratch: tempfile.TemporaryDirectory[str] | None = None

    def close(self) -> None:
        """Give back what was borrowed from the process."""
        for name in self._source_names:
            linecache.cache.pop(name, None)
        if self._scratch is not None:
            self._scratch.cleanup()

    def spell(self, r_name: str) -> str:
        """The Python name of an R variable."""
        return self.identifiers.spell(r_name, r_name in self.survey.functions)

    def coding_of(self, value: Any) -> str | None:
        """The variable that holds a factor's contrasts, if it has been given any."""
        dtype = getattr(value, "dtype", None)
        if not isinstance(dtype, pd.CategoricalDtype):
            return None
        for coded, variable in self.codings:
            if dtype.categories is coded.categories and dtype.ordered == coded.ordered:
                return variable
        return None

    def holds_coding(self, value: Any) -> bool:
        """Whether a factor, or any column of a data frame, has been given contrasts."""
        if isinstance(value, pd.DataFrame):
            return any(self.coding_of(column) for _, column in value.items())
        return self.coding_of(value) is not None

    def may_change(self, r_name: str) -> bool:
        """Whether the rest of the script may change a variable of this name in place."""
        if not self.knows_whole_script or r_name.startswith("changed."):
            return True
        return self.changes_to_come[r_name] > 0

    def is_hidden(self, name: str, environment: Environment) -> bool:
        """Whether a variable of the script's hides, or will hide, a function that we import."""
        for each in environment.chain():
            survey = each.definition.survey if each.definition else self.survey
            if name in each.local or any(self.spell(x) == name for x in survey.assigned):
                return True
        return False

    def qualify(self, source: str, environment: Environment) -> str:
        """Code in which calls of our functions are safe from variables of the same names."""
        return qualify_hidden(source, lambda name: self.is_hidden(name, environment))

    def compile(self, source: str, tree: ast.Module | ast.Expression) -> CodeType:
        """Compile ported code, and keep its source where `Call:` and `data:` will look for it."""
        for node in ast.walk(tree):
            if isinstance(node, ast.Name) and node.id not in self.builtins:
                found = import_object(node.id)
                if found is not None:
                    self.builtins[node.id] = found
        name = f"<ported {next(_SOURCE_NUMBERS)}>"
        linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
        self._source_names.append(name)
        return compile(tree, name, "exec" if isinstance(tree, ast.Module) else "eval")

    def run(self, code: CodeType, environment: Environment) -> Any:
        """Run compiled code. Only the rules write it, and they paste nothing of the script's."""
        self.stack.append(environment)
        try:
            return eval(code, environment.variables)  # noqa: S307
        finally:
            self.stack.pop()

    def evaluate(self, source: str, environment: Environment) -> Any:
        """The value of one Python expression."""
        return self.run(self.compile(source, ast.parse(source, mode="eval")), environment)

    def checkpoint(self) -> Checkpoint:
        """The present moment, for `roll_back`."""
        return Checkpoint(
            current_stream().save(), self.stream_lost, self.output.tell(), len(self._journal)
        )

    def roll_back(self, checkpoint: Checkpoint) -> None:
        """Undo the draws, the output and the `<<-` since a checkpoint."""
        current_stream().restore(checkpoint.stream)
        self.stream_lost = checkpoint.stream_lost
        self.output.seek(checkpoint.output_length)
        self.output.truncate()
        while len(self._journal) > checkpoint.journal_length:
            self.share(*self._journal.pop())

    @contextmanager
    def undone(self) -> Iterator[None]:
        """A block whose draws, output and `<<-` are undone at its end."""
        checkpoint = self.checkpoint()
        try:
            yield
        finally:
            self.roll_back(checkpoint)

    @contextmanager
    def speculation(self) -> Iterator[None]:
        """A block that runs code which R would not run, only so that it can be translated."""
        before, self.speculating = self.speculating, True
        try:
            with self.undone():
                yield
        finally:
            self.speculating = before

    @contextmanager
    def comparison(self) -> Iterator[None]:
        """A block that tries one translation against another. Those within it aren't compared."""
        before, self.comparing = self.comparing, True
        try:
            with self.undone():
                yield
        finally:
            self.comparing = before

    @contextmanager
    def aside(self) -> Iterator[None]:
        """A block for a chunk that R doesn't run: nothing that it does is seen afterwards."""
        before = self.top.snapshot(set())
        lost, packages = dict(self.lost), list(self.packages)
        checkpoint = self.checkpoint()
        self.adopt({name: self.top.variables[name] for name in self.top.local})
        try:
            with lmfit_r.options():
                yield
        finally:
            current_stream().restore(checkpoint.stream)
            self.stream_lost = checkpoint.stream_lost
            self.lost, self.packages = lost, packages
            self.restore_variables(before)

    def adopt(self, variables: Mapping[str, Any]) -> None:
        """Take copies of these variables as the script's own."""
        for name, value in variables.items():
            if not name.startswith("_") and value is not import_object(name):
                shape = self.top.shapes.get(name)
                self.top.bind(name, copied(value))
                self.top.shapes[name] = shape

    def restore_variables(self, snapshot: Environment) -> None:
        """Give the top level the variables that it had at a snapshot."""
        self.top.variables.clear()
        self.top.variables.update(snapshot.variables)
        self.top.local, self.top.shapes = snapshot.local, snapshot.shapes
        self.top.unread.clear()
        del self.stack[1:]

    def begin_statement(self) -> None:
        """Forget what only the last top-level statement needed."""
        self.output.seek(0)
        self.output.truncate()
        self._journal.clear()
        self.loaded = []
        self.calls = 0
        self.has_other_types = False
        self.can_run_again = True
        if self.stream_lost:
            self._next_words = current_stream().peek(4).tolist()

    def check_stream(self) -> None:
        """Refuse a statement that has drawn from a stream which is no longer R's."""
        if self.stream_lost and not self.speculating:
            if current_stream().peek(4).tolist() != self._next_words:
                raise CannotPort(self.stream_lost)

    def _set_seed(self, seed: Any) -> None:
        self.check_stream()
        lmfit_r.set_seed(seed)
        self.stream_lost = self.doubts.get("generator")
        self._next_words = current_stream().peek(4).tolist()

    def remember(self, owner: Environment, name: str) -> None:
        """Note a variable's value before `<<-` changes it."""
        if owner.parent is not None:  # A function's own variable outlives the statement.
            self.can_run_again = False
        self._journal.append((owner, name, copied(owner.variables.get(name))))

    def share(self, owner: Environment, name: str, value: Any) -> None:
        """Give a variable a value, in its environment and in every call that can see it."""
        owner.bind(name, value)
        for running in self.stack:
            for environment in running.chain():
                if environment.owner(name) is owner:
                    environment.variables[name] = value
                elif environment.parent is None and owner.parent is None:
                    environment.bind(name, value)  # It is a snapshot of the top level.

    def data_source(self, r_name: str, package: str | None = None) -> str | None:
        """The Python that loads one of R's data sets, if it can be had."""
        packages = [package] if package else self.packages[::-1]
        is_bundled = r_name in _bundled_names()
        may_be_hidden = not set(packages) <= {"datasets", "MASS", "lme4"}
        if self.find_data and (may_be_hidden or not is_bundled):
            found = self.find_data(r_name, packages)
            if found:
                return found
        return f"data({literal(r_name)})" if is_bundled else None

    def load_data(self, r_name: str) -> bool:
        """Load a data set that the script uses without `data()`. Says whether there is one."""
        source = self.data_source(r_name)
        if source is None:
            return False
        source = self.qualify(source, self.top)
        name = self.spell(r_name)
        self.share(self.top, name, self.evaluate(source, self.top))
        self.loaded.append(f"{name} = {source}")
        return True

    def scratch_file(self, path: str) -> Path:
        """Where a file that the script writes is put while porting, so that none is touched."""
        if self._scratch is None:
            self._scratch = tempfile.TemporaryDirectory()
        unused = Path(self._scratch.name) / str(len(self.scratch_files))
        if self.speculating:
            return unused
        return self.scratch_files.setdefault(Path(path).resolve(), unused)
