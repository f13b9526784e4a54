"""The bundled data sets."""

import json
import os
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

from lmfit_r.base.errors import DataError, suggestion
from lmfit_r.describe.package_data import read_package_data
from lmfit_r.values.matching import TEXT_ROW_NAMES, numbered_rows

BUNDLED_PACKAGES = ("datasets", "MASS", "lme4")
_NO_SALT = (
    "the salt data are saltBP.txt from Babak Shahbaba's Biostatistics with R, which has no stated "
    'licence and so is not bundled. data("salt_synthetic") has 25 invented rows that give the same '
    "listings; docs/data.md shows how to load the book's file"
)


def _folder() -> Path:
    package = Path(__file__).parent.parent
    # An editable install leaves the files where they are in the checkout.
    return package / "_data" if (package / "_data").is_dir() else package.parent / "datasets"


@cache
def _catalogue() -> dict[str, Any]:
    return json.loads((_folder() / "index.json").read_text(encoding="utf-8"))


def _from_other_package(name: str | None, package: Path) -> Any:
    if not package.exists():
        raise DataError(
            f"the data of package {str(package)!r} are not bundled, and there is no such folder or "
            "file. Download its source archive from CRAN, and pass the path as `package`"
        )
    if not isinstance(name, str):
        raise DataError("give the name of the data set to read from the package")
    return read_package_data(name, package)


def data(name: str | None = None, package: str | os.PathLike[str] | None = None) -> pd.DataFrame:
    """One of R's data sets, with its row labels and factor levels. With no name, a list of them.

    Args:
        name: The data set's name in R.
        package: `"datasets"`, `"MASS"` or `"lme4"`, some of whose data are bundled; or the path of
            an R package's source folder or `.tar.gz` archive, or of a folder of `.rda` files.

    Returns:
        A new DataFrame. A package may also hold a vector, a matrix, a table or a list.

    Example:
        >>> data("sleep").shape
        (20, 3)
    """
    if package is not None and package not in BUNDLED_PACKAGES:
        return _from_other_package(name, Path(package))
    catalogue = _catalogue()
    if name is None:
        names = sorted(catalogue, key=str.lower)
        titles = [catalogue[each]["title"] for each in names]
        return pd.DataFrame({"Title": titles}, index=names)
    if name == "salt":
        raise DataError(_NO_SALT)
    if not isinstance(name, str) or name not in catalogue:
        advice = "; `data()` lists them"
        if package is not None:
            advice += f". For the rest of {package}'s, pass its source archive's path as `package`"
        raise DataError(f"no data set {name!r}{suggestion(str(name), catalogue) or advice}")
    types = {
        column: pd.CategoricalDtype(factor["levels"], factor["ordered"])
        for column, factor in dict(catalogue[name]["factors"]).items()
    }
    path = _folder() / f"{name}.csv"
    table = pd.read_csv(path, index_col=0, dtype=types)
    if table.index.equals(automatic := numbered_rows(len(table))):
        table.index = automatic
    if name == "birthwt":  # R holds its row names as text, though they are all numbers.
        table.attrs[TEXT_ROW_NAMES] = True
    return table
