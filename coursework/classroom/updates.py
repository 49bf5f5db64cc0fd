"""Bringing a folder up to a new handout, keeping the student's work and all that is replaced."""

import contextlib
import hashlib
import json
import shutil
import subprocess
import sys
import tempfile
import time
import tomllib
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from importlib import metadata
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from packaging.requirements import Requirement

from coursework import extras, files
from coursework.classroom import originals
from coursework.classroom.merging import merged
from coursework.course import CourseError, layout, needs, notebooks, outline
from coursework.course.words import counted

MAX_UNPACKED_BYTES = 500_000_000
HELPERS = Path("coursework")
PROJECT = Path("pyproject.toml")
COPIES = "replaced"


def update_from(handout: Path, folder: Path) -> list[str]:
    """`coursework update`. Returns what was done."""
    if not layout.is_course(folder):
        raise CourseError(f"{folder} holds no notebooks. Name your own folder with --into.")
    with _unpacked(handout) as root:
        if root.resolve() == folder.resolve():
            raise CourseError("That is the folder to update. Name your own with --into.")
        names = [*(p.relative_to(root) for p in layout.find(root)), *originals.notebook_names(root)]
        given = {name: notebooks.read(root / name) for name in names}
        data = {name: (root / name).read_bytes() for name in originals.data_files(root)}
        kit = [*_helpers(root), PROJECT, Path("README.md"), Path(outline.FILE)]
        contents = {name: (root / name).read_bytes() for name in kit if (root / name).exists()}
    report = [f"Added {name}" for name in given if not (folder / name).exists()]
    report += [*bring_up_to_date(folder, given, contents, data), *_reinstall(folder)]
    if project := contents.get(PROJECT):
        report += _missing_libraries(project.decode(), given.values())
    return report


@contextlib.contextmanager
def _unpacked(handout: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as scratch:
        top = handout
        if zipfile.is_zipfile(handout):
            top = Path(scratch)
            try:
                with zipfile.ZipFile(handout) as archive:
                    if sum(each.file_size for each in archive.infolist()) > MAX_UNPACKED_BYTES:
                        raise CourseError(f"{handout} unpacks to more than 500 MB.")
                    archive.extractall(top)
            except (zipfile.BadZipFile, RuntimeError) as error:
                raise CourseError(f"{handout} cannot be unpacked: {error}") from error
        roots = [root for root in [top, *sorted(top.glob("*"))] if _is_handout(root)]
        if not roots:
            raise CourseError(f"{handout} is not a handout: a folder, or a zip of one.")
        yield roots[0]


def _is_handout(folder: Path) -> bool:
    return (folder / HELPERS / "__init__.py").is_file()


def _helpers(root: Path) -> list[Path]:
    paths = [path for path in (root / HELPERS).rglob("*") if "__pycache__" not in path.parts]
    return [path.relative_to(root) for path in paths if path.is_file()]


def bring_up_to_date(
    folder: Path,
    given: Mapping[Path, NotebookNode],
    kit: Mapping[Path, bytes],
    data: Mapping[Path, bytes],
) -> list[str]:
    """Everything is worked out, and then copied aside, before the first file is replaced."""
    for path in filter(Path.is_file, [*layout.find(folder), *(folder / name for name in given)]):
        if b"BEGIN SOLUTION" in path.read_bytes():
            raise CourseError(f"{path} holds solutions. Choose another folder.")
    contents, report = dict(kit), []
    if not _is_handout(folder):  # Its README is somebody else's.
        for name in [name for name in kit if (folder / name).exists()]:
            report.append(f"Kept {name}, which is not a handout's")
            del contents[name]
    for name, notebook in given.items():
        contents[name], notes = _updated(folder, name, notebook)
        report += [f"{name.name}: {note}" for note in notes]
    checksums = {name: hashlib.sha256(data[name]).hexdigest().encode() for name in data}
    for name, checksum in checksums.items():  # A student's edit stays, unless ours is new.
        is_known = _holds(folder / originals.checksum_place(name), checksum)
        if not (is_known and (folder / name).exists()):
            contents[name] = data[name]

    changed = [name for name, content in contents.items() if not _holds(folder / name, content)]
    outdated = [name for name in _helpers(folder) if name not in kit]
    if replaced := [name for name in changed if (folder / name).exists()] + outdated:
        copies = _copy_aside(folder, replaced)
        report += [f"Updated {name}, keeping your answers" for name in replaced if name in given]
        report.append(f"What was replaced is in {copies}. Close and reopen any open notebook.")
    stored = {originals.place(name): _as_bytes(notebook) for name, notebook in given.items()}
    stored |= {originals.checksum_place(name): checksum for name, checksum in checksums.items()}
    for name, content in [*((name, contents[name]) for name in changed), *stored.items()]:
        with files.atomic(folder / name) as file:
            file.write(content)
    for name in outdated:
        (folder / name).unlink()
    return [*report, f"Wrote {counted(len(changed), 'file')} in {folder}"]


def _updated(folder: Path, name: Path, new: NotebookNode) -> tuple[bytes, list[str]]:
    if not (folder / name).exists():
        return _as_bytes(new), []
    try:
        own = notebooks.read(folder / name)
    except CourseError:
        return _as_bytes(new), ["It could not be read, so no answers were carried over."]
    version = own.metadata.get(originals.VERSION)
    if version is not None and version == new.metadata.get(originals.VERSION):
        return (folder / name).read_bytes(), []
    original = None
    with contextlib.suppress(CourseError):
        original = notebooks.read(folder / originals.place(name))
    notebook, notes = merged(new, own, original)
    return _as_bytes(notebook), notes


def _as_bytes(notebook: NotebookNode) -> bytes:
    return str(nbformat.writes(notebook)).encode()


def _holds(path: Path, content: bytes) -> bool:
    return path.is_file() and path.read_bytes() == content


def _copy_aside(folder: Path, names: list[Path]) -> Path:
    (folder / COPIES).mkdir(exist_ok=True)
    copies = Path(tempfile.mkdtemp(prefix=time.strftime("%Y-%m-%d_%H%M_"), dir=folder / COPIES))
    for name in names:
        (copies / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(folder / name, copies / name)
    return copies


def _missing_libraries(project_file: str, given: Iterable[NotebookNode]) -> list[str]:
    """A later assignment may need libraries that the first did not."""
    project = tomllib.loads(project_file)["project"]
    optional = project["optional-dependencies"]
    lines = [line for extra in needs.extras_for(given) for line in optional.get(extra, [])]
    missing = set()
    for library in map(Requirement, project["dependencies"] + lines):
        has_build = library.marker is None or library.marker.evaluate()
        if has_build and not list(metadata.distributions(name=library.name)):
            library.marker = None
            missing.add(f'"{library}"')
    command = " ".join([extras.install_command().rstrip(), *sorted(missing)])
    return [f"It needs libraries that you lack. Install them with: {command}"] if missing else []


def _reinstall(folder: Path) -> list[str]:
    """If pip copied the helpers from this folder, notebooks would go on importing the old ones."""
    for package in metadata.distributions(name="dl-coursework"):
        origin = json.loads(package.read_text("direct_url.json") or "{}")
        if origin.get("url") == folder.resolve().as_uri() and not origin["dir_info"].get(
            "editable"
        ):
            command = [sys.executable, "-m", "pip", "install", "--quiet", "--editable", str(folder)]
            if subprocess.call(command):
                again = subprocess.list2cmdline(command)
                raise CourseError(f"The files are updated, but installing them failed: {again}")
            return ["Installed the new helpers. Restart any running kernel."]
    return []
