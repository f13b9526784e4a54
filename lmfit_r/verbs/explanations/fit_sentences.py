"""What `explain` says of a fit as a whole: its faults, how well it fits, and the rows it uses."""

from collections.abc import Iterator

import numpy as np

from lmfit_r.core.abilities import Regression
from lmfit_r.core.generalized_linear import GeneralizedLinear
from lmfit_r.core.least_squares_fit import LeastSquares
from lmfit_r.verbs.explanations.excess_variation import excess_dispersion
from lmfit_r.verbs.explanations.wording import format_in_prose
from lmfit_r.verbs.naming import has_offset, models_probability, plain_name, time_units


def convergence_warning(model: Regression, is_separated: bool) -> Iterator[str]:
    """A warning if the estimates are not a maximum of the likelihood."""
    if is_separated:
        if model.outcome == "binary":
            ability = "predict some rows' outcomes perfectly"
        else:
            ability = "pick out rows that are all 0"
        yield (
            f"The data show separation: the model can {ability}, so some coefficients have no "
            "finite estimate, and their standard errors and p-values mean nothing."
        )
    elif not model.converged:
        yield "The fit did not converge, so none of these numbers can be trusted."


def _cure_for_overdispersion(model: Regression) -> str:
    if not isinstance(model, GeneralizedLinear):
        return "A random effect for each row would allow for that."
    if model.family.distribution.theta is not None:
        return 'vcov="HC3" allows for that.'
    if model.outcome == "binary":
        return 'The quasibinomial family or vcov="HC3" allows for that.'
    return 'The quasipoisson family, glm_nb() or vcov="HC3" allows for that.'


def dispersion_warning(model: Regression) -> Iterator[str]:
    """A warning if the family's variance, on which the model's intervals rest, is wrong."""
    if dispersion := excess_dispersion(model):
        yield (
            f"The data are overdispersed: their variance is about {format_in_prose(dispersion, 3)} "
            "times what the model assumes, so the intervals below are too narrow, by a factor of "
            f"about {format_in_prose(dispersion**0.5, 2)}. {_cure_for_overdispersion(model)}"
        )
    elif model.outcome == "count" and models_probability(model):
        yield (
            "The outcome is 0 or 1, and doesn't vary as a count does, so the intervals below are "
            'only rough. vcov="HC0" allows for that.'
        )


def response_unit(model: Regression) -> Iterator[str]:
    """The unit of a response that is a date or a duration."""
    response = plain_name(model, model.response_label)
    if unit := dict(time_units(model)).get(response):
        yield f"The response, {response}, is counted in {unit}."


def _r_squared_sentence(model: LeastSquares, digits: int) -> Iterator[str]:
    r_squared = model.explained_variance().r_squared
    if np.isnan(r_squared):
        return
    total = f"total sum of squares of {plain_name(model, model.response_label)}"
    if model.case_weights is not None:
        total = f"weighted {total}"
    if has_offset(model):
        total += " less the offset"
    if model.design.terms.intercept:
        centre = "its mean"
    else:
        centre = "zero, so it can't be compared with the usual one"
    yield (
        f"R² is {format_in_prose(r_squared, digits)}: the model accounts for "
        f"{format_in_prose(100 * r_squared, digits)}% of the {total} about {centre}."
    )


def _deviance_sentence(model: GeneralizedLinear, digits: int) -> Iterator[str]:
    if not model.design.terms.intercept:
        return  # The null model is then an arbitrary one, which anything would beat.
    if 0 < model.null_deviance < np.inf:
        percentage = round(100 * (1 - model.deviance / model.null_deviance), 10)
        yield f"The model accounts for {format_in_prose(percentage, digits)}% of the null deviance."


def goodness_of_fit(model: Regression, digits: int) -> Iterator[str]:
    """The share of the variation that the predictors account for, if the model has a measure."""
    has_slopes = model.rank > int(model.design.terms.intercept)
    if has_slopes and isinstance(model, LeastSquares):
        yield from _r_squared_sentence(model, digits)
    elif has_slopes and isinstance(model, GeneralizedLinear):
        yield from _deviance_sentence(model, digits)


def _rows_were(count: int) -> str:
    return "1 row was" if count == 1 else f"{count:,} rows were"


def rows_sentence(model: Regression) -> str:
    """How many rows were used, and why any others were not."""
    rows = model.frame.rows
    text = f"The fit uses {model.n:,} rows"
    if rows.selected is not None:
        text += " of the chosen subset"
    if rows.omitted:
        text += f"; {_rows_were(rows.omitted)} dropped for missing values"
    if model.n < model.frame.count:
        text += f"; {_rows_were(model.frame.count - model.n)} given zero weight"
    return f"{text}."


def covariance_sentence(vcov: object) -> str:
    """Which standard errors the user's `vcov` gave."""
    if not isinstance(vcov, str):
        return "The intervals use the covariance that was given."
    return f"The intervals use {vcov} standard errors."
