"""`lm_influence` and `influence`: the quantities from which the other diagnostics are made."""

from typing import Any

import numpy as np

from lmfit_r.base.numbers import NA
from lmfit_r.core.abilities import HasFamily, HasIndependentRows, require
from lmfit_r.results.pandas_types import vector
from lmfit_r.verbs.diagnostics.influence import Influence, dfbeta, hatvalues


@np.errstate(all="ignore")
def _basic_quantities(model: HasIndependentRows, residuals: dict[str, str]) -> dict[str, Any]:
    """R's list, which ends in these kinds of residual, each under its name."""
    influence = Influence(model)
    rows = model.frame.rows
    whole_sigma = np.sqrt(np.sum(influence.residuals("deviance") ** 2) / model.df_residual)
    quantities = {
        "hat": hatvalues(model),
        "coefficients": dfbeta(model),
        "sigma": vector(*rows.pad(influence.sigma, whole_sigma, influence.has_weight)),
    }
    for name, kind in residuals.items():
        quantities[name] = vector(*rows.pad(influence.residuals(kind), NA, influence.has_weight))
    return quantities


def lm_influence(model: HasIndependentRows) -> dict[str, Any]:
    """Each row's leverage and weighted residual, and what changes when it is left out.

    Args:
        model: A fit.

    Returns:
        A dict of "hat"; "coefficients", as in `dfbeta`; "sigma", the residual standard error
        without the row; and "wt.res".

    Example:
        >>> fit = lm("dist ~ speed", data("cars"))
        >>> head(lm_influence(fit)["sigma"], 3)
               1        2        3
        15.53088 15.43338 15.51624
    """
    fit = require(model, HasIndependentRows, "lm_influence")
    return _basic_quantities(fit, {"wt.res": "deviance"})


def influence(model: HasIndependentRows) -> dict[str, Any]:
    """The same as `lm_influence`, but a glm has "dev.res" and "pear.res" in place of "wt.res".

    Args:
        model: A fit.

    Returns:
        A dict of vectors and a table, each with an entry for every row.

    Example:
        >>> list(influence(glm("am ~ wt", binomial, data("mtcars"))))
        ['hat', 'coefficients', 'sigma', 'dev.res', 'pear.res']
    """
    fit = require(model, HasIndependentRows, "influence")
    if isinstance(fit, HasFamily):
        return _basic_quantities(fit, {"dev.res": "deviance", "pear.res": "pearson"})
    return _basic_quantities(fit, {"wt.res": "deviance"})
