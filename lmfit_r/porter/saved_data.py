"""Saving the data sets that a lecture takes from R's packages, so that its readers need no R."""

import os
import shutil
import tempfile
from pathlib import Path

from lmfit_r import LmfitError, data
from lmfit_r.describe.datasets import BUNDLED_PACKAGES
from lmfit_r.porter import r_process
from lmfit_r.porter.code import CannotPort, literal


class SavedData:
    """The folder `data` beside the ported file, with a folder in it for each of R's packages."""

    def __init__(self, output_folder: Path, working_folder: Path) -> None:
        self._output_folder = output_folder
        self._working_folder = working_folder
        self._found: dict[tuple[str, ...], Path | None] = {}
        self.written: list[Path] = []
        self.lacked_r = False  # Whether a name might have been found, had there been an R to ask.

    def _file(self, name: str, package: str) -> Path:
        return self._output_folder / "data" / package / f"{name}.rda"

    def _from_r(self, name: str, packages: list[str]) -> Path | None:
        """Ask R for a data set. A file that is there already is kept, and used."""
        with tempfile.TemporaryDirectory() as scratch:
            fresh = Path(scratch, f"{name}.rda")
            try:
                found = r_process.save_data_set(name, packages, fresh)
            except LmfitError:
                if name in data().index:  # An R that is broken is no worse than none.
                    return None
                raise
            if found is None:
                return None
            attached, holder = found
            if holder in BUNDLED_PACKAGES and name in data().index:
                return None
            # Without R, a later port knows only of the package that the script attaches.
            path = self._file(name, attached)
            if not path.exists():
                data(name, package=scratch)  # This refuses what can't be read, before it is kept.
                path.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(fresh, path)
                self.written.append(path)
        return path

    def _locate(self, name: str, packages: list[str]) -> Path | None:
        if not r_process.is_plain_name(name):
            return None
        packages = [package for package in packages if r_process.is_plain_name(package)]
        earlier = [path for package in packages if (path := self._file(name, package)).exists()]
        if r_process.find_rscript() is None:
            self.lacked_r |= not earlier and name not in data().index
            return earlier[0] if earlier else None
        return self._from_r(name, packages) or (earlier[0] if earlier else None)

    def _folder_argument(self, path: Path, start: Path) -> str:
        return f"package={literal(Path(os.path.relpath(path.parent, start)).as_posix())}"

    def find(self, name: str, packages: list[str]) -> str | None:
        """Python that loads a data set from the first of `packages`, or R's own, that has it."""
        key = (name, *packages)
        if key not in self._found:
            try:
                self._found[key] = self._locate(name, [*packages, "datasets"])
            except LmfitError as error:
                raise CannotPort(str(error)) from None
        path = self._found[key]
        if path is None:
            return None
        return f"data({literal(name)}, {self._folder_argument(path, self._working_folder)})"

    def as_seen_from_output(self, python: str) -> str:
        """Code whose paths lead from the ported file's folder, and not from where it was tried."""
        for path in filter(None, self._found.values()):
            python = python.replace(
                self._folder_argument(path, self._working_folder),
                self._folder_argument(path, self._output_folder),
            )
        return python
