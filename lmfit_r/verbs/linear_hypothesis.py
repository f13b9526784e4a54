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
from lmfit_r.core.abilities import HasDesign, HasEstimates, HasFamily, require, unavailable
from lmfit_r.core.estimates import wald_statistic
from lmfit_r.core.headings import formula_lines
from lmfit_r.core.least_squares import LeastSquares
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
from lmfit_r.verbs.robust.given import estimates_with

_NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"


@lru_cache(maxsize=8)
def _piece_pattern(names: tuple[str, ...]) -> tuple[re.Pattern[str], list[int]]:
    """What matches one summand of an equation, and the coefficient that each group stands for."""
    # A name may hold spaces and signs, so the longest one that fits is taken.
    by_length = sorted(range(len(names)), key=lambda place: -len(names[place]))
    spelled = [r"\s*".join(map(re.escape, "".join(names[place].split()))) for place in by_length]
    either = "|".join(f"({name})" for name in spelled)
    piece = re.compile(
        rf"\s*([-+\s]*)(?:({_NUMBER})??\s*\*?\s*(?:{either})|({_NUMBER}))\s*(?=[-+=]|$)"
    )
    return piece, by_length


def read_hypothesis(text: str, names: Sequence[str]) -> tuple[Array, float]:
    """The multipliers and the right side of an equation such as `2 * a - b = 1`."""
    piece, by_length = _piece_pattern(tuple(names))
    row, constant, side, at = np.zeros(len(names)), 0.0, 1, 0
    while True:
        match = piece.match(text, at)
        if match is None:
            word = re.split(r"[-+=]", text[at:].lstrip("-+ "))[0].strip()
            start = text.find(word, at)
            message = f"no coefficient `{word}`{suggestion(word, names)}"
            raise pointing(message, text, start, start + len(word))
        sign = side * (-1) ** match[1].count("-")
        assert match.lastindex
        if match.lastindex == len(names) + 3:
            constant -= sign * float(match[match.lastindex])
        else:
            place = by_length[match.lastindex - 3]
            if names.count(names[place]) > 1:
                raise ModelError(f"two coefficients are named `{names[place]}`; give a matrix")
            row[place] += sign * float(match[2] or 1)
        at = match.end()
        if at == len(text):
            return row, constant
        if text[at] == "=" and side == 1:
            side, at = -1, at + 1


def read_hypotheses(given: Any, rhs: Any, names: Sequence[str]) -> tuple[Array, Array]:
    """The multipliers and right sides of equations, or of a matrix with `rhs`."""
    if len(names) > 1:  # A number alone can't be a row of multipliers.
        refuse_positions([given], names, "coefficient")
    rows = list(np.array(given, dtype=object, ndmin=1))
    if rows and all(isinstance(row, str) for row in rows):
        matrix, right = map(np.array, zip(*(read_hypothesis(row, names) for row in rows)))
    else:
        each = [own for _, own in given.iterrows()] if isinstance(given, pd.DataFrame) else [given]
        ordered = [in_order(row, names, "hypothesis_matrix") for row in each]
        matrix = np.vstack(list(float_array(ordered or [[]], "hypothesis_matrix")))
        right = np.zeros(len(matrix))
    if matrix.shape[1] != len(names) or np.size(rhs) not in (1, len(matrix)):
        raise LmfitError(f"each hypothesis needs {len(names)} multipliers and one right side")
    return matrix, right if rhs is None else np.zeros(len(matrix)) + float_array(rhs, "rhs")


def combination(row: Array, names: Sequence[str]) -> str:
    """The left side of a hypothesis, with the uneven spacing of the car package."""
    left = ""
    for multiplier, name in zip(row.tolist(), names):
        if multiplier:
            sign = " - " if multiplier < 0 else "  + "
            size = "" if abs(multiplier) == 1 else f"{format_number(abs(multiplier))} "
            left += f"{sign}{size}{name}"
    return left.lstrip(" +")


def _heading(model: HasEstimates, sides: list[str], right: Array, supplied: bool) -> list[str]:
    equations = [
        f"{side} = {'- ' * (own < 0)}{format_number(abs(own))}"
        for side, own in zip(sides, right.tolist())
    ]
    full = ["Model 2: full model"]
    if isinstance(model, HasDesign):
        full = formula_lines(model.design.terms, "Model 2: ")
    note = ["Note: Coefficient covariance matrix supplied.", ""] * supplied
    models = ["Model 1: restricted model", *full]
    return ["", "Linear hypothesis test:", *equations, "", *models, "", *note]


@np.errstate(all="ignore")
def _table(
    model: HasEstimates, statistic: float, count: int, df: float | None, test: str, sums: bool
) -> Labelled:
    """The restricted model against the full one. `sums` adds any sums of squares."""
    columns: dict[str, Any] = {DF: [NA, count]}
    if df is not None:
        columns = {RES_DF: [df + count, df], **columns}
    if sums and isinstance(model, LeastSquares):
        rise, rss = statistic * model.dispersion, model.deviance
        columns = {RES_DF: None, RSS: [rss + rise, rss]} | columns | {SUM_OF_SQ: [NA, rise]}
    if test == "F" and df is not None:
        columns |= {
            F_RATIO: [NA, statistic / count],
            PR_F: [NA, f_tail(statistic / count, count, df)],
        }
    else:
        columns |= {CHISQ: [NA, statistic], PR_CHISQ: [NA, chisq_tail(statistic, count)]}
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
    """A joint test of linear hypotheses, as in the car package.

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
    supplied = vcov is not None or bool(white_adjust)
    if isinstance(model, HasRandomEffects) and kind == "F":
        if supplied or isinstance(model, HasFamily):
            raise unavailable(model, 'test="F"', "Kenward and Roger's covariance, of an `lmer` fit")
        estimates = model.estimates_by("Kenward-Roger")
    matrix, right = read_hypotheses(hypothesis_matrix, rhs, estimates.kept_names)
    sides = [combination(row, estimates.kept_names) for row in matrix]
    # As in car, an aliased coefficient is taken to be zero.
    tested = replace(estimates, null_space=None).combined(estimates.padded(matrix.T, 0.0).T, sides)
    statistic = wald_statistic(tested.values - right, tested.covariance)
    df: float | None = model.df_residual if isinstance(model, HasDesign) else model.wald_df
    if kind == "F" and estimates.df_method is not None:
        df, multiplier = estimates.df_method.joint_test(matrix)
        statistic *= multiplier
    elif isinstance(model, HasRandomEffects):
        df = None
    source = _table(model, statistic, len(matrix), df, kind, not supplied)
    result = HypothesisTest.of(source, _heading(model, sides, right, supplied))
    numbers = {"estimate": tested.values - right, "std.error": tested.pointwise().std_errors}
    result._hypotheses = {
        "term": [side.replace("  +", " +") for side in sides],
        "null.value": right,
        **numbers,
    }
    return result
