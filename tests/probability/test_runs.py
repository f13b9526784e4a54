import numpy as np
import pytest

from lmfit_r.probability.beta_draws import beta
from lmfit_r.probability.continuous_draws import fisher, gamma, student_t
from lmfit_r.probability.count_draws import geometric, negative_binomial, poisson
from lmfit_r.probability.runs import Method, draw_variates
from lmfit_r.probability.stream import Stream


@pytest.mark.parametrize(
    ("method_for", "parameters"),
    [
        (gamma, [0.4]),
        (gamma, [1.5]),
        (gamma, [6]),
        (student_t, [1]),
        (student_t, [5]),
        (fisher, [3, 20]),
        (fisher, [0.001, 0.001]),  # Both mean squares are often 0, which gives NaN.
        (beta, [3, 2]),
        (beta, [0.5, 0.5]),
        (beta, [0.001, 50]),
        (poisson, [12]),
        (geometric, [0.1]),
        (geometric, [1]),
        (negative_binomial, [3, 4]),
        (negative_binomial, [0.002, 1e6]),
    ],
)
def test_a_long_run_is_what_single_draws_would_give(method_for, parameters):
    method = method_for(*parameters)
    in_blocks, singly = Stream(), Stream()
    in_blocks.seed(1)
    singly.seed(1)
    np.testing.assert_allclose(
        draw_variates(in_blocks, 8000, method),
        draw_variates(singly, 8000, Method(method.variate)),
        rtol=1e-10,
    )
    assert in_blocks.uniforms(1) == singly.uniforms(1)
