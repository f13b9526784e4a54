"""Linear hypotheses about the coefficients: reading them, and testing them."""

import re
from collections.abc import Sequence

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import ModelError, pointing, suggestion
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import NA
from lmfit_r.inference.model import Model
from lmfit_r.probability.tails import chisq_tail, f_tail

_NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"


def read_hypothesis(text: str, names: Sequence[str]) -> tuple[Array, float]:
    """The multipliers and the right side of an equation such as `2 * a - b = 1`."""
    # A name may hold spaces and signs, so the longest one that fits is taken.
    by_length = sorted(range(len(names)), key=lambda place: -len(names[place]))
    spelled = [r"\s*".join(map(re.escape, "".join(names[place].split()))) for place in by_length]
    either = "|".join(f"({name})" for name in spelled)
    piece = re.compile(
        rf"\s*([-+\s]*)(?:({_NUMBER})??\s*\*?\s*(?:{either})|({_NUMBER}))\s*(?=[-+=]|$)"
    )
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
            row[by_length[match.lastindex - 3]] += sign * float(match[2] or 1)
        at = match.end()
        if at == len(text):
            return row, constant
        if text[at] == "=" and side == 1:
            side, at = -1, at + 1


def wald_statistic(departures: Array, covariance: Array) -> float:
    """`d' V^-1 d`."""
    spread = np.sqrt(covariance.diagonal())
    scaled, correlation = departures / spread, covariance / spread / spread[:, None]
    if len(scaled) and not (
        np.isfinite(correlation).all() and np.linalg.eigvalsh(correlation)[0] > 1e-15
    ):
        raise ModelError("the hypotheses repeat one another, or their covariance is singular")
    return float(scaled @ np.linalg.solve(correlation, scaled))


@np.errstate(all="ignore")
def hypothesis_table(
    model: Model, matrix: Array, right: Array, covariance: Array, test: str, sums: bool
) -> Labelled:
    """The restricted model against the full one. `sums` adds their sums of squares."""
    count, df = len(matrix), model.df_residual
    statistic = wald_statistic(matrix @ model.estimates - right, matrix @ covariance @ matrix.T)
    rise = statistic * model.dispersion
    columns = {"Res.Df": [df + count, df], "RSS": [model.deviance + rise, model.deviance]}
    columns |= {"Df": [NA, count], "Sum of Sq": [NA, rise]}
    if not sums:
        del columns["RSS"], columns["Sum of Sq"]
    if test == "F":
        columns |= {
            "F": [NA, statistic / count],
            "Pr(>F)": [NA, f_tail(statistic / count, count, df)],
        }
    else:
        columns |= {"Chisq": [NA, statistic], "Pr(>Chisq)": [NA, chisq_tail(statistic, count)]}
    return Labelled.of(range(1, 3), columns)
