"""Threads and processes never repeat each other's draws, or overwrite each other's seeds."""

import multiprocessing
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from lmfit_r import data, lm, rexp, rnorm, runif, sample, set_seed, simulate

# R's `rnorm(1)` after each seed.
FIRST_NORMAL = {1: -0.626453810742, 2: -0.896914546625}


@pytest.mark.skipif(sys.platform != "linux", reason="forking is safe only on Linux")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("seed", [None, 1])
def test_forked_workers_draw_apart(seed):
    set_seed(seed)
    lm("dist ~ speed", data("cars"))
    context = multiprocessing.get_context("fork")
    queue = context.SimpleQueue()
    children = [context.Process(target=lambda: queue.put(float(rnorm(1)))) for _ in range(3)]
    for child in children:
        child.start()
    for child in children:
        child.join()
        assert child.exitcode == 0
    assert len({queue.get() for _ in children}) == 3
    if seed:
        assert rnorm(1) == pytest.approx(FIRST_NORMAL[seed])


SCRIPT = """
import multiprocessing
from lmfit_r import rnorm, set_seed

set_seed(1)
at_the_top = float(rnorm(1))

def work(queue):
    unseeded = float(rnorm(1))
    set_seed(2)
    queue.put((at_the_top, unseeded, float(rnorm(1))))

if __name__ == "__main__":
    context = multiprocessing.get_context("spawn")
    queue = context.SimpleQueue()
    worker = context.Process(target=work, args=(queue,))
    worker.start()
    worker.join()
    assert worker.exitcode == 0
    print(*queue.get(), float(rnorm(1)))
"""


def test_a_spawned_worker_has_the_script_s_data_but_not_its_next_draws(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(SCRIPT)
    output = subprocess.check_output([sys.executable, script], text=True)
    at_the_top, unseeded, seeded, in_the_parent = map(float, output.split())
    assert [at_the_top, seeded] == pytest.approx([FIRST_NORMAL[1], FIRST_NORMAL[2]])
    assert unseeded != in_the_parent


def test_a_seed_in_each_thread():
    both_seeded = threading.Barrier(2)

    def job(seed):
        set_seed(seed)
        both_seeded.wait()
        return float(rnorm(1))

    set_seed(1)
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(job, [1, 2])) == pytest.approx(list(FIRST_NORMAL.values()))
    assert rnorm(1) == pytest.approx(FIRST_NORMAL[1])


@pytest.mark.parametrize("draw", [rnorm, runif, rexp, lambda n: sample(10**9, n, replace=True)])
def test_threads_without_a_seed_share_out_the_main_thread_s_draws(draw):
    set_seed(1)
    expected = np.sort(np.asarray(draw(20_000)))
    set_seed(1)
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as pool:
            parts = pool.map(lambda _: [np.asarray(draw(50)) for _ in range(100)], range(4))
            drawn = np.sort(np.ravel(list(parts)))
    finally:
        sys.setswitchinterval(interval)
    np.testing.assert_allclose(drawn, expected, rtol=1e-12)


def test_the_seed_of_simulate_leaves_a_thread_on_the_shared_stream():
    def job():
        simulate(lm("dist ~ speed", data("cars")), seed=2)
        return float(rnorm(1))

    set_seed(1)
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(job).result() == pytest.approx(FIRST_NORMAL[1])
