"""The judge's end of a plain test: sends each operation to the worker, and reads the response."""

import copy
import io
import sys
import warnings
from collections.abc import Callable
from contextlib import suppress
from types import CellType, ModuleType
from typing import Any, ClassVar, NoReturn

import msgspec
from msgspec.structs import replace

from grader.checks.live import Answerer
from grader.checks.plain import classes
from grader.checks.plain.budget import NEVER
from grader.checks.plain.handles import Handle, make_handle
from grader.checks.plain.held import Held, held, is_handle
from grader.checks.plain.precedent import Observer, Precedent
from grader.checks.plain.shipping import ByName, Shipper
from grader.checks.plain.workspace import Workspace
from grader.runtime import exact, steps
from grader.runtime.loader import OWN
from grader.runtime.remote import ambient
from grader.runtime.remote.agent import Agent
from grader.runtime.remote.messages import Request, Response, TypeInfo
from grader.runtime.remote.shared import Shared, SharingReader, SharingWriter, refill
from grader.runtime.replies import GARBLED, Accident, Reply, out_of_time

SCOPE, AGENT = steps.Kept(10**9), steps.Kept(10**9 + 1)
RESPONSES = msgspec.msgpack.Decoder(Response)
LOST = Accident("crashed", "The process that held its objects was lost.")


class Stopped(BaseException):
    """Ends a test after an accident. The session remembers that, so no `except` hides it."""


class TestsOwnErrors(io.StringIO):
    """As `sys.stderr`, it takes what the test writes there, and not what the answer does."""


class Session:
    """One conversation with one namespace. Handles last as long as it does."""

    current: ClassVar["Session | None"] = None

    def __init__(self, ask: Answerer, given_files: list[str], given_modules: set[str]) -> None:
        self._ask, self._given_files, self.given_modules = ask, given_files, given_modules
        self._is_open = False
        self._shared = Shared(direction=1)
        self._writer = SharingWriter(self._shared, self._write_object)
        self._reader = SharingReader(self._shared, self._read_object)
        self._shipper = Shipper(self._writer.write, given_modules)
        self._objects: dict[int, Any] = {}
        """For each slot in the worker, its handle or its exception class."""
        self._error_slots: dict[type, int] = {}
        self._raised: list[tuple[BaseException, Accident | None]] = []
        self._handles_read = 0
        self._originals: dict[int, tuple[Any, Any]] = {}
        """Each of the test's own values that the answer changed, and a copy from before that."""
        self._reader.before_refill = self._keep_original

        self.is_asking = False
        self.fault: BaseException | None = None
        """An error of the grader's own, or Ctrl-C, that a test may have caught."""
        self.rebindings = 0
        """Goes up when a patch starts or stops, since a global may then be another object."""
        self.new_globals: Callable[[], dict[str, Any]] = dict
        """Gives the globals that the test has set for the answer since it was last asked."""
        self.import_given: Callable[[str], ModuleType] | None = None
        """Gives the test's copy of a given module, if that is kept out of `sys.modules`."""
        self.shares_random = False
        """Whether the answer's draws move the test's generators too."""
        self.files = Workspace(instructors=set(given_files))

        # `running` sets the rest for each test.
        self.observer = Observer(Precedent())
        self.deadline = NEVER
        self.accident: Accident | None = None
        self.random_state: bytes | None = None
        """Of the generators, as both ends last knew it. None if the test has no use for them."""

    def check_time(self) -> None:
        """Stop the test if its time is up, or if it has caught the exception that stopped it."""
        if self.accident:
            raise Stopped
        if self.deadline.has_passed():
            self.stop(out_of_time(self.deadline.seconds))

    def stop(self, accident: Accident) -> NoReturn:
        self.accident = self.accident or accident
        raise Stopped

    def request(self, operation: str, *arguments: Any, place: str = "") -> Any:
        """Give the operation's result, or raise what it raised. `place` names the result."""
        self.check_time()
        request = self._request(operation, arguments)
        payload = msgspec.msgpack.encode(request)
        reply = self._send(payload)
        if reply.accident and not reply.exact:
            # The agent catches the answer's errors, so this one is from looking the agent up.
            self.stop(LOST if reply.accident.error == "KeyError" else reply.accident)
        try:
            response = RESPONSES.decode(exact.decode(reply.exact[0]))
            result, error, warned = self._read(response, place)
        except Exception:  # Forged data can upset NumPy and pandas in any way.
            self.stop(GARBLED)
        sys.stdout.write(response.out)
        (sys.stdout if isinstance(sys.stderr, TestsOwnErrors) else sys.stderr).write(response.err)
        if request.typed:
            sys.stdin.read(max(response.read, 0))
        for category, message in warned:
            warnings.warn(message, category, stacklevel=3)
        if error is not None:
            self._raised.append((error, reply.accident))
            raise error
        return result

    @property
    def shares_values(self) -> bool:
        return bool(self._shared.entries)

    @property
    def holds_handles(self) -> bool:
        return self._handles_read > 0

    def accident_behind(self, error: BaseException | None) -> Accident | None:
        """If the answer raised `error`, its account of where."""
        return next((accident for raised, accident in self._raised if raised is error), None)

    def undo_changes(self) -> None:
        """What the answer changed in place may be a constant that the next answer will be given."""
        for value, original in self._originals.values():
            with suppress(ValueError):  # of an array whose size is now another
                refill(value, original)

    def _keep_original(self, key: int) -> None:
        value = self._shared.entries[key].value
        if key > 0 and key not in self._originals and type(value) is not CellType:
            self._originals[key] = value, copy.copy(value)

    def _send(self, payload: bytes) -> Reply:
        opening = [
            steps.scope(keep=SCOPE),
            steps.call(Agent, [SCOPE, self._given_files], keep=AGENT),
        ]
        serving = [
            steps.call(Agent.serve, [AGENT, payload], send=steps.Send.EXACT),
            steps.call(Agent.reraise, [AGENT]),
        ]
        request = steps.encode(serving if self._is_open else opening + serving)
        self._is_open = self.is_asking = True
        try:
            return self._ask(request)
        except BaseException as fault:
            self.fault = fault
            self.stop(LOST)
        finally:
            self.is_asking = False

    def _request(self, operation: str, arguments: tuple[Any, ...]) -> Request:
        shared, write = self._shared, self._writer.write
        everywhere = shared.can_look_at_all(must=operation == "catch_up")
        request = Request(operation, None)
        try:
            request.changes = [write(value) for value in shared.changed(everywhere)]
            if variables := self.new_globals():
                request.variables = write(tuple(variables.items()))
            request.arguments = write(arguments)
        except Exception as error:  # The two ends' tables may now differ, so this is the end.
            self.stop(Accident("crashed", f"The test passes what cannot be copied: {error}"))
        request.released = shared.release_unused() if everywhere else []
        if isinstance(sys.stdin, io.StringIO):
            request.typed = sys.stdin.getvalue()[sys.stdin.tell() :] or None
        if self.random_state is not None and (state := ambient.random_state()) != self.random_state:
            request.random = self.random_state = state
            self.shares_random = True
        request.wants_random = self.shares_random
        request.files = self.files.folder.changes() if self.files.folder else None
        return request

    def _read(self, response: Response, place: str) -> tuple[Any, BaseException | None, list[Any]]:
        handles = self._handles_read
        changed = self._reader.each(response.changes)
        self.observer.note_value("a changed value", changed, self._handles_read > handles)
        result = self._reader.read(response.result)
        error = None
        if response.raised is not None:
            error = classes.make_error(*self._reader.read(response.raised))
            self.observer.note_value("an exception", [*error.args, vars(error)])
        elif place:
            self.observer.note_value(place, result, self._handles_read > handles)
        warned = [(kind, str(text)) for kind, text in self._reader.each(response.warnings)]
        if not all(issubclass(kind, Warning) for kind, _ in warned):
            raise TypeError("a warning of no category")
        if response.random and self.shares_random:
            ambient.set_random_state(response.random)
            self.random_state = ambient.random_state()
        if response.files:
            self.files.take(response.files)
        return result, error, warned

    def _write_object(self, value: Any) -> list[Any]:
        if type(value) is Remote:
            return ["other", "named", value._path]
        if is_handle(value):
            if held(value).session is not self:
                self.stop(LOST)
            return ["other", "handle", held(value).slot]
        if type(value) is type and value in self._error_slots:
            return ["other", "handle", self._error_slots[value]]
        return self._shipper.ship(value)

    def _read_object(self, parts: list[Any]) -> Any:
        match parts:
            case ["yours", int(number)]:
                return self._shipper.originals[number]
            case ["object", int(slot), type_info]:
                return self._handle(slot, type_info)
            case ["class", int(slot), [str(module), str(name)], None]:
                of_a_class = ["type", ["__call__"], [["builtins", "type"], ["builtins", "object"]]]
                return classes.data_class(module, name) or self._handle(slot, of_a_class)
            case ["class", int(slot), [str(module), str(name)], bases]:
                if slot not in self._objects:
                    parents = self._reader.read(bases)
                    kind = classes.error_class(
                        self._known_class(module, name), module, name, parents
                    )
                    self._objects[slot], self._error_slots[kind] = kind, slot
                return self._objects[slot]
        raise TypeError("an unknown kind of object")

    def _handle(self, slot: int, type_info: Any) -> Handle:
        self._handles_read += 1
        if slot not in self._objects:
            told = msgspec.convert(type_info, TypeInfo)
            ancestry = tuple((self._as_named_here(module), name) for module, name in told.ancestry)
            self._objects[slot] = make_handle(Held(self, slot, replace(told, ancestry=ancestry)))
        handle: Handle = self._objects[slot]
        return handle

    def _as_named_here(self, module: str) -> str:
        """The given module `shapes` is `submission.shapes` in the worker."""
        name = module.removeprefix(f"{OWN}.")
        return name if name in self.given_modules else module

    def _known_class(self, module: str, name: str) -> type | None:
        module = self._as_named_here(module)
        if module in self.given_modules and self.import_given:
            return classes.class_in(self.import_given(module), name)
        return classes.loaded_class(module, name)


def current() -> Session:
    if Session.current is None:
        raise RuntimeError("The student's code can be used only inside a test or a fixture.")
    return Session.current


class Remote(ByName):
    """Stands for something in the worker while a test file loads, when there is no worker yet."""

    def __init__(self, path: str, fetch: Callable[[], Any]) -> None:
        """`path` is its dotted name there. The student's module is `__main__`."""
        vars(self).update(_path=path, _fetch=fetch)

    def __getattr__(self, name: str) -> Any:
        if Session.current:
            return getattr(resolve(self), name)
        if name.startswith(("__", "_pytest", "pytestmark", "_hypothesis")):
            raise AttributeError(name)
        return Remote(f"{self._path}.{name}", lambda: getattr(resolve(self), name))

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(resolve(self), name, value)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return resolve(self)(*args, **kwargs)

    def __repr__(self) -> str:
        return str(self._path)


def resolve(value: Any) -> Any:
    """What a `Remote` stands for. Anything else as it is."""
    return value._fetch() if type(value) is Remote else value


def path_in_answer(value: Any) -> list[str] | None:
    """`["Line", "fit"]` for the `Remote` of the student's `Line.fit`, and `[]` for their module."""
    module, *path = value._path.split(".") if type(value) is Remote else [""]
    return path if module == "__main__" else None
