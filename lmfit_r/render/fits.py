"""The listings of fits and of their summaries."""

from collections.abc import Sequence
from dataclasses import replace
from math import isfinite

import numpy as np

from lmfit_r.base.arrays import Array, quantiles
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import format_c, format_number, format_numbers, rounded
from lmfit_r.base.text import pad_right
from lmfit_r.design.columns import Design
from lmfit_r.inference.coefficients import Goodness
from lmfit_r.inference.generalized import GeneralizedModel
from lmfit_r.inference.model import LinearModel, Model
from lmfit_r.language.deparse import deparse_lines, quoted_name
from lmfit_r.listings.coefficients import anova_listing, coefficient_grid, format_p_values
from lmfit_r.listings.layout import Grid, Listing, Section, grid_lines, to_text
from lmfit_r.listings.vectors import Style, matrix_listing, vector_grid, vector_listing, zap_small

_QUARTILES = ("Min", "1Q", "Median", "3Q", "Max")


def call_lines(model: Model, before: str = "") -> list[str]:
    """The call, broken into lines as R breaks it."""
    first, *rest = deparse_lines(model.request.call)
    return [before + first, *rest]


def deleted_rows(model: Model, form: str = "  ({})") -> list[str]:
    """R's line about incomplete rows, if there were any."""
    count = model.frame.rows.omitted
    words = f"{count} observation{'s' * (count > 1)} deleted due to missingness"
    return [form.format(words)] if count else []


def _significant(value: float, digits: int, style: Style) -> str:
    return format_number(
        float(f"{value:.{digits - 1}e}") if isfinite(value) else value, style.digits
    )


def _estimates(model: Model, style: Style, head: list[str], foot: list[str]) -> Section:
    names = model.design.names
    if not names:
        return Section([*head, "No coefficients"], None, foot)
    values = model.solution.padded(model.estimates).tolist()
    grid = vector_grid(names, values, style.fewer(3), gap=2)
    return Section([*head, "Coefficients:"], grid, foot, caption="Coefficients")


def lm_listing(model: LinearModel, style: Style) -> Listing:
    """`print(lm(...))`."""
    return [_estimates(model, style, ["", "Call:", *call_lines(model), ""], [""])]


def glm_listing(model: GeneralizedModel, style: Style) -> Listing:
    """`print(glm(...))`."""
    null, residual, aic = (
        _significant(value, style.fewer(3), style)
        for value in (model.null_deviance, model.deviance, model.aic)
    )
    foot = [
        *[""] * (1 if model.design.names else 2),
        f"Degrees of Freedom: {model.df_null} Total (i.e. Null);  {model.df_residual} Residual",
        *deleted_rows(model),
        f"Null Deviance:\t    {null} ",
        f"Residual Deviance: {residual} \tAIC: {aic}",
    ]
    return [_estimates(model, style, ["", *call_lines(model, "Call:  "), ""], foot)]


def aov_listing(
    model: LinearModel, sums: tuple[list[str], Array, Array], balanced: bool, style: Style
) -> Listing:
    """`print(aov(...))`, given the terms with their degrees of freedom and sums of squares."""
    labels, df, squares = sums[0], sums[1].tolist(), sums[2].tolist()
    foot = [""]
    if model.df_residual:
        labels, df, squares = (
            [*labels, "Residuals"],
            [*df, model.df_residual],
            [*squares, model.deviance],
        )
        foot.append(f"Residual standard error: {format_number(model.sigma, style.digits)}")
    if sums[0]:
        aliased = model.matrix.width - model.rank
        if aliased:
            foot.append(f"{aliased} out of {model.matrix.width} effects not estimable")
        foot.append(f"Estimated effects {'are balanced' if balanced else 'may be unbalanced'}")
        foot += deleted_rows(model, "{}")
        squares = zap_small(squares, style.digits)
    if not labels:
        labels, df, squares, foot = ["<empty>"], [0], [0], []
    cells = zip(format_numbers(squares, style.digits), format_numbers(df, style.digits))
    grid = Grid(["Sum of Squares", "Deg. of Freedom"], labels, list(cells))
    head = ["Call:", *call_lines(model, "   "), "", "Terms:"]
    return [Section(head, grid, foot, caption="Terms")]


def aov_summary_listing(table: Labelled, style: Style, intercept: bool, foot: list[str]) -> Listing:
    """`print(summary(aov(...)))`."""
    if not len(table.rows):
        return [Section(["     " + " ".join(table.columns)], foot=foot)]
    # R leaves room for the intercept's row, which it doesn't show.
    rows = [pad_right(str(row), len("(Intercept)") * intercept) for row in table.rows]
    return [*anova_listing(replace(table, rows=rows), style, fewer=3), Section(foot=foot)]


def _residual_lines(model: LinearModel, style: Style) -> list[str]:
    digits, weights = style.fewer(3), model.weights
    title = "Weighted Residuals:" if weights is not None and np.ptp(weights) else "Residuals:"
    if not model.df_residual:
        return [title, f"ALL {model.rank} residuals are 0: no residual degrees of freedom!"]
    residuals = model.residuals("pearson")
    if model.df_residual > 5:
        quartiles = quantiles(residuals, (0, 0.25, 0.5, 0.75, 1)).tolist()
        grid = vector_grid(_QUARTILES, zap_small(quartiles, digits + 1), digits)
    else:
        grid = vector_grid(model.frame.rows.labels, residuals.tolist(), digits)
    return [title, *grid_lines(grid, style.width)]


def _coefficient_section(
    model: Model, table: Labelled, style: Style, head: list[str], foot: list[str]
) -> Section:
    """The coefficient table, with a row of NA for each aliased column."""
    if not model.design.names:
        return Section([*head, "", "No Coefficients"], None, foot, caption="No Coefficients")
    title, aliased = "Coefficients:", model.matrix.width - model.rank
    if aliased:
        title += f" ({aliased} not defined because of singularities)"
        table = Labelled(model.design.names, table.columns, model.solution.padded(table.values))
    grid, legend = coefficient_grid(table, style.fewer(3), style)
    return Section([*head, "", title], grid, [*legend, *foot], caption=title.removesuffix(":"))


def _correlation_section(names: Sequence[str], values: Array | None, style: Style) -> Listing:
    if values is None or len(names) < 2:
        return []
    size = len(names)
    flat = rounded(values.ravel().tolist(), 2)
    width = 5 if min(flat) < 0 else 4
    columns = [
        [f"{flat[i * size + j] + 0:{width}.2f}" if i > j else "" for i in range(1, size)]
        for j in range(size - 1)
    ]
    grid = Grid(names[1:], names[:-1], columns, left=True)
    return [Section(["", "Correlation of Coefficients:"], grid)]


def _closed(listing: Listing) -> Listing:
    return [*listing[:-1], replace(listing[-1], foot=[*listing[-1].foot, ""])]


def lm_summary_listing(
    model: LinearModel, table: Labelled, fit: Goodness, correlation: Array | None, style: Style
) -> Listing:
    """`print(summary(lm(...)))`."""
    digits = style.fewer(3)
    sigma = _significant(model.sigma, digits, style)
    foot = ["", f"Residual standard error: {sigma} on {model.df_residual} degrees of freedom"]
    foot += deleted_rows(model)
    if fit.f_statistic is not None:
        foot += [
            f"Multiple R-squared:  {format_c(fit.r_squared, digits)},\t"
            f"Adjusted R-squared:  {format_c(fit.adj_r_squared, digits)} ",
            f"F-statistic: {format_c(fit.f_statistic, digits)} on {fit.f_df} and "
            f"{model.df_residual} DF,  p-value: {format_p_values([fit.p_value], digits)[0]}",
        ]
    head = ["", "Call:", *call_lines(model), "", *_residual_lines(model, style)]
    main = _coefficient_section(model, table, style, head, foot)
    return _closed([main, *_correlation_section(table.rows, correlation, style)])


def glm_summary_listing(
    model: GeneralizedModel,
    table: Labelled,
    dispersion: float,
    correlation: Array | None,
    style: Style,
) -> Listing:
    """`print(summary(glm(...)))`."""
    digits = style.fewer(3)
    deviances = format_numbers([model.null_deviance, model.deviance], max(5, digits + 1))
    df = [str(model.df_null), str(model.df_residual).rjust(len(str(model.df_null)))]
    taken = format_number(dispersion, style.digits)
    foot = [
        "",
        f"(Dispersion parameter for {model.family.family} family taken to be {taken})",
        "",
        f"    Null deviance: {deviances[0]}  on {df[0]}  degrees of freedom",
        f"Residual deviance: {deviances[1]}  on {df[1]}  degrees of freedom",
        *deleted_rows(model),
        f"AIC: {format_number(model.aic, max(4, digits + 1))}",
        "",
        f"Number of Fisher Scoring iterations: {model.result.iterations}",
    ]
    main = _coefficient_section(model, table, style, ["", "Call:", *call_lines(model)], foot)
    return _closed([main, *_correlation_section(table.rows, correlation, style)])


def attribute_lines(design: Design, style: Style) -> list[str]:
    """What R prints under a model matrix: each column's term, and each factor's contrasts."""
    assign = vector_listing(design.names, design.assign, style, named=False)
    lines = ['attr(,"assign")', to_text(assign, style)]
    for label, choice in design.choices.items():
        if isinstance(choice, str):
            shown = f'[1] "{choice}"'
        else:
            names = choice.names or [f"[,{j + 1}]" for j in range(choice.values.shape[1])]
            shown = to_text(
                matrix_listing(design.levels[label], names, choice.values, style), style
            )
        first = ['attr(,"contrasts")'] if len(lines) == 2 else []
        lines += [*first, f'attr(,"contrasts")${quoted_name(label.strip("`"))}', shown, ""]
    return lines
