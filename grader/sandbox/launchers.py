"""Starts and ends workers, one at a time: confined by a zygote, or as plain processes."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.util import Finalize
from pathlib import Path
from typing import IO, Any, NamedTuple

import msgspec
import psutil

from grader.course.limits import Limits
from grader.errors import GraderFault, UserError
from grader.records import Tier

ENVIRONMENT = {
    "CI": "true",  # Hypothesis, if an answer uses it, is then repeatable and keeps no files.
    "LC_ALL": "C.UTF-8",
    "MALLOC_ARENA_MAX": "1",
    "MKL_NUM_THREADS": "1",
    "MPLBACKEND": "agg",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "PATH": os.defpath,
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
}
# What Python and NumPy need in order to start, and to compute rightly, on some machines.
INHERITED = ("LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "SYSTEMROOT")


class Worker(NamedTuple):
    pid: int
    requests: IO[bytes]
    replies: IO[bytes]
    scratch: Path


def cannot_confine(reason: object) -> UserError:
    return UserError(
        f"Student code cannot be confined here ({reason}), so none was run. Use Linux 5.13 or "
        "later, WSL 2 or a Linux container; or, for code that you trust, pass --no-sandbox."
    )


def _stopped(reason: str) -> GraderFault:
    return GraderFault(f"The sandbox stopped: {reason}")


def _python(module: str, *arguments: str, **options: Any) -> "subprocess.Popen[bytes]":
    """A fresh interpreter that finds the same packages as this one, and inherits nothing else."""
    packages = [entry for entry in sys.path if entry.endswith("-packages")]
    engine = {str(Path(__file__).parents[2])} - set(packages)
    setup = f"import sys; sys.path = {[*engine]!r} + sys.path + {packages!r}"
    code = f"{setup}; from grader.sandbox.inside.{module} import main; main()"
    environment = ENVIRONMENT | {name: os.environ[name] for name in INHERITED if name in os.environ}
    command = [sys.executable, "-P", "-s", "-c", code, *arguments]
    return subprocess.Popen(command, env=environment, start_new_session=True, **options)


class Nursery:
    """The judge's end of the process that zygotes are forked from. Forks of the judge share it."""

    def __init__(self) -> None:
        """It imports NumPy while the judge does other work."""
        if sys.platform != "linux":
            raise cannot_confine(f"this is {sys.platform}, not Linux")
        self._endings: list[Finalize] = []
        self._start()

    def zygote(self, limits: Limits) -> socket.socket:
        ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            request = [msgspec.json.encode(limits)], [theirs.fileno()]
            try:
                socket.send_fds(self._control, *request)
            except OSError:  # It was killed from outside.
                self._start()
                socket.send_fds(self._control, *request)
        return ours

    def close(self) -> None:
        """Waits for the zygotes, so their sandboxes must be closed first."""
        for end in self._endings:
            end()

    def _start(self) -> None:
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        home = Path(tempfile.gettempdir(), f"grader-{secrets.token_hex(8)}")
        with theirs:
            process = _python("nursery", str(home), stdin=theirs, cwd="/")
        # Runs once, and only in the process that made it.
        self._endings.append(Finalize(None, _end, (self._control, process, home), exitpriority=-1))


def _end(control: socket.socket, nursery: "subprocess.Popen[bytes]", home: Path) -> None:
    with control:
        control.shutdown(socket.SHUT_RDWR)  # Forks of this process hold copies.
    nursery.wait()
    shutil.rmtree(home, ignore_errors=True)


class Confined:
    def __init__(self, limits: Limits, nursery: Nursery) -> None:
        self._control = nursery.zygote(limits)
        self._preloaded: set[str] = set()
        self._wanted: list[str] = []
        tier, self._scratch = self._hear(tuple[Tier, str], cannot_confine)
        self.tier: Tier = tier

    def preload(self, module: str) -> bool:
        """Have later workers start with a module imported. False if that was asked before."""
        if module in self._preloaded:
            return False
        self._preloaded.add(module)
        self._wanted.append(module)
        return True

    def start(self) -> Worker:
        (their_requests, requests), (replies, their_replies) = os.pipe(), os.pipe()
        streams = os.fdopen(requests, "wb"), os.fdopen(replies, "rb")
        try:
            pid = self._ask(self._wanted, [their_requests, their_replies])
        finally:
            os.close(their_requests)
            os.close(their_replies)
        self._wanted = []
        return Worker(pid, *streams, Path(self._scratch))

    def end(self) -> int:
        return self._ask([], [])

    def close(self) -> None:
        self._control.close()

    def _ask(self, modules: list[str], descriptors: list[int]) -> int:
        with suppress(OSError):  # A zygote that has died is found out by reading.
            socket.send_fds(self._control, [msgspec.json.encode(modules)], descriptors)
        return int(self._hear(int, _stopped))

    def _hear(self, kind: Any, error: Callable[[str], Exception]) -> Any:
        """The zygote's answer. Text is its last words, and the cause of `error`."""
        try:
            answer = msgspec.json.decode(self._control.recv(8192), type=kind | str)
        except (OSError, msgspec.DecodeError):
            answer, error = "it was killed", _stopped
        if isinstance(answer, str):
            self.close()
            raise error(answer)
        return answer


class Unconfined:
    """Portable, and no protection from malice: only a separate process, which is timed."""

    tier: Tier = "none"

    def __init__(self, limits: Limits) -> None:
        self._arguments = str(limits.output_bytes), str(os.getpid())

    def preload(self, module: str) -> bool:
        return False

    def start(self) -> Worker:
        self._scratch = tempfile.TemporaryDirectory(prefix="grader-", ignore_cleanup_errors=True)
        folder, pipe = self._scratch.name, subprocess.PIPE
        self._process = _python("worker", *self._arguments, stdin=pipe, stdout=pipe, cwd=folder)
        assert self._process.stdin and self._process.stdout
        return Worker(self._process.pid, self._process.stdin, self._process.stdout, Path(folder))

    def end(self) -> int:
        with suppress(psutil.Error):
            for child in psutil.Process(self._process.pid).children(recursive=True):
                child.kill()
        self._process.kill()
        code = self._process.wait()
        self._scratch.cleanup()
        return code

    def close(self) -> None:
        pass
