"""`Fit`: what every kind of fit shares. Its verbs are its methods."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from lmfit_r.base.errors import DataError, FormulaError
from lmfit_r.core.abilities import HasEstimates, HasFrame, Model, require
from lmfit_r.core.headings import call_lines
from lmfit_r.listings.layout import Listing, Section
from lmfit_r.listings.vectors import Style, vector_grid
from lmfit_r.models.summary import Summary
from lmfit_r.results.pandas_types import Table
from lmfit_r.results.printable import Fields, Printed
from lmfit_r.verbs import anova, augment, criteria, extractors, intervals, prediction, tidy, update
from lmfit_r.verbs.diagnostics import influence
from lmfit_r.verbs.equations import equation
from lmfit_r.verbs.explanations import sentences
from lmfit_r.verbs.plots import diagnostic_plots, plot_fit
from lmfit_r.verbs.selection import single_terms, step

# The methods behind the functions of a fit that a formula may call, as in `resid(fit) ~ x`.
_BY_ROW = {
    "fitted": "get_fitted",
    "fitted.values": "get_fitted",
    "resid": "get_resid",
    "residuals": "get_resid",
}

_STATSMODELS_HABITS = {
    "fit": "it is fitted already, so leave out `.fit()`. For R's `fit$fit`, write `fitted(fit)`",
    "params": "write `coef(fit)`",
    "bse": 'write `coef(summary(fit))["Std. Error"]`',
    "tvalues": 'write `tidy(fit)["statistic"]`, or read `coef(summary(fit))`',
    "pvalues": 'write `tidy(fit)["p.value"]`, or read `coef(summary(fit))`',
    "conf_int": "write `confint(fit)`",
    "cov_params": "write `vcov(fit)`",
    "fittedvalues": "write `fitted(fit)`",
    "rsquared": "write `summary(fit).r_squared`",
    "rsquared_adj": "write `summary(fit).adj_r_squared`",
    "fvalue": "write `summary(fit).fstatistic`",
    "f_pvalue": 'write `glance(fit)["p.value"]`',
    "llf": "write `logLik(fit)`",
    "aic": "write `AIC(fit)`",
    "bic": "write `BIC(fit)`",
    "ssr": "write `deviance(fit)`",
    "mse_resid": "write `sigma(fit) ** 2`",
    "get_prediction": 'write `predict(fit, new, interval="confidence")`',
    "get_influence": "write `influence_measures(fit)`",
    "get_robustcov_results": 'write `summary(fit, vcov="HC3")`',
    "get_margeff": "write `avg_slopes(fit)`",
    "f_test": 'write `linearHypothesis(fit, "a = b")`',
    "t_test": 'write `linearHypothesis(fit, "a = b")`',
}


class Fit(Printed, Fields, Model):
    """A fitted model of any kind. It never changes: editing one of its fields edits only a copy.

    A kind of fit inherits this and the abilities that it has. A verb that needs another refuses.
    """

    _fields: ClassVar[Sequence[str]] = ("coefficients", "rank")

    # The methods are the verbs' own functions. Where R has a field of the same name, such as
    # `fit.coef`, the method's name starts with `get_`.
    get_coef = extractors.coef
    get_fitted = extractors.fitted
    get_resid = extractors.resid
    get_df_residual = extractors.df_residual
    vcov = extractors.vcov
    nobs = extractors.nobs
    if TYPE_CHECKING:  # After `step` it is also R's table of steps.
        anova: "step.StepHistory"
    else:
        anova = anova.anova
    confint = intervals.confint
    predict = prediction.predict
    logLik = criteria.logLik
    AIC = criteria.AIC
    BIC = criteria.BIC
    hatvalues = influence.hatvalues
    cooks_distance = influence.cooks_distance
    rstandard = influence.rstandard
    rstudent = influence.rstudent
    update = update.update
    drop1 = single_terms.drop1
    add1 = single_terms.add1
    step = step.step
    plot = diagnostic_plots.plot
    plot_fit = plot_fit.plot_fit
    equation = equation.equation
    explain = sentences.explain
    glance = tidy.glance
    tidy = tidy.tidy
    augment = augment.augment

    def summary(self, correlation: bool = False, *, vcov: Any = None) -> Summary | Table:
        """The coefficient table."""
        return Summary(require(self, HasEstimates, "summary"), correlation, vcov=vcov)

    def _listing(self, style: Style) -> Listing:
        head = [""]
        if isinstance(self, HasFrame):
            head += ["Call:", *call_lines(self.request), ""]
        return [estimates_section(require(self, HasEstimates, "print"), style, head, [""])]

    def _by_row(self, name: str, field: bool) -> object:
        """What a formula means by `resid(fit)`, or with `field` by `fit$residuals`."""
        if not field:
            return getattr(type(self), _BY_ROW.get(name, name.replace(".", "_")))(self)
        value = getattr(self, name.replace(".", "_"), None)
        if getattr(value, "ndim", 0) != 1:
            raise FormulaError(f"a fit has no vector `{name}` for a formula to use")
        return value

    if not TYPE_CHECKING:  # So that a checker catches a misspelt field.

        def __getattr__(self, name: str) -> Any:
            if name in _STATSMODELS_HABITS:
                raise AttributeError(f"a fit has no `{name}`; {_STATSMODELS_HABITS[name]}")
            return super().__getattr__(name)

    def __dir__(self) -> list[str]:
        """For completion in a notebook: the fields and the verbs, without the working parts."""
        names = (*self._fields, *vars(Fit), *vars(Printed), "coef", "resid", "fitted")
        return [name for name in names if not name.startswith(("_", "get_")) and self._has(name)]

    def _has(self, name: str) -> bool:
        try:
            return hasattr(self, name)
        except DataError:  # A field that needs the rows of a Dask DataFrame.
            return False


# The fields that R's `lm` and `glm` share.
REGRESSION_FIELDS = (
    *Fit._fields, "residuals", "fitted_values", "df_residual", "weights", "offset", "assign",
    "xlevels", "na_action", "call", "terms", "model",
)  # fmt: skip


def estimates_section(
    model: HasEstimates, style: Style, head: list[str], foot: list[str]
) -> Section:
    """The estimates, as a fit prints them."""
    names = model.estimates.names
    if not names:
        return Section([*head, "No coefficients"], None, foot)
    values = model.estimates.padded(model.estimates.values).tolist()
    grid = vector_grid(names, values, style.fewer(3), gap=2)
    return Section([*head, "Coefficients:"], grid, foot, caption="Coefficients")
