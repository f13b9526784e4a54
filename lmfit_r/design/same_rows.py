"""Whether a table still has the rows that a fit was made from."""

import numpy as np
import pandas as pd

from lmfit_r.base.arrays import Array, any_in_row
from lmfit_r.language.scope import Memory, Scope
from lmfit_r.values.convert import AnyTable
from lmfit_r.values.matching import labels_agree
from lmfit_r.values.times import in_unit
from lmfit_r.values.vectors import Factor, Times, Value, array_of, number_cells, relabelled


def _comparable(new: Value | None, old: Value) -> Array | None:
    """A new column in the old one's codes or unit. None if it is gone, or of another kind."""
    if isinstance(new, Factor) and new.cells and isinstance(old, np.ndarray):
        new = number_cells(new)
    if isinstance(new, Factor) and isinstance(old, Factor):
        codes = relabelled(new, new.levels, old.levels)
        found = np.where((codes < 0) & (new.codes >= 0), -2, codes)  # A new level is not an NA.
    elif new is None or isinstance(new, Factor) or isinstance(old, Factor):
        return None
    else:
        both_times = isinstance(new, Times) and isinstance(old, Times)
        found = array_of(in_unit(new, old.unit) if both_times else new)  # type: ignore[arg-type, union-attr]
    return found if found.shape == array_of(old).shape else None


def _columns(table: AnyTable, memory: Memory) -> list[tuple[Array | None, Array]]:
    """Each column that a fit read: as it is in `table`, and as it was."""
    scope = Scope(table, {})
    olds = {name: memory.inputs[name] for name in memory.from_data}
    return [(_comparable(scope.variable(name), old), array_of(old)) for name, old in olds.items()]


def _differs(new: Array, old: Array) -> Array:
    unequal = new != old
    # Matching NaNs takes several more passes, which complete data needn't pay for.
    return any_in_row(unequal & ~(np.isnan(new) & np.isnan(old)) if unequal.any() else unequal)


def still_holds(table: AnyTable, memory: Memory) -> bool:
    """Whether a table has the columns that a fit read from it, with the same values."""
    pairs = _columns(table, memory)
    return all(new is not None and not _differs(new, old).any() for new, old in pairs)


def column_differs(table: AnyTable, other: AnyTable, name: str) -> bool:
    """Whether two tables both have a column of this name, with different values."""
    if name not in table.columns or name not in other.columns:
        return False
    new, old = (Scope(own, {}).variable(name) for own in (table, other))
    found = None if old is None else _comparable(new, old)
    return found is None or old is None or bool(_differs(found, array_of(old)).any())


def _hashed(columns: list[Array]) -> Array:
    rows = pd.DataFrame(np.column_stack(columns).astype(float))
    return pd.util.hash_pandas_object(rows, index=False).to_numpy()


def rows_in_place(table: AnyTable, memory: Memory, rows: pd.Index) -> bool:
    """Whether a table's rows are the fit's `rows` in their order, though cells may have changed.

    Labels can't tell, since `reset_index` renews them. So each row must also keep some value,
    and no changed row may be a copy of another of the old ones.
    """
    if len(table.index) != len(rows):
        return False
    columns = _columns(table, memory)
    pairs = [(new, old) for new, old in columns if new is not None]
    if not pairs:
        return not columns and labels_agree(table.index, rows)
    differs = np.array([_differs(new, old) for new, old in pairs])
    changed = differs.any(axis=0)
    if not changed.any() and len(pairs) == len(columns):
        return True
    if differs.all(axis=0).any() or not labels_agree(table.index, rows):
        return False
    now, before = _hashed([new[changed] for new, _ in pairs]), _hashed([old for _, old in pairs])
    return not np.isin(now, before[changed]).any()
