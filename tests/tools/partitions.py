"""Random tables, models and partitionings, for comparing Dask with pandas."""

import warnings
from itertools import pairwise

import numpy as np
import pandas as pd

import lmfit_r as r

TERMS = [
    "x", "z", "g", "cat", "flag", "factor(k)", "log(w)", "x:g", "x * z", "g:flag", "I(x^2)",
    "poly(z, 3)", "scale(x)", "I(z - mean(z))", "I(x > median(x))", "cut(z, 3)", "ns(z, df = 3)",
    "bs(x, df = 5)", "bs(z, knots = 0.1)", "I(x / sd(x))", "relevel(factor(g), 'c')", "day", "gap",
    "as.numeric(factor(g))", "ordered(k)", "interaction(flag, k, drop = TRUE)", "I(z / max(z))",
    "ifelse(x > 0, 'up', 'down')", "as.numeric(stamp - min(stamp))", "months(day)", "C(cat, sum)",
    "cut(x, quantile(x), include.lowest = TRUE)", "I(g %in% c('a', 'b'))", "poly(x, z, degree = 2)",
    "addNA(factor(holes))", "I(gap - mean(gap, na.rm = TRUE))", "as.numeric(cat)", "holes",
]  # fmt: skip


def table(seed=0, rows=400):
    random = np.random.default_rng(seed)
    x, z = random.normal(size=(2, rows))
    g = random.choice(list("abcd"), rows, p=[0.4, 0.3, 0.25, 0.05])
    eta = 0.5 * x - 0.3 * z + 0.4 * (g == "b")
    day = pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 80, rows), "D")
    trials = random.integers(1, 6, rows)
    return pd.DataFrame(
        {
            "y": eta + random.normal(size=rows),
            "x": x,
            "z": z,
            "g": g,
            "cat": pd.Categorical(
                random.choice(["lo", "mid", "hi"], rows), ["mid", "no", "lo", "hi"]
            ),
            "flag": random.random(rows) < 0.4,
            "k": random.choice([2, 10, 1], rows),
            "w": random.uniform(0.5, 2, rows),
            "some": random.choice([0.0, 1.0, 2.5], rows, p=[0.1, 0.5, 0.4]),
            "gap": np.where(random.random(rows) < 0.1, np.nan, random.normal(size=rows)),
            "holes": pd.Series(random.choice(["p", "q", None], rows, p=[0.5, 0.4, 0.1])),
            "day": day,
            # One time of day, so that every other partition sees only midnights.
            "stamp": day + pd.to_timedelta((np.arange(rows) == rows // 2) * 5, "h"),
            "firm": random.integers(0, 25, rows),
            "hit": random.random(rows) < 1 / (1 + np.exp(-eta)),
            "count": random.poisson(np.exp(eta)),
            "cost": random.gamma(3, np.exp(eta) / 3),
            "trials": trials,
            "wins": random.binomial(trials, 1 / (1 + np.exp(-eta))),
        }
    )


def split(data, cuts):
    """A Dask DataFrame that is cut at these positions. A repeated one gives an empty partition."""
    import dask.dataframe as dd

    ends = [0, *cuts, len(data)]
    parts = [data.iloc[start:stop] for start, stop in pairwise(ends)]
    return dd.from_map(_itself, parts, meta=data.iloc[:0], enforce_metadata=False)


def _itself(part):
    return part


def outcome(work, rows):
    """What some work prints, with its warnings."""
    with warnings.catch_warnings(record=True) as given:
        warnings.simplefilter("always", r.LmfitWarning)
        text = str(work(rows))
    return text, sorted({str(one.message) for one in given if one.category is r.LmfitWarning})


def random_case(seed):
    """A table, the same in random partitions, and a function that fits a random model to either."""
    random = np.random.default_rng(seed)
    data = table(seed)
    if random.random() < 0.6:
        data = data.sort_values(str(random.choice(["g", "x", "k", "holes", "flag", "gap", "hit"])))
    cuts = random.integers(0, len(data), random.integers(0, 5)).tolist()
    cuts += [[], [0], [7, 8], [200, 200]][random.integers(4)]
    right = " + ".join(random.choice(TERMS, random.integers(1, 4), replace=False))
    right += random.choice(["", "", "", " - 1", " + offset(z / 10)"])
    options = {
        "weights": random.choice([None, None, "w", "some"]),
        "subset": random.choice([None, None, "g != 'a'", "gap > -1", "z > mean(z) - 1"]),
        "na_action": random.choice([None, "na.exclude"]),
    }
    left, family = [
        *[("y", None)] * 4,
        ("hit", r.quasibinomial),
        ("cbind(wins, trials - wins)", r.binomial),
        ("count", r.poisson),
        ("cost", r.Gamma(link="log")),
    ][random.integers(8)]

    def fit(rows):
        if family is None:
            return r.lm(f"{left} ~ {right}", rows, **options)
        return r.glm(f"{left} ~ {right}", family, rows, **options)

    return data, split(data, sorted(cuts)), fit
