"""The rule for any function of ours, derived from its signature.

So a new public function ports as soon as it is written, if it has R's name and R's arguments.
"""

import inspect
import re
from collections.abc import Callable
from dataclasses import replace
from inspect import Parameter
from typing import Any

import pandas as pd

import lmfit_r
from lmfit_r.language.tree import Node
from lmfit_r.porter.code import CannotPort, Code, dictionary, keyword_arguments, literal
from lmfit_r.porter.identifiers import is_public, public_name
from lmfit_r.porter.r_values import is_factor, is_frame, is_series, mode
from lmfit_r.porter.reasons import ADDS_TO_PLOT, STARTS_PLOT
from lmfit_r.porter.registry import Argument, match_arguments, split_parameters, syntax_rule
from lmfit_r.porter.rules.codings import codings_argument
from lmfit_r.porter.rules.conversions import (
    as_in_r,
    in_full,
    refuse,
    without_labels,
)
from lmfit_r.porter.rules.first_arguments import FIRST_ARGUMENTS
from lmfit_r.porter.rules.formulas import (
    check_constants,
    counters_from_one,
    formula,
    names_looked_up,
    out_of_reach,
    renumbered_tables,
    vectors_with_other_labels,
)
from lmfit_r.porter.rules.round_numbers import as_r_spells
from lmfit_r.porter.rules.selectors import along_rows, select
from lmfit_r.porter.rules.variables import DOTS
from lmfit_r.porter.survey import is_formula, r_call, unbracketed
from lmfit_r.porter.translator import Translator
from lmfit_r.results.printed_arrays import FromOne

# R evaluates these arguments among the columns of the data. We take them as strings of R.
_EVALUATED_IN_DATA = ("subset", "weights", "offset")
# As the `weights` of `gls`, these make an object and are no expression of columns.
_VARIANCE_FUNCTIONS = (
    "varIdent", "varPower", "varFixed", "varExp", "varConstPower", "varConstProp", "varComb",
)  # fmt: skip
# These arguments choose among a few words, and R lets the word be abbreviated.
_CHOICES = ("interval", "alternative", "method", "direction", "type", "use", "test", "useNA")
# R passes these as functions, and we take their names.
_PASSED_BY_NAME = re.compile(
    r"na\.(omit|exclude|fail|pass)|contr\.(treatment|sum|helmert|poly|SAS|sdif)"
)
# What R returns invisibly, beside its plots.
_INVISIBLE = frozenset({"set.seed", "str", "par", "curve", "printCoefmat"})
# These plots of fits, unlike the others, also print.
_PRINTING_PLOTS = ("residualPlots", "qqPlot", "influencePlot")
# These arguments say only what R keeps within a fit, so they can be dropped.
_KEPT_IN_FIT = ("qr", "model", "y")
_FITTERS = ("lm", "aov", "glm", "glm_nb", "rlm", "polr", "multinom", "ivreg", "nls", "loess")
# The results of these have the names of their arguments, so those must be R's.
_KEEPING_NAMES = re.compile(
    r"which.*|qqPlot|sort|rank|head|tail|signif|scale|barplot|sample|p_adjust|format_"
    r"|[dpq](norm|t|f|chisq|binom|pois|logis|exp|gamma|beta|unif)"
)
# In these plots of a formula, R looks for every argument in the data before its variables.
_PLOTS_OF_ROWS = ("plot", "points", "lines", "text")
# Our plots take these as strings of R. In any other argument, a string is plain text.
_STYLES_BY_ROW = ("col", "bg", "pch", "cex", "lwd", "labels")
# These run a fit's call again, and so read its data as they are now.
_REFITTING = ("update", "step", "stepAIC", "add1", "drop1", "boxcox")
# R's would take each column of a data frame as one element, and ours would take each cell.
_OF_ELEMENTS = ("paste", "paste0", "sprintf", "factor", "tapply")
# Ours would take R's list of values for a vector, and a list of vectors for a matrix.
_REFUSED_LISTS: dict[str, Any] = {
    "table": list,
    "summary": list | dict,
    "unique": list | dict,
    "format_": list | dict,
    "factor": list | dict,
    "order": list | dict,
    "ftable": list,
    "median": list | dict,
}
_MAKING_TEXT = ("paste", "paste0", "sprintf", "format_")
_NOT_IN_R = ("ax", "env")


@syntax_rule("argument")
def argument(r: Translator, node: Node) -> Code:
    """An argument as our functions take it."""
    if node.kind == "name" and _PASSED_BY_NAME.fullmatch(node.value):
        return Code(literal(node.value))
    if node.function == "list" and node.args and all(node.tags):
        return Code(dictionary((tag, r.argument(arg)) for tag, arg in zip(node.tags, node.args)))
    if node.function == "list" and node.args and not any(node.tags):
        # Our functions don't change their arguments, so this list needs no copies.
        return Code(f"[{', '.join(r.argument(arg) for arg in node.args)}]")
    return r.translate(node)


def _expand_choice(function: Callable[..., Any], parameter: str, word: str) -> str:
    """An abbreviated choice in full, if the function's help quotes just one that it could be."""
    if word[-1:].isdecimal():  # "HC4" is a whole word, though the help quotes only "HC4m".
        return word
    help_text = inspect.getdoc(function) or ""
    entry = re.search(rf"(?ms)^ {{4}}{parameter}: (.*?)(?=^ {{0,4}}\S|\Z)", help_text)
    choices = set(re.findall(r'"([\w.]+)"', entry[1])) if entry else set()
    longer = [choice for choice in choices if choice.startswith(word)]
    return longer[0] if len(longer) == 1 and word else word


def _may_be_series(code: Code) -> bool:
    if code.node is None or code.as_list is not None or is_formula(code.node):
        return False
    return code.node.kind in ("name", "call", "index", "chain", "paren") and not code.is_function


def _is_table_of_rows(code: Code) -> bool:
    return _may_be_series(code) and is_frame(code.value) and len(code.value) > 1


def _paired_by_position(codes: list[Code]) -> list[Code]:
    """The arguments, without any labels that would stop us from pairing them as R does."""
    candidates = [code for code in codes if _may_be_series(code)]
    series = [code for code in candidates if len(candidates) > 1 and is_series(code.value)]

    def clashes(code: Code) -> bool:
        first = series[0].value
        return len(code.value) == len(first) and not code.value.index.equals(first.index)

    clashing = {id(code) for code in series[1:] if clashes(code)}
    return [without_labels(code) if id(code) in clashing else code for code in codes]


class _Call:
    """A call of one of our functions, as it is put together."""

    def __init__(self, r: Translator, r_name: str, arguments: list[Argument]) -> None:
        self.r = r
        self.name = public_name(r_name) or r_name
        if not is_public(self.name):
            raise CannotPort(f"the function `{r_name}` is not known")
        self.function = getattr(lmfit_r, self.name)
        self.module = inspect.unwrap(self.function).__module__
        self.passes_dots = any(x.node == DOTS for x in arguments)
        # An argument that is left empty only holds a place, so one with a name does nothing.
        given = [x for x in arguments if not (x.name and x.node.kind == "empty")]
        self.arguments = [x for x in given if x.node != DOTS and not self._is_needless(x)]
        self.codes: dict[int, Code] = {}  # The arguments that are translated so far, by place.
        self.parameters = {each.name: each for each in self._find_parameters()}
        self.draws = self._is_plot(r_name)
        self.positional, keyword_only = split_parameters(list(self.parameters.values()))
        self.matched = match_arguments(self.arguments, self.positional, keyword_only)
        if self.draws or self._is_generic or not self._takes(Parameter.VAR_POSITIONAL):
            self._match_abbreviations([name for name in keyword_only if name not in _NOT_IN_R])
        # What each argument is called in Python, or "" if it goes to `*args`.
        self.names = [found or x.name for found, x in zip(self.matched, self.arguments)]
        self.data = self._find_data()

    @property
    def _is_generic(self) -> bool:
        return self.module.endswith(".generics")

    def _is_needless(self, given: Argument) -> bool:
        """Whether an argument of a fit changes nothing that can be ported."""
        if self.name not in _FITTERS:
            return False
        if given.name == "singular.ok":
            return given.node.value in ("TRUE", "T")
        return given.name in _KEPT_IN_FIT and given.node.value in ("TRUE", "T", "FALSE", "F")

    def _is_plot(self, r_name: str) -> bool:
        if self.name == "pairs":  # Of marginal means, it gives their differences.
            return not hasattr(type(self._subject()), "pairs")
        is_base_plot = ".graphics." in self.module and "ax" in self.parameters
        return is_base_plot or r_name in STARTS_PLOT | ADDS_TO_PLOT

    def _takes(self, kind: object) -> bool:
        return any(each.kind == kind for each in self.parameters.values())

    def _code_at(self, place: int) -> Code:
        if place not in self.codes:
            self.codes[place] = argument(self.r, self.arguments[place].node)
        return self.codes[place]

    def _subject(self) -> Any:
        """The value of the first argument, such as a fit, if it is given without a name."""
        if not self.arguments or self.arguments[0].name or is_formula(self.arguments[0].node):
            return None
        return self._code_at(0).value

    def _find_parameters(self) -> list[Parameter]:
        """The function's parameters. A generic has those of its first argument's method."""
        parameters = list(inspect.signature(self.function).parameters.values())
        if self._is_generic and parameters[-1].kind == Parameter.VAR_KEYWORD:
            kind = type(self._subject())
            method = getattr(kind, self.name, None)
            if callable(method) and kind.__module__.startswith("lmfit_r"):
                return [parameters[0], *list(inspect.signature(method).parameters.values())[1:]]
        return parameters

    def _match_abbreviations(self, keywords: list[str]) -> None:
        """Our keyword-only parameters are mostly ordinary in R, and so can be abbreviated."""
        for place, (name, _) in enumerate(self.arguments):
            # A plot's `sub` is its subtitle, and not short for `subset`.
            if name and self.matched[place] is None and not (self.draws and name == "sub"):
                start = name.replace(".", "_")
                found = [x for x in keywords if x.startswith(start) and x not in self.matched]
                if len(found) == 1:
                    self.matched[place] = found[0]

    def _find_data(self) -> Code | None:
        """The table in which the call's formulas look for their names."""
        if "data" in self.names:
            data = self._code_at(self.names.index("data"))
            return data if isinstance(data.value, pd.DataFrame | dict) else None
        if self._is_generic or self.name in _REFITTING:
            if isinstance(getattr(self._subject(), "data", None), pd.DataFrame):
                return Code(f"{self.codes[0].atom}.data")
        return None

    @property
    def _columns(self) -> frozenset[str]:
        return frozenset(map(str, self.data.value.keys())) if self.data else frozenset()

    @property
    def _has_formula(self) -> bool:
        is_given = any(is_formula(x.node) for x in self.arguments) or "formula" in self.names
        return is_given or self.name == "update"

    def _is_formatted_as_number(self, place: int) -> bool:
        """Whether this is `sprintf`, and its template has other than `%s` for this argument."""
        if self.name != "sprintf" or not place or self.arguments[0].node.kind != "string":
            return False
        kinds = re.findall(r"%[^a-zA-Z]*([a-zA-Z])", self.arguments[0].node.value.replace("%%", ""))
        return kinds[place - 1 : place] != ["s"]

    def _needs_columns(self, node: Node) -> bool:
        """Whether an argument mentions a column of the data that no variable hides."""
        if node.kind == "function" or node.function in ("list", "with", "subset"):
            return False
        if any(map(is_formula, node.walk())):
            return False
        mentioned = self._columns.intersection(names_looked_up(node))
        if self.name in _PLOTS_OF_ROWS:
            return bool(mentioned)
        return any(not self.r.environment.owner(self.r.machine.spell(x)) for x in mentioned)

    def _numbered_rows(self, node: Node) -> Code | None:
        """A `subset` of Python's own integers, as row labels. A string would refuse them."""
        r, names = self.r, names_looked_up(node)
        if self.data is None or not is_frame(self.data.value) or self._columns.intersection(names):
            return None
        if not names or mode(r.translate(node).value) not in ("integer", "double"):
            return None
        is_marked = all(isinstance(r.translate(Node("name", x)).value, FromOne) for x in names)
        if (is_marked and not r.step.repeats) or not self.data.value.index.is_unique:
            return None
        rows = along_rows(self.data)
        return Code(select(r, node, rows).kept().labels(rows))

    def _computed_from_data(self, node: Node) -> Code:
        """A plot's title or limits, such as `range(x)`, as Python on the data's columns."""
        data = self.arguments[self.names.index("data")].node
        if data.kind != "name":
            raise CannotPort("give the plot's data a name, since its other arguments use it too")
        return self.r.translate(r_call("with", data, node))

    def _translate(self, place: int) -> Code:
        parameter, node = self.names[place], self.arguments[place].node
        if place in self.codes and not _KEEPING_NAMES.fullmatch(self.name):
            return self.codes[place]
        if node.kind == "string" and parameter in _CHOICES and not self.draws:
            return Code(literal(_expand_choice(self.function, parameter, node.value)))
        if node.kind == "name" and parameter == "link" and not self.r.has_variable(node.value):
            return Code(literal(node.value))
        if parameter == "newdata" and node.function == "list":
            return self.r.translate(replace(node, value="data.frame"))  # So that it has row names.
        is_expression = node.kind not in ("constant", "verbatim", "string") and not is_formula(node)
        if is_expression and self._has_formula and node.function not in _VARIANCE_FUNCTIONS:
            rows = self._numbered_rows(node) if parameter == "subset" else None
            if rows is not None:
                return rows
            if parameter in _EVALUATED_IN_DATA:
                return formula(self.r, unbracketed(node))
            if parameter != "data" and self._needs_columns(node):
                if self.name in _PLOTS_OF_ROWS and parameter not in _STYLES_BY_ROW:
                    return self._computed_from_data(node)
                return formula(self.r, unbracketed(node))
        code = self._code_at(place)
        if parameter in ("parm", "cf") and mode(code.value) in ("integer", "double"):
            # R picks coefficients by number too, and we only by name.
            names = r_call("names", r_call("coef", self.arguments[0].node))
            return self.r.translate(Node("index", "[", (names, node), ("", "")))
        if self.name in _OF_ELEMENTS and parameter != "INDEX" and _is_table_of_rows(code):
            raise refuse(f"`{self.name}`", code)
        if self._is_formatted_as_number(place) and is_factor(code.value):
            raise CannotPort("R would format a factor's codes, and not its levels")
        if self.name in _MAKING_TEXT:
            code = as_r_spells(self.r, code)
        if code.shape == "row":
            return in_full(code)
        if _KEEPING_NAMES.fullmatch(self.name) and code.as_list is None and node.kind != "number":
            return replace(as_in_r(code), node=node)
        return code

    def _take_formulas(self) -> list[Node]:
        """The formulas among the arguments that no inner call has seen to."""
        parts = {id(part) for each in self.arguments for part in each.node.walk()}
        unchecked = [node for node in self.r.formulas if id(node) in parts]
        self.r.formulas = [node for node in self.r.formulas if id(node) not in parts]
        return unchecked

    def _environment(self, formulas: list[Node]) -> list[tuple[str, str]]:
        """The further arguments through which formulas find what Python's own names can't give."""
        r = self.r
        passed: dict[str, str] = {}
        for each in formulas:
            passed |= out_of_reach(r, each, self._columns)
            if "env" in self.parameters:
                passed |= counters_from_one(r, each, self._columns)
            if "env" in self.parameters and self.data is None:
                passed |= renumbered_tables(r, each)
            elif self.data is not None and ("env" in self.parameters or self.name == "update"):
                passed |= vectors_with_other_labels(r, each, self.data)
        if not passed:
            return []
        if r.columns and "data" not in self.names and passed.keys() <= r.columns[-1].names:
            return [("data", r.columns[-1].written)]
        if "env" in self.parameters or self.name == "update":
            return [("env", dictionary(passed.items()))]
        raise CannotPort(f"the formula can't be given `{min(passed)}`")

    def _as_without_lmertest(self) -> list[tuple[str, str]]:
        """Our mixed models test as lmerTest does. Without that package, R gives no p-values."""
        if self.name not in ("summary", "anova", "drop1") or "lmerTest" in self.r.packages:
            return []
        is_one_model = self.name != "anova" or len(self.arguments) == 1
        if is_one_model and getattr(self._subject(), "kind", None) == "lmer":
            return [("ddf", '"lme4"')]
        return []

    def _as_with_aer(self) -> list[tuple[str, str]]:
        """With the package AER, `coeftest` gives z tests for models of categories."""
        if self.name != "coeftest" or "AER" not in self.r.packages or "df" in self.names:
            return []
        kind = getattr(self._subject(), "kind", None)
        if kind == "polr":
            raise CannotPort("AER's `coeftest` also tests the cut points; `summary` has them")
        return [("df", "np.inf")] if kind == "multinom" else []

    def _as_r_converges(self) -> list[tuple[str, str]]:
        """R stops `nls` sooner than we do, which shows in the last digits that it prints."""
        has_own_search = {"control", "algorithm"} & set(self.names)
        if self.name != "nls" or "start" not in self.names or has_own_search:
            return []
        return [("control", '{"tol": 1e-5}')]

    def _check_refit(self) -> None:
        """Refuse to fit a model again if a statement that was left has changed what it reads."""
        if self.name in _REFITTING and self.r.machine.lost:
            for word in re.findall(r"[\w.]+", str(getattr(self._subject(), "call", ""))):
                name = word.replace(".", "_")
                if name in self.r.machine.lost and word not in self._columns:
                    raise CannotPort(self.r.machine.lost[name])

    def _keyword(self, place: int) -> str:
        """An argument's name in Python. One for a new column keeps its dots."""
        takes_columns = any(name in self.parameters for name in ("named", "columns"))
        if self.matched[place] is None and takes_columns:
            return self.names[place]
        return self.names[place].replace(".", "_")

    def write(self) -> str:
        """The Python for the call."""
        self._check_refit()
        if self.name == "predict" and "newdata" in self.names:
            check_constants(self.r, self._subject())
        if self.name in _REFUSED_LISTS and isinstance(self._subject(), _REFUSED_LISTS[self.name]):
            raise refuse(f"`{self.name}`", self._code_at(0))
        places = [place for place, x in enumerate(self.arguments) if x.node.kind != "empty"]
        codes = _paired_by_position([self._translate(place) for place in places])
        if self.name in FIRST_ARGUMENTS and codes:
            codes[0] = FIRST_ARGUMENTS[self.name](codes[0])
        drawing = [self.names[at] for at, code in zip(places, codes) if code.has_effect]
        ranks = [self.positional.index(name) for name in drawing if name in self.positional]
        if ranks != sorted(ranks):
            raise CannotPort("R would make the draws in its arguments in another order")
        positional: list[str] = []
        keywords: list[tuple[str, str]] = []
        for place, code in zip(places, codes):
            name = self.names[place]
            is_next = [name] == self.positional[len(positional) : len(positional) + 1]
            # A name that was typed stays, unless Python can't take it or more must follow by place.
            stays_named = bool(self.arguments[place].name) and "" not in self.names
            if is_next and self.parameters[name].kind == Parameter.POSITIONAL_ONLY:
                stays_named = False
            if not name or (is_next and not stays_named):
                positional.append(code.listed)
            else:
                keywords.append((self._keyword(place), code.listed))
        formulas = self._take_formulas()
        keywords += self._environment(formulas) + self._as_without_lmertest() + self._as_with_aer()
        keywords += self._as_r_converges()
        keywords += codings_argument(self.r, formulas, self.data, self.parameters, self.names)
        written = [*positional, *keyword_arguments(keywords)]
        if self.passes_dots:
            written = [*positional, "*args", *keyword_arguments(keywords), "**kwargs"]
        return f"{self.name}({', '.join(written)})"


@syntax_rule("public call")
def public_call(r: Translator, r_name: str, arguments: list[Argument]) -> Code:
    call = _Call(r, r_name, arguments)
    only_computes = any(
        name in ("plot", "plotit") and node.value in ("FALSE", "F") for name, node in arguments
    )
    draws = call.draws or ("ax" in call.parameters and r_name not in _PRINTING_PLOTS)
    is_invisible = (draws and not only_computes) or r_name in _INVISIBLE
    return Code(call.write(), visible=not is_invisible, is_statement=is_invisible)
