"""The globals of a notebook's tests: their own names, the instructor's, and then the student's."""

import zlib
from contextlib import suppress
from functools import cache
from types import CodeType
from typing import Any

from grader.checks.plain.environment import WORKERS_OWN, Environment
from grader.checks.plain.held import is_handle
from grader.checks.plain.rewriting import compile_test
from grader.checks.plain.session import Session, current
from grader.notebooks.given import Readings
from grader.notebooks.names import Meanings, Names


@cache
def _compiled(statement: str) -> CodeType:
    return compile_test(statement, f"<given {zlib.crc32(statement.encode()):x}>")


def _is_workers(module: str) -> bool:
    return module.partition(".")[0] in WORKERS_OWN


class Scope(Environment):
    """It lasts as long as its session, so that one test cell can use what another set."""

    def __init__(self, files: dict[str, bytes], names: Names) -> None:
        super().__init__("__main__", files)
        self._names = names
        self._builtins = {n: self.pop(n) for n in list(self) if not n.startswith(("__", "@"))}
        self.globals: dict[str, Any] = {"__name__": "__main__", "__builtins__": self}
        self.lookup = self._look_up
        self._meanings, self._place = Meanings(), 0
        self._made: dict[str, dict[str, Any]] = {}
        """What each of the instructor's statements made."""
        self._watched: set[str] = set()
        """The names that the student's code must see too, if a test sets them."""
        self._told: dict[str, Any] = {}
        """The values that the student's globals were given."""
        self._functions: dict[str, tuple[Any, int]] = {}
        """Each of the student's that this test has used, and the session's `rebindings` then."""
        self._fetched: dict[str, Any] = {}
        """The student's latest values. While one is held, it need not be sent again."""
        self.readings = Readings()

    def move_to(self, place: int, meanings: Meanings, shares: bool) -> None:
        """Go on to another test. One that `shares` has its globals in common with the student."""
        for name in self.own_names():
            if not shares or meanings.last_set.get(name, -1) > self._place:
                del self.globals[name]
        for name in self._builtins:
            self.pop(name, None)
        self._meanings, self._place, self._functions = meanings, place, {}
        self._fetched = dict(list(self._fetched.items())[-8:])
        self._watched = set(self._names.read_by_functions) if shares else set()
        self._told = {name: self.globals[name] for name in self.own_names()}

    def own_names(self) -> list[str]:
        return [name for name in self.globals if not name.startswith(("__", "@"))]

    def student_names(self) -> list[str]:
        return self._meanings.students

    def watch(self, names: set[str]) -> None:
        self._watched |= names

    def untold(self) -> dict[str, Any]:
        """The watched globals that the test has set since the student's were last told."""
        return {
            name: self.globals[name]
            for name in self._watched & self.globals.keys()
            if name not in self._told or self._told[name] is not self.globals[name]
        }

    def tell(self) -> dict[str, Any]:
        """Gives `untold`, which the caller must now send."""
        untold = self.untold()
        self._told |= untold
        for name in untold.keys() & self._names.set_by_functions:
            del self.globals[name], self._told[name]  # The student's function may now change it.
        return untold

    def delete(self, name: str, scope: dict[str, Any]) -> None:
        was_own = scope.pop(name, self) is not self
        self._functions.pop(name, None)
        self._told.pop(name, None)
        self._watched.add(name)
        try:
            current().request("delete", name)
        except NameError:
            if not was_own:
                raise

    def own(self, name: str) -> Any:
        """The instructor's meaning of a name, without asking the worker anything."""
        statement = self._meanings.provided[name]
        is_import = statement.startswith(("import ", "from "))
        if not is_import or _is_workers(statement.split()[1]):
            raise KeyError(name)
        return self._make(statement)[name]

    def name_in_the_worker(self, value: Any) -> str | None:
        for statement, made in self._made.items():
            for name, function in made.items():
                if function is value and statement.startswith("def "):
                    return f"__main__.{name}"
        return None

    def _look_up(self, name: str) -> Any:
        """A name that the test has not set: the instructor's, a builtin, or else the student's."""
        meanings, session = self._meanings, current()
        if name in meanings.provided:
            if name in meanings.to_be_imported and name not in self._fetched:
                self._fetch(name, session)
            return self._make(meanings.provided[name])[name]
        if name not in meanings.students:
            with suppress(KeyError):
                return self._starred(name)
            if name in self._builtins:
                self[name] = self._builtins[name]
                return self[name]
        try:
            return self._fetch(name, session)
        except NameError:
            if name in self._builtins:
                return self._builtins[name]
            raise

    def _fetch(self, name: str, session: Session) -> Any:
        """A function is asked for once in a test. Data is asked for each time, and held."""
        function, rebindings = self._functions.get(name, (None, -1))
        if rebindings == session.rebindings:
            return function
        value = self._fetched[name] = session.request("get", name, place=name)
        if is_handle(value) and callable(value) and name not in self._names.set_by_functions:
            self._functions[name] = value, session.rebindings
        return self.readings.read(name, value)

    def _starred(self, name: str) -> Any:
        for module in reversed(self._meanings.starred):
            statements = [] if _is_workers(module) else [f"from {module} import *"]
            if module == "pylab":  # It is NumPy's names, and some that draw.
                statements = ["import numpy as np", "from numpy import *"]
            for statement in statements:
                if name in (made := self._make(statement)):
                    return made[name]
        raise KeyError(name)

    def _make(self, statement: str) -> dict[str, Any]:
        """Run one of the instructor's statements in the judge, once, and give what it sets."""
        if statement not in self._made:
            made: dict[str, Any] = {}
            exec(_compiled(statement), self.globals, made)
            self._made[statement] = made
        return self._made[statement]
