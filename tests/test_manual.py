"""The README and docs/: their links lead somewhere, and their commands are the product's."""

import re
import shlex

import pytest
from conftest import ROOT

from coursework.cli import parser

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"(?m)^#+ (.+)", page.read_text("utf-8"))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_links_lead_to_a_file_and_a_heading(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


@each_page
def test_the_commands_to_copy_are_understood(page):
    for line in re.findall(r"(?m)^ {4,}(?:\S+=\S+ )*\S*coursework (.+)", page.read_text("utf-8")):
        parser().parse_args(shlex.split(re.sub(r"[][]", "", line), comments=True))
