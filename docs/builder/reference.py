"""The reference: a page for each family of functions, made from the docstrings."""

import inspect
import re
import textwrap
from pathlib import Path
from typing import Any

import lmfit_r
from builder import docstrings

# Each page's title, and the modules or folders whose functions it holds. The longest match wins.
FAMILIES = {
    "Fitting a model": ("models", "core.families"),
    "Reading a fit": ("generics", "verbs"),
    "Choosing a model": ("verbs.selection", "verbs.criteria", "verbs.nested_tests"),
    "Checking a fit": ("verbs.diagnostics",),
    "Robust errors": ("verbs.robust", "verbs.coeftest", "verbs.delta_method"),
    "Marginal means and effects": ("verbs.marginal", "verbs.effects", "verbs.tukey"),
    "Resampling": ("verbs.resampling",),
    "Reports": ("verbs.reports", "verbs.equations", "verbs.explanations", "classical.baseline"),
    "Classical tests": ("classical",),
    "Data and summaries": ("describe",),
    "Distributions": ("describe.distributions",),
    "Random numbers": ("describe.random_",),
    "Plots of data": ("graphics",),
    "Plots of fits": ("verbs.plots",),
    "Porting and options": ("",),
}
_ABOUT_CLASSES = """# Results and errors

`from lmfit_r import *` brings the errors. Import the other classes by name, if you need them for a
type annotation. A field can be abbreviated, or looked up by R's name: `fit["fitted.values"]`.
"""


def _family(function: Any) -> str:
    module = inspect.unwrap(function).__module__.removeprefix("lmfit_r.")
    matches = {
        title: len(prefix)
        for title, prefixes in FAMILIES.items()
        for prefix in prefixes
        if module.startswith(prefix)
    }
    return max(matches, key=matches.__getitem__)


def _file_stem(title: str) -> str:
    return title.lower().replace(" ", "-")


def _usage(function: Any) -> str:
    """The call with its defaults, and without the annotations."""
    parameters = docstrings.parameters(function)
    if docstrings.overloads(function):
        return f"{function.__name__}({parameters[0].name}, ...)"
    bare = [parameter.replace(annotation=parameter.empty) for parameter in parameters]
    usage = re.sub(
        r"<function (\w+) at \w+>", r"\1", f"{function.__name__}{inspect.Signature(bare)}"
    )
    return textwrap.fill(usage, 80, subsequent_indent="    ")


def _function_entry(function: Any, names: list[str]) -> str:
    parts = docstrings.sections(function)
    description = parts[""]
    if function.__name__ in vars(lmfit_r.Fit):
        description += "\n\nIt is also a method of a fit."
    arguments = [f"- `{name}`: {text}" for name, text in docstrings.arguments(function).items()]
    paragraphs = [
        f"(function-{_target(names[0])})=\n## {', '.join(names)}",
        f"```python\n{_usage(function)}\n```",
        description,
        "\n".join(arguments),
        f"**Returns:** {' '.join(parts['Returns'].split())}",
        f"```pycon\n{parts['Example']}\n```",
    ]
    return "\n\n".join(paragraphs)


def _target(name: str) -> str:
    """A link's target. Targets ignore case, but `Anova` and `anova` are two functions."""
    return name if name.islower() else f"{name.lower()}-capitalised"


def _class_entry(result_class: type) -> str:
    summary = str(inspect.getdoc(result_class)).split("\n\n")[0]
    paragraphs = [f"## {result_class.__name__}", summary]
    fields = getattr(result_class, "_fields", ())
    if fields:
        paragraphs.append("Fields: " + ", ".join(f"`{field}`" for field in fields))
    return "\n\n".join(paragraphs)


def write_reference(folder: Path) -> None:
    """Write the pages into a folder, and add a list of the functions to its index."""
    families: dict[str, dict[Any, list[str]]] = {title: {} for title in FAMILIES}
    classes = []
    for thing, names in docstrings.public_objects().items():
        if docstrings.is_function(thing):
            families[_family(thing)][thing] = names
        else:
            classes.append(thing)

    pages = {}
    index = [(folder / "index.md").read_text(encoding="utf-8")]
    for title, functions in families.items():
        entries = [_function_entry(function, names) for function, names in functions.items()]
        pages[_file_stem(title)] = [f"# {title}", *entries]
        links = [f"[{names[0]}](#function-{_target(names[0])})" for names in functions.values()]
        index.append(f"**{title}:** {', '.join(links)}")
    pages["results"] = [_ABOUT_CLASSES, *map(_class_entry, classes)]
    contents = "\n".join(["```{toctree}", ":hidden:", *pages, "```"])
    pages["index"] = [*index, contents]

    for stem, paragraphs in pages.items():
        (folder / f"{stem}.md").write_text("\n\n".join(paragraphs) + "\n", encoding="utf-8")
