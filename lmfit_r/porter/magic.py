"""The cell magic `%%port`, which turns R that is pasted into a notebook into Python."""

import re
import sys
from functools import partial
from pathlib import Path
from typing import Any

from lmfit_r.base.errors import ArgumentError
from lmfit_r.graphics.canvas import pyplot
from lmfit_r.graphics.pages import device
from lmfit_r.porter import require_libraries
from lmfit_r.porter.documents import Chunk, Passage

_ATTACHES_PACKAGE = re.compile(r"(library|require)\(")


def _is_plain_code(block: Passage | Chunk) -> bool:
    """Whether nothing is lost when a block of R Markdown is taken as a script."""
    if isinstance(block, Passage):
        return not block.text.strip()
    return block.is_run is True


class PortMagic:
    """Ports the cells of one notebook."""

    def __init__(self, shell: Any) -> None:
        self._shell = shell
        self._library_calls: list[str] = []  # They say where later cells' data sets come from.

    def _variables(self) -> dict[str, Any]:
        """The notebook's variables, without those that IPython keeps among them."""
        hidden = self._shell.user_ns_hidden
        return {name: value for name, value in self._shell.user_ns.items() if name not in hidden}

    def port(self, line: str, cell: str) -> None:
        """Replace this cell's R with Python, and run that. The R may use the notebook's variables.

        If any statement can't be ported, the cell is replaced but not run.
        """
        if line.strip():
            raise ArgumentError("`%%port` takes no options; put the R on the lines below it")
        require_libraries()
        from lmfit_r.porter.joining import as_cell, join_parts, join_statements
        from lmfit_r.porter.lecture import read_document
        from lmfit_r.porter.saved_data import SavedData
        from lmfit_r.porter.session import Session

        document = read_document(cell)
        if document.header is not None and not all(map(_is_plain_code, document.blocks)):
            raise ArgumentError(
                "`%%port` takes code alone, and would lose this document's prose or options; "
                "port it with `lmfit-r port`"
            )
        code = "\n".join(chunk.code for chunk in document.chunks)
        saved_data = SavedData(Path.cwd(), Path.cwd())
        has_plotted = device.last is not None
        # The session hides what the code writes to `sys.stderr`, so the notebook's is taken now.
        progress = partial(print, file=sys.stderr)
        with Session(progress=progress, find_data=saved_data.find, notebook=True) as session:
            if has_plotted:  # What adds to the notebook's plot is tried on a blank one.
                pyplot().figure()
            session.adopt(self._variables())
            session.port("\n".join(self._library_calls))
            statements = session.port(code, first_line=2)
            python = join_parts([session.imports(), as_cell(statements)])
        self._library_calls += [x.source for x in statements if _ATTACHES_PACKAGE.match(x.source)]
        self._shell.set_next_input(python, replace=True)
        left = sum(statement.reason is not None for statement in statements)
        if left:
            print(f"Not run: {left} left as R, and marked NOT PORTED.", file=sys.stderr)
        else:
            # A cell that is run from within another shows its last value in spite of a `;`.
            is_silent = as_cell(statements) != join_statements(statements)
            self._shell.run_cell(f"{python}\npass" if is_silent else python)
