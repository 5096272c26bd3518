"""Lets a student's code call a function that stays in the judge, where it cannot be looked into."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

from grader.runtime import exact

ask_the_judge: ContextVar[Callable[[bytes], bytes]] = ContextVar("ask_the_judge")
"""Sends a question and waits for the answer. A worker sets it to use its pipes. Where the judge and
the student's code share a process, the judge sets it."""


def call_with_callbacks(function: Callable[..., Any], count: int) -> None:
    """Call `function` with `count` arguments, each of which stands for a function in the judge."""
    function(*(_callback(number, ask_the_judge.get()) for number in range(count)))


def _callback(number: int, ask: Callable[[bytes], bytes]) -> Callable[..., Any]:
    answers: dict[bytes, bytes] = {}  # A test often repeats a call.

    def version(*args: Any, **kwargs: Any) -> Any:
        question = exact.encode((number, args, kwargs))
        if question not in answers:
            answers[question] = ask(question)
        value, error = exact.decode(answers[question])
        if error:
            raise TypeError(error)
        return value

    return version
