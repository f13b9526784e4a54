"""`rbind` of data frames: R's rules for rows that are lists, for factors and for row names."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.errors import DataError, listed
from lmfit_r.results.unlabelled import keep_unlabelled
from lmfit_r.values.convert import as_series, is_factor, label_of
from lmfit_r.values.frames import column_types, copy_of_frame
from lmfit_r.values.matching import (
    are_row_numbers,
    is_numbered,
    is_unlabelled,
    just_counts,
    numbered_rows,
    unlabelled_rows,
)


def _row_as_frame(row: Any, columns: pd.Index) -> pd.DataFrame:
    """A list, a dict, a vector or a matrix as rows of a frame with these columns."""
    if isinstance(row, pd.DataFrame):
        return pd.DataFrame(row).set_axis(unlabelled_rows(len(row)))
    if getattr(row, "ndim", 1) == 2:
        if row.shape[1] != len(columns):
            raise DataError(f"the matrix has {row.shape[1]} columns, and the frame {len(columns)}")
        return pd.DataFrame(
            np.asarray(row), unlabelled_rows(len(row)), getattr(row, "columns", columns)
        )
    is_named = isinstance(row, pd.Series) and row.index.isin(columns).any()
    if isinstance(row, Mapping) or is_named:
        cells = dict(row)
    else:
        values = list(row) if pd.api.types.is_list_like(row) else [row] * len(columns)
        if len(values) != len(columns):
            raise DataError(f"the row has {len(values)} values for {len(columns)} columns")
        if len(values) > 1 and all(np.shape(value) == (len(columns),) for value in values):
            raise DataError(
                "these lists may be columns, as in R, or rows. For columns, name them in a dict; "
                "for rows, write `rbind(d, *rows)`"
            )
        cells = dict(zip(columns, values))
    series = {name: as_series([None] if cell is None else cell) for name, cell in cells.items()}
    arrays = {name: column.array for name, column in series.items() if column is not None}
    if len(arrays) < len(series) or len({len(array) for array in arrays.values()}) != 1:
        raise DataError("a new row needs one value for each column")
    frame = pd.DataFrame(arrays)
    return frame.set_axis(unlabelled_rows(len(frame)))


def _is_text(column: pd.Series) -> bool:
    return not is_factor(column) and pd.api.types.infer_dtype(column) == "string"


def _stack_factor(parts: Sequence[pd.Series], from_frames: Sequence[bool]) -> pd.Series:
    """A factor with the first part's levels, and then the others' new ones in their order.

    As in R, only a factor or a frame's text may bring new levels.
    """
    levels: dict[str, object] = {}
    for part, from_frame in zip(parts, from_frames):
        if is_factor(part) or (from_frame and _is_text(part)):
            values = part.cat.categories if is_factor(part) else part.dropna().unique()
            for value in values:
                levels.setdefault(label_of(value), value)
    code_of = {label: code for code, label in enumerate(levels)}
    codes = []
    for part in parts:
        places, values = pd.factorize(part)
        labels = [label_of(value) for value in values]
        unknown = [label for label in labels if label not in code_of]
        if unknown:
            raise DataError(
                f"the factor `{part.name}` has no level {listed(map(repr, unknown))}, which R "
                "would make missing. To add it, bind a `data_frame` in which it is a `factor`"
            )
        new_codes = [code_of[label] for label in labels]
        codes.append(np.array([*new_codes, -1])[places])  # A gap's place, -1, picks the last.
    ordered = all(part.cat.ordered for part in parts if is_factor(part))
    kind = pd.CategoricalDtype(list(levels.values()), ordered)
    return pd.Series(pd.Categorical.from_codes(np.concatenate(codes), dtype=kind))


def _stack_column(parts: Sequence[pd.Series], from_frames: Sequence[bool]) -> pd.Series:
    """One column of the result. As in R, the first part says whether it is a factor."""
    if is_factor(parts[0]):
        return _stack_factor(parts, from_frames)
    if any(is_factor(part) or _is_text(part) for part in parts):
        parts = [
            part if _is_text(part) else part.astype(object).map(label_of, na_action="ignore")
            for part in parts
        ]
    # A part with only missing values has no type of its own.
    typed = [part.set_axis(rows) for part, rows in _with_positions(parts) if part.notna().any()]
    if not typed:
        return pd.concat([part.astype(object) for part in parts], ignore_index=True)
    kinds = {part.dtype.kind for part in typed}
    if "b" in kinds and len(kinds) > 1:  # Among numbers, True and False are 1 and 0.
        typed = [part.astype(float) if part.dtype == bool else part for part in typed]
    return pd.concat(typed).reindex(range(sum(map(len, parts))))


def _with_positions(parts: Sequence[Any]) -> list[tuple[Any, range]]:
    """Each part with the positions that its rows take in the whole."""
    ends = np.cumsum([len(part) for part in parts]).tolist()
    return [(part, range(end - len(part), end)) for part, end in zip(parts, ends)]


def _made_unique(labels: Sequence[object]) -> list[str]:
    """Row names as R's `rbind` tells them apart: a second `5` is `51`."""
    names = [label_of(label) for label in labels]
    taken, seen, unique = set(names), set(), []
    repeats: dict[str, int] = {}
    for name in names:
        new_name = name
        while name in seen and new_name in taken:
            repeats[name] = repeats.get(name, 0) + 1
            new_name = f"{name}{repeats[name]}"
        seen.add(name)
        taken.add(new_name)
        unique.append(new_name)
    return unique


def _row_labels(indexes: Sequence[pd.Index]) -> pd.Index:
    """The labels of the stacked rows. Automatic ones are numbered on, and others are kept."""
    count = sum(map(len, indexes))
    labelled = [index for index in indexes if len(index) and not is_unlabelled(index)]
    if not labelled:
        return unlabelled_rows(count)
    if all(isinstance(index, pd.RangeIndex) or just_counts(index) for index in labelled):
        return numbered_rows(count)
    if not all(is_numbered(index) or index.inferred_type == "string" for index in labelled):
        # These are pandas' labels, which R's numbers for the new rows could be taken for.
        has_new_rows = sum(map(len, labelled)) < count
        return numbered_rows(count) if has_new_rows else labelled[0].append(labelled[1:])
    labels: list[object] = []
    has_met_labels = False
    for index, rows in _with_positions(indexes):
        # Once one frame has labels of its own, R numbers on no later frame.
        if is_unlabelled(index) or (are_row_numbers(index) and not has_met_labels):
            labels += [row + 1 for row in rows]
        elif len(index):
            labels += index.tolist()
            has_met_labels = True
    if all(isinstance(label, int) for label in labels) and len(set(labels)) == count:
        return pd.Index(labels, dtype=np.int32)
    return pd.Index(_made_unique(labels))


def _have_same_types(frames: Sequence[pd.DataFrame]) -> bool:
    """Whether frames have the same columns in the same order, with the same types and levels."""
    first = frames[0]
    types = column_types(first)
    if any(pd.api.types.is_object_dtype(dtype) for dtype in types):
        return False  # These may hold text in one part and numbers in another.
    return all(
        frame.columns.equals(first.columns) and column_types(frame) == types for frame in frames[1:]
    )


def _labels_under_name(name: str, labels: pd.Index) -> pd.Index:
    """The row names of a part that has a name: `a` for one row, and `a.1`, `a.2` for several."""
    if len(labels) == 1:
        return pd.Index([name])
    rows = range(1, len(labels) + 1) if is_unlabelled(labels) else labels
    return pd.Index([f"{name}.{label_of(row)}" for row in rows])


def stack_frames(parts: Sequence[tuple[str, Any]], are_frames: Sequence[bool]) -> pd.DataFrame:
    """Frames and single rows one under another. Rows take the name that they come with."""
    columns = next(part for (_, part), is_frame in zip(parts, are_frames) if is_frame).columns
    frames = []
    for (name, part), is_frame in zip(parts, are_frames):
        frame = part if is_frame else _row_as_frame(part, columns)
        if name and len(frame):
            frame = frame.set_axis(_labels_under_name(name, frame.index))
        has_same_names = frame.columns.equals(columns) or set(frame.columns) == set(columns)
        if not has_same_names or not frame.columns.is_unique:
            raise DataError(
                f"the parts must have the same columns, each once, but one has {listed(columns)} "
                f"and another {listed(frame.columns)}"
            )
        frames.append(frame)
    filled = [(frame, is_frame) for frame, is_frame in zip(frames, are_frames) if len(frame)]
    used, from_frames = zip(*filled) if filled else (frames, are_frames)
    labels = _row_labels([frame.index for frame in frames])
    if _have_same_types(used):  # Then pandas' rules are R's, and far quicker.
        joined = pd.DataFrame(pd.concat(used, ignore_index=True))
        if len(used) == 1:  # pandas 2 then gives the caller's own values.
            joined = copy_of_frame(joined)
        joined.index = labels
        return keep_unlabelled(joined)
    stacked = {
        name: _stack_column([pd.Series(frame[name]) for frame in used], from_frames).array
        for name in columns
    }
    return keep_unlabelled(pd.DataFrame(stacked, labels))
