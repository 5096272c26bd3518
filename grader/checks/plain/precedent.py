"""What a test met when it ran against the solution. Each student's run is held to that.

A *place* says how a test came by a value: `fit().weights` is the attribute of what `fit` returned.
If the solution gave plain data there, an object from a student is made blind (see `handles`).
"""

from collections import deque
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from grader.checks.plain.held import held, is_handle, place_after
from grader.runtime.remote.shared import is_table


@dataclass
class Precedent:
    """A kit has no solution, so it has only what was recorded for it."""

    plain_places: set[str] = field(default_factory=set)
    compared_places: set[str] = field(default_factory=set)
    """Where it gave an object that the judge can compare by itself, such as a named tuple."""
    untouched_files: set[str] = field(default_factory=set)
    """The instructor's files that it did not write to."""
    texts: set[str] = field(default_factory=set)
    """What the test evaluated, as with `eval`."""
    accesses: set[tuple[str, str]] | None = None
    """What the test did outside its folder (see `guard`). None if that is not known."""


class Observer:
    """Follows one run of one test. Without a precedent, the run is the solution's, and sets one."""

    def __init__(self, precedent: Precedent | None) -> None:
        self.is_solution = precedent is None
        self.precedent = precedent or Precedent()
        self.texts: set[str] = set()
        self.accesses: set[tuple[str, str]] = set()
        self._blind_places = set(self.precedent.plain_places)
        self._places: set[str] = set()
        self._object_places: set[str] = set()
        self._is_comparable: dict[str, bool] = {}

    def as_precedent(self, untouched_files: set[str]) -> Precedent:
        return Precedent(
            plain_places=self._places - self._object_places,
            compared_places={place for place, is_so in self._is_comparable.items() if is_so},
            untouched_files=set(untouched_files),
            texts=self.texts,
            accesses=self.accesses,
        )

    def is_instructors(self, text: str) -> bool:
        """Whether a text is safe to evaluate in the judge."""
        self.texts.add(text)
        return self.is_solution or text in self.precedent.texts

    def note_comparison(self, place: str, judge_agrees: bool) -> None:
        self._is_comparable[place] = judge_agrees and self._is_comparable.get(place, True)

    def note_value(self, place: str, value: Any, may_hold_handles: bool = True) -> None:
        self._places.add(place)
        if may_hold_handles:
            self._name_handles(place, value, is_blind=False, visited=set())

    def _name_handles(self, place: str, value: Any, is_blind: bool, visited: set[int]) -> bool:
        """Give each handle in `value` its place, and say whether there are any."""
        self._places.add(place)
        is_blind = is_blind or place in self._blind_places
        has_handles = is_handle(value)
        if has_handles:
            about = held(value)
            about.place, about.is_blind = place, about.is_blind or is_blind
            if about.is_blind:
                self._blind_places.add(place)
        elif id(value) not in visited:
            visited.add(id(value))
            for step, part in _parts(value):
                has_handles |= self._name_handles(place_after(place, step), part, is_blind, visited)
        if has_handles:
            self._object_places.add(place)
        return has_handles


def _parts(value: Any) -> list[tuple[str, Any]]:
    """What a container holds, each with the step that leads to it. A list's items share a step."""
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
