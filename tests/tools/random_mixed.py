"""Compare `lmer` and `glmer` with live lme4 and lmerTest on random models.

    cd tests && python -m tools.random_mixed 300 [--record]

Our criterion must be no worse than R's. Where R's is as good, the estimates, their standard errors
and their degrees of freedom must agree. Where R stopped short, R is started again from our optimum
with a tight tolerance, and must then agree. `--record` keeps R's numbers for the first few models,
which the tests use.
"""

import argparse
import json
import tempfile
import warnings
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

import lmfit_r as r
from tools.cases import run_r

RECORDED = Path(__file__).parents[1] / "models" / "mixed" / "random_models.json"
_RECORDED_COUNT = 24
_RANDOM_PARTS = (
    "(1 | g)",
    "(x | g)",
    "(x || g)",
    "(1 | g) + (1 | h)",
    "(1 | s/g)",
    "(x | g) + (1 | h)",
    "(x + z | g)",
)
_SAME_CRITERION = 1e-5
# In standard errors for the estimates, and as a share of the value for the others.
_TOLERANCES = {"estimates": 2e-3, "std_errors": 2e-3, "df": 5e-3, "kr_df": 5e-3, "den_df": 5e-3}


@dataclass
class RandomModel:
    data: pd.DataFrame
    formula: str
    family: str  # "" for a linear model.
    reml: bool
    weighted: bool

    @property
    def has_kenward_roger(self):
        """pbkrtest leaves out the weights, so it is no guide there."""
        return not self.family and self.reml and not self.weighted


def random_model(seed):
    """A model that may be unbalanced, have few groups, be singular or be badly scaled."""
    rng = np.random.default_rng(seed)
    groups = rng.choice([4, 6, 12, 30])
    g = np.repeat(np.arange(groups), rng.integers(1, 14, groups) + (8 if groups < 12 else 2))
    rows = len(g)
    x, z = rng.normal(size=(2, rows))
    h, f = rng.integers(rng.choice([3, 8]), size=rows), rng.permutation(rows) % 3
    deviations = rng.choice([0, 0.3, 1, 3], 5, p=[0.2, 0.3, 0.4, 0.1])
    effects = deviations[:, None] * rng.normal(size=(5, 30))
    eta = 0.5 * x + 0.4 * f + effects[0, g] + effects[1, g] * x + effects[2, g] * z / 2
    eta += effects[3, h] + effects[4, g // 2]
    family = str(rng.choice(["", "binomial", "poisson"], p=[0.8, 0.1, 0.1]))
    if family == "binomial":
        y = eta / 2 > rng.logistic(size=rows)
    elif family == "poisson":
        y = rng.poisson(np.exp(np.clip(eta / 3, -3, 3)))
    else:
        y = (eta + rng.normal(size=rows)) * 10.0 ** rng.integers(-3, 5)
        if rng.random() < 0.25:
            x = (x + rng.choice([0, 5])) * 10.0 ** rng.integers(-2, 3)
    columns = {"y": 1.0 * y, "x": x, "z": z, "g": g, "h": h, "s": g // 2, "t": g % 2}
    data = pd.DataFrame({**columns, "f": np.array(list("abc"))[f], "w": rng.uniform(0.5, 3, rows)})
    random = rng.choice(_RANDOM_PARTS[:5] if family else _RANDOM_PARTS)
    fixed = rng.choice(["x", "x + f + t"] if family else ["x", "x + f + t", "x + f * factor(t)"])
    weighted = not family and rng.random() < 0.2
    return RandomModel(data, f"y ~ {fixed} + {random}", family, bool(rng.random() < 0.75), weighted)


def fit_model(model):
    with warnings.catch_warnings(action="ignore", category=r.LmfitWarning):
        if model.family:
            return r.glmer(model.formula, model.data, model.family)
        return r.lmer(
            model.formula, model.data, model.reml, weights="w" if model.weighted else None
        )


def our_numbers(model, fit):
    table = r.coef(r.summary(fit))
    numbers = {
        "criterion": [-2 * r.logLik(fit)],
        "estimates": table["Estimate"],
        "std_errors": table["Std. Error"],
    }
    if not model.family:
        numbers |= {"df": table["df"], "den_df": r.anova(fit)["DenDF"]}
    if model.has_kenward_roger:
        numbers["kr_df"] = r.anova(fit, ddf="Kenward-Roger")["DenDF"]
    return {name: np.array(values, dtype=float) for name, values in numbers.items()}


def r_code(model, path, start_from=None):
    """R code that prints the same numbers as JSON."""
    options = ""
    if start_from is not None:
        theta = [x.T[np.triu_indices(len(x))] for x in start_from.relative_factors]
        options = f", start = list(theta = c({', '.join(map(str, np.concatenate(theta)))}))"
        control = "lme4::glmerControl" if model.family else "lme4::lmerControl"
        tight = "list(rhobeg = 1e-4, rhoend = 1e-10)"
        options += f', control = {control}(optimizer = "bobyqa", optCtrl = {tight})'
    if model.family:
        call = f"lme4::glmer({model.formula}, d, {model.family}{options})"
    else:
        weights = ", weights = w" if model.weighted else ""
        call = f"lmerTest::lmer({model.formula}, d, {str(model.reml).upper()}{weights}{options})"
    code = f'd <- read.csv("{path}"); fit <- {call}; table <- coef(summary(fit))\n'
    code += "out <- list(criterion = -2 * c(logLik(fit)), estimates = table[, 1], "
    code += "std_errors = table[, 2])\n"
    if not model.family:
        code += "out$df <- table[, 3]; out$den_df <- anova(fit)$DenDF\n"
    if model.has_kenward_roger:
        code += 'out$kr_df <- anova(fit, ddf = "Kenward-Roger")$DenDF\n'
    return code + "cat(jsonlite::toJSON(out, digits = 12))"


def differences(ours, theirs):
    """The names of what differs. "worse" and "better" are of our criterion."""
    gap = ours["criterion"][0] - theirs["criterion"][0]
    found = []
    if abs(gap) > _SAME_CRITERION:
        found.append("worse" if gap > 0 else "better")
    for name, tolerance in _TOLERANCES.items():
        if name in ours:
            expected = np.array(theirs[name], dtype=float)
            scale = np.abs(ours["std_errors"] if name == "estimates" else expected)
            if not (np.abs(ours[name] - expected) <= tolerance * scale).all():
                found.append(name)
    return found


def ask_r(codes):
    return [None if text.startswith("Error") else json.loads(text) for text in run_r(codes)]


def main(count, record):
    models = [random_model(seed) for seed in range(count)]
    fits = [fit_model(model) for model in models]
    ours = [our_numbers(model, fit) for model, fit in zip(models, fits)]
    with tempfile.TemporaryDirectory() as folder:
        for seed, model in enumerate(models):
            model.data.to_csv(f"{folder}/{seed}.csv", index=False)
        first = ask_r([r_code(model, f"{folder}/{seed}.csv") for seed, model in enumerate(models)])
        again = [x for x in range(count) if not first[x] or differences(ours[x], first[x])]
        restarted = ask_r([r_code(models[x], f"{folder}/{x}.csv", fits[x]) for x in again])

    outcomes = Counter({"agree": count - len(again)})
    for seed, theirs in zip(again, restarted):
        found = differences(ours[seed], theirs) if theirs else ["R fails"]
        if first[seed] and "worse" in differences(ours[seed], first[seed]):
            found.append("worse than R's first")
        outcomes["differ" if found else "agree once R is restarted from our optimum"] += 1
        if found:
            print(seed, models[seed].family, models[seed].formula, r.isSingular(fits[seed]), found)
            for name in ("criterion", *(x for x in found if x in _TOLERANCES)):
                print(
                    "   ", name, ours[seed][name], *(x and x[name] for x in (theirs, first[seed]))
                )
    print(f"{dict(outcomes)}; {sum(map(r.isSingular, fits))} of {count} are singular")
    if record:
        kept = {seed: first[seed] for seed in range(count) if seed not in again}
        lines = [f'"{seed}": {json.dumps(numbers)}' for seed, numbers in kept.items()]
        RECORDED.write_text("{\n" + ",\n".join(lines[:_RECORDED_COUNT]) + "\n}\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int)
    parser.add_argument("--record", action="store_true")
    arguments = parser.parse_args()
    main(arguments.count, arguments.record)
