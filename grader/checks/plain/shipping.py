"""Sends the worker a copy of what a test passes that is not plain data, such as a lambda."""

import io
import marshal
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from enum import Enum
from itertools import islice
from types import CellType, CodeType, FunctionType, GeneratorType
from typing import Any

from grader.checks.plain.held import is_handle
from grader.runtime.remote import shipped
from grader.runtime.remote.shared import is_changeable

MOST_YIELDED = 100_000
KEEP_THEIR_STATE_ELSEWHERE = (Enum, type, list, dict, set)


class TestBuiltins(dict[str, Any]):
    """The builtins of a test's code, by which its functions are known. See `environment`."""

    __test__ = False

    def own(self, name: str) -> Any:
        """What the instructor's code means by a name, if it has a meaning of its own."""
        raise KeyError(name)

    def name_in_the_worker(self, value: Any) -> str | None:
        """The name of the worker's own copy of a function, if it has one."""
        return None


class ByName:
    """Something of the worker's that is sent as its name."""


def mentioned(code: CodeType) -> set[str]:
    """The globals and attributes that code names, its inner functions included."""
    inner = (constant for constant in code.co_consts if isinstance(constant, CodeType))
    return set(code.co_names).union(*map(mentioned, inner))


def is_installed(package: str) -> bool:
    """Whether a loaded package is a third party's, and not Python's or the course's own."""
    file = getattr(sys.modules.get(package), "__file__", None) or ""
    return f"-packages/{package}" in file.replace("\\", "/")


def is_tests_own(value: Any) -> bool:
    """Whether a function or class was written in a test, or in a module given with the kata."""
    if type(value) is FunctionType:
        return isinstance(value.__globals__.get("__builtins__"), TestBuiltins)
    members = vars(value).values() if isinstance(value, type) else ()
    return any(type(member) is FunctionType and is_tests_own(member) for member in members)


class Shipper:
    def __init__(self, write: Callable[[Any], Any], given_modules: set[str]) -> None:
        """`write` is for the parts that are handles, or that both ends should share."""
        self._write, self._given_modules = write, given_modules
        self.originals: list[Any] = []
        self._sent: dict[int, tuple[int, bytes]] = {}
        """For the id of each original, its number and its pickle."""

    def ship(self, value: Any) -> list[Any]:
        """The same object is the same copy in the worker, until the test changes it."""
        if reference := self.given(value):
            return reference
        number, before = self._sent.get(id(value), (None, b""))
        is_own_class = is_tests_own(type(value)) or type(value).__module__ in self._given_modules
        has_state = hasattr(value, "__dict__") and not isinstance(value, KEEP_THEIR_STATE_ELSEWHERE)
        is_own_instance = is_own_class and has_state
        if number is not None and (is_own_instance or isinstance(value, Iterator)):
            return ["other", "again", number]
        try:
            data, beside = self._pickle(value)
        except Exception:  # It may be a variable that the answer never looks at.
            return ["other", "absent", type(value).__name__]
        if number is not None and data == before:
            return ["other", "again", number]
        number = len(self.originals)
        self.originals.append(value)
        self._sent[id(value)] = number, data
        parts = [part if type(part) is Written else self._write(part) for part in beside]
        attributes = self._write(vars(value)) if is_own_instance else None
        return ["other", "pickled", number, data, list(map(list, parts)), attributes]

    def given(self, value: Any) -> list[Any] | None:
        """The worker has the given modules too, and must use its own classes from them."""
        if type(value) is FunctionType and is_tests_own(value):
            builtins = value.__globals__["__builtins__"]
            if path := builtins.name_in_the_worker(value):
                return ["other", "named", path]
        if type(value) is FunctionType or issubclass(type(value), type):
            name = value.__qualname__
            if value.__module__ in self._given_modules and "<" not in name:
                return ["other", "given", value.__module__, name]
        return None

    def _pickle(self, value: Any) -> tuple[bytes, list[Any]]:
        import cloudpickle  # type: ignore[import-untyped]

        _copy_whole_if_the_courses(cloudpickle, value)
        beside: list[Any] = []
        shared: set[int] = set()
        given = self.given

        class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
            def persistent_id(self, part: Any) -> int | None:
                if is_handle(part) or id(part) in shared or isinstance(part, ByName):
                    beside.append(part)
                elif isinstance(part, TestBuiltins):
                    beside.append(Written(["other", "fallback"]))
                elif reference := given(part):
                    beside.append(Written(reference))
                else:
                    return None
                return len(beside) - 1

            def reducer_override(self, part: Any) -> Any:
                if type(part) is GeneratorType:
                    return iter, (list(islice(part, MOST_YIELDED)),)
                if type(part) is io.BufferedReader:
                    return io.BytesIO, (part.read(),)
                if type(part) is FunctionType and is_tests_own(part):
                    return _reduce_function(part, shared)
                return super().reducer_override(part)

        output = io.BytesIO()
        Pickler(output).dump(value)
        return output.getvalue(), beside


class Written(list[Any]):
    """A part that is already a tree."""


def _copy_whole_if_the_courses(cloudpickle: Any, value: Any) -> None:
    """The worker cannot import the modules that a course's checks share."""
    name = str(getattr(value, "__module__", ""))
    package = name.partition(".")[0]
    is_library = package in sys.stdlib_module_names or package == "grader" or is_installed(package)
    if name in sys.modules and not is_library:
        cloudpickle.register_pickle_by_value(sys.modules[name])


def _reduce_function(function: Any, shared: set[int]) -> tuple[Any, ...]:
    """The variables that it may count its calls in are added to `shared`."""
    names = {}
    for name in sorted(mentioned(function.__code__)):
        with suppress(KeyError):
            is_global = name in function.__globals__
            names[name] = (
                function.__globals__[name] if is_global else function.__builtins__.own(name)
            )
    shared.update(id(value) for value in names.values() if is_changeable(value))
    cells: list[CellType | None] = []
    contents = {}
    for index, cell in enumerate(function.__closure__ or ()):
        cells.append(None)
        with suppress(ValueError):  # of a variable that has no value yet
            if callable(cell.cell_contents) or type(cell.cell_contents) is type(sys):
                contents[index] = cell.cell_contents
            else:
                cells[index] = cell
                shared.add(id(cell))
    state = names, contents, function.__defaults__, function.__kwdefaults__, vars(function)
    arguments = marshal.dumps(function.__code__, 2), function.__builtins__, cells
    return shipped.make_function, arguments, state, None, None, shipped.fill_function
