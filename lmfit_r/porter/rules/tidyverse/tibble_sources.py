"""The functions that make tibbles, from tibble, tidyr, broom and readr; and `glimpse`."""

from lmfit_r.language.tree import Node
from lmfit_r.porter import r_values
from lmfit_r.porter.code import CannotPort, Code, literal, python_call
from lmfit_r.porter.registry import Argument, rule
from lmfit_r.porter.rules.files import readable_source
from lmfit_r.porter.rules.tidyverse.column_verbs import add_columns
from lmfit_r.porter.rules.tidyverse.pipeline import Pipeline
from lmfit_r.porter.survey import is_formula, r_call
from lmfit_r.porter.translator import Translator
from lmfit_r.results.pandas_types import Table

_DATE = r"\d{4}-\d\d-\d\d"
# Cells that readr and pandas would read differently: padded ones, T and F, codes such as 007,
# numbers with commas, and times.
_READ_OTHERWISE = (
    r"\s.*|.*\s|T|F|-?0\d+|-?\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+:\d\d.*|\d{4}[-/]\d\d[-/]\d\d.+"
)


@rule("tidy", "glance", "augment")
def broom_table(r: Translator, *dots: Argument) -> Code:
    function = r.function
    table = r.public_call(function, dots)
    labels = table.value.index
    # broom keeps row names as a column, unless they only count the rows.
    if function == "augment" and not r_values.counts_from_one(labels):
        if ".rownames" not in table.value.columns:
            table = Code(f'{table}.rename(index=str).reset_index(names=".rownames")')
    return Code(python_call("as_tibble", table))


@rule("read_csv", "read_tsv")
def read_tibble(
    r: Translator, file: Code, *, na: Code | None = None, show_col_types: Code | None = None
) -> Code:
    """readr keeps names as they are, and takes only blanks and NA as missing."""
    options: dict[str, object] = {"sep": literal("\t") if r.function == "read_tsv" else None}
    source = readable_source(r, file, None)
    as_typed = Code(
        python_call("pd.read_csv", source, **options, dtype="str", na_filter=False)
    ).value
    for name, cells in as_typed.items():
        is_unnamed = name.startswith("Unnamed: ") or name != name.strip()
        if is_unnamed or cells.str.fullmatch(_READ_OTHERWISE).any():
            raise CannotPort(f"readr and pandas would read the column `{name}` differently")
    known = as_typed.mask(as_typed.isin(["", "NA"]))
    dates = [
        x for x in known if known[x].notna().any() and known[x].dropna().str.fullmatch(_DATE).all()
    ]
    if dates:
        options["parse_dates"] = literal(dates)
    usual = Code(python_call("pd.read_csv", source, **options))
    missing = literal(["", "NA"]) if na is None else na.listed
    strict = Code(
        python_call("pd.read_csv", source, **options, keep_default_na=False, na_values=missing)
    )
    return Code(python_call("as_tibble", usual if usual.value.equals(strict.value) else strict))


@rule("glimpse")
def glimpse(r: Translator, x: Code) -> Code:
    return Code(python_call("glimpse", x), visible=False, is_statement=True)


@rule("as_tibble", "as.tibble")
def as_tibble(r: Translator, x: Code) -> Code:
    has_names = isinstance(x.value, Table) and r_values.are_names(x.value.columns)
    if not r_values.is_frame(x.value) and not has_names:
        raise CannotPort(f"`as_tibble` of {r_values.describe(x.value)} can't be ported")
    return Code(python_call("as_tibble", x))


@rule("tibble", "data_frame")
def tibble(r: Translator, *dots: Argument) -> Code:
    """Unlike `data.frame`, each column may use those before it."""
    arguments = [Argument(name or _bare_name(node), node) for name, node in dots]
    made: set[str] = set()
    count = 0  # How many come before the first that uses an earlier one.
    for name, node in dots:
        if made & set(node.names()):
            break
        made.add(name)
        count += 1
    first = r.translate(r_call("data.frame", **dict(arguments[:count])))
    if list(first.value.columns) != [name for name, _ in arguments[:count]]:
        raise CannotPort("a tibble whose columns have such names can't be ported")
    pipeline = Pipeline(r, first, [name for _, node in dots for name in node.names()])
    add_columns(pipeline, arguments[count:])
    pipeline.is_tibble = True
    return pipeline.finish()


def _bare_name(node: Node) -> str:
    if node.kind != "name":
        raise CannotPort("each column of a tibble needs a name")
    return node.value


@rule("tribble")
def tibble_by_rows(r: Translator, *dots: Argument) -> Code:
    names = [node.args[0].value for _, node in dots if is_formula(node)]
    cells = [node for _, node in dots[len(names) :] if node.kind != "empty"]
    if not names or len(cells) % len(names):
        raise CannotPort("`tribble` needs a value for each column in each row")
    columns = [r_call("c", *cells[place :: len(names)]) for place in range(len(names))]
    return tibble(r, *map(Argument, names, columns))


@rule("expand_grid", "crossing")
def combinations(r: Translator, *dots: Argument) -> Code:
    """tidyr varies the last column fastest, and base R the first. `crossing` also sorts."""
    is_sorted = r.function == "crossing"
    columns = {name or _bare_name(node): node for name, node in dots}
    for node in columns.values():
        value = r.translate(node).value
        if not r_values.is_atomic(value) or (is_sorted and r_values.is_factor(value)):
            raise CannotPort(f"combinations of {r_values.describe(value)} can't be ported")
    reversed_columns = dict(reversed(columns.items()))
    grid = r.translate(
        r_call("expand.grid", **reversed_columns, stringsAsFactors=Node("constant", "FALSE"))
    )
    names = literal(list(columns))
    table = f"{grid.atom}[{names}]"
    if is_sorted:
        table += f".drop_duplicates().sort_values({names})"
    return Code(python_call("as_tibble", table))
