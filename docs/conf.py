"""Settings of the site that `make docs` builds."""

import re

project = "prsolve"
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon", "sphinx_click"]
default_role = "literal"
myst_heading_anchors = 4

autodoc_member_order = "groupwise"
autodoc_typehints = "signature"
python_maximum_signature_line_length = 80
python_use_unqualified_type_names = True
napoleon_use_ivar = True
napoleon_use_param = False

html_theme = "furo"
html_title = "prsolve"
html_show_copyright = False
html_copy_source = False

_INPUT = re.compile(r"str \| [~\w.]*PathLike\[str\] \| [~\w.]*Graph \|.*?tuple\[object, \.\.\.\]")
_ARRAY = re.compile(r"[~\w.]*Buffer \|.*?_NestedSequence\[complex \| bytes \| str\]")


def setup(app):
    def shorten(app, kind, name, value, options, signature, returned):
        """Python expands these aliases to several lines of NumPy's private types."""
        return signature and _ARRAY.sub("ArrayLike", _INPUT.sub("Input", signature)), returned

    app.connect("autodoc-process-signature", shorten)
