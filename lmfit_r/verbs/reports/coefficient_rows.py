"""Fits that are shown side by side: their names, and the rows of their coefficients."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import filterfalse
from typing import Any

from lmfit_r.base.arguments import refuse_positions, several
from lmfit_r.base.errors import LmfitError, suggestion
from lmfit_r.core.abilities import HasEstimates, require
from lmfit_r.core.caller import Caller
from lmfit_r.language.deparse import deparse


def coefficient_rows(
    models: Sequence[Collection[str]],
    coef_map: Mapping[str, str] | Sequence[str] | None,
    coef_rename: Mapping[str, str] | None,
    coef_omit: str | None,
) -> dict[str, list[str]]:
    """Each row's label, with the coefficients that go under it. `models` holds each one's names."""
    known = dict.fromkeys(name for own in models for name in own)
    labels = {**(coef_rename or {}), **(coef_map if isinstance(coef_map, Mapping) else {})}
    refuse_positions([*labels, *several(coef_map), *several(coef_omit)], list(known), "coefficient")
    for name in (*labels, *several(coef_map)):
        if name not in known:
            raise LmfitError(f"no model has the coefficient `{name}`{suggestion(name, known)}")
    try:
        omitted = re.compile(coef_omit or "(?!)")
    except (re.error, TypeError) as error:
        raise LmfitError(f"`coef_omit` is not a regular expression: {error}") from error
    rows: dict[str, list[str]] = {}
    for name in filterfalse(omitted.search, several(coef_map) or known):
        rows.setdefault(labels.get(name, name), []).append(name)
    for label, names in rows.items():
        if names[1:] and any(sum(name in own for name in names) > 1 for own in models):
            raise LmfitError(f"two coefficients of one model would both be labelled {label!r}")
    return rows


def named_fits(
    given: Sequence[Any], verb: str, caller: Caller | None = None
) -> dict[str, HasEstimates]:
    """Fits given one by one, in a list or in a dict. They are numbered, or named as written."""
    if len(given) == 1 and isinstance(given[0], Mapping):
        fits = {str(name): fit for name, fit in given[0].items()}
    else:
        each = given[0] if len(given) == 1 and isinstance(given[0], list | tuple) else given
        names = [f"({place + 1})" for place in range(len(each))]
        if caller is not None and each is given:
            written = [deparse(caller.words(at, fit, names[at])) for at, fit in enumerate(each)]
            names = written if len(set(written)) == len(each) else names
        fits = dict(zip(names, each))
    if not fits:
        raise LmfitError(f"`{verb}` needs a fit")
    for fit in fits.values():
        require(fit, HasEstimates, verb)
    return fits


def distinct(names: Sequence[str]) -> list[str]:
    """Coefficients' names, numbered where they repeat, as those of `q` at level 1 and `q1` do."""
    seen: Counter[str] = Counter()
    labels = []
    for name in names:
        seen[name] += 1
        labels.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return labels
