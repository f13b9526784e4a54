"""Power and sample size, for the t-test and for two proportions."""

from collections.abc import Callable
from math import isfinite
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from lmfit_r.base.arguments import choose
from lmfit_r.base.errors import DataError, LmfitError, warn
from lmfit_r.base.numbers import format_numbers
from lmfit_r.classical.arithmetic import ROOT_TOLERANCE, root
from lmfit_r.classical.inputs import single
from lmfit_r.core.inputs import like, numbers_of
from lmfit_r.listings.layout import Grid, Listing, Section
from lmfit_r.listings.vectors import Style
from lmfit_r.probability.noncentral import noncentral_t_tail
from lmfit_r.results.printable import Fields, Printed

_LEVELS = 1e-10, 1 - 1e-10
_EACH = "n is number in *each* group"
_DESIGNS = {
    "two.sample": ("Two-sample", _EACH),
    "one.sample": ("One-sample", None),
    "paired": ("Paired", "n is number of *pairs*, sd is std.dev. of *differences* within pairs"),
}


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
        self, method: str, quantities: dict[str, Any], alternative: str, note: str | None
    ) -> None:
        self.method, self.alternative, self.note = method, alternative, note
        self._quantities = {name.replace("_", "."): own for name, own in quantities.items()}
        for name, own in quantities.items():
            vars(self)[name] = like(None, own) if np.ndim(own) else float(own)
        vars(self)["_fields"] = (*quantities, "alternative", "note", "method")

    def _cells(self, style: Style) -> dict[str, str]:
        cells = {
            name: ", ".join(map(str.strip, format_numbers(np.ravel(own).tolist(), style.fewer(0))))
            for name, own in self._quantities.items()
        }
        return {**cells, "alternative": self.alternative}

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


def _quantities(given: dict[str, Any]) -> tuple[dict[str, Any], str]:
    """The numbers that were given, and the name of the one to find."""
    unknown = [name for name, value in given.items() if value is None]
    if len(unknown) != 1:
        names = ", ".join(f"`{name}`" for name in given)
        raise LmfitError(f"exactly one of {names} must be None: it is found from the others")
    known: dict[str, Any] = {}
    for name, value in given.items():
        if value is not None:
            values = numbers_of(value, name)
            most = 1 if name in ("sig_level", "power", "p1", "p2") else np.inf
            if not all(
                isfinite(v) and (name == "delta" or 0 <= v <= most) for v in values.tolist()
            ):
                allowed = "from 0 to 1" if most == 1 else "finite, and not negative"
                raise DataError(f"`{name}` must be {allowed}")
            known[name] = float(values[0]) if len(values) == 1 else values.copy()
    sizes = {len(own) for own in known.values() if not isinstance(own, float)}
    if len(sizes) > (unknown == ["power"]) or 0 in sizes:
        raise DataError("only the power can be found for several values at once, equally many each")
    return {name: known.get(name) for name in given}, unknown[0]


def _solved(
    gap: Callable[[float], float], name: str, ends: list[float], slope: int, tolerance: float
) -> float:
    """Where the power is as wanted. As in R the range grows, by doubling steps, until it is inside.

    `slope` is the sign of the power's change with the unknown, or 0 to grow the range both ways.
    """
    values, steps = [gap(end) for end in ends], [0.01 * max(1e-4, abs(end)) for end in ends]
    for _ in range(200):
        short = (
            [slope * values[0] > 0, slope * values[1] < 0]
            if slope
            else [values[0] * values[1] > 0] * 2
        )
        if not any(short):
            break
        for side, way in enumerate((-1, 1)):
            if short[side] and isfinite(value := gap(ends[side] + way * steps[side])):
                ends[side], values[side] = ends[side] + way * steps[side], value
                steps[side] *= 2
            elif short[side]:
                steps[side] /= 2
    if not values[0] * values[1] <= 0:
        raise DataError(f"no value of `{name}` gives this power")
    return root(gap, ends[0], ends[1], single(tolerance, "tol"), (values[0], values[1]))


@np.errstate(all="ignore")
def _complete(
    quantities: dict[str, Any],
    unknown: str,
    power_of: Callable[..., Any],
    search: Callable[[], tuple[float, float, int]],
    tolerance: float,
) -> None:
    """Fill in the unknown. `search` gives the range in which to look for it, and the slope."""
    design = {name: own for name, own in quantities.items() if name != "power"}
    if unknown == "power":
        several = any(map(np.ndim, design.values()))
        quantities["power"] = (np.vectorize(power_of) if several else power_of)(**design)
        return

    def gap(value: float) -> float:
        return float(power_of(**{**design, unknown: value})) - quantities["power"]

    low, high, slope = search()
    quantities[unknown] = _solved(gap, unknown, [low, high], slope, tolerance)
    if not 0 <= quantities["sig_level"] <= 1:
        warn("No significance level [0, 1] can be found to achieve the desired power")


def _sides(alternative: str) -> tuple[str, int]:
    written = alternative.replace("_", ".") if isinstance(alternative, str) else alternative
    name = choose("alternative", written, ("two.sided", "one.sided"))
    return name, 2 if name == "two.sided" else 1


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
    """The power of a t-test, or what is needed to reach it. The quantity left as None is found.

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
    (alternative, sides), samples = _sides(alternative), 2 if design == "two.sample" else 1
    given = {"n": n, "delta": delta, "sd": sd, "sig_level": sig_level, "power": power}
    own, unknown = _quantities(given)
    if sides == 2 and delta is not None:
        own["delta"] = abs(own["delta"])

    def power_of(n: float, delta: float, sd: float, sig_level: float) -> float:
        if n <= 1:
            return 0.0
        df, shift = (n - 1) * samples, np.sqrt(n / samples) * delta / sd
        critical = -special.stdtrit(df, sig_level / sides)
        wrong = noncentral_t_tail(critical, df, -shift) if strict and sides == 2 else 0
        return noncentral_t_tail(critical, df, shift) + wrong

    def search() -> tuple[float, float, int]:
        if unknown in ("n", "sig_level"):
            return (2.0, 1e7, 1) if unknown == "n" else (*_LEVELS, 0)
        scale, slope = (own["sd"], 1) if unknown == "delta" else (own["delta"], -1)
        return scale * 1e-7, scale * 1e7, slope

    _complete(own, unknown, power_of, search, tol)
    title, note = _DESIGNS[design]
    return PowerCalculation(f"{title} t test power calculation", own, alternative, note)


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
    """The power to tell two proportions apart, or what it needs. The quantity left None is found.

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
    alternative, sides = _sides(alternative)
    own, unknown = _quantities({"n": n, "p1": p1, "p2": p2, "sig_level": sig_level, "power": power})

    def power_of(n: float, p1: float, p2: float, sig_level: float) -> float:
        shift, spread = np.sqrt(n) * abs(p1 - p2), np.sqrt(p1 * (1 - p1) + p2 * (1 - p2))
        critical = -special.ndtri(sig_level / sides) * np.sqrt((p1 + p2) * (1 - (p1 + p2) / 2))
        wrong = special.ndtr((-shift - critical) / spread) if strict and sides == 2 else 0
        return special.ndtr((shift - critical) / spread) + wrong

    def search() -> tuple[float, float, int]:
        ranges = {"n": (1.0, 1e7, 1), "p1": (0.0, own["p2"], 0), "p2": (own["p1"], 1.0, 0)}
        return ranges.get(unknown, (*_LEVELS, 1))

    _complete(own, unknown, power_of, search, tol)
    if unknown == "p1" and not 0 <= own["p1"] <= own["p2"]:
        warn("No p1 in [0, p2] can be found to achieve the desired power")
    if unknown == "p2" and not own["p1"] <= own["p2"] <= 1:
        warn("No p2 in [p1, 1] can be found to achieve the desired power")
    method = "Two-sample comparison of proportions power calculation"
    return PowerCalculation(method, own, alternative, _EACH)
