"""Draws beside R's: its `sum(x * seq_along(x))` after `set.seed(1)`, and its next uniform."""

import numpy as np
import pandas as pd
import pytest

import lmfit_r
from lmfit_r import DataError, mvrnorm, rmultinom, rnbinom, runif, set_seed

SIGMA = [[2, 0.5, 0.3], [0.5, 1, 0.2], [0.3, 0.2, 3]]


@pytest.mark.parametrize(
    ("name", "arguments", "keywords", "weighted_sum", "following"),
    [
        ("rcauchy", (50, 1, 2), {}, 9500.56743876, 0.477619622136),
        ("rweibull", (500, 0.7, 3), {}, 470184.792623, 0.554177061189),
        ("rbeta", (500, 2, 5), {}, 35920.7107028, 0.278440013062),
        ("rbeta", (500, 5, 2), {}, 89329.2892972, 0.278440013062),
        ("rbeta", (500, 0.5, 3), {}, 17110.2682352, 0.593993296847),
        ("rbeta", (500, 1, 1), {}, 62629.9518437, 0.530808792915),
        ("rbeta", (50, 2, 3), {"ncp": 4}, 714.60878894, 0.609748935094),
        ("rgeom", (500, 0.05), {}, 2605359, 0.974024304189),
        ("rnbinom", (500, 3, 0.2), {}, 1547455, 0.658342666226),
        ("rnbinom", (500, 0.6), {"mu": [1, 8, 40]}, 2128983, 0.143855765695),
        ("rhyper", (500, 10, 7, 8), {}, 592128, 0.554177061189),
        ("rhyper", (500, 900, 400, 800), {}, 69316514, 0.97567076073),
        ("rgamma", (5000, 0.4), {}, 5252597.33852, 0.0790201234631),
        ("rt", (5000, 1), {}, -3134715.98881, 0.584045623895),
        ("rmultinom", (200, 30, [1, 1, 1, 1, 1, 1]), {}, 3603057, 0.530808792915),
        ("rmultinom", (200, 900, [0.1, 0, 0.3, 0.3, 0.3]), {}, 90215613, 0.312623041915),
        ("rmultinom", (200, 10, [1, 1, 1, 1, 1, 1, 1, 1, 1, 1]), {}, 2000993, 0.231604878558),
        ("rmultinom", (200, 10, [1, 1, 1]), {}, 600993, 0.658877609065),
        ("mvrnorm", (50, [1, 2, 3], SIGMA), {}, 29293.9076889, 0.673712232849),
        ("mvrnorm", (50, [0, 0], [[1, 0.8], [0.8, 1]]), {}, 561.54493105, 0.267508207355),
        ("mvrnorm", (50, [0, 0], [[1, 0], [0, 1]]), {}, 275.167519758, 0.267508207355),
        ("mvrnorm", (1, [1, 2, 3], SIGMA), {}, 11.3317913679, 0.944675268605),
        ("mvrnorm", (50, [1, 2, 3], SIGMA), {"empirical": True}, 27776.6446758, 0.673712232849),
    ],
)
def test_draws_are_r_s(name, arguments, keywords, weighted_sum, following):
    set_seed(1)
    x = np.array(getattr(lmfit_r, name)(*arguments, **keywords), float).ravel(order="F")
    assert x @ np.arange(1, len(x) + 1) == pytest.approx(weighted_sum, rel=1e-9)
    assert runif(1) == pytest.approx(following, rel=1e-10)


def test_random_vectors_keep_their_names():
    assert list(mvrnorm(3, {"a": 0, "b": 1}, np.eye(2)).columns) == ["a", "b"]
    assert list(rmultinom(2, 5, {"x": 1, "y": 2}).index) == ["x", "y"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rnbinom(2, 3), "`prob` or `mu`"),
        (lambda: rnbinom(2, 3, prob=0.5, mu=1), "`prob` or `mu`"),
        (lambda: rmultinom(1, 5, [0, 0]), "positive weights"),
        (lambda: mvrnorm(2, [0, 0], SIGMA), "2 rows and columns"),
        (lambda: mvrnorm(2, [0, 0], [[1, 2], [2, 1]]), "not positive definite"),
        (
            lambda: mvrnorm(2, {"b": 0, "a": 1}, pd.DataFrame(np.eye(2), ["a", "b"], ["a", "b"])),
            "one order",
        ),
    ],
)
def test_refusals(call, message):
    with pytest.raises(DataError, match=message):
        call()
