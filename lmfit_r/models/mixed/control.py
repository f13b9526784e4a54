"""`lmerControl` and `glmerControl`.

Most of lme4's settings help its search to converge. Ours is another search, which doesn't need
them, so they are accepted and shown, and change no estimate.
"""

import inspect
from collections.abc import Mapping
from typing import Any

from lmfit_r.base.arguments import choose
from lmfit_r.base.checked_calls import as_flag
from lmfit_r.base.errors import ArgumentError, listed
from lmfit_r.core.control import Control

_OPTIMIZERS = ("nloptwrap", "bobyqa", "Nelder_Mead", "nlminbwrap", "optimx", "optim")
_ACTIONS = ("ignore", "message", "warning", "stop")


def _checked_control(function: str, **settings: Any) -> Control:
    control = Control(function, **settings)
    if "optimizer" in control:
        choose("optimizer", control["optimizer"], _OPTIMIZERS)
    for name in ("check_nobs_vs_nlev", "check_nobs_vs_nRE"):
        if name in control:
            choose(name, control[name], _ACTIONS)
    if "calc_derivs" in control:
        as_flag("calc_derivs", control["calc_derivs"])
    if "check_conv_singular" in control:
        choose("check_conv_singular", control["check_conv_singular"], ("ignore", "message"))
    if not isinstance(control.get("optCtrl", {}), Mapping):
        raise ArgumentError('`optCtrl` takes a dict, such as {"maxfun": 100_000}')
    return control


def lmerControl(
    optimizer: str | None = None,
    *,
    optCtrl: Mapping[str, Any] | None = None,
    calc_derivs: bool | None = None,
    check_conv_singular: str | None = None,
    check_nobs_vs_nlev: str | None = None,
    check_nobs_vs_nRE: str | None = None,
) -> Control:
    """The `control` of `lmer`, so that a call from R runs as it is. No setting changes an estimate.

    Args:
        optimizer, optCtrl: One of lme4's optimisers, such as "bobyqa", and its settings. The search
            is Newton's method whatever they are.
        calc_derivs: For `glmer`, whether the standard errors come from the Hessian of all the
            parameters. False takes the variances as known.
        check_conv_singular: "ignore" silences the warning of a singular fit.
        check_nobs_vs_nlev, check_nobs_vs_nRE: Even with "ignore", a model whose variances can't be
            told apart is refused.

    Returns:
        The settings.

    Example:
        >>> lmerControl(optimizer="bobyqa")
        lmerControl(optimizer = "bobyqa")
    """
    return _checked_control(
        "lmerControl",
        optimizer=optimizer,
        optCtrl=optCtrl,
        calc_derivs=calc_derivs,
        check_conv_singular=check_conv_singular,
        check_nobs_vs_nlev=check_nobs_vs_nlev,
        check_nobs_vs_nRE=check_nobs_vs_nRE,
    )


def glmerControl(
    optimizer: str | None = None,
    *,
    optCtrl: Mapping[str, Any] | None = None,
    calc_derivs: bool | None = None,
    check_conv_singular: str | None = None,
    check_nobs_vs_nlev: str | None = None,
    check_nobs_vs_nRE: str | None = None,
) -> Control:
    """The `control` of `glmer`.

    Args:
        optimizer, optCtrl, calc_derivs: As in `lmerControl`.
        check_conv_singular, check_nobs_vs_nlev, check_nobs_vs_nRE: As in `lmerControl`.

    Returns:
        The settings.

    Example:
        >>> glmerControl(optimizer="bobyqa", optCtrl={"maxfun": 20000})
        glmerControl(optimizer = "bobyqa", optCtrl = list(maxfun = 20000))
    """
    return _checked_control(
        "glmerControl",
        optimizer=optimizer,
        optCtrl=optCtrl,
        calc_derivs=calc_derivs,
        check_conv_singular=check_conv_singular,
        check_nobs_vs_nlev=check_nobs_vs_nlev,
        check_nobs_vs_nRE=check_nobs_vs_nRE,
    )


def read_control(given: object, kind: str) -> Control:
    """The argument `control` of the function `kind`. It may also be a plain dict."""
    function = f"{kind}Control"
    if isinstance(given, Mapping):
        settings = {str(name).replace(".", "_"): value for name, value in given.items()}
        known = inspect.signature(lmerControl).parameters
        if settings.keys() <= known.keys():
            return _checked_control(function, **settings)
        raise ArgumentError(f"`control` takes only {listed(known, most=len(known))}")
    raise ArgumentError(f'`control` takes `{function}(...)`, as in `{function}("bobyqa")`')
