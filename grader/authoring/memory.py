"""What an earlier `verify` proved, so that an edit to one exercise's checks reruns only those."""

import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import hypothesis
import numpy as np

from grader.authoring.stored import Stored
from grader.checks.diagnosis.known import catalogue_path
from grader.checks.recorder import digest_of_exercise
from grader.checks.suite import Suite
from grader.course.model import Course
from grader.files import digest, engine_digest, files_in, write


class Memory:
    """A set of digests. Each covers a demand that was met, and all that its outcome rests on."""

    def __init__(self, course: Course, suite: Suite, stored: Stored, confined: bool) -> None:
        kata = suite.kata
        self._path = kata.solution.parent / "__pycache__" / "verified.txt"
        self._known: set[str] = set()
        with suppress(OSError, ValueError):
            self._known = set(self._path.read_text("ascii").split())
        self._proved: set[str] = set()
        settings = sys.version, np.__version__, hypothesis.__version__, suite.seed, confined
        self._base = _digest([settings, engine_digest(), *_all_but_checks(course, suite)])
        known = [wrong for wrong in stored.wrong if wrong.sentence]  # One may shadow another.
        self._checks = {
            name: _digest(
                [digest_of_exercise(name, suite), *(w for w in known if w.exercise == name)]
            )
            for name in suite.sheets
        }

    def key(self, identity: str, exercise: str, rests_on_checks: bool) -> str:
        checks = self._checks[exercise] if rests_on_checks else ""
        return _digest([self._base, identity, exercise, checks])

    def recalls(self, key: str) -> bool:
        if key in self._known:
            self._proved.add(key)
        return key in self._known

    def add(self, key: str) -> None:
        self._proved.add(key)

    def save(self) -> None:
        with suppress(OSError):  # An installed course may be read-only.
            write(self._path, "\n".join(sorted(self._proved)))


def _digest(parts: Iterable[object]) -> str:
    as_bytes = (part if isinstance(part, bytes) else repr(part).encode() for part in parts)
    return digest(as_bytes).hex()[:24]


def _all_but_checks(course: Course, suite: Suite) -> Iterable[object]:
    """The course's shared files, and those of this kata and of the ones that it uses."""
    kata, root = suite.kata, course.root / "exercises"
    others = [other.folder for other in course.katas if other not in [kata, *kata.uses]]
    passed_over = {kata.support("test"), kata.recording, kata.stub, kata.folder / "README.md"}
    passed_over.add(catalogue_path(kata))

    def matters(path: Path) -> bool:
        return path not in passed_over and not any(map(path.is_relative_to, others))

    yield from (part for item in files_in(root, matters).items() for part in item)
    for each in [kata, *kata.uses]:
        yield each.solution.read_bytes()
