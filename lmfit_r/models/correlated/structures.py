"""What a user asks of the errors: `corAR1`, `corCompSymm` and the variance functions.

A structure holds only its formula and its starting values. It meets the data in `gls`.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import isfinite
from numbers import Real
from typing import Any

from lmfit_r.base.errors import ArgumentError, FormulaError
from lmfit_r.core.echo import WrittenCall, literal_words
from lmfit_r.language.deparse import deparse
from lmfit_r.language.parse import parse_formula
from lmfit_r.language.tree import DOT, Node, call
from lmfit_r.values.convert import label_of

_ONE = Node("number", 1.0)
_FITTED = call("fitted", [("", DOT)])


@dataclass(frozen=True)
class StructureFormula:
    """A formula `~ covariate | groups`, in which the covariate may be 1 and the groups left out."""

    written: Node
    covariate: Node | None
    groups: tuple[Node, ...]

    @classmethod
    def read(cls, form: str) -> "StructureFormula":
        """The parts of a formula's text."""
        if not isinstance(form, str):
            raise ArgumentError('`form` is a formula in a string, such as "~ time | subject"')
        written = parse_formula(form)
        if written.kind != "unary":
            raise FormulaError(f'`form` has nothing left of `~`, as in "~ time | subject": {form}')
        covariate = written.args[0]
        groups: tuple[Node, ...] = ()
        if covariate.kind == "chain" and covariate.tags == ("|",):
            covariate, grouping = covariate.args
            is_crossed = grouping.kind == "chain" and set(grouping.tags) <= {"*", "/", ":"}
            groups = grouping.args if is_crossed else (grouping,)
        for part in (covariate, *groups):
            if part.kind == "chain" and part.tags[0] in ("+", "|") and DOT not in part.walk():
                raise FormulaError(
                    f"`form` takes one covariate, and groups such as `a/b` or `a*b`, not "
                    f"`{deparse(part)}`; write a sum inside `I()`"
                )
            if part != _FITTED and DOT in part.walk():
                raise FormulaError("the only use of `.` that `form` allows is `fitted(.)`")
        return cls(written, None if covariate == _ONE else covariate, groups)

    @property
    def uses_fitted_values(self) -> bool:
        """Whether the covariate is `fitted(.)`."""
        return self.covariate == _FITTED

    @property
    def variables(self) -> dict[str, Node]:
        """What the model frame must hold for it, by label."""
        nodes = list(self.groups)
        if self.covariate is not None and not self.uses_fitted_values:
            nodes.append(self.covariate)
        return {deparse(node): node for node in nodes}


def _call_words(function: str, form: StructureFormula, value: object, fixed: object) -> Node:
    """A structure's call in R's spelling, without the arguments that have their defaults."""
    arguments = [
        ("value", literal_words(value) if value else None),
        ("form", form.written),
        ("fixed", None if fixed is None else literal_words(fixed)),
    ]
    return call(function, [(name, node) for name, node in arguments if node is not None])


@dataclass(frozen=True, repr=False)
class CorrelationStructure(WrittenCall):
    """How the errors of a group are correlated."""

    function: str
    form: StructureFormula
    value: float
    fixed: bool

    def __post_init__(self) -> None:
        if isinstance(self.value, str):
            raise ArgumentError(f'name the formula: `{self.function}(form="{self.value}")`')
        if not (isinstance(self.value, Real) and -1 < self.value < 1):
            raise ArgumentError(f"the `value` of `{self.function}` must be between -1 and 1")
        if self.form.uses_fitted_values:
            raise FormulaError("`fitted(.)` is a covariate for `varPower` only")

    @property
    def words(self) -> Node:
        return _call_words(self.function, self.form, self.value, self.fixed or None)


@dataclass(frozen=True, repr=False)
class VarianceStructure(WrittenCall):
    """How the errors' variance changes. A parameter is one number, or one for each stratum."""

    function: str
    form: StructureFormula
    value: float | dict[str, float] = field(default_factory=dict)
    fixed: float | dict[str, float] | None = None

    @property
    def words(self) -> Node:
        if self.function == "varFixed":
            return call(self.function, [("", self.form.written)])
        return _call_words(self.function, self.form, self.value, self.fixed)


def _parameters(given: object, function: str) -> float | dict[str, float]:
    """A variance function's `value` or `fixed`, with any strata named as their levels are."""
    if given is None:
        return {}
    if isinstance(given, str):
        raise ArgumentError(f'name the formula: `{function}(form="{given}")`')
    numbers: list[Any] = list(given.values()) if isinstance(given, Mapping) else [given]
    if not all(isinstance(number, Real) and isfinite(number) for number in numbers):
        raise ArgumentError(f"`value` and `fixed` of `{function}` must be finite numbers")
    if isinstance(given, Mapping):
        return {label_of(stratum): float(number) for stratum, number in given.items()}
    return float(numbers[0])


def corAR1(value: float = 0, form: str = "~1", fixed: bool = False) -> CorrelationStructure:
    """For `gls`: errors that are `k` steps apart in time have the correlation `Phi^k`.

    Args:
        value: The value of Phi at which the search starts.
        form: "~ time", "~ time | group" or "~ 1 | group". Times are whole numbers or dates, and
            may have gaps. With 1, the order of the rows is the order in time.
        fixed: Whether Phi stays at `value`.

    Returns:
        A structure for the argument `correlation`.

    Example:
        >>> corAR1(form="~ Year")
        corAR1(form = ~Year)
    """
    return CorrelationStructure("corAR1", StructureFormula.read(form), value, fixed)


def corCompSymm(value: float = 0, form: str = "~1", fixed: bool = False) -> CorrelationStructure:
    """For `gls`: any two errors of one group have the same correlation, Rho.

    Args:
        value: The value of Rho at which the search starts.
        form: "~ 1 | group".
        fixed: Whether Rho stays at `value`.

    Returns:
        A structure for the argument `correlation`.

    Example:
        >>> corCompSymm(form="~ 1 | Subject")
        corCompSymm(form = ~1 | Subject)
    """
    return CorrelationStructure("corCompSymm", StructureFormula.read(form), value, fixed)


def varIdent(
    value: Mapping[str, float] | None = None,
    form: str = "~1",
    fixed: Mapping[str, float] | None = None,
) -> VarianceStructure:
    """For `gls`: each stratum has its own standard deviation, as a multiple of the first's.

    Args:
        value: The multiples at which the search starts, by stratum.
        form: "~ 1 | group", or "~ 1 | a * b" for each combination.
        fixed: Multiples that are known, by stratum.

    Returns:
        A structure for the argument `weights`.

    Example:
        >>> varIdent(form="~ 1 | tension")
        varIdent(form = ~1 | tension)
    """
    starts = _parameters(value, "varIdent")
    known = _parameters(fixed, "varIdent")
    for multiples in (starts, known):
        if not isinstance(multiples, dict) or min(multiples.values(), default=1) <= 0:
            raise ArgumentError('`varIdent` takes positive multiples by stratum, such as {"b": 2}')
    formula = StructureFormula.read(form)
    if formula.covariate is not None and not formula.groups:
        raise FormulaError(f'write the strata after a bar: "~ 1 | {deparse(formula.covariate)}"')
    return VarianceStructure("varIdent", formula, starts, known or None)


def varPower(
    value: float | Mapping[str, float] | None = None,
    form: str = "~fitted(.)",
    fixed: float | Mapping[str, float] | None = None,
) -> VarianceStructure:
    """For `gls`: the standard deviation is proportional to a power of a covariate's size.

    Args:
        value: The power at which the search starts, or the powers by stratum.
        form: "~ x", or "~ x | group" for a power in each stratum. The default is the fitted values.
        fixed: A power that is known, or such powers by stratum.

    Returns:
        A structure for the argument `weights`.

    Example:
        >>> varPower(form="~ speed")
        varPower(form = ~speed)
    """
    formula = StructureFormula.read(form)
    if formula.covariate is None:
        raise FormulaError('`varPower` needs a covariate, as in "~ x" or "~ fitted(.) | group"')
    known = None if fixed is None else _parameters(fixed, "varPower")
    return VarianceStructure("varPower", formula, _parameters(value, "varPower"), known)


def varFixed(value: str) -> VarianceStructure:
    """For `gls`: the variance is proportional to a covariate.

    Args:
        value: "~ v". The weights `w` of `lm` are "~ I(1/w)" here.

    Returns:
        A structure for the argument `weights`.

    Example:
        >>> varFixed("~ speed")
        varFixed(~speed)
    """
    formula = StructureFormula.read(value)
    if formula.covariate is None or formula.groups:
        raise FormulaError('a fixed variance takes one covariate and no groups, as in "~ v"')
    return VarianceStructure("varFixed", formula, fixed=0.5)


def variance_structure(weights: object) -> VarianceStructure | None:
    """The argument `weights` of `gls`. As in R, "~ x" makes the variance proportional to `x`."""
    if weights is None or isinstance(weights, VarianceStructure):
        return weights
    if isinstance(weights, str) and weights.lstrip().startswith("~"):
        return varFixed(weights)
    raise ArgumentError(
        'the `weights` of `gls` are `varIdent(...)`, `varPower(...)`, or "~ v" for a variance '
        'proportional to `v`. The weights `w` of `lm` are "~ I(1/w)" here'
    )


def correlation_structure(correlation: object) -> CorrelationStructure | None:
    """The argument `correlation` of `gls`."""
    if correlation is None or isinstance(correlation, CorrelationStructure):
        return correlation
    raise ArgumentError(
        "`correlation` must be `corAR1(...)` or `corCompSymm(...)`; nlme's other structures, such "
        "as `corARMA` and `corSymm`, are not available"
    )
