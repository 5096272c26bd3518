"""Keeps the two copies of a list, dict, array or table alike, so that they act as one object.

A value that can change in place gets a key when it first crosses. Each end remembers what it held
then, and sends it again under the same key when it differs. So a test sees that a function sorted
its argument, and a model sees the weight that a test nudged.
"""

import io
import sys
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import count
from operator import is_
from types import CellType
from typing import Any

import numpy as np

from grader.runtime import exact
from grader.runtime.remote.generators import is_generator, make_generator, set_state, state_of
from grader.runtime.values import Malformed

MAPPINGS = (dict, OrderedDict, Counter, defaultdict)
STREAMS = (io.StringIO, io.BytesIO)
CHANGEABLE = {list, set, deque, bytearray, np.ndarray, CellType, *MAPPINGS, *STREAMS}
LARGEST_ARRAY = 16 * 2**20
"""In bytes. A larger one stays in the worker."""

# Looking for changes is paid for in items compared. With more data than that, the values that an
# operation names are looked at each time, and the rest as often as the allowance has built up.
FIRST_ALLOWANCE = 20_000_000
ALLOWANCE_PER_OPERATION = 5_000
COST_PER_VALUE = 50


def is_table(value: Any) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and type(value) in (pandas.DataFrame, pandas.Series)


def is_changeable(value: Any) -> bool:
    return type(value) in CHANGEABLE or is_table(value) or is_generator(value)


def snapshot(value: Any) -> Any:
    """What `value` holds now, one level deep. Deeper values have keys of their own."""
    if type(value) in MAPPINGS:
        return [*value, *value.values()]
    if type(value) is CellType:
        return [value.cell_contents]
    if type(value) in STREAMS:
        return (value.getvalue(), value.tell()) if not value.closed else ()
    if type(value) is np.ndarray:
        return value.shape, value.dtype, value.tobytes()
    if is_generator(value):
        return exact.encode(state_of(value))
    return value.copy() if is_table(value) else list(value)


def differs(value: Any, before: Any) -> bool:
    if is_table(value):
        return not (value.equals(before) and _names(value) == _names(before))
    now = value if type(value) is list else snapshot(value)
    if type(value) in (np.ndarray, *STREAMS) or is_generator(value):
        return bool(now != before and now)
    return len(now) != len(before) or not all(map(is_, now, before))


def _names(table: Any) -> list[Any]:
    return [table.name if table.ndim == 1 else None, *(axis.names for axis in table.axes)]


def refill(target: Any, source: Any) -> None:
    """Make `target` hold what `source` does, in place."""
    if type(target) is not type(source):
        raise Malformed("a shared value changed its type")
    if type(target) is CellType:
        target.cell_contents = source.cell_contents
    elif type(target) is np.ndarray:
        if target.shape != source.shape and target.size == source.size:
            target.shape = source.shape
        if target.flags.writeable:
            target[...] = source
    elif type(target) in STREAMS:
        target.__init__(source.getvalue())
        target.seek(source.tell())
    elif is_table(target):
        target.__init__(source)
    elif is_generator(target):
        set_state(target, state_of(source)[1])
    else:
        target.clear()
        (target.update if type(target) in (set, *MAPPINGS) else target.extend)(source)


@dataclass(slots=True)
class Entry:
    value: Any
    before: Any = None
    """Its snapshot when it last crossed. None while it is first being written."""
    cost: int = 0


def _references(entry: Entry) -> int:
    return sys.getrefcount(entry.value)


_ONLY_THE_ENTRY = _references(Entry([]))


class Shared:
    """One end's table of shared values. One end counts its keys up, and the other down."""

    def __init__(self, direction: int) -> None:
        self.entries: dict[int, Entry] = {}
        self.named: set[int] = set()
        """The keys that the other end has named since the last look for changes."""
        self._keys: dict[int, int] = {}
        self._new_keys = count(direction, direction)
        self._cost, self._allowance = 0, FIRST_ALLOWANCE

    def key(self, value: Any) -> int | None:
        return self._keys.get(id(value))

    def add(self, value: Any, key: int | None = None) -> int:
        key = next(self._new_keys) if key is None else key
        self.entries[key], self._keys[id(value)] = Entry(value), key
        return key

    def remember(self, key: int) -> None:
        """Note that both ends now hold the same under `key`."""
        entry = self.entries[key]
        entry.before = snapshot(entry.value)
        is_flat = isinstance(entry.before, list)
        size = len(entry.before) if is_flat else getattr(entry.value, "size", 0) // 8
        cost = COST_PER_VALUE + size
        cost += 100 * COST_PER_VALUE * is_table(entry.value)
        self._cost, entry.cost = self._cost + cost - entry.cost, cost

    def can_look_at_all(self, must: bool = False) -> bool:
        """Whether this operation can afford a look at every value. If so, it is paid for."""
        self._allowance += ALLOWANCE_PER_OPERATION
        if self._allowance < self._cost:
            return must
        self._allowance -= self._cost
        return True

    def changed(self, everywhere: bool) -> list[Any]:
        keys, self.named = self.entries if everywhere else self.named & self.entries.keys(), set()
        entries = (self.entries[key] for key in keys)
        return [entry.value for entry in entries if differs(entry.value, entry.before)]

    def release(self, keys: Iterable[int]) -> None:
        for key in keys:
            if entry := self.entries.pop(key, None):
                self._cost -= entry.cost
                del self._keys[id(entry.value)]

    def release_unused(self) -> list[int]:
        """Let go of the values that nothing else refers to. Containers come before their parts."""
        unused = []
        for key in list(self.entries):
            if _references(self.entries[key]) <= _ONLY_THE_ENTRY:
                self.release([key])
                unused.append(key)
        return unused


class SharingWriter(exact.Writer):
    def __init__(self, shared: Shared, other: Callable[[Any], list[Any]]) -> None:
        """`other` writes what is not plain data."""
        super().__init__()
        self._shared, self._other = shared, other
        self._in_pandas = False

    def other(self, value: Any) -> list[Any]:
        return self._other(value)

    def _compound(self, value: Any) -> list[Any] | None:
        """A value that the other end has already is sent as its key alone."""
        if self._in_pandas or not is_changeable(value):
            return self._content(value)
        shared = self._shared
        key = shared.key(value)
        if key is None:
            key = shared.add(value)
        elif not differs(value, shared.entries[key].before):
            return ["known", key]
        content = None
        try:
            content = self._content(value)
        finally:
            if content is None:
                shared.release([key])
        if content is None:
            return None
        shared.remember(key)
        return ["shared", key, content]

    def _content(self, value: Any) -> list[Any] | None:
        if type(value) is CellType:
            return ["cell", self.write(value.cell_contents)]
        if type(value) in STREAMS:
            return None if value.closed else ["stream", *map(self.write, snapshot(value))]
        if is_generator(value):
            return ["generator", snapshot(value)]
        if type(value) is bytearray:
            return ["bytearray", bytes(value)]
        if type(value) is np.ndarray and value.nbytes > LARGEST_ARRAY:
            return None
        if isinstance(value, np.dtype) and value.kind in exact.NUMPY_KINDS + "O":
            return ["dtype", value.str]
        if value is Ellipsis:
            return ["ellipsis"]
        if self._in_pandas or not type(value).__module__.startswith("pandas"):
            return super()._compound(value)
        self._in_pandas = True  # Its columns are taken out afresh each time, so none is shared.
        try:
            return super()._compound(value)
        finally:
            self._in_pandas = False


class SharingReader(exact.Reader):
    def __init__(self, shared: Shared, other: Callable[[list[Any]], Any]) -> None:
        """`other` reads what the other end's writer did not take for plain data."""
        super().__init__()
        self._shared, self._other = shared, other
        self.before_refill: Callable[[int], None] = lambda key: None

    def read(self, tree: Any) -> Any:
        match tree:
            case ["known", int(key)]:
                self._shared.named.add(key)
                return self._shared.entries[key].value
            case ["shared", int(key), content]:
                return self._share(key, content)
            case ["other", *parts]:
                return self._other(parts)
            case ["cell", content]:
                return CellType(self.read(content))
            case ["stream", written, int(position)]:
                content = self.read(written)
                stream = io.StringIO(content) if type(content) is str else io.BytesIO(content)
                stream.seek(position)
                return stream
            case ["generator", bytes(state)]:
                return make_generator(exact.decode(state))
            case ["bytearray", bytes(data)]:
                return bytearray(data)
            case ["dtype", str(code)]:
                return np.dtype(code)
            case ["ellipsis"]:
                return Ellipsis
        return super().read(tree)

    def _share(self, key: int, content: Any) -> Any:
        shared, value = self._shared, self.read(content)
        if not is_changeable(value) or shared.key(value) is not None:
            raise Malformed("a value that cannot be shared")
        if key in shared.entries:
            self.before_refill(key)
            refill(shared.entries[key].value, value)
        else:
            shared.add(value, key)
        shared.remember(key)
        shared.named.add(key)
        return shared.entries[key].value
