"""How a piece of work is timed, in Python and in R."""

import contextlib
import io
import json
import linecache
import math
import statistics
import subprocess
import tempfile
import time
import tracemalloc
import warnings
from dataclasses import asdict, dataclass
from pathlib import Path

import pandas as pd

import lmfit_r

_IMPORTS = {
    "statsmodels": "import statsmodels.formula.api as smf",
    "pyfixest": "import pyfixest as pf",
    "mixedlm": "import mixedlm",
}


@dataclass(frozen=True)
class Method:
    """How often work is repeated, and what is measured. peer.R follows the same rules.

    Attributes:
        budget: Seconds of repeats, after a warm-up and at least three of them.
        patience: Repeats stop once they have taken this long, so slow work is run only once.
        memory: Whether to measure the peak of the memory that a run allocates.
        batch: Quicker work is timed in batches this long, so that the clock costs next to nothing.
        least_cpu: Whether to take the least processor time, and not the median time on the clock.
    """

    budget: float
    patience: float
    memory: bool
    batch: float = 0.001
    least_cpu: bool = False


FULL = Method(budget=0.5, patience=4, memory=True)
BRIEF = Method(budget=0.02, patience=1.5, memory=False)


def peak_megabytes(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 2**20


def measure(work, method):
    """The time of one run, and the peak of the memory that one more allocates."""
    clock = time.process_time if method.least_cpu else time.perf_counter
    times, count = [], 1
    while sum(times) < method.patience and (
        len(times) < 4 or count * sum(times[1:]) < method.budget
    ):
        start = clock()
        for _ in range(count):
            work()
        times.append((clock() - start) / count)
        count = math.ceil(method.batch / times[-1])
    seconds = min(times) if method.least_cpu else statistics.median(times[1:] or times)
    # Tracing makes a run several times slower, which the slowest peers would make a long wait.
    is_traced = method.memory and seconds < method.patience
    return {"seconds": seconds, "megabytes": peak_megabytes(work) if is_traced else None}


def compile_as_cell(source):
    """Compile code as a notebook does, so that a result can echo the words of its call."""
    name = f"<benchmark {hash(source)}>"
    linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
    return compile(source, name, "exec")


def time_python(contender, workload, frame, method):
    """One contender's result, or None if it is a peer that the work is too much for."""
    names = {"d": frame, **{name: getattr(lmfit_r, name) for name in lmfit_r.__all__}}
    code = compile_as_cell(workload.code[contender])
    with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
        exec(_IMPORTS.get(contender) or workload.setup.get(contender, ""), names)  # noqa: S102
        try:
            return measure(lambda: exec(code, names), method)  # noqa: S102
        except (RecursionError, MemoryError):
            return None


def time_r(snippets, setup, frame, method):
    """The result of each named snippet, or None for one that fails. They share an R process."""
    factors = {
        name: frame[name].astype("category") for name in frame.select_dtypes(exclude="number")
    }
    job = {
        "rows": len(frame),
        "columns": list(frame),
        "levels": {name: list(column.cat.categories) for name, column in factors.items()},
        "text": [
            name for name in factors if not isinstance(frame[name].dtype, pd.CategoricalDtype)
        ],
        "code": snippets,
        "setup": setup,
        **asdict(method),
    }
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "job.json").write_text(json.dumps(job))
        with Path(folder, "columns.bin").open("wb") as file:
            for name in frame:
                column = factors[name].cat.codes if name in factors else frame[name]
                column.to_numpy(float).tofile(file)
        subprocess.run(["Rscript", Path(__file__).with_name("peer.R"), folder], check=True)
        return json.loads(Path(folder, "results.json").read_text())
