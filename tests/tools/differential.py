"""Compare lmfit_r with live R on seeded random models.

    cd tests && python -m tools.differential listings 2000

A difference counts as noise only if R itself changes those same lines when the data's numbers are
nudged in their last bits, or if it lies in numbers under 1e-12 of the largest, which are exact
zeros. Differences that docs/differences.md lists are counted apart.
"""

import argparse
import collections
import sys
import tempfile
from itertools import islice, zip_longest

import numpy as np

from tools.cases import agree, run_python, run_r
from tools.known import known_difference, only_zeros_differ
from tools.random_models import SUITES, frame_to_r, to_r

_NUDGES = 12
_BATCH = 50
_R_HELPERS = """
show <- invisible
getcall <- function(fit) fit$call
getanova <- function(fit) fit$anova
last <- function(fit) as.numeric(seq_len(fit$rank) == fit$rank)
tail6 <- function(table) table[tail(names(table), 6)]
nudged <- function(d, seed) {
  set.seed(seed)
  for (x in names(d)) if (is.double(d[[x]]) && any(d[[x]] %% 1 != 0, na.rm = TRUE))
    d[[x]] <- d[[x]] * (1 + sample(-4:4, nrow(d), TRUE) * 2^-52)
  d
}
"""
_PYTHON_HELPERS = {
    "show": print,
    "getcall": lambda fit: fit.call,
    "getanova": lambda fit: fit.anova,
    "last": lambda fit: np.arange(fit.rank) == fit.rank - 1,
    "tail6": lambda table: table.iloc[:, -6:],
}


def r_outputs(trials, wanted, nudge=0):
    """R's text for each (trial, check) pair."""
    snippets, places, current = [_R_HELPERS], [], None
    for number, check in wanted:
        if number != current:
            current, trial = number, trials[number]
            snippets.append(f"{trial.reading}; if ({nudge}) d <- nudged(d, {nudge}); rm(fit)")
            snippets.append(f"new <- na.omit(d)[1:4, ]; fit <- {to_r(trial.fit)}")
        places.append(len(snippets))
        snippets.append(f"invisible(fit); {to_r(check)}")
    outputs = run_r(snippets)
    return [outputs[place] for place in places]


def python_output(trial, check, folder):
    data = {"d": trial.data, "new": trial.data.dropna().iloc[:4]}
    return run_python(f"fit = {trial.fit}\n{check}\n", folder, **data, **_PYTHON_HELPERS)


def changed_lines(first, second):
    """The lines of `first` whose words are not those of `second`."""
    words = [[line.split() for line in text.splitlines()] for text in (first, second)]
    if len(words[0]) != len(words[1]):
        return set(range(len(words[0])))
    return {number for number, (mine, theirs) in enumerate(zip(*words)) if mine != theirs}


def noisy(trials, differences):
    """Those of the differences that R's own rounding decides."""
    unstable = collections.defaultdict(set)
    left = sorted(differences)
    for nudge in range(1, _NUDGES + 1):
        for key, text in zip(left, r_outputs(trials, left, nudge) if left else ()):
            unstable[key] |= changed_lines(differences[key][0], text)
        left = [k for k in left if not unstable[k] or changed_lines(*differences[k]) - unstable[k]]
    return differences.keys() - left


def first_differences(expected, found, count):
    pairs = zip_longest(expected.split("\n"), found.split("\n"), fillvalue="<nothing>")
    for theirs, ours in islice(((a, b) for a, b in pairs if a != b), count):
        same = next((at for at, (a, b) in enumerate(zip(theirs, ours)) if a != b), 0)
        start = max(same - 70, 0)
        yield f"  R:    {theirs[start : start + 150]}¶\n  ours: {ours[start : start + 150]}¶"


def compare(trials, folder, verbose):
    for number, trial in trials.items():
        trial.reading = frame_to_r(trial.data, f"{folder}/{number}.csv")
    wanted = [(number, check) for number, trial in trials.items() for check in trial.checks]
    counts, differences = collections.Counter(), {}
    for (number, check), expected in zip(wanted, r_outputs(trials, wanted), strict=True):
        found = python_output(trials[number], check, folder)
        if agree(expected, found):
            counts["both refuse" if expected.startswith("Error:") else "same text"] += 1
        elif only_zeros_differ(expected, found):
            counts["rounding noise in an exact zero"] += 1
        elif reason := known_difference(trials[number], check, expected, found):
            counts[f"documented: {reason}"] += 1
        else:
            differences[number, check] = expected, found
    noise = noisy(trials, differences)
    counts["rounding noise"] += len(noise)
    for (number, check), texts in differences.items():
        if (number, check) not in noise:
            counts["DIFFERENT"] += 1
            print(f"trial {number}: {trials[number].fit}: {check}")
            print(*first_differences(*texts, verbose), sep="\n")
    return counts


def run_suite(parser, trial_of, compare):
    """Read the command line, compare that many trials with R, and count the outcomes."""
    parser.add_argument("count", type=int)
    parser.add_argument("--first", type=int, default=0, help="the first trial's seed")
    parser.add_argument("--lines", type=int, default=2, help="lines to show of each difference")
    arguments = parser.parse_args()
    seeds = range(arguments.first, arguments.first + arguments.count)
    make, counts = trial_of(arguments), collections.Counter()
    with tempfile.TemporaryDirectory() as folder:
        for start in range(0, len(seeds), _BATCH):
            trials = {
                seed: make(np.random.default_rng(seed)) for seed in seeds[start : start + _BATCH]
            }
            counts += compare(trials, folder, arguments.lines)
    print(f"{arguments.count} models, {counts.total()} checks")
    for outcome, count in counts.most_common():
        print(f"{count:8} {outcome}")
    return bool(counts["DIFFERENT"])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", choices=SUITES)
    return run_suite(parser, lambda arguments: SUITES[arguments.suite], compare)


if __name__ == "__main__":
    sys.exit(main())
