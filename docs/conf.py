"""The site. From the repository's root: sphinx-build -W -c docs . docs/_build/html

The root is the source folder, so that links between pages are the same here and on a git host.
"""

import inspect
import re
import shutil
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.util.logging import getLogger

import qdep
from qdep.measures.table import MEASURES

# Kept here, since a toctree in a Markdown page would show as code on a git host.
CONTENTS = {
    "Use": ["docs/install", "docs/guide", "notebooks/README", "docs/commands"],
    "Look up": [
        *("docs/api", "docs/inputs", "docs/files", "docs/measures", "docs/nulls"),
        *("docs/glossary", "data/README"),
    ],
    "Evidence": ["docs/calibration", "docs/performance"],
    "Maintain": ["docs/extending", "docs/methods", "CHANGELOG"],
}
# On these pages, a function's name in backticks links to its docstring.
LINKED_PAGES = {"docs/guide", "docs/inputs", "docs/nulls", "docs/glossary"}
FUNCTIONS = {name for name in qdep.__all__ if inspect.isfunction(getattr(qdep, name))}

project = "qdep"
release = qdep.__version__
root_doc = "README"
include_patterns = ["README.md", "CHANGELOG.md", "data/*", "docs/**", "notebooks/*"]
exclude_patterns = [".*", "docs/_build", "docs/templates"]
templates_path = [str(Path(__file__).parent / "templates")]

# Napoleon, since numpydoc would cut the text of an attribute that is also a property.
extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.autosummary", "sphinx.ext.napoleon"]
nb_execution_mode = "off"
myst_heading_anchors = 3
default_role = "py:obj"
autodoc_typehints = "none"
autosummary_ignore_module_all = False
napoleon_google_docstring = False
napoleon_use_param = False
napoleon_custom_sections = [("Attributes", "params_style")]
smartquotes_action = "D"  # dashes only: option values keep their straight quotes

html_theme = "furo"
html_title = f"qdep {release}"
html_static_path = ["site.css"]
html_css_files = ["site.css"]
html_show_copyright = False
html_copy_source = False


def toctree(pages: list[str], *options: str) -> str:
    return "\n".join(["", "```{toctree}", ":hidden:", *options, "", *pages, "```", ""])


def link_function(match: re.Match[str]) -> str:
    is_function = match[1] in FUNCTIONS and match[1] not in MEASURES
    return f"{{py:func}}`~qdep.{match[1]}`" if is_function else match[0]


def adapt_page(app: Sphinx, page: str, source: list[str]) -> None:
    if page == root_doc:
        source[0] += "".join(toctree(pages, f":caption: {key}") for key, pages in CONTENTS.items())
    elif page == "notebooks/README":
        source[0] += toctree(["[0-9]*"], ":glob:")
    elif page in LINKED_PAGES:
        source[0] = re.sub(r"(?<![`\[])`(\w+)`", link_function, source[0])


def finish(app: Sphinx, error: Exception | None) -> None:
    if error is None and app.builder.name == "html":
        for name in qdep.__all__:
            if f"docs/generated/qdep.{name}" not in app.env.found_docs:
                getLogger(__name__).warning("qdep.%s has no page", name)
        shutil.copy(Path(app.outdir, f"{root_doc}.html"), Path(app.outdir, "index.html"))


def setup(app: Sphinx) -> None:
    app.connect("source-read", adapt_page)
    app.connect("build-finished", finish)
