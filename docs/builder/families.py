"""The families of functions, each of which has a page of the reference."""

import inspect
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Family:
    """A page's title, its opening words, and the modules or folders whose functions it holds."""

    title: str
    introduction: str
    modules: tuple[str, ...]

    @property
    def file_stem(self) -> str:
        return self.title.lower().replace(",", "").replace(" ", "-")


FAMILIES = (
    Family(
        "Linear and generalised linear models",
        "Start with [A first regression](../first_regression.md), "
        "[Designed experiments](../experiments.md) or [Logistic regression](../glm.md). "
        "[Formulas](../formulas.md) shows how to write a model.",
        (
            "models.lm",
            "models.aov",
            "models.manova",
            "models.sumary",
            "models.generalized",
            "core.families",
        ),
    ),
    Family(
        "Mixed models and correlated errors",
        "These are for rows that are not independent. The guides are "
        "[Mixed models](../mixed.md) and [Correlated errors](../gls.md).",
        ("models.mixed", "models.correlated"),
    ),
    Family(
        "Other models",
        "There are guides to [several categories](../categories.md), [curves](../curves.md), "
        "[outliers](../outliers.md), [instruments](../instruments.md) and "
        "[correlated predictors](../collinearity.md).",
        ("models",),
    ),
    Family(
        "Reading a fit",
        "A *fit* is what `lm`, `glm` or another model returns. These functions get its tests, "
        "intervals and predictions. [A first regression](../first_regression.md) shows the usual "
        "ones in order.",
        ("generics", "verbs"),
    ),
    Family(
        "Choosing a model",
        "These compare models that were fitted to the same rows. The guide is "
        "[Choosing predictors](../subsets.md).",
        ("verbs.selection", "verbs.criteria", "verbs.nested_tests"),
    ),
    Family(
        "Diagnostics",
        "[Checking a fit](../checking.md) says which check answers which question, and what to do "
        "if it fails.",
        ("verbs.diagnostics",),
    ),
    Family(
        "Robust errors",
        "The guide is [Robust and clustered errors](../robust.md).",
        ("verbs.robust", "verbs.coeftest"),
    ),
    Family(
        "Marginal means and effects",
        "These turn coefficients into comparisons that are easier to read. The guides are "
        "[Marginal means](../means.md) and [Effects](../effects.md).",
        ("verbs.marginal", "verbs.effects", "verbs.tukey", "verbs.delta_method"),
    ),
    Family(
        "Resampling",
        "The guide is [Resampling](../resampling.md).",
        ("verbs.resampling",),
    ),
    Family(
        "Tables for reports",
        "The guide is [Reports](../reports.md). To add a column to one of these tables, or to "
        "write it to a file, use [its methods](methods.md).",
        (
            "verbs.reports",
            "verbs.equations",
            "verbs.explanations",
            "classical.baseline",
            "describe.kable",
            "describe.inline",
        ),
    ),
    Family(
        "Classical tests",
        "[Comparing groups](../groups.md#which-test) says which test answers which question.",
        ("classical",),
    ),
    Family(
        "Data frames and factors",
        "The guides are [Reading files](../files.md) and [Data](../data.md).",
        (
            "describe.datasets",
            "describe.package_data",
            "describe.data_frames",
            "describe.subsetting",
            "describe.merging",
            "describe.ends",
            "describe.structure",
            "describe.tidyverse",
            "describe.factors",
            "describe.contrast_matrices",
        ),
    ),
    Family(
        "Summaries and counts",
        "The guide is [Describing data](../describing.md).",
        (
            "describe.centre_and_spread",
            "describe.column_arithmetic",
            "describe.covariance",
            "describe.aggregating",
            "describe.contingency_tables",
            "describe.flat_tables",
        ),
    ),
    Family(
        "Vectors, matrices and text",
        "These keep R's rules where those of numpy and pandas differ. "
        "[From R to Python](../porting.md#what-bites) lists the differences that matter most.",
        ("describe",),
    ),
    Family(
        "Distributions",
        "A name starts with `d` for a density, `p` for the probability up to a value, and `q` for "
        "a quantile. The guide is [Simulation and distributions](../simulation.md#distributions).",
        ("describe.distributions",),
    ),
    Family(
        "Random numbers",
        "After the same `set_seed`, these give the same numbers as R. The guide is "
        "[Simulation and distributions](../simulation.md).",
        ("describe.random_", "describe.multivariate_draws"),
    ),
    Family(
        "Plots of data",
        "See them in [the gallery](../gallery.md). Where a function takes `**style`, that stands "
        "for [R's graphical parameters](../plots.md#colours-symbols-and-labels), such as "
        '`col="red"`. The *Axes* that it returns is matplotlib\'s name for one panel of a figure.',
        ("graphics",),
    ),
    Family(
        "Plots of fits",
        "See them in [the gallery](../gallery.md#a-fit-over-its-data). For the usual plots of "
        "residuals, write `plot(fit)`.",
        ("verbs.plots",),
    ),
    Family(
        "Porting and options",
        "The guide to `port` is [Porting a lecture](../port.md).",
        ("",),
    ),
)


def family_of(function: Any) -> Family:
    """The family that names the longest start of the function's module."""
    module = inspect.unwrap(function).__module__.removeprefix("lmfit_r.")
    match_lengths = {
        family: len(prefix)
        for family in FAMILIES
        for prefix in family.modules
        if module.startswith(prefix)
    }
    return max(match_lengths, key=match_lengths.__getitem__)
