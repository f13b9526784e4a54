"""Predictions from a mixed model, for its own groups, for new ones, or for a typical one."""

from typing import Any

import numpy as np

from lmfit_r.base.arguments import check_level, choose
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, LmfitError, ModelError, listed, warn
from lmfit_r.base.numbers import NA
from lmfit_r.core.estimates import Pointwise
from lmfit_r.describe.random_numbers import rnorm
from lmfit_r.design.replay import NewRows, new_table, replay
from lmfit_r.language.deparse import deparse
from lmfit_r.language.parse import parse_formula
from lmfit_r.language.terms import expand
from lmfit_r.models.mixed.model import MixedModel
from lmfit_r.models.mixed.random_design import CodedBar, bars_of
from lmfit_r.results.pandas_types import Vector, vector
from lmfit_r.solver.mixed.random_structure import RandomColumns, RandomStructure
from lmfit_r.values.dask_rows import is_dask_table
from lmfit_r.verbs.prediction import Prediction, rows_to_predict


def wanted_effects(model: MixedModel, re_form: object) -> list[Array]:
    """For each random term, which of its effects `re_form` asks for."""
    if re_form is None:
        return [np.ones(len(term.names), bool) for term in model.bars]
    masks = [np.zeros(len(term.names), bool) for term in model.bars]
    if str(re_form) in ("NA", "nan", "<NA>"):  # R's NA, however it came.
        return masks
    if not isinstance(re_form, str):
        raise LmfitError(
            '`re_form` takes None for all the random effects, "~0" for none, or some of them, as '
            f'in "~ (1 | g)"; not {re_form!r}'
        )
    for bar in bars_of(expand(parse_formula(re_form), "random")):
        lacking = set(map(frozenset, bar.effects.terms))
        if bar.effects.intercept:
            lacking.add(frozenset())
        asked = set(lacking)
        for term, mask in zip(model.bars, masks):
            if set(term.bar.variables) == set(bar.variables):
                of_terms = [frozenset(), *map(frozenset, term.design.terms.terms)]
                of_columns = [of_terms[place] for place in term.design.assign.tolist()]
                mask |= [effect in asked for effect in of_columns]
                lacking -= set(of_columns)
        if lacking:
            raise ModelError(f"`re_form` has `{deparse(bar.node)}`, which the model lacks")
    return masks


def _new_columns(
    model: MixedModel, term: CodedBar, newdata: Any, allow_new_levels: bool
) -> RandomColumns:
    """One term in new data. Its columns are 0 for a new level, and NaN for a missing value."""
    coded = replay(term.design, model.frame, None, newdata)
    columns = np.array(coded.rows.pad(coded.matrix.dense())[0].T)
    groups = term.new_groups(model.frame, model.request.terms, new_table(newdata))
    codes, unseen = term.grouping.match(groups)
    if unseen and not allow_new_levels:
        raise DataError(
            f"`{term.bar.group_name}` has levels that the fit has not seen: "
            f"{listed(map(repr, unseen))}. With `allow_new_levels=True` their random effects are "
            "taken to be zero"
        )
    columns[:, codes < 0] = 0.0 if allow_new_levels else NA
    return RandomColumns(np.maximum(codes, 0), term.grouping.count, columns)


def _random_rows(
    model: MixedModel, new: NewRows, newdata: Any, masks: list[Array], allow_new_levels: bool
) -> RandomStructure:
    """The wanted random effects' columns, at the rows whose fixed part is known."""
    terms = []
    codes: dict[tuple[str, ...], Array] = {}
    for term, mask in zip(model.bars, masks):
        if newdata is None:
            found = term.columns(model.frame)
            columns, codes[term.bar.variables] = found.columns, found.codes
        elif mask.any():
            found = _new_columns(model, term, newdata, allow_new_levels)
            rows = slice(None) if new.rows.complete is None else new.rows.complete
            columns, codes[term.bar.variables] = found.columns[:, rows], found.codes[rows]
        else:
            columns = np.zeros((len(mask), new.matrix.rows))
        terms.append(np.where(mask[:, None], columns, 0.0))
    unused = np.zeros(new.matrix.rows, np.intp)
    return model.structure.for_rows(
        [
            RandomColumns(codes.get(term.bar.variables, unused), term.grouping.count, columns)
            for term, columns in zip(model.bars, terms)
        ]
    )


def _variances(model: MixedModel, new: NewRows, random: RandomStructure) -> Array:
    """The variance of each prediction, from the joint covariance of `beta` and `b`."""
    fit = model.solution.penalised_fit
    # An error in `beta` is partly made up for by the random effects, which move the other way.
    pulls = random.apply_template(fit.factorisation.covariance, fit.fixed_scores)
    root = model.working_estimates.padded(model.solution.coefficient_root, 0.0)
    variances = fit.factorisation.row_variances(random)
    for direction, pull in zip(root.T, pulls):
        variances += (new.matrix.times(direction) - random.times(pull)) ** 2
    return model.dispersion * variances


@np.errstate(all="ignore")
def predict(
    model: MixedModel,
    newdata: Any = None,
    se_fit: bool = False,
    *,
    re_form: str | float | None = None,
    allow_new_levels: bool = False,
    random_only: bool = False,
    type: str | None = None,
    interval: str = "none",
    level: float = 0.95,
) -> Vector | Prediction:
    """Predictions with each row's random effects, or with those that `re_form` keeps."""
    check_level(level)
    kind = choose("type", type or "link", ("link", "response"))
    if interval != "none":
        raise ModelError(
            f"`interval` is not available for this {model.kind}: it needs independent rows. Use "
            "`emmeans` for confidence limits, or `simulate` for the spread of new responses"
        )
    if is_dask_table(newdata):
        raise ModelError("a mixed model predicts rows in memory; give it `newdata.compute()`")
    if random_only and se_fit:
        raise LmfitError("`se_fit` is for whole predictions; `ranef(fit).to_frame()` has `condsd`")
    masks = wanted_effects(model, re_form)
    new = rows_to_predict(model, newdata)
    estimates = model.working_estimates
    if newdata is not None and (doubtful := estimates.not_estimable(new.matrix)).any():
        rows = new.rows.name(doubtful)
        warn(f"prediction from a rank-deficient fit: the data say nothing about new {rows}")

    random = _random_rows(model, new, newdata, masks, allow_new_levels)
    values = random.times(model.solution.effects)
    if not random_only:
        values += estimates.times(new.matrix, new.offset)
    if not se_fit:
        return vector(*new.rows.pad(model.link.mean(values) if kind == "response" else values))
    predicted = Pointwise(values, np.sqrt(_variances(model, new, random)), np.inf)
    if kind == "response":
        predicted = predicted.back_transformed(model.link)
    parts = {"fit": predicted.values, "se.fit": predicted.std_errors}
    return Prediction({name: vector(*new.rows.pad(part)) for name, part in parts.items()})


def draw_means(model: MixedModel, count: int, re_form: object) -> Array:
    """A row of means for each simulation. The effects that `re_form` lacks are drawn anew.

    The draws are in lme4's order: by simulation, term, level and effect.
    """
    masks = wanted_effects(model, re_form)
    if any(mask.any() and not mask.all() for mask in masks):
        raise ModelError("to simulate, `re_form` must keep each random term whole or not at all")
    known = model.working_estimates.times(model.matrix, model.total_offset)
    drawn = []
    for number, (term, mask) in enumerate(zip(model.bars, masks)):
        columns = term.columns(model.frame).columns
        if mask.all():
            effects = model.structure.term_effects(model.solution.effects, number)
            known = known + (columns * effects[:, term.grouping.codes]).sum(axis=0)
        else:
            loadings = model.dispersion**0.5 * model.relative_factors[number].T @ columns
            drawn.append((term.grouping, loadings))

    eta = np.tile(known, (count, 1))
    sizes = [grouping.count * len(loadings) for grouping, loadings in drawn]
    if drawn:
        normals = np.asarray(rnorm(count * sum(sizes))).reshape(count, -1)
        for (grouping, loadings), part in zip(drawn, np.split(normals, np.cumsum(sizes), axis=1)):
            by_level = part.reshape(count, grouping.count, len(loadings))
            places = np.argsort(grouping.order)[grouping.codes]
            for effect, loading in enumerate(loadings):
                eta += by_level[:, places, effect] * loading
    return model.link.mean(eta)
