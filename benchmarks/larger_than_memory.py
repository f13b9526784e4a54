"""`lm` on Parquet files five times the size of the workers' memory, beside dask-ml.

    pip install ".[dask]" dask-ml
    python benchmarks/larger_than_memory.py [--limit 800] [--times 5] [--repeats 3]

A worker takes over 300 MB before it reads anything, and Dask pauses it at 80% of its limit.
Times are the least of some repeats, and are also given in plain reads of the columns used.
"""

import argparse
import logging
import math
import os
import tempfile
import time
from pathlib import Path

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
from distributed import Client, LocalCluster

from lmfit_r import lm, summary

NUMBERS = [f"x{number}" for number in range(1, 9)]
MODELS = {
    "numbers": ["y", *NUMBERS],
    "with text": ["y", *NUMBERS, "g"],
}
WORKERS = (1, 2)


def write_files(folder, megabytes, rows):
    """Files of `rows` rows each, to at least that size on disk. Returns their rows and bytes."""
    files = size = 0
    while size < megabytes * 1e6:
        random = np.random.default_rng(files)
        part = pd.DataFrame(random.normal(size=(rows, len(NUMBERS))), columns=NUMBERS)
        level = random.integers(0, 10, rows)
        part["y"] = part.sum(axis=1) + level / 10 + random.normal(size=rows)
        part["g"] = pd.array([f"group {x}" for x in "abcdefghij"], "string[pyarrow]").take(level)
        path = Path(folder, f"{files:05}.parquet")
        part.to_parquet(path)
        files, size = files + 1, size + path.stat().st_size
    return files * rows, size


def seconds(work):
    """How long some work takes, and its result."""
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def plain_read(data, columns):
    """Read the columns into pandas, a partition at a time, and do nothing with them."""
    return data[columns].map_partitions(lambda part: len(part), meta=("rows", int)).compute().sum()


def fit_and_summary(data, columns):
    """The seconds of the fit and of its printed summary, and the slopes of the numbers."""
    fitting, fit = seconds(lambda: lm(f"y ~ {' + '.join(columns[1:])}", data))
    return fitting, seconds(lambda: str(summary(fit)))[0], fit.coef[NUMBERS].to_numpy()


def dask_ml_fit(data):
    """Its quickest solver that is exact for least squares, with no penalty."""
    from dask_ml.linear_model import LinearRegression

    both = data[MODELS["numbers"]].to_dask_array(lengths=True)
    return LinearRegression(solver="newton", C=math.inf).fit(both[:, 1:], both[:, 0]).coef_


def peer(client, data, slopes, patience):
    """dask-ml's line of the report. It keeps the data in the workers, and so may not finish."""
    from concurrent.futures import ThreadPoolExecutor

    pool = ThreadPoolExecutor(1)
    job = pool.submit(seconds, lambda: dask_ml_fit(data))
    try:
        elapsed, found = job.result(patience)
    except Exception as error:
        client.close()
        return f"no result ({type(error).__name__}; it was given {patience:g} s)"
    finally:
        pool.shutdown(wait=False)
    return f"{elapsed:.1f} s for coefficients alone, within {np.abs(found - slopes).max():.0e}"


def cluster_of(workers, limit, folder):
    """Workers of one thread each, on this machine alone."""
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        memory_limit=f"{limit}MB",
        local_directory=folder,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        silence_logs=logging.CRITICAL,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--limit", type=int, default=800, help="each worker's memory, in MB")
    parser.add_argument("--times", type=float, default=5, help="the files, over all that memory")
    parser.add_argument("--rows", type=int, default=250_000, help="in each file")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--patience", type=float, default=300, help="seconds for dask-ml; or 0")
    options = parser.parse_args()
    dask.config.set({"distributed.admin.large-graph-warning-threshold": "100MB"})
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as spill:
        rows, size = write_files(folder, options.limit * max(WORKERS) * options.times, options.rows)
        print(
            f"{rows:,} rows, {size / 1e6:,.0f} MB of Parquet; {options.limit} MB a worker;", end=" "
        )
        print(f"{os.cpu_count()} cores\n")
        print("| workers | model | read | fit | in reads | summary | in reads |")
        print("|---|---|---|---|---|---|---|")
        fits, notes = {}, []
        for workers in WORKERS:
            with cluster_of(workers, options.limit, spill) as cluster, Client(cluster) as client:
                data = dd.read_parquet(folder)
                fit_and_summary(data.partitions[:4], MODELS["with text"])  # The workers' imports.
                for name, columns in MODELS.items():
                    runs = []
                    for _ in range(options.repeats):
                        read = seconds(lambda x=data, wanted=columns: plain_read(x, wanted))[0]
                        *times, slopes = fit_and_summary(data, columns)
                        runs.append([read, *times])
                    read, fit, printed = np.min(runs, axis=0)
                    fits[workers, name] = fit, slopes
                    cells = (
                        f"{fit:.1f} s | {fit / read:.2f} | {printed:.1f} s | {printed / read:.2f}"
                    )
                    print(f"| {workers} | {name} | {read:.1f} s | {cells} |", flush=True)
                if options.patience and workers == max(WORKERS):
                    slopes = fits[workers, "numbers"][1]
                    notes.append(
                        f"dask-ml, numbers: {peer(client, data, slopes, options.patience)}"
                    )
        for name in MODELS:
            notes.append(f"From 1 worker to 2, {name}: {fits[1, name][0] / fits[2, name][0]:.2f}x")
        print("", *notes, sep="\n")


if __name__ == "__main__":
    main()
