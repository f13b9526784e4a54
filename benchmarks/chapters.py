"""Time whole chapters of a course, ported to Python, beside `Rscript`. Plots are left out.

    python benchmarks/chapters.py FOLDER

The folder holds .Rmd or .R files and their data. Their code is run, in a copy of the folder. A
statement that can't be ported is left out of R's script too, so both sides do the same work. A time
is the least processor time of three whole runs, from the start of the interpreter.
"""

import argparse
import compileall
import contextlib
import json
import resource
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tabulate import tabulate

import lmfit_r

REPEATS = 3


def run(command):
    """Run a program quietly, and return its processor time."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def portable_statements(chapter):
    """A chapter's statements in R that draw nothing and can be ported, and their Python."""
    run(["Rscript", Path(__file__).resolve().with_name("without_plots.R"), chapter])
    statements = json.loads(Path("statements.json").read_text())
    ported = lmfit_r.port("\n".join(statements))
    lines_left = {left.line for left in ported.left}
    kept = []
    line = 1
    for statement in statements:
        if line not in lines_left:
            kept.append(statement)
        line += statement.count("\n") + 1
    return kept, str(ported)


def time_scripts(python, r):
    """The least time of each of two scripts, which are run in turn."""
    Path("timed.py").write_text(python)
    Path("timed.R").write_text(r)
    runs = [
        (run([sys.executable, "timed.py"]), run(["Rscript", "timed.R"])) for _ in range(REPEATS)
    ]
    return [min(times) for times in zip(*runs)]


def table_row(name, count, ours, theirs):
    return [name, count, f"{ours:.2f}", f"{theirs:.2f}", f"{theirs / ours:.1f}x"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the chapters and their data")
    source = parser.parse_args().folder.resolve()
    compileall.compile_dir(Path(lmfit_r.__file__).parent, quiet=1)  # As pip does on installing.
    results = []
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        shutil.copytree(source, folder, dirs_exist_ok=True)
        for chapter in sorted([*source.glob("*.Rmd"), *source.glob("*.R")]):
            statements, python = portable_statements(chapter.name)
            times = time_scripts(python, "\n".join(statements))
            results.append([chapter.name, len(statements), *times])
        start_up = time_scripts("import lmfit_r", "")
    totals = [sum(column) for column in list(zip(*results))[1:]]
    results.append([f"all {len(results)} chapters", *totals])
    results.append(["starting up, which each chapter includes", 0, *start_up])
    headers = ["work (s)", "statements", "lmfit_r", "Rscript", "ratio"]
    print(tabulate([table_row(*row) for row in results], headers, "pipe", disable_numparse=True))


if __name__ == "__main__":
    main()
