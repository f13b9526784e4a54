"""`python -m lmfit_r`: the nine listings of two regression lectures."""

from lmfit_r import anova, aov, confint, data, lm, summary


def show(title: str, listing: object) -> None:
    """Print one listing under a title."""
    print(f"\n## {title}\n{listing}")


def main() -> None:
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


if __name__ == "__main__":
    main()
