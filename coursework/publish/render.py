"""Anybody's Markdown and HTML, as HTML that runs nothing and fetches nothing."""

import html
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import nh3
from bs4 import BeautifulSoup, Tag
from markupsafe import Markup

from coursework.publish import markdown, mathjax, pictures
from coursework.publish.markdown import PLACEHOLDER, Formula

TAGS = nh3.ALLOWED_TAGS | set("audio big font input label section source tfoot video".split())
SCRIPTED = {"canvas", "embed", "iframe", "object", "script"}
DROPPED = SCRIPTED | {"button", "select", "style", "svg", "textarea", "title"}
UNWRAPPED = set("body form head html link main meta noscript picture progress".split())
ATTRIBUTES = {
    "*": set(
        "align alt checked class color colspan controls dir face for height hidden id loop "
        "open rowspan size src start style title type valign width".split()
    ),
    "a": {"href", "name"},
}
CLEANER = nh3.Cleaner(
    tags=TAGS,
    clean_content_tags=DROPPED,
    attributes=ATTRIBUTES,
    url_schemes={"attachment", "data", "file", "http", "https", "mailto"},
)
TAG = re.compile(r"<(/?([A-Za-z][^\s/<>]*))")
Relink = Callable[[str], dict[str, str]]  # From a link's address to the attributes in its place.


class Renderer:
    """For one page, or one student's answer. What it cannot show goes into `problems`."""

    def __init__(
        self, folder: Path | None = None, macros: str = "", relink: Relink | None = None
    ) -> None:
        """`macros` is Markdown that is not shown, but whose formulas define macros."""
        self.folder = folder  # Where pictures are looked for.
        self.relink = relink
        self.place = ""  # The cell that is being rendered, in words.
        self.problems: list[str] = []
        self._typesetter = mathjax.Typesetter()
        if macros:
            self.markdown(macros)

    def markdown(self, source: str, attachments: Mapping[str, Any] | None = None) -> Markup:
        markup, formulas = markdown.to_html(source)
        markup = _with_words_as_text(markup)
        lost = {name.lower() for _, name in TAG.findall(markup)} & (SCRIPTED | {"svg"})
        notices = "".join(self.not_shown(f"an HTML <{name}> element") for name in sorted(lost))
        return Markup(self.html(markup, attachments, formulas) + Markup(notices))

    def latex(self, source: str) -> Markup:
        """Plain text with formulas, whose brackets are not escaped as Markdown's are."""
        text, formulas = markdown.without_formulas(re.sub(r"(?<!\\)\\([][()])", r"\\\\\1", source))
        return self.html(html.escape(text), formulas=formulas)

    def html(
        self,
        markup: str,
        attachments: Mapping[str, Any] | None = None,
        formulas: Sequence[Formula] = (),
    ) -> Markup:
        def written(text: str) -> str:
            return PLACEHOLDER.sub(lambda match: formulas[int(match[1])].source, text)

        soup = BeautifulSoup(CLEANER.clean(markup), "html.parser", multi_valued_attributes=None)
        for text in soup.find_all(string=PLACEHOLDER):
            if text.find_parent(["pre", "code"]):
                text.replace_with(written(text))
        for element in soup.find_all(True):
            element.attrs = {name: written(str(value)) for name, value in element.attrs.items()}
            if str(element.get("href")).startswith("data:"):
                del element["href"]
            if self.relink and element.has_attr("href"):
                element.attrs.update(self.relink(str(element.attrs.pop("href"))))
            if element.has_attr("src") or element.name == "img":
                self._embed(element, attachments or {})
        return Markup(PLACEHOLDER.sub(lambda m: self.formula(formulas[int(m[1])]), str(soup)))

    def formula(self, formula: Formula) -> Markup:
        try:
            drawing = self._typesetter.svg(formula.tex, formula.display)
        except mathjax.TexError as error:
            source = Markup("<code>{}</code> ").format(formula.source)
            return source + self.not_shown("a formula, whose TeX stands in its place", str(error))
        kind = "equation" if formula.display else "formula"
        template = Markup('<span class="{}" role="math" aria-label="{}">{}</span>')
        return template.format(kind, formula.tex.strip(), Markup(drawing))

    def not_shown(self, what: str, why: str = "") -> Markup:
        problem = f"{what} ({why})" if why else what
        self.problems.append(f"{self.place}: the page cannot show {problem}.")
        return Markup('<span class="missing">Not shown: {}.</span>').format(problem)

    def _embed(self, element: Tag, attachments: Mapping[str, Any]) -> None:
        source = str(element.get("src", ""))
        try:
            element["src"] = pictures.located(source, attachments, self.folder)
        except (pictures.Missing, ValueError) as reason:
            kind = "the picture" if element.name == "img" else "the recording"
            name = unquote(source).removeprefix("attachment:")[:80]
            notice = self.not_shown(f"{kind} {name}".strip(), str(reason))
            shown = element.find_parent(["audio", "video"]) or element
            shown.replace_with(BeautifulSoup(notice, "html.parser"))


def _with_words_as_text(markup: str) -> str:
    """Words such as <unk> are no HTML, and a grader must see them. Nor is a lone <title>."""
    closed = {name.lower() for written, name in TAG.findall(markup) if written.startswith("/")}
    elements = TAGS | UNWRAPPED | {"embed"} | (DROPPED & closed)
    return TAG.sub(
        lambda tag: tag[0] if tag[2].lower() in elements else html.escape(tag[0]), markup
    )
