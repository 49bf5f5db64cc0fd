"""The pages that grading writes: each student's feedback, and all answers to one question."""

import functools
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2
from nbformat import NotebookNode

from coursework import files
from coursework.classroom.downloads import is_page
from coursework.classroom.entries import ADJUSTMENT, Entry
from coursework.course import notebooks
from coursework.course.exercises import Kind
from coursework.publish import pages
from coursework.publish.render import Renderer

DEFINES_MACRO = re.compile(r"\\((re)?newcommand|def|let|DeclareMathOperator)\b")
PAGES = pages.TEMPLATES.overlay(
    loader=jinja2.ChoiceLoader(
        [jinja2.PackageLoader("coursework.classroom"), jinja2.PackageLoader("coursework.publish")]
    )
)


@functools.cache
def _prompt(text: str, macros: str) -> str:
    """Without its diagrams."""
    return Renderer(macros=macros).markdown(re.sub(r"!\[.*?\]\(.*?\)", "", text))


def _macros(notebook: NotebookNode) -> str:
    """The Markdown that defines TeX macros, which any later cell may use."""
    prose = [cell.source for cell in notebook.cells if cell.cell_type == "markdown"]
    return "\n\n".join(text for text in prose if DEFINES_MACRO.search(text))


def _answer(text: str, attachments: dict[str, Any] | None, notebook: NotebookNode) -> str:
    """With a renderer of its own, so that no student's macros change another's answer."""
    return Renderer(macros=_macros(notebook)).markdown(text, attachments)


PAGES.globals.update(
    prose=_answer,
    prompt=lambda text, source: _prompt(text, _macros(source)),
    QUESTION=Kind.QUESTION,
)


def write_feedback(out: Path, entry: Entry) -> None:
    """It holds no hidden check, model answer or rubric, and nothing of other students."""
    page = pages.fill(
        PAGES.get_template("feedback.html"),
        title=notebooks.title(entry.assignment.source) or entry.assignment.name,
        entry=entry,
        adjustment=ADJUSTMENT,
    )
    files.write_text(_place(out, entry.submission.file), page)


def withdraw_feedback(out: Path, file: str) -> None:
    """For a file that is not graded. It may have been, before its student sent another."""
    if (place := _place(out, file)).is_file():
        place.unlink()


def _place(out: Path, file: str) -> Path:
    """An exported page is received as a folder, whose name its notebook's feedback would take."""
    path = out / "feedback" / file
    if is_page(path.parent.name):
        return path.parent.with_suffix(".page.html")
    return path.with_suffix(".html")


def write_marking_pages(folder: Path, entries: Sequence[Entry]) -> None:
    """A page for each written question and open task, in the order of `marks.csv`."""
    for number, result in enumerate(entries[0].results):
        if (item := result.item).kind != Kind.EXERCISE:
            page = pages.fill(
                PAGES.get_template("marking.html"),
                source=entries[0].assignment.source,
                title=item.title,
                shows_solutions=True,
                item=item,
                model=entries[0].assignment.source.cells[item.answers[0]],
                answers=[(entry, entry.results[number]) for entry in entries],
            )
            name = re.sub(r"\W+", "-", item.title.lower()).strip("-")
            files.write_text(folder / f"{name}.html", page)
