"""Differences from R that are not faults. docs/differences.md gives the reasons."""

import re

import numpy as np

_NUMBER = re.compile(r"(?<![\w.])-?\d+\.?\d*(?:e[-+]\d+)?(?![\w.])")


def _numbers(text):
    return np.array([float(number) for number in _NUMBER.findall(text)])


def _words(text):
    return set(_NUMBER.sub(" ", text).split())


def only_zeros_differ(expected, found):
    """A zero that comes out as 1e-17 also changes its column's notation, and where tables wrap."""
    theirs, ours = _numbers(expected), _numbers(found)
    both = np.abs(np.r_[theirs, ours])
    floor = 1e-12 * both.max(initial=1)
    small = [sorted(values[np.abs(values) < floor]) for values in (theirs, ours)]
    if small[0] == small[1] or _words(expected) != _words(found):
        return False
    if len(theirs) == len(ours) and np.allclose(theirs, ours, rtol=1e-7, atol=floor):
        return True
    # Scientific notation shows as few as three digits.
    theirs, ours = (values[np.abs(values) > floor] for values in (theirs, ours))
    near = np.isclose(theirs[:, None], ours, rtol=6e-3, atol=floor)
    notation = expected.count("e-") != found.count("e-") or expected.count("e-") > 2
    return notation and near.any(axis=0).all() and near.any(axis=1).all()


def _nearly(expected, found, tolerance):
    theirs, ours = _numbers(expected), _numbers(found)
    return len(theirs) == len(ours) and np.allclose(theirs, ours, rtol=0, atol=tolerance)


def known_difference(trial, check, expected, found):
    """Which documented difference this is, if any."""
    refused = expected.startswith("Error:")
    aliased = lambda: "aliased" in expected or "I(2 * u)" in trial.fit  # noqa: E731
    incomplete = trial.data.isna().any(axis=None)
    if "influence_measures" in check and "東" in found:
        return "abbreviations of wide characters"
    if "every weight is zero" in found:
        return "all weights are zero"
    if "TukeyHSD" in check and _nearly(expected, found, 2.1e-6):
        return "the last digit of Tukey's limits"
    if "boxcox" in check and "weights" in trial.fit:
        return "boxcox uses the weights"
    if "dwtest" in check and len(trial.data) > 60 and expected[:60] == found[:60] and not aliased():
        return "dwtest's exact p-value past 60 rows"
    if "dwtest" in check and aliased():
        return "dwtest of an aliased fit"
    if "Rao" in check and "drop1" in check and " - 1" in trial.fit:
        return "Rao's test without an intercept"
    if check.startswith("cols") and "cbind" in trial.fit and "formula" not in check:
        return "a matrix variable takes several columns" if "matrix" not in check else None
    if refused and (aliased() or "non-conformable" in expected) and "Anova" in check:
        return "Wald tests of an aliased fit"
    if "na.exclude" in trial.fit and incomplete:
        if refused or "<NA>" in expected or 'type="partial"' in check or "prediction" in check:
            return "na.exclude works everywhere"
    elif "step(" in check and "number of rows in use has changed" in expected:
        return "step keeps the fit's rows"
    if re.search(r"add1|step\(.*~", check) and re.search(r" [:/] ", trial.fit):
        return "add1 keeps the model's coding"
    return None
