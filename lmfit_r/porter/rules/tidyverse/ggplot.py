"""ggplot2's plots as plotnine's: a sum of a table, layers, scales, facets, labels and themes."""

from collections.abc import Sequence

from lmfit_r import Lm
from lmfit_r.language.deparse import deparse
from lmfit_r.language.tree import DOT, Node, call
from lmfit_r.porter.code import CannotPort, Code, dictionary, literal, python_call
from lmfit_r.porter.identifiers import usual_spelling
from lmfit_r.porter.registry import (
    IMPORTS,
    Argument,
    arguments_of,
    operator_rule,
    rule,
)
from lmfit_r.porter.rules.constants import written_string
from lmfit_r.porter.rules.tidyverse import plot_options
from lmfit_r.porter.rules.tidyverse.aesthetics import (
    AESTHETICS,
    RENAMED,
    Labels,
    column_for,
    mapping,
    table_of_vectors,
)
from lmfit_r.porter.rules.tidyverse.pipeline import Pipeline, names_literal
from lmfit_r.porter.rules.tidyverse.plot_options import option, plain_value, title
from lmfit_r.porter.survey import is_formula, unbracketed
from lmfit_r.porter.translator import Translator


def _named(prefix: str, names: str) -> list[str]:
    return [f"{prefix}_{name}" for name in names.split()]


_LAYERS = (
    *_named("geom", "point jitter line path step smooth abline hline vline segment rug text label"),
    *_named(
        "geom", "histogram freqpoly density boxplot violin bar col area ribbon tile rect count"
    ),
    *_named("geom", "errorbar errorbarh pointrange linerange crossbar qq qq_line blank polygon"),
    *_named("stat", "smooth summary qq qq_line ecdf function density bin count"),
)
_SCALES = (
    *_named("scale_x", "continuous discrete log10 sqrt reverse"),
    *_named("scale_y", "continuous discrete log10 sqrt reverse"),
    *_named("scale_color", "manual discrete brewer gradient gradient2 grey"),
    *_named("scale_fill", "manual discrete brewer gradient gradient2 grey"),
    "scale_shape_manual", "scale_linetype_manual", "scale_size", "scale_size_continuous",
)  # fmt: skip
_THEMES = _named("theme", "gray grey bw minimal classic light dark linedraw void")
_COORDINATES = _named("coord", "flip cartesian fixed equal")
# For the other functions, the options that R takes by position.
_POSITIONAL = {
    **dict.fromkeys(_THEMES, ("base_size",)),
    **dict.fromkeys(_SCALES, ("name",)),
    **dict.fromkeys(_COORDINATES, ()),
    "expand_limits": (),
    "annotate": ("geom", "x", "y"),
}
_LABELLERS = {"labs": (), "ggtitle": ("title", "subtitle"), "xlab": ("x",), "ylab": ("y",)}
_FACETS = ("facet_wrap", "facet_grid")
_OTHERS = ("ggplot", "aes", "after_stat", "theme", "guides", "xlim", "ylim", "annotate")
_VIRIDIS = {
    "scale_color_viridis_c": "scale_color_cmap",
    "scale_color_viridis_d": "scale_color_cmap_d",
    "scale_fill_viridis_c": "scale_fill_cmap",
    "scale_fill_viridis_d": "scale_fill_cmap_d",
}
_SPACINGS = ("margin", "unit")  # Options with these values only tune spacing, and are dropped.
_POINTS_TO_A_MILLIMETRE = 2.845
_RANGES = ("geom_pointrange", "geom_linerange", "geom_errorbar")
_QUICK_TITLES = {"main": "title", "xlab": "x", "ylab": "y"}
_ALIASES = {"geom_function": "stat_function"}

IMPORTS.update(
    dict.fromkeys(
        (*_LAYERS, *_POSITIONAL, *_LABELLERS, *_FACETS, *_OTHERS, *_VIRIDIS.values(), "theme_set"),
        "plotnine",
    )
)
IMPORTS.update(dict.fromkeys((*plot_options.POSITIONS, *plot_options.ELEMENTS), "plotnine"))


def is_ggplot(value: object) -> bool:
    """Whether a value is one of plotnine's plots. plotnine is slow to import, so this doesn't."""
    return type(value).__module__ == "plotnine.ggplot"


def _is_theme(value: object) -> bool:
    return type(value).__module__.startswith("plotnine.themes.")


def _by_name(node: Node, positional: Sequence[str]) -> dict[str, Node]:
    """A call's arguments under their whole names."""
    arguments = [
        (name, value)
        for name, value in arguments_of(node)
        if value.kind != "empty" and name != "check_overlap" and value.function not in _SPACINGS
    ]
    named = {name for name, _ in arguments}
    free = iter([name for name in positional if name not in named])
    found = {name or next(free, ""): value for name, value in arguments}
    if "" in found:
        raise CannotPort(f"an argument of `{node.function}` needs a name to be ported")
    return found


def _glm_family(arguments: Node) -> str:
    """The `method.args` of a smooth, which may only name a family with its usual link."""
    if arguments.tags == ("family",) and not arguments.args[0].args:
        family = arguments.args[0].value
        if family in ("binomial", "poisson", "gaussian"):
            return dictionary([("family", literal(family))])
    raise CannotPort("these `method.args` can't be ported")


def _smoother(given: dict[str, Node], rows: int) -> dict[str, str]:
    """The method and the formula of a smooth, which are taken out of its arguments."""
    method = given.pop("method", Node("string", "loess" if rows < 1000 else "gam"))
    formula = given.pop("formula", None)
    spelt = "y ~ x" if formula is None else (formula.value or deparse(formula))
    if method.value not in ("lm", "glm", "loess"):
        raise CannotPort('a smooth is ported only with `method` as "lm", "glm" or "loess"')
    options = {"method": literal(method.value)}
    if method.value == "glm" and "method.args" in given:
        options["method_args"] = _glm_family(given.pop("method.args"))
    if "".join(spelt.split()) == "y~x":
        return options
    for degree in range(2, 7):
        powers = [f"I(x^{power})" for power in range(2, degree + 1)]
        spellings = (f"y ~ poly(x, {degree})", " + ".join(["y ~ x", *powers]))
        if method.value == "lm" and spelt in spellings:
            return options | {"formula": literal(spellings[1].replace("^", "**"))}
    raise CannotPort("a smooth is ported only for a line or a polynomial")


def _text_size_in_points(options: dict[str, str]) -> None:
    """ggplot2 gives the size of a layer's text in millimetres, and plotnine in points."""
    size = options.get("size")
    if size is not None and size.replace(".", "", 1).isdecimal():
        options["size"] = f"{float(size) * _POINTS_TO_A_MILLIMETRE:.2g}"
    elif size is not None:
        options["size"] = f"{_POINTS_TO_A_MILLIMETRE} * {Code(size).atom}"


def _facet_variables(node: Node) -> list[Node]:
    if node == DOT:
        return []
    if node.kind == "string":
        return [Node("name", node.value)]
    if node.function == "vars" or (node.kind == "chain" and set(node.tags) == {"+"}):
        return list(node.args)
    return [node]


class _Plot:
    """One sum of ggplot2's parts, as it is being translated."""

    def __init__(self, r: Translator, parts: Sequence[Node]) -> None:
        self.r = r
        self.mentioned = [name for part in parts for name in part.names()]
        self.labels = Labels()
        self.terms: list[str] = []
        self.table: Pipeline | None = None
        self.mapping: Code | None = None
        self.stored: Code | None = None  # The plot that this sum adds to, if it starts with one.

    def _table(self, node: Node) -> Pipeline:
        table = self.r.translate(node)
        if isinstance(table.value, Lm):  # ggplot2 plots a fit by its rows and their diagnostics.
            table = Code(python_call("augment", table))
        return Pipeline(self.r, table, self.mentioned)

    def start(self, node: Node) -> None:
        """Begin with a call of `ggplot`."""
        given = _by_name(node, ("data", "mapping"))
        if given.get("data", DOT).function == "aes":
            given["mapping"] = given.pop("data")
        if "data" in given and given["data"] != Node("constant", "NULL"):
            self.table = self._table(given["data"])
        if "mapping" in given:
            self.table = self.table or table_of_vectors(self.r, given["mapping"], self.mentioned)
            self.mapping = mapping(given["mapping"], self._plot_table(), self.labels)

    def resume(self, stored: Code) -> None:
        """Begin with a plot that was made earlier."""
        self.stored = stored
        self.labels.seen.update(stored.value.mapping)
        if stored.value.data is not None:
            self.table = Pipeline(self.r, Code(f"{stored.atom}.data"), self.mentioned)

    def _plot_table(self) -> Pipeline:
        if self.table is None:
            raise CannotPort("a plot of vectors is ported only if it is given a data frame")
        return self.table

    def _layer_mapping(self, given: dict[str, Node]) -> tuple[list[Code], dict[str, str]]:
        """A layer's mapping and its data, which are taken out of its arguments."""
        has_data = "data" in given
        table = self._table(given.pop("data")) if has_data else None
        if "mapping" not in given:
            return [], {} if table is None else {"data": table.text}
        if table is None and self.table is None:
            table, has_data = table_of_vectors(self.r, given["mapping"], self.mentioned), True
        if table is None and self.stored is not None:
            table = Pipeline(self.r, Code(self._plot_table().text), self.mentioned)
        before = None if table is None else table.text
        aes = mapping(given.pop("mapping"), table or self._plot_table(), self.labels)
        # The table of an earlier plot is fixed, so a layer that adds columns gets its own.
        is_needed = table is not None and (has_data or table.text != before)
        return [aes], {"data": table.text} if is_needed and table else {}

    def _add_layer(self, function: str, node: Node) -> None:
        given = _by_name(node, ("mapping", "data"))
        positional, options = self._layer_mapping(given)
        if function.endswith("_smooth"):
            options |= _smoother(given, 0 if self.table is None else len(self.table.frame))
        if function == "stat_function" and "fun" in given:
            options["fun"] = self.r.argument(given.pop("fun"))
        options |= dict(option(self.r, name, value) for name, value in given.items())
        if function in ("geom_text", "geom_label"):
            _text_size_in_points(options)
        if function in ("geom_histogram", "geom_freqpoly"):
            if not {"bins", "binwidth", "breaks"} & options.keys():
                options["bins"] = "30"  # This is ggplot2's default; plotnine would choose its own.
        aesthetics = " ".join(map(str, [self.mapping, *positional]))
        if function in _RANGES and "xmin=" in aesthetics and "ymin=" not in aesthetics:
            self._add_horizontal_range(function, positional, options)
        else:
            self.terms.append(python_call(function, *positional, **options))

    def _add_horizontal_range(
        self, function: str, positional: list[Code], options: dict[str, str]
    ) -> None:
        """ggplot2 turns these layers on their side, where plotnine has a layer of its own."""
        height = options.pop("width", None) if function == "geom_errorbar" else "0"
        self.terms.append(python_call("geom_errorbarh", *positional, **options, height=height))
        if function == "geom_pointrange":
            self.terms.append(python_call("geom_point", *positional, **options))

    def _facet_columns(self, node: Node) -> str | None:
        table = self._plot_table()
        before = table.text
        names = [column_for(variable, table) for variable in _facet_variables(node)]
        if self.stored is not None and table.text != before:
            raise CannotPort("an earlier plot can be given facets only by its columns")
        return names_literal(names) if names else None

    def _add_facets(self, function: str, node: Node) -> None:
        is_wrapped = function == "facet_wrap"
        given = _by_name(node, ("facets",) if is_wrapped else ("rows", "cols"))
        sides = [given.pop("facets", None) or given.pop("rows", DOT), given.pop("cols", DOT)]
        if is_formula(sides[0]):
            sides = [DOT, *sides[0].args][-2:]
        options = {}
        if (labeller := given.pop("labeller", None)) is not None:
            if labeller.value not in ("label_both", "label_value"):
                raise CannotPort("this `labeller` can't be ported")
            options["labeller"] = literal(labeller.value)
        options |= dict(option(self.r, name, value) for name, value in given.items())
        if is_wrapped:
            variables = [part for side in sides for part in _facet_variables(side)]
            facets = self._facet_columns(Node("call", "vars", tuple(variables)))
            self.terms.append(python_call(function, facets, **options))
        else:
            rows, columns = map(self._facet_columns, sides)
            self.terms.append(python_call(function, rows=rows, cols=columns, **options))

    def _add_labels(self, function: str, node: Node) -> None:
        positional = _LABELLERS[function]
        titles = {}
        for name, value in _by_name(node, positional).items():
            name = positional[0] if name == "label" and positional else RENAMED.get(name, name)
            if name not in (*AESTHETICS, "title", "subtitle", "caption"):
                raise CannotPort(f"the label `{name}` can't be ported")
            titles[name] = title(self.r, value)
            self.labels.seen.add(name)
            self.labels.needed.pop(name, None)
        if len(titles) == 1 and positional and positional[0] in titles:
            self.terms.append(python_call(function, *titles.values()))
        else:
            self.terms.append(python_call("labs", **titles))

    def _add_plain(self, function: str, node: Node) -> None:
        options = {}
        for name, value in _by_name(node, _POSITIONAL[function]).items():
            if name == "values":  # These are colours, shapes or line types, as the scale is.
                _, options[name] = option(self.r, function.split("_")[1], value)
            else:
                options.update([option(self.r, name, value)])
        if function == "annotate" and "label" in options:
            _text_size_in_points(options)
        if function.endswith("_brewer") and "palette" in options:
            options["type"] = _brewer_type(options["palette"])
        self.terms.append(python_call(function, **options))

    def add(self, node: Node) -> None:
        """Add one more part."""
        r = self.r
        function = _ALIASES.get(node.function, node.function).replace("colour", "color")
        if function in _LAYERS:
            self._add_layer(function, node)
        elif function in _FACETS:
            self._add_facets(function, node)
        elif function in _LABELLERS:
            self._add_labels(function, node)
        elif function in _POSITIONAL:
            self._add_plain(function, node)
        elif function in _VIRIDIS and not node.args:
            self.terms.append(python_call(_VIRIDIS[function], '"viridis"'))
        elif function in ("xlim", "ylim"):
            self.terms.append(python_call(function, *(plain_value(r, x) for x in node.args)))
        elif function == "aes" and self.stored is None:
            self.terms.append(mapping(node, self._plot_table(), self.labels).text)
        elif function in ("theme", "guides"):
            given = _by_name(node, ()).items()
            options = {RENAMED.get(x, x).replace(".", "_"): plain_value(r, y) for x, y in given}
            if options.get("legend_position", "").startswith("["):  # Here plotnine needs a tuple.
                options["legend_position"] = f"({options['legend_position'][1:-1]})"
            self.terms.append(python_call(function, **options))
        elif node.kind == "name" and _is_theme((theme := r.translate(node)).value):
            self.terms.append(theme.text)
        else:
            raise CannotPort(f"`{node.function or deparse(node)}` in a plot can't be ported")

    def finish(self) -> Code:
        """The whole sum. The table is written last, since layers may have added columns to it."""
        if self.stored is not None:
            first = self.stored.text
        else:
            table = [] if self.table is None else [self.table.text]
            first = python_call("ggplot", *table, *([] if self.mapping is None else [self.mapping]))
        labels = {name: title(self.r, Node("string", x)) for name, x in self.labels.needed.items()}
        defaults = [python_call("labs", **labels)] if labels else []
        return Code(" + ".join([first, *self.terms, *defaults]))


def _brewer_type(palette: str) -> str:
    """Which of ColorBrewer's families a palette is in. plotnine must be told."""
    name = palette.strip('"')
    if name.startswith(("Set", "Pastel", "Dark2", "Paired", "Accent")):
        return '"qual"'
    diverging = ("BrBG", "PiYG", "PRGn", "PuOr", "RdBu", "RdGy", "RdYlBu", "RdYlGn", "Spectral")
    return '"div"' if name in diverging else '"seq"'


def _port_sum(r: Translator, parts: Sequence[Node]) -> Code:
    plot = _Plot(r, parts)
    if parts[0].function == "ggplot":
        plot.start(parts[0])
    else:
        plot.resume(r.translate(parts[0]))
    for part in parts[1:]:
        plot.add(part)
    return plot.finish()


@rule("ggplot")
def ggplot(r: Translator, *dots: Argument) -> Code:
    return _port_sum(r, [call("ggplot", list(dots))])


@rule("qplot")
def quick_plot(r: Translator, *dots: Argument) -> Code:
    """A scatter plot of two variables, or a histogram of one, unless `geom` says otherwise."""
    given = _by_name(call("qplot", list(dots)), ("x", "y"))
    table = [("", given.pop("data"))] if "data" in given else []
    geoms = given.pop("geom", Node("string", "point" if "y" in given else "histogram"))
    layers = [
        call(f"geom_{written_string(geom, '`geom`')}", [])
        for geom in (geoms.args if geoms.function == "c" else [geoms])
    ]
    titles = [(to, given.pop(name)) for name, to in _QUICK_TITLES.items() if name in given]
    if titles:
        layers.append(call("labs", titles))
    is_constant = any(node.function == "I" for node in given.values())
    if is_constant or not {RENAMED.get(name, name) for name in given} <= set(AESTHETICS):
        raise CannotPort("this `qplot` can't be ported; write it with `ggplot`")
    start = call("ggplot", [*table, ("mapping", call("aes", list(given.items())))])
    return _port_sum(r, [start, *layers])


@operator_rule("+")
def add_to_plot(r: Translator, node: Node) -> Code | None:
    """A sum is a plot if it starts with `ggplot`, or if what it adds is one of ggplot2's parts."""
    parts = [unbracketed(part) for part in node.args]
    added = parts[1].function
    if set(node.tags) == {"+"} and all(part.function in (*_THEMES, "theme") for part in parts):
        return _port_themes(r, parts)
    is_part = IMPORTS.get(added) == "plotnine" or added.startswith(("geom_", "scale_", "stat_"))
    if parts[1].kind == "name":
        is_part = _is_theme(r.environment.variables.get(usual_spelling(parts[1].value)))
    if set(node.tags) != {"+"} or not (parts[0].function == "ggplot" or is_part):
        return None
    if parts[0].function != "ggplot" and not is_ggplot(r.translate(parts[0]).value):
        raise CannotPort("parts of a plot are ported only where they are added to a plot")
    return _port_sum(r, parts)


@rule(*_THEMES, "theme")
def theme_alone(r: Translator, *dots: Argument) -> Code:
    return _port_themes(r, [call(r.function, list(dots))])


def _port_themes(r: Translator, parts: Sequence[Node]) -> Code:
    """Themes that are added to each other, to be kept for later plots."""
    plot = _Plot(r, parts)
    for part in parts:
        plot.add(part)
    return Code(" + ".join(plot.terms))


@rule("theme_set")
def set_theme(r: Translator, new: Node) -> Code:
    """This would outlast the porting and change no number, so it is written but not run."""
    theme = r.translate(new)
    setting = python_call("theme_set", theme)
    r.translation.stand_ins[setting] = theme.text
    return Code(setting, visible=False, is_statement=True)
