"""The tables that grading writes: every file's score, each item's points, and the LMS's import."""

import hashlib
import shutil
import time
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from coursework import files
from coursework.classroom import sheets
from coursework.classroom.answers import stub
from coursework.classroom.entries import ADJUSTMENT, Assignment, Entry
from coursework.classroom.marking import Result, Status
from coursework.classroom.roster import Roster
from coursework.course.exercises import Kind
from coursework.course.words import counted

# Short right answers coincide. These are the student's own characters, without white space.
LONG_ANSWER = {Kind.QUESTION: 120, Kind.EXERCISE: 300, Kind.TASK: 300}


class Score(NamedTuple):
    student: str
    file: str
    assignment: str = ""
    points: float | None = None
    out_of: float | None = None
    note: str = ""


def score_of(entry: Entry) -> Score:
    """A replaced file has no points, so that the column adds up."""
    whose = entry.submission.student, entry.submission.file, entry.assignment.name
    if entry.replaced_by:
        note = f"Replaced by {entry.replaced_by.submission.file}, since the latest counts"
        return Score(*whose, note=f"{note}; this one earns {entry.total:g} of {entry.out_of:g}")
    notes = [f"Marking pending for {counted(entry.pending, 'point')}"] if entry.pending else []
    notes += filter(None, [_lateness(entry)])
    notes += filter(None, (_remark(entry, result) for result in entry.results))
    if adjustment := entry.mark(ADJUSTMENT).points:
        notes.append(f"Adjusted by {adjustment:+g}")
    return Score(*whose, entry.total, entry.out_of, "; ".join(notes + entry.notes))


def _lateness(entry: Entry) -> str:
    """An LMS knows when work came in. Elsewhere there is only the file's date."""
    if entry.submission.late:
        return "Late"
    due = entry.assignment.course.due.get(entry.assignment.path)
    if due is None or entry.submission.lms:
        return ""
    deadline = due if isinstance(due, datetime) else datetime.combine(due, datetime.max.time())
    if entry.submission.time <= deadline.timestamp():
        return ""
    saved = datetime.fromtimestamp(entry.submission.time, deadline.tzinfo)
    return f"Late, going by its file's date of {saved:%Y-%m-%d %H:%M}"


def _remark(entry: Entry, result: Result) -> str:
    label = result.item.title.partition(":")[0]
    if entry.mark(result.item.name).points is not None:
        return "" if result.points is None else f"{label} overridden"
    if "ran out of time" in result.reason:
        return f"{label} ran out of time"
    remarks = {
        Status.FAILED: "failed",
        Status.NOT_STARTED: "not started",
        Status.SAVED: "scored from the saved run",
        Status.RERUN: "scored from a rerun, which no saved run agrees with",
    }
    return f"{label} {remarks[result.status]}" if result.status in remarks else ""


def flag_identical(entries: Sequence[Entry]) -> None:
    """Note the long answers that several students share to the letter."""
    sharing = defaultdict(list)
    for entry in entries:
        for result in entry.results:
            own = _own_text(entry, result)
            if result.answer.started and len(own) >= LONG_ANSWER[result.item.kind]:
                sharing[result.item.title.partition(":")[0], own].append(entry)
    for (label, _), group in sharing.items():
        for entry in group if len(group) > 1 else []:
            others = [other.person for other in group if other is not entry]
            more = f" and {len(others) - 3} more" if len(others) > 3 else ""
            entry.notes.append(f"{label} is identical to that of {', '.join(others[:3])}{more}")


def _own_text(entry: Entry, result: Result) -> str:
    cells = [entry.assignment.source.cells[index] for index in result.item.answers]
    given = "\n".join(stub(cell.source) for cell in cells if cell.cell_type == "code").splitlines()
    lines = [line for line in result.answer.text.splitlines() if line not in given]
    return "".join("".join(lines).split())


def write_scores(out: Path, scores: Sequence[Score]) -> Path | None:
    """If somebody has edited the last one, it is copied first. Returns that copy."""
    path, stamp, copy = out / "scores.csv", out / ".verdicts" / "scores", None
    if path.exists() and (not stamp.exists() or stamp.read_text() != _digest(path)):
        copy = Path(shutil.copy2(path, out / time.strftime("scores-edited-%Y%m%d-%H%M%S.csv")))
    sheets.write(path, [Score._fields, *scores])
    files.write_text(stamp, _digest(path))
    return copy


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def write_points(folder: Path, entries: Sequence[Entry]) -> None:
    """A row for each student, and a column for each item. What is pending stays empty."""
    items = [f"{result.item.title} ({result.item.points:g})" for result in entries[0].results]
    rows: list[Sequence[str | float | None]] = [
        ["student", "file", *items, "adjustment", "total", "out_of", "pending"]
    ]
    for entry in entries:
        points = [*map(entry.points, entry.results), entry.mark(ADJUSTMENT).points]
        totals = entry.total, entry.out_of, entry.pending
        rows.append([entry.person, entry.submission.file, *points, *totals])
    sheets.write(folder / "points.csv", rows)


def write_import(
    folder: Path,
    assignment: Assignment,
    entries: Sequence[Entry],
    roster: Roster,
    column: str | None,
) -> int:
    """Only final totals go to the LMS. Returns how many."""
    (folder / "import.csv").unlink(missing_ok=True)  # An error must not leave older marks.
    totals = {e.person: e.total for e in entries if not e.pending and e.person in roster.students}
    content = roster.import_file(assignment.name, entries[0].out_of, totals, column)
    with files.atomic(folder / "import.csv") as file:
        file.write(content)
    return len(totals)
