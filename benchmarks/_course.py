"""What the benchmarks share: the notebooks' own code, and a clock.

With BENCH_BRIEF=1 a script only shows that it still works. It takes the quick profile's samples,
needs no data set, runs each side for a step or two, and claims no ratio.
"""

import functools
import itertools
import math
import os
import re
import subprocess
import sys
import sysconfig
import time
import tracemalloc
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, TypeVar

from nbformat import NotebookNode

from coursework import hardware
from coursework.classroom.handout import student_version
from coursework.course import layout, notebooks
from coursework.course.exercises import role
from coursework.course.loader import Loader

ROOT = Path(__file__).parents[1]
SEED = 7  # Of splits: not one that a notebook was tuned on.
BRIEF = os.environ.get("BENCH_BRIEF") == "1"
NO_RATIO = "too brief for a ratio"

os.environ["COURSEWORK_PROFILE"] = "quick" if BRIEF else "laptop"
os.environ.setdefault("COURSEWORK_BFLOAT16", "0")

T = TypeVar("T")
Result = tuple[float, float]  # Seconds, and the score that they bought.


def sized(real: T, brief: T) -> T:
    """A size for a real measurement, or its stand-in for a brief run."""
    return brief if BRIEF else real


def ratio(times: float, bound: str = "") -> str:
    """The end of a script's last lines. A bound is "more than" or "less than"."""
    return NO_RATIO if BRIEF else f"{bound} {times:.1f} times".strip()


@functools.cache
def _loader(name: str) -> Loader:
    return Loader(notebooks.read(*layout.find(ROOT, [name])))


def load(name: str) -> dict[str, Any]:
    """A notebook's functions, classes and constants."""
    return _loader(name).define()


def run_cells(name: str, tag: str) -> None:
    """Run a notebook's cells that have a tag, in the scope that `load` returned."""
    _loader(name).run_tagged(tag)


def solved(path: Path, student: str) -> NotebookNode:
    """A handout with the reference's code, and a comment of the student's own in each function."""
    source = notebooks.read(path)
    solutions = {role(cell).get("grade_id"): cell.source for cell in source.cells}
    notebook = student_version(source)
    for cell in notebook.cells:
        if role(cell).get("solution") and cell.cell_type == "code":
            code = solutions[role(cell)["grade_id"]].replace("### BEGIN SOLUTION", f"# {student}")
            cell.source = re.sub(r".*### END SOLUTION\n?", "", code)
        elif role(cell).get("solution"):
            cell.source = cell.source.replace("YOUR ANSWER HERE", f"The answer of {student}.")
    return notebook


def command(folder: Path, module: str, *arguments: str | Path) -> None:
    """Run a Python module in a folder. It must end well."""
    line = [sys.executable, "-m", module, *map(str, arguments)]
    # Other tools' kernels are whichever `python` comes first.
    path = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    env = os.environ | {"PATH": path}
    done = subprocess.run(line, cwd=folder, env=env, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"{module} failed.\n{done.stdout}{done.stderr}")


def timed(work: Callable[..., T], *arguments: Any) -> tuple[float, T]:
    started = time.perf_counter()
    result = work(*arguments)
    return time.perf_counter() - started, result


def peak_megabytes(work: Callable[..., object], *arguments: Any) -> float:
    """Tracing slows the work, so time it in a run of its own."""
    tracemalloc.start()
    work(*arguments)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak / 1e6


def time_to(
    target: float, budgets: Iterable[int], train: Callable[[int], T], score: Callable[[T], float]
) -> Result:
    """The seconds of our training until a score reaches the target, and the last score.

    Our schedules must know their length, so a miss starts again longer, and is charged too.
    """
    return in_all(attempts("ours", target, budgets, train, score))


def attempts(
    side: str,
    target: float,
    budgets: Iterable[int],
    train: Callable[[int], T],
    score: Callable[[T], float],
) -> list[Result]:
    """Train with each budget in turn, until the target is reached. Scoring is not timed."""
    results = []
    for budget in itertools.islice(budgets, sized(None, brief=1)):
        seconds, model = timed(train, budget)
        reached = score(model)
        print(f"  {side}, {budget:,}: {reached:.3f} in {seconds:.1f} s", flush=True)
        results.append((seconds, reached))
        if reached >= target:
            break
    return results


def in_all(results: Sequence[Result]) -> Result:
    """The seconds of them all, and the last score."""
    return sum(seconds for seconds, _ in results), results[-1][1]


def winner(results: Sequence[Result], target: float) -> Result:
    """The quickest that reaches the target, or else the one with the best score."""
    arrived = [(seconds, score) for seconds, score in results if score >= target]
    return min(arrived) if arrived else max(results, key=lambda result: result[1])


def outcome(size: str, ours: Result, theirs: Result, target: float = -math.inf) -> str:
    """Both sides in one line. A baseline that was stopped short gives only a bound."""
    if ours[1] < target:
        ending = sized("ours missed the target, so there is no ratio", brief=NO_RATIO)
    else:
        ending = ratio(theirs[0] / ours[0], "more than" if theirs[1] < target else "")
    return (
        f"{size}: baseline {theirs[1]:.3f} in {theirs[0]:.1f} s, "
        f"ours {ours[1]:.3f} in {ours[0]:.1f} s: {ending}"
    )


def report(measure: Callable[[T], str], sizes: Iterable[T]) -> None:
    """Measure at each size, and end with the line that each gave."""
    precision = "bfloat16" if os.environ["COURSEWORK_BFLOAT16"] == "1" else "float32"
    print(f"{hardware.identity()}, {precision}, cores: {hardware.cores()}", flush=True)
    print(*[measure(size) for size in sizes], sep="\n")
