"""`simulate`: new responses from a fitted model."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import ModelError, warn
from lmfit_r.base.progress import Progress
from lmfit_r.core.abilities import HasFamily, HasIndependentRows, require
from lmfit_r.core.least_squares_fit import LeastSquares
from lmfit_r.core.random_effects import HasRandomEffects
from lmfit_r.describe.random_counts import rbinom, rpois
from lmfit_r.describe.random_numbers import rgamma, rnorm, set_seed
from lmfit_r.design.response import response_levels
from lmfit_r.probability.current_stream import separate_stream
from lmfit_r.results.unlabelled import data_table
from lmfit_r.values.vectors import Factor, Matrix
from lmfit_r.verbs.resampling.resamples import repeat_count

_NEWTON_STEPS = 50
_DRAWN_AT_ONCE = 2**20


@contextmanager
def _with_seed(seed: int | None) -> Iterator[None]:
    """As in R, a seed of the call's own leaves the stream where it was."""
    if seed is None:
        yield
        return
    with separate_stream():
        set_seed(seed)
        yield


def _gamma_shape(model: HasIndependentRows, weights: Array) -> float:
    """The shape's maximum-likelihood estimate, by Newton's method on its reciprocal."""
    used = weights[weights > 0]
    target = float(np.sum(model.residuals_of("deviance") ** 2)) / 2
    if not target > 0:
        raise ModelError("the fit is perfect, so it has no gamma shape to simulate from")
    shape = len(used) / (2 * target)
    for _ in range(_NEWTON_STEPS):
        score = used @ (np.log(used * shape) - special.digamma(used * shape)) - target
        slope = used @ (1 / shape - used * special.polygamma(1, used * shape))
        before = shape
        shape = 1 / (1 / shape + score / (shape**2 * slope))
        if abs(shape - before) < 1e-12 * shape:
            break
    return float(shape)


# A function that draws so many sets of responses, one after another.
Sampler = Callable[[int], Any]


def _normal_sampler(model: HasIndependentRows, weights: Array) -> Sampler:
    rows, mu = model.frame.rows, model.mu
    with np.errstate(divide="ignore"):
        sd = np.sqrt(model.dispersion / weights)
    if rows.padded and rows.omitted and (weights == 1).all():
        # R spends a draw on each excluded row too.
        used = ~np.isnan(rows.pad(mu)[0])
        return lambda n: mu + np.reshape(rnorm(n * len(used), 0, sd[0]), (n, -1))[:, used]
    return lambda n: rnorm(n * len(mu), mu, sd)


def _check_whole(weights: Array) -> None:
    if (weights % 1).any():
        raise ModelError("binomial responses can't be simulated with weights that aren't whole")


def _warn_of_weights(weights: Array) -> None:
    if (weights != 1).any():
        warn("ignoring prior weights")


def _binomial_sampler(model: HasIndependentRows, weights: Array) -> Sampler:
    _check_whole(weights)
    return lambda n: rbinom(n * len(weights), weights, model.mu)


def _poisson_sampler(model: HasIndependentRows, weights: Array) -> Sampler:
    _warn_of_weights(weights)
    return lambda n: rpois(n * len(weights), model.mu)


def _gamma_sampler(model: HasIndependentRows, weights: Array) -> Sampler:
    shapes = _gamma_shape(model, weights) * weights
    return lambda n: rgamma(n * len(weights), shapes, shapes / model.mu)


def _negative_binomial_sampler(model: HasIndependentRows, weights: Array) -> Sampler:
    """Poisson counts whose means are drawn from a gamma distribution."""
    theta = _theta_of(model) or np.inf

    def draw(sets: int) -> Any:
        frailties = np.asarray(rgamma(sets * len(weights), theta))
        return rpois(len(frailties), np.tile(model.mu, sets) * frailties / theta)

    return draw


def _theta_of(model: HasIndependentRows) -> float | None:
    return model.family.distribution.theta if isinstance(model, HasFamily) else None


_SAMPLERS = {
    "gaussian": _normal_sampler,
    "binomial": _binomial_sampler,
    "poisson": _poisson_sampler,
    "Gamma": _gamma_sampler,
    "negative binomial": _negative_binomial_sampler,
}


def _sampler(model: HasIndependentRows, weights: Array) -> Sampler:
    """The sampler of the distribution that a model gives its response."""
    if isinstance(model, LeastSquares):
        return _normal_sampler(model, weights)
    family = require(model, HasFamily, "simulate").family
    if not family.has_likelihood or family.distribution.name not in _SAMPLERS:
        raise ModelError(f"`simulate` can't draw from the {family.family} family")
    return _SAMPLERS[family.distribution.name](model, weights)


def _draws(model: HasIndependentRows, weights: Array, count: int) -> Array:
    """A column for each simulation."""
    sampler = _sampler(model, weights)
    step = max(_DRAWN_AT_ONCE // len(weights), 1)
    parts = []
    if _theta_of(model):
        step = count  # R draws every gamma before the first count.
    with Progress("simulate", count) as progress:
        for start in range(0, count, step):
            sets = min(step, count - start)
            parts.append(np.asarray(sampler(sets)).reshape(sets, -1))
            progress.advance(sets)
    return np.concatenate(parts).T


def _mixed_draws(model: HasRandomEffects, weights: Array, count: int, re_form: Any) -> Array:
    """A column for each simulation. As in lme4, all the random effects are drawn first."""
    means = model.draw_means(count, re_form).ravel()
    if not isinstance(model, HasFamily):
        with np.errstate(divide="ignore"):
            values = rnorm(len(means), means, np.sqrt(model.dispersion / weights))
    elif model.outcome == "binary":
        _check_whole(weights)
        values = rbinom(len(means), weights, means)
    else:
        _warn_of_weights(weights)
        values = rpois(len(means), means)
    return np.asarray(values).reshape(count, -1).T


def _as_counts(
    successes: Array, trials: Array, response: Matrix, names: list[str]
) -> tuple[Array, list[str]]:
    """Two columns for each simulation, named after those of `cbind(successes, failures)`."""
    given_names = response.names or ("", "")
    suffixes = [given or str(number) for number, given in enumerate(given_names, start=1)]
    columns = [f"{name}.{suffix}" for name in names for suffix in suffixes]
    pairs = np.stack([successes, trials[:, None] - successes], axis=2)
    return pairs.reshape(len(successes), -1), columns


def _as_categories(values: Array, response: Factor, names: list[str]) -> dict[str, Any]:
    """Each column of zeros and ones as a column of the response's levels."""
    dtype = pd.CategoricalDtype(list(response_levels(response).levels))
    all_codes = np.nan_to_num(values, nan=-1).astype(int).T
    return {
        name: pd.Categorical.from_codes(codes, dtype=dtype) for name, codes in zip(names, all_codes)
    }


def simulate(
    object: HasIndependentRows | HasRandomEffects,
    nsim: int = 1,
    seed: int | None = None,
    *,
    re_form: str | float | None = "~0",
    use_u: bool = False,
) -> pd.DataFrame:
    """Draw new responses from a fit, the same as R's.

    Args:
        object: A linear model, or a gaussian, binomial, Poisson, Gamma or negative binomial glm;
            or a mixed model.
        nsim: How many sets of responses.
        seed: A seed for this call alone. The default is to go on with the stream of `set_seed`.
        re_form: The random effects that stay as they were estimated, as in `predict`. By default
            all are drawn anew.
        use_u: Keep all the random effects, as `re_form=None` does.

    Returns:
        A column for each set, `sim_1` and so on, in the form of the fit's response: two columns
        each for `cbind(successes, failures)`, and categories for a factor.

    Example:
        >>> show(simulate(lm("weight ~ height", data("women")), nsim=2, seed=1).head(2))
             sim_1    sim_2
        1 111.6280 112.5148
        2 116.3134 116.0086
    """
    model: HasIndependentRows | HasRandomEffects
    if isinstance(object, HasRandomEffects) or re_form != "~0" or use_u:
        model = require(object, HasRandomEffects, "simulate(re_form=)")
    else:
        model = require(object, HasIndependentRows, "simulate")
    frame = model.frame
    count = repeat_count("nsim", nsim, frame.count)
    response = frame.values[model.response_label]
    binomial = model.outcome == "binary"
    # R draws one trial for each row of a factor, whatever its weight.
    if model.case_weights is None or (binomial and isinstance(response, Factor)):
        weights = np.ones(frame.count)
    else:
        weights = model.case_weights

    with _with_seed(seed):
        if isinstance(model, HasRandomEffects):
            values = _mixed_draws(model, weights, count, None if use_u else re_form)
        else:
            values = _draws(model, weights, count)

    names = [f"sim_{number}" for number in range(1, count + 1)]
    if binomial and isinstance(response, Matrix) and response.values.shape[1] == 2:
        values, names = _as_counts(values, weights, response, names)
    elif binomial and (weights != 1).any():
        with np.errstate(invalid="ignore"):
            values = values / weights[:, None]
    values, labels = frame.rows.pad(values)
    if binomial and isinstance(response, Factor):
        return data_table(pd.DataFrame(_as_categories(values, response, names), labels.view()))
    return data_table(pd.DataFrame(values, labels.view(), names, copy=False))
