"""Results as plain data: all the numbers in one block, and a layout that says what they are.

Packing forgets types, so a list, a tuple and an array of the same numbers are the same value, and
an object's own idea of equality never reaches the judge. Unpacking trusts nothing.
"""

import math
import numbers
from collections import deque
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import msgspec
import numpy as np

MAX_NUMBERS = 1_000_000
MAX_LAYOUT = 500_000
MAX_DEPTH = 8
FLOAT = np.dtype(float)


@dataclass(frozen=True)
class Other:
    """Something that is not plain data, known only by its description."""

    text: str


@dataclass(frozen=True)
class Raised:
    """An exception that a step was told to catch."""

    types: tuple[str, ...]
    """The names of its class and of that one's bases, nearest first."""
    message: str

    @staticmethod
    def of(error: Exception) -> "Raised":
        types = tuple(kind.__name__ for kind in type(error).__mro__[:-1])
        return Raised(types, f"{error!s:.1000}".encode(errors="replace").decode())


Value: TypeAlias = "np.ndarray | str | Other | list[Value] | dict[str | float, Value] | None"


class Malformed(ValueError):
    """No honest worker sends this."""


class Packer:
    def __init__(self) -> None:
        self.layouts: list[Any] = []
        self._blocks: list[bytes] = []
        self.count = self._items = 0

    def add(self, value: Any) -> None:
        self.layouts.append(self._layout(value, 0))

    def packed(self) -> tuple[bytes, bytes]:
        return msgspec.msgpack.encode(self.layouts), b"".join(self._blocks)

    def _layout(self, value: Any, depth: int) -> Any:
        if type(value) is np.ndarray and value.dtype is FLOAT:
            return self._array(value)
        if isinstance(value, float):
            return self._array(np.array(value))
        self._items += 8 + (4 * len(value) if isinstance(value, str) else 0)
        if depth >= MAX_DEPTH or self._items > MAX_LAYOUT // 4:
            return {"other": "something too large to show"}
        if value is None or isinstance(value, str):
            return None if value is None else str.encode(value, errors="replace").decode()
        if isinstance(value, int) and abs(value) > 2**53:
            return {"other": str(value) if value.bit_length() < 4000 else "a huge integer"}
        if isinstance(value, Mapping):
            return {"dict": self._each([part for item in value.items() for part in item], depth)}
        if (array := _numeric(value)) is not None:
            if array.dtype.kind == "c":
                return {"complex": self._array(np.stack([array.real, array.imag]).astype(float))}
            return self._array(array.astype(float))
        if isinstance(value, np.ndarray) and value.ndim == 0:
            return self._layout(value.item(), depth + 1)
        if isinstance(value, list | tuple | np.ndarray):
            return {"list": self._each(value, depth)}
        return {"other": f"an object of type {type(value).__name__:.40}"}

    def _each(self, values: Any, depth: int) -> list[Any]:
        layouts = []
        for value in values:
            self._items += 4
            layouts.append(self._layout(value, depth + 1))
            if self._items > MAX_LAYOUT // 4 and len(layouts) % 2 == 0:
                break
        return layouts

    def _array(self, array: np.ndarray) -> Any:
        if self.count + array.size > MAX_NUMBERS or array.ndim > MAX_DEPTH:
            return {"other": f"an array of shape {array.shape}"}
        self.count += array.size
        self._blocks.append(array.tobytes())
        return array.shape


def pack(values: Iterable[Any]) -> tuple[bytes, bytes]:
    packer = Packer()
    for value in values:
        packer.add(value)
    return packer.packed()


def _numeric(value: Any) -> np.ndarray | None:
    """`value` as an array, if it is a number or a rectangular arrangement of numbers."""
    is_builtin = isinstance(value, list | tuple | range | deque | numbers.Number)
    if not is_builtin and not hasattr(type(value), "__array__"):
        return None
    try:
        array = np.asarray(value)
        if array.dtype.hasobject and all(isinstance(v, numbers.Number) for v in array.flat):
            is_complex = any(isinstance(v, complex) for v in array.flat)
            array = array.astype(complex if is_complex else float)
    except (ValueError, OverflowError):
        return None
    return array if array.dtype.kind in "biufc" else None


def unpack(layouts: bytes, block: bytes) -> list[Value]:
    if len(layouts) > MAX_LAYOUT:
        raise Malformed("the layout is too long")
    position = 0

    def read(layout: Any, depth: int) -> Value:
        nonlocal position
        match layout:
            case list() if len(layout) <= MAX_DEPTH:
                if min(layout, default=0) < 0 or math.prod(filter(None, layout)) > MAX_NUMBERS:
                    raise Malformed("an impossible shape")
                start, position = position, position + math.prod(layout)
                return flat[start:position].reshape(layout)
            case None | str():
                return layout
            case {"other": str(text)}:
                return Other(text)
            case {"complex": [2, *_] as shape}:
                parts = np.moveaxis(np.asarray(read(shape, depth)), 0, -1)
                return np.ascontiguousarray(parts).view(complex)[..., 0]
            case {"list": list(items)} if depth < MAX_DEPTH:
                return [read(item, depth + 1) for item in items]
            case {"dict": list(items)} if depth < MAX_DEPTH:
                values = [read(item, depth + 1) for item in items]
                return dict(zip(map(_key, values[::2]), values[1::2], strict=True))
            case {"complex": {"other": str(text)}}:
                return Other(text)
        raise Malformed("an unknown layout")

    try:
        flat = np.frombuffer(block)
        return [read(layout, 0) for layout in msgspec.msgpack.decode(layouts, type=list[Any])]
    except (ValueError, TypeError, OverflowError, RecursionError, msgspec.DecodeError) as error:
        raise Malformed(str(error)) from error


def _key(value: Value) -> str | float:
    if isinstance(value, np.ndarray):
        return float(value.real) if value.ndim == 0 else str(value.tolist())
    return str(value)


def plain(value: Any) -> Value:
    """`value` as the judge would see it."""
    return unpack(*pack([value]))[0]
