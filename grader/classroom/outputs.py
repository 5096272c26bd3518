"""The grader's files in a results folder, which are never written over what a person typed.

The journal holds a digest of what was last written under each name. A file that has another was
changed by someone else.
"""

import os
from collections.abc import Iterable
from hashlib import sha256
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from grader import files
from grader.classroom.store import Store
from grader.errors import UserError
from grader.records import Results
from grader.reports.folder import page_names

SET_ASIDE = "replaced"
FILES_AT_ONCE = 100
"""How many files' digests go into the journal in one transaction."""
DIGEST_SIZE = 32
NO_DIGEST = bytes(DIGEST_SIZE)


class Output(NamedTuple):
    name: str
    content: bytes
    inputs: bytes = NO_DIGEST
    """A digest of all that it was made from, for `is_current`."""


class _Written(NamedTuple):
    """The journal's digests for one file. A kill may have left it as `new` or as `old`."""

    new: bytes
    old: bytes
    inputs: bytes


def report_names(ids: Iterable[str]) -> list[str]:
    pages = page_names(list(ids)).values()
    return ["grades.csv", "index.html", *(f"feedback/{page}" for page in pages)]


class Outputs:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._expected = set(_names_written_for(store.previous))
        self._on_disk: dict[str, bytes] = {}
        """The digest of each file that has been checked."""
        self._inputs: dict[str, bytes] = {}
        """What each of those was made from, where that is known."""
        self._unverified: set[str] = set()
        """Those that are the grader's, but of which the journal has no digest."""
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
        noted = self._store.get(f"made {name}") or b""
        if not path.is_file() or not (noted or name in self._expected):
            return f"{path} is in the way, and is not the grader's own. Move it."
        found = self._on_disk[name] = sha256(path.read_bytes()).digest()
        if len(noted) < DIGEST_SIZE:  # Version 1.0 noted only that it wrote the file.
            self._unverified.add(name)
            return ""
        written = _Written(*(noted[i * DIGEST_SIZE : (i + 1) * DIGEST_SIZE] for i in range(3)))
        if found not in (written.new, written.old):
            return (
                f"{path} was edited after the grader wrote it, and would be overwritten. Move it "
                "out of the way. For a change to last, put it in an --adjustments file."
            )
        if found == written.new:
            self._inputs[name] = written.inputs
        return ""

    def is_current(self, name: str, inputs: bytes) -> bool:
        """Whether making the file from these inputs would give what is there already."""
        return self._inputs.get(name) == inputs

    def write(self, outputs: Iterable[Output]) -> None:
        """Each name must have passed `check`. A file is noted in the journal before it changes."""
        waiting = iter(outputs)
        while some := list(islice(waiting, FILES_AT_ONCE)):
            with self._store.transaction():
                changed = [output for output in some if self._note(output)]
            for name, content, _ in changed:
                files.write(self._store.folder / name, content)

    def _note(self, output: Output) -> bool:
        """Returns whether the file has to be written."""
        old = self._on_disk.get(output.name, NO_DIGEST)
        written = _Written(sha256(output.content).digest(), old, output.inputs)
        if output.name in self._unverified and written.new != old:
            self.set_aside(output.name)
        self._store.put(f"made {output.name}", b"".join(written))
        return written.new != old

    def remove_other_pages(self, names: list[str]) -> None:
        """Those of students who have left the class, unless someone may have typed in them."""
        for name in self._expected.difference(names):
            is_untouched = not self.objection(name) and name not in self._unverified
            if name.startswith("feedback/") and is_untouched:
                (self._store.folder / name).unlink(missing_ok=True)

    def set_aside(self, name: str) -> None:
        content = (self._store.folder / name).read_bytes()
        copy = Path(name).with_stem(f"{Path(name).stem}~{sha256(content).hexdigest()[:8]}")
        files.write(self._store.folder / SET_ASIDE / copy, content)
        self.copies += 1


def _names_written_for(results: Results | None) -> list[str]:
    """What a class run left beside these results, even if the journal has since been deleted."""
    if results is None or not results.conditions:
        return []
    names = report_names(student.id for student in results.students)
    return [*names, *results.assignment.written]
