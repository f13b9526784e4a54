"""Random small R programs of subscripts, gaps and copies, with what R prints for each statement.

python -m tools.random_programs record    # needs R; also records porter/lectures/*.R
python -m tools.random_programs 500 7     # needs R; tries 500 new programs, from seed 7
"""

import contextlib
import io
import json
import linecache
import os
import random
import subprocess
import sys
import tempfile
import warnings
from collections import Counter
from pathlib import Path

from lmfit_r import options
from lmfit_r.language.program import parse_program
from lmfit_r.porter.r_values import without_echo
from lmfit_r.porter.session import Session
from lmfit_r.probability.current_stream import separate_stream

FOLDER = Path(__file__).parent.parent / "porter"
RECORDED = FOLDER / "random_programs.json"
_RUNNER = """
files <- commandArgs(TRUE)
options(warn = -1, useFancyQuotes = FALSE)
pdf(NULL)
run <- function(program) {
  place <- new.env()
  ran <- list()
  for (source in program) {
    before <- as.list(place)
    printed <- tryCatch(capture.output({
      result <- withVisible(eval(str2lang(source), place))
      if (result$visible) print(result$value)
    }), error = function(e) NULL)
    if (is.null(printed)) list2env(before, place)
    else ran[[length(ran) + 1]] <- c(source, paste(printed, collapse = "\\n"))
  }
  ran
}
jsonlite::write_json(lapply(jsonlite::read_json(files[1]), run), files[2])
"""
# Each kind of expression, with the ways to write one. A word in braces is another kind.
GRAMMAR = {
    "n": ["1", "2", "3", "4", "k", "k + 1", "length(x)", "which.max(y)"],
    "number": ["{n}", "2.5", "-1", "0", "NA", "sum({v})", "max({v}, na.rm = TRUE)", "{v}[{n}]",
               "mean({v})", "m[{n}, 2]", "d[{n}, 'a']", "sum({test})", "l$s", "f({n})"],
    "index": ["{n}", "-{n}", "-({n})", "2:3", "{n}:{n}", "c(3, 1)", "c(1, 1)", "-c(1, 3)", "-(1:2)",
              "{test}", "which({test})", "-which({test})", "c(TRUE, FALSE)", "order({v})",
              "0", "9"],
    "v": ["x", "y", "z", "w", "x", "y", "d$a", "d$b", "d[['b']]", "e$a", "m[, 1]", "m[2, ]", "l$v",
          "{v}[{index}]", "{v} + {v}", "{v} * {number}", "{v} %% 2", "{v}^2", "rev({v})", "-{v}",
          "c({v}, {number})", "cumsum({v})", "sort({v})", "diff({v})", "f({v})", "g({v}, {n})",
          "ifelse({test}, {v}, {number})", "d[{index}, 'b']", "pmax({v}, 2)", "round({v} / 3, 1)",
          "sapply(1:3, function(i) {v}[i] + i)", "apply(m, 1, sum)", "as.numeric(d$g)", "1:4"],
    "test": ["{v} > {number}", "{v} == {v}", "{v} != 2", "is.na({v})", "!({test})", "d$g == 'u'",
             "({test}) & ({test})", "({test}) | ({test})", "{v} %in% c(1, 4)", "x > 2", "d$b < 3"],
    "table": ["d", "e", "m", "d[{index}, ]", "m[{index}, ]", "m[, {index}]", "m * {v}", "t(m)",
              "subset(d, b > 1)", "d[order(d$b), ]", "d[{index}, c('a', 'g')]", "m[{index}, -1]"],
    "change": ["z <- {v}", "z <- x", "y <- d$a", "e <- d", "e <- d[{index}, ]", "k <- {n}",
               "x[{index}] <- {number}", "z[{index}] <- {v}", "w[{index}] <- {number}",
               "y[{index}] <- {number}", "d$a[{index}] <- {number}", "e$b <- {v}", "l$v <- y",
               "e[{index}, 'a'] <- {number}", "m[{index}, 1] <- {number}", "z <- m[, 2]",
               "l$v[{n}] <- {number}", "l2 <- l", "z <- x[2:4]", "w['b'] <- {number}",
               "for (i in 1:3) x[i] <- x[i + 1] / 2", "for (i in {v}) k <- i",
               "for (i in 1:4) if (y[i] > 1) z[i] <- {number} else z <- c(z, i)",
               "for (i in 4:1) z <- {v}[-i]"],
    "shown": ["{v}", "{v}", "{number}", "{test}", "{table}", "mean({test})", "length({v})",
              "any({test})", "x", "y", "z", "d", "e", "m", "w", "l2$v", "table({test})"],
}  # fmt: skip


def _expand(rng, kind, depth):
    forms = GRAMMAR[kind]
    if depth <= 0:
        forms = [form for form in forms if "{" not in form] or forms
    form = rng.choice(forms)
    while "{" in form:
        before, _, rest = form.partition("{")
        inner, _, after = rest.partition("}")
        form = before + _expand(rng, inner, depth - 1) + after
    return form


def _numbers(rng, count):
    pool = rng.choice([["1", "2", "3", "4", "7"], ["1", "2.5", "4", "-3", "NA"], ["0.5", "2", "6"]])
    return rng.choices(pool, k=count)


def random_program(rng):
    """The statements of one program: a start that makes its variables, and then random ones."""
    x, y, a, b = (f"c({', '.join(_numbers(rng, 4))})" for _ in range(4))
    start = [
        f"x <- {x}", f"y <- {y}", "z <- y", "w <- c(a = 1, b = 5, c = 2, d = 8)", "k <- 2",
        f"d <- data.frame(a = {a}, b = {b}, g = factor(c('u', 'v', 'u', 'w')))", "e <- d",
        "m <- matrix(1:12, 4)", "l <- list(v = x, s = 3)", "l2 <- l",
        "f <- function(u) u * 2 - u[1]", "g <- function(u, at) { u[at] <- 0; u }",
    ]  # fmt: skip
    kinds = rng.choices(["change", "shown"], k=12)
    return start + [_expand(rng, kind, 2) for kind in kinds] + ["x", "z", "d", "m"]


def run_in_r(programs):
    """For each program, the statements that R can run, each with what it prints."""
    with tempfile.TemporaryDirectory() as folder:
        runner, given, ran = (Path(folder) / name for name in ("run.R", "in.json", "out.json"))
        runner.write_text(_RUNNER)
        given.write_text(json.dumps(programs))
        subprocess.run([os.environ.get("RSCRIPT", "Rscript"), runner, given, ran], check=True)
        return json.loads(ran.read_text())


def verdicts(program):
    """Port a recorded program, run the Python, and judge each statement that prints."""
    script = "".join(f'{source}\ncat("@@")\n' for source, _ in program)
    with Session(script) as session:
        statements = session.port(script)
        python = "\n".join([session.imports(), *(each.python for each in statements)])
    output = io.StringIO()
    with contextlib.redirect_stdout(output), warnings.catch_warnings(action="ignore"):
        # `Call:` and the headings of tables are read from the source.
        linecache.cache["<ported>"] = (len(python), None, python.splitlines(True), "<ported>")
        with separate_stream(), options():
            exec(compile(python, "<ported>", "exec"), {})  # noqa: S102
    for (_, expected), statement, printed in zip(
        program, statements[::2], output.getvalue().split("@@")
    ):
        if not expected:
            continue
        if statement.reason is not None:
            yield "left", statement, expected, printed
        else:
            yield _compare(expected, printed), statement, expected, printed


def _compare(expected, printed):
    """A single number may have lost its name, and an empty vector its type."""
    theirs, ours = without_echo(expected), without_echo(printed)
    if theirs == ours or (expected.endswith("(0)") and printed.strip().endswith("(0)")):
        return "right"
    if ours[:1] == ["[1]"] and theirs[-(len(ours) - 1) :] == ours[1:] and "[1]" not in theirs:
        return "right but for names"
    return "wrong"


def record_lectures():
    """Write beside each lecture what R prints for its statements."""
    for path in sorted(FOLDER.glob("lectures/*.R")):
        source = f"set.seed(1)\n{path.read_text()}"
        program = [source[slice(*node.origin[1:])] for node in parse_program(source).statements]
        lines = map(json.dumps, run_in_r([program])[0])
        path.with_suffix(".json").write_text("[\n" + ",\n".join(lines) + "\n]\n")


def main():
    is_recording = sys.argv[1] == "record"
    count, seed = (40, 1) if is_recording else map(int, sys.argv[1:3])
    rng = random.Random(seed)
    programs = run_in_r([random_program(rng) for _ in range(count)])
    if is_recording:
        record_lectures()
        RECORDED.write_text("[\n" + ",\n".join(map(json.dumps, programs)) + "\n]\n")
    counts = Counter()
    for program in programs:
        for verdict, statement, expected, printed in verdicts(program):
            counts[verdict] += 1
            if verdict == "wrong":
                changes = [source for source, text in program[12:] if not text]
                print(*(source for source, _ in program[:2] + program[5:6]), *changes, sep="; ")
                print(f">>> {statement.source}\n{statement.python}\n{expected}\n{printed}")
                break
    print(dict(counts))


if __name__ == "__main__":
    main()
