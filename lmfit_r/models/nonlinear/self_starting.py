"""Self-starting curves, such as `SSlogis`, which find their own starting values.

Each curve is linear in some of its parameters. So we try a grid of the others, solve for the linear
ones at every point, and start from the point that fits best.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import ModelError, listed
from lmfit_r.language.derivatives import DifferentiableExpression
from lmfit_r.language.parse import error_at, parse
from lmfit_r.language.scope import Memory, Scope
from lmfit_r.language.tree import Node

_MOST_ROWS = 300  # A start needs no more rows than these.

# The grids are in units of the input's range, so that its own units don't matter.
_HALF_RATES = np.geomspace(0.001, 10, 21)
_DECAY_RATES = np.geomspace(0.05, 100, 18)
_MIDPOINTS, _SCALES = (
    grid.ravel() for grid in np.meshgrid(np.linspace(-0.25, 1.25, 9), [0.03, 0.08, 0.2, 0.5])
)


def _half_rate_grid(low: float, high: float) -> dict[str, Array]:
    return {"K": _HALF_RATES * max(abs(low), abs(high))}


def _decay_grid(low: float, high: float) -> dict[str, Array]:
    return {"lrc": np.log(_DECAY_RATES / (high - low))}


def _crossed(**values: Array) -> dict[str, Array]:
    """Every combination of some parameters' values."""
    return {name: grid.ravel() for name, grid in zip(values, np.meshgrid(*values.values()))}


def _offset_decay_grid(low: float, high: float) -> dict[str, Array]:
    zeros = low + np.linspace(-1, 0.5, 13) * (high - low)
    return _crossed(lrc=_decay_grid(low, high)["lrc"], c0=zeros)


def _two_decays_grid(low: float, high: float) -> dict[str, Array]:
    """Pairs of rates. As in R, the faster comes first."""
    rates = _decay_grid(low, high)["lrc"]
    faster, slower = np.tril_indices(len(rates), -1)
    return {"lrc1": rates[faster], "lrc2": rates[slower]}


def _weibull_grid(low: float, high: float) -> dict[str, Array]:
    grid = _crossed(scale=np.geomspace(0.05, 3, 12) * high, power=np.geomspace(0.3, 8, 10))
    return {"lrc": -grid["power"] * np.log(grid["scale"]), "pwr": grid["power"]}


def _rising_grid(low: float, high: float) -> dict[str, Array]:
    return {"xmid": low + _MIDPOINTS * (high - low), "scal": _SCALES * (high - low)}


def _rising_or_falling_grid(low: float, high: float) -> dict[str, Array]:
    rising = _rising_grid(low, high)
    return {"xmid": np.tile(rising["xmid"], 2), "scal": np.append(rising["scal"], -rising["scal"])}


def _gompertz_grid(low: float, high: float) -> dict[str, Array]:
    grid = _rising_or_falling_grid(low, high)
    return {"b2": np.exp(grid["xmid"] / grid["scal"]), "b3": np.exp(-1 / grid["scal"])}


@dataclass(frozen=True)
class SelfStartingCurve:
    """A curve in R's words, and a grid of its nonlinear parameters for the input's range."""

    parameters: tuple[str, ...]
    expression: str
    grid: Callable[[float, float], dict[str, Array]]


CURVES = {
    "SSmicmen": SelfStartingCurve(("Vm", "K"), "Vm * input / (K + input)", _half_rate_grid),
    "SSasymp": SelfStartingCurve(
        ("Asym", "R0", "lrc"), "Asym + (R0 - Asym) * exp(-exp(lrc) * input)", _decay_grid
    ),
    "SSasympOrig": SelfStartingCurve(
        ("Asym", "lrc"), "Asym * (1 - exp(-exp(lrc) * input))", _decay_grid
    ),
    "SSasympOff": SelfStartingCurve(
        ("Asym", "lrc", "c0"), "Asym * (1 - exp(-exp(lrc) * (input - c0)))", _offset_decay_grid
    ),
    "SSbiexp": SelfStartingCurve(
        ("A1", "lrc1", "A2", "lrc2"),
        "A1 * exp(-exp(lrc1) * input) + A2 * exp(-exp(lrc2) * input)",
        _two_decays_grid,
    ),
    "SSweibull": SelfStartingCurve(
        ("Asym", "Drop", "lrc", "pwr"), "Asym - Drop * exp(-exp(lrc) * input^pwr)", _weibull_grid
    ),
    "SSlogis": SelfStartingCurve(
        ("Asym", "xmid", "scal"), "Asym * plogis((input - xmid) / scal)", _rising_or_falling_grid
    ),
    # Swapping A and B would change only the sign of `scal`, which R keeps positive.
    "SSfpl": SelfStartingCurve(
        ("A", "B", "xmid", "scal"), "A + (B - A) * plogis((input - xmid) / scal)", _rising_grid
    ),
    "SSgompertz": SelfStartingCurve(
        ("Asym", "b2", "b3"), "Asym * exp(-b2 * b3^input)", _gompertz_grid
    ),
}


def curve_arguments(call: Node) -> dict[str, Node]:
    """The arguments of a self-starting curve, under R's names for them and in R's order."""
    names = ("input", *CURVES[call.function].parameters)
    given = {tag: argument for tag, argument in zip(call.tags, call.args) if tag}
    unnamed = [argument for tag, argument in zip(call.tags, call.args) if not tag]
    given.update(zip([name for name in names if name not in given], unnamed))
    if len(call.args) != len(names) or set(given) != set(names):
        raise error_at(call, f"`{call.function}` takes {listed(names)}")
    return {name: given[name] for name in names}


def _substitute(node: Node, arguments: dict[str, Node]) -> Node:
    if node.kind == "name":
        return arguments[node.value]
    return node.mapped(lambda argument: _substitute(argument, arguments))


def write_out_curves(node: Node) -> Node:
    """An expression with each self-starting curve replaced by its arithmetic."""
    if not any(part.function in CURVES for part in node.walk()):
        return node
    node = node.mapped(write_out_curves)
    if node.function not in CURVES:
        return node
    return _substitute(parse(CURVES[node.function].expression), curve_arguments(node))


@np.errstate(all="ignore")
def starting_values(name: str, x: Array, y: Array) -> list[float]:
    """The start of the self-starting curve of this name, in the order of its parameters."""
    curve = CURVES[name]
    if len(x) > _MOST_ROWS:
        # Not every so-many rows: in a designed experiment those may share one value of `x`.
        sample = np.random.default_rng(0).integers(len(x), size=_MOST_ROWS)
        x, y = x[sample], y[sample]
    finite = np.isfinite(x)  # The log of a dose of zero is a point on the asymptote.
    if len(np.unique(x[finite])) < len(curve.parameters):
        raise ModelError(
            f"`{name}` has {len(curve.parameters)} parameters, and needs at least as many "
            "different values of its input"
        )
    x, y = x[finite], y[finite]
    grid = curve.grid(x.min(), x.max())
    columns = _linear_columns(curve, grid, x)
    linear, best = _best_linear_fit(np.stack(list(columns.values()), axis=1), y)
    start = dict(zip(columns, linear)) | {key: values[best] for key, values in grid.items()}
    return [float(start[parameter]) for parameter in curve.parameters]


def _linear_columns(curve: SelfStartingCurve, grid: dict[str, Array], x: Array) -> dict[str, Array]:
    """What each linear parameter multiplies, with a row for each point of the grid."""
    positions = {name: range(at, at + 1) for at, name in enumerate(curve.parameters)}
    scope = Scope(None, {}, memory=Memory({"input": x}))
    expression = DifferentiableExpression(parse(curve.expression), positions, scope, len(x))
    point = [grid[name][:, None] if name in grid else 0.0 for name in curve.parameters]
    slopes = expression.compiled(point, slice(None))[1]
    linear = {name: slopes[at] for at, name in enumerate(curve.parameters) if name not in grid}
    # A parameter that is simply added has a slope of 1, which must be spread over the grid.
    return dict(zip(linear, np.broadcast_arrays(*linear.values())))


def _best_linear_fit(columns: Array, y: Array) -> tuple[Array, int]:
    """The coefficients and the number of the best of a stack of regressions."""
    columns = np.where(np.isfinite(columns), columns, 0.0)
    products = columns @ columns.transpose(0, 2, 1)
    # Far from the data a curve is flat, and its columns coincide. A tiny ridge keeps it solvable.
    size = products.trace(axis1=1, axis2=2)[:, None, None]
    products += (1e-12 * size + 1e-300) * np.eye(columns.shape[1])
    moments = columns @ y
    coefficients = np.linalg.solve(products, moments[:, :, None])[:, :, 0]
    explained = (coefficients * moments).sum(axis=1)
    best = int(np.where(np.isfinite(explained), explained, -np.inf).argmax())
    return coefficients[best], best
