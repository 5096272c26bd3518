"""Runs a kata's drawing code on the student's own functions, for `grader plot` and the site."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from grader.checks.loading import course_modules
from grader.course.definitions import Kind
from grader.reports.text import is_mistake
from grader.runtime.interpreter import surroundings
from grader.runtime.program import Unfinished
from grader.runtime.replies import OutOfTime
from grader.runtime.values import plain
from grader.student.host import Timer
from grader.student.tutor import Tutor

Picture = TypeVar("Picture")
CANNOT_RUN = ("not_started", "error", "timeout")


class CannotDraw(Exception):
    """Its text finishes a sentence that begins "This picture"."""


def draw_with_answers(
    draw: Callable[..., Picture], exercises: list[str], tutor: Tutor, timer: Timer
) -> Picture:
    """Call `draw` with the student's answer to each of the `exercises`, by keyword.

    An answer that runs is drawn even if it is wrong, since the picture may show why.
    """
    to_blame: dict[str, None] = {}  # A wrong helper stands for the answers that wait on it.
    for name in exercises:
        to_blame |= dict.fromkeys(tutor.result(name).waiting_on or [name])
    if broken := [name for name in to_blame if tutor.result(name).status in CANNOT_RUN]:
        raise CannotDraw(f"needs a working {', '.join(broken)}")
    try:
        answers = {name: _answer_to(name, tutor) for name in exercises}
        with course_modules(tutor.kata), timer.timing(), surroundings(0):
            return draw(**answers)
    except (Exception, SystemExit, OutOfTime, Unfinished) as error:
        suspects = [name for name in to_blame if is_mistake(tutor.result(name))] or exercises
        raise CannotDraw(f"cannot be drawn from your {', '.join(suspects)}: {error!r}") from error


def _answer_to(name: str, tutor: Tutor) -> Any:
    """A function is wrapped, so that it cannot change the picture's arrays and a list of numbers
    comes back as an array.
    """
    answer = tutor.function(name)
    if tutor.kata.exercises[name].kind is not Kind.FUNCTION:
        return answer

    def call(*args: Any, **kwargs: Any) -> Any:
        keywords = {key: _copied(value) for key, value in kwargs.items()}
        return _with_scalars(plain(answer(*map(_copied, args), **keywords)))

    return call


def _copied(argument: Any) -> Any:
    return argument.copy() if isinstance(argument, np.ndarray) else argument


def _with_scalars(value: Any) -> Any:
    """`plain` makes a number an array with no axes. This makes it a number again."""
    if isinstance(value, dict):
        return {key: _with_scalars(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_scalars(item) for item in value]
    if isinstance(value, np.ndarray):
        return value.item() if value.ndim == 0 else value.copy()
    return value
