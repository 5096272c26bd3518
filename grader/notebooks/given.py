"""Notices when a student has changed the data that came with the notebook.

`assert mean == rain.mean()` passes for anyone who sets both to zero. So a test that has read
changed data must also pass on the data as it was given.

The originals come from a run of only the given code. A table is watched column by column, and a
dict key by key. A part is protected if the solution leaves it alone.
"""

import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from grader.checks.plain.precedent import Precedent
from grader.checks.plain.running import Conditions, run_test
from grader.checks.plain.session import Session
from grader.course.limits import Limits
from grader.notebooks.model import Cell, Master, Role
from grader.notebooks.names import code_of, parsed, set_by
from grader.runtime import exact, helpers, steps
from grader.runtime.namespace import Namespace
from grader.runtime.remote.cells import stir_generators
from grader.runtime.remote.shared import is_table, refill
from grader.source.statement import Parsed

WHOLE = ""
MOST_KEYS = 200
LEFT_TO_CHANCE = re.compile(r"(?<![a-z])rand|rng|sample|shuffle|choice|rvs|\b(time|now|today)\(")
SEEDED = re.compile(r"(seed|default_rng|RandomState|Random)\( *\w|(random_state|seed) *= *\d")


@dataclass
class Original:
    """A given variable, as it is at one test."""

    value: Any
    parts: list[str]
    """Those that are watched, named as by `parts_of`."""

    def changed_parts(self, current: Any) -> set[str]:
        before, now = parts_of(self.value), parts_of(current)
        return {p for p in self.parts if p not in now or not _holds_the_same(now[p], before[p])}

    def restored(self, current: Any) -> Any:
        """`current`, with the watched parts as they were given and the rest as they are."""
        original = deepcopy(self.value)
        if self.parts == [WHOLE] or type(current) is not type(original):
            return original
        if not (changed := self.changed_parts(current)):
            return current
        own = current
        if is_table(original):
            intact = [c for c in original if repr(c) in self.parts and repr(c) not in changed]
            own = _with_rows_labelled_as_in(original, current, intact)
        for label, part in own.items():
            if repr(label) not in self.parts:
                with suppress(ValueError):  # of a table whose rows' labels repeat
                    original[label] = part
        refill(current, original)
        return current


def _with_rows_labelled_as_in(original: Any, table: Any, intact: list[Any]) -> Any:
    """The student may have sorted and renumbered the rows. The intact columns identify them."""
    if intact:
        with suppress(TypeError, ValueError):
            return table.sort_values(intact).set_axis(original.sort_values(intact).index)
    return table


def parts_of(value: Any) -> dict[str, Any]:
    """A table's columns or a dict's values, each under the `repr` of its label. Else the whole."""
    if is_table(value) and value.ndim == 2:
        in_index = [name for name in value.index.names if name is not None]
        levels = {repr(name): value.index.to_frame()[name] for name in dict.fromkeys(in_index)}
        return levels | {repr(label): column for label, column in value.items()}
    if type(value) is dict and 0 < len(value) <= MOST_KEYS:
        return {repr(key): item for key, item in value.items()}
    return {WHOLE: value}


def _holds_the_same(now: Any, before: Any) -> bool:
    """A column may have been sorted, or converted without loss, as from text to dates."""
    with suppress(TypeError, ValueError):  # Also of what is not plain data.
        if not (is_table(now) and is_table(before) and now.ndim == before.ndim == 1):
            return exact.encode(now) == exact.encode(before)
        if now.equals(before):
            return True
        converted = before.astype(now.dtype).sort_values(ignore_index=True)
        is_lossless = converted.nunique() == before.nunique()
        return bool(is_lossless and converted.equals(now.sort_values(ignore_index=True)))
    return False


@dataclass
class Readings:
    """What one test reads of the given data."""

    originals: Mapping[str, Original] = field(default_factory=dict)
    restoring: Collection[str] = ()
    """The names for which it gets the original."""
    _values: dict[str, Any] = field(default_factory=dict)
    _changes: dict[str, set[str]] = field(default_factory=dict)

    def read(self, name: str, value: Any) -> Any:
        """What the test gets, if `value` is the student's."""
        if name in self.restoring:
            return self.originals[name].restored(value)
        if name in self.originals and self._values.get(name, self) is not value:
            self._values[name] = value
            self._note_changes(name)
        return value

    def changes(self) -> dict[str, set[str]]:
        """For each name that it read, the parts that differed, either then or now."""
        for name in self._values:
            self._note_changes(name)
        return self._changes

    def _note_changes(self, name: str) -> None:
        changed = self.originals[name].changed_parts(self._values[name])
        self._changes.setdefault(name, set()).update(changed)


def given_code(cell: Cell) -> list[Parsed]:
    """Of an answer cell, the statements that its blank has too."""
    code = code_of(cell)
    if cell.role is Role.ANSWER and code:
        in_blank = {statement.text for statement in parsed(cell.blank, cell.number)}
        code = [each for each in code if each.text in in_blank and not each.text.endswith("...")]
    return code


def given_variables(master: Master) -> set[str]:
    """Without those that are left to chance, since two runs could agree on them by luck."""
    names: set[str] = set()
    by_chance: set[str] = set()
    for cell in master.cells:
        is_seeded = master.seed is not None or SEEDED.search(cell.blank)
        for statement in given_code(cell):
            if statement.imports and not statement.is_definition:
                continue
            is_drawn = LEFT_TO_CHANCE.search(statement.text) and not is_seeded
            if is_drawn or by_chance.intersection(statement.reads):
                by_chance |= set_by(statement)
            elif not statement.is_definition:
                names.update(statement.binds)
    return names - by_chance


def find_originals(
    master: Master, namespace: Namespace, limits: Limits, wanted: Mapping[str, Collection[str]]
) -> dict[str, dict[str, Original]]:
    """Run only the given code, and read the `wanted` names. Both tables are by question."""
    asked_at = {q.place: q.name for q in master.questions if q.tests and wanted.get(q.name)}
    originals: dict[str, dict[str, Original]] = {}
    scope = steps.Kept(0)
    stir = [steps.scope(keep=scope), steps.call(stir_generators, [scope])]
    for index, cell in enumerate(master.cells[: max(asked_at, default=-1) + 1]):
        if code := given_code(cell):
            namespace.renew()
            namespace.ask(steps.encode(stir))
            seed_as_otter_does(master, namespace)
            namespace.run([statement.for_running() for statement in code])
        if question := asked_at.get(index):
            values = {name: _value_of(name, namespace, limits) for name in wanted[question]}
            originals[question] = {
                name: Original(value, list(parts_of(value)))
                for name, value in values.items()
                if value is not None
            }
    return originals


def _value_of(name: str, namespace: Namespace, limits: Limits) -> Any:
    """None unless it is defined, and is plain data."""
    namespace.renew()
    session = Session(namespace.ask, [], set())
    conditions = Conditions(name, limits, seed=0, precedent=Precedent())
    value = run_test(session, partial(session.request, "get", name), conditions).value
    return None if session.holds_handles else value


def seed_as_otter_does(master: Master, namespace: Namespace) -> None:
    seed, variable = master.seed, master.seed_variable
    if seed is not None:
        step = steps.assign(variable, seed) if variable else steps.call(helpers.seed, [seed])
        namespace.ask(steps.encode([step]))
