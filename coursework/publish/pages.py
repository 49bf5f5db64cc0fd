"""The frame that every page shares."""

from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup
from pygments.formatters.html import HtmlFormatter

from coursework.course.words import counted
from coursework.publish import markdown, mathjax

FOLDER = Path(__file__).with_name("templates")
TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(FOLDER), autoescape=True, trim_blocks=True, lstrip_blocks=True
)
TEMPLATES.filters["counted"] = counted
TEMPLATES.filters["highlight"] = lambda code: Markup(markdown.highlighted(code, "python"))
TEMPLATES.globals["code_style"] = lambda name: Markup(
    "\n".join(HtmlFormatter(style=name).get_token_style_defs(".highlight"))
)


def fill(template: jinja2.Template, **values: Any) -> str:
    return mathjax.with_glyphs(template.render(**values))
