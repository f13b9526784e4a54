"""Python's names for R's variables, and the imports that ported code needs."""

import ast
import keyword
import re
import symtable
import sys
import textwrap
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import lmfit_r
from lmfit_r.porter.code_layout import WIDTH, indented
from lmfit_r.porter.registry import IMPORTS, MODULES

# The built-in names that ported code uses. A variable that would hide one gets an underscore.
BUILTINS = frozenset(
    """
    abs all any args bool callable dict enumerate float globals int isinstance kwargs len list max
    min next object print range reversed round sorted str zip NotImplementedError ValueError
    """.split()
)


# Our `t_test` is R's `t.test`. In R these names, with underscores, are other packages' functions,
# which give other results. `port` is no function of R's, and it may start R and write files.
_NOT_THE_SAME = re.compile(
    r"\w+_test|expand_grid|data_frame|model_(matrix|frame)|all_equal|prop_table|weighted_mean|port"
)
# Strings are matched too, so that what looks like a call within one is passed over.
_STRING_OR_CALL = re.compile(
    r'"(?:[^"\\]|\\.)*"'
    r"|'(?:[^'\\]|\\.)*'"
    r"|(?<![\w.])(?P<called>\w+)(?=\()"
)


def public_name(r_name: str) -> str | None:
    """Our name for an R function, if we have the function."""
    if _NOT_THE_SAME.fullmatch(r_name):
        return None
    name = r_name.replace(".", "_")
    for spelling in (name, f"{name}_"):
        if spelling in lmfit_r.__all__ or spelling in ("df", "dt"):
            return spelling if callable(getattr(lmfit_r, spelling)) else None
    return None


def is_public(name: str) -> bool:
    """Whether a name can be imported from lmfit_r."""
    return not name.startswith("_") and callable(getattr(lmfit_r, name, None))


def usual_spelling(r_name: str) -> str:
    """A name as a Python variable: `n.sims` is `n_sims`, and `lambda` is `lambda_`."""
    name = re.sub(r"\W", "_", unicodedata.normalize("NFKC", r_name))
    name = "".join(letter if f"x{letter}".isidentifier() else "_" for letter in name)
    if not name[:1].isalpha():
        name = f"x{name}"
    if keyword.iskeyword(name) or name in BUILTINS or name in MODULES:
        return f"{name}_"
    return name


class Identifiers:
    """Gives each R name a Python name of its own."""

    def __init__(self) -> None:
        self._spellings: dict[str, str] = {}

    def spell(self, r_name: str, is_function: bool = False) -> str:
        """The Python name. A function of the script's never hides one that we may call."""
        if r_name not in self._spellings:
            name = usual_spelling(r_name)
            if is_function and (is_public(name) or name in IMPORTS):
                name += "_"
            self._spellings[r_name] = self.unused(name)
        return self._spellings[r_name]

    def unused(self, name: str) -> str:
        """The name, with underscores added until no variable of the script's has it."""
        while name in self._spellings.values():
            name += "_"
        return name


def qualify_hidden(source: str, is_hidden: Callable[[str], bool]) -> str:
    """Write `lmfit_r.sd(x)` for `sd(x)`, where the script has a variable called `sd`."""

    def qualify(match: re.Match[str]) -> str:
        name = match["called"]
        if name and is_public(name) and is_hidden(name):
            return f"lmfit_r.{name}"
        return match[0]

    return _STRING_OR_CALL.sub(qualify, source)


def import_object(name: str) -> Any:
    """What an import would give this name, or None if ported code never imports it."""
    if name in MODULES:
        __import__(MODULES[name])
        return sys.modules[MODULES[name]]
    if is_public(name):
        return getattr(lmfit_r, name)
    if name in IMPORTS:
        return getattr(__import__(IMPORTS[name], fromlist=[name]), name)
    return None


def _global_names(table: symtable.SymbolTable) -> Iterator[str]:
    for symbol in table.get_symbols():
        if symbol.is_referenced() and symbol.is_global():
            yield symbol.get_name()
    for inner in table.get_children():
        yield from _global_names(inner)


def _prints_as_r(source: str) -> bool:
    """Whether `print` is given `digits` or the like, which only ours takes."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "print":
            if any(given.arg in ("digits", "signif_stars") for given in node.keywords):
                return True
    return False


def _import_from(module: str, names: list[str]) -> str:
    """An import, on as few lines as it takes. A lecture may need fifty of our functions."""
    line = f"from {module} import {', '.join(names)}"
    if len(line) <= WIDTH:
        return line
    rows = textwrap.wrap(f"{', '.join(names)},", WIDTH - 4)
    return "\n".join([f"from {module} import (", *indented(rows), ")"])


def import_lines(source: str, variables: Iterable[str]) -> list[str]:
    """The imports that some ported code needs, in the usual order and groups."""
    names = set(_global_names(symtable.symtable(source, "ported", "exec"))) - set(variables)
    if not _prints_as_r(source):
        names.discard("print")
    members: dict[str, list[str]] = {}
    for name in sorted(names - MODULES.keys()):
        if is_public(name):
            members.setdefault("lmfit_r", []).append(name)
        elif name in IMPORTS:
            members.setdefault(IMPORTS[name], []).append(name)
    lines = []  # Each with the module that it imports.
    for name, module in MODULES.items():
        if name in names:
            alias = "" if module == name else f" as {name}"
            lines.append((module, f"import {module}{alias}"))
    lines += [(module, _import_from(module, members[module])) for module in sorted(members)]
    standard = [line for module, line in lines if module in sys.stdlib_module_names]
    others = [line for _, line in lines if line not in standard]
    return [*standard, "", *others] if standard and others else standard + others
