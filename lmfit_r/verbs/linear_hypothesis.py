"""`linearHypothesis`: reading linear hypotheses about the coefficients, and testing them."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from lmfit_r.base.arguments import choose, float_array, refuse_positions
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import LmfitError, ModelError, pointing, suggestion
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import NA, format_number
from lmfit_r.core.abilities import HasCall, HasDesign, HasEstimates, HasFamily, require, unavailable
from lmfit_r.core.estimates import wald_statistic
from lmfit_r.core.headings import formula_lines
from lmfit_r.core.least_squares_fit import LeastSquares
from lmfit_r.core.random_effects import HasRandomEffects
from lmfit_r.probability.tails import chisq_tail, f_tail
from lmfit_r.results.anova_table import (
    CHISQ,
    DF,
    F_RATIO,
    PR_CHISQ,
    PR_F,
    RES_DF,
    RSS,
    SUM_OF_SQ,
    AnovaTable,
)
from lmfit_r.values.by_name import in_order
from lmfit_r.verbs.comparison import residual_df
from lmfit_r.verbs.robust.given import estimates_with

_NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"


@lru_cache(maxsize=8)
def _summand_pattern(names: tuple[str, ...]) -> re.Pattern[str]:
    """What matches one summand of an equation: a multiple of a coefficient, or a constant.

    The group of the coefficient at place 3 is called `name3`.
    """
    # A name may hold spaces and signs, so the longest one that fits is taken.
    alternatives = []
    for place in sorted(range(len(names)), key=lambda place: -len(names[place])):
        characters = "".join(names[place].split())
        with_any_spacing = r"\s*".join(map(re.escape, characters))
        alternatives.append(f"(?P<name{place}>{with_any_spacing})")
    any_name = "|".join(alternatives)
    multiple = rf"(?P<multiplier>{_NUMBER})??\s*\*?\s*(?:{any_name})"
    return re.compile(rf"\s*(?P<signs>[-+\s]*)(?:{multiple}|(?P<constant>{_NUMBER}))\s*(?=[-+=]|$)")


def _unknown_coefficient(text: str, position: int, names: Sequence[str]) -> LmfitError:
    """The error for an equation that can't be read on from a position."""
    word = re.split(r"[-+=]", text[position:].lstrip("-+ "))[0].strip()
    start = text.find(word, position)
    message = f"no coefficient `{word}`{suggestion(word, names)}"
    return pointing(message, text, start, start + len(word))


def read_hypothesis(text: str, names: Sequence[str]) -> tuple[Array, float]:
    """The multipliers and the right side of an equation such as `2 * a - b = 1`."""
    pattern = _summand_pattern(tuple(names))
    multipliers = np.zeros(len(names))
    right_side = 0.0
    past_equals = False
    position = 0
    while True:
        summand = pattern.match(text, position)
        if summand is None:
            raise _unknown_coefficient(text, position, names)
        # This is the summand's sign once it has been moved to the left of the equation.
        sign = (-1) ** summand["signs"].count("-")
        if past_equals:
            sign = -sign
        if summand["constant"]:
            right_side -= sign * float(summand["constant"])
        else:
            place = int(str(summand.lastgroup).removeprefix("name"))
            if names.count(names[place]) > 1:
                raise ModelError(f"two coefficients are named `{names[place]}`; give a matrix")
            multipliers[place] += sign * float(summand["multiplier"] or 1)
        position = summand.end()
        if position == len(text):
            return multipliers, right_side
        if text[position] == "=" and not past_equals:
            past_equals = True
            position += 1


def _hypothesis_matrix(given: Any, names: Sequence[str]) -> Array:
    """A user's multipliers as a matrix. Those that have names are matched by name."""
    parts = [row for _, row in given.iterrows()] if isinstance(given, pd.DataFrame) else [given]
    ordered = [in_order(part, names, "hypothesis_matrix") for part in parts]
    return np.vstack(list(float_array(ordered or [[]], "hypothesis_matrix")))


def _read_hypotheses(given: Any, rhs: Any, names: Sequence[str]) -> tuple[Array, Array]:
    """The multipliers and right sides of equations, or of a matrix with `rhs`."""
    if len(names) > 1:  # A number alone can't be a row of multipliers.
        refuse_positions([given], names, "coefficient")
    rows = list(np.array(given, dtype=object, ndmin=1))
    if rows and all(isinstance(row, str) for row in rows):
        equations = [read_hypothesis(row, names) for row in rows]
        matrix = np.array([multipliers for multipliers, _ in equations])
        right_sides = np.array([right_side for _, right_side in equations])
    else:
        matrix = _hypothesis_matrix(given, names)
        right_sides = np.zeros(len(matrix))
    if matrix.shape[1] != len(names) or np.size(rhs) not in (1, len(matrix)):
        raise LmfitError(f"each hypothesis needs {len(names)} multipliers and one right side")
    if rhs is not None:
        right_sides = np.zeros(len(matrix)) + float_array(rhs, "rhs")
    return matrix, right_sides


def combination(row: Array, names: Sequence[str]) -> str:
    """The left side of a hypothesis, with the uneven spacing of the car package."""
    left = ""
    for multiplier, name in zip(row.tolist(), names):
        if multiplier:
            sign = " - " if multiplier < 0 else "  + "
            size = "" if abs(multiplier) == 1 else f"{format_number(abs(multiplier))} "
            left += f"{sign}{size}{name}"
    return left.lstrip(" +")


def _heading(
    model: HasEstimates, left_sides: list[str], right_sides: Array, has_covariance: bool
) -> list[str]:
    """The lines above the table: the equations, and the two models."""
    lines = ["", "Linear hypothesis test:"]
    for left, right in zip(left_sides, right_sides.tolist()):
        sign = "- " if right < 0 else ""
        lines.append(f"{left} = {sign}{format_number(abs(right))}")
    lines += ["", "Model 1: restricted model"]
    if isinstance(model, HasDesign):
        lines += formula_lines(model.design.terms, "Model 2: ")
    elif isinstance(model, HasCall):
        lines += formula_lines(model.request.terms, "Model 2: ")
    else:
        lines.append("Model 2: full model")
    lines.append("")
    if has_covariance:
        lines += ["Note: Coefficient covariance matrix supplied.", ""]
    return lines


@np.errstate(all="ignore")
def _test_table(
    chi_squared: float, count: int, df: float | None, test: str, linear_fit: LeastSquares | None
) -> Labelled:
    """The model under `count` restrictions against the full one, whose residuals have `df`.

    With a `linear_fit`, the table also has the sums of squares that the statistic implies.
    """
    columns: dict[str, Any] = {}
    if df is not None:
        columns[RES_DF] = [df + count, df]
    if linear_fit is None:
        columns[DF] = [NA, count]
    else:
        increase = chi_squared * linear_fit.dispersion
        columns[RSS] = [linear_fit.deviance + increase, linear_fit.deviance]
        columns[DF] = [NA, count]
        columns[SUM_OF_SQ] = [NA, increase]
    if test == "F" and df is not None:
        columns[F_RATIO] = [NA, chi_squared / count]
        columns[PR_F] = [NA, f_tail(chi_squared / count, count, df)]
    else:
        columns[CHISQ] = [NA, chi_squared]
        columns[PR_CHISQ] = [NA, chisq_tail(chi_squared, count)]
    return Labelled.of(range(1, 3), columns)


class HypothesisTest(AnovaTable):
    """What `linearHypothesis` returns."""

    _metadata: ClassVar[list[str]] = [*AnovaTable._metadata, "_hypotheses"]
    _hypotheses: dict[str, Any]

    def tidy(
        self, conf_int: bool = False, conf_level: float = 0.95, exponentiate: bool = False
    ) -> pd.DataFrame:
        """A row for each hypothesis, with the joint test beside it."""
        joint = super().tidy().iloc[-1, 1:]
        names = ("statistic", "p.value", *joint.index)
        return pd.DataFrame(self._hypotheses | {name: joint[name] for name in names})


def linearHypothesis(
    model: HasEstimates,
    hypothesis_matrix: Any,
    rhs: Any = None,
    *,
    test: str | None = None,
    vcov: Any = None,
    white_adjust: bool | str = False,
    singular_ok: bool = False,
) -> HypothesisTest:
    """Test one or more equations in the coefficients together, such as that two slopes are equal.

    This is the function of R's car package.

    Args:
        model: A fit.
        hypothesis_matrix: Equations such as "wt = 2 * hp", or a matrix with a row for each.
        rhs: The right sides of a matrix's rows. The default is zero.
        test: "F" (the default for lm) or "Chisq" (the default for glm).
        vcov: A covariance matrix, or a function such as `vcovHC`.
        white_adjust: True or "hc0" to "hc4", for that robust covariance.
        singular_ok: Allow a model with aliased coefficients.

    Returns:
        A table of the restricted model against the full one.

    Example:
        >>> fit = lm("mpg ~ wt + hp", data("mtcars"))
        >>> print(linearHypothesis(fit, "wt = 100 * hp"), signif_stars=False)
        Linear hypothesis test:
        wt - 100 hp = 0
        Model 1: restricted model
        Model 2: mpg ~ wt + hp
          Res.Df    RSS Df Sum of Sq      F Pr(>F)
        1     30 196.72
        2     29 195.05  1    1.6768 0.2493 0.6213
    """
    require(model, HasEstimates, "linearHypothesis").estimates.check_aliasing(singular_ok)
    kind = choose("test", test or model.hypothesis_test, ("F", "Chisq"))
    estimates = estimates_with(model, vcov, white_adjust)
    has_covariance = vcov is not None or bool(white_adjust)
    if isinstance(model, HasRandomEffects) and kind == "F":
        if has_covariance or isinstance(model, HasFamily):
            raise unavailable(model, 'test="F"', "Kenward and Roger's covariance, of an `lmer` fit")
        estimates = model.estimates_by("Kenward-Roger")
    matrix, right_sides = _read_hypotheses(hypothesis_matrix, rhs, estimates.kept_names)
    left_sides = [combination(row, estimates.kept_names) for row in matrix]

    # As in car, an aliased coefficient is taken to be zero, so every combination is estimable.
    over_all_names = estimates.padded(matrix.T, 0.0).T
    tested = replace(estimates, null_space=None).combined(over_all_names, left_sides)
    departures = tested.values - right_sides
    statistic = wald_statistic(departures, tested.covariance)
    df: float | None = residual_df(model)
    if kind == "F" and estimates.df_method is not None:
        df, multiplier = estimates.df_method.joint_test(matrix)
        statistic *= multiplier
    elif isinstance(model, HasRandomEffects) or not model.shows_residual_df:
        df = None

    linear_fit = model if isinstance(model, LeastSquares) and not has_covariance else None
    tests = _test_table(statistic, len(matrix), df, kind, linear_fit)
    result = HypothesisTest.of(tests, _heading(model, left_sides, right_sides, has_covariance))
    result._hypotheses = {
        "term": [left.replace("  +", " +") for left in left_sides],
        "null.value": right_sides,
        "estimate": departures,
        "std.error": tested.pointwise().std_errors,
    }
    return result
