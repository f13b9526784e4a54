"""Ported programs print what R was recorded to print, or are left. None is ever wrong."""

import json
from collections import Counter

import pytest
from tools.random_programs import FOLDER, RECORDED, verdicts

# Each of these is left on purpose, since its plain Python would give another answer than R.
LEFT = {
    "f(mpg ~ I(wt^k))",
    "(-8)^(1/3)",
    "ifelse(runif(3) < 2, rnorm(3), rexp(3))",
    "runif(1)",
    "lazy(runif(1) * 10)",
    "above(data.frame(a = c(1, NA)))",
    "each(list(1:2, 3:4))",
    "choose(-1, 2)",
    "minus(runif(1))",
    "minus(draw())",
    "maybe(runif(1), FALSE)",
    "late()",
    r'framed(cat("middle\n"))',
    "reset(k)",
    "powers[[1]](3)",
    "sized(NULL)",
    "named(2)",
    "runif(2)",
    "tick()",
    "calls",
    "items",
    'is_level(factor(c("9", "10")), 9)',
    "c(list(a = 1), list(a = 2))",
    "unlist(list(m, m))",
    "length(words[2])",
    "as.integer(c(1, Inf))",
    "size(as_tibble(d))",
    "fit.wt$terms[[2]]",
    "fit.wt$call[1]",
    "basis",
    "iris %>% group_by(Species) %>% mutate(p = shapiro.test(Sepal.Width)$p.value) %>% distinct(p)",
    "influencePlot(lm(weight ~ feed, chickwts))",
    "part(v, 2:3)",
    "above(c(1, NA))",
    "product(25)",
    "for (x in list(v, cars$dist)) { sums <- cumsum(x); print(sums[2]) }",
    "high == c(1, NA, 0)",
    "codes",
    "paste(cars[1:2, ])",
    "columns(c(TRUE, TRUE, FALSE))",
    "spectrum(matrix(c(2, 1, 2, 3), 2))",
    "upper(diag(2), FALSE)",
    "rows(c(2, 2, 5))",
    "range(c(1, Inf, 3), finite = TRUE)",
    "c(a = 1, b = 2, use.names = FALSE)",
    "apply(diag(2), 1, range, simplify = FALSE)",
    "expand.grid(a = 1:2, KEEP.OUT.ATTRS = FALSE)",
    "transform(cars[1:2, ], z = 1, stringsAsFactors = FALSE)",
    "table(list(1:2, 3:4))",
    "unique(list(1:3, 1:3))",
    "summary(list(1, 2))",
    "str(list(1, 2))",
    "toString(list(1, NULL))",
    "data.frame(split(c(1.5, 2, 3, 4), c(2, 1, 2, 1)))",
    "tail(X, 1)",
    "chol(matrix(c(2, 0, 1, 2), 2))",
    "sweep(matrix(1:3, 1), 1, 1:3)",
    "cbind(cars[1:3, ], counts)",
    "species",
    "filled",
    'nlevels(c("a", "b"))',
    'sub("a|ab", "X", "abc")',
    'gsub("[[:alpha:]]", "", "caf\\u00e9 1")',
    "grouped %>% filter(v > c(2.5, 1.5))",
    "grouped %>% mutate(r = ifelse(n() > 1, v, 0))",
    "d %>% mutate(across(c(v, w), ~ .x / v))",
    "d %>% summarise(across(c(v, w), ~ sum(.x * v)))",
    "d %>% select(all_of(w), g)",
    "rbind(grouped, grouped) %>% summarise(n = n())",
    "d %>% summarise(r = runif(1), s = r * 2)",
    'read.table(text = c("a b", "\'x y\' 2", "z 3"), header = TRUE)',
    'read.table(text = "\'x\',2", sep = ",")',
    "predict(fits[[1]], data.frame(speed = 10))",
    "found",
    "levels(noisy(1))",
    "with(noisy(cars), 1)",
    'startsWith(c("a", "b"), noisy("a"))',
    'noisy(list(a = 1, b = 2))[c("a", "b")]',
    "sapply(1:2, `+`, noisy(1))",
    "cbind(print(diag(2)), 1)",
    "replicate(2, list(1))",
    'substr(c("abc", "def"), 1, sample(3, 1))',
    "cars[sample(50, 2), sample(2, 1)]",
    "unlist(list(c(1, NA) > 0, 2))",
    "list(c(a = 1, b = NA) > 0)",
    "table(c(1, 1, 2)) > c(1, NA)",
    "flags",
    "cbind(cars[1:3, ], X)",
    "young",
    "low",
    "short",
    "mark(base)",
    "X[cbind(1, 2)]",
    "X[t(c(2, 1))]",
    "X[which(X == 4, arr.ind = TRUE)]",
    "cars[cbind(1, 2)]",
    "which(cumsum(rep(0.1, 10)) >= 1)",
    "sum(c(0.1, 0.2, 0.3)) > 0.6",
    'gsub("[\\\\d]", "", "d1")',
    'gsub(".", "x", "a\\nb")',
    'formatC(diag(2), format = "f")',
    "class(c(NA, NA))",
    "is.numeric(c(NA, NA))",
    "rbind(data.frame(a = numeric(0), b = numeric(0)), c(5, 6))",
    "coded",
    "anyNA(NULL)",
    "tapply(factor(groups), 1:4 > 2, function(v) v[1])",
    "lchoose(4, 0.5)",
    "chol2inv(c(3, 1))",
    'sprintf("%.1f", factor(c(10, 2)))',
    "summary(list(a = 1, b = 2.5))",
    'among(c("b", "a"))',
    "spelt(airquality$Ozone[4:6])",
    "m & NA",
    'read.csv(text = c("a,b", "1,x ", "2,y"), strip.white = TRUE)$b',
    'read.csv(text = c("a", "99.0", "99"), na.strings = "99")',
}


@pytest.mark.parametrize("path", sorted(FOLDER.glob("lectures/*.json")), ids=lambda path: path.stem)
def test_lectures(path):
    for verdict, statement, expected, printed in verdicts(json.loads(path.read_text())):
        if statement.source in LEFT or statement.source.startswith("identical("):
            assert verdict == "left"
        else:
            assert verdict.startswith("right"), (statement.python, expected, printed)


def test_random_programs_are_right_or_left():
    counts = Counter()
    for program in json.loads(RECORDED.read_text()):
        for verdict, statement, expected, printed in verdicts(program):
            assert verdict != "wrong", (statement.python, expected, printed)
            counts[verdict] += 1
    assert counts["right"] > 0.9 * counts.total()
