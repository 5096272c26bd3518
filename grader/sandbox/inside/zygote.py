"""The warm process that workers are forked from.

It is told only the limits and which libraries to import. So it never holds a solution, an
expected value, the seed or a student's work for a fork to inherit.
"""

import fcntl
import gc
import os
import resource
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import NoReturn

import msgspec
import numpy as np
from landlock import LandlockError, landlock_abi_version

from grader.course.limits import MB, Limits
from grader.sandbox import wire
from grader.sandbox.inside import substitutes, syscalls, walls
from grader.sandbox.inside.worker import Worker


class Zygote:
    def __init__(self, home: Path, limits: Limits) -> None:
        self.limits = limits
        self.filter = syscalls.Filter()
        self.walls = _choose_walls(home)
        os.environ["MPLCONFIGDIR"] = str(home / "matplotlib")  # Its list of fonts goes there.
        os.utime(self.walls.scratch, (0, 0))  # Any other time means that it has been used.
        self.worker = 0
        substitutes.install()
        np.ones((200, 200)) @ np.ones((200, 200))  # BLAS claims its buffer now, before the limit.
        self.preload([])

    def preload(self, modules: list[str]) -> None:
        for name in modules:
            with suppress(Exception):  # The worker will meet the same error, and can report it.
                import_module(name)
        self.walls.show(walls.libraries())
        self.idle_size = (
            int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        )
        gc.freeze()
        gc.enable()

    def fork(self, requests: int, replies: int) -> int:
        with suppress(OSError):  # A usual batch then crosses in one go.
            fcntl.fcntl(requests, fcntl.F_SETPIPE_SZ, MB // 4)
        parent = os.getpid()
        self.worker = os.fork()
        if not self.worker:
            self._become_worker(parent, requests, replies)
        os.close(requests)
        os.close(replies)
        return self.worker

    def end_worker(self) -> int:
        """Kill the worker, clear up after it, and give its exit code."""
        if not self.worker:
            return 0
        os.kill(self.worker, signal.SIGKILL)
        status = os.waitpid(self.worker, 0)[1]
        self.worker = 0
        if self.walls.scratch.stat().st_mtime:
            # In another process: even a file's name must not reach memory that forks inherit.
            command = ["find", str(self.walls.scratch), "-mindepth", "1", "-delete"]
            subprocess.run(command, check=True, stderr=subprocess.DEVNULL)
            os.utime(self.walls.scratch, (0, 0))
        return os.waitstatus_to_exitcode(status)

    def _become_worker(self, parent: int, requests: int, replies: int) -> NoReturn:
        try:
            with os.fdopen(requests, "rb") as reader, os.fdopen(replies, "wb") as writer:
                try:
                    self._confine(parent, sorted([requests, replies]))
                except (OSError, LandlockError) as error:
                    wire.send(writer, str(error).encode())
                else:
                    worker = Worker(reader, writer, self.limits.output_bytes)
                    sys.meta_path.insert(0, worker)
                    worker.serve()
        finally:
            os._exit(1)

    def _confine(self, parent: int, kept: list[int]) -> None:
        null = os.open(os.devnull, os.O_RDWR)
        for descriptor in range(3):
            os.dup2(null, descriptor)
        self.walls.enter()
        # To a library that tries an optional import, what lies behind the wall must seem absent.
        sys.path[:] = [entry for entry in sys.path if not entry.endswith("-packages")]
        tempfile.tempdir = os.environ["HOME"] = os.environ["TMPDIR"] = str(Path.cwd())
        for low, high in zip([2, *kept], [*kept, 2**16], strict=True):
            os.closerange(low + 1, high)
        for kind, most in {
            resource.RLIMIT_AS: self.idle_size + self.limits.memory_mb * MB,
            resource.RLIMIT_FSIZE: self.limits.scratch_mb * MB,
            resource.RLIMIT_NOFILE: 24,
            resource.RLIMIT_CORE: 0,
        }.items():
            resource.setrlimit(kind, (most, most))
        syscalls.drop_capabilities()
        syscalls.die_with_parent()
        if os.getppid() != parent:
            raise OSError("the grader has gone")
        self.filter.install()


def _choose_walls(home: Path) -> walls.Landlock | walls.UnprivilegedUser:
    try:
        landlock_abi_version()
    # To word its error the library parses the kernel's release, and trips over one like 6.1.85+.
    except (LandlockError, ValueError):
        if os.geteuid() == 0:
            return walls.UnprivilegedUser(home)
        raise OSError("the kernel has no Landlock, and the grader is not root") from None
    return walls.Landlock(home)


def serve(control: socket.socket, home: Path, limits: Limits) -> None:
    """After a greeting, a message with descriptors starts a worker, and one without ends it."""
    zygote = Zygote(home, limits)
    tier = "landlock" if isinstance(zygote.walls, walls.Landlock) else "unprivileged user"
    with suppress(ConnectionError):
        control.send(msgspec.json.encode([tier, str(zygote.walls.scratch)]))
        while (message := socket.recv_fds(control, 4096, 2))[0]:
            modules, descriptors = msgspec.json.decode(message[0]), message[1]
            if modules:
                zygote.preload(modules)
            answer = zygote.fork(*descriptors) if descriptors else zygote.end_worker()
            control.send(msgspec.json.encode(answer))
    zygote.end_worker()
