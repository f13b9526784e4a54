"""The functions of broom and readr, which give tibbles."""

from lmfit_r.porter import r_values
from lmfit_r.porter.code import CannotPort, Code, literal, python_call
from lmfit_r.porter.registry import Argument, rule
from lmfit_r.porter.rules.files import readable_source
from lmfit_r.porter.translator import Translator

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
