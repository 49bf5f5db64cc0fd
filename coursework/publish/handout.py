"""Laying out a copy of the course: whole for an instructor, or without solutions for students."""

import json
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from coursework import files
from coursework.data import shipped
from coursework.publish import notebooks
from coursework.publish.notebooks import PACKAGE

Contents = Iterator[tuple[Path, bytes]]

NAME_LINE = "**Name:** (write your name here)"


def lay_out(contents: Contents, folder: Path) -> tuple[int, list[Path]]:
    """Write the files that are not there yet. Returns their number, and those kept as they were."""
    written, kept = 0, []
    for name, content in list(contents):
        if not (folder / name).exists():
            with files.atomic(folder / name) as file:
                file.write(content)
            written += 1
        elif (folder / name).read_bytes() != content:
            kept.append(name)
    return written, kept


def with_solutions(root: Path) -> Contents:
    return ((path.relative_to(root), path.read_bytes()) for path in notebooks.find(root))


def for_students(root: Path, paths: list[Path]) -> Contents:
    """The notebooks, and an installable copy of the helpers, since the wheel has the solutions."""
    for path in paths:
        yield path.relative_to(root), nbformat.writes(student_version(path)).encode()
    for path in PACKAGE.rglob("*.*"):
        name = path.relative_to(PACKAGE)
        if path.is_file() and not {"__pycache__", "course", "shipped"} & set(name.parts):
            yield "coursework" / name, path.read_bytes()
    for path in shipped("diabetes").parent.iterdir():
        yield Path("coursework", "shipped", path.name), path.read_bytes()
    yield Path("README.md"), (Path(__file__).parent / "templates" / "handout.md").read_bytes()
    yield Path("pyproject.toml"), _project_file().encode()


def student_version(path: Path) -> NotebookNode:
    from nbgrader.preprocessors import ClearHiddenTests, ClearOutput, ClearSolutions, LockCells

    notebook = notebooks.read(path)
    for step in (LockCells, ClearSolutions, ClearHiddenTests, ClearOutput):
        notebook, _ = step().preprocess(notebook, {})
    notebook.metadata.pop("coursework", None)
    notebook.cells.insert(1, nbformat.v4.new_markdown_cell(NAME_LINE, id="name"))
    return notebook


def _project_file() -> str:
    needs = notebooks.requirements()
    extras = "\n".join(f"{name} = {json.dumps(group)}" for name, group in needs.items() if name)
    return f"""[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"

[project]
name = "dl-coursework"
version = "{metadata.version("dl-coursework")}"
requires-python = ">=3.11"
dependencies = {json.dumps(needs[""])}
scripts = {{ coursework = "coursework.publish.cli:main" }}

[project.optional-dependencies]
{extras}

[tool.hatch.build.targets.wheel]
packages = ["coursework"]
"""
