"""What the tests of a fit's residuals need of the fit."""

import numpy as np

from lmfit_r.base.errors import ModelError
from lmfit_r.core.abilities import HasDesign
from lmfit_r.core.least_squares_fit import LeastSquares

_NEARLY_ONE = 1e-5


def check_unweighted(model: HasDesign, test_name: str) -> None:
    """Refuse a weighted fit. R's versions of these tests would ignore its weights."""
    weights = model.case_weights
    # `np.allclose` would take longer than a small test does.
    if weights is not None and np.count_nonzero(np.abs(weights - 1) > _NEARLY_ONE):
        raise ModelError(f"{test_name} is for unweighted fits")


def check_imperfect(model: LeastSquares) -> None:
    """Refuse a fit whose residuals are all zero."""
    if not model.deviance:
        raise ModelError("the fit is perfect, so it has no residuals to test")
