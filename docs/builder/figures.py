"""Putting the figures that a page's examples draw into the site's copy of the page."""

import re
from pathlib import Path

import matplotlib.pyplot as plt
from matplotlib.figure import Figure

from builder.examples import run_examples


def _description(figure: Figure) -> str:
    """Words for a reader who can't see the figure, from the labels of its first panel."""
    panel = figure.axes[0]
    axes = " against ".join(filter(None, [panel.get_ylabel(), panel.get_xlabel()]))
    words = ": ".join(filter(None, [panel.get_title(), axes])) or "The example's figure"
    return re.sub(r"[\s\[\]\\]+", " ", words)


def add_figures(page: Path) -> None:
    """Save each figure beside the page, and show it under the example that drew it."""
    plt.switch_backend("Agg")
    text = page.read_text(encoding="utf-8")
    pieces, copied, count = [], 0, 0
    for example in run_examples(page):
        pieces.append(text[copied : example.end])
        copied = example.end
        for number in plt.get_fignums():
            count += 1
            figure, name = plt.figure(number), f"{page.stem}-{count}.png"
            figure.savefig(page.with_name(name), dpi=110)
            pieces.append(f"\n![{_description(figure)}]({name})\n")
        plt.close("all")
    page.write_text("".join(pieces) + text[copied:], encoding="utf-8")
