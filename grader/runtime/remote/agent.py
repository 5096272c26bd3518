"""Carries out a test's operations beside the student's code. It judges nothing."""

import builtins
import io
import sys
import warnings
from collections.abc import Callable, Iterator, MutableMapping
from contextlib import contextmanager
from functools import lru_cache, partial, reduce
from pathlib import Path
from types import ModuleType
from typing import Any

import msgspec

from grader.runtime.imports import NotAllowed, Placeholder
from grader.runtime.remote import ambient, shipped
from grader.runtime.remote.messages import Request, Response, TypeInfo
from grader.runtime.remote.operations import OPERATIONS, SPECIAL_METHODS
from grader.runtime.remote.shared import Shared, SharingReader, SharingWriter
from grader.runtime.scopes import delete_name, get_name

MOST_PRINTED = 1_000_000
MOST_WARNINGS = 20
REQUESTS = msgspec.msgpack.Decoder(Request)


class Printed(io.StringIO):
    """Keeps the start of what is printed during one operation."""

    def write(self, text: str) -> int:
        super().write(text[: max(MOST_PRINTED - self.tell(), 0)])
        return len(text)

    def take(self) -> str:
        text = self.getvalue()
        self.seek(0)
        self.truncate()
        return text.encode(errors="replace").decode()

    def close(self) -> None:
        """An answer that closes its stdout harms nothing."""


class ModuleView:
    """The student's globals as the attributes of a module."""

    def __init__(self, scope: MutableMapping[str, Any]) -> None:
        object.__setattr__(self, "_scope", scope)

    def __getattribute__(self, name: str) -> Any:
        scope = object.__getattribute__(self, "_scope")
        if name == "__dict__":
            return scope
        try:
            return scope[name]
        except KeyError:
            if name == "__class__":
                return ModuleType
            raise AttributeError(f"the answer has no attribute {name!r}") from None

    def __setattr__(self, name: str, value: Any) -> None:
        self.__dict__[name] = value

    def __delattr__(self, name: str) -> None:
        del self.__dict__[name]

    def __dir__(self) -> list[str]:
        return list(self.__dict__)


@lru_cache(maxsize=256)
def describe(kind: Any) -> TypeInfo:
    members = {name: each for base in kind.__mro__[::-1] for name, each in vars(base).items()}
    defined = {name for name, member in members.items() if member is not None}
    ancestry = tuple((str(base.__module__), base.__qualname__) for base in kind.__mro__)
    return TypeInfo(kind.__name__, tuple(sorted(defined & SPECIAL_METHODS.keys())), ancestry)


class Agent:
    def __init__(self, scope: MutableMapping[str, Any], given_files: list[str]) -> None:
        self._scope, self._fallback = scope, shipped.Fallback(scope)
        self._objects: list[Any] = []
        """What the test holds handles to, by slot."""
        self._slots: dict[int, int] = {}
        self._shipped: dict[int, Any] = {}
        self._shipped_numbers: dict[int, int] = {}
        self._error: BaseException | None = None
        self._shared = Shared(direction=-1)
        self._writer = SharingWriter(self._shared, self._write_object)
        self._reader = SharingReader(self._shared, self._read_object)
        self._typed, self._out, self._err = io.StringIO(), Printed(), Printed()
        self._streams: tuple[Any, ...] = self._typed, self._out, self._err, sys.argv
        self._folder = ambient.Folder(Path.cwd(), given_files) if given_files else None
        self._random = b""
        self.operations: dict[str, Callable[..., Any]] = OPERATIONS | {
            "get": partial(get_name, scope),
            "delete": partial(delete_name, scope),
            "names": lambda: tuple(scope),
            "module": lambda: ModuleView(scope),
            "import": self._import,
            "import_any": lambda name, members: builtins.__import__(name, fromlist=members),
            "eval": lambda text, names: eval(text, self._globals(), dict(names) or None),
            "exec": lambda text, names: exec(text, self._globals(), dict(names) or None),
        }

    def serve(self, payload: bytes) -> bytes:
        request, response = REQUESTS.decode(payload), Response()
        self._catch_up(request)
        arguments = self._reader.read(request.arguments)
        self._shared.release(request.released)
        result = error = None
        with self._streams_in_place(), warnings.catch_warnings(record=True) as warned:
            warnings.simplefilter("always")
            try:
                result = self.operations[request.operation](*arguments)
            except NotAllowed:
                raise
            except (Exception, SystemExit) as raised:
                error = raised
        write = self._writer.write
        everywhere = self._shared.can_look_at_all(must=request.operation == "catch_up")
        response.changes = [write(value) for value in self._shared.changed(everywhere)]
        if error is None:
            response.result = write(result)
        else:
            attributes = tuple(vars(error).items())
            response.raised = write((type(error), error.args, attributes, _text(error)))
        self._error = error
        response.warnings = [write((w.category, str(w.message))) for w in warned[:MOST_WARNINGS]]
        response.out, response.err = self._out.take(), self._err.take()
        response.read = self._typed.tell()
        if request.wants_random and (state := ambient.random_state()) != self._random:
            response.random = self._random = state
        if request.files is not None and self._folder:
            response.files = self._folder.changes()
        return msgspec.msgpack.encode(response)

    def reraise(self) -> None:
        """If the last operation raised, raise that again, so that the reply says at which line."""
        if self._error is not None:
            raise self._error

    def _catch_up(self, request: Request) -> None:
        """Bring about what the test has done on its own side since its last request."""
        self._reader.each(request.changes)
        if request.variables:
            self._scope.update(self._reader.read(request.variables))
        self._typed.__init__(request.typed or "")  # type: ignore[misc]
        if request.random:
            ambient.set_random_state(request.random)
            self._random = request.random
        if request.files is not None:
            self._folder = self._folder or ambient.Folder(Path.cwd(), [])
            self._folder.apply(request.files)

    @contextmanager
    def _streams_in_place(self) -> Iterator[None]:
        """A stream, or `sys.argv`, that one operation patches stays so for the next."""
        before = sys.stdin, sys.stdout, sys.stderr, sys.argv
        sys.stdin, sys.stdout, sys.stderr, sys.argv = self._streams
        try:
            yield
        finally:
            self._streams = sys.stdin, sys.stdout, sys.stderr, sys.argv
            sys.stdin, sys.stdout, sys.stderr, sys.argv = before

    def _globals(self) -> dict[str, Any]:
        return self._scope if isinstance(self._scope, dict) else dict(self._scope)

    def _import(self, name: str, members: tuple[str, ...]) -> Any:
        """Import as the student's code does, which finds their modules and the given ones."""
        return eval("__import__", self._globals())(name, {}, {}, members)

    def _write_object(self, value: Any) -> list[Any]:
        if id(value) in self._shipped_numbers:
            return ["other", "yours", self._shipped_numbers[id(value)]]
        slot = self._slots.setdefault(id(value), len(self._objects))
        if slot == len(self._objects):
            self._objects.append(value)
        kind: Any = type(value)
        if not issubclass(kind, type):
            return ["other", "object", slot, describe(kind)]
        is_error = issubclass(value, BaseException)
        bases = self._writer.write(value.__bases__) if is_error else None
        return ["other", "class", slot, describe(value).ancestry[0], bases]

    def _read_object(self, parts: list[Any]) -> Any:
        match parts:
            case ["handle", slot]:
                return self._objects[slot]
            case ["again", number]:
                return self._shipped[number]
            case ["absent", kind]:
                return _absent(f"type {kind}")
            case ["fallback"]:
                return self._fallback
            case ["named", path]:
                package, *names = path.split(".")
                is_main = package == "__main__"
                module = ModuleView(self._scope) if is_main else self._import(package, ())
                return reduce(getattr, names, module)
            case ["given", module, name]:
                return reduce(getattr, name.split("."), self._import(module, ("__name__",)))
            case ["pickled", number, data, beside, attributes]:
                try:
                    value = shipped.unpickle(data, self._reader.each(beside).__getitem__)
                except (ImportError, AttributeError, OSError):  # of a library that is not here
                    value, attributes = _absent("this kind"), None
                self._shipped[number] = value
                if not isinstance(value, type):
                    self._shipped_numbers[id(value)] = number
                if attributes is not None:
                    # A frozen dataclass refuses an ordinary assignment.
                    object.__setattr__(value, "__dict__", self._reader.read(attributes))
                return value
        raise ValueError(f"The judge sent an unknown kind of object: {parts[0]}")


def _absent(kind: str) -> Any:
    return Placeholder(lambda: TypeError(f"a test cannot pass an object of {kind} to an answer"))


def _text(error: BaseException) -> str:
    try:
        return str(error)[:MOST_PRINTED]
    except Exception:
        return ""
