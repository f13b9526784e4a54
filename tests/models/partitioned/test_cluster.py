"""The same fits on a cluster of two worker processes."""

import os
import sys
from pathlib import Path

import pandas as pd
import pytest
from tools.partitions import outcome, random_case, split, table

import lmfit_r as r
from lmfit_r.base.progress import Progress
from lmfit_r.design.partitions import tally

distributed = pytest.importorskip("distributed")
pytest.importorskip("dask.dataframe")


@pytest.fixture(scope="module")
def client():
    path = os.pathsep.join([str(Path(__file__).parents[2]), *sys.path])
    address = {"host": "127.0.0.1", "dashboard_address": None}
    address["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, env={"PYTHONPATH": path}, **address
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


@pytest.mark.parametrize("seed", range(100, 106))
def test_random_models(seed, client):
    data, parts, fit = random_case(seed)
    expected = outcome(lambda rows: r.summary(fit(rows)), data)
    assert outcome(lambda rows: r.summary(fit(rows)), parts) == expected


def test_every_kind_of_pass_reaches_the_workers(client):
    client.run(lambda: setattr(tally, "SAMPLE", 50))  # So that the quartiles take a pass.

    def work(rows):
        env = {"f": r.elementwise(lambda x: x**3)}
        fit = r.lm("y ~ f(x) + g + log(z)", rows, env=env)
        means = r.emmeans(fit, "g", weights="cells"), r.TukeyHSD(r.aov("y ~ g", rows))
        lazy = [r.resid(fit), r.predict(fit, rows[rows.z > 0])]
        totals = [f"{(x**2).sum().compute() if rows is parts else (x**2).sum():.6f}" for x in lazy]
        return r.summary(fit), r.vcovHC(fit), r.vcovCL(fit, "~ firm"), r.explain(fit), means, totals

    data = table()
    parts = split(data, [100, 250])
    assert outcome(work, parts) == outcome(work, data)


@pytest.mark.parametrize("stop", [KeyboardInterrupt, r.DataError])
def test_a_pass_that_is_stopped_leaves_the_workers_idle(stop, client, tmp_path, monkeypatch):
    def interrupt(progress):
        raise KeyboardInterrupt

    def noted(part):
        (tmp_path / str(part.index[0])).touch()
        if len(list(tmp_path.iterdir())) > 30:
            distributed.Event(stop.__name__).wait()  # So the pass can't end before it is stopped.
        return part

    def wanted_tasks(dask_scheduler):
        return [key for key, task in dask_scheduler.tasks.items() if task.who_wants]

    data, weights = table(), "w" if stop is KeyboardInterrupt else "-w"
    parts = split(data, range(4, 400, 4)).map_partitions(noted, meta=data.iloc[:0])
    if stop is KeyboardInterrupt:
        monkeypatch.setattr(Progress, "advance", interrupt)
    with pytest.raises(stop) as held:  # As a notebook does, this keeps the traceback's futures.
        r.lm("y ~ x", parts, weights=weights)
    for _ in range(1000):  # The scheduler hears of it a few messages later.
        if len(client.run_on_scheduler(wanted_tasks)) <= 30:
            break
    distributed.Event(stop.__name__).set()
    while any(client.processing().values()):
        pass
    assert held.traceback and len(list(tmp_path.iterdir())) < parts.npartitions


def test_a_fit_survives_the_loss_of_a_worker(client, tmp_path):
    data, mark, parent = table(), str(tmp_path / "died"), os.getpid()

    def fatal(part):
        """The first worker to read the sixth partition dies, with whatever it holds."""
        if os.getpid() != parent and part.index[0] == 250 and not os.path.exists(mark):
            Path(mark).touch()
            os._exit(1)
        return part

    parts = split(data, range(50, 400, 50)).map_partitions(fatal, meta=data.iloc[:0])
    found, expected = (r.lm("y ~ x + cat", rows) for rows in (parts, data))
    assert os.path.exists(mark)
    assert str(r.summary(found)) == str(r.summary(expected))


def test_options_reach_the_workers(client):
    data = pd.DataFrame({"k": [1e5, 1.5e5, 2e5] * 2, "y": [9, 19, 49, 11, 21, 51]})
    parts = split(data, [2, 4])
    with r.options(scipen=999):
        assert list(r.coef(r.lm("y ~ paste(k)", parts))) == pytest.approx([10, 10, 40])
    with r.options(contrasts=("contr.sum", "contr.poly")):
        expected = [80 / 3, -50 / 3, -20 / 3]
        assert list(r.coef(r.lm("y ~ factor(k)", parts))) == pytest.approx(expected)
