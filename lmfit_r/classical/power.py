"""Power and sample size, for the t-test, two proportions and a one-way analysis of variance."""

from collections.abc import Callable
from math import inf, isfinite
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from lmfit_r.base.arguments import choose, single_number
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, LmfitError, warn
from lmfit_r.base.numbers import format_numbers
from lmfit_r.classical.arithmetic import ROOT_TOLERANCE, uniroot
from lmfit_r.core.inputs import labelled_like, numbers_of
from lmfit_r.describe.distributions.statistics import pf, qf
from lmfit_r.listings.layout import Grid, Listing, Section
from lmfit_r.listings.vectors import Style
from lmfit_r.probability.noncentral import noncentral_t_tail
from lmfit_r.results.printable import Fields, Printed

_LEAST_LEVEL = 1e-10  # R seeks a significance level no nearer than this to 0 and 1.
_PROBABILITIES = ("sig_level", "power", "p1", "p2")
_EACH_GROUP = "n is number in *each* group"
# The title and the note of each design of t-test.
_DESIGNS = {
    "two.sample": ("Two-sample", _EACH_GROUP),
    "one.sample": ("One-sample", None),
    "paired": ("Paired", "n is number of *pairs*, sd is std.dev. of *differences* within pairs"),
}


class _SearchRange(NamedTuple):
    """The range in which R first looks for an unknown, and the way that the power changes in it."""

    low: float
    high: float
    slope: int  # 1 if the power rises with the unknown, -1 if it falls, and 0 if R doesn't say.


class PowerCalculation(Printed, Fields):
    """R's `power.htest`: `n`, `power`, `sig_level` and the other quantities of a design."""

    # Each is a float, or a vector if one was given.
    n: Any
    delta: Any
    sd: Any
    p1: Any
    p2: Any
    sig_level: Any
    power: Any

    def __init__(
        self, method: str, quantities: dict[str, Any], alternative: str | None, note: str | None
    ) -> None:
        self.method = method
        self.alternative = alternative
        self.note = note
        self._quantities = {name.replace("_", "."): value for name, value in quantities.items()}
        for name, value in quantities.items():
            vars(self)[name] = labelled_like(None, value) if np.ndim(value) else float(value)
        sides = () if alternative is None else ("alternative",)
        vars(self)["_fields"] = (*quantities, *sides, "note", "method")

    def _cells(self, style: Style) -> dict[str, str]:
        """The text of each quantity, under R's name for it."""
        cells = {}
        for name, value in self._quantities.items():
            texts = format_numbers(np.ravel(value).tolist(), style.fewer(0))
            cells[name] = ", ".join(text.strip() for text in texts)
        return cells if self.alternative is None else {**cells, "alternative": self.alternative}

    def _listing(self, style: Style) -> Listing:
        lines = [f"{name:>15} = {text}" for name, text in self._cells(style).items()]
        note = ["", f"NOTE: {self.note}"] if self.note else []
        return [Section(["", f"     {self.method} ", "", *lines, *note, ""])]

    def _for_export(self, style: Style) -> Listing:
        cells = self._cells(style)
        grid = Grid(list(cells), ["Value"], [list(cells.values())])
        return [Section([self.method], grid, [f"NOTE: {self.note}"] if self.note else [])]

    def tidy(self, *_: Any, **__: Any) -> pd.DataFrame:
        """A row for each design, with broom's columns."""
        order = ("n", "delta", "sd", "sig.level", "power", "p1", "p2")
        names = [name for name in order if name in self._quantities]
        columns = np.broadcast_arrays(*(np.ravel(self._quantities[name]) for name in names))
        return pd.DataFrame(dict(zip(names, columns)))


def _read_quantity(name: str, given: Any) -> float | Array:
    """One quantity of a design as a number, or as an array if several values were given."""
    values = numbers_of(given, name)
    least = -inf if name == "delta" else 0
    most = 1 if name in _PROBABILITIES else inf
    if not all(isfinite(value) and least <= value <= most for value in values.tolist()):
        allowed = "from 0 to 1" if name in _PROBABILITIES else "finite, and not negative"
        raise DataError(f"`{name}` must be {allowed}")
    return float(values[0]) if len(values) == 1 else values.copy()


def _read_quantities(given: dict[str, Any]) -> tuple[dict[str, Any], str]:
    """The quantities as numbers, with None for the one that is to be found, and that one's name."""
    unknowns = [name for name, value in given.items() if value is None]
    if len(unknowns) != 1:
        names = ", ".join(f"`{name}`" for name in given)
        raise LmfitError(f"exactly one of {names} must be None: it is found from the others")
    (unknown,) = unknowns
    quantities = {
        name: None if name == unknown else _read_quantity(name, value)
        for name, value in given.items()
    }
    lengths = {len(value) for value in quantities.values() if isinstance(value, np.ndarray)}
    if lengths and (unknown != "power" or len(lengths) > 1 or 0 in lengths):
        raise DataError("only the power can be found for several values at once, equally many each")
    return quantities, unknown


def _solve(
    excess: Callable[[float], float], name: str, search: _SearchRange, tolerance: float
) -> float:
    """The value at which the power's `excess` over its target is zero.

    As in R, the range first grows by doubling steps until the zero is inside it. The last digits
    that R prints depend on where its ends then are.
    """
    ends = [search.low, search.high]
    values = [excess(end) for end in ends]
    steps = [-0.01 * max(1e-4, abs(search.low)), 0.01 * max(1e-4, abs(search.high))]
    for _ in range(200):
        if search.slope:
            falls_short = [search.slope * values[0] > 0, search.slope * values[1] < 0]
        else:
            same_sign = values[0] * values[1] > 0
            falls_short = [same_sign, same_sign]
        if not any(falls_short):
            break
        for side in (0, 1):
            if not falls_short[side]:
                continue
            value = excess(ends[side] + steps[side])
            if isfinite(value):
                ends[side] += steps[side]
                values[side] = value
                steps[side] *= 2
            else:  # The step has left the range in which the power is defined.
                steps[side] /= 2
    if not values[0] * values[1] <= 0:
        raise DataError(f"no value of `{name}` gives this power")
    return uniroot(
        excess, ends[0], ends[1], single_number(tolerance, "tol"), (values[0], values[1])
    )


@np.errstate(all="ignore")
def _find_power(quantities: dict[str, Any], power_of: Callable[..., float]) -> float | Array:
    """The power of a design, or of each design if a quantity has several values."""
    design = {name: value for name, value in quantities.items() if name != "power"}
    if any(map(np.ndim, design.values())):
        return np.vectorize(power_of)(**design)
    return power_of(**design)


@np.errstate(all="ignore")
def _find_unknown(
    quantities: dict[str, Any],
    unknown: str,
    power_of: Callable[..., float],
    search: _SearchRange,
    tolerance: float,
) -> float:
    """The value of the unknown quantity at which the design has the power that is wanted."""
    design = {name: value for name, value in quantities.items() if name != "power"}

    def excess(value: float) -> float:
        return float(power_of(**{**design, unknown: value})) - quantities["power"]

    found = _solve(excess, unknown, search, tolerance)
    if unknown == "sig_level" and not 0 <= found <= 1:
        warn("No significance level [0, 1] can be found to achieve the desired power")
    return found


def _read_alternative(alternative: str) -> tuple[str, int]:
    """R's name for the alternative, and its number of sides."""
    if isinstance(alternative, str):
        alternative = alternative.replace("_", ".")
    name = choose("alternative", alternative, ("two.sided", "one.sided"))
    return name, 2 if name == "two.sided" else 1


def _t_test_search(quantities: dict[str, Any], unknown: str) -> _SearchRange:
    if unknown == "n":
        return _SearchRange(2.0, 1e7, slope=1)
    if unknown == "delta":
        return _SearchRange(quantities["sd"] * 1e-7, quantities["sd"] * 1e7, slope=1)
    if unknown == "sd":
        return _SearchRange(quantities["delta"] * 1e-7, quantities["delta"] * 1e7, slope=-1)
    return _SearchRange(_LEAST_LEVEL, 1 - _LEAST_LEVEL, slope=0)


def _proportions_search(quantities: dict[str, Any], unknown: str) -> _SearchRange:
    if unknown == "n":
        return _SearchRange(1.0, 1e7, slope=1)
    if unknown == "p1":
        return _SearchRange(0.0, quantities["p2"], slope=0)
    if unknown == "p2":
        return _SearchRange(quantities["p1"], 1.0, slope=0)
    return _SearchRange(_LEAST_LEVEL, 1 - _LEAST_LEVEL, slope=1)


def _anova_search(quantities: dict[str, Any], unknown: str) -> _SearchRange:
    if unknown == "groups":
        return _SearchRange(2.0, 100.0, slope=1)
    if unknown == "n":
        return _SearchRange(2.0, 1e5, slope=1)
    if unknown == "between_var":
        return _SearchRange(quantities["within_var"] * 1e-7, quantities["within_var"] * 1e7, 1)
    if unknown == "within_var":
        return _SearchRange(quantities["between_var"] * 1e-7, quantities["between_var"] * 1e7, -1)
    return _SearchRange(_LEAST_LEVEL, 1 - _LEAST_LEVEL, slope=1)


def power_t_test(
    n: Any = None,
    delta: Any = None,
    sd: Any = 1,
    sig_level: Any = 0.05,
    power: Any = None,
    type: str = "two.sample",
    alternative: str = "two.sided",
    strict: bool = False,
    tol: float = ROOT_TOLERANCE,
) -> PowerCalculation:
    """The power of a t-test, or the sample size that it needs.

    Give all but one of `n`, `delta`, `sd`, `sig_level` and `power`, and the one that is None is
    found.

    Args:
        n: The number of observations in each group.
        delta: The true difference in means.
        sd: The standard deviation.
        sig_level: The significance level.
        power: The probability of rejecting the null hypothesis.
        type: "two.sample", "one.sample" or "paired".
        alternative: "two.sided" or "one.sided".
        strict: Count rejections in the wrong direction too.
        tol: The accuracy of the search.

    Returns:
        A `PowerCalculation`, with a field for each quantity.

    Example:
        >>> round(power_t_test(delta=1, power=0.9).n, 2)
        22.02
    """
    design = choose("type", type, _DESIGNS)
    samples = 2 if design == "two.sample" else 1
    alternative, sides = _read_alternative(alternative)
    given = {"n": n, "delta": delta, "sd": sd, "sig_level": sig_level, "power": power}
    quantities, unknown = _read_quantities(given)
    if sides == 2 and delta is not None:
        quantities["delta"] = abs(quantities["delta"])

    def power_of(n: float, delta: float, sd: float, sig_level: float) -> float:
        if n <= 1:
            return 0.0
        df = (n - 1) * samples
        noncentrality = np.sqrt(n / samples) * delta / sd
        critical = -special.stdtrit(df, sig_level / sides)
        rejections = noncentral_t_tail(critical, df, noncentrality)
        if strict and sides == 2:
            rejections += noncentral_t_tail(critical, df, -noncentrality)
        return rejections

    if unknown == "power":
        quantities["power"] = _find_power(quantities, power_of)
    else:
        search = _t_test_search(quantities, unknown)
        quantities[unknown] = _find_unknown(quantities, unknown, power_of, search, tol)
    title, note = _DESIGNS[design]
    return PowerCalculation(f"{title} t test power calculation", quantities, alternative, note)


def power_anova_test(
    groups: Any = None,
    n: Any = None,
    between_var: Any = None,
    within_var: Any = None,
    sig_level: Any = 0.05,
    power: Any = None,
) -> PowerCalculation:
    """The power of a balanced one-way analysis of variance. The quantity left as None is found.

    Args:
        groups: The number of groups.
        n: The number of observations in each group.
        between_var: The variance of the groups' true means.
        within_var: The variance within a group.
        sig_level: The significance level.
        power: The probability of rejecting the null hypothesis.

    Returns:
        A `PowerCalculation`, with a field for each quantity.

    Example:
        >>> round(power_anova_test(groups=3, n=10, between_var=1, within_var=3).power, 4)
        0.581
    """
    given = {"groups": groups, "n": n, "between_var": between_var, "within_var": within_var}
    quantities, unknown = _read_quantities(given | {"sig_level": sig_level, "power": power})
    for name in ("groups", "n"):
        if name != unknown and np.any(quantities[name] < 2):
            raise DataError(f"`{name}` must be at least 2")

    def power_of(
        groups: float, n: float, between_var: float, within_var: float, sig_level: float
    ) -> float:
        df = (groups - 1, (n - 1) * groups)
        noncentrality = (groups - 1) * n * between_var / within_var
        critical = qf(sig_level, *df, lower_tail=False)
        return float(pf(critical, *df, ncp=noncentrality, lower_tail=False))

    if unknown == "power":
        quantities["power"] = _find_power(quantities, power_of)
    else:
        search = _anova_search(quantities, unknown)
        quantities[unknown] = _find_unknown(quantities, unknown, power_of, search, ROOT_TOLERANCE)
    method = "Balanced one-way analysis of variance power calculation"
    return PowerCalculation(method, quantities, None, "n is number in each group")


def power_prop_test(
    n: Any = None,
    p1: Any = None,
    p2: Any = None,
    sig_level: Any = 0.05,
    power: Any = None,
    alternative: str = "two.sided",
    strict: bool = False,
    tol: float = ROOT_TOLERANCE,
) -> PowerCalculation:
    """The power of a test of two proportions, or the sample size that it needs.

    Give all but one of `n`, `p1`, `p2`, `sig_level` and `power`, and the one that is None is found.

    Args:
        n: The number of observations in each group.
        p1: The probability in one group.
        p2: The probability in the other.
        sig_level: The significance level.
        power: The probability of rejecting the null hypothesis.
        alternative: "two.sided" or "one.sided".
        strict: Count rejections in the wrong direction too.
        tol: The accuracy of the search.

    Returns:
        A `PowerCalculation`, with a field for each quantity.

    Example:
        >>> round(power_prop_test(p1=0.5, p2=0.75, power=0.9).n, 1)
        76.7
    """
    alternative, sides = _read_alternative(alternative)
    given = {"n": n, "p1": p1, "p2": p2, "sig_level": sig_level, "power": power}
    quantities, unknown = _read_quantities(given)

    def power_of(n: float, p1: float, p2: float, sig_level: float) -> float:
        # The difference of the two proportions, times the square root of n, is nearly normal.
        difference = np.sqrt(n) * abs(p1 - p2)
        true_sd = np.sqrt(p1 * (1 - p1) + p2 * (1 - p2))
        null_sd = np.sqrt((p1 + p2) * (1 - (p1 + p2) / 2))
        critical = -special.ndtri(sig_level / sides) * null_sd
        rejections = special.ndtr((difference - critical) / true_sd)
        if strict and sides == 2:
            rejections += special.ndtr((-difference - critical) / true_sd)
        return rejections

    if unknown == "power":
        quantities["power"] = _find_power(quantities, power_of)
    else:
        search = _proportions_search(quantities, unknown)
        quantities[unknown] = _find_unknown(quantities, unknown, power_of, search, tol)
    if unknown == "p1" and not 0 <= quantities["p1"] <= quantities["p2"]:
        warn("No p1 in [0, p2] can be found to achieve the desired power")
    if unknown == "p2" and not quantities["p1"] <= quantities["p2"] <= 1:
        warn("No p2 in [p1, 1] can be found to achieve the desired power")
    method = "Two-sample comparison of proportions power calculation"
    return PowerCalculation(method, quantities, alternative, _EACH_GROUP)
