"""What `explain` says of each predictor and each interaction."""

from collections.abc import Iterator, Sequence
from itertools import islice, product

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, ModelError
from lmfit_r.design.frame import OFFSET
from lmfit_r.verbs.explanations.contrast_rows import (
    MOST_COMPARISONS,
    ContrastRows,
    PredictorChange,
    Setting,
    level_combinations,
)
from lmfit_r.verbs.explanations.phrases import EstimatePhrases
from lmfit_r.verbs.explanations.predictors import (
    CategoricalPredictor,
    NumericPredictor,
    Predictor,
    factors_among,
    numbers_among,
)
from lmfit_r.verbs.explanations.standardised_means import standardised_means
from lmfit_r.verbs.explanations.wording import join_with_and, make_sentence
from lmfit_r.verbs.naming import exposure, has_offset

_MOST_PREDICTORS = 50


def _first_few(sentences: Iterator[str], topic: str) -> list[str]:
    """The first few sentences on a topic, with a note if there are more."""
    try:
        first = list(islice(sentences, MOST_COMPARISONS + 1))
    except DataError:
        return [f"The formula has no value at some of the places needed to describe {topic}."]
    if len(first) > MOST_COMPARISONS:
        first[-1] = f"Further comparisons for {topic} are left out here."
    return first


class PredictorSentences:
    """Writes the sentences about one fit's predictors."""

    def __init__(self, contrasts: ContrastRows, phrases: EstimatePhrases) -> None:
        self.contrasts = contrasts
        self.phrases = phrases
        self.model = contrasts.model
        self.predictors = list(contrasts.predictors.values())
        self.factors = factors_among(self.predictors)
        self.numbers = numbers_among(self.predictors)
        self.identifiers = self._find_identifiers()
        # An exposure is part of the name of the rate, but any other offset must be mentioned.
        self.mentions_offset = has_offset(self.model) and not exposure(self.model)

    def _find_identifiers(self) -> list[CategoricalPredictor]:
        """The factors that are only adjusted for: those with many levels, and the clusters."""
        clusters = self.phrases.clusters.groupings.columns if self.phrases.clusters else set()
        identifiers = [
            factor
            for factor in self.factors
            if len(factor.labels) > MOST_COMPARISONS + 1 or factor.name in clusters
        ]
        # If the model has nothing else, those factors are what it is about.
        return identifiers if len(identifiers) < len(self.predictors) else []

    def sentences(self) -> Iterator[str]:
        """All that is said of the predictors."""
        for column in self.contrasts.derived:
            sources = join_with_and(column.sources)
            yield (
                f"In these data {column.name} is a function of {sources}, "
                "so it is never held fixed."
            )
        if self.identifiers:  # A prediction would be for one arbitrary level of each.
            levels = [
                f"the {len(factor.labels):,} levels of {factor.display_name}"
                for factor in self.identifiers
            ]
            yield (
                f"The model allows for differences among {join_with_and(levels)}, "
                "which are not listed here."
            )
        else:
            yield from self._baseline()
            yield from self._intercept()
        of_interest = [
            predictor for predictor in self.predictors if predictor not in self.identifiers
        ]
        described = of_interest[:_MOST_PREDICTORS]
        for predictor in described:
            yield from self._about_predictor(predictor)
        pairs = [pair for pair in self.contrasts.interacting_pairs() if set(pair) <= set(described)]
        for first, second in pairs[:_MOST_PREDICTORS]:
            topic = f"{first.display_name} by {second.display_name}"
            yield from _first_few(self._interaction(first, second), topic)
        if len(described) < len(of_interest) or len(pairs) > _MOST_PREDICTORS:
            yield "Further predictors or interactions are left out here."

    def _condition(self, predictor: Predictor, value: float) -> str:
        """A predictor at a value, as in "smoke = 1"."""
        return f"{predictor.display_name} = {predictor.format_value(value, self.phrases.digits)}"

    def _where_clause(
        self, predictors: Sequence[Predictor], setting: Setting, with_offset: bool = False
    ) -> str:
        """A clause that gives some predictors' values, or "" if there are none to give."""
        conditions = []
        if len(predictors) > MOST_COMPARISONS and not setting:
            if numbers_among(predictors):
                conditions.append("each number is at its mean")
            if factors_among(predictors):
                conditions.append("each factor is at its reference level")
        else:
            for predictor in predictors:
                value = setting.get(predictor.name, predictor.typical)
                condition = self._condition(predictor, value)
                if isinstance(predictor, NumericPredictor) and predictor.name not in setting:
                    condition += " (its mean)"
                conditions.append(condition)
        if with_offset and self.mentions_offset:
            conditions.append("the offset is 0")
        return f"where {join_with_and(conditions, len(conditions))}" if conditions else ""

    def _holding_clause(self, predictor: Predictor, modifiers: Sequence[Predictor]) -> str:
        """A clause that says what stays fixed, besides the `modifiers`, as a predictor changes."""
        held = [
            other.display_name for other in self.predictors if other not in (predictor, *modifiers)
        ]
        offsets = (*self.model.design.terms.offsets, OFFSET)
        users = self.contrasts.grid.users
        is_in_offset = any(predictor.name in users.get(label, ()) for label in offsets)
        if self.mentions_offset and not is_in_offset:
            held.append("the offset")
        clauses = []
        if held:
            clauses.append(f"holding {join_with_and(held)} fixed")
        if self.mentions_offset and is_in_offset:
            clauses.append("leaving aside its part in the offset")
        return " and ".join(clauses)

    def _change_words(self, change: PredictorChange) -> str:
        """A change as a noun, such as "each doubling of x" or "g = b rather than a"."""
        if change.step_words:
            return change.step_words
        start = change.predictor.format_value(change.start, self.phrases.digits)
        return f"{self._condition(change.predictor, change.end)} rather than {start}"

    def _baseline(self) -> Iterator[str]:
        """The prediction for a typical row, unless marginal means will take its place."""
        if not self.model.design.terms.intercept:
            yield "The model has no intercept."
        has_references = all(factor.has_reference for factor in self.factors)
        if self.model.rank and (has_references or self.phrases.on_link_scale):
            where = self._where_clause(self.predictors, {}, with_offset=True)
            yield make_sentence(where, self.phrases.prediction(self.contrasts.row_at({})))

    def _intercept(self) -> Iterator[str]:
        """The meaning of the intercept, where it is a plain mean."""
        phrases = self.phrases
        is_transformed = phrases.link_name != "identity" or phrases.is_logged_response
        if is_transformed or len(self.predictors) > MOST_COMPARISONS:
            return
        zeros = self.contrasts.intercept_setting()
        if zeros is None:
            return
        row = self.contrasts.row_at(zeros)
        if phrases.why_unknown(row):
            return
        where = self._where_clause(self.predictors, zeros, with_offset=True)
        text = f"The intercept, {phrases.untransformed(row)}, is the estimate {where}"
        for number in self.numbers:
            if not number.low <= 0 <= number.high:
                low = number.format_value(number.low, phrases.digits)
                high = number.format_value(number.high, phrases.digits)
                text += f": an extrapolation, since {number.display_name} runs from {low} to {high}"
                break
        yield f"{text}."

    def _about_predictor(self, predictor: Predictor) -> Iterator[str]:
        """All that is said of one predictor."""
        name = predictor.display_name
        if isinstance(predictor, CategoricalPredictor):
            is_linear = self.phrases.link_name == "identity" and self.model.outcome != "binary"
            if not predictor.has_reference and not is_linear:
                yield from _first_few(self._standardised_means(predictor), name)
            elif not predictor.has_reference:
                yield from self._how_means_are_averaged(predictor)
                yield from _first_few(self._marginal_means(predictor), name)
                if not self.contrasts.modifiers(predictor.name):
                    return
            if len(predictor.labels) == 1:
                condition = self._condition(predictor, 0)
                yield f"Every row has {condition}, so the fit can't say what it goes with."
        comparisons = _first_few(self._comparisons(predictor), name)
        if self.contrasts.is_curved(predictor):
            yield (
                f"The association with {name} is not a straight line, so it depends on "
                "the values compared; plot_fit() draws it."
            )
        yield from comparisons

    def _comparisons(self, predictor: Predictor) -> Iterator[str]:
        """A predictor's steps or levels, in each group that it interacts with."""
        contrasts, phrases = self.contrasts, self.phrases
        modifiers = contrasts.modifiers(predictor.name)
        averaged = [factor for factor in self.identifiers if factor in modifiers]
        stated = [modifier for modifier in modifiers if modifier not in averaged]
        for cell, change in product(level_combinations(stated), contrasts.changes(predictor)):
            if averaged:
                row = contrasts.averaged_difference(change, cell, averaged)
            else:
                row = contrasts.difference([change], cell)
            if not row.any():
                continue  # The formula itself says that this change does nothing.
            where = self._where_clause(stated, cell)
            if averaged:
                names = join_with_and([factor.display_name for factor in averaged])
                where = f"on average over the levels of {names} {where}".rstrip()
            words = self._change_words(change)
            if reason := phrases.why_unknown(row):
                yield make_sentence(where, f"the association with {words} {reason}")
                continue
            subject = words if change.step_words else f"having {words}"
            verb = "is associated with" if self.model.estimates_associations else "corresponds to"
            claim = f"{subject} {verb} {phrases.comparison(row)}"
            text = make_sentence(where, claim, self._holding_clause(predictor, modifiers))
            if phrases.on_link_scale and not self.mentions_offset and not self.identifiers:
                start = cell if change.step_words else {**cell, predictor.name: change.start}
                text += phrases.before_and_after(contrasts.row_at(start), row)
            yield text

    def _standardised_means(self, factor: CategoricalPredictor) -> Iterator[str]:
        """Each level's average prediction over the data's rows.

        Through a link, a prediction at equal weights would be the mean of no population.
        """
        count = min(len(factor.labels), MOST_COMPARISONS + 1)
        levels = [factor.values_at([level]) for level in range(count)]
        means, gradients = standardised_means(self.model, factor.name, levels)
        for level, (mean, gradient) in enumerate(zip(means, gradients)):
            setting = f"averaged over the rows, with {self._condition(factor, level)} in each"
            yield make_sentence(setting, self.phrases.standardised(mean, gradient))

    def _how_means_are_averaged(self, factor: CategoricalPredictor) -> Iterator[str]:
        """What the marginal means of a factor take the other predictors to be."""
        clauses = []
        if others := [other.display_name for other in self.factors if other is not factor]:
            clauses.append(f"give equal weight to the levels of {join_with_and(others)}")
        if where := self._where_clause(self.numbers, {}, with_offset=True):
            clauses.append(f"are taken {where}")
        if clauses:
            yield f"The marginal means for {factor.display_name} {', and '.join(clauses)}."

    def _marginal_means(self, factor: CategoricalPredictor) -> Iterator[str]:
        """Each level's marginal mean, against the level before or the average of all."""
        phrases = self.phrases
        rows, average = self.contrasts.marginal_rows(factor)
        for level, row in enumerate(rows):
            where = f"where {self._condition(factor, level)}"
            text = make_sentence(where, phrases.prediction(row, "marginal"))
            if not factor.ordered:
                text += self._against("the average of all the levels", row - average)
            elif level > 0:
                text += self._against(self._condition(factor, level - 1), row - rows[level - 1])
            yield text

    def _against(self, other: str, difference: Array) -> str:
        """A sentence that compares a mean with another, or "" if that can't be estimated."""
        if self.phrases.why_unknown(difference):
            return ""
        return f" Against {other}, that is {self.phrases.comparison(difference)}."

    def _interaction(self, first: Predictor, second: Predictor) -> Iterator[str]:
        """How the first predictor's association changes with the second."""
        contrasts, phrases = self.contrasts, self.phrases
        if contrasts.is_curved(first) or contrasts.is_curved(second):
            return
        modifiers = contrasts.modifiers(first.name, second.name)
        if any(modifier in self.identifiers for modifier in modifiers):
            return
        for cell, first_change, second_change in product(
            level_combinations(modifiers), contrasts.changes(first), contrasts.changes(second)
        ):
            row = contrasts.difference([first_change, second_change], cell)
            if not row.any():
                continue
            subject = f"the {phrases.comparison_name} for {self._change_words(first_change)}"
            if reason := phrases.why_unknown(row):
                claim = f"the change in {subject} {reason}"
            else:
                claim = f"{subject} {phrases.modification(row)}"
            where = self._where_clause(modifiers, cell)
            yield make_sentence(where, f"with {self._change_words(second_change)}", claim)


def _coefficient_sentences(phrases: EstimatePhrases) -> Iterator[str]:
    """What can be said of a model whose terms can't be worked out at chosen values."""
    names = phrases.estimates.names
    for position, name in enumerate(names):
        row = np.eye(1, len(names), position)[0]
        predicate = phrases.why_unknown(row) or f"is {phrases.untransformed(row)}"
        yield f"The coefficient of {name} {predicate}."


def predictor_sentences(phrases: EstimatePhrases) -> list[str]:
    """The sentences about a fit's predictors, or failing that about its coefficients."""
    try:
        return list(PredictorSentences(ContrastRows(phrases.model), phrases).sentences())
    except (DataError, ModelError):
        return [
            "Some terms can't be worked out for a single new row, so only coefficients are given.",
            *_first_few(_coefficient_sentences(phrases), "the coefficients"),
        ]
