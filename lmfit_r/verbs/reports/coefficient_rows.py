"""Choosing, ordering and renaming the coefficients of fits that are shown side by side."""

import re
from collections.abc import Collection, Mapping, Sequence
from itertools import filterfalse

from lmfit_r.base.arguments import refuse_positions, several
from lmfit_r.base.errors import LmfitError, suggestion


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
