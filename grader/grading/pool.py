"""Runs one function over many tasks on this machine's cores, and outlives a process that dies."""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ProcessPoolExecutor, wait
from typing import Any, TypeVar

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

_function: Callable[[Any], Any]


def spread(
    function: Callable[[Task], Outcome], tasks: Mapping[str, Task], jobs: int
) -> Iterator[tuple[str, Outcome | BaseException]]:
    """Each task's key and its outcome or error, in the order in which they finish."""
    waiting = deque(tasks)
    while waiting:
        suspects = []
        for key, outcome in _until_broken(function, tasks, waiting, min(jobs, len(waiting))):
            if isinstance(outcome, BrokenExecutor):
                suspects.append(key)
            else:
                yield key, outcome
        for key in suspects:  # Alone, so that a task which kills its process spoils no other.
            yield from _until_broken(function, tasks, deque([key]), 1)


def _until_broken(
    function: Callable[[Task], Outcome], tasks: Mapping[str, Task], waiting: deque[str], jobs: int
) -> Iterator[tuple[str, Outcome | BaseException]]:
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    others = set(multiprocessing.active_children())
    running: dict[Future[Outcome], str] = {}
    with ProcessPoolExecutor(jobs, context, _start, (function,)) as pool:
        try:
            while True:
                try:
                    while waiting and len(running) < 4 * jobs:
                        running[pool.submit(_run, tasks[waiting[0]])] = waiting[0]
                        waiting.popleft()
                except BrokenExecutor:
                    pass
                if not running:
                    return
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    yield running.pop(future), future.exception() or future.result()
        except BaseException:
            for process in set(multiprocessing.active_children()) - others:
                process.kill()
            raise


def _start(function: Callable[[Any], Any]) -> None:
    global _function
    _function = function
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to deal with.
    threading.Thread(target=_die_with_parent, daemon=True).start()


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
    os._exit(1)


def _run(task: Any) -> Any:
    return _function(task)
