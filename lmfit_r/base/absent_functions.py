"""R's functions that we don't have, and what to use in their place."""

_OTHER_PACKAGES = {
    "scikit-learn or glum": "glmnet cv.glmnet",
    "pyGAM or statsmodels": "gam bam gamm",
    "lifelines": "coxph survfit survreg survdiff Surv cox.zph",
    "pyfixest": "feols fepois feglm etable",
    "statsmodels.tsa": "arima Arima acf pacf stl ar arima.sim",
    "scikit-learn": "randomForest rpart tree svm knn kmeans lda qda nnet gbm",
    "scipy.optimize": "optim optimize optimise nlm nlminb uniroot",
    "statsmodels": "rq zeroinfl hurdle geeglm factanal",
    "bambi": "brm stan_glm stan_lmer",
}
# Our functions that do much the same as one that we lack, but don't print or count as it does.
_NEAREST = {
    "lme": "lmer",
    "glmmPQL": "glmer",
    "princomp": "prcomp",
    "loglm": "glm",
    "loglin": "glm",
    "smooth.spline": "loess",
    "stargazer": "modelsummary",
}
_ERROR_STRUCTURES = {
    "`gls` has the correlations `corAR1`, which is `corARMA(p = 1)`, and `corCompSymm`": (
        "corARMA corCAR1 corSymm corExp corGaus corLin corRatio corSpher"
    ),
    "`gls` has the variance functions `varIdent`, `varPower` and `varFixed`": (
        "varExp varConstPower varConstProp varComb"
    ),
}


def why_absent(r_name: str) -> str | None:
    """What to say of a function that we lack, or None if we know nothing of it."""
    if r_name in _NEAREST:
        return f"`{r_name}` is not in lmfit_r; the nearest is `{_NEAREST[r_name]}`"
    for package, functions in _OTHER_PACKAGES.items():
        if r_name in functions.split():
            return f"`{r_name}` is not in lmfit_r; in Python, use {package}"
    for advice, functions in _ERROR_STRUCTURES.items():
        if r_name in functions.split():
            return f"`{r_name}` is not in lmfit_r; {advice}"
    return None


def missing_attribute(name: str) -> AttributeError:
    """The error for `lmfit_r.name`, when there is no such name."""
    reason = why_absent(name) or why_absent(name.replace("_", "."))
    return AttributeError(reason or f"module 'lmfit_r' has no attribute {name!r}")
