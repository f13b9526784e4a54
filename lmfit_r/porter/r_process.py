"""The two jobs for which the porter starts R: saving a data set, and running code to check it.

Each is a fixed program. Names and code reach it as arguments and files, never as part of its text.
"""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from lmfit_r.base.errors import LmfitError
from lmfit_r.porter import SEED

# Finds a data set in the first of some packages that has it, saves it, and prints the package.
_SAVE_DATA = """
arguments <- commandArgs(trailingOnly = TRUE)
name <- arguments[2]
for (package in arguments[-(1:2)]) {
  if (!nzchar(system.file(package = package))) next
  items <- data(package = package)$results[, "Item"]
  item <- items[sub(" .*", "", items) == name][1]
  if (is.na(item)) next
  found <- new.env()
  # An item such as "state.x77 (state)" names the file that holds it.
  data(list = sub(".*[(](.*)[)]", "\\\\1", item), package = package, envir = found)
  save(list = name, envir = found, file = arguments[1])
  cat(package)
  break
}
"""
# Runs the statements in the files 1.R, 2.R and so on, and writes what each prints to 1.out, 2.out.
# A call that would write, delete, install or start a program is first replaced by nothing. The
# porter may have dropped one, or R may take a branch that Python didn't, as after `require`.
_RUN_STATEMENTS = """
local({
  folder <- commandArgs(trailingOnly = TRUE)[1]
  set.seed(as.integer(commandArgs(trailingOnly = TRUE)[2]))
  options(width = 80, useFancyQuotes = FALSE)
  options(device = function(...) pdf(NULL))
  unsafe <- paste0(
    "^(install[._].*|p_load|(update|remove)[.]packages|download[.]file|un(link|zip|tar)",
    "|write([._](csv2?|tsv|table|delim|xlsx|rds))?|save(RDS|[.]image)?|ggsave|dput|dump|sink",
    "|file[.](create|remove|rename|copy|append|edit)|dir[.]create|system2?|shell|pipe|source",
    "|setwd|browseURL|View|edit|fix|pdf|png|jpeg|tiff|svg|postscript|x11|X11|dev[.]new)$"
  )
  made_safe <- function(code) {
    if (!is.call(code)) return(code)
    called <- sub("^.*::", "", deparse(code[[1]])[1])
    if (grepl(unsafe, called)) return(quote(invisible()))
    for (place in seq_along(code)) {
      if (is.call(code[[place]])) code[[place]] <- made_safe(code[[place]])
    }
    code
  }
  for (number in seq_along(list.files(folder, "^[0-9]+[.]R$"))) {
    path <- file.path(folder, number)
    printed <- capture.output(tryCatch(
      for (statement in parse(paste0(path, ".R"), encoding = "UTF-8", keep.source = FALSE)) {
        result <- withVisible(eval(made_safe(statement), globalenv()))
        if (result$visible) print(result$value)
      },
      error = function(error) cat("Error:", conditionMessage(error), "\\n")
    ))
    writeLines(enc2utf8(printed), paste0(path, ".out"), useBytes = TRUE)
  }
})
"""
_SECONDS_TO_SAVE = 60


def find_rscript() -> str | None:
    """The path of `Rscript`: the variable RSCRIPT, or else the first on the PATH."""
    return shutil.which(os.environ.get("RSCRIPT") or "Rscript")


def is_plain_name(name: str) -> bool:
    """Whether a name can't be taken for a path, or for one of R's command-line options."""
    return bool(re.fullmatch(r"[A-Za-z][\w.]*", name, re.ASCII))


def _run(program: str, arguments: Sequence[str], folder: Path, seconds: float) -> str:
    """Run a program in `folder`, without the profile that the folder may hold."""
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "program.R")
        path.write_text(program, encoding="utf-8")
        command = [str(find_rscript()), "--no-init-file", str(path), *arguments]
        try:
            done = subprocess.run(
                command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, timeout=seconds
            )
        except subprocess.TimeoutExpired:
            raise LmfitError(f"R took more than {seconds:g} seconds") from None
    if done.returncode:
        raise LmfitError(f"R stopped: {done.stderr.decode(errors='replace').strip()[-500:]}")
    return done.stdout.decode(errors="replace")


def save_data_set(name: str, packages: Sequence[str], path: Path) -> str | None:
    """Save a data set as an `.rda` file. Returns the package that had it, if one did."""
    return _run(_SAVE_DATA, [str(path), name, *packages], path.parent, _SECONDS_TO_SAVE) or None


def run_statements(statements: Sequence[str], folder: Path, seconds: float) -> list[str]:
    """What R prints for each of some statements, run in turn in `folder`."""
    with tempfile.TemporaryDirectory() as scratch:
        paths = [Path(scratch, f"{number}.R") for number in range(1, len(statements) + 1)]
        for path, statement in zip(paths, statements):
            path.write_text(f"{statement}\n", encoding="utf-8")
        _run(_RUN_STATEMENTS, [scratch, str(SEED)], folder, seconds)
        return [path.with_suffix(".out").read_text("utf-8", "replace") for path in paths]
