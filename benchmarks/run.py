"""Time lmfit_r beside R, fixest, statsmodels and pyfixest, and print Markdown tables.

    python benchmarks/run.py [GROUP ...] [-k TEXT] [--peers R,fixest]

It needs `pip install ".[bench]"`, and `Rscript` with the packages that peer.R loads.
"""

import argparse
import compileall
import contextlib
import io
import itertools
import json
import linecache
import math
import statistics
import subprocess
import sys
import tempfile
import time
import tracemalloc
import warnings
from pathlib import Path

import categorical
import classical
import cliffs
import correlated
import inference
import mixed
import other_models
import pandas as pd
import resampling
import simulation
import sweep
import workloads
from tabulate import tabulate
from workloads import numbers, table

import lmfit_r

GROUPS = (
    workloads.GROUPS
    | classical.GROUPS
    | cliffs.GROUPS
    | other_models.GROUPS
    | categorical.GROUPS
    | resampling.GROUPS
)
GROUPS |= inference.GROUPS
GROUPS |= mixed.GROUPS
GROUPS |= correlated.GROUPS
GROUPS |= simulation.GROUPS
GROUPS |= sweep.GROUPS
PEERS = ("R", "fixest", "statsmodels", "pyfixest", "mixedlm")
BUDGET = 0.5  # Seconds of repeats, after a warm-up and at least three of them.
PATIENCE = 8  # Repeats stop once they have taken this long.
BRIEF_BUDGET = 0.02
BRIEF_PATIENCE = 1.5
# Quicker work is timed in batches this long, so that the clock costs next to nothing.
BATCH = 0.001


def peak_megabytes(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 2**20


def time_limits(brief):
    """The budget and the patience."""
    return (BRIEF_BUDGET, BRIEF_PATIENCE) if brief else (BUDGET, PATIENCE)


def measure(work, brief=False):
    """The median time of repeats, and the peak of the memory that one more allocates."""
    budget, patience = time_limits(brief)
    times, count = [], 1
    while sum(times) < patience and (len(times) < 4 or count * sum(times[1:]) < budget):
        start = time.perf_counter()
        for _ in range(count):
            work()
        times.append((time.perf_counter() - start) / count)
        count = math.ceil(BATCH / times[-1])
    megabytes = None if brief else peak_megabytes(work)
    return {"seconds": statistics.median(times[1:] or times), "megabytes": megabytes}


def compile_as_cell(source):
    """Compile code as a notebook does, so that a result can echo the words of its call."""
    name = f"<benchmark {hash(source)}>"
    linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
    return compile(source, name, "exec")


def time_python(contender, workload, frame):
    names = {"d": frame, **{name: getattr(lmfit_r, name) for name in lmfit_r.__all__}}
    imports = {
        "statsmodels": "import statsmodels.formula.api as smf",
        "pyfixest": "import pyfixest as pf",
        "mixedlm": "import mixedlm",
    }
    code = compile_as_cell(workload.code[contender])
    with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
        exec(imports.get(contender) or workload.setup.get(contender, ""), names)  # noqa: S102
        try:
            return measure(lambda: exec(code, names), workload.brief)  # noqa: S102
        except (RecursionError, MemoryError):
            return None


def time_r(snippets, setup, frame, brief):
    budget, patience = time_limits(brief)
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
        "budget": budget,
        "patience": patience,
        "memory": not brief,
        "batch": BATCH,
    }
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "job.json").write_text(json.dumps(job))
        with Path(folder, "columns.bin").open("wb") as file:
            for name in frame:
                (factors[name].cat.codes if name in factors else frame[name]).to_numpy(
                    float
                ).tofile(file)
        subprocess.run(["Rscript", Path(__file__).with_name("peer.R"), folder], check=True)
        return json.loads(Path(folder, "results.json").read_text())


def results_of(workloads, peers):
    """Each workload's results by contender. Those that share a table share an R process."""
    for make, group in itertools.groupby(workloads, lambda workload: workload.make):
        same, frame = list(group), make()
        in_r = [peer for peer in peers if peer in ("R", "fixest")]
        snippets = {f"{w.name} {p}": w.code[p] for w in same for p in in_r if p in w.code}
        setup = "\n".join(dict.fromkeys(workload.setup.get("R", "") for workload in same))
        from_r = time_r(snippets, setup, frame, same[0].brief) if snippets else {}
        for workload in same:
            results = {
                who: from_r[f"{workload.name} {who}"]
                if who in in_r
                else time_python(who, workload, frame)
                for who in ("lmfit_r", *peers)
                if who in workload.code
            }
            yield workload.name, {who: result for who, result in results.items() if result}


def shown(number):
    return f"{number:,.0f}" if number >= 100 else f"{number:.3g}"


def ratio_text(ratio):
    return f"{ratio:.1f}x" if ratio >= 0.1 else f"{ratio:.2f}x"


def report(workloads, peers):
    peers = [peer for peer in peers if any(peer in workload.code for workload in workloads)]
    has_memory = not workloads[0].brief
    rows = []
    for name, results in results_of(workloads, peers):
        times = [
            shown(1000 * results[w]["seconds"]) if w in results else "" for w in ("lmfit_r", *peers)
        ]
        ours = results.pop("lmfit_r")
        best = min(results.values(), key=lambda result: result["seconds"], default=None)
        row = [name, *times, ratio_text(best["seconds"] / ours["seconds"]) if best else ""]
        if has_memory:
            row.append(" / ".join(f"{one['megabytes']:,.0f}" for one in (ours, best) if one))
        rows.append(row)
    headers = ["work (ms)", "lmfit_r", *peers, "ratio"]
    if has_memory:
        headers.append("peak MB")
    align = ["left", *["right"] * (len(headers) - 1)]
    print(
        tabulate(rows, headers, "pipe", disable_numparse=True, colalign=align),
        end="\n\n",
        flush=True,
    )


def scaling():
    rows = []
    for count in (10**6, 3 * 10**6, 10**7):
        frame = table(count, 10, [1000])()
        formula = f"y ~ {numbers(10)} + f1"
        result = measure(lambda: str(lmfit_r.summary(lmfit_r.lm(formula, frame))))  # noqa: B023
        share = result["megabytes"] * 2**20 / frame.memory_usage().sum()
        rows.append([f"{count:,}", shown(1000 * result["seconds"]), f"{share:.2f}x"])
    headers = ["rows, by 10 numeric and 1,000 levels", "ms", "extra memory / frame"]
    print(tabulate(rows, headers, "pipe", disable_numparse=True), end="\n\n")
    script = (
        "import time, numpy, pandas, scipy.linalg, scipy.special; start = time.perf_counter();"
        "import lmfit_r; print(time.perf_counter() - start)"
    )
    compileall.compile_dir(Path(lmfit_r.__file__).parent, quiet=1)  # As pip does on installing.
    times = [float(subprocess.check_output([sys.executable, "-c", script])) for _ in range(5)]
    print(f"`import lmfit_r` adds {statistics.median(times):.3f} s.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", help=f"any of {', '.join(GROUPS)} and scaling")
    parser.add_argument("-k", default="", help="only work whose name holds this text")
    parser.add_argument("--peers", default=",".join(PEERS), help="comma-separated; may be empty")
    arguments = parser.parse_args()
    peers = [peer for peer in arguments.peers.split(",") if peer]
    for group in arguments.groups or [*GROUPS, "scaling"]:
        if group == "scaling":
            scaling()
        elif chosen := [workload for workload in GROUPS[group] if arguments.k in workload.name]:
            report(chosen, peers)
        if group == "sweep" and sweep.functions_left_out():
            print("Not in the sweep:", ", ".join(sweep.functions_left_out()), end="\n\n")


if __name__ == "__main__":
    main()
