"""Loads a kata's test file, and finds its plain tests and the exercise that each belongs to."""

import inspect
import re
import unittest
import warnings
from collections.abc import Iterator
from contextlib import chdir
from dataclasses import dataclass, field
from functools import partial
from importlib.util import decode_source
from itertools import product
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from grader.checks.exercise import Exercise
from grader.checks.loading import course_modules
from grader.checks.plain.environment import Environment, execute
from grader.checks.plain.fixtures import BUILT_IN, Fixture, fixtures_in, parameters_of
from grader.checks.plain.rewriting import compile_test
from grader.checks.plain.session import path_in_answer
from grader.checks.plain.shipping import is_tests_own, mentioned
from grader.course.definitions import definitions, parse
from grader.course.model import Kata
from grader.errors import GraderFault

FILE_HOOKS = {
    "setUpModule": "tearDownModule",
    "setup_module": "teardown_module",
    "setup_function": "teardown_function",
}
"""What a test file may define to be run before a test, and after it."""


@dataclass
class Case:
    """One combination of a test's parameters."""

    values: dict[str, Any] = field(default_factory=dict)
    params: dict[str, Any] = field(default_factory=dict)
    """The `request.param` of each fixture that has some."""


@dataclass
class Declaration:
    """A plain test, as its file declares it."""

    name: str
    function: Any
    owner: type | None
    """The class that it is a method of."""
    fixtures: dict[str, Fixture]
    always_used: list[str]
    marks: list[Any]
    cases: list[Case] = field(default_factory=list)
    words: set[str] = field(default_factory=set)
    """The globals, attributes and fixtures that it names, also through the file's own helpers."""
    students_names: set[str] = field(default_factory=set)
    """Those of the words that may be the student's globals."""
    uses_module: bool = False
    """Whether it uses the student's module as a whole, as in `runs.encode`."""

    @property
    def title(self) -> str:
        written = (inspect.getdoc(self.function) or "").partition("\n")[0]
        return written or self.function.__name__.removeprefix("test").replace("_", " ").strip()

    def mark(self, name: str, default: Any = None) -> Any:
        return next((mark.args[0] for mark in self.marks if mark.name == name), default)


class TestFile:
    __test__ = False

    def __init__(self, kata: Kata, path: Path) -> None:
        self.kata, self.path = kata, path
        self.environment = environment = Environment(kata.name, {})
        environment.importing = partial(course_modules, kata)
        environment.earlier_katas = [used.name for used in kata.uses]
        source = kata.solution if kata.solutions else kata.clean_stub
        defined = definitions(parse(source.read_text("utf-8-sig")))
        self._defined = {name.partition(".")[0] for name in defined}
        environment.exported = sorted(name for name in self._defined if not name.startswith("_"))
        self._fixtures: dict[str, Fixture] = {}
        for conftest in (kata.folder.parent / "conftest.py", kata.folder / "conftest.py"):
            if conftest.is_file() and b"fixture" in conftest.read_bytes():
                self._fixtures |= fixtures_in(vars(self._run(conftest)))
        self.module = self._run(path)
        self.globals = vars(self.module)
        self._fixtures |= fixtures_in(self.globals)

    def _run(self, path: Path) -> ModuleType:
        module = ModuleType(path.stem)
        vars(module).update(__builtins__=self.environment, __file__=str(path))
        code = compile_test(decode_source(path.read_bytes()), str(path))
        with self.environment.importing(), chdir(self.kata.folder), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Unknown pytest.mark")
            execute(code, module)
        return module

    def students_name(self, value: Any) -> str | None:
        """The global of the student's that a global of this file stands for."""
        if type(value) is Exercise:
            return value.name.partition(".")[0]
        path = path_in_answer(value)
        return path[0] if path else None

    def tests(self) -> Iterator[Declaration]:
        return self._tests_among(dict(self.globals), owner=None, prefix="")

    def _tests_among(
        self, members: dict[str, Any], owner: type | None, prefix: str
    ) -> Iterator[Declaration]:
        for name, value in members.items():
            if _is_test(name, value) and name not in self._fixtures:
                yield self._declaration(prefix + name, value, owner)
            elif self._is_test_class(name, value):
                yield from self._tests_among(_members(value), value, f"{prefix}{name}.")

    def _is_test_class(self, name: str, value: Any) -> bool:
        if not issubclass(type(value), type) or value.__module__ != self.globals["__name__"]:
            return False
        is_collected = name.startswith("Test") or issubclass(value, unittest.TestCase)
        return is_collected and not inspect.isabstract(value)

    def _declaration(self, name: str, function: Any, owner: type | None) -> Declaration:
        fixtures = self._fixtures | fixtures_in(_members(owner))
        marks: list[Any] = []
        for holder in (vars(function), *map(vars, owner.__mro__ if owner else ()), self.globals):
            listed = holder.get("pytestmark", [])
            marks += [getattr(m, "mark", m) for m in (listed if type(listed) is list else [listed])]
        always = [name for name, fixture in fixtures.items() if fixture.autouse]
        always += [name for mark in marks if mark.name == "usefixtures" for name in mark.args]
        test = Declaration(name, function, owner, fixtures, always, marks)
        test.cases = self._cases(test)
        self._find_names(test)
        return test

    def _cases(self, test: Declaration) -> list[Case]:
        axes = [_parametrized(*m.args, **m.kwargs) for m in test.marks if m.name == "parametrize"]
        given = {name for axis in axes for case in axis for name in case.values}
        chosen = {name for axis in axes for case in axis for name in case.params}
        for name in self._fixtures_needed(test, given):
            params = test.fixtures[name].params if name in test.fixtures else None
            if params is not None and name not in chosen:
                axes.append([Case(params={name: _unwrapped(p, 1)[0]}) for p in params])
        if not all(axes):
            raise GraderFault(f"{test.name} has an empty list of parameters, so it tests nothing.")
        return [
            Case(
                {name: value for part in parts for name, value in part.values.items()},
                {name: value for part in parts for name, value in part.params.items()},
            )
            for parts in product(*axes)
        ]

    def _fixtures_needed(self, test: Declaration, given: set[str]) -> list[str]:
        needed = [*parameters_of(test.function), *test.always_used]
        for name in needed:
            if name in test.fixtures and name not in given:
                needed += [
                    n for n in parameters_of(test.fixtures[name].function) if n not in needed
                ]
        needed = [name for name in needed if name not in {"self", "cls", "request", *given}]
        if unknown := [name for name in needed if name not in {*test.fixtures, *BUILT_IN}]:
            raise GraderFault(
                f"{test.name} takes `{unknown[0]}`, which is not a fixture of {self.path.name}. "
                f"The built-in fixtures are {', '.join(BUILT_IN)} and request."
            )
        return list(dict.fromkeys(needed))

    def _find_names(self, test: Declaration) -> None:
        given = {name for case in test.cases for name in case.values}
        fixtures = self._fixtures_needed(test, given)
        roots = [
            test.function,
            *(test.fixtures[n].function for n in fixtures if n in test.fixtures),
        ]
        roots += [value for case in test.cases for value in (case.values | case.params).values()]
        roots += [m for name, m in _members(test.owner).items() if not _is_test(name, m)]
        roots += [self.globals.get(name) for name in FILE_HOOKS]
        test.words.update(fixtures)
        strings = []
        for value in _reached_from(roots):
            if name := self.students_name(value):
                test.words.add(name)
                test.students_names.add(name)
            elif type(value) is FunctionType and is_tests_own(value):
                test.words |= mentioned(value.__code__)
                strings += [each for each in value.__code__.co_consts if type(each) is str]
            elif type(value) is str:
                strings.append(value)
            test.uses_module |= path_in_answer(value) == []
        in_strings = set(re.findall(r"\w+", " ".join(strings)))  # as for `eval` or `getattr`
        if test.uses_module or self.kata.name in test.words:
            test.students_names |= test.words & self._defined
        if not test.students_names and (test.uses_module or self.kata.name in in_strings):
            test.students_names = in_strings & self._defined

    def exercise_of(self, test: Declaration) -> str | None:
        """The marked one, or else the last of those that the test names."""
        named = []
        for spec in self.kata.exercises.values():
            if spec.manual or spec.global_name not in test.students_names:
                continue
            method = spec.name.partition(".")[2]
            # A method such as `__add__` is used without being named, so the test's name says it.
            is_in_name = f"_{method.strip('_')}_" in f"{test.name}_"
            if method in ("", "__init__", *test.words) or is_in_name:
                named.append(spec.name)
        exercise: str | None = test.mark("exercise", named[-1] if named else None)
        return exercise


def _reached_from(roots: list[Any]) -> Iterator[Any]:
    """The roots, and whatever the test file's own functions and classes among them refer to."""
    pending, seen = list(roots), set()
    while pending:
        value = pending.pop()
        if id(value) in seen:
            continue
        seen.add(id(value))
        if type(value) is FunctionType and (inner := _inner(value)):
            pending.append(inner)
            continue
        yield value
        if type(value) is FunctionType and is_tests_own(value):
            scope = value.__globals__
            pending += [scope[name] for name in mentioned(value.__code__) & scope.keys()]
        elif type(value) is type and is_tests_own(value):
            pending += vars(value).values()


def _is_test(name: str, value: Any) -> bool:
    return name.startswith("test") and type(value) is FunctionType


def _members(owner: type | None) -> dict[str, Any]:
    """Those of a test class, with what it inherits. A static or class method is its function."""
    bases = reversed(owner.__mro__[:-1]) if owner else ()
    return {
        name: member.__func__ if type(member) in (staticmethod, classmethod) else member
        for base in bases
        for name, member in vars(base).items()
    }


def _inner(function: Any) -> Any:
    """The test inside `@given` or another decorator."""
    if handle := vars(function).get("hypothesis"):
        return handle.inner_test
    return vars(function).get("__wrapped__")


def _parametrized(argnames: Any, argvalues: Any, indirect: Any = False, **_ids: Any) -> list[Case]:
    is_text = isinstance(argnames, str)
    names = [n.strip() for n in argnames.split(",") if n.strip()] if is_text else list(argnames)
    through_fixtures = names if indirect is True else indirect or []
    cases = []
    for row in argvalues:
        pairs = list(zip(names, _unwrapped(row, len(names) if is_text else 0), strict=True))
        direct = {name: value for name, value in pairs if name not in through_fixtures}
        cases.append(Case(direct, {name: value for name, value in pairs if name not in direct}))
    return cases


def _unwrapped(row: Any, names: int) -> Any:
    """The values in a row of parameters. Under a single name, the row is itself the value."""
    if type(row).__name__ != "ParameterSet":
        return [row] if names == 1 else row
    if any(mark.name in ("skip", "xfail") for mark in row.marks):
        raise GraderFault(
            "A case that is skipped, or expected to fail, cannot be graded. Remove it."
        )
    return row.values
