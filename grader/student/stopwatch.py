"""Stops an endless loop in this process, on any system, without upsetting a debugger."""

import faulthandler
import math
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

import numpy as np

from grader.runtime.program import BLANK
from grader.runtime.replies import OutOfTime, out_of_time

TICK = 0.05
UNPATCHED = {module: dict(vars(module)) for module in (math, np, np.linalg)}
_ARMING = threading.Lock()
_last_resort = threading.Event()
_STDERR = os.dup(2)  # before pytest captures it


class Stopwatch:
    """One exercise's allowance. A thread counts it down, and then interrupts the main one."""

    running: ClassVar["Stopwatch | None"] = None

    def __init__(self, seconds: float) -> None:
        self.seconds = self.left = seconds

    @contextmanager
    def timing(self) -> Iterator[None]:
        _start_counting()
        handler, tracer, leave = signal.signal(signal.SIGINT, self._stop), sys.gettrace(), os._exit
        os._exit = sys.exit  # type: ignore[assignment]  # It would end pytest with any code it liked.
        outer, Stopwatch.running = Stopwatch.running, self  # An answer may import a module.
        if not _last_resort.is_set():
            _rearm()
        try:
            yield
        finally:
            Stopwatch.running, os._exit = outer, leave
            for module, members in UNPATCHED.items():  # The checks use them too.
                vars(module).update(members)
            if self.left <= 0:
                sys.settrace(tracer)
                time.sleep(TICK)  # An interrupt may be on its way.
                self.left = self.seconds
            signal.signal(signal.SIGINT, handler)

    def _stop(self, _number: int, frame: FrameType | None) -> None:
        if self.left > 0:
            raise KeyboardInterrupt
        stack = traceback.walk_stack(frame)
        # The grader gives the student's code this name as a builtin, and a notebook as a global.
        if theirs := [f for f, _ in stack if BLANK in f.f_builtins or BLANK in f.f_globals]:
            # A bare `except:` in the loop would swallow this, so its next line raises again.
            sys.settrace(lambda *_: None)
            for answer_frame in theirs:
                answer_frame.f_trace = self._trace
            self._raise()

    def _trace(self, _frame: FrameType, event: str, _argument: Any) -> Any:
        return self._raise() if event == "line" else self._trace

    def _raise(self) -> NoReturn:
        raise OutOfTime(out_of_time(self.seconds).text)


def _rearm() -> None:
    """A loop inside C code lets no thread run. As a last resort, name its line and exit."""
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
    main, last = threading.main_thread().ident or 0, time.process_time()
    while True:
        time.sleep(TICK)
        spent, last = time.process_time() - last, time.process_time()
        _rearm()
        if not (watch := Stopwatch.running):
            continue
        stack = traceback.walk_stack(sys._current_frames()[main])
        if not any(frame.f_globals.get("__name__") == "bdb" for frame, _ in stack):
            watch.left -= spent if spent > TICK / 50 else TICK  # Next to none: it is asleep.
        if watch.left <= 0 and Stopwatch.running:
            if sys.platform == "win32":
                signal.raise_signal(signal.SIGINT)
            else:
                signal.pthread_kill(main, signal.SIGINT)
