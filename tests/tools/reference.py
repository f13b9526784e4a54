"""Write docs/reference.md from the docstrings.

cd tests && python -m tools.reference
"""

import inspect
import re
import textwrap
import typing
from pathlib import Path

import lmfit_r

PAGE = Path(__file__).parents[2] / "docs" / "reference.md"
PARTS = {
    "models": "Models",
    "generics": "Generic functions",
    "verbs": "What is done to a fit",
    "classical": "Classical tests",
    "describe": "Data, summaries, distributions and random numbers",
    "graphics": "Plots",
}
OTHERS = "Families and options"
_INTRODUCTION = """# Reference

Every public name, generated from the docstrings, which `help(name)` also shows. The examples
assume `from lmfit_r import *`, with numpy as `np` and pandas as `pd`.
"""


def public_names():
    """Every name that can be imported from the package, whether or not `import *` brings it."""
    return [
        name
        for name, thing in vars(lmfit_r).items()
        if callable(thing) and not name.startswith("_")
    ]


def public():
    """Each public object, with all its names."""
    found = {}
    for name in sorted(public_names(), key=lambda name: (name.lower(), name)):
        found.setdefault(getattr(lmfit_r, name), []).append(name)
    return {
        own: sorted(names, key=lambda name, own=own: name != own.__name__)
        for own, names in found.items()
    }


def is_function(thing):
    return not inspect.isclass(thing) or thing is lmfit_r.options


def _variants(function):
    """The overloads of a generic that passes its arguments on to a method."""
    return "keywords" in inspect.signature(function).parameters and typing.get_overloads(function)


def parameters(function):
    """Those of a function; of a generic, those of all its overloads."""
    found = {}
    for variant in _variants(function) or [function]:
        for name, parameter in inspect.signature(variant).parameters.items():
            found.setdefault(name, parameter)
    return list(found.values())


def sections(thing):
    """The opening text of a docstring under "", and each section under its name."""
    parts = re.split(r"(?m)^(Args|Returns|Example):\n", inspect.getdoc(thing) + "\n")
    texts = [textwrap.dedent(text).strip() for text in parts[::2]]
    return dict(zip(["", *parts[1::2]], texts))


def arguments(thing):
    """The text on each argument. Several may share one entry: `x, y: ...`."""
    entries = re.findall(r"(?m)^([*\w, ]+): (.*(?:\n +.*)*)", sections(thing).get("Args", ""))
    return {names: " ".join(text.split()) for names, text in entries}


def _call(function):
    if _variants(function):
        return f"{function.__name__}({parameters(function)[0].name}, ...)"
    bare = [own.replace(annotation=own.empty) for own in parameters(function)]
    text = f"{function.__name__}{inspect.Signature(bare)}"
    return re.sub(r"<function (\w+) at \w+>", r"\1", text)


def _function_entry(function, names):
    parts = sections(function)
    mark = " Also a method of a fit." * (function.__name__ in vars(lmfit_r.Fit))
    lines = [f"### {', '.join(names)}", "", f"`{_call(function)}`", "", parts[""] + mark, ""]
    lines += [f"- `{name}`: {text}" for name, text in arguments(function).items()]
    lines += ["", f"**Returns:** {' '.join(parts.get('Returns', '').split())}"]
    return [*lines, "", "```pycon", parts.get("Example", ""), "```", ""]


def _class_row(kind):
    summary = " ".join(inspect.getdoc(kind).split("\n\n")[0].split()).replace("|", "\\|")
    fields = " ".join(f"`{field}`" for field in getattr(kind, "_fields", ()))
    return f"| `{kind.__name__}` | {summary} | {fields} |"


def reference():
    """The text of the page."""
    groups = {title: {} for title in (*PARTS.values(), OTHERS)}
    for thing, names in public().items():
        if is_function(thing):
            groups[PARTS.get(thing.__module__.split(".")[1], OTHERS)][thing] = names
    lines = [_INTRODUCTION, "| for | functions |", "|---|---|"]
    for title, group in groups.items():
        links = (f"[{own[0]}](#{'-'.join(own).lower()})" for own in group.values())
        lines.append(f"| {title} | {' '.join(links)} |")
    for title, group in groups.items():
        lines += ["", f"## {title}", ""]
        lines += [line for own in group.items() for line in _function_entry(*own)]
    lines += ["## Classes", ""]
    lines += ["`import *` brings only the errors. Import the others by name.", ""]
    lines += ['A field can be abbreviated, or looked up by R\'s name: `fit["fitted.values"]`.', ""]
    lines += ["| class | is | fields |", "|---|---|---|"]
    lines += [_class_row(thing) for thing in public() if not is_function(thing)]
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
