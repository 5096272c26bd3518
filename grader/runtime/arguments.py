"""A batch's arguments on their way to an answer. They come from the judge, so pickle is safe.

Arrays of one kind and shape lie together in one block of memory, so that a thousand calls are
given fresh copies, and checked for changes, in a few operations.
"""

import pickle
from collections.abc import Iterable, Iterator
from functools import cache
from operator import attrgetter
from typing import Any

import numpy as np

from grader.runtime.packing import pack

ALIGNMENT = 16
_form = attrgetter("shape", "dtype")


class Formula:
    """A function to pass as an argument, such as `Formula("lambda w: a @ w", a=a)`.

    It is a NumPy expression and its constants, so it can be stored, sent to a worker and shown.
    """

    def __init__(self, source: str, **constants: Any) -> None:
        self.source = source
        self.constants = constants
        self._function = eval(_compile(source), {"np": np, **constants})

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._function(*args, **kwargs)

    def __getstate__(self) -> tuple[str, dict[str, Any]]:
        return self.source, self.constants

    def __setstate__(self, state: tuple[str, dict[str, Any]]) -> None:
        Formula.__init__(self, state[0], **state[1])


@cache
def _compile(source: str) -> Any:
    return compile(source, "<formula>", "eval")


def encode_arguments(calls: Iterable[tuple[Any, ...]]) -> bytes:
    """A pickled plan, then one stack for each dtype and shape of array.

    For each argument, the plan has the number of its stack, from 1. Anything that is not an array
    of numbers has 0, and is pickled within the plan.
    """
    pickled: list[bytes] = []
    stacks: dict[tuple[str, tuple[int, ...]], tuple[int, list[bytes]]] = {}

    def place(value: Any) -> int:
        if type(value) is not np.ndarray or value.dtype.kind not in "biufc" or not value.ndim:
            pickled.append(_pickled(value))
            return 0
        number, stack = stacks.setdefault((value.dtype.str, value.shape), (len(stacks) + 1, []))
        stack.append(value.tobytes())
        return number

    places = [list(map(place, args)) for args in calls]
    blocks = [_padded(b"".join(stack)) for _, stack in stacks.values()]
    forms = [((len(stack), *shape), dtype) for (dtype, shape), (_, stack) in stacks.items()]
    plan = places, pickled, forms, list(map(len, blocks))
    return b"".join([_padded(pickle.dumps(plan)), *blocks])


def _pickled(value: Any) -> bytes:
    try:
        return pickle.dumps(value)
    except (AttributeError, TypeError) as error:  # As for a lambda, or for a generator.
        raise pickle.PicklingError(str(error)) from error


def _padded(block: bytes) -> bytes:
    return block + bytes(-len(block) % ALIGNMENT)


class Arguments:
    """Fresh, writable arguments for each call of a batch."""

    def __init__(self, payload: bytes) -> None:
        places, self._pickled, forms, sizes = pickle.loads(payload)
        self._payload, self._memory = payload, bytearray(payload)
        self._objects = list(map(pickle.loads, self._pickled))
        self._arrays: list[np.ndarray] = []
        sources, start = [iter(self._objects)], len(payload) - sum(sizes)
        for (shape, dtype), size in zip(forms, sizes, strict=True):
            self._arrays += (stack := list(np.ndarray(shape, dtype, self._memory, start)))
            sources.append(iter(stack))
            start += size
        self.calls = [[next(sources[number]) for number in numbers] for numbers in places]
        self._forms = list(map(_form, self._arrays))

    def first_change(self, returned: int) -> tuple[int, int] | None:
        """Of the calls that returned, the first to leave an argument changed, and its position."""
        if (
            self._memory == self._payload
            and list(map(_form, self._arrays)) == self._forms
            and list(map(pickle.dumps, self._objects)) == self._pickled
        ):
            return None
        for index, args in enumerate(Arguments(self._payload).calls[:returned]):
            for position, before in enumerate(args):
                if _differs(before, self.calls[index][position]):
                    return index, position
        return None


def _differs(before: Any, after: Any) -> bool:
    """Whether an argument changed by more than the rounding of a nudge that was undone."""
    if isinstance(before, np.ndarray) and before.dtype.kind in "fc":
        if _form(before) != _form(after):
            return True
        same = before.tobytes() == after.tobytes()
        return not (same or (abs(after - before) <= 1e-12 + 1e-12 * abs(before)).all())
    return not isinstance(before, Formula | Iterator) and pack([before]) != pack([after])
