"""Saving figures, tables and objects. These are written, but while porting they touch no file."""

from functools import partial

from lmfit_r.language.tree import Node
from lmfit_r.porter.code import CannotPort, Code, literal, python_call
from lmfit_r.porter.machine import FigureFile
from lmfit_r.porter.r_values import is_frame, is_matrix
from lmfit_r.porter.registry import Argument, match_arguments, rule
from lmfit_r.porter.rules.commands import COMMANDS
from lmfit_r.porter.rules.constants import flag, written_string
from lmfit_r.porter.rules.conversions import refuse
from lmfit_r.porter.rules.subscripts import with_r_row_numbers
from lmfit_r.porter.rules.vectors import verbatim
from lmfit_r.porter.translator import Translator
from lmfit_r.results.cross_tables import CrossTable

# Each device's default width and height, and the units in which it takes them.
_DEVICES = {
    **dict.fromkeys(["png", "jpeg", "tiff"], (480, "px")),
    **dict.fromkeys(["pdf", "svg", "cairo_pdf", "postscript"], (7, "in")),
}
_UNITS_PER_INCH = {"in": 1, "cm": 2.54, "mm": 25.4}
_PIXELS_PER_INCH = 72
_HOW_TO_SAVE = "to save a figure in Python, call `plt.savefig(path)` after drawing it"


def _open_figures() -> frozenset[int]:
    import matplotlib.pyplot as plt

    return frozenset(plt.get_fignums())


def _written_number(node: Node | None, default: float) -> float:
    if node is not None and node.kind != "number":
        raise CannotPort("the size of a figure's file must be written out as a number")
    return default if node is None else node.value


def _lines_that_save(device: str, path: str, given: dict[str, Node]) -> list[str]:
    """The lines that save the current figure, at the size that R's device would give it."""
    side, units = _DEVICES[device]
    if "units" in given:
        units = written_string(given["units"], "`units`")
    resolution = _written_number(given.get("res"), _PIXELS_PER_INCH)
    per_inch = _UNITS_PER_INCH.get(units, resolution)
    divided = "" if per_inch == 1 else f" / {per_inch:g}"
    sizes = [f"{_written_number(given.get(name), side):g}{divided}" for name in ("width", "height")]
    dpi = f"{resolution:g}" if _DEVICES[device][1] == "px" else None
    return [
        python_call("plt.gcf().set_size_inches", *sizes),
        python_call("plt.savefig", path, dpi=dpi),
    ]


def _whole_page(r: Translator) -> list[str]:
    """The line that undoes a grid of panels, as a new device does, if the script may have one."""
    machine = r.machine
    if machine.knows_whole_script and not machine.survey.called & {"par", "layout"}:
        return []
    return ["par(mfrow=(1, 1))"]


def _open_file(device: str, r: Translator, arguments: list[Argument]) -> list[str]:
    """R names the file before it draws, and Python after. So `dev.off` does the saving."""
    r.machine.figure_file = None
    matched = match_arguments(arguments, ["filename", "width", "height"], ["units", "res"])
    given = {parameter: x.node for parameter, x in zip(matched, arguments) if parameter}
    if "filename" not in given:
        raise CannotPort(_HOW_TO_SAVE)
    path = r.translate(given["filename"])
    if path.text == "None":
        r.machine.figure_file = FigureFile([], _open_figures())
        return _whole_page(r)
    if not isinstance(path.value, str) or "%" in path.value:
        raise CannotPort(_HOW_TO_SAVE)
    lines = _whole_page(r)
    if given["filename"].kind != "string":
        variable = r.machine.identifiers.unused("figure_file")
        lines.insert(0, f"{variable} = {path}")
        path = Code(variable)
    r.machine.figure_file = FigureFile(_lines_that_save(device, path.text, given), _open_figures())
    return lines


def _close_file(r: Translator, arguments: list[Argument]) -> list[str]:
    """`dev.off`. Unlike R's, it doesn't print the name of the device that comes next."""
    machine = r.machine
    if arguments:
        raise CannotPort("`dev.off` can be ported only for the current device")
    if not machine.survey.called & _DEVICES.keys():
        return _whole_page(r)
    file = machine.figure_file
    if file is None:
        raise CannotPort(_HOW_TO_SAVE)
    if not r.step.repeats and not machine.speculating:
        machine.figure_file = None
    if not file.saving:
        return _whole_page(r)
    if len(_open_figures() - file.figures_before) != 1:
        raise CannotPort(f"the file doesn't hold just one base plot; {_HOW_TO_SAVE}")
    r.translation.stand_ins[file.saving[-1]] = "None"
    return [*file.saving, "plt.close()", *_whole_page(r)]


COMMANDS.update({device: partial(_open_file, device) for device in _DEVICES})
COMMANDS.update({"dev.off": _close_file, "graphics.off": _close_file})


def _to_csv(r: Translator, table: Code, file: Code, **options: object) -> Code:
    """A call of pandas' writer. While porting, it writes to a scratch file."""
    if not isinstance(file.value, str) or not file.value:
        raise CannotPort("what it writes to is not named by a string")
    if file.has_effect or r.machine.qualify(file.text, r.environment) != file.text:
        # The call would be rewritten, and then not be recognised as the one to divert.
        raise CannotPort("the name of the file must be assigned to a variable first")
    scratch = literal(str(r.machine.scratch_file(file.value)))
    r.translation.stand_ins[f".to_csv({file}"] = f".to_csv({scratch}"
    text = python_call(f"{table.atom}.to_csv", file, **options)
    return Code(text, visible=False, is_statement=True)


def _as_frame_to_write(r: Translator, x: Code) -> Code:
    if isinstance(x.value, CrossTable) or not (is_matrix(x.value) or is_frame(x.value)):
        raise refuse(f"`{r.function}`", x)
    return r.call("as.data.frame", [verbatim(x)]) if is_matrix(x.value) else x


@rule("write.table")
def write_table(
    r: Translator,
    x: Code,
    file: Code,
    *,
    quote: Code | None = None,
    sep: Code | None = None,
    na: Code | None = None,
    row_names: Code | None = None,
    col_names: Code | None = None,
) -> Code:
    x = _as_frame_to_write(r, x)
    has_row_names = flag(row_names, True)
    return _to_csv(
        r,
        with_r_row_numbers(x) if has_row_names else x,
        file,
        sep=sep or '" "',
        na_rep=na or '"NA"',
        header=None if flag(col_names, True) else False,
        # As in R, the row names have no heading, so the first line is one field short.
        **{"index_label" if has_row_names else "index": False},
    )


@rule("write.csv")
def write_csv(
    r: Translator, x: Code, file: Code, *, row_names: Code | None = None, quote: Code | None = None
) -> Code:
    x = _as_frame_to_write(r, x)
    if flag(row_names, True):
        return _to_csv(r, with_r_row_numbers(x), file, na_rep='"NA"')
    return _to_csv(r, x, file, index=False, na_rep='"NA"')


@rule("write_csv", "write_tsv")
def write_tibble(r: Translator, x: Code, file: Code, na: Code | None = None) -> Code:
    if not is_frame(x.value):
        raise refuse(f"`{r.function}`", x)
    separator = r'"\t"' if r.function == "write_tsv" else None
    return _to_csv(r, x, file, sep=separator, index=False, na_rep=na or '"NA"')


@rule("saveRDS", "write_rds", "save", "save.image")
def save_objects(r: Translator, *dots: Argument) -> Code:
    raise CannotPort(
        "it writes R's own format; in Python, save a fit or a table with `pd.to_pickle(x, path)`, "
        "and read it with `pd.read_pickle(path)`"
    )
