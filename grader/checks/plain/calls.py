"""Says where each function that a test calls should run.

Nearly all run in the judge. Those that would run the student's text or look inside the student's
objects run in the worker. `rewriting` has turned each `f(x)` of the test into `pick(f)(x)`.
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
from grader.checks.plain.held import held, is_blind, is_handle
from grader.checks.plain.rewriting import DELETE, compile_expression, compile_test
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
    session.check_time()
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
    """`eval` or `exec`. The worker is given those of the test's variables that the text names."""
    frame, place = sys._getframe(1), f"{operation}()"
    given = [scope for scope in scopes if isinstance(scope, dict)]
    # What `exec` defines must land in the same process for the solution as for a student.
    if _is_spelt_out(text, frame) or (operation == "eval" and _is_instructors(text)):
        if given:
            given[0].setdefault("__builtins__", frame.f_builtins)
        code = compile_expression(text) if operation == "eval" else compile_test(text, "<exec>")
        return _noted(place, eval(code, *(given or [frame.f_globals, frame.f_locals])))
    visible: dict[str, Any] = {}
    for scope in given if scopes else [frame.f_globals, frame.f_locals]:
        visible.update(scope)
    named = tuple((name, v) for name, v in visible.items() if name in str(text) and name[0] != "_")
    return current().request(operation, text, named, place=place)


def _is_pandas_evaluator(function: Any) -> bool:
    if type(function) not in (FunctionType, MethodType):
        return False
    is_pandas = str(function.__module__).partition(".")[0] == "pandas"
    return is_pandas and function.__name__ in ("eval", "query")


def _evaluate_with_pandas(function: Any, /, *args: Any, **kwargs: Any) -> Any:
    """An expression can call any method, so only the instructor's are evaluated here."""
    frame = sys._getframe(1)
    if type(function) is MethodType:
        function, args = function.__func__, (function.__self__, *args)
    is_method = "." in function.__qualname__
    text = kwargs["expr"] if "expr" in kwargs else args[1 if is_method else 0]
    if "local_dict" not in kwargs:  # pandas would look in this frame, and not in the test's.
        names = re.findall(r"@(\w+)" if is_method else r"(?<![\w.])[^\W\d]\w*", str(text))
        kwargs["local_dict"] = _variables_named(names, frame)
    if _is_spelt_out(text, frame) or _is_instructors(text):
        return _noted(f"{function.__name__}()", function(*args, **kwargs))
    return _in_the_worker(function, *args, **kwargs)


def _variables_named(names: list[str], frame: FrameType) -> dict[str, Any]:
    """Those of the names that have a meaning in a frame of the test."""
    variables = {}
    for name in names:
        scopes = (scope for scope in (frame.f_locals, frame.f_globals) if name in scope)
        with suppress(KeyError, NameError):
            variables[name] = next(scopes, frame.f_builtins)[name]
    return variables


def _is_spelt_out(text: Any, frame: FrameType) -> bool:
    return type(text) is str and text in frame.f_code.co_consts


def _is_instructors(text: Any) -> bool:
    return type(text) is str and current().observer.is_instructors(text)


def _noted(place: str, value: Any) -> Any:
    """Another student's text may be evaluated in the worker, and plain data is then due."""
    current().observer.note_value(place, value)
    return value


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
        self._builtins[DELETE](name, self._own)

    def __iter__(self) -> Iterator[str]:
        names = {*self._own, *map(str, current().request("names"))}
        return iter(sorted(name for name in names if not name.startswith("@")))

    def __len__(self) -> int:
        return len(list(iter(self)))


def _locals_of(frame: FrameType) -> Any:
    return _globals_of(frame) if frame.f_locals is frame.f_globals else frame.f_locals


def _globals_of(frame: FrameType) -> Any:
    is_notebook = frame.f_globals["__name__"] == "__main__"
    return AllGlobals(frame.f_globals, frame.f_builtins) if is_notebook else frame.f_globals


def _dir(*args: Any) -> list[str]:
    return dir(*args) if args else sorted(_locals_of(sys._getframe(1)))


def _vars(*args: Any) -> Any:
    return vars(*args) if args else _locals_of(sys._getframe(1))


REPLACEMENTS: dict[int, Callable[..., Any]] = {
    id(type): _type,
    id(isinstance): _isinstance,
    id(issubclass): _issubclass,
    id(dir): _dir,
    id(vars): _vars,
    id(locals): _vars,
    id(globals): lambda: _globals_of(sys._getframe(1)),
    id(builtins.eval): partial(_evaluate, "eval"),
    id(builtins.exec): partial(_evaluate, "exec"),
    **{
        id(function): partial(_in_the_worker, function)
        for function in (os.system, os.popen, np.shares_memory, np.may_share_memory)
    },
}
