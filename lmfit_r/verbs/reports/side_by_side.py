"""Fits that are shown side by side: their names, and the rows of their coefficients."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from lmfit_r.base.arguments import refuse_positions, several
from lmfit_r.base.errors import LmfitError, suggestion
from lmfit_r.core.abilities import HasEstimates, require
from lmfit_r.core.caller import Caller
from lmfit_r.core.foreign_fits import ForeignFit, adopt, r_name
from lmfit_r.language.deparse import deparse


def name_fits(
    given: Sequence[Any], verb: str, caller: Caller | None = None
) -> dict[str, HasEstimates]:
    """Fits given one by one, in a list or in a dict, by the names that head their columns.

    They are numbered, unless a dict names them or a `caller` says how each was written.
    """
    if len(given) == 1 and isinstance(given[0], Mapping):
        names = [str(name) for name in given[0]]
        fits = list(given[0].values())
    else:
        is_list = len(given) == 1 and isinstance(given[0], list | tuple)
        fits = list(given[0] if is_list else given)
        names = [f"({place + 1})" for place in range(len(fits))]
        if caller is not None and not is_list:
            written = [deparse(caller.words(i, fit, names[i])) for i, fit in enumerate(fits)]
            if len(set(written)) == len(fits):
                names = written
    if not fits:
        raise LmfitError(f"`{verb}` needs a fit")
    return {name: require(adopt(fit), HasEstimates, verb) for name, fit in zip(names, fits)}


def _number_repeats(names: Sequence[str]) -> list[str]:
    """Names, numbered where they repeat, as those of `q` at level 1 and of `q1` do."""
    seen: Counter[str] = Counter()
    labels = []
    for name in names:
        seen[name] += 1
        labels.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return labels


def coefficient_names(fits: Sequence[HasEstimates]) -> list[list[str]]:
    """Each fit's names for its estimates, such that the same coefficient always has the same name.

    Another package's `C(g)[T.b]` is our `factor(g)b`. Our spelling wins, and then the earliest.
    """
    spellings = {
        name: name
        for fit in fits
        if not isinstance(fit, ForeignFit)
        for name in fit.estimates.names
    }
    all_names = []
    for fit in fits:
        names = fit.estimates.names
        if isinstance(fit, ForeignFit):
            names = [spellings.setdefault(r_name(name), name) for name in names]
        all_names.append(_number_repeats(names))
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
