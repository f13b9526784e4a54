"""The rows that each term of a fit gets in a regression table, and the estimate on each."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from lmfit_r.base.arrays import product_in_r_order
from lmfit_r.core.abilities import HasDesign, HasEstimates
from lmfit_r.core.foreign_fits import ForeignFit, r_variable, split_column_name
from lmfit_r.design.columns import CodedTerm, suffixes

Labels = Mapping[str, str]
_AS_FACTOR = re.compile(r"(?:as\.factor|factor|ordered|relevel|C)\((`[^`]*`|[\w.]+)(?:, .*)?\)")


@dataclass(frozen=True)
class TermRows:
    """A term as a table shows it. A place is that of an estimate in the fit's `estimates.names`."""

    variables: Sequence[str]  # As the formula has them.
    title: str
    # The label and the place of each row under the title. A reference level has no place.
    rows: Sequence[tuple[str, int | None]]
    on_one_row: bool = False  # Whether its one estimate stands beside the title instead.
    is_effect: bool = True  # An intercept or a cut point is not, and is shown only on request.
    equation: str = ""  # Its outcome, in a model with a set of coefficients for each.
    outcome: str = ""  # Its response, where the table has one predictor and many responses.
    note: str = ""  # How to read its rows, where they aren't differences from a reference.

    @property
    def label(self) -> str:
        """The term as the formula has it."""
        return ":".join(self.variables)

    @property
    def name(self) -> str:
        """The term by the data's names, by which the tables of different models are merged."""
        if self.outcome:
            return self.outcome
        return ":".join(column_name(r_variable(variable)) for variable in self.variables)

    @property
    def places(self) -> list[int]:
        """The places of its estimates."""
        return [place for _, place in self.rows if place is not None]


@lru_cache(maxsize=1024)  # A table asks about each name several times.
def column_name(variable: str) -> str:
    """The data's name for a variable: `smoke` for `factor(smoke)`."""
    wrapped = _AS_FACTOR.fullmatch(variable)
    name = wrapped[1] if wrapped else variable
    return name[1:-1] if re.fullmatch("`[^`]*`", name) else name


def _variable_label(variable: str, labels: Labels) -> str:
    name = column_name(variable)
    default = name if variable == f"`{name}`" else variable
    return labels.get(variable, labels.get(name, default))


def _title(variables: Sequence[str], labels: Labels) -> str:
    for spelling in (":".join(variables), ":".join(map(column_name, variables))):
        if spelling in labels:
            return labels[spelling]
    return " * ".join(_variable_label(variable, labels) for variable in variables)


def _with_reference(
    rows: Sequence[tuple[str, int | None]], levels: Sequence[str]
) -> Sequence[tuple[str, int | None]]:
    """If the rows are levels of a factor, a row for each level, those without an estimate too."""
    places = dict(rows)
    if levels and set(places) <= set(levels):
        return [(level, places.get(level)) for level in levels]
    return rows


def _single_estimate(name: str, place: int, labels: Labels, is_effect: bool) -> TermRows:
    title = labels.get(name, name)
    return TermRows([name], title, [(title, place)], on_one_row=True, is_effect=is_effect)


def _row_parts(fit: HasDesign, term: CodedTerm, position: int, labels: Labels) -> Sequence[str]:
    """What one of a term's variables adds to the label of each of its rows."""
    variable, contrast = term.variables[position], term.contrasts[position]
    if contrast is not None and contrast.array.ndim == 1:  # Indicators of levels.
        return [fit.design.levels[variable][code] for code in contrast.array]
    if contrast is not None and fit.design.choices[variable] == "contr.sum":
        return fit.design.levels[variable][:-1]
    label = _variable_label(variable, labels)
    return [label + suffix for suffix in suffixes(fit.frame.schema.values[variable], contrast)]


def _coding_note(fit: HasDesign, term: CodedTerm) -> str:
    """Rows under a factor are read as differences from a reference, so say where they are not."""
    notes = []
    for variable, contrast in zip(term.variables, term.contrasts):
        if contrast is None or contrast.array.ndim == 1:
            continue
        coding = fit.design.choices[variable]
        if coding == "contr.sum":
            note = f"Each level of {variable} but the last is compared with the mean of the levels."
        else:
            name = coding if isinstance(coding, str) else "its own matrix"
            note = f"The rows of {variable} are contrasts ({name}), not levels."
        notes.append(note)
    return "\n".join(notes)


def _design_term(
    fit: HasDesign, term: CodedTerm, places: Sequence[int | None], labels: Labels
) -> TermRows:
    """A term of one of our formulas. `places` has the place for each column of the design."""
    parts = [_row_parts(fit, term, position, labels) for position in range(len(term.variables))]
    texts = [" * ".join(combination) for combination in product_in_r_order(parts)]
    rows = [(text, places[column]) for text, column in zip(texts, term.columns)]
    return TermRows(
        term.variables,
        _title(term.variables, labels),
        _with_reference(rows, fit.design.levels.get(term.label, ())),
        on_one_row=len(term.columns) == 1 and not any(term.contrasts),
        note=_coding_note(fit, term),
    )


def _places_by_equation(fit: HasDesign) -> dict[str, Sequence[int | None]]:
    """For each equation, the place of the estimate that has the name of each column of the design.

    Most models have one equation, named "". A multinomial model has estimates "outcome:column".
    A model with cut points has none for the intercept. The result is empty if the names don't fit.
    """
    names, columns = list(fit.estimates.names), fit.design.names
    if names == columns:  # Even if two columns share a name.
        return {"": range(len(names))}
    if len(set(names)) < len(names):
        return {}
    place_of = {name: place for place, name in enumerate(names)}
    effects = columns[1:] if fit.design.terms.intercept else columns
    if all(column in place_of for column in effects):
        return {"": [place_of.get(column) for column in columns]}
    outcomes = [name.removesuffix(f":{columns[0]}") for name in names]
    return {
        outcome: [place_of[f"{outcome}:{column}"] for column in columns]
        for outcome in outcomes
        if all(f"{outcome}:{column}" in place_of for column in columns)
    }


def _design_terms(fit: HasDesign, labels: Labels) -> Iterator[TermRows]:
    for equation, places in _places_by_equation(fit).items():
        terms = [
            _design_term(fit, term, places, labels) for term in fit.design.coded if term.columns
        ]
        if fit.design.terms.intercept and places[0] is not None:
            terms.insert(0, _single_estimate("(Intercept)", places[0], labels, is_effect=False))
        for term in terms:
            yield replace(term, equation=equation) if equation else term


def _foreign_terms(fit: ForeignFit, labels: Labels) -> Iterator[TermRows]:
    """The terms of another package's fit, as far as the names of its columns show them."""
    found: dict[tuple[str, tuple[str, ...]], list[tuple[str, int | None]]] = {}
    with_levels = set()
    for place, name in enumerate(fit.estimates.names):
        if name in fit.ancillary:
            continue
        equation = next((known for known in fit.equations if name.startswith(f"{known}:")), "")
        parts = split_column_name(name.removeprefix(f"{equation}:") if equation else name)
        variables = tuple(variable for variable, _ in parts)
        texts = [level or _variable_label(variable, labels) for variable, level in parts]
        found.setdefault((equation, variables), []).append((" * ".join(texts), place))
        if any(level for _, level in parts):
            with_levels.add(variables)
    for (equation, variables), rows in found.items():
        levels = fit.levels.get(":".join(variables), ())
        shown = [name if name in labels else r_variable(name) for name in variables]
        yield TermRows(
            variables,
            _title(shown, labels),
            _with_reference(rows, levels),
            on_one_row=variables not in with_levels and len(rows) == 1,
            is_effect=variables != ("(Intercept)",),
            equation=equation,
            note=fit.caution,
        )


def term_rows(fit: HasEstimates, labels: Labels) -> list[TermRows]:
    """All the terms of a fit. An estimate in none of them, such as a cut point, stands alone."""
    terms: list[TermRows] = []
    if isinstance(fit, ForeignFit):
        terms += _foreign_terms(fit, labels)
    elif isinstance(fit, HasDesign):
        terms += _design_terms(fit, labels)
    # Without a design, as in a nonlinear model, every parameter is of interest.
    has_terms = bool(terms)
    placed = {place for term in terms for place in term.places}
    for place, name in enumerate(fit.estimates.names):
        if place not in placed:
            is_effect = not has_terms and not name.endswith("(Intercept)")
            terms.append(_single_estimate(name, place, labels, is_effect))
    return terms
