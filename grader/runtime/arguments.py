"""A call's arguments on their way to an answer. They come from the judge, so pickle is safe."""

import pickle
from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np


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


def freeze(value: Any) -> Any:
    """An immutable form of one argument. Comparing two of them shows whether it was changed."""
    kind = type(value)
    if kind is np.ndarray and not value.dtype.hasobject:
        return value.shape, value.dtype.str, value.tobytes()
    return value if kind in (float, int, str) else pickle.dumps(value)


def thaw(frozen: Any) -> Any:
    """A fresh, writable copy."""
    if type(frozen) is tuple:
        return np.ndarray(frozen[0], frozen[1], bytearray(frozen[2]))
    return pickle.loads(frozen) if type(frozen) is bytes else frozen


def encode_calls(calls: Iterable[tuple[Any, ...]]) -> bytes:
    return pickle.dumps([[freeze(value) for value in args] for args in calls])
