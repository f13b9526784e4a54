"""Random models, against the numbers that `tools.random_mixed` recorded from lme4 and lmerTest."""

import json

import pytest
from tools.random_mixed import RECORDED, differences, fit_model, our_numbers, random_model

FROM_R = json.loads(RECORDED.read_text())


@pytest.mark.parametrize("seed", FROM_R)
def test_a_random_model_agrees_with_r(seed):
    model = random_model(int(seed))
    assert differences(our_numbers(model, fit_model(model)), FROM_R[seed]) == []
