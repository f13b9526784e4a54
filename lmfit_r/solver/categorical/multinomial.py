"""The likelihood of a multinomial logit model, whose first category is the baseline."""

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.solver.categorical.basis import Basis
from lmfit_r.solver.categorical.newton import Derivatives
from lmfit_r.solver.matrix import row_blocks


def log_probabilities(logits: Array) -> Array:
    """A row for each category, from a row of log odds for each but the baseline.

    scipy's `log_softmax` takes longer than all the rest of a small fit's iteration.
    """
    logs = np.zeros((len(logits) + 1, logits.shape[1]))
    logs[1:] = logits
    logs -= logs.max(axis=0)
    logs -= np.log(np.exp(logs).sum(axis=0))
    return logs


class MultinomialLikelihood:
    """The parameters are the coefficients of the basis, for one category after another."""

    def __init__(self, basis: Basis, counts: Array, offset: Array | None) -> None:
        self.basis = basis
        self.counts = counts  # A row for each category, times any weights.
        self.offset = offset
        self.weights = counts.sum(axis=0)
        self.mean_weight = float(self.weights.sum() / np.count_nonzero(self.weights))

    def start(self) -> Array:
        """The linear predictors that are nearest to the categories' overall log odds."""
        totals = self.counts.sum(axis=1)
        shares = self.weights / totals.sum()
        start = np.outer(np.log(totals[1:] / totals[0]), self.basis.columns @ shares)
        if self.offset is not None:
            start -= self.basis.columns @ (shares * self.offset)
        return start.ravel()

    def to_estimates(self) -> Array:
        """The matrix that turns the parameters into the model's own coefficients."""
        return np.kron(np.eye(len(self.counts) - 1), self.basis.to_coefficients)

    def derivatives(self, parameters: Array) -> Derivatives:
        """The deviance and its derivatives."""
        equations, width = len(self.counts) - 1, len(self.basis.columns)
        coefficients = parameters.reshape(equations, width)
        deviance = 0.0
        score = np.zeros((equations, width))
        # The information is X'(diag(p) - pp')X. The first part lies in blocks on the diagonal.
        diagonal_blocks = np.zeros((len(parameters), width))
        information = np.zeros((len(parameters), len(parameters)))
        for rows in row_blocks(len(self.weights), len(parameters) + 2 * width, least=512):
            columns = self.basis.columns[:, rows]
            counts, weights = self.counts[:, rows], self.weights[rows]
            logits = coefficients @ columns
            if self.offset is not None:
                logits += self.offset[rows]
            logs = log_probabilities(logits)
            probabilities = np.exp(logs[1:])
            deviance -= 2 * float(np.einsum("ij,ij->", counts, logs))
            score += (counts[1:] - weights * probabilities) @ columns.T
            weighted = columns * np.sqrt(weights)
            scaled = (probabilities[:, None] * weighted).reshape(len(parameters), len(weights))
            diagonal_blocks += scaled @ weighted.T
            information -= scaled @ scaled.T
        for equation in range(equations):
            block = slice(equation * width, (equation + 1) * width)
            information[block, block] += diagonal_blocks[block]
        return Derivatives(deviance, score.ravel(), information)
