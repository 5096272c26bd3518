"""The steps that a check can ask of a student's globals, and the `Stepper` that takes them.

    model = Kept(0)
    request = encode([
        get("Model", keep=Kept(1)),
        call(Kept(1), kwargs={"rate": 0.1}, keep=model),
        attribute(model, "rate", send=Send.VALUE),
    ])

A step's result stays beside the student's code if it is kept, and comes back if it is sent.
Requests come from the judge, so they may be pickled. Replies never are.
"""

import pickle
from collections.abc import Callable, Iterable, Iterator, Mapping, MutableMapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import partial
from typing import Any, NoReturn

from grader.runtime import exact, helpers
from grader.runtime.arguments import Arguments, encode_arguments
from grader.runtime.packing import MAX_PARTS, Packer, Raised
from grader.runtime.replies import Reply
from grader.runtime.scopes import delete_name, get_name


@dataclass(frozen=True)
class Kept:
    """A result that stays in the worker, for later steps of this request or of later ones.

    The asker numbers its slots from 0 up. The worker numbers its handles from -1 down.
    """

    slot: int


class Send(IntEnum):
    NOTHING = 0
    VALUE = 1
    """Into `Reply.layouts`, where a list and an array of the same numbers are alike."""
    EXACT = 2
    """Into `Reply.exact`, with its types. What is not plain data is kept, and sent as a handle."""


class OnGlobals(IntEnum):
    GET = 0
    SET = 1
    DELETE = 2
    NAMES = 3
    ALL = 4


@dataclass
class Step:
    target: Kept | OnGlobals | Callable[..., Any]
    """What is called. A callable must pickle by name, as `len` and `operator.getitem` do."""
    args: Sequence[Any] = ()
    kwargs: Mapping[str, Any] = field(default_factory=dict)
    """An argument may be a `Kept`, or a list, tuple or dict that holds one."""
    keep: Kept | None = None
    send: Send = Send.NOTHING
    catch: bool = False
    """Whether an `Exception` is the result: it is kept as it is, and sent as a `Raised`."""


call = Step


def get(name: str, **options: Any) -> Step:
    return Step(OnGlobals.GET, [name], **options)


def assign(name: str, value: Any, **options: Any) -> Step:
    return Step(OnGlobals.SET, [name, value], **options)


def delete(name: str, **options: Any) -> Step:
    return Step(OnGlobals.DELETE, [name], **options)


def names(**options: Any) -> Step:
    """A list of the globals' names."""
    return Step(OnGlobals.NAMES, **options)


def scope(**options: Any) -> Step:
    """The mapping of globals itself, to keep."""
    return Step(OnGlobals.ALL, **options)


def attribute(owner: Kept, name: str, **options: Any) -> Step:
    return Step(getattr, [owner, name], **options)


def fetch(value: Any, **options: Any) -> Step:
    """Gives `value` itself: to send what was kept, or to keep an argument and look at it later."""
    return Step(helpers.itself, [value], **options)


def reraise(caught: Kept) -> Step:
    """Raises what an earlier step caught, so that it comes back as an accident with its line."""
    return Step(_raise, [caught])


def _raise(error: BaseException) -> NoReturn:
    raise error


def encode(steps: Sequence[Step]) -> bytes:
    """A request: the plan's length in 4 bytes, the plan, and then all of the steps' arguments.

    The plan is a pickled list with a row for each step, which says what it does.
    """
    plan, arguments = [], []
    for step in steps:
        values = (*step.args, *step.kwargs.values())
        keep = None if step.keep is None else step.keep.slot
        refers = _holds_kept(values)
        plan.append((step.target, tuple(step.kwargs), refers, keep, step.send, step.catch))
        arguments.append(values)
    shared: dict[Any, Any] = {}  # Steps that do the same are pickled once.
    pickled = pickle.dumps([shared.setdefault((type(row[0]), row), row) for row in plan])
    return b"".join([len(pickled).to_bytes(4), pickled, encode_arguments(arguments)])


def encode_calls(name: str, calls: Iterable[Sequence[Any]]) -> bytes:
    """A request that calls one function on each tuple of arguments, and sends every value."""
    function = Kept(0)
    return encode([get(name, keep=function), *(call(function, c, send=Send.VALUE) for c in calls)])


def _holds_kept(value: Any) -> bool:
    if type(value) is dict:
        return any(map(_holds_kept, value.values()))
    if type(value) in (list, tuple):
        return any(map(_holds_kept, value))
    return type(value) is Kept


class Stepper:
    """Takes steps among one student's globals. It judges nothing."""

    def __init__(self, scope: MutableMapping[str, Any]) -> None:
        self.scope = scope
        self._kept: dict[int, Any] = {}
        self._handles: dict[int, int] = {}
        """For the id of each object that was sent as a handle, its slot."""

    def take(self, payload: bytes, reply: Reply, packer: Packer | None = None) -> None:
        """Fill `reply`. If a step raises, it holds the results so far, and the error goes on."""
        end = 4 + int.from_bytes(payload[:4])
        plan, arguments = pickle.loads(payload[4:end]), Arguments(payload[end:])
        packer, done = packer or Packer(), 0
        try:
            for row, args in zip(plan, arguments.calls, strict=True):
                target, keywords, refers, keep, send, catch = row
                function = self._kept[target.slot] if type(target) is Kept else self._own(target)
                if refers:
                    args = self._resolve(args)
                try:
                    result = sent = _call(function, args, keywords) if keywords else function(*args)
                    if catch and send is Send.VALUE and isinstance(result, Iterator):
                        sent = helpers.first(result, MAX_PARTS)  # A generator raises only now.
                except Exception as error:
                    if not catch:
                        raise
                    result, sent = error, Raised.of(error)
                if keep is not None:
                    self._kept[keep] = result
                if send is Send.VALUE:
                    packer.add(sent)
                elif send is Send.EXACT:
                    reply.exact.append(exact.encode(sent, self._handle))
                done += 1
        finally:
            reply.done = done
            reply.layouts, reply.numbers = packer.packed()
            reply.changed = arguments.first_change(done)

    def _own(self, target: OnGlobals | Callable[..., Any]) -> Callable[..., Any]:
        match target:
            case OnGlobals.GET:
                return partial(get_name, self.scope)
            case OnGlobals.SET:
                return self.scope.__setitem__
            case OnGlobals.DELETE:
                return partial(delete_name, self.scope)
            case OnGlobals.NAMES:
                return lambda: list(self.scope)
            case OnGlobals.ALL:
                return lambda: self.scope
        return target

    def _resolve(self, value: Any) -> Any:
        """`value` with each `Kept` in it replaced by what was kept."""
        if type(value) is Kept:
            return self._kept[value.slot]
        if not _holds_kept(value):
            return value
        if type(value) is dict:
            return {key: self._resolve(item) for key, item in value.items()}
        return type(value)(map(self._resolve, value))

    def _handle(self, value: Any) -> int:
        """Keep an object, and give its slot. The same object always has the same slot."""
        slot = self._handles.setdefault(id(value), -1 - len(self._handles))
        self._kept[slot] = value
        return slot


def _call(function: Callable[..., Any], values: list[Any], keywords: tuple[str, ...]) -> Any:
    """The last of `values` belong to `keywords`."""
    count = len(values) - len(keywords)
    return function(*values[:count], **dict(zip(keywords, values[count:], strict=True)))
