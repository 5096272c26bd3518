"""A handle stands, in a test, for an object that stays beside the student's code.

An object decides for itself what `x == 3` or `x.equals(expected)` gives. That is as it should be
when the exercise is to write such a class, and a forgery when a number was asked for. So a handle
that turns up where the solution gave plain data is *blind*: it is shown nothing to compare itself
with, and only the data that it holds counts.
"""

import operator
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from grader.checks.plain import classes
from grader.checks.plain.comparing import MOCK_ASSERTIONS, compare, mock_assertion
from grader.checks.plain.held import BareHandle, Held, held, is_blind, is_handle, place_after
from grader.runtime.remote.operations import ARITHMETIC, COMPARISONS, OPERATIONS, SPECIAL_METHODS

# Libraries take these for the addresses of memory, or for signs of their own classes.
WITHHELD = ("__array", "__cuda", "__dlpack", "__arrow", "__pandas", "__reduce", "_as_parameter_")
WITHHELD_NAMES = {"_typ", "_is_coroutine", "_is_coroutine_marker", "_partialmethod"}
# `pytest.approx` and `mock.ANY` do the comparing themselves.
MATCHERS = ("_pytest", "pytest", "unittest.mock")


def _data_of(value: Any) -> Any:
    """The plain data in a blind handle, such as a named tuple's items. Anything else as it is."""
    if not is_blind(value):
        return value
    data = held(value).session.request("as_plain", value, place=held(value).place)
    return value if data is None or is_handle(data) else data


def _not_data(handle: Any) -> AssertionError:
    about = held(handle)
    name = about.place.removeprefix(".")
    return AssertionError(f"{name} is an object of type {about.type_info.name}, and not plain data")


class Handle(BareHandle):
    __slots__ = ()

    def __getattribute__(self, name: str) -> Any:
        about = held(self)
        if name == "__class__":  # `isinstance` asks for this, in code that is not rewritten.
            return classes.nearest_library_class(about.type_info.ancestry) or type(self)
        if name in ("__array__", "__deepcopy__"):
            return object.__getattribute__(self, name)
        if name.startswith(WITHHELD) or name in WITHHELD_NAMES:
            raise AttributeError(name)
        if name in MOCK_ASSERTIONS:
            return mock_assertion(name, self)
        if (data := _data_of(self)) is not self and hasattr(data, name):
            return getattr(data, name)
        return _derived(self, "getattr", self, name, place=f".{name}")

    def __setattr__(self, name: str, value: Any) -> None:
        held(self).session.request("setattr", self, name, value)

    def __delattr__(self, name: str) -> None:
        held(self).session.request("delattr", self, name)

    def __repr__(self) -> str:
        return str(_ask_for(self, "repr", str))

    def __str__(self) -> str:
        return str(_ask_for(self, "str", str))

    def __format__(self, specification: str) -> str:
        return str(_ask_for(self, "format", str, specification))

    def __bool__(self) -> bool:
        return bool(_ask_for(self, "bool", bool))

    def __hash__(self) -> int:
        data = _data_of(self)
        return int(_ask_for(self, "hash", int)) if data is self else hash(data)

    def __dir__(self) -> list[str]:
        return list(_ask_for(self, "dir", list))

    def __deepcopy__(self, _memo: Any) -> Any:
        return _derived(self, "deepcopy", self, place=held(self).place)

    def __instancecheck__(self, value: Any) -> bool:
        return held(self).session.request("isinstance", value, self) is True

    def __subclasscheck__(self, kind: Any) -> bool:
        return held(self).session.request("issubclass", kind, self) is True


def _ask_for(handle: Handle, operation: str, kind: type, *arguments: Any) -> Any:
    answer = held(handle).session.request(operation, handle, *arguments)
    if type(answer) is not kind:
        raise TypeError(f"{operation}() gave something other than a {kind.__name__}")
    return answer


def _derived(source: Handle, operation: str, *arguments: Any, place: str) -> Any:
    """What comes out of a blind handle is blind too."""
    about = held(source)
    return about.session.request(
        operation, *arguments, place=about.place if about.is_blind else place
    )


def _equals_anything(value: Any) -> bool:
    if not is_handle(value):
        return False
    about = held(value)
    if about.equals_anything is None:
        about.equals_anything = about.session.request("equals_anything", value) is not False
    return about.equals_anything


def _binary(name: str, reflected: bool = False) -> Callable[[Handle, Any], Any]:
    """The handle's method for an operator such as `__add__` or `__eq__`."""

    def method(self: Handle, other: Any) -> Any:
        if not is_handle(other) and type(other).__module__.startswith(MATCHERS):
            data = _data_of(self)
            return NotImplemented if data is self else OPERATIONS[name](data, other)
        sides = (other, self) if reflected else (self, other)
        if any(map(is_blind, sides)):
            return _between_data(name, *map(_data_of, sides))
        if name in ("__eq__", "__ne__") and any(map(_equals_anything, sides)):
            return name == "__ne__"
        if name.strip("_") in COMPARISONS and not is_handle(other):
            return compare(name, self, other)
        return held(self).session.request(name, *sides, place=name)

    return method


def _between_data(name: str, left: Any, right: Any) -> Any:
    for side in (left, right):
        if is_blind(side):
            if name in ("__eq__", "__ne__"):
                return (left is right) == (name == "__eq__")
            raise _not_data(side)
    return OPERATIONS[name](left, right)


for _name in [*ARITHMETIC, "divmod"]:
    setattr(Handle, f"__r{_name}__", _binary(f"__{_name}__", reflected=True))
for _name in [*ARITHMETIC, "divmod", *COMPARISONS]:
    setattr(Handle, f"__{_name}__", _binary(f"__{_name}__"))


def _special(name: str) -> Callable[..., Any]:
    """The handle's method for a protocol such as `__len__` or `__getitem__`."""

    def method(self: Handle, *arguments: Any) -> Any:
        if (data := _data_of(self)) is not self:
            return SPECIAL_METHODS[name](data, *arguments)
        if is_blind(self) and name == "__contains__":
            return any(operator.eq(item, *arguments) for item in self)
        if is_blind(self) and arguments and name != "__getitem__":
            raise _not_data(self)
        return _derived(self, name, self, *arguments, place=place_after(held(self).place, name))

    return method


def _call(self: Handle, /, *args: Any, **kwargs: Any) -> Any:
    if is_blind(self) and (args or kwargs):
        raise _not_data(self)
    place, local = place_after(held(self).place, "()"), held(self).session.files.for_the_worker
    keywords = tuple((name, local(value)) for name, value in kwargs.items())
    return _derived(self, "__call__", self, tuple(map(local, args)), keywords, place=place)


def _array(self: Handle, dtype: Any = None, copy: Any = None) -> Any:
    array = _derived(self, "__array__", self, place=place_after(held(self).place, "__array__"))
    if is_handle(array):
        raise TypeError("The array is too large to look at whole.")
    return np.asarray(array, dtype)


def _exit(self: Handle, _kind: Any, error: BaseException | None, _traceback: Any) -> bool:
    """The student's own context manager may swallow an exception, but not a failed assert."""
    is_theirs = isinstance(error, Exception) and not isinstance(error, AssertionError)
    swallowed = held(self).session.request("__exit__", self, error if is_theirs else None)
    return is_theirs and bool(swallowed)


@cache
def _class_with(methods: frozenset[str]) -> type[Handle]:
    own = {"__call__": _call, "__array__": _array, "__exit__": _exit}
    members: dict[str, Any] = {name: own.get(name) or _special(name) for name in methods}
    return type("Handle", (Handle,), members | {"__slots__": ()})


def make_handle(about: Held) -> Handle:
    methods = SPECIAL_METHODS.keys() & about.type_info.special_methods
    return _class_with(frozenset(methods))(about)
