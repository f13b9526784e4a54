"""What `modelsummary`, `equation` and `explain` return."""

import pandas as pd

from lmfit_r.listings import exports
from lmfit_r.listings.layout import Listing, Section
from lmfit_r.listings.vectors import Style
from lmfit_r.results.printable import Printed


class ModelSummary(Printed):
    """Models side by side. A notebook shows the HTML table."""

    def __init__(self, listing: Listing) -> None:
        self._sections = listing

    def _listing(self, style: Style) -> Listing:
        return self._sections

    def _repr_html_(self) -> str:
        return self.to_html()

    def to_frame(self) -> pd.DataFrame:
        """The cells, as text."""
        grid = self._sections[0].grid
        assert grid is not None
        cells = [[cell.strip() for cell in row] for row in zip(*grid.columns)]
        return pd.DataFrame(cells, grid.rows, [header.strip() for header in grid.headers])


class Equation(str):
    """The fitted equation as text. A notebook shows it as mathematics."""

    latex: str  # Without the marks that open and close mathematics.

    def __repr__(self) -> str:
        return str(self)

    def to_latex(self) -> str:
        """Displayed mathematics, for the amsmath package."""
        return f"\\[\n{self.latex}\n\\]"

    def to_markdown(self) -> str:
        """Displayed mathematics between `$$` marks."""
        return f"$$\n{self.latex}\n$$"

    _repr_latex_ = to_markdown


class Explanation(Printed, str):
    """Sentences about a fit, a line each."""

    def _listing(self, style: Style) -> Listing:
        return [Section([line]) for line in self.split("\n")]

    def _repr_html_(self) -> str:
        return exports.to_html(self._whole())
