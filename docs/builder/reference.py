"""The reference: a page for each family of functions, made from the docstrings."""

import functools
import inspect
import re
import textwrap
from pathlib import Path
from typing import Any

import lmfit_r
from builder import docstrings
from builder.families import FAMILIES, Family, family_of

_ABOUT_METHODS = """# Methods of tables

Call these on a result, as in `summary(fit).to_docx("fit.docx")` or
`tbl_summary(d, by="arm").add_p()`. [Reports](../reports.md) shows them in use.
"""
# Under each heading, a class that has the methods, and their names.
_METHODS = {
    "Any printed result": (lmfit_r.HTest, ["to_docx", "to_html", "to_latex", "to_markdown"]),
    "Any table for a report": (lmfit_r.ModelSummary, ["modify_header", "to_frame"]),
    "A table from `tbl_summary`": (lmfit_r.SummaryTable, ["add_p", "add_overall", "add_n"]),
    "A table from `tbl_regression`": (lmfit_r.RegressionTable, ["add_global_p", "add_n"]),
}
_ABOUT_RESULTS = """# Results

These are the classes of what the functions return. You need their names only for type annotations:
import them as in `from lmfit_r import Lm`. A *field* is an attribute, such as `fit.residuals`. You
can shorten its name, or look it up by R's name, as in `fit["fitted.values"]`.
"""
_ABOUT_ERRORS = """# Errors and warnings

`from lmfit_r import *` brings these, so that you can catch them with `except`, or silence a warning
with Python's `warnings` module.
"""


def label_of(name: str) -> str:
    """A link's target. Targets ignore case, but `Anova` and `anova` are two functions."""
    if not docstrings.is_function(getattr(lmfit_r, name)):
        return f"class-{name.lower()}"
    if name.islower():
        return f"function-{name}"
    return f"function-{name.lower()}-capitalised"


@functools.cache
def _labels_by_code() -> dict[str, str]:
    """The label for each start of a piece of code that surely means one of our public names."""
    public = docstrings.public_objects()
    functions = filter(docstrings.is_function, public)
    arguments = {item.name for function in functions for item in docstrings.parameters(function)}
    labels = {}
    for names in public.values():
        for name in names:
            labels[f"{name}("] = label_of(names[0])
            # Without a bracket, `data` and `weights` are more often arguments than functions.
            if name not in arguments:
                labels[name] = label_of(names[0])
    return labels


def label_for_code(code: str) -> str | None:
    """The label of the entry that explains some code in a sentence: a name, or a call."""
    name, bracket, _ = code.partition("(")
    return _labels_by_code().get(name + bracket)


def _usage(name: str, parameters: list[inspect.Parameter]) -> str:
    """The call with its defaults, and without the annotations."""
    bare = [parameter.replace(annotation=parameter.empty) for parameter in parameters]
    usage = re.sub(r"<function (\w+) at \w+>", r"\1", f"{name}{inspect.Signature(bare)}")
    return textwrap.fill(usage, 80, subsequent_indent="    ")


def _function_usage(function: Any) -> str:
    parameters = docstrings.parameters(function)
    if docstrings.overloads(function):
        return f"{function.__name__}({parameters[0].name}, ...)"
    return _usage(function.__name__, parameters)


def _function_entry(function: Any, names: list[str]) -> str:
    parts = docstrings.sections(function)
    description = parts[""]
    if function.__name__ in vars(lmfit_r.Fit):
        description += f"\n\nYou can also write it as a method: `fit.{function.__name__}()`."
    arguments = [f"- `{name}`: {text}" for name, text in docstrings.arguments(function).items()]
    paragraphs = [
        f"({label_of(names[0])})=\n## {', '.join(names)}",
        f"```python\n{_function_usage(function)}\n```",
        description,
        "\n".join(arguments),
        f"**Returns:** {' '.join(parts['Returns'].split())}",
        f"```pycon\n{parts['Example']}\n```",
    ]
    return "\n\n".join(paragraphs)


def _link(name: str) -> str:
    return f"[{name}](#{label_of(name)})"


def _family_page(family: Family, functions: dict[Any, list[str]]) -> list[str]:
    """The page opens with a line for each function, for a reader who doesn't know the name."""
    overview = ["| function | what it is for |", "|---|---|"]
    for function, names in functions.items():
        first_line = str(inspect.getdoc(function)).split("\n")[0]
        purpose = first_line.replace("|", r"\|")
        overview.append(f"| {_link(names[0])} | {purpose} |")
    entries = [_function_entry(function, names) for function, names in functions.items()]
    return [f"# {family.title}", family.introduction, "\n".join(overview), *entries]


def _methods_page() -> list[str]:
    paragraphs = [_ABOUT_METHODS]
    for heading, (result_class, names) in _METHODS.items():
        paragraphs.append(f"## {heading}")
        for name in names:
            method = getattr(result_class, name)
            after_self = list(inspect.signature(method).parameters.values())[1:]
            usage = _usage(f"result.{name}", after_self)
            paragraphs += [f"### {name}", f"```python\n{usage}\n```", str(inspect.getdoc(method))]
    return paragraphs


def _class_entry(result_class: type) -> str:
    name = result_class.__name__
    summary = str(inspect.getdoc(result_class)).split("\n\n")[0]
    paragraphs = [f"({label_of(name)})=\n## {name}", summary]
    fields = getattr(result_class, "_fields", ())
    if fields:
        paragraphs.append("Fields: " + ", ".join(f"`.{field}`" for field in fields))
    return "\n\n".join(paragraphs)


def write_reference(folder: Path) -> None:
    """Write the pages into a folder, and add a list of the functions to its index."""
    families: dict[Family, dict[Any, list[str]]] = {family: {} for family in FAMILIES}
    results, errors = [], []
    for thing, names in docstrings.public_objects().items():
        if docstrings.is_function(thing):
            families[family_of(thing)][thing] = names
        elif issubclass(thing, Exception):
            errors.append(thing)
        else:
            results.append(thing)

    pages = {}
    index = [(folder / "index.md").read_text(encoding="utf-8")]
    for family, functions in families.items():
        pages[family.file_stem] = _family_page(family, functions)
        links = [_link(names[0]) for names in functions.values()]
        index += [f"**[{family.title}]({family.file_stem}.md)**", ", ".join(links)]
    pages["methods"] = _methods_page()
    pages["results"] = [_ABOUT_RESULTS, *map(_class_entry, results)]
    pages["errors"] = [_ABOUT_ERRORS, *map(_class_entry, errors)]
    index.append(
        "There are also pages on the [methods of tables](methods.md), the "
        "[fields of results](results.md) and the [errors](errors.md)."
    )
    contents = "\n".join(["```{toctree}", ":hidden:", *pages, "```"])
    pages["index"] = [*index, contents]

    for stem, paragraphs in pages.items():
        (folder / f"{stem}.md").write_text("\n\n".join(paragraphs) + "\n", encoding="utf-8")
