"""Where an assignment's downloads, adjustments, gradebook and course lie on this machine.

`results.json` gives only their names, so that it reads the same wherever it was made. Their paths
are kept beside it, and in memory the record holds the paths.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from itertools import count
from pathlib import Path

import msgspec

from grader import files
from grader.errors import UserError
from grader.records import Results

FILE = ".places.json"


class Place(msgspec.Struct):
    absolute: str
    relative: str
    """From the results folder. It is tried first, since the two may have been moved together."""


class Places:
    def __init__(self, folder: Path) -> None:
        self._folder = folder.resolve()
        stored = {}
        try:
            with suppress(FileNotFoundError):
                stored = msgspec.json.decode((folder / FILE).read_bytes(), type=dict[str, Place])
        except (msgspec.DecodeError, UnicodeError) as error:
            raise UserError(f"{folder / FILE} is damaged. Delete it: it holds no grade.") from error
        self._paths = {name: self._locate(place) for name, place in stored.items()}

    def _locate(self, place: Place) -> str:
        nearby = os.path.normpath(self._folder / place.relative)
        return nearby if os.path.lexists(nearby) else place.absolute

    def put_paths_in(self, results: Results) -> None:
        """A name whose place is not known stays as it is."""
        _rewrite(results, lambda name: self._paths.get(name, name))

    @contextmanager
    def names_in(self, results: Results) -> Iterator[None]:
        """For as long as `results` is being saved."""
        _rewrite(results, cache(self._name))
        try:
            places = {name: Place(path, self._relative(path)) for name, path in self._paths.items()}
            files.write(self._folder / FILE, msgspec.json.encode(places))
            yield
        finally:
            self.put_paths_in(results)

    def _name(self, path: str) -> str:
        if not Path(path).is_absolute():
            return path
        plain = Path(path).name
        names = (f"{plain} ({number})" if number > 1 else plain for number in count(1))
        return next(name for name in names if self._paths.setdefault(name, path) == path)

    def _relative(self, path: str) -> str:
        with suppress(ValueError):  # On Windows, it may be on another drive.
            return os.path.relpath(path, self._folder)
        return path


def _rewrite(results: Results, change: Callable[[str], str]) -> None:
    assignment = results.assignment
    assignment.course_folder = change(assignment.course_folder)
    assignment.gradebook.path = change(assignment.gradebook.path)
    assignment.download_notes = {change(key): v for key, v in assignment.download_notes.items()}
    for student in results.students:
        student.download = change(student.download)
    for row in results.policy.adjustments:
        row.source = change(row.source)
