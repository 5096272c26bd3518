"""Makes a request while one of the student's functions has another body. It judges nothing.

Work is counted in lines and calls, not in time, so an edit that never ends is stopped at the same
place on any machine.
"""

import inspect
import io
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any, Literal

import numpy as np
from msgspec import Struct

from grader.runtime.replies import Accident, OutOfTime, Reply

NUMPY = "__numpy__"
"""The name by which an edit reaches NumPy, whatever the student has imported."""
NOTE = "__note__"
"""An edit calls `__note__(number, value)` to have a value described. It returns the value."""

MOST_BYTES = 4_000_000
MOST_INTEGER_BYTES = 4_000
WRAPPED = ("__func__", "__wrapped__", "fget", "pyfunc")

Scope = dict[str, Any]
Kind = Literal[
    "truth", "integer", "number", "array", "list", "tuple", "text", "dict", "code", "other"
]
KINDS: list[tuple[Any, Kind]] = [
    (bool | np.bool_, "truth"),
    (int | np.integer, "integer"),
    (float | complex | np.number, "number"),
    (np.ndarray, "array"),
    (list, "list"),
    (tuple, "tuple"),
    (str, "text"),
    (dict, "dict"),
    (ModuleType | FunctionType | type, "code"),
]


class OutOfWork(BaseException):
    """Raised inside an edited function that has run too many lines, or grown too large a value."""


class Edit(Struct, frozen=True):
    """Other bodies to try for one function. Sending many at once saves a round trip for each."""

    name: str
    """Such as `loss`, or `Layer.forward`."""
    sources: list[str]
    """Definitions of that function. A method's stands inside its class."""
    request: bytes
    """The steps to take with each definition in place."""
    most_lines: int
    is_variable: bool = False
    """If so, each source is a function that works the variable out, from the globals that it has
    as parameters."""


class Note(Struct, frozen=True):
    """The first value that an expression had."""

    kind: Kind
    shape: tuple[int, ...] = ()
    checksum: float | None = None


class Tried(Struct):
    """What came of one of an edit's definitions."""

    reply: Reply
    lines: int = 0
    """How many lines of the student's code ran."""
    calls: int = 0
    """How many calls they made to Python code, libraries included."""
    notes: dict[int, Note] = {}


def try_edit(scope: Scope, edit: Edit, ask: Callable[[bytes], Reply]) -> list[Tried]:
    """Afterwards the function has its own body again, or the variable its own value."""
    with _unattended():
        try_one = _try_value if edit.is_variable else _try_source
        return [try_one(scope, edit, source, ask) for source in edit.sources]


def _try_value(scope: Scope, edit: Edit, source: str, ask: Callable[[bytes], Reply]) -> Tried:
    before = dict(scope)
    try:
        with metered(scope, edit.most_lines) as meter:
            scope.update({NUMPY: np, NOTE: meter.note})
            code = _compile(source, edit.name)
            arguments = map(scope.get, code.co_varnames[: code.co_argcount])
            scope[edit.name] = FunctionType(code, scope)(*arguments)
        reply = ask(edit.request)
    except (Exception, OutOfWork) as error:
        reply = Reply(accident=Accident("raised", "", error=type(error).__name__))
    except OutOfTime as error:
        reply = Reply(accident=Accident("timeout", str(error)))
    finally:
        scope.clear()
        scope.update(before)
    return Tried(reply, meter.lines, meter.calls, meter.notes)


def _try_source(scope: Scope, edit: Edit, source: str, ask: Callable[[bytes], Reply]) -> Tried:
    try:
        function = _own_function(scope, edit.name)
        original = function.__code__
        function.__code__ = _compile(source, edit.name)
    except (LookupError, SyntaxError, ValueError) as error:
        return Tried(Reply(accident=Accident("syntax", f"The edit does not fit: {error}")))
    try:
        with metered(function.__globals__, edit.most_lines) as meter:
            function.__globals__.update({NUMPY: np, NOTE: meter.note})
            reply = ask(edit.request)
    finally:
        function.__code__ = original
    reply.output = ""
    return Tried(reply, meter.lines, meter.calls, meter.notes)


def _own_function(scope: Scope, name: str) -> FunctionType:
    """The student's own function of this name, from inside any decorators."""
    owner, _, method = name.partition(".")
    found = scope[owner]
    if method:
        found = inspect.getattr_static(found, method, None)
    for layer in _layers(found):
        if hasattr(layer, "cache_clear"):  # It would answer with an earlier edit's results.
            layer.cache_clear()
        if isinstance(layer, FunctionType) and layer.__code__.co_qualname in (name, "<lambda>"):
            return layer
    raise LookupError(name)


@contextmanager
def _unattended() -> Iterator[None]:
    """A student who lets prints through, or has left a `breakpoint()`, sees nothing of edits."""
    before = sys.stdin, sys.stdout, sys.stderr, sys.breakpointhook
    sys.stdin, sys.stdout, sys.stderr = io.StringIO(), io.StringIO(), io.StringIO()
    sys.breakpointhook = lambda *_, **__: None
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        sys.stdin, sys.stdout, sys.stderr, sys.breakpointhook = before


def _layers(decorated: Any, depth: int = 4) -> Iterator[Any]:
    """A function, and whatever it wraps."""
    yield decorated
    inner = [getattr(decorated, name) for name in WRAPPED if hasattr(decorated, name)]
    inner += [cell.cell_contents for cell in getattr(decorated, "__closure__", None) or ()]
    for layer in inner if depth else ():
        yield from _layers(layer, depth - 1)


@lru_cache(maxsize=4)
def _compile(source: str, name: str) -> CodeType:
    code = compile(source, "<edit>", "exec", dont_inherit=True)
    for _ in name.split("."):
        code = next(inner for inner in code.co_consts if isinstance(inner, CodeType))
    return code


@contextmanager
def metered(scope: dict[str, Any], most_lines: int) -> Iterator["Meter"]:
    """Meanwhile, code whose globals are `scope` is stopped once it has run that many lines."""
    meter, earlier_tracer = Meter(scope, most_lines), sys.gettrace()
    sys.settrace(meter.on_call)
    try:
        yield meter
    finally:
        sys.settrace(earlier_tracer)


class Meter:
    """A trace function that counts the work done by the code of one module."""

    def __init__(self, scope: dict[str, Any], most_lines: int) -> None:
        self._scope, self._most_lines = scope, most_lines
        self._depth = self.lines = self.calls = 0
        self.notes: dict[int, Note] = {}

    def on_call(self, frame: FrameType, _event: str, _argument: Any) -> Any:
        if frame.f_globals is self._scope:
            self._depth += 1
            return self._on_line
        if self._depth:
            self.calls += 1
        return None

    def _on_line(self, frame: FrameType, event: str, _argument: Any) -> Any:
        if event == "line":
            self.lines += 1
            if self.lines > self._most_lines or (self.lines % 11 == 0 and _is_swollen(frame)):
                raise OutOfWork
        elif event == "return":
            self._depth -= 1
        return self._on_line

    def note(self, number: int, value: Any) -> Any:
        if number not in self.notes:
            self.notes[number] = describe(value)
        return value


def _is_swollen(frame: FrameType) -> bool:
    """A value that doubles in a loop would fill the memory long before the lines ran out."""
    for value in frame.f_locals.values():
        if sys.getsizeof(value) > (MOST_INTEGER_BYTES if type(value) is int else MOST_BYTES):
            return True
    return False


def describe(value: Any) -> Note:
    kind: Kind = next((kind for types, kind in KINDS if isinstance(value, types)), "other")
    if isinstance(value, np.ndarray | np.number | float | complex):
        numbers = np.asarray(value)
        return Note(
            kind, numbers.shape, checksum(numbers) if numbers.dtype.kind in "biufc" else None
        )
    return Note(kind)


def checksum(numbers: np.ndarray) -> float:
    """One number that depends on every entry and on its place, and scales as they do."""
    weights = 1.5 + np.sin(np.arange(1, numbers.size + 1) ** 2)
    total = complex(weights @ numbers.ravel())
    return total.real + 0.7 * total.imag
