"""The likelihood of a cumulative link model (McCullagh, 1980).

A row is in a category if its linear predictor, plus a random error, is between two cut points.
"""

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.solver.categorical.basis import Basis
from lmfit_r.solver.categorical.latent import LatentDistribution
from lmfit_r.solver.categorical.newton import Derivatives
from lmfit_r.solver.matrix import row_blocks

# R's likelihood is observed to leave out errors larger than this, which only a Cauchy error ever
# is. With the cauchit link, the deviance that R reports is above the exact one at its own estimates
# (3564.65 against 3543.27 for `Sat ~ Infl` in `housing`), and this bound makes them equal.
_LARGEST_ERROR = 100.0
_WORKING_ARRAYS = 12  # About how many numbers a row needs at once, for the size of a block.


class CumulativeLikelihood:
    """The parameters are the coefficients of the basis, less its constant, then the cut points."""

    def __init__(
        self,
        basis: Basis,
        codes: Array,
        weights: Array,
        offset: Array | None,
        distribution: LatentDistribution,
    ) -> None:
        self.basis = basis
        self.columns = basis.columns[1:]
        self.codes = codes
        self.weights = weights
        self.offset = offset
        self.distribution = distribution
        self.totals = np.bincount(codes, weights)
        self.mean_weight = float(self.totals.sum() / np.count_nonzero(weights))

    def start(self) -> Array:
        """The fit with no predictors. The slopes cancel as much of any offset as they can."""
        shares = np.cumsum(self.totals) / self.totals.sum()
        cuts = self.distribution.link.link(shares[:-1])
        if self.offset is None:
            return np.concatenate([np.zeros(len(self.columns)), cuts])
        weighted = self.offset * self.weights / self.totals.sum()
        return np.concatenate([-self.columns @ weighted, cuts + weighted.sum()])

    def to_estimates(self) -> Array:
        """The matrix that turns the parameters into the model's own slopes and cut points."""
        width = len(self.columns)
        matrix = np.eye(width + len(self.totals) - 1)
        matrix[:width, :width] = self.basis.to_coefficients[1:, 1:]
        # The basis is centred, and the cut points take up the constant that this removed.
        matrix[width:, :width] = -self.basis.to_coefficients[0, 1:]
        return matrix

    def _by_edge(self, errors: Array, probabilities: Array) -> tuple[Array, Array]:
        """The density and its slope at one edge of each row's interval, over its probability."""
        densities = self.distribution.density(errors) / probabilities
        densities[np.abs(errors) == _LARGEST_ERROR] = 0.0
        return densities, densities * self.distribution.log_density_slope(errors)

    def _block_derivatives(self, rows: slice, slopes: Array, edges: Array) -> Derivatives:
        """Some rows' part. `edges` are the cut points between minus and plus infinity."""
        columns, weights = self.columns[:, rows], self.weights[rows]
        lower_edge = self.codes[rows]
        upper_edge = lower_edge + 1
        eta = slopes @ columns
        if self.offset is not None:
            eta += self.offset[rows]
        lower = (edges[lower_edge] - eta).clip(-_LARGEST_ERROR, _LARGEST_ERROR)
        upper = (edges[upper_edge] - eta).clip(-_LARGEST_ERROR, _LARGEST_ERROR)
        probabilities = self.distribution.between(lower, upper)
        probabilities[weights == 0] = 1.0

        # Each row's score and information, in the two edges of its interval.
        lower_density, lower_slope = self._by_edge(lower, probabilities)
        upper_density, upper_slope = self._by_edge(upper, probabilities)
        lower_score = -weights * lower_density
        upper_score = weights * upper_density
        in_lower = weights * (lower_density**2 + lower_slope)
        in_upper = weights * (upper_density**2 - upper_slope)
        in_both = lower_score * upper_density

        def by_cut(of_lower: Array, of_upper: Array) -> Array:
            count = len(edges) - 1
            as_lower = np.bincount(lower_edge, of_lower, count)
            as_upper = np.bincount(lower_edge, of_upper, count)
            return as_lower[1:] + as_upper[:-1]

        # Raising the linear predictor lowers both edges.
        with_edges = np.zeros((len(eta), len(edges)))
        row_numbers = np.arange(len(eta))
        with_edges[row_numbers, lower_edge] = -(in_lower + in_both)
        with_edges[row_numbers, upper_edge] = -(in_upper + in_both)
        in_eta = in_lower + in_upper + 2 * in_both

        # Only the upper triangle is filled here.
        width = len(slopes)
        cuts = np.arange(width, width + len(edges) - 2)
        information = np.zeros((width + len(cuts), width + len(cuts)))
        information[:width, :width] = (columns * in_eta) @ columns.T
        information[:width, width:] = (columns @ with_edges)[:, 1:-1]
        information[cuts, cuts] = by_cut(in_lower, in_upper)
        information[cuts[:-1], cuts[1:]] = np.bincount(lower_edge, in_both, len(edges) - 1)[1:-1]
        score = [-columns @ (lower_score + upper_score), by_cut(lower_score, upper_score)]
        deviance = -2 * float(weights @ np.log(probabilities))
        return Derivatives(deviance, np.concatenate(score), information)

    def derivatives(self, parameters: Array) -> Derivatives:
        """The deviance and its derivatives. It is not finite if the cut points are out of order."""
        width = len(self.columns)
        edges = np.concatenate([[-np.inf], parameters[width:], [np.inf]])
        deviance = 0.0
        score = np.zeros(len(parameters))
        information = np.zeros((len(parameters), len(parameters)))
        for rows in row_blocks(len(self.codes), width + _WORKING_ARRAYS):
            part = self._block_derivatives(rows, parameters[:width], edges)
            deviance += part.deviance
            score += part.score
            information += part.information
        symmetric = np.where(information != 0, information, information.T)
        return Derivatives(deviance, score, symmetric)
