"""A document's header and its chunks' options, as Quarto has them for Python."""

import re
from typing import Any

from lmfit_r.porter.documents import SourceDocument
from lmfit_r.porter.r_markdown import needs_r

# The chunk options that mean in Quarto, with Python, what they mean in knitr.
_SHARED_OPTIONS = (
    "label", "eval", "echo", "include", "output", "warning", "error", "code-fold", "code-summary",
    "fig-cap", "fig-subcap", "fig-alt", "fig-align", "out-width",
    "tbl-cap", "layout-ncol", "layout-nrow", "column", "output-location",
)  # fmt: skip
# The options that a header can set for all chunks, with the values that they have otherwise.
_EXECUTION = {"echo": True, "warning": True, "error": False}
_FIGURES = ("fig-align", "fig-width", "fig-height")
# What knitr's `results` is as Quarto's `output`.
_OUTPUTS = {"hide": False, False: False, "asis": "asis"}
# Quarto's names for R Markdown's formats.
_FORMATS = {
    "html_document": "html",
    "html_notebook": "html",
    "pdf_document": "pdf",
    "word_document": "docx",
    "github_document": "gfm",
    "beamer_presentation": "beamer",
    "ioslides_presentation": "revealjs",
    "slidy_presentation": "revealjs",
    "moon_reader": "revealjs",
    "powerpoint_presentation": "pptx",
}
_SLIDES = ("beamer", "revealjs", "pptx")
# The settings of a format that Quarto also has, with `-` for `_`.
_SHARED_SETTINGS = ("toc", "toc_depth", "number_sections", "incremental", "slide_level", "css")
_ONLY_FOR_R = ("output", "knit", "knitr", "engine", "editor_options", "runtime", "params")


def title_of(document: SourceDocument) -> str:
    """The title, author and date of a document's header, as Markdown."""
    header = document.header or {}
    lines = [f"# {header['title']}"] if "title" in header else []
    for name in ("subtitle", "author", "date"):
        values = header.get(name, [])
        for value in values if isinstance(values, list) else [values]:
            value = value.get("name", "") if isinstance(value, dict) else value
            if value and not needs_r(value):
                lines.append(str(value))
    return "\n\n".join(lines)


def _formats(output: Any) -> dict[str, dict[str, Any]]:
    """R Markdown's `output` as Quarto's formats, each with its settings."""
    formats = {}
    for r_name, given in (output if isinstance(output, dict) else {output: {}}).items():
        # Other packages name their formats after these, as in `bookdown::html_document2`.
        name = _FORMATS.get(str(r_name).rpartition("::")[2].rstrip("2"))
        if name is None:
            continue
        given = given if isinstance(given, dict) else {}
        settings = {key.replace("_", "-"): given[key] for key in _SHARED_SETTINGS if key in given}
        if given.get("code_folding") == "hide":
            settings["code-fold"] = True
        elif given.get("code_folding") == "show":
            settings["code-fold"] = "show"
        formats[name] = settings
    return formats


def header_defaults(document: SourceDocument) -> dict[str, Any]:
    """The chunk options that stand once in Quarto's header, and so need not stand in each chunk."""
    return {
        name: value
        for name, value in document.defaults.items()
        if name in (*_EXECUTION, *_FIGURES) and not needs_r(value)
    }


def quarto_header(document: SourceDocument) -> dict[str, Any]:
    """The header of a `.qmd` file that runs Python."""
    given = document.header or {}
    header = {name: value for name, value in given.items() if name not in (*_ONLY_FOR_R, "execute")}
    if needs_r(header.get("date")):
        header["date"] = "today"
    formats = _formats(given.get("output"))
    if formats:
        is_plain = len(formats) == 1 and not any(formats.values())
        with_settings = {name: settings or "default" for name, settings in formats.items()}
        header.setdefault("format", next(iter(formats)) if is_plain else with_settings)
    defaults = header_defaults(document)
    if formats.keys() & _SLIDES:  # Quarto hides the code of slides, unlike R Markdown.
        defaults.setdefault("echo", True)
    header |= {name: defaults[name] for name in _FIGURES if name in defaults}
    execution = {name: defaults[name] for name in _EXECUTION if name in defaults}
    if execution:
        header["execute"] = execution
    return header | {"jupyter": "python3"}


def chunk_options(given: dict[str, Any], draws: bool) -> dict[str, Any]:
    """A chunk's options that have a counterpart, and that R needn't work out."""
    options = dict(given)
    results = options.get("results")
    if isinstance(results, str | bool) and results in _OUTPUTS:
        options["output"] = _OUTPUTS[results]
    if not draws:  # A document's defaults for figures would clutter every other chunk.
        options = {
            name: value for name, value in options.items() if not name.startswith(("fig-", "out-"))
        }
    if "label" in options:
        options["label"] = re.sub(r"[^\w-]+", "-", str(options["label"]))
    if options.get("eval") is True:
        del options["eval"]
    if not isinstance(options.get("echo"), bool | str):  # knitr's numbers pick lines to show.
        options.pop("echo", None)
    return {
        name: options[name]
        for name in _SHARED_OPTIONS
        if name in options and not needs_r(options[name])
    }


def beyond_header(options: dict[str, Any], defaults: dict[str, Any]) -> dict[str, Any]:
    """The options that a chunk must state, given those of the header."""
    options = dict(options)
    if options.get("include", True):  # It may come before the chunk that sets the defaults.
        for name, usual in _EXECUTION.items():
            if name in defaults:
                options.setdefault(name, usual)
    return {
        name: value
        for name, value in options.items()
        if name not in defaults or defaults[name] != value
    }
