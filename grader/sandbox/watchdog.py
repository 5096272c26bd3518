"""Watches a worker from outside, and kills it when it passes a limit."""

import os
import sys
import threading
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from grader.course.limits import MB, Limits
from grader.runtime.calls import Accident, out_of_time
from grader.sandbox.launchers import Worker

TICK = 0.05
MOST_THREADS = 64
MOST_FILES = 500


@dataclass
class Allowance:
    """What one exercise has used. Waiting for a free core counts as neither kind of time."""

    worker: Worker
    cpu: float = 0
    asleep: float = 0
    awaited: bool = False
    exceeded: Accident | None = None
    last_cpu: float | None = None
    first_memory: int = 0


class Watchdog:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._allowance: Allowance | None = None
        self._lock = threading.Lock()
        self._closed = threading.Event()
        threading.Thread(target=self._patrol, daemon=True).start()

    def watch(self, allowance: Allowance | None) -> None:
        """Once this returns, the worker watched before it will not be touched."""
        with self._lock:
            self._allowance = allowance

    def close(self) -> None:
        self._closed.set()

    def _patrol(self) -> None:
        while not self._closed.wait(TICK):
            with self._lock, suppress(psutil.Error):
                if allowance := self._allowance:
                    process = psutil.Process(allowance.worker.pid)
                    if os.name == "nt":  # There, a venv's python.exe only launches the real one.
                        process = [process, *process.children()][:2][-1]
                    allowance.exceeded = allowance.exceeded or self._inspect(allowance, process)
                    if allowance.exceeded:
                        process.kill()

    def _inspect(self, used: Allowance, process: psutil.Process) -> Accident | None:
        limits = self._limits
        with process.oneshot():
            cpu, memory = sum(process.cpu_times()[:2]), process.memory_info().rss
            threads, running = process.num_threads(), process.status() == psutil.STATUS_RUNNING
        if used.last_cpu is None:
            used.last_cpu, used.first_memory = cpu, memory
        spent, used.last_cpu = cpu - used.last_cpu, cpu
        used.cpu += spent
        # Only Linux tells a process that sleeps from one that waits for a core.
        if used.awaited and not spent and (not running or sys.platform != "linux"):
            used.asleep += TICK
        if used.cpu > limits.seconds or used.asleep > limits.seconds:
            return out_of_time(limits.seconds)
        if memory > used.first_memory + (limits.memory_mb + 128) * MB:  # if nothing refused it
            return Accident("raised", "MemoryError")
        if threads > MOST_THREADS:
            return Accident("crashed", f"It started more than {MOST_THREADS} threads.")
        if _overfull(used.worker.scratch, limits.scratch_mb * MB):
            text = f"It wrote more than {limits.scratch_mb} MB or {MOST_FILES} files."
            return Accident("crashed", text)
        return None


def _overfull(scratch: Path, room: int) -> bool:
    folders, count = [str(scratch)], 0
    for folder in folders:
        with suppress(FileNotFoundError, NotADirectoryError), os.scandir(folder) as entries:
            for entry in entries:
                count += 1
                with suppress(FileNotFoundError):
                    room -= entry.stat(follow_symlinks=False).st_size
                if room < 0 or count > MOST_FILES or len(entry.path) > 2000:
                    return True
                folders += [entry.path] if entry.is_dir(follow_symlinks=False) else []
    return False
