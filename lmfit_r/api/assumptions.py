"""Checks on a model's assumptions."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from lmfit_r.api.running import run
from lmfit_r.base.arguments import choose
from lmfit_r.base.errors import ModelError
from lmfit_r.core.call import new_request
from lmfit_r.core.caller import Caller
from lmfit_r.design.columns import build_design
from lmfit_r.design.extra_variables import row_values
from lmfit_r.design.request import frame_for
from lmfit_r.graphics.canvas import panels
from lmfit_r.inference import assumptions
from lmfit_r.inference.coefficients import ALTERNATIVES
from lmfit_r.inference.durbin_watson import durbin_watson
from lmfit_r.inference.model import LinearModel
from lmfit_r.language.deparse import deparse
from lmfit_r.language.parse import parse_formula
from lmfit_r.language.terms import expand
from lmfit_r.probability.tails import chisq_tail, t_quantile
from lmfit_r.render.figures.diagnostics import draw_box_cox
from lmfit_r.results.fits import linear_model_of, model_of
from lmfit_r.results.htest import HTest
from lmfit_r.results.pandas_types import table, vector
from lmfit_r.results.printable import Record
from lmfit_r.solve.interpolation import interpolating_spline
from lmfit_r.values.convert import as_frame
from lmfit_r.values.vectors import Factor, array_of, as_factor


def _model(verb: str, given: Any, data: Any, caller: Caller) -> tuple[LinearModel, str]:
    """The model of a fit, or of a formula with its data, and what the caller called it."""
    if isinstance(given, str):
        model = run(*new_request("lm", given, data, {}, caller))
        assert isinstance(model, LinearModel)
        return model, deparse(model.request.words["formula"])
    model = linear_model_of(given, verb)
    if data is not None:
        model = replace(model, request=replace(model.request, data=as_frame(data)))
    return model, deparse(caller.words("formula", given, "<fit>"))


def bptest(
    formula: Any, varformula: str | None = None, studentize: bool = True, data: Any = None
) -> HTest:
    """The Breusch-Pagan test of constant variance, for a fit from `lm` or a formula and `data`.

    `varformula` names what the variance may depend on; the default is the model's own terms.
    `studentize` gives Koenker's version, which doesn't assume normal errors.
    """
    caller = Caller(bptest)
    model, name = _model("bptest", formula, data, caller)
    matrix = model.matrix
    if varformula is not None:
        terms = expand(parse_formula(varformula))
        frame = frame_for(model.request, model.frame, terms, caller)
        design = build_design(terms, frame.values, model.request.contrasts)
        matrix = design.matrix(frame.values, frame.count)
    statistic, df = assumptions.breusch_pagan(model, matrix, studentize)
    method = "studentized " * studentize + "Breusch-Pagan test"
    return HTest(method, name, "BP", statistic, float(chisq_tail(statistic, df)), df)


def dwtest(
    formula: Any,
    order_by: Any = None,
    alternative: str = "greater",
    *,
    exact: bool | None = None,
    data: Any = None,
) -> HTest:
    """The Durbin-Watson test of autocorrelation, for an unweighted fit or a formula and `data`.

    Args:
        order_by: A vector, or a formula such as "~ year", by which to order the rows.
        alternative: "greater", "two.sided" or "less": the autocorrelation against 0.
        exact: The exact p-value, not the normal approximation. The default is under 100 rows.
    """
    caller = Caller(dwtest)
    model, name = _model("dwtest", formula, data, caller)
    side = choose("alternative", alternative, ALTERNATIVES)
    if model.weights is not None and not np.allclose(model.weights, 1):
        raise ModelError("the Durbin-Watson test is for unweighted fits")
    if model.df_residual < 2 or not model.deviance:
        raise ModelError("the Durbin-Watson test needs residuals with two degrees of freedom")
    order = None
    if order_by is not None:
        keys = row_values(model.request, model.frame, order_by, "order_by", caller)
        order = np.argsort(
            array_of(as_factor(keys[-1]) if isinstance(keys[-1], Factor) else keys[-1]),
            kind="stable",
        )
    statistic, lower = durbin_watson(model, order, model.nobs < 100 if exact is None else exact)
    p_value = {"greater": lower, "less": 1 - lower, "two.sided": 2 * min(lower, 1 - lower)}[side]
    claim = "true autocorrelation is " + ("not 0" if side == "two.sided" else f"{side} than 0")
    return HTest("Durbin-Watson test", name, "DW", statistic, p_value, alternative=claim)


def vif(mod: Any) -> Any:
    """Variance inflation factors; a table of generalised ones if a term has several columns."""
    result = assumptions.inflation_table(model_of(mod, "vif"))
    return vector(result["GVIF"], result.rows) if result["Df"].max() == 1 else table(result)


def boxcox(
    object: Any,
    lambda_: Sequence[float] | None = None,
    plotit: bool = True,
    interp: bool | None = None,
    *,
    data: Any = None,
    ax: Any = None,
) -> Record:
    """The Box-Cox profile log-likelihood `y` at the powers `x`, as in the MASS package.

    Args:
        lambda_: The powers. The default is -2 to 2 in steps of 0.1.
        plotit: Draw the profile and its 95% interval, on `ax` if one is given.
        interp: Interpolate to 100 powers. The default is to do so for a plot.
    """
    model = _model("boxcox", object, data, Caller(boxcox))[0]
    powers = np.arange(-20, 21) / 10 if lambda_ is None else np.array(lambda_, dtype=float, ndmin=1)
    heights = assumptions.box_cox(model, powers)
    if (plotit and len(powers) < 100 if interp is None else interp) and len(powers) > 1:
        grid, order = np.linspace(powers.min(), powers.max(), 100), np.argsort(powers)
        powers, heights = grid, interpolating_spline(powers[order], heights[order], grid)
    if plotit:
        cutoff = heights.max() - t_quantile(0.975, np.inf) ** 2 / 2
        draw_box_cox(panels(ax)[0], powers, heights, cutoff)
    places = range(len(powers))
    return Record({"x": vector(powers, places, named=False), "y": vector(heights, places, False)})
