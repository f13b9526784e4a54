"""Ordinary data that is hard on a solver: rare levels, separation and many levels."""

from workloads import LOGISTIC, Workload, binary, fitting, numbers, table


def _rare_reference(d, rng):
    d.loc[d["f1"] == "L0000", "f1"] = "L0001"
    d.loc[0, "f1"] = "L0000"


def _separated_reference(d, rng):
    binary(d, rng)
    d.loc[d["f1"] == "L0000", "y"] = 0.0


_MANY_LEVELS = table(50_000, 2, [300, 100])
_SETUP = {"lmfit_r": "fit = lm('y ~ x1 + x2 + f1', d)", "R": "fit <- lm(y ~ x1 + x2 + f1, d)"}

GROUPS = {
    "cliffs": [
        fitting(
            "1e6 rows, a reference level with one row",
            table(10**6, 4, [30], shape=_rare_reference),
            f"{numbers(4)} + f1",
        ),
        Workload(
            "logistic, 500,000 rows, a reference level of zeros",
            table(500_000, 5, [12], shape=_separated_reference),
            {
                "lmfit_r": f"summary(glm('{LOGISTIC}', binomial, d)).coefficients",
                "R": f"coef(summary(suppressWarnings(glm({LOGISTIC}, binomial, d))))",
                "fixest": f"coeftable(feglm({LOGISTIC}, d, binomial, vcov = 'iid'))",
            },
        ),
        *(
            Workload(
                f"{name}, 50,000 rows, 300 levels", _MANY_LEVELS, dict(zip(_SETUP, code)), _SETUP
            )
            for name, *code in [
                ("dwtest", "dwtest(fit)", "dwtest(fit)"),
                ("vcovCL", "vcovCL(fit, '~f2')", "vcovCL(fit, ~f2)"),
            ]
        ),
    ]
}
