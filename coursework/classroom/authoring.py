"""An instructor's own course: laying it out, and adding an assignment to it."""

import os
from pathlib import Path

import tomlkit
from nbformat.v4 import new_code_cell

from coursework import files
from coursework.course import CourseError, layout, notebooks, outline
from coursework.course.words import counted
from coursework.publish import syllabus
from coursework.publish.markdown import as_text

TEMPLATE = Path(__file__).parent / "templates" / "assignment.ipynb"


def lay_out_course(folder: Path) -> list[str]:
    """Write the files that are not there yet, and say what was done."""
    root, written, report = layout.packaged_course(), 0, []
    # Our units would leave out the notebooks that an instructor has added.
    described = [] if layout.is_course(folder) else [root / outline.FILE, root / syllabus.FILE]
    for path in [*layout.find(root), *filter(Path.exists, described)]:
        name = path.relative_to(root)
        if not (folder / name).exists():
            with files.atomic(folder / name) as file:
                file.write(path.read_bytes())
            written += 1
        elif (folder / name).read_bytes() != path.read_bytes():
            report.append(f"Kept {name}, which differs from the course's copy")
    return [*report, f"Wrote {counted(written, 'file')} in {folder}"]


def start_assignment(here: Path, name: str, unit: str | None) -> list[str]:
    """A bare name goes in the working folder, or in homework/ from the top of the course."""
    root = layout.enclosing_course(here) or here
    file = Path(name.removesuffix(".ipynb") + ".ipynb")
    folder = root / outline.FOLDERS[0] if here == root and file.name == str(file) else here
    path = Path(os.path.normpath(folder / file))
    if not path.is_relative_to(root) or path.name.startswith(".") or "*" in name:
        raise CourseError(f"Choose a plain name inside {root}, such as hm6_trees or labs/lab1.")
    if path.exists():
        raise CourseError(f"{path} exists already.")
    outline.read(root)  # A slip in course.toml is reported before anything is written.

    notebook, words = notebooks.read(TEMPLATE), path.stem.replace("_", " ")
    title = as_text(words[0].upper() + words[1:])
    notebook.cells[0].source = notebook.cells[0].source.replace("TITLE", title)
    for cell in notebook.cells:  # Ids of its own tell it from other new assignments.
        cell.id = new_code_cell().id
    notebooks.write(path, notebook)
    if path in layout.find(root) and unit is None:
        return [f"Wrote {path}"]
    return [f"Wrote {path}", f"Added it to the unit {_enter(root, path, unit)!r} of {outline.FILE}"]


def _enter(root: Path, path: Path, title: str | None) -> str:
    """List a notebook in course.toml, whose comments and layout stay. Returns the unit's title."""
    file = root / outline.FILE
    stated = tomlkit.parse(file.read_text("utf-8-sig") if file.exists() else "")
    if "units" not in stated:
        stated["units"] = tomlkit.aot()
        for usual in outline.read(root).units:
            listed = [each.relative_to(root).as_posix() for each in usual.paths if each != path]
            if listed:
                stated["units"].append({"title": usual.title, "notebooks": listed})
    units = stated["units"]
    fitting = [unit for unit in units if title in (None, unit.get("title"))]
    if not fitting:
        units.append({"title": title or "Assignments"})
    unit = fitting[-1] if fitting else units[-1]
    unit.setdefault("notebooks", []).append(path.relative_to(root).as_posix())
    files.write_text(file, tomlkit.dumps(stated))
    return str(unit.get("title", ""))
