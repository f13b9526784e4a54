"""dplyr's functions of vectors. Most are ported by saying what they mean in base R."""

from lmfit_r.language.tree import Node
from lmfit_r.porter import r_values
from lmfit_r.porter.code import SUM, CannotPort, Code, dictionary, python_call
from lmfit_r.porter.registry import Argument, rule
from lmfit_r.porter.survey import is_formula, r_call, r_operation
from lmfit_r.porter.translator import Translator

_TRUE = (Node("constant", "TRUE"), Node("name", "T"))


def _operand(node: Node) -> Node:
    return Node("paren", None, (node,)) if node.kind in ("chain", "unary") else node


@rule("if_else")
def if_else(r: Translator, condition: Node, true: Node, false: Node) -> Code:
    if any(r_values.is_factor(r.translate(branch).value) for branch in (true, false)):
        raise CannotPort("`if_else` of factors can't be ported")
    return r.translate(r_call("ifelse", condition, true, false))


@rule("between")
def between(r: Translator, x: Node, left: Node, right: Node) -> Code:
    above = r_operation(_operand(x), ">=", _operand(left))
    below = r_operation(_operand(x), "<=", _operand(right))
    return r.translate(r_operation(above, "&", below))


@rule("n_distinct")
def n_distinct(r: Translator, x: Node) -> Code:
    if r_values.is_frame(r.translate(x).value):
        return r.translate(r_call("nrow", r_call("unique", x)))
    return r.translate(r_call("length", r_call("unique", x)))


def _check_dplyr_is_attached(r: Translator) -> None:
    """Refuse a function whose name means something else in other packages."""
    if not {"dplyr", "tidyverse"} & set(r.packages):
        raise CannotPort(f"`{r.function}` is ported only as dplyr has it")


@rule("first", "last")
def first_or_last(r: Translator, x: Code) -> Code:
    _check_dplyr_is_attached(r)
    if not r_values.is_vector(x.value) or r_values.is_factor(x.value):
        raise CannotPort(f"`{r.function}` of {r_values.describe(x.value)} can't be ported")
    indexer = ".iloc" if r_values.is_series(x.value) else ""
    return Code(f"{x.atom}{indexer}[{0 if r.function == 'first' else -1}]")


@rule("lag", "lead")
def shift(r: Translator, x: Code, n: Code | None = None, default: Code | None = None) -> Code:
    _check_dplyr_is_attached(r)
    if not r_values.is_vector(x.value) or r_values.mode(x.value) == "logical":
        raise CannotPort(f"`{r.function}` of {r_values.describe(x.value)} can't be ported")
    periods = [] if n is None else [n.text]
    if r.function == "lead":
        periods = ["-1" if n is None else f"-{n.atom}"]
    if r_values.is_series(x.value):
        shifted = python_call(f"{x.atom}.shift", *periods, fill_value=default)
        return Code(shifted, named=r_values.has_names(x.value))
    return Code(python_call(f"pd.Series({x}).shift", *periods, fill_value=default) + ".values")


@rule("ntile")
def equal_groups(r: Translator, x: Code, n: Code) -> Code:
    """R's groups are integers, which is what a tibble calls them."""
    if r_values.is_matrix(x.value) or r_values.is_frame(x.value):
        raise CannotPort("`ntile` is ported only for a vector")
    groups = f"ntile({x.listed}, {n})"
    return Code(groups if r_values.has_gaps(x.value) else f"{groups}.astype(int)", named=False)


@rule("coalesce", "replace_na")
def coalesce(r: Translator, x: Code, replace: Code) -> Code:
    if not r_values.is_series(x.value) or not r_values.is_single(replace.value):
        raise CannotPort(f"`{r.function}` is ported only for a column and a single value")
    return Code(f"{x.atom}.fillna({replace})", named=r_values.has_names(x.value))


@rule("na_if")
def missing_if(r: Translator, x: Code, y: Code) -> Code:
    if not r_values.is_series(x.value) or not r_values.is_single(y.value):
        raise CannotPort("`na_if` is ported only for a column and a single value")
    return Code(f"{x.atom}.mask({x.at(SUM)} == {y.at(SUM)})", named=r_values.has_names(x.value))


@rule("recode")
def recode(r: Translator, x: Code, *dots: Code) -> Code:
    if not all(new.tag for new in dots):  # That is car's function of this name.
        raise CannotPort('`recode` is ported only as dplyr has it, with `old = "new"`')
    is_plain = all(isinstance(new.value, str) and not new.tag.startswith(".") for new in dots)
    if (
        not is_plain
        or r_values.mode(x.value) not in ("character", "factor")
        or not r_values.is_series(x.value)
    ):
        raise CannotPort("`recode` is ported only from a column's words to other words")
    method = "cat.rename_categories" if r_values.is_factor(x.value) else "replace"
    return Code(f"{x.atom}.{method}({dictionary((new.tag, new) for new in dots)})", named=False)


@rule("fct_reorder")
def reorder_levels(r: Translator, f: Node, x: Node, fun: Node | None = None) -> Code:
    if r_values.has_gaps(r.translate(x).value):
        raise CannotPort("`fct_reorder` by values with gaps can't be ported")
    return r.translate(r_call("reorder", f, x, fun or Node("name", "median")))


@rule("fct_relevel")
def move_levels_first(r: Translator, f: Node, *dots: Argument) -> Code:
    names = [part for _, node in dots for part in (node.args if node.function == "c" else [node])]
    if any(name for name, _ in dots) or any(name.kind != "string" for name in names):
        raise CannotPort("`fct_relevel` is ported only for levels that are written out")
    if not r_values.is_factor(r.translate(f).value):
        f = r_call("factor", f)
    for name in reversed(names):
        f = r_call("relevel", f, name)
    return r.translate(f)


def _is_true(condition: Code) -> str:
    """A condition as a plain mask, which is False where it is missing."""
    if r_values.mode(condition.value) != "logical" or not r_values.is_vector(condition.value):
        raise CannotPort("each condition of `case_when` must be TRUE or FALSE for each row")
    if not r_values.is_nullable(condition.value):
        return condition.text
    if condition.where_true is not None:
        return condition.where_true.text
    return f"{condition.atom}.to_numpy(bool, na_value=False)"


@rule("case_when")
def case_when(r: Translator, *dots: Argument) -> Code:
    conditions, choices, default = [], [], None
    for name, case in dots:
        if name == ".default":
            default = default or r.translate(case)
        elif name or not is_formula(case) or len(case.args) != 2:
            raise CannotPort("each case of `case_when` must be written as `condition ~ value`")
        elif case.args[0] in _TRUE:
            default = r.translate(case.args[1])
            break
        else:
            conditions.append(_is_true(r.translate(case.args[0])))
            choices.append(r.translate(case.args[1]))
    values = [code.value for code in (*choices, default) if code is not None]
    known = [x for x in values if not (r_values.is_single(x) and r_values.has_gaps(x))]
    modes = set(map(r_values.mode, known))
    is_text = modes == {"character"}
    if not is_text and not modes <= {"integer", "double"}:
        raise CannotPort("`case_when` is ported only for numbers, or for text")

    def spell(choice: Code | None) -> str:
        if choice is None or (r_values.is_single(choice.value) and r_values.has_gaps(choice.value)):
            return "None" if is_text else "np.nan"
        return choice.text

    lists = [f"[{', '.join(parts)}]" for parts in (conditions, map(spell, choices))]
    return Code(python_call("np.select", *lists, default=spell(default)))
