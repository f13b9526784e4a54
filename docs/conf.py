"""Sphinx's settings for the site, which `docs/build.sh` builds."""

from lmfit_r.base.version import VERSION

project = "lmfit_r"
release = VERSION

extensions = ["myst_nb", "sphinx_copybutton", "builder.links"]
smartquotes = False  # Readers copy "logit" and the like from sentences into code.
myst_heading_anchors = 3
# No page holds HTML, so that `<none>` in a sentence stays text.
myst_disable_syntax = ["html_inline"]
nb_execution_mode = "force"
nb_execution_in_temp = True
nb_execution_raise_on_error = True
copybutton_exclude = ".gp, .go"

html_theme = "furo"
html_title = f"lmfit_r {release}"
html_static_path = ["site.css"]
html_css_files = ["site.css"]
html_show_copyright = False
html_copy_source = False
