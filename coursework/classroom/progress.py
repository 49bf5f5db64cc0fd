"""`coursework check`: the grader's own steps, on the checks that a notebook holds."""

import copy
import textwrap
from pathlib import Path

from nbformat import NotebookNode

from coursework.classroom import marking, originals
from coursework.classroom.answers import Paper
from coursework.classroom.marking import Result, Status
from coursework.classroom.workers import Bench
from coursework.course import CourseError, notebooks, roles
from coursework.course.exercises import Kind
from coursework.course.words import counted

UNDONE = (Status.FAILED, Status.NOT_STARTED)


def source_of(path: Path, notebook: NotebookNode) -> NotebookNode:
    """The notebook as it was handed out, or else itself."""
    return originals.find(path, notebook) or roles.assign(copy.deepcopy(notebook))


def check_notebook(path: Path, timeout: float) -> list[Result]:
    notebook = notebooks.read(path)
    return check(path, notebook, source_of(path, notebook), timeout)


def check(path: Path, notebook: NotebookNode, source: NotebookNode, timeout: float) -> list[Result]:
    paper = Paper(notebook, source)
    if not paper.items:
        raise CourseError(
            f"{path.name} has no exercises. If an editor has dropped its cells' metadata, "
            "put it in your handout's folder and check it there."
        )
    answers = paper.answers()
    # A student has no reference solutions, so each of their answers stands beside the others.
    own = {
        item.name: "" if answers[item.name].problem else answers[item.name].text
        for item in paper.items
        if item.kind == Kind.EXERCISE
    }
    attempts = marking.attempts_on(paper.items, answers, others=own)
    verdicts = Bench(source, path.parent, path.parent, timeout).verdicts(attempts)
    by_cell = {attempt.cell: verdict for attempt, verdict in zip(attempts, verdicts, strict=True)}
    return marking.results(source, notebook, answers, by_cell)


def describe(results: list[Result]) -> str:
    width = max(len(result.item.title) for result in results)
    lines = []
    for result in results:
        earned = "?" if result.points is None else f"{result.points:g}"
        points = f"{earned} of {result.item.points:g}"
        lines.append(f"{result.item.title:{width}}  {result.status:11}  {points}")
        if result.reason and result.status != Status.NOT_STARTED:
            lines.append(textwrap.indent(result.detail or result.reason, "    "))
    coded = [result for result in results if result.item.kind == Kind.EXERCISE]
    passed = sum(result.points or 0 for result in coded)
    total = sum(result.item.points for result in coded)
    lines.append(
        f"\nThe exercises earn {passed:g} of {counted(total, 'point')} "
        "on the checks that you can see. The grader may try other inputs too."
    )
    return "\n".join(lines)


def is_complete(results: list[Result]) -> bool:
    return not any(result.status in UNDONE for result in results)
