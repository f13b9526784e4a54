"""What `explain` says of a mixed model's random effects."""

from collections.abc import Iterator
from math import isnan

from lmfit_r.core.random_effects import HasRandomEffects, VarianceComponent
from lmfit_r.verbs.explanations.wording import format_in_prose
from lmfit_r.verbs.naming import logged_response


def _effect_words(name: str) -> str:
    return "the intercept" if name == "(Intercept)" else f"the coefficient of {name}"


def _component_sentence(component: VarianceComponent, scale: str, digits: int) -> str:
    value = format_in_prose(component.value, digits)
    if not component.effects:
        return f"Within groups, rows vary with a standard deviation of {value}{scale}."
    effects = " and ".join(map(_effect_words, component.effects))
    among = f"Among the levels of {component.factor}"
    if len(component.effects) == 2:
        return f"{among}, {effects} have a correlation of {value}."
    return f"{among}, {effects} varies with a standard deviation of {value}{scale}."


def random_effect_sentences(model: HasRandomEffects, digits: int) -> Iterator[str]:
    """For whom the fixed effects hold, and how much the groups differ."""
    groups = " and ".join(
        f"{count:,} levels of {name}" for name, count in model.group_counts.items()
    )
    yield f"The rows are grouped in {groups}."
    if model.link.name == "identity":
        scale = " on the log scale" if logged_response(model) else ""
        yield "The estimates above are averages over the groups."
    else:
        scale = f" on the {model.link.name} scale"
        yield (
            "The estimates above are for a typical group, whose random effects are zero; averages "
            "over all the groups would differ."
        )
    for component in model.variance_components:
        if not isnan(component.value):  # A variance of zero has no correlations.
            yield _component_sentence(component, scale, digits)
    if model.singular:
        yield "The fit is singular: the data can't tell some of this variation from none."
