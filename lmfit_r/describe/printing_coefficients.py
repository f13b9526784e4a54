"""`printCoefmat`: a table of estimates and their tests, printed as in a summary."""

from dataclasses import replace

import pandas as pd

from lmfit_r.base.arguments import check_digits
from lmfit_r.base.errors import DataError
from lmfit_r.base.labelled import Labelled
from lmfit_r.listings.coefficient_table import coefficient_grid
from lmfit_r.listings.layout import Section, to_text
from lmfit_r.results.printable import current_style


def printCoefmat(
    x: pd.DataFrame, digits: int | None = None, signif_stars: bool | None = None
) -> None:
    """Print a table of coefficients with short p-values and stars.

    Args:
        x: A table of estimates, standard errors, test statistics and p-values. The last column's
            name starts with "Pr(".
        digits: The significant digits; by default two fewer than the option's.
        signif_stars: Whether to mark the p-values with stars.

    Returns:
        None.

    Example:
        >>> printCoefmat(coef(summary(lm("dist ~ speed", data("cars")))), signif_stars=False)
                     Estimate Std. Error t value Pr(>|t|)
        (Intercept) -17.57909    6.75844 -2.6011  0.01232
        speed         3.93241    0.41551  9.4640 1.49e-12
    """
    names = [str(name) for name in getattr(x, "columns", ())]
    if len(names) != 4 or not names[-1].startswith("Pr("):
        raise DataError('`x` must have four columns, the last with a name such as "Pr(>|t|)"')
    style = current_style()
    if signif_stars is not None:
        style = replace(style, show_signif_stars=signif_stars)
    table = Labelled(x.index, names, x.to_numpy(dtype=float))
    shown_digits = style.fewer(2) if digits is None else check_digits(digits)
    grid, legend = coefficient_grid(table, shown_digits, style)
    print(to_text([Section((), grid, legend)], style))
