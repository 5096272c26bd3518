"""A handle stands, in a test, for an object that stays beside the student's code.

An object decides for itself what `x == 3` or `x.equals(expected)` gives. That is as it should be
when the exercise is to write such a class, and a forgery when a number was asked for. So a handle
that turns up where the solution gave plain data is *blind*: it is shown nothing to compare itself
with, and only the data that it holds counts.
"""

import operator
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Protocol

import numpy as np

from grader.runtime.remote.messages import TypeInfo
from grader.runtime.remote.operations import ARITHMETIC, COMPARISONS, OPERATIONS, SPECIAL_METHODS

# Libraries take these for the addresses of memory, or for signs of their own classes.
WITHHELD = ("__array", "__cuda", "__dlpack", "__arrow", "__pandas", "__reduce", "_as_parameter_")
WITHHELD_NAMES = {"_typ", "_is_coroutine", "_is_coroutine_marker", "_partialmethod"}
# `pytest.approx` and the like do the comparing themselves.
MATCHERS = ("_pytest", "pytest")


class Link(Protocol):
    """What a handle needs of the session."""

    def request(self, operation: str, *arguments: Any, place: str = "") -> Any: ...

    def known_class(self, ancestry: tuple[tuple[str, str], ...]) -> type | None: ...


@dataclass
class Held:
    """What is known of a handle's object. It is kept apart, since attributes are the object's."""

    link: Link
    slot: int
    type_info: TypeInfo
    place: str = ""
    """Where it last turned up, such as `fit()` or `.weights`."""
    blind: bool = False
    equals_anything: bool | None = field(default=None, repr=False)


def is_handle(value: Any) -> bool:
    return issubclass(type(value), Handle)


def held(handle: Any) -> Held:
    found: Held = object.__getattribute__(handle, "_held")
    return found


def is_blind(value: Any) -> bool:
    return is_handle(value) and held(value).blind


def data_of(value: Any) -> Any:
    """The plain data in a blind handle, such as a named tuple's items. Anything else as it is."""
    if not is_blind(value):
        return value
    data = held(value).link.request("as_plain", value, place=held(value).place)
    return value if data is None or is_handle(data) else data


def not_data(handle: Any) -> AssertionError:
    about = held(handle)
    name = about.place.removeprefix(".")
    return AssertionError(f"{name} is an object of type {about.type_info.name}, and not plain data")


class Handle:
    __slots__ = ("__weakref__", "_held")

    def __init__(self, about: Held) -> None:
        object.__setattr__(self, "_held", about)

    def __getattribute__(self, name: str) -> Any:
        about = held(self)
        if name == "__class__":  # `isinstance` asks for this, in code that is not rewritten.
            return about.link.known_class(about.type_info.ancestry) or type(self)
        if name in ("__array__", "__deepcopy__"):
            return object.__getattribute__(self, name)
        if name.startswith(WITHHELD) or name in WITHHELD_NAMES:
            raise AttributeError(name)
        if (data := data_of(self)) is not self and hasattr(data, name):
            return getattr(data, name)
        return _derived(self, "getattr", self, name, place=f".{name}")

    def __setattr__(self, name: str, value: Any) -> None:
        held(self).link.request("setattr", self, name, value)

    def __delattr__(self, name: str) -> None:
        held(self).link.request("delattr", self, name)

    def __repr__(self) -> str:
        return str(_asked(self, "repr", str))

    def __str__(self) -> str:
        return str(_asked(self, "str", str))

    def __format__(self, specification: str) -> str:
        return str(_asked(self, "format", str, specification))

    def __bool__(self) -> bool:
        return bool(_asked(self, "bool", bool))

    def __hash__(self) -> int:
        data = data_of(self)
        return int(_asked(self, "hash", int)) if data is self else hash(data)

    def __dir__(self) -> list[str]:
        return list(_asked(self, "dir", list))

    def __deepcopy__(self, _memo: Any) -> Any:
        return _derived(self, "deepcopy", self, place=held(self).place)

    def __instancecheck__(self, value: Any) -> bool:
        return held(self).link.request("isinstance", value, self) is True

    def __subclasscheck__(self, kind: Any) -> bool:
        return held(self).link.request("issubclass", kind, self) is True


def _asked(handle: Handle, operation: str, kind: type, *arguments: Any) -> Any:
    answer = held(handle).link.request(operation, handle, *arguments)
    if type(answer) is not kind:
        raise TypeError(f"{operation}() gave something other than a {kind.__name__}")
    return answer


def _derived(source: Handle, operation: str, *arguments: Any, place: str) -> Any:
    """What comes out of a blind handle is blind too."""
    about = held(source)
    return about.link.request(operation, *arguments, place=about.place if about.blind else place)


def _equals_anything(value: Any) -> bool:
    if not is_handle(value):
        return False
    about = held(value)
    if about.equals_anything is None:
        about.equals_anything = about.link.request("equals_anything", value) is not False
    return about.equals_anything


def _binary(name: str, reflected: bool = False) -> Callable[[Handle, Any], Any]:
    def method(self: Handle, other: Any) -> Any:
        if not is_handle(other) and type(other).__module__.startswith(MATCHERS):
            data = data_of(self)
            return NotImplemented if data is self else OPERATIONS[name](data, other)
        sides = (other, self) if reflected else (self, other)
        if any(map(is_blind, sides)):
            return _between_data(name, *map(data_of, sides))
        if name in ("__eq__", "__ne__") and any(map(_equals_anything, sides)):
            return name == "__ne__"
        return held(self).link.request(name, *sides, place=name)

    return method


def _between_data(name: str, left: Any, right: Any) -> Any:
    for side in (left, right):
        if is_blind(side):
            if name in ("__eq__", "__ne__"):
                return (left is right) == (name == "__eq__")
            raise not_data(side)
    return OPERATIONS[name](left, right)


for _name in [*ARITHMETIC, "divmod"]:
    setattr(Handle, f"__r{_name}__", _binary(f"__{_name}__", reflected=True))
for _name in [*ARITHMETIC, "divmod", *COMPARISONS]:
    setattr(Handle, f"__{_name}__", _binary(f"__{_name}__"))


def _special(name: str) -> Callable[..., Any]:
    def method(self: Handle, *arguments: Any) -> Any:
        if (data := data_of(self)) is not self:
            return SPECIAL_METHODS[name](data, *arguments)
        if is_blind(self) and name == "__contains__":
            return any(operator.eq(item, *arguments) for item in self)
        if is_blind(self) and arguments and name != "__getitem__":
            raise not_data(self)
        return _derived(self, name, self, *arguments, place=after(held(self).place, name))

    return method


def after(place: str, step: str) -> str:
    """A place is named by its last steps, so that a chain of any length has few of them."""
    return place if place.count(step) >= 2 else place + step


def _call(self: Handle, /, *args: Any, **kwargs: Any) -> Any:
    if is_blind(self) and (args or kwargs):
        raise not_data(self)
    place = after(held(self).place, "()")
    return _derived(self, "__call__", self, args, tuple(kwargs.items()), place=place)


def _array(self: Handle, dtype: Any = None, copy: Any = None) -> Any:
    array = _derived(self, "__array__", self, place=after(held(self).place, "__array__"))
    if is_handle(array):
        raise TypeError("The array is too large to look at whole.")
    return np.asarray(array, dtype)


def _exit(self: Handle, _kind: Any, error: BaseException | None, _traceback: Any) -> bool:
    """The student's own context manager may swallow an exception, but not a failed assert."""
    is_theirs = isinstance(error, Exception) and not isinstance(error, AssertionError)
    swallowed = held(self).link.request("__exit__", self, error if is_theirs else None)
    return is_theirs and bool(swallowed)


@cache
def _class_with(methods: frozenset[str]) -> type[Handle]:
    own = {"__call__": _call, "__array__": _array, "__exit__": _exit}
    members: dict[str, Any] = {name: own.get(name) or _special(name) for name in methods}
    return type("Handle", (Handle,), members | {"__slots__": ()})


def make_handle(link: Link, slot: int, type_info: TypeInfo) -> Handle:
    methods = frozenset(type_info.special_methods) & SPECIAL_METHODS.keys()
    return _class_with(frozenset(methods))(Held(link, slot, type_info))
