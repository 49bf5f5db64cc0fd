"""`coursework grade`: from a folder or an LMS's download to marks, feedback and an import file."""

import shutil
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from filelock import FileLock, Timeout
from nbformat import NotebookNode
from nbformat.v4 import new_notebook

from coursework import files
from coursework.classroom import feedback, gradebook, roster, submissions
from coursework.classroom.answers import Answer, Paper
from coursework.classroom.entries import Assignment, Entry
from coursework.classroom.examiner import Examiner
from coursework.classroom.gradebook import Score
from coursework.classroom.marks import MarkSheet
from coursework.classroom.matching import assignment_of
from coursework.classroom.roster import Roster
from coursework.classroom.submissions import Submission
from coursework.course import CourseError, exercises, notebooks, outline, roles
from coursework.course.outline import Outline
from coursework.course.words import counted

NOT_GRADED = "Not graded: "


@dataclass(frozen=True)
class Settings:
    out: Path
    roster: Path | None = None
    column: str | None = None
    confirm: Sequence[str] | None = None  # Whose open tasks to rerun. Empty means everybody's.
    jobs: int | None = None
    timeout: float = 120


def grade(root: Path, source: Path | None, settings: Settings) -> bool:
    """Grade all that `out` has received, `source` included. True if every student got a mark."""
    out = settings.out
    if (out / "scores.csv").exists() and not (out / ".received").exists():
        raise CourseError(f"{out / 'scores.csv'} exists. Choose another folder with --out.")
    try:
        with FileLock(out / ".lock", timeout=0):
            return _grade(root, source, settings)
    except Timeout as error:
        raise CourseError(f"Another command is grading into {out}.") from error


def _grade(root: Path, source: Path | None, settings: Settings) -> bool:
    out = settings.out
    listed = _stored_roster(settings)
    MarkSheet(out / "marks.csv")  # A slip in it is reported before the long part.
    received = submissions.receive(source, out)
    people = listed or roster.implied(received)
    entries, scores = _read(received, outline.read(root), people)
    classes = defaultdict(list)
    for entry in sorted(entries, key=lambda entry: entry.person):
        classes[entry.assignment].append(entry)
    if settings.column and len(classes) > 1:
        raise CourseError("--column names one assignment's. Give each assignment its own --out.")
    _examine(classes, settings)

    sheet = MarkSheet(out / "marks.csv")  # Again, since somebody may have been marking meanwhile.
    sheet.apply(entries)
    graded = {assignment: _latest(group) for assignment, group in classes.items()}
    outdated = sheet.write([entry for group in graded.values() for entry in group])
    for assignment, group in graded.items():
        gradebook.flag_identical(group)
        gradebook.write_points(out / assignment.name, group)
        feedback.write_marking_pages(out / assignment.name, group)
    for score in scores:
        feedback.withdraw_feedback(out, score.file)
    for entry in entries:
        feedback.write_feedback(out, entry)
        if listed and entry.person not in listed.students:
            entry.notes.append("Not in the roster")
    scores = sorted([*scores, *map(gradebook.score_of, entries)], key=lambda score: score[:2])
    if listed:
        present = {listed.match(submission) for submission in received}
        scores += [
            Score(name, "", note="No submission") for name in listed.students if name not in present
        ]
    copy = gradebook.write_scores(out, scores)

    for score in scores:
        points = "" if score.points is None else f"{score.points:g} of {score.out_of:g}. "
        print(f"{score.file or score.student}: {points}{score.note}".strip())
    print(f"\nThe scores are in {out / 'scores.csv'}")
    if copy:
        print(f"It had been edited, and that version is now {copy.name}. Edit marks.csv instead.")
    if outdated:
        print(
            f"At its end, marks.csv keeps {counted(outdated, 'row')} whose answer no longer counts."
        )
    exported = [
        _export(assignment, group, people, settings) for assignment, group in graded.items()
    ]
    return all(exported) and not any(score.note.startswith(NOT_GRADED) for score in scores)


def _stored_roster(settings: Settings) -> Roster | None:
    """A roster is given once, and serves until another is. Its name may tell its assignment."""
    folder = settings.out / ".roster"
    if settings.roster:
        roster.read(settings.roster)
        content = settings.roster.read_bytes()
        shutil.rmtree(folder, ignore_errors=True)
        with files.atomic(folder / settings.roster.name) as file:
            file.write(content)
    return next(map(roster.read, folder.glob("[!.]*")), None)


def _read(
    received: Sequence[Submission], course: Outline, people: Roster
) -> tuple[list[Entry], list[Score]]:
    """The notebooks that answer an assignment, and a row with the reason for each other file."""
    sources, broken = _sources(course)
    entries, others = [], []
    for submission in received:
        try:
            if submission.problem:
                raise CourseError(submission.problem)
            notebook = notebooks.parse(submission.content, Path(submission.file).name)
            path, answers = _answers_in(notebook, sources, broken, submission.file)
        except CourseError as error:
            note = f"Set aside: {error}" if submission.aside else f"{NOT_GRADED}{error}"
            others.append(Score(submission.student, submission.file, note=note))
            continue
        person = people.match(submission) or submission.student
        submission = replace(submission, late=submission.late or person in people.late)
        assignment = Assignment(path, sources[path], course)
        entries.append(Entry(submission, person, assignment, notebook, answers))
    return entries, others


def _sources(course: Outline) -> tuple[dict[Path, NotebookNode], dict[Path, str]]:
    """The course's notebooks, and what is wrong with each that cannot be graded against."""
    sources, broken = {}, {}
    for path, name in course.names.items():
        sources[path] = new_notebook()  # Its name may yet tell that an answer is to it.
        try:
            sources[path] = notebooks.read_assignment(path)
            exercises.items(roles.assign(sources[path]))
        except CourseError as error:
            broken[path] = f"the course's own {name} needs mending first: {error}"
    return sources, broken


def _answers_in(
    notebook: NotebookNode, sources: dict[Path, NotebookNode], broken: dict[Path, str], file: str
) -> tuple[Path, dict[str, Answer]]:
    try:
        path = assignment_of(notebook, sources, file)
        if path in broken:
            raise CourseError(broken[path])
        return path, Paper(notebook, sources[path]).answers()
    except (RecursionError, MemoryError, ValueError, TypeError, AttributeError) as error:
        raise CourseError(f"its cells cannot be read ({error})") from error


def _examine(classes: dict[Assignment, list[Entry]], settings: Settings) -> None:
    known = {name for group in classes.values() for entry in group for name in _names(entry)}
    if unknown := set(settings.confirm or []) - known:
        raise CourseError(f"There is no student {unknown.pop()!r}; see scores.csv for the names.")
    store = settings.out / ".verdicts"
    examiners = [(Examiner(each, store, settings.timeout), classes[each]) for each in classes]
    for examiner, entries in examiners:
        examiner.confirm_reference(entries)
    for examiner, entries in examiners:
        if settings.confirm is not None:
            wanted = set(settings.confirm) or known
            chosen = [_newest(own) for own in _by_person(entries) if wanted & _names(own[0])]
            for line in examiner.rerun_tasks(chosen):
                print(line, flush=True)
        examiner.examine(entries, settings.jobs)


def _names(entry: Entry) -> set[str]:
    return {entry.person, entry.submission.student}


def _by_person(entries: Sequence[Entry]) -> list[list[Entry]]:
    groups = defaultdict(list)
    for entry in entries:
        groups[entry.person].append(entry)
    return list(groups.values())


def _newest(own: Sequence[Entry]) -> Entry:
    """An untouched handout that came along with the work is no resubmission."""
    worked = [
        entry
        for entry in own
        if any(answer.text and answer.started for answer in entry.answers.values())
    ]
    return max(worked or own, key=lambda entry: entry.submission.order)


def _latest(entries: Sequence[Entry]) -> list[Entry]:
    """Each student's entry that counts. The others are told which that is."""
    chosen = []
    for own in _by_person(entries):
        latest = _newest(own)
        chosen.append(latest)
        earlier = [entry for entry in own if entry is not latest]
        for entry in earlier:
            entry.replaced_by = latest
        if (count := len(own) + latest.submission.replaced) > 1:
            latest.notes.append(f"The latest of {count} files, which counts")
        if any(entry.total > latest.total for entry in earlier):
            latest.notes.append("An earlier file earns more")
    return chosen


def _export(
    assignment: Assignment, entries: Sequence[Entry], people: Roster, settings: Settings
) -> bool:
    folder = settings.out / assignment.name
    if waiting := sum(bool(entry.pending) for entry in entries):
        print(
            f"{assignment.name}: marking is pending for {counted(waiting, 'student')}. "
            f"Read the answers in {folder}, fill in {settings.out / 'marks.csv'} and grade again."
        )
    remembered = folder / ".column"
    column = settings.column or (remembered.read_text("utf-8") if remembered.exists() else None)
    try:
        count = gradebook.write_import(folder, assignment, entries, people, column)
    except CourseError as error:
        print(f"{assignment.name}: no file for the LMS was written. {error}")
        return False
    if column:
        files.write_text(remembered, column)
    totals = counted(len(entries), "total")
    print(f"{assignment.name}: {folder / 'import.csv'} has {count} of {totals}")
    return True
