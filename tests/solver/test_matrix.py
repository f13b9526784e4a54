"""With many levels the verbs work on the sparse matrix, and give what the dense one gives."""

import numpy as np
import pandas as pd
import pytest

from lmfit_r import boxcox, dwtest, lm, model_matrix, vcovCL

RNG = np.random.default_rng(0)
D = pd.DataFrame({"x": RNG.normal(50, size=9000), "y": RNG.lognormal(size=9000)})
D = D.assign(g=pd.Categorical(RNG.integers(0, 60, 9000)), c=RNG.integers(0, 900, 9000))


@pytest.mark.parametrize("terms", ["x + g", "x * g", "C(g, sum) + x"])
def test_sparse_and_dense_agree(terms):
    wide = lm(f"y ~ {terms}", D)
    columns = model_matrix(wide).to_numpy()
    plain = lm("y ~ m", D, env={"m": columns[:, 1:]})
    assert wide.matrix.mostly_zeros and not plain.matrix.mostly_zeros
    assert (wide.matrix.sparse().toarray() == columns).all()
    for verb in (
        lambda fit: dwtest(fit, order_by=D.c).p_value,
        lambda fit: vcovCL(fit, D.c).to_numpy().diagonal(),
        lambda fit: boxcox(fit, plotit=False).y,
    ):
        np.testing.assert_allclose(verb(wide), verb(plain), rtol=1e-7)
