"""Plain data with its types, as bytes that are safe to read and outlast a version of NumPy.

A list stays a list and an int8 array an int8 array. Anything that is not plain data, a subclass
of a plain type included, becomes a `Handle`. Decoding builds only the types listed here.

The kit's drawn cases are stored this way. To add a type that `str` writes in full, list it in
`SPELT_OUT`. For any other, add a case to both `Writer._compound` and `Reader.read`.
"""

import datetime as dt
import sys
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any

import msgspec
import numpy as np

from grader.runtime.values import Malformed, Raised

MAX_DEPTH = 40
MAX_ENTRIES = 10_000_000
SCALARS = {bool, float, bytes, type(None)}
"""Types whose every value is its own tree."""
COLLECTIONS: dict[str, Any] = {k.__name__: k for k in (list, tuple, set, frozenset, deque)}
MAPPINGS: dict[str, Any] = {k.__name__: k for k in (dict, OrderedDict, Counter)}
FACTORIES: dict[str, Any] = {k.__name__: k for k in (int, float, str, list, set, dict)}
DATES: dict[str, Any] = {k.__name__: k for k in (dt.date, dt.time, dt.datetime)}
SPELT_OUT: dict[str, Any] = {k.__name__: k for k in (Decimal,)}
"""Types for which `kind(str(value))` gives the value back, and is safe on any text."""
NUMPY_KINDS = "biufcmMSU"


@dataclass(frozen=True)
class Handle:
    """An object that stayed where it was. `steps.Kept(slot)` refers to it."""

    slot: int
    type_name: str


class NotPlain(TypeError):
    """A value cannot be written down, and there is nowhere to keep it."""


def encode(value: Any, keep: Callable[[Any], int] | None = None) -> bytes:
    """`keep` is given each object that is not plain data, and answers with its slot."""
    return msgspec.msgpack.encode(Writer(keep).write(value))


def decode(data: bytes, handle: Callable[[Handle], Any] = lambda handle: handle) -> Any:
    """The value that was encoded, with what `handle` gives in the place of each handle."""
    try:
        return Reader(handle).read(msgspec.msgpack.decode(data))
    except Exception as error:  # Forged data can upset NumPy and pandas in any way.
        raise Malformed(f"{error!r:.200}") from error


class Writer:
    """Turns a value into a tree: a msgpack scalar, or a list that starts with a tag."""

    def __init__(self, keep: Callable[[Any], int] | None = None) -> None:
        self._keep = keep
        self._inside: list[int] = []

    def write(self, value: Any) -> Any:
        kind = type(value)
        if kind in SCALARS:
            return value
        if kind is int:
            return value if abs(value) < 2**63 else ["int", hex(value)]
        if kind is str:
            return value if value.isascii() else ["str", value.encode(errors="surrogatepass")]
        if len(self._inside) >= MAX_DEPTH or id(value) in self._inside:
            return self.other(value)
        self._inside.append(id(value))
        try:
            return self._compound(value) or self.other(value)
        finally:
            self._inside.pop()

    def other(self, value: Any) -> list[Any]:
        if self._keep is None:
            raise NotPlain(f"an object of type {type(value).__name__} is not plain data")
        return ["handle", self._keep(value), f"{type(value).__name__:.60}"]

    def each(self, values: Any) -> list[Any]:
        items = list(values)
        kinds = set(map(type, items))
        if kinds == {int} and min(items) > -(2**63) and max(items) < 2**63:
            return items
        if kinds <= SCALARS or (kinds == {str} and all(map(str.isascii, items))):
            return items
        return [self.write(item) for item in items]

    def _compound(self, value: Any) -> list[Any] | None:
        kind = type(value)
        name = kind.__name__
        if kind in (set, frozenset):  # Sorted, so that equal sets give equal bytes.
            return [name, sorted(self.each(value), key=repr)]
        if COLLECTIONS.get(name) is kind:
            return [name, self.each(value)]
        if MAPPINGS.get(name) is kind:
            return [name, self.each(value.keys()), self.each(value.values())]
        if kind is defaultdict and value.default_factory in FACTORIES.values():
            return [name, value.default_factory.__name__, self.write(dict(value))]
        if kind is np.ndarray or (isinstance(value, np.generic) and kind.__module__ == "numpy"):
            return self._numpy(value)
        if kind is complex:
            return [name, value.real, value.imag]
        if kind in (range, slice):
            return [name, self.each([value.start, value.stop, value.step])]
        if kind is Fraction:
            return [name, self.each([value.numerator, value.denominator])]
        if SPELT_OUT.get(name) is kind:
            return [name, str(value)]
        if DATES.get(name) is kind:
            return [name, value.isoformat()]
        if kind is dt.timedelta:
            return [name, value.days, value.seconds, value.microseconds]
        if kind is Raised:
            return [name, list(value.types), value.message]
        if "pandas" in sys.modules and kind.__module__.partition(".")[0] == "pandas":
            from grader.runtime import exact_pandas

            return exact_pandas.write(value, self.write)
        return None

    def _numpy(self, value: Any) -> list[Any] | None:
        array = np.asarray(value)
        if array.dtype == object:
            return ["objects", array.shape, self.each(array.flat)]
        if array.dtype.kind not in NUMPY_KINDS:
            return None
        tag = "array" if type(value) is np.ndarray else "scalar"
        return [tag, array.dtype.str, array.shape, array.tobytes()]


class Reader:
    """Turns a tree back into a value. Without `handle`, the tree may hold no handle."""

    def __init__(self, handle: Callable[[Handle], Any] | None = None) -> None:
        self._handle = handle

    def each(self, trees: list[Any]) -> list[Any]:
        if set(map(type, trees)) <= {int, str, *SCALARS}:
            return trees
        return [self.read(tree) for tree in trees]

    def read(self, tree: Any) -> Any:
        match tree:
            case None | bool() | int() | float() | str() | bytes():
                return tree
            case ["array" | "scalar" as tag, str(dtype), list(shape), bytes(data)]:
                if np.dtype(dtype).kind not in NUMPY_KINDS:
                    raise Malformed("an array of an unknown kind")
                array = np.frombuffer(data, dtype).reshape(_possible(shape)).copy()
                return _native(array) if tag == "array" else array[()]
            case [str(tag), list(items)] if tag in COLLECTIONS:
                return COLLECTIONS[tag](self.each(items))
            case [str(tag), list(keys), list(values)] if tag in MAPPINGS:
                return MAPPINGS[tag](dict(zip(self.each(keys), self.each(values), strict=True)))
            case ["defaultdict", str(factory), content]:
                return defaultdict(FACTORIES[factory], self.read(content))
            case ["objects", list(shape), list(items)]:
                return np.fromiter(self.each(items), object).reshape(_possible(shape))
            case ["int", str(digits)]:
                return int(digits, 16)
            case ["str", bytes(text)]:
                return text.decode(errors="surrogatepass")
            case ["complex", float(real), float(imaginary)]:
                return complex(real, imaginary)
            case ["range", list(parts)]:
                return range(*self.each(parts))
            case ["slice", list(parts)]:
                return slice(*self.each(parts))
            case ["Fraction", [numerator, denominator]]:
                return Fraction(self.read(numerator), self.read(denominator))
            case [str(tag), str(text)] if tag in SPELT_OUT:
                return SPELT_OUT[tag](text)
            case [str(tag), str(text)] if tag in DATES:
                return DATES[tag].fromisoformat(text)
            case ["timedelta", int(days), int(seconds), int(microseconds)]:
                return dt.timedelta(days, seconds, microseconds)
            case ["Raised", list(types), str(message)]:
                return Raised(tuple(map(str, types)), message)
            case ["handle", int(slot), str(type_name)] if self._handle:
                return self._handle(Handle(slot, type_name))
            case ["pandas", *parts]:
                from grader.runtime import exact_pandas

                return exact_pandas.read(parts, self.read)
        raise Malformed("an unknown kind of value")


def _native(array: np.ndarray) -> np.ndarray:
    """On a 32-bit machine such as a browser, NumPy refuses 64-bit integers as indices."""
    if array.dtype != np.int64 or np.dtype(np.intp).itemsize == 8:
        return array
    narrow = array.astype(np.intp)
    return narrow if (narrow == array).all() else array


def _possible(shape: list[int]) -> list[int]:
    """An empty array costs no bytes, so its other sides could be of any length."""
    if any(not 0 <= side <= MAX_ENTRIES for side in shape):
        raise Malformed("an impossible shape")
    return shape
