"""Time lmfit_r beside R, fixest, statsmodels and pyfixest, and print Markdown tables.

    python benchmarks/run.py [GROUP ...] [-k TEXT] [--peers R,fixest] [--least-cpu]

It needs `pip install ".[bench]"`, and `Rscript` with the packages that peer.R loads.
"""

import argparse
import compileall
import dataclasses
import itertools
import statistics
import subprocess
import sys
import time
from pathlib import Path

import categorical
import classical
import cliffs
import correlated
import inference
import mixed
import other_models
import resampling
import simulation
import sweep
import workloads
from tables import print_results, print_sections, print_table, shown
from timing import BRIEF, FULL, measure, time_python, time_r
from workloads import numbers, table

import lmfit_r

GROUPS = {
    **workloads.GROUPS,
    **cliffs.GROUPS,
    **inference.GROUPS,
    **resampling.GROUPS,
    **mixed.GROUPS,
    **correlated.GROUPS,
    **categorical.GROUPS,
    **other_models.GROUPS,
    **classical.GROUPS,
    **simulation.GROUPS,
    **sweep.GROUPS,
}
PEERS = ("R", "fixest", "statsmodels", "pyfixest", "mixedlm")


def results_of(workloads, peers, least_cpu):
    """Each workload with its results by contender. Those that share a table share an R process."""
    in_r = [peer for peer in peers if peer in ("R", "fixest")]
    for make, group in itertools.groupby(workloads, lambda workload: workload.make):
        same, frame = list(group), make()
        method = dataclasses.replace(BRIEF if same[0].brief else FULL, least_cpu=least_cpu)
        snippets = {f"{w.name} {p}": w.code[p] for w in same for p in in_r if p in w.code}
        setup = "\n".join(dict.fromkeys(workload.setup.get("R", "") for workload in same))
        from_r = time_r(snippets, setup, frame, method) if snippets else {}
        for workload in same:
            results = {
                who: from_r[f"{workload.name} {who}"]
                if who in in_r
                else time_python(who, workload, frame, method)
                for who in ("lmfit_r", *peers)
                if who in workload.code
            }
            yield workload, {who: result for who, result in results.items() if result}


def scaling():
    rows = []
    for count in (10**6, 3 * 10**6, 10**7):
        frame = table(count, 10, [1000])()
        formula = f"y ~ {numbers(10)} + f1"
        result = measure(lambda: str(lmfit_r.summary(lmfit_r.lm(formula, frame))), FULL)  # noqa: B023
        share = result["megabytes"] * 2**20 / frame.memory_usage().sum()
        rows.append([f"{count:,}", shown(1000 * result["seconds"]), f"{share:.2f}x"])
    print_table(["rows, by 10 numeric and 1,000 levels", "ms", "extra memory / frame"], rows)
    script = (
        "import time, numpy, pandas, scipy.linalg, scipy.special; start = time.perf_counter();"
        "import lmfit_r; print(time.perf_counter() - start)"
    )
    compileall.compile_dir(Path(lmfit_r.__file__).parent, quiet=1)  # As pip does on installing.
    times = [float(subprocess.check_output([sys.executable, "-c", script])) for _ in range(5)]
    print(f"`import lmfit_r` adds {statistics.median(times):.3f} s.")


def run_group(group, wanted_text, peers, least_cpu):
    """Time the group's work whose name or size holds some text, and print its tables."""
    chosen = [work for work in GROUPS[group] if wanted_text in f"{work.name}, {work.size}"]
    if not chosen:
        return
    timed = list(results_of(chosen, peers, least_cpu))
    print_results(timed, peers)
    if chosen[0].section:
        print_sections(timed)
    if group == "sweep" and sweep.functions_left_out():
        print("Not in the sweep:", ", ".join(sweep.functions_left_out()), end="\n\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", help=f"any of {', '.join(GROUPS)} and scaling")
    parser.add_argument("-k", default="", help="only work whose name or size holds this text")
    parser.add_argument("--peers", default=",".join(PEERS), help="comma-separated; may be empty")
    parser.add_argument(
        "--least-cpu", action="store_true", help="take the least processor time, on a busy machine"
    )
    arguments = parser.parse_args()
    peers = [peer for peer in arguments.peers.split(",") if peer]
    known = [*GROUPS, "scaling"]
    if unknown := [group for group in arguments.groups if group not in known]:
        parser.error(f"there is no group {unknown[0]}; choose among {', '.join(known)}")
    for group in arguments.groups or known:
        print(f"### {group}", end="\n\n", flush=True)
        start = time.perf_counter()
        if group == "scaling":
            scaling()
        else:
            run_group(group, arguments.k, peers, arguments.least_cpu)
        print(f"{group} took {time.perf_counter() - start:.0f} s.", file=sys.stderr)


if __name__ == "__main__":
    main()
