"""`alias`: which columns of a model are combinations of the others."""

from fractions import Fraction
from math import floor

import numpy as np

from lmfit_r.base.labelled import Labelled
from lmfit_r.core.abilities import HasIndependentRows, require
from lmfit_r.core.headings import Expression
from lmfit_r.listings.layout import Grid, Listing, Section
from lmfit_r.listings.vectors import Style, row_names
from lmfit_r.results.pandas_types import Table, table
from lmfit_r.results.printable import Fields, Printed

# The defaults of `fractions` in the MASS package.
_MOST_QUOTIENTS = 10
_LARGEST_QUOTIENT = 2000


def _fraction(value: float) -> str:
    """A number as a continued fraction that stops once it is close."""
    quotients = [floor(value)]
    rest = value - quotients[0]
    while len(quotients) <= _MOST_QUOTIENTS and rest > 1 / _LARGEST_QUOTIENT:
        quotients.append(floor(1 / rest))
        rest = 1 / rest - quotients[-1]
    result = Fraction(quotients.pop())
    for quotient in reversed(quotients):
        result = quotient + 1 / result
    return str(result)


def _fractions_listing(source: Labelled, style: Style) -> Listing:
    columns = [[_fraction(value) for value in column] for column in source.values.T.tolist()]
    width = max((len(cell) for column in columns for cell in column), default=0)
    cells = [[cell.rjust(width) for cell in column] for column in columns]
    return [Section((), Grid(row_names(source.rows), source.columns, cells, left=True))]


class Aliases(Printed, Fields):
    """`Complete` has a row for each aliased column, in terms of the others; or it is None."""

    _fields = ("Model", "Complete")

    def __init__(self, model: Expression, complete: Table | None) -> None:
        self.Model = model
        self.Complete = complete

    def _listing(self, style: Style) -> Listing:
        listing = [Section(["Model :", *str(self.Model).split("\n"), ""])]
        if self.Complete is None:
            return listing
        return [*listing, Section(["Complete :"]), *self.Complete._listing(style), Section([""])]


def alias(object: HasIndependentRows) -> Aliases:
    """Show why coefficients are NA: each aliased column as a combination of the others.

    Args:
        object: A fit.

    Returns:
        The formula as `Model`, and the combinations as `Complete`, which prints as fractions.

    Example:
        >>> alias(lm("mpg ~ wt + I(wt / 2)", data("mtcars")))
        Model :
        mpg ~ wt + I(wt/2)
        Complete :
                (Intercept) wt
        I(wt/2)   0         1/2
    """
    model = require(object, HasIndependentRows, "alias")
    formula = Expression.of(model.design.terms.formula)
    solution = model.solution
    names = model.design.names
    aliased = np.setdiff1d(np.arange(len(names)), solution.kept)
    if not len(aliased):
        return Aliases(formula, None)
    multipliers = -solution.null_space()[solution.kept].T
    multipliers[np.abs(multipliers) < 1e-6] = 0.0
    aliased_names = [names[place] for place in aliased]
    combinations = Labelled(aliased_names, model.estimates.kept_names, multipliers)
    return Aliases(formula, table(combinations, _fractions_listing))
