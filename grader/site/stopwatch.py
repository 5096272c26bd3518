"""Stops an endless loop in the browser, which has no threads to do it with."""

import signal
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import ClassVar, Protocol

from grader.runtime.program import BLANK
from grader.runtime.replies import OutOfTime, out_of_time
from grader.student.patches import undo_patches

SLOWER = 3
"""Python takes two to three times as long in a browser, so it gets this much more time."""


def thread_time() -> float:
    """Stands in for `time.thread_time`, by which plain tests are timed, and which Pyodide lacks."""
    return time.monotonic() / SLOWER


class Clock(Protocol):
    """`static/clock.js`. Once its time is up, it sends SIGINT until it is stopped."""

    def start(self, seconds: float) -> None: ...

    def stop(self) -> None: ...


class Stopwatch:
    """One allowance of time, which is used up only inside `timing()`."""

    _deadlines: ClassVar[list[float]] = []
    """Of those that are running. An import inside a timed call is timed too."""

    def __init__(self, clock: Clock, seconds: float) -> None:
        self._clock = clock
        self._allowed = self._left = SLOWER * seconds

    @contextmanager
    def timing(self) -> Iterator[None]:
        handler = signal.signal(signal.SIGINT, self._interrupt)
        self._deadlines.append(time.monotonic() + self._left)
        self._set_clock()
        try:
            yield
        finally:
            left = self._deadlines.pop() - time.monotonic()
            self._left = left if left > 0 else self._allowed
            self._set_clock()
            if self._deadlines:
                signal.signal(signal.SIGINT, handler)
            undo_patches()

    def _set_clock(self) -> None:
        if self._deadlines:
            self._clock.start(min(self._deadlines) - time.monotonic())
        else:
            self._clock.stop()

    def _interrupt(self, _number: int, frame: FrameType | None) -> None:
        """Only the student's code is interrupted, and never the engine as it tidies up."""
        if any(BLANK in each.f_builtins for each, _ in traceback.walk_stack(frame)):
            raise OutOfTime(out_of_time(self._allowed).text)
