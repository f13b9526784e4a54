import numpy as np
import pytest

from lmfit_r import rbinom, rexp, rgamma, rnorm, rpois, rt, runif, sample, set_seed
from lmfit_r.probability import lookahead

DRAWS = [
    rexp,
    lambda n: rgamma(n, 2),
    lambda n: rgamma(n, 0.3),
    lambda n: rt(n, 4),
    lambda n: rpois(n, 30),
    lambda n: rbinom(n, 500, 0.4),
    lambda n: sample(40, n, replace=True),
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
        return np.concatenate([np.asarray(part) for part in parts])

    found = simulation()
    monkeypatch.setattr(lookahead, "_STREAK", np.inf)
    np.testing.assert_allclose(found, simulation(), rtol=1e-12)
