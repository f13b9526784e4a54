"""Why a statement is left, and what else is then in doubt."""

import re

from lmfit_r.base.errors import LmfitError
from lmfit_r.porter.code import CannotPort
from lmfit_r.porter.identifiers import public_name
from lmfit_r.porter.registry import REPLACEMENT_RULES, RULES

# The functions that we have which may draw random numbers.
_RANDOM = frozenset(
    "sample sample.int jitter boot Boot cv.glm simulate set.seed mvrnorm rmvnorm sample_n "
    "sample_frac slice_sample bootMer durbinWatsonTest dwt qqPlot replicate do.call".split()
)
_DRAW = re.compile(
    r"r(norm|unif|binom|pois|exp|gamma|beta|chisq|t|f|lnorm|logis|cauchy|geom|hyper|nbinom|weibull"
    r"|multinom|negbin|signrank|wilcox)"
)
SAMPLES = frozenset(
    "sample sample.int boot Boot cv.glm durbinWatsonTest dwt sample_n sample_frac "
    "slice_sample".split()
)
_MAY_SIMULATE = frozenset({"chisq.test", "fisher.test"})
# Options by which `rank`, `stripchart` and `optim` draw random numbers, which they otherwise don't.
RANDOM_METHODS = frozenset({"random", "jitter", "SANN"})

# Functions that we lack, which are known neither to draw random numbers nor to assign.
NOT_RANDOM = set(
    """
    scatter3D gg.col persp contour image filled.contour coplot mosaicplot assocplot dotchart pie
    stem symbols stars sunflowerplot biplot heatmap layout split.screen screen identify locator
    xyplot bwplot histogram densityplot dotplot splom levelplot wireframe cloud qqmath barchart
    truehist eqscplot scatterplot scatterplotMatrix plotmeans corrplot ggpairs grid.arrange
    pdf png jpeg svg postscript dev.off dev.new graphics.off dev.copy x11 X11 trellis.device
    trellis.par.set trellis.par.get palette rainbow heat.colors terrain.colors topo.colors hcl hsv
    colorRampPalette brewer.pal expression bquote substitute quote deparse
    kable kable_styling xtable stargazer pander View include_graphics opts_chunk help example
    args class typeof mode attributes attr str methods ls exists sessionInfo citation Sys.time date
    Sys.Date proc.time system.time getwd setwd file.exists list.files install.packages download.file
    saveRDS save write writeLines unlink file.remove dir.create ggsave
    ts time window lag acf pacf arima Arima ar spectrum stl decompose start end frequency cycle
    optim optimize optimise uniroot nlm nlminb integrate D deriv approx approxfun spline splinefun
    smooth.spline ksmooth supsmu runmed loess nls gam lme nlme lmer glmer rlm rq polr
    coxph survfit survreg Surv survdiff ivreg tobit hurdle zeroinfl multinom loglin loglm
    princomp prcomp factanal cmdscale dist hclust cutree lda qda eigen svd qr chol det
    array aperm sweep outer reshape stack unstack melt split unsplit by within structure
    as.Date format strftime strptime gsub sub grep grepl strsplit substr formatC toupper tolower
    terms model.frame effects influence lm.influence proj dummy.coef replications se.contrast
    resettest waldtest lrtest bgtest gqtest raintest harvtest
    aes ggplot facet_wrap facet_grid labs theme xlab ylab ggtitle list c cbind rbind function
    library require data attach detach rm stop warning message stopifnot
    zapsmall symnum identical search is.unsorted try tryCatch nchar dimnames unclass abbreviate
    addterm dropterm dose.p profile kde2d toeplitz col row getCall panel.smooth as.POSIXlt
    compareCoefs boxCox boxTidwell bcPower spreadLevelPlot mmps
    marginalModelPlots leveragePlots influenceIndexPlot infIndexPlot confidenceEllipse ellipse
    allEffects effect describe skim confusionMatrix roc auc hoslem.test ggcorrplot autoplot qplot
    objects hat qr.Q qr.R qr.coef qr.solve model.response lm.fit getME fractions noquote
    S brief Confint Tapply gqtest Box.test boxplot.stats leaps mode stat.desc describeBy tab_model
    pairs.panels ggscatter kbl flextable gt texreg screenreg htmlreg summ ad.test lillie.test
    jarque.bera.test skewness kurtosis ols_step_forward_p ols_step_backward_p ols_step_both_p
    ols_step_all_possible ols_step_best_subset ols_vif_tol ols_coll_diag ols_test_normality
    gvlma lm.beta calc.relimp glmnet lars
    I Error offset poly ns bs s te strata cluster factor log exp sqrt
    """.split()
)

# Left, these may have given any variable a new value.
ASSIGNS_ANYTHING = frozenset("load source sys.source eval assign list2env fix example".split())
# Left, these change how all that follows is computed, printed or found.
CHANGES_EVERYTHING = frozenset({"options", "sink", "Sys.setlocale"})
# These add to the plot before them, and so depend on it.
ADDS_TO_PLOT = frozenset(
    "lines points abline legend text title axis mtext rug segments arrows polygon qqline matlines "
    "matpoints grid box rect".split()
)
STARTS_PLOT = frozenset(
    "plot hist boxplot barplot qqnorm qqplot matplot pairs interaction.plot stripchart boxcox "
    "halfnorm termplot persp contour image dotchart truehist eqscplot mosaicplot pie symbols "
    "plot.new sunflowerplot biplot acf pacf scatter.smooth ts.plot".split()
)


def draws_randomly(function: str) -> bool:
    """Whether one of the functions that we know draws random numbers."""
    return function in _RANDOM or bool(_DRAW.fullmatch(function))


def may_draw(function: str, simulates: bool) -> bool:
    """Whether a function that is left might have used the random stream in R."""
    if draws_randomly(function) or (simulates and function in _MAY_SIMULATE):
        return function not in ("replicate", "do.call")  # What they are given is judged by itself.
    is_known = function in RULES or function in REPLACEMENT_RULES or public_name(function)
    is_layer = function.startswith(("geom_", "scale_", "theme_", "stat_", "coord_", "element_"))
    return not (is_known or is_layer or function in NOT_RANDOM or function in ("return", "switch"))


def reason_for(error: BaseException) -> str:
    """One sentence for a failure, whether of a rule or of the Python that it wrote."""
    cause: BaseException | None = error
    while cause is not None:  # One of our functions may have been calling the script's.
        if isinstance(cause, CannotPort):
            return str(cause)
        cause = cause.__cause__
    message = str(error).strip().split("\n")[0][:300]
    if isinstance(error, LmfitError):
        return message
    if isinstance(error, RecursionError):
        return "its functions call one another too deeply"
    return f"the Python for it fails ({type(error).__name__}: {message})"
