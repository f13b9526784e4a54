import numpy as np
import pytest

from lmfit_r import rbeta, rbinom, rchisq, rexp, rgamma, rnorm, rpois, rt, runif, sample, set_seed
from lmfit_r.probability import lookahead
from lmfit_r.probability.current_stream import current_stream

DRAWS = [
    rexp,
    lambda n: runif(n, 2, 5),
    lambda n: rnorm(n, 10, 3),
    lambda n: rexp(n, rate=n),
    lambda n: rnorm(n, np.arange(n), 2),
    lambda n: rgamma(n, 2, scale=np.arange(n) % 3),
    lambda n: rbeta(n, 2, 3),
    lambda n: rpois(n, 4),
    lambda n: rt(n, 4, ncp=1),
    lambda n: rgamma(n, 2),
    lambda n: rgamma(n, 0.3),
    lambda n: rt(n, 4),
    lambda n: rpois(n, 30),
    lambda n: rbinom(n, 500, 0.4),
    lambda n: sample(40, n, replace=True),
    lambda n: sample([1, 5, 9], n, replace=True, prob=[0.2, 0.5, 0.3]),
    lambda n: sample(300, n, replace=True, prob=np.arange(300) + 100),
]


@pytest.mark.parametrize("draw", DRAWS)
def test_working_ahead_changes_no_draw_whatever_comes_between(draw, monkeypatch):
    def simulation():
        parts = []
        for seed in (1, 2):
            set_seed(seed)
            for other in (runif, rnorm, rexp):
                parts += [draw(size) for size in [17, 2, 60] * 15]
                parts.append(other(3))
            parts += [draw(5) for _ in range(40)]
            parts += [draw(2000), draw(5)]
        return np.concatenate([np.asarray(part) for part in parts])

    found = simulation()
    monkeypatch.setattr(lookahead, "_STREAK", np.inf)
    np.testing.assert_allclose(found, simulation(), rtol=1e-12)


def test_a_place_saved_in_a_loop_is_that_of_the_last_draw():
    set_seed(1)
    for _ in range(50):
        rexp(4)
    place = current_stream().save()
    following = runif(3).tolist()
    set_seed(1)
    rexp(200)
    assert runif(3).tolist() == following
    current_stream().restore(place)
    assert runif(3).tolist() == following


def test_calls_that_differ_in_their_rates_get_rs_draws():
    set_seed(1)
    differences = [rexp(3, 2).sum() - rexp(4, 0.5).sum() for _ in range(100)]
    assert sum(differences) == pytest.approx(-526.068502620169, rel=1e-13)


def test_runs_of_two_lengths_leave_the_stream_where_r_does():
    set_seed(2)
    total = sum(rchisq(7, 3).sum() + rchisq(11, 3).sum() for _ in range(700))
    assert [total, runif(1)] == pytest.approx(
        [3.79460929329826e04, 6.67004458606243e-01], rel=1e-12
    )
