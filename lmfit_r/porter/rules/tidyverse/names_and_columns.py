"""tibble's functions that turn names into a column, or a column into names."""

from lmfit_r.language.tree import Node
from lmfit_r.porter import r_values
from lmfit_r.porter.code import CannotPort, Code, dictionary, literal
from lmfit_r.porter.registry import rule
from lmfit_r.porter.rules.constants import written_string
from lmfit_r.porter.rules.conversions import refuse
from lmfit_r.porter.translator import Translator


def _column_name(given: Node | None, default: str) -> str:
    return default if given is None else written_string(given, "the name of a column")


@rule("enframe")
def vector_as_table(
    r: Translator, x: Code, name: Node | None = None, value: Node | None = None
) -> Code:
    if not r_values.is_series(x.value) or not r_values.has_names(x.value):
        raise CannotPort("`enframe` is ported only for a vector with names")
    labels = "index" if r_values.mode(x.value.index) == "character" else "index.astype(str)"
    columns = [
        (_column_name(name, "name"), f"{x.atom}.{labels}"),
        (_column_name(value, "value"), f"{x.atom}.to_numpy()"),
    ]
    return Code(f"as_tibble(pd.DataFrame({dictionary(columns)}))")


@rule("deframe")
def table_as_vector(r: Translator, x: Code) -> Code:
    if not r_values.is_frame(x.value) or x.value.shape[1] != 2:
        raise refuse("`deframe`", x)
    (key, names), (_, values) = x.value.items()
    is_plain = r_values.mode(names) in ("character", "factor") and not r_values.has_gaps(names)
    if not is_plain or r_values.mode(values) not in r_values.QUANTITIES:
        raise CannotPort("`deframe` is ported only for a column of names and one of numbers")
    table = f"{x.atom}.astype({{{literal(key)}: str}})" if r_values.is_factor(names) else x.atom
    return Code(f"Vector({table}.set_index({literal(key)}).iloc[:, 0])", named=True)


@rule("column_to_rownames")
def column_as_row_names(r: Translator, data: Code, var: Node | None = None) -> Code:
    """The result is a plain data frame, since a tibble can't have row names."""
    name = _column_name(var, "rowname")
    if not r_values.is_frame(data.value) or r_values.mode(data.value.get(name)) != "character":
        raise CannotPort("`column_to_rownames` is ported only for a column of text")
    return Code(
        f"data_frame({data}, check_names=False).set_index({literal(name)}).rename_axis(None)"
    )
