"""Calls that Python writes as statements, or not at all: `library`, `data`, `attach`, `stop`..."""

import re
from collections.abc import Callable
from pathlib import Path

from lmfit_r.language.deparse import deparse
from lmfit_r.language.tree import Node
from lmfit_r.porter.code import CannotPort, Code, dictionary, literal, python_call
from lmfit_r.porter.r_values import counts_from_one, is_frame, is_mutable, length
from lmfit_r.porter.registry import Argument, arguments_of, rule
from lmfit_r.porter.rules.conversions import condition, refuse, without_labels
from lmfit_r.porter.survey import r_call
from lmfit_r.porter.translator import Translator

_OPTIONS = {
    "digits": "digits", "width": "width", "scipen": "scipen", "max.print": "max_print",
    "show.signif.stars": "show_signif_stars", "contrasts": "contrasts",
}  # fmt: skip
# R's other options that change what a script prints or computes. The rest can be passed over.
_WEIGHTY_OPTIONS = (
    "OutDec", "na.action", "stringsAsFactors", "show.coef", "str", "digits.", "ts.", "encoding",
    "matprod", "expressions", "emmeans",
)  # fmt: skip
_FOLDER_OF_SCRIPT = re.compile(
    r"dirname\((rstudioapi::)?get(ActiveDocument|SourceEditor)Context\(\)\$path\)|getwd\(\)"
)

Command = Callable[[Translator, list[Argument]], list[str] | None]


def _word(node: Node) -> str:
    if node.kind not in ("name", "string"):
        raise CannotPort("its argument must be written as a name or a string")
    return node.value


def _attach_package(r: Translator, arguments: list[Argument]) -> list[str]:
    if not arguments or any(name.startswith("char") or name == "help" for name, _ in arguments):
        raise CannotPort("this form of `library` can't be ported")
    package = _word(arguments[0].node)
    if package not in r.packages and not r.machine.speculating:
        r.packages.append(package)
    return []


def _attach_packages(r: Translator, arguments: list[Argument]) -> list[str]:
    """pacman's `p_load`, which would also install those that are missing."""
    if any(name.startswith("char") for name, _ in arguments):
        raise CannotPort("`p_load` can be ported only if the packages are written out")
    for argument in arguments:
        if not argument.name:
            _attach_package(r, [argument])
    return []


def _load_data(r: Translator, arguments: list[Argument]) -> list[str]:
    package = next((_word(node) for name, node in arguments if name.startswith("pack")), None)
    if any(name and not name.startswith("pack") for name, _ in arguments):
        raise CannotPort("this form of `data` can't be ported")
    if r.environment.parent is not None:
        raise CannotPort("`data` within a function can't be ported")
    lines = []
    for r_name in [_word(node) for name, node in arguments if not name]:
        source = r.machine.data_source(r_name, package)
        if source is None:
            raise CannotPort(f"the data set `{r_name}` can't be found")
        r.machine.survey.assigned.add(r_name)
        r.translation.assigned[r.machine.spell(r_name)] = None
        lines.append(f"{r.machine.spell(r_name)} = {source}")
    return lines


def _attach(r: Translator, arguments: list[Argument]) -> list[str]:
    """Each column that the script mentions becomes a variable, unless a variable hides it."""
    machine = r.machine
    frame = r.translate(arguments[0].node)
    if (
        not (is_frame(frame.value) or isinstance(frame.value, dict))
        or arguments[0].node.kind != "name"
        or r.environment.parent
    ):
        raise refuse("`attach`", frame)
    attached = {name: step for names in machine.attached.values() for name, step in names.items()}
    lines = []
    made = {}
    for column in map(str, frame.value.keys()):
        name = machine.spell(column)
        is_wanted = column in machine.survey.mentioned or not machine.knows_whole_script
        is_variable = name in machine.lost or name in r.environment.local
        if is_variable and not (name in attached and machine.made_by.get(name) is attached[name]):
            is_wanted = False
        if not is_wanted:
            continue
        values = Code(f"{frame}[{literal(column)}]", named=False)
        if is_frame(frame.value) and not counts_from_one(frame.value.index):
            values = without_labels(values)
        may_change = machine.may_change(column) or machine.may_change(arguments[0].node.value)
        if may_change and is_mutable(values.value):
            values = Code(f"{values}.copy()")
        lines.append(f"{name} = {values}")
        made[name] = r.step
        r.translation.assigned[name] = None
        machine.survey.assigned.add(column)
    machine.attached[f"{deparse(arguments[0].node)} {len(machine.attached)}"] = made
    return lines


def _detach(r: Translator, arguments: list[Argument]) -> list[str]:
    """Python keeps the variables, but the porter forgets them, as R does."""
    machine = r.machine
    wanted = str(arguments[0].node.value) if arguments else ""
    if wanted.startswith("package") or (arguments and arguments[0].node.kind == "chain"):
        return []
    keys = [key for key in machine.attached if not wanted or key.rpartition(" ")[0] == wanted]
    if keys and not machine.speculating:
        for name, step in machine.attached.pop(keys[-1]).items():
            if machine.made_by.get(name) is step:
                machine.top.unbind(name)
    return []


def _remove(r: Translator, arguments: list[Argument]) -> list[str]:
    environment = r.environment
    if [deparse(node) for _, node in arguments] in (["ls()"], ["ls(all = TRUE)"]):
        if environment.parent is None and not r.machine.speculating:
            for name in list(environment.local):
                environment.unbind(name)
            r.machine.lost.clear()
        return []
    if any(name for name, _ in arguments) or environment.parent is not None:
        raise CannotPort("this form of `rm` can't be ported")
    names = [r.machine.spell(_word(node)) for _, node in arguments]
    if not r.machine.speculating:
        for name in names:
            environment.unbind(name)
            r.machine.lost.pop(name, None)
    return []  # Python has no need to forget them.


def _message(r: Translator, arguments: list[Argument]) -> str:
    parts = [node for name, node in arguments if not name]
    if len(parts) == 1 and parts[0].kind == "string":
        return literal(parts[0].value)
    return r.translate(r_call("paste0", *parts, collapse=Node("string", ""))).text


def _stop(r: Translator, arguments: list[Argument]) -> list[str]:
    return [f"raise ValueError({_message(r, arguments)})"]


def _warn(r: Translator, arguments: list[Argument]) -> list[str]:
    return [f"print({_message(r, arguments)}, file=sys.stderr)"]


def _stop_if_not(r: Translator, arguments: list[Argument]) -> list[str]:
    lines = []
    for _, node in arguments:
        test = r.translate(r_call("isTRUE", node) if node.function == "all.equal" else node)
        if length(test.value) != 1:
            test = r.translate(r_call("all", Node("verbatim", test.text)))
        lines.append(f"assert {condition(test)}")
    return lines


def _set_folder(r: Translator, arguments: list[Argument]) -> list[str]:
    """Ported code runs in its own folder, so it needs no `setwd` that only goes there."""
    folder = arguments[0].node if arguments else Node("empty")
    if folder.kind == "string":
        is_script_folder = Path(folder.value).expanduser().resolve() == Path.cwd()
    else:
        is_script_folder = bool(_FOLDER_OF_SCRIPT.fullmatch(deparse(folder)))
    if not is_script_folder:
        raise CannotPort(
            "ported code reads its files from the script's folder; "
            "put them there, take this line out, and port again"
        )
    return []


def _nothing(r: Translator, arguments: list[Argument]) -> list[str]:
    return []


COMMANDS: dict[str, Command] = {
    "library": _attach_package,
    "require": _attach_package,
    "p_load": _attach_packages,
    "data": _load_data,
    "attach": _attach,
    "detach": _detach,
    "rm": _remove,
    "remove": _remove,
    "setwd": _set_folder,
    "stop": _stop,
    "warning": _warn,
    "message": _warn,
    "stopifnot": _stop_if_not,
    "install.packages": _nothing,
    "flush.console": _nothing,
    "Sys.sleep": _nothing,
}


def command_lines(r: Translator, node: Node) -> list[str] | None:
    """The lines for a call that is a statement in Python, or None if it is an expression."""
    if node.function == "invisible" and len(node.args) == 1:
        node = node.args[0]
    if node.function not in COMMANDS:
        return None
    name = r.machine.spell(node.function)
    if node.function in r.machine.survey.functions and (
        r.environment.owner(name) or name in r.machine.lost
    ):
        return None
    return COMMANDS[node.function](r, arguments_of(node))


@rule("options")
def options(r: Translator, *dots: Argument) -> Code:
    if len(dots) == 1 and not dots[0].name and dots[0].node.kind == "name":
        saved = r.translate(dots[0].node)
        if not isinstance(saved.value, dict) or not saved.value.keys() <= set(_OPTIONS.values()):
            raise refuse("`options`", saved)
        return Code(f"options(**{saved})", visible=False, is_statement=True)
    settings = {}
    for name, node in dots:
        is_default = name == "stringsAsFactors" and node.value in ("FALSE", "F")
        if name in _OPTIONS:
            settings[_OPTIONS[name]] = r.argument(node)
        elif not name or (name.startswith(_WEIGHTY_OPTIONS) and not is_default):
            raise CannotPort(f"the option `{name or deparse(node)}` can't be ported")
    if not settings:
        return Code("None", visible=False, as_lines=("{} = dict()",))
    setting = python_call("options", **settings)
    # R gives back the values that the options had, so that they can be restored.
    before = dictionary((name, f"options().{name}") for name in settings)
    return Code(setting, visible=False, is_statement=True, as_lines=(f"{{}} = {before}", setting))


@rule("interactive")
def is_interactive(r: Translator) -> Code:
    """A script is compared with R's run of it in batch."""
    return Code("False")


@rule("require", "requireNamespace")
def require(r: Translator, package: Node, *dots: Argument) -> Code:
    """The script is taken to run where its packages are installed."""
    if r.function == "requireNamespace":
        return Code("True", visible=False)
    _attach_package(r, [Argument("", package), *dots])
    return Code("True", visible=False)
