"""R's data files, alone or in a package's source folder or archive, read by `rdata`."""

import os
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.errors import DataError, MissingExtra, listed, suggestion, warn
from lmfit_r.base.text import numerals
from lmfit_r.describe.repeated_names import is_repeat, mark_repeated_names, without_mark
from lmfit_r.listings.tibbles import TIBBLE
from lmfit_r.listings.vectors import column_numbers, row_numbers
from lmfit_r.results.cross_tables import Cells, table_of
from lmfit_r.results.pandas_types import Table, Vector
from lmfit_r.results.printed_arrays import RowArray
from lmfit_r.values.matching import TEXT_ROW_NAMES, numbered_rows

_SUFFIXES = (".rda", ".rdata")
_HAD_CONTRASTS = "_had_contrasts_in_r"


def had_contrasts(dtype: object) -> bool:
    """Whether this is the type of a factor with which R's file kept contrasts."""
    return hasattr(getattr(dtype, "categories", None), _HAD_CONTRASTS)


def _is_data_file(path: PurePosixPath | Path) -> bool:
    return path.suffix.lower() in _SUFFIXES


def _data_files(package: Path) -> dict[str, bytes]:
    """The contents of each R data file, by its name. An archive is never unpacked on the disk."""
    if package.is_dir():
        folder = package / "data" if (package / "DESCRIPTION").exists() else package
        return {path.stem: path.read_bytes() for path in folder.glob("*") if _is_data_file(path)}
    import tarfile

    if not tarfile.is_tarfile(package):
        raise DataError(f"{package} is neither a folder nor an R package's `.tar.gz` archive")
    files = {}
    with tarfile.open(package) as archive:
        for member in archive:
            path = PurePosixPath(member.name)
            if member.isfile() and path.parent.name == "data" and _is_data_file(path):
                files[path.stem] = archive.extractfile(member).read()  # type: ignore[union-attr]
    return files


def _plain_column(values: Any) -> Any:
    """A vector in the types that `read_csv` gives, where `rdata` has masks and numpy's text."""
    if isinstance(values, DataError):
        raise values
    if isinstance(values, pd.Categorical | pd.DatetimeIndex):
        return values
    if hasattr(values, "coords"):  # An xarray: R's vector had names.
        values = values.data
    if not isinstance(values, np.ndarray) or values.size != len(values):
        raise DataError("it has a column that is a list or a matrix, which a DataFrame can't hold")
    if values.dtype.kind == "c":
        raise DataError("it holds complex numbers")
    values = values.ravel()
    if values.dtype.kind in "UO":
        return pd.Series(values.tolist()).array
    gaps = np.ma.getmaskarray(values)
    if values.dtype.kind == "b":
        return pd.arrays.BooleanArray(np.asarray(values), gaps) if gaps.any() else np.array(values)
    if values.dtype.kind == "i" and not gaps.any():
        return np.array(values, dtype=np.int64)
    return np.where(gaps, np.nan, np.asarray(values, dtype=float))


def _frame(columns: Mapping[str, Any], attributes: Mapping[str, Any]) -> pd.DataFrame:
    if "grouped_df" in attributes["class"]:
        raise DataError("it is a tibble with groups; save it after `ungroup`")
    if any(map(is_repeat, columns)):
        raise DataError("two of its columns have the same name")
    frame = pd.DataFrame({str(name): _plain_column(column) for name, column in columns.items()})
    labels = attributes["row.names"]
    if "tbl_df" in attributes["class"]:
        frame.attrs[TIBBLE] = ()
    # R stores automatic row names as NA followed by their number.
    if np.ma.is_masked(labels) or list(map(str, labels)) == list(numerals(len(frame))):
        if labels.dtype.kind in "UO":
            frame.attrs[TEXT_ROW_NAMES] = True
        return frame.set_axis(numbered_rows(len(frame)))
    if labels.dtype.kind == "i":  # These are what is left of R's numbers, which count from 1.
        return frame.set_axis(pd.Index(np.asarray(labels), dtype=np.int32))
    return frame.set_axis(pd.Index(labels.tolist()))


def _factor(codes: Any, attributes: Mapping[str, Any]) -> pd.Categorical:
    kind = pd.CategoricalDtype(attributes["levels"].tolist(), "ordered" in attributes["class"])
    if "contrasts" in attributes:
        # pandas passes these very levels on to copies and subsets, as R passes on the contrasts.
        vars(kind.categories)[_HAD_CONTRASTS] = True
    from_one = np.nan_to_num(_plain_column(codes)).astype(int)
    return pd.Categorical.from_codes(from_one - 1, dtype=kind)


def _dates(days: Any, attributes: Mapping[str, Any]) -> pd.DatetimeIndex:
    return pd.to_datetime(_plain_column(days), unit="D")


def _date_times(seconds: Any, attributes: Mapping[str, Any]) -> pd.DatetimeIndex:
    zone = str(attributes.get("tzone", [""])[0]) or "UTC"
    return pd.to_datetime(_plain_column(seconds), unit="s", utc=True).tz_convert(zone)


def _table(counts: Any, attributes: Mapping[str, Any]) -> Any:
    levels = attributes["dimnames"]
    names = list(map(without_mark, levels)) if isinstance(levels, Mapping) else [""] * len(levels)
    if isinstance(levels, Mapping):
        levels = levels.values()
    labels = [["<NA>" if level is None else level for level in way.tolist()] for way in levels]
    return table_of(Cells(np.asarray(counts), names, labels))


_CLASSES: dict[str, Callable[[Any, Mapping[str, Any]], Any]] = {
    "data.frame": _frame,
    "factor": _factor,
    "Date": _dates,
    "POSIXct": _date_times,
    "table": _table,
}
# These classes add nothing to the values that they mark.
_MERE_MARKS = {"AsIs", "labelled", "integer", "numeric", "character", "matrix", "array", "list"}


def _construct(value: Any, attributes: Mapping[str, Any]) -> Any:
    """A value with a class, or an error to stand for it. That is raised only if it is wanted."""
    classes = attributes["class"].tolist()
    known = [name for name in classes if name in _CLASSES]
    if known:
        try:
            return _CLASSES[known[0]](value, attributes)
        except DataError as error:
            return error
    if set(classes) <= _MERE_MARKS:
        return value
    return DataError(f"it holds R's class `{classes[0]}`, which has no counterpart here")


class _EveryClass(dict[str | bytes, Any]):
    """Sends every class to `_construct`. `rdata` would take one that it lacks for a plain list."""

    def get(self, key: object, default: Any = None) -> Any:
        return _construct


def _warn_of_contrasts(value: Any) -> None:
    types = value.dtypes.items() if isinstance(value, pd.DataFrame) else []
    coded = [str(name) for name, dtype in types if had_contrasts(dtype)]
    if coded:
        warn(
            f"R keeps its own contrasts for {listed(coded)}, and pandas can't; "
            "for R's coefficients, give them to each model as `contrasts=`"
        )


def _plain_value(value: Any) -> Any:
    """What `rdata` made of a vector, a matrix or a list, in this package's types."""
    if isinstance(value, DataError):
        raise value
    if isinstance(value, pd.DataFrame | pd.Series | pd.Categorical | pd.DatetimeIndex):
        return value
    if isinstance(value, Mapping):
        if any(map(is_repeat, value)):
            raise DataError(
                "it is a list in which names repeat or are blank, which a dict can't hold; "
                "in R, give each element a name of its own"
            )
        return {str(name): _plain_value(part) for name, part in value.items()}
    if isinstance(value, list):
        return [_plain_value(part) for part in value]
    if getattr(value, "ndim", 0) not in (1, 2):
        raise DataError("it is not a frame, a table, a matrix, a vector or a list of those")
    labels = [None] * value.ndim
    if hasattr(value, "coords"):
        labels = [value[way].values.tolist() if way in value.coords else None for way in value.dims]
        value = value.data
    cells = np.asarray(_plain_column(value.ravel())).reshape(value.shape)
    if not any(labels):
        return RowArray.of(cells, None)
    if value.ndim == 1:
        return Vector(cells, labels[0])
    rows, columns = labels
    return Table(cells, rows or row_numbers(len(cells)), columns or column_numbers(cells.shape[1]))


@contextmanager
def _reading(what: str) -> Iterator[Any]:
    """A block that uses the `rdata` package, and in which any failure names what was being read."""
    try:
        import rdata
    except ImportError as error:
        raise MissingExtra("reading R's data files needs rdata: run `pip install rdata`") from error
    try:
        with warnings.catch_warnings():
            # It warns that a file in memory has no suffix, and of text with no stated encoding.
            warnings.simplefilter("ignore", UserWarning)
            yield rdata
    except (ValueError, TypeError, NotImplementedError, EOFError, AssertionError) as error:
        raise DataError(f"{what} can't be read: {error}") from error


def _converted(found: Any, what: str) -> Any:
    """An object that `rdata` has read, as the user gets it."""
    with _reading(what):
        value = _plain_value(found)
    _warn_of_contrasts(value)
    return value


def _read_file(contents: bytes, what: str) -> Any:
    """What an R data file holds, as `rdata` gives it."""
    with _reading(what) as rdata:
        parsed = rdata.parser.parse_data(contents)
        mark_repeated_names(parsed.object)
        return rdata.conversion.convert(parsed, constructor_dict=_EveryClass())


def _objects(contents: bytes, what: str) -> dict[str, Any]:
    """The objects in one R data file, by name, as `rdata` gives them."""
    objects = _read_file(contents, what)
    if not isinstance(objects, Mapping):
        raise DataError(f"{what} holds one object without a name; read it with `readRDS`")
    return dict(objects)


def object_names(file: str | os.PathLike[str]) -> list[str]:
    """The names of the objects in an `.RData` file, whether or not they can be loaded."""
    return list(_objects(Path(file).read_bytes(), str(file)))


def load(file: str | os.PathLike[str], name: str) -> Any:
    """One object from a file that R's `save` wrote. It needs the `rdata` package, but not R.

    Args:
        file: The path of an `.RData` or `.rda` file.
        name: The name of a frame, table, matrix, vector or list in it.

    Returns:
        Its value. A frame keeps its levels and row names.

    Example:
        >>> import rdata
        >>> rdata.write_rda("course.RData", {"marks": np.array([7.5, 9])})
        >>> load("course.RData", "marks")
        [1] 7.5 9.0
    """
    objects = _objects(Path(file).read_bytes(), str(file))
    if name not in objects:
        raise DataError(f"{file} has no `{name}`; it holds {listed(objects)}")
    return _converted(objects[name], f"`{name}`")


def readRDS(file: str | os.PathLike[str]) -> Any:
    """The object in a file that R's `saveRDS` wrote. It needs the `rdata` package, but not R.

    Args:
        file: The path of an `.rds` file that holds a frame, table, matrix, vector or list.

    Returns:
        Its value. A frame keeps its levels and row names.

    Example:
        >>> import rdata
        >>> rdata.write_rds("marks.rds", np.array([7.5, 9]))
        >>> readRDS("marks.rds")
        [1] 7.5 9.0
    """
    found = _read_file(Path(file).read_bytes(), str(file))
    return _converted(found, str(file))


def _files_to_search(files: Mapping[str, bytes], name: str) -> Iterator[bytes]:
    """The file of that name; or else those whose names begin alike, as `state` for `state.x77`."""
    if name in files:
        yield files[name]
    else:
        yield from (contents for stem, contents in files.items() if name.startswith(stem))


def read_package_data(name: str, package: Path) -> Any:
    """One data set from a package's source folder or archive, or from a folder of `.rda` files."""
    files = _data_files(package)
    what = f"the data set `{name}`"
    for contents in _files_to_search(files, name):
        objects = _objects(contents, what)
        if name in objects:
            return _converted(objects[name], what)
    hint = suggestion(name, files)
    if (package / "data" / "Rdata.rdb").exists():
        hint = "; an installed package hides its data, so pass its source archive from CRAN"
    raise DataError(f"{package} has no `.rda` file with a data set `{name}`{hint}")
