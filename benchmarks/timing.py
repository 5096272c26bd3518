"""Times a command, with the CPU of every process that it starts."""

import ctypes
import os
import resource
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

PR_SET_CHILD_SUBREAPER = 36


class Timing(NamedTuple):
    wall: float
    cpu: float
    code: int
    output: str


def timed(*command: str | Path, cwd: Path, codes: tuple[int, ...] = (0,)) -> Timing:
    """Only a process that is waited for is counted, so orphans are adopted and waited for too."""
    if ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0):
        raise OSError("Cannot adopt orphaned processes, so their CPU would go uncounted.")
    cpu, start = _childrens_cpu(), time.perf_counter()
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    wall = time.perf_counter() - start
    with suppress(ChildProcessError):
        while True:
            os.wait()
    if done.returncode not in codes:
        raise SystemExit(f"{' '.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")
    return Timing(wall, _childrens_cpu() - cpu, done.returncode, done.stdout)


def _childrens_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
