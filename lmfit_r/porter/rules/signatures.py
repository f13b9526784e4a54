"""The rule for any function of ours, derived from its signature, and formulas as strings."""

import inspect
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import pandas as pd

import lmfit_r
from lmfit_r.language.deparse import deparse
from lmfit_r.language.tree import Node
from lmfit_r.porter.code import CannotPort, Code, dictionary, keyword_arguments, literal
from lmfit_r.porter.identifiers import is_public, public_name, usual_spelling
from lmfit_r.porter.r_values import is_series
from lmfit_r.porter.reasons import ADDS_TO_PLOT, STARTS_PLOT
from lmfit_r.porter.registry import Argument, match_arguments, split_parameters, syntax_rule
from lmfit_r.porter.rules.conversions import as_in_r, in_full, without_labels
from lmfit_r.porter.rules.variables import DOTS, script_function
from lmfit_r.porter.survey import is_formula, is_operation, unbracketed
from lmfit_r.porter.translator import Translator

# R evaluates these arguments among the columns of the data. We take them as strings of R.
_EVALUATED_IN_DATA = ("subset", "weights", "offset")
# These arguments choose among a few words, and R lets the word be abbreviated.
_CHOICES = ("interval", "alternative", "method", "direction", "type", "use", "test", "useNA")
# R passes these as functions, and we take their names.
_NAMED_BY_WORD = re.compile(r"na\.(omit|exclude|fail|pass)|contr\.(treatment|sum|helmert|poly|SAS)")
# What R returns invisibly, beside its plots.
_INVISIBLE = frozenset({"set.seed", "str", "par", "curve", "avPlots", "crPlots"})
# The results of these have the names of their arguments, so those must be R's.
_KEEPING_NAMES = re.compile(
    r"which.*|sort|rank|head|tail|ifelse|signif|[cr]bind|scale|barplot|sample|rep|p_adjust|format_"
    r"|[dpq](norm|t|f|chisq|binom|pois|logis|exp|gamma|beta|unif)"
)
_NOT_R_S = ("ax", "env")


def _outer_names(node: Node) -> list[str]:
    """The names that a formula looks up, which those after `$` are not."""
    if node.kind == "name":
        return [node.value]
    parts = node.args[:1] if is_operation(node, "$") else node.args
    return [name for part in parts for name in _outer_names(part)]


def _tables_within(node: Node) -> set[str]:
    """The names that a formula takes a column of, as in `cars$dist`."""
    taken_apart = (x for x in node.walk() if is_operation(x, "$") or x.kind == "index")
    return {x.args[0].value for x in taken_apart if x.args[0].kind == "name"}


def _note_variables(r: Translator, node: Node, columns: frozenset[str]) -> dict[str, str]:
    """Check the variables that a formula reads. Gives those that must be passed as `env`."""
    passed = {}
    tables = _tables_within(node)
    for name in dict.fromkeys(_outer_names(node)):
        if name in columns or name == ".":
            continue
        column = r.column(name)
        if column is not None:
            passed[name] = column.text
        elif r.has_variable(name) or name in tables:
            variable = r.variable(name)
            if variable is not None and variable.text not in (name, name.replace(".", "_")):
                passed[name] = variable.text
        elif r.environment.owner(usual_spelling(name)) and "." in name:
            raise CannotPort(f"`{name}` is not known")
    for part in node.walk():
        function = (
            script_function(r, part.value)
            if part.kind == "call" and ":" not in part.value
            else None
        )
        if function is not None:
            passed[part.value] = function.text
    return passed


@syntax_rule("formula")
def formula(r: Translator, node: Node) -> Code:
    if any(part.kind == "verbatim" for part in node.walk()):
        raise CannotPort("a formula holds a value that was piped into it")
    r.formulas.append(node)
    return Code(
        literal(deparse(node).replace('"', "'") if "'" not in deparse(node) else deparse(node))
    )


@syntax_rule("argument")
def argument(r: Translator, node: Node) -> Code:
    if node.kind == "name" and _NAMED_BY_WORD.fullmatch(node.value):
        return Code(literal(node.value))
    if node.function == "list" and node.args and all(node.tags):
        return Code(dictionary((tag, r.argument(arg)) for tag, arg in zip(node.tags, node.args)))
    code = r.translate(node)
    return code.with_name if code.with_name and r.function in ("cbind", "rbind") else code


def _expand_choice(function: Callable[..., Any], parameter: str, word: str) -> str:
    """An abbreviated choice in full, if the function's help quotes just one that it could be."""
    help_text = inspect.getdoc(function) or ""
    entry = re.search(rf"(?ms)^ {{4}}{parameter}: (.*?)(?=^ {{0,4}}\S|\Z)", help_text)
    choices = set(re.findall(r'"([\w.]+)"', entry[1])) if entry else set()
    longer = [choice for choice in choices if choice.startswith(word)]
    return longer[0] if len(longer) == 1 and word else word


def _parameters(
    function: Callable[..., Any], name: str, first: Code | None
) -> list[inspect.Parameter]:
    """A function's parameters. A generic has those of its first argument's method."""
    parameters = list(inspect.signature(function).parameters.values())
    kinds = [parameter.kind for parameter in parameters]
    if first is not None and inspect.Parameter.VAR_KEYWORD in kinds:
        method = getattr(type(first.value), name, None)
        if callable(method) and type(first.value).__module__.startswith("lmfit_r"):
            return [parameters[0], *list(inspect.signature(method).parameters.values())[1:]]
    return parameters


def _is_generic(function: Callable[..., Any]) -> bool:
    return inspect.unwrap(function).__module__.endswith(".generics")


def _in_one_order(codes: list[Code]) -> list[Code]:
    """Arguments without the labels that would stop us from pairing them by position, as R does."""
    maybe = [
        code
        for code in codes
        if code.as_list is None
        and code.node
        and code.node.kind in ("name", "call", "index", "chain")
        and not is_formula(code.node)
        and "\ue003" not in code.text[:1]
    ]
    if len(maybe) < 2:
        return codes
    series = [code for code in maybe if is_series(code.value)]
    clashing = [
        code
        for code in series[1:]
        if len(code.value) == len(series[0].value)
        and not code.value.index.equals(series[0].value.index)
    ]
    return [without_labels(code) if any(code is x for x in clashing) else code for code in codes]


class _Call:
    """A call of one of our functions, as it is put together."""

    def __init__(self, r: Translator, r_name: str, arguments: list[Argument]) -> None:
        self.r = r
        self.r_name = r_name
        self.name = public_name(r_name) or r_name
        if not is_public(self.name):
            raise CannotPort(f"the function `{r_name}` is not known")
        self.function = getattr(lmfit_r, self.name)
        self.passes_dots = any(x.node == DOTS for x in arguments)
        # An argument that is left empty only holds a place, so one with a name does nothing.
        given = [x for x in arguments if not (x.name and x.node.kind == "empty")]
        self.arguments = [x for x in given if x.node != DOTS]
        self.codes: dict[int, Code] = {}
        if _is_generic(self.function) and self.arguments and not self.arguments[0].name:
            self.codes[0] = argument(r, self.arguments[0].node)
        self.parameters = _parameters(self.function, self.name, self.codes.get(0))
        self.names = [x.name for x in self.parameters]
        self.before, after = split_parameters(self.parameters)
        self.matched = match_arguments(self.arguments, self.before, after)
        if (
            not any(x.kind == x.VAR_POSITIONAL for x in self.parameters)
            or _is_generic(self.function)
            or r_name in STARTS_PLOT
        ):
            self._match_abbreviations([name for name in after if name not in _NOT_R_S])

    def _match_abbreviations(self, keywords: list[str]) -> None:
        """Our keyword-only parameters are mostly ordinary in R, and so can be abbreviated."""
        for place, (name, _) in enumerate(self.arguments):
            if name and self.matched[place] is None:
                start = name.replace(".", "_")
                found = [x for x in keywords if x.startswith(start) and x not in self.matched]
                if len(found) == 1:
                    self.matched[place] = found[0]

    def _data_columns(self) -> frozenset[str]:
        """The columns that the call's formulas can see."""
        for place, name in enumerate(self.matched):
            if name == "data" or (name is None and self.arguments[place].name == "data"):
                table = self.codes[place] = argument(self.r, self.arguments[place].node)
                if isinstance(table.value, pd.DataFrame | dict):
                    return frozenset(map(str, table.value.keys()))
        table = getattr(self.codes[0].value, "data", None) if 0 in self.codes else None
        return (
            frozenset(map(str, table.columns)) if isinstance(table, pd.DataFrame) else frozenset()
        )

    def _is_said_in_r(self, parameter: str, node: Node, columns: frozenset[str]) -> bool:
        """Whether an argument goes as a string of R, to be evaluated among the data's columns."""
        if node.kind in ("constant", "verbatim", "string") or is_formula(node):
            return False
        has_formula = (
            any(is_formula(x.node) for x in self.arguments)
            or self.name == "update"
            or "formula" in self.matched
        )
        if parameter in _EVALUATED_IN_DATA and has_formula:
            return True
        return (
            any(
                name in columns and not self.r.environment.owner(self.r.machine.spell(name))
                for name in _outer_names(node)
            )
            and parameter != "data"
            and node.kind != "function"
            and node.function not in ("list", "with", "subset")
            and not any(map(is_formula, node.walk()))
            and has_formula
        )

    def _translate(self, place: int, columns: frozenset[str]) -> Code:
        if place in self.codes:
            return self.codes[place]
        name, node = self.arguments[place]
        parameter = self.matched[place] or name
        if (
            node.kind == "string"
            and parameter in _CHOICES
            and self.r_name not in STARTS_PLOT | ADDS_TO_PLOT
        ):
            return Code(literal(_expand_choice(self.function, parameter, node.value)))
        if self._is_said_in_r(parameter, node, columns):
            return formula(self.r, unbracketed(node))
        self.r.function = self.r_name
        code = argument(self.r, node)
        if _KEEPING_NAMES.fullmatch(self.name) and code.as_list is None and node.kind != "number":
            code = replace(as_in_r(code), node=node)
        return (
            in_full(code)
            if self.name in ("cbind", "rbind", "diag") and code.shape == "row"
            else code
        )

    def _environment(self, formulas: list[Node], columns: frozenset[str]) -> list[tuple[str, str]]:
        """The further arguments through which formulas find what Python's own names can't give."""
        passed: dict[str, str] = {}
        for each in formulas:
            passed |= _note_variables(self.r, each, columns)
        if not passed:
            return []
        within = self.r.columns[-1] if self.r.columns else None
        has_data = "data" in self.matched or any(x.name == "data" for x in self.arguments)
        if within and not has_data and passed.keys() <= within.names:
            return [("data", within.written)]
        if "env" not in self.names and self.name != "update":
            if self.r.columns or any(self.r.machine.spell(x) != usual_spelling(x) for x in passed):
                raise CannotPort(f"the formula can't be given `{min(passed)}`")
            return []
        return [("env", dictionary(passed.items()))]

    def write(self) -> str:
        """The Python for the call."""
        r = self.r
        columns = self._data_columns()
        places = [place for place, x in enumerate(self.arguments) if x.node.kind != "empty"]
        codes = [self._translate(place, columns) for place in places]
        formulas = [
            x
            for x in r.formulas
            if any(x is part for each in self.arguments for part in each.node.walk())
        ]
        r.formulas = [x for x in r.formulas if not any(x is each for each in formulas)]
        positional: list[str] = []
        keywords: list[tuple[str, str]] = []
        extra = [
            place
            for place in places
            if self.matched[place] is None and not self.arguments[place].name
        ]
        for place, code in zip(places, _in_one_order(codes)):
            parameter, name = self.matched[place], self.arguments[place].name
            is_next = parameter in self.before[len(positional) : len(positional) + 1]
            is_positional_only = (
                is_next
                and self.parameters[len(positional)].kind == inspect.Parameter.POSITIONAL_ONLY
            )
            if place in extra or (is_next and (not name or extra or is_positional_only)):
                positional.append(code.listed)
            else:
                keywords.append((parameter or self._keyword(name), code.listed))
        keywords += self._environment(formulas, columns) + self._as_without_lmertest(codes)
        written = [*positional, *keyword_arguments(keywords)]
        if self.passes_dots:
            written = [*positional, "*args", *keyword_arguments(keywords), "**kwargs"]
        return f"{self.name}({', '.join(written)})"

    def _as_without_lmertest(self, codes: list[Code]) -> list[tuple[str, str]]:
        """Our mixed models test as lmerTest does. Without that package, R gives no p-values."""
        if self.name not in ("summary", "anova", "drop1") or "lmerTest" in self.r.packages:
            return []
        is_alone = self.name != "anova" or len(codes) == 1
        if is_alone and getattr(codes[0].value, "kind", None) == "lmer":
            return [("ddf", '"lme4"')]
        return []

    def _keyword(self, name: str) -> str:
        """An argument for `**`: an option has underscores, but a name for a column is as typed."""
        takes_names = any(
            x.kind == x.VAR_KEYWORD and x.name in ("named", "columns") for x in self.parameters
        )
        return name if takes_names else name.replace(".", "_")


@syntax_rule("public call")
def public_call(r: Translator, r_name: str, arguments: list[Argument]) -> Code:
    call = _Call(r, r_name, arguments)
    is_plot = r_name in STARTS_PLOT | ADDS_TO_PLOT or (
        ".graphics." in inspect.unwrap(call.function).__module__ and "ax" in call.names
    )
    is_only_computed = any(
        name in ("plot", "plotit") and node.value in ("FALSE", "F") for name, node in arguments
    )
    is_invisible = (is_plot and not is_only_computed) or r_name in _INVISIBLE
    return Code(call.write(), visible=not is_invisible, is_statement=is_invisible)
