"""A factor's standardised means: the average prediction with every row put at one level."""

from collections.abc import Sequence

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.core.abilities import Regression
from lmfit_r.core.partitioned import add_results
from lmfit_r.values.vectors import Value
from lmfit_r.verbs.effects.population import Population
from lmfit_r.verbs.standardisation import standard_weights


def standardised_means(
    model: Regression, name: str, levels: Sequence[Value]
) -> tuple[Array, Array]:
    """The mean at each level of an input, and its gradient with respect to the coefficients."""

    def weighted_sums(fit: Regression) -> Array:
        """A row for each level, of the total weight, the total prediction and its gradient."""
        population = Population(fit, None, fit.link, with_random_effects=False)
        total_weight = standard_weights(fit).sum()
        # A row's prediction already includes its exposure.
        weights = np.ones(population.count) if fit.case_weights is None else fit.case_weights
        one_group = np.zeros(population.count, np.intp)
        sums = []
        for level in levels:
            predicted = population.predict_means({name: level})
            gradient = predicted.matrix.group_sums(one_group, 1, weights * predicted.link_slopes)
            sums.append(np.r_[total_weight, weights @ predicted.means, gradient[0]])
        return np.array(sums)

    sums = model.reduced(weighted_sums, add_results, "Averaging")
    averages = sums[:, 1:] / sums[:, :1]
    return averages[:, 0], averages[:, 1:]
