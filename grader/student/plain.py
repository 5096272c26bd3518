"""A student's function for pictures: its arguments are copied, and its result is plain data."""

from collections.abc import Callable
from typing import Any

import numpy as np

from grader.course.definitions import Kind
from grader.runtime.values import plain
from grader.student.tutor import Tutor


def plain_function(tutor: Tutor, name: str) -> Callable[..., Any]:
    function: Callable[..., Any] = tutor.function(name)
    if tutor.kata.exercises[name].kind is not Kind.FUNCTION:
        return function
    return lambda *args: _unwrapped(plain(function(*map(_copied, args))))


def _copied(argument: Any) -> Any:
    return argument.copy() if isinstance(argument, np.ndarray) else argument


def _unwrapped(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _unwrapped(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_unwrapped(item) for item in value]
    if isinstance(value, np.ndarray):
        return value.item() if value.ndim == 0 else value.copy()
    return value
