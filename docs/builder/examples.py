"""Running the examples on a page of the manual. The tests and the site's figures both use this."""

import contextlib
import io
import linecache
import re
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import lmfit_r

# A block of Python, and the block of text after it that shows what it prints.
_EXAMPLE = re.compile(r"```python\n(.*?)```\n(?:\n```text\n(.*?)```\n)?", re.S)
# The manual shows how to read the book's salt data, which we may not pass on.
_SALT_FILE = "BP salt saltLevel\n120 1 0\n125 2 0\n140 8 1\n143 9 1\n"


@dataclass(frozen=True)
class Example:
    """An example that has run. `end` is where it ends in the page's text."""

    shown: str
    printed: str
    end: int


def run_examples(page: Path) -> Iterator[Example]:
    """Run each example in turn, with shared variables, in an empty folder."""
    text = page.read_text(encoding="utf-8")
    variables: dict[str, Any] = {}
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder), lmfit_r.options():
        Path("saltBP.txt").write_text(_SALT_FILE)
        for number, match in enumerate(_EXAMPLE.finditer(text)):
            code, shown = match.groups(default="")
            # `Call:` echoes the caller's words, so the source must be where tracebacks find it.
            name = f"<{page.name} {number}>"
            linecache.cache[name] = (0, None, code.splitlines(keepends=True), name)
            with contextlib.redirect_stdout(io.StringIO()) as printed:
                exec(compile(code, name, "exec"), variables)  # noqa: S102
            yield Example(shown, printed.getvalue(), match.end())
