"""Whether a table still has the rows that a fit was made from."""

import numpy as np
import pandas as pd

from lmfit_r.base.arrays import Array, any_in_row
from lmfit_r.language.scope import Memory, Scope
from lmfit_r.values.frames import AnyTable
from lmfit_r.values.matching import labels_agree
from lmfit_r.values.times import in_unit
from lmfit_r.values.vectors import Factor, Times, Value, array_of, codes_in_levels, number_cells


def _comparable(new: Value | None, old: Value) -> Array | None:
    """A new column in the old one's codes or unit. None if it is gone, or of another kind."""
    if isinstance(new, Factor) and new.cells and isinstance(old, np.ndarray):
        new = number_cells(new)
    if isinstance(new, Factor) and isinstance(old, Factor):
        codes = codes_in_levels(new, new.levels, old.levels)
        found = np.where((codes < 0) & (new.codes >= 0), -2, codes)  # A new level is not an NA.
    elif new is None or isinstance(new, Factor) or isinstance(old, Factor):
        return None
    elif isinstance(new, Times) and isinstance(old, Times):
        found = in_unit(new, old.unit).values
    else:
        found = array_of(new)
    return found if found.shape == array_of(old).shape else None


def _now_and_before(table: AnyTable, memory: Memory) -> list[tuple[Array | None, Array]]:
    """Each column that a fit read: as it is in `table`, and as it was."""
    scope = Scope(table, {})
    pairs = []
    for name in memory.from_data:
        old = memory.inputs[name]
        pairs.append((_comparable(scope.variable(name), old), array_of(old)))
    return pairs


def _differs(new: Array, old: Array) -> Array:
    """A mask of the rows in which two columns differ. NA equals NA."""
    unequal = new != old
    if unequal.any():  # Matching NaNs takes more passes, which complete data needn't pay for.
        unequal &= ~(np.isnan(new) & np.isnan(old))
    return any_in_row(unequal)


def still_holds(table: AnyTable, memory: Memory) -> bool:
    """Whether a table has the columns that a fit read from it, with the same values."""
    pairs = _now_and_before(table, memory)
    return all(new is not None and not _differs(new, old).any() for new, old in pairs)


def column_differs(table: AnyTable, other: AnyTable, name: str) -> bool:
    """Whether two tables both have a column of this name, with different values."""
    if name not in table.columns or name not in other.columns:
        return False
    old = Scope(other, {}).variable(name)
    if old is None:
        return True
    new = _comparable(Scope(table, {}).variable(name), old)
    return new is None or bool(_differs(new, array_of(old)).any())


def _hash_rows(columns: list[Array]) -> Array:
    rows = pd.DataFrame(np.column_stack(columns).astype(float))
    return pd.util.hash_pandas_object(rows, index=False).to_numpy()


def rows_in_place(table: AnyTable, memory: Memory, rows: pd.Index) -> bool:
    """Whether a table's rows are the fit's `rows` in their order, though cells may have changed.

    Labels can't tell, since `reset_index` renews them. So each row must also keep some value,
    and no changed row may be a copy of another of the old ones.
    """
    if len(table.index) != len(rows):
        return False
    columns = _now_and_before(table, memory)
    pairs = [(new, old) for new, old in columns if new is not None]
    if not pairs:
        return not columns and labels_agree(table.index, rows)
    differs = np.array([_differs(new, old) for new, old in pairs])
    changed = differs.any(axis=0)
    if not changed.any() and len(pairs) == len(columns):
        return True
    if differs.all(axis=0).any() or not labels_agree(table.index, rows):
        return False
    now = _hash_rows([new[changed] for new, _ in pairs])
    before = _hash_rows([old for _, old in pairs])
    return not np.isin(now, before[changed]).any()
