"""Finding the course's notebooks, and reading their code and outputs."""

import ast
import copy
import hashlib
import re
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path
from typing import Any

import nbformat
from IPython.core.inputtransformer2 import TransformerManager
from nbformat import NotebookNode

from coursework import files
from coursework.results import RESULTS_MIME

FOLDERS = ("homework", "challenges", "generative", "final_project")
PACKAGE = Path(__file__).parents[1]


class CourseError(Exception):
    """A mistake that the command line reports without a traceback."""


def course_root() -> Path:
    """The course that holds the working folder, or else the checkout that holds this package."""
    for folder in [Path.cwd(), *Path.cwd().parents, PACKAGE.parent]:
        if find(folder):
            return folder
    raise CourseError("No course here: go to its folder, or make one with `coursework init DIR`.")


def packaged_course() -> Path:
    """The notebooks that came with this package: inside the wheel, or in the checkout."""
    for folder in (PACKAGE / "course", PACKAGE.parent):
        if find(folder):
            return folder
    raise CourseError("This copy of the package came with a handout, and holds no notebooks.")


def requirements() -> dict[str, list[str]]:
    """What this package depends on, by extra. The key "" has what it always needs."""
    groups: dict[str, list[str]] = {}
    for line in metadata.requires("dl-coursework") or []:
        requirement, _, extra = line.partition("; extra == ")
        groups.setdefault(extra.strip("'\""), []).append(requirement)
    return groups


def install_hint(module: str) -> str:
    """The command that installs a missing module, if one of the extras brings it."""
    name = module.partition(".")[0].replace("_", "-")
    for extra, group in requirements().items():
        if extra and any(name in re.split(r"[^\w-]", requirement) for requirement in group):
            return f"It is in the {extra} extra: pip install 'dl-coursework[{extra}]'"
    return ""


def find(root: Path, names: Sequence[str] = ()) -> list[Path]:
    """The notebooks in course order; with `names`, those whose name starts with one of them."""
    paths = [
        path
        for folder in FOLDERS
        for path in sorted(
            root.glob(f"{folder}/[!.]*.ipynb"), key=lambda p: (p.stem.startswith("bonus"), p.stem)
        )
    ]
    prefixes = tuple(Path(name).stem.lower() for name in names)
    for prefix in prefixes:
        if not any(path.stem.lower().startswith(prefix) for path in paths):
            known = ", ".join(path.stem for path in paths)
            raise CourseError(f"No notebook's name starts with {prefix!r}. There are: {known}.")
    return [path for path in paths if not names or path.stem.lower().startswith(prefixes)]


def read(path: Path) -> NotebookNode:
    try:
        notebook: NotebookNode = nbformat.reads(path.read_text("utf-8-sig"), as_version=4)
    except (OSError, ValueError, AttributeError, TypeError, nbformat.ValidationError) as error:
        raise CourseError(f"{path.name} is not a readable notebook: {error}") from error
    return notebook


def write(path: Path, notebook: NotebookNode) -> None:
    files.write_text(path, nbformat.writes(notebook) + "\n")


def code_cells(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if cell.cell_type == "code" and cell.source.strip()]


def outputs(notebook: NotebookNode) -> list[NotebookNode]:
    return [output for cell in code_cells(notebook) for output in cell.outputs]


def parse(source: str) -> ast.Module:
    return ast.parse(TransformerManager().transform_cell(source))


def _canonical(source: str) -> str:
    """A cell's syntax tree without docstrings, spelled the same by every Python version."""

    def spell(node: object) -> object:
        if isinstance(node, list):
            return [spell(item) for item in node]
        if not isinstance(node, ast.AST):
            return node
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and ast.get_docstring(node):
            node.body = node.body[1:]
        if isinstance(node, ast.JoinedStr):  # Some versions add empty pieces to f-strings.
            node.values = [part for part in node.values if getattr(part, "value", None) != ""]
        fields = [(k, spell(v)) for k, v in ast.iter_fields(node) if v is not None and v != []]
        return type(node).__name__, fields

    try:
        return ascii(spell(parse(source)))
    except SyntaxError:
        return source  # The kernel will report it, with its cell.


def code_digest(notebook: NotebookNode) -> str:
    """A hash that ignores prose, comments and formatting."""
    cells = [_canonical(cell.source) for cell in code_cells(notebook)]
    return hashlib.sha256(ascii(cells).encode()).hexdigest()


def outputs_are_current(notebook: NotebookNode) -> bool:
    """Whether the saved outputs came from the code that the notebook holds now."""
    return bool(notebook.metadata.get("coursework", {}).get("code") == code_digest(notebook))


def with_outputs(source: NotebookNode, executed: NotebookNode) -> NotebookNode:
    """Today's text of a notebook, with the outputs of a run of the same code."""
    merged = copy.deepcopy(source)
    for cell, ran in zip(code_cells(merged), code_cells(executed), strict=True):
        cell.outputs, cell.execution_count = ran.outputs, ran.execution_count
    merged.metadata["coursework"] = {"code": code_digest(executed)}
    return merged


def results(notebook: NotebookNode) -> NotebookNode | None:
    """The output of the notebook's `report` call."""
    return next((out for out in outputs(notebook) if RESULTS_MIME in out.get("data", {})), None)


def title(notebook: NotebookNode) -> str:
    prose = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    heading = re.search(r"^# (.+)", prose, re.MULTILINE)
    return heading[1] if heading else "Untitled"


def unfinished(notebook: NotebookNode) -> list[str]:
    """The cells that were not run, were run out of order, or failed."""
    problems, latest = [], 0
    for number, cell in enumerate(code_cells(notebook), 1):
        errors = [output.ename for output in cell.outputs if output.output_type == "error"]
        place = f"Code cell {number} ({cell.source.strip().splitlines()[0][:60]})"
        if errors:
            problems.append(f"{place} failed with {errors[0]}.")
        elif cell.execution_count is None:
            problems.append(f"{place} was not run.")
        elif cell.execution_count <= latest:
            problems.append(f"{place} was last run before the cell above it.")
        latest = cell.execution_count or latest
    return problems


def definitions(path: Path) -> dict[str, Any]:
    """A notebook's imports, functions, classes and constants, without running its experiments."""

    def defines(node: ast.stmt) -> bool:
        if isinstance(node, ast.Assign):  # A constant or a type alias, but not a matrix such as X.
            return re.match(r"\(?[A-Z]\w", ast.unparse(node.targets[0])) is not None
        return isinstance(node, ast.Import | ast.ImportFrom | ast.FunctionDef | ast.ClassDef)

    statements = [node for cell in code_cells(read(path)) for node in parse(cell.source).body]
    module = ast.Module(list(filter(defines, statements)), type_ignores=[])
    namespace: dict[str, Any] = {"__name__": "__main__"}
    exec(compile(module, path.name, "exec"), namespace)
    return namespace
