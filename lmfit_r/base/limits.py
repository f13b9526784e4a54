"""Size limits. Each is checked before the memory that it guards is allocated."""

from lmfit_r.base.errors import LimitError

CHARACTERS = 500_000
PROGRAM_CHARACTERS = 2_000_000
TOKENS = 50_000
NESTING = 50
TERMS = 5_000
TERM_PRODUCTS = 2_000_000
COLUMNS = 5_000
TABLE_CELLS = 10_000_000
LEVELS = 100_000
GENERATED_VALUES = 50_000_000
DRAWS = 500_000_000
POPULATION = 4_500_000_000_000_000
BINOMIAL_TRIALS = 2**31 - 2
NONCENTRAL_TERMS = 1_000_000
EXACT_SIGNED_RANKS = 1_000
EXACT_RANK_PAIRS = 62_500
EXACT_KENDALL = 300
EXACT_KOLMOGOROV = 10_000
EXACT_SMIRNOV_PAIRS = 2_250_000
FISHER_STEPS = 50_000_000
HOMMEL = 30_000
PAIRWISE_GROUPS = 1_000
GRID_POINTS = 1_000_000
CONTRASTS = 50_000
SINGLE_STEP = 200
PANELS = 400
GROUPS_DRAWN = 1_000
BINS = 100_000
CURVE_POINTS = 10_000_000


def check(size: float, limit: int, what: str, cure: str = "") -> None:
    """Refuse a `size` past `limit`."""
    if size > limit:
        raise LimitError(f"{what}: the limit is {limit:,}. {cure}".rstrip())
