"""The command line: `port` ports R, and nothing prints nine listings of two regression lectures."""

import sys

from lmfit_r import anova, aov, confint, data, lm, summary
from lmfit_r.base.errors import MissingExtra
from lmfit_r.porter import require_libraries

_USAGE = """\
usage: lmfit-r               print nine listings from two regression lectures
       lmfit-r port FILE     port R to Python; `lmfit-r port --help` has the options"""


def show(title: str, listing: object) -> None:
    """Print one listing under a title."""
    print(f"\n## {title}\n{listing}")


def print_listings() -> None:
    """Fit the lectures' models and print their listings."""
    salt = data("salt_synthetic")
    for predictor in ("salt_level", "salt"):
        fit = lm(f"bp ~ {predictor}", data=salt)
        show(f"Blood pressure on {predictor} (synthetic rows): summary", summary(fit))
        show(f"Blood pressure on {predictor} (synthetic rows): confint", confint(fit))

    birthwt = data("birthwt")
    for formula in ("bwt ~ age + factor(smoke)", "bwt ~ factor(smoke) * age"):
        show(f"Birth weight, {formula}: summary", summary(lm(formula, data=birthwt)))

    attached = {str(name): column for name, column in data("bpdata").items()}
    fit = lm("bloodpressure ~ drug * obesity", env=attached)
    show("Drug by obesity: summary", summary(fit))
    show("Drug by obesity: anova", anova(fit))
    show("Drug by obesity: aov", aov(fit))


def main(arguments: list[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    arguments = sys.argv[1:] if arguments is None else arguments
    if not arguments:
        print_listings()
        return 0
    if arguments[0] != "port":
        print(_USAGE)
        return 0 if arguments[0] in ("-h", "--help") else 2
    try:
        require_libraries()
    except MissingExtra as error:
        print(error, file=sys.stderr)
        return 2
    from lmfit_r.porter import command

    return command.main(arguments[1:])


if __name__ == "__main__":
    sys.exit(main())
