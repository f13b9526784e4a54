"""Confidence intervals for all of a mixed model's parameters, and the table of `tidy`."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.arguments import check_level, choose, chosen_places, several
from lmfit_r.base.arrays import Array
from lmfit_r.base.numbers import NA
from lmfit_r.core.random_effects import VarianceComponent
from lmfit_r.models.mixed.effects import RandomEffects
from lmfit_r.models.mixed.model import MixedModel
from lmfit_r.results.pandas_types import Table
from lmfit_r.solver.mixed.profile import ProfileIntervals
from lmfit_r.verbs.intervals import interval_table
from lmfit_r.verbs.tidy import tidy_coefficients


def profile_limits(model: MixedModel, places: Sequence[int], level: float) -> Array:
    """Limits for some of the variance components, followed by the fixed effects. Others are NA."""
    profile = ProfileIntervals(model.likelihood(), level)
    searches: list[Callable[[], Array]] = []
    for number, term in enumerate(model.bars):
        columns = range(len(term.names))
        searches += [partial(profile.of_deviation, number, column) for column in columns]
        searches += [partial(profile.of_correlation, number, x) for x in combinations(columns, 2)]
    if model.has_sigma:
        searches.append(profile.of_sigma)
    searches += [partial(profile.of_coefficient, place) for place in range(model.rank)]
    limits = np.full((len(searches), 2), NA)
    for place in places:
        limits[place] = searches[place]()
    return limits


def _component_names(model: MixedModel, numbered: bool) -> list[str]:
    """lme4's names: `.sig01`, or else `sd_(Intercept)|g`."""
    names = []
    for number, component in enumerate(model.variance_components, 1):
        if not component.effects:
            names.append(".sigma" if numbered else "sigma")
        elif numbered:
            names.append(f".sig{number:02}")
        else:
            kind = "sd" if len(component.effects) == 1 else "cor"
            names.append(f"{kind}_{'.'.join(component.effects[::-1])}|{component.factor}")
    return names


def confint(
    model: MixedModel,
    parm: Any = None,
    level: float = 0.95,
    method: str = "profile",
    *,
    signames: bool = True,
    oldNames: bool = True,
) -> Table:
    """Intervals for the standard deviations, the correlations and the fixed effects.

    Args:
        parm: Names, or "beta_" for the fixed effects, or "theta_" for the others.
        method: "profile", or "Wald" for normal intervals of the fixed effects alone.
        signames, oldNames: With either False, `.sig01` is called `sd_(Intercept)|g`.
    """
    check_level(level)
    of_variances = _component_names(model, signames and oldNames)
    names = [*of_variances, *model.fixed_names]
    if isinstance(parm, str) and parm in ("beta_", "theta_"):
        parm = model.fixed_names if parm == "beta_" else of_variances
    if choose("method", method, ("profile", "Wald")) == "profile":
        limits = profile_limits(model, chosen_places(parm, names), level)
    else:
        fixed = model.estimates_by("asymptotic").pointwise().limits(level)
        limits = np.vstack([np.full((len(of_variances), 2), NA), fixed])
    return interval_table(names, limits, parm, level)


def _tidy_name(component: VarianceComponent) -> str:
    kind = "cor" if len(component.effects) == 2 else "sd"
    return f"{kind}__{'.'.join(component.effects) or 'Observation'}"


def _tidy_fixed(model: MixedModel, limits: Array | None, exponentiate: bool) -> pd.DataFrame:
    each = model.estimates.pointwise()
    tests = each.tests(model.fixed_names).values
    table = tidy_coefficients(model.fixed_names, tests, limits, exponentiate)
    if exponentiate:
        table["std.error"] *= table["estimate"]  # Unlike broom, broom.mixed scales the errors too.
    if model.has_sigma:
        table.insert(4, "df", each.df)
    return table


def tidy(
    model: MixedModel,
    conf_int: bool = False,
    conf_level: float = 0.95,
    exponentiate: bool = False,
    *,
    effects: str | Sequence[str] = ("fixed", "ran_pars"),
    conf_method: str = "Wald",
) -> pd.DataFrame:
    """A row for each parameter, with the columns of the broom.mixed package.

    Args:
        effects: Any of "fixed", "ran_pars" (the standard deviations and correlations) and
            "ran_vals" (the random effects).
        conf_method: "Wald", with the degrees of freedom of the tests, or "profile".
    """
    check_level(conf_level, "conf_level")
    wanted = [choose("effects", x, ("fixed", "ran_pars", "ran_vals")) for x in several(effects)]
    components = model.variance_components
    is_fixed = np.arange(len(components) + model.rank) >= len(components)
    limits = np.full((len(is_fixed), 2), NA)
    if conf_int and choose("conf_method", conf_method, ("Wald", "profile")) == "profile":
        places = np.flatnonzero(np.where(is_fixed, "fixed" in wanted, "ran_pars" in wanted))
        limits = profile_limits(model, places.tolist(), conf_level)
    elif conf_int:
        limits[is_fixed] = model.estimates.pointwise().limits(conf_level)

    parts = {}
    if "fixed" in wanted:
        parts["fixed"] = _tidy_fixed(model, limits[is_fixed] if conf_int else None, exponentiate)
    if "ran_pars" in wanted:
        rows = [(x.group, _tidy_name(x), x.value) for x in components]
        parts["ran_pars"] = pd.DataFrame(rows, columns=["group", "term", "estimate"])
        if conf_int:
            parts["ran_pars"][["conf.low", "conf.high"]] = limits[~is_fixed]
    if "ran_vals" in wanted:
        names = {"grpvar": "group", "grp": "level", "condval": "estimate", "condsd": "std.error"}
        parts["ran_vals"] = RandomEffects(model, True).to_frame().rename(columns=names)
    table = pd.concat([part.assign(effect=name) for name, part in parts.items()], ignore_index=True)
    first = [name for name in ("effect", "group", "level", "term") if name in table]
    return table[[*first, *(name for name in table if name not in first)]]
