"""`coursework publish`: a site made from the handouts alone, so that it can hold no solution."""

import tempfile
import zipfile
from collections.abc import Sequence
from pathlib import Path

from coursework import files
from coursework.classroom import handout
from coursework.classroom.handout import Given
from coursework.course import CourseError, outline
from coursework.course.outline import Outline
from coursework.publish import syllabus
from coursework.publish.site import Site

MARK = ".for-students"


def publish(
    root: Path, paths: Sequence[Path], folder: Path, pdf_engine: str
) -> tuple[list[str], dict[Path, str]]:
    """Add these notebooks to the site in `folder`. Returns what was done, and the failures."""
    _refuse_mixing(root, folder)
    course = outline.read(root)
    site = Site(course, students_folder=folder)
    given, failures = handout.prepare(course, paths)
    report = handout.account(course, given)
    files.write_text(folder / MARK, "")
    for path, assignment in given.items():
        download = f"{course.names[path]}.zip"
        try:
            problems = site.add(path, assignment.notebook, download, assignment.data)
        except CourseError as error:
            failures[path] = str(error)
            continue
        _write_zip(course, path, assignment, folder / download)
        report += [f"{course.names[path]}: {problem}" for problem in problems]
    count = len(paths) - len(failures)
    if (root / syllabus.FILE).exists():
        try:
            report += syllabus.write(course, folder, pdf_engine)
        except CourseError as error:
            failures[root / syllabus.FILE] = str(error)
    report.append(f"{count} of {len(paths)} published. Open {site.finish()}")
    return report, failures


def _refuse_mixing(root: Path, folder: Path) -> None:
    """Whoever uploads the folder uploads all that is in it."""
    if folder.resolve().is_relative_to((root / "site").resolve()):
        raise CourseError("site/ is the instructors' copy, with solutions. Choose another folder.")
    if (folder / MARK).exists():
        return
    if other := next((p for kind in ("ipynb", "html") for p in folder.rglob(f"*.{kind}")), None):
        raise CourseError(
            f"{other} may hold solutions. Choose a folder without pages or notebooks."
        )


def _write_zip(course: Outline, path: Path, assignment: Given, target: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch, files.atomic(target) as file:
        handout.write(course, {path: assignment}, Path(scratch, target.stem))
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
            for member in sorted(filter(Path.is_file, Path(scratch).rglob("*"))):
                archive.write(member, member.relative_to(scratch))
