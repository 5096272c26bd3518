"""Says where each function that a test calls should run.

Nearly all run in the judge. Those that would run the student's text or look inside the student's
objects run in the worker.
"""

import builtins
import os
import re
import sys
from collections.abc import Callable, Iterator, MutableMapping
from contextlib import suppress
from functools import partial
from types import BuiltinFunctionType, FrameType, FunctionType, MethodType
from typing import Any

import numpy as np

from grader.checks.plain import classes
from grader.checks.plain.handles import held, is_blind, is_handle
from grader.checks.plain.session import Session, current, resolve
from grader.checks.plain.shipping import is_installed, is_tests_own

# These decide verdicts, so they never run where an answer could have patched them.
JUDGING = {"numpy", "pandas", "pytest", "_pytest", "hypothesis", "nose", "grader"}
INSPECTING = {"inspect", "copy", "dataclasses", "dis", "doctest", "pydoc", "typing", "pickle"}


def pick(function: Any) -> Any:
    """What to call in the place of `function`."""
    session = Session.current
    if session is None or is_handle(function):
        return function
    session.tick()
    if replacement := REPLACEMENTS.get(id(function)):
        return replacement
    if _is_pandas_evaluator(function):
        return partial(_evaluate_with_pandas, function)
    if type(function) in (BuiltinFunctionType, MethodType) or is_tests_own(function):
        return function
    if type(function) is not FunctionType and not isinstance(function, type):
        return function
    package = str(function.__module__).partition(".")[0]
    if package in INSPECTING:
        return partial(_beside_the_objects, function, is_handle)
    if package in JUDGING or str(function.__module__).startswith("sklearn.metrics"):
        return function
    if not is_installed(package):
        return function
    return partial(_beside_the_objects, function, _is_library_object)


def _is_library_object(value: Any) -> bool:
    """A library can call a function through its handle. It may need a model or a graph itself."""
    return is_handle(value) and not is_blind(value) and not callable(value)


def _beside_the_objects(
    function: Any, is_needed: Callable[[Any], bool], /, *args: Any, **kwargs: Any
) -> Any:
    if any(map(is_needed, [*args, *kwargs.values()])):
        return _in_the_worker(function, *args, **kwargs)
    return function(*args, **kwargs)


def _in_the_worker(function: Any, /, *args: Any, **kwargs: Any) -> Any:
    place = f"{function.__name__}()"
    return current().request("__call__", function, args, tuple(kwargs.items()), place=place)


def _type(*args: Any, **kwargs: Any) -> Any:
    if len(args) != 1 or not is_handle(args[0]):
        return type(*args, **kwargs)
    ancestry = held(args[0]).type_info.ancestry
    known = classes.library_class(*ancestry[0]) if ancestry else None
    return known or current().request("type", args[0], place="type()")


def _isinstance(value: Any, kinds: Any) -> bool:
    if is_handle(value):
        return current().request("isinstance", value, kinds) is True
    return isinstance(value, resolve(kinds))


def _issubclass(kind: Any, kinds: Any) -> bool:
    if is_handle(kind):
        return current().request("issubclass", kind, kinds) is True
    return issubclass(kind, kinds)


def _evaluate(operation: str, text: Any, *scopes: Any) -> Any:
    """The text may be the student's. It is given those of the test's variables that it names."""
    frame = sys._getframe(1)
    visible = {}
    for scope in scopes or (frame.f_globals, frame.f_locals):
        visible.update(scope if isinstance(scope, dict) else {})
    named = tuple((name, v) for name, v in visible.items() if name in str(text) and name[0] != "_")
    return current().request(operation, text, named, place=f"{operation}()")


def _is_pandas_evaluator(function: Any) -> bool:
    is_named = type(function) in (FunctionType, MethodType) and function.__name__ in (
        "eval",
        "query",
    )
    return is_named and str(function.__module__).partition(".")[0] == "pandas"


def _evaluate_with_pandas(function: Any, /, *args: Any, **kwargs: Any) -> Any:
    """An expression can call any method, so only one that the test spells out is run here."""
    frame = sys._getframe(1)
    if type(function) is MethodType:
        function, args = function.__func__, (function.__self__, *args)
    is_method = "." in function.__qualname__
    text = kwargs["expr"] if "expr" in kwargs else args[is_method]
    if "local_dict" not in kwargs:  # pandas would look in this frame, and not in the test's.
        kwargs["local_dict"] = variables = {}
        for name in re.findall(r"@(\w+)" if is_method else r"(?<![\w.])[^\W\d]\w*", str(text)):
            with suppress(KeyError, NameError):
                scopes = (frame.f_locals, frame.f_globals)
                variables[name] = next((s for s in scopes if name in s), frame.f_builtins)[name]
    if type(text) is str and text in frame.f_code.co_consts:
        return function(*args, **kwargs)
    return _in_the_worker(function, *args, **kwargs)


class AllGlobals(MutableMapping[str, Any]):
    """What `globals()` gives in a notebook's test: the test's own names, and the student's."""

    def __init__(self, own: dict[str, Any], builtins: dict[str, Any]) -> None:
        self._own, self._builtins = own, builtins

    def __contains__(self, name: object) -> bool:
        return name in self._own or name in current().request("names")

    def __getitem__(self, name: str) -> Any:
        if name not in self:
            raise KeyError(name)
        return self._own[name] if name in self._own else self._builtins[name]

    def __setitem__(self, name: str, value: Any) -> None:
        self._own[name] = value

    def __delitem__(self, name: str) -> None:
        self._builtins["@delete"](name, self._own)

    def __iter__(self) -> Iterator[str]:
        names = {*self._own, *map(str, current().request("names"))}
        return iter(sorted(name for name in names if not name.startswith("@")))

    def __len__(self) -> int:
        return len(list(iter(self)))


def _variables(frame: FrameType, of_frame: bool) -> Any:
    if of_frame and frame.f_locals is not frame.f_globals:
        return frame.f_locals
    is_notebook = frame.f_globals["__name__"] == "__main__"
    return AllGlobals(frame.f_globals, frame.f_builtins) if is_notebook else frame.f_globals


def _dir(*args: Any) -> list[str]:
    return dir(*args) if args else sorted(_variables(sys._getframe(1), of_frame=True))


def _vars(*args: Any) -> Any:
    return vars(*args) if args else _variables(sys._getframe(1), of_frame=True)


REPLACEMENTS: dict[int, Callable[..., Any]] = {
    id(type): _type,
    id(isinstance): _isinstance,
    id(issubclass): _issubclass,
    id(dir): _dir,
    id(vars): _vars,
    id(locals): _vars,
    id(globals): lambda: _variables(sys._getframe(1), of_frame=False),
    id(builtins.eval): partial(_evaluate, "eval"),
    id(builtins.exec): partial(_evaluate, "exec"),
    **{
        id(function): partial(_in_the_worker, function)
        for function in (os.system, os.popen, np.shares_memory, np.may_share_memory)
    },
}
