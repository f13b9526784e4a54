"""Size limits. Each is checked before the memory that it guards is allocated."""

from lmfit_r.base.errors import LimitError

CHARACTERS = 500_000
TOKENS = 50_000
NESTING = 50
TERMS = 5_000
TERM_PRODUCTS = 2_000_000
COLUMNS = 5_000
LEVELS = 100_000
GENERATED_VALUES = 50_000_000


def check(size: float, limit: int, what: str, cure: str = "") -> None:
    """Refuse a `size` past `limit`."""
    if size > limit:
        raise LimitError(f"{what}: the limit is {limit:,}. {cure}".rstrip())
