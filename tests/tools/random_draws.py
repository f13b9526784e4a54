"""Compare random sequences of draws with live R.

cd tests && python -m tools.random_draws 1000
"""

import sys
import warnings

import numpy as np

import lmfit_r
from tools.cases import run_r
from tools.random_laws import in_r

_SIZES = [0, 1, 1, 2, 5, 13, 40, 41, 150, 600, 3000]
_POSITIVE = [0.05, 0.5, 1, 1.3, 2, 3.686, 4, 13.5, 80, 1e4]
_DF = [*_POSITIVE[1:], np.inf]
_CENTRES = [0, 1, -3.5, 100]
_CHOICES = {
    "runif": [[0, -2, 0.5], [1, 0.5, 10]],
    "rnorm": [_CENTRES, [1, 0.1, 15]],
    "rlnorm": [_CENTRES, [1, 0.1, 2]],
    "rlogis": [_CENTRES, [1, 3]],
    "rexp": [_POSITIVE],
    "rgamma": [_POSITIVE, _POSITIVE],
    "rchisq": [_POSITIVE],
    "rt": [_DF],
    "rf": [_DF, _DF],
    "rbinom": [[1, 1, 5, 59, 60, 200, 5000, 10**7], [0.001, 0.1, 0.3, 0.5, 0.77, 0.999, 1]],
    "rpois": [[0.01, 1, 3, 9.99, 10, 12.5, 40, 1000, 1e7]],
    "rcauchy": [_CENTRES, [1, 3]],
    "rweibull": [_POSITIVE, _POSITIVE],
    "rbeta": [_POSITIVE, _POSITIVE],
    "rgeom": [[0.001, 0.05, 0.3, 0.9, 1]],
    "rnbinom": [_POSITIVE, [0.01, 0.3, 0.9, 1]],
    "rhyper": [[3, 40, 150, 5000], [7, 40, 900, 10**6], [1, 8, 30, 45, 600]],
}
_COUNTS = ("sample", "rbinom", "rpois", "rgeom", "rnbinom", "rhyper")
_ODD = [0, -1, np.nan, np.inf]


def _pick(rng, choices):
    return choices[rng.integers(len(choices))]


def _parameter(rng, choices):
    """One value or several to recycle; now and then one at the edge of the law, or beyond."""
    values = [_pick(rng, _ODD if rng.random() < 0.06 else choices) for _ in range(7)]
    return values[0] if rng.random() < 0.6 else values[: rng.integers(2, 8)]


def _sample(rng):
    n = _pick(rng, [1, 2, 6, 50, 64, 200, 201, 257, 392, 1025, 32769, 70000, 10**7 + 1, 10**11])
    replace, size = bool(rng.random() < 0.5), _pick(rng, _SIZES)
    size = size if replace else min(size, n)
    if n > 70000 or rng.random() < 0.5:
        x = rng.normal(size=n).round(2).tolist() if 1 < n < 400 and rng.random() < 0.4 else n
        return "sample", [x, size, replace]
    n = min(n, 1025)
    weights = _pick(rng, [np.ones(n), rng.integers(1, 4, n), rng.integers(1, 999, n) ** 3])
    if replace:
        weights[1:] *= rng.random(n - 1) < 0.9
    return "sample", [n, size if replace else min(size, n), replace, weights.tolist()]


def _call(rng):
    if rng.random() < 0.3:
        return _sample(rng)
    name = _pick(rng, list(_CHOICES))
    arguments = [_pick(rng, _SIZES), *(_parameter(rng, choices) for choices in _CHOICES[name])]
    if name in ("rchisq", "rt", "rf", "rbeta") and rng.random() < 0.25:
        arguments.append(_pick(rng, [0, 0.5, 3, 50]))
    return name, arguments


def sequence(number):
    """A seed, and the calls that follow it. The last shows where the stream was left."""
    rng = np.random.default_rng(number)
    calls = [_call(rng) for _ in range(rng.integers(3, 12))]
    return int(rng.integers(1 - 2**31, 2**31)), [*calls, ("runif", [2])]


def _r_code(seed, calls):
    texts = (f"{name}({', '.join(map(in_r, arguments))})" for name, arguments in calls)
    lines = (f'cat(sprintf("%.17g", as.numeric({text})), "\\n")' for text in texts)
    return "\n".join([f"set.seed({seed})", *lines])


def _first_difference(seed, calls, text):
    lmfit_r.set_seed(seed)
    for (name, arguments), line in zip(calls, text.splitlines(), strict=True):
        theirs = np.array(line.replace("NA", "nan").split(), float)
        ours = np.asarray(getattr(lmfit_r, name)(*arguments)).ravel()
        close = (0, 0) if name in _COUNTS else (1e-11, 1e-13)
        if len(ours) != len(theirs) or not np.allclose(ours, theirs, *close, equal_nan=True):
            return f"{name}{str(arguments)[:150]}: R {theirs[:4]}, ours {ours[:4]}"
    return None


def main():
    warnings.simplefilter("ignore", lmfit_r.LmfitWarning)
    sequences = [sequence(number) for number in range(int(sys.argv[1]))]
    outputs, different = run_r([_r_code(*one) for one in sequences]), 0
    for number, (one, text) in enumerate(zip(sequences, outputs, strict=True)):
        if difference := _first_difference(*one, text):
            different += 1
            print(f"sequence {number}: {difference}")
    calls = sum(len(one[1]) for one in sequences)
    print(f"{len(sequences)} sequences, {calls} calls, {different} different")
    return bool(different)


if __name__ == "__main__":
    sys.exit(main())
