"""Cases of three parts: R code, the same in Python, and R's output."""

import contextlib
import io
import os
import re
import runpy
import subprocess
import tempfile
import warnings
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd

import lmfit_r

SHARED = Path(__file__).parents[3] / "shared"
_CASE = re.compile(r"=== (.*?)\n--- R\n(.*?)--- python\n(.*?)(?:--- output\n(.*))?", re.S)
_NUMBER = re.compile(r"-?\d+\.?\d*(?:e[-+]\d+)?")
_SEARCH_REPORT = re.compile(r"(?m)^(Achieved convergence tolerance|Number of iterations to).*$")
_END = "\x1e\n"
_PRELUDE = r"""
suppressMessages(for (p in c("MASS", "splines", "car", "lmtest", "sandwich", "broom"))
  library(p, character.only = TRUE))
# Loaded when first used, and never attached, so that they mask nothing.
.lend <- function(package, names) for (name in names) local({
  name <- name
  delayedAssign(name, getExportedValue(package, name), assign.env = as.environment("Autoloads"))
})
.lend("emmeans", c("emmeans", "emtrends", "contrast", "regrid", "test", "joint_tests"))
.lend("multcomp", c("glht", "mcp", "adjusted", "univariate", "univariate_calpha"))
.lend("nlme", c("gls", "corAR1", "corCompSymm", "varIdent", "varPower", "intervals"))
.lend("emmeans", c("ref_grid", "emmip"))
.lend("multcomp", "cld")
.lend("marginaleffects", c("avg_predictions", "avg_comparisons", "avg_slopes"))
.lend("nnet", "multinom")
.lend("AER", c("ivreg", "dispersiontest"))
options(width = 80, useFancyQuotes = FALSE, warn = -1)
invisible(icuSetCollate(locale = "en_US"))
pdf(NULL)
num <- function(x) {
  x <- as.numeric(as.matrix(x)) + 0
  cat(paste(ifelse(is.na(x), "NA", sprintf("%.6g", x)), collapse = " "), "\n", sep = "")
}
cols <- function(x) cat(paste(colnames(x), collapse = " | "), "\n", sep = "")
.show <- function(code) {
  before <- options()[c("digits", "width", "scipen", "show.signif.stars", "contrasts", "max.print")]
  text <- tryCatch(
    capture.output(for (e in parse(text = code)) {
      result <- withVisible(suppressMessages(eval(e, globalenv())))
      if (result$visible) print(result$value)
    }),
    error = function(e) paste("Error:", gsub("\n", " ", conditionMessage(e))))
  options(before)
  cat(paste0(text, "\n", recycle0 = TRUE), "\x1e\n", sep = "")
}
"""


@dataclass
class Case:
    name: str
    r: str
    python: str
    output: str | None = None

    def __str__(self):
        return f"=== {self.name}\n--- R\n{self.r}--- python\n{self.python}--- output\n{self.output}"


def read_cases(path):
    blocks = re.split(r"(?m)^(?==== )", Path(path).read_text(encoding="utf-8"))[1:]
    return [Case(*_CASE.fullmatch(block).groups()) for block in blocks]


def run_r(snippets):
    """What R prints for each snippet. They share one workspace, and each starts without a fit."""
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "cases.R")
        calls = "".join(f'.show(r"---({code})---")\n' for code in snippets)
        script.write_text(_PRELUDE + calls, encoding="utf-8")
        environment = {**os.environ, "LANG": "C.UTF-8", "OPENBLAS_NUM_THREADS": "1"}
        result = subprocess.run(["Rscript", script], capture_output=True, env=environment)
    if result.returncode:
        raise RuntimeError(result.stderr.decode())
    return [text.expandtabs() for text in result.stdout.decode().split(_END)[:-1]]


def num(values):
    flat = np.asarray(values, dtype=float).ravel(order="F") + 0.0
    print(" ".join(f"{value:.6g}".replace("nan", "NA").replace("inf", "Inf") for value in flat))


def cols(table):
    print(" | ".join(table.columns))


def run_python(code, folder, **variables):
    """What a script prints, or "Error: ..." if it raises one of our errors."""
    # A new file each time, since Python caches source lines by file name.
    with tempfile.NamedTemporaryFile(
        "w", suffix=".py", dir=folder, delete=False, encoding="utf-8"
    ) as script:
        script.write(f"from lmfit_r import *\n{code}")
    printed = io.StringIO()
    try:
        with contextlib.redirect_stdout(printed), lmfit_r.options(), warnings.catch_warnings():
            warnings.simplefilter("ignore", lmfit_r.LmfitWarning)
            runpy.run_path(script.name, {"num": num, "cols": cols, "np": np, "pd": pd, **variables})
    except lmfit_r.LmfitError as error:
        return f"Error: {error}\n"
    return printed.getvalue()


def agree(expected, found):
    """The wording of a refusal is our own."""
    return found.startswith("Error:") if expected.startswith("Error:") else found == expected


def agree_roughly(expected, found):
    """Whether the words are the same, and the numbers as close as an optimiser leaves them."""
    expected, found = _SEARCH_REPORT.sub("", expected), _SEARCH_REPORT.sub("", found)
    if _words(expected) != _words(found):
        return False
    return all(map(_is_close, _NUMBER.findall(expected), _NUMBER.findall(found)))


def _words(text):
    return ["".join(part.split()) for part in _NUMBER.split(text)]


def _is_close(expected, found):
    """Within 0.2% or one last digit. A tiny number, such as a p-value, may be 5% out."""
    size = abs(float(expected))
    allowed = size * (0.002 if size > 0.001 else 0.05)
    if "." in expected:
        last_digit = 10.0 ** Decimal(expected).as_tuple().exponent
        allowed = max(allowed, 1.01 * last_digit)
    return abs(float(expected) - float(found)) <= allowed
