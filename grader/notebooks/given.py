"""Notices when a student has changed the data that came with the notebook.

`assert mean == rain.mean()` passes for anyone who sets both to zero. So a test that has read
changed data must also pass on the data as it was given.

Data counts as given if the solution's run and a run of only the given code agree on it. That leaves
out whatever the answers make or change, and whatever is left to chance.
"""

import hashlib
import io
import pickle
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from grader.checks.plain.handles import is_handle
from grader.checks.plain.running import Conditions, run_test
from grader.checks.plain.session import Session
from grader.course.limits import Limits
from grader.notebooks.model import Cell, Master, Role
from grader.notebooks.names import code_of, parsed
from grader.runtime import steps
from grader.runtime.namespace import Namespace
from grader.runtime.program import Statement
from grader.runtime.remote.cells import seed_generators, stir_generators

Fingerprint = bytes | None
"""None for anything other than plain data."""


@dataclass
class Original:
    fingerprint: Fingerprint
    value: Any


@dataclass
class Readings:
    """What one test has read of the given data."""

    watched: set[str] = field(default_factory=set)
    restored: dict[str, Original] = field(default_factory=dict)
    """What it reads in the place of the student's values."""
    _values: dict[str, Any] = field(default_factory=dict)
    _seen: dict[str, set[Fingerprint]] = field(default_factory=dict)

    def original(self, name: str) -> Any:
        """A fresh copy, since an answer may change what it is passed."""
        return deepcopy(self.restored[name].value)

    def note(self, name: str, value: Any) -> None:
        if name in self.watched and self._values.get(name, self) is not value:
            self._values[name] = value
            self._seen.setdefault(name, set()).add(fingerprint(value))

    def states(self) -> dict[str, set[Fingerprint]]:
        """Of each name, when it was read and now."""
        return {name: self._seen[name] | {fingerprint(v)} for name, v in self._values.items()}


class _DataPickler(pickle.Pickler):
    def reducer_override(self, part: Any) -> Any:
        if is_handle(part):
            raise pickle.PicklingError("an object of the worker's")
        return NotImplemented


def fingerprint(value: Any) -> Fingerprint:
    with suppress(Exception):
        _DataPickler(written := io.BytesIO()).dump(value)
        return hashlib.sha256(written.getbuffer()).digest()
    return None


def given_code(cell: Cell) -> list[Statement]:
    """Of an answer cell, the statements that its blank has too."""
    code = code_of(cell)
    if cell.role is Role.ANSWER and code:
        in_blank = {statement.text for statement in parsed(cell.blank, cell.number)}
        code = [statement for statement in code if statement.text in in_blank]
    return [Statement(s.start, s.text, s.binds, s.repaired) for s in code]


def find_originals(
    master: Master,
    namespace: Namespace,
    limits: Limits,
    read_by_solution: dict[str, dict[str, set[Fingerprint]]],
) -> dict[str, dict[str, Original]]:
    """Run only the given code. Both tables are by the title of the test, and then by name."""
    asked_at = {question.place: question for question in master.questions}
    originals: dict[str, dict[str, Original]] = {}
    values: dict[Fingerprint, Any] = {}
    scope = steps.Kept(0)
    stir = [steps.scope(keep=scope), steps.call(stir_generators, [scope])]
    for index, cell in enumerate(master.cells):
        if len(originals) == len(read_by_solution):
            break
        if code := given_code(cell):
            namespace.renew()
            namespace.ask(steps.encode(stir))
            seed_as_otter_does(master, namespace)
            namespace.run(code)
        for test in asked_at[index].tests if index in asked_at else ():
            for name, states in read_by_solution.get(test.title, {}).items():
                found = originals.setdefault(test.title, {})
                value = _value_of(name, namespace, limits)
                if (state := fingerprint(value)) and states == {state} and value is not None:
                    found[name] = Original(state, values.setdefault(state, value))
    return originals


def _value_of(name: str, namespace: Namespace, limits: Limits) -> Any:
    """None if it is not defined."""
    namespace.renew()
    session = Session(namespace.ask, [], set())
    return run_test(
        session, partial(session.request, "get", name), Conditions(name, limits, 0)
    ).value


def seed_as_otter_does(master: Master, namespace: Namespace) -> None:
    seed, variable = master.seed, master.seed_variable
    if seed is not None:
        step = steps.assign(variable, seed) if variable else steps.call(seed_generators, [seed])
        namespace.ask(steps.encode([step]))
