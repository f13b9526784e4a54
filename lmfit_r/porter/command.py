"""The command `lmfit-r port`."""

import argparse
import os
import sys
from pathlib import Path

from lmfit_r.base import limits
from lmfit_r.base.errors import LmfitError
from lmfit_r.porter import SECONDS, checking, r_process, writing
from lmfit_r.porter.knitted_output import read_knitted
from lmfit_r.porter.lecture import Lecture, port_document, printable, read_document

_DESCRIPTION = """\
Port an R script, R Markdown or Quarto document, or console transcript to Python.

Porting RUNS the code, as Python, so port only what you would run. Statements that write,
delete or install are not run. What can't be ported surely stays as a marked comment."""
_EXIT_STATUS = """\
exit status: 0 if everything was ported (and agrees with R, with --check); 1 if a statement
was left or differs; 2 if nothing could be written, or the check could not be made."""
_DOCUMENTS = (".rmd", ".qmd")
# Files that would otherwise be read as a script, and end in a puzzling syntax error.
_OTHER_FORMATS = {
    ".rnw": "Sweave is not read; take its code out with `knitr::purl`, and port that",
    ".ipynb": "a notebook is not read; convert it with `rmarkdown::convert_ipynb`, and port that",
    ".py": "this is Python already; the input is R, and -o names the output",
}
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
    add(
        "files",
        nargs="+",
        type=Path,
        metavar="file",
        help="a .R, .Rmd or .qmd file, or a transcript with > prompts; each is ported by itself",
    )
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


def _output_path(source: Path, options: argparse.Namespace) -> Path:
    """Where the result goes. It is checked before the work is done."""
    usual_suffix = ".ipynb" if source.suffix.lower() in _DOCUMENTS else ".py"
    path: Path = options.output or source.with_suffix(usual_suffix)
    if path.suffix not in writing.WRITERS:
        raise LmfitError(f"the output's name must end in .py, .ipynb or .qmd, unlike {path}")
    if not path.parent.is_dir():
        raise LmfitError(f"there is no folder {path.parent}")
    if path.is_dir():
        raise LmfitError(f"{path} is a folder")
    if path.exists() and path.samefile(source):
        raise LmfitError("the output would replace the input; choose another name with -o")
    if path.exists() and not options.force:
        raise LmfitError(f"{path} is there already; add --force to replace it")
    return path


def _compare(
    lecture: Lecture, source: Path, seconds: float
) -> tuple[list[checking.OutputComparison], str]:
    """Each statement's output beside R's, and where R's came from."""
    document, statements = lecture.document, lecture.chunk_statements
    if document.recorded is not None and any(map(str.strip, document.recorded.values())):
        return checking.compare_with_record(statements, document.recorded), "the transcript"
    knitted = source.with_suffix(".md")
    if document.header is not None and knitted.exists() and not knitted.samefile(source):
        recorded = read_knitted(document, _read_text(knitted, "utf-8", _KNITTED_CHARACTERS))
        if any(recorded.values()):
            return checking.compare_with_record(statements, recorded), str(knitted)
    if r_process.find_rscript() is None:
        raise LmfitError(
            "--check needs R's output: a transcript, the knitted .md beside the file, "
            "or Rscript on the PATH"
        )
    seconds_in_all = seconds * max(1, len(statements))
    return checking.compare_with_r(lecture, source.parent, seconds_in_all), "Rscript"


def _check(lecture: Lecture, source: Path, seconds: float) -> bool:
    """Print how the output compares with R's. Returns whether all of it agrees."""
    comparisons, origin = _compare(lecture, source, seconds)
    differences = [comparison for comparison in comparisons if not comparison.agrees]
    agreed = len(comparisons) - len(differences)
    print(f"Checked against {origin}: {agreed} of {len(comparisons)} outputs agree.")
    for difference in differences:
        print(printable(difference.describe()))
    unseeded = checking.first_unseeded_draw(lecture)
    # Rscript is given the seed that the porter had, but a record of R was made from some other.
    if origin != "Rscript" and unseeded and any(each.line >= unseeded for each in differences):
        print(f"Line {unseeded} draws random numbers before any `set.seed`, so they can't agree.")
    return not differences


def _port(source: Path, options: argparse.Namespace) -> bool:
    """Port the file and report on it. Returns whether nothing was left or differs."""
    if source.suffix.lower() in _OTHER_FORMATS:
        raise LmfitError(_OTHER_FORMATS[source.suffix.lower()])
    text = _read_text(source, options.encoding, limits.PROGRAM_CHARACTERS)
    output = _output_path(source, options)
    lecture = port_document(
        read_document(text, source.suffix),
        as_cells=output.suffix != ".py",
        folder=source.parent,
        output_folder=output.parent,
        seconds=options.seconds,
        progress=lambda message: print(printable(message), file=sys.__stderr__),
    )
    ported = writing.WRITERS[output.suffix](lecture)
    with output.open("w" if options.force else "x", encoding="utf-8") as file:
        file.write(ported)
    print(f"{lecture.summary()}\nWrote {output}.")
    if options.check and not _check(lecture, source, options.seconds):
        return False
    return not lecture.left


def _exit_status(source: Path, options: argparse.Namespace) -> int:
    """Port one file, and report any error that stops that."""
    try:
        return 0 if _port(source, options) else 1
    except LmfitError as error:
        message = f"{source}: {error}"
    except OSError as error:
        message = f"{error.filename or source}: {error.strerror or error}"
    print(printable(message), file=sys.stderr)
    return 2


def main(arguments: list[str]) -> int:
    """Run `lmfit-r port` with these arguments, and return its exit status."""
    parser = _parser()
    options = parser.parse_intermixed_args(arguments)
    if options.output and len(options.files) > 1:
        parser.error("-o names the output of one file, but several were given")
    os.environ["MPLBACKEND"] = "Agg"  # Plots are tried, but no window should open.
    worst = 0
    for source in options.files:
        if len(options.files) > 1:
            print(printable(f"== {source}"), flush=True)
        worst = max(worst, _exit_status(source, options))
    return worst
