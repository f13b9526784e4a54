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

# Finds a data set among those that `library` brings with some packages, and saves it. Prints the
# first of the packages that brings it, and then the package that holds it.
_SAVE_DATA = """
arguments <- commandArgs(trailingOnly = TRUE)
name <- arguments[2]
attached_with <- function(package) {
  if (package == "tidyverse") return(c("tidyr", "dplyr", "forcats", "stringr", "ggplot2"))
  if (!nzchar(system.file(package = package))) return(NULL)
  depends <- strsplit(as.character(packageDescription(package)$Depends), ",")
  depends <- setdiff(trimws(sub("[(].*", "", unlist(depends))), c("R", ""))
  unique(c(package, unlist(lapply(rev(depends), attached_with))))
}
for (attached in arguments[-(1:2)]) for (package in attached_with(attached)) {
  if (!nzchar(system.file("data", package = package))) next
  items <- data(package = package)$results[, "Item"]
  item <- items[sub(" .*", "", items) == name][1]
  if (is.na(item)) next
  found <- new.env()
  # An item such as "state.x77 (state)" names the file that holds it.
  data(list = sub(".*[(](.*)[)]", "\\\\1", item), package = package, envir = found)
  save(list = name, envir = found, file = arguments[1])
  cat(attached, package)
  quit()
}
"""
# Hides the functions that write, delete, install or start a program. The porter drops some such
# calls, and leaves others in a branch that it doesn't take, but R is given whole statements.
_GUARDS = """
guards <- new.env()
for (name in c(
  "install.packages", "update.packages", "remove.packages", "install_github", "install_version",
  "p_load", "download.file", "unzip", "untar", "unlink", "dir.create", "file.create", "file.remove",
  "file.rename", "file.copy", "file.append", "file.edit", "write", "write.xlsx", "write_xlsx",
  "write_rds", "save", "saveRDS", "save.image", "ggsave", "dump", "sink", "system", "system2",
  "shell", "pipe", "source", "setwd", "browseURL", "View", "edit", "fix", "pdf", "png", "jpeg",
  "tiff", "svg", "postscript", "x11", "X11", "dev.new", "dev.copy"
)) guards[[name]] <- function(...) invisible()

# As while porting, a table is written to a scratch file, and is read back from there.
copies <- list()
place_of <- function(file) file.path(normalizePath(dirname(file), mustWork = FALSE), basename(file))
guard_writer <- function(name, package) guards[[name]] <- function(x, file = "", ...) {
  if (!identical(file, "")) file <- copies[[place_of(file)]] <<- tempfile()
  getExportedValue(package, name)(x, file, ...)
}
guard_reader <- function(name, package) guards[[name]] <- function(file, ...) {
  read <- getExportedValue(package, name)
  if (missing(file)) return(read(...))
  copy <- if (is.character(file)) copies[[place_of(file)]]
  read(if (is.null(copy)) file else copy, ...)
}
Map(guard_writer, c("write.csv", "write.csv2", "write.table"), "utils")
Map(guard_writer, c("write_csv", "write_tsv", "write_delim"), "readr")
Map(guard_reader, c("read.csv", "read.csv2", "read.delim", "read.table"), "utils")
Map(guard_reader, c("read_csv", "read_tsv", "read_delim"), "readr")

put_guards_first <- function() {
  if ("guards" %in% search()) detach("guards")
  attach(guards, name = "guards", warn.conflicts = FALSE)
}
# Ported code takes every package to be installed, so R must take the same branch after `require`.
guards$library <- guards$require <- function(...) {
  loading <- sys.call()
  loading[[1]] <- base::require
  eval(loading, parent.frame())
  put_guards_first()
  invisible(TRUE)
}
guards$requireNamespace <- function(...) invisible(TRUE)
guards$`::` <- function(package, name) {
  name <- as.character(substitute(name))
  if (name %in% names(guards)) return(guards[[name]])
  getExportedValue(as.character(substitute(package)), name)
}
put_guards_first()
"""
# Runs the statements in the files 1.R, 2.R and so on, and writes what each prints to 1.out, 2.out.
_RUN_STATEMENTS = """
folder <- commandArgs(trailingOnly = TRUE)[1]
set.seed(as.integer(commandArgs(trailingOnly = TRUE)[2]))
options(width = 80, useFancyQuotes = FALSE, device = function(...) grDevices::pdf(NULL))
for (number in seq_along(list.files(folder, "^[0-9]+[.]R$"))) {
  path <- file.path(folder, number)
  printed <- capture.output(tryCatch(
    for (statement in parse(paste0(path, ".R"), encoding = "UTF-8", keep.source = FALSE)) {
      result <- withVisible(eval(statement, globalenv()))
      if (result$visible) print(result$value)
    },
    error = function(error) cat("Error:", conditionMessage(error), "\\n")
  ))
  writeLines(enc2utf8(printed), paste0(path, ".out"), useBytes = TRUE)
}
"""
_SECONDS_TO_SAVE = 60
# R starts once for each data set, and in half the time without its other default packages.
_FEW_PACKAGES = ["--default-packages=utils,stats"]


def find_rscript() -> str | None:
    """The path of `Rscript`: the variable RSCRIPT, or else the first on the PATH."""
    return shutil.which(os.environ.get("RSCRIPT") or "Rscript")


def is_plain_name(name: str) -> bool:
    """Whether a name can't be taken for a path, or for one of R's command-line options."""
    return bool(re.fullmatch(r"[A-Za-z][\w.]*", name, re.ASCII))


def _run(
    program: str,
    arguments: Sequence[str],
    folder: Path,
    seconds: float,
    options: Sequence[str] = (),
) -> str:
    """Run a program in `folder`, without the profile that the folder may hold."""
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "program.R")
        path.write_text(program, encoding="utf-8")
        command = [str(find_rscript()), *options, "--no-init-file", str(path), *arguments]
        try:
            done = subprocess.run(
                command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, timeout=seconds
            )
        except subprocess.TimeoutExpired:
            raise LmfitError(f"R took more than {seconds:g} seconds") from None
    if done.returncode:
        raise LmfitError(f"R stopped: {done.stderr.decode(errors='replace').strip()[-500:]}")
    return done.stdout.decode(errors="replace")


def save_data_set(name: str, packages: Sequence[str], path: Path) -> tuple[str, str] | None:
    """Save a data set as an `.rda` file, if `library` brings one with any of `packages`.

    Returns that package and the one that holds the data, such as car and carData.
    """
    arguments = [str(path), name, *packages]
    printed = _run(_SAVE_DATA, arguments, path.parent, _SECONDS_TO_SAVE, _FEW_PACKAGES).split()
    return (printed[-2], printed[-1]) if path.exists() else None


def run_statements(statements: Sequence[str], folder: Path, seconds: float) -> list[str]:
    """What R prints for each of some statements, run in turn in `folder`."""
    with tempfile.TemporaryDirectory() as scratch:
        paths = [Path(scratch, f"{number}.R") for number in range(1, len(statements) + 1)]
        for path, statement in zip(paths, statements):
            path.write_text(f"{statement}\n", encoding="utf-8")
        # The program's variables and functions are kept apart from the script's.
        program = f"local({{{_GUARDS}{_RUN_STATEMENTS}}}, new.env(parent = asNamespace('utils')))"
        _run(program, [scratch, str(SEED)], folder, seconds)
        return [path.with_suffix(".out").read_text("utf-8", "replace") for path in paths]
