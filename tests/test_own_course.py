"""An instructor's own course: course.toml, new assignments, the two sites and the syllabus."""

import csv
import os
import re
import shutil
import time
import zipfile
from pathlib import Path
from urllib.parse import unquote

import nbformat
import pytest
from bs4 import BeautifulSoup
from conftest import ROOT, notebook_of
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from students import edited, small_assignment

from coursework.classroom import handout, progress
from coursework.cli import main
from coursework.course import CourseError, exercises, layout, needs, notebooks, outline, roles
from coursework.regions import HIDDEN, SOLUTION

MEAN = "def mean(values):\n    return sum(values) / len(values)"
OUTLINE = """
title = "Averages & <more>"
term = "Spring 2027"
introduction = "A course on *means*."  # A private remark

[[units]]
title = "Labs"
notebooks = ["labs/second.ipynb", "labs/first"]

[due]
first = 2027-02-15
second = 2027-03-01 17:00:00
"""


@pytest.fixture
def course(tmp_path, monkeypatch):
    """Two assignments from `new`, listed in the wrong order."""
    root = tmp_path / "course"
    root.mkdir()
    monkeypatch.chdir(root)
    assert main(["new", "labs/first"]) == main(["new", "labs/second"]) == 0
    second = notebooks.read(root / "labs/second.ipynb")
    second.metadata.assignment.needs = ["first"]
    notebooks.write(root / "labs/second.ipynb", second)
    (root / "course.toml").write_text(OUTLINE, "utf-8")
    return root


def soup_of(path):
    return BeautifulSoup(Path(path).read_text("utf-8"), "html.parser")


def answer(path, code=MEAN):
    notebooks.write(path, edited(notebooks.read(path), mean=code))


def graded(tmp_path, *handed_in):
    for number, path in enumerate(handed_in, 1):
        (tmp_path / f"class/student{number:02}").mkdir(parents=True, exist_ok=True)
        shutil.copy2(path, tmp_path / f"class/student{number:02}")
    main(["grade", str(tmp_path / "class"), "--out", str(tmp_path / "grades")])
    with (tmp_path / "grades/scores.csv").open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_the_site_follows_the_outline(course):
    assert main(["html"]) == 0
    index = soup_of("site/index.html")
    assert index.h1.text == "Averages & <more>" and index.em.text == "means"
    assert [heading.text for heading in index("h3")] == ["First", "Second"]
    assert "Due Monday 15 February 2027." in index.text and "First do First." in index.text
    links = [link["href"] for link in soup_of("site/first.html").select_one(".neighbours")("a")]
    assert links == ["index.html", "second.html"]
    assert "Due Monday 1 March 2027, 17:00." in soup_of("site/second.html").text
    assert index.select(".banner") and soup_of("site/first.html").select(".banner")


def test_the_courses_own_order_puts_what_is_needed_first():
    course = outline.read(ROOT)
    stems = [path.stem for path in course.paths]
    assert not course.unlisted
    for place, path in enumerate(course.paths):
        assert set(outline.needs(path)) <= set(stems[:place]), path.stem


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        ("term =", "trem =", "'trem', which is none of"),
        ('"Spring 2027"', "2027", "term in the file must be text"),
        ("first = ", "frist = ", "'frist' under .due. names no notebook"),
        ("2027-02-15", '"15/2"', "without quotes"),
        ("labs/first", "../first", "inside the course"),
        ("[due]", "[due", "not valid TOML.*line 10"),
    ],
)
def test_a_slip_in_the_outline_is_named(course, old, new, says):
    (course / "course.toml").write_text(OUTLINE.replace(old, new), "utf-8")
    with pytest.raises(CourseError, match=says):
        outline.read(course)


def test_an_outline_as_notepad_saves_it(course):
    expected = outline.read(course)
    text = OUTLINE.replace('"labs/first"', r"'labs\first.ipynb'")
    (course / "course.toml").write_text(text, "utf-8-sig", newline="\r\n")
    assert outline.read(course) == expected


def test_an_unlisted_notebook_is_left_out_aloud(course, tmp_path, capsys):
    shutil.copy("labs/first.ipynb", "labs/exam.ipynb")
    assert main(["publish", str(tmp_path / "web")]) == 0
    assert f"Left out {Path('labs/exam.ipynb')}" in capsys.readouterr().out
    assert not list((tmp_path / "web").rglob("exam*"))
    assert layout.find(course, ["exam"]) == [course / "labs/exam.ipynb"]
    main(["handout", str(tmp_path / "own"), "first"])
    main(["handout", str(tmp_path / "later"), "exam"])
    assert main(["update", str(tmp_path / "later"), "--into", str(tmp_path / "own")]) == 0
    assert (tmp_path / "own/labs/exam.ipynb").exists()


def test_new_keeps_the_outlines_comments(course):
    assert main(["new", "labs/third"]) == 0
    assert (course / "course.toml").read_text("utf-8").replace(
        ', "labs/third.ipynb"', ""
    ) == OUTLINE


def test_new_keeps_the_notebooks_of_a_course_without_an_outline(small_course):
    assert main(["new", "extra/third", "--unit", "More"]) == 0
    assert [unit.title for unit in outline.read(small_course).units] == ["Homework", "More"]
    assert main(["new", "fourth"]) == 0 and main(["new", "fourth"]) == 2
    assert layout.find(small_course)[-1] == small_course / "homework/fourth.ipynb"


def test_init_hides_no_notebook_of_an_earlier_course(small_course):
    main(["init", str(small_course)])
    assert small_course / "homework/hm1_averages.ipynb" in layout.find(small_course)


def test_from_new_to_a_mark_through_the_students_site(course, tmp_path, capsys):
    assert main(["run", "first", "--save"]) == 0
    assert main(["publish", str(tmp_path / "web")]) == 0
    download = soup_of(tmp_path / "web/first.html").select_one("a[download]")["href"]
    shutil.unpack_archive(tmp_path / "web" / download, tmp_path)
    assert (
        main(["update", str(tmp_path / "web/second.zip"), "--into", str(tmp_path / "first")]) == 0
    )
    assert [path.stem for path in layout.find(tmp_path / "first")] == ["first", "second"]
    assert "Added labs/second.ipynb" in capsys.readouterr().out

    own = tmp_path / "first/labs/second.ipynb"
    own.with_name("mine.py").write_text("total = sum")
    answer(own, "from mine import total\n" + MEAN.replace("sum", "total"))
    assert main(["export", str(own)]) == 1
    assert "Question 1: Why the mean: not started." in capsys.readouterr().err
    page = soup_of(own.with_suffix(".html"))
    assert [status.text for status in page.select(".standings .status")] == [
        "passed",
        "not started",
    ]
    assert all(page.select(link["href"]) for link in page.select(".standings a"))
    assert not page.select(".banner")

    os.utime(own.with_suffix(".html"), 2 * (time.mktime((2027, 3, 1, 17, 5, 0, 0, 0, -1)),))
    module, row = graded(tmp_path, own.with_suffix(".html"))
    assert module["file"] == "student01/second.html/mine.py"
    assert (row["assignment"], row["points"], row["out_of"]) == ("second", "2.0", "4.0")
    assert "Late, going by its file's date of 2027-03-01 17:05" in row["note"]


def test_a_page_gives_way_to_the_notebook_that_came_with_it(course, tmp_path):
    main(["handout", str(tmp_path / "out"), "first"])
    own = tmp_path / "out/labs/first.ipynb"
    main(["export", str(own), "--no-check"])
    answer(own)
    (tmp_path / "class/student01").mkdir(parents=True)
    shutil.copy(own.with_suffix(".html"), tmp_path / "class/student01")
    rows = graded(tmp_path, own)
    assert sorted(row["points"] for row in rows) == ["", "2.0"]
    assert "Set aside: the notebook itself came too" in [row["note"] for row in rows]


def test_a_page_and_then_its_notebook_each_get_one_page_of_feedback(course, tmp_path):
    main(["handout", str(tmp_path / "out"), "first"])
    own, feedback = tmp_path / "out/labs/first.ipynb", tmp_path / "grades/feedback/student01"
    main(["export", str(own), "--no-check"])
    graded(tmp_path, own.with_suffix(".html"))
    assert "Total: 0 of 4" in soup_of(feedback / "first.page.html").text
    answer(own)
    graded(tmp_path, own)
    assert os.listdir(feedback) == ["first.html"]
    assert "Total: 2 of 4" in soup_of(feedback / "first.html").text


def test_export_checks_the_code_as_it_is_now(course, tmp_path):
    main(["run", "first", "--save"])
    source = notebooks.read(course / "labs/first.ipynb")
    source.metadata.pop("coursework")  # As if it had been run in Jupyter.
    source.cells[3].source = source.cells[3].source.replace(" / len(values)", "")
    notebooks.write(tmp_path / "edited.ipynb", source)
    assert main(["export", str(tmp_path / "edited.ipynb")]) == 1
    page = soup_of(tmp_path / "edited.html")
    assert "Divide the sum" in page.select_one(".standings tr:has(.failed)").text
    assert "Code cell 2 (def mean" in page.select("p.notice")[-1].text


def test_a_copied_notebook_is_told_apart(course, tmp_path):
    copied = notebooks.read(course / "labs/first.ipynb")
    copied.cells.append(new_markdown_cell("A paragraph that only the copy has."))
    notebooks.write(course / "labs/second.ipynb", copied)
    main(["handout", str(tmp_path / "out")])
    handed_in = []
    for name in ("first", "second"):
        own = edited(notebooks.read(tmp_path / f"out/labs/{name}.ipynb"), mean=MEAN)
        for metadata in (own.metadata, {}):
            own.metadata = metadata
            handed_in.append(tmp_path / f"{len(handed_in)}.ipynb")
            notebooks.write(handed_in[-1], own)
    rows = graded(tmp_path, *handed_in)
    assert [row["assignment"] for row in rows] == ["first", "first", "second", "second"]


def test_data_reaches_the_handout_and_grading_and_secrets_do_not(course, tmp_path, capsys):
    contents = {"labs/my values.txt": "1 5", "sets/more.txt": "8", "sets/key.txt": "8"}
    contents |= {"labs/tools.py": "def read(name): ...", "labs/answers.py": "", "labs/x.csv": ""}
    contents |= {"labs/grades/marks.csv": "", "labs/exam/key.pdf": "", "sets/out.txt": ""}
    contents |= {"sets/hidden1.txt": "", "sets/weights.txt": ""}
    for name, text in contents.items():
        (course / name).parent.mkdir(exist_ok=True)
        (course / name).write_text(text)
    source = notebooks.read(course / "labs/first.ipynb")
    source.cells[-1].source = 'column = "grades"\nsaved = f"{column}.csv"'
    source.cells[-1].source += '\nnp.savetxt("../sets/out.txt", [{"exam": 1}["exam"]])'
    source.cells[3].source = source.cells[3].source.replace(
        "    return", '    _ = "weights.txt", f"hidden{1}.txt"\n    return'
    )
    source.cells[4].source = (
        'import tools\nfolder = "../sets"\nassert mean(np.loadtxt("my values.txt")) == 3\n'
        '### BEGIN HIDDEN TESTS\nassert mean(np.array([8])) == np.loadtxt(f"{folder}/key.txt")\n'
        "### END HIDDEN TESTS"
    )
    notebooks.write(course / "labs/first.ipynb", source)
    out = tmp_path / "out"
    assert main(["handout", str(out), "first"]) == 0
    given = [name for name in contents if (out / name).exists()]
    assert given == ["labs/my values.txt", "sets/more.txt", "labs/tools.py"]
    assert (
        "names them: labs/answers.py, labs/exam, labs/grades, labs/x.csv, sets/"
        in capsys.readouterr().out
    )
    answer(out / "labs/first.ipynb")
    assert graded(tmp_path, out / "labs/first.ipynb")[0]["points"] == "2.0"

    (out / "labs/tools.py").write_text("# The student's edit")
    (course / "sets/more.txt").write_text("9")
    main(["handout", str(tmp_path / "corrected"), "first"])
    main(["update", str(tmp_path / "corrected"), "--into", str(out)])
    assert (out / "sets/more.txt").read_text() == "9"
    assert (out / "labs/tools.py").read_text() == "# The student's edit"


def solution(name):
    return f"def {name}():\n    ### BEGIN SOLUTION\n    return 1\n    ### END SOLUTION"


def test_markers_alone_are_enough():
    hidden = "### BEGIN HIDDEN TESTS\nassert b() > 0\n### END HIDDEN TESTS"
    code = [solution("a"), "assert a() == 1", solution("b"), "assert b()", hidden, solution("c")]
    notebook = notebook_of(*code)
    notebook.cells.insert(3, new_markdown_cell("Write `b`. (3 points)"))
    notebook.cells.append(new_markdown_cell("### BEGIN SOLUTION\nBecause.\n### END SOLUTION"))
    given = handout.student_version(notebook)
    items = [
        (item.kind, list(item.checks.values()), item.points) for item in exercises.items(given)
    ]
    assert items == [
        ("Exercise", [1], 1),
        ("Exercise", [0, 3], 3),
        ("Question", [], 1),
        ("Question", [], 1),
    ]
    assert not any(word in str(given) for word in ("return 1", "Because", "b() > 0"))


def test_a_copied_exercise_is_an_exercise_of_its_own():
    source = small_assignment()
    source.cells[6:6] = [new_code_cell(c.source, metadata=c.metadata) for c in source.cells[4:6]]
    source = notebooks.parse(nbformat.writes(source).encode(), "copy")
    assert len(exercises.items(roles.assign(source))) == 5


@pytest.mark.parametrize(
    "code",
    [
        solution("f").replace("### END SOLUTION", ""),
        solution("f").replace("BEGIN SOLUTION", "BEGIN SOLUTON"),
        solution("f").replace("BEGIN SOLUTION", "begin solution").replace("END SOL", "end sol"),
        solution("f") + "\n### BEGIN HIDDEN TESTS\nassert f()\n### END HIDDEN TESTS",
    ],
)
def test_markers_that_do_not_fit_name_their_cell(code):
    with pytest.raises(CourseError, match=r"Code cell 2 \(def f\(\):\)"):
        handout.student_version(notebook_of("x = 1", code))


@pytest.mark.parametrize(
    "cells",
    [
        ["**Question 1: Why.** Why?\n\n**Model answer.** Secret"],
        ["**Model answer.** Because.", "**Rubric.** Secret"],
        ["### BEGIN SOLUTION\nBecause.\n### END SOLUTION\n\nRubric: Secret"],
    ],
)
def test_a_model_answer_that_would_be_shown_is_refused(cells):
    with pytest.raises(CourseError, match="would show students"):
        handout.student_version(new_notebook(cells=list(map(new_markdown_cell, cells))))


@pytest.mark.parametrize("start", ["**Model Answer.**", "### Model answer\n", "> *Model answer:*"])
def test_a_model_answer_is_known_however_it_is_headed(start):
    notebook = notebook_of(prose="**Question 1: Fit.** (3 pts) Fit the sample (50 points).")
    notebook.cells.append(new_markdown_cell(f"{start} Secret"))
    given = handout.student_version(notebook)
    assert "Secret" not in str(given) and exercises.items(given)[0].points == 3


def marked(code):
    return f"### BEGIN SOLUTION\n{code}\n### END SOLUTION"


def test_exercises_outside_functions_get_the_same_marks_from_check_and_grade(course, tmp_path):
    exercises_and_answers = [
        (marked("total = x.sum()"), "assert total == 3", "from own import add\ntotal = add(x)"),
        (marked("x[0] = 7"), "assert x[0] == 7", "x = np.array([7, 2])"),
        (
            marked("A = np.eye(2)"),
            "assert A.trace() == 2",
            "A = np.zeros((2, 2))\nnp.fill_diagonal(A, 1)",
        ),
        (marked("def one():\n    return 1"), "assert one() == 1", "def one():\n    return 1"),
        ("pair = [\n" + marked("1, 2") + "\n]", "assert pair == [1, 2]", "pair = [1, 2]"),
    ]
    code = [cell for exercise, check, _ in exercises_and_answers for cell in (exercise, check)]
    source = notebook_of("import numpy as np\nx = np.array([1, 2])", *code, solution("plot"))
    notebooks.write(course / "labs/first.ipynb", source)
    main(["handout", str(tmp_path / "out"), "first"])
    path = tmp_path / "out/labs/first.ipynb"
    assert {result.status for result in progress.check_notebook(path, 60)} == {"not started"}

    own = notebooks.read(path)
    for cell, (*_, text) in zip(own.cells[3::2], exercises_and_answers, strict=False):
        cell.source = text
    own.cells.append(new_markdown_cell("![My sketch](sketch.png)"))
    notebooks.write(path, own)
    shutil.copy(ROOT / "tests/cases/çizim.png", path.with_name("sketch.png"))
    path.with_name("own").mkdir()
    (path.with_name("own") / "__init__.py").write_text("add = sum")
    assert [result.points for result in progress.check_notebook(path, 60)] == [*5 * [1], None]
    main(["export", str(path), "--no-check"])
    assert graded(tmp_path, path.with_suffix(".html"))[0]["points"] == "5.0"
    assert soup_of(next(tmp_path.glob("grades/first/question*"))).select(".answer img")


def test_check_tries_an_instructors_hidden_checks(course, capsys):
    path = course / "labs/first.ipynb"
    path.write_text(path.read_text("utf-8").replace("np.mean(sample)", "np.median(sample)"))
    assert main(["check", str(path)]) == 1
    assert "The mean of other values" in capsys.readouterr().out


def test_a_whole_name_means_no_longer_one(course):
    for name in ("lab1", "lab10", "lab1_solutions", "lab2_a", "lab20_b"):
        main(["new", f"labs/{name}"])
    assert [path.stem for path in layout.find(course, ["lab1", "lab2"])] == ["lab1", "lab2_a"]


def test_a_handout_installs_an_instructors_own_libraries():
    chosen = [notebook_of("import os, numpy, pandas, yaml")]
    assert (needs.extras_for(chosen), needs.other_libraries(chosen)) == (
        [],
        ["pandas", "pyyaml"],
    )


def secrets_of(source):
    """Lines that stand only in solutions, hidden checks and model answers."""
    secret, public = set(), ""
    for cell in source.cells:
        is_model = cell.cell_type == "markdown" and exercises.is_answer(cell)
        regions = [m[0] for kind in (SOLUTION, HIDDEN) for m in kind.finditer(cell.source)]
        secret |= {
            line.strip() for line in "\n".join([cell.source] * is_model + regions).split("\n")
        }
        public += "" if is_model else SOLUTION.sub("", HIDDEN.sub("", cell.source))
    return {line for line in secret if len(line) > 30 and line not in public}


def test_nothing_leaks_into_the_students_site(tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    monkeypatch.setattr("coursework.publish.syllabus.FILE", "none")
    assert main(["publish", str(tmp_path / "web")]) == 0
    index = (tmp_path / "web/index.html").read_text("utf-8")
    assert "<img" not in index and "Instructors' copy" not in index
    for path in layout.find(ROOT):
        page = soup_of(tmp_path / f"web/{path.stem}.html")
        assert not page.select(".jp-OutputArea, .banner, .missing")
        texts = [page.text, (tmp_path / f"web/.summaries/{path.stem}.json").read_text()]
        with zipfile.ZipFile(tmp_path / f"web/{path.stem}.zip") as archive:
            for name in archive.namelist():
                if name.endswith((".ipynb", ".json")):
                    texts += [cell.source for cell in notebooks.parse(archive.read(name), "").cells]
                elif "/coursework/" not in name:
                    texts.append(archive.read(name).decode(errors="replace"))
        secrets, everything = secrets_of(notebooks.read(path)), "\n".join(texts)
        assert secrets and not [line for line in secrets if line in everything], path.stem


def with_prose(path, text):
    notebook = notebooks.read(path)
    notebook.cells.append(new_markdown_cell(text))
    notebooks.write(path, notebook)


def link_in(page, words):
    return soup_of(page).find("a", string=words).get("href")


@pytest.mark.parametrize(("command", "site"), [("html", "site"), ("publish ../web", "../web")])
def test_links_lead_to_a_notebooks_page_and_to_a_copy_of_a_file(course, command, site, capsys):
    (course / "sets").mkdir()
    (course / "sets/my values.txt").write_text("1 5")
    kept = ["https://example.org/a.txt", "#Results", "index.html", "second.html"]
    with_prose(
        course / "labs/first.ipynb",
        '[next](../labs/second.ipynb#The-mean "A title"), [values](<../sets/my values.txt>), '
        "[lost](lost.txt), " + ", ".join(f"[to {address}]({address})" for address in kept),
    )
    assert main(command.split()) == 0
    page = Path(site, "first.html")
    assert link_in(page, "next") == "second.html#The-mean"
    assert soup_of(Path(site, "second.html")).select("#The-mean")
    assert Path(site, unquote(link_in(page, "values"))).read_text() == "1 5"
    assert [link_in(page, f"to {address}") for address in kept] == kept
    assert link_in(page, "lost") is None
    assert "first: The link to lost.txt is plain text" in capsys.readouterr().out


def test_links_follow_what_is_published_and_withdrawn(course):
    with_prose(course / "labs/first.ipynb", "[next](second.ipynb)")
    with_prose(course / "labs/second.ipynb", "[values](values.txt)")
    (course / "labs/values.txt").write_text("1 5")
    web = course.with_name("web")
    main(["publish", str(web), "first"])
    assert link_in(web / "first.html", "next") is None
    main(["publish", str(web), "second"])
    assert link_in(web / "first.html", "next") == "second.html" and list(web.rglob("values.txt"))
    (web / "second.html").unlink()
    main(["publish", str(web), "first"])
    assert link_in(web / "first.html", "next") is None and not list(web.rglob("values.txt"))


def test_a_link_brings_students_no_file_that_their_handout_lacks(course):
    for name in ("labs/key.txt", "labs/out.txt", "labs/first.html", "../outside.txt"):
        (course / name).write_text("Secret")
    source = notebooks.read(course / "labs/first.ipynb")
    source.cells[6].source += " See [the key](key.txt)."  # In the model answer.
    source.cells[-1].source = 'np.savetxt("out.txt", [1])'
    notebooks.write(course / "labs/first.ipynb", source)
    with_prose(course / "labs/first.ipynb", "[a](out.txt) [b](first.html) [c](../../outside.txt)")
    assert main(["publish", "../web"]) == main(["html"]) == 0
    assert not list(Path("../web").glob("*.files"))
    assert {path.name for path in Path("site").rglob("*.txt")} == {"key.txt", "out.txt"}


def test_one_of_a_kind_is_counted_in_the_singular(course, tmp_path, capsys):
    source = notebooks.read(course / "labs/first.ipynb")
    for cell in source.cells:
        cell.source = cell.source.replace("(2 points)", "(1 point)")
    notebooks.write(course / "labs/first.ipynb", source)
    own = tmp_path / "out/labs/first.ipynb"
    main(["handout", str(tmp_path / "out"), "first"])
    own.unlink()
    main(["handout", str(tmp_path / "out"), "first"])
    notebook = notebooks.read(own)
    next(cell for cell in notebook.cells if "YOUR ANSWER" in cell.source).source = "It is least."
    notebooks.write(own, notebook)
    main(["check", str(own)])
    graded(tmp_path, own)
    pages = [soup_of(page).text for page in (tmp_path / "grades").rglob("*.html")]
    said = "\n".join([capsys.readouterr().out, *pages])
    assert {"file", "point", "student", "total"} <= set(re.findall(r"\b1 (\w+)", said))
    assert not re.findall(r"\b1 (?:file|point|student|total)s", said)


def test_lab_hands_further_options_to_jupyterlab_and_no_other_command_takes_any(
    course, monkeypatch
):
    started = []
    monkeypatch.setattr("subprocess.call", lambda command, cwd: started.append(command) or 0)
    assert main(["lab", "--allow-root", "--port", "9000"]) == 0
    assert started[0][2:] == ["jupyterlab", "--allow-root", "--port", "9000"]
    with pytest.raises(SystemExit):
        main(["html", "--allow-root"])


def test_the_two_sites_cannot_share_a_folder(course, tmp_path):
    main(["html"])
    shutil.copytree("site", tmp_path / "copy")
    assert [main(["publish", str(f)]) for f in ("site", "site/a", ".", tmp_path / "copy")] == 4 * [
        2
    ]
    assert main(["publish", "web"]) == main(["publish", "web"]) == 0
    assert (
        "private remark" not in zipfile.ZipFile("web/first.zip").read("first/course.toml").decode()
    )


@pytest.mark.parametrize("command", ["html", "run", "results", "handout ../out", "publish ../web"])
def test_a_bad_notebook_stops_no_other(course, command, capsys):
    (course / "labs/second.ipynb").write_text("")
    notebooks.write(course / "labs/bare.ipynb", new_notebook())
    notebooks.write(
        course / "labs/odd.ipynb",
        new_notebook(cells=[new_code_cell("1")], metadata={"assignment": {"marks": ["x"]}}),
    )
    listed = '"labs/odd", "labs/bare", "labs/absent", "labs/second.ipynb"'
    (course / "course.toml").write_text(OUTLINE.replace('"labs/second.ipynb"', listed), "utf-8")
    assert main(command.split()) == 1
    errors = capsys.readouterr().err
    assert [name in errors for name in ("odd", "bare", "absent", "second", "first")] == [
        1,
        1,
        1,
        1,
        0,
    ]
    assert command == "results" or [
        p for p in course.parent.rglob("first.*") if p.parent != course / "labs"
    ]


def test_notebooks_of_one_name_have_their_own_pages_and_failures(small_course):
    for folder, code in [("challenges", "1 / 0"), ("generative", "1"), ("final_project", "2")]:
        notebooks.write(small_course / folder / "lab.ipynb", notebook_of(code, prose=f"# {folder}"))
    assert main(["run", "lab"]) == 1
    assert main(["run", "generative/lab.ipynb"]) == 0
    index = soup_of("site/index.html")
    assert "ZeroDivisionError" in index.text
    titles = [soup_of(Path("site", link["href"])).h1.text for link in index.select("h3 a")]
    assert titles == ["generative", "final_project"]


def test_results_rewrites_its_table_and_nothing_else(course):
    main(["run", "first", "--save"])
    Path("README.md").write_bytes(b"# Mine\r\n")
    main(["results", "--write", "README.md"])
    once = Path("README.md").read_bytes() + b"\r\nThe end\r\n"
    Path("README.md").write_bytes(once.replace(b"50.50", b"0"))
    main(["results", "--write", "README.md"])
    assert Path("README.md").read_bytes() == once and b"Mean of the numbers: 50.50" in once


@pytest.mark.skipif(not shutil.which("pandoc"), reason="needs pandoc")
def test_the_syllabus_comes_in_four_formats(course):
    assert main(["syllabus"]) == 2
    Path("syllabus.md").write_text(
        "<!-- Secret --><id>.html ![Logo](logo.png)\n\n## Plan\n\n{{schedule}}\n\n## Çay\n",
        "utf-8-sig",
        newline="\r\n",
    )
    shutil.copy(ROOT / "tests/cases/çizim.png", "logo.png")
    assert main(["syllabus"]) == main(["html"]) == 0
    page = soup_of("site/syllabus.html")
    assert [heading.text for heading in page("h1")] == ["Averages & <more>", "Plan", "Çay"]
    word = zipfile.ZipFile("site/syllabus.docx").read("word/document.xml").decode()
    for text in (page.text, BeautifulSoup(word, "xml").text, Path("site/syllabus.rtf").read_text()):
        assert "15 February 2027" in " ".join(text.split()) and "Spring 2027" in text
    assert "<id>.html" in page.text and "Secret" not in str(page)
    assert b"/Image" in Path("site/syllabus.pdf").read_bytes()
    assert len(soup_of("site/index.html").select("a[href^=syllabus]")) == 4
