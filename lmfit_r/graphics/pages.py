"""`par`, and the page that it divides into panels."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from lmfit_r.base import limits
from lmfit_r.base.errors import LmfitError, suggestion

# What `par` holds for later plots.
DEFAULTS = (
    "col", "pch", "lty", "lwd", "cex", "las", "bty", "pty", "xaxs", "yaxs",
    "cex_axis", "cex_lab", "cex_main",
)  # fmt: skip
# Margins fit themselves to their labels, and no plot waits for a key.
_NEEDLESS = ("mar", "mai", "oma", "omi", "mgp", "ask", "no_readonly")


@dataclass
class Device:
    """What R keeps between one plotting call and the next."""

    shape: tuple[int, int] = (1, 1)
    by_column: bool = False
    defaults: dict[str, Any] = field(default_factory=dict)
    page: Any = None  # The figure whose panels are being filled.
    used: int = 0
    last: Any = None  # The latest panel, which a notebook has closed by the next cell.


device = Device()


@contextmanager
def separate_device() -> Iterator[None]:
    """A block that starts with a whole page and no defaults, and whose `par` ends with it."""
    before = dict(vars(device))
    vars(device).update(vars(Device()))
    try:
        yield
    finally:
        vars(device).update(before)


class OldParameters(dict[str, Any]):
    """The values that a call to `par` replaced. Pass them back to restore them."""

    def _ipython_display_(self) -> None:
        """Show nothing, as in R."""


def _shape(name: str, given: Any) -> tuple[int, int]:
    sizes = np.ravel(given)
    if (
        len(sizes) != 2
        or sizes.dtype.kind not in "iuf"
        or not np.all((sizes >= 1) & (sizes % 1 == 0))
    ):
        raise LmfitError(f"`{name}` takes the numbers of rows and columns, such as (2, 2)")
    rows, columns = map(int, sizes)
    limits.check(rows * columns, limits.PANELS, f"`{name}` asks for {rows * columns:,} panels")
    return rows, columns


def par(old: Mapping[str, Any] | None = None, /, **settings: Any) -> OldParameters:
    """Divide later pages into panels, or set defaults for later plots.

    Args:
        old: What an earlier call returned, to restore it.
        settings: `mfrow=(rows, columns)` fills panels by row and `mfcol` by column. `col`, `pch`,
            `lty`, `lwd`, `cex`, `las`, `bty`, `pty` and the like become defaults. Margins (`mar`,
            `oma`, `mgp`) are accepted and have no effect, since they fit themselves.

    Returns:
        The values that were replaced, or all values if none was set.

    Example:
        >>> old = par(mfrow=(1, 2))
        >>> par(old)
        {'mfrow': (1, 2)}
    """
    if not isinstance(old, Mapping | None):
        raise LmfitError(
            '`par` takes keywords, as in `par(mfrow=(2, 2))`; read one with `par()["mfrow"]`'
        )
    settings = {**(old or {}), **settings}
    known = ["mfrow", "mfcol", *DEFAULTS, *_NEEDLESS]
    for name in settings:
        if name not in known:
            raise LmfitError(f"`par` has no parameter `{name}`{suggestion(name, known)}")
    layouts = [name for name in settings if name in ("mfrow", "mfcol")]
    chosen = {name: value for name, value in settings.items() if name in DEFAULTS}
    is_query = not layouts and not chosen
    reported = DEFAULTS if is_query else chosen
    before = OldParameters({name: device.defaults.get(name) for name in reported})
    if layouts or is_query:
        before["mfcol" if device.by_column else "mfrow"] = device.shape
    for name in layouts:
        device.shape = _shape(name, settings[name])
        device.by_column = name == "mfcol"
        device.page = None
    device.defaults |= chosen
    return before
