"""Whether a value is the expected one and, if not, where the two first part."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import repeat
from typing import Any

import numpy as np

from grader.runtime.values import Key, Other, Raised, Stream, Table, Value, as_key

FEW = 24


@dataclass(frozen=True)
class Difference:
    """The smallest parts of two values that differ, and the way to them."""

    got: Any
    expected: Any
    path: tuple[tuple[str, Key], ...] = ()
    """Such as `(("key", "W1"), ("item", 0))`."""

    def within(self, part: str, key: Key) -> "Difference":
        return Difference(self.got, self.expected, ((part, key), *self.path))


@dataclass(frozen=True)
class Likeness:
    """What counts as equal. Values count and types do not."""

    atol: float = 1e-9
    rtol: float = 1e-7
    ordered: bool = True
    """If not, the items of a list, or a table's rows and columns, may come in any order."""
    nan_is_due: bool = False
    """Whether a NaN on the expected side is meant, and so matches a NaN."""

    def close(self, got: np.ndarray, expected: np.ndarray) -> np.ndarray:
        close = near(got, expected, self.atol, self.rtol)
        return close | (np.isnan(got) & np.isnan(expected)) if self.nan_is_due else close

    def _all_close(self, got: np.ndarray, expected: np.ndarray) -> bool:
        """A few numbers are compared far sooner one by one than as arrays."""
        if expected.size <= FEW and got.dtype == expected.dtype == float:
            ours, theirs = got.ravel().tolist(), expected.ravel().tolist()
            if not any(map(math.isnan, theirs)):
                return all(map(near, ours, theirs, repeat(self.atol), repeat(self.rtol)))
        return bool(self.close(got, expected).all())

    def difference(self, got: Value, expected: Any) -> Difference | None:
        if not self.ordered and _length(got) <= 2 * _length(expected):  # else it is far too long
            by_label = not (isinstance(expected, Table) and expected.is_numbered)
            got, expected = _in_order(got, by_label), _in_order(expected, by_label)
        return self._between(got, expected)

    def _between(self, got: Value, expected: Any) -> Difference | None:
        if isinstance(expected, Table):
            return self._of_tables(got, expected)
        got = unlabelled(got)
        match expected:
            case np.ndarray():
                # Shapes are strict, but an array of size 1 may stand for a scalar.
                fits = isinstance(got, np.ndarray) and has_shape(got, expected.shape)
                is_same = fits and self._all_close(np.asarray(got), expected)
            case dict() if isinstance(got, dict) and _same_keys(got, expected):
                return self._first("key", ((key, got[key], expected[key]) for key in expected))
            case Stream():
                given = got.items if isinstance(got, Stream) else got
                return self._between(given, expected.items)
            case list() if is_sequence(got) and len(parts := items(got)) == len(expected):
                return self._first("item", zip(range(len(parts)), parts, expected, strict=True))
            case frozenset():
                is_same = isinstance(got, frozenset) and _same_keys(got, expected)
            case Raised():
                is_same = isinstance(got, Raised) and _is_raised(got, expected)
            case dict() | list() | Other():
                is_same = False
            case _:
                is_same = type(got) is type(expected) and bool(got == expected)
        return None if is_same else Difference(got, expected)

    def _first(self, part: str, pairs: Iterator[tuple[Key, Value, Any]]) -> Difference | None:
        for key, got, expected in pairs:
            if found := self._between(got, expected):
                return found.within(part, key)
        return None

    def _of_tables(self, got: Value, expected: Table) -> Difference | None:
        if not isinstance(got, Table) or (got.columns, got.index) != (
            expected.columns,
            expected.index,
        ):
            return Difference(got, expected)
        if unsupported(got.index):
            return Difference(got, expected)
        for number, (ours, theirs) in enumerate(zip(got.data, expected.data, strict=True)):
            if found := self._of_columns(ours, theirs, expected.index):
                return (
                    found.within("column", expected.columns[number]) if expected.columns else found
                )
        return None

    def _of_columns(self, got: Any, expected: Any, index: list[Key]) -> Difference | None:
        if self._between(got, expected) is None:
            return None
        return self._first("row", zip(index, items(got), items(expected), strict=True))


def near(got: Any, expected: Any, atol: Any, rtol: Any) -> np.ndarray:
    """Like `np.isclose` at a third of the cost, and beyond the reach of an answer's patches."""
    close: np.ndarray = (abs(got - expected) - rtol * abs(expected) <= atol) | (got == expected)
    return close


def has_shape(array: np.ndarray, shape: tuple[int | None, ...]) -> bool:
    """In `shape`, None stands for any length but 0."""
    if not shape or array.shape == shape:
        return bool(shape) or array.size == 1
    sizes = zip(array.shape, shape, strict=False)
    return array.ndim == len(shape) and all(s == want or (want is None and s) for s, want in sizes)


def is_sequence(value: Value) -> bool:
    return isinstance(value, list) or (isinstance(value, np.ndarray) and value.ndim > 0)


def items(value: Value) -> list[Value]:
    """The parts of a sequence. Parts of equal shape arrive stacked in one array."""
    if isinstance(value, np.ndarray) and value.ndim:
        return [value[index, ...] for index in range(len(value))]
    return value if isinstance(value, list) else []


def unlabelled(value: Value) -> Value:
    """A table's entries alone. They serve where the expected value has no labels."""
    if not isinstance(value, Table):
        return value
    if value.columns is None:
        return value.data[0]
    if value.data and all(isinstance(c, np.ndarray) and c.ndim == 1 for c in value.data):
        return np.stack([np.asarray(column) for column in value.data], axis=1)
    return [list(row) for row in zip(*map(items, value.data), strict=True)]


def parts_of(value: Any) -> Iterator[Any]:
    """A value, and everything inside it."""
    yield value
    match value:
        case dict():
            inside = [*value, *value.values()]
        case list() | tuple() | frozenset():
            inside = list(value)
        case Stream():
            inside = value.items
        case Table():
            inside = [value.index, value.columns, *value.data]
        case _:
            return
    for part in inside:
        yield from parts_of(part)


def unsupported(value: Any) -> Other | None:
    """The first part of a value that is not plain data, and so can never be judged."""
    return next((part for part in parts_of(value) if isinstance(part, Other)), None)


def _same_keys(got: Any, expected: Any) -> bool:
    return set(got) == set(expected) and not unsupported(list(got))


def _is_raised(got: Raised, expected: Raised) -> bool:
    """Code that is not written yet does not count as raising just any exception."""
    wanted = expected.types[0]
    is_blank = "NotImplementedError" in got.types and wanted != "NotImplementedError"
    return wanted in got.types and expected.message in got.message and not is_blank


def _length(value: Value) -> int:
    if isinstance(value, Table):
        return len(value.index)
    inside = value.items if isinstance(value, Stream) else value
    return len(inside) if isinstance(inside, list | np.ndarray) and is_sequence(inside) else 0


def _in_order(value: Value, by_label: bool) -> Value:
    if isinstance(value, Table):
        return _table_in_order(value, by_label)
    if isinstance(value, Stream):
        return Stream(value.type_name, sorted(value.items, key=_rank))
    if isinstance(value, np.ndarray) and value.ndim and value.size:
        return np.array(sorted(items(value), key=_rank))
    return sorted(value, key=_rank) if isinstance(value, list) else value


def _table_in_order(table: Table, by_label: bool) -> Table:
    """Labels that only number the rows say where each stands, and so cannot count here."""
    titles = table.columns or [None] * len(table.data)
    across = sorted(range(len(titles)), key=lambda n: _rank(titles[n]))
    columns = [items(table.data[n]) for n in across]
    rows = [[label, *(column[n] for column in columns)] for n, label in enumerate(table.index)]
    down = sorted(range(len(rows)), key=lambda n: _rank(rows[n][0 if by_label else 1 :]))
    return Table(
        [table.index[n] if by_label else float(place) for place, n in enumerate(down)],
        None if table.columns is None else [titles[n] for n in across],
        [[column[n] for n in down] for column in columns],
    )


def _rank(value: Any) -> tuple[Any, ...]:
    """A sort key for values of any kind. Numbers that differ by rounding alone rank alike."""
    if isinstance(value, np.ndarray):
        value = as_key(value)
    match value:
        case float():
            return 0, float(f"{value:.8g}")
        case list() | tuple():
            return 1, [_rank(part) for part in value]
        case frozenset():
            return 2, sorted(map(_rank, value))
        case dict():
            return 3, sorted(map(_rank, value.items()))
    return 4, repr(value)
