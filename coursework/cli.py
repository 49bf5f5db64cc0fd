"""The `coursework` command. Heavy imports wait until a subcommand needs them."""

import argparse
import io
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from coursework.settings import PROFILES


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError
    return int(text)


def days(text: str) -> int:
    if int(text) < 0:
        raise ValueError
    return int(text)


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser("coursework", description="Run and publish the notebooks.")
    commands = top.add_subparsers(required=True, metavar="COMMAND")

    running = commands.add_parser("run", help="run notebooks and write site/")
    running.set_defaults(command=run)
    running.add_argument(
        "--profile",
        choices=PROFILES,
        help="the size of the run (default: COURSEWORK_PROFILE, or else quick)",
    )
    running.add_argument("--save", action="store_true", help="keep the outputs in the notebooks")
    running.add_argument("--force", action="store_true", help="use no stored run or sweep")
    running.add_argument(
        "--jobs", type=positive, help="notebooks at a time (default: as fit if quick, or else 1)"
    )

    pruning = commands.add_parser("prune", help="delete the stored runs of old sweeps")
    pruning.set_defaults(command=prune)
    pruning.add_argument(
        "--days", type=days, default=30, help="keep those used in this many days (default: 30)"
    )

    exporting = commands.add_parser("html", help="write site/, with solutions, from saved outputs")
    exporting.set_defaults(command=html)

    publishing = commands.add_parser("publish", help="write the students' site, with no solutions")
    publishing.set_defaults(command=publish)
    handing = commands.add_parser("handout", help="write the students' version of the course")
    handing.set_defaults(command=handout)
    starting = commands.add_parser("init", help="lay out the notebooks, with their solutions")
    starting.set_defaults(command=init)
    for command in (publishing, handing, starting):
        command.add_argument("folder", type=Path, metavar="DIR")
    for command in (running, exporting, publishing, handing):
        command.add_argument("names", nargs="*", metavar="NAME", help="such as hm4 (default: all)")

    adding = commands.add_parser("new", help="start an assignment of your own")
    adding.set_defaults(command=new)
    adding.add_argument("name", metavar="NAME", help="such as hm6_trees or labs/lab1")
    adding.add_argument(
        "--unit", metavar="TITLE", help="its unit in course.toml (default: the last)"
    )

    printing = commands.add_parser("syllabus", help="write it as HTML, PDF, docx and rtf")
    printing.set_defaults(command=syllabus)
    printing.add_argument("folder", type=Path, nargs="?", metavar="DIR", help="default: site")
    for command in (printing, publishing):
        command.add_argument(
            "--pdf-engine", default="weasyprint", metavar="NAME", help="pandoc's, such as xelatex"
        )

    one_page = commands.add_parser("export", help="check a notebook, and write the page to hand in")
    one_page.set_defaults(command=export)
    one_page.add_argument("notebook", type=Path)
    one_page.add_argument(
        "--no-check", action="store_true", help="run none of its code, as for another's notebook"
    )

    checking = commands.add_parser("check", help="list a notebook's exercises as passed or not")
    checking.set_defaults(command=check)
    checking.add_argument("notebook", type=Path)

    updating = commands.add_parser("update", help="bring your folder up to a corrected handout")
    updating.set_defaults(command=update)
    updating.add_argument("handout", type=Path, help="the new handout: a folder or a zip")
    updating.add_argument("--into", type=Path, metavar="DIR", help="default: the course you are in")

    grading = commands.add_parser("grade", help="grade submissions; this runs the students' code")
    grading.set_defaults(command=grade)
    grading.add_argument(
        "source",
        type=Path,
        nargs="?",
        help="a folder, or a zip from Canvas or Moodle (default: only what --out holds already)",
    )
    grading.add_argument("--out", type=Path, default=Path("grades"), help="default: grades")
    grading.add_argument("--roster", type=Path, metavar="CSV", help="the LMS's gradebook export")
    grading.add_argument(
        "--column", metavar="NAME", help="the roster's column for these marks, if it is in doubt"
    )
    grading.add_argument(
        "--confirm",
        nargs="*",
        metavar="STUDENT",
        help="rerun the open task of these students (default: of all) at the laptop size",
    )
    grading.add_argument("--jobs", type=positive, help="submissions at a time (default: by cores)")
    for command in (one_page, checking, grading):
        command.add_argument(
            "--timeout", type=positive, default=120, help="seconds an exercise (default: 120)"
        )

    listing = commands.add_parser("results", help="print the saved results as a Markdown table")
    listing.set_defaults(command=results)
    listing.add_argument("--write", type=Path, metavar="FILE", help="put it in, say, README.md")
    opening = commands.add_parser("lab", help="open JupyterLab, which gets any further options")
    opening.set_defaults(command=lab)
    return top


def run(options: argparse.Namespace) -> int:
    from coursework.course import layout
    from coursework.publish import building
    from coursework.publish.run import Runner

    root = layout.course_root()
    paths = _chosen(root, options.names)
    runner = Runner(
        root, options.profile, force=options.force, save=options.save, jobs=options.jobs
    )
    print(f"Running {', '.join(p.stem for p in paths)} at the {runner.profile} profile", flush=True)
    return _report(*building.build_site(root, runner.run_all(paths)))


def prune(options: argparse.Namespace) -> int:
    from coursework import sweeps
    from coursework.course.words import counted

    count, size = sweeps.prune(options.days)
    print(f"Deleted {counted(count, 'stored run')} ({size / 1e6:,.1f} MB).")
    return 0


def html(options: argparse.Namespace) -> int:
    from coursework.course import layout
    from coursework.publish import building

    root = layout.course_root()
    outcomes = map(building.saved, _chosen(root, options.names))
    return _report(*building.build_site(root, outcomes))


def _chosen(root: Path, names: Sequence[str]) -> list[Path]:
    from coursework.course import layout, outline

    if not names and (unlisted := outline.read(root).unlisted):
        listing = ", ".join(str(path.relative_to(root)) for path in unlisted)
        print(f"Left out {listing}, which no unit of {outline.FILE} names")
    return layout.find(root, names)


def _report(lines: Sequence[str], failures: Mapping[Path, str]) -> int:
    for path, message in failures.items():
        print(f"\n{path.stem} failed: {message}", file=sys.stderr)
    print(*lines, sep="\n")
    return 1 if failures else 0


def publish(options: argparse.Namespace) -> int:
    from coursework.classroom import student_site
    from coursework.course.layout import course_root

    root = course_root()
    paths = _chosen(root, options.names)
    return _report(*student_site.publish(root, paths, options.folder, options.pdf_engine))


def syllabus(options: argparse.Namespace) -> int:
    from coursework.course import layout, outline
    from coursework.publish.syllabus import write

    course = outline.read(layout.course_root())
    return _report(write(course, options.folder or course.root / "site", options.pdf_engine), {})


def new(options: argparse.Namespace) -> int:
    from coursework.classroom.authoring import start_assignment

    return _report(start_assignment(Path.cwd(), options.name, options.unit), {})


def export(options: argparse.Namespace) -> int:
    from coursework.classroom import hand_in

    timeout = None if options.no_check else options.timeout
    target, problems = hand_in.write_page(options.notebook, timeout)
    print(f"Wrote {target}")
    if problems:
        advice = "Before you hand it in, mend these, restart the kernel, run all, save and export."
        print(*problems, advice, sep="\n", file=sys.stderr)
    return 1 if problems else 0


def init(options: argparse.Namespace) -> int:
    from coursework.classroom.authoring import lay_out_course

    print(*lay_out_course(options.folder), sep="\n")
    return 0


def handout(options: argparse.Namespace) -> int:
    from coursework.classroom.handout import hand_out
    from coursework.course.layout import course_root

    root = course_root()
    return _report(*hand_out(root, _chosen(root, options.names), options.folder))


def update(options: argparse.Namespace) -> int:
    from coursework.classroom.updates import update_from
    from coursework.course.layout import course_root

    print(*update_from(options.handout, options.into or course_root()), sep="\n")
    return 0


def check(options: argparse.Namespace) -> int:
    from coursework.classroom import progress

    results = progress.check_notebook(options.notebook, options.timeout)
    print(progress.describe(results))
    return 0 if progress.is_complete(results) else 1


def grade(options: argparse.Namespace) -> int:
    from coursework.classroom import grading
    from coursework.course.layout import course_root

    settings = grading.Settings(
        out=options.out,
        roster=options.roster,
        column=options.column,
        confirm=options.confirm,
        jobs=options.jobs,
        timeout=options.timeout,
    )
    return 0 if grading.grade(course_root(), options.source, settings) else 1


def results(options: argparse.Namespace) -> int:
    from coursework.course import layout
    from coursework.publish import results_table

    table, failures = results_table.of(layout.course_root())
    if options.write:
        results_table.write_into(options.write, table)
    return _report([f"Wrote the table in {options.write}" if options.write else table], failures)


def lab(options: argparse.Namespace) -> int:
    import jupyterlab

    from coursework.course.layout import course_root

    command = [sys.executable, "-m", jupyterlab.__name__, *options.further]
    return subprocess.call(command, cwd=course_root())


def main(arguments: Sequence[str] | None = None) -> int:
    # Windows would give a pipe or a file cp1252, with no ≤.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    options, further = parser().parse_known_args(arguments)
    if further and options.command is not lab:
        parser().error(f"unrecognized arguments: {' '.join(further)}")
    options.further = further
    # jsonschema would spend a second on importing this optional checker, which no notebook needs.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    from coursework.course import CourseError
    from coursework.extras import install_hint

    try:
        return int(options.command(options))
    except (CourseError, OSError, ValueError) as error:
        print(f"coursework: {error}", file=sys.stderr)
        return 2
    except ModuleNotFoundError as error:
        print(f"coursework: {error}. {install_hint(error.name or '')}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("\nInterrupted. Unfinished notebooks keep their saved outputs.", file=sys.stderr)
        return 130
