"""A folder of pages with an index: `site/` for instructors, or another for students."""

import contextlib
import json
import re
import shutil
from collections import Counter
from collections.abc import Collection
from dataclasses import asdict
from pathlib import Path
from typing import Any

from nbformat import NotebookNode

from coursework import files
from coursework.course import CourseError, exercises, notebooks, outline, roles
from coursework.course.outline import Outline
from coursework.course.words import counted
from coursework.publish import export, headline, links, pages, pictures
from coursework.publish.render import Renderer

NEIGHBOURS = re.compile(r'(?s)<nav class="neighbours".*?</nav>')
THUMBNAIL_WIDTH = 800


class Site:
    """What the index says of each notebook is kept, so that a command may renew only some."""

    def __init__(self, course: Outline, students_folder: Path | None = None) -> None:
        self.course, self.for_students = course, students_folder is not None
        self.folder = students_folder or course.root / "site"

    def add(
        self, path: Path, notebook: NotebookNode, download: str = "", data: Collection[Path] = ()
    ) -> list[str]:
        """Write a notebook's page, and return what it cannot show.

        For students, `download` is its handout, and `data` the files that go with that.
        """
        due = self.course.due_in_words(path)
        its_links = links.Links(self.course, path, self.folder, data if self.for_students else None)
        page = export.page(
            notebook,
            path,
            relink=its_links.attributes,
            course=self.course,
            due=due,
            download=download,
        )
        its_links.copy_files()
        files.write_text(self._page_file(path), page.html)
        self._keep(
            path,
            title=notebooks.title(notebook) or path.stem,
            question=notebooks.question(notebook),
            parts=_parts(notebook),
            picture=_picture(notebook),
            headline=asdict(headline.of(notebook)),
            stale=page.stale,
            shows_solutions=roles.holds_solutions(notebook),
            download=download,
        )
        return page.problems + its_links.dead

    def add_failure(self, path: Path, message: str) -> None:
        """The index shows it until that notebook's page is written again."""
        self._keep(path, title=self.course.names[path], error=message)

    def finish(self) -> Path:
        """Write the index, and link each page to the others that are there."""
        entries = {path: entry for path in self.course.names if (entry := self._entry(path))}
        linked = {path: entry for path, entry in entries.items() if "error" not in entry}
        by_stem = {path.stem: entry for path, entry in linked.items()}
        for path, entry in linked.items():
            entry["needs"] = [by_stem[stem] for stem in outline.needs(path) if stem in by_stem]
        self._link(linked)
        for withdrawn in {*self.folder.glob(".summaries/*")} - {*map(self._entry_file, entries)}:
            shutil.rmtree(links.copies_folder(self.folder, withdrawn.stem), ignore_errors=True)
            withdrawn.unlink()
        units = [*self.course.units, outline.Unit("Other notebooks", self.course.unlisted)]
        index = pages.fill(
            pages.TEMPLATES.get_template("index.html"),
            title=self.course.title,
            course=self.course,
            units=[(unit, [entries[p] for p in unit.paths if p in entries]) for unit in units],
            prose=Renderer(self.course.root).markdown,
            for_students=self.for_students,
            shows_solutions=any(entry["shows_solutions"] for entry in linked.values()),
            syllabus=sorted(path.name for path in self.folder.glob("syllabus.*")),
        )
        files.write_text(self.folder / "index.html", index)
        return self.folder / "index.html"

    def _link(self, entries: dict[Path, dict[str, Any]]) -> None:
        row = [None, *entries.values(), None]
        present = {entry["page"] for entry in entries.values()}
        for path, before, after in zip(entries, row, row[2:], strict=False):
            template = pages.TEMPLATES.get_template("neighbours.html")
            neighbours = template.render(course=self.course, before=before, after=after)
            old = self._page_file(path).read_text("utf-8")
            new = links.to_present_pages(neighbours.join(NEIGHBOURS.split(old)), present)
            if new != old:
                files.write_text(self._page_file(path), new)

    def _page_file(self, path: Path) -> Path:
        return self.folder / f"{self.course.names[path]}.html"

    def _entry_file(self, path: Path) -> Path:
        return self.folder / ".summaries" / f"{self.course.names[path]}.json"

    def _keep(self, path: Path, **entry: Any) -> None:
        source = path.relative_to(self.course.root).as_posix()
        files.write_text(self._entry_file(path), json.dumps({"source": source, **entry}))

    def _entry(self, path: Path) -> dict[str, Any] | None:
        with contextlib.suppress(FileNotFoundError, ValueError, KeyError):
            entry: dict[str, Any] = json.loads(self._entry_file(path).read_bytes())
            is_whole = "error" in entry or self._page_file(path).exists()
            if is_whole and self.course.root / entry["source"] == path:
                return entry | {
                    "page": self._page_file(path).name,
                    "due": self.course.due_in_words(path),
                }
        return None


def _parts(notebook: NotebookNode) -> str:
    """Such as "8 exercises, 3 questions, 1 open task"."""
    with contextlib.suppress(CourseError):
        counts = Counter(item.kind for item in exercises.items(notebook))
        kinds = [kind for kind in exercises.Kind if counts[kind]]
        return ", ".join(counted(counts[kind], kind.lower()) for kind in kinds)
    return ""


def _picture(notebook: NotebookNode) -> dict[str, str] | None:
    """The figure that the notebook's metadata picks."""
    shown = [out.data for out in notebooks.outputs(notebook) if "image/png" in out.get("data", {})]
    with contextlib.suppress(LookupError, TypeError):
        data = shown[min(notebook.metadata.get("assignment", {}).get("picture", 1), len(shown)) - 1]
        small = pictures.shrunk("image/png", pictures.decoded(data["image/png"]), THUMBNAIL_WIDTH)
        return {"source": pictures.address(*small), "alt": data.get("text/plain", "Figure")}
    return None
