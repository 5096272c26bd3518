"""The calls that a check describes. They are made later, wherever the answer lives."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

from grader.runtime import steps
from grader.runtime.steps import Kept, Send, Step


class Action(Enum):
    GLOBAL = auto()
    """Look `name` up in the student's file."""
    ATTRIBUTE = auto()
    """Look `name` up on `target`."""
    CALL = auto()
    """Call `target`, which is the student's."""
    APPLY = auto()
    """Call `function`, which is Python's or ours, beside the student's code."""


@dataclass(eq=False)
class Call:
    """One step of a check. Its target and arguments may be earlier calls, for their results."""

    action: Action
    name: str = ""
    target: "Call | None" = None
    function: Callable[..., Any] | None = None
    args: tuple[Any, ...] = ()
    kwargs: dict[str, Any] = field(default_factory=dict)
    operands: tuple["Call", ...] = ()
    """The earlier calls that it needs."""
    catch: bool = False
    order: int = field(default_factory=itertools.count().__next__)

    def named(self, parameters: list[str]) -> dict[str, Any]:
        return dict(zip(parameters, self.args, strict=False)) | self.kwargs

    def is_of(self, exercise: str) -> bool:
        """Whether its result is that function's, class's or method's, or is that variable."""
        if self.target and self.action is Action.CALL:
            return self.target.name == exercise.rpartition(".")[2]
        return self.action is Action.GLOBAL and self.name == exercise


@dataclass
class Case:
    """What a check's body has described so far."""

    effects: list[Call] = field(default_factory=list)
    """The calls that may bear on later results, even if nothing takes their own."""
    claims: list[Any] = field(default_factory=list)


_case: ContextVar[Case | None] = ContextVar("case", default=None)


@contextmanager
def one_case() -> Iterator[Case]:
    """While a check's body runs, the calls that it describes belong together."""
    token = _case.set(case := Case())
    try:
        yield case
    finally:
        _case.reset(token)


def current_case() -> Case:
    if (case := _case.get()) is None:
        raise TypeError(
            "this would never be run. A check is example(...), given(...), value() or a function "
            "under @check(...), each of an Exercise. For a method, use Exercise('Class.method')"
        )
    return case


def with_operands(calls: Iterable[Call]) -> list[Call]:
    """Those calls and all that they need, in the order in which they were described."""
    found: set[Call] = set()
    waiting = list(calls)
    while waiting:
        if (call := waiting.pop()) not in found:
            found.add(call)
            waiting += call.operands
    return sorted(found, key=lambda call: call.order)


def replace_within(value: Any, change: Callable[[Any], Any]) -> Any:
    """A copy of nested lists, tuples and dicts, with `change` applied to all else in them."""
    if type(value) in (list, tuple):
        return type(value)(replace_within(item, change) for item in value)
    if type(value) is dict:
        return {key: replace_within(item, change) for key, item in value.items()}
    return change(value)


def as_request(calls: list[Call], sent: set[Call]) -> bytes:
    """One step for each call, in order."""
    needed = dict.fromkeys(operand for call in calls for operand in call.operands)
    slots = {call: Kept(slot) for slot, call in enumerate(needed)}
    return steps.encode([_step(call, slots, call in sent) for call in calls])


def _step(call: Call, slots: dict[Call, Kept], is_sent: bool) -> Step:
    send, keep = Send.VALUE if is_sent else Send.NOTHING, slots.get(call)
    if call.action is Action.GLOBAL:
        return steps.get(call.name, keep=keep, send=send)
    target = slots[call.target] if call.target else call.function
    if call.action is Action.ATTRIBUTE:
        assert isinstance(target, Kept)
        return steps.attribute(target, call.name, keep=keep, send=send, catch=call.catch)
    args, kwargs = call.args, call.kwargs
    if len(call.operands) > (call.target is not None):
        args, kwargs = replace_within(
            (args, kwargs), lambda value: slots[value] if type(value) is Call else value
        )
    assert target is not None
    return Step(target, args, kwargs, keep, send, call.catch)
