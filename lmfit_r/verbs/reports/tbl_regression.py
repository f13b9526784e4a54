"""`tbl_regression`: one fit, with a line for each level under its variable's label."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from lmfit_r.base.arguments import check_level, several
from lmfit_r.base.errors import LmfitError
from lmfit_r.base.numbers import format_number
from lmfit_r.core.abilities import HasEstimates, require
from lmfit_r.core.foreign_fits import adopt
from lmfit_r.core.random_effects import HasRandomEffects
from lmfit_r.core.several_responses import HasResponseFits
from lmfit_r.listings.rounding import format_p_journal
from lmfit_r.results.report_table import by_variable, variable_names
from lmfit_r.verbs.naming import ratio_name
from lmfit_r.verbs.reports.regression_table import Formatter, RegressionTable, ShownTerm
from lmfit_r.verbs.reports.reported_estimates import (
    covariance_name,
    report_coefficients,
    uses_profile,
)
from lmfit_r.verbs.reports.term_rows import TermRows, column_name, term_rows

# gtsummary's abbreviation of each ratio, and its words in the note.
_RATIOS: dict[str | None, tuple[str, str]] = {
    "odds ratio": ("OR", "Odds Ratio"),
    "risk ratio": ("RR", "Relative Risk"),
    "hazard ratio": ("HR", "Hazard Ratio"),
    "rate ratio": ("IRR", "Incidence Rate Ratio"),
}


@dataclass(frozen=True)
class TableOptions:
    """The arguments that say which numbers a regression table shows, and how."""

    exponentiate: bool
    conf_level: float
    conf_int: bool
    ci_method: str | None
    vcov: Any
    estimate_fun: Formatter | None
    pvalue_fun: Formatter | None

    def __post_init__(self) -> None:
        check_level(self.conf_level, "conf_level")
        for name in ("estimate_fun", "pvalue_fun"):
            function = getattr(self, name)
            if function is not None and not callable(function):
                raise LmfitError(f"`{name}` must be a function of a number, not {function!r}")

    def uses_profile(self, fit: HasEstimates) -> bool:
        """Whether this fit's intervals come from its profile likelihood."""
        # For a mixed model R's tables don't profile, which would also be slow.
        by_wald = self.vcov is not None or isinstance(fit, HasRandomEffects)
        default = "wald" if by_wald else "profile"
        return uses_profile(fit, self.ci_method or default, self.vcov) and self.conf_int


def on_one_row(term: TermRows) -> TermRows:
    """A term of one coefficient, such as a factor of two levels, beside its title."""
    if len(term.places) != 1:
        raise LmfitError(f"`show_single_row` is for a term of one coefficient, not `{term.label}`")
    return replace(term, on_one_row=True)


def _show_terms(
    fit: HasEstimates, terms: Sequence[TermRows], options: TableOptions
) -> list[ShownTerm]:
    wanted = [place for term in terms for place in term.places]
    coefficients = report_coefficients(
        fit,
        options.vcov,
        options.conf_level,
        options.exponentiate,
        options.uses_profile(fit),
        wanted,
    )
    return [ShownTerm(term, fit, coefficients) for term in terms]


def _estimate_header(abbreviation: str | None, exponentiate: bool) -> str:
    if abbreviation is None:
        return "exp(Beta)" if exponentiate else "Beta"
    return abbreviation if exponentiate else f"log({abbreviation})"


def _interval_method(fit: HasEstimates, options: TableOptions) -> str:
    """The method that a note should name, which is none if the fit has only one."""
    if options.uses_profile(fit):
        return "profile"
    return "Wald" if options.conf_int and uses_profile(fit, "profile", None) else ""


def make_table(
    fits: Sequence[tuple[HasEstimates, Sequence[TermRows]]], options: TableOptions
) -> RegressionTable:
    """The table of some terms from each of some fits, which are all of one kind."""
    first, _ = fits[0]
    abbreviations = {"CI": "Confidence Interval"} if options.conf_int else {}
    ratio, meaning = _RATIOS.get(ratio_name(first), (None, ""))
    if ratio is not None:
        abbreviations[ratio] = meaning
    covariance = covariance_name(first, options.vcov)
    shown = [term for fit, terms in fits for term in _show_terms(fit, terms, options)]
    equations = list(dict.fromkeys(term.layout.equation for term in shown))
    return RegressionTable(
        _terms=sorted(shown, key=lambda term: equations.index(term.layout.equation)),
        _estimate_header=_estimate_header(ratio, options.exponentiate),
        _interval_header=f"{format_number(100 * options.conf_level)}% CI"
        if options.conf_int
        else "",
        _abbreviations=abbreviations,
        _interval_method=_interval_method(first, options),
        _notes=[f"Standard errors: {covariance}."] if covariance else [],
        _is_ratio=options.exponentiate,
        _vcov=options.vcov,
        _estimate_fun=options.estimate_fun,
        _pvalue_fun=options.pvalue_fun or format_p_journal,
    )


def _terms_named(name: str, terms: Sequence[TermRows]) -> list[TermRows]:
    """The term that the formula spells so, or else those of that variable; in every equation."""
    by_label = [term for term in terms if term.label == name]
    if by_label:
        return by_label
    return [term for term in terms if term.name == name]


def _choose_terms(terms: Sequence[TermRows], include: Any, intercept: bool) -> list[TermRows]:
    """The terms to show, in order. Intercepts come first."""
    chosen = [term for term in terms if term.is_effect]
    if include is not None:
        chosen = [term for name in several(include) for term in _terms_named(name, terms)]
    if intercept:
        chosen = [term for term in terms if not term.is_effect and term not in chosen] + chosen
    return chosen


def _terms_to_show(
    fit: HasEstimates, label: Any, include: Any, show_single_row: Any, intercept: bool
) -> list[TermRows]:
    """The table's terms, chosen and labelled as the arguments of `tbl_regression` ask."""
    unlabelled = term_rows(fit, {})
    names = [name for term in unlabelled for name in (term.label, term.name)]
    variables = [variable for term in unlabelled for variable in term.variables]
    known = [*names, *variables, *map(column_name, variables), "(Intercept)"]
    labels = {name: str(text) for name, text in by_variable("label", label, known).items()}
    terms = term_rows(fit, labels) if labels else unlabelled
    if include is not None:
        include = variable_names("include", include, names)
    single = set(variable_names("show_single_row", show_single_row, names))
    shown = [
        on_one_row(term) if single & {term.label, term.name} else term
        for term in _choose_terms(terms, include, intercept)
    ]
    if not shown:
        raise LmfitError("the table would have no rows; `intercept=True` shows the intercept")
    return shown


def tbl_regression(
    x: HasEstimates | HasResponseFits,
    label: Mapping[str, str] | None = None,
    exponentiate: bool = False,
    include: str | Sequence[str] | None = None,
    show_single_row: str | Sequence[str] | None = None,
    conf_level: float = 0.95,
    intercept: bool = False,
    estimate_fun: Formatter | None = None,
    pvalue_fun: Formatter | None = None,
    *,
    conf_int: bool = True,
    ci_method: str | None = None,
    vcov: Any = None,
) -> RegressionTable:
    """A fit's table for a paper, with a line for each level, as in the gtsummary package.

    Args:
        x: A fit, which may also come from statsmodels, lifelines, pyfixest or linearmodels.
        label: Labels by variable or term. `"smoke"` also names `factor(smoke)`.
        exponentiate: Show odds or rate ratios.
        include: The terms to show, in order.
        show_single_row: Factors of two levels to show on one line.
        conf_level: The confidence level.
        intercept: Whether to show the intercept, or the cut points.
        estimate_fun: A function from an estimate or a limit to its text.
        pvalue_fun: A function from a p-value to its text.
        conf_int: Whether to show the intervals.
        ci_method: For a glm, "profile" (the default without `vcov`) or "wald". For a mixed
            model the default is "wald".
        vcov: "HC0" to "HC5", "~cluster", a function or a matrix.

    Returns:
        A table to print or export, with the methods `add_global_p`, `add_n` and `modify_header`.

    Example:
        >>> fit = glm("low ~ age + factor(race)", binomial, data("birthwt"))
        >>> tbl_regression(fit, label={"age": "Age", "race": "Race"}, exponentiate=True).to_frame()
                OR      95% CI p-value
        Age   0.96  0.90, 1.02     0.2
        Race
        1        —           —
        2     2.11  0.82, 5.30    0.11
        3     1.77  0.89, 3.54    0.11
    """
    options = TableOptions(
        exponentiate, conf_level, conf_int, ci_method, vcov, estimate_fun, pvalue_fun
    )
    choices = (label, include, show_single_row, intercept)
    if not isinstance(x, HasResponseFits):
        fit = require(adopt(x), HasEstimates, "tbl_regression")
        return make_table([(fit, _terms_to_show(fit, *choices))], options)
    sections = []
    for response, fit in x.responses.items():
        terms = [replace(term, equation=response) for term in _terms_to_show(fit, *choices)]
        sections.append((fit, terms))
    return make_table(sections, options)
