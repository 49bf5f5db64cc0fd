"""A notebook as one HTML file that needs no network."""

import ast
import contextlib
import copy
import functools
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
from markupsafe import Markup
from nbconvert import TemplateExporter
from nbformat import NotebookNode

from coursework.course import CourseError, digests, exercises, names, notebooks, roles
from coursework.course.exercises import Kind, is_answer, role
from coursework.publish import headline, outputs, pages, pictures
from coursework.publish.render import Relink, Renderer
from coursework.regions import without_hidden

MAX_BYTES = 2_950_000
MALFORMED = (AttributeError, LookupError, TypeError, ValueError, jinja2.TemplateError)


class Standing(NamedTuple):
    """A line of the list of exercises and questions at the top of a page."""

    title: str
    cell: int | None  # The place of its answer, unless that is missing.
    out_of: float
    status: str = ""
    points: float | None = None
    reason: str = ""


class Page(NamedTuple):
    html: str
    problems: list[str]  # What it cannot show.
    stale: str  # Why its results may not be those of its code.


def page(
    notebook: NotebookNode,
    path: Path,
    standings: Sequence[Standing] | None = None,
    relink: Relink | None = None,
    **extra: Any,
) -> Page:
    """Without `standings`, they are read from the saved outputs. `extra` goes to page.html."""
    try:
        return _page(notebook, path, standings, Renderer(path.parent, relink=relink), extra)
    except MALFORMED as error:
        raise CourseError(f"{path.name} has malformed outputs or metadata: {error!r}") from error


def _page(
    notebook: NotebookNode,
    path: Path,
    standings: Sequence[Standing] | None,
    renderer: Renderer,
    extra: dict[str, Any],
) -> Page:
    shown = copy.deepcopy(notebook)
    with contextlib.suppress(CourseError):  # Making a handout reports it.
        roles.assign(shown)
    stale = staleness(notebook, path.parent)
    if standings is None:
        standings = _saved_standings(shown, trusted=not stale)
    links = [_prompt_of(shown, standing.cell) for standing in standings]
    for index, cell in enumerate(shown.cells):
        renderer.place = notebooks.place_of(notebook, index)
        _prepare(cell, index, renderer)
    body, _ = _exporter().from_notebook_node(shown)
    opening = next((cell.source for cell in shown.cells if cell.cell_type == "markdown"), "")
    heading = re.search(r"(?s)<h1>(.*?)</h1>", opening)
    body, sections = _with_anchors(body.replace(heading[0], "", 1) if heading else body)
    html = pages.fill(
        pages.TEMPLATES.get_template("page.html"),
        title=notebooks.title(notebook) or path.stem,
        heading=heading and Markup(heading[1]),
        body=Markup(body),
        sections=sections,
        headline=headline.of(notebook),
        stale=stale,
        standings=list(zip(standings, links, strict=True)),
        unfinished=notebooks.unfinished(notebook),
        not_borne_out=notebooks.not_borne_out(notebook),
        problems=renderer.problems,
        shows_solutions=roles.holds_solutions(notebook),
        **extra,
    )
    if len(html) > MAX_BYTES:
        html = pictures.all_shrunk(html)
    size = [f"The page has {len(html) / 1e6:.1f} MB. Clear some outputs to bring it under 3 MB."]
    return Page(html, renderer.problems + (size if len(html) > MAX_BYTES else []), stale)


def staleness(notebook: NotebookNode, folder: Path) -> str:
    """Why the results may not be those of the code, or else nothing."""
    if digests.outputs_are_current(notebook, folder):
        return ""
    if edited := notebooks.edited_since_run(notebook):
        return edited
    if "coursework" in notebook.metadata:
        return "The code has changed since `coursework run` last saved this notebook."
    return ""


def _saved_standings(notebook: NotebookNode, trusted: bool) -> list[Standing]:
    standings = []
    with contextlib.suppress(CourseError):
        for item in exercises.items(notebook):
            checks = [notebook.cells[index] for index in item.checks]
            status = ""
            if any(out.output_type == "error" for cell in checks for out in cell.outputs):
                status = "failed"
            elif item.kind == Kind.EXERCISE and checks and all(c.execution_count for c in checks):
                status = "passed" if trusted else ""
            standings.append(Standing(item.title, item.answers[0], item.points, status))
    return standings


def _prompt_of(notebook: NotebookNode, answer: int | None) -> str:
    if answer is None:
        return ""
    has_prompt = answer > 0 and notebook.cells[answer - 1].cell_type == "markdown"
    return f"#cell-{answer - 1 if has_prompt else answer}"


def _prepare(cell: NotebookNode, index: int, renderer: Renderer) -> None:
    """Leave what cells.html.j2 shows: safe HTML for Markdown and rich outputs, and a label."""
    cell["anchor"], cell["is_answer"] = f"cell-{index}", is_answer(cell)
    if cell.cell_type == "markdown":
        cell.source = renderer.markdown(cell.source, cell.get("attachments"))
    elif cell.cell_type == "code":
        cell.source = without_hidden(cell.source)
        cell.outputs = list(outputs.shown(cell.outputs, renderer, f"output-{index}"))
        label = "Check" if role(cell).get("grade") else "Set-up" if _is_set_up(cell) else "Code"
        cell["label"] = "Solution" if is_answer(cell) else label


def _is_set_up(cell: NotebookNode) -> bool:
    if names.tagged([cell], names.SETUP):
        return True
    with contextlib.suppress(SyntaxError):
        statements = names.parse(cell.source).body
        imports = [node for node in statements if isinstance(node, ast.Import | ast.ImportFrom)]
        return 0 < len(imports) == len(statements)
    return False


@functools.cache
def _exporter() -> TemplateExporter:
    """Not its subclass for HTML, which would only parse the whole page once more."""
    return TemplateExporter(
        template_name="lab",
        template_file="cells.html.j2",
        extra_template_paths=[str(pages.FOLDER)],
        default_preprocessors=[],
        exclude_input_prompt=True,
        exclude_output_prompt=True,
        filters={"highlight_code": lambda code, **_: pages.TEMPLATES.filters["highlight"](code)},
    )


def _with_anchors(body: str) -> tuple[str, list[tuple[str, Markup]]]:
    """Headings get the ids that JupyterLab gives them, so that links to them work."""
    sections = []

    def anchored(heading: re.Match[str]) -> str:
        level, content = heading[1], Markup(heading[2])
        anchor = content.striptags().replace(" ", "-")
        if level in "12":
            sections.append((anchor, Markup(re.sub(r"</?a\b.*?>", "", content))))
        return Markup('<h{0} id="{1}">{2}</h{0}>').format(level, anchor, content)

    return re.sub(r"(?s)<h([1-6])>(.*?)</h\1>", anchored, body), sections
