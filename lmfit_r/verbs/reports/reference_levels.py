"""Models that share the rows of a factor, but measure its levels from different references.

It happens unasked. Python sorts "Zinc" before "iron", where R sorts "iron" first; and the first
level may not occur in a subgroup.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence

from lmfit_r.core.abilities import HasEstimates
from lmfit_r.verbs.reports.term_rows import TermRows, term_rows


def _factors(fit: HasEstimates) -> dict[str, TermRows]:
    """The main effects that have rows of levels, by the data's names."""
    terms = term_rows(fit, {})
    return {term.name: term for term in terms if len(term.variables) == 1 and not term.on_one_row}


def _reference(term: TermRows, all_levels: Collection[str]) -> str | None:
    """The level that has no estimate.

    Where a package doesn't say, it is the one level of the other models that this one lacks.
    """
    candidates = [level for level, place in term.rows if place is None]
    if not candidates:
        candidates = [level for level in all_levels if level not in dict(term.rows)]
    return candidates[0] if len(candidates) == 1 else None


def reference_notes(
    fits: Mapping[str, HasEstimates],
    names: Sequence[Sequence[str]],
    rows: Mapping[str, Sequence[str]],
) -> Iterator[str]:
    """A note for each factor whose shared rows would mislead.

    `names` are each fit's coefficients, and `rows` holds those that are shown under each label.
    """
    if len(fits) < 2:
        return
    label_of = {name: label for label, in_row in rows.items() for name in in_row}
    names_of = dict(zip(fits, names))
    factors = {model: _factors(fit) for model, fit in fits.items()}
    for factor in dict.fromkeys(name for found in factors.values() for name in found):
        terms = {model: found[factor] for model, found in factors.items() if factor in found}
        shown = [names_of[model][place] for model, term in terms.items() for place in term.places]
        models_in_row = Counter(label_of[name] for name in shown if name in label_of)
        if max(models_in_row.values(), default=0) < 2:
            continue
        all_levels = {level for term in terms.values() for level, _ in term.rows}
        references = {model: _reference(term, all_levels) for model, term in terms.items()}
        known = {model: level for model, level in references.items() if level is not None}
        if len(set(known.values())) > 1:
            places = "; ".join(f"{level} in {model}" for model, level in known.items())
            yield f"The reference level of {factor} differs: {places}."
