"""What a test can have done to the student's objects, besides reading and setting globals."""

import builtins
import copy
import inspect
import math
import numbers
import operator
import os
import sys
from collections.abc import Callable, Mapping, Set
from contextlib import suppress
from typing import Any

import numpy as np

ARITHMETIC = (
    "add sub mul matmul truediv floordiv mod pow lshift rshift and or xor".split()  # noqa: SIM905
)
COMPARISONS = ["eq", "ne", "lt", "le", "gt", "ge"]


def call(function: Any, args: tuple[Any, ...], kwargs: tuple[tuple[str, Any], ...]) -> Any:
    return function(*args, **dict(kwargs))


def as_plain(value: Any) -> Any:
    """The data in an object that is a kind of number, container or array. Otherwise None."""
    conversions: dict[Any, Callable[[Any], Any]] = {
        str: str.__str__,
        **{kind: kind for kind in (bytes, tuple, list, frozenset)},
        Mapping: dict,
        Set: set,
        numbers.Integral: int,
        numbers.Real: float,
        numbers.Complex: complex,
    }
    for abstract, convert in conversions.items():
        if isinstance(value, abstract):
            return convert(value)
    if hasattr(type(value), "__array__"):
        return np.array(value)
    with suppress(TypeError):
        return float(value)
    return None


def is_librarys_method(value: Any, name: str) -> bool:
    method = getattr(type(value), name)
    if not inspect.isfunction(method):
        return True
    package = str(method.__module__).partition(".")[0]
    return package in sys.stdlib_module_names or "-packages" in method.__code__.co_filename


def calls_of_mock(mock: Any) -> tuple[list[Any], list[Any]]:
    """The parameters of what it stands for, and the arguments of each call to it."""
    signature = vars(mock).get("_spec_signature") or inspect.signature(mock)
    parameters = [
        (each.name, int(each.kind), each.default is not each.empty)
        for each in signature.parameters.values()
    ]
    return parameters, [(tuple(call.args), dict(call.kwargs)) for call in mock.call_args_list]


def equals_anything(value: Any) -> bool:
    try:
        return bool(value == object()) or not bool(value != object())
    except Exception:
        return False


def _leave(manager: Any, error: BaseException | None) -> Any:
    return type(manager).__exit__(manager, type(error) if error else None, error, None)


SPECIAL_METHODS: dict[str, Callable[..., Any]] = {
    **{
        f"__{name}__": getattr(builtins, name)
        for name in ("len", "iter", "next", "reversed", "abs", "round", "int", "float", "complex")
    },
    **{
        f"__{name}__": getattr(operator, f"__{name}__")
        for name in ("getitem", "setitem", "delitem", "contains", "neg", "pos", "invert", "index")
    },
    **{f"__i{name}__": getattr(operator, f"__i{name}__") for name in ARITHMETIC},
    "__floor__": math.floor,
    "__ceil__": math.ceil,
    "__trunc__": math.trunc,
    "__call__": call,
    "__array__": np.array,
    "__fspath__": os.fspath,
    "__enter__": lambda manager: type(manager).__enter__(manager),
    "__exit__": _leave,
}
"""A handle has each of these only if its object does, so `callable` and `Iterable` tell true."""

OPERATIONS: dict[str, Callable[..., Any]] = {
    **SPECIAL_METHODS,
    **{f"__{name}__": getattr(operator, f"__{name}__") for name in [*ARITHMETIC, *COMPARISONS]},
    **{
        function.__name__: function
        for function in (getattr, setattr, delattr, repr, format, hash, dir, isinstance, issubclass)
    },
    "__divmod__": divmod,
    "str": str,
    "bool": bool,
    "type": type,
    "deepcopy": copy.deepcopy,
    "as_plain": as_plain,
    "equals_anything": equals_anything,
    "is_librarys_method": is_librarys_method,
    "calls_of_mock": calls_of_mock,
    "catch_up": lambda: None,  # Every request brings the two ends into step.
}
