"""A worker for systems without a sandbox. It talks over its standard input and output.

Starting Python and NumPy costs more than grading a usual submission, and not every system can
fork. So the process serves one session after another, for as long as it is as good as new: every
program was self-contained, and nothing shows that one has changed a library after all.
"""

import linecache
import os
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import IO

import numpy as np
import psutil

from grader.course.limits import MB
from grader.runtime.loader import MAIN, OWN
from grader.runtime.program import Program
from grader.sandbox import wire
from grader.sandbox.inside.worker import Worker
from grader.sandbox.launchers import CAN_STAY, END_OF_SESSION

MOST_GROWTH = 200 * MB
NOT_LIBRARIES = ("grader", MAIN, OWN)
ABSENT = object()


class Session(Worker):
    """What one confined worker would do in its life."""

    is_self_contained = True

    def _next_request(self) -> wire.Request:
        if (message := wire.receive(self._requests)) == END_OF_SESSION:
            raise EOFError
        request: wire.Request = wire.REQUESTS.decode(message)
        if isinstance(request, wire.Open):
            self.is_self_contained &= _is_self_contained(request.program)
        return request


def _is_self_contained(program: Program) -> bool:
    solutions = [stand_in.solution for stand_in in program.stand_ins]
    return all(each.self_contained and not each.whole for each in [program, *solutions])


class Snapshot:
    """What the libraries hold, and those settings of the process that could sway a result."""

    def __init__(self) -> None:
        self._settings = _settings()
        self._members = {
            name: dict(getattr(module, "__dict__", {}))
            for name, module in list(sys.modules.items())
            if name.partition(".")[0] not in NOT_LIBRARIES
        }

    def still_holds(self) -> bool:
        return _settings() == self._settings and all(map(self._is_unchanged, self._members))

    def _is_unchanged(self, module: str) -> bool:
        """A library may set its own private names, and a package gains each part on its import."""
        before, now = self._members[module], getattr(sys.modules.get(module), "__dict__", {})
        changed = [name for name, value in before.items() if now.get(name, ABSENT) is not value]
        added = [n for n in now.keys() - before.keys() if f"{module}.{n}" not in sys.modules]
        return all(name.startswith("_") for name in changed + added)


def _settings() -> list[object]:
    counts = threading.active_count(), sys.getrecursionlimit(), np.getbufsize()
    return [counts, np.get_printoptions(), np.geterrcall(), list(sys.path), dict(os.environ)]


def _clear_up() -> None:
    """Undo what even a self-contained program leaves behind."""
    for name in [name for name in sys.modules if name.partition(".")[0] == OWN]:
        del sys.modules[name]
    linecache.clearcache()
    if "numpy.random" in sys.modules:
        np.random.seed()


def _serve(requests: IO[bytes], replies: IO[bytes], output_limit: int) -> None:
    """A session starts with the name of its folder, and the process's id is the answer to that."""
    home, process = Path.cwd(), psutil.Process()
    most_memory = process.memory_info().rss + MOST_GROWTH
    snapshot, loaded = Snapshot(), len(sys.modules)
    while True:
        os.chdir(os.fsdecode(wire.receive(requests)))
        wire.send(replies, str(os.getpid()).encode())
        session = Session(requests, replies, output_limit)
        session.serve()
        os.chdir(home)  # Windows does not delete a folder that a process is in.
        _clear_up()
        is_small = process.memory_info().rss < most_memory
        if not (session.is_self_contained and is_small and snapshot.still_holds()):
            return
        if len(sys.modules) != loaded:
            snapshot, loaded = Snapshot(), len(sys.modules)
        wire.send(replies, CAN_STAY)


def _die_with(judge: psutil.Process) -> None:
    with suppress(psutil.Error):
        if sys.platform == "win32":
            judge.wait()
        else:
            while judge.status() != psutil.STATUS_ZOMBIE:
                threading.Event().wait(0.2)
    os._exit(1)


def main() -> None:
    output_limit, judge = map(int, sys.argv[1:])
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    for descriptor in range(3):
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    threading.Thread(target=_die_with, args=[psutil.Process(judge)], daemon=True).start()
    with suppress(EOFError):
        _serve(requests, replies, output_limit)
    os._exit(0)  # A thread that an answer left must not keep the process alive.
