"""Tests between fits, tests of residuals, errors for a series, and the delta method."""

from workloads import Workload, binary, numbers, overdispersed, table


def _workloads(rows, columns):
    formula, smaller = f"y ~ {numbers(columns)}", f"y ~ {numbers(columns - 2)}"
    linear = {
        "lmfit_r": f"fit = lm('{formula}', d); small = lm('{smaller}', d)",
        "R": f"fit <- lm({formula}, d); small <- lm({smaller}, d)",
    }
    make, size = table(rows, columns), f"{rows:,} rows"

    def on_lm(name, ours, theirs=None):
        code = {"lmfit_r": ours, "R": theirs or ours}
        return Workload(name, make, code, linear, size=size)

    def on_glm(name, family, shape, ours, theirs):
        return Workload(
            name,
            table(rows, columns, shape=shape),
            {"lmfit_r": ours, "R": theirs},
            {
                "lmfit_r": f"fit = glm('{formula}', {family}, d)",
                "R": f"fit <- glm({formula}, {family}, d)",
            },
            size=size,
        )

    return [
        on_lm("NeweyWest", "NeweyWest(fit)"),
        on_lm("lrtest", "lrtest(small, fit)"),
        on_lm("waldtest with vcovHC", "waldtest(small, fit, vcov=vcovHC)"),
        on_lm("bgtest", "bgtest(fit, order=4)"),
        on_lm("resettest", "resettest(fit)"),
        on_lm("deltaMethod", "deltaMethod(fit, 'x1/x2')"),
        on_lm("confint with vcovHC", "confint(fit, vcov='HC3')", "coefci(fit, vcov. = vcovHC)"),
        on_glm(
            "dispersiontest",
            "poisson",
            overdispersed,
            "dispersiontest(fit)",
            "AER::dispersiontest(fit)",
        ),
        on_glm("dose_p", "binomial", binary, "dose_p(fit)", "dose.p(fit)"),
    ]


GROUPS = {"inference": [*_workloads(100, 4), *_workloads(100_000, 10)]}
