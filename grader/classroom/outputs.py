"""The grader's files in a results folder, which are never written over what a person typed.

The journal holds a digest of what was last written under each name. A file that has another was
changed by someone else.
"""

import os
from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path

from grader import files
from grader.classroom.store import Store
from grader.errors import UserError
from grader.records import Results
from grader.reports.folder import page_names

SET_ASIDE = "replaced"
UNDIGESTED = b"yes"
"""All that version 1.0 noted of a file that it wrote."""


def report_names(ids: Iterable[str]) -> list[str]:
    pages = page_names(list(ids)).values()
    return ["grades.csv", "index.html", *(f"feedback/{page}" for page in pages)]


class Outputs:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._expected = set(_names_written_for(store.previous))
        self._on_disk: dict[str, bytes] = {}
        self._unverified: set[str] = set()
        self.copies = 0
        """How many files were copied to `SET_ASIDE`, since they may have been typed in."""

    def check(self, names: list[str]) -> None:
        """Stops unless each of these files can be replaced."""
        for name in names:
            if objection := self.objection(name):
                raise UserError(objection)
        spreadsheets = [name for name in names if not name.endswith(".html")]
        files.refuse_open(self._store.folder / name for name in spreadsheets)

    def objection(self, name: str) -> str:
        """Why this file must not be replaced, if it must not."""
        path = self._store.folder / name
        if not os.path.lexists(path):
            return ""
        written = self._store.get(f"made {name}")
        if not path.is_file() or not (written or name in self._expected):
            return f"{path} is in the way, and is not the grader's own. Move it."
        found = self._on_disk[name] = sha256(path.read_bytes()).digest()
        if not written or written == UNDIGESTED:
            self._unverified.add(name)
        elif found not in (written[:32], written[32:]):
            return (
                f"{path} was edited after the grader wrote it, and would be overwritten. Move it "
                "out of the way. For a change to last, put it in an --adjustments file."
            )
        return ""

    def write(self, name: str, content: bytes) -> None:
        """`name` must have passed `check`."""
        path = self._store.folder / name
        old, new = self._on_disk.get(name, b""), sha256(content).digest()
        if name in self._unverified and old != new:
            self.set_aside(name)
        if name in self._unverified or old != new:
            # Both are noted, since a kill may come before or after the write.
            self._store.put(f"made {name}", new + old)
        if old != new:
            files.write(path, content)
        self._on_disk[name] = new

    def note_inputs(self, name: str, inputs: bytes) -> None:
        """Records a digest of all that the file was just made from."""
        self._store.put(f"inputs of {name}", self._on_disk[name], inputs)

    def is_current(self, name: str, inputs: bytes) -> bool:
        """Whether making the file from these inputs would give what is there already."""
        made = self._store.get(f"inputs of {name}", inputs)
        return made is not None and made == self._on_disk.get(name)

    def set_aside(self, name: str) -> None:
        content = (self._store.folder / name).read_bytes()
        copy = Path(name).with_stem(f"{Path(name).stem}~{sha256(content).hexdigest()[:8]}")
        files.write(self._store.folder / SET_ASIDE / copy, content)
        self.copies += 1


def _names_written_for(results: Results | None) -> list[str]:
    """What a class run left beside these results, even if the journal has since been deleted."""
    if results is None or not results.scheme:
        return []
    names = report_names(student.id for student in results.students)
    return [*names, *results.assignment.written]
