"""Porting R to Python. Nothing else in the package depends on this folder.

What R's `x[2]` means depends on what `x` is. So each statement is translated and then run, as
Python, and the rules look at the values that earlier statements left. A lecture passes through:

1. Reading. `r_markdown` and `transcripts` make the passages and chunks of `documents`.
2. Porting. `lecture` takes each chunk through a `session`, one `statement` at a time.
   - `actions` and `closures` steer branches, loops and the script's functions.
   - A `translator` turns each simple statement into `code`, by the `rules` in the `registry`.
     The rules see values through `trials`, and the result is a `translation`.
   - `effects` checks that each random draw is made once, and in R's order.
   - `steps`, `compiling` and `watching` see that one spelling suits every run of a statement.
   - The `machine` runs the Python in an `environment`, and can undo a trial. `rehearsal` runs it
     again as written.
   - When a statement can't be ported surely it is *left*: it stays R, in a marked comment.
     `dependence` works out what else must then be left.
3. Writing. `idioms` and `code_layout` tidy the Python, `joining` puts it together, and
   `writing` makes the file.
4. Checking. `checking` compares the output with R's. That comes from a transcript, from
   `knitted_output`, or from `r_process`, which starts Rscript.

`command`, `magic` and `port` below are the three ways in. Importing this file loads no other.
"""

import os
import re
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lmfit_r.base.errors import ArgumentError, MissingExtra

if TYPE_CHECKING:
    from lmfit_r.porter.statement import UnportedCode

SECONDS = 60  # How long one statement may run, unless the user says otherwise.
SEED = 1  # Until a script sets its own, so that R can be checked on the same random numbers.
_FILE_NAME = re.compile(r"(?:[A-Z]:)?[\w./\\~-]+\.(?:[Rr]|[Rrq]md|Rout)")
_LIBRARIES = ("black", "matplotlib", "nbformat", "plotnine", "rdata", "yaml")


class PortedScript(str):
    """Python that was ported from R. `left` lists what is still R, and `summary` counts it."""

    left: "list[UnportedCode]"
    summary: str

    def __repr__(self) -> str:
        return str(self)


def require_libraries() -> None:
    """Say how to install the porter's libraries, if one is missing."""
    missing = [name for name in _LIBRARIES if find_spec(name) is None]
    if missing:
        raise MissingExtra(
            f"porting needs {', '.join(missing)}: "
            'run `pip install ".[port]"` in the lmfit_r checkout'
        )


def port(
    text: str, *, folder: str | os.PathLike[str] = ".", seconds: float = SECONDS
) -> PortedScript:
    """Port R to Python. This runs the code, apart from statements that write, delete or install.

    Args:
        text: An R script, an R Markdown or Quarto document, or a console transcript.
        folder: Where the code runs. Data sets from R's packages are saved in its folder `data`.
        seconds: How long one statement may run before it is left.

    Returns:
        A Python script, as a string. What can't be ported surely is a marked comment in it, and is
        listed in its `left`, with a `line`, a `source` and a `reason`.

    Example:
        >>> port("x <- c(3, 1, 4); y <- x[2:3]").splitlines()[-1]
        'y = x[1:3]'
    """
    if _FILE_NAME.fullmatch(text):
        raise ArgumentError(
            f"`port` takes the R itself, as from `Path({text!r}).read_text()`; "
            "or run `lmfit-r port` on the file"
        )
    require_libraries()
    from lmfit_r.porter import writing
    from lmfit_r.porter.lecture import port_document, read_document

    lecture = port_document(
        read_document(text),
        as_cells=False,
        folder=Path(folder),
        output_folder=Path(folder),
        seconds=seconds,
    )
    ported = PortedScript(writing.as_script(lecture))
    ported.left = lecture.left
    ported.summary = lecture.summary()
    return ported


def load_ipython_extension(shell: Any) -> None:
    """What `%load_ext lmfit_r` calls. It adds the cell magic `%%port`."""
    from lmfit_r.porter.magic import PortMagic

    shell.register_magic_function(PortMagic(shell).port, "cell", "port")
