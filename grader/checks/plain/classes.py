"""Finds, or makes, the judge's counterpart of a class that the worker names.

The worker may name anything, and a test may call what it is given. So a name leads to a real class
only where calling that class is harmless, and never to an import.
"""

import sys
from contextlib import suppress
from typing import Any

import numpy as np

from grader.runtime.remote.shared import MAPPINGS

DATA_CLASSES = {bool, int, float, complex, str, bytes, tuple, frozenset, range}
DATA_CLASSES |= {list, set, np.ndarray, *MAPPINGS}
# Their exceptions steer a test: they skip it, or reject its input.
TEST_TOOLS = {"grader", "pytest", "_pytest", "hypothesis", "unittest", "__main__"}
HARMLESS_STANDARD = {"builtins", "collections", "datetime", "decimal", "fractions", "enum", "re"}


def loaded_class(module: str, name: str) -> type | None:
    if module.partition(".")[0] in TEST_TOOLS:
        return None
    return class_in(sys.modules.get(module), name)


def class_in(module: object, name: str) -> type | None:
    found = getattr(module, "__dict__", {}).get(name)
    return found if isinstance(found, type) else None


def library_class(module: str, name: str) -> type | None:
    """A class that `type()` and `isinstance()` may give or use."""
    package = module.partition(".")[0]
    is_risky = package in sys.stdlib_module_names and package not in HARMLESS_STANDARD
    return None if is_risky else loaded_class(module, name)


def nearest_library_class(ancestry: tuple[tuple[str, str], ...]) -> type | None:
    """The first among a class and its bases, other than `object`."""
    return next(filter(None, (library_class(*name) for name in ancestry[:-1])), None)


def data_class(module: str, name: str) -> type | None:
    """A class that crosses as itself, as in `answer = int`."""
    found = loaded_class(module, name)
    return found if found and (found in DATA_CLASSES or issubclass(found, np.generic)) else None


def error_class(found: type | None, module: str, name: str, bases: Any) -> type[BaseException]:
    """The class that was `found` in the judge. For the student's own, one with the same bases."""
    if found and issubclass(found, Exception | SystemExit):
        return found
    parents = [base for base in bases if type(base) is type and issubclass(base, BaseException)]
    members = {"__module__": module, "__str__": _message}
    return type(name.rpartition(".")[2], tuple(parents) or (Exception,), members)


def _message(error: BaseException) -> str:
    return str(vars(error).get("_message", BaseException.__str__(error)))


def make_error(kind: Any, args: Any, attributes: Any, message: str) -> BaseException:
    """The exception that the worker described, made without running a library's `__init__`."""
    if not issubclass(kind, Exception | SystemExit):
        kind = Exception
    error: BaseException = kind.__new__(kind)
    error.args = tuple(args)
    builtin = next(base for base in kind.__mro__ if base.__module__ == "builtins")
    with suppress(TypeError):
        builtin.__init__(error, *args)  # which sets `value`, `code`, `errno` and the like
    vars(error).update((name, v) for name, v in attributes if not name.startswith("__"))
    vars(error)["_message"] = message
    return error
