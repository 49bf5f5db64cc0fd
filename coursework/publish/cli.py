"""The `coursework` command. Heavy imports wait until a subcommand needs them."""

import argparse
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from coursework.settings import PROFILES


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser("coursework", description="Run and publish the notebooks.")
    commands = top.add_subparsers(required=True, metavar="COMMAND")

    running = commands.add_parser("run", help="run notebooks and write site/")
    running.set_defaults(command=run)
    running.add_argument(
        "--profile",
        choices=PROFILES,
        default=os.environ.get("COURSEWORK_PROFILE") or "quick",
        help="the size of the run (default: COURSEWORK_PROFILE, or else quick)",
    )
    running.add_argument("--save", action="store_true", help="keep the outputs in the notebooks")
    running.add_argument("--force", action="store_true", help="run unchanged notebooks too")

    exporting = commands.add_parser("html", help="write site/ from the saved outputs")
    exporting.set_defaults(command=html)

    handing = commands.add_parser("handout", help="write the students' version of the course")
    handing.set_defaults(command=handout)
    handing.add_argument("folder", type=Path, metavar="DIR")
    for command in (running, exporting, handing):
        command.add_argument("names", nargs="*", metavar="NAME", help="such as hm4 (default: all)")

    starting = commands.add_parser("init", help="lay out the notebooks, with their solutions")
    starting.set_defaults(command=init)
    starting.add_argument("folder", type=Path, metavar="DIR")

    one_page = commands.add_parser("export", help="write a notebook as one page, beside it")
    one_page.set_defaults(command=export)
    one_page.add_argument("notebook", type=Path)

    grading = commands.add_parser("grade", help="grade submissions; this runs the students' code")
    grading.set_defaults(command=grade)
    grading.add_argument("folder", type=Path, metavar="DIR", help="with a folder for each student")
    grading.add_argument("--out", type=Path, default=Path("grades"), help="default: grades")
    grading.add_argument("--timeout", type=int, default=120, help="seconds a cell (default: 120)")

    commands.add_parser("results", help="print the saved results").set_defaults(command=results)
    commands.add_parser("lab", help="open JupyterLab").set_defaults(command=lab)
    return top


def run(options: argparse.Namespace) -> int:
    from tqdm import tqdm

    from coursework.publish import notebooks, site
    from coursework.publish.run import Runner

    root = notebooks.course_root()
    paths = notebooks.find(root, options.names)
    runner = Runner(root, options.profile, force=options.force, save=options.save)
    print(
        f"Running {', '.join(p.stem for p in paths)} at the {options.profile} profile", flush=True
    )
    failures = {}
    for outcome in runner.run_all(paths):
        if outcome.notebook is None:
            failures[outcome.path] = outcome.message
        else:
            site.write_page(root, outcome.path, outcome.notebook)
        tqdm.write(f"{outcome.path.stem}: {outcome.message if outcome.notebook else 'FAILED'}")
        sys.stdout.flush()
    return _finish(root, len(paths), failures)


def html(options: argparse.Namespace) -> int:
    from coursework.publish import notebooks, site

    root = notebooks.course_root()
    paths = notebooks.find(root, options.names)
    failures = {}
    for path in paths:
        try:
            site.write_page(root, path, notebooks.read(path))
        except notebooks.CourseError as error:
            failures[path] = str(error)
    return _finish(root, len(paths), failures)


def _finish(root: Path, count: int, failures: dict[Path, str]) -> int:
    from coursework.publish import site

    index = site.write_index(root, failures)
    for path, message in failures.items():
        print(f"\n{path.stem} failed: {message}", file=sys.stderr)
    print(f"{count - len(failures)} of {count} done. Open {index}")
    return 1 if failures else 0


def export(options: argparse.Namespace) -> int:
    from coursework import files
    from coursework.publish import notebooks
    from coursework.publish.export import page

    notebook, target = notebooks.read(options.notebook), options.notebook.with_suffix(".html")
    files.write_text(target, page(notebook, options.notebook.resolve().parent))
    print(f"Wrote {target}")
    if problems := notebooks.unfinished(notebook):
        advice = "Before you hand it in, restart the kernel, run all cells, save and export again."
        print(*problems, advice, sep="\n", file=sys.stderr)
    return 1 if problems else 0


def init(options: argparse.Namespace) -> int:
    from coursework.publish.handout import lay_out, with_solutions
    from coursework.publish.notebooks import packaged_course

    return _laid_out(options.folder, *lay_out(with_solutions(packaged_course()), options.folder))


def handout(options: argparse.Namespace) -> int:
    from coursework.publish import notebooks
    from coursework.publish.handout import for_students, lay_out

    root = notebooks.course_root()
    for path in notebooks.find(options.folder):
        if b"### BEGIN SOLUTION" in path.read_bytes():
            raise notebooks.CourseError(f"{path} holds solutions. Choose another folder.")
    contents = for_students(root, notebooks.find(root, options.names))
    return _laid_out(options.folder, *lay_out(contents, options.folder))


def _laid_out(folder: Path, written: int, kept: list[Path]) -> int:
    for name in kept:
        print(f"Kept {name}, which differs from the course's copy")
    print(f"Wrote {written} files in {folder}")
    return 0


def grade(options: argparse.Namespace) -> int:
    from coursework.publish import grading, notebooks

    root, ungraded = notebooks.course_root(), 0
    for score in grading.grade(root, options.folder, options.out, options.timeout):
        points = "" if score.points is None else f"{score.points:g} of {score.out_of:g}. "
        print(f"{score.file}: {points}{score.note}".strip(), flush=True)
        ungraded += score.points is None
    print(f"The scores are in {options.out / 'scores.csv'}")
    return 1 if ungraded else 0


def results(options: argparse.Namespace) -> int:
    from coursework.publish import notebooks, site

    print(site.results_table(notebooks.course_root()))
    return 0


def lab(options: argparse.Namespace) -> int:
    import jupyterlab

    from coursework.publish.notebooks import course_root

    return subprocess.call([sys.executable, "-m", jupyterlab.__name__], cwd=course_root())


def main(arguments: Sequence[str] | None = None) -> int:
    options = parser().parse_args(arguments)
    from coursework.publish.notebooks import CourseError, install_hint

    try:
        if options.command is run and options.profile not in PROFILES:
            raise CourseError(f"COURSEWORK_PROFILE must be one of {', '.join(PROFILES)}.")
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
