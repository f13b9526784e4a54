"""Compare the d, p and q functions with live R, on a grid that reaches into the far tails.

cd tests && python -m tools.random_laws
"""

import warnings
from collections import Counter
from itertools import product

import numpy as np

import lmfit_r
from tools.cases import run_r

inf = np.inf
PARAMETERS = {
    "norm": [(0, 1), (100, 15), (2, 0)],
    "lnorm": [(0, 1), (3, 0.2)],
    "logis": [(0, 1), (-2, 3)],
    "cauchy": [(0, 1), (-2, 3)],
    "weibull": [(0.5, 1), (1, 2), (3, 100)],
    "geom": [(0.001,), (0.3,), (1,)],
    "nbinom": [(0.4, 0.1), (3, 0.5), (200, 0.9), (5, 1)],
    "unif": [(0, 1), (-3, 40), (2, 1)],
    "exp": [(1,), (0.02,)],
    "gamma": [(0.1, 1), (1, 2), (2.5, 4), (300, 1), (1e5, 100)],
    "beta": [(0.5, 0.5), (1, 1), (2, 5), (1, 30), (400, 900), (3, 1e6)],
    "t": [(0.7,), (1,), (2,), (5,), (23,), (1000,), (1e7,), (inf,)],
    "chisq": [(1,), (2,), (7,), (500,)],
    "f": [(1, 1), (2, 7), (3, 16), (1, 1e5), (200, 3000), (4, inf), (inf, 6)],
    "binom": [(1, 0.5), (20, 0.5), (100, 0.2), (1e5, 0.001), (7, 0), (7, 1), (1e9, 0.3)],
    "pois": [(0,), (0.01,), (3,), (150,), (1e6,)],
    "hyper": [(10, 7, 8), (500, 9000, 700), (5, 5, 10), (5, 5, 0), (3, 4, 9)],
}
# R's own series stop at an absolute error, so these are compared only where R is accurate.
IN_THE_BULK = {
    "t": [(10, 2), (3, -1), (200, 8), (30, 40)],
    "chisq": [(1, 0.5), (4, 10), (7, 300)],
    "f": [(3, 16, 5), (1, 40, 30)],
    "beta": [(2, 5, 3)],
    "tukey": [(3, 27), (2, 5), (10, 100), (4, inf), (3, 12, 2)],
}
POINTS = [-inf, -1e200, -1e5, -50, -2, 0, 1e-200, 1e-9, 0.02, 0.3, 0.999, 1, 2, 3, 7, 19, 60, 140]
POINTS += [700, 2000, 1e5, 1.001e6, 3e8, 1e200, inf, np.nan]
CHANCES = [-0.1, 0, 1e-300, 1e-50, 1e-12, 1e-4, 0.025, 0.3, 0.5, 0.9, 0.999999, 1, np.nan]
LOGS = [-inf, -1e4, -800, -30, -1, -1e-3, -1e-20, 0]
_BULK_CHANCES = [0.01, 0.2, 0.5, 0.95, 0.999]


def in_r(value):
    if isinstance(value, list):
        return f"c({', '.join(map(in_r, value))})"
    return {"True": "TRUE", "False": "FALSE", "inf": "Inf", "-inf": "-Inf", "nan": "NA"}.get(
        str(value), str(value)
    )


def calls():
    """Each call's function, arguments, switches and relative tolerance."""
    for table, bulk in ((PARAMETERS, False), (IN_THE_BULK, True)):
        for law, parameters in ((law, row) for law, rows in table.items() for row in rows):
            points, tolerance = POINTS, 2e-5 if bulk else 1e-8
            if bulk:
                points = [
                    round(x, 3) for x in getattr(lmfit_r, f"q{law}")(_BULK_CHANCES, *parameters)
                ]
            for log in (False, True) if law != "tukey" else ():
                yield f"d{law}", (points, *parameters), {"log": log}, tolerance
            for lower, log in product((True, False), repeat=2):
                switches = {"lower_tail": lower, "log_p": log}
                chances = (
                    ([-4, -0.1] if log else _BULK_CHANCES) if bulk else LOGS if log else CHANCES
                )
                yield f"p{law}", (points, *parameters), switches, tolerance
                yield f"q{law}", (chances, *parameters), switches, tolerance


def _r_is_further(name, arguments, switches, theirs, ours):
    """Where R's quantile misses the probability by more than ours, as the checked p finds it."""
    misses = [
        np.abs(getattr(lmfit_r, f"p{name[1:]}")(x, *arguments[1:], **switches) - arguments[0])
        for x in (theirs, ours)
    ]
    return (misses[1] < misses[0]).values


def main():
    warnings.simplefilter("ignore")
    wanted, snippets, counts = list(calls()), [], Counter()
    for name, arguments, switches, _ in wanted:
        named = (f"{key.replace('_', '.')} = {in_r(on)}" for key, on in switches.items())
        call = f"{name}({', '.join([*map(in_r, arguments), *named])})"
        snippets.append(f'cat(sprintf("%.17g", {call}))')
    for (name, arguments, switches, tolerance), text in zip(wanted, run_r(snippets), strict=True):
        theirs = np.array(text.replace("NA", "nan").split(), float)
        ours = getattr(lmfit_r, name)(*arguments, **switches).values
        least = 1e-14 if switches.get("log") else 1e-300
        wrong = ~np.isclose(ours, theirs, tolerance, least, equal_nan=True)
        counts["agree"] += (~wrong).sum()
        excuses = {"R gives NaN": np.isnan(theirs)}
        if name[0] == "q" and wrong.any():
            excuses["R is less accurate"] = _r_is_further(name, arguments, switches, theirs, ours)
        for excuse, where in excuses.items():
            counts[excuse] += (wrong & where).sum()
            wrong &= ~where
        counts["different"] += wrong.sum()
        if wrong.any():
            found = zip(np.array(arguments[0])[wrong], theirs[wrong], ours[wrong])
            shown = "; ".join(f"at {x:g} R {r:.10g}, ours {value:.10g}" for x, r, value in found)
            print(name, arguments[1:], *map(int, switches.values()), shown)
    print(f"{counts.total()} values:", ", ".join(f"{n} {what}" for what, n in counts.items()))


if __name__ == "__main__":
    main()
