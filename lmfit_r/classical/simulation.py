"""Monte Carlo p-values of tables."""

from typing import Any

from lmfit_r.base.errors import LmfitError


def note(*_: Any) -> Any:
    """Refuse to simulate."""
    raise LmfitError("`simulate_p_value` is not supported; `fisher_test` gives an exact p-value")


chi_squared_p = fisher_p = note
