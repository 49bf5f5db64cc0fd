"""Reading and writing a notebook, and what its cells and outputs hold."""

import itertools
import json
import re
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from coursework import files
from coursework.course import CourseError
from coursework.results import RESULTS_MIME, mark_of

# What "assignment" in a notebook's metadata may hold, by example.
STATED = {
    "edition": 1,
    "picture": 1,
    "needs": ["hm3_backpropagation"],
    "files": ["tables"],
    "marks": {"accuracy": ">= 0.9"},
    "labels": {"accuracy": "Test accuracy"},
}


def read(path: Path) -> NotebookNode:
    try:
        return parse(path.read_bytes(), path.name)
    except OSError as error:
        raise CourseError(f"{path.name} is not a readable notebook: {error}") from error


def read_assignment(path: Path) -> NotebookNode:
    """A notebook of the course, which must have something in it."""
    notebook = read(path)
    if not any(cell.source.strip() for cell in notebook.cells):
        raise CourseError(f"{path.name} is empty")
    stated = notebook.metadata.get("assignment", {})
    if not isinstance(stated, dict):
        raise CourseError(f'"assignment" in the metadata of {path.name} must be an object')
    for key, example in STATED.items():
        if not isinstance(stated.get(key, example), type(example)):
            raise CourseError(
                f'{path.name}: write "{key}" in its metadata as {json.dumps(example)}'
            )
    return notebook


def parse(content: bytes, name: str) -> NotebookNode:
    try:
        notebook: NotebookNode = nbformat.reads(content.decode("utf-8-sig"), as_version=4)
        for cell in notebook.cells:  # nbformat only logs what breaks its schema.
            cell.source = cell.source.encode(errors="replace").decode()  # Half an emoji.
            cell.setdefault("metadata", NotebookNode())
            if cell.cell_type == "code":
                cell.setdefault("outputs", [])
                cell.setdefault("execution_count", None)
    except (ValueError, AttributeError, TypeError, KeyError, nbformat.ValidationError) as error:
        raise CourseError(f"{name} is not a readable notebook: {error}") from error
    return notebook


def write(path: Path, notebook: NotebookNode) -> None:
    files.write_text(path, nbformat.writes(notebook) + "\n")


def code_cells(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if cell.cell_type == "code" and cell.source.strip()]


def outputs(notebook: NotebookNode) -> list[NotebookNode]:
    return [output for cell in code_cells(notebook) for output in cell.outputs]


def results(notebook: NotebookNode) -> NotebookNode | None:
    """The output of the notebook's `report` call."""
    return next((out for out in outputs(notebook) if RESULTS_MIME in out.get("data", {})), None)


def not_borne_out(notebook: NotebookNode) -> list[str]:
    return [
        output.data["text/plain"]
        for output in outputs(notebook)
        if output.get("metadata", {}).get("check") == "not borne out"
    ]


def title(notebook: NotebookNode) -> str:
    """The words of its first main heading, if it has one."""
    # Not at the top, since `update` must start in an environment of 0.1.0, which lacks it.
    from markdown_it import MarkdownIt

    for cell in notebook.cells:
        tokens = MarkdownIt().parse(cell.source) if cell.cell_type == "markdown" else []
        for opening, content in itertools.pairwise(tokens):
            if opening.type == "heading_open" and opening.tag == "h1":
                return "".join(part.content for part in content.children or []).strip()
    return ""


def question(notebook: NotebookNode) -> str:
    """The first paragraph in bold of its opening cell, as Markdown on one line."""
    opening = "".join(cell.source for cell in notebook.cells[:1] if cell.cell_type == "markdown")
    bold = re.search(r"^\*\*([^*]+)\*\*$", opening, re.MULTILINE)
    return " ".join(bold[1].split()) if bold else ""


def place_of(notebook: NotebookNode, index: int) -> str:
    """Words by which to find a cell: its number among those of its kind, and its first line."""
    cell = notebook.cells[index]
    above = [each for each in notebook.cells[:index] if each.source.strip()]
    number = 1 + sum(each.cell_type == cell.cell_type for each in above)
    first_line = cell.source.strip().partition("\n")[0][:60]
    return f"{cell.cell_type.capitalize()} cell {number} ({first_line})"


def _code_places(notebook: NotebookNode) -> list[int]:
    cells = enumerate(notebook.cells)
    return [index for index, cell in cells if cell.cell_type == "code" and cell.source.strip()]


def unfinished(notebook: NotebookNode) -> list[str]:
    """The cells that failed, were run out of order or were not run: one sentence for each kind."""
    faults: dict[str, list[int]] = {}
    latest = 0
    for index in _code_places(notebook):
        cell, fault = notebook.cells[index], ""
        if errors := [output.ename for output in cell.outputs if output.output_type == "error"]:
            fault = f"failed with {errors[0]}"
        elif cell.execution_count is None:
            fault = "was not run"
        elif cell.execution_count <= latest:
            fault = "was last run before the cell above it"
        latest = cell.execution_count or latest
        if fault:
            faults.setdefault(fault, []).append(index)
    return [_told(notebook, places, fault) for fault, places in faults.items()]


def edited_since_run(notebook: NotebookNode) -> str:
    """A sentence on the code that is not what the kernel had run when it reported its results."""
    report = results(notebook)
    ran = report.get("metadata", {}).get("ran", "").split() if report else []
    code = {index: notebook.cells[index] for index in _code_places(notebook) if ran}
    above_report = list(itertools.takewhile(lambda i: report not in code[i].outputs, code))
    edited = [index for index in above_report if mark_of(code[index].source) not in ran]
    return _told(notebook, edited, "is not the code that gave these results") if edited else ""


def _told(notebook: NotebookNode, places: list[int], fault: str) -> str:
    others = f" The same goes for {len(places) - 1} more." if places[1:] else ""
    return f"{place_of(notebook, places[0])} {fault}.{others}"
