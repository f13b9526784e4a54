"""The data sets in an R package's source folder or archive, read by the `rdata` package."""

import io
import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.errors import DataError, MissingExtra, suggestion
from lmfit_r.base.text import numerals
from lmfit_r.listings.vectors import column_numbers, row_numbers
from lmfit_r.results.arrays import RowArray
from lmfit_r.results.cross_tables import Cells, table_of
from lmfit_r.results.pandas_types import Table, Vector
from lmfit_r.values.matching import numbered

_SUFFIXES = (".rda", ".rdata")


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
    if len(columns) != len(attributes["names"]):
        raise DataError("two of its columns have the same name")
    frame = pd.DataFrame({str(name): _plain_column(column) for name, column in columns.items()})
    labels = attributes["row.names"]
    # R stores automatic row names as NA followed by their number.
    if np.ma.is_masked(labels) or list(map(str, labels)) == list(numerals(len(frame))):
        return frame.set_axis(numbered(len(frame)))
    return frame.set_axis(pd.Index(labels.tolist()))


def _factor(codes: Any, attributes: Mapping[str, Any]) -> pd.Categorical:
    kind = pd.CategoricalDtype(attributes["levels"].tolist(), "ordered" in attributes["class"])
    from_one = np.nan_to_num(_plain_column(codes)).astype(int)
    return pd.Categorical.from_codes(from_one - 1, dtype=kind)


def _dates(days: Any, attributes: Mapping[str, Any]) -> pd.DatetimeIndex:
    return pd.to_datetime(_plain_column(days), unit="D")


def _date_times(seconds: Any, attributes: Mapping[str, Any]) -> pd.DatetimeIndex:
    zone = str(attributes.get("tzone", [""])[0]) or "UTC"
    return pd.to_datetime(_plain_column(seconds), unit="s", utc=True).tz_convert(zone)


def _table(counts: Any, attributes: Mapping[str, Any]) -> Any:
    levels = attributes["dimnames"]
    names = list(map(str, levels)) if isinstance(levels, Mapping) else [""] * len(levels)
    if isinstance(levels, Mapping):
        levels = levels.values()
    return table_of(Cells(np.asarray(counts), names, [way.tolist() for way in levels]))


def _refusal(value: Any, attributes: Mapping[str, Any]) -> DataError:
    """An error to stand for the value. It is raised later, unless another in its file is wanted."""
    return DataError(
        f"it holds R's class `{attributes['class'][0]}`, which has no counterpart here"
    )


_CLASSES: dict[str | bytes, Any] = {
    "data.frame": _frame,
    "factor": _factor,
    "Date": _dates,
    "POSIXct": _date_times,
    "table": _table,
    **dict.fromkeys(("ts", "zoo", "dist", "Surv", "difftime", "POSIXlt", "yearmon"), _refusal),
}


def _plain_value(value: Any) -> Any:
    """What `rdata` made of a vector, a matrix or a list, in this package's types."""
    if isinstance(value, DataError):
        raise value
    if isinstance(value, pd.DataFrame | pd.Series | pd.Categorical | pd.DatetimeIndex):
        return value
    if isinstance(value, Mapping):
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


def _objects(contents: bytes) -> dict[str, Any]:
    """The objects in one R data file, by name."""
    try:
        import rdata
    except ImportError as error:
        raise MissingExtra("reading R's data files needs rdata: run `pip install rdata`") from error
    with warnings.catch_warnings():
        # It warns of each class that only adds to one in `_CLASSES`, such as nlme's groupedData.
        warnings.simplefilter("ignore", UserWarning)
        return rdata.read_rda(io.BytesIO(contents), constructor_dict=_CLASSES)


def _files_to_search(files: Mapping[str, bytes], name: str) -> Iterator[bytes]:
    """The file of that name; or else those whose names begin alike, as `state` for `state.x77`."""
    if name in files:
        yield files[name]
    else:
        yield from (contents for stem, contents in files.items() if name.startswith(stem))


def read_package_data(name: str, package: Path) -> Any:
    """One data set from a package's source folder or archive, or from a folder of `.rda` files."""
    files = _data_files(package)
    for contents in _files_to_search(files, name):
        try:
            objects = _objects(contents)
            if name in objects:
                return _plain_value(objects[name])
        except MissingExtra:
            raise
        except (ValueError, TypeError, NotImplementedError, EOFError, AssertionError) as error:
            raise DataError(f"the data set `{name}` can't be read: {error}") from error
    hint = suggestion(name, files)
    if (package / "data" / "Rdata.rdb").exists():
        hint = "; an installed package hides its data, so pass its source archive from CRAN"
    raise DataError(f"{package} has no `.rda` file with a data set `{name}`{hint}")
