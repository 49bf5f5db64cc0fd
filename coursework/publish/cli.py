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
    for command in (running, exporting):
        command.add_argument("names", nargs="*", metavar="NAME", help="such as hm4 (default: all)")

    commands.add_parser("results", help="print the saved results").set_defaults(command=results)
    commands.add_parser("lab", help="open JupyterLab").set_defaults(command=lab)
    return top


def run(root: Path, options: argparse.Namespace) -> int:
    from tqdm import tqdm

    from coursework.publish import notebooks, site
    from coursework.publish.run import Runner

    paths = notebooks.find(root, options.names)
    runner = Runner(root, options.profile, force=options.force, save=options.save)
    print(
        f"Running {', '.join(p.stem for p in paths)} at the {options.profile} profile", flush=True
    )
    # A quick run is mostly start-up on one core; a real one keeps every core busy by itself.
    jobs = min(os.cpu_count() or 1, 4) if options.profile == "quick" else 1
    failures = {}
    for outcome in runner.run_all(paths, jobs):
        if outcome.notebook is None:
            failures[outcome.path] = outcome.message
        else:
            site.write_page(root, outcome.path, outcome.notebook)
        tqdm.write(f"{outcome.path.stem}: {outcome.message if outcome.notebook else 'FAILED'}")
        sys.stdout.flush()
    return _finish(root, len(paths), failures)


def html(root: Path, options: argparse.Namespace) -> int:
    from coursework.publish import notebooks, site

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


def results(root: Path, options: argparse.Namespace) -> int:
    from coursework.publish import site

    print(site.results_table(root))
    return 0


def lab(root: Path, options: argparse.Namespace) -> int:
    return subprocess.call([sys.executable, "-m", "jupyterlab"], cwd=root)


def main(arguments: Sequence[str] | None = None) -> int:
    options = parser().parse_args(arguments)
    from coursework.publish.notebooks import CourseError, course_root

    try:
        if options.command is run and options.profile not in PROFILES:
            raise CourseError(f"COURSEWORK_PROFILE must be one of {', '.join(PROFILES)}.")
        return int(options.command(course_root(), options))
    except (CourseError, OSError, ValueError) as error:
        print(f"coursework: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("\nInterrupted. Unfinished notebooks keep their saved outputs.", file=sys.stderr)
        return 130
