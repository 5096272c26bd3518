"""`solution`, as checks use it. What it says is written down, so that a kit can say it again.

A check asks the same questions in the same order each time it runs on the same cases. So the
record is a list of answers, and holds neither the questions nor any code.
"""

import copy
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from types import ModuleType
from typing import Any, NoReturn

from grader.checks.reference import Reference
from grader.errors import GraderFault
from grader.runtime import exact

Question = Callable[[ModuleType], Any]


class Consultation:
    """The solution's answers to one check: from the solution itself, or else from a recording."""

    def __init__(self, source: Reference | list[bytes]) -> None:
        self.answers: list[bytes] = []
        self._source = source
        self._surroundings = ExitStack()
        self._module: ModuleType | None = None
        self._objects: list[Any] = []
        self._is_answering = False

    @contextmanager
    def open(self) -> Iterator[None]:
        """Meanwhile, `solution` is answered from here."""
        token = _current.set(self)
        try:
            with self._surroundings:
                yield
        finally:
            self._module = None
            _current.reset(token)

    def ask(self, question: Question) -> Any:
        if isinstance(self._source, list):
            if len(self.answers) == len(self._source):
                raise GraderFault(
                    "it asks the solution for more than was recorded. If you have edited the "
                    "checks, put them back or, if you are their author, run `grader stubs`"
                )
            self.answers.append(self._source[len(self.answers)])
            return exact.decode(self.answers[-1], lambda _: Borrowed(lambda _: None))
        self._module = self._module or self._surroundings.enter_context(self._source.running())
        if self._is_answering:  # The solution calls a function of the check's, which asks again.
            return question(self._module)
        self._is_answering = True
        try:
            self.answers.append(exact.encode(question(self._module), self._keep))
        finally:
            self._is_answering = False
        return exact.decode(self.answers[-1], self._borrow)

    def _keep(self, value: Any) -> int:
        self._objects.append(value)
        return len(self._objects) - 1

    def _borrow(self, handle: exact.Handle) -> "Borrowed":
        value = self._objects[handle.slot]
        return Borrowed(lambda _: value)


_current: ContextVar[Consultation | None] = ContextVar("consultation", default=None)


def ask(question: Question) -> Any:
    if (consultation := _current.get()) is None:
        raise GraderFault("the solution can be used only while a kata's checks are being run")
    return consultation.ask(question)


class Borrowed:
    """The solution's module, or one of its functions or objects. Plain data comes out as it is."""

    def __init__(self, find: Question) -> None:
        self._find = find

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return ask(lambda module: getattr(self._find(module), name))

    def __getitem__(self, key: Any) -> Any:
        return ask(lambda module: self._find(module)[key])

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        def call(module: ModuleType) -> Any:
            # A recording could not repeat a change to the arguments, so it is given copies.
            own_args, own_kwargs = copy.deepcopy((args, kwargs), {"module": module})  # type: ignore[dict-item]
            return self._find(module)(*own_args, **own_kwargs)

        return ask(call)

    def __deepcopy__(self, memo: dict[Any, Any]) -> Any:
        return self._find(memo["module"])

    def __iter__(self) -> Iterator[Any]:
        yield from ask(lambda module: list(self._find(module)))

    def __reduce__(self) -> NoReturn:
        raise TypeError(
            "a function or object of the solution's cannot be passed to the student's code. "
            "Pass plain values, or a Formula"
        )


solution: Any = Borrowed(lambda module: module)
