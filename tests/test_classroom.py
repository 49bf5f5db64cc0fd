"""Laying out a course, handing it out, correcting it and handing it in."""

import os
import re
import shutil
import subprocess
import sys
import zipfile
from importlib import metadata
from pathlib import Path

import pytest
from conftest import ROOT, notebook_of
from nbformat.v4 import new_code_cell, new_output
from students import FORMAT_1, MEAN, cell_of, edited, small_assignment, solved

from coursework.classroom import handout
from coursework.cli import main
from coursework.course import layout, notebooks
from coursework.publish import export

HM2 = ROOT / "homework" / "hm2_logistic_regression.ipynb"
SMALL = "homework/hm1_averages.ipynb"


def sources(path):
    return [cell.source for cell in notebooks.read(path).cells]


def test_a_handout_has_checks_and_helpers_but_no_solution(tmp_path):
    assert main(["handout", str(tmp_path / "out"), "hm2"]) == 0
    (path,) = (tmp_path / "out").rglob("*.ipynb")
    assert not notebooks.outputs(notebooks.read(path))
    assert sources(path)[1] == handout.NAME_LINE
    assert (tmp_path / "out" / "coursework" / "shipped" / "diabetes").exists()
    for copy in [path, *(tmp_path / "out" / ".handout").rglob("*.json")]:
        text = copy.read_text("utf-8")
        assert "check_close" in text and "### BEGIN" not in text and "Rubric" not in text


def test_a_page_shows_no_hidden_check():
    assert "98765" in cell_of(small_assignment(), "mean_check").source
    assert "98765" not in export.page(small_assignment(), Path(SMALL)).html


def test_init_never_overwrites(tmp_path, capsys):
    mine = tmp_path / "homework" / HM2.name
    notebooks.write(mine, notebook_of("my_work = 1"))
    before = mine.read_bytes()
    assert main(["init", str(tmp_path)]) == 0
    assert mine.read_bytes() == before
    assert f"Kept {mine.relative_to(tmp_path)}" in capsys.readouterr().out


def test_a_handout_refuses_a_folder_with_solutions(tmp_path):
    main(["init", str(tmp_path)])
    assert main(["handout", str(tmp_path), "hm2"]) == 2


@pytest.fixture
def student(small_course, tmp_path):
    """A student's folder, with Exercise 1 answered through an import in a given cell."""
    folder = tmp_path / "student"
    main(["handout", str(folder)])
    own = edited(notebooks.read(folder / SMALL), mean="def mean(values):\n    return fmean(values)")
    own.cells[1].source = "**Name:** student01"
    own.cells[2].source += "\nfrom statistics import fmean"
    own.cells.append(new_code_cell("my_notes = 1"))
    notebooks.write(folder / SMALL, own)
    return folder


def correct(course, old, new):
    (course / SMALL).write_text((course / SMALL).read_text("utf-8").replace(old, new), "utf-8")


@pytest.mark.parametrize("route", ["folder", "zip", "handout"])
def test_a_correction_reaches_a_student_and_keeps_their_work(small_course, student, route, capsys):
    before = (student / SMALL).read_bytes()
    (student / "coursework" / "stats.py").write_text("# An older helper")
    (student / "coursework" / "gone.py").write_text("# No longer a helper")
    correct(small_course, "import numpy as np", "import numpy as np  # Corrected")
    new = student.with_name("new")
    main(["handout", str(new)])
    if route == "zip":
        new = shutil.make_archive(new, "zip", new.parent, new.name)
    command = ["update", str(new), "--into"] if route != "handout" else ["handout"]

    assert main([*command, str(student)]) == 0

    text = "\n".join(sources(student / SMALL))
    for kept in ("# Corrected", "student01", "return fmean(values)", "import fmean", "my_notes"):
        assert text.count(kept) == 1
    assert (student / "coursework/stats.py").read_bytes() == (
        ROOT / "coursework/stats.py"
    ).read_bytes()
    assert not (student / "coursework" / "gone.py").exists()
    (copies,) = (student / "replaced").iterdir()
    assert (copies / SMALL).read_bytes() == before
    assert (copies / "coursework" / "gone.py").exists()
    capsys.readouterr()
    main([*command, str(student)])
    assert "Wrote 0 files" in capsys.readouterr().out


def test_update_names_the_libraries_that_a_later_handout_needs(
    small_course, student, monkeypatch, capsys
):
    new = student.with_name("new")
    correct(small_course, "import numpy as np", "import numpy as np, distributed")
    main(["handout", str(new)])
    update = ["update", str(new), "--into", str(student)]
    assert main(update) == 0 and "pip install" not in capsys.readouterr().out

    installed = metadata.distributions
    absent = {"dask", "mido"}  # No notebook here needs the second.
    monkeypatch.setattr(
        metadata, "distributions", lambda name: [] if name in absent else installed(name=name)
    )
    assert main(update) == 0
    assert re.search(r' -m pip install "dask\[distributed\]>=[\d.]+"$', capsys.readouterr().out)


def test_a_corrected_docstring_is_shown_above_the_answer(small_course, student, capsys):
    correct(small_course, "Their mean.", "Their arithmetic mean.")
    main(["handout", str(student)])
    assert "starting code of Exercise 1: The mean has changed" in capsys.readouterr().out
    cells = sources(student / SMALL)
    assert "arithmetic" in cells[cells.index("def mean(values):\n    return fmean(values)") - 1]


def test_a_cell_that_the_instructor_deleted_goes(small_course, student):
    source = small_assignment()
    del source.cells[-1]
    notebooks.write(small_course / SMALL, source)
    main(["handout", str(student)])
    assert not any("The experiment" in text for text in sources(student / SMALL))


def test_a_handout_of_the_first_release_is_updated(tmp_path):
    path = tmp_path / "student" / "homework" / HM2.name
    answer = "def standardise(rows, reference):\n    return 'my answer'"
    notebooks.write(path, edited(notebooks.read(FORMAT_1 / "hm2_handout.json"), standardise=answer))
    assert main(["handout", str(tmp_path / "student"), "hm2"]) == 0
    assert cell_of(notebooks.read(path), "standardise").source == answer
    given = handout.student_version(notebooks.read(HM2)).cells
    assert all(cell.source in sources(path) for cell in given if not cell.metadata.get("nbgrader"))


def test_update_starts_without_the_libraries_that_the_first_release_lacked(small_course, student):
    correct(small_course, "import numpy as np", "import numpy as np  # Corrected")
    main(["handout", str(student.with_name("new"))])
    lacking = ["markdown_it", "nh3", "py_mini_racer", "tomlkit"]
    code = f"import sys; sys.modules.update(dict.fromkeys({lacking})); import coursework.__main__"
    command = [sys.executable, "-c", code, "update", ".", "--into", str(student)]
    subprocess.run(command, cwd=student.with_name("new"), check=True)
    assert "# Corrected" in "\n".join(sources(student / SMALL))


def test_check_lists_each_exercise_while_an_earlier_one_is_blank(small_course, student, capsys):
    own = solved(small_assignment())
    own = edited(own, mean=cell_of(handout.student_version(small_assignment()), "mean").source)
    for cell in own.cells:  # As some editors save it.
        cell.metadata = {}
    notebooks.write(student / "renamed.ipynb", own)
    assert main(["check", str(student / "renamed.ipynb")]) == 1
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert "Exercise 1: The mean not started 0 of 1" in lines
    assert "Exercise 2: Centring passed 2 of 2" in lines


def test_check_needs_no_handout_and_names_the_cause(tmp_path, capsys):
    own = edited(solved(small_assignment()), mean=MEAN.replace("return ", ""))
    notebooks.write(tmp_path / "alone.ipynb", own)
    assert main(["check", str(tmp_path / "alone.ipynb")]) == 1
    assert capsys.readouterr().out.splitlines()[1].strip().startswith("Your function returned None")


def test_export_names_unfinished_cells_and_keeps_names_as_text(tmp_path, capsys):
    notebook = notebook_of("a", "b", "c", "d", prose='# T\n\nName: <Ann> & "Bo" $x^$')
    for cell, count in zip(notebook.cells[1:], [2, 1, None, 3], strict=True):
        cell.execution_count = count
    notebook.cells[4].outputs = [new_output("error", ename="NameError", evalue="", traceback=[])]
    notebooks.write(tmp_path / "my.ipynb", notebook)
    assert main(["export", str(tmp_path / "my.ipynb")]) == 1
    assert capsys.readouterr().err.splitlines()[:3] == [
        "Code cell 2 (b) was last run before the cell above it.",
        "Code cell 3 (c) was not run.",
        "Code cell 4 (d) failed with NameError.",
    ]
    assert "&lt;Ann&gt; &amp; " in (tmp_path / "my.html").read_text("utf-8")
    notebooks.write(tmp_path / "done.ipynb", notebooks.read(HM2))
    assert main(["export", str(tmp_path / "done.ipynb")]) == 0


def test_the_wheel_lays_out_a_course_and_a_handout_without_solutions(tmp_path):
    build = [sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", str(ROOT)]
    subprocess.run(build, cwd=tmp_path, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    env = {**os.environ, "PYTHONPATH": str(tmp_path / "site")}
    for folder, *arguments in [(".", "init", "course"), ("course", "handout", "../out", "hm2")]:
        command = [sys.executable, "-m", "coursework", *arguments]
        subprocess.run(command, cwd=tmp_path / folder, env=env, check=True)
    assert len(layout.find(tmp_path / "course")) == len(layout.find(ROOT))
    assert [path.name for path in (tmp_path / "out").rglob("*.ipynb")] == [HM2.name]
