"""The command `lmfit-r port`."""

import argparse
import os
import sys
from pathlib import Path

from lmfit_r.base import limits
from lmfit_r.base.errors import LmfitError
from lmfit_r.porter import SECONDS, checking, r_process, writing
from lmfit_r.porter.lecture import Lecture, port_document, printable, read_document

_DESCRIPTION = """\
Port an R script, R Markdown or Quarto document, or console transcript to Python.

Porting RUNS the code, as Python, so port only what you would run. Statements that write,
delete or install are not run. What can't be ported surely stays as a marked comment."""
_EXIT_STATUS = """\
exit status: 0 if everything was ported (and agrees with R, with --check); 1 if a statement
was left or differs; 2 if nothing could be written, or the check could not be made."""
_DOCUMENTS = (".rmd", ".qmd")
_MOST_BYTES_TO_A_CHARACTER = 4
# Knitted output is far longer than its source, with which it shares no limit.
_KNITTED_CHARACTERS = 50_000_000


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "lmfit-r port",
        description=_DESCRIPTION,
        epilog=_EXIT_STATUS,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("file", type=Path, help="a .R, .Rmd or .qmd file, or a transcript with > prompts")
    add(
        "-o",
        "--output",
        type=Path,
        help="a .py, .ipynb or .qmd file; by default a notebook for a document, else a script",
    )
    add(
        "--check",
        action="store_true",
        help="compare each statement's output with R's: from the transcript, or the knitted .md "
        "beside the file, or else by running Rscript",
    )
    add("--force", action="store_true", help="replace the output file if there is one")
    add("--encoding", default="utf-8", help="the input's encoding (default: %(default)s)")
    add(
        "--seconds",
        type=float,
        default=SECONDS,
        help="how long one statement may run before it is left (default: %(default)s)",
    )
    return parser


def _read_text(path: Path, encoding: str, most_characters: int) -> str:
    size = path.stat().st_size
    if size > _MOST_BYTES_TO_A_CHARACTER * most_characters:
        limits.check(size, most_characters, f"the file has {size:,} bytes, and too many characters")
    try:
        return path.read_text(encoding=encoding)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        likely = "utf-16" if error.object.startswith((b"\xff\xfe", b"\xfe\xff")) else "cp1252"
        raise LmfitError(
            f"line {line} is not {encoding}; give the file's encoding, as in --encoding {likely}"
        ) from None
    except UnicodeError as error:
        raise LmfitError(f"the file is not {encoding}: {error}") from None
    except LookupError:
        raise LmfitError(f"there is no text encoding called {encoding!r}") from None


def _output_path(options: argparse.Namespace) -> Path:
    """Where the result goes. It is checked before the work is done."""
    source: Path = options.file
    usual_suffix = ".ipynb" if source.suffix.lower() in _DOCUMENTS else ".py"
    path: Path = options.output or source.with_suffix(usual_suffix)
    if path.suffix not in writing.WRITERS:
        raise LmfitError(f"the output's name must end in .py, .ipynb or .qmd, unlike {path}")
    if not path.parent.is_dir():
        raise LmfitError(f"there is no folder {path.parent}")
    if path.exists() and path.samefile(source):
        raise LmfitError("the output would replace the input; choose another name with -o")
    if path.exists() and not options.force:
        raise LmfitError(f"{path} is there already; add --force to replace it")
    return path


def _compare(
    lecture: Lecture, options: argparse.Namespace
) -> tuple[list[checking.OutputComparison], str]:
    """Each statement's output beside R's, and where R's came from."""
    document, statements = lecture.document, lecture.chunk_statements
    if document.recorded is not None and any(map(str.strip, document.recorded.values())):
        return checking.compare_with_record(statements, document.recorded), "the transcript"
    knitted = options.file.with_suffix(".md")
    if document.header is not None and knitted.exists() and not knitted.samefile(options.file):
        recorded = checking.read_knitted(
            document, _read_text(knitted, "utf-8", _KNITTED_CHARACTERS)
        )
        if any(recorded.values()):
            return checking.compare_with_record(statements, recorded), str(knitted)
    if r_process.find_rscript() is None:
        raise LmfitError(
            "--check needs R's output: a transcript, the knitted .md beside the file, "
            "or Rscript on the PATH"
        )
    seconds = options.seconds * max(1, len(statements))
    return checking.compare_with_r(lecture, options.file.parent, seconds), "Rscript"


def _check(lecture: Lecture, options: argparse.Namespace) -> bool:
    """Print how the output compares with R's. Returns whether all of it agrees."""
    comparisons, origin = _compare(lecture, options)
    differences = [comparison for comparison in comparisons if not comparison.agrees]
    agreed = len(comparisons) - len(differences)
    print(f"Checked against {origin}: {agreed} of {len(comparisons)} outputs agree.")
    for difference in differences:
        print(printable(difference.describe()))
    return not differences


def _port(options: argparse.Namespace) -> bool:
    """Port the file and report on it. Returns whether nothing was left or differs."""
    if not options.seconds > 0:
        raise LmfitError("--seconds must be more than 0")
    text = _read_text(options.file, options.encoding, limits.PROGRAM_CHARACTERS)
    output = _output_path(options)
    lecture = port_document(
        read_document(text, options.file.suffix),
        as_cells=output.suffix != ".py",
        folder=options.file.parent,
        output_folder=output.parent,
        seconds=options.seconds,
        progress=lambda message: print(printable(message), file=sys.__stderr__),
    )
    ported = writing.WRITERS[output.suffix](lecture)
    with output.open("w" if options.force else "x", encoding="utf-8") as file:
        file.write(ported)
    print(f"{lecture.summary()}\nWrote {output}.")
    agrees = _check(lecture, options) if options.check else True
    return agrees and not lecture.left


def main(arguments: list[str]) -> int:
    """Run `lmfit-r port` with these arguments, and return its exit status."""
    options = _parser().parse_args(arguments)
    os.environ["MPLBACKEND"] = "Agg"  # Plots are tried, but no window should open.
    try:
        return 0 if _port(options) else 1
    except LmfitError as error:
        message = f"{options.file}: {error}"
    except OSError as error:
        message = f"{error.filename or options.file}: {error.strerror or error}"
    print(printable(message), file=sys.stderr)
    return 2
