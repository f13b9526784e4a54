"""The state of a script while it is being ported: variables, output and the random stream.

To translate a statement, the porter runs parts of it on trial. So the machine can undo all that
a trial may change: random draws, printed output, and assignments by `<<-`.
"""

import ast
import builtins
import io
import linecache
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from itertools import count
from pathlib import Path
from types import CodeType
from typing import TYPE_CHECKING, Any, NamedTuple

import pandas as pd

import lmfit_r
from lmfit_r.porter.code import CannotPort, literal
from lmfit_r.porter.environment import Environment
from lmfit_r.porter.identifiers import BUILTINS, Identifiers, import_object, qualify_hidden
from lmfit_r.porter.r_values import copied
from lmfit_r.porter.survey import Survey
from lmfit_r.probability.current_stream import current_stream
from lmfit_r.probability.stream import State

if TYPE_CHECKING:
    from lmfit_r.porter.closures import Definition
    from lmfit_r.porter.steps import Step

# Gives the Python that loads a data set, from its name and the packages in which to look.
FindData = Callable[[str, list[str]], str | None]

_SOURCE_NUMBERS = count()


@cache
def _bundled_names() -> frozenset[str]:
    return frozenset(lmfit_r.data().index)


def stream_position() -> list[int]:
    """The next few words of the random stream. If they are unchanged, nothing has been drawn."""
    return current_stream().peek(4).tolist()


class Checkpoint(NamedTuple):
    """The state of the random stream, the output and the `<<-` at a moment to come back to."""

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

        # What is known from reading the script.
        self.identifiers = Identifiers()
        self.survey = Survey()
        self.knows_whole_script = False  # It is False for cells that come one at a time.
        # For each variable, how many of the statements not yet ported change it in place.
        self.changes_to_come: Counter[str] = Counter()

        # The script's variables and functions.
        self.builtins: dict[str, Any] = {name: getattr(builtins, name, None) for name in BUILTINS}
        self.builtins |= {"print": lmfit_r.print, "set_seed": self._set_seed}
        self.builtins["__import__"] = builtins.__import__  # numpy's methods import as they run.
        self.top = Environment({"__builtins__": self.builtins, "__name__": "__main__"})
        self.stack = [self.top]  # The environments in which code is running, the innermost last.
        self.definitions: list[Definition] = []  # The functions written within expressions.
        self.definition_numbers: dict[object, int] = {}  # The position of each in that list.
        self.made_by: dict[str, Step] = {}  # What last assigned each variable of the top level.

        # The rest of what R's session would hold.
        self.packages: list[str] = []
        self.attached: dict[str, dict[str, Step]] = {}  # The variables that each `attach` made.
        self.visible = True  # Whether R would print what the last function returned.
        # The types of factors that were given contrasts, each with the variable that holds them.
        self.codings: list[tuple[pd.CategoricalDtype, str]] = []
        self.figure_file: FigureFile | None = None
        self.scratch_files: dict[Path, Path] = {}  # Where each file that it writes is put instead.
        self.writes_na = False  # Whether the script has typed NA, which we write as NaN.

        # What may no longer be as in R. Each string is the reason to leave code that needs it.
        self.lost: dict[str, str] = {}  # The variables that a statement left would have changed.
        self.stream_lost: str | None = None  # Why the random stream is no longer R's.
        self.doubts: dict[str, str] = {}  # Anything else, by topic, such as "contrasts".

        # The top-level statement that is being ported.
        self.output = io.StringIO()
        self.loaded: list[str] = []  # Lines that load the data sets that it needs.
        self.calls = 0  # How often it has called the script's own functions.
        self.has_other_types = False  # Whether its written Python has types unlike the porter's.
        self.prints_by_type = False  # Whether it prints in a way that suits only some types.
        self.can_run_again = True  # Whether its Python, as written, is safe to run a second time.
        self.may_hold_nan = False  # Whether its gaps may be NaN in R, and not NA.
        # Each new column that it has filled in part, with its table's environment and variable.
        self.started_columns: list[tuple[Environment, str, str]] = []
        self.speculating = False  # Whether the code being run is one that R would not run.
        self.comparing = False  # Whether two translations are being tried side by side.
        # The owner, name and earlier value of each variable that `<<-` has changed.
        self._journal: list[tuple[Environment, str, Any]] = []
        self._position_of_lost_stream: list[int] = []

        self._source_names: list[str] = []  # What `compile` has put in Python's cache of lines.
        self._scratch: tempfile.TemporaryDirectory[str] | None = None

    def close(self) -> None:
        """Remove the cached source of the ported code, and the scratch files."""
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
        # `rewriting` makes variables such as `changed.levels`, only to change them.
        if not self.knows_whole_script or r_name.startswith("changed."):
            return True
        return self.changes_to_come[r_name] > 0

    def is_hidden(self, name: str, environment: Environment) -> bool:
        """Whether a variable of the script's hides, or will hide, a function that we import."""
        for scope in environment.chain():
            survey = scope.definition.survey if scope.definition else self.survey
            if name in scope.local or name in map(self.spell, survey.assigned):
                return True
        return False

    def qualify(self, source: str, environment: Environment) -> str:
        """Code in which calls of our functions are safe from variables of the same names."""
        return qualify_hidden(source, lambda name: self.is_hidden(name, environment))

    def compile(self, source: str, tree: ast.Module | ast.Expression) -> CodeType:
        """Compile ported code, and keep its source where `Call:` and `data:` will look for it."""
        self._import_names(tree)
        name = f"<ported {next(_SOURCE_NUMBERS)}>"
        linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
        self._source_names.append(name)
        return compile(tree, name, "exec" if isinstance(tree, ast.Module) else "eval")

    def _import_names(self, tree: ast.AST) -> None:
        """Supply the modules and functions that the code uses, as the file's imports will."""
        for node in ast.walk(tree):
            if isinstance(node, ast.Name) and node.id not in self.builtins:
                imported = import_object(node.id)
                if imported is not None:
                    self.builtins[node.id] = imported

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
        was_speculating = self.speculating
        self.speculating = True
        try:
            with self.undone():
                yield
        finally:
            self.speculating = was_speculating

    @contextmanager
    def comparison(self) -> Iterator[None]:
        """A block that tries one translation against another. Those within it aren't compared."""
        was_comparing = self.comparing
        self.comparing = True
        try:
            with self.undone():
                yield
        finally:
            self.comparing = was_comparing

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
        self.started_columns = []
        self.calls = 0
        self.has_other_types = False
        self.prints_by_type = False
        self.can_run_again = True
        if self.stream_lost:
            self._position_of_lost_stream = stream_position()

    def check_started_columns(self) -> None:
        """Refuse a statement that hasn't filled a new column. R repeats its first values there."""
        for environment, variable, name in self.started_columns:
            table = environment.variables.get(variable)
            if not isinstance(table, pd.DataFrame) or name not in table:
                continue
            is_known = table[name].notna().to_numpy()
            if not is_known[is_known.argmax() :].all():
                raise CannotPort(f"R would recycle the values down `{name}`; set it to NA first")

    def check_stream(self) -> None:
        """Refuse a statement that has drawn from a stream which is no longer R's."""
        if self.stream_lost and not self.speculating:
            if stream_position() != self._position_of_lost_stream:
                raise CannotPort(self.stream_lost)

    def _set_seed(self, seed: Any) -> None:
        """A new seed makes the stream R's again, unless the script chose another generator."""
        self.check_stream()
        lmfit_r.set_seed(seed)
        self.stream_lost = self.doubts.get("generator")
        self._position_of_lost_stream = stream_position()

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
        # Another attached package may have a data set of the same name as one that we bundle.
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
