"""`explain`: a fit's effects in words."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice, product
from typing import Any

import numpy as np

from lmfit_r.base.arguments import check_digits, check_level
from lmfit_r.base.errors import DataError, ModelError
from lmfit_r.core.abilities import Regression, require
from lmfit_r.core.generalized_linear import GeneralizedLinear
from lmfit_r.core.least_squares import LeastSquares
from lmfit_r.core.random_effects import HasRandomEffects
from lmfit_r.design.frame import OFFSET
from lmfit_r.listings.layout import Listing, Section
from lmfit_r.listings.vectors import Style
from lmfit_r.results.prose import Prose
from lmfit_r.verbs.explanations.effects import MOST_COMPARISONS, Effects, Move, Setting
from lmfit_r.verbs.explanations.figures import Figures
from lmfit_r.verbs.explanations.groups import random_effect_sentences
from lmfit_r.verbs.explanations.predictors import Groups, Number, Predictor, spelt
from lmfit_r.verbs.naming import exposure, has_offset, plain_name, time_units
from lmfit_r.verbs.robust.given import estimates_with

_MOST_PREDICTORS = 50
_CAVEAT = "These are associations: the fit alone can't say what changing a predictor would do."


def _listed(names: Sequence[str], most: int = 6) -> str:
    names = [*names[: most - 1], f"{len(names) - most + 1} others"] if len(names) > most else names
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def _capped(sentences: Iterator[str], about: str) -> list[str]:
    try:
        first = list(islice(sentences, MOST_COMPARISONS + 1))
    except DataError:
        return [f"The formula has no value at some of the places needed to describe {about}."]
    if len(first) > MOST_COMPARISONS:
        first[-1] = f"Further comparisons for {about} are left out here."
    return first


def _sentence(*clauses: str) -> str:
    text = ", ".join(filter(None, clauses))
    return f"{text[0].upper()}{text[1:]}."


class Narrator:
    """Turns the effects of one fit into sentences."""

    def __init__(self, effects: Effects, figures: Figures) -> None:
        self.effects, self.figures, self.model = effects, figures, effects.model
        self.predictors = list(effects.predictors.values())
        self.bare_offset = has_offset(self.model) and not exposure(self.model)

    def state(self, own: Predictor, place: float) -> str:
        """ "smoke = 1"."""
        return f"{own.shown} = {own.words(place, self.figures.digits)}"

    def where(self, predictors: Sequence[Predictor], setting: Setting, offset: bool = False) -> str:
        """Where some inputs stand."""
        if len(predictors) > MOST_COMPARISONS and not setting:
            parts = ["each number is at its mean", "each factor is at its reference level"]
            kinds = {isinstance(own, Groups) for own in predictors}
            parts = [parts[kind] for kind in sorted(kinds)]
        else:
            parts = [
                self.state(own, setting.get(own.name, own.typical))
                + " (its mean)" * (isinstance(own, Number) and own.name not in setting)
                for own in predictors
            ]
        parts += ["the offset is 0"] * (offset and self.bare_offset)
        return f"where {_listed(parts, len(parts))}" if parts else ""

    def holding(self, own: Predictor, placed: Sequence[Predictor]) -> str:
        """What else stays fixed."""
        names = [other.shown for other in self.predictors if other not in (own, *placed)]
        offsets = (*self.model.design.terms.offsets, OFFSET)
        inside = any(own.name in self.effects.grid.users.get(label, ()) for label in offsets)
        names += ["the offset"] * (self.bare_offset and not inside)
        clauses = [f"holding {_listed(names)} fixed"] * bool(names)
        clauses += ["leaving aside its part in the offset"] * (self.bare_offset and inside)
        return " and ".join(clauses)

    def baseline(self) -> Iterator[str]:
        """The prediction for a typical row, and the meaning of the intercept."""
        effects, figures = self.effects, self.figures
        if not self.model.design.terms.intercept:
            yield "The model has no intercept."
        marginal = any(isinstance(own, Groups) and own.marginal for own in self.predictors)
        if self.model.rank and (figures.on_link_scale or not marginal):
            where = self.where(self.predictors, {}, offset=True)
            yield _sentence(where, figures.prediction(effects.rows([{}])[0]))
        if figures.link != "identity" or figures.logged or len(self.predictors) > MOST_COMPARISONS:
            return
        for zeros in effects.origin():
            if figures.obstacle(effects.rows([zeros])[0]):
                continue
            where = self.where(self.predictors, zeros, offset=True)
            numbers = (own for own in self.predictors if isinstance(own, Number))
            beyond = next((own for own in numbers if not own.low <= 0 <= own.high), None)
            text = (
                f"The intercept, {figures.plain(effects.rows([zeros])[0])}, is the estimate {where}"
            )
            if beyond:
                low, high = (beyond.words(x, figures.digits) for x in (beyond.low, beyond.high))
                text += f": an extrapolation, since {beyond.shown} runs from {low} to {high}"
            yield f"{text}."

    def step(self, move: Move) -> str:
        """A move as a noun: "each doubling of x", "g = b rather than a"."""
        start, end = (move.of.words(x, self.figures.digits) for x in (move.start, move.end))
        return move.words or f"{move.of.shown} = {end} rather than {start}"

    def comparisons(self, own: Predictor) -> Iterator[str]:
        """An input's steps or levels, in each group that it interacts with."""
        effects, figures, partners = self.effects, self.figures, self.effects.partners(own.name)
        for cell, move in product(effects.cells(partners), effects.moves(own)):
            row, where = effects.difference([move], cell), self.where(partners, cell)
            if not row.any():
                continue  # The formula itself makes it nothing.
            if obstacle := figures.obstacle(row):
                yield _sentence(where, f"the association with {self.step(move)} {obstacle}")
                continue
            subject = self.step(move) if move.words else f"having {self.step(move)}"
            claim = f"{subject} is associated with {figures.change(row)}"
            text = _sentence(where, claim, self.holding(own, partners))
            if figures.on_link_scale and not self.bare_offset:
                start = effects.rows([cell if move.words else {**cell, own.name: move.start}])[0]
                text += figures.journey(start, row)
            yield text

    def marginal_means(self, own: Groups) -> Iterator[str]:
        """Each level's marginal mean, against the level before or the average of all."""
        figures, (rows, average) = self.figures, self.effects.marginal(own)
        for place, row in enumerate(rows):
            text = _sentence(
                self.where([own], {own.name: place}), figures.prediction(row, "marginal")
            )
            other = self.state(own, place - 1) if own.ordered else "the average of all the levels"
            change = row - (rows[place - 1] if own.ordered else average)
            if (place or not own.ordered) and not figures.obstacle(change):
                text += f" Against {other}, that is {figures.change(change)}."
            yield text

    def _averaging(self, own: Groups) -> Iterator[str]:
        """What the marginal means of a factor take the other inputs to be."""
        groups = [x.shown for x in self.predictors if isinstance(x, Groups) and x is not own]
        numbers = [x for x in self.predictors if isinstance(x, Number)]
        clauses = [f"give equal weight to the levels of {_listed(groups)}"] * bool(groups)
        if where := self.where(numbers, {}, offset=True):
            clauses.append(f"are taken {where}")
        if groups and (self.figures.link != "identity"):
            clauses[0] += f" (on the {self.figures.link} scale)"
        if clauses:
            yield f"The marginal means for {own.shown} {', and '.join(clauses)}."

    def predictor(self, own: Predictor) -> Iterator[str]:
        """All that is said of one input."""
        if isinstance(own, Groups) and own.marginal:
            yield from self._averaging(own)
            yield from _capped(self.marginal_means(own), own.shown)
            if not self.effects.partners(own.name):
                return
        if isinstance(own, Groups) and len(own.labels) == 1:
            yield f"Every row has {self.state(own, 0)}, so the fit can't say what it goes with."
        lines = _capped(self.comparisons(own), own.shown)
        if self.effects.is_curved(own):
            lead = f"The association with {own.shown} is not a straight line, so it depends on"
            yield f"{lead} the values compared; plot_fit() draws it."
        yield from lines

    def interaction(self, first: Predictor, second: Predictor) -> Iterator[str]:
        """How one input's association changes with another."""
        effects, figures = self.effects, self.figures
        if effects.is_curved(first) or effects.is_curved(second):
            return
        others = effects.partners(first.name, second.name)
        noun = figures.ratio or ("ratio of geometric means" if figures.logged else "difference")
        for cell, *moves in product(
            effects.cells(others), effects.moves(first), effects.moves(second)
        ):
            row = effects.difference(moves, cell)
            if row.any():
                subject = f"the {noun} for {self.step(moves[0])}"
                obstacle = figures.obstacle(row)
                claim = f"{subject} {figures.modification(row)}"
                claim = f"the change in {subject} {obstacle}" if obstacle else claim
                yield _sentence(self.where(others, cell), f"with {self.step(moves[1])}", claim)

    def sentences(self) -> Iterator[str]:
        """All that is said of the inputs."""
        yield from self.baseline()
        told = self.predictors[:_MOST_PREDICTORS]
        for own in told:
            yield from self.predictor(own)
        pairs = [pair for pair in self.effects.pairs if set(pair) <= set(told)]
        for first, second in pairs[:_MOST_PREDICTORS]:
            yield from _capped(self.interaction(first, second), f"{first.shown} by {second.shown}")
        if len(told) < len(self.predictors) or len(pairs) > _MOST_PREDICTORS:
            yield "Further predictors or interactions are left out here."


def _coefficients(figures: Figures) -> Iterator[str]:
    """What can be said of a model whose terms can't be worked out at chosen values."""
    names = figures.estimates.names
    for place, name in enumerate(names):
        row = np.eye(1, len(names), place)[0]
        yield f"The coefficient of {name} {figures.obstacle(row) or f'is {figures.plain(row)}'}."


def _effects(model: Regression, figures: Figures) -> list[str]:
    try:
        return list(Narrator(Effects(model), figures).sentences())
    except (DataError, ModelError):
        lead = (
            "Some terms can't be worked out for a single new row, so only coefficients are given."
        )
        return [lead, *_capped(_coefficients(figures), "the coefficients")]


def _warnings(model: Regression, figures: Figures) -> Iterator[str]:
    if figures.runaway is not None:
        binomial = model.outcome == "binary"
        rows = (
            "predict some rows' outcomes perfectly" if binomial else "pick out rows that are all 0"
        )
        yield (
            f"The data show separation: the model can {rows}, so some coefficients have no "
            "finite estimate, and their standard errors and p-values mean nothing."
        )
    elif not model.converged:
        yield "The fit did not converge, so none of these numbers can be trusted."


def _response_unit(model: Regression) -> Iterator[str]:
    response = plain_name(model, model.response_label)
    if unit := dict(time_units(model)).get(response):
        yield f"The response, {response}, is counted in {unit}."


def _fit_sentence(model: Regression, digits: int) -> Iterator[str]:
    intercept = model.design.terms.intercept
    if model.rank <= intercept:
        return
    if not isinstance(model, LeastSquares):
        # With no intercept, the null model is an arbitrary one that anything would beat.
        if (
            intercept
            and isinstance(model, GeneralizedLinear)
            and 0 < (null := model.null_fit()[0]) < np.inf
        ):
            percent = spelt(round(100 * (1 - model.deviance / null), 10), digits)
            yield f"The model accounts for {percent}% of the null deviance."
        return
    share = model.explained_variance().r_squared
    total = "weighted " * (model.case_weights is not None) + "total sum of squares of "
    total += plain_name(model, model.response_label) + " less the offset" * has_offset(model)
    centre = "its mean" if intercept else "zero, so it can't be compared with the usual one"
    if not np.isnan(share):
        value, percent = spelt(share, digits), spelt(100 * share, digits)
        lead = f"R² is {value}: the model accounts for"
        yield f"{lead} {percent}% of the {total} about {centre}."


def _errors_sentence(vcov: Any) -> str:
    if not isinstance(vcov, str):
        return "The intervals use the covariance that was given."
    if "~" in vcov:
        return f"The intervals use standard errors clustered by {vcov.strip('~ ')}."
    return f"The intervals use {vcov} standard errors."


def _rows_sentence(model: Regression) -> str:
    rows, weightless = model.frame.rows, model.frame.count - model.n
    counts = {"dropped for missing values": rows.omitted, "given zero weight": weightless}
    notes = [f"{n:,} {'rows were' if n > 1 else 'row was'} {why}" for why, n in counts.items() if n]
    chosen = " of the chosen subset" * (rows.selected is not None)
    return "; ".join([f"The fit uses {model.n:,} rows{chosen}", *notes]) + "."


class Explanation(Prose):
    """Sentences about a fit, a line each."""

    def _listing(self, style: Style) -> Listing:
        return [Section([line]) for line in self.split("\n")]

    def _repr_html_(self) -> str:
        return self.to_html()

    def _repr_markdown_(self) -> str:
        return self.to_markdown()


def explain(
    fit: Regression, level: float = 0.95, digits: int = 4, *, vcov: Any = None
) -> Explanation:
    """What a fit says, in plain sentences with its numbers.

    Each effect is a difference of the fit's own predictions as one column of the data changes, so
    it doesn't depend on the coding. A logit or log link gives ratios, and a logged response gives
    percentages. What interacts with the column is put at each of its levels, or at its mean.

    Args:
        fit: A fit from `lm`, `aov` or `glm`.
        level: The confidence level. The intervals of a glm are Wald intervals.
        digits: The significant digits. There are more where an interval's ends would look alike.
        vcov: "HC0" to "HC5", "~cluster", a function or a matrix, as in `coeftest`.

    Returns:
        A string with a line for each statement, which has the exports of every result.

    Example:
        >>> fit = lm("dist ~ speed", data("cars"))
        >>> print(explain(fit).splitlines()[2])
        Each additional unit of speed is associated with a difference of 3.932 in mean dist
        (95% CI 3.097 to 4.768).
    """
    check_level(level)
    check_digits(digits)
    model = require(fit, Regression, "explain")
    figures = Figures(model, model.design_part(estimates_with(model, vcov)), level, digits)
    lines = [*_warnings(model, figures), *_response_unit(model)]
    lines += [*_effects(model, figures), *_fit_sentence(model, digits)]
    if isinstance(model, HasRandomEffects):
        lines += random_effect_sentences(model, digits)
    lines += [_rows_sentence(model), *[_errors_sentence(vcov)] * (vcov is not None)]
    lines += [_CAVEAT] * bool(model.design.terms.predictors)
    result = Explanation("\n".join(lines))
    result._respelt = partial(explain, fit, level, vcov=vcov)
    return result
