"""What a whole statement is, by the use of its value: done, printed, returned or tested."""

from lmfit_r.language.tree import Node
from lmfit_r.porter.code import CannotPort, Code
from lmfit_r.porter.r_values import (
    describe,
    is_factor,
    is_frame,
    is_matrix,
    is_single,
    is_vector,
)
from lmfit_r.porter.rules.assignment import assign
from lmfit_r.porter.rules.commands import command_lines
from lmfit_r.porter.rules.conversions import (
    as_whole_number,
    check_no_missing_string,
    condition,
    in_full,
    keeps_name,
    offset,
)
from lmfit_r.porter.rules.printing import for_display
from lmfit_r.porter.rules.selectors import counted_range
from lmfit_r.porter.survey import Survey, is_assignment, unbracketed
from lmfit_r.porter.translator import Translator


def _translate_statement(r: Translator, node: Node) -> Code | None:
    """Fill in the lines of a statement, or else give the expression that it is."""
    if is_assignment(node):
        r.translation.lines += assign(r, node)
        return None
    lines = command_lines(r, node)
    if lines is None:
        return r.translate(node)
    r.translation.lines += lines
    return None


def _note_visibility(r: Translator, code: Code) -> None:
    r.translation.visible = None if code.text in r.calls_of_script else code.visible


def for_effect(r: Translator, node: Node) -> None:
    """A statement whose value is thrown away."""
    code = _translate_statement(r, node)
    if code is not None and code.text != "None":
        r.translation.lines.append(code.text)


def for_printing(r: Translator, node: Node) -> None:
    """A statement at the top level, whose value R prints."""
    code = _translate_statement(r, node)
    if code is None or (code.text == "None" and not code.visible):
        return
    _note_visibility(r, code)
    if code.visible:
        code = for_display(r, code)
    r.translation.result = code.text
    r.note_names(code)


def for_return(r: Translator, node: Node) -> None:
    """The last statement of a function."""
    if node.function == "no.value":
        r.translation.lacks_value = True
        return
    if node.function == "warning":  # In R it gives its message.
        r.translation.lacks_value = True
    code = _translate_statement(r, node)
    if code is None or (code.text == "None" and not code.visible):
        return
    _note_visibility(r, code)
    if code.is_statement:
        r.translation.lines.append(code.text)
        r.translation.is_one_call = True
        r.translation.lacks_value = unbracketed(node).function != "cat"
        return
    code = in_full(code.with_name if code.with_name and keeps_name(code) else code)
    r.translation.result = code.text
    r.note_names(code)


def for_condition(r: Translator, node: Node) -> None:
    """The condition of an `if` or a `while`."""
    r.translation.result = condition(r.translate(unbracketed(node.args[0]))).text


def iterable(r: Translator, node: Node) -> Code:
    """What a Python loop must go over, to meet the elements that R's does."""
    ends = counted_range(r, node)
    if ends is not None:
        first, last = map(as_whole_number, ends)
        return Code(f"range({first}, {offset(last, 1)})")
    values = r.translate(node)
    value = values.value
    if value is None or is_single(value):
        return Code("[]" if value is None else f"[{values}]")
    if is_frame(value):
        return Code(f"[{values.atom}[name] for name in {values}]")
    if is_matrix(value):
        return Code(f'np.ravel({values}, order="F")')
    if isinstance(value, dict):
        return Code(f"{values.atom}.values()")
    if is_factor(value) or not (is_vector(value) or isinstance(value, list)):
        raise CannotPort(f"a loop over {describe(value)} can't be ported")
    check_no_missing_string(values)
    return Code(values.text if isinstance(value, list) else values.listed)


def for_loop_values(r: Translator, node: Node) -> None:
    """The values of a `for`."""
    values = iterable(r, node.args[0])
    is_changed = set(node.args[0].names()) & Survey().read(node.args[1]).changed
    if is_changed and not values.text.startswith("range("):
        values = Code(f"list({values})")  # R goes over the values that there were at the start.
    r.translation.result = values.text
