"""Rebuilds in the worker what a test passes that is not plain data, such as a lambda.

Only the judge pickles, and only the worker unpickles.
"""

import builtins
import io
import marshal
import pickle
from collections.abc import Callable, Mapping
from types import CellType, FunctionType
from typing import Any

# What the judge's rewriting of a test refers to. No Python name can clash with these.
PICK, TICK, PYTEST, BUILTINS = "@pick", "@tick", "@pytest_ar", "@py_builtins"


class Fallback(dict[str, Any]):
    """A shipped function's builtins. They also give the student's globals, as a notebook would."""

    def __init__(self, scope: Mapping[str, Any]) -> None:
        super().__init__(__import__=builtins.__import__)
        self.update({PICK: lambda function: function, TICK: lambda: True, BUILTINS: builtins})
        self.scope = scope

    def __missing__(self, name: str) -> Any:
        if name == PYTEST:
            raise AssertionError  # It is asked for only to word a failed assert.
        return self.scope[name] if name in self.scope else vars(builtins)[name]


def make_function(code: bytes, fallback: Fallback, cells: list[CellType | None]) -> FunctionType:
    """A cell that is None is left empty for `fill_function`, since it may hold the function."""
    closure = tuple(CellType() if cell is None else cell for cell in cells)
    return FunctionType(marshal.loads(code), {"__builtins__": fallback}, closure=closure)


def fill_function(function: FunctionType, state: tuple[Any, ...]) -> None:
    names, contents, function.__defaults__, function.__kwdefaults__, attributes = state
    function.__globals__.update(names)
    vars(function).update(attributes)
    for index, content in contents.items():
        (function.__closure__ or ())[index].cell_contents = content


def unpickle(data: bytes, outside: Callable[[int], Any]) -> Any:
    """`outside` gives the parts that were sent beside the pickle, by their numbers."""

    class Unpickler(pickle.Unpickler):
        def persistent_load(self, number: Any) -> Any:
            return outside(number)

    return Unpickler(io.BytesIO(data)).load()
