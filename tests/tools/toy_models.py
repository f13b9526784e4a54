"""Small models that are neither lm nor glm, to keep the abilities honest.

Each claims what is true of it and no more. Every verb must then be right for it, or refuse.
"""

from functools import cached_property

import numpy as np
from scipy import optimize, special

from lmfit_r import Fit
from lmfit_r.core.abilities import HasDesign, HasEstimates, HasLikelihood, HasSubmodels, Regression
from lmfit_r.core.call import new_request
from lmfit_r.core.caller import Caller
from lmfit_r.core.estimates import Estimates
from lmfit_r.design.request import prepare
from lmfit_r.design.response import numeric_response, response_of
from lmfit_r.language.parse import parse


class Toy(Fit):
    """What the toys with a formula share."""

    @classmethod
    def fit(cls, formula, data):
        return cls.from_request(*new_request("toy", formula, data, {}, Caller(cls.fit)))

    @classmethod
    def from_request(cls, request, scope, strict=True):
        return cls(request, *prepare(request, scope, strict))

    def refit(self, request, frame, design):
        return type(self)(request, frame, design)


class Ridge(Toy, HasDesign):
    """It has a design, but no likelihood, residuals or submodels."""

    kind = "ridge"

    @cached_property
    def estimates(self):
        x, y = self.matrix.dense(), numeric_response(*response_of(self.request, self.frame))
        smoother = np.linalg.solve(x.T @ x + np.eye(x.shape[1]), x.T)
        variance = np.var(y - x @ smoother @ y)
        return Estimates.of(self.design.names, smoother @ y, variance * smoother @ smoother.T, 7)


class Published(Fit, HasEstimates, HasLikelihood):
    """Numbers copied from a paper, with z tests and no formula."""

    kind = "published model"
    estimates = Estimates.of(["z", "x"], np.array([1.0, 4]), np.diag([0.25, 4]), np.inf)
    log_likelihood = (-10.0, 2)
    n = 30


class BareCutPoints(Toy, HasSubmodels):
    """Proportional odds. The cut points come first, so no estimate is in its column's place."""

    kind = "cut-point model"
    outcome = "ordinal"

    def _maximise(self, columns):
        """The estimates, their covariance and the log-likelihood, by the method of scoring."""
        grade = self.frame.values[self.response_label]
        cuts = len(grade.levels) - 1
        x = self.matrix.dense()[:, [column for column in columns if column > 0]]
        # The slopes of each row's cumulative logits in the parameters: rows by cuts by parameters.
        slopes = np.dstack([np.tile(np.eye(cuts), (len(x), 1, 1)), -x[:, None].repeat(cuts, 1)])
        observed = np.arange(len(x)), grade.codes
        values = np.r_[np.linspace(-1, 1, cuts), np.zeros(x.shape[1])]
        for _ in range(20):
            below = special.expit(slopes @ values)
            chances = np.diff(below, prepend=0, append=1)
            gradients = np.diff(
                slopes * (below * (1 - below))[..., None], axis=1, prepend=0, append=0
            )
            scores = gradients / chances[..., None]
            covariance = np.linalg.inv(np.einsum("ikp,ikq->pq", gradients, scores))
            values = values + covariance @ scores[observed].sum(axis=0)
        return values, covariance, np.log(chances[observed]).sum()

    @cached_property
    def _maximum(self):
        return self._maximise(range(len(self.design.names)))

    @cached_property
    def estimates(self):
        values, covariance, _ = self._maximum
        slopes = self.design.names[1:]
        cuts = [f"cut {number + 1}" for number in range(len(values) - len(slopes))]
        return Estimates.of([*cuts, *slopes], values, covariance, np.inf)

    @property
    def log_likelihood(self):
        return self._maximum[2], self.rank

    def submodel(self, columns):
        values, _, log_likelihood = self._maximise(columns)
        return -2 * log_likelihood, len(values)


class CutPoints(BareCutPoints):
    """The same, but it says what multiplies the intercept's column: minus the mean cut point."""

    def design_part(self, estimates):
        width = len(self.design.names)
        cuts = len(estimates.names) - (width - 1)
        rows = np.eye(width, len(estimates.names), cuts - 1)
        rows[0, :cuts] = -1 / cuts
        return estimates.combined(rows, self.design.names)


class CorrelatedErrors(Toy, Regression, HasSubmodels):
    """A linear model whose errors follow an AR(1) process along the variable `order`."""

    kind = "AR(1) model"

    @classmethod
    def from_request(cls, request, scope, strict=True):
        request = request.with_row_variables({"(time)": parse("order")})
        return super().from_request(request, scope, strict)

    @cached_property
    def response(self):
        return numeric_response(*response_of(self.request, self.frame))

    def _at(self, correlation, columns):
        """The profile deviance, the coefficients, their covariance and sigma^2."""
        rows = np.c_[self.matrix.dense()[:, columns], self.response]
        rows = rows[np.argsort(self.frame.values["(time)"])]
        whitened = np.vstack(
            [rows[0] * np.sqrt(1 - correlation**2), rows[1:] - correlation * rows[:-1]]
        )
        x, y = whitened[:, :-1], whitened[:, -1]
        values = np.linalg.lstsq(x, y, rcond=None)[0]
        variance = np.mean((y - x @ values) ** 2)
        deviance = len(y) * (np.log(2 * np.pi * variance) + 1) - np.log(1 - correlation**2)
        return deviance, values, variance * np.linalg.inv(x.T @ x), variance / (1 - correlation**2)

    def _maximise(self, columns):
        best = optimize.minimize_scalar(
            lambda correlation: self._at(correlation, columns)[0],
            bounds=(-0.99, 0.99),
            options={"xatol": 1e-9},
        )
        return self._at(best.x, columns)

    @cached_property
    def _maximum(self):
        return self._maximise(np.arange(len(self.design.names)))

    @cached_property
    def estimates(self):
        return Estimates.of(self.design.names, *self._maximum[1:3], self.n - len(self.design.names))

    @property
    def mu(self):
        return self.eta

    @property
    def dispersion(self):
        return self._maximum[3]

    @property
    def log_likelihood(self):
        return -self._maximum[0] / 2, self.rank + 2

    def submodel(self, columns):
        return self._maximise(columns)[0], len(columns)
