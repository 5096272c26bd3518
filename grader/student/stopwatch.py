"""Stops an endless loop in this process, on any system, without upsetting a debugger.

A second thread counts the time down, and signals the main one when it is up. Only the signal's
handler looks at the stack: Python 3.11 can crash when one thread reads the frames of another.
"""

import faulthandler
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from types import FrameType
from typing import Any, ClassVar, NoReturn

from grader.runtime.program import BLANK
from grader.runtime.replies import OutOfTime, out_of_time
from grader.student.patches import undo_patches

TICK = 0.05
_ARMING = threading.Lock()
_last_resort = threading.Event()
_STDERR = os.dup(2)  # before pytest captures it


class Stopwatch:
    """One exercise's allowance of time, which is used up only inside `timing()`."""

    running: ClassVar["Stopwatch | None"] = None

    def __init__(self, seconds: float) -> None:
        self.seconds = self.left = seconds
        self.is_debugged = False
        """Whether its time ran out at a debugger's prompt, after which it stops nothing."""

    @contextmanager
    def timing(self) -> Iterator[None]:
        _start_counting()
        handler = signal.signal(signal.SIGINT, self._on_signal)
        tracer, real_exit = sys.gettrace(), os._exit
        os._exit = sys.exit  # type: ignore[assignment]  # It would end pytest with any code it liked.
        outer, Stopwatch.running = Stopwatch.running, self  # An answer may import a module.
        if not _last_resort.is_set():
            _arm_last_resort()
        try:
            yield
        finally:
            Stopwatch.running, os._exit = outer, real_exit
            undo_patches()
            if self.left <= 0:
                if not self.is_debugged:
                    sys.settrace(tracer)
                time.sleep(TICK)  # A signal may be on its way.
                self.left, self.is_debugged = self.seconds, False
            signal.signal(signal.SIGINT, handler)

    def _on_signal(self, _number: int, frame: FrameType | None) -> None:
        if self.left > 0 or self.is_debugged:  # Then it was the student, with Ctrl-C.
            raise KeyboardInterrupt
        stack = [each for each, _ in traceback.walk_stack(frame)]
        if any(each.f_globals.get("__name__") == "bdb" for each in stack):
            self.is_debugged = True
        elif students := list(filter(_is_students, stack)):
            # A bare `except:` in the loop would swallow this, so its next line raises again.
            sys.settrace(lambda *_: None)
            for each in students:
                each.f_trace = self._raise_at_a_line
            self._raise()

    def _raise_at_a_line(self, _frame: FrameType, event: str, _argument: Any) -> Any:
        return self._raise() if event == "line" else self._raise_at_a_line

    def _raise(self) -> NoReturn:
        raise OutOfTime(out_of_time(self.seconds).text)


def _is_students(frame: FrameType) -> bool:
    """The grader gives the student's code this name as a builtin, and a notebook as a global."""
    return BLANK in frame.f_builtins or BLANK in frame.f_globals


def _arm_last_resort() -> None:
    """A loop inside C code lets no thread run. Unless this is called again, name it and exit."""
    with _ARMING:
        if watch := Stopwatch.running:
            faulthandler.dump_traceback_later(2 * watch.seconds + 5, file=_STDERR, exit=True)
            _last_resort.set()
        elif _last_resort.is_set():
            _last_resort.clear()
            faulthandler.cancel_dump_traceback_later()


@cache
def _start_counting() -> None:
    threading.Thread(target=_count, daemon=True).start()


def _count() -> None:
    last = time.process_time()
    while True:
        time.sleep(TICK)
        spent, last = time.process_time() - last, time.process_time()
        _arm_last_resort()
        watch = Stopwatch.running
        if watch and not watch.is_debugged:
            is_asleep = spent < TICK / 50
            watch.left -= TICK if is_asleep else spent
            if watch.left <= 0 and Stopwatch.running is watch:
                _signal_main_thread()


def _signal_main_thread() -> None:
    if sys.platform == "win32":
        signal.raise_signal(signal.SIGINT)
    else:
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
