"""Bounds the time and memory of a test's own work, which an answer's result could make endless."""

import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

cpu_time = getattr(time, "thread_time", time.monotonic)  # A browser has no such clock.


class Deadline:
    """So many seconds of this thread's CPU time from now."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._cpu_end, self._earliest_end = cpu_time() + seconds, time.monotonic() + seconds

    def has_passed(self) -> bool:
        # The wall's clock is far quicker to read, and is never behind the other.
        return time.monotonic() > self._earliest_end and cpu_time() > self._cpu_end


NEVER = Deadline(float("inf"))


@contextmanager
def interrupting(seconds: float, interrupt: Callable[[], object]) -> Iterator[None]:
    """After `seconds`, call `interrupt` ten times a second, even inside a library."""
    is_main_thread = threading.current_thread() is threading.main_thread()
    if sys.platform not in ("linux", "darwin") or not is_main_thread:
        yield
        return
    handler = signal.signal(signal.SIGVTALRM, lambda *_: interrupt())
    timer = signal.setitimer(signal.ITIMER_VIRTUAL, seconds, 0.1)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, *timer)
        signal.signal(signal.SIGVTALRM, handler)


@contextmanager
def memory_limit(more_bytes: int) -> Iterator[None]:
    """`[0] * answer` must fail the test, and not end the grader."""
    if sys.platform != "linux":
        yield
        return
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
    with Path("/proc/self/statm").open("rb", buffering=0) as sizes:
        data_pages = int(sizes.read(200).split()[5])
    limit = data_pages * resource.getpagesize() + more_bytes
    if soft == resource.RLIM_INFINITY or limit < soft:
        resource.setrlimit(resource.RLIMIT_DATA, (limit, hard))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, (soft, hard))
