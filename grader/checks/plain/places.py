"""Learns from the solution's run where plain data is due, and blinds the handles found there."""

import os
from collections import deque
from typing import Any

import numpy as np

from grader.checks.plain.handles import after, held, is_handle
from grader.runtime.remote.shared import is_table


class Places:
    """Where one run of a test got plain data from the answer, and where it got objects."""

    def __init__(self, plain_due: frozenset[str] = frozenset()) -> None:
        """`plain_due` is the `plain` of the solution's run."""
        self._due = set(plain_due)
        self._seen: set[str] = set()
        self._objects: set[str] = set()

    @property
    def plain(self) -> frozenset[str]:
        return frozenset(self._seen - self._objects)

    def note_unwritten(self, files: set[str]) -> None:
        """These of the instructor's files are still as they were."""
        self._seen.update(map(_file_place, files))

    def may_write(self, file: str) -> bool:
        """Whether a test sees what the answer writes there. Not if the solution left it alone."""
        return _file_place(file) not in self._due

    def note(self, place: str, value: Any, has_handles: bool) -> None:
        self._seen.add(place)
        if has_handles:
            self._look_into(place, value, place in self._due, set())

    def _look_into(self, place: str, value: Any, blind: bool, visited: set[int]) -> bool:
        """Name the handles in `value`, and say whether there are any."""
        self._seen.add(place)
        blind = blind or place in self._due
        if is_handle(value):
            about = held(value)
            about.place, about.blind = place, about.blind or blind
            if about.blind:
                self._due.add(place)
            found = True
        elif id(value) in visited:
            return False
        else:
            visited.add(id(value))
            parts = _parts(value)
            found = any([self._look_into(after(place, s), v, blind, visited) for s, v in parts])  # noqa: C419
        if found:
            self._objects.add(place)
        return found


def _file_place(file: str) -> str:
    return f"the file {os.path.normpath(file).casefold()}"


def _parts(value: Any) -> list[tuple[str, Any]]:
    if type(value) is tuple and len(value) <= 8:
        return [(f"[{index}]", item) for index, item in enumerate(value)]
    if isinstance(value, dict):
        keys = [("[key]", key) for key in value]
        return keys + [(f"[{k}]" if type(k) is str else "[]", v) for k, v in value.items()]
    if type(value) in (list, tuple, set, frozenset, deque):
        return [("[]", item) for item in value]
    if is_table(value) or (type(value) is np.ndarray and value.dtype == object):
        return [("[]", item) for item in np.asarray(value).flat]
    return []
