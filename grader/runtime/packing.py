"""Turns results into a block of numbers and a layout, beside the student's code.

A layout is an array's shape, a string, None, or a dict whose one key says what it holds.
`values.read_values` reads it in the judge.
"""

import numbers
import sys
from collections import deque
from collections.abc import ItemsView, Iterable, Iterator, KeysView, Mapping, Set, ValuesView
from dataclasses import dataclass, fields, is_dataclass
from enum import IntEnum
from typing import Any

import msgspec
import numpy as np

from grader.runtime.atoms import LARGEST_EXACT, as_atom, is_missing

MAX_NUMBERS = 1_000_000
MAX_LAYOUT = 3_000_000
MAX_PARTS = 90_000
"""How many lists, strings, arrays and the like one reply may hold."""
MAX_DEPTH = 32
FLOAT = np.dtype(float)
TOO_LARGE = {"other": "something too large to show"}


@dataclass(frozen=True)
class Raised:
    """An exception that a step was told to catch."""

    types: tuple[str, ...]
    """The names of its class and of that one's bases, nearest first."""
    message: str

    @staticmethod
    def of(error: BaseException) -> "Raised":
        types = tuple(kind.__name__ for kind in type(error).__mro__[:-1])
        return Raised(types, _text(f"{error!s:.1000}"))


class Numbers(IntEnum):
    """What all of a value's numbers are. Each kind is a special case of the one before."""

    SINGLE_PRECISION = -1
    """Some of them are `float32`, and so right to only about 7 digits."""
    ANY = 0
    INTEGERS = 1
    TRUTH_VALUES = 2


def kind_of_numbers(dtype: np.dtype[Any]) -> Numbers:
    if dtype in (np.float32, np.complex64):
        return Numbers.SINGLE_PRECISION
    kinds = {"b": Numbers.TRUTH_VALUES, "i": Numbers.INTEGERS, "u": Numbers.INTEGERS}
    return kinds.get(dtype.kind, Numbers.ANY)


class Packer:
    def __init__(self) -> None:
        self.layouts: list[Any] = []
        self.count = 0
        """How many numbers have been packed."""
        self._blocks: list[bytes] = []
        self._parts = self._characters = 0

    def add(self, value: Any) -> None:
        self.layouts.append(self._layout(value, 0))

    def packed(self) -> tuple[bytes, bytes]:
        return msgspec.msgpack.encode(self.layouts), b"".join(self._blocks)

    def _layout(self, value: Any, depth: int) -> Any:
        if type(value) is np.ndarray and value.dtype is FLOAT:
            return self._array(value)
        if isinstance(value, float):
            return self._array(np.array(value))
        if depth >= MAX_DEPTH:
            return TOO_LARGE
        if isinstance(value, str):
            return _text(value) if self._has_room_for([value]) else TOO_LARGE
        if is_missing(value):
            return None
        if atom := as_atom(value):
            fits = self._has_room_for([atom.kind, atom.text])
            return {"atom": [atom.kind, atom.text]} if fits else TOO_LARGE
        if isinstance(value, Mapping):
            return {"dict": self._each((part for item in value.items() for part in item), depth, 2)}
        if (layout := self._of_pandas(value, depth)) is not None:
            return layout
        if (array := _numeric(value)) is not None:
            return self._numbers(array)
        if isinstance(value, np.ndarray) and value.ndim == 0:
            return self._layout(value[()], depth + 1)
        if isinstance(value, list | tuple | deque | np.ndarray):
            return self._list(value, depth)
        if isinstance(value, Iterator | KeysView | ValuesView | ItemsView):
            return {"stream": [f"{type(value).__name__:.40}", self._each(value, depth)]}
        if isinstance(value, Set):  # Sorted, so that a recording is the same in any process.
            return {"set": self._each(sorted(value, key=repr), depth)}
        if isinstance(value, Raised):
            fits = self._has_room_for([value.message, *value.types])
            return {"raised": [value.types, value.message]} if fits else TOO_LARGE
        if is_dataclass(type(value)):
            compared = (field.name for field in fields(value) if field.compare)
            return self._layout({name: getattr(value, name, None) for name in compared}, depth)
        return {"object": f"{type(value).__name__:.40}"}

    def _has_room_for(self, texts: list[str]) -> bool:
        size = sum(len(text) * (1 if text.isascii() else 4) + 3 for text in texts)
        fits = self._characters + size <= MAX_LAYOUT // 2
        self._characters += size if fits else 0
        return fits

    def _list(self, values: Any, depth: int) -> Any:
        """A column of strings or of dates is packed as one part, however long it is."""
        if all(isinstance(value, str) or _is_gap(value) for value in values):
            texts = [_text(value) if isinstance(value, str) else None for value in values]
            if self._has_room_for([text or "" for text in texts]):
                return {"texts": texts}
        elif (atoms := _atoms_of_one_kind(values)) and self._has_room_for(
            [t or "" for t in atoms[1]]
        ):
            return {"atoms": atoms}
        return {"list": self._each(values, depth)}

    def _each(self, values: Iterable[Any], depth: int, group: int = 1) -> list[Any]:
        """If there are too many, a last `group` of entries says so."""
        layouts: list[Any] = []
        for value in values:
            self._parts += 1
            if self._parts > MAX_PARTS // 3 and len(layouts) % group == 0:
                return layouts + [TOO_LARGE] * group
            layouts.append(self._layout(value, depth + 1))
        return layouts

    def _numbers(self, array: np.ndarray) -> Any:
        if array.dtype.kind == "c":
            return {"complex": self._array(np.stack([array.real, array.imag]).astype(float))}
        return self._array(array.astype(float))

    def _array(self, array: np.ndarray) -> Any:
        if self.count + array.size > MAX_NUMBERS or array.ndim > MAX_DEPTH:
            return {"other": f"an array of shape {array.shape}"}
        self.count += array.size
        self._blocks.append(array.tobytes())
        return array.shape

    def _of_pandas(self, value: Any, depth: int) -> Any:
        """None for anything else. If nobody has imported pandas, nothing is of its kinds."""
        if not (pandas := sys.modules.get("pandas")):
            return None
        if isinstance(value, pandas.MultiIndex):
            return self._layout(value.tolist(), depth + 1)
        if isinstance(value, pandas.Index | pandas.api.extensions.ExtensionArray):
            return self._layout(_entries(value), depth + 1)
        if isinstance(value, pandas.Series):
            index = self._labels(value.index, depth)
            entries = self._each([_entries(value)], depth)
            return {"table": [index, None, entries, _is_numbered(value.index)]}
        if isinstance(value, pandas.DataFrame):
            labels = [self._labels(axis, depth) for axis in value.axes]
            columns = (_entries(column) for _, column in value.items())
            return {"table": [*labels, self._each(columns, depth), _is_numbered(value.index)]}
        return None

    def _labels(self, index: Any, depth: int) -> list[Any]:
        return self._each((index.get_level_values(n) for n in range(index.nlevels)), depth)


class ExpectedPacker(Packer):
    """For what a check expects. A tuple keeps its parts apart, so that each is judged by itself."""

    def __init__(self) -> None:
        super().__init__()
        self.kinds: list[Numbers] = []
        """One for each value."""

    def add(self, value: Any) -> None:
        self.kinds.append(Numbers.TRUTH_VALUES)
        self.layouts.append(self._apart(value, 0))

    def _apart(self, value: Any, depth: int) -> Any:
        if isinstance(value, tuple) and value and depth < MAX_DEPTH:
            return {"list": [self._apart(part, depth + 1) for part in value]}
        return self._layout(value, depth)

    def _numbers(self, array: np.ndarray) -> Any:
        so_far, layout = self.kinds[-1], super()._numbers(array)
        self.kinds[-1] = min(so_far, kind_of_numbers(array.dtype))
        return layout

    def _array(self, array: np.ndarray) -> Any:
        self.kinds[-1] = min(self.kinds[-1], Numbers.ANY)
        return super()._array(array)


def pack(values: Iterable[Any]) -> tuple[bytes, bytes]:
    packer = Packer()
    for value in values:
        packer.add(value)
    return packer.packed()


def _text(text: str) -> str:
    return str.encode(text, errors="replace").decode()


def _is_gap(value: Any) -> bool:
    """Among strings or dates, pandas marks a missing entry with NaN as often as with None."""
    return is_missing(value) or (isinstance(value, float) and value != value)


def _is_numbered(index: Any) -> bool:
    """Whether a table's rows have only the numbers that pandas gives by default."""
    is_unnamed = index.names == [None] and index.dtype.kind == "i"
    return bool(is_unnamed and (np.asarray(index) == np.arange(len(index))).all())


def _atoms_of_one_kind(values: Iterable[Any]) -> tuple[str, list[str | None]] | None:
    kinds, texts = set(), list[str | None]()
    for value in values:
        if _is_gap(value):
            texts.append(None)
        elif atom := as_atom(value):
            kinds.add(atom.kind)
            texts.append(atom.text)
        else:
            return None
    return (kinds.pop(), texts) if len(kinds) == 1 else None


def _entries(column: Any) -> Any:
    """A pandas column as an array of numbers with NaN for the missing, or a list with None."""
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biufc":
        return np.asarray(column)
    entries = [None if gap else entry for entry, gap in zip(column, column.isna(), strict=True)]
    if all(entry is None or isinstance(entry, numbers.Number | np.bool_) for entry in entries):
        return [np.nan if entry is None else entry for entry in entries]
    return entries


def _numeric(value: Any) -> np.ndarray | None:
    """`value` as an array, if it is a number or a rectangular arrangement of numbers."""
    is_builtin = isinstance(value, list | tuple | range | deque | numbers.Number)
    if not is_builtin and not hasattr(type(value), "__array__"):
        return None
    if "pandas" in sys.modules and _holds_labels(value, 3):
        return None
    if "numpy.ma" in sys.modules and np.ma.is_masked(value) and value.dtype.kind in "biuf":
        value = np.where(value.mask, np.nan, value.data)
    try:
        array = np.asarray(value)
        if array.dtype.hasobject and all(isinstance(v, numbers.Number) for v in array.flat):
            if any(isinstance(v, int) and abs(v) > LARGEST_EXACT for v in array.flat):
                return None
            is_complex = any(isinstance(v, complex) for v in array.flat)
            array = array.astype(complex if is_complex else float)
    except (ValueError, OverflowError):
        return None
    if array.dtype.kind in "iu" and array.size:
        is_exact = array.min() >= -LARGEST_EXACT and array.max() <= LARGEST_EXACT
        return array if is_exact else None
    return array if array.dtype.kind in "biufc" else None


def _holds_labels(value: Any, depth: int) -> bool:
    """Whether it is a list of Series or the like, whose labels an array would lose."""
    if isinstance(value, list | tuple):
        parts = (part for part in value if not isinstance(part, float | int) and part is not value)
        return depth > 0 and any(_holds_labels(part, depth - 1) for part in parts)
    pandas = sys.modules["pandas"]
    return isinstance(value, pandas.Series | pandas.DataFrame)
