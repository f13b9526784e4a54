import pytest

from lmfit_r import FormulaError, LimitError
from lmfit_r.language.deparse import deparse
from lmfit_r.language.program import parse_program


def statements(source):
    return [deparse(node) for node in parse_program(source).statements]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("a = 1; b <- a +\n 2\n-3", ["a <- 1", "b <- a + 2", "-3"]),
        ("f(a = 1,\n b\n + 2)", ["f(a = 1, b + 2)"]),
        ("{ if (a) b\n else c\n d }", ["{if (a) b else c; d}"]),
        ("if (a) b\n(c)", ["if (a) b", "(c)"]),
        ("sapply(x, \\(i, k = 2) i^k, 3)", ["sapply(x, function(i, k = 2) i^k, 3)"]),
        ("for (i in 1:3)\n x[[i]] <<- next", ["for (i in 1:3) x[[i]] <<- next"]),
        ("switch(k, a = , b = 1)", ["switch(k, a = , b = 1)"]),
        ("x |> lm(y ~ ., data = _) -> fit", ["x |> lm(y ~ ., data = `_`) -> fit"]),
        ("f(~ a, 'x#y') # note", ['f(~a, "x#y")']),
        ("f(1)(2)", ["f(1)(2)"]),
        ('r"(a\\b)"; "\\x41\\u3b2"', ['"a\\\\b"', '"Aβ"']),
        ("iffy <- in.range", ["iffy <- in.range"]),
    ],
)
def test_statements_end_where_r_ends_them(source, expected):
    assert statements(source) == expected


def test_assignments_group_from_the_right():
    (node,) = parse_program("a <- b <- y ~ x").statements
    assert [deparse(arg) for arg in node.args] == ["a", "b <- y ~ x"]


def test_comments_and_places_are_kept():
    source = "# first\nf(1, # (second)\n  2)  # third\n"
    program = parse_program(source)
    assert [comment.symbol for comment in program.comments] == ["# first", "# (second)", "# third"]
    _, start, end = program.statements[0].origin
    assert source[start:end] == "f(1, # (second)\n  2)"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("a\nb c", "line 11: an operator is missing"),
        ("x <- c(1,\n2\ny <- 3", "line 12: a comma or a closing bracket is missing"),
        ("f(1,\n2\n\n", "line 10: this bracket is never closed"),
        ("a\n{\nb", "line 11: this bracket is never closed"),
        ("a\n\n'b", "line 12: this ' is never closed"),
        ("a +\n", "line 10: the code ends too soon"),
        ("a\n}", "line 11: a name or a number is missing"),
        ("for (1 in x) y", "line 10: a name is missing"),
    ],
)
def test_a_syntax_error_names_its_line(source, message):
    with pytest.raises(FormulaError, match=message):
        parse_program(source, first_line=10)


@pytest.mark.parametrize("source", ["{" * 100, "if (a) " * 100, "x" * 3_000_000], ids=range(3))
def test_limits(source):
    with pytest.raises(LimitError):
        parse_program(source)
