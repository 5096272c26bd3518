"""Results as the judge sees them. Reading them trusts nothing.

A list, a tuple and an array of the same numbers are the same value, and an object's own idea of
equality never reaches the judge.
"""

import math
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

import msgspec
import numpy as np

from grader.runtime.atoms import Atom
from grader.runtime.packing import (
    MAX_DEPTH,
    MAX_LAYOUT,
    MAX_NUMBERS,
    MAX_PARTS,
    Raised,
    pack,
)

__all__ = ["Atom", "Key", "Malformed", "Other", "Raised", "Stream", "Table", "Value"]
__all__ += ["as_key", "plain", "read_values"]


@dataclass(frozen=True)
class Other:
    """Something that is not plain data, known only by its description. No claim accepts it."""

    text: str
    type_name: str = field(default="", compare=False, repr=False)
    """Set if its type is the obstacle. Otherwise it is too large, or cannot be a key."""


@dataclass
class Stream:
    """What a generator, another iterator or a dict's view gave."""

    type_name: str
    items: list["Value"]


@dataclass
class Table:
    """A DataFrame or, without `columns`, a Series."""

    index: list["Key"]
    columns: list["Key"] | None
    data: list["np.ndarray | list[Value]"]
    """Each column's entries. One that is missing is NaN among numbers, and otherwise None."""
    is_numbered: bool = False
    """Whether its labels are only the default ones: 0, 1, 2 and so on, with no name."""


Key: TypeAlias = "float | complex | str | Atom | Other | tuple[Key, ...] | frozenset[Key] | None"
Value: TypeAlias = (
    "np.ndarray | str | list[Value] | dict[Key, Value] | frozenset[Key] | Atom | Stream | Table"
    " | Raised | Other | None"
)


class Malformed(ValueError):
    """No honest worker sends this."""


def read_values(layouts: bytes, block: bytes) -> list[Value]:
    """The values that `packing.pack` wrote. Raises `Malformed` for anything else."""
    if len(layouts) > MAX_LAYOUT:
        raise Malformed("the layout is too long")
    try:
        reader = _Reader(np.frombuffer(block))
        return reader.each(msgspec.msgpack.decode(layouts, type=list[Any]), 0)
    except (ValueError, TypeError, OverflowError, RecursionError, msgspec.DecodeError) as error:
        raise Malformed(str(error)) from error


def plain(value: Any) -> Value:
    """`value` as the judge would see it."""
    return read_values(*pack([value]))[0]


def as_key(value: Value) -> Key:
    """A value as a dict's key, a set's member or a label."""
    match value:
        case np.ndarray() if value.ndim == 0:
            return _number_as_key(value.item())
        case np.ndarray() | list():
            return tuple(as_key(np.asarray(v) if isinstance(v, np.generic) else v) for v in value)
        case dict() | Stream() | Table() | Raised():
            return Other("a key that is not plain data")
    return value


def _number_as_key(number: float | complex) -> Key:
    """NaN is a missing label. 3 * 0.1 and 3 / 10 differ by rounding alone, and are one key."""
    if number != number:
        return None
    is_fraction = isinstance(number, float) and not number.is_integer()
    return float(f"{number:.13g}") if is_fraction else number


class _Reader:
    def __init__(self, numbers: np.ndarray) -> None:
        self._numbers = numbers
        self._position = self._parts = self._empty_rows = 0

    def each(self, layouts: list[Any], depth: int) -> list[Value]:
        self._parts += len(layouts)
        if self._parts > MAX_PARTS or depth > MAX_DEPTH:
            raise Malformed("too many parts")
        return [self._read(layout, depth + 1) for layout in layouts]

    def _read(self, layout: Any, depth: int) -> Value:
        match layout:
            case list():
                return self._array(layout)
            case None | str():
                return layout
            case {"list": list(items)}:
                return self.each(items, depth)
            case {"dict": list(items)}:
                values = self.each(items, depth)
                return dict(zip(map(as_key, values[::2]), values[1::2], strict=True))
            case {"texts": list(texts)} if _are_texts(texts):
                return texts
            case {"atoms": [str(kind), list(texts)]} if _are_texts(texts):
                return [None if text is None else Atom(kind, text) for text in texts]
            case {"complex": [2, *_] as shape}:
                parts = np.moveaxis(self._array(shape), 0, -1)
                return np.ascontiguousarray(parts).view(complex)[..., 0]
            case {"other": str(text)} | {"complex": {"other": str(text)}}:
                return Other(text)
            case {"object": str(type_name)}:
                return Other(f"an object of type {type_name}", type_name)
            case {"atom": [str(kind), str(text)]}:
                return Atom(kind, text)
            case {"set": list(items)}:
                return frozenset(map(as_key, self.each(items, depth)))
            case {"stream": [str(type_name), list(items)]}:
                return Stream(type_name, self.each(items, depth))
            case {"raised": [[str(), *_] as types, str(message)]}:
                return Raised(tuple(map(str, types)), message)
            case {"table": [list(index), list() | None as columns, list(data), bool(numbered)]}:
                table = self._table(index, columns, data, depth)
                return replace(table, is_numbered=numbered) if isinstance(table, Table) else table
        raise Malformed("an unknown layout")

    def _array(self, shape: list[int]) -> np.ndarray:
        if len(shape) > MAX_DEPTH or min(shape, default=0) < 0:
            raise Malformed("an impossible shape")
        if 0 in shape:  # It takes no numbers, and yet has rows for the judge to go through.
            self._empty_rows += math.prod(filter(None, shape))
        if math.prod(shape) > MAX_NUMBERS or self._empty_rows > MAX_NUMBERS:
            raise Malformed("an impossible shape")
        start, self._position = self._position, self._position + math.prod(shape)
        return self._numbers[start : self._position].reshape(shape)

    def _table(self, index: list[Any], columns: Any, data: list[Any], depth: int) -> Value:
        rows = _labels(self.each(index, depth))
        titles = None if columns is None else _labels(self.each(columns, depth))
        entries: list[Any] = self.each(data, depth)
        is_whole = (
            rows is not None
            and len(entries) == (1 if columns is None else len(titles or []))
            and all(_is_column(column) and len(column) == len(rows) for column in entries)
        )
        return (
            Table(rows or [], titles, entries) if is_whole else Other("a table that is too large")
        )


def _are_texts(entries: list[Any]) -> bool:
    return all(entry is None or type(entry) is str for entry in entries)


def _is_column(value: Value) -> bool:
    return isinstance(value, list) or (isinstance(value, np.ndarray) and value.ndim > 0)


def _labels(levels: list[Any]) -> list[Key] | None:
    """An index's labels, which are tuples if it has several levels. None if it was cut short."""
    if not all(map(_is_column, levels)) or len({len(level) for level in levels}) != 1:
        return None
    keys = [_keys(level) for level in levels]
    return keys[0] if len(keys) == 1 else list(zip(*keys, strict=True))


def _keys(level: "np.ndarray | list[Value]") -> list[Key]:
    if isinstance(level, np.ndarray) and level.ndim == 1:
        return list(map(_number_as_key, level.tolist()))
    return [as_key(label) for label in level]
