"""Gives a plain test the fixtures that it names, afresh for each answer, with no pytest session."""

import inspect
import sys
import tempfile
import warnings
from collections import namedtuple
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import FunctionType, SimpleNamespace
from typing import Any

import pytest

from grader.checks.plain.mocking import Patch
from grader.checks.plain.session import resolve
from grader.runtime.remote.agent import Printed

Captured = namedtuple("Captured", ["out", "err"])


@dataclass
class Fixture:
    function: Callable[..., Any]
    params: list[Any] | None = None
    autouse: bool = False


def fixtures_in(members: Mapping[str, Any]) -> dict[str, Fixture]:
    """Those of a module or a class. pytest 8.4 renamed the attribute that marks one."""
    found = {}
    for name, value in members.items():
        if type(value) is not FunctionType and type(value).__module__ != "_pytest.fixtures":
            continue
        marks = vars(value)
        if marker := marks.get("_fixture_function_marker") or marks.get("_pytestfixturefunction"):
            params = None if marker.params is None else list(marker.params)
            found[marker.name or name] = Fixture(marks["__wrapped__"], params, marker.autouse)
    return found


@cache
def parameters_of(function: Callable[..., Any]) -> list[str]:
    """Those that pytest would fill."""
    parameters = inspect.signature(function).parameters.values()
    named = (p for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY))
    return [parameter.name for parameter in named if parameter.default is parameter.empty]


class FixtureValues:
    """The fixtures of one run of one test. `stack` tears them down."""

    def __init__(
        self,
        fixtures: dict[str, Fixture],
        values: dict[str, Any],
        params: dict[str, Any],
        student_module: str,
        stack: ExitStack,
    ) -> None:
        """`values` are given outright. `params` has the `request.param` of each fixture."""
        self._fixtures, self._values, self._params = fixtures, values, params
        self._student_module, self._stack = student_module, stack

    def arguments(self, function: Callable[..., Any], fixture: str = "") -> dict[str, Any]:
        return {name: self.get(name, fixture) for name in parameters_of(function)}

    def get(self, name: str, asker: str = "") -> Any:
        if name == "request":
            request = SimpleNamespace(getfixturevalue=self.get, addfinalizer=self._stack.callback)
            if asker in self._params:
                request.param = self._params[asker]
            return request
        if name not in self._values:
            self._values[name] = self._make(name)
        return self._values[name]

    def _make(self, name: str) -> Any:
        if name not in self._fixtures:
            return self._stack.enter_context(BUILT_IN[name](self._student_module))
        function = self._fixtures[name].function
        if not inspect.isgeneratorfunction(function):
            return function(**self.arguments(function, name))
        steps = function(**self.arguments(function, name))
        value = next(steps)
        self._stack.callback(next, steps, None)
        return value


class Capsys:
    def __init__(self) -> None:
        self.out, self.err = Printed(), Printed()

    def readouterr(self) -> Captured:
        return Captured(self.out.take(), self.err.take())

    def __repr__(self) -> str:
        return "capsys"


@contextmanager
def _capsys(_student_module: str) -> Iterator[Capsys]:
    capsys = Capsys()
    with redirect_stdout(capsys.out), redirect_stderr(capsys.err):
        yield capsys


@contextmanager
def _tmp_path(_student_module: str) -> Iterator[Path]:
    """A relative path, which leads to the same files in the judge and in the worker."""
    with tempfile.TemporaryDirectory(dir=".") as name:
        folder = Path(Path(name).name)
        (folder / "keep").touch()  # Only files cross, so this brings the folder along.
        yield folder


@contextmanager
def _recwarn(_student_module: str) -> Iterator[Any]:
    with warnings.catch_warnings(record=True, action="always") as warned:
        yield warned


@contextmanager
def _monkeypatch(student_module: str) -> Iterator[Any]:
    """An attribute is set in the worker, since that is where the answer would meet it."""
    with ExitStack() as stack, pytest.MonkeyPatch.context() as local:

        def set_attribute(target: Any, *rest: Any, raising: bool = True) -> None:
            path = target if type(target) is str else f"sys.{rest[0]}" if target is sys else ""
            if path == "sys.stdin":  # The worker is told what it holds.
                local.setattr(target, *rest)
            else:
                kind = "" if type(target) is str else "object"
                owner = resolve(target)
                stack.enter_context(Patch(student_module, kind, owner, *rest, create=not raising))

        def set_variable(name: str, value: str) -> None:
            stack.enter_context(Patch(student_module, "dict", "os.environ", {name: str(value)}))

        yield SimpleNamespace(
            setattr=set_attribute,
            setenv=set_variable,
            setitem=local.setitem,
            delitem=local.delitem,
            delattr=local.delattr,
        )


BUILT_IN = {
    "capsys": _capsys,
    "capfd": _capsys,
    "monkeypatch": _monkeypatch,
    "recwarn": _recwarn,
    "tmp_path": _tmp_path,
}
