"""`glm_nb`: a negative binomial regression whose shape, theta, is estimated, as in MASS."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from math import floor, isfinite, log10
from typing import Any

import numpy as np

from lmfit_r.base.arguments import choose
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, LmfitError, ModelError, warn
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import NA, format_number, format_numbers, nearest
from lmfit_r.core.abilities import HasLikelihood, require
from lmfit_r.core.call import new_request
from lmfit_r.core.caller import Caller
from lmfit_r.core.families import negative_binomial, poisson
from lmfit_r.core.least_squares_fit import positive_argument
from lmfit_r.design.request import Request
from lmfit_r.language.deparse import deparse
from lmfit_r.language.parse import sides
from lmfit_r.language.tree import Node
from lmfit_r.listings.layout import Grid, Listing, Section
from lmfit_r.listings.vectors import Style
from lmfit_r.models.generalized.fit import Glm
from lmfit_r.models.generalized.summary import GlmSummary
from lmfit_r.results.anova_table import DF, PR_CHISQ, AnovaTable, heading
from lmfit_r.solver.exponential_families import Family, negative_binomial_distribution
from lmfit_r.solver.irls import IrlsFit, irls
from lmfit_r.solver.theta import Theta, WeightedCounts
from lmfit_r.values.kinds import Several
from lmfit_r.verbs.anova import anova
from lmfit_r.verbs.comparison import check_comparable, likelihood_ratios

_AS_GOOD_AS_POISSON = 1000  # A theta beyond this is taken to be on its way to infinity.


class GlmNbSummary(GlmSummary):
    """The summary of a negative binomial fit: a glm's, with theta below it."""

    _fields = (*GlmSummary._fields, "theta", "SE_theta", "twologlik")

    def __init__(
        self, fit: "GlmNb", correlation: bool, dispersion: float | None, vcov: Any
    ) -> None:
        super().__init__(fit, correlation, dispersion, vcov)
        self.theta = fit.theta
        self.SE_theta = fit.SE_theta
        self.twologlik = fit.twologlik
        self._trouble = fit.theta_estimate.trouble

    def _listing(self, style: Style) -> Listing:
        # MASS shows about three digits of the standard error, and theta to as many decimals.
        decimals = max(2 - floor(log10(self.SE_theta)), 0) if isfinite(self.SE_theta) else 0
        lines = [
            "",
            f"              Theta:  {self.theta:.{decimals}f} ",
            f"          Std. Err.:  {self.SE_theta:.{decimals}f} ",
        ]
        if self._trouble:
            lines.append(f"Warning while fitting theta: {self._trouble} ")
        doubled = _with_decimals(nearest(self.twologlik, 3), decimals, style)
        return [
            *super()._listing(style),
            Section([*lines, "", f" 2 x log-likelihood:  {doubled} "]),
        ]


def _with_decimals(value: float, least: int, style: Style) -> str:
    """A number as R prints it, but with at least so many decimals."""
    text = format_number(value, style.digits)
    return text if len(text.partition(".")[2]) >= least else f"{value:.{least}f}"


class GlmNb(Glm):
    """What `glm_nb` returns. As in MASS, `drop1`, `confint` and the like hold theta fixed."""

    kind = "glm_nb"
    needs = "a fit from `glm_nb`"
    likelihood_name = "glm_nb"
    refits_by_reweighting = False  # Each resample has a theta of its own.
    submodels_share_shape = True
    extra_arguments = ("start", "maxit", "epsilon", "control", "init_theta", "link")
    _fields = (*Glm._fields, "theta", "SE_theta", "twologlik")

    @property
    def outlier_df(self) -> float:
        """For this model car uses t, where for any other glm it uses the normal distribution."""
        return self.df_residual - 1

    def _first_family(self, request: Request) -> Family:
        link = choose("link", request.arguments.get("link", "log"), ("log", "sqrt", "identity"))
        if "init_theta" in request.arguments:
            return negative_binomial(positive_argument(request, "init_theta", 1), link)
        return replace(poisson(link), family="negative binomial", fixed_dispersion=False)

    def _iterate(self, start: Array | None) -> IrlsFit:
        """Fit the coefficients and theta in turn, until neither theta nor the likelihood moves.

        The order of the steps and the stopping rule are MASS's, so that every digit agrees.
        """
        if not self.problem.weights @ self.response:
            raise DataError(
                f"`{self.response_label}` is 0 in every row, so theta can't be estimated"
            )
        fit = super()._iterate(start)
        counts = WeightedCounts(self.response, self.problem.weights)
        theta = self._estimate_theta(counts, fit.mu)
        df_residual = int(np.count_nonzero(counts.weights)) - fit.solution.rank
        likelihood_scale = (2 * max(1, df_residual)) ** 0.5
        link, epsilon = self.family.functions, self.problem.epsilon
        for round_number in range(self.problem.maxit):
            theta_before, mu_before = theta.value, fit.mu
            family = Family("negative binomial", negative_binomial_distribution(theta_before), link)
            fit = irls(replace(self.problem, family=family), self.matrix, eta=fit.eta)
            # Theta is estimated from the means of the round before, which at first is no change.
            if round_number > 0:
                theta = self._estimate_theta(counts, mu_before)
            moved = abs(theta.value - theta_before)
            if moved <= epsilon:
                before = counts.log_likelihood(mu_before, theta_before)
                gain = counts.log_likelihood(fit.mu, theta.value) - before
                if moved + abs(gain) / likelihood_scale <= epsilon:
                    break
        else:
            theta = replace(theta, trouble=theta.trouble or "alternation limit reached")
        self._hold_theta(theta_before)
        self._record(theta, counts.log_likelihood(fit.mu, theta.value))
        return fit

    def _estimate_theta(self, counts: WeightedCounts, mu: Array) -> Theta:
        theta = counts.estimate_theta(mu, self.problem.maxit)
        if not 0 < theta.value < np.inf:
            raise ModelError(
                "theta can't be estimated, perhaps since the counts are fitted exactly. "
                "Try `glm` with `poisson`, or with `negative_binomial(theta)`"
            )
        return theta

    def _hold_theta(self, theta: float) -> None:
        """Make the family that of a given theta."""
        self.family = replace(negative_binomial(theta, self.family.link), fixed_dispersion=True)
        self.problem = replace(self.problem, family=self.family)

    def _record(self, theta: Theta, log_likelihood: float) -> None:
        """Keep the estimate. As in MASS it enters the call, from which `update` then starts."""
        if theta.trouble:
            advice = "raise `maxit`"
            if theta.value > _AS_GOOD_AS_POISSON:
                advice = "the counts are not overdispersed, so use `glm` with `poisson`"
            warn(
                f"glm.nb: {theta.trouble}, with theta at {format_number(theta.value, 4)}; {advice}"
            )
        self.theta_estimate = theta
        self.twologlik = 2 * log_likelihood
        shown = float(f"{theta.value:.10g}")
        words = dict(self.request.words)
        words["init.theta"] = Node("number", shown)
        words["link"] = Node("name", self.family.link)
        arguments = self.request.arguments | {"init_theta": shown}
        self.request = replace(self.request, words=words, arguments=arguments)

    @property
    def theta(self) -> float:
        """The shape: a count with mean `mu` has the variance `mu + mu**2 / theta`."""
        return self.theta_estimate.value

    @property
    def SE_theta(self) -> float:
        """The standard error of theta."""
        return self.theta_estimate.std_error

    @cached_property
    def log_likelihood(self) -> tuple[float, int]:
        return self.twologlik / 2, self.rank + 1

    def step_criterion(self, scale: float, k: float) -> float:
        return k * self.equivalent_df - self.twologlik  # Unlike `AIC`, MASS doesn't count theta.

    def summary(
        self, correlation: bool = False, *, dispersion: float | None = None, vcov: Any = None
    ) -> GlmNbSummary:
        """The coefficient table, the deviances and theta."""
        return GlmNbSummary(self, correlation, dispersion, vcov)

    def anova(  # type: ignore[override]
        self,
        *others: HasLikelihood,
        test: str | bool | None = None,
        dispersion: None = None,
        vcov: Any = None,
    ) -> AnovaTable:
        """Likelihood-ratio tests of several fits, or the analysis of deviance of one."""
        if vcov is not None:
            return anova(self, *others, test=test, dispersion=dispersion, vcov=vcov)
        if not others:
            warn("tests made without re-estimating theta; to re-estimate it, compare two fits")
            return anova(self, test="Chisq" if test is None else test, dispersion=dispersion)
        if dispersion is not None or test not in (None, "Chisq", "LRT"):
            raise LmfitError("fits from `glm_nb` are compared by likelihood-ratio tests alone")
        check_comparable([require(fit, HasLikelihood, "anova") for fit in (self, *others)])
        return _compare([require(fit, GlmNb, "anova") for fit in (self, *others)])


def _compare(models: Sequence[GlmNb]) -> AnovaTable:
    """MASS's table, in which the fits go from the smallest to the largest."""
    models = sorted(models, key=lambda model: -model.df_residual)
    tests = likelihood_ratios(models)
    doubled = np.array([model.twologlik for model in models])
    # MASS takes the lower tail from 1, which shows in the digits of a very small p-value.
    p_values = 1 - (1 - tests[PR_CHISQ])
    columns = {
        "theta": [model.theta for model in models],
        heading("Resid. df", "df.residual"): [model.df_residual for model in models],
        "2 x log-lik.": doubled,
        "df": tests[DF],
        heading("LR stat.", "statistic"): np.append(NA, np.diff(doubled)),
        heading("Pr(Chi)", "p.value"): p_values,
    }
    formulas = [deparse(sides(model.design.terms.formula)[1]) for model in models]
    printer = partial(_comparison_listing, formulas=formulas, response=models[0].response_label)
    result = AnovaTable.of(Labelled.of(tests.rows, columns), printer=printer)
    result._terms = dict(enumerate(formulas, 1))
    return result


def _comparison_listing(
    source: Labelled, style: Style, formulas: list[str], response: str
) -> Listing:
    numbers = [int(row) for row in source.rows]
    columns = {"Model": [formulas[number - 1] for number in numbers]}
    for name, values in zip(source.columns, source.values.T):
        if name == "df":
            columns["Test"] = [f"{x - 1} vs {x}" if x > 1 else "" for x in numbers]
        cells = format_numbers(values.tolist(), style.digits)
        # MASS widens two of the headings with spaces.
        title = f"   {name}" if name in ("2 x log-lik.", "df") else name
        columns[title] = ["" if np.isnan(x) else cell for x, cell in zip(values, cells)]
    head = ["Likelihood ratio tests of Negative Binomial Models", "", f"Response: {response}"]
    return [Section(head, Grid(list(map(str, numbers)), list(columns), list(columns.values())))]


def glm_nb(
    formula: str,
    data: Any = None,
    weights: Any = None,
    subset: Any = None,
    na_action: str | None = None,
    *,
    start: Several[float] | None = None,
    offset: Any = None,
    contrasts: Mapping[str, Any] | None = None,
    maxit: int | None = None,
    epsilon: float | None = None,
    control: Mapping[str, float] | None = None,
    init_theta: float | None = None,
    link: str | None = None,
    env: Mapping[str, Any] | None = None,
) -> GlmNb:
    """Fit a negative binomial regression to overdispersed counts, as the MASS package does.

    Args:
        formula, data, weights, subset, na_action, offset, contrasts, env: As in `lm`.
        start, maxit, epsilon, control: As in `glm`.
        init_theta: A starting value for theta. The default is to start from a Poisson fit.
        link: "log" (the default), "sqrt" or "identity".

    Returns:
        A fit that you can use as you would one from `glm`. It also has the fields `theta`,
        `SE_theta` and `twologlik`.

    Example:
        >>> fit = glm_nb("Days ~ Eth + Sex + Age", data("quine"))
        >>> show(fit.theta)
        [1] 1.250704
    """
    given = {
        "weights": weights,
        "subset": subset,
        "na_action": na_action,
        "start": start,
        "offset": offset,
        "contrasts": contrasts,
        "maxit": maxit,
        "epsilon": epsilon,
        "control": control,
        "init_theta": init_theta,
        "link": link,
        "env": env,
    }
    return GlmNb.from_request(*new_request("glm.nb", formula, data, given, Caller(glm_nb)))
