"""A notebook's links to files and other notebooks, for a page that is no longer beside them."""

import os
import re
import shutil
from collections.abc import Collection
from pathlib import Path
from urllib.parse import quote, unquote

from coursework import files
from coursework.course import companions
from coursework.course.outline import RESERVED, Outline

RELATIVE = re.compile(r"(?is)(?![a-z][a-z\d+.-]*:|/)(?P<name>[^?#]+)[^#]*(?P<anchor>#.*)?")
TO_PAGE = re.compile(r'(?P<start><a [^>]*?data-page="(?P<address>[^"]*)")(?: href="[^"]*")?')


class Links:
    """Those of the notebook at `path`, on the site in `folder`."""

    def __init__(
        self, course: Outline, path: Path, folder: Path, handed_out: Collection[Path] | None
    ) -> None:
        """Students get only the files that are `handed_out`, named from the course's folder."""
        self.course, self.path, self.folder, self.handed_out = course, path, folder, handed_out
        self.copies = copies_folder(folder, course.names[path])
        self.linked: set[Path] = set()
        self.dead: list[str] = []

    def attributes(self, address: str) -> dict[str, str]:
        """What a link has in place of this `href`. With nothing, it is plain text."""
        if not (parts := RELATIVE.fullmatch(address)):
            return {"href": address}
        name, anchor = unquote(parts["name"]), parts["anchor"] or ""
        target = Path(os.path.normpath(self.path.parent / name))
        if target in self.course.names:
            page = quote(f"{self.course.names[target]}.html")
            return {"data-page": page + quote(anchor, safe="#%")}
        if self._may_copy(target):
            file = target.relative_to(self.course.root)
            self.linked.add(file)
            return {"href": quote(f"{self.copies.name}/{file.as_posix()}") + anchor}
        if self._is_on_the_site(name):
            return {"href": address}
        self.dead.append(f"The link to {name} is plain text, since the site has no such file.")
        return {}

    def copy_files(self) -> None:
        shutil.rmtree(self.copies, ignore_errors=True)
        for name in self.linked:
            with files.atomic(self.copies / name) as file:
                file.write((self.course.root / name).read_bytes())

    def _may_copy(self, file: Path) -> bool:
        root = self.course.root
        if not companions.may_travel(file, root):
            return False
        return self.handed_out is None or file.relative_to(root) in self.handed_out

    def _is_on_the_site(self, name: str) -> bool:
        """As one of its own pages is, or a file that the instructor has put there."""
        pages = [f"{page}.html" for page in self.course.names.values()]
        is_own = name in pages or name.partition(".")[0] in RESERVED
        return is_own or (".." not in Path(name).parts and (self.folder / name).is_file())


def copies_folder(site: Path, notebook_name: str) -> Path:
    return site / f"{notebook_name}.files"


def to_present_pages(html: str, pages: Collection[str]) -> str:
    """A link to a notebook is plain text for as long as the site has no page of it."""

    def renewed(link: re.Match[str]) -> str:
        start, address = link["start"], link["address"]
        is_present = unquote(address.partition("#")[0]) in pages
        return f'{start} href="{address}"' if is_present else start

    return TO_PAGE.sub(renewed, html)
