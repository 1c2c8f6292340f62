"""The manual as a site: `make docs`."""

from typing import Any

project = "topicstrata"
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
html_theme = "furo"
html_title = project
myst_heading_anchors = 3
autodoc_member_order = "bysource"
autodoc_typehints_format = "short"
napoleon_use_ivar = True  # Or a dataclass's fields would be listed twice.
python_maximum_signature_line_length = 88


def setup(app: Any) -> None:
    # scikit-learn adds a set_…_request to each method, whose docstring links to its own manual.
    app.connect("autodoc-skip-member", lambda _, __, name, *___: name.endswith("_request") or None)
