"""Makes in the judge the comparisons that a test would otherwise leave to an object in the worker.

    assert corner() == (0, 0)                  # though `corner` gives a named tuple
    assert middle() == Point(1, 2)             # where `Point` is in a given module
    mocked.assert_called_once_with("data.csv")

The object is asked only for what it holds, and never sees the expected value.
"""

import inspect
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from grader.checks.plain.held import held, is_handle
from grader.runtime.remote.operations import OPERATIONS

NOT_DATA = object()
MOCK_ASSERTIONS = {
    "assert_any_call",
    "assert_called",
    "assert_called_once",
    "assert_called_once_with",
    "assert_called_with",
    "assert_not_called",
}


def compare(name: str, handle: Any, expected: Any) -> Any:
    """`handle == expected` or the like, where `expected` is the test's own value.

    The solution's run makes it in both ways, to learn where the judge's way gives the same.
    """
    session, place = held(handle).session, held(handle).place
    if place in session.observer.precedent.compared_places:
        return OPERATIONS[name](_copy_of(handle, expected), expected)
    result = session.request(name, handle, expected, place=name)
    if session.observer.is_solution:
        is_verdict = type(result) in (bool, np.bool_)
        agrees = is_verdict and _judge_gives(result, name, handle, expected)
        session.observer.note_comparison(place, agrees)
    return result


def _judge_gives(result: bool, name: str, handle: Any, expected: Any) -> bool:
    """Never if the method is the solution's own, since writing it is then part of the exercise."""
    about = held(handle)
    is_given = about.type_info.ancestry[0] == _name_of(type(expected))
    with suppress(Exception):
        if is_given or about.session.request("is_librarys_method", handle, name):
            copy = _copy_of(handle, expected)
            return copy is not NOT_DATA and bool(OPERATIONS[name](copy, expected)) == result
    return False


def _copy_of(handle: Any, expected: Any) -> Any:
    """An instance of the expected value's class with the object's attributes, or its plain data."""
    about = held(handle)
    kind, session, place = type(expected), about.session, f"the data in {about.place}"
    is_given = kind.__module__ in session.given_modules and _defines_equality(kind)
    if is_given and _name_of(kind) in about.type_info.ancestry and hasattr(expected, "__dict__"):
        attributes = session.request("getattr", handle, "__dict__", place=place)
        copy = object.__new__(kind)
        vars(copy).update({name: attributes[name] for name in vars(expected) if name in attributes})
        return copy
    data = session.request("as_plain", handle, place=place)
    return NOT_DATA if data is None or is_handle(data) else data


def _defines_equality(kind: type) -> bool:
    return any("__eq__" in vars(base) for base in kind.__mro__[:-1])


def _name_of(kind: type) -> tuple[str, str]:
    return kind.__module__, kind.__qualname__


def mock_assertion(name: str, handle: Any) -> Callable[..., None]:
    """The method of a mock in the judge that has had the same calls as the one in the worker."""
    from unittest.mock import Mock  # It is slow to import.

    def assertion(*args: Any, **kwargs: Any) -> None:
        about = held(handle)
        place = f"the calls of {about.place}"
        parameters, calls = about.session.request("calls_of_mock", handle, place=place)

        def mocked() -> None:
            """Its signature lets an argument be given by position or by name."""

        vars(mocked)["__signature__"] = inspect.Signature(
            [
                inspect.Parameter(
                    name, kind, default=None if has_default else inspect.Parameter.empty
                )
                for name, kind, has_default in parameters
            ]
        )
        mock = Mock(spec=mocked)
        for given, by_name in calls:
            mock(*given, **by_name)
        getattr(mock, name)(*args, **kwargs)

    return assertion
