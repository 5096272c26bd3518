"""Watches a worker from outside, and kills it when it passes a limit."""

import os
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from grader.course.limits import MB, Limits
from grader.runtime.accidents import TOO_MUCH_MEMORY
from grader.runtime.replies import Accident, out_of_time
from grader.sandbox.launchers import Worker

TICK = 0.05
MOST_THREADS = 64
MOST_FILES = 500
OUT_OF_MEMORY = Accident("raised", "MemoryError", error="MemoryError", blocked=TOO_MUCH_MEMORY)


@dataclass
class Allowance:
    """Time that may be spent, on the CPU and again asleep. Waiting for a free core is neither."""

    seconds: float
    cpu: float = 0
    asleep: float = 0

    @property
    def is_used_up(self) -> bool:
        return max(self.cpu, self.asleep) > self.seconds

    def restart(self, seconds: float) -> None:
        self.seconds, self.cpu, self.asleep = seconds, 0, 0


@dataclass
class Watch:
    """A worker, and what the watchdog knows of it."""

    worker: Worker
    room: int
    """How many bytes its folder may hold."""
    most_files: int
    allowances: Sequence[Allowance] = ()
    """Each is charged for the time that the worker takes over a request."""
    exceeded: Accident | None = None
    """The limit for which it was killed."""
    last_cpu: float = 0
    first_memory: int = 0


class Watchdog:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._watch: Watch | None = None
        self._lock = threading.Lock()
        self._closed = threading.Event()
        threading.Thread(target=self._patrol, daemon=True).start()

    def watch(self, watch: Watch | None) -> None:
        """Once this returns, the worker watched before it will not be touched."""
        with self._lock:
            self._watch = watch

    def close(self) -> None:
        self._closed.set()

    def _patrol(self) -> None:
        while not self._closed.wait(TICK):
            with self._lock, suppress(psutil.Error):
                if watch := self._watch:
                    process = psutil.Process(watch.worker.pid)
                    watch.exceeded = watch.exceeded or self._inspect(watch, process)
                    if watch.exceeded:
                        process.kill()

    def _inspect(self, watch: Watch, process: psutil.Process) -> Accident | None:
        """Charge the time since the last look, and give the limit that is passed, if any."""
        with process.oneshot():
            cpu, memory = sum(process.cpu_times()[:2]), process.memory_info().rss
            threads, running = process.num_threads(), process.status() == psutil.STATUS_RUNNING
        if not watch.first_memory:
            watch.last_cpu, watch.first_memory = cpu, memory
        spent, watch.last_cpu = cpu - watch.last_cpu, cpu
        # Only Linux tells a process that sleeps from one that waits for a core.
        is_asleep = not spent and (not running or sys.platform != "linux")
        for allowance in watch.allowances:
            allowance.cpu += spent
            allowance.asleep += TICK if is_asleep else 0
            if allowance.is_used_up:
                return out_of_time(allowance.seconds)
        if memory > watch.first_memory + (self._limits.memory_mb + 128) * MB:
            return OUT_OF_MEMORY  # Only a worker without a sandbox can get this far.
        if threads > MOST_THREADS:
            return _over_quota(f"It started more than {MOST_THREADS} threads.")
        if _overfull(watch.worker.scratch, watch.room, watch.most_files):
            megabytes = self._limits.scratch_mb
            return _over_quota(f"It wrote more than {megabytes} MB or {MOST_FILES} files.")
        return None


def _over_quota(text: str) -> Accident:
    return Accident("crashed", text, blocked=f"{text} That is the grader's quota.")


def _overfull(scratch: Path, room: int, most_files: int) -> bool:
    """Whether a folder holds too many bytes or files, or is nested too deeply to be measured."""
    folders, count = [str(scratch)], 0
    for folder in folders:
        with suppress(FileNotFoundError, NotADirectoryError), os.scandir(folder) as entries:
            for entry in entries:
                count += 1
                with suppress(FileNotFoundError):
                    room -= entry.stat(follow_symlinks=False).st_size
                if room < 0 or count > most_files or len(entry.path) > 2000:
                    return True
                folders += [entry.path] if entry.is_dir(follow_symlinks=False) else []
    return False
