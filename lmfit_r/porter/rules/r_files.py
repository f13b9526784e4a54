"""Reading the files that R's `save` and `saveRDS` wrote."""

from lmfit_r.describe.package_data import object_names
from lmfit_r.porter.code import CannotPort, Code, literal, python_call
from lmfit_r.porter.registry import Argument, rule
from lmfit_r.porter.rules.commands import COMMANDS
from lmfit_r.porter.rules.files import readable_source
from lmfit_r.porter.translator import Translator


def _local_file(r: Translator, file: Code) -> str:
    source = readable_source(r, file, None)
    if "://" in file.value:
        raise CannotPort("R's data files are read only from the disk; download it first")
    return source


@rule("readRDS", "read_rds")
def read_one_object(r: Translator, file: Code) -> Code:
    return Code(python_call("readRDS", _local_file(r, file)))


def _load_objects(r: Translator, arguments: list[Argument]) -> list[str]:
    """R makes a variable of every object in the file. Each that the script uses gets a line."""
    machine = r.machine
    if [name for name, _ in arguments] not in ([""], ["file"]) or r.environment.parent is not None:
        raise CannotPort("this form of `load` can't be ported")
    file = r.translate(arguments[0].node)
    source = _local_file(r, file)
    lines = []
    for r_name in object_names(file.value):
        if r_name == ".Random.seed" and "set.seed" in machine.survey.called:
            raise CannotPort("the file holds the state of R's random stream")
        is_used = r_name in machine.survey.mentioned | machine.survey.called
        if r_name.startswith(".") or (machine.knows_whole_script and not is_used):
            continue
        machine.survey.assigned.add(r_name)
        r.translation.assigned[machine.spell(r_name)] = None
        lines.append(f"{machine.spell(r_name)} = {python_call('load', source, literal(r_name))}")
    return lines


@rule("load")
def load_within_expression(r: Translator, *dots: Argument) -> Code:
    raise CannotPort("`load` is ported only as a statement by itself")


COMMANDS["load"] = _load_objects
