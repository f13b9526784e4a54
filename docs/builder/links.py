"""A Sphinx extension that links the functions named in a page's sentences to the reference.

The links are added to the site alone, so that the pages stay easy to read as Markdown.
"""

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.nodes import make_refnode

from builder.reference import label_for_code


def _link_code(app: Sphinx, document: nodes.document, page: str) -> None:
    labels = app.env.get_domain("std").labels
    for code in list(document.findall(nodes.literal)):
        label = label_for_code(code.astext())
        if label is None or isinstance(code.parent, nodes.reference | nodes.title):
            continue
        target_page, anchor, _ = labels[label]
        link = make_refnode(app.builder, page, target_page, anchor, code.deepcopy())
        link["classes"].append("to-reference")
        code.replace_self(link)


def setup(app: Sphinx) -> None:
    app.connect("doctree-resolved", _link_code)
