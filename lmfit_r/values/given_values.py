"""The arguments of a public function, as the values that its twin in formulas takes."""

from collections.abc import Mapping

from lmfit_r.base.errors import DataError, listed
from lmfit_r.values.convert import to_value
from lmfit_r.values.matching import match_rows
from lmfit_r.values.vectors import Times, Value


def given_value(thing: object, name: str) -> Value:
    """One argument, which must be data."""
    value = to_value(thing, name)
    if value is None:
        raise DataError(f"`{name}` must be a number or numbers, not {type(thing).__name__}")
    return value


def given_values(
    arguments: Mapping[str, object], optional: tuple[str, ...] = ()
) -> dict[str, Value]:
    """Several arguments as values whose rows pair up. Optional ones that are None are left out."""
    match_rows(arguments)
    values = {
        name: given_value(thing, name)
        for name, thing in arguments.items()
        if thing is not None or name not in optional
    }
    units = {name: value.unit for name, value in values.items() if isinstance(value, Times)}
    if len(set(units.values())) > 1:
        raise DataError(
            f"{listed(f'`{name}`' for name in units)} are times in different units. Give plain "
            "numbers in one unit, such as `(t - start) / pd.Timedelta(hours=1)`"
        )
    return values
