"""Fits that are shown side by side: their names, and the rows of their coefficients."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from lmfit_r.base.arguments import refuse_positions, several
from lmfit_r.base.errors import LmfitError, suggestion
from lmfit_r.base.text import number_repeats
from lmfit_r.core.abilities import HasEstimates, require
from lmfit_r.core.caller import Caller
from lmfit_r.core.foreign_fits import ForeignFit, adopt, matching_key, r_name
from lmfit_r.core.several_responses import HasResponseFits
from lmfit_r.language.deparse import deparse

Reportable = HasEstimates | HasResponseFits

# The modelsummary package's own names for covariances. None is the fit's own.
_VCOV_NAMES = {"classical": None, "iid": None, "constant": None, "robust": "HC3", "stata": "HC1"}


def name_fits(
    given: Sequence[Any], verb: str, caller: Caller | None = None
) -> dict[str, HasEstimates]:
    """Fits given one by one, in a list or in a dict, by the names that head their columns.

    They are numbered, unless a dict names them or a `caller` says how each was written. A fit of
    several responses gives a column for each.
    """
    if len(given) == 1 and isinstance(given[0], Mapping):
        names = [str(name) for name in given[0]]
        fits = list(given[0].values())
    else:
        is_list = len(given) == 1 and isinstance(given[0], list | tuple)
        fits = list(given[0] if is_list else given)
        names = [f"({place + 1})" for place in range(len(fits))]
        if caller is not None and not is_list:
            written = [
                deparse(caller.words(place, fit, names[place])) for place, fit in enumerate(fits)
            ]
            if len(set(written)) == len(fits):
                names = written
    if not fits:
        raise LmfitError(f"`{verb}` needs a fit")
    columns: dict[str, HasEstimates] = {}
    for name, fit in zip(names, fits):
        if not isinstance(fit, HasResponseFits):
            columns[name] = require(adopt(fit), HasEstimates, verb)
        elif len(fits) == 1:
            columns |= fit.responses
        else:
            columns |= {f"{name}: {response}": part for response, part in fit.responses.items()}
    return columns


def one_for_each(argument: str, given: Any, count: int) -> Sequence[Any]:
    """An argument's entry for each fit: it is a list of them, or one value for all."""
    if not isinstance(given, list | tuple):
        return [given] * count
    if len(given) != count:
        raise LmfitError(f"`{argument}` has {len(given)} entries for {count} models")
    return given


def _is_nested_matrix(vcov: Any) -> bool:
    """Whether this is one matrix written as a list of rows, rather than a list of covariances."""
    if not isinstance(vcov, list | tuple):
        return False
    return all(isinstance(row, list | tuple) and np.ndim(row) == 1 for row in vcov)


def pair_with_covariances(
    fits: dict[str, HasEstimates], vcov: Any
) -> tuple[dict[str, HasEstimates], Sequence[Any]]:
    """The fit and the covariance of each column. One fit is repeated for several covariances."""
    if _is_nested_matrix(vcov):
        return fits, [vcov] * len(fits)
    if len(fits) == 1 and isinstance(vcov, Mapping | list | tuple) and len(vcov) > 1:
        ((name, fit),) = fits.items()
        if isinstance(vcov, Mapping):
            headers = [str(key) for key in vcov]
        else:
            prefix = "" if name == "(1)" else f"{name} "
            headers = [f"{prefix}({place + 1})" for place in range(len(vcov))]
        fits = dict.fromkeys(headers, fit)
    if isinstance(vcov, Mapping):
        # Keys that name the models are matched by name, in whatever order they come.
        vcov = [vcov[name] for name in fits] if set(vcov) == set(fits) else list(vcov.values())
    covariances = one_for_each("vcov", vcov, len(fits))
    return fits, [
        _VCOV_NAMES.get(given, given) if isinstance(given, str) else given for given in covariances
    ]


def coefficient_names(fits: Sequence[HasEstimates]) -> list[list[str]]:
    """Each fit's names for its estimates, such that the same coefficient always has the same name.

    Another package's `C(g)[T.b]` is our `factor(g)b`. Our spelling wins, and then the earliest.
    """
    spellings = {
        matching_key(name): name
        for fit in fits
        if not isinstance(fit, ForeignFit)
        for name in fit.estimates.names
    }
    all_names = []
    for fit in fits:
        names = fit.estimates.names
        if isinstance(fit, ForeignFit):
            names = [spellings.setdefault(matching_key(r_name(name)), name) for name in names]
        all_names.append(number_repeats(names))
    return all_names


def _without_omitted(names: Collection[str], coef_omit: str | None) -> list[str]:
    if not coef_omit:
        return list(names)
    try:
        pattern = re.compile(coef_omit)
    except (re.error, TypeError) as error:
        raise LmfitError(f"`coef_omit` is not a regular expression: {error}") from error
    return [name for name in names if not pattern.search(name)]


def coefficient_rows(
    models: Sequence[Collection[str]],
    coef_map: Mapping[str, str] | Sequence[str] | None,
    coef_rename: Mapping[str, str] | None,
    coef_omit: str | None,
) -> dict[str, list[str]]:
    """Each row's label, with the coefficients that go under it. `models` holds each one's names."""
    known = dict.fromkeys(name for model in models for name in model)
    chosen = several(coef_map)
    labels = dict(coef_rename or {})
    if isinstance(coef_map, Mapping):
        labels |= coef_map
    refuse_positions([*labels, *chosen, *several(coef_omit)], list(known), "coefficient")
    for name in (*labels, *chosen):
        if name not in known:
            raise LmfitError(f"no model has the coefficient `{name}`{suggestion(name, known)}")
    rows: dict[str, list[str]] = {}
    for name in _without_omitted(chosen or known, coef_omit):
        rows.setdefault(str(labels.get(name, name)), []).append(name)
    for label, names in rows.items():
        if len(names) > 1 and any(sum(name in model for name in names) > 1 for model in models):
            raise LmfitError(f"two coefficients of one model would both be labelled {label!r}")
    return rows
