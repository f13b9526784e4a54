"""Build the site. All that is generated goes into a temporary copy of docs/, never into docs/."""

import re
import shutil
import sys
import tempfile
from pathlib import Path

from sphinx.cmd.build import build_main

from builder.figures import add_figures
from builder.papers import write_page
from builder.reference import write_reference

DOCS = Path(__file__).resolve().parents[1]
SITE = DOCS.parent / "site"
# The pages outside docs/ that the manual links to, and their names on the site.
OUTSIDE_PAGES = {"../CHANGELOG.md": "changelog.md", "../datasets/README.md": "datasets.md"}


def _copy_pages(source: Path) -> None:
    shutil.copytree(DOCS, source, ignore=shutil.ignore_patterns("builder", "_output", ".*"))
    for path, name in OUTSIDE_PAGES.items():
        text = (DOCS / path).read_text(encoding="utf-8")
        (source / name).write_text(text.replace("](docs/", "]("), encoding="utf-8")
    for page in source.glob("*.md"):
        text = page.read_text(encoding="utf-8")
        for path, name in OUTSIDE_PAGES.items():
            text = text.replace(f"]({path}", f"]({name}")
        # On the site, a link to a paper leads to the page that is made from it.
        text = re.sub(r"(\]\(papers/\w+)\.qmd", r"\1.md", text)
        page.write_text(text, encoding="utf-8")


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "docs")
        _copy_pages(source)
        for page in sorted(source.glob("*.md")):
            add_figures(page)
        for paper in sorted(source.glob("papers/*.qmd")):
            write_page(paper)
        write_reference(source / "reference")
        # Sphinx warns of a broken link, and any warning fails the build.
        options = ["--fail-on-warning", "--quiet", "--doctree-dir", f"{folder}/trees"]
        status = build_main([*options, str(source), f"{folder}/site"])
        # The notebooks' runs leave files beside the site, so only the site itself is moved.
        shutil.rmtree(SITE, ignore_errors=True)
        shutil.move(f"{folder}/site", SITE)
    return status


if __name__ == "__main__":
    sys.exit(main())
