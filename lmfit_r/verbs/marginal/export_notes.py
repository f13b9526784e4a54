"""The notes under a table of marginal means, reworded for the reader of a paper."""

import re
from collections.abc import Iterable

# Each of emmeans' notes, and what an export says in its place.
_REWORDINGS = {
    r"Results are averaged over the levels of: (.*)": r"Averaged over the levels of \1.",
    r"Degrees-of-freedom method: kenward-roger": "Degrees of freedom are Kenward and Roger's.",
    r"Degrees-of-freedom method: satterthwaite": "Degrees of freedom are Satterthwaite's.",
    r"Degrees-of-freedom method: inherited from (kenward-roger|satterthwaite) .*": (
        "Degrees of freedom are the fewest of those of the means involved."
    ),
    r"significance level used: alpha = (.*)": r"Groups are from tests at the \1 level.",
    r"NOTE: If two or more means share the same grouping symbol.*": (
        "Means that share a group were not shown to differ, nor to be the same."
    ),
    r"Note: contrasts are still on the (.*) scale\. Consider .*": r"Contrasts are on the \1 scale.",
}
_LEVEL = re.compile(r"Confidence level used: (.*)")
_ADJUSTMENT = re.compile(r"(P value|Conf-level) adjustment: (\w+) method (.*)")
_ADJUSTED = {"P value": "Tests", "Conf-level": "Intervals"}
_METHODS = {
    "tukey": "Tukey's method",
    "sidak": "Sidak's method",
    "scheffe": "Scheffé's method",
    "bonferroni": "Bonferroni's method",
    "holm": "Holm's method",
    "dunnettx": "an approximation to Dunnett's method",
    "mvt": "the multivariate t distribution",
}


def _as_sentence(note: str) -> str:
    note = " ".join(note.split())
    if level := _LEVEL.fullmatch(note):
        return f"Limits are of {100 * float(level[1]):g}% confidence intervals."
    if adjustment := _ADJUSTMENT.fullmatch(note):
        adjusted, method, family = adjustment.groups()
        method = _METHODS.get(method, f"the {method} method")
        return f"{_ADJUSTED[adjusted]} are adjusted by {method} {family}."
    for pattern, wording in _REWORDINGS.items():
        if found := re.fullmatch(pattern, note):
            return found.expand(wording)
    return note.removesuffix(".") + "."


def notes_for_export(notes: Iterable[str]) -> list[str]:
    """R's notes as sentences, each on one line."""
    return [_as_sentence(note) for note in notes]
