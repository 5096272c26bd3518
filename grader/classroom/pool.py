"""Runs one function over many tasks on this machine's cores, and outlives a process that dies.

Each process has a pipe of its own. The standard pools share one, and wait for ever on half a
message from a process that was killed.
"""

import gc
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Mapping
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from typing import Any, TypeVar

from grader.errors import GraderFault

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")
Outcomes = Generator[tuple[str, Outcome | BaseException], None, None]

CONTEXT: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
TRIES = 3
SECONDS_TO_TIDY = 5


def run_in_pool(
    function: Callable[[Task], Outcome], tasks: Mapping[str, Task], jobs: int
) -> Outcomes[Outcome]:
    """Each task's key and its outcome or error, in the order in which they finish."""
    gc.freeze()  # No fork should spend time on what they all inherit.
    waiting = deque((key, 1) for key in tasks)
    processes: dict[Any, Any] = {}
    busy: dict[Any, tuple[str, int]] = {}
    # Without a fork, loading the function takes seconds. As bytes, it holds up no other's start.
    packed = function if CONTEXT.get_start_method() == "fork" else pickle.dumps(function)

    def start() -> Any:
        ours, theirs = CONTEXT.Pipe()
        process = CONTEXT.Process(target=_serve, args=(packed, theirs), daemon=True)
        with theirs:
            process.start()
        processes[ours] = process
        return ours

    try:
        idle = [start() for _ in range(min(jobs, len(tasks)))]
        while waiting or busy:
            while waiting and len(busy) < jobs:
                pipe = idle.pop() if idle else start()
                key, _ = busy[pipe] = waiting.popleft()
                with suppress(ConnectionError):  # A death shows below.
                    pipe.send(tasks[key])
            for pipe in list[Any](wait(list(busy))):
                key, tries = busy.pop(pipe)
                try:
                    outcome = pipe.recv()
                    idle.append(pipe)
                except (EOFError, OSError):
                    if tries < TRIES:
                        waiting.appendleft((key, tries + 1))
                        continue
                    outcome = GraderFault(f"Its process died each of {TRIES} times.")
                yield key, outcome
    finally:
        for process in processes.values():
            process.terminate()
        for process in processes.values():
            process.join(SECONDS_TO_TIDY)
            process.kill()


def _serve(packed: Callable[[Any], Any] | bytes, pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to deal with.
    function = pickle.loads(packed) if isinstance(packed, bytes) else packed
    gc.callbacks.clear()  # Hypothesis leaves one, which would swallow the exit below.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # Unwinding closes the sandbox.
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with suppress(EOFError, ConnectionError):
        while True:
            task = pipe.recv()
            try:
                outcome = function(task)
            except Exception as error:
                outcome = error
            pipe.send(outcome)


def _end_with_parent() -> None:
    CONTEXT.parent_process().join()
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(SECONDS_TO_TIDY)
    os._exit(1)
