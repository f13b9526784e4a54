"""The stream's bookkeeping. R's numbers for each law are in draws.cases."""

import numpy as np
import pytest

import lmfit_r
from lmfit_r import DataError, LimitError, LmfitWarning, rbinom, rgamma, rnorm, runif, set_seed
from lmfit_r.probability.sampling import with_replacement
from lmfit_r.probability.stream import Stream


def seeded():
    stream = Stream()
    stream.seed(1)
    return stream


def test_a_saved_place_can_be_returned_to_again_and_again():
    stream = seeded()
    stream.uniforms(3)
    state = stream.save()
    for _ in range(2):
        drawn = stream.normals(2)
        assert drawn == pytest.approx([1.329799, 1.272429], abs=1e-6)
        drawn[:] = 0
        stream.uniforms(50_000)
        stream.restore(state)


def test_short_draws_join_up_to_a_long_one():
    short, long = seeded(), seeded()
    assert (np.concatenate([short.normals(37) for _ in range(400)]) == long.normals(14_800)).all()
    parts = [with_replacement(short, 50, 50) for _ in range(900)]
    assert (np.concatenate(parts) == with_replacement(long, 50, 45_000)).all()


@pytest.mark.parametrize(
    ("name", "arguments", "weighted_sum", "following"),
    [
        ("rexp", (50_000,), 1262026475.84, 0.962788150646),
        ("rgamma", (50_000, 1), 1252174526.33, 0.975080520147),
        ("rgamma", (50_000, 20), 24974822026, 0.619574539363),
        ("rt", (50_000, 5), 62526.4647496, 0.0361092516687),
        ("rbinom", (50_000, 200, 0.3), 74945146627, 0.803417628864),
        ("rbinom", (50_000, 5000, 0.8), 5000017370299, 0.456335746683),
        ("rbinom", (50_000, 10, 0.5), 6254379252, 0.57791486755),
        ("rpois", (50_000, 30), 37509717482, 0.599983162945),
        ("sample", (50_000,), 31280632689505, 0.714130677748),
        ("sample", (1_000_000, 50_000), 623347507478120, 0.635281992843),
    ],
)
def test_long_runs_are_r_s(name, arguments, weighted_sum, following):
    """R's `sum(x * seq_along(x))`, and the uniform that it draws next."""
    set_seed(1)
    x = np.array(getattr(lmfit_r, name)(*arguments), float)
    assert x @ np.arange(1, len(x) + 1) == pytest.approx(weighted_sum, rel=1e-10)
    assert runif(1) == pytest.approx(following, rel=1e-10)


def test_numpy_is_left_alone():
    before = np.random.get_state()
    set_seed(1)
    rnorm(5)
    assert all(map(np.array_equal, before, np.random.get_state()))


def test_one_draw_is_a_number():
    set_seed(1)
    one = runif(1)
    assert isinstance(one, float) and len(one) == 1 and one[0] == pytest.approx(0.2655087)
    assert isinstance(rbinom(1, 5, 0.5), int)


def test_invalid_parameters_warn():
    with pytest.warns(LmfitWarning, match="rnorm"):
        assert np.isnan(rnorm(2, sd=-1)).all()


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (lambda: set_seed(2**31), DataError),
        (lambda: set_seed("a"), DataError),
        (lambda: rnorm(-1), DataError),
        (lambda: rnorm(2, "a"), DataError),
        (lambda: rnorm(2, None), DataError),
        (lambda: rgamma(2, 1, rate=2, scale=2), DataError),
        (lambda: rnorm(10**12), LimitError),
        (lambda: rbinom(1, 2**31, 0.5), LimitError),
    ],
)
def test_refusals(call, error):
    with pytest.raises(error):
        call()
