"""Each number in `explain`, read back from its words and worked out from `predict`."""

import re
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from lmfit_r import Gamma, binomial, coef, explain, glm, lm, poisson, predict, vcov, vcovHC
from lmfit_r.verbs.prediction import rows_to_predict

LEVELS = {"g": ["a", "b", "c"], "o": ["lo", "mid", "hi"], "d": [0, 1]}
TERMS = [
    "x", "z", "w", "g", "o", "d", "log(z)", "poly(x, 2)", "scale(w)", "ns(z, 2)", "I(w / z)",
    "x * g", "x * w", "g * d", "o * d", "log(z) * g", "x * g * d", "I(x^2)", "x:z",
]  # fmt: skip
# The response, the family, the inverse of its scale, and whether changes are ratios.
KINDS = [
    ("y", None, lambda eta: eta, False),
    ("log(y)", None, np.exp, True),
    ("log10(y)", None, lambda eta: 10**eta, True),
    ("hit", binomial, stats.logistic.cdf, True),
    ("hit", binomial("probit"), stats.norm.cdf, False),
    ("count", poisson, np.exp, True),
    ("y", Gamma("log"), np.exp, True),
]
NUMBER = r"([-+]?[\d.]+(?:e[-+]\d+)?)%?"
FIGURE = re.compile(
    rf"(?:is|of|with|by|intercept,) {NUMBER} [^(]*\([^()]*CI {NUMBER} to {NUMBER}\)"
)
MOVE = re.compile(
    r"each additional (?:unit|([\d,.]+) units) of (\w)|each doubling of (\w)"
    r"|(\w) = (\S+) rather than ([^\s,]+)",
    re.IGNORECASE,
)


def random_table(rng, n=400):
    table = pd.DataFrame({name: rng.choice(levels, n) for name, levels in LEVELS.items()})
    table["o"] = pd.Categorical(table.o, LEVELS["o"], ordered=True)
    table["x"], table["z"] = rng.normal(5, 2, n), rng.uniform(1, 9, n)
    table["w"], table["t"] = (
        rng.uniform(0, 1, n) * 10.0 ** rng.integers(-2, 6),
        rng.uniform(1, 3, n),
    )
    signal = 0.1 * table.x + 0.3 * table.d - 0.5
    table["y"], table["count"] = np.exp(signal + rng.normal(0, 0.3, n)), rng.poisson(np.exp(signal))
    return table.assign(hit=(rng.uniform(size=n) < stats.logistic.cdf(signal)).astype(int))


def value(name, text):
    return text if name in "go" else float(text)


class Reader:
    """Turns the words of a sentence into weighted rows of new data."""

    def __init__(self, fit, table, covariance, level):
        self.fit, self.covariance = fit, covariance
        self.typical = {name: table[name].mean() for name in "xzw"}
        self.typical |= {name: levels[0] for name, levels in LEVELS.items()} | {"t": 1.0}
        fixed = hasattr(fit, "family") and fit.family.fixed_dispersion
        self.quantile = stats.t.ppf((1 + level) / 2, np.inf if fixed else fit.df_residual)

    def place(self, sentence):
        clause = re.search(r"[Ww]here (.*?)(, (each|having|the|with) |: an|\.$)", sentence)
        pairs = re.findall(r"(\w) = ([^\s,]+)", clause[1]) if clause else []
        return self.typical | {name: value(name, text) for name, text in pairs}

    def linear(self, points):
        """A weighted sum of predictions, and its limits."""
        new, weights = pd.DataFrame([row for row, _ in points]), np.array([w for _, w in points])
        estimate = weights @ np.asarray(predict(self.fit, new))
        row = (weights @ rows_to_predict(self.fit, new).matrix.dense())[coef(self.fit).notna()]
        return estimate + np.array([0, -1, 1]) * self.quantile * np.sqrt(
            row @ self.covariance @ row
        )

    def moved(self, points, move):
        count, stepped, doubled, name, end, start = move.groups()
        for row, weight in points:
            if name:
                yield row | {name: value(name, end)}, weight
                yield row | {name: value(name, start)}, -weight
                continue
            step = row[doubled] if doubled else float((count or "1").replace(",", ""))
            yield row | {stepped or doubled: row[stepped or doubled] + step}, weight
            yield row, -weight

    def averaged(self, fixed, sign=1):
        cells = [dict(zip(LEVELS, cell)) for cell in product(*LEVELS.values())]
        return [(self.typical | cell | fixed, sign / len(cells)) for cell in cells]

    def claims(self, sentence):
        """What each interval in a sentence is of: whether it is a change, and its rows."""
        if "the marginal" in sentence:
            name, level = re.match(r"Where (\w) = (\w+)", sentence).groups()
            at_level = self.averaged({name: value(name, level)})
            other = re.search(r"Against \w = (\w+)", sentence)
            other = self.averaged({name: other[1]} if other else {}, -1)
            return [(False, at_level), (True, at_level + other)][: 1 + ("Against" in sentence)]
        points, moves = [(self.place(sentence), 1.0)], list(MOVE.finditer(sentence))
        for move in moves:
            points = list(self.moved(points, move))
        return [(bool(moves), points)]


@pytest.mark.filterwarnings("ignore:prediction from a rank-deficient fit")
@pytest.mark.parametrize("seed", range(42))
def test_every_number(seed):
    rng = np.random.default_rng(seed)
    table, (response, family, inverse, ratios) = random_table(rng), KINDS[seed % len(KINDS)]
    right = " + ".join(rng.choice(TERMS, rng.integers(1, 5), replace=False))
    formula = f"{response} ~ {right}" + " + offset(log(t))" * (family is poisson)
    contrasts = {"g": "contr.sum"} if re.search(r"\bg\b", right) and seed % 3 == 0 else None
    options = {"data": table, "contrasts": contrasts}
    fit = glm(formula, family, **options) if family else lm(formula, **options)
    robust, level = seed % 4 == 0, rng.choice([0.9, 0.95])
    covariance = vcovHC(fit, "HC1") if robust else vcov(fit, complete=False)
    reader = Reader(fit, table, np.asarray(covariance), level)
    text, checked = explain(fit, level, 12, vcov="HC1" if robust else None), 0
    for sentence in (line for line in text.split("\n") if " CI " in line):
        figures = FIGURE.findall(sentence)
        if "standardised" in sentence:
            name, label = re.search(r"with (\w) = (\w+) in each", sentence).groups()
            column = pd.Categorical([label] * len(table), LEVELS[name], ordered=name == "o")
            means = predict(fit, table.assign(**{name: column}), type="response")
            total = table.t.sum() if family is poisson else len(table)
            assert float(figures[0][0]) == pytest.approx(means.sum() / total)
            checked += 1
            continue
        for figure, (change, points) in zip(figures, reader.claims(sentence), strict=True):
            expected = reader.linear(points)
            if not change:
                expected = inverse(expected)
            elif ratios:
                expected = np.exp(expected) if family else inverse(expected)
                if not family and "multiplied" not in sentence:
                    expected = 100 * (expected - 1)
            found = np.array(figure, float)
            np.testing.assert_allclose(
                found, expected, 1e-6, 1e-9, err_msg=f"{formula}: {sentence}"
            )
            checked += 1
        if ends := re.search(rf"from {NUMBER} to {NUMBER}\.$", sentence.partition("From typ")[2]):
            expected = [inverse(reader.linear([(row, 1)])[0]) for row, _ in points[::-1]]
            np.testing.assert_allclose(np.array(ends.groups(), float), expected, 1e-6)
    assert checked == text.count(" CI ") >= 2 and "separation" not in text
