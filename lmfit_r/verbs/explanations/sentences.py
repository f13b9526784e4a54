"""`explain`: a fit's effects in words."""

from collections.abc import Iterator, Sequence
from itertools import islice, product
from math import log

import numpy as np

from lmfit_r.base.arguments import check_digits, check_level
from lmfit_r.base.numbers import format_number
from lmfit_r.core.abilities import HasRows, HasSubmodels, able
from lmfit_r.core.least_squares import LeastSquares
from lmfit_r.listings import exports
from lmfit_r.listings.layout import Listing, Section
from lmfit_r.listings.vectors import Style
from lmfit_r.results.printable import Printed
from lmfit_r.values.times import UNIT_WORDS
from lmfit_r.values.vectors import Times, strings, with_array
from lmfit_r.verbs.equation_terms import plain_name, success
from lmfit_r.verbs.explanations.effects import Effects, Estimate, Setting

_MOST_SENTENCES = 12  # For one term.
_DOUBLINGS = {"log": log(2), "log2": 1.0, "log10": log(2, 10)}
_CAVEAT = "These are associations: the fit alone can't say what changing a predictor would do."
_UNKNOWN = "can't be estimated from these data (an aliased column or an empty cell)"


def _listed(names: Sequence[str], most: int = 6) -> str:
    names = [*names[: most - 1], f"{len(names) - most + 1} others"] if len(names) > most else names
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def _capped(sentences: Iterator[str], about: str) -> list[str]:
    first = list(islice(sentences, _MOST_SENTENCES + 1))
    if len(first) > _MOST_SENTENCES:
        first[-1] = f"Further comparisons for {about} are left out here."
    return first


class Narrator:
    """Turns the effects of one fit into words."""

    def __init__(self, effects: Effects, digits: int) -> None:
        self.effects, self.model, self.digits = effects, effects.model, digits
        self.levels = self.model.design.levels
        family = self.model.family if not isinstance(self.model, LeastSquares) else None
        link, binomial = (
            family.link if family else "identity",
            bool(family and family.kind == "binomial"),
        )
        self.ratios = link == "log" or (link == "logit" and binomial)
        self.outcome = f"mean {self.name(self.model.response_label)}"
        if binomial:
            self.outcome = (
                f"{'odds' if link == 'logit' else 'probability'} of {success(self.model)}"
            )
        if not self.ratios and link != "identity":
            self.outcome += f", on the {link} scale,"
        self.verb = "are" if self.outcome.startswith("odds") else "is"
        self.ratio = "odds" if link == "logit" else "risk" if binomial else "rate"
        self.ratio = self.ratio if binomial or (family and family.kind == "poisson") else "mean"
        self.interval = f"{format_number(100 * effects.level)}% {'Wald ' * bool(family)}CI"

    def name(self, label: str) -> str:
        """A variable as people would say it."""
        return plain_name(self.model, label)

    def number(self, value: float) -> str:
        """A number to the chosen digits."""
        return format_number(value, self.digits)

    def figure(self, estimate: Estimate, scale: float = 1.0, kind: str = "") -> tuple[str, str]:
        """A value and its interval, on the scale on which the outcome is spoken of."""
        values = np.array([estimate.value, estimate.low, estimate.high]) * scale
        with np.errstate(over="ignore"):
            value, low, high = map(self.number, np.exp(values) if self.ratios else values)
        interval = "no interval" if np.isnan(values[1]) else f"{self.interval} {low} to {high}"
        return value, f"({kind}{interval})"

    def change(self, estimate: Estimate, scale: float = 1.0) -> str:
        """ "a difference of 3 in mean y (95% CI 1 to 5)", or the same as a ratio."""
        value, interval = self.figure(estimate, scale, f"{self.ratio} ratio; " * self.ratios)
        if self.ratios:
            return f"{value} times the {self.outcome} {interval}"
        return f"a difference of {value} in {self.outcome.rstrip(',')} {interval}"

    def amount(self, label: str, value: float) -> str:
        """A value of a number or a date."""
        own = self.model.frame.schema.values[label]
        dated = isinstance(own, Times) and own.dates
        return strings(with_array(own, np.array([value])))[0] if dated else self.number(value)

    def state(self, label: str, value: float) -> str:
        """ "smoke = 1"."""
        shown = (
            self.levels[label][int(value)] if label in self.levels else self.amount(label, value)
        )
        return f"{self.name(label)} = {shown}"

    def place(self, labels: Sequence[str], setting: Setting) -> str:
        """Where some variables stand, with a word on any zero that the data don't reach."""
        parts = []
        for label in labels:
            words = self.state(label, setting.get(label, self.effects.reference(label)))
            low, high = (0.0, 0.0) if label in self.levels else self.effects.span(label)
            if not low <= 0 <= high:
                ends = " to ".join(self.amount(label, end) for end in (low, high))
                words += f" (outside the data, which run from {ends})"
            parts.append(words)
        return _listed(parts, most=12)

    def move(self, label: str, value: float) -> tuple[str, float]:
        """A move in words, and its size in units of the variable."""
        if label in self.levels:
            reference = self.levels[label][self.effects.reference(label)]
            return (
                f"having {self.state(label, value)}, against the reference level {reference},",
                1.0,
            )
        node, own = self.model.design.terms.variables[label], self.model.frame.schema.values[label]
        if node.value in _DOUBLINGS and [arg.kind for arg in node.args] == ["name"]:
            return f"each doubling of {node.args[0].value}", _DOUBLINGS[node.value]
        unit = UNIT_WORDS[own.unit] if isinstance(own, Times) else "unit"
        return f"each additional {unit} of {self.name(label)}", 1.0

    def holding(self, moving: Sequence[str]) -> str:
        """What stays fixed."""
        inputs = self.effects.inputs
        others = (
            name for label in inputs if label not in moving for name in inputs[label] or [label]
        )
        names = [*dict.fromkeys(others), *["the offset"] * (self.model.total_offset is not None)]
        return f", holding {_listed(names)} fixed" if names else ""

    def _prediction(self, estimate: Estimate | None, setting: Setting) -> str:
        where = self.place(list(self.effects.inputs), setting)
        where += (" and " * bool(where) + "an offset of 0") * (self.model.total_offset is not None)
        start = f"Where {where}, the" if where else "The"
        if estimate is None:
            return f"{start} {self.outcome} {_UNKNOWN}."
        return f"{start} estimated {self.outcome} {self.verb} {' '.join(self.figure(estimate))}."

    def baseline(self) -> Iterator[str]:
        """The intercept, or the group means that stand in for it."""
        effects = self.effects
        plain = all(map(effects.is_plain, effects.inputs))
        if self.model.design.terms.intercept:
            if plain:
                yield self._prediction(effects.prediction({}), {}) + self._as_intercept()
            elif estimate := effects.intercept():
                scaled = "exponential of the " * self.ratios
                yield (
                    f"The {scaled}intercept is {' '.join(self.figure(estimate))}. It applies where "
                    "every other column of the model is 0, which need not describe any real row."
                )
            return
        yield "The model has no intercept."
        first = next((t.variables[0] for t in effects.terms if t.variables[0] in self.levels), None)
        if plain and first:
            cells = effects.cells([first])
            yield from _capped(
                (self._prediction(effects.prediction(c), c) for c in cells), self.name(first)
            )

    def _as_intercept(self) -> str:
        if self.effects.prediction({}) != self.effects.intercept() or not self.effects.intercept():
            return ""
        numbers = [label for label in self.effects.inputs if label not in self.levels]
        beyond = any(not low <= 0 <= high for low, high in map(self.effects.span, numbers))
        what = (
            " This is the exponential of the intercept" if self.ratios else " This is the intercept"
        )
        return what + (", and it is an extrapolation." if beyond else ".")

    def _declined(self, label: str) -> str:
        effects = self.effects
        reason = f"The columns of {label} are a basis, such as a spline or a polynomial"
        if effects.has_other_contrasts(label):
            reason = f"The contrasts of {label} are not differences from a reference level"
        if tangled := effects.entangled(label):
            together = _listed(sorted([label, *tangled], key=[*effects.inputs, *tangled].index))
            reason = f"{together} come from the same data and can't change one at a time"
        return f"{reason}, so their coefficients are not interpreted here; see plot_fit()."

    def _groups(self, label: str, partners: list[str]) -> Iterator[Setting]:
        """Where to report a variable. Of crossed factors, only the first is given everywhere."""
        order = list(self.effects.inputs)
        earlier = [x for x in partners if x in self.levels and order.index(x) < order.index(label)]
        return self.effects.cells([] if label in self.levels and earlier else partners)

    def variable(self, label: str) -> Iterator[str]:
        """A variable's slope, or its levels' differences, in each group that it interacts with."""
        effects, partners = self.effects, self.effects.partners(label)
        if not effects.is_plain(label):
            yield self._declined(label)
            return
        if unreadable := [x for x in partners if effects.is_basis(x) or effects.entangled(x)]:
            varies = f"The association with {self.name(label)} varies with {_listed(unreadable)}"
            yield f"{varies}, so it is not interpreted here; see plot_fit()."
            return
        for cell, value in product(self._groups(label, partners), effects.moves(label)):
            if effects.is_forced({label: value}, cell):
                continue
            words, scale = self.move(label, value)
            if partners:
                words = f"Where {self.place(partners, cell)}, {words}"
            words = words[0].upper() + words[1:]
            if estimate := effects.difference({label: value}, cell):
                held = self.holding([label, *partners])
                yield f"{words} is associated with {self.change(estimate, scale)}{held}."
            else:
                yield f"{words} has an association that {_UNKNOWN}."

    def _association(self, label: str, value: float) -> str:
        if label not in self.levels:
            noun = f"{self.ratio} ratio for a unit" if self.ratios else "slope"
            return f"the {noun} of {self.name(label)}"
        reference = self.levels[label][self.effects.reference(label)]
        noun = f"{self.ratio} ratio" if self.ratios else "difference"
        return f"the {noun} for {self.state(label, value)} against {reference}"

    def interaction(self, pair: Sequence[str]) -> Iterator[str]:
        """How one variable's association changes with another's."""
        effects = self.effects
        inside = any(set(pair) < set(term.variables) for term in effects.terms)
        if len(pair) > 2 or inside or not all(map(effects.is_plain, pair)):
            yield f"The coefficients of {':'.join(pair)} are not interpreted one at a time here."
            return
        first, second = sorted(pair, key=lambda label: label in self.levels)
        for one, other in product(effects.moves(first), effects.moves(second)):
            words, scale = self.move(second, other)
            start, what = (
                f"For {words.removeprefix('having ').rstrip(',')},",
                self._association(first, one),
            )
            if estimate := effects.interaction({first: one}, {second: other}):
                how = "is multiplied by" if self.ratios else "changes by"
                yield f"{start} {what} {how} {' '.join(self.figure(estimate, scale))}."
            else:
                yield f"{start} the change in {what} {_UNKNOWN}."


def _fit_sentence(model: HasRows, digits: int) -> Iterator[str]:
    intercept = model.design.terms.intercept
    if model.rank <= intercept:
        return
    if not isinstance(model, LeastSquares):
        if not model.converged:
            yield "The fit did not converge, so none of these numbers can be trusted."
        if model.family.kind == "binomial" and model.reduced(_has_certainties, any, "Reading"):
            yield "Some fitted probabilities are all but 0 or 1, so the estimates may mean little."
        if isinstance(model, HasSubmodels) and 0 < (null := model.null_fit()[0]) < np.inf:
            percent = format_number(100 * (1 - model.deviance / null), digits)
            yield f"The model accounts for {percent}% of the null deviance."
        return
    share = model.goodness().r_squared
    total = "weighted " * (model.case_weights is not None) + "total sum of squares of "
    total += plain_name(model, model.response_label)
    total += " less the offset" * (model.total_offset is not None)
    centre = "its mean" if intercept else "zero, not about its mean"
    if not np.isnan(share):
        value, percent = format_number(share, digits), format_number(100 * share, digits)
        yield f"R² is {value}: the model accounts for {percent}% of the {total} about {centre}."


def _has_certainties(model: HasRows) -> bool:
    return bool(np.abs(model.mu - 0.5).max() > 0.5 - 1e-8)


def _rows_sentence(model: HasRows) -> str:
    rows, weightless = model.frame.rows, model.frame.count - model.n
    counts = {"dropped for missing values": rows.omitted, "given zero weight": weightless}
    notes = [f"{n:,} {'rows were' if n > 1 else 'row was'} {why}" for why, n in counts.items() if n]
    chosen = " of the chosen subset" * (rows.selected is not None)
    return "; ".join([f"The fit uses {model.n:,} rows{chosen}", *notes]) + "."


def sentences(effects: Effects, digits: int) -> list[str]:
    """All that is said of a fit."""
    narrator, model = Narrator(effects, digits), effects.model
    lines = list(narrator.baseline())
    for label in effects.inputs:
        lines += _capped(narrator.variable(label), narrator.name(label))
    for term in effects.terms:
        if len(term.variables) > 1:
            lines += _capped(narrator.interaction(term.variables), term.label)
    lines += [*_fit_sentence(model, digits), _rows_sentence(model)]
    if effects.inputs:
        lines.append(_CAVEAT)
    return list(dict.fromkeys(lines))


class Explanation(Printed, str):
    """Sentences about a fit, a line each."""

    def _listing(self, style: Style) -> Listing:
        return [Section([line]) for line in self.split("\n")]

    def _repr_html_(self) -> str:
        return exports.to_html(self._whole())


def explain(fit: HasRows, level: float = 0.95, digits: int = 4) -> Explanation:
    """What a fit says, in plain sentences with its numbers: a string, with a line for each."""
    check_level(level)
    check_digits(digits)
    return Explanation("\n".join(sentences(Effects(able(fit, HasRows, "explain"), level), digits)))
